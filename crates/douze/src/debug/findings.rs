//! Turns findings into reports: a fault ends the check, and advice is given once for each call site.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashSet;
use slotmap::SlotMap;

use super::event::ObjectKey;
use super::live::LiveObject;
use super::report::{Cause, CauseKind, Finding, Found, Report, Site};

/// The advice of a device.
#[derive(Debug, Default)]
pub(super) struct AdviceLog {
    /// Each kind of advice, and the address of each site at which it has been given.
    given: FxHashSet<(Discriminant<Finding>, usize)>,
    /// What has yet to reach the user.
    pub pending: Vec<Report>,
}

pub(super) struct Findings<'a> {
    pub objects: &'a SlotMap<ObjectKey, LiveObject>,
    pub advice: &'a mut AdviceLog,
}

impl Findings<'_> {
    /// Returns a fault, or notes advice.
    pub fn sort(
        &mut self,
        key: ObjectKey,
        index: Option<u32>,
        site: Site,
        found: Found,
    ) -> Result<(), Box<Report>> {
        if !found.finding.is_advice() {
            return Err(Box::new(self.report(key, index, site, found)));
        }
        self.advise(key, index, site, found);
        Ok(())
    }

    pub fn advise(&mut self, key: ObjectKey, index: Option<u32>, site: Site, found: Found) {
        let occasion = (discriminant(&found.finding), std::ptr::from_ref(site).addr());
        if self.advice.given.insert(occasion) {
            self.advice.pending.push(self.report(key, index, site, found));
        }
    }

    fn report(&self, key: ObjectKey, index: Option<u32>, location: Site, found: Found) -> Report {
        let Found { finding, cause } = found;
        Report { finding, resource: self.name(key), subresource: index, location, cause }
    }

    pub fn name(&self, key: ObjectKey) -> String {
        self.objects.get(key).map_or_else(|| "a dropped resource".to_owned(), LiveObject::label)
    }

    pub fn creation(&self, key: ObjectKey) -> Cause {
        CauseKind::Creation.at(self.objects[key].created)
    }
}
