//! Waiting for several fences at once.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::scheduler::{Callback, Waiter};
use crate::{Device, Fence, Result};

/// How many of several fences must reach their values.
#[doc(alias = "D3D12_MULTIPLE_FENCE_WAIT_FLAGS")]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MultipleFenceWait {
    /// Each of them, though not at the same moment.
    All,
    /// One of them.
    Any,
}

impl Device {
    /// Calls `callback` once, as [`Fence::on_completion`] does, when all or any of the fences have
    /// reached their values. With no fences, that is now.
    pub fn on_multiple_fence_completion(
        &self,
        fences: &[(&Fence, u64)],
        wait: MultipleFenceWait,
        callback: impl FnOnce() + Send + 'static,
    ) -> Result<()> {
        self.wait_for_several(fences, wait, Waiter::Callback, callback)
    }

    /// The same for an event, which acts as in [`Fence::set_event_on_completion`].
    #[doc(alias = "SetEventOnMultipleFenceCompletion")]
    pub fn set_event_on_multiple_fence_completion(
        &self,
        fences: &[(&Fence, u64)],
        wait: MultipleFenceWait,
        set: impl FnOnce() + Send + 'static,
    ) -> Result<()> {
        self.wait_for_several(fences, wait, Waiter::Event, set)
    }

    fn wait_for_several(
        &self,
        fences: &[(&Fence, u64)],
        wait: MultipleFenceWait,
        kind: fn(Callback) -> Waiter,
        callback: impl FnOnce() + Send + 'static,
    ) -> Result<()> {
        fences.iter().try_for_each(|(fence, _)| fence.key_on(self).map(drop))?;
        let needed = match wait {
            MultipleFenceWait::All => fences.len(),
            MultipleFenceWait::Any => fences.len().min(1),
        };
        let pending = Arc::new(Mutex::new((needed, Some(callback))));
        let arrive = move |count| {
            let due = {
                let (left, callback) = &mut *pending.lock();
                *left = left.saturating_sub(count);
                callback.take_if(|_| *left == 0)
            };
            due.into_iter().for_each(|callback| callback());
        };
        for &(fence, value) in fences {
            let arrive = arrive.clone();
            fence.add_waiter(value, kind, move || arrive(1))?;
        }
        arrive(0);
        Ok(())
    }
}
