//! The debug layer's copy of a resource.

use std::ops::Range;

use douze_map::LayoutRule;
use douze_types::{CheckedDesc, ResourceStates, Runs, StateRules, SubresourceRange};

use super::aliasing::Placement;
use super::clock::Clock;
use super::event::{Access, Coverage, Part, Transition};
use super::races::{History, Race};
use super::regions::Regions;
use super::report::{Cause, CauseKind, Found, Site, Verdict};
use super::strides::Strides;
use super::submission::Step;
use super::touches::Footprint;
use super::tracked::{Phase, Tracked};

/// What the debug layer knows of one resource.
#[derive(Debug)]
pub(super) struct Shadow {
    pub desc: CheckedDesc,
    pub rules: StateRules,
    pub layouts: LayoutRule,
    pub placement: Option<Placement>,
    pub subresources: Runs<Tracked>,
    /// For a placed target: why each subresource holds no valid data, where it holds none.
    pub invalid: Option<Runs<Option<Cause>>>,
    /// The latest UAV barrier that named the resource. It matters only within its submission.
    pub uav_step: Step,
    pub history: History,
    /// The latest discard and its step, unless something has written the resource since.
    pub discarded: Option<(Cause, Step)>,
    pub strides: Strides,
    pub regions: Regions,
}

impl Shadow {
    pub fn new(
        desc: CheckedDesc,
        rules: StateRules,
        layouts: LayoutRule,
        placement: Option<Placement>,
        initial: Phase,
        created: Site,
    ) -> Self {
        let count = desc.subresource_count();
        let invalid = (placement.is_some() && desc.is_target())
            .then(|| Runs::new(count, Some(CauseKind::Creation.at(created))));
        let subresources = Runs::new(count, Tracked::new(initial, created));
        let history = History::default();
        let (discarded, strides, regions) = Default::default();
        Self {
            desc,
            rules,
            layouts,
            placement,
            subresources,
            invalid,
            uav_step: 0,
            history,
            discarded,
            strides,
            regions,
        }
    }

    /// The runs of subresource indices in `part`.
    pub fn indices(&self, part: Part) -> impl Iterator<Item = Range<u32>> + use<> {
        let range = match part {
            Part::Subresources(range) => range,
            Part::Bytes { .. } => self.desc.all_subresources(),
        };
        self.desc.index_runs(range)
    }

    /// The positions of `history` that `access` is certain enough to touch, and what it does there.
    pub fn footprints(&self, access: Access) -> impl Iterator<Item = Footprint> + use<> {
        // Queues share an ordinary texture by the subresource, whatever texels they touch.
        let coverage = if self.rules.is_simultaneous() { access.coverage } else { Coverage::All };
        let bytes = match (access.part, coverage) {
            (Part::Bytes { start, end }, Coverage::Start(size)) => {
                Some(start..end.min(start + size))
            }
            (Part::Bytes { start, end }, _) => Some(start..end),
            (Part::Subresources(_), _) => self.desc.is_buffer().then_some(0..self.desc.width),
        };
        let known = self.indices(access.part).filter(move |_| coverage != Coverage::Unknown);
        known.map(move |indices| {
            let positions = bytes.clone().unwrap_or(indices.start.into()..indices.end.into());
            Footprint { positions, writes: access.writes, coverage }
        })
    }

    /// A use that may run at the same time as `access`, and the subresource if this is a texture.
    #[inline]
    pub fn race(&mut self, known: &Clock, access: Access) -> Option<(Option<u32>, Race)> {
        if self.history.has_finished(known) {
            return None;
        }
        let mut footprints = self.footprints(access);
        let race = footprints.find_map(|new| self.history.race(known, &new))?;
        Some(((!self.desc.is_buffer()).then_some(race.position as u32), race))
    }

    /// Like [`race`](Self::race), if every subresource of `access` has one.
    pub fn race_throughout(
        &mut self,
        known: &Clock,
        access: Access,
    ) -> Option<(Option<u32>, Race)> {
        let indices = self.indices(access.part);
        let first = self.race(known, access)?;
        let races = |index| {
            let part = self.desc.subresource_range(index).map(Part::Subresources);
            part.is_ok_and(|part| self.race(known, Access { part, ..access }).is_some())
        };
        indices.flatten().all(races).then_some(first)
    }

    pub fn range_of(&self, transition: Transition) -> SubresourceRange {
        let range = self.desc.subresource_range(transition.subresource);
        range.unwrap_or_else(|_| self.desc.all_subresources())
    }

    /// A barrier on `range`, as an access: it may rewrite a texture that has a layout to change.
    pub fn barrier_access(&self, range: SubresourceRange) -> Option<Access> {
        let access = Access::subresources(ResourceStates::COMMON, range);
        (!self.rules.is_simultaneous()).then_some(Access { writes: true, ..access })
    }
}

/// Calls `step` on each run of subresources in `indices`, and hands each finding to `sort`, which
/// decides whether it ends the submission.
#[inline]
pub(super) fn each_run<V: Copy + PartialEq, E>(
    map: &mut Runs<V>,
    mut indices: impl Iterator<Item = Range<u32>>,
    mut step: impl FnMut(Range<u32>, &mut V) -> Verdict,
    mut sort: impl FnMut(u32, Found) -> Result<(), E>,
) -> Result<(), E> {
    indices.try_for_each(|run| {
        map.try_update(run, |run, value| {
            step(run.clone(), value).or_else(|found| sort(run.start, found))
        })
    })
}
