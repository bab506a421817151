//! Which submissions are known to have finished: vector clocks, carried by fences.
//!
//! Only what the program itself waited for or observed counts. Work that merely happened to finish
//! early does not, so a race is reported on every run and every driver.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use smallvec::SmallVec;

use super::event::ObjectKey;

/// For each queue, how many of its submissions are known to have finished.
#[derive(Debug, Clone, Default)]
pub(super) struct Clock(SmallVec<[u64; 4]>);

impl Clock {
    pub fn get(&self, queue: usize) -> u64 {
        self.0.get(queue).copied().unwrap_or(0)
    }

    pub fn advance(&mut self, queue: usize, submissions: u64) {
        // Zeros are left out, so that a queue that has submitted nothing lengthens no clock.
        if submissions > self.get(queue) {
            self.0.resize(self.0.len().max(queue + 1), 0);
            self.0[queue] = submissions;
        }
    }

    /// Learns all that `other` knows.
    pub fn join(&mut self, other: &Self) {
        for (queue, &submissions) in other.0.iter().enumerate() {
            self.advance(queue, submissions);
        }
    }
}

/// For each value of a fence, the submissions that have finished once it is reached.
///
/// Where that is unclear, as after a rewind, it errs towards proving too much: a race can then go
/// unreported, but none is invented.
#[derive(Debug)]
pub(super) struct FenceHistory {
    /// In order of value, and never empty.
    signals: VecDeque<(u64, Clock)>,
    /// The queues that wait for a value that has not been signalled yet, lowest value first.
    waiters: BinaryHeap<Reverse<(u64, ObjectKey)>>,
}

impl FenceHistory {
    /// The most signals that are remembered. A wait for an older value uses the oldest of them.
    const SIGNALS_KEPT: usize = 256;

    pub fn new(initial_value: u64) -> Self {
        Self {
            signals: VecDeque::from([(initial_value, Clock::default())]),
            waiters: BinaryHeap::new(),
        }
    }

    /// Notes a signal that follows `clock`, and returns the queues that it releases.
    pub fn signal(&mut self, value: u64, mut clock: Clock) -> Vec<ObjectKey> {
        // A program that sees 7 takes every signal before that one to have happened.
        if let Some((_, latest)) = self.signals.back() {
            clock.join(latest);
        }
        self.signals.truncate(self.first_reaching(value));
        if self.signals.len() == Self::SIGNALS_KEPT {
            self.signals.pop_front();
        }
        self.signals.push_back((value, clock));
        let mut released = Vec::new();
        while let Some(&Reverse((awaited, queue))) = self.waiters.peek()
            && awaited <= value
        {
            self.waiters.pop();
            released.push(queue);
        }
        released
    }

    /// What is known so far once the fence has reached `value`. If no signal gives that yet,
    /// `queue` learns the rest from the one that does.
    pub fn wait(&mut self, queue: Option<ObjectKey>, value: u64) -> &Clock {
        let (index, last) = (self.first_reaching(value), self.signals.len() - 1);
        self.waiters.extend(queue.filter(|_| index > last).map(|queue| Reverse((value, queue))));
        &self.signals[index.min(last)].1
    }

    fn first_reaching(&self, value: u64) -> usize {
        self.signals.partition_point(|(signalled, _)| *signalled < value)
    }
}
