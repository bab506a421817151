//! The signals of one fence that are submitted and have not been applied.
//!
//! They are kept in runs, along which neither the point nor the value ever falls, so that each
//! question is a binary search per run. A fence that one queue counts up has one run. Only a rewind
//! or a queue that is not ordered after the others starts another.

use std::collections::VecDeque;

use douze_vk::SyncPoint;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub(super) struct Signal {
    /// Its place in the order of submission, among the signals of every fence.
    pub number: u64,
    pub at: SyncPoint,
    pub value: u64,
}

#[derive(Default)]
pub(super) struct PendingSignals {
    runs: SmallVec<[Run; 1]>,
}

type Run = VecDeque<Signal>;

/// How many of a run's signals have happened by `position`.
fn count_behind(run: &Run, position: SyncPoint) -> usize {
    run.partition_point(|signal| position.covers(signal.at))
}

impl PendingSignals {
    #[inline]
    pub fn count(&self) -> usize {
        self.runs.iter().map(Run::len).sum()
    }

    /// The point by which every one has happened.
    #[inline]
    pub fn horizon(&self) -> SyncPoint {
        self.runs.iter().filter_map(Run::back).fold(SyncPoint::START, |all, last| all | last.at)
    }

    #[inline]
    pub fn push(&mut self, signal @ Signal { at, value, .. }: Signal) {
        let follows = |last: &Signal| at.covers(last.at) && value >= last.value;
        match self.runs.iter_mut().find(|run| run.back().is_none_or(follows)) {
            Some(run) => run.push_back(signal),
            None => self.runs.push([signal].into()),
        }
    }

    /// Removes those that have happened by `complete`, and passes them to `apply`, oldest first.
    pub fn take_behind(&mut self, complete: SyncPoint, mut apply: impl FnMut(Signal)) {
        // The usual fence has nothing to merge, and keeps its memory.
        if let [run] = &mut self.runs[..] {
            while let Some(&signal) = run.front().filter(|first| complete.covers(first.at)) {
                run.pop_front();
                apply(signal);
            }
            return;
        }
        let taken = self.runs.iter_mut().flat_map(|run| run.drain(..count_behind(run, complete)));
        let mut taken: Vec<_> = taken.collect();
        taken.sort_by_key(|signal| signal.number);
        taken.into_iter().for_each(apply);
        self.runs.retain(|run| !run.is_empty());
    }

    /// The newest that has happened by `position`.
    pub fn last_behind(&self, position: SyncPoint) -> Option<&Signal> {
        let each = self.runs.iter().map(|run| run.get(count_behind(run, position).checked_sub(1)?));
        each.flatten().max_by_key(|signal| signal.number)
    }

    /// The oldest of at least `value`, leaving out those that have happened by `after`.
    #[inline]
    pub fn first_reaching(&self, value: u64, after: Option<SyncPoint>) -> Option<&Signal> {
        let is_passed = |signal: &Signal| {
            signal.value < value || after.is_some_and(|after| after.covers(signal.at))
        };
        let each = self.runs.iter().filter_map(|run| run.get(run.partition_point(is_passed)));
        each.min_by_key(|signal| signal.number)
    }
}
