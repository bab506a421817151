//! A value for each subresource or byte, stored as runs of equal neighbours.

mod store;

use std::convert::Infallible;
use std::ops::Range;

use smallvec::smallvec;

use store::{Chunk, Run, Store};

/// A value for each index from 0, for tracking the states of subresources or the uses of bytes.
///
/// Most resources are in one state throughout, and then this is one inline value, so a texture of
/// 24,576 subresources costs what a buffer does. Among many runs, reading or changing one
/// takes logarithmic time.
#[derive(Debug, Clone)]
pub struct Runs<T, I = u32>(
    /// Never empty, and no two neighbouring runs are equal.
    Store<T, I>,
);

impl<T: Copy + PartialEq, I: Copy + Ord + Default> PartialEq for Runs<T, I> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Store::Few(these), Store::Few(those)) => these == those,
            // Equal runs may be cut into different chunks.
            _ => self.iter().eq(other.iter()),
        }
    }
}

impl<T: Copy + PartialEq, I: Copy + Ord + Default> Runs<T, I> {
    /// `value` for each of `count` indices.
    pub fn new(count: I, value: T) -> Self {
        Self(Store::Few(smallvec![Run { end: count, value }]))
    }

    /// Every index.
    #[inline]
    pub fn all(&self) -> Range<I> {
        I::default()..self.0.end()
    }

    /// Each run of equal values.
    pub fn iter(&self) -> impl Iterator<Item = (Range<I>, T)> {
        self.within(self.all())
    }

    /// Each run of equal values, cut to `range`.
    #[inline]
    pub fn within(&self, range: Range<I>) -> impl Iterator<Item = (Range<I>, T)> {
        self.0.runs_from(range.start).scan(range.start, move |start, run| {
            let indices = std::mem::replace(start, run.end)..run.end.min(range.end);
            (!indices.is_empty()).then_some((indices, run.value))
        })
    }

    /// Gives each index of `range` this value.
    #[inline]
    pub fn set(&mut self, range: Range<I>, value: T) {
        self.update(range, |_, old| *old = value);
    }

    /// Lets `change` alter each run of equal values, cut to `range`.
    #[inline]
    pub fn update(&mut self, range: Range<I>, mut change: impl FnMut(Range<I>, &mut T)) {
        let Ok(()) = self.try_update::<Infallible>(range, |run, value| {
            change(run, value);
            Ok(())
        });
    }

    /// Like [`update`](Self::update), and stops at the first error.
    #[inline]
    pub fn try_update<E>(
        &mut self,
        range: Range<I>,
        mut change: impl FnMut(Range<I>, &mut T) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Store::Few(runs) = &mut self.0
            && let [only] = &mut runs[..]
            && range == (I::default()..only.end)
        {
            return change(range, &mut only.value);
        }
        self.update_part(range.start..range.end.min(self.0.end()), change)
    }

    fn update_part<E>(
        &mut self,
        range: Range<I>,
        mut change: impl FnMut(Range<I>, &mut T) -> Result<(), E>,
    ) -> Result<(), E> {
        if range.is_empty() {
            return Ok(());
        }
        self.0.edit(range.clone(), |runs| {
            let (first, end) = (Self::split_at(runs, range.start), Self::split_at(runs, range.end));
            let mut start = range.start;
            let result = runs[first..end].iter_mut().try_for_each(|run| {
                change(std::mem::replace(&mut start, run.end)..run.end, &mut run.value)
            });
            Self::join(runs, first.saturating_sub(1)..runs.len().min(end + 1));
            result
        })
    }

    /// Makes a run start at `index`, and returns its position.
    fn split_at(runs: &mut Chunk<T, I>, index: I) -> usize {
        if index == I::default() {
            return 0;
        }
        let position = runs.partition_point(|run| run.end < index);
        let run = runs[position];
        if run.end != index {
            runs.insert(position, Run { end: index, ..run });
        }
        position + 1
    }

    /// Joins equal neighbours among the runs at `positions`.
    fn join(runs: &mut Chunk<T, I>, positions: Range<usize>) {
        let mut last = positions.start;
        for position in positions.start + 1..positions.end {
            let run = runs[position];
            last += usize::from(run.value != runs[last].value);
            runs[last] = run;
        }
        runs.drain(last + 1..positions.end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_match_a_plain_array_and_stay_as_few_as_possible() {
        let mut rng = fastrand::Rng::with_seed(4);
        let (mut runs, mut model) = (Runs::new(24_u32, 0), [0; 24]);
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
            assert!(runs.within(range.clone()).flat_map(|(run, _)| run).eq(range.clone()));
            range.for_each(|index| model[index as usize] = change(model[index as usize]));

            let fewest = model.chunk_by(u8::eq).map(|run| (run.len(), run[0]));
            assert!(runs.iter().map(|(run, value)| (run.len(), value)).eq(fewest));
        }
    }

    #[test]
    fn many_runs_match_a_plain_array_as_they_scatter_and_gather() {
        const COUNT: usize = 600;
        let mut rng = fastrand::Rng::with_seed(5);
        let (mut runs, mut model) = (Runs::new(COUNT, 0), [0; COUNT]);
        for _ in 0..4 {
            for _ in 0..800 {
                let longest = if rng.u8(0..100) == 0 { 200 } else { 3 };
                let (start, value) = (rng.usize(0..COUNT), rng.u8(0..3));
                let range = start..COUNT.min(start + rng.usize(1..=longest));
                runs.set(range.clone(), value);
                model[range].fill(value);

                let start = rng.usize(0..=COUNT);
                for part in [0..COUNT, start..rng.usize(start..=COUNT)] {
                    let found = runs.within(part.clone()).map(|(run, value)| (run.len(), value));
                    assert!(found.eq(model[part].chunk_by(u8::eq).map(|run| (run.len(), run[0]))));
                }
            }
            assert!(matches!(runs.0, Store::Many(_)));

            let mut in_order = Runs::new(COUNT, 0);
            (0..COUNT).for_each(|index| in_order.set(index..index + 1, model[index]));
            assert_eq!(runs, in_order);
            in_order.set(COUNT - 1..COUNT, 3);
            assert_ne!(runs, in_order);

            runs.set(runs.all(), 0);
            model.fill(0);
            assert!(matches!(&runs.0, Store::Few(runs) if runs.len() == 1));
        }
    }

    #[test]
    fn indices_past_the_end_are_left_out() {
        let mut runs = Runs::new(4, 'a');
        runs.set(2..u64::MAX, 'b');
        runs.set(9..12, 'c');
        assert!(runs.within(1..9).eq([(1..2, 'a'), (2..4, 'b')]));
    }

    #[test]
    fn a_huge_array_in_one_state_is_one_inline_value() {
        let mut runs = Runs::new(2048 * 12, 0);
        let mut visits = 0;
        runs.update(0..2048 * 12, |_, value| (*value, visits) = (1, visits + 1));
        assert_eq!(visits, 1);
        assert!(matches!(runs.0, Store::Few(runs) if !runs.spilled()));
    }
}
