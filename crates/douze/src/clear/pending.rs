//! Clears of whole views wait here, in the hope of becoming the load operation of a pass.
//!
//! They come after the barriers that are waiting, and have not been announced as writes. So any
//! other command, write or barrier records them first, unless it is known to
//! [spare](Recorder::sparing_clears) them.

use ash::vk::{self, AttachmentLoadOp, ImageAspectFlags as Aspect};
use douze_types::{MAX_RENDER_TARGETS, SubresourceRange};

use crate::list::{ImageWrite, Recorder};
use crate::{Resource, Result};

/// As many as one pass can take: its render targets, depth and stencil.
const MAX_PENDING: usize = MAX_RENDER_TARGETS + 2;

/// A clear of some planes of a view, whose resource the list holds.
#[derive(Clone, Copy)]
pub(crate) struct TargetClear {
    pub write: ImageWrite,
    pub view: vk::ImageView,
    pub aspects: Aspect,
    /// By plane.
    pub layouts: [vk::ImageLayout; 2],
    pub extent: vk::Extent2D,
    pub layers: u32,
    pub value: vk::ClearValue,
}

impl Recorder {
    /// Puts off a clear of a whole view, which overlaps none that is waiting.
    pub(super) fn defer_clear(&mut self, clear: TargetClear) {
        if self.clears.len() == MAX_PENDING {
            self.flush_clears();
        }
        self.end_commands();
        self.clears.push(clear);
    }

    /// Records the clears that are waiting, each as a pass of its own.
    #[inline]
    pub fn flush_clears(&mut self) {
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

    /// Runs `call`, whose barriers concern only `range` of `resource`. They may overtake the
    /// clears that are waiting, if none of those is there.
    pub fn sparing_clears(
        &mut self,
        resource: &Resource,
        range: &SubresourceRange,
        call: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let image = resource.0.texture.as_ref().map(|texture| texture.image.raw());
        let mut writes = self.clears.iter().map(|clear| &clear.write);
        if writes.any(|write| Some(write.image) == image && write.range.overlaps(range)) {
            self.flush_clears();
        }
        let clears = std::mem::take(&mut self.clears);
        let result = call(self);
        self.clears = clears;
        result
    }

    /// Makes the waiting clears that fit a pass of this size the load operations of `attachments`.
    pub fn load_clears(
        &mut self,
        attachments: &mut [(Aspect, &mut vk::RenderingAttachmentInfo<'_>)],
        extent: vk::Extent2D,
        layers: u32,
    ) {
        self.clears.retain(|clear| {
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
    pub(super) fn clear_pass(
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
        let commands = self.commands();
        // SAFETY: the buffer is open and outside a pass, on the graphics family since the list
        // may name a target's state; the view lives as long as its retained resource; the area is
        // inside it.
        unsafe { self.raw().cmd_begin_rendering(commands, &pass) };
        inside(self);
        // SAFETY: the pass was begun above.
        unsafe { self.raw().cmd_end_rendering(commands) };
    }
}
