//! Draws and dispatches whose arguments the GPU reads. D3D12 and Vulkan lay those out alike.

use ash::vk;
use douze_map::Features;
use douze_types::{
    CommandSignature, CommandSignatureDesc, IndirectArgumentType, IndirectError, ResourceStates,
};
use douze_vk::{Binding, BufferRange, InternalShader};

use super::input::Fetch;
use super::{Changed, DrawState};
use crate::list::{COMPUTE, Part, Recorder, TRANSFER};
use crate::{CommandList, Device, Resource, Result, UsageError};

static REWRITE_COMMANDS: InternalShader =
    InternalShader::new("rewrite commands", include_bytes!("../../shaders/rewrite_commands.spv"));
const GROUP_SIZE: u32 = 64;
const COUNT_SIZE: u64 = size_of::<u32>() as u64;

/// The most commands in a call that Vulkan has no single command for.
const MAX_EMULATED_COMMANDS: u32 = 1 << 20;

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
            let commands =
                Commands { signature: *signature, first, max_count, count: count.transpose()? };
            // SAFETY: the caller's contract.
            unsafe { commands.record(recorder, state) }
        });
    }
}

/// The commands of one call, in buffers that hold them and that the list retains.
#[derive(Clone, Copy)]
struct Commands {
    signature: CommandSignature,
    first: BufferRange,
    max_count: u32,
    count: Option<BufferRange>,
}

impl Commands {
    /// # Safety
    ///
    /// As for [`CommandList::execute_indirect`].
    unsafe fn record(mut self, recorder: &mut Recorder, state: &mut DrawState) -> Result<()> {
        let (kind, stride) = (self.signature.command(), self.signature.byte_stride());
        let is_dispatch = kind == IndirectArgumentType::Dispatch;
        let capabilities = recorder.shared.vk.capabilities();
        let at_once = match !is_dispatch && capabilities.core.multi_draw_indirect == vk::TRUE {
            true => capabilities.limits.max_draw_indirect_count.max(1),
            false => 1,
        };
        let can_count = !is_dispatch && recorder.shared.has(Features::DRAW_INDIRECT_COUNT);
        let is_indexed = kind == IndirectArgumentType::DrawIndexed;
        // Where the driver would ignore the indices' offset, it moves into each start index.
        let rebase = is_indexed && capabilities.drops_indirect_index_offset;
        let base = rebase.then(|| state.input.index_base()).transpose()?;
        if self.max_count > at_once || (self.count.is_some() && !can_count) || rebase {
            self.rewrite(recorder, base.map_or(0, |(.., indices_before)| indices_before))?;
        }
        let commands = match is_dispatch {
            true => state.prepare_dispatch(recorder)?,
            false => state.prepare_draw(recorder, Fetch { is_indexed, is_certain: false })?,
        };
        if let Some((buffer, index_type, _)) = base {
            // SAFETY: the list holds the buffer.
            unsafe { recorder.raw().cmd_bind_index_buffer(commands, buffer, 0, index_type) };
            state.changed |= Changed::INDICES;
        }
        let (raw, BufferRange { buffer, offset }) = (recorder.raw(), self.first);
        for first in (0..self.max_count).step_by(at_once as usize) {
            let offset = offset + u64::from(first) * u64::from(stride);
            let most = at_once.min(self.max_count - first);
            // SAFETY: all that the pipeline reads is bound; the arguments are aligned and in bounds,
            // and the caller vouches for their values; and a count is left only where the device
            // can take it.
            unsafe {
                match (kind, self.count) {
                    (IndirectArgumentType::Dispatch, _) => {
                        raw.cmd_dispatch_indirect(commands, buffer, offset)
                    }
                    (IndirectArgumentType::Draw, None) => {
                        raw.cmd_draw_indirect(commands, buffer, offset, most, stride)
                    }
                    (_, None) => {
                        raw.cmd_draw_indexed_indirect(commands, buffer, offset, most, stride)
                    }
                    (IndirectArgumentType::Draw, Some(count)) => raw.cmd_draw_indirect_count(
                        commands,
                        buffer,
                        offset,
                        count.buffer,
                        count.offset,
                        most,
                        stride,
                    ),
                    (_, Some(count)) => raw.cmd_draw_indexed_indirect_count(
                        commands,
                        buffer,
                        offset,
                        count.buffer,
                        count.offset,
                        most,
                        stride,
                    ),
                }
            }
        }
        Ok(())
    }

    /// Does without the count buffer, by moving to a copy in which the commands past it are empty
    /// and each start index is greater by `index_shift`.
    fn rewrite(&mut self, recorder: &mut Recorder, index_shift: u32) -> Result<()> {
        let (stride, span) = (self.signature.byte_stride(), self.signature.span(self.max_count));
        let room =
            recorder.shared.vk.capabilities().limits.max_storage_buffer_range - COUNT_SIZE as u32;
        let limit = MAX_EMULATED_COMMANDS.min(room / stride).max(1);
        if self.max_count > limit {
            return Err(IndirectError::TooManyCommands { count: self.max_count, limit }.into());
        }
        let count = self.count.take();
        if span == 0 || (count.is_none() && index_shift == 0) {
            return Ok(());
        }
        let scratch = recorder.scratch(COUNT_SIZE + span)?;
        let copy = BufferRange { offset: scratch.offset + COUNT_SIZE, ..scratch };
        // SAFETY: the list holds all three, and the scratch memory is apart from the others.
        unsafe {
            count.inspect(|&count| recorder.copy_bytes(scratch, count, COUNT_SIZE));
            recorder.copy_bytes(copy, self.first, span);
        }
        recorder.then(TRANSFER, COMPUTE);
        let bindings = [Binding::StorageBuffer(scratch, COUNT_SIZE + span)];
        let constants = [self.max_count, stride / 4, count.is_some().into(), index_shift];
        let groups = [self.max_count.div_ceil(GROUP_SIZE), 1, 1];
        // SAFETY: a list that may name INDIRECT_ARGUMENT can compute, and the limit above keeps the
        // range and the groups within every device's.
        unsafe {
            recorder.internal_pass().dispatch(&REWRITE_COMMANDS, &bindings, &constants, groups)
        }?;
        recorder.then(
            TRANSFER | COMPUTE,
            recorder.scopes().destination(ResourceStates::INDIRECT_ARGUMENT),
        );
        self.first = copy;
        Ok(())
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
