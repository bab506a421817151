//! Indirect commands that set root arguments, vertex buffers or the index buffer.
//!
//! To the rest of the list, whatever they set is zero or null, before and after. So one ordinary
//! draw or dispatch is prepared, with all of its checks, and the backend runs them in its place.

use douze_shader::RootStorage;
use douze_types::{CommandSignature, IndirectArgumentType as Argument, IndirectError};
use douze_vk::{BufferRange, Sequences, Token};

use super::Recorder;
use super::state::{DrawState, Fetch};
use crate::debug::Event;
use crate::device::DeviceShared;
use crate::pipeline::{BindPoint, Pipeline};
use crate::{Result, UsageError};

pub(super) const NO_ROOT_ARGUMENTS: UsageError = UsageError::Unsupported {
    feature: "descriptor indexing, for indirect commands that set root arguments",
};
pub(super) const NO_VIEWS: UsageError = UsageError::Unsupported {
    feature: "VK_EXT_device_generated_commands, for indirect commands that set vertex or index buffers",
};

pub(super) fn can_set_views(shared: &DeviceShared) -> bool {
    shared.vk.can_generate_commands() && shared.descriptors.is_on_gpu()
}

impl DrawState {
    /// # Safety
    ///
    /// That of [`execute_indirect`](crate::CommandList::execute_indirect). The arguments at `first`
    /// and the count, each with its address, are retained, aligned and in bounds.
    pub(super) unsafe fn execute_sequences(
        &mut self,
        recorder: &mut Recorder,
        signature: &CommandSignature,
        max_count: u32,
        first: (BufferRange, u64),
        count: Option<(BufferRange, u64)>,
    ) -> Result<()> {
        if !recorder.shared.descriptors.is_on_gpu() {
            return Err(NO_ROOT_ARGUMENTS.into());
        }
        let is_dispatch = signature.command() == Argument::Dispatch;
        let point = if is_dispatch { BindPoint::Compute } else { BindPoint::Graphics };
        recorder.require_list_for(point)?;
        self.binder.open_to_commands(recorder, point, signature)?;
        let sets_indices = self.unset_views(recorder, signature)?;
        if signature.bindings().iter().any(|binding| {
            !matches!(binding.argument_type, Argument::Constant | Argument::IncrementingConstant)
        }) {
            // Only the GPU knows which buffers the addresses are in.
            recorder.recording.reads.can_reach_anything = true;
            recorder.log.add(|| Event::Unseen);
        }
        let is_indexed = signature.command() == Argument::DrawIndexed && !sets_indices;
        let prepared = match point {
            BindPoint::Compute => self.prepare_dispatch(recorder),
            _ if signature.command() == Argument::DispatchMesh => self.prepare_mesh(recorder, None),
            BindPoint::Graphics => {
                self.prepare_draw(recorder, Fetch { is_indexed, is_certain: false })
            }
        };
        if let Err(error) = prepared {
            // The list may go on, and its root descriptors must not keep the largest size.
            self.binder.reset_after_commands(recorder, point, signature)?;
            return Err(error);
        }

        let pipeline = self.pipeline(point)?;
        let (stride, size) = (signature.byte_stride(), signature.span(max_count));
        let tokens = tokens(signature, pipeline);
        let mut sequences = Sequences { tokens, stride, size, first, max_count, count };
        let can_generate = recorder.shared.vk.can_generate_commands_for(pipeline.stages());
        match sequences.tokens.iter().filter(|(token, _)| token.is_view()).count() {
            0 => {}
            _ if !can_generate => return Err(NO_VIEWS.into()),
            _ if self.has_corrected_vertices() => {
                let feature = "indirect views beside a vertex buffer with a short or odd stride";
                return Err(UsageError::Unsupported { feature }.into());
            }
            1..=Sequences::MAX_VIEWS => {}
            _ => {
                let feature = "indirect commands that set more than 14 vertex and index buffers";
                return Err(UsageError::Unsupported { feature }.into());
            }
        }
        let is_pushed = pipeline.bindings.is_pushed;
        let sets_root = signature.bindings().iter().any(|binding| binding.is_root());
        let is_in_place =
            can_generate && sequences.is_readable_in_place() && (is_pushed || !sets_root);
        let gathered = (!is_in_place).then(|| self.binder.root_words(pipeline));
        let limit = sequences.limit(&recorder.shared.vk, gathered.as_deref());
        if max_count > limit {
            return Err(IndirectError::TooManyCommands { count: max_count, limit }.into());
        }
        if max_count > 0 {
            if let Some(words) = &gathered {
                let by_address = !(is_pushed && can_generate);
                // SAFETY: the caller's contract, and the count has just been checked.
                sequences =
                    unsafe { recorder.encoder.gather_root_words(&sequences, words, by_address) }?;
            }
            let (layout, stages) = (pipeline.bindings.layout.clone(), pipeline.stages());
            let storage = match can_generate {
                true => None,
                false => {
                    pipeline.indirect_storage(recorder.shared.vk.capabilities(), sequences.stride)
                }
            };
            let is_per_draw = matches!(storage, Some(RootStorage::PerDraw { .. }));
            let prepared = self.prepare_again(recorder, point, storage)?;
            // SAFETY: the caller's contract, and the route suits the device and the pipeline.
            unsafe { prepared.execute_sequences(&sequences, &layout, stages, is_per_draw) }?;
        }
        self.binder.reset_after_commands(recorder, point, signature)
    }
}

/// The steps of each command, short of the vertex buffers and root arguments that `pipeline` lacks.
pub(super) fn tokens(signature: &CommandSignature, pipeline: &Pipeline) -> Vec<(Token, u32)> {
    let slots = pipeline.graphics.iter().flat_map(|graphics| &graphics.plan.vertex_slots);
    let steps = signature.arguments().filter_map(|(argument, start)| {
        let root_word = || pipeline.signature.layout().words_of(argument.index).start;
        let token = match argument.argument_type {
            _ if argument.is_root() && pipeline.suits_any_signature() => return None,
            Argument::VertexBufferView => {
                Token::Vertices(slots.clone().find(|read| read.slot == argument.index)?.slot)
            }
            Argument::IndexBufferView => Token::Indices,
            Argument::IncrementingConstant => Token::Index(root_word() + argument.first),
            Argument::Constant => {
                Token::Words { first: root_word() + argument.first, count: argument.count }
            }
            _ if argument.is_root() => Token::Words { first: root_word(), count: argument.words() },
            command => Token::Command(command),
        };
        Some((token, start))
    });
    steps.collect()
}
