//! Turns findings into reports, and keeps a mistake that is made every frame from flooding the user.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};
use slotmap::SlotMap;

use super::event::ObjectKey;
use super::finding::{Finding, Severity};
use super::live::LiveObject;
use super::report::{Cause, CauseKind, Found, Report, Site};

/// What the debug layer does with a fault, and how it refers to an object that has no name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugStyle {
    /// The faulty call returns an error and does nothing. Objects go by where they were created.
    #[default]
    Rust,
    /// As in D3D12, a fault is only reported, and the call does all that it would without the
    /// layer. Objects go by their [handle](crate::Resource::set_debug_handle), size and format.
    D3d12,
}

/// The reports of a device that no call returns.
#[derive(Debug, Default)]
pub(super) struct Outbox {
    pub style: DebugStyle,
    /// A hash of each occasion that has been reported.
    given: FxHashSet<u64>,
    /// Each kind of fault that the current check has reported, and its resource.
    faults: FxHashSet<(&'static str, ObjectKey)>,
    /// What has yet to reach the user.
    pub pending: Vec<Report>,
}

impl Outbox {
    /// Starts the check of a submission or of an access by the CPU.
    pub fn start_check(&mut self) {
        self.faults.clear();
    }

    /// Whether `finding` has never been reported at `site` for `subject`. From now on it has.
    pub fn is_new(&mut self, finding: &Finding, site: Site, subject: impl Hash) -> bool {
        let occasion = (finding.kind(), std::ptr::from_ref(site), subject);
        self.given.insert(FxBuildHasher.hash_one(occasion))
    }
}

pub(super) struct Reporter<'a> {
    pub objects: &'a SlotMap<ObjectKey, LiveObject>,
    pub outbox: &'a mut Outbox,
}

impl Reporter<'_> {
    /// Returns the finding as an error if it must stop the call, and otherwise posts it as a
    /// report.
    pub fn sort(
        &mut self,
        key: ObjectKey,
        index: Option<u32>,
        site: Site,
        found: Found,
    ) -> Result<(), Box<Report>> {
        if found.finding.is_advice() {
            self.advise(key, index, site, found);
        } else if self.outbox.style == DebugStyle::Rust {
            return Err(Box::new(self.report(key, index, site, found)));
        } else if self.outbox.faults.insert((found.finding.kind(), key)) {
            self.post(key, index, site, found);
        }
        Ok(())
    }

    /// Posts a finding once for each call site. A C program's calls all have the same few sites, so
    /// there a warning comes once for each resource.
    pub fn advise(&mut self, key: ObjectKey, index: Option<u32>, site: Site, found: Found) {
        let is_per_resource =
            (self.outbox.style, found.finding.severity()) == (DebugStyle::D3d12, Severity::Warning);
        if self.outbox.is_new(&found.finding, site, is_per_resource.then_some(key)) {
            self.post(key, index, site, found);
        }
    }

    pub fn post(&mut self, key: ObjectKey, index: Option<u32>, site: Site, found: Found) {
        self.outbox.pending.push(self.report(key, index, site, found));
    }

    fn report(&self, key: ObjectKey, index: Option<u32>, location: Site, found: Found) -> Report {
        let Found { finding, cause } = found;
        Report { finding, resource: self.name(key), subresource: index, location, cause }
    }

    pub fn name(&self, key: ObjectKey) -> String {
        let label = |object: &LiveObject| object.label(self.outbox.style);
        self.objects.get(key).map_or_else(|| "a dropped resource".to_owned(), label)
    }

    pub fn creation(&self, key: ObjectKey) -> Cause {
        CauseKind::Creation.at(self.objects[key].created)
    }
}
