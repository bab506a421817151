//! A value for every position of a range, stored as runs of equal values.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

/// Maps `0..len` to values. Its cost follows the number of runs and not `len`, so a texture whose
/// subresources agree costs what a buffer does.
#[derive(Debug, Clone)]
pub(super) struct RunMap<V> {
    /// The start and the value of each run, in order. The first starts at 0.
    runs: SmallVec<[(u64, V); 1]>,
    len: u64,
}

impl<V: Copy + PartialEq> RunMap<V> {
    pub fn new(len: u64, value: V) -> Self {
        Self { runs: smallvec![(0, value)], len }
    }

    pub fn all(&self) -> Range<u64> {
        0..self.len
    }

    /// The first position and the value of each run within `range`.
    pub fn get(&self, range: Range<u64>) -> impl Iterator<Item = (u64, &V)> {
        let runs = self.runs[self.run_at(range.start)..].iter();
        runs.map(move |(start, value)| (range.start.max(*start), value))
            .take_while(move |(start, _)| *start < range.end)
    }

    /// Calls `change` with the first position and the value of each run within `range`, until it
    /// fails.
    #[inline]
    pub fn try_update<E>(
        &mut self,
        range: Range<u64>,
        mut change: impl FnMut(u64, &mut V) -> Result<(), E>,
    ) -> Result<(), E> {
        if let ([(_, only)], true) = (&mut self.runs[..], range == (0..self.len)) {
            return change(0, only);
        }
        if range.is_empty() {
            return Ok(());
        }
        let (first, end) = (self.split_at(range.start), self.split_at(range.end));
        let mut runs = self.runs[first..end].iter_mut();
        let result = runs.try_for_each(|(start, value)| change(*start, value));
        self.join(first.saturating_sub(1)..self.runs.len().min(end + 1));
        result
    }

    #[inline]
    pub fn update(&mut self, range: Range<u64>, mut change: impl FnMut(&mut V)) {
        let Ok(()) = self.try_update::<std::convert::Infallible>(range, |_, value| {
            change(value);
            Ok(())
        });
    }

    #[inline]
    pub fn set(&mut self, range: Range<u64>, value: V) {
        self.update(range, |old| *old = value);
    }

    fn run_at(&self, position: u64) -> usize {
        self.runs.partition_point(|(start, _)| *start <= position) - 1
    }

    /// Makes a run start at `position`, and returns its index.
    fn split_at(&mut self, position: u64) -> usize {
        if position >= self.len {
            return self.runs.len();
        }
        let index = self.run_at(position);
        let (start, value) = self.runs[index];
        if start == position {
            return index;
        }
        self.runs.insert(index + 1, (position, value));
        index + 1
    }

    /// Merges equal neighbours among the runs at `indices`.
    fn join(&mut self, indices: Range<usize>) {
        let mut kept = indices.start;
        for index in indices.start + 1..indices.end {
            if self.runs[index].1 != self.runs[kept].1 {
                kept += 1;
                self.runs[kept] = self.runs[index];
            }
        }
        self.runs.drain(kept + 1..indices.end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_an_array_and_keeps_the_fewest_runs() {
        let mut random = fastrand::Rng::with_seed(4);
        let (mut map, mut array) = (RunMap::new(24, 0), [0; 24]);
        for _ in 0..2000 {
            let (start, value) = (random.usize(0..=24), random.u8(0..3));
            let end = random.usize(start..=24);
            map.set(start as u64..end as u64, value);
            array[start..end].fill(value);

            let values = (0..24).flat_map(|at| map.get(at..at + 1).map(|(_, value)| *value));
            assert_eq!(values.collect::<Vec<_>>(), array);
            assert_eq!(map.runs.len(), array.chunk_by(|a, b| a == b).count());
        }
    }
}
