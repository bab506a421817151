//! Uses whose extent only the GPU knows.
//!
//! A shader that generates mips has a view of all of them, reads one and writes the next. That is
//! correct, so only what is wrong for every subresource of a view is a fault. Such a read changes no
//! state either: a later barrier may name any state that it could have promoted to.

use super::event::{Access, ObjectKey};
use super::finding::Finding;
use super::replay::{Outcome, Replay};
use super::report::Found;

/// Whether a use would be legal in all, some or none of its subresources.
enum UseOutcome {
    AllRight,
    Mixed,
    /// With the first subresource and its fault.
    AllWrong(u32, Found),
}

impl Replay<'_> {
    /// A shader touches some of the subresources of `access`.
    pub(super) fn apply_partial_use(&mut self, key: ObjectKey, access: Access) -> Outcome {
        let shadow = &self.shadows[key];
        let placement = shadow.placement;
        // Vulkan wants a whole view in one layout, whatever the shader touches.
        if shadow.layouts.is_per_state() {
            return self.apply_use(key, access);
        }
        match self.try_use(key, access) {
            UseOutcome::AllRight if access.writes => return self.apply_use(key, access),
            UseOutcome::AllWrong(index, found) => {
                self.reporter.sort(key, Some(index), self.now.site, found)?
            }
            UseOutcome::AllRight | UseOutcome::Mixed => {}
        }
        self.now.unseen_step = self.now.step;
        if let Some(placement) = placement {
            self.use_heap(key, placement, access)?;
            if self.is_invalid_throughout(key, access) {
                self.check_initialized(key, access)?;
            }
        }
        self.check_written(key, access);
        let race = self.shadows[key].race_throughout(self.known, access);
        self.report_race(key, race)
    }

    /// A shader may touch nothing of `access` at all.
    pub(super) fn check_possible_use(&mut self, key: ObjectKey, access: Access) {
        self.now.unseen_step = self.now.step;
        if access.writes {
            self.set_discarded(key, None);
        }
        if let UseOutcome::AllWrong(index, found) = self.try_use(key, access) {
            let index = (!self.shadows[key].desc.is_buffer()).then_some(index);
            let advice = Finding::WrongStateIfIndexed { needed: access.states }.after(found.cause);
            self.reporter.advise(key, index, self.now.site, advice);
        }
    }

    fn try_use(&self, key: ObjectKey, access: Access) -> UseOutcome {
        let shadow = &self.shadows[key];
        let runs = shadow.indices(access.part).flat_map(|run| shadow.subresources.within(run));
        let (mut first_wrong, mut has_right) = (None, false);
        for (run, mut copy) in runs {
            match copy.apply_use(&shadow.rules, &self.now, access.states, access.writes) {
                Ok(()) => has_right = true,
                Err(found) => _ = first_wrong.get_or_insert((run.start, found)),
            }
        }
        match first_wrong {
            None => UseOutcome::AllRight,
            Some(_) if has_right => UseOutcome::Mixed,
            Some((index, found)) => UseOutcome::AllWrong(index, found),
        }
    }

    fn is_invalid_throughout(&self, key: ObjectKey, access: Access) -> bool {
        let shadow = &self.shadows[key];
        shadow.invalid.as_ref().is_some_and(|invalid| {
            let mut runs = shadow.indices(access.part).flat_map(|run| invalid.within(run));
            runs.all(|(_, cause)| cause.is_some())
        })
    }
}
