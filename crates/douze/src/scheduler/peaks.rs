//! The values that a fence has had while some queue's wait for it was parked behind another wait.
//!
//! In D3D12 a wait starts to watch its fence when it is called, not when its queue reaches it. So a
//! value that comes and goes in between still satisfies it. The exception is a signal of the same
//! queue: that comes first in the queue's order, and the wait sees only it and what follows.

use douze_vk::SyncPoint;
use rustc_hash::FxHashMap;

use super::QueueKey;
use super::pending_signals::Signal;

/// The state of the fence at the time when a parked wait was called.
#[derive(Clone, Copy)]
pub(crate) struct WaitStart {
    /// The number of the latest signal of any fence.
    pub after: u64,
    /// If the wait was already satisfied then, the point that the queue must wait for.
    pub satisfied: Option<SyncPoint>,
}

#[derive(Default)]
pub(super) struct Peaks {
    /// Each signal that is higher than every later one. A fence that counts up has one.
    signals: Vec<Signal>,
    /// The number of each queue's latest signal.
    latest_of: FxHashMap<QueueKey, u64>,
}

impl Peaks {
    pub fn note(&mut self, signal: Signal, queue: Option<QueueKey>) {
        self.signals.truncate(self.signals.partition_point(|peak| peak.value > signal.value));
        self.signals.push(signal);
        self.latest_of.extend(queue.map(|queue| (queue, signal.number)));
    }

    /// The point that `queue` must wait for, if the fence has had `value` at some time since
    /// `start`.
    pub fn reached(&self, queue: QueueKey, value: u64, start: WaitStart) -> Option<SyncPoint> {
        let own = self.latest_of.get(&queue).copied().filter(|&own| own > start.after);
        let after = own.unwrap_or(start.after);
        let highest = self.signals.get(self.signals.partition_point(|peak| peak.number <= after));
        let later = highest.filter(|peak| peak.value >= value).map(|peak| peak.at);
        start.satisfied.filter(|_| own.is_none()).or(later)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.signals.clear();
        self.latest_of.clear();
    }
}
