//! Tracks states within one command list.

use std::ops::Range;

use douze::{
    CommandAllocator, CommandList, CommandListType, CurrentState, Resource, ResourceStates,
    StateError, StateRules, UsageError,
};
use douze_types::Runs;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::need::{Barrier, Barriers, Need};
use crate::Subresources;

/// What one list does to one subresource.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Usage {
    /// What the next commands need.
    wanted: Option<Need>,
    /// What the list needs when it starts; `None` if it has not used the subresource.
    pub entry: Option<Need>,
    /// Its state now; `None` while that is whichever one meets `entry`.
    pub exit: Option<CurrentState>,
    /// Whether the latest use wrote.
    pub wrote: bool,
}

impl Usage {
    /// Moves to the wanted state, and gives the barrier for that if one is needed.
    #[inline]
    fn apply_wanted(&mut self, rules: &StateRules) -> Option<Barrier> {
        let need = self.wanted.take()?;
        let wrote = Some(std::mem::replace(&mut self.wrote, need.writes));
        if let Some(current) = self.exit {
            let (next, barrier) = need.meet(rules, current, wrote);
            self.exit = Some(next);
            return barrier;
        }
        let Some(entry) = &mut self.entry else {
            self.entry = Some(need);
            return None;
        };
        if entry.is_shared_read() && need.is_shared_read() {
            entry.states |= need.states;
            return None;
        }
        let current = CurrentState::explicit(entry.states);
        let (next, barrier) = need.meet(rules, current, wrote);
        self.exit = (next != current).then_some(next);
        // A barrier that names the entry state holds only if it is that state and no more.
        entry.exact |= need.exact || self.exit.is_some();
        barrier
    }
}

#[derive(Debug)]
pub(super) struct Used {
    pub usages: Runs<Usage>,
    /// The latest run of subresources that has a pending requirement.
    pending: Option<Range<u32>>,
    /// The earlier runs. One range around them all would also cover whatever lies between.
    earlier_pending: Vec<Range<u32>>,
}

/// A command list that works out its own barriers. Run it with
/// [`StateTracker::execute`](crate::StateTracker::execute).
///
/// ```
/// use douze::{ALL_SUBRESOURCES as ALL, CommandListType, Device, HeapFlags, HeapType};
/// use douze::{ResourceDesc, ResourceStates as S};
/// use douze_frame::{StateTracker, TrackedList};
///
/// let device = Device::new()?;
/// let desc = ResourceDesc::buffer(256);
/// let a = device.create_committed_resource(HeapType::Default, HeapFlags::NONE, &desc, S::COMMON)?;
/// let b = device.create_committed_resource(HeapType::Default, HeapFlags::NONE, &desc, S::COMMON)?;
///
/// let allocator = device.create_command_allocator(CommandListType::Direct);
/// let mut list = TrackedList::new(device.create_command_list(&allocator)?);
/// for (to, from) in [(&b, &a), (&a, &b)] {
///     list.require(from, ALL, S::COPY_SOURCE);
///     list.require(to, ALL, S::COPY_DEST);
///     list.commands().copy_buffer_region(to, 0, from, 0, 256);
/// }
/// list.close()?;
/// assert_eq!(list.barrier_count(), 2); // The first copy promotes both buffers.
///
/// let queue = device.create_command_queue(CommandListType::Direct);
/// StateTracker::new(&device).execute(&queue, &[&list])?;
/// # Ok::<(), douze_frame::Error>(())
/// ```
#[derive(Debug)]
pub struct TrackedList {
    list: CommandList,
    pub(super) used: IndexMap<Resource, Used, FxBuildHasher>,
    /// The indices in `used` of the resources with requirements that no barrier has met yet.
    pending: Vec<usize>,
    barriers: Barriers,
    barrier_count: usize,
    is_closed: bool,
}

impl TrackedList {
    /// Tracks `list` from here on.
    pub fn new(list: CommandList) -> Self {
        let (used, pending, barriers) = Default::default();
        Self { list, used, pending, barriers, barrier_count: 0, is_closed: false }
    }

    /// The next [`commands`](Self::commands) use these subresources in `states`.
    ///
    /// Until those commands, read states add up and any other replaces what was required. The
    /// subresources may end up in further read states. UNORDERED_ACCESS counts as a write, so it
    /// waits for earlier unordered accesses. A fault is reported by [`close`](Self::close).
    #[inline]
    #[track_caller]
    pub fn require(
        &mut self,
        resource: &Resource,
        subresources: impl Into<Subresources>,
        states: ResourceStates,
    ) {
        let need = Need { states, exact: states.is_empty(), writes: states.is_write() };
        self.want(resource, subresources.into(), need);
    }

    /// Like [`require`](Self::require), but with no further read states. That is how to hand a
    /// texture to a COMPUTE queue, which cannot name them all.
    #[track_caller]
    pub fn require_exactly(
        &mut self,
        resource: &Resource,
        subresources: impl Into<Subresources>,
        states: ResourceStates,
    ) {
        self.want(
            resource,
            subresources.into(),
            Need { states, exact: true, writes: states.is_write() },
        );
    }

    /// Like [`require`](Self::require) of UNORDERED_ACCESS, or of an acceleration structure's
    /// state, for commands that only read. Two such uses have no barrier between them.
    #[track_caller]
    pub fn require_uav_read(&mut self, resource: &Resource, subresources: impl Into<Subresources>) {
        let structure = ResourceStates::RAYTRACING_ACCELERATION_STRUCTURE;
        let is_structure = resource.state_rules().initial_state() == structure;
        let states = if is_structure { structure } else { ResourceStates::UNORDERED_ACCESS };
        let need = Need { states, exact: false, writes: false };
        self.want(resource, subresources.into(), need);
    }

    /// Records the barriers for all that was required, as one batch, and gives the list to record
    /// the work. Close and reset it through the `TrackedList`.
    #[inline]
    #[track_caller]
    pub fn commands(&mut self) -> &mut CommandList {
        for index in self.pending.drain(..) {
            let Some((resource, used)) = self.used.get_index_mut(index) else { continue };
            let Some(range) = used.pending.take() else { continue };
            let rules = resource.state_rules();
            let mut apply_wanted = |range| {
                used.usages
                    .update(range, |run, usage| self.barriers.push(run, usage.apply_wanted(rules)));
            };
            if used.earlier_pending.is_empty() {
                apply_wanted(range);
            } else {
                // In ascending order, so that neighbours' barriers join.
                used.earlier_pending.push(range);
                used.earlier_pending.sort_unstable_by_key(|range| range.start);
                used.earlier_pending.drain(..).for_each(apply_wanted);
            }
            self.barrier_count += self.barriers.record(resource, &mut self.list);
        }
        &mut self.list
    }

    /// Meets what is still required and ends recording. Returns the first error of any call.
    #[track_caller]
    pub fn close(&mut self) -> douze::Result<()> {
        self.is_closed = true;
        self.commands().close()
    }

    /// Empties a closed list and opens it on `allocator`.
    pub fn reset(&mut self, allocator: &CommandAllocator) -> douze::Result<()> {
        self.list.reset(allocator)?;
        self.used.clear();
        self.pending.clear();
        (self.barrier_count, self.is_closed) = (0, false);
        Ok(())
    }

    /// The list itself.
    pub fn list(&self) -> &CommandList {
        &self.list
    }

    /// The barriers that tracking has recorded in it since the last reset.
    pub fn barrier_count(&self) -> usize {
        self.barrier_count
    }

    #[inline]
    #[track_caller]
    fn want(&mut self, resource: &Resource, subresources: Subresources, need: Need) {
        if let Err(error) = self.try_want(resource, subresources, need) {
            self.list.fail(error);
        }
    }

    #[inline]
    fn try_want(
        &mut self,
        resource: &Resource,
        subresources: Subresources,
        mut need: Need,
    ) -> douze::Result<()> {
        let (rules, list_type) = (resource.state_rules(), self.list.list_type());
        if self.is_closed {
            return Err(UsageError::ListClosed.into());
        }
        let allowed = rules.usable_states() & list_type.allowed_states();
        if !need.states.is_legal() || !allowed.contains(need.states) {
            check_states(resource, list_type, need.states)?;
        }
        // A resource whose state is fixed is in all its states at once.
        need.exact &= !rules.is_fixed();

        let index = self.used.get_index_of(resource).unwrap_or_else(|| {
            let usages = Runs::new(resource.desc().subresource_count(), Usage::default());
            let used = Used { usages, pending: None, earlier_pending: Vec::new() };
            self.used.insert_full(resource.clone(), used).0
        });
        let used = &mut self.used[index];
        Ok(subresources.for_each_run(resource.desc(), |run| {
            match used.pending.replace(run.clone()) {
                Some(earlier) => used.earlier_pending.push(earlier),
                None => self.pending.push(index),
            }
            used.usages.update(run, |_, usage| {
                usage.wanted = Some(usage.wanted.map_or(need, |earlier| earlier.then(need)));
            });
        })?)
    }
}

/// Finds the rule, if any, that keeps `resource` out of `states` on such a list.
#[cold]
fn check_states(
    resource: &Resource,
    list_type: CommandListType,
    states: ResourceStates,
) -> Result<(), StateError> {
    let rules = resource.state_rules();
    // An upload buffer is in GENERIC_READ on every queue, though no barrier there could say so.
    if rules.is_fixed() && states == rules.initial_state() {
        return Ok(());
    }
    rules.check_transition(
        list_type,
        ResourceStates::COMMON.into(),
        states.into(),
        Default::default(),
    )
}
