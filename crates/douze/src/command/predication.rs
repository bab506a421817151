//! Predication. The encoder skips draws, dispatches and target clears, and undoes transfers.

use ash::vk;
use douze_map::Features;
use douze_types::{
    CommandListType, PredicationOp, QUERY_RESULT_SIZE, QueryError, ResourceStates,
    check_result_offset,
};

use super::{CommandList, Recorder};
use crate::debug::Part;
use crate::{Resource, Result, UsageError};

impl CommandList {
    /// Skips later draws, dispatches, clears, copies and resolves if the `u64` at `offset` in
    /// `buffer` meets `skip_if`. With no buffer, nothing is skipped any more.
    ///
    /// The buffer is in PREDICATION, and the value is read here: writing it later changes nothing.
    /// Barriers, discards and queries are never skipped.
    #[doc(alias = "SetPredication")]
    #[track_caller]
    pub fn set_predication(
        &mut self,
        buffer: Option<&Resource>,
        offset: u64,
        skip_if: PredicationOp,
    ) {
        self.record(|recorder| {
            if recorder.list_type == CommandListType::Copy {
                return Err(QueryError::PredicationOnCopyList.into());
            }
            recorder.encoder.clear_predicate();
            buffer.map_or(Ok(()), |buffer| recorder.set_predicate(buffer, offset, skip_if))
        });
    }

    /// Like [`record`](Self::record), for a transfer that D3D12 predicates.
    #[inline]
    #[track_caller]
    pub(super) fn record_predicated(&mut self, call: impl FnOnce(&mut Recorder) -> Result<()>) {
        self.record(|recorder| recorder.undo_if_skipped(call));
    }
}

impl Recorder {
    fn set_predicate(
        &mut self,
        buffer: &Resource,
        offset: u64,
        skip_if: PredicationOp,
    ) -> Result<()> {
        if !self.shared.has(Features::CONDITIONAL_RENDERING) {
            return Err(UsageError::Unsupported { feature: "VK_EXT_conditional_rendering" }.into());
        }
        check_result_offset(offset)?;
        let value = buffer.buffer_range(offset, QUERY_RESULT_SIZE)?;
        self.access(buffer, Part::Bytes([offset, QUERY_RESULT_SIZE]), ResourceStates::PREDICATION)?;
        // SAFETY: the device has the feature, the list is no COPY list, and the value is retained.
        Ok(unsafe { self.encoder.set_predicate(value, skip_if == PredicationOp::EqualZero) }?)
    }

    /// Records `call`, which sees no predicate, so that it has no effect if the predicate skips it.
    #[inline]
    pub(super) fn undo_if_skipped(
        &mut self,
        call: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.undo.begin(&mut self.encoder);
        // The predicate must be restored even if the call fails.
        let result = call(self);
        self.undo.end(&mut self.encoder)?;
        result
    }

    /// Saves what the next command writes, if that command may be undone.
    #[inline]
    pub(super) fn save_for_undo(
        &mut self,
        resource: &Resource,
        part: Part,
        states: ResourceStates,
    ) -> Result<()> {
        match self.undo.is_active() && states.is_write() {
            true => self.save_part(resource, part, states),
            false => Ok(()),
        }
    }

    #[cold]
    fn save_part(&mut self, resource: &Resource, part: Part, states: ResourceStates) -> Result<()> {
        self.retain_transitioned()?;
        self.retain_resource(resource)?;
        let saved = match part {
            Part::Bytes([offset, size]) => {
                let at = resource.buffer_range(offset, size)?;
                // SAFETY: the bytes are retained and in bounds.
                unsafe { self.undo.save_bytes(&mut self.encoder, at, size) }
            }
            Part::Subresources(range) => {
                let (image, format) = (resource.texture()?.image_ref(), resource.desc().format);
                if image.plan.samples != vk::SampleCountFlags::TYPE_1 {
                    let what =
                        "a copy to a multisampled texture, or the clear of all of a placed one";
                    return Err(QueryError::CannotPredicate { what }.into());
                }
                if image.plan.aspects != vk::ImageAspectFlags::COLOR {
                    self.require_family(vk::QueueFlags::GRAPHICS)?;
                }
                let layout_of = |plane| resource.0.layouts.layout(states, plane);
                // SAFETY: the image is retained, and has passed the checks above.
                unsafe { self.undo.save_texels(&mut self.encoder, image, format, range, layout_of) }
            }
        };
        Ok(saved?)
    }
}
