//! The one thread of the library, which runs fence callbacks and polls shared fences. It starts
//! with the first of either.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use douze_vk::sync::thread::{self, JoinHandle};

use super::{FenceKey, Scheduler};
use super::{NAP, POLL_NS};
use crate::Result;

#[derive(Default)]
pub(crate) struct Notifier {
    thread: Option<JoinHandle<()>>,
    /// The fences that may have callbacks, and that the thread looks at each time it wakes.
    watched: BTreeSet<FenceKey>,
    /// The fences with callbacks and no pending signal. Until they change, only a lost device can
    /// fire them.
    dormant: BTreeSet<FenceKey>,
    is_stopped: bool,
}

impl Notifier {
    /// Makes the thread watch `fence` and run its callbacks.
    pub fn watch(&mut self, scheduler: &Arc<Scheduler>, fence: FenceKey) -> Result<()> {
        if self.thread.is_none() {
            let scheduler = scheduler.clone();
            let thread = thread::Builder::new().name("douze fences".into());
            let thread = thread.spawn(move || notify(&scheduler));
            self.thread = Some(
                thread.map_err(|_| douze_vk::Error::OutOfHostMemory { call: "thread::spawn" })?,
            );
        }
        self.dormant.remove(&fence);
        self.watched.insert(fence);
        Ok(())
    }

    /// Call when `fence` gets a signal, is set or is gone.
    #[inline]
    pub fn note_change(&mut self, fence: FenceKey) {
        if self.dormant.remove(&fence) {
            self.watched.insert(fence);
        }
    }

    /// The fences that may have a callback and a pending signal.
    #[inline]
    pub fn watched(&self) -> impl Iterator<Item = FenceKey> {
        self.watched.iter().copied()
    }

    fn is_idle(&self) -> bool {
        self.watched.is_empty() && self.dormant.is_empty()
    }

    /// Tells the thread to end. Wake it, release the lock, and [`join`](Self::join) the result.
    pub fn stop(&mut self) -> Option<JoinHandle<()>> {
        self.is_stopped = true;
        self.thread.take()
    }

    pub fn join(thread: Option<JoinHandle<()>>) {
        // A callback may hold the last reference to the device, and a thread cannot wait for
        // itself.
        let other = thread.filter(|thread| thread.thread().id() != thread::current().id());
        if other.is_some_and(|thread| thread.join().is_err()) {
            log::error!("the thread of the fence callbacks panicked");
        }
    }
}

fn notify(scheduler: &Scheduler) {
    let mut locked = scheduler.lock();
    while !locked.notifier.is_stopped {
        locked.run_released();
        if scheduler.is_lost() {
            let Notifier { watched, dormant, .. } = &mut locked.notifier;
            watched.append(dormant);
        }
        let (watched, mut next) = (Vec::from_iter(locked.notifier.watched()), None);
        let mut polls = false;
        for key in watched {
            locked.update(key);
            if let Some(fence) = locked.fences.get(key).filter(|fence| fence.shared.is_some()) {
                if fence.needs_polling() {
                    (next, polls) = (next.or(fence.next_reaching(0)), true);
                } else {
                    locked.notifier.watched.remove(&key);
                    locked.notifier.dormant.insert(key);
                }
                continue;
            }
            let waiting =
                locked.fences.get(key).and_then(|it| Some((it, it.cpu.lowest_callback()?)));
            next = next.or(waiting.and_then(|(fence, lowest)| fence.next_reaching(lowest)));
            match waiting.map(|(fence, _)| fence.backlog()) {
                None => {}
                Some(0) => _ = locked.notifier.dormant.insert(key),
                Some(_) => continue,
            }
            locked.notifier.watched.remove(&key);
        }
        // Another process may have released a queue, whose work may signal a watched fence.
        if !locked.runnable.is_empty() {
            locked.run_released();
            polls = true;
        }
        match next {
            // After a failure, the next update finds the device lost or tries again.
            Some(signal) => _ = locked.unlocked(|| scheduler.vk.wait(signal, POLL_NS)),
            None if polls => locked.sleep(Some(Duration::from_nanos(POLL_NS))),
            None if locked.notifier.is_idle() => locked.sleep(None),
            None => locked.sleep(Some(NAP)),
        }
    }
    drop(locked);
    // If a callback ended the device, this thread still held work that its shutdown could not free.
    let _ = scheduler.vk.finish();
}
