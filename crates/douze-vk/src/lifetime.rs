//! Deferred destruction.
//!
//! An object that is dropped waits in the graveyard until the work that Vulkan has been given so
//! far is over. That needs no record of which work uses which object, and it always ends, because
//! Vulkan never sees a wait before its signal.
//!
//! Work that is still held back by such a wait plays no part here. It owns what it can reach, so
//! those objects are not dropped yet, and it delays no others.

use std::collections::VecDeque;

use parking_lot::Mutex;

use crate::{Device, Result, SyncPoint};

/// How many objects may be dropped between two polls of the timelines.
const COLLECT_EVERY: usize = 64;

#[derive(Default)]
pub(crate) struct Graveyard(Mutex<Buried>);

#[derive(Default)]
struct Buried {
    /// Vulkan objects and memory, which can be destroyed under any lock.
    handles: Graves,
    /// Values whose destructors may call the library. A burial can happen under any lock, so it
    /// never runs them.
    values: Graves,
}

/// In the order of their drops, each with the work that it waits for.
type Graves = VecDeque<(SyncPoint, Box<dyn Send>)>;

impl Device {
    /// Whether all submitted work is known to be over, so that anything may be destroyed at once.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.queues.iter().all(|queue| queue.is_idle())
    }

    /// Drops `value` once the work submitted so far is over. It may drop other such values, so
    /// hold no lock that they take.
    pub(crate) fn defer(&self, value: impl Send + 'static) {
        if !self.is_idle() {
            let mut buried = self.graveyard.0.lock();
            buried.values.push_back((self.horizon(), Box::new(value)));
            drop(buried);
            self.collect();
        }
    }

    /// Drops the owner of a Vulkan object or of memory once the work submitted so far is over.
    pub(crate) fn bury(&self, value: Box<dyn Send>) {
        let mut buried = self.graveyard.0.lock();
        buried.handles.push_back((self.horizon(), value));
        // The work may have ended since the caller checked, and no later call is certain to
        // collect.
        let is_due = self.is_idle() || buried.handles.len() % COLLECT_EVERY == 1;
        drop(buried);
        if is_due {
            self.destroy_finished(false);
        }
    }

    /// Destroys what waited for work that is over.
    pub fn collect(&self) {
        self.destroy_finished(true);
    }

    fn destroy_finished(&self, drops_values: bool) {
        let mut buried = self.graveyard.0.lock();
        let Buried { handles, values } = &mut *buried;
        let mut dead = Vec::new();
        for graves in [drops_values.then_some(values), Some(handles)].into_iter().flatten() {
            let Some(&(latest, _)) = graves.back() else { continue };
            let complete = self.progress(latest);
            // A point may include a submission that then failed. If the device is idle, it counts
            // as reached.
            let is_idle = self.is_idle();
            let over = graves.iter().take_while(|grave| is_idle || complete.covers(grave.0));
            dead.extend(graves.drain(..over.count()));
        }
        // Destroying one object may bury another.
        drop(buried);
    }

    /// Whether anything awaits destruction.
    pub fn has_buried(&self) -> bool {
        let buried = self.graveyard.0.lock();
        !(buried.handles.is_empty() && buried.values.is_empty())
    }

    /// Waits for all submitted work, and collects.
    pub fn finish(&self) -> Result<()> {
        self.finish_and_destroy(true)
    }

    pub(crate) fn finish_and_destroy(&self, drops_values: bool) -> Result<()> {
        let end = self.submitted();
        // A wait can fail for want of memory. Nothing may be left running, or it would leak.
        while self.wait(end, u64::MAX).is_err() && !self.has_reached(end) {
            std::thread::yield_now();
        }
        self.destroy_finished(drops_values);
        if self.is_lost() { Err(crate::Error::DeviceLost) } else { Ok(()) }
    }
}
