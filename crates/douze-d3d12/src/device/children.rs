//! The references that children hold on their device.
//!
//! One shared count would make every thread that creates objects fight over a cache line. So each
//! thread counts in a shard of its own, and only a shard's first child takes a real reference.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use super::Device;

const SHARDS: usize = 16;

#[derive(Default)]
#[repr(align(128))]
struct Shard(AtomicU32);

#[derive(Default)]
pub(super) struct Children(Box<[Shard; SHARDS]>);

impl Children {
    pub fn counts(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|shard| shard.0.load(Ordering::Relaxed))
    }

    /// Those that hold no reference of their own.
    pub fn uncounted(&self) -> u32 {
        self.counts().map(|count| count.saturating_sub(1)).sum()
    }
}

#[inline]
fn this_threads_shard() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static SHARD: Cell<usize> = const { Cell::new(SHARDS) });
    if SHARD.get() == SHARDS {
        SHARD.set(NEXT.fetch_add(1, Ordering::Relaxed) % SHARDS);
    }
    SHARD.get()
}

/// Keeps a device alive for a child.
pub struct DeviceRef {
    device: NonNull<Device>,
    shard: usize,
}

impl DeviceRef {
    #[inline]
    pub fn new(device: &Device) -> Self {
        let this = Self { device: device.into(), shard: this_threads_shard() };
        if this.count().fetch_add(1, Ordering::Relaxed) == 0 {
            device.share();
        }
        this
    }

    #[inline]
    fn count(&self) -> &AtomicU32 {
        &self.body.children.0[self.shard % SHARDS].0
    }
}

impl std::ops::Deref for DeviceRef {
    type Target = Device;

    #[inline]
    fn deref(&self) -> &Device {
        // SAFETY: a shard that counts a child holds a reference.
        unsafe { self.device.as_ref() }
    }
}

impl Drop for DeviceRef {
    #[inline]
    fn drop(&mut self) {
        if self.count().fetch_sub(1, Ordering::AcqRel) == 1 {
            // SAFETY: the reference that the shard's first child took.
            unsafe { Device::release(self.device) };
        }
    }
}
