//! Where the replay of a submission has got to.

use douze_types::CommandListType;

use super::ordering::GlobalBarriers;
use super::report::{Cause, CauseKind, Site};

/// Numbers every event that a device has replayed, from 1. Step 0 is "never".
pub(crate) type Step = u64;

/// One call of `execute_command_lists`, part way through.
#[derive(Debug)]
pub(super) struct Submission {
    pub queue_type: CommandListType,
    pub first_step: Step,
    /// The event being replayed.
    pub step: Step,
    /// The call that recorded it.
    pub site: Site,
    /// The latest start of a command with unordered accesses.
    pub command_step: Step,
    /// The latest work whose resources are unknown.
    pub unseen_step: Step,
    /// The latest such work, in any submission, that may have written anything.
    pub bindless_step: Step,
    /// The latest barrier that orders every unordered access.
    pub uav_step: Step,
    /// The latest barrier that orders every alias.
    pub aliasing_step: Step,
    pub globals: GlobalBarriers,
}

impl Submission {
    pub fn new(queue_type: CommandListType, last_step: Step, site: Site) -> Self {
        Self {
            queue_type,
            first_step: last_step + 1,
            step: last_step,
            site,
            command_step: 0,
            unseen_step: 0,
            bindless_step: 0,
            uav_step: 0,
            aliasing_step: 0,
            globals: GlobalBarriers::default(),
        }
    }

    /// Whether `step` is in this submission. Everything before one has finished and is visible.
    pub fn contains(&self, step: Step) -> bool {
        step >= self.first_step
    }

    pub fn here(&self, kind: CauseKind) -> Cause {
        kind.at(self.site)
    }
}
