//! Where runs are kept: in one vector while they are few, and then in a B-tree of short vectors.
//!
//! An edit always sees one vector, so splitting and joining runs is written once, and an insertion
//! moves a chunk of runs rather than all of them.

use std::collections::{BTreeMap, btree_map};
use std::ops::{Bound, Range};

use smallvec::SmallVec;

const MAX_CHUNK_RUNS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Run<T, I> {
    /// One past the last index. A run starts where the one before it ends.
    pub end: I,
    pub value: T,
}

/// Consecutive runs, at least one.
pub(super) type Chunk<T, I> = SmallVec<[Run<T, I>; 1]>;

#[derive(Debug, Clone)]
pub(super) enum Store<T, I> {
    Few(Chunk<T, I>),
    /// Two chunks or more, each under the end of its last run.
    Many(BTreeMap<I, Chunk<T, I>>),
}

impl<T: Copy, I: Copy + Ord + Default> Store<T, I> {
    /// One past the last index.
    #[inline]
    pub fn end(&self) -> I {
        match self {
            Self::Few(runs) => end_of(runs),
            Self::Many(chunks) => chunks.last_key_value().map_or(I::default(), |(&end, _)| end),
        }
    }

    /// The run that holds `index`, and all after it.
    #[inline]
    pub fn runs_from(&self, index: I) -> impl Iterator<Item = &Run<T, I>> {
        let (first, mut later) = match self {
            Self::Few(runs) => (&runs[..], btree_map::Range::default()),
            Self::Many(chunks) => {
                let mut later = chunks.range((Bound::Excluded(index), Bound::Unbounded));
                (later.next().map_or(&[][..], |(_, runs)| runs), later)
            }
        };
        let mut runs = first[first.partition_point(|run| run.end <= index)..].iter();
        std::iter::from_fn(move || {
            if runs.len() == 0 {
                runs = later.next()?.1.iter();
            }
            runs.next()
        })
    }

    /// Lets `edit` rework a chunk that holds `range` and the index on either side of it.
    pub fn edit<R>(&mut self, range: Range<I>, edit: impl FnOnce(&mut Chunk<T, I>) -> R) -> R {
        match self {
            Self::Few(runs) => {
                let result = edit(runs);
                if runs.len() > MAX_CHUNK_RUNS {
                    *self = Self::Many(cut(runs).collect());
                }
                result
            }
            Self::Many(chunks) => {
                let mut runs = take_around(chunks, range);
                let result = edit(&mut runs);
                if runs.len() > MAX_CHUNK_RUNS {
                    chunks.extend(cut(&runs));
                } else if chunks.is_empty() {
                    *self = Self::Few(runs);
                } else {
                    chunks.insert(end_of(&runs), runs);
                }
                result
            }
        }
    }
}

fn end_of<T, I: Copy>(runs: &[Run<T, I>]) -> I {
    runs[runs.len() - 1].end
}

/// Removes the chunks that overlap or adjoin `range`, and returns them as one.
fn take_around<T, I: Copy + Ord>(
    chunks: &mut BTreeMap<I, Chunk<T, I>>,
    range: Range<I>,
) -> Chunk<T, I> {
    let mut take_next = || {
        let (&end, _) = chunks.range(range.start..).next()?;
        chunks.remove(&end)
    };
    let mut runs = take_next().unwrap_or_default();
    while end_of(&runs) <= range.end
        && let Some(next) = take_next()
    {
        runs.extend(next);
    }
    runs
}

/// Cuts `runs` into chunks of like size, each with its end.
fn cut<T: Copy, I: Copy>(runs: &[Run<T, I>]) -> impl Iterator<Item = (I, Chunk<T, I>)> {
    let count = runs.len().div_ceil(MAX_CHUNK_RUNS);
    runs.chunks(runs.len().div_ceil(count)).map(|runs| (end_of(runs), Chunk::from_slice(runs)))
}
