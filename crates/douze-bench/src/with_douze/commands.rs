//! The recording and submission cases.

use anyhow::Result;
use douze::{CommandAllocator, CommandList, CommandListType, ResourceBarrier};

use super::Gpu;
use crate::timing::{Batch, Sample, batch, time, time_steps};
use crate::workload::{Barriers, COMMANDS_PER_LIST, PIPELINED_LISTS, ROUND_TRIPS_PER_BATCH};

/// A list with an allocator of its own.
pub struct Recorder {
    allocator: CommandAllocator,
    pub list: CommandList,
}

impl Recorder {
    /// Times `body` and the closing of the list, but not its reset.
    pub fn time(&mut self, operations: u32, body: impl FnOnce(&mut CommandList)) -> Result<Sample> {
        self.allocator.reset()?;
        self.list.reset(&self.allocator)?;
        time(operations, || {
            body(&mut self.list);
            Ok(self.list.close()?)
        })
    }
}

impl Gpu {
    pub(super) fn recorder(&self) -> Recorder {
        let allocator = self.device.create_command_allocator(CommandListType::Direct);
        Recorder {
            allocator,
            list: self.device.create_closed_command_list(CommandListType::Direct),
        }
    }

    pub(super) fn copy_list(&self, allocator: &CommandAllocator, slot: u32) -> Result<CommandList> {
        let mut list = self.device.create_command_list(allocator)?;
        self.tiny_copy(&mut list, slot);
        list.close()?;
        Ok(list)
    }

    /// Times the recording of a list, which is first run once to show that it is usable.
    pub(super) fn record_lists<'a>(
        &'a self,
        commands: u32,
        body: impl Fn(&mut CommandList) + 'a,
    ) -> Result<Batch<'a>> {
        let mut recorder = self.recorder();
        recorder.time(commands, &body)?;
        self.run(&recorder.list)?;
        batch(move || recorder.time(commands, &body))
    }

    pub(super) fn barriers(&self, workload: Barriers) -> Result<Batch<'_>> {
        let states = workload.states();
        let resources = self.committed_many(&workload.desc, states[0], Barriers::RESOURCES)?;
        self.record_lists(COMMANDS_PER_LIST, move |list| {
            let cycle = Barriers::cycle(&resources, states, ResourceBarrier::transition);
            for (barriers, slot) in workload.calls(&cycle) {
                list.resource_barrier(barriers);
                self.tiny_copy(list, slot);
            }
        })
    }

    pub(super) fn copy_record(&self) -> Result<Batch<'_>> {
        self.record_lists(COMMANDS_PER_LIST, |list| {
            (0..COMMANDS_PER_LIST).for_each(|slot| self.tiny_copy(list, slot))
        })
    }

    pub(super) fn submit_roundtrip(&self) -> Result<Batch<'_>> {
        batch(|| time_steps(ROUND_TRIPS_PER_BATCH, |_| self.run(&self.idle_list)))
    }

    pub(super) fn submit_pipelined(&self) -> Result<Batch<'_>> {
        let allocator = self.device.create_command_allocator(CommandListType::Direct);
        let lists = (0..PIPELINED_LISTS).map(|slot| self.copy_list(&allocator, slot));
        let lists = lists.collect::<Result<Vec<_>>>()?;
        batch(move || {
            time(PIPELINED_LISTS, || {
                lists.iter().try_for_each(|list| self.queue.execute_command_lists(&[list]))?;
                self.wait()
            })
        })
    }
}
