//! Orders the operations of every queue, under one lock.
//!
//! A wait that no submitted signal satisfies parks its queue's later operations, and the thread
//! that supplies the signal runs them. Vulkan never sees a wait before its signal, so several
//! queues can share one `VkQueue`, and no thread is needed to submit.

mod fence_state;
mod notifier;
mod pending_signals;
mod waiters;
mod work;

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use douze_vk::{QueueKind, SyncPoint};
use parking_lot::{Condvar, Mutex, MutexGuard};
use slotmap::{SlotMap, new_key_type};
use smallvec::SmallVec;

pub(crate) use fence_state::FenceState;
pub(crate) use waiters::Waiter;
pub(crate) use work::{QueueCursor, Work};

use self::notifier::Notifier;
use crate::debug::{DebugLayer, Registration};
use crate::{Error, Result};

/// How long a thread waits on one signal of the GPU's before it looks whether another came first.
pub(crate) const POLL_NS: u64 = 1_000_000;

/// How long a thread waits for a signal to be submitted before it looks for what wakes nobody:
/// a loss that a call outside the scheduler has met, or memory for work that had none.
pub(crate) const NAP: Duration = Duration::from_millis(50);

/// A fence that nobody reads is brought up to date once it has this many pending signals.
const MAX_BACKLOG: usize = 64;

new_key_type! {
    pub(crate) struct QueueKey;
    pub(crate) struct FenceKey;
}

pub(crate) enum Operation {
    Work(Box<dyn Work>),
    Signal(FenceKey, u64),
    Wait(FenceKey, u64),
}

struct QueueState {
    cursor: QueueCursor,
    parked: VecDeque<Operation>,

    /// Whether it is among some fence's waiters.
    is_waiting: bool,
    is_dropped: bool,
}

pub(crate) struct Scheduler {
    pub vk: Arc<douze_vk::Device>,
    debug: Option<Arc<DebugLayer>>,
    state: Mutex<State>,
    /// Wakes the threads that wait for a signal to be submitted.
    changed: Condvar,
    is_removed: AtomicBool,
}

#[derive(Default)]
pub(crate) struct State {
    queues: SlotMap<QueueKey, QueueState>,
    pub fences: SlotMap<FenceKey, FenceState>,
    /// Queues with parked operations that wait for no fence: just released, or out of memory.
    runnable: Vec<QueueKey>,
    pub notifier: Notifier,
    afterwards: Afterwards,
}

/// What must not happen under the lock, because it may come back for it.
#[derive(Default)]
struct Afterwards {
    finished: SmallVec<[Box<dyn Work>; 2]>,
    callbacks: Vec<Box<dyn FnOnce() + Send>>,
    abandoned: Vec<FenceState>,
}

/// The scheduler's state, locked.
pub(crate) struct Locked<'a> {
    scheduler: &'a Scheduler,
    state: MutexGuard<'a, State>,
}

impl Scheduler {
    pub fn new(vk: Arc<douze_vk::Device>, debug: Option<Arc<DebugLayer>>) -> Self {
        Self {
            vk,
            debug,
            state: Mutex::default(),
            changed: Condvar::new(),
            is_removed: false.into(),
        }
    }

    pub(crate) fn lock(&self) -> Locked<'_> {
        Locked { scheduler: self, state: self.state.lock() }
    }

    pub fn add_queue(&self, kind: QueueKind, debug: Option<Arc<Registration>>) -> QueueKey {
        self.lock().queues.insert(QueueState {
            cursor: QueueCursor { kind, position: SyncPoint::START, debug, batch: None },
            parked: VecDeque::new(),

            is_waiting: false,
            is_dropped: false,
        })
    }

    /// The queue's parked operations still run when their signals come.
    pub fn remove_queue(&self, key: QueueKey) {
        let mut locked = self.lock();
        locked.queues[key].is_dropped = true;
        locked.runnable.push(key);
        locked.run_released();
    }

    /// Runs `operation` now, or parks it. After an error it is not queued.
    pub fn enqueue(&self, key: QueueKey, mut operation: Operation) -> Result<()> {
        let mut locked = self.lock();
        locked.count_parked(&operation, 1);
        let mut result = locked.retry();
        let queue = &locked.queues[key];
        let mut is_done = result.is_err();
        if !is_done && queue.parked.is_empty() && !queue.is_waiting {
            result = locked.run(key, &mut operation);
            is_done = result.is_ok()
                || !matches!(&operation, Operation::Work(work) if work.has_started());
            if !is_done {
                // What has started cannot be taken back, so the rest is tried again later.
                locked.runnable.push(key);
                result = Ok(());
            }
        }
        if is_done {
            locked.retire(operation);
        } else {
            if let Operation::Work(work) = &mut operation {
                work.park();
            }
            locked.queues[key].parked.push_back(operation);
        }
        locked.run_released();
        result
    }

    /// Lets `call` submit at the queue's position and move it, unless the queue is parked.
    pub fn at_position<T>(
        &self,
        key: QueueKey,
        call: impl FnOnce(&mut SyncPoint) -> Result<T>,
    ) -> Result<T> {
        let mut locked = self.lock();
        locked.retry()?;
        if locked.queues[key].is_waiting {
            return Err(crate::UsageError::QueueParked.into());
        }
        locked.submit_batch(key)?;
        call(&mut locked.queues[key].cursor.position)
    }

    #[inline]
    pub fn is_lost(&self) -> bool {
        self.vk.is_lost() || self.is_removed.load(Ordering::Relaxed)
    }

    /// Acts from now on as if the device were lost. The driver knows nothing of that, so submitted
    /// work finishes before any fence says so.
    pub fn remove_device(&self) {
        let mut locked = self.lock();
        // This fails only if the device really is lost.
        _ = self.vk.wait(self.vk.submitted(), u64::MAX);
        self.is_removed.store(true, Ordering::Relaxed);
        let fences: Vec<_> = locked.fences.keys().collect();
        fences.into_iter().for_each(|fence| locked.update(fence));
        locked.run_released();
    }

    /// Finishes the submitted work, and drops the work that nothing can release any more.
    pub fn shut_down(&self) {
        let mut locked = self.lock();
        let notifier = locked.notifier.stop();
        locked.run_released();
        locked.drop_parked();
        drop(locked);
        self.changed.notify_all();
        Notifier::join(notifier);
        if let Err(error) = self.vk.finish() {
            log::warn!("the device's last work did not finish: {error}");
        }
        let mut locked = self.lock();
        let fences: Vec<_> = locked.fences.keys().collect();
        fences.into_iter().for_each(|fence| locked.update(fence));
    }
}

impl Locked<'_> {
    /// Applies the signals of `fence` that have happened.
    pub fn update(&mut self, key: FenceKey) {
        let (vk, state) = (&self.scheduler.vk, &mut *self.state);
        let Some(fence) = state.fences.get_mut(key) else { return };
        let complete = vk.progress(fence.horizon());
        let mut release = releaser(&mut state.queues, &mut state.runnable, &mut state.afterwards);
        fence.advance(complete, &mut release);
        if self.scheduler.is_lost() {
            fence.set(u64::MAX, &mut release);
        }
        drop(release);
        self.tidy(key);
    }

    /// Sets `fence` from the CPU.
    pub fn set(&mut self, key: FenceKey, value: u64) {
        self.update(key);
        let state = &mut *self.state;
        let release = releaser(&mut state.queues, &mut state.runnable, &mut state.afterwards);
        state.fences[key].set(value, release);
        state.notifier.note_change(key);
        self.scheduler.changed.notify_all();
    }

    /// Lets go of the lock until a signal is submitted or set, or for `timeout`.
    pub fn sleep(&mut self, timeout: Option<Duration>) {
        if self.run_afterwards() {
            return;
        }
        match timeout {
            Some(timeout) => _ = self.scheduler.changed.wait_for(&mut self.state, timeout),
            None => self.scheduler.changed.wait(&mut self.state),
        }
    }

    /// Lets go of the lock during `call`.
    pub fn unlocked<T>(&mut self, call: impl FnOnce() -> T) -> T {
        self.run_afterwards();
        MutexGuard::unlocked(&mut self.state, call)
    }

    pub fn wake_sleepers(&self) {
        self.scheduler.changed.notify_all();
    }

    /// Runs the parked operations that can run. One that fails stays parked, to be tried again.
    pub fn retry(&mut self) -> Result<()> {
        while let Some(&key) = self.runnable.last().filter(|_| !self.scheduler.is_lost()) {
            let Some(queue) = self.queues.get_mut(key) else {
                self.runnable.pop();
                continue;
            };
            let next = if queue.is_waiting { None } else { queue.parked.pop_front() };
            let Some(mut operation) = next else {
                if queue.is_dropped && !queue.is_waiting {
                    self.submit_batch(key)?;
                    self.queues.remove(key);
                }
                self.runnable.pop();
                continue;
            };
            match self.run(key, &mut operation) {
                Ok(()) => self.retire(operation),
                Err(Error::Debug(report)) => {
                    self.queues[key]
                        .cursor
                        .debug
                        .iter()
                        .for_each(|debug| debug.refuse_parked(&report));
                    self.retire(operation);
                }
                Err(error) => {
                    self.queues[key].parked.push_front(operation);
                    if !error.is_device_lost() {
                        // A sleeper must try again, or nobody might.
                        self.wake_sleepers();
                        return Err(error);
                    }
                }
            }
        }
        if self.scheduler.is_lost() {
            self.drop_parked();
            self.wake_sleepers();
            return Err(douze_vk::Error::DeviceLost.into());
        }
        Ok(())
    }

    /// Like [`retry`](Self::retry), for a call whose own work is done: the next call to queue or
    /// to wait meets the error again.
    pub fn run_released(&mut self) {
        if let Err(error) = self.retry() {
            log::debug!("queued work could not be submitted: {error}");
        }
    }

    /// Forgets a fence that nothing refers to, and frees the queues that it can never release.
    pub fn tidy(&mut self, key: FenceKey) {
        let state = &mut *self.state;
        let Some(fence) = state.fences.get_mut(key).filter(|fence| fence.signalers == 0) else {
            return;
        };
        let mut release = releaser(&mut state.queues, &mut state.runnable, &mut state.afterwards);
        for (value, waiter) in fence.queues.take_up_to(u64::MAX) {
            log::warn!("a queue waited for value {value} of a fence that is gone; it goes on");
            release(waiter, SyncPoint::START);
        }
        drop(release);
        let will_fire =
            fence.cpu.lowest().is_some_and(|value| fence.next_reaching(value).is_some());
        if fence.parked_waits == 0 && !will_fire {
            state.afterwards.abandoned.extend(state.fences.remove(key));
            state.notifier.note_change(key);
        }
    }

    fn run(&mut self, key: QueueKey, operation: &mut Operation) -> Result<()> {
        let batch = self.queues[key].cursor.batch.as_deref();
        if !matches!((&*operation, batch), (Operation::Work(work), Some(batch)) if work.joins(batch))
        {
            self.submit_batch(key)?;
        }
        let state = &mut *self.state;
        let position = state.queues[key].cursor.position;
        match *operation {
            Operation::Work(ref mut work) => work.submit(&mut state.queues[key].cursor)?,
            Operation::Signal(fence, value) => {
                if let Some(debug) = &state.fences[fence].debug {
                    debug.signal(state.queues[key].cursor.debug.as_deref(), value);
                }
                let release =
                    releaser(&mut state.queues, &mut state.runnable, &mut state.afterwards);
                state.fences[fence].post(position, value, release);
                state.notifier.note_change(fence);
                if state.fences[fence].backlog().is_multiple_of(MAX_BACKLOG) {
                    self.update(fence);
                }
                self.wake_sleepers();
            }
            Operation::Wait(fence, value) => {
                self.update(fence);
                let state = &mut *self.state;
                let (queue, fence) = (&mut state.queues[key], &mut state.fences[fence]);
                fence
                    .debug
                    .iter()
                    .for_each(|debug| debug.wait(queue.cursor.debug.as_deref(), value));
                match fence.satisfies(position, value) {
                    Some(signal) => queue.cursor.position |= signal,
                    None => {
                        queue.is_waiting = true;
                        fence.queues.add(value, Waiter::Queue(key));
                    }
                }
            }
        }
        Ok(())
    }

    /// Submits the queue's batch, if it has one. After a failure it is still waiting.
    fn submit_batch(&mut self, key: QueueKey) -> Result<()> {
        let state = &mut *self.state;
        let cursor = &mut state.queues[key].cursor;
        let Some(mut batch) = cursor.batch.take() else { return Ok(()) };
        let result = batch.submit(cursor);
        match result {
            Ok(()) => state.afterwards.finished.push(batch),
            Err(_) => cursor.batch = Some(batch),
        }
        result
    }

    /// Keeps an operation's fence in being until it has run.
    fn count_parked(&mut self, operation: &Operation, change: i32) -> Option<FenceKey> {
        let (key, count) = match *operation {
            Operation::Signal(key, _) => (key, &mut self.fences[key].signalers),
            Operation::Wait(key, _) => (key, &mut self.fences[key].parked_waits),
            _ => return None,
        };
        *count = count.wrapping_add_signed(change);
        Some(key)
    }

    /// Disposes of an operation that has run, or never will.
    fn retire(&mut self, operation: Operation) {
        if let Some(fence) = self.count_parked(&operation, -1) {
            self.tidy(fence);
        }
        if let Operation::Work(work) = operation {
            self.afterwards.finished.push(work);
        }
    }

    fn drop_parked(&mut self) {
        let parked: Vec<_> =
            self.queues.values_mut().flat_map(|queue| queue.parked.drain(..)).collect();
        parked.into_iter().for_each(|operation| self.retire(operation));
    }

    /// Says whether there was anything to do, in which case the lock was let go.
    fn run_afterwards(&mut self) -> bool {
        let Afterwards { finished, callbacks, abandoned } = &self.afterwards;
        let is_needed = !(finished.is_empty() && callbacks.is_empty() && abandoned.is_empty());
        if is_needed {
            let afterwards = std::mem::take(&mut self.afterwards);
            MutexGuard::unlocked(&mut self.state, || {
                self.scheduler.debug.iter().for_each(|debug| debug.deliver());
                afterwards.finished.into_iter().for_each(|work| work.finish());
                afterwards.callbacks.into_iter().for_each(|callback| callback());
                drop(afterwards.abandoned);
            });
        }
        is_needed
    }
}

/// What happens to a waiter that a signal at some point has satisfied.
fn releaser<'a>(
    queues: &'a mut SlotMap<QueueKey, QueueState>,
    runnable: &'a mut Vec<QueueKey>,
    afterwards: &'a mut Afterwards,
) -> impl FnMut(Waiter, SyncPoint) + 'a {
    |waiter, signal| match waiter {
        Waiter::Queue(key) => {
            queues[key].cursor.position |= signal;
            queues[key].is_waiting = false;
            runnable.push(key);
        }
        Waiter::Callback(callback) => afterwards.callbacks.push(callback),
        Waiter::Thread => {}
    }
}

impl Deref for Locked<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl DerefMut for Locked<'_> {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.state
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        self.run_afterwards();
    }
}
