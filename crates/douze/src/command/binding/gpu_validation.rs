//! GPU-based validation: checks the elements of descriptor arrays that shaders really indexed.
//!
//! Each command with such shaders gets a number and an [access log](douze_shader::abi::access_log),
//! where they note every element with what the heap held. Once the work is over, each note gets the
//! checks that the CPU gives to a single descriptor, against the states at the time of its command.

use std::sync::Arc;

use douze_map::stage_flag;
use douze_shader::ResourceKind;
use douze_shader::abi::Tag;
use douze_shader::abi::access_log::{Entry, INSIDE, ROOT_WORDS, VALID};
use douze_types::{DescriptorRangeType, ShaderStage};
use douze_vk::{AccessLog, SyncPoint};

use super::log::{access_through, part_of};
use super::mistakes::{check_view, explain_null};
use crate::debug::{DebugLayer, Logged, Site, Step};
use crate::device::DeviceShared;
use crate::pipeline::PipelineChecks;
use crate::{Finding, Result};

/// A longer list takes further logs, so that each command has room for 32 accesses on average.
const COMMANDS_PER_LOG: usize = 256;

/// The access logs of one list.
#[derive(Default)]
pub(crate) struct AccessLogs {
    logs: Vec<Log>,
    /// The list's draws and dispatches so far, logged or not.
    pub(super) command_count: u32,
}

#[derive(Clone)]
struct Log {
    memory: Arc<AccessLog>,
    /// By the number that shaders write.
    commands: Vec<Command>,
}

#[derive(Clone)]
struct Command {
    site: Site,
    /// Its place among the draws and dispatches of its list.
    position: u32,
    pipeline: Arc<PipelineChecks>,
}

impl AccessLogs {
    /// Makes room for the next command, and gives the root words that lead its shaders there.
    pub(super) fn add_command(
        &mut self,
        shared: &DeviceShared,
        site: Site,
        pipeline: &Arc<PipelineChecks>,
    ) -> Result<[u32; ROOT_WORDS as usize]> {
        let mut log = match self.logs.pop_if(|log| log.commands.len() < COMMANDS_PER_LOG) {
            Some(log) => log,
            None => Log { memory: Arc::new(AccessLog::new(&shared.memory)?), commands: Vec::new() },
        };
        let (address, number) = (log.memory.address(), log.commands.len() as u32);
        log.commands.push(Command {
            site,
            position: self.command_count,
            pipeline: pipeline.clone(),
        });
        self.logs.push(log);
        Ok([address as u32, (address >> 32) as u32, number])
    }
}

/// Reads the logs of a submission's `lists` once the work is over at `end`. `steps` has the debug
/// layer's step for each of their commands.
pub(crate) fn check_later<'a>(
    shared: &DeviceShared,
    end: SyncPoint,
    lists: impl Iterator<Item = &'a AccessLogs>,
    steps: Vec<Step>,
) {
    let (Some(checks), Some(debug)) = (&shared.gpu_validation, shared.debug.clone()) else {
        return;
    };
    let logs: Vec<_> = lists.flat_map(|list| &list.logs).cloned().collect();
    checks.add(end, move |shared| {
        let mut rest = &steps[..];
        for log in &logs {
            log.check(shared, &debug, rest.split_off(..log.commands.len()).unwrap_or_default());
        }
        debug.forget_logged(&steps);
    });
}

impl Log {
    fn check(&self, shared: &DeviceShared, debug: &DebugLayer, steps: &[Step]) {
        let (mut entries, lost) = self.memory.take();
        // Which mistake is reported first must not depend on the GPU's timing.
        entries.sort_by_key(|entry| (entry.command, entry.resource, entry.element));
        for entry in entries {
            let number = entry.command as usize;
            if let Some((command, &step)) = self.commands.get(number).zip(steps.get(number)) {
                command.check(shared, debug, step, entry);
            }
        }
        if let Some(first) = self.commands.first().filter(|_| lost > 0) {
            first.pipeline.warn(debug, first.site, 0, Finding::AccessLogFull { lost });
        }
    }
}

impl Command {
    fn check(&self, shared: &DeviceShared, debug: &DebugLayer, step: Step, entry: Entry) {
        let Some(used) = self.pipeline.resources.get(entry.resource as usize) else { return };
        let verb = if used.stage == ShaderStage::Compute { "dispatch" } else { "draw" };
        let access =
            || format!("in {verb} {} of its list, {}", self.position, used.describe(entry.element));
        let finding = match entry.flags {
            // Its buffer has an entry of its own.
            _ if used.kind == ResourceKind::Counter => return,
            flags if flags & INSIDE == 0 => {
                Some(Finding::DescriptorOutsideHeap { access: access() })
            }
            flags if flags & VALID == 0 => explain_null(used, entry.descriptor, access),
            _ => check_view(shared, used, entry.descriptor, access),
        };
        if let Some(finding) = finding {
            self.pipeline.warn(debug, self.site, entry.resource as usize, finding);
        }
        let named = shared.named(entry.descriptor).filter(|_| entry.flags & VALID != 0);
        if let Some(named) = named {
            // In a directly indexed heap, a UAV that is only read looks like an SRV.
            let class = if named.tag.0 & Tag::WRITABLE != 0 {
                DescriptorRangeType::Uav
            } else {
                used.kind.class()
            };
            let needed = access_through(used.kind, class, stage_flag(used.stage), part_of(&named));
            debug.check_logged_access(
                (named.resource.debug_key(), needed),
                (step, self.site),
                access,
            );
        }
    }
}
