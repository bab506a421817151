//! Stream output. D3D12's filled size is what Vulkan keeps in a counter buffer: the bytes written.

use douze_map::Features;
use douze_types::{MAX_STREAM_OUTPUT_BUFFERS, ResourceStates, StreamOutputDesc};
use douze_vk::{BufferRange, CaptureTarget, CaptureTargets};

use crate::DrawError;
use crate::command::Recorder;
use crate::debug::Part;
use crate::pipeline::BindPoint;
use crate::{CommandList, Resource, Result, UsageError};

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
struct BoundRange {
    resource: Resource,
    part: [u64; 2],
    at: BufferRange,
}

impl BoundRange {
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
    vertices: BoundRange,
    filled_size: BoundRange,
}

#[derive(Default)]
pub(super) struct StreamOutput {
    targets: [Option<Target>; MAX_STREAM_OUTPUT_BUFFERS],
    is_set: bool,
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
            for (target, view) in targets.iter_mut().zip(views) {
                let view = view.filter(|view| view.size_in_bytes > 0);
                *target = match view.map(|view| Target::new(recorder, &view)).transpose() {
                    Err(error) if error.is_tolerated() => {
                        recorder.tolerate(error);
                        None
                    }
                    target => target?,
                };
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
        let size = recorder.bytes_inside(view.buffer, view.offset, view.size_in_bytes)?;
        // A view that starts past the end is refused for its first byte.
        let (size, offset) = (size.max(1), view.filled_size_offset);
        let vertices = BoundRange::new(recorder, view.buffer, view.offset, size)?;
        let filled_size =
            BoundRange::new(recorder, view.filled_size_buffer, offset, FILLED_SIZE_BYTES)?;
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

    /// Checks and announces the buffers that a draw writes, and hands them to the encoder.
    pub fn apply(&self, recorder: &mut Recorder, desc: &StreamOutputDesc) -> Result<()> {
        let mut capture = CaptureTargets::default();
        let is_unset_on_purpose =
            self.is_set && self.written(desc).all(|(_, target)| target.is_none());
        let unset = self.written(desc).find(|(_, target)| target.is_none());
        if let Some((slot, _)) = unset.filter(|_| !is_unset_on_purpose) {
            recorder.tolerate(DrawError::StreamOutputNotSet { slot });
        }
        for (slot, target) in self.written(desc).filter(|_| unset.is_none()) {
            let Some(Target { vertices, filled_size }) = target else { continue };
            for held in [vertices, filled_size] {
                recorder.access(
                    &held.resource,
                    Part::Bytes(held.part),
                    ResourceStates::STREAM_OUT,
                )?;
            }
            capture[slot as usize] = Some(CaptureTarget {
                vertices: vertices.at,
                size: vertices.part[1],
                counter: filled_size.at,
            });
        }
        recorder.encoder.set_capture(&capture);
        Ok(())
    }
}
