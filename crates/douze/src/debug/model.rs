//! Everything that the debug layer knows of one device. It holds no Vulkan object.
//!
//! The model is plain data: a shadow for each resource, the occupancy of each heap, and a clock for
//! each queue. That lets the rules be tested without a device. A submission goes through it in two
//! steps, because Vulkan may still refuse work that the rules allow: [`Model::replay`] checks and
//! applies the logs, and then [`Model::accept`] keeps the result or [`Model::undo`] takes it back.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::hash::BuildHasher;

use douze_map::LayoutRule;
use douze_types::{
    BarrierLayout, CheckedDesc, CommandListType, CurrentState, ResourceStates, StateRules,
};
use slotmap::{SecondaryMap, SlotMap};

use super::aliasing::{Occupancy, Placement};
use super::clock::{Clock, FenceHistory};
use super::event::{Access, Entry, Event, ObjectKey};
use super::finding::Finding;
use super::journal::Journal;
use super::live::{LiveObject, LiveObjects};
use super::races::SubmissionId;
use super::replay::{Replay, Undo};
use super::report::{CauseKind, Report, Site};
use super::reporter::{Outbox, Reporter};
use super::shadow::Shadow;
use super::strides::Strides;
use super::submission::{Step, Submission};
use super::tracked::{Phase, Split};

/// A new resource, as the debug layer needs it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NewResource {
    pub desc: CheckedDesc,
    pub rules: StateRules,
    pub layouts: LayoutRule,
    /// The initial layout, if it was created with one rather than a state.
    pub layout: Option<BarrierLayout>,
    /// The heap and the offset of a placed resource.
    pub placement: Option<(ObjectKey, u64)>,
}

#[derive(Debug)]
struct QueueShadow {
    /// The queue's place in every clock. A dropped queue leaves it, and its count, to the next.
    slot: usize,
    queue_type: CommandListType,
    /// What has finished before its next submission starts.
    clock: Clock,
}

#[derive(Debug, Default)]
pub(super) struct Model {
    objects: SlotMap<ObjectKey, LiveObject>,
    shadows: SecondaryMap<ObjectKey, Shadow>,
    heaps: SecondaryMap<ObjectKey, Occupancy>,
    queues: SecondaryMap<ObjectKey, QueueShadow>,
    /// The slots that dropped queues have left.
    free_slots: BTreeSet<usize>,
    fences: SecondaryMap<ObjectKey, FenceHistory>,
    /// What the program has seen finish, on any thread.
    cpu: Clock,
    submitted: Clock,
    last_step: Step,
    /// The latest barrier that orders every alias.
    aliasing_step: Step,
    /// The latest work that may have written any resource.
    bindless_step: Step,
    pub journal: Journal,
    pub outbox: Outbox,
}

impl Model {
    pub fn add(&mut self, object: LiveObject) -> ObjectKey {
        self.objects.insert(object)
    }

    pub fn track_heap(&mut self, key: ObjectKey) {
        self.heaps.insert(key, Occupancy::new(self.objects[key].bytes));
    }

    pub fn track_fence(&mut self, key: ObjectKey, initial_value: u64) {
        self.fences.insert(key, FenceHistory::new(initial_value));
    }

    pub fn track_queue(&mut self, key: ObjectKey, queue_type: CommandListType) {
        let slot = self.free_slots.pop_first().unwrap_or(self.queues.len());
        let mut clock = Clock::default();
        clock.advance(slot, self.submitted.get(slot));
        self.queues.insert(key, QueueShadow { slot, queue_type, clock });
    }

    pub fn track_resource(&mut self, key: ObjectKey, new: NewResource) {
        let NewResource { desc, rules, layouts, layout, placement } = new;
        let LiveObject { bytes: size, created, .. } = self.objects[key];
        let placement = placement.map(|(heap, offset)| {
            let shape = rustc_hash::FxBuildHasher.hash_one((desc, offset));
            Placement { heap, offset, size, shape }
        });
        let initial = match layout {
            Some(layout) if !rules.is_simultaneous() => Phase::resting_in(layout),
            _ => Phase::Legacy(CurrentState::explicit(rules.initial_state())),
        };
        self.shadows.insert(key, Shadow::new(desc, rules, layouts, placement, initial, created));
        if !rules.is_fixed()
            && rules.initial_state().contains(ResourceStates::GENERIC_READ_XBOX_ONE)
        {
            let found = Finding::GenericRead.after(CauseKind::Creation.at(created));
            self.reporter().advise(key, None, created, found);
        }
    }

    pub fn rename(&mut self, key: ObjectKey, name: &str) {
        self.objects[key].name = Some(name.to_owned());
    }

    pub fn set_handle(&mut self, key: ObjectKey, handle: usize) {
        self.objects[key].handle = Some(handle);
    }

    pub fn strides(&mut self, key: ObjectKey) -> Option<&mut Strides> {
        Some(&mut self.shadows.get_mut(key)?.strides)
    }

    pub fn stop_checking(&mut self, resource: ObjectKey) {
        self.shadows.remove(resource);
    }

    pub fn remove(&mut self, key: ObjectKey) {
        if let Some(shadow) = self.shadows.remove(key) {
            for (run, tracked) in shadow.subresources.iter() {
                if let Some([before, after]) = tracked.open_split().map(Split::states) {
                    let found = Finding::SplitNeverEnded { before, after }.after(tracked.cause);
                    self.reporter().advise(key, Some(run.start), tracked.cause.location, found);
                }
            }
        }
        self.heaps.remove(key);
        self.free_slots.extend(self.queues.remove(key).map(|queue| queue.slot));
        self.fences.remove(key);
        self.objects.remove(key);
    }

    pub fn live_objects(&self) -> LiveObjects {
        let mut objects: Vec<_> = self.objects.values().cloned().collect();
        objects.sort_by_key(|object| Reverse(object.bytes));
        LiveObjects { objects }
    }

    /// Steps every state through the logs of one submission, unless they are faulty. Then call
    /// [`accept`](Self::accept) or [`undo`](Self::undo).
    pub fn replay<'e>(
        &mut self,
        queue: ObjectKey,
        entries: impl Iterator<Item = &'e Entry>,
        site: Site,
    ) -> Result<Undo, Box<Report>> {
        let QueueShadow { queue_type, clock, .. } = &mut self.queues[queue];
        clock.join(&self.cpu);
        self.outbox.start_check();
        let mut replay = Replay {
            now: Submission {
                aliasing_step: self.aliasing_step,
                bindless_step: self.bindless_step,
                ..Submission::new(*queue_type, self.last_step, site)
            },
            known: clock,
            shadows: &mut self.shadows,
            heaps: &mut self.heaps,
            journal: &mut self.journal,
            reporter: Reporter { objects: &self.objects, outbox: &mut self.outbox },
            undo: Undo::default(),
        };
        let outcome = replay.run(entries, site);
        self.last_step = replay.now.step;
        let undo = replay.undo;
        if outcome.is_ok() {
            (self.aliasing_step, self.bindless_step) =
                (replay.now.aliasing_step, replay.now.bindless_step);
        }
        match outcome {
            Ok(()) => Ok(undo),
            Err(report) => {
                self.undo(undo);
                Err(report)
            }
        }
    }

    pub fn undo(&mut self, Undo { states, invalid, heaps, discards, logged }: Undo) {
        self.journal.forget(&logged);
        for (key, discarded) in discards.into_iter().rev() {
            if let Some(shadow) = self.shadows.get_mut(key) {
                shadow.discarded = discarded;
            }
        }
        for (key, run, tracked) in states.into_iter().rev() {
            if let Some(shadow) = self.shadows.get_mut(key) {
                shadow.subresources.set(run, tracked);
            }
        }
        for (key, run, cause) in invalid.into_iter().rev() {
            if let Some(Shadow { invalid: Some(invalid), .. }) = self.shadows.get_mut(key) {
                invalid.set(run, cause);
            }
        }
        for key in heaps {
            if let Some(heap) = self.heaps.get_mut(key) {
                heap.roll_back();
            }
        }
    }

    /// Keeps the result of a replay, and records its uses as running on `queue`.
    pub fn accept<'e>(&mut self, queue: ObjectKey, entries: impl Iterator<Item = &'e Entry>) {
        let QueueShadow { slot, queue_type, clock, .. } = &mut self.queues[queue];
        let turn =
            SubmissionId { queue: *slot, queue_type: *queue_type, serial: clock.get(*slot) + 1 };
        clock.advance(turn.queue, turn.serial);
        self.submitted.advance(turn.queue, turn.serial);
        entries.for_each(|entry| self.record_history(turn, entry));
    }

    fn record_history(&mut self, turn: SubmissionId, &Entry { site, event }: &Entry) {
        let Some(shadow) = event.subject().and_then(|key| self.shadows.get_mut(key)) else {
            return;
        };
        let (access, kind) = match event {
            Event::Use(_, access) => (Some(access), CauseKind::Use),
            Event::Transition(_, step) => {
                (shadow.barrier_access(shadow.range_of(step)), CauseKind::Barrier)
            }
            Event::Enhanced(_, step) => (shadow.barrier_access(step.range), CauseKind::Barrier),
            _ => return,
        };
        for footprint in access.map(|access| shadow.footprints(access)).into_iter().flatten() {
            shadow.history.record(turn, &self.cpu, footprint, kind.at(site));
        }
    }

    /// A signal from `queue`, or with none from the CPU.
    pub fn signal(&mut self, queue: Option<ObjectKey>, fence: ObjectKey, value: u64) {
        let mut clock = self.cpu.clone();
        if let Some(queue) = queue {
            clock.join(&self.queues[queue].clock);
        }
        let released = self.fences[fence].signal(value, clock);
        released.into_iter().for_each(|queue| self.wait(Some(queue), fence, value));
    }

    /// `queue` waits for `fence` to reach `value`; or with none, the CPU has seen that happen.
    pub fn wait(&mut self, queue: Option<ObjectKey>, fence: ObjectKey, value: u64) {
        let proof = self.fences[fence].wait(queue, value);
        match queue.map(|queue| self.queues.get_mut(queue)) {
            Some(Some(queue)) => queue.clock.join(proof),
            Some(None) => {}
            None => self.cpu.join(proof),
        }
    }

    /// The CPU has waited for every queue.
    pub fn observe_idle(&mut self) {
        self.cpu.join(&self.submitted);
    }

    /// Checks a read or a write by the CPU.
    pub fn check_cpu_access(
        &mut self,
        key: ObjectKey,
        access: Access,
        site: Site,
    ) -> Result<(), Box<Report>> {
        let Some(shadow) = self.shadows.get_mut(key) else { return Ok(()) };
        let states = shadow.indices(access.part).flat_map(|run| shadow.subresources.within(run));
        let wrong_state = states.filter(|_| !shadow.desc.is_buffer()).find_map(|(run, tracked)| {
            Some((Some(run.start), tracked.check_cpu_access(&shadow.rules).err()?))
        });
        let race = || {
            let (index, race) = shadow.race(&self.cpu, access)?;
            Some((index, Finding::CpuRace { queue: race.queue_type }.after(race.cause)))
        };
        self.outbox.start_check();
        match wrong_state.or_else(race) {
            Some((index, found)) => self.reporter().sort(key, index, site, found),
            None => Ok(()),
        }
    }

    /// Checks an access that the GPU has logged against the states at the `step` of its command.
    pub fn check_logged_access(
        &mut self,
        (key, access): (ObjectKey, Access),
        (step, site): (Step, Site),
        describe: impl FnOnce() -> String,
    ) {
        let Some(shadow) = self.shadows.get(key) else { return };
        let runs = shadow.indices(access.part).flat_map(|run| shadow.subresources.within(run));
        let mut faults =
            runs.flat_map(|(run, now)| run.map(move |index| (index, now))).map(|(index, now)| {
                let then = self.journal.state_at(key, index, step).unwrap_or(now);
                Some((index, then.forbidding(&shadow.rules, access.states)?, then.cause))
            });
        let Some((index, actual, cause)) =
            faults.next().flatten().filter(|_| faults.all(|it| it.is_some()))
        else {
            return;
        };
        drop(faults);
        let index = (!shadow.desc.is_buffer()).then_some(index);
        let finding =
            Finding::WrongStateOnGpu { access: describe(), needed: access.states, actual };
        if self.outbox.is_new(&finding, site, key) {
            self.reporter().post(key, index, site, finding.after(cause));
        }
    }

    fn reporter(&mut self) -> Reporter<'_> {
        Reporter { objects: &self.objects, outbox: &mut self.outbox }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::Location;

    use douze_types::*;

    use super::super::event::Transition;
    use super::*;
    use crate::LayoutPolicy;

    #[test]
    fn a_submission_is_applied_or_undone_in_every_subresource_that_it_touched() {
        use ResourceStates as S;
        let (site, mut model) = (Location::caller(), Model::default());
        let [queue, heap, key] = [(); 3].map(|()| model.add(LiveObject::new("", 1 << 16, site)));
        model.track_queue(queue, CommandListType::Direct);
        model.track_heap(heap);
        let desc = ResourceDesc::texture_2d(Format::R8Unorm, 4, 4).with_array_size(64);
        let desc = desc.with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
        let desc = desc.check(&Profile::reference(FeatureLevel::Level12_0)).unwrap();
        let rules = StateRules::new(&desc, &HeapType::Default.into(), S::COMMON).unwrap();
        let layouts = LayoutRule::new(LayoutPolicy::Unified, &desc, true, PreserveFlags::empty());
        let placement = Some((heap, 0));
        model.track_resource(key, NewResource { desc, rules, layouts, layout: None, placement });

        let states = |model: &Model| {
            let shadow = &model.shadows[key];
            (shadow.subresources.clone(), shadow.invalid.clone())
        };
        let mut random = fastrand::Rng::with_seed(1);
        let mut outcomes = [0; 3];
        for _ in 0..2000 {
            let event = |_| {
                let subresource = random.u32(..64);
                let [before, after] =
                    [(); 2].map(|()| random.choice([S::COMMON, S::COPY_DEST]).unwrap());
                let (range, flags) = (desc.subresource_range(subresource), BarrierFlags::empty());
                let event = match before == after {
                    true => Event::Use(key, Access::subresources(S::COPY_DEST, range.unwrap())),
                    false => {
                        Event::Transition(key, Transition { subresource, before, after, flags })
                    }
                };
                Entry { site, event }
            };
            let (entries, before): (Vec<_>, _) = ((0..4).map(event).collect(), states(&model));
            match model.replay(queue, entries.iter(), site) {
                Ok(_) if random.bool() => {
                    outcomes[0] += 1;
                    assert!(states(&model).0.iter().all(|(_, it)| (it.changed, it.used) == (0, 0)));
                    continue;
                }
                Ok(undo) => {
                    outcomes[1] += 1;
                    model.undo(undo);
                }
                Err(_) => outcomes[2] += 1,
            }
            assert_eq!(states(&model), before);
        }
        assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
    }
}
