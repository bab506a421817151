//! Render targets that lie in buffers.
//!
//! Vulkan draws only to images. So such a target has an image of one row, which takes the buffer's
//! texels before each pass and gives them back after it. Outside a pass only the buffer matters.

use ash::vk;
use douze_map::Dependency;

use super::CommandEncoder;
use crate::BufferRange;

/// Texels of a buffer, and the image that a pass draws to in their place.
#[derive(Clone, Copy)]
pub struct BufferTarget {
    /// A colour image of one row, which is in `GENERAL` for life.
    pub image: vk::Image,
    /// The first texel, at a multiple of a texel's size.
    pub start: BufferRange,
    /// The number of texels, which is the image's width.
    pub width: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    IntoImages,
    IntoBuffers,
}

impl CommandEncoder {
    /// Copies the texels of the pass's buffer targets. The caller's barriers allow only draws to
    /// reach them, so full ones surround the copies.
    ///
    /// # Safety
    ///
    /// No pass is open, and the targets are held.
    #[cold]
    pub(super) unsafe fn copy_buffer_targets(&self, direction: Direction) {
        let (raw, commands, layout) = (self.device.raw(), self.buffer, vk::ImageLayout::GENERAL);
        let everything = [Dependency::FULL.memory_barrier()];
        let barrier = vk::DependencyInfo::default().memory_barriers(&everything);
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        // SAFETY: the command buffer is open and outside a pass.
        unsafe { raw.cmd_pipeline_barrier2(commands, &barrier) };
        for &BufferTarget { image, start, width } in &self.pass.buffer_targets {
            let row = [vk::BufferImageCopy::default()
                .buffer_offset(start.offset)
                .image_subresource(layers)
                .image_extent(vk::Extent3D { width, height: 1, depth: 1 })];
            match direction {
                // SAFETY: both ends are held, and the row is all of the image and inside the buffer.
                Direction::IntoImages => unsafe {
                    raw.cmd_copy_buffer_to_image(commands, start.buffer, image, layout, &row)
                },
                // SAFETY: likewise.
                Direction::IntoBuffers => unsafe {
                    raw.cmd_copy_image_to_buffer(commands, image, layout, start.buffer, &row)
                },
            }
        }
        // SAFETY: as for the first barrier.
        unsafe { raw.cmd_pipeline_barrier2(commands, &barrier) };
    }
}
