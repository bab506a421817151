//! Fences: how queues and the CPU wait for each other.

use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crate::debug::Registration;
use crate::scheduler::{
    Callback, FenceKey, FenceState, NAP, POLL_NS, SharedValue, Waiter, run_callback,
};
use crate::{Device, Result};

/// A 64-bit value that queues and the CPU set and wait for. Clones are the same fence.
///
/// As in D3D12, the value may go backwards, and a wait may come before its signal.
///
/// ```
/// # use douze::*;
/// # let device = Device::new()?;
/// # let queue = device.create_command_queue(CommandListType::Direct);
/// let (gate, done) = (device.create_fence(0), device.create_fence(0));
/// queue.wait(&gate, 1)?;
/// queue.signal(&done, 1)?;
/// assert_eq!(done.get_completed_value(), 0);
///
/// gate.signal(1)?;
/// done.wait(1)?;
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "ID3D12Fence")]
#[derive(Clone)]
pub struct Fence(Arc<Handle>);

struct Handle {
    device: Device,
    key: FenceKey,
    debug: Option<Arc<Registration>>,
}

impl Drop for Handle {
    fn drop(&mut self) {
        let mut locked = self.device.scheduler().lock();
        locked.fences[self.key].signalers -= 1;
        locked.tidy(self.key);
        locked.run_released();
    }
}

impl Device {
    /// Creates a fence with this value.
    #[doc(alias = "CreateFence")]
    #[track_caller]
    pub fn create_fence(&self, value: u64) -> Fence {
        let site = Location::caller();
        let debug =
            self.shared().debug.as_ref().map(|debug| debug.register_fence(value, site).into());
        let key = self.scheduler().lock().fences.insert(FenceState::new(value, debug.clone()));
        Fence(Arc::new(Handle { device: self.clone(), key, debug }))
    }

    /// Creates a fence whose value other processes see in `shared`, and may set there.
    #[track_caller]
    pub(crate) fn create_fence_over(&self, shared: Arc<dyn SharedValue>) -> Result<Fence> {
        let fence = self.create_fence(shared.value().load(Ordering::Acquire));
        let mut locked = self.scheduler().lock();
        locked.fences[fence.0.key].shared = Some(shared);
        let watched = locked.notifier.watch(self.scheduler(), fence.0.key);
        drop(locked);
        watched.map(|()| fence)
    }
}

impl Fence {
    /// The current value; `u64::MAX` once the device is lost.
    #[doc(alias = "GetCompletedValue")]
    pub fn get_completed_value(&self) -> u64 {
        let mut locked = self.0.device.scheduler().lock();
        locked.run_released();
        locked.update(self.0.key);
        let value = locked.fences[self.0.key].value;
        observe(&self.0.debug, value);
        drop(locked);
        self.0.device.flush_reports();
        value
    }

    /// Sets the value now, and submits the work that was waiting for it.
    #[doc(alias = "Signal")]
    pub fn signal(&self, value: u64) -> Result<()> {
        let mut locked = self.0.device.scheduler().lock();
        self.0.debug.iter().for_each(|debug| debug.signal(None, value));
        locked.set(self.0.key, value);
        locked.retry()
    }

    /// Blocks until the value is, or for a moment has been, at least `value`.
    pub fn wait(&self, value: u64) -> Result<()> {
        self.wait_until(value, None).map(drop)
    }

    /// Like [`wait`](Self::wait), and says whether that happened within `timeout`.
    pub fn wait_timeout(&self, value: u64, timeout: Duration) -> Result<bool> {
        self.wait_until(value, Instant::now().checked_add(timeout))
    }

    /// Calls `callback` when the value reaches `value`, or the device is lost: here if that is so
    /// already, and otherwise on whichever thread notices. It should be brief, and must not panic.
    /// One that is nested deep in other callbacks runs once the outermost has returned.
    pub fn on_completion(
        &self,
        value: u64,
        callback: impl FnOnce() + Send + 'static,
    ) -> Result<()> {
        self.add_waiter(value, Waiter::Callback, callback)
    }

    /// Like [`on_completion`](Self::on_completion), for a closure that only wakes a thread. It runs
    /// while the queues are locked, so it must neither block nor call douze.
    ///
    /// In return it acts as an event does in D3D12. It has run before anyone can see a later signal
    /// of the same queue, and it also runs when the fence is dropped and the value cannot come.
    #[doc(alias = "SetEventOnCompletion")]
    pub fn set_event_on_completion(
        &self,
        value: u64,
        set: impl FnOnce() + Send + 'static,
    ) -> Result<()> {
        self.add_waiter(value, Waiter::Event, set)
    }

    pub(super) fn add_waiter(
        &self,
        value: u64,
        kind: fn(Callback) -> Waiter,
        callback: impl FnOnce() + Send + 'static,
    ) -> Result<()> {
        let (scheduler, key) = (self.0.device.scheduler(), self.0.key);
        let debug = self.0.debug.clone();
        let callback = Box::new(move || {
            observe(&debug, value);
            callback();
        });
        let mut locked = scheduler.lock();
        locked.update(key);
        if locked.fences[key].value >= value {
            drop(locked);
            run_callback(callback);
            return Ok(());
        }
        locked.notifier.watch(scheduler, key)?;
        locked.fences[key].cpu.add(value, kind(callback));
        locked.wake_sleepers();
        Ok(())
    }

    /// The device.
    #[doc(alias = "GetDevice")]
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    pub(crate) fn shared_value(&self) -> Option<Arc<dyn SharedValue>> {
        self.0.device.scheduler().lock().fences[self.0.key].shared.clone()
    }

    pub(super) fn key_on(&self, device: &Device) -> Result<FenceKey> {
        device.shared().check_owns(self.0.device.shared().id(), "fence")?;
        Ok(self.0.key)
    }

    fn wait_until(&self, value: u64, deadline: Option<Instant>) -> Result<bool> {
        let (scheduler, key) = (self.0.device.scheduler(), self.0.key);
        let vk = &scheduler.vk;
        let mut locked = scheduler.lock();
        locked.update(key);
        let fence = &mut locked.fences[key];
        let place = (fence.value < value).then(|| fence.cpu.add(value, Waiter::Thread));
        // Nothing wakes this thread when another process signals.
        let nap = if fence.shared.is_some() { Duration::from_nanos(POLL_NS) } else { NAP };
        let result = loop {
            let retried = locked.retry();
            locked.update(key);
            let is_waiting = place.is_some_and(|place| locked.fences[key].cpu.contains(place));
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            match (locked.fences[key].next_reaching(value), retried) {
                _ if scheduler.is_lost() => break Err(douze_vk::Error::DeviceLost.into()),
                _ if !is_waiting || left.is_some_and(|left| left.is_zero()) => {
                    break Ok(!is_waiting);
                }
                (Some(signal), _) => {
                    let timeout =
                        left.map_or(POLL_NS, |left| left.as_nanos().min(POLL_NS.into()) as u64);
                    if let Err(error) = locked.unlocked(|| vk.wait(signal, timeout)) {
                        break Err(error.into());
                    }
                }
                (None, Err(error)) => break Err(error),
                (None, Ok(())) => locked.sleep(Some(left.unwrap_or(nap).min(nap))),
            }
        };
        if let Some(place) = place {
            locked.fences[key].cpu.remove(place);
        }
        if result == Ok(true) {
            observe(&self.0.debug, value);
        }
        locked.run_released();
        drop(locked);
        self.0.device.flush_reports();
        vk.collect();
        result
    }
}

/// Tells the debug layer that the program has seen a fence reach `value`.
fn observe(debug: &Option<Arc<Registration>>, value: u64) {
    debug.iter().for_each(|debug| debug.wait(None, value));
}

impl PartialEq for Fence {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Fence {}

impl std::fmt::Debug for Fence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Fence").field(&self.get_completed_value()).finish()
    }
}
