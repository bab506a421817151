//! Records indirect commands that set state of their own. [`crate::generated`] has the routes.

use ash::vk;
use douze_types::IndirectArgumentType::{Dispatch, DispatchMesh, Draw};

use super::draw::starts_in;
use super::{CommandEncoder, PreparedCommand};
use crate::generated::raw::{self, Functions, Header};
use crate::{BufferRange, PipelineLayout, Result, Sequences, Token};

impl PreparedCommand<'_> {
    /// Runs `sequences` with the prepared pipeline, which has `layout` and `stages`.
    ///
    /// # Safety
    ///
    /// All that they name is held, and each that runs would be valid as direct calls. On a device
    /// that [can generate them](crate::Device::can_generate_commands_for) they are readable in
    /// place, and push only words that the layout has. On any other they set no view, and come from
    /// [`gather_root_words`](crate::CommandEncoder::gather_root_words), by address.
    /// `is_per_draw` says that the shaders there add the index of their draw times the stride to the
    /// address, which needs `multiDrawIndirect`.
    pub unsafe fn execute_sequences(
        mut self,
        sequences: &Sequences,
        layout: &PipelineLayout,
        stages: vk::ShaderStageFlags,
        is_per_draw: bool,
    ) -> Result<()> {
        let CommandEncoder { device, state, buffer, .. } = &mut *self.encoder;
        // SAFETY: an index buffer that this recording has set is held.
        unsafe { state.bind_indices(device.raw(), *buffer, state.indices.0.offset) };
        let generator = device.generator().filter(|_| device.can_generate_commands_for(stages));
        // SAFETY: the caller's contract.
        unsafe {
            match generator {
                Some(functions) => self.generate(&functions, sequences, layout, stages)?,
                None => self.execute_by_address(sequences, layout, is_per_draw),
            }
        }
        self.encoder.state.forget_bindings();
        Ok(())
    }

    unsafe fn generate(
        &mut self,
        functions: &Functions,
        sequences: &Sequences,
        layout: &PipelineLayout,
        stages: vk::ShaderStageFlags,
    ) -> Result<()> {
        let encoder = &mut *self.encoder;
        // SAFETY: the contract of `execute_sequences`.
        let layout = unsafe { layout.sequence_layout(functions, sequences, stages) }?;
        let pipeline = encoder.state.pipeline_at(self.point);
        let pipeline = raw::PipelineInfo { header: Header::default(), pipeline };
        let question = raw::MemoryRequirementsInfo {
            header: Header::before(&pipeline),
            execution_set: 0,
            layout,
            max_sequence_count: sequences.max_count,
            max_draw_count: 0,
        };
        let (device, mut answer) = (&encoder.device, vk::MemoryRequirements2::default());
        // SAFETY: the pipeline and the layout are held, and the count is within the limit.
        unsafe {
            (functions.get_memory_requirements)(device.raw().handle(), &question, &mut answer)
        };
        let (needs, arena) = (answer.memory_requirements, &mut encoder.transients.preprocess);
        let info = raw::CommandsInfo {
            header: Header::before(&pipeline),
            stages,
            execution_set: 0,
            layout,
            address: sequences.first.1,
            size: sequences.size,
            preprocess_address: arena.allocate(device, &encoder.shared.memory, needs)?,
            preprocess_size: needs.size,
            max_sequence_count: sequences.max_count,
            count_address: sequences.count.map_or(0, |(_, address)| address),
            max_draw_count: 0,
        };
        // SAFETY: the contract of `execute_sequences`, and the driver has the memory that it asked for.
        unsafe { (functions.cmd_execute)(encoder.buffer, vk::FALSE, &info) };
        Ok(())
    }

    unsafe fn execute_by_address(
        &mut self,
        sequences: &Sequences,
        layout: &PipelineLayout,
        is_per_draw: bool,
    ) {
        let Some(&(Token::Command(command), word)) = sequences.tokens.last() else { return };
        let (first, first_address) = sequences.first;
        let limit = self.encoder.device.capabilities().limits.max_draw_indirect_count;
        let (stride, per_call) = (sequences.stride, if is_per_draw { limit.max(1) } else { 1 });
        for done in (0..sequences.max_count).step_by(per_call as usize) {
            let (start, count) =
                (u64::from(done) * u64::from(stride), per_call.min(sequences.max_count - done));
            let address = first_address + start;
            // SAFETY: every layout with descriptors on the GPU has these two words.
            unsafe {
                self.push_constants(layout.raw(), 0, &[address as u32, (address >> 32) as u32])
            };
            let arguments = first.skip(start + 4 * u64::from(word));
            let (raw, into) = (self.encoder.device.raw(), self.encoder.buffer);
            let mesh = &self.encoder.device.extensions().mesh_shader;
            if let Some(starts) = starts_in(command, arguments) {
                // SAFETY: gathering ends with a full barrier.
                unsafe { self.encoder.state.bind_starts(raw, into, starts) };
            }
            let BufferRange { buffer, offset } = arguments;
            // SAFETY: the contract of `execute_sequences`; those past the count are empty.
            unsafe {
                match command {
                    Dispatch => raw.cmd_dispatch_indirect(into, buffer, offset),
                    DispatchMesh => {
                        mesh.cmd_draw_mesh_tasks_indirect(into, buffer, offset, count, stride)
                    }
                    Draw => raw.cmd_draw_indirect(into, buffer, offset, count, stride),
                    _ => raw.cmd_draw_indexed_indirect(into, buffer, offset, count, stride),
                }
            }
        }
    }
}
