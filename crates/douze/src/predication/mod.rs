//! Predication.
//!
//! D3D12 tests 64 bits as they were when the predicate was set. Vulkan's conditional rendering tests
//! 32, at any time, so the list evaluates the predicate into a word of its own. Conditional
//! rendering is on only around the caller's draws, dispatches and target clears, which keeps it from
//! the library's own passes. It has no effect on transfers, so those are [undone](undo) instead.

mod undo;

use std::sync::Arc;

use ash::vk;
use douze_map::Features;
use douze_types::{
    CommandListType, PredicationOp, QUERY_RESULT_SIZE, QueryError, ResourceStates,
    check_result_offset,
};
use douze_vk::{Allocation, Binding, BufferRange, InternalShader, MemoryKind};

use self::undo::Undo;
use crate::list::{COMPUTE, Part, Recorder, TRANSFER};
use crate::{CommandList, Resource, Result, UsageError};

static EVALUATE: InternalShader = InternalShader::new(
    "evaluate predicate",
    include_bytes!("../../shaders/evaluate_predicate.spv"),
);

/// The predicate of an open list.
#[derive(Default)]
pub(crate) struct Predication {
    /// Where the list evaluates its predicates, once it has had one.
    room: Option<BufferRange>,
    /// The word that is zero if commands are skipped, while a predicate is set.
    word: Option<BufferRange>,
    /// Whether conditional rendering is on.
    is_conditional: bool,
    undo: Undo,
}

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
            recorder.clear_predicate();
            recorder.predication.word = buffer
                .map(|buffer| recorder.evaluate_predicate(buffer, offset, skip_if))
                .transpose()?;
            Ok(())
        });
    }
}

impl Recorder {
    /// Whether a predicate is set.
    #[inline]
    pub fn is_predicated(&self) -> bool {
        self.predication.word.is_some()
    }

    /// Has later commands run whatever the predicate was.
    pub fn clear_predicate(&mut self) {
        self.end_conditional();
        self.predication.word = None;
    }

    fn evaluate_predicate(
        &mut self,
        buffer: &Resource,
        offset: u64,
        skip_if: PredicationOp,
    ) -> Result<BufferRange> {
        const STATE: ResourceStates = ResourceStates::PREDICATION;
        if !self.shared.has(Features::CONDITIONAL_RENDERING) {
            return Err(UsageError::Unsupported { feature: "VK_EXT_conditional_rendering" }.into());
        }
        check_result_offset(offset)?;
        let value = buffer.buffer_range(offset, QUERY_RESULT_SIZE)?;
        self.access(buffer, Part::Bytes([offset, QUERY_RESULT_SIZE]), STATE)?;
        let readers = self.scopes().destination(STATE) | COMPUTE;
        let word = match self.predication.room {
            Some(room) => {
                self.then(readers, TRANSFER);
                room
            }
            None => self.retained_memory(QUERY_RESULT_SIZE)?.buffer(),
        };
        self.predication.room = Some(word);
        // SAFETY: the list holds both, in different allocations.
        unsafe { self.copy_bytes(word, value, QUERY_RESULT_SIZE) };
        self.then(TRANSFER, COMPUTE);
        let bindings = [Binding::StorageBuffer(word, QUERY_RESULT_SIZE)];
        let zero_skips = (skip_if == PredicationOp::EqualZero).into();
        // SAFETY: the list can compute, and the shader uses just that buffer, which is aligned.
        unsafe { self.internal_pass().dispatch(&EVALUATE, &bindings, &[zero_skips], [1; 3]) }?;
        self.then(TRANSFER | COMPUTE, readers);
        Ok(word)
    }

    /// Video memory that lasts as long as the recording.
    fn retained_memory(&mut self, size: u64) -> Result<Arc<Allocation>> {
        let memory =
            Arc::new(self.shared.memory.allocate_buffer(size, MemoryKind::Video, false)?);
        self.retain(&memory);
        Ok(memory)
    }

    /// Makes the next draws, dispatches and attachment clears obey the predicate, if one is set.
    /// That lasts until the next [`commands`](Self::commands), or the end of the open pass.
    #[inline]
    pub fn begin_conditional(&mut self) {
        let Predication { word: Some(word), is_conditional: false, .. } = self.predication else {
            return;
        };
        let info =
            vk::ConditionalRenderingBeginInfoEXT::default().buffer(word.buffer).offset(word.offset);
        let functions = self.shared.vk.extensions().conditional_rendering.fp();
        // SAFETY: the device has the extension, which is off, and the word is aligned and retained.
        unsafe { (functions.cmd_begin_conditional_rendering_ext)(self.commands_in_pass(), &info) };
        self.predication.is_conditional = true;
    }

    /// Turns conditional rendering off, if it is on.
    #[inline]
    pub fn end_conditional(&mut self) {
        if self.predication.is_conditional {
            self.predication.is_conditional = false;
            let functions = self.shared.vk.extensions().conditional_rendering.fp();
            // SAFETY: it is on, and no pass has begun or ended since it was turned on.
            unsafe { (functions.cmd_end_conditional_rendering_ext)(self.commands_in_pass()) };
        }
    }
}
