//! Draws and dispatches whose arguments the GPU reads. D3D12 and Vulkan lay those out alike.

use ash::vk;
use douze_types::{
    CommandSignature, CommandSignatureDesc, IndirectArgumentType, IndirectError, ResourceStates,
};
use douze_vk::{BufferRange, IndirectCommands};

use super::state::Fetch;
use super::{CommandList, Recorder};
use crate::debug::Part;
use crate::{Device, Resource, Result, UsageError};

const COUNT_SIZE: u64 = size_of::<u32>() as u64;

impl Device {
    /// Checks what the commands of [`CommandList::execute_indirect`] are to be. Each is one draw,
    /// indexed draw or dispatch; arguments that change bindings are refused.
    #[doc(alias = "CreateCommandSignature")]
    pub fn create_command_signature(
        &self,
        desc: &CommandSignatureDesc,
    ) -> Result<CommandSignature> {
        let signature = desc.check()?;
        let has_start_instance = self.capabilities().core.draw_indirect_first_instance == vk::TRUE;
        if signature.command() != IndirectArgumentType::Dispatch && !has_start_instance {
            return Err(UsageError::Unsupported { feature: "drawIndirectFirstInstance" }.into());
        }
        Ok(signature)
    }
}

impl CommandList {
    /// Runs the commands at `offset` in `arguments`: `max_count` of them, or fewer if `count` names
    /// a buffer and the offset of a smaller `u32`. Both buffers are in INDIRECT_ARGUMENT.
    ///
    /// # Safety
    ///
    /// Each command that runs would be accepted as a direct call: its indices lie within the index
    /// buffer's view, and its groups within the device's limits.
    #[doc(alias = "ExecuteIndirect")]
    #[track_caller]
    pub unsafe fn execute_indirect(
        &mut self,
        signature: &CommandSignature,
        max_count: u32,
        arguments: &Resource,
        offset: u64,
        count: Option<(&Resource, u64)>,
    ) {
        self.record_with(|recorder, state| {
            let first = recorder.read_indirect(arguments, offset, signature.span(max_count))?;
            let count = count.map(|(buffer, at)| recorder.read_indirect(buffer, at, COUNT_SIZE));
            let commands = IndirectCommands {
                signature: *signature,
                first,
                max_count,
                count: count.transpose()?,
            };
            let limit = commands.limit(&recorder.shared.vk);
            if max_count > limit {
                return Err(IndirectError::TooManyCommands { count: max_count, limit }.into());
            }
            let is_indexed = signature.command() == IndirectArgumentType::DrawIndexed;
            // SAFETY: the buffers are retained, aligned and in bounds; a list that may name
            // INDIRECT_ARGUMENT can compute; and the caller vouches for the arguments' values.
            unsafe {
                let commands = recorder.encoder.lower_indirect(commands)?;
                let prepared = match signature.command() {
                    IndirectArgumentType::Dispatch => state.prepare_dispatch(recorder)?,
                    _ => state.prepare_draw(recorder, Fetch { is_indexed, is_certain: false })?,
                };
                prepared.execute_indirect(&commands);
            }
            Ok(())
        });
    }
}

impl Recorder {
    /// Checks and announces a read of arguments or of a count.
    fn read_indirect(&mut self, buffer: &Resource, offset: u64, size: u64) -> Result<BufferRange> {
        if !offset.is_multiple_of(4) {
            return Err(IndirectError::Misaligned { offset }.into());
        }
        let range = buffer.buffer_range(offset, size)?;
        self.access(buffer, Part::Bytes([offset, size]), ResourceStates::INDIRECT_ARGUMENT)?;
        Ok(range)
    }
}
