//! Orders the operations of every queue, under one lock.
//!
//! A wait that no submitted signal satisfies parks its queue's later operations, and the thread
//! that supplies the signal runs them. Vulkan never sees a wait before its signal, so several
//! queues can share one `VkQueue`, and no thread is needed to release one.

mod callbacks;
mod fence_state;
mod locked;
mod notifier;
mod peaks;
mod pending_signals;
mod shared_value;
mod waiters;
mod work;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use douze_vk::{QueueKind, SyncPoint};
use parking_lot::{Condvar, Mutex, MutexGuard};
use slotmap::{SlotMap, new_key_type};
use smallvec::SmallVec;

pub(crate) use callbacks::{Callback, run_callback};
pub(crate) use fence_state::FenceState;
pub(crate) use shared_value::SharedValue;
pub(crate) use waiters::Waiter;
pub(crate) use work::{QueueCursor, Work};

use self::notifier::Notifier;
use self::peaks::WaitStart;
use crate::debug::{DebugLayer, Registration};
use crate::{Error, Result};

/// How long a thread waits for one GPU signal before it checks whether another came first.
pub(crate) const POLL_NS: u64 = 1_000_000;

/// How long a thread waits for a signal to be submitted before it polls for the two events that
/// wake no thread: a device loss that was found outside the scheduler, and memory becoming free for
/// work that ran out of it.
pub(crate) const NAP: Duration = Duration::from_millis(50);

new_key_type! {
    pub(crate) struct QueueKey;
    pub(crate) struct FenceKey;
}

pub(crate) enum Operation {
    Work(Box<dyn Work>),
    Signal(FenceKey, u64),
    /// A wait for a fence value. The scheduler fills in the [`WaitStart`] if it parks the wait.
    Wait(FenceKey, u64, Option<WaitStart>),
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
    /// The number of the latest signal.
    signals: u64,
    /// The first failure of a callback or a dropped queue that no call has returned.
    orphaned_failure: Option<Error>,
    deferred: DeferredActions,
}

/// Work that runs after the lock is released, because it may take the lock again.
#[derive(Default)]
struct DeferredActions {
    finished: SmallVec<[Box<dyn Work>; 2]>,
    callbacks: Vec<Callback>,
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
            cursor: QueueCursor {
                kind,
                position: SyncPoint::START,
                debug,
                batch: None,
                failure: None,
            },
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
            locked.park(key, operation);
        }
        locked.run_released();
        result
    }

    /// Keeps `error` for the next call that [takes](Self::take_failure) it.
    pub fn fail_later(&self, key: QueueKey, error: Error) {
        self.lock().queues[key].cursor.failure.get_or_insert(error);
    }

    /// A failure of the queue that no call has returned yet; or with no key, one of any queue.
    pub fn take_failure(&self, key: Option<QueueKey>) -> Result<()> {
        let State { queues, orphaned_failure, .. } = &mut *self.state.lock();
        let failure = match key {
            Some(key) => queues[key].cursor.failure.take(),
            None => orphaned_failure
                .take()
                .or_else(|| queues.values_mut().find_map(|it| it.cursor.failure.take())),
        };
        failure.map_or(Ok(()), Err)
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
        self.vk.stop_batching();
        if let Err(error) = self.vk.finish() {
            log::warn!("the device's last work did not finish: {error}");
        }
        if let Err(error) = self.take_failure(None) {
            log::error!("the device was dropped before any call could return this: {error}");
        }
        let mut locked = self.lock();
        let fences: Vec<_> = locked.fences.keys().collect();
        fences.into_iter().for_each(|fence| locked.update(fence));
    }
}
