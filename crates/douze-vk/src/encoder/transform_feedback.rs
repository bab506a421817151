//! Transform feedback.
//!
//! A capture starts and stops with its render pass, whose end stores the counters. A barrier then
//! shows them to the next pass, so appending survives whatever breaks a pass.

use ash::vk;
use douze_map::{Dependency, Scope};
use douze_types::{MAX_STREAM_OUTPUT_BUFFERS, ResourceStates};

use super::CommandEncoder;
use crate::BufferRange;

/// A buffer that vertices are appended to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CaptureTarget {
    /// Where it starts; a multiple of 4.
    pub vertices: BufferRange,
    /// Its size.
    pub size: u64,
    /// The `u32` that says how many of its bytes are in use.
    pub counter: BufferRange,
}

/// The target of each slot that a pipeline writes; or none at all, which captures nothing.
pub type CaptureTargets = [Option<CaptureTarget>; MAX_STREAM_OUTPUT_BUFFERS];

impl CommandEncoder {
    /// Sets what later draws capture to.
    #[inline]
    pub fn set_capture(&mut self, targets: &CaptureTargets) {
        if self.capture != *targets {
            self.end_pass();
            self.capture = *targets;
        }
    }

    /// The stages and accesses of a capture and its counters.
    pub(crate) fn capture_scope(&self) -> Scope {
        self.scopes().destination(ResourceStates::STREAM_OUT)
    }

    /// # Safety
    ///
    /// A pass has just begun with a pipeline that captures, and the targets are valid for it.
    pub(super) unsafe fn begin_capture(&mut self) {
        let Some(&first) = self.capture.iter().flatten().next() else { return };
        // Vulkan wants a buffer in every slot up to the last, so the unwritten ones get the first.
        let slots = self.capture.map(|target| target.unwrap_or(first));
        let buffers = slots.map(|target| target.vertices.buffer);
        let (offsets, sizes) = (slots.map(|it| it.vertices.offset), slots.map(|it| it.size));
        let functions = self.device.extensions().transform_feedback.fp();
        // SAFETY: the caller's contract, and no capture is active.
        unsafe {
            (functions.cmd_bind_transform_feedback_buffers_ext)(
                self.buffer,
                0,
                self.capture_slot_count(),
                buffers.as_ptr(),
                offsets.as_ptr(),
                sizes.as_ptr(),
            );
        }
        // SAFETY: likewise.
        unsafe { self.with_counters(functions.cmd_begin_transform_feedback_ext) };
    }

    /// Stops the capture, if there is one, in a pass that is about to end.
    pub(super) fn end_capture(&mut self) {
        if self.capture_slot_count() > 0 {
            let functions = self.device.extensions().transform_feedback.fp();
            // SAFETY: the capture began with the pass, which is still open.
            unsafe { self.with_counters(functions.cmd_end_transform_feedback_ext) };
            self.barriers.add(Dependency::within(self.capture_scope()));
        }
    }

    fn capture_slot_count(&self) -> u32 {
        self.capture.iter().rposition(Option::is_some).map_or(0, |last| last as u32 + 1)
    }

    /// # Safety
    ///
    /// `command`, which begins or ends a capture, is legal at this point.
    unsafe fn with_counters(&self, command: vk::PFN_vkCmdBeginTransformFeedbackEXT) {
        let counters = self.capture.map(|target| target.map(|it| it.counter).unwrap_or_default());
        let (buffers, offsets) = (counters.map(|it| it.buffer), counters.map(|it| it.offset));
        // SAFETY: the caller's contract. Each counter is null, or an aligned word of a held buffer.
        unsafe {
            command(self.buffer, 0, self.capture_slot_count(), buffers.as_ptr(), offsets.as_ptr())
        };
    }
}
