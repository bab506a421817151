//! A value for each subresource, stored as runs of equal neighbours.
//!
//! Most resources are in one state throughout, and then this is one inline value, so a texture of
//! 24,576 subresources costs what a buffer does.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

#[derive(Debug, Clone, Copy, PartialEq)]
struct Run<T> {
    /// One past the last index. A run starts where the one before it ends.
    end: u32,
    value: T,
}

/// Never empty, and no two neighbouring runs are equal.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Runs<T>(SmallVec<[Run<T>; 1]>);

impl<T: Copy + PartialEq> Runs<T> {
    /// `value` for each of `count` subresources.
    pub fn new(count: u32, value: T) -> Self {
        Self(smallvec![Run { end: count, value }])
    }

    pub fn iter(&self) -> impl Iterator<Item = (Range<u32>, T)> {
        self.0
            .iter()
            .scan(0, |start, run| Some((std::mem::replace(start, run.end)..run.end, run.value)))
    }

    /// Lets `change` alter each run of equal values in `range`, which must be within the count.
    #[inline]
    pub fn update(&mut self, range: Range<u32>, mut change: impl FnMut(Range<u32>, &mut T)) {
        match &mut self.0[..] {
            [only] if range == (0..only.end) => change(range, &mut only.value),
            _ => self.update_part(range, change),
        }
    }

    fn update_part(&mut self, range: Range<u32>, mut change: impl FnMut(Range<u32>, &mut T)) {
        let (first, end) = (self.split_at(range.start), self.split_at(range.end));
        let mut start = range.start;
        for run in &mut self.0[first..end] {
            change(std::mem::replace(&mut start, run.end)..run.end, &mut run.value);
        }
        self.join(first.saturating_sub(1)..self.0.len().min(end + 1));
    }

    /// Makes a run start at `index`, and returns its position.
    fn split_at(&mut self, index: u32) -> usize {
        if index == 0 {
            return 0;
        }
        let position = self.0.partition_point(|run| run.end < index);
        let run = self.0[position];
        if run.end != index {
            self.0.insert(position, Run { end: index, ..run });
        }
        position + 1
    }

    /// Joins equal neighbours among the runs at `positions`.
    fn join(&mut self, positions: Range<usize>) {
        let mut last = positions.start;
        for position in positions.start + 1..positions.end {
            let run = self.0[position];
            last += usize::from(run.value != self.0[last].value);
            self.0[last] = run;
        }
        self.0.drain(last + 1..positions.end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_match_a_plain_array_and_stay_as_few_as_possible() {
        let mut rng = fastrand::Rng::with_seed(4);
        let (mut runs, mut model) = (Runs::new(24, 0), [0; 24]);
        for _ in 0..5000 {
            let (start, least) = (rng.u32(0..24), rng.u8(0..3));
            let range = start..rng.u32(start + 1..=24);
            let change = |value: u8| (value + 1).max(least) % 3;

            let mut visited = Vec::new();
            runs.update(range.clone(), |run, value| {
                visited.extend(run);
                *value = change(*value);
            });
            assert!(visited.into_iter().eq(range.clone()));
            range.for_each(|index| model[index as usize] = change(model[index as usize]));

            let fewest = model.chunk_by(u8::eq).map(|run| (run.len(), run[0]));
            assert!(runs.iter().map(|(run, value)| (run.len(), value)).eq(fewest));
        }
    }

    #[test]
    fn a_huge_array_in_one_state_is_one_inline_value() {
        let mut runs = Runs::new(2048 * 12, 0);
        let mut visits = 0;
        runs.update(0..2048 * 12, |_, value| (*value, visits) = (1, visits + 1));
        assert_eq!((visits, runs.0.spilled()), (1, false));
    }
}
