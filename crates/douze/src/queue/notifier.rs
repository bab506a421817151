//! The one thread of the library, which runs fence callbacks. It starts with the first of them.

use std::sync::Arc;

use douze_vk::sync::thread::{self, JoinHandle};

use super::fence::{NAP, POLL_NS};
use super::fence_state::Waiter;
use super::scheduler::{FenceKey, Scheduler};
use crate::Result;

#[derive(Default)]
pub(super) struct Notifier {
    thread: Option<JoinHandle<()>>,
    /// The fences that may have callbacks.
    watched: Vec<FenceKey>,
    is_stopped: bool,
}

impl Notifier {
    /// Has the thread look after the callbacks of `fence`.
    pub fn watch(&mut self, scheduler: &Arc<Scheduler>, fence: FenceKey) -> Result<()> {
        if self.thread.is_none() {
            let scheduler = scheduler.clone();
            let thread = thread::Builder::new().name("douze fences".into());
            let thread = thread.spawn(move || notify(&scheduler));
            self.thread = Some(
                thread.map_err(|_| douze_vk::Error::OutOfHostMemory { call: "thread::spawn" })?,
            );
        }
        if !self.watched.contains(&fence) {
            self.watched.push(fence);
        }
        Ok(())
    }

    /// Tells the thread to end. Wake it, let go of the lock, and [`join`](Self::join) the result.
    pub fn stop(&mut self) -> Option<JoinHandle<()>> {
        self.is_stopped = true;
        self.thread.take()
    }

    pub fn join(thread: Option<JoinHandle<()>>) {
        // A callback may hold the last of a device, and a thread cannot wait for itself.
        let other = thread.filter(|thread| thread.thread().id() != thread::current().id());
        if other.is_some_and(|thread| thread.join().is_err()) {
            log::error!("a fence callback panicked");
        }
    }
}

fn notify(scheduler: &Scheduler) {
    let mut locked = scheduler.lock();
    while !locked.notifier.is_stopped {
        locked.run_released();
        let mut watched = std::mem::take(&mut locked.notifier.watched);
        let mut next = None;
        watched.retain(|&key| {
            locked.update(key);
            let Some(fence) = locked.fences.get(key) else { return false };
            let callbacks =
                fence.waiters.iter().filter(|waiter| matches!(waiter.1, Waiter::Callback(_)));
            let lowest = callbacks.map(|waiter| waiter.0).min();
            next = next.or(lowest.and_then(|value| fence.next_reaching(value)));
            lowest.is_some()
        });
        locked.notifier.watched = watched;
        match next {
            // After a failure, the next update finds the device lost or tries again.
            Some(signal) => _ = locked.unlocked(|| scheduler.shared.vk.wait(signal, POLL_NS)),
            None if locked.notifier.watched.is_empty() => locked.sleep(None),
            None => locked.sleep(Some(NAP)),
        }
    }
    drop(locked);
    // If a callback ended the device, this thread still held work that its shutdown could not free.
    let _ = scheduler.shared.vk.finish();
}
