//! Which placed resource each range of a heap belongs to, and whose data it holds.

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
struct Tenancy {
    /// The resource that was last used or activated here, unless a barrier has released it.
    active: Option<Claim>,
    /// Whether it has written since it became active.
    dirty: bool,
    /// The write whose data is here.
    written: Option<Claim>,
}

impl Tenancy {
    /// The active resource, unless a barrier for every alias has come since.
    fn holder(&self, now: &Submission) -> Option<Claim> {
        self.active.filter(|active| active.epoch >= now.aliasing_step)
    }
}

/// A use of memory in which another resource is active (PLACE-3).
#[derive(Debug, Clone, Copy)]
pub(super) struct Trespass {
    pub other: Claim,
    /// The other wrote it in this submission, and nothing orders the two.
    pub is_hazard: bool,
}

/// The tenancy of every byte of a heap.
#[derive(Debug)]
pub(super) struct Occupancy {
    bytes: Runs<Tenancy, u64>,
    /// What the bytes that have changed since the checkpoint were then.
    originals: Runs<Option<Tenancy>, u64>,
    /// The first step of the submission that made the checkpoint.
    checkpoint: Step,
}

impl Occupancy {
    pub fn new(size: u64) -> Self {
        Self {
            bytes: Runs::new(size, Tenancy::default()),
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
        let writes = self.bytes.within(bytes).filter_map(|(_, tenancy)| tenancy.written);
        writes.filter(move |write| write.resource != resource)
    }

    /// Whether `resource` is active throughout `bytes`, so that a read changes nothing.
    pub fn is_held_by(&self, now: &Submission, resource: ObjectKey, bytes: Range<u64>) -> bool {
        self.bytes.within(bytes).all(|(_, tenancy)| {
            tenancy.holder(now).is_some_and(|holder| holder.resource == resource)
        })
    }

    /// Makes `claim`'s resource the active one by using `bytes`, and returns the worst trespass.
    pub fn apply_use(
        &mut self,
        now: &Submission,
        claim: Claim,
        bytes: Range<u64>,
        writes: bool,
    ) -> Option<Trespass> {
        // A buffer that is used piece by piece extends one claim, and stays one run.
        let neighbour = self.bytes.within(bytes.start.saturating_sub(1)..bytes.start).next();
        let neighbour = neighbour.and_then(|(_, tenancy)| tenancy.holder(now));
        let active = neighbour.filter(|it| it.resource == claim.resource).unwrap_or(claim);
        let mut worst: Option<Trespass> = None;
        self.update(bytes, |tenancy| {
            let holder = tenancy.holder(now);
            if let Some(other) = holder.filter(|other| other.resource != claim.resource)
                && !worst.is_some_and(|worst| worst.is_hazard)
            {
                let hazard =
                    tenancy.written.filter(|write| tenancy.dirty && write.epoch == claim.epoch);
                worst =
                    Some(Trespass { other: hazard.unwrap_or(other), is_hazard: hazard.is_some() });
            }
            tenancy.dirty =
                writes || (tenancy.dirty && holder.is_some_and(|it| it.resource == claim.resource));
            tenancy.active = Some(active);
            tenancy.written = if writes { Some(claim) } else { tenancy.written };
        });
        worst
    }

    /// An aliasing barrier's "after".
    pub fn activate(&mut self, claim: Claim, bytes: Range<u64>) {
        self.update(bytes, |tenancy| (tenancy.active, tenancy.dirty) = (Some(claim), false));
    }

    /// An aliasing barrier's "before".
    pub fn release(&mut self, resource: ObjectKey, bytes: Range<u64>) {
        self.update(bytes, |tenancy| {
            if tenancy.active.is_some_and(|active| active.resource == resource) {
                (tenancy.active, tenancy.dirty) = (None, false);
            }
        });
    }

    fn update(&mut self, bytes: Range<u64>, mut change: impl FnMut(&mut Tenancy)) {
        self.bytes.update(bytes, |run, tenancy| {
            let before = *tenancy;
            change(tenancy);
            if *tenancy != before {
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
