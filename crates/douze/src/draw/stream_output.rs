//! Stream output. D3D12's filled size is what Vulkan keeps in a counter buffer: the bytes written.
//!
//! Capture starts at a draw and stops with its render pass, which stores the counters. A barrier
//! then shows them to the next pass, so appending survives whatever breaks a pass.

use ash::vk;
use douze_map::{Dependency, Features};
use douze_types::{MAX_STREAM_OUTPUT_BUFFERS, ResourceStates, StreamOutputDesc};
use douze_vk::{Binding, BufferRange, InternalShader};

use super::DrawError;
use crate::binding::BindPoint;
use crate::list::{COMPUTE, Part, Recorder, TRANSFER};
use crate::{CommandList, Resource, Result, UsageError};

static CLAMP_FILLED_SIZES: InternalShader = InternalShader::new(
    "clamp filled sizes",
    include_bytes!("../../shaders/clamp_filled_sizes.spv"),
);
const FILLED_SIZE_BYTES: u64 = size_of::<u32>() as u64;

/// Part of a buffer that vertices are appended to.
#[doc(alias = "D3D12_STREAM_OUTPUT_BUFFER_VIEW")]
#[derive(Debug, Clone, Copy)]
pub struct StreamOutputBufferView<'a> {
    /// The buffer.
    pub buffer: &'a Resource,
    /// Where the part starts; a multiple of 4.
    pub offset: u64,
    /// The size of the part. A primitive that does not fit whole is left out. 0 unsets the slot.
    pub size_in_bytes: u64,
    /// The buffer that holds the filled size, a `u32`: how many bytes of the part are in use.
    /// Draws append from there and add to it; one beyond the part becomes its size. This may be
    /// `buffer`.
    #[doc(alias = "BufferFilledSizeLocation")]
    pub filled_size_buffer: &'a Resource,
    /// Where the filled size is: a multiple of 4, outside the part.
    pub filled_size_offset: u64,
}

/// Some bytes of a buffer that is set.
struct Held {
    resource: Resource,
    part: [u64; 2],
    at: BufferRange,
}

impl Held {
    fn new(recorder: &mut Recorder, resource: &Resource, offset: u64, size: u64) -> Result<Self> {
        let at = resource.buffer_range(offset, size)?;
        if !offset.is_multiple_of(4) {
            return Err(DrawError::StreamOutputAlignment { offset }.into());
        }
        recorder.retain_resource(resource)?;
        Ok(Self { resource: resource.clone(), part: [offset, size], at })
    }
}

struct Target {
    vertices: Held,
    filled_size: Held,
}

#[derive(Default)]
pub(super) struct StreamOutput {
    targets: [Option<Target>; MAX_STREAM_OUTPUT_BUFFERS],
    is_set: bool,
}

/// The counters of the capture that is under way, in the form that Vulkan takes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Capture {
    slot_count: u32,
    buffers: [vk::Buffer; MAX_STREAM_OUTPUT_BUFFERS],
    offsets: [u64; MAX_STREAM_OUTPUT_BUFFERS],
}

impl CommandList {
    /// Sets or unsets the stream-output buffers from `start_slot` on. They and their filled sizes
    /// are in STREAM_OUT.
    ///
    /// A draw needs every slot that its pipeline writes, or else none of them, and then captures
    /// nothing.
    #[doc(alias = "SOSetTargets")]
    #[track_caller]
    pub fn so_set_targets(
        &mut self,
        start_slot: u32,
        views: &[Option<StreamOutputBufferView<'_>>],
    ) {
        self.record_with(|recorder, state| {
            recorder.require_list_for(BindPoint::Graphics)?;
            let slots = start_slot as usize..start_slot as usize + views.len();
            let too_many = DrawError::StreamOutputSlots { first: start_slot, count: views.len() };
            let targets = state.stream_output.targets.get_mut(slots).ok_or(too_many)?;
            if recorder.capture.is_some() {
                recorder.end_pass();
            }
            for (target, view) in targets.iter_mut().zip(views) {
                let view = view.filter(|view| view.size_in_bytes > 0);
                *target = view.map(|view| Target::new(recorder, &view)).transpose()?;
            }
            state.stream_output.is_set = true;
            Ok(())
        });
    }
}

impl Target {
    fn new(recorder: &mut Recorder, view: &StreamOutputBufferView<'_>) -> Result<Self> {
        if !recorder.shared.has(Features::TRANSFORM_FEEDBACK) {
            return Err(UsageError::Unsupported { feature: "VK_EXT_transform_feedback" }.into());
        }
        let (size, offset) = (view.size_in_bytes, view.filled_size_offset);
        let vertices = Held::new(recorder, view.buffer, view.offset, size)?;
        let filled_size = Held::new(recorder, view.filled_size_buffer, offset, FILLED_SIZE_BYTES)?;
        if view.buffer == view.filled_size_buffer
            && (view.offset..view.offset + size).contains(&offset)
        {
            return Err(DrawError::FilledSizeAmongVertices { offset }.into());
        }
        let limit = recorder.shared.vk.capabilities().later_limits.max_transform_feedback_size;
        if size > limit {
            return Err(DrawError::StreamOutputTooLarge { size, limit }.into());
        }
        Ok(Self { vertices, filled_size })
    }
}

impl StreamOutput {
    /// Each slot that `desc` writes, and what is set there.
    fn written<'a>(
        &'a self,
        desc: &'a StreamOutputDesc,
    ) -> impl Iterator<Item = (u32, Option<&'a Target>)> {
        let is_written =
            |slot| desc.entries.iter().any(|entry| u32::from(entry.output_slot) == slot);
        (0..)
            .zip(self.targets.iter().map(Option::as_ref))
            .filter(move |&(slot, _)| is_written(slot))
    }

    /// Those of the [written](Self::written) slots that are set.
    fn captured<'a>(
        &'a self,
        desc: &'a StreamOutputDesc,
    ) -> impl Iterator<Item = (usize, &'a Target)> {
        self.written(desc).filter_map(|(slot, target)| Some((slot as usize, target?)))
    }

    /// Checks, announces and readies the buffers of a draw that has stream output.
    pub fn prepare(&self, recorder: &mut Recorder, desc: &StreamOutputDesc) -> Result<()> {
        if self.is_set && self.captured(desc).next().is_none() {
            return Ok(());
        }
        for (slot, target) in self.written(desc) {
            let target = target.ok_or(DrawError::StreamOutputNotSet { slot })?;
            for held in [&target.vertices, &target.filled_size] {
                recorder.access(
                    &held.resource,
                    Part::Bytes(held.part),
                    ResourceStates::STREAM_OUT,
                )?;
            }
        }
        if recorder.capture.is_none() { self.clamp_filled_sizes(recorder, desc) } else { Ok(()) }
    }

    /// Drivers add a filled size to an address, so a huge one would wrap round and have them write
    /// before the view.
    fn clamp_filled_sizes(&self, recorder: &mut Recorder, desc: &StreamOutputDesc) -> Result<()> {
        const SIZE: u64 = FILLED_SIZE_BYTES * MAX_STREAM_OUTPUT_BUFFERS as u64;
        let (scratch, mut view_sizes) = (recorder.scratch(SIZE)?, [0; MAX_STREAM_OUTPUT_BUFFERS]);
        let copy = |slot| BufferRange {
            offset: scratch.offset + FILLED_SIZE_BYTES * slot as u64,
            ..scratch
        };
        let capturing = recorder.scopes().destination(ResourceStates::STREAM_OUT);
        recorder.then(capturing, TRANSFER);
        for (slot, target) in self.captured(desc) {
            view_sizes[slot] = target.vertices.part[1] as u32;
            // SAFETY: the list holds both words, in different allocations.
            unsafe { recorder.copy_bytes(copy(slot), target.filled_size.at, FILLED_SIZE_BYTES) };
        }
        recorder.then(TRANSFER, COMPUTE);
        let bindings = [Binding::StorageBuffer(scratch, SIZE)];
        // SAFETY: a DIRECT list can compute, and the shader declares that one aligned buffer.
        unsafe {
            recorder.internal_pass().dispatch(&CLAMP_FILLED_SIZES, &bindings, &view_sizes, [1; 3])
        }?;
        for (slot, target) in self.captured(desc) {
            // Two slots may name one filled size.
            recorder.then(TRANSFER | COMPUTE, TRANSFER);
            // SAFETY: as above.
            unsafe { recorder.copy_bytes(target.filled_size.at, copy(slot), FILLED_SIZE_BYTES) };
        }
        recorder.then(TRANSFER, capturing);
        Ok(())
    }

    /// Starts the capture for a draw that has been [prepared](Self::prepare), unless it is under
    /// way. The draw's pass has begun, and its pipeline is bound.
    pub fn begin(&self, recorder: &mut Recorder, desc: &StreamOutputDesc) {
        if recorder.capture.is_some() {
            return;
        }
        let Some((_, Target { vertices: first, .. })) = self.captured(desc).next() else {
            return;
        };
        // Vulkan wants a buffer in every slot up to the last, so the unwritten ones get the first.
        let (mut slots, mut capture) = ([first; MAX_STREAM_OUTPUT_BUFFERS], Capture::default());
        for (slot, target) in self.captured(desc) {
            slots[slot] = &target.vertices;
            capture.buffers[slot] = target.filled_size.at.buffer;
            capture.offsets[slot] = target.filled_size.at.offset;
            capture.slot_count = slot as u32 + 1;
        }
        let buffers = slots.map(|held| held.at.buffer);
        let [offsets, sizes] = [slots.map(|held| held.at.offset), slots.map(|held| held.part[1])];
        let commands = recorder.commands_in_pass();
        let functions = recorder.shared.vk.extensions().transform_feedback.fp();
        // SAFETY: no capture is under way; the pipeline's slots are within the device's; and each
        // range is aligned, retained, in bounds and not too large.
        unsafe {
            (functions.cmd_bind_transform_feedback_buffers_ext)(
                commands,
                0,
                capture.slot_count,
                buffers.as_ptr(),
                offsets.as_ptr(),
                sizes.as_ptr(),
            );
        }
        // SAFETY: a pass is open with a pipeline that captures, and no capture is under way.
        unsafe { capture.call(functions.cmd_begin_transform_feedback_ext, commands) };
        recorder.capture = Some(capture);
    }
}

impl Capture {
    /// # Safety
    ///
    /// `command`, which begins or ends a capture, is legal at this point of `commands`.
    unsafe fn call(
        &self,
        command: vk::PFN_vkCmdBeginTransformFeedbackEXT,
        commands: vk::CommandBuffer,
    ) {
        // SAFETY: the caller's contract. Each counter is null, or an aligned word of a retained buffer.
        unsafe {
            command(commands, 0, self.slot_count, self.buffers.as_ptr(), self.offsets.as_ptr())
        };
    }
}

impl Recorder {
    /// Stops the capture, if one is under way, in a pass that is about to end.
    #[inline]
    pub(super) fn end_capture(&mut self) {
        if let Some(capture) = self.capture.take() {
            let end =
                self.shared.vk.extensions().transform_feedback.fp().cmd_end_transform_feedback_ext;
            // SAFETY: the capture began in the pass that is still open.
            unsafe { capture.call(end, self.commands_in_pass()) };
            self.order(Dependency::within(self.scopes().destination(ResourceStates::STREAM_OUT)));
        }
    }
}
