//! A D3D12 fence as plain data.
//!
//! It can go backwards and be waited on before it is signalled, and a timeline semaphore can do
//! neither. So a fence has no Vulkan object: it is a value, the signals that are on their way, and
//! whoever waits.

use std::sync::Arc;

use douze_vk::Points;

use super::scheduler::QueueKey;
use crate::debug::Registration;

/// Who waits for a value.
pub(super) enum Waiter {
    /// A queue, which goes on as soon as a suitable signal is submitted.
    Queue(QueueKey),
    /// A thread that looks for this number to see whether it still waits.
    Thread(u64),
    Callback(Box<dyn FnOnce() + Send>),
}

impl Waiter {
    pub fn is_queue(&self) -> bool {
        matches!(self, Self::Queue(_))
    }
}

pub(super) struct FenceState {
    pub value: u64,
    /// The end of the work that the signals so far have followed.
    reached: Points,
    /// Submitted signals, oldest first: where each happens, and its value.
    pending: Vec<(Points, u64)>,
    pub waiters: Vec<(u64, Waiter)>,
    /// The handle and the parked signals. With none left, no wait can ever be satisfied.
    pub signalers: u32,
    /// The parked waits.
    pub parked_waits: u32,
    pub debug: Option<Arc<Registration>>,
}

impl FenceState {
    pub fn new(value: u64, debug: Option<Arc<Registration>>) -> Self {
        let (pending, waiters) = (Vec::new(), Vec::new());
        Self {
            value,
            reached: Points::START,
            pending,
            waiters,
            signalers: 1,
            parked_waits: 0,
            debug,
        }
    }

    /// The point by which every pending signal has happened.
    pub fn horizon(&self) -> Points {
        self.pending.iter().fold(Points::START, |all, signal| all | signal.0)
    }

    /// The number of pending signals.
    pub fn backlog(&self) -> usize {
        self.pending.len()
    }

    /// Adds a signal that happens at `at`, and releases the queues that it satisfies.
    pub fn post(&mut self, at: Points, value: u64, mut release: impl FnMut(Waiter, Points)) {
        self.pending.push((at, value));
        let goes_on = |waiter: &mut (u64, Waiter)| waiter.0 <= value && waiter.1.is_queue();
        self.waiters.extract_if(.., goes_on).for_each(|(_, waiter)| release(waiter, at));
    }

    /// Takes the value, and releases whoever waits for it or for less.
    pub fn set(&mut self, value: u64, mut release: impl FnMut(Waiter, Points)) {
        self.value = value;
        let satisfied = self.waiters.extract_if(.., |waiter| waiter.0 <= value);
        satisfied.for_each(|(_, waiter)| release(waiter, self.reached));
    }

    /// Applies the signals within `complete` one by one, so that 5 and then 0 still releases a
    /// waiter on 5. A signal's point covers all that it came after, so none can overtake those.
    ///
    /// No queue is released: one that still waits came after these signals, and saw them undone.
    pub fn advance(&mut self, complete: Points, mut release: impl FnMut(Waiter, Points)) {
        let mut pending = std::mem::take(&mut self.pending);
        for (at, value) in pending.extract_if(.., |signal| complete.covers(signal.0)) {
            self.reached |= at;
            self.value = value;
            let wakes = |waiter: &mut (u64, Waiter)| waiter.0 <= value && !waiter.1.is_queue();
            self.waiters.extract_if(.., wakes).for_each(|(_, waiter)| release(waiter, at));
        }
        self.pending = pending;
    }

    /// Where the first pending signal of at least `value` happens.
    pub fn next_reaching(&self, value: u64) -> Option<Points> {
        self.pending.iter().find(|signal| signal.1 >= value).map(|signal| signal.0)
    }

    /// What a queue that has got to `position` must come after in order to see `value`, if a
    /// submitted signal gives it. Signals behind the queue count as applied: they may rewind.
    pub fn satisfies(&self, position: Points, value: u64) -> Option<Points> {
        let behind = self.pending.iter().rfind(|signal| position.covers(signal.0));
        let (at, current) = behind.copied().unwrap_or((self.reached, self.value));
        let mut ahead = self.pending.iter().filter(|signal| !position.covers(signal.0));
        if current >= value {
            Some(at)
        } else {
            ahead.find(|signal| signal.1 >= value).map(|signal| signal.0)
        }
    }
}
