//! The render pass of draws. It begins at a draw, and stays open until some other command or a
//! barrier needs the command buffer.

use arrayvec::ArrayVec;
use ash::vk::{self, ImageAspectFlags as Aspect};
use douze_types::MAX_RENDER_TARGETS;

use super::buffer_target::Direction;
use super::{BufferTarget, CommandEncoder, ImageWrite};
use crate::Result;

/// One attachment of a [`Pass`]. The default is none.
#[derive(Clone, Copy, Default)]
pub struct Attachment {
    /// The view.
    pub view: vk::ImageView,
    /// The layout that it is in.
    pub layout: vk::ImageLayout,
    /// Whether no draw writes it.
    pub is_read_only: bool,
}

/// What draws render to. Attachments keep their contents from one pass to the next.
#[derive(Default)]
pub struct Pass {
    /// The colour attachments.
    pub colors: ArrayVec<Attachment, MAX_RENDER_TARGETS>,
    /// The depth attachment.
    pub depth: Attachment,
    /// The stencil attachment.
    pub stencil: Attachment,
    /// The shading-rate image, which covers the render area unless the device lets it be smaller.
    /// Every pipeline that draws with one is a variant that takes a shading rate.
    pub shading_rates: Option<Attachment>,
    /// The render area, from the origin.
    pub extent: vk::Extent2D,
    /// The layers that are rendered to.
    pub layers: u32,
    /// The subresources of all the views.
    pub writes: ArrayVec<ImageWrite, { MAX_RENDER_TARGETS + 1 }>,
    /// The colour attachments that stand for texels of buffers.
    pub buffer_targets: Vec<BufferTarget>,
}

impl Attachment {
    fn info(&self) -> vk::RenderingAttachmentInfo<'static> {
        // Storing counts as a write, which would race with shaders that sample a read-only plane.
        let store_op = match self.is_read_only {
            true => vk::AttachmentStoreOp::NONE,
            false => vk::AttachmentStoreOp::STORE,
        };
        vk::RenderingAttachmentInfo::default()
            .image_view(self.view)
            .image_layout(self.layout)
            .load_op(vk::AttachmentLoadOp::LOAD)
            .store_op(store_op)
    }
}

impl CommandEncoder {
    /// Sets what later draws render to.
    #[inline]
    pub fn set_pass(&mut self, pass: Pass) {
        self.end_pass();
        self.pass = pass;
    }

    /// Ends the pass of the last draws, if it is still open, and all that must end in it.
    #[inline]
    pub fn end_pass(&mut self) {
        self.end_conditional();
        self.end_spans(u8::MAX);
        if self.is_in_pass {
            self.end_open_pass();
        }
    }

    fn end_open_pass(&mut self) {
        self.is_in_pass = false;
        self.end_capture();
        // SAFETY: the flag is set only while the current buffer has a pass open.
        unsafe { self.device.raw().cmd_end_rendering(self.buffer) };
        if !self.pass.buffer_targets.is_empty() {
            // SAFETY: the pass has ended, and its draws held the targets.
            unsafe { self.copy_buffer_targets(Direction::IntoBuffers) };
        }
    }

    /// Ends the open pass, if any, and begins one.
    ///
    /// # Safety
    ///
    /// As for [`prepare_draw`](Self::prepare_draw).
    pub(super) unsafe fn begin_pass(&mut self) -> Result<()> {
        self.end_pass();
        let captures = self.capture.iter().any(Option::is_some);
        if captures {
            // SAFETY: the caller vouches for the targets.
            unsafe { self.clamp_counters(self.capture) }?;
        }
        let Pass { ref colors, depth, stencil, shading_rates, extent, layers, ref writes, .. } =
            self.pass;
        let mut colors: ArrayVec<_, MAX_RENDER_TARGETS> =
            colors.iter().map(Attachment::info).collect();
        let (mut depth, mut stencil, writes) = (depth.info(), stencil.info(), writes.clone());
        if !self.clears.is_empty() {
            let colors = colors.iter_mut().map(|color| (Aspect::COLOR, color));
            let planes = [(Aspect::DEPTH, &mut depth), (Aspect::STENCIL, &mut stencil)];
            let mut all: ArrayVec<_, { MAX_RENDER_TARGETS + 2 }> = colors.chain(planes).collect();
            self.load_clears(&mut all, extent, layers);
        }
        // Vulkan does not order one pass after another.
        self.order_image_writes(&writes);
        let side = self.device.capabilities().later_limits.shading_rate.tile_size;
        let mut shading_rates = shading_rates.map(|image| {
            vk::RenderingFragmentShadingRateAttachmentInfoKHR::default()
                .image_view(image.view)
                .image_layout(image.layout)
                .shading_rate_attachment_texel_size(vk::Extent2D { width: side, height: side })
        });
        let mut info = vk::RenderingInfo::default()
            .render_area(extent.into())
            .layer_count(layers)
            .color_attachments(&colors)
            .depth_attachment(&depth)
            .stencil_attachment(&stencil);
        if let Some(shading_rates) = &mut shading_rates {
            info = info.push_next(shading_rates);
        }
        let buffer = self.flush();
        if !self.pass.buffer_targets.is_empty() {
            // SAFETY: the flush has ended any pass, and the caller vouches for the targets.
            unsafe { self.copy_buffer_targets(Direction::IntoImages) };
        }
        // SAFETY: the buffer is open and outside a pass, and the caller vouches for the attachments.
        unsafe { self.device.raw().cmd_begin_rendering(buffer, &info) };
        self.is_in_pass = true;
        if captures {
            // SAFETY: the caller vouches for the state, whose pipeline a capture needs bound.
            unsafe { self.state.flush(&self.device, buffer) };
            // SAFETY: the pass has just begun, and the caller vouches for the targets.
            unsafe { self.begin_capture() };
        }
        Ok(())
    }
}
