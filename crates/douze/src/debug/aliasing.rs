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
    pub step: Step,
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

/// A use of memory in which another resource is active.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trespass {
    pub other: Claim,
    /// The other wrote it in this submission, and nothing orders the two.
    pub is_hazard: bool,
}

/// The tenancy of every byte of a heap.
#[derive(Debug, Clone)]
pub(super) struct Occupancy {
    bytes: Runs<Tenancy, u64>,
    /// The first step of the latest submission that saved a copy.
    pub saved: Step,
}

impl Occupancy {
    pub fn new(size: u64) -> Self {
        Self { bytes: Runs::new(size, Tenancy::default()), saved: 0 }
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

    /// Makes `claim`'s resource the active one by using `bytes`, and returns the worst trespass.
    pub fn apply_use(
        &mut self,
        now: &Submission,
        claim: Claim,
        bytes: Range<u64>,
        writes: bool,
    ) -> Option<Trespass> {
        let mut worst: Option<Trespass> = None;
        self.bytes.update(bytes, |_, Tenancy { active, dirty, written }| {
            let other = active.replace(claim).filter(|other| other.resource != claim.resource);
            if let Some(other) = other {
                let write =
                    written.filter(|write| std::mem::take(dirty) && now.contains(write.step));
                let hazard = write.filter(|write| write.step > now.aliasing_step);
                if other.step > now.aliasing_step && !worst.is_some_and(|worst| worst.is_hazard) {
                    worst = Some(Trespass {
                        other: hazard.unwrap_or(other),
                        is_hazard: hazard.is_some(),
                    });
                }
            }
            if writes {
                (*dirty, *written) = (true, Some(claim));
            }
        });
        worst
    }

    /// An aliasing barrier's "after".
    pub fn activate(&mut self, claim: Claim, bytes: Range<u64>) {
        self.bytes
            .update(bytes, |_, tenancy| (tenancy.active, tenancy.dirty) = (Some(claim), false));
    }

    /// An aliasing barrier's "before".
    pub fn release(&mut self, resource: ObjectKey, bytes: Range<u64>) {
        self.bytes.update(bytes, |_, tenancy| {
            if tenancy.active.is_some_and(|active| active.resource == resource) {
                (tenancy.active, tenancy.dirty) = (None, false);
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
        Self { resource, shape: placement.shape, step: now.step, cause: now.here(kind) }
    }
}
