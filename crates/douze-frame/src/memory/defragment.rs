//! Incremental defragmentation.
//!
//! Memory goes back to the driver a heap at a time, so the aim is to empty heaps, and resources
//! never move within one. A round chooses all the heaps to drain at once, which keeps a resource
//! from moving into a heap that is drained next. Those heaps take no new resources, and their
//! resources queue up to move. Each step copies as many as its budget allows.
//!
//! A step changes no handle until its copies have been submitted. So between steps every resource
//! is whole, and a round can be left at any point.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use douze::{
    ALL_SUBRESOURCES, ClearValue, CommandQueue, Resource, ResourceDesc, ResourceOptions,
    ResourceStates, State,
};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::ResourcePool;
use super::heaps::{Heaps, MIN_HEAP_SIZE, RangeId, Reservation, SpaceNeeded};
use crate::{Result, StateTracker, TrackedList};

/// A resource of a pool that [defragmentation](ResourcePool::defragment) may replace with a copy
/// elsewhere. Clones are the same handle, and it can key a table of the views to write again.
#[derive(Clone)]
pub struct MovableResource(pub(super) Arc<Movable>);

pub(super) struct Movable {
    resource: Mutex<Resource>,
    desc: ResourceDesc,
    need: SpaceNeeded,
    state: State,
    clear_value: Option<ClearValue>,
}

impl Movable {
    pub fn new(
        resource: Resource,
        desc: ResourceDesc,
        need: SpaceNeeded,
        &ResourceOptions { state, clear_value, .. }: &ResourceOptions<'_>,
    ) -> Self {
        Self { resource: Mutex::new(resource), desc, need, state, clear_value }
    }
}

impl MovableResource {
    /// The resource as it is now. One that is kept after a move holds on to the old memory.
    pub fn resource(&self) -> Resource {
        self.0.resource.lock().clone()
    }
}

impl PartialEq for MovableResource {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for MovableResource {}

impl std::hash::Hash for MovableResource {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl std::fmt::Debug for MovableResource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("MovableResource").field(&self.resource()).finish()
    }
}

/// What is left of a round.
#[derive(Default)]
pub(super) struct Moves {
    /// Each resource with its range, which is only valid while the resource lives.
    waiting: VecDeque<(Weak<Movable>, RangeId)>,
    /// The heap that the round made last. It has the size of what was left to move, so it is
    /// filled before any other.
    newest_heap: Option<usize>,
}

/// A resource, and the range that has been allocated for its copy.
struct Move {
    movable: Arc<Movable>,
    from: RangeId,
    to: Reservation,
}

impl Moves {
    /// Chooses the heaps to drain, in each class that holds half as much again as it needs.
    fn begin_round(&mut self, heaps: &mut Heaps) {
        let mut classes = FxHashMap::<_, Vec<_>>::default();
        for (key, heap) in heaps.all.iter_mut() {
            if heap.class.is_movable && !heap.is_draining {
                classes.entry(heap.class).or_default().push((key, heap));
            }
        }
        for mut members in classes.into_values() {
            let held: u64 = members.iter().map(|(_, heap)| heap.size).sum();
            let taken: u64 = members.iter().map(|(_, heap)| heap.taken).sum();
            if held <= taken + taken / 2 + MIN_HEAP_SIZE {
                continue;
            }
            // The fullest heaps stay, and then as many others as could take in all the rest.
            members.sort_by_key(|(_, heap)| Reverse(heap.occupancy()));
            let mut kept = 0;
            for (_, heap) in &mut members {
                let is_full = heap.taken >= heap.size / 4 * 3;
                heap.is_draining = !is_full && kept + heap.size > taken + taken / 4;
                kept += if heap.is_draining { 0 } else { heap.size };
            }
            // The emptiest go first, since they free memory soonest.
            for (key, heap) in members.iter().rev().filter(|(_, heap)| heap.is_draining) {
                let ranges = heap.ranges.iter();
                let ids =
                    ranges.map(|(range, it)| (it.owner.clone(), RangeId { heap: *key, range }));
                self.waiting.extend(ids);
            }
        }
        heaps.all.retain(|_, heap| !(heap.is_draining && heap.ranges.is_empty()));
    }

    fn cancel(&mut self, heaps: &mut Heaps) {
        *self = Self::default();
        heaps.all.iter_mut().for_each(|(_, heap)| heap.is_draining = false);
    }

    /// Allocates ranges for the next resources, up to `budget` bytes of them.
    #[track_caller]
    fn next_step(&mut self, heaps: &mut Heaps, mut budget: u64) -> Result<Vec<Move>> {
        let mut step = Vec::new();
        while let Some((owner, from)) = self.waiting.front().filter(|_| budget > 0).cloned() {
            let Some(movable) = owner.upgrade().filter(|_| heaps.all[from.heap].is_draining) else {
                self.waiting.pop_front();
                continue;
            };
            let need = movable.need;
            if need.size > budget && !step.is_empty() {
                break;
            }
            match self.find_heap(heaps, &need, from.heap) {
                Ok(key) => step.push(Move { movable, from, to: heaps.take(key, &need) }),
                Err(error) if error.is_out_of_memory() => self.cancel(heaps),
                Err(error) => return Err(error),
            }
            self.waiting.pop_front();
            budget = budget.saturating_sub(need.size);
        }
        Ok(step)
    }

    #[track_caller]
    fn find_heap(&mut self, heaps: &mut Heaps, need: &SpaceNeeded, source: usize) -> Result<usize> {
        let is_open = |&key: &usize| heaps.all.get(key).is_some_and(|heap| heap.is_open_to(need));
        if let Some(key) = self.newest_heap.filter(is_open).or_else(|| heaps.find_open(need)) {
            return Ok(key);
        }
        let needs = self.waiting.iter().filter_map(|(owner, _)| Some(owner.upgrade()?.need));
        let left: u64 = needs.filter(|it| it.class == need.class).map(|it| it.rounded_size()).sum();
        let key = heaps.grow_or_reopen(need, left.max(MIN_HEAP_SIZE), Some(source))?;
        Ok(*self.newest_heap.insert(key))
    }
}

impl ResourcePool {
    /// Moves up to `budget` bytes of resources out of sparse heaps, by copies on `queue`, and
    /// returns those that moved: write their views again. Call it once a frame. It returns nothing
    /// when there is nothing to gain, or no memory to move into.
    ///
    /// - Call it between frames. A list that was recorded before it and runs after it uses the old
    ///   resource, and other queues need a fence on either side of it.
    /// - `tracker` knows each resource's state: its initial one, unless told otherwise. The new
    ///   resource is left in the same states.
    /// - A resource that is larger than `budget` moves in a step of its own.
    /// - After an error nothing has moved, and the round is
    ///   [cancelled](Self::cancel_defragmentation).
    ///
    /// ```
    /// # use douze::*;
    /// # use douze_frame::{ResourcePool, StateTracker};
    /// # let device = Device::new()?;
    /// # let queue = device.create_command_queue(CommandListType::Direct);
    /// let (pool, tracker) = (ResourcePool::new(&device, HeapType::Default), StateTracker::new(&device));
    /// let create = |_| pool.create_movable_resource(&ResourceDesc::buffer(1 << 20), ResourceStates::COMMON);
    /// let all: Vec<_> = (0..40).map(create).collect::<Result<_, _>>()?;
    /// let kept: Vec<_> = all.into_iter().step_by(5).collect();
    ///
    /// while !pool.defragment(&queue, &tracker, 4 << 20)?.is_empty() {}
    /// queue.wait_idle()?;
    /// assert!(pool.statistics().held <= 16 << 20);
    /// # Ok::<(), douze_frame::Error>(())
    /// ```
    #[doc(alias = "BeginDefragmentation", alias = "BeginPass", alias = "EndPass")]
    #[track_caller]
    pub fn defragment(
        &self,
        queue: &CommandQueue,
        tracker: &StateTracker,
        budget: u64,
    ) -> Result<Vec<MovableResource>> {
        let moves = &mut *self.moves.lock();
        let moved = match self.plan_step(moves, budget) {
            Ok(step) if step.is_empty() => return Ok(Vec::new()),
            Ok(step) => self.run_step(step, queue, tracker),
            Err(error) => Err(error),
        };
        moved.inspect_err(|_| moves.cancel(&mut self.heaps.lock()))
    }

    /// Ends the round of defragmentation, if there is one. The heaps that it was draining take new
    /// resources again, which otherwise they do only when the pool cannot grow.
    pub fn cancel_defragmentation(&self) {
        let mut moves = self.moves.lock();
        moves.cancel(&mut self.heaps.lock());
    }

    #[track_caller]
    fn plan_step(&self, moves: &mut Moves, budget: u64) -> Result<Vec<Move>> {
        let heaps = &mut *self.heaps.lock();
        heaps.collect();
        let step = moves.next_step(heaps, budget)?;
        if !step.is_empty() || budget == 0 {
            return Ok(step);
        }
        moves.begin_round(heaps);
        moves.next_step(heaps, budget)
    }

    #[track_caller]
    fn run_step(
        &self,
        step: Vec<Move>,
        queue: &CommandQueue,
        tracker: &StateTracker,
    ) -> Result<Vec<MovableResource>> {
        let allocator = self.device.create_command_allocator(queue.list_type());
        let mut list = TrackedList::new(self.device.create_command_list(&allocator)?);
        let (mut copies, mut moved) = (Vec::new(), Vec::new());
        for Move { movable, from, to } in step {
            let (source, range) = (movable.resource.lock().clone(), to.lease.id);
            let indices = 0..source.desc().subresource_count();
            let states = indices.map(|index| tracker.state(&source, index));
            let states = states.collect::<Result<Vec<_>>>()?;

            let mut options = ResourceOptions::new(State { states: states[0], ..movable.state })
                .with_castable_formats(source.castable_formats());
            options.clear_value = movable.clear_value;
            let copy = self.place(to, &movable.desc, options)?;
            copy.set_name(&source.name());
            list.require(&source, ALL_SUBRESOURCES, ResourceStates::COPY_SOURCE);
            list.require(&copy, ALL_SUBRESOURCES, ResourceStates::COPY_DEST);
            copies.push((copy.clone(), source, states));
            moved.push((movable, copy, from, range));
        }
        for (copy, source, _) in &copies {
            list.commands().copy_resource(copy, source);
        }
        // Buffers and simultaneous-access textures decay to COMMON by themselves.
        for (copy, _, states) in copies.iter().filter(|it| !it.0.state_rules().is_simultaneous()) {
            (0u32..)
                .zip(states)
                .for_each(|(index, &state)| list.require_exactly(copy, index, state));
        }
        list.close()?;
        tracker.execute(queue, &[&list])?;

        let mut heaps = self.heaps.lock();
        let commit = |(movable, copy, from, to): (Arc<Movable>, _, RangeId, _)| {
            heaps.all[from.heap].ranges[from.range].owner = Weak::new();
            heaps.set_owner(to, Arc::downgrade(&movable));
            *movable.resource.lock() = copy;
            MovableResource(movable)
        };
        Ok(moved.into_iter().map(commit).collect())
    }
}
