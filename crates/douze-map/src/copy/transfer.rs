//! Single transfer commands.

use ash::vk;
use douze_types::{BufferEnd, CheckedCopy};

use super::ImageBox;
use super::endpoint::Endpoint;

/// One Vulkan transfer command. Buffer offsets count from the start of the `VkBuffer`.
#[derive(Debug, Clone, Copy)]
pub enum Transfer {
    /// `vkCmdCopyImage`.
    ImageToImage(vk::ImageCopy),
    /// `vkCmdCopyBufferToImage`.
    BufferToImage(vk::BufferImageCopy),
    /// `vkCmdCopyImageToBuffer`.
    ImageToBuffer(vk::BufferImageCopy),
    /// `vkCmdCopyBuffer`, which has no rule about alignment.
    BufferToBuffer(BufferRows),
}

impl Transfer {
    /// The command that copies between two endpoints, which the caller has found legal.
    #[inline]
    pub(super) fn between(src: &Endpoint, dst: &Endpoint, copy: &CheckedCopy) -> Self {
        match (src, dst) {
            (Endpoint::Image(src), Endpoint::Image(dst)) => Self::ImageToImage(vk::ImageCopy {
                src_subresource: src.layers(),
                src_offset: src.offset,
                dst_subresource: dst.layers(),
                dst_offset: dst.offset,
                extent: src.extent,
            }),
            (Endpoint::Buffer(src), Endpoint::Image(dst)) => {
                Self::BufferToImage(region(src, dst, copy))
            }
            (Endpoint::Image(src), Endpoint::Buffer(dst)) => {
                Self::ImageToBuffer(region(dst, src, copy))
            }
            (&Endpoint::Buffer(src), &Endpoint::Buffer(dst)) => {
                Self::BufferToBuffer(BufferRows { copy: *copy, src, dst })
            }
        }
    }
}

/// Vulkan measures pitches in texels, and takes zero to mean no padding.
#[inline]
fn region(buffer: &BufferEnd, image: &ImageBox, copy: &CheckedCopy) -> vk::BufferImageCopy {
    let (mut row_length, mut image_height) = (0, 0);
    // Vulkan does not know of pairs, so it would not round an odd row up to whole ones.
    if !copy.is_packed(buffer) || image.greens.is_some() {
        row_length = (buffer.row_pitch / u64::from(copy.block_bytes)) as u32 * image.block.width;
        if copy.blocks.depth > 1 {
            image_height = (buffer.slice_pitch / buffer.row_pitch) as u32 * image.block.height;
        }
    }
    vk::BufferImageCopy {
        buffer_offset: buffer.offset,
        buffer_row_length: row_length,
        buffer_image_height: image_height,
        image_subresource: image.layers(),
        image_offset: image.offset,
        image_extent: image.extent,
    }
}

/// Rows that move from one buffer to another.
#[derive(Debug, Clone, Copy)]
pub struct BufferRows {
    copy: CheckedCopy,
    src: BufferEnd,
    dst: BufferEnd,
}

impl BufferRows {
    /// The regions of the command; there is at least one.
    pub fn regions(&self) -> impl Iterator<Item = vk::BufferCopy> + use<> {
        let region =
            |(src_offset, dst_offset, size)| vk::BufferCopy { src_offset, dst_offset, size };
        self.copy.runs(self.src, self.dst).map(region)
    }
}
