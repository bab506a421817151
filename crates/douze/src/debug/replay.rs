//! Replays the events of a submission against the shadows.
//!
//! A shadow is the layer's copy of a resource's state. Each logged barrier or use is checked
//! against the shadow and then applied to it, in the order in which the queue will run the
//! commands. At the end, states decay as they do after `ExecuteCommandLists`.
//!
//! A submission can still be refused half way through, by a fault or by the driver. Every change is
//! therefore written to an [`Undo`] first, which puts the shadows back as they were.

use std::ops::Range;

use douze_types::{BarrierAccess, ResourceStates, SubresourceRange, TextureBarrierFlags};
use slotmap::SecondaryMap;

use super::aliasing::{AliasConflict, Claim, Occupancy, Placement};
use super::clock::Clock;
use super::event::{Access, Coverage, EnhancedBarrier, Entry, Event, ObjectKey, Part, Transition};
use super::finding::Finding;
use super::journal::Journal;
use super::races::Race;
use super::report::{Cause, CauseKind, Report, Site, Verdict};
use super::reporter::Reporter;
use super::shadow::{Shadow, each_run};
use super::submission::{Step, Submission};
use super::tracked::Tracked;

pub(super) type Outcome = Result<(), Box<Report>>;

/// A submission being checked.
pub(super) struct Replay<'a> {
    pub now: Submission,
    /// What has finished before the submission starts.
    pub known: &'a Clock,
    pub shadows: &'a mut SecondaryMap<ObjectKey, Shadow>,
    pub heaps: &'a mut SecondaryMap<ObjectKey, Occupancy>,
    pub reporter: Reporter<'a>,
    pub journal: &'a mut Journal,
    pub undo: Undo,
}

/// Whatever a submission has changed, as it was before, oldest first. It holds runs and not whole
/// resources, so that touching one slice of a large array costs as little as that slice.
#[derive(Default)]
pub(super) struct Undo {
    pub states: Vec<(ObjectKey, Range<u32>, Tracked)>,
    pub invalid: Vec<(ObjectKey, Range<u32>, Option<Cause>)>,
    /// Each remembers its own changes, since a copy would cost as much as the heap has resources.
    pub heaps: Vec<ObjectKey>,
    pub discards: Vec<(ObjectKey, Option<(Cause, Step)>)>,
    /// The step of each [`Event::LoggedCommand`].
    pub logged: Vec<Step>,
}

impl Replay<'_> {
    /// Applies every entry, then decays what they touched.
    pub fn run<'e>(
        &mut self,
        mut entries: impl Iterator<Item = &'e Entry>,
        submitted: Site,
    ) -> Outcome {
        entries.try_for_each(|entry| self.apply(entry))?;
        (self.now.step, self.now.site) = (self.now.step + 1, submitted);
        for (key, run, _) in &self.undo.states {
            let Shadow { desc, rules, subresources, .. } = &mut self.shadows[*key];
            each_run(
                subresources,
                std::iter::once(run.clone()),
                |run, tracked| {
                    let before = self.journal.is_needed().then_some(*tracked);
                    let verdict = tracked.end_submission(rules, &self.now);
                    before.inspect(|&it| self.journal.note(*key, self.now.step, run, it, tracked));
                    verdict
                },
                |index, found| {
                    self.reporter.sort(*key, (!desc.is_buffer()).then_some(index), submitted, found)
                },
            )?;
        }
        Ok(())
    }

    fn apply(&mut self, &Entry { site, event }: &Entry) -> Outcome {
        let step = self.now.step + 1;
        (self.now.step, self.now.site) = (step, site);
        match event {
            // What is bound by an address in a heap could be any of its placed buffers.
            Event::Use(key, access) if !self.shadows.contains_key(key) => {
                self.now.unseen_step = step;
                self.now.bindless_step = if access.writes { step } else { self.now.bindless_step };
            }
            // A list does not keep a resource alive for the sake of a barrier alone.
            _ if event.subject().is_some_and(|key| !self.shadows.contains_key(key)) => {}
            Event::Use(key, access) => return self.apply_use(key, access),
            Event::PartialUse(key, access) => return self.apply_partial_use(key, access),
            Event::PossibleUse(key, access) => self.check_possible_use(key, access),
            Event::NullDescriptor => {}
            Event::Transition(key, transition) => return self.apply_transition(key, transition),
            Event::Enhanced(key, barrier) => return self.apply_enhanced(key, barrier),
            Event::Uav(Some(key)) => self.shadows[key].uav_step = step,
            Event::Uav(None) => self.now.uav_step = step,
            Event::Global { before, after } => {
                self.now.globals.push(step, before, after);
                (self.now.uav_step, self.now.aliasing_step) = (step, step);
            }
            Event::Aliasing { before: None, after: None } => self.now.aliasing_step = step,
            Event::Aliasing { before, after } => self.hand_over(before, after),
            Event::UnorderedCommand => self.now.command_step = step,
            Event::Unseen => (self.now.unseen_step, self.now.bindless_step) = (step, step),
            Event::UnseenReads => self.now.unseen_step = step,
            Event::Discard(key) => return self.apply_discard(key),
            Event::LoggedCommand => {
                self.journal.expect(step);
                self.undo.logged.push(step);
            }
        }
        Ok(())
    }

    pub(super) fn apply_use(&mut self, key: ObjectKey, access: Access) -> Outcome {
        let needed = access.states;
        let shadow = &self.shadows[key];
        let (usable, layouts, placement) =
            (shadow.rules.usable_states(), shadow.layouts, shadow.placement);
        let uav_step = shadow.uav_step.max(self.now.uav_step);
        if !usable.contains(needed) {
            let cause = self.reporter.creation(key);
            let found = Finding::StateNeverAllowed { needed, usable }.after(cause);
            return self.reporter.sort(key, None, self.now.site, found);
        }
        let is_apart = match access.part {
            Part::Bytes { start, end } => {
                self.shadows[key].regions.add(&self.now, needed, start..end)
            }
            Part::Subresources(_) => false,
        };
        self.each(key, access.part, |tracked, rules, now| {
            if is_apart && tracked.is_open_to_any_use() {
                tracked.note_use(now, needed, access.writes);
                return Ok(());
            }
            let is_written = tracked.written > uav_step.max(tracked.changed);
            let unordered = match tracked.unordered & needed {
                ResourceStates::UNORDERED_ACCESS => {
                    (uav_step..now.command_step).contains(&tracked.used)
                        && (access.writes || is_written)
                }
                // Many structures share a buffer and are built together, so only a read is suspect.
                ResourceStates::RAYTRACING_ACCELERATION_STRUCTURE => {
                    !access.writes && is_written && tracked.written < now.command_step
                }
                _ => false,
            };
            let advice = unordered.then(|| Finding::MissingUavBarrier.after(tracked.last_use));
            tracked.apply_use(rules, now, needed, access.writes)?;
            tracked.check_image_layout(layouts, needed)?;
            advice.map_or(Ok(()), Err)
        })?;
        if let Some(placement) = placement {
            self.use_heap(key, placement, access)?;
            self.check_initialized(key, access)?;
        }
        self.check_written(key, access);
        self.check_race(key, access)
    }

    /// Counts a discard as a use, so that the barriers around it are not reported as needless.
    fn apply_discard(&mut self, key: ObjectKey) -> Outcome {
        self.set_discarded(key, Some((self.now.here(CauseKind::Discard), self.now.step)));
        let all = Part::Subresources(self.shadows[key].desc.all_subresources());
        self.each(key, all, |tracked, _, now| {
            tracked.used = if tracked.unordered.is_empty() { now.step } else { tracked.used };
            Ok(())
        })
    }

    /// Follows whether anything has written a discarded resource, and warns of a read before that.
    pub(super) fn check_written(&mut self, key: ObjectKey, access: Access) {
        let Some((cause, step)) = self.shadows[key].discarded else { return };
        if !access.writes && self.now.bindless_step < step {
            self.reporter.advise(key, None, self.now.site, Finding::ReadBeforeWrite.after(cause));
        }
        self.set_discarded(key, None);
    }

    pub(super) fn set_discarded(&mut self, key: ObjectKey, discarded: Option<(Cause, Step)>) {
        let before = std::mem::replace(&mut self.shadows[key].discarded, discarded);
        if before != discarded {
            self.undo.discards.push((key, before));
        }
    }

    fn apply_transition(&mut self, key: ObjectKey, transition: Transition) -> Outcome {
        let shadow = &mut self.shadows[key];
        shadow.regions.clear();
        let (range, layouts) = (shadow.range_of(transition), shadow.layouts);
        self.each(key, Part::Subresources(range), |tracked, rules, now| {
            let layout = tracked.check_image_layout(layouts, transition.before);
            match tracked.apply_transition(rules, now, transition) {
                Err(fault) if !fault.finding.is_advice() => Err(fault),
                advice => layout.and(advice),
            }
        })?;
        self.check_barrier_race(key, range)
    }

    fn apply_enhanced(&mut self, key: ObjectKey, barrier: EnhancedBarrier) -> Outcome {
        let placement = self.shadows[key].placement;
        self.shadows[key].regions.clear();
        self.each(key, Part::Subresources(barrier.range), |tracked, rules, now| {
            tracked.apply_enhanced(rules, now, barrier)
        })?;
        // Enhanced barriers hand memory from one alias to the next through NO_ACCESS.
        let unused = |access| (access == BarrierAccess::NO_ACCESS).then_some(key);
        self.hand_over(unused(barrier.after.access), unused(barrier.before.access));
        if let (Some(placement), TextureBarrierFlags::DISCARD) = (placement, barrier.flags) {
            let discard = Access::subresources(ResourceStates::COMMON, barrier.range);
            let discard = Access { writes: true, ..discard };
            self.use_heap(key, placement, discard)?;
            self.check_initialized(key, discard)?;
        }
        self.check_barrier_race(key, barrier.range)
    }

    /// Steps the state of each subresource in `part`, and saves what an undo needs.
    #[inline]
    fn each(
        &mut self,
        key: ObjectKey,
        part: Part,
        mut step: impl FnMut(&mut Tracked, &douze_types::StateRules, &Submission) -> Verdict,
    ) -> Outcome {
        let (shadow, now) = (&mut self.shadows[key], &self.now);
        let (indices, is_texture) = (shadow.indices(part), !shadow.desc.is_buffer());
        each_run(
            &mut shadow.subresources,
            indices,
            |run, tracked| {
                let before = (!tracked.is_touched(now)).then_some(*tracked);
                let journaled = self.journal.is_needed().then_some(*tracked);
                let verdict = step(tracked, &shadow.rules, now);
                journaled.inspect(|&it| self.journal.note(key, now.step, run.clone(), it, tracked));
                if let Some(before) = before.filter(|before| before != tracked) {
                    self.undo.states.push((key, run, before));
                }
                verdict
            },
            |index, found| self.reporter.sort(key, is_texture.then_some(index), now.site, found),
        )
    }

    fn check_barrier_race(&mut self, key: ObjectKey, range: SubresourceRange) -> Outcome {
        self.shadows[key]
            .barrier_access(range)
            .map_or(Ok(()), |access| self.check_race(key, access))
    }

    fn check_race(&mut self, key: ObjectKey, access: Access) -> Outcome {
        let race = self.shadows[key].race(self.known, access);
        self.report_race(key, race)
    }

    pub(super) fn report_race(
        &mut self,
        key: ObjectKey,
        race: Option<(Option<u32>, Race)>,
    ) -> Outcome {
        let Some((index, race)) = race else { return Ok(()) };
        let found = Finding::QueueRace { other: race.queue_type }.after(race.cause);
        self.reporter.sort(key, index, self.now.site, found)
    }

    fn hand_over(&mut self, before: Option<ObjectKey>, after: Option<ObjectKey>) {
        let placed = |key: Option<ObjectKey>| Some((key?, self.shadows.get(key?)?.placement?));
        let (before, after) = (placed(before), placed(after));
        if let Some((key, placement)) = before {
            self.save_heap(placement.heap).release(key, placement.bytes());
        }
        if let Some((key, placement)) = after {
            // It may inherit what another resource wrote there.
            self.set_discarded(key, None);
            let claim = Claim::new(&self.now, CauseKind::Barrier, key, &placement);
            self.save_heap(placement.heap).activate(claim, placement.bytes());
        }
    }

    /// Checks a use of a placed resource against the others in its memory.
    pub(super) fn use_heap(
        &mut self,
        key: ObjectKey,
        placement: Placement,
        access: Access,
    ) -> Outcome {
        let bytes = match access.part {
            Part::Bytes { start, end } => placement.offset + start..placement.offset + end,
            Part::Subresources(_) => placement.bytes(),
        };
        self.note_overwrites(key, placement, bytes.clone());
        if access.writes || !self.heaps[placement.heap].is_held_by(&self.now, key, bytes.clone()) {
            self.save_heap(placement.heap);
            let claim = Claim::new(&self.now, CauseKind::Use, key, &placement);
            let heap = &mut self.heaps[placement.heap];
            if let Some(conflict) = heap.apply_use(&self.now, claim, bytes, access.writes) {
                self.report_conflict(key, conflict)?;
            }
        }
        Ok(())
    }

    fn report_conflict(&mut self, key: ObjectKey, conflict: AliasConflict) -> Outcome {
        let Claim { resource, cause, .. } = conflict.other;
        let other = self.reporter.name(resource);
        let finding = match conflict.is_hazard {
            true => Finding::MissingAliasingBarrier { other },
            false if self.shadows.contains_key(resource) => Finding::InactiveAlias { other },
            false => return Ok(()),
        };
        self.reporter.sort(key, None, self.now.site, finding.after(cause))
    }

    /// Brings a placed target's valid subresources up to date with other resources' writes.
    fn note_overwrites(&mut self, key: ObjectKey, placement: Placement, bytes: Range<u64>) {
        if self.shadows[key].invalid.is_none() {
            return;
        }
        let writes = self.heaps[placement.heap].foreign_writes(key, bytes);
        let Some(write) = writes.max_by_key(|write| write.shape != placement.shape) else { return };
        let has_same_shape = write.shape == placement.shape;
        let writer = self.shadows.get(write.resource).filter(|_| has_same_shape);
        let inherited = writer.and_then(|writer| writer.invalid.clone());
        if let Some(invalid) = &mut self.shadows[key].invalid {
            self.undo.invalid.extend(invalid.iter().map(|(run, cause)| (key, run, cause)));
            match inherited {
                Some(inherited) => *invalid = inherited,
                None => invalid.set(invalid.all(), (!has_same_shape).then_some(write.cause)),
            }
        }
    }

    pub(super) fn check_initialized(&mut self, key: ObjectKey, access: Access) -> Outcome {
        let (shadow, site) = (&mut self.shadows[key], self.now.site);
        let indices = shadow.indices(access.part);
        let Some(invalid) = &mut shadow.invalid else { return Ok(()) };
        let initializes = access.writes && access.coverage == Coverage::All;
        let check = |run, invalid: &mut Option<_>| {
            let Some(cause) = invalid.take() else { return Ok(()) };
            self.undo.invalid.push((key, run, Some(cause)));
            if initializes { Ok(()) } else { Err(Finding::Uninitialized.after(cause)) }
        };
        each_run(invalid, indices, check, |index, found| {
            self.reporter.sort(key, Some(index), site, found)
        })
    }

    fn save_heap(&mut self, key: ObjectKey) -> &mut Occupancy {
        let heap = &mut self.heaps[key];
        if heap.checkpoint(&self.now) {
            self.undo.heaps.push(key);
        }
        heap
    }
}
