//! Where the replay of a submission has got to, and the barriers so far that name no resource.

use douze_types::{BarrierAccess, BarrierSync, CommandListType, EnhancedState, ResourceStates};

use super::report::{Cause, CauseKind, Site};

/// Numbers every event that a device has replayed, from 1. Step 0 is "never".
pub(super) type Step = u64;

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
    /// The latest barrier that orders every unordered access.
    pub uav_step: Step,
    /// The latest barrier that orders every alias.
    pub aliasing_step: Step,
    pub globals: Vec<(Step, EnhancedState, EnhancedState)>,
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
            uav_step: 0,
            aliasing_step: 0,
            globals: Vec::new(),
        }
    }

    /// Whether `step` is in this submission. Everything before one has finished and is visible.
    pub fn contains(&self, step: Step) -> bool {
        step >= self.first_step
    }

    pub fn here(&self, kind: CauseKind) -> Cause {
        kind.at(self.site)
    }

    /// The after sides of the global barriers that follow `step`, from the first one that waits
    /// for uses as `earlier`.
    pub fn globals_after(
        &self,
        step: Step,
        earlier: ResourceStates,
    ) -> impl Iterator<Item = EnhancedState> {
        let since = &self.globals[self.globals.partition_point(|global| global.0 <= step)..];
        let waiting =
            since.iter().skip_while(move |global| !left_running(global.1, earlier).is_empty());
        waiting.map(|global| global.2)
    }

    /// Whether global barriers order a use as `needed` after those made as `earlier` up to `step`.
    pub fn globals_order(
        &self,
        step: Step,
        earlier: ResourceStates,
        needed: ResourceStates,
    ) -> bool {
        self.globals_after(step, earlier).any(|after| holds_back(after, needed))
    }
}

/// The uses among `earlier` that the before side of a barrier does not wait for. A read needs only
/// its work named; a write needs its access too.
pub(super) fn left_running(before: EnhancedState, earlier: ResourceStates) -> ResourceStates {
    let waited_for = |state: ResourceStates| {
        names_work(before, state) && (!state.is_write() || names_access(before, state))
    };
    earlier.iter().filter(|state| !waited_for(*state)).collect()
}

/// Whether the after side of a barrier holds back a use as `needed`.
pub(super) fn holds_back(after: EnhancedState, needed: ResourceStates) -> bool {
    needed.iter().all(|state| names_work(after, state) && names_access(after, state))
}

fn names_work(side: EnhancedState, state: ResourceStates) -> bool {
    side.sync.intersects(BarrierSync::ALL | BarrierSync::SPLIT)
        || side.sync.expanded().intersects(state.to_enhanced().sync.expanded())
}

fn names_access(side: EnhancedState, state: ResourceStates) -> bool {
    let tests_depth = side.access.contains(BarrierAccess::DEPTH_STENCIL_WRITE);
    side.access == BarrierAccess::COMMON
        || side.access.intersects(state.accesses())
        || (tests_depth && state == ResourceStates::DEPTH_READ)
}
