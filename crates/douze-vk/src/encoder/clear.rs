//! Clears of attachments. Each is the load operation of a pass, which is where drivers use their
//! fast clears: the pass of the draws that follow, or an empty one.
//!
//! So clears of whole views wait here. They come after the barriers that are waiting, and have not
//! been announced as writes. Any other command, write or barrier records them first, unless it is
//! known to concern other subresources.

use ash::vk::{self, AttachmentLoadOp, ImageAspectFlags as Aspect};
use douze_types::{MAX_RENDER_TARGETS, SubresourceRange};

use super::{CommandEncoder, ImageWrite};

/// As many as one pass can take: its render targets, depth and stencil.
const MAX_PENDING: usize = MAX_RENDER_TARGETS + 2;

/// A clear of some planes of an attachment view.
#[derive(Clone, Copy)]
pub struct TargetClear {
    /// The subresources of those planes.
    pub write: ImageWrite,
    /// The view.
    pub view: vk::ImageView,
    /// The planes.
    pub aspects: Aspect,
    /// The layout of each plane.
    pub layouts: [vk::ImageLayout; 2],
    /// The view's size.
    pub extent: vk::Extent2D,
    /// The view's layers.
    pub layers: u32,
    /// Whether the view is of a plane of video, for which NVIDIA's driver loses load operations.
    pub is_video: bool,
    /// What it writes.
    pub value: vk::ClearValue,
}

impl CommandEncoder {
    /// Clears `areas` of a view, unless the predicate skips it.
    ///
    /// # Safety
    ///
    /// `clear` describes a held view correctly. There are areas, none is empty, and each lies
    /// inside the view and covers all of its layers.
    pub unsafe fn clear_target(&mut self, clear: &TargetClear, areas: &[vk::ClearRect]) {
        let whole = clear.extent.into();
        // No predicate can skip a load operation.
        let can_load = !self.is_predicated() && !clear.is_video;
        match *areas {
            [only] if can_load && only.rect == whole => self.defer_clear(clear),
            [only] if can_load => {
                self.clear_pass(clear, only.rect, AttachmentLoadOp::CLEAR, |_| {});
            }
            _ => self.clear_pass(clear, whole, AttachmentLoadOp::LOAD, |encoder| {
                let (aspect_mask, clear_value) = (clear.aspects, clear.value);
                let planes =
                    [vk::ClearAttachment { aspect_mask, color_attachment: 0, clear_value }];
                encoder.begin_conditional();
                // SAFETY: the pass has these aspects, and the caller vouches for the areas.
                unsafe {
                    encoder.device.raw().cmd_clear_attachments(encoder.buffer, &planes, areas)
                };
                encoder.end_conditional();
            }),
        }
    }

    fn defer_clear(&mut self, clear: &TargetClear) {
        self.flush_clears_of(clear.write.image, &clear.write.range);
        if self.clears.len() == MAX_PENDING {
            self.flush_clears();
        }
        self.end_pass_and_copies();
        self.clears.push(*clear);
    }

    /// Records the clears that are waiting, if one of them overlaps `range` of `image`.
    pub(super) fn flush_clears_of(&mut self, image: vk::Image, range: &SubresourceRange) {
        let mut writes = self.clears.iter().map(|clear| &clear.write);
        if writes.any(|write| write.image == image && write.range.overlaps(range)) {
            self.flush_clears();
        }
    }

    /// Records the clears that are waiting, each as a pass of its own.
    #[inline]
    pub(super) fn flush_clears(&mut self) {
        if !self.clears.is_empty() {
            self.emit_clears();
        }
    }

    #[cold]
    fn emit_clears(&mut self) {
        let mut clears = std::mem::take(&mut self.clears);
        for clear in clears.drain(..) {
            self.clear_pass(&clear, clear.extent.into(), AttachmentLoadOp::CLEAR, |_| {});
        }
        self.clears = clears;
    }

    /// Makes the waiting clears that fit a pass of this size the load operations of `attachments`.
    pub(super) fn load_clears(
        &mut self,
        attachments: &mut [(Aspect, &mut vk::RenderingAttachmentInfo<'_>)],
        extent: vk::Extent2D,
        layers: u32,
    ) {
        self.clears.retain(|clear| {
            // A pass that only reads a plane would not store its clear.
            let is_read_only = attachments.iter().any(|(aspect, attachment)| {
                clear.aspects.contains(*aspect)
                    && attachment.store_op == vk::AttachmentStoreOp::NONE
            });
            if is_read_only {
                return true;
            }
            let mut is_loaded = false;
            for (aspect, attachment) in &mut *attachments {
                if (attachment.image_view, extent, layers)
                    == (clear.view, clear.extent, clear.layers)
                    && clear.aspects.contains(*aspect)
                {
                    attachment.load_op = AttachmentLoadOp::CLEAR;
                    attachment.clear_value = clear.value;
                    is_loaded = true;
                }
            }
            !is_loaded
        });
    }

    /// Records a pass over `area` of the clear's planes, with `inside` as its only commands.
    fn clear_pass(
        &mut self,
        clear: &TargetClear,
        area: vk::Rect2D,
        load_op: AttachmentLoadOp,
        inside: impl FnOnce(&mut Self),
    ) {
        // A pass may rewrite whole compressed tiles, so it is ordered as a write of everything.
        self.order_image_writes(&[clear.write]);
        let [first_plane, stencil] = clear.layouts.map(|layout| {
            vk::RenderingAttachmentInfo::default()
                .image_view(clear.view)
                .image_layout(layout)
                .load_op(load_op)
                .store_op(vk::AttachmentStoreOp::STORE)
                .clear_value(clear.value)
        });
        let mut pass = vk::RenderingInfo::default().render_area(area).layer_count(clear.layers);
        if clear.aspects.contains(Aspect::COLOR) {
            pass = pass.color_attachments(std::slice::from_ref(&first_plane));
        }
        if clear.aspects.contains(Aspect::DEPTH) {
            pass = pass.depth_attachment(&first_plane);
        }
        if clear.aspects.contains(Aspect::STENCIL) {
            pass = pass.stencil_attachment(&stencil);
        }
        let commands = self.flush();
        // SAFETY: the buffer is open and outside a pass, and `clear_target`'s caller vouches for
        // the view and the area.
        unsafe { self.device.raw().cmd_begin_rendering(commands, &pass) };
        inside(self);
        // SAFETY: the pass was begun above.
        unsafe { self.device.raw().cmd_end_rendering(commands) };
    }
}
