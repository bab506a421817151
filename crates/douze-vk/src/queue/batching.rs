//! Gives Vulkan a burst of submissions in one call.
//!
//! `vkQueueSubmit` costs as much as recording a hundred draws, and engines execute many small lists
//! one at a time. So a submission that closely follows another, on a queue that is still busy, is
//! *held*: it gets its batch's timeline value at once, and goes out later with that batch.
//!
//! Whatever needs held work [sends](Device::send) it first: a wait, another queue, or a submission
//! that cannot be held. If nothing does, a thread sends it a moment later, so a program that only
//! polls a fence still sees its work run.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{Channel, Queue, State, SyncPoint};
use crate::{Device, Error, Result};

/// A submission that comes sooner than this after the last one is part of a burst.
const BURST: Duration = Duration::from_micros(200);
/// How long the thread lets a batch gather.
const GATHERING: Duration = Duration::from_micros(100);

#[derive(Default)]
pub(crate) struct Batching {
    /// Set if submissions may be held.
    device: OnceLock<Weak<Device>>,
    sender: Mutex<Sender>,
    changed: Condvar,
}

#[derive(Default)]
struct Sender {
    /// Started by the first burst.
    thread: Option<JoinHandle<()>>,
    has_work: bool,
    is_stopped: bool,
}

impl Batching {
    /// Has the thread send all held work soon. Says whether there is a thread.
    fn wake(&self) -> bool {
        let mut sender = self.sender.lock();
        if sender.thread.is_none() && !sender.is_stopped {
            let Some(device) = self.device.get().and_then(Weak::upgrade) else { return false };
            let builder = std::thread::Builder::new().name("douze submit".into());
            sender.thread = builder.spawn(move || device.send_until_stopped()).ok();
        }
        sender.has_work = true;
        self.changed.notify_all();
        sender.thread.is_some()
    }

    /// Blocks until there is work, and says so, or until the thread is to stop.
    fn await_work(&self) -> bool {
        let mut sender = self.sender.lock();
        while !sender.has_work && !sender.is_stopped {
            self.changed.wait(&mut sender);
        }
        if !sender.is_stopped {
            self.changed.wait_for(&mut sender, GATHERING);
        }
        std::mem::take(&mut sender.has_work) && !sender.is_stopped
    }
}

impl Device {
    /// Lets submissions be held until [`stop_batching`](Self::stop_batching), without which the
    /// device is never dropped. The owner of a lent device expects its queues to have each one at once.
    pub fn start_batching(self: &Arc<Self>) {
        // The model checker controls neither the clock nor this thread.
        if self.is_owned() && cfg!(not(douze_model)) {
            self.batching.device.get_or_init(|| Arc::downgrade(self));
        }
    }

    /// Ends the thread that sends held work. What is still held goes out at the next wait.
    pub fn stop_batching(&self) {
        let mut sender = self.batching.sender.lock();
        sender.is_stopped = true;
        let thread = sender.thread.take();
        drop(sender);
        if let Some(thread) = thread {
            self.batching.changed.notify_all();
            // A panic there has printed its own message.
            _ = thread.join();
        }
    }

    /// Whether the next submission to `queue`, which waits for no semaphore, is to be held.
    pub(super) fn will_hold(&self, queue: &Queue, state: &State) -> bool {
        !queue.is_idle()
            && state.last_call.is_some_and(|last| Instant::now() - last < BURST)
            && (!state.held.is_empty() || self.batching.wake())
    }

    /// Gives Vulkan the held work that `points` needs. After a failure it is still held.
    #[inline]
    pub fn send(&self, points: SyncPoint) -> Result<()> {
        let is_needed = |queue: &&Queue| points.0[queue.index] > queue.sent.load(Ordering::Acquire);
        self.queues.iter().filter(is_needed).try_for_each(|queue| self.send_held(queue))
    }

    fn send_held(&self, queue: &Queue) -> Result<()> {
        // Others can go on holding submissions while Vulkan takes these.
        let mut channel = queue.gather(&mut queue.state.lock());
        self.send_gathered(queue, &mut channel)
    }

    /// Locks the `VkQueue`, once it has been given all held work.
    pub(super) fn open_channel<'a>(
        &self,
        queue: &'a Queue,
        state: &mut State,
    ) -> Result<MutexGuard<'a, Channel>> {
        let mut channel = queue.gather(state);
        self.send_gathered(queue, &mut channel).map(|()| channel)
    }

    fn send_gathered(&self, queue: &Queue, channel: &mut Channel) -> Result<()> {
        if self.is_lost() {
            return Err(Error::DeviceLost);
        }
        if !channel.buffers.is_empty() {
            // SAFETY: the callers of `submit` vouched for the buffers. What those use is not
            // destroyed before their values, which have been announced, are reached.
            unsafe { self.queue_submit(queue, channel, &[], None) }?;
        }
        Ok(())
    }

    fn send_until_stopped(&self) {
        while self.batching.await_work() {
            // Locking each queue also waits for a submission that woke this thread to be held.
            let failed = self.queues.iter().filter_map(|queue| self.send_held(queue).err());
            // The program's own next wait meets the error too, and returns it.
            if failed.count() > 0 && !self.is_lost() {
                self.batching.sender.lock().has_work = true;
            }
        }
    }
}

impl Queue {
    /// Locks the channel, and moves the held work there.
    fn gather(&self, state: &mut State) -> MutexGuard<'_, Channel> {
        let mut channel = self.channel.lock();
        channel.buffers.append(&mut state.held);
        channel.value = self.submitted.load(Ordering::Relaxed);
        channel
    }
}
