//! Which placed resource each range of a heap belongs to, and whose data it holds.
//!
//! Placed resources may overlap, and D3D12 lets only one of them be active in any byte. A mistake
//! here corrupts data on some GPUs and goes unnoticed on others, so the layer keeps, for each range
//! of bytes, the resource that is active and the write that came last. Using a range in which
//! another resource is active is a conflict. It is a hazard if the other wrote it in the same
//! submission with no aliasing barrier since.
//!
//! A faulty submission must leave no trace, and copying a heap's state would cost as much as it has
//! resources. So each heap saves only the ranges that change, and rolls those back.

use std::ops::Range;

use douze_types::Runs;

use super::event::ObjectKey;
use super::report::{Cause, CauseKind};
use super::submission::{Step, Submission};

/// Where a placed resource lies.
#[derive(Debug, Clone, Copy)]
pub(super) struct Placement {
    pub heap: ObjectKey,
    pub offset: u64,
    pub size: u64,
    /// Equal for resources of one description at one offset, which read each other's data.
    pub shape: u64,
}

impl Placement {
    pub fn bytes(&self) -> Range<u64> {
        self.offset..self.offset + self.size
    }
}

/// Something that a resource did to a range of its heap.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Claim {
    pub resource: ObjectKey,
    pub shape: u64,
    /// The start of its submission, or the latest barrier for every alias if that is later. A finer
    /// time would keep neighbouring claims from joining.
    pub epoch: Step,
    pub cause: Cause,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct RangeState {
    /// The resource that was last used or activated here, unless a barrier has released it.
    active: Option<Claim>,
    /// Whether it has written since it became active.
    dirty: bool,
    /// The write whose data is here.
    written: Option<Claim>,
}

impl RangeState {
    /// The active resource, unless a barrier for every alias has come since.
    fn holder(&self, now: &Submission) -> Option<Claim> {
        self.active.filter(|active| active.epoch >= now.aliasing_step)
    }
}

/// A use of memory in which another resource is active (PLACE-3).
#[derive(Debug, Clone, Copy)]
pub(super) struct AliasConflict {
    pub other: Claim,
    /// The other wrote it in this submission, and nothing orders the two.
    pub is_hazard: bool,
}

/// Which resource is active in each byte of a heap, and which wrote it last.
#[derive(Debug)]
pub(super) struct Occupancy {
    bytes: Runs<RangeState, u64>,
    /// What the bytes that have changed since the checkpoint were then.
    originals: Runs<Option<RangeState>, u64>,
    /// The first step of the submission that made the checkpoint.
    checkpoint: Step,
}

impl Occupancy {
    pub fn new(size: u64) -> Self {
        Self {
            bytes: Runs::new(size, RangeState::default()),
            originals: Runs::new(size, None),
            checkpoint: 0,
        }
    }

    /// Makes the start of `now` the state to roll back to. Returns false if it already is.
    pub fn checkpoint(&mut self, now: &Submission) -> bool {
        let is_new = std::mem::replace(&mut self.checkpoint, now.first_step) != now.first_step;
        if is_new {
            self.originals.set(self.originals.all(), None);
        }
        is_new
    }

    /// Undoes every change since the checkpoint.
    pub fn roll_back(&mut self) {
        for (bytes, original) in self.originals.iter() {
            if let Some(original) = original {
                self.bytes.set(bytes, original);
            }
        }
    }

    /// The latest writes to `bytes` that `resource` did not make.
    pub fn foreign_writes(
        &self,
        resource: ObjectKey,
        bytes: Range<u64>,
    ) -> impl Iterator<Item = Claim> {
        let writes = self.bytes.within(bytes).filter_map(|(_, state)| state.written);
        writes.filter(move |write| write.resource != resource)
    }

    /// Whether `resource` is active throughout `bytes`, so that a read changes nothing.
    pub fn is_held_by(&self, now: &Submission, resource: ObjectKey, bytes: Range<u64>) -> bool {
        self.bytes
            .within(bytes)
            .all(|(_, state)| state.holder(now).is_some_and(|holder| holder.resource == resource))
    }

    /// Makes `claim`'s resource the active one by using `bytes`, and returns the worst conflict.
    pub fn apply_use(
        &mut self,
        now: &Submission,
        claim: Claim,
        bytes: Range<u64>,
        writes: bool,
    ) -> Option<AliasConflict> {
        // A buffer that is used piece by piece extends one claim, and stays one run.
        let neighbour = self.bytes.within(bytes.start.saturating_sub(1)..bytes.start).next();
        let neighbour = neighbour.and_then(|(_, state)| state.holder(now));
        let active = neighbour.filter(|it| it.resource == claim.resource).unwrap_or(claim);
        let mut worst: Option<AliasConflict> = None;
        self.update(bytes, |state| {
            let holder = state.holder(now);
            if let Some(other) = holder.filter(|other| other.resource != claim.resource)
                && !worst.is_some_and(|worst| worst.is_hazard)
            {
                let hazard =
                    state.written.filter(|write| state.dirty && write.epoch == claim.epoch);
                worst = Some(AliasConflict {
                    other: hazard.unwrap_or(other),
                    is_hazard: hazard.is_some(),
                });
            }
            state.dirty =
                writes || (state.dirty && holder.is_some_and(|it| it.resource == claim.resource));
            state.active = Some(active);
            state.written = if writes { Some(claim) } else { state.written };
        });
        worst
    }

    /// Makes a resource the active one, as the "after" of an aliasing barrier does.
    pub fn activate(&mut self, claim: Claim, bytes: Range<u64>) {
        self.update(bytes, |state| (state.active, state.dirty) = (Some(claim), false));
    }

    /// Makes a resource inactive, as the "before" of an aliasing barrier does.
    pub fn release(&mut self, resource: ObjectKey, bytes: Range<u64>) {
        self.update(bytes, |state| {
            if state.active.is_some_and(|active| active.resource == resource) {
                (state.active, state.dirty) = (None, false);
            }
        });
    }

    fn update(&mut self, bytes: Range<u64>, mut change: impl FnMut(&mut RangeState)) {
        self.bytes.update(bytes, |run, state| {
            let before = *state;
            change(state);
            if *state != before {
                self.originals.update(run, |_, original| *original = original.or(Some(before)));
            }
        });
    }
}

impl Claim {
    pub fn new(
        now: &Submission,
        kind: CauseKind,
        resource: ObjectKey,
        placement: &Placement,
    ) -> Self {
        Self {
            resource,
            shape: placement.shape,
            epoch: now.first_step.max(now.aliasing_step),
            cause: now.here(kind),
        }
    }
}

#[cfg(test)]
mod tests {
    use douze_types::CommandListType;
    use slotmap::SlotMap;

    use super::*;

    #[test]
    fn rolling_back_gives_what_a_copy_at_the_checkpoint_holds() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut objects = SlotMap::with_key();
        let [heap, resources @ ..]: [ObjectKey; 4] = std::array::from_fn(|_| objects.insert(()));
        let placement = Placement { heap, offset: 0, size: 400, shape: 0 };
        let mut occupancy = Occupancy::new(placement.size);
        for step in 0..300 {
            let now =
                Submission::new(CommandListType::Direct, step, std::panic::Location::caller());
            let copy = occupancy.bytes.clone();
            for change in 0..random.usize(1..20) {
                assert_eq!(occupancy.checkpoint(&now), change == 0);
                let (resource, start) = (resources[random.usize(0..3)], random.u64(0..400));
                let bytes = start..start + random.u64(1..4).pow(3);
                let claim = Claim::new(&now, CauseKind::Use, resource, &placement);
                match random.u8(0..4) {
                    0 => occupancy.activate(claim, bytes),
                    1 => occupancy.release(resource, bytes),
                    _ => _ = occupancy.apply_use(&now, claim, bytes, random.bool()),
                }
            }
            if random.bool() {
                occupancy.roll_back();
                assert_eq!(occupancy.bytes, copy);
            }
        }
    }
}
