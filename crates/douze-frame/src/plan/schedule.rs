//! Works out when each transient lives, and the barriers around each pass.
//!
//! A transient rests in one state outside its lifetime and returns to it after its last pass. So a
//! pass's barriers depend on the frame alone: passes can be recorded on any thread, and a frame
//! that is never submitted leaves nothing out of step.

use std::ops::Range;

use douze::{CheckedDesc, CommandListType, HeapType, ResourceFlags, ResourceStates, StateRules};
use douze_types::Runs;

use super::frame::{Frame, Import, Pass, Transient, Use};
use crate::subresources::barrier_indices;
use crate::{PlanError, UseFault};

const UAV: ResourceStates = ResourceStates::UNORDERED_ACCESS;

/// One command that a plan records around a pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    /// An aliasing barrier that hands the memory to this transient.
    Activate(Transient),
    /// Initialises a texture that has just been activated.
    Discard(Transient),
    /// A transition barrier.
    Transition {
        /// The resource.
        transient: Transient,
        /// An index, or `ALL_SUBRESOURCES`.
        subresource: u32,
        /// The state that it leaves.
        before: ResourceStates,
        /// The state that it enters.
        after: ResourceStates,
    },
    /// A UAV barrier.
    Uav(Transient),
}

/// The passes in which a transient holds its memory, and its state outside them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lifetime {
    pub first: Pass,
    pub last: Pass,
    pub resting: ResourceStates,
    is_imported: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Schedule {
    steps: Vec<Step>,
    /// Where the steps before and after each pass end: two entries a pass.
    ends: Vec<usize>,
}

impl Schedule {
    pub fn before(&self, pass: Pass) -> Option<&[Step]> {
        self.slot(2 * pass.0)
    }

    pub fn after(&self, pass: Pass) -> Option<&[Step]> {
        self.slot(2 * pass.0 + 1)
    }

    fn slot(&self, slot: usize) -> Option<&[Step]> {
        let end = *self.ends.get(slot)?;
        let start = slot.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        Some(&self.steps[start..end])
    }
}

/// The lifetime of each transient that some pass uses. Checks each use by itself.
pub(super) fn lifetimes(
    frame: &Frame,
    descs: &[CheckedDesc],
) -> Result<Vec<Option<Lifetime>>, PlanError> {
    let mut lifetimes = vec![None; descs.len()];
    for (pass, (name, uses)) in frame.passes.iter().enumerate() {
        let pass = Pass(pass);
        for used in &frame.uses[uses.clone()] {
            let index = used.part.transient.0;
            let foreign = || PlanError::ForeignTransient { pass: name.to_string() };
            let desc = descs.get(index).ok_or_else(foreign)?;
            let import = frame.transients[index].import;
            check_use(used, desc, import).map_err(|fault| use_error(frame, pass, used, fault))?;

            let resting = import.map_or(resting_state(desc, used.states), |import| import.state);
            let unborn =
                Lifetime { first: pass, last: pass, resting, is_imported: import.is_some() };
            lifetimes[index].get_or_insert(unborn).last = pass;
        }
    }
    Ok(lifetimes)
}

fn check_use(
    &Use { states, writes, .. }: &Use,
    desc: &CheckedDesc,
    import: Option<Import>,
) -> Result<(), UseFault> {
    let rules = match import {
        Some(Import { rules, state, .. }) => {
            state.check().and(state.check_flags(desc.flags)).map(|()| rules)?
        }
        None => StateRules::new(desc, &HeapType::Default.into(), ResourceStates::COMMON)?,
    };
    if writes && !states.is_write() {
        return Err(UseFault::NotAWriteState { states });
    }
    if !writes && (states.is_empty() || (states.is_write() && states != UAV)) {
        return Err(UseFault::NotAReadState { states });
    }
    let (list, common) = (CommandListType::Direct, ResourceStates::COMMON);
    let needs_none = rules.is_fixed() && rules.initial_state().contains(states);
    if !needs_none && !rules.allows_transition(list, common, states) {
        rules.check_transition(list, common.into(), states.into(), Default::default())?;
    }
    Ok(())
}

/// A target rests in the state that its discard needs (PLACE-8), and the rest in that of their
/// first use, which then takes no transition.
fn resting_state(desc: &CheckedDesc, first_use: ResourceStates) -> ResourceStates {
    if !desc.is_target() {
        first_use
    } else if desc.flags.contains(ResourceFlags::ALLOW_DEPTH_STENCIL) {
        ResourceStates::DEPTH_WRITE
    } else {
        ResourceStates::RENDER_TARGET
    }
}

fn use_error(frame: &Frame, pass: Pass, used: &Use, fault: UseFault) -> PlanError {
    let transient = frame.transients[used.part.transient.0].name.to_string();
    PlanError::Use { pass: frame.passes[pass.0].0.to_string(), transient, fault }
}

/// A stretch of passes that some subresources spend in one state, as an index into the
/// scheduler's `phases`. Later reads widen that state, so that a series of reads takes one barrier.
type Phase = usize;

/// What has happened to a subresource so far.
#[derive(Debug, Clone, Copy, PartialEq)]
struct History {
    phase: Phase,
    written: bool,
    /// The latest pass to use it, the states that it used, and whether it wrote.
    latest: Option<(Pass, ResourceStates, bool)>,
}

/// Where a step goes among those of its pass. Discards are work, and so end a batch of barriers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Barriers,
    Discards,
    AfterDiscards,
    AfterPass,
}

/// A step whose states may still widen.
enum DraftStep {
    Ready(Step),
    Transition { transient: Transient, run: Range<u32>, from: Phase, to: Phase },
}

impl DraftStep {
    /// Merges `next` into this if it is the same transition of the following subresources.
    fn absorb(&mut self, next: &Self, phases: &[ResourceStates]) -> bool {
        if let Self::Transition { transient, run, from, to } = self
            && let Self::Transition { transient: other, run: more, from: from2, to: to2 } = next
            && (*transient, run.end) == (*other, more.start)
            && (phases[*from], phases[*to]) == (phases[*from2], phases[*to2])
        {
            run.end = more.end;
            return true;
        }
        false
    }
}

struct TransientState {
    lifetime: Lifetime,
    resting: Phase,
    histories: Runs<History>,
    uav_barrier: Option<Pass>,
}

struct Scheduler<'a> {
    descs: &'a [CheckedDesc],
    phases: Vec<ResourceStates>,
    drafts: Vec<(Pass, Stage, DraftStep)>,
}

pub(super) fn schedule(
    frame: &Frame,
    descs: &[CheckedDesc],
    lifetimes: &[Option<Lifetime>],
) -> Result<Schedule, PlanError> {
    let mut scheduler = Scheduler { descs, phases: Vec::new(), drafts: Vec::new() };
    let begin = |(index, lifetime): (usize, &Option<Lifetime>)| {
        lifetime.map(|lifetime| scheduler.begin(Transient(index), lifetime))
    };
    let mut lives: Vec<_> = lifetimes.iter().enumerate().map(begin).collect();

    for (pass, (_, uses)) in frame.passes.iter().enumerate() {
        let uses = &frame.uses[uses.clone()];
        // Writes go first, so that the order of a pass's declarations does not matter.
        let (writes, reads) = (uses.iter().filter(|u| u.writes), uses.iter().filter(|u| !u.writes));
        for used in writes.chain(reads) {
            if let Some(life) = &mut lives[used.part.transient.0] {
                let applied = scheduler.apply(Pass(pass), used, life);
                applied.map_err(|fault| use_error(frame, Pass(pass), used, fault))?;
            }
        }
    }
    for (index, life) in lives.iter().enumerate() {
        life.iter().for_each(|life| scheduler.end(Transient(index), life));
    }
    Ok(scheduler.finish(frame.passes.len()))
}

impl Scheduler<'_> {
    fn new_phase(&mut self, states: ResourceStates) -> Phase {
        self.phases.push(states);
        self.phases.len() - 1
    }

    fn begin(&mut self, transient: Transient, lifetime: Lifetime) -> TransientState {
        let (desc, pass) = (&self.descs[transient.0], lifetime.first);
        if !lifetime.is_imported {
            self.drafts.push((pass, Stage::Barriers, DraftStep::Ready(Step::Activate(transient))));
            if !desc.is_buffer() {
                self.drafts.push((
                    pass,
                    Stage::Discards,
                    DraftStep::Ready(Step::Discard(transient)),
                ));
            }
        }
        let resting = self.new_phase(lifetime.resting);
        let unused = History { phase: resting, written: lifetime.is_imported, latest: None };
        let histories = Runs::new(desc.subresource_count(), unused);
        TransientState { lifetime, resting, histories, uav_barrier: None }
    }

    fn apply(&mut self, pass: Pass, used: &Use, life: &mut TransientState) -> Result<(), UseFault> {
        let &Use { part, states, writes } = used;
        let (transient, descs, entered) = (part.transient, self.descs, self.new_phase(states));
        let stage =
            if life.lifetime.first == pass { Stage::AfterDiscards } else { Stage::Barriers };
        let mut fault = None;

        let mut apply_to = |run: Range<u32>, history: &mut History| {
            let (earlier, same_pass) = match history.latest {
                Some((latest, first, wrote)) if latest == pass => (None, Some((first, wrote))),
                latest => (latest, None),
            };
            let (first, wrote) = same_pass.unwrap_or_default();
            let subresource = run.start;
            if !(first | states).is_legal() {
                fault.get_or_insert(UseFault::ConflictingStates {
                    subresource,
                    first,
                    second: states,
                });
            } else if !writes && !history.written {
                fault.get_or_insert(UseFault::ReadBeforeWrite { subresource });
            }

            let current = self.phases[history.phase];
            let both_read = current.is_read_only() && states.is_read_only();
            // An import's first state is the program's to choose, so reads cannot widen it. Work
            // before the frame may have written it.
            let is_as_imported = life.lifetime.is_imported && history.phase == life.resting;
            let may_race = earlier
                .map_or(is_as_imported && same_pass.is_none(), |(.., wrote)| wrote || writes);
            if both_read && (current.contains(states) || !is_as_imported) {
                self.phases[history.phase] |= states;
            } else if current != states {
                if both_read {
                    self.phases[entered] |= current;
                }
                let from = std::mem::replace(&mut history.phase, entered);
                self.drafts.push((
                    pass,
                    stage,
                    DraftStep::Transition { transient, run, from, to: entered },
                ));
            } else if states == UAV && may_race && life.uav_barrier.replace(pass) != Some(pass) {
                self.drafts.push((pass, stage, DraftStep::Ready(Step::Uav(transient))));
            }
            history.written |= writes;
            history.latest = Some((pass, first | states, wrote || writes));
        };
        let desc = &descs[transient.0];
        part.subresources.for_each_run(desc, |run| life.histories.update(run, &mut apply_to))?;
        fault.map_or(Ok(()), Err)
    }

    fn end(&mut self, transient: Transient, life: &TransientState) {
        for (run, History { phase: from, .. }) in life.histories.iter() {
            let draft = DraftStep::Transition { transient, run, from, to: life.resting };
            self.drafts.push((life.lifetime.last, Stage::AfterPass, draft));
        }
    }

    fn finish(self, passes: usize) -> Schedule {
        let Self { descs, phases, mut drafts } = self;
        drafts.sort_by_key(|&(pass, stage, _)| (pass, stage));
        drafts.dedup_by(|(pass, stage, next), (kept_pass, kept_stage, kept)| {
            (pass, stage) == (kept_pass, kept_stage) && kept.absorb(next, &phases)
        });

        let (mut steps, mut ends) = (Vec::with_capacity(drafts.len()), Vec::new());
        for (pass, stage, draft) in drafts {
            ends.resize(2 * pass.0 + usize::from(stage == Stage::AfterPass), steps.len());
            match draft {
                DraftStep::Ready(step) => steps.push(step),
                DraftStep::Transition { from, to, .. } if phases[from] == phases[to] => {}
                DraftStep::Transition { transient, run, from, to } => {
                    let (before, after) = (phases[from], phases[to]);
                    for subresource in barrier_indices(run, descs[transient.0].subresource_count())
                    {
                        steps.push(Step::Transition { transient, subresource, before, after });
                    }
                }
            }
        }
        ends.resize(2 * passes, steps.len());
        Schedule { steps, ends }
    }
}
