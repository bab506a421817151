//! What a thread does while it holds the scheduler's lock.
//!
//! A signal can release a parked queue, whose next operation can signal another fence, and so on.
//! The thread that gives the first signal runs that whole chain, from a list of runnable queues and
//! not by recursion.
//!
//! Callbacks and destructors may call back into douze, and would deadlock under the lock. They are
//! collected in [`DeferredActions`], which runs whenever the lock is released.

use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use douze_vk::SyncPoint;
use parking_lot::MutexGuard;
use slotmap::SlotMap;

use super::peaks::WaitStart;
use super::pending_signals::Signal;
use super::{
    DeferredActions, FenceKey, FenceState, Locked, Operation, QueueKey, QueueState, State, Waiter,
    run_callback,
};
use crate::{Error, Result, UsageError};

/// A fence that nobody reads is brought up to date once it has this many pending signals.
const MAX_BACKLOG: usize = 64;

impl Locked<'_> {
    /// Applies the signals of `fence` that have happened.
    pub fn update(&mut self, key: FenceKey) {
        let (vk, state) = (&self.scheduler.vk, &mut *self.state);
        let Some(fence) = state.fences.get_mut(key) else { return };
        let complete = vk.progress(fence.horizon());
        let mut released = Vec::new();
        if fence.advance(complete, &mut released) {
            // A thread that sees this signal may assume that the events of all earlier signals are
            // set.
            for other in state.notifier.watched() {
                state.fences.get_mut(other).map(|other| other.advance(complete, &mut released));
            }
            released.sort_by_key(|(signal, _)| signal.number);
        }
        let mut release = releaser(&mut state.queues, &mut state.runnable, &mut state.deferred);
        released.into_iter().for_each(|(signal, waiter)| release(waiter, signal.at));
        if self.scheduler.is_lost() {
            state.fences[key].set(state.signals, u64::MAX, &mut release);
            state.fences[key].publish();
        } else if let Some(value) = state.fences[key].value_from_peer() {
            let fence = &mut state.fences[key];
            fence.debug.iter().for_each(|debug| debug.signal(None, value));
            state.signals += 1;
            fence.set(state.signals, value, &mut release);
            self.scheduler.changed.notify_all();
        }
        drop(release);
        self.tidy(key);
    }

    /// If the fence is shared, starts polling it for signals from other processes.
    #[inline]
    fn poll_if_shared(&mut self, key: FenceKey) {
        if self.fences[key].shared.is_some() {
            self.notifier.note_change(key);
            self.wake_sleepers();
        }
    }

    /// Sets `fence` from the CPU.
    pub fn set(&mut self, key: FenceKey, value: u64) {
        self.update(key);
        let state = &mut *self.state;
        let release = releaser(&mut state.queues, &mut state.runnable, &mut state.deferred);
        state.signals += 1;
        state.fences[key].set(state.signals, value, release);
        state.fences[key].publish();
        state.notifier.note_change(key);
        self.scheduler.changed.notify_all();
    }

    /// Releases the lock until a signal is submitted or set, or `timeout` passes.
    pub fn sleep(&mut self, timeout: Option<Duration>) {
        if self.run_deferred() {
            return;
        }
        match timeout {
            Some(timeout) => _ = self.scheduler.changed.wait_for(&mut self.state, timeout),
            None => self.scheduler.changed.wait(&mut self.state),
        }
    }

    /// Releases the lock during `call`.
    pub fn unlocked<T>(&mut self, call: impl FnOnce() -> T) -> T {
        self.run_deferred();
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
                    let failure = self.queues.remove(key).and_then(|queue| queue.cursor.failure);
                    self.orphaned_failure = self.orphaned_failure.take().or(failure);
                }
                self.runnable.pop();
                continue;
            };
            match self.run(key, &mut operation) {
                Ok(()) => self.retire(operation),
                Err(Error::Debug(report)) => {
                    self.scheduler.debug.iter().for_each(|debug| debug.post((*report).clone()));
                    self.queues[key].cursor.failure.get_or_insert(report.into());
                    self.retire(operation);
                }
                Err(error) => {
                    self.queues[key].parked.push_front(operation);
                    if !error.is_device_lost() {
                        // Wake the waiting threads, since they may be the only ones left to retry.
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

    /// Forgets a fence that nothing refers to, and frees the queues and sets the events that it
    /// can never release.
    pub fn tidy(&mut self, key: FenceKey) {
        let state = &mut *self.state;
        let is_unused = |fence: &&mut FenceState| fence.signalers == 0 && !fence.needs_polling();
        let Some(fence) = state.fences.get_mut(key).filter(is_unused) else {
            return;
        };
        let mut release = releaser(&mut state.queues, &mut state.runnable, &mut state.deferred);
        for (value, waiter) in fence.queues.take_up_to(u64::MAX) {
            log::warn!("a queue waited for value {value} of a fence that is gone; it goes on");
            release(waiter, SyncPoint::START);
        }
        let will_fire =
            fence.cpu.lowest().is_some_and(|value| fence.next_reaching(value).is_some());
        if will_fire {
            return;
        }
        fence.cpu.take_events().into_iter().for_each(|event| release(event, SyncPoint::START));
        drop(release);
        if fence.parked_waits == 0 {
            state.deferred.abandoned.extend(state.fences.remove(key));
            state.notifier.note_change(key);
        }
    }

    pub(super) fn park(&mut self, key: QueueKey, mut operation: Operation) {
        match &mut operation {
            Operation::Work(work) => work.park(),
            Operation::Signal(..) => {}
            Operation::Wait(fence, value, start) => {
                self.update(*fence);
                self.poll_if_shared(*fence);
                let satisfied =
                    self.fences[*fence].satisfies(self.queues[key].cursor.position, *value);
                *start = Some(WaitStart { after: self.signals, satisfied });
            }
        }
        self.queues[key].parked.push_back(operation);
    }

    pub(super) fn run(&mut self, key: QueueKey, operation: &mut Operation) -> Result<()> {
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
                let release = releaser(&mut state.queues, &mut state.runnable, &mut state.deferred);
                state.signals += 1;
                state.fences[fence].post(
                    Signal { number: state.signals, at: position, value },
                    key,
                    release,
                );
                state.notifier.note_change(fence);
                if state.fences[fence].backlog().is_multiple_of(MAX_BACKLOG) {
                    self.update(fence);
                }
                self.wake_sleepers();
            }
            Operation::Wait(fence, value, start) => {
                self.update(fence);
                self.poll_if_shared(fence);
                let state = &mut *self.state;
                let (queue, fence) = (&mut state.queues[key], &mut state.fences[fence]);
                fence
                    .debug
                    .iter()
                    .for_each(|debug| debug.wait(queue.cursor.debug.as_deref(), value));
                let meanwhile = || fence.peaks.reached(key, value, start?);
                match fence.satisfies(position, value).or_else(meanwhile) {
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
    pub(super) fn submit_batch(&mut self, key: QueueKey) -> Result<()> {
        let state = &mut *self.state;
        let cursor = &mut state.queues[key].cursor;
        let Some(mut batch) = cursor.batch.take() else { return Ok(()) };
        let result = batch.submit(cursor);
        match result {
            Ok(()) => state.deferred.finished.push(batch),
            Err(_) => cursor.batch = Some(batch),
        }
        result
    }

    /// Counts a parked operation on its fence, which keeps the fence alive until it has run.
    pub(super) fn count_parked(&mut self, operation: &Operation, change: i32) -> Option<FenceKey> {
        let (key, count) = match *operation {
            Operation::Signal(key, _) => (key, &mut self.fences[key].signalers),
            Operation::Wait(key, ..) => (key, &mut self.fences[key].parked_waits),
            _ => return None,
        };
        *count = count.wrapping_add_signed(change);
        Some(key)
    }

    /// Disposes of an operation that has run, or never will.
    pub(super) fn retire(&mut self, operation: Operation) {
        if let Some(fence) = self.count_parked(&operation, -1) {
            if self.fences[fence].parked_waits == 0 {
                self.fences[fence].peaks.clear();
            }
            self.tidy(fence);
        }
        if let Operation::Work(work) = operation {
            self.deferred.finished.push(work);
        }
    }

    pub(super) fn drop_parked(&mut self) {
        let parked: Vec<_> =
            self.queues.values_mut().flat_map(|queue| queue.parked.drain(..)).collect();
        parked.into_iter().for_each(|operation| self.retire(operation));
    }

    /// Runs the deferred actions with the lock released. Returns whether there were any.
    fn run_deferred(&mut self) -> bool {
        let DeferredActions { finished, callbacks, abandoned } = &self.deferred;
        let is_needed = !(finished.is_empty() && callbacks.is_empty() && abandoned.is_empty());
        if is_needed {
            let deferred = std::mem::take(&mut self.deferred);
            let has_panicked = MutexGuard::unlocked(&mut self.state, || {
                self.scheduler.debug.iter().for_each(|debug| debug.deliver());
                deferred.finished.into_iter().for_each(|work| work.finish());
                // A panic must not unwind into this thread's caller, or skip the other callbacks.
                let run = |callback| catch_unwind(AssertUnwindSafe(|| run_callback(callback)));
                let panics = deferred.callbacks.into_iter().map(run).filter(Result::is_err).count();
                drop(deferred.abandoned);
                panics > 0
            });
            if has_panicked {
                self.orphaned_failure.get_or_insert(UsageError::CallbackPanicked.into());
            }
        }
        is_needed
    }
}

/// What happens to a waiter that a signal at some point has satisfied.
fn releaser<'a>(
    queues: &'a mut SlotMap<QueueKey, QueueState>,
    runnable: &'a mut Vec<QueueKey>,
    deferred: &'a mut DeferredActions,
) -> impl FnMut(Waiter, SyncPoint) + 'a {
    |waiter, signal| match waiter {
        Waiter::Queue(key) => {
            queues[key].cursor.position |= signal;
            queues[key].is_waiting = false;
            runnable.push(key);
        }
        Waiter::Callback(callback) => deferred.callbacks.push(callback),
        Waiter::Event(set) => set(),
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
        self.run_deferred();
    }
}
