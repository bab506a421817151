//! The state of one subresource, and what uses and the end of a submission do to it.
//!
//! A subresource is governed either by a legacy state or by the layout of an enhanced barrier, and
//! passes between the two in COMMON. This module holds what both share: split barriers, the latest
//! use, and decay. `legacy` and `enhanced` hold the rules of each. Every change records the call
//! that made it, so that a report can name the earlier call as well as the faulty one.

use douze_map::LayoutRule;
use douze_types::{
    BarrierAccess, BarrierLayout, BarrierSync, CommandListType, CurrentState, EnhancedState,
    ResourceStates, StateRules,
};

use super::finding::Finding;
use super::report::{Cause, CauseKind, Site, Verdict};
use super::submission::{Step, Submission};

/// All that is remembered about the state of one subresource.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Tracked {
    pub phase: Phase,
    /// The call that set the current state or layout, and its step.
    pub cause: Cause,
    pub changed: Step,
    /// The latest use, and when.
    pub last_use: Cause,
    pub used: Step,
    /// The latest use that wrote.
    pub written: Step,
    /// The uses in this submission that no barrier of its own has followed.
    pub unordered: ResourceStates,
    pub split: Option<Split>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Legacy(CurrentState),
    /// The after side of the latest enhanced barrier.
    Enhanced(EnhancedState),
}

/// A split barrier that has begun and not ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Split {
    pub sides: SplitSides,
    /// The subresource has decayed since, so the barrier may end but need not.
    pub lapsed: bool,
}

/// What the end of a split barrier must repeat.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum SplitSides {
    Legacy([ResourceStates; 2]),
    Enhanced([(BarrierAccess, BarrierLayout); 2]),
}

impl Split {
    /// The two sides, in legacy terms.
    pub fn states(self) -> [ResourceStates; 2] {
        match self.sides {
            SplitSides::Legacy(states) => states,
            SplitSides::Enhanced(sides) => sides.map(|(access, _)| access.states()),
        }
    }
}

impl Phase {
    pub const COMMON: Self = Self::Legacy(CurrentState::COMMON);

    /// In `layout`, with every use that it allows open.
    pub const fn resting_in(layout: BarrierLayout) -> Self {
        Self::Enhanced(
            EnhancedState::new(BarrierSync::ALL, BarrierAccess::COMMON).with_layout(layout),
        )
    }
}

impl Tracked {
    pub fn new(phase: Phase, created: Site) -> Self {
        let (cause, unordered) = (CauseKind::Creation.at(created), ResourceStates::empty());
        Self {
            phase,
            cause,
            changed: 0,
            last_use: cause,
            used: 0,
            written: 0,
            unordered,
            split: None,
        }
    }

    /// The split barrier that must end before anything else happens.
    pub fn open_split(&self) -> Option<Split> {
        self.split.filter(|split| !split.lapsed)
    }

    pub fn apply_use(
        &mut self,
        rules: &StateRules,
        now: &Submission,
        needed: ResourceStates,
        writes: bool,
    ) -> Verdict {
        if let Some([before, after]) = self.open_split().map(Split::states) {
            return Err(Finding::UsedDuringSplit { before, after }.after(self.cause));
        }
        self.check_queue(rules, now)?;
        // A writable depth buffer can be tested too.
        let needed = match self.unordered.contains(ResourceStates::DEPTH_WRITE) {
            true if needed == ResourceStates::DEPTH_READ => ResourceStates::DEPTH_WRITE,
            _ => needed,
        };
        match self.phase {
            Phase::Legacy(current) => self.use_in_state(rules, now, current, needed)?,
            Phase::Enhanced(open) => self.use_in_layout(rules, now, open, needed)?,
        }
        if needed == ResourceStates::DEPTH_WRITE {
            self.unordered -= ResourceStates::DEPTH_READ;
        }
        self.note_use(now, needed, writes);
        Ok(())
    }

    pub fn note_use(&mut self, now: &Submission, needed: ResourceStates, writes: bool) {
        self.unordered |= needed;
        self.written = if writes { now.step } else { self.written };
        (self.last_use, self.used) = (now.here(CauseKind::Use), now.step);
    }

    /// Whether no legacy barrier has given a buffer one state to stay in.
    pub fn is_open_to_any_use(&self) -> bool {
        self.open_split().is_none()
            && !matches!(self.phase, Phase::Legacy(current) if !current.promoted)
    }

    /// The state or layout, if it rules out a use as `needed` whatever else the submission did.
    pub fn forbidding(&self, rules: &StateRules, needed: ResourceStates) -> Option<String> {
        match self.phase {
            _ if self.open_split().is_some() => Some("a split barrier".to_owned()),
            Phase::Legacy(current) => {
                let allows = current.promoted || rules.after_access(current, needed).is_some();
                (!allows).then(|| current.states.to_string())
            }
            Phase::Enhanced(open) => {
                let allows = rules.access_in_layout(open.layout).contains(needed.accesses());
                (!allows).then(|| format!("the layout {}", open.layout))
            }
        }
    }

    /// Checks that the image is in the Vulkan layout of `named`. Only the policy `PerState` can fail
    /// this, for under it neither promotion nor a wider state serves a use.
    #[inline]
    pub fn check_image_layout(&self, layouts: LayoutRule, named: ResourceStates) -> Verdict {
        if !layouts.is_per_state() {
            return Ok(());
        }
        let actual = match self.phase {
            Phase::Legacy(current) if current.promoted => layouts.layout(ResourceStates::COMMON, 0),
            Phase::Legacy(current) => layouts.layout(current.states, 0),
            Phase::Enhanced(open) => layouts.enhanced_layout(open.layout, 0),
        };
        match actual == layouts.layout(named, 0) {
            true => Ok(()),
            false => Err(Finding::ImplicitStateUnderPerState { named }.after(self.cause)),
        }
    }

    /// Checks that the subresource reached a COPY queue in COMMON.
    pub fn check_queue(&self, rules: &StateRules, now: &Submission) -> Verdict {
        match (now.queue_type, self.phase) {
            (CommandListType::Copy, Phase::Legacy(current))
                if !now.contains(self.changed) && !rules.can_hand_over(current) =>
            {
                Err(Finding::NotCommonOnCopyQueue { actual: current.states }.after(self.cause))
            }
            _ => Ok(()),
        }
    }

    pub fn check_cpu_access(&self, rules: &StateRules) -> Verdict {
        let finding = match (self.open_split().map(Split::states), self.phase) {
            (Some([before, after]), _) => Finding::UsedDuringSplit { before, after },
            (_, Phase::Legacy(current)) if !rules.can_hand_over(current) => {
                Finding::NotCommonForCpu { actual: current.states }
            }
            (_, Phase::Enhanced(open)) if open.layout != BarrierLayout::Common => {
                Finding::LayoutNotCommonForCpu { actual: open.layout }
            }
            _ => return Ok(()),
        };
        Err(finding.after(self.cause))
    }

    /// Enters the state that a barrier leaves.
    pub fn finish_barrier(&mut self, now: &Submission, phase: Phase, split: Option<SplitSides>) {
        (self.phase, self.cause, self.changed) = (phase, now.here(CauseKind::Barrier), now.step);
        self.unordered = ResourceStates::empty();
        self.split = split.map(|sides| Split { sides, lapsed: false });
    }

    /// Checks that a barrier ends the open split barrier if there is one, and only then. `ends`
    /// has its sides if it is the second half of one.
    pub fn check_split(&self, ends: Option<SplitSides>) -> Verdict {
        let finding = match (self.split, ends) {
            (None | Some(Split { lapsed: true, .. }), None) => return Ok(()),
            (Some(split), Some(sides)) if split.sides == sides => return Ok(()),
            (None, Some(_)) => Finding::SplitNeverBegun,
            (Some(split), _) => match (split.states(), ends) {
                ([before, after], None) => Finding::SplitLeftOpen { before, after },
                ([before, after], Some(_)) => Finding::SplitMismatched { before, after },
            },
        };
        Err(finding.after(self.cause))
    }

    /// Whether this submission has used the subresource or changed its phase.
    pub fn is_touched(&self, now: &Submission) -> bool {
        now.contains(self.changed.max(self.used))
    }

    /// Decays, where the rules say so, once every list of the submission has been replayed.
    pub fn end_submission(&mut self, rules: &StateRules, now: &Submission) -> Verdict {
        if !self.is_touched(now) {
            return Ok(());
        }
        let verdict = self.decay(rules, now);
        // With the steps forgotten, subresources that reached one state by one call are one run.
        let (cause, last_use) = (self.cause, self.cause);
        *self =
            Self { cause, last_use, split: self.split, ..Self::new(self.phase, cause.location) };
        verdict
    }

    fn decay(&mut self, rules: &StateRules, now: &Submission) -> Verdict {
        let rested = match self.phase {
            Phase::Legacy(current) => Phase::Legacy(rules.after_execution(current, now.queue_type)),
            Phase::Enhanced(_) if rules.is_simultaneous() => Phase::COMMON,
            Phase::Enhanced(open) => {
                self.phase = Phase::resting_in(open.layout);
                return Ok(());
            }
        };
        let begun = self.cause;
        if rested != self.phase {
            (self.phase, self.cause) = (rested, now.here(CauseKind::Decay));
        }
        let always_decays = rules.is_simultaneous() || now.queue_type == CommandListType::Copy;
        match self.open_split() {
            Some(split) if always_decays => {
                self.split = Some(Split { lapsed: true, ..split });
                let [before, after] = split.states();
                Err(Finding::SplitNeverEnded { before, after }.after(begun))
            }
            _ => Ok(()),
        }
    }
}
