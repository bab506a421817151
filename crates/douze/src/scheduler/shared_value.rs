//! The part of a shared fence that other processes see.
//!
//! Each process keeps its own [`FenceState`] for the fence. It stores the value here when one of its
//! signals has happened, and takes a value that differs from its own as a signal from the CPU. The
//! notifier's thread does both while the fence has a pending signal or a waiter.

use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering};

use super::FenceState;

/// A value in a file that several processes map.
pub(crate) trait SharedValue: Send + Sync {
    fn value(&self) -> &AtomicU64;

    fn file(&self) -> &File;
}

impl FenceState {
    /// Shows the value to the other processes, if there can be any.
    #[inline]
    pub fn publish(&self) {
        if let Some(shared) = &self.shared {
            // They may pass it back in ways that the debug layer cannot see, so it counts as observed.
            self.debug.iter().for_each(|debug| debug.wait(None, self.value));
            shared.value().store(self.value, Ordering::Release);
        }
    }

    /// The value that another process has set, if one has.
    #[inline]
    pub fn value_from_peer(&self) -> Option<u64> {
        let value = self.shared.as_ref()?.value().load(Ordering::Acquire);
        (value != self.value).then_some(value)
    }

    /// Whether it has a signal to show to other processes, or waits for one of theirs.
    #[inline]
    pub fn needs_polling(&self) -> bool {
        self.shared.is_some()
            && (self.backlog() > 0
                || self.parked_waits > 0
                || self.queues.lowest().or(self.cpu.lowest()).is_some())
    }
}
