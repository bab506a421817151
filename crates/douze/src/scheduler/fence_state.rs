//! A D3D12 fence as plain data.
//!
//! It can go backwards and be waited on before it is signalled, and a timeline semaphore can do
//! neither. So a fence has no Vulkan object: it is a value, the signals that are on their way, and
//! whoever waits.

use std::sync::Arc;

use douze_vk::SyncPoint;

use super::QueueKey;
use super::peaks::Peaks;
use super::pending_signals::{PendingSignals, Signal};
use super::shared_value::SharedValue;
use super::waiters::{Waiter, Waiters};
use crate::debug::Registration;

pub(crate) struct FenceState {
    pub value: u64,
    /// The point by which every signal submitted so far has happened.
    reached: SyncPoint,
    pending: PendingSignals,
    /// The queues that wait. They go on as soon as a suitable signal is submitted.
    pub queues: Waiters,
    /// The threads and callbacks that wait. They go on when it has happened.
    pub cpu: Waiters,
    /// Counts what can still signal it: its handle and its parked signals. At zero, no wait can
    /// ever be satisfied.
    pub signalers: u32,
    /// The parked waits.
    pub parked_waits: u32,
    pub(super) peaks: Peaks,
    pub debug: Option<Arc<Registration>>,
    /// Where other processes see the value.
    pub shared: Option<Arc<dyn SharedValue>>,
}

impl FenceState {
    pub fn new(value: u64, debug: Option<Arc<Registration>>) -> Self {
        Self {
            value,
            reached: SyncPoint::START,
            pending: PendingSignals::default(),
            queues: Waiters::default(),
            cpu: Waiters::default(),
            signalers: 1,
            parked_waits: 0,
            peaks: Peaks::default(),
            debug,
            shared: None,
        }
    }

    /// The point by which every pending signal has happened.
    pub fn horizon(&self) -> SyncPoint {
        self.pending.horizon()
    }

    /// The number of pending signals.
    pub fn backlog(&self) -> usize {
        self.pending.count()
    }

    /// Adds a signal of `queue`, and releases the queues that it satisfies.
    pub(super) fn post(
        &mut self,
        signal: Signal,
        queue: QueueKey,
        mut release: impl FnMut(Waiter, SyncPoint),
    ) {
        self.pending.push(signal);
        if self.parked_waits > 0 {
            self.peaks.note(signal, Some(queue));
        }
        self.queues.take_up_to(signal.value).for_each(|(_, waiter)| release(waiter, signal.at));
    }

    /// Takes the value of signal `number`, and releases whoever waits for it or for less.
    pub fn set(&mut self, number: u64, value: u64, mut release: impl FnMut(Waiter, SyncPoint)) {
        self.value = value;
        if self.parked_waits > 0 {
            self.peaks.note(Signal { number, at: self.reached, value }, None);
        }
        let satisfied = self.queues.take_up_to(value).chain(self.cpu.take_up_to(value));
        satisfied.for_each(|(_, waiter)| release(waiter, self.reached));
    }

    /// Applies the signals within `complete` one by one, so that 5 and then 0 still releases a
    /// waiter on 5. A signal's point covers all that it came after, so none can overtake those.
    /// Says whether there were any.
    ///
    /// No queue is released: one that still waits came after these signals, and saw them undone.
    pub(super) fn advance(
        &mut self,
        complete: SyncPoint,
        released: &mut Vec<(Signal, Waiter)>,
    ) -> bool {
        let mut has_moved = false;
        self.pending.take_behind(complete, |signal| {
            has_moved = true;
            self.reached |= signal.at;
            self.value = signal.value;
            released.extend(self.cpu.take_up_to(signal.value).map(|(_, waiter)| (signal, waiter)));
        });
        if has_moved {
            self.publish();
        }
        has_moved
    }

    /// Where the first pending signal of at least `value` happens.
    pub fn next_reaching(&self, value: u64) -> Option<SyncPoint> {
        self.pending.first_reaching(value, None).map(|signal| signal.at)
    }

    /// The point that a queue at `position` must wait for to see `value`, if a submitted signal
    /// gives that value. Signals before `position` count as applied, since they may have lowered
    /// the value.
    pub fn satisfies(&self, position: SyncPoint, value: u64) -> Option<SyncPoint> {
        let behind = self.pending.last_behind(position).map(|signal| (signal.at, signal.value));
        let (at, current) = behind.unwrap_or((self.reached, self.value));
        if current >= value {
            Some(at)
        } else {
            self.pending.first_reaching(value, Some(position)).map(|signal| signal.at)
        }
    }
}
