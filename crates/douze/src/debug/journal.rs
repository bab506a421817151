//! The states that resources were in at earlier steps.
//!
//! GPU-based validation learns what a draw touched only once the work is over, and by then later
//! barriers have been replayed. So while any such log is unread, each change of state is written
//! down with the state that it replaced.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::event::ObjectKey;
use super::submission::Step;
use super::tracked::Tracked;

#[derive(Debug)]
struct Change {
    step: Step,
    run: Range<u32>,
    before: Tracked,
}

#[derive(Debug, Default)]
pub(super) struct Journal {
    /// The steps of the commands whose logs are unread.
    unread: BTreeSet<Step>,
    /// For each resource, oldest first.
    changes: FxHashMap<ObjectKey, VecDeque<Change>>,
}

impl Journal {
    pub fn expect(&mut self, command: Step) {
        self.unread.insert(command);
    }

    #[inline]
    pub fn is_needed(&self) -> bool {
        !self.unread.is_empty()
    }

    pub fn note(
        &mut self,
        key: ObjectKey,
        step: Step,
        run: Range<u32>,
        before: Tracked,
        after: &Tracked,
    ) {
        if (before.phase, before.split) != (after.phase, after.split) {
            self.changes.entry(key).or_default().push_back(Change { step, run, before });
        }
    }

    /// The state of subresource `index` at `step`, unless it has not changed since.
    pub fn state_at(&self, key: ObjectKey, index: u32, step: Step) -> Option<Tracked> {
        let changes = self.changes.get(&key)?;
        let mut later = changes.range(changes.partition_point(|change| change.step <= step)..);
        later.find(|change| change.run.contains(&index)).map(|change| change.before)
    }

    /// The logs of these commands have been read, or never will be.
    pub fn forget(&mut self, commands: &[Step]) {
        commands.iter().for_each(|step| _ = self.unread.remove(step));
        let oldest = self.unread.first().copied().unwrap_or(Step::MAX);
        self.changes.retain(|_, changes| {
            changes.drain(..changes.partition_point(|change| change.step <= oldest));
            !changes.is_empty()
        });
    }
}
