//! Uses and barriers of a subresource that has an enhanced layout.
//!
//! A layout outlives its submission. The work and accesses that a barrier names matter only until
//! the submission ends, because everything has finished by then.

use douze_types::{
    BarrierAccess, BarrierLayout, BarrierSync, EnhancedState, ResourceStates, StateRules,
};

use super::event::EnhancedBarrier;
use super::finding::Finding;
use super::ordering::{holds_back, left_running};
use super::report::Verdict;
use super::submission::Submission;
use super::tracked::{Phase, SplitSides, Tracked};

impl Tracked {
    /// `open` is the after side of the latest barrier.
    pub fn use_in_layout(
        &mut self,
        rules: &StateRules,
        now: &Submission,
        open: EnhancedState,
        needed: ResourceStates,
    ) -> Verdict {
        let (actual, queue, earlier) = (open.layout, now.queue_type, self.unordered);
        if !queue.allows_layout(actual) {
            return Err(Finding::LayoutNotOnQueue { actual, queue }.after(self.cause));
        }
        if !rules.access_in_layout(actual).contains(needed.accesses()) {
            let finding = Finding::WrongLayout { needed: needed.accesses(), actual };
            return Err(finding.after(self.cause));
        }
        let together = earlier | needed;
        if !together.is_legal() && together != ResourceStates::DEPTH {
            if !now.globals.order(self.used, earlier, needed) {
                return Err(Finding::MissingBarrier { needed, earlier }.after(self.last_use));
            }
            self.unordered = ResourceStates::empty();
        } else if !earlier.contains(needed)
            && !holds_back(open, needed)
            && !now.globals.order(self.changed, ResourceStates::empty(), needed)
        {
            return Err(Finding::UseOutsideBarrier { needed, allowed: open }.after(self.cause));
        }
        Ok(())
    }

    /// Even a faulty barrier takes effect, so that one mistake gives one report.
    pub fn apply_enhanced(
        &mut self,
        rules: &StateRules,
        now: &Submission,
        EnhancedBarrier { before, after, .. }: EnhancedBarrier,
    ) -> Verdict {
        let sides = SplitSides::Enhanced([before, after].map(|side| (side.access, side.layout)));
        let paired = self.check_split((before.sync == BarrierSync::SPLIT).then_some(sides));
        let found = self.layout_before(rules, before.layout);
        let assumed = if rules.is_simultaneous() { BarrierLayout::Common } else { before.layout };
        let actual = *found.as_ref().unwrap_or(&assumed);
        // UNDEFINED on both sides orders memory and leaves the layout as it is.
        let keeps_layout = [before.layout, after.layout] == [BarrierLayout::Undefined; 2];
        let layout = if keeps_layout || rules.is_simultaneous() { actual } else { after.layout };
        let overwrites = layout != actual
            || after.access == BarrierAccess::COMMON
            || after.access.intersects(BarrierAccess::WRITES);
        let verdict = paired.and(found).and_then(|_| self.check_waits(now, before, overwrites));

        let only_reads = |side: EnhancedState| side.access.states().is_read_only();
        let repeats = !overwrites && only_reads(before) && before == after;
        let advice = repeats.then(|| Finding::BarrierDoesNothing.after(self.cause));
        match after.sync {
            BarrierSync::SPLIT => self.finish_barrier(now, Phase::resting_in(actual), Some(sides)),
            _ => self.finish_barrier(
                now,
                Phase::Enhanced(self.widened(after, layout, overwrites)),
                None,
            ),
        }
        verdict.and(advice.map_or(Ok(()), Err))
    }

    /// The true layout, checked against the one that a barrier starts from.
    fn layout_before(
        &self,
        rules: &StateRules,
        named: BarrierLayout,
    ) -> Result<BarrierLayout, super::report::Found> {
        let any_will_do = named == BarrierLayout::Undefined;
        let actual = match self.phase {
            Phase::Enhanced(open) => open.layout,
            Phase::Legacy(current) if current.promoted || rules.can_hand_over(current) => {
                BarrierLayout::Common
            }
            Phase::Legacy(current) => {
                let finding = Finding::EnhancedBarrierInLegacyState { actual: current.states };
                return Err(finding.after(self.cause));
            }
        };
        match any_will_do || named == actual {
            true => Ok(actual),
            false => Err(Finding::WrongLayoutBefore { named, actual }.after(self.cause)),
        }
    }

    /// Checks that `before` waits for every write since the last barrier, and for every read too if
    /// what follows `overwrites` the memory.
    fn check_waits(&self, now: &Submission, before: EnhancedState, overwrites: bool) -> Verdict {
        let mut earlier = left_running(before, self.unordered);
        if !overwrites {
            earlier &= ResourceStates::WRITES;
        }
        if earlier.is_empty() || now.globals.first_waiting(self.used, earlier).is_some() {
            return Ok(());
        }
        Err(Finding::BarrierMissesUse { earlier, named: before }.after(self.last_use))
    }

    /// The accesses that are allowed after a barrier. A barrier that only adds readers keeps the
    /// earlier ones.
    fn widened(
        &self,
        after: EnhancedState,
        layout: BarrierLayout,
        overwrites: bool,
    ) -> EnhancedState {
        let after = after.with_layout(layout);
        match self.phase {
            Phase::Enhanced(open)
                if !overwrites
                    && after.access != BarrierAccess::NO_ACCESS
                    && open.access.states().is_read_only() =>
            {
                EnhancedState {
                    sync: open.sync | after.sync,
                    access: open.access | after.access,
                    layout,
                }
            }
            _ => after,
        }
    }
}
