//! Rewrites indirect commands that the device cannot take as they are.

use douze_map::Features;
use douze_types::{IndirectArgumentType, ResourceStates};

use super::shaders::{REWRITE_COMMANDS, groups_for};
use crate::encoder::{COMPUTE, TRANSFER};
use crate::{CommandEncoder, Device, IndirectCommands, Result};

const COUNT_SIZE: u32 = size_of::<u32>() as u32;

/// The most commands in a call that Vulkan has no single command for.
const MAX_EMULATED_COMMANDS: u32 = 1 << 20;

impl IndirectCommands<'_> {
    /// The largest `max_count` that `device` can run, for commands that are otherwise like these.
    pub fn limit(&self, device: &Device) -> u32 {
        if !self.is_emulated(device) {
            return u32::MAX;
        }
        let room = device.capabilities().limits.max_storage_buffer_range - COUNT_SIZE;
        MAX_EMULATED_COMMANDS.min(room / self.signature.byte_stride()).max(1)
    }

    fn is_emulated(&self, device: &Device) -> bool {
        let can_count = self.signature.command() != IndirectArgumentType::Dispatch
            && device.capabilities().features.contains(Features::DRAW_INDIRECT_COUNT);
        self.max_count > self.per_call(device)
            || (self.count.is_some() && !can_count)
            || self.must_rebase(device)
            || self.may_fetch_starts(device)
    }
}

impl CommandEncoder {
    /// Commands that the device can run, and that do what `commands` do. They may be a copy in
    /// scratch memory, in which those past the count are empty and start indices are rebased, so
    /// execute them next.
    ///
    /// # Safety
    ///
    /// The arguments and the count are held, aligned and in bounds, and `max_count` is within the
    /// [limit](IndirectCommands::limit). The family can compute.
    pub unsafe fn lower_indirect<'a>(
        &mut self,
        commands: IndirectCommands<'a>,
    ) -> Result<IndirectCommands<'a>> {
        if !commands.is_emulated(&self.device) {
            return Ok(commands);
        }
        let IndirectCommands { signature, first, max_count, count } = commands;
        let index_shift =
            if commands.must_rebase(&self.device) { self.indices_before_start() } else { 0 };
        let (span, count_size) = (signature.span(max_count), u64::from(COUNT_SIZE));
        // The caller's barriers do not make the arguments visible to vertex fetches.
        let is_fetched = commands.may_fetch_starts(&self.device);
        if span == 0 || (count.is_none() && index_shift == 0 && !is_fetched) {
            return Ok(IndirectCommands { count: None, ..commands });
        }
        let scratch = self.scratch(count_size + span)?;
        let copy = scratch.start.skip(count_size);
        if let Some(count) = count {
            // SAFETY: the caller's contract, and the scratch memory is apart from all else.
            unsafe { self.copy_bytes(scratch.start, count, count_size) };
        }
        // SAFETY: likewise.
        unsafe { self.copy_bytes(copy, first, span) };
        self.then(TRANSFER, COMPUTE);
        let constants =
            [max_count, signature.byte_stride() / 4, count.is_some().into(), index_shift];
        // SAFETY: the limit keeps the range and the groups within the device's.
        unsafe {
            self.meta_dispatch(
                &REWRITE_COMMANDS,
                &[scratch.whole],
                &constants,
                groups_for(max_count),
            )
        }?;
        let mut uses = ResourceStates::INDIRECT_ARGUMENT;
        uses.set(ResourceStates::VERTEX_AND_CONSTANT_BUFFER, is_fetched);
        self.then(TRANSFER | COMPUTE, self.scopes().destination(uses));
        Ok(IndirectCommands { first: copy, count: None, ..commands })
    }
}
