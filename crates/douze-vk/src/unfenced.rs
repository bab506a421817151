//! Lets small copies follow each other on a queue with no barrier between their submissions.
//!
//! A full barrier costs the GPU about half as much as a whole submission. Where it is known just
//! which bytes a submission touches, the barrier can wait until a later one needs it.

use arrayvec::ArrayVec;
use ash::vk;

/// A barrier after this many submissions costs less than a longer search.
const MAX_COPIES: usize = 64;

/// Bytes of device memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    /// The memory object.
    pub memory: vk::DeviceMemory,
    /// The first byte.
    pub start: u64,
    /// The byte after the last.
    pub end: u64,
}

impl Span {
    fn overlaps(&self, other: &Self) -> bool {
        self.memory == other.memory && self.start < other.end && other.start < self.end
    }
}

/// All that a submission touches. The host reads none of what it writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PlainCopy {
    /// Holds every byte that it reads.
    pub read: Span,
    /// Holds every byte that it writes.
    pub written: Span,
}

/// The submissions on one queue that no barrier follows yet.
#[derive(Default)]
pub(crate) struct Unfenced(ArrayVec<PlainCopy, MAX_COPIES>);

impl Unfenced {
    /// Whether the next submission must start with a barrier. `None` may touch anything.
    pub fn must_precede(&self, next: Option<&PlainCopy>) -> bool {
        let Some(next) = next else { return !self.0.is_empty() };
        let conflicts = |earlier: &PlainCopy| {
            next.written.overlaps(&earlier.written)
                || next.written.overlaps(&earlier.read)
                || next.read.overlaps(&earlier.written)
        };
        self.0.is_full() || self.0.iter().any(conflicts)
    }

    /// Adds a submission that [`must_precede`](Self::must_precede) has let through.
    pub fn add(&mut self, copy: Option<&PlainCopy>) {
        self.0.extend(copy.copied());
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn copy(from: u64, to: u64) -> PlainCopy {
        let span = |start| Span { memory: vk::DeviceMemory::null(), start, end: start + 10 };
        PlainCopy { read: span(from), written: span(to) }
    }

    #[test]
    fn only_reads_of_the_same_bytes_need_no_barrier() {
        let mut unfenced = Unfenced::default();
        assert!(!unfenced.must_precede(None));
        unfenced.add(Some(&copy(0, 100)));
        let next = [copy(0, 110), copy(50, 109), copy(91, 200), copy(50, 9)];
        assert_eq!(next.map(|next| unfenced.must_precede(Some(&next))), [false, true, true, true]);
        assert!(unfenced.must_precede(None));
    }
}
