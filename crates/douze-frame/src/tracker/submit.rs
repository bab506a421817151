//! Tracks states from one list to the next.

use std::borrow::Cow;
use std::ops::Range;

use douze::{
    CommandAllocator, CommandList, CommandListType, CommandQueue, CurrentState, Device, Resource,
    ResourceStates, WeakResource,
};
use douze_types::Runs;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::TrackedList;
use super::list::Usage;
use super::need::{Barrier, Barriers};
use crate::{Error, Result, Subresources};

/// The true state of a subresource.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Known {
    state: CurrentState,
    /// Whether the latest use in this submission wrote; `None` before the first.
    wrote: Option<bool>,
}

impl Known {
    fn at_rest(states: ResourceStates) -> Self {
        Self { state: CurrentState::explicit(states), wrote: None }
    }
}

/// What a submission has done to a resource so far; `None` where it has done nothing.
type Changes = Runs<Option<Known>>;

/// Knows the state of every resource between submissions, and submits [`TrackedList`]s.
///
/// A resource that it has not seen is in its initial state. It takes states to follow the order of
/// [`execute`](Self::execute) calls, so order queues by fences in that same order. It keeps no
/// resource alive.
#[derive(Debug)]
pub struct StateTracker {
    device: Device,
    inner: Mutex<Inner>,
}

#[derive(Debug, Default)]
struct Inner {
    states: States,
    /// For the lists of barriers that submissions add.
    allocators: FxHashMap<CommandListType, CommandAllocator>,
}

#[derive(Debug, Default)]
struct States {
    /// Only the resources that are out of their initial state, which no buffer ever is.
    moved: FxHashMap<WeakResource, Runs<Known>>,
    /// The length of `moved` past which the entries of dead resources are dropped.
    sweep_at: usize,
}

impl StateTracker {
    /// A tracker for the resources of `device`. Use one for all queues and threads.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), inner: Mutex::default() }
    }

    /// Runs closed `lists` in one `execute_command_lists` call, each after the barriers that bring
    /// its resources into the states that it starts with. Returns the number of those barriers.
    ///
    /// After an error nothing runs and no state changes. A list can be run again later.
    #[track_caller]
    pub fn execute(&self, queue: &CommandQueue, lists: &[&TrackedList]) -> Result<usize> {
        let (list_type, inner) = (queue.list_type(), &mut *self.inner.lock());
        let mut changed: FxHashMap<&Resource, Changes> = FxHashMap::default();
        let create_allocator = || self.device.create_command_allocator(list_type);
        let allocator = inner.allocators.entry(list_type).or_insert_with(create_allocator);
        let (mut barriers, mut count, mut patches) = (Barriers::default(), 0, Vec::new());

        for list in lists {
            let mut patch = None;
            for (resource, used) in &list.used {
                let unchanged = || Runs::new(resource.desc().subresource_count(), None);
                let changes = changed.entry(resource).or_insert_with(unchanged);
                let before = inner.states.of(resource);
                enter(resource, &used.usages, &before, changes, list_type, &mut barriers)?;
                if barriers.is_empty() {
                    continue;
                }
                if count == 0 {
                    allocator.reset()?;
                }
                let patch = match &mut patch {
                    Some(patch) => patch,
                    none => none.insert(self.device.create_command_list(allocator)?),
                };
                count += barriers.record(resource, patch);
            }
            patch.as_mut().map(CommandList::close).transpose()?;
            patches.push(patch);
        }
        let pairs = patches.iter().zip(lists);
        let all: Vec<_> =
            pairs.flat_map(|(patch, list)| patch.iter().chain([list.list()])).collect();
        queue.execute_command_lists(&all)?;

        for (resource, changes) in changed {
            let mut known = inner.states.take(resource);
            for (run, change) in changes.iter() {
                let Some(Known { state, .. }) = change else { continue };
                let state = resource.state_rules().after_execution(state, list_type);
                known.set(run, Known { state, wrote: None });
            }
            inner.states.set(resource, known);
        }
        Ok(count)
    }

    /// The state in which the submissions so far leave a subresource.
    pub fn state(&self, resource: &Resource, subresource: u32) -> Result<ResourceStates> {
        resource.desc().subresource(subresource).map_err(douze::Error::from)?;
        let inner = self.inner.lock();
        let known = inner.states.of(resource);
        let run = known.within(subresource..subresource + 1).next();
        Ok(run.map_or(ResourceStates::COMMON, |(_, known)| known.state.states))
    }

    /// Tells the tracker that lists which it did not submit have left these subresources in `states`.
    pub fn assume(
        &self,
        resource: &Resource,
        subresources: impl Into<Subresources>,
        states: ResourceStates,
    ) -> Result<()> {
        let (rules, inner) = (resource.state_rules(), &mut *self.inner.lock());
        states
            .check()
            .and(states.check_flags(resource.desc().flags))
            .map_err(douze::Error::from)?;
        // Whatever was done to it, such a resource is back in its initial state.
        let resting = if rules.is_fixed() || rules.is_simultaneous() {
            rules.initial_state()
        } else {
            states
        };

        let mut known = inner.states.take(resource);
        let set = |run| known.set(run, Known::at_rest(resting));
        let outcome = subresources.into().for_each_run(resource.desc(), set);
        inner.states.set(resource, known);
        Ok(outcome.map_err(douze::Error::from)?)
    }
}

impl States {
    fn of(&self, resource: &Resource) -> Cow<'_, Runs<Known>> {
        let moved = self.moved.get(&resource.downgrade());
        moved.map_or_else(|| Cow::Owned(initial(resource)), Cow::Borrowed)
    }

    /// Moves the states out, to be changed and then [`set`](Self::set).
    fn take(&mut self, resource: &Resource) -> Runs<Known> {
        self.moved.remove(&resource.downgrade()).unwrap_or_else(|| initial(resource))
    }

    fn set(&mut self, resource: &Resource, known: Runs<Known>) {
        if known != initial(resource) {
            self.moved.insert(resource.downgrade(), known);
        }
        if self.moved.len() > self.sweep_at {
            self.moved.retain(|resource, _| resource.upgrade().is_some());
            self.sweep_at = 2 * self.moved.len();
        }
    }
}

fn initial(resource: &Resource) -> Runs<Known> {
    let known = Known::at_rest(resource.state_rules().initial_state());
    Runs::new(resource.desc().subresource_count(), known)
}

/// Copies into `changes` the states of `range` that it lacks. Copying all of them would make a
/// submission cost as much as the resource has runs, however few it touches.
fn fill(changes: &mut Changes, before: &Runs<Known>, mut range: Range<u32>) {
    loop {
        let gap = changes.within(range.clone()).find(|(_, known)| known.is_none());
        let Some((gap, _)) = gap else { return };
        range.start = gap.end;
        before.within(gap).for_each(|(run, known)| changes.set(run, Some(known)));
    }
}

/// Takes `changes` through a list, and gathers the barriers that must come before that list.
fn enter(
    resource: &Resource,
    usages: &Runs<Usage>,
    before: &Runs<Known>,
    changes: &mut Changes,
    list_type: CommandListType,
    barriers: &mut Barriers,
) -> Result<()> {
    let (rules, is_copy) = (resource.state_rules(), list_type == CommandListType::Copy);
    let mut refused = None;
    for (run, Usage { entry, exit, wrote, .. }) in usages.iter() {
        let Some(need) = entry else { continue };
        fill(changes, before, run.clone());
        changes.update(run, |run, known| {
            let Some(known) = known else { return };
            let (state, barrier) = need.meet(rules, known.state, known.wrote);
            let current = known.state.states;
            // A COPY queue shares no state with the others but COMMON.
            let foreign =
                is_copy && known.wrote.is_none() && !current.is_empty() && !rules.is_fixed();
            let unnameable = matches!(barrier, Some(Barrier::Transition { .. }))
                && !list_type.allowed_states().contains(current);
            if foreign || unnameable {
                refused.get_or_insert_with(|| Error::HandOver {
                    resource: label(resource),
                    subresource: run.start,
                    current,
                    list_type,
                    handed_over: if is_copy { ResourceStates::COMMON } else { need.states },
                });
            }
            barriers.push(run, barrier);
            *known = Known { state: exit.unwrap_or(state), wrote: Some(wrote) };
        });
    }
    refused.map_or(Ok(()), Err)
}

fn label(resource: &Resource) -> String {
    let (name, desc) = (resource.name(), resource.desc());
    if name.is_empty() { format!("{} {}", desc.mip_extent(0), desc.format) } else { name }
}
