//! Stands in for parking_lot, so that shuttle decides who gets each of douze's locks.
//!
//! The locks are shuttle's own. It has no condition variable of this shape.

use std::time::Duration;

/// What `douze_vk::sync` takes in place of the standard library's.
pub use shuttle::{sync::atomic, thread};
pub use shuttle_parking_lot_impl::*;

#[derive(Default)]
pub struct Condvar {
    /// Held from before a waiter lets go of its lock until it waits.
    arriving: shuttle::sync::Mutex<()>,
    waiters: shuttle::sync::Condvar,
}

impl Condvar {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn wait<T>(&self, guard: &mut MutexGuard<'_, T>) {
        let arriving = self.arriving.lock().unwrap();
        MutexGuard::unlocked(guard, || drop(self.waiters.wait(arriving)));
    }

    /// Never times out, so that a lost wake-up is a deadlock and not a delay.
    pub fn wait_for<T>(&self, guard: &mut MutexGuard<'_, T>, _: Duration) {
        self.wait(guard);
    }

    pub fn notify_all(&self) {
        let _arriving = self.arriving.lock();
        self.waiters.notify_all();
    }
}
