//! Which uses an enhanced barrier orders, and which the global barriers of a submission do together.

use douze_types::{BarrierAccess, BarrierSync, EnhancedState, ResourceStates};
use rustc_hash::FxHashMap;

use super::submission::Step;

/// The barriers so far that name no resource. A program repeats a few of them many times, so a
/// question looks at each distinct side once.
#[derive(Debug, Default)]
pub(super) struct GlobalBarriers {
    /// Every step at which each before side came, in order.
    befores: FxHashMap<EnhancedState, Vec<Step>>,
    /// The latest step at which each after side came.
    afters: FxHashMap<EnhancedState, Step>,
}

impl GlobalBarriers {
    pub fn push(&mut self, step: Step, before: EnhancedState, after: EnhancedState) {
        self.befores.entry(before).or_default().push(step);
        self.afters.insert(after, step);
    }

    /// The first barrier after `step` that waits for uses as `earlier`.
    pub fn first_waiting(&self, step: Step, earlier: ResourceStates) -> Option<Step> {
        let firsts = self.befores.iter().filter_map(|(&before, steps)| {
            let first = *steps.get(steps.partition_point(|&at| at <= step))?;
            left_running(before, earlier).is_empty().then_some(first)
        });
        firsts.min()
    }

    /// Whether they order a use as `needed` after those made as `earlier` up to `step`: one waits
    /// for those, and it or a later one holds this back.
    pub fn order(&self, step: Step, earlier: ResourceStates, needed: ResourceStates) -> bool {
        self.first_waiting(step, earlier).is_some_and(|first| {
            self.afters.iter().any(|(&after, &latest)| latest >= first && holds_back(after, needed))
        })
    }
}

/// The uses among `earlier` that the before side of a barrier does not wait for. A read needs only
/// its work named; a write needs its access too.
pub(super) fn left_running(before: EnhancedState, earlier: ResourceStates) -> ResourceStates {
    let waited_for = |state: ResourceStates| {
        names_work(before, state) && (!state.is_write() || names_access(before, state))
    };
    earlier.iter().filter(|state| !waited_for(*state)).collect()
}

/// Whether the after side of a barrier holds back a use as `needed`.
pub(super) fn holds_back(after: EnhancedState, needed: ResourceStates) -> bool {
    needed.iter().all(|state| names_work(after, state) && names_access(after, state))
}

fn names_work(side: EnhancedState, state: ResourceStates) -> bool {
    // Builds, copies and every shader stage use acceleration structures, as they do UAVs.
    let is_structure = state == ResourceStates::RAYTRACING_ACCELERATION_STRUCTURE;
    let work = if is_structure { EnhancedState::UAV_BARRIER } else { state.to_enhanced() };
    let builds = side.sync.contains(BarrierSync::BUILD_RAYTRACING_ACCELERATION_STRUCTURE);
    side.sync.intersects(BarrierSync::ALL | BarrierSync::SPLIT)
        || (builds && state == ResourceStates::NON_PIXEL_SHADER_RESOURCE)
        || side.sync.expanded().intersects(work.sync.expanded())
}

fn names_access(side: EnhancedState, state: ResourceStates) -> bool {
    let tests_depth = side.access.contains(BarrierAccess::DEPTH_STENCIL_WRITE);
    side.access == BarrierAccess::COMMON
        || side.access.intersects(state.accesses())
        || (tests_depth && state == ResourceStates::DEPTH_READ)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn global_barriers_order_what_a_scan_of_all_of_them_does() {
        let states = [
            ResourceStates::COMMON,
            ResourceStates::COPY_DEST,
            ResourceStates::COPY_SOURCE,
            ResourceStates::RENDER_TARGET,
            ResourceStates::UNORDERED_ACCESS,
            ResourceStates::INDEX_BUFFER | ResourceStates::PIXEL_SHADER_RESOURCE,
        ];
        let mut random = fastrand::Rng::with_seed(6);
        let mut state = || states[random.usize(..states.len())];
        for _ in 0..30 {
            let (mut globals, mut all) = (GlobalBarriers::default(), Vec::new());
            for now in (2..40).step_by(2) {
                let (before, after) = (state().to_enhanced(), state().to_enhanced());
                globals.push(now, before, after);
                all.push((now, before, after));
                for step in 0..=now {
                    let (earlier, needed) = (state(), state());
                    let mut waiting = all.iter().skip_while(|&&(at, before, _)| {
                        at <= step || !left_running(before, earlier).is_empty()
                    });
                    let first = waiting.clone().next().map(|&(at, ..)| at);
                    assert_eq!(globals.first_waiting(step, earlier), first);
                    let is_ordered = waiting.any(|&(.., after)| holds_back(after, needed));
                    assert_eq!(globals.order(step, earlier, needed), is_ordered);
                }
            }
        }
    }
}
