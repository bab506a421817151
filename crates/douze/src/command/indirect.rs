//! Draws and dispatches whose arguments the GPU reads. D3D12 and Vulkan lay those out alike.

use ash::vk;
use douze_types::{
    CommandSignature, CommandSignatureDesc, IndirectArgumentType, IndirectError, ResourceStates,
};
use douze_vk::{BufferRange, IndirectCommands, Sequences};

use super::sequences::{NO_ROOT_ARGUMENTS, NO_VIEWS, can_set_views};
use super::state::Fetch;
use super::{CommandList, Recorder};
use crate::debug::Part;
use crate::{Device, Features, Resource, Result, UsageError};

const COUNT_SIZE: u64 = size_of::<u32>() as u64;

/// Generated commands have a fixed cost, so this many dispatches are recorded one by one.
const MAX_SEPARATE_DISPATCHES: u32 = 8;

impl Device {
    /// Checks what the commands of [`CommandList::execute_indirect`] are to be. Each is one draw,
    /// indexed draw, dispatch or mesh dispatch, and may first set root arguments, vertex buffers and
    /// the index buffer. Root arguments are checked against the list's root signature when they are
    /// executed.
    #[doc(alias = "CreateCommandSignature")]
    pub fn create_command_signature(
        &self,
        desc: &CommandSignatureDesc,
    ) -> Result<CommandSignature> {
        let signature = desc.check()?;
        let has_start_instance = self.capabilities().core.draw_indirect_first_instance == vk::TRUE;
        let command = signature.command();
        if command == IndirectArgumentType::DispatchMesh
            && !self.shared().has(Features::MESH_SHADER)
        {
            return Err(IndirectError::UnsupportedCommand { argument: command }.into());
        }
        if matches!(command, IndirectArgumentType::Draw | IndirectArgumentType::DrawIndexed)
            && !has_start_instance
        {
            return Err(UsageError::Unsupported { feature: "drawIndirectFirstInstance" }.into());
        }
        if signature.command() == IndirectArgumentType::DispatchRays
            && (self.shared().require_raytracing().is_err()
                || !self.shared().has(crate::Features::INDIRECT_RAYS))
        {
            return Err(IndirectError::UnsupportedCommand { argument: signature.command() }.into());
        }
        let is_root = signature.bindings().iter().map(|binding| binding.is_root());
        if is_root.clone().any(|is_root| is_root) && !self.shared().descriptors.is_on_gpu() {
            return Err(NO_ROOT_ARGUMENTS.into());
        }
        if is_root.clone().any(|is_root| !is_root) && !can_set_views(self.shared()) {
            return Err(NO_VIEWS.into());
        }
        Ok(signature)
    }
}

impl CommandList {
    /// Runs the commands at `offset` in `arguments`: `max_count` of them, or fewer if `count` names
    /// a buffer and the offset of a smaller `u32`. Both buffers are in INDIRECT_ARGUMENT.
    ///
    /// Whatever the commands set is zero or null afterwards.
    ///
    /// # Safety
    ///
    /// Each command that runs would be accepted as a direct call: its indices lie within the index
    /// buffer's view, and its groups within the device's limits. Each address that it uses is an
    /// aligned [address](Resource::get_gpu_virtual_address) in a buffer that is in the right state
    /// and lives until the list is queued. Shaders stay within such a buffer, as they must in D3D12.
    /// Rays keep to the contract of [`dispatch_rays`](Self::dispatch_rays).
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
            let wanted = signature.span(max_count);
            // Programs that pass a count buffer often pass the largest maximum that they can think of.
            let max_count = match recorder.bytes_inside(arguments, offset, wanted)? {
                inside if inside == wanted => max_count,
                inside => inside
                    .checked_sub(signature.span(1))
                    .map_or(0, |rest| 1 + (rest / u64::from(signature.byte_stride())) as u32),
            };
            let first = recorder.read_indirect(arguments, offset, signature.span(max_count))?;
            let count = count.map(|(buffer, at)| recorder.read_indirect(buffer, at, COUNT_SIZE));
            let count = count.transpose()?;
            if signature.command() == IndirectArgumentType::DispatchRays {
                // SAFETY: as for any other commands, below.
                return unsafe { state.execute_rays(recorder, signature, max_count, first, count) };
            }
            let is_many_dispatches = signature.command() == IndirectArgumentType::Dispatch
                && (MAX_SEPARATE_DISPATCHES + 1..=Sequences::MAX_COUNT).contains(&max_count)
                && can_set_views(&recorder.shared);
            if !signature.bindings().is_empty() || is_many_dispatches {
                // SAFETY: the buffers are retained, aligned and in bounds, and the caller vouches
                // for the arguments' values.
                return unsafe {
                    state.execute_sequences(recorder, signature, max_count, first, count)
                };
            }
            let (first, count) = (first.0, count.map(|(at, _)| at));
            let commands = IndirectCommands { signature, first, max_count, count };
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
                    IndirectArgumentType::DispatchMesh => state.prepare_mesh(recorder, None)?,
                    _ => state.prepare_draw(recorder, Fetch { is_indexed, is_certain: false })?,
                };
                prepared.execute_indirect(&commands);
            }
            Ok(())
        });
    }
}

impl Recorder {
    /// Checks and announces a read of arguments or of a count. Gives its place and its address.
    fn read_indirect(
        &mut self,
        buffer: &Resource,
        offset: u64,
        size: u64,
    ) -> Result<(BufferRange, u64)> {
        if !offset.is_multiple_of(4) {
            return Err(IndirectError::Misaligned { offset }.into());
        }
        let range = buffer.buffer_range(offset, size)?;
        self.access(buffer, Part::Bytes([offset, size]), ResourceStates::INDIRECT_ARGUMENT)?;
        Ok((range, buffer.0.address + offset))
    }
}
