//! Uses and transitions of a subresource that has a legacy state.

use douze_types::{
    BarrierFlags, BarrierLayout, CommandListType, CurrentState, ResourceStates, StateRules,
};

use super::event::Transition;
use super::finding::Finding;
use super::report::{CauseKind, Verdict};
use super::submission::Submission;
use super::tracked::{Phase, SplitSides, Tracked};

impl Tracked {
    pub fn use_in_state(
        &mut self,
        rules: &StateRules,
        now: &Submission,
        current: CurrentState,
        needed: ResourceStates,
    ) -> Verdict {
        if (current.states, needed) == (ResourceStates::DEPTH_WRITE, ResourceStates::DEPTH_READ) {
            return Ok(());
        }
        // PRESENT has no bit for the check below to miss.
        let at_rest = || rules.after_execution(current, CommandListType::Direct);
        if needed == ResourceStates::PRESENT && !rules.can_hand_over(at_rest()) {
            return Err(Finding::WrongState { needed, actual: current.states }.after(self.cause));
        }
        let next = match rules.after_access(current, needed) {
            Some(next) => next,
            // What was only promoted is still in the layout COMMON, so a global barrier frees it.
            None => rules
                .after_access(CurrentState::COMMON, needed)
                .filter(|_| {
                    current.promoted && now.globals.order(self.used, self.unordered, needed)
                })
                .inspect(|_| self.unordered = ResourceStates::empty())
                .ok_or_else(|| {
                    Finding::WrongState { needed, actual: current.states }.after(self.cause)
                })?,
        };
        if next != current {
            (self.phase, self.changed) = (Phase::Legacy(next), now.step);
            self.cause = now.here(CauseKind::Promotion);
        }
        Ok(())
    }

    /// Even a faulty barrier takes effect, so that one mistake gives one report.
    pub fn apply_transition(
        &mut self,
        rules: &StateRules,
        now: &Submission,
        transition: Transition,
    ) -> Verdict {
        let verdict = self.check_transition(rules, now, transition);
        let Transition { before, after, flags, .. } = transition;
        let (state, split) = match flags {
            BarrierFlags::BEGIN_ONLY => (before, Some(SplitSides::Legacy([before, after]))),
            _ => (after, None),
        };
        self.finish_barrier(now, Phase::Legacy(CurrentState::explicit(state)), split);
        verdict
    }

    fn check_transition(
        &self,
        rules: &StateRules,
        now: &Submission,
        Transition { before, after, flags, .. }: Transition,
    ) -> Verdict {
        let sides = SplitSides::Legacy([before, after]);
        let ends = flags == BarrierFlags::END_ONLY;
        self.check_split(ends.then_some(sides))?;
        self.check_queue(rules, now)?;
        let current = match self.phase {
            Phase::Legacy(current) => current,
            Phase::Enhanced(open)
                if rules.is_simultaneous() || open.layout == BarrierLayout::Common =>
            {
                CurrentState::promoted(self.unordered)
            }
            Phase::Enhanced(open) => {
                let finding = Finding::LegacyBarrierInEnhancedLayout { actual: open.layout };
                return Err(finding.after(self.cause));
            }
        };
        if !rules.accepts_before(current, before) {
            let finding = Finding::WrongBeforeState { named: before, actual: current.states };
            return Err(finding.after(self.cause));
        }
        let advice = if ends { None } else { self.advice(rules, now, current.states, after) };
        advice.map_or(Ok(()), |finding| Err(finding.after(self.cause)))
    }

    /// What could be better about a legal transition out of the true state `from` (STATE-6).
    fn advice(
        &self,
        rules: &StateRules,
        now: &Submission,
        from: ResourceStates,
        to: ResourceStates,
    ) -> Option<Finding> {
        let latest_use = self.used.max(now.unseen_step);
        let entered_in_vain = now.contains(self.changed) && latest_use < self.changed;
        if to.contains(ResourceStates::GENERIC_READ_XBOX_ONE) {
            Some(Finding::GenericRead)
        } else if entered_in_vain && from.is_empty() {
            Some(Finding::NeedlessCommon)
        } else if entered_in_vain && from != to {
            Some(Finding::UnusedState { states: from })
        } else {
            // Promotion would have done the same, and either way the resource decays.
            let untouched = !now.contains(self.changed.max(latest_use));
            (rules.is_simultaneous() && untouched).then_some(Finding::BarrierDoesNothing)
        }
    }
}
