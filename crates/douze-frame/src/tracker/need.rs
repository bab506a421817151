//! The one decision that the tracker makes: which barrier, if any, a use needs.

use std::ops::Range;

use douze::{CommandList, CurrentState, Resource, ResourceBarrier, ResourceStates, StateRules};

use crate::subresources::barrier_indices;

/// The states whose accesses only a UAV barrier orders.
const UNORDERED: ResourceStates =
    ResourceStates::UNORDERED_ACCESS.union(ResourceStates::RAYTRACING_ACCELERATION_STRUCTURE);

/// What some work needs of a subresource.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Need {
    pub states: ResourceStates,
    /// Whether further read states are ruled out.
    pub exact: bool,
    pub writes: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Barrier {
    Transition { before: ResourceStates, after: ResourceStates },
    Uav,
}

impl Need {
    /// Whether a set of read states can serve this along with other reads.
    #[inline]
    pub fn is_shared_read(self) -> bool {
        !self.exact && self.states.is_read_only()
    }

    /// Combines this need with a `later` one, when no work comes between them.
    #[inline]
    pub fn then(self, later: Self) -> Self {
        if self.is_shared_read() && later.is_shared_read() {
            Self { states: self.states | later.states, ..later }
        } else if self.states == later.states {
            Self { exact: self.exact || later.exact, writes: self.writes || later.writes, ..later }
        } else {
            later
        }
    }

    /// The state that meets this need from `current`, and the barrier that gets there. `wrote`
    /// says whether the last use wrote, and is `None` if the last use has surely finished.
    #[inline]
    pub fn meet(
        self,
        rules: &StateRules,
        current: CurrentState,
        wrote: Option<bool>,
    ) -> (CurrentState, Option<Barrier>) {
        let before = current.states;
        match rules.after_access(current, self.states) {
            Some(reached) if !self.exact || reached.states == self.states => {
                let races = (before & self.states).intersects(UNORDERED)
                    && wrote.is_some_and(|wrote| wrote || self.writes);
                (reached, races.then_some(Barrier::Uav))
            }
            _ => {
                // Keeping the earlier reads saves the barrier back to them.
                let keep = self.is_shared_read() && before.is_read_only();
                let after = if keep { before | self.states } else { self.states };
                (CurrentState::explicit(after), Some(Barrier::Transition { before, after }))
            }
        }
    }
}

/// The barriers of one resource. Neighbours that make the same transition are joined, so that a
/// whole resource takes one barrier however its parts got there.
#[derive(Debug, Default)]
pub(super) struct Barriers {
    transitions: Vec<(Range<u32>, ResourceStates, ResourceStates)>,
    uav: bool,
}

impl Barriers {
    #[inline]
    pub fn push(&mut self, run: Range<u32>, barrier: Option<Barrier>) {
        match (barrier, self.transitions.last_mut()) {
            (None, _) => {}
            (Some(Barrier::Uav), _) => self.uav = true,
            (Some(Barrier::Transition { before, after }), Some(last))
                if (last.0.end, last.1, last.2) == (run.start, before, after) =>
            {
                last.0.end = run.end
            }
            (Some(Barrier::Transition { before, after }), _) => {
                self.transitions.push((run, before, after))
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.transitions.is_empty() && !self.uav
    }

    /// Moves the barriers into `list`, and counts them.
    #[inline]
    #[track_caller]
    pub fn record(&mut self, resource: &Resource, list: &mut CommandList) -> usize {
        let mut count = 0;
        for (run, before, after) in self.transitions.drain(..) {
            for index in barrier_indices(run, resource.desc().subresource_count()) {
                let barrier =
                    ResourceBarrier::subresource_transition(resource, index, before, after);
                list.resource_barrier(&[barrier]);
                count += 1;
            }
        }
        if std::mem::take(&mut self.uav) {
            list.resource_barrier(&[ResourceBarrier::Uav(Some(resource))]);
            count += 1;
        }
        count
    }
}
