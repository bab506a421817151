//! Orders the operations of every queue, under one lock.
//!
//! A wait that no submitted signal satisfies parks its queue's later operations, and the thread
//! that supplies the signal runs them. Vulkan never sees a wait before its signal, so several
//! queues can share one `VkQueue`, and no thread is needed to submit.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use douze_vk::{QueueKind, SyncPoint};
use parking_lot::{Condvar, Mutex, MutexGuard};
use slotmap::{SlotMap, new_key_type};
use smallvec::SmallVec;

use super::execution::Execution;
use super::fence_state::FenceState;
use super::notifier::Notifier;
use super::waiters::Waiter;
use crate::debug::Registration;
use crate::device::DeviceShared;
use crate::reserved::{Remap, TileBatch};
use crate::swap_chain::Present;
use crate::{Error, Result};

/// A fence that nobody reads is brought up to date once it has this many pending signals.
const MAX_BACKLOG: usize = 64;

new_key_type! {
    pub(crate) struct QueueKey;
    pub(crate) struct FenceKey;
}

pub(crate) enum Operation {
    Execute(Execution),
    Remap(Remap),
    Present(Present),
    Signal(FenceKey, u64),
    Wait(FenceKey, u64),
}

struct QueueState {
    kind: QueueKind,
    /// What its next operation comes after.
    position: SyncPoint,
    parked: VecDeque<Operation>,
    /// The mapping calls since its last operation of another kind.
    tiles: TileBatch,
    /// Whether it is among some fence's waiters.
    is_waiting: bool,
    is_dropped: bool,
    debug: Option<Arc<Registration>>,
}

pub(crate) struct Scheduler {
    pub(super) shared: Arc<DeviceShared>,
    state: Mutex<State>,
    /// Wakes the threads that wait for a signal to be submitted.
    changed: Condvar,
    is_removed: AtomicBool,
}

#[derive(Default)]
pub(super) struct State {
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
    finished: SmallVec<[Operation; 1]>,
    bound: Vec<TileBatch>,
    callbacks: Vec<Box<dyn FnOnce() + Send>>,
    abandoned: Vec<FenceState>,
}

/// The scheduler's state, locked.
pub(super) struct Locked<'a> {
    scheduler: &'a Scheduler,
    state: MutexGuard<'a, State>,
}

impl Scheduler {
    pub fn new(shared: Arc<DeviceShared>) -> Self {
        Self { shared, state: Mutex::default(), changed: Condvar::new(), is_removed: false.into() }
    }

    pub(super) fn lock(&self) -> Locked<'_> {
        Locked { scheduler: self, state: self.state.lock() }
    }

    pub fn add_queue(&self, kind: QueueKind, debug: Option<Arc<Registration>>) -> QueueKey {
        self.lock().queues.insert(QueueState {
            kind,
            position: SyncPoint::START,
            parked: VecDeque::new(),
            tiles: TileBatch::default(),
            is_waiting: false,
            is_dropped: false,
            debug,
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
            is_done =
                result.is_ok() || !matches!(&operation, Operation::Execute(e) if e.has_started());
            if !is_done {
                // What has started cannot be taken back, so the rest is tried again later.
                locked.runnable.push(key);
                result = Ok(());
            }
        }
        match is_done {
            true => locked.retire(operation),
            false => locked.queues[key].parked.push_back(operation),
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
        locked.bind_tiles(key)?;
        call(&mut locked.queues[key].position)
    }

    #[inline]
    pub fn is_lost(&self) -> bool {
        self.shared.vk.is_lost() || self.is_removed.load(Ordering::Relaxed)
    }

    /// Acts from now on as if the device were lost. The driver knows nothing of that, so submitted
    /// work finishes before any fence says so.
    pub fn remove_device(&self) {
        let mut locked = self.lock();
        // This fails only if the device really is lost.
        _ = self.shared.vk.wait(self.shared.vk.submitted(), u64::MAX);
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
        if let Err(error) = self.shared.vk.finish() {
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
        let (vk, state) = (&self.scheduler.shared.vk, &mut *self.state);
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
    pub fn sleep(&mut self, timeout: Option<std::time::Duration>) {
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
                    self.bind_tiles(key)?;
                    self.queues.remove(key);
                }
                self.runnable.pop();
                continue;
            };
            match self.run(key, &mut operation) {
                Ok(()) => self.retire(operation),
                Err(Error::Debug(report)) => {
                    self.queues[key].debug.iter().for_each(|debug| debug.refuse_parked(&report));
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
        if !matches!(operation, Operation::Remap(_)) || self.queues[key].tiles.is_full() {
            self.bind_tiles(key)?;
        }
        let state = &mut *self.state;
        let position = state.queues[key].position;
        match *operation {
            Operation::Execute(ref mut execution) => {
                let QueueState { debug, position, .. } = &mut state.queues[key];
                execution.submit(&self.scheduler.shared, debug.as_deref(), position)?;
            }
            Operation::Present(ref mut present) => {
                let QueueState { debug, position, .. } = &mut state.queues[key];
                present.submit(&self.scheduler.shared, debug.as_deref(), position)?;
            }
            Operation::Remap(ref remap) => state.queues[key].tiles.add(remap)?,
            Operation::Signal(fence, value) => {
                if let Some(debug) = &state.fences[fence].debug {
                    debug.signal(state.queues[key].debug.as_deref(), value);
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
                fence.debug.iter().for_each(|debug| debug.wait(queue.debug.as_deref(), value));
                match fence.satisfies(position, value) {
                    Some(signal) => queue.position |= signal,
                    None => {
                        queue.is_waiting = true;
                        fence.queues.add(value, Waiter::Queue(key));
                    }
                }
            }
        }
        Ok(())
    }

    /// Submits the queue's batch of tile mappings. After a failure it is still waiting.
    #[inline]
    fn bind_tiles(&mut self, key: QueueKey) -> Result<()> {
        let state = &mut *self.state;
        let QueueState { kind, position, tiles, .. } = &mut state.queues[key];
        if !tiles.is_empty() {
            tiles.submit(&self.scheduler.shared, *kind, position)?;
            state.afterwards.bound.push(std::mem::take(tiles));
        }
        Ok(())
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
        match operation {
            Operation::Signal(..) | Operation::Wait(..) => {}
            Operation::Present(present) => {
                self.afterwards.callbacks.push(Box::new(|| present.finish()))
            }
            operation => self.afterwards.finished.push(operation),
        }
    }

    fn drop_parked(&mut self) {
        let parked: Vec<_> =
            self.queues.values_mut().flat_map(|queue| queue.parked.drain(..)).collect();
        parked.into_iter().for_each(|operation| self.retire(operation));
    }

    /// Says whether there was anything to do, in which case the lock was let go.
    fn run_afterwards(&mut self) -> bool {
        let Afterwards { finished, bound, callbacks, abandoned } = &self.afterwards;
        let is_needed = !(finished.is_empty()
            && bound.is_empty()
            && callbacks.is_empty()
            && abandoned.is_empty());
        if is_needed {
            let afterwards = std::mem::take(&mut self.afterwards);
            MutexGuard::unlocked(&mut self.state, || {
                self.scheduler.shared.debug.iter().for_each(|debug| debug.deliver());
                afterwards.callbacks.into_iter().for_each(|callback| callback());
                drop((afterwards.finished, afterwards.bound, afterwards.abandoned));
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
            queues[key].position |= signal;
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
