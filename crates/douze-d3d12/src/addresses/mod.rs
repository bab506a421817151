//! From a GPU address back to a buffer and an offset.
//!
//! A buffer enters the map when its address is first asked for, so creation pays nothing. Placed
//! buffers overlap, and an address in one says nothing of which is meant, so those of a heap share
//! one buffer that spans it. Spans are therefore disjoint, and fit in a [`PageTable`].

mod page_table;

use std::collections::hash_map::Entry;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, Release};

use douze::{DEFAULT_ALIGNMENT, Features, Resource};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use self::page_table::PageTable;
use crate::error::{AbiError, Result};

/// The buffer that spans a heap.
struct HeapSpan {
    start: u64,
    /// How many placed buffers have given out addresses in it.
    users: usize,
}

pub struct Addresses {
    buffers: PageTable<Resource>,
    /// Locked throughout `add`, so that two threads cannot both enter one buffer.
    heaps: Mutex<FxHashMap<douze::Heap, HeapSpan>>,
    /// The next made-up address, for a device whose buffers have none.
    made_up: AtomicU64,
}

impl Addresses {
    pub fn new() -> Self {
        let made_up = AtomicU64::new(DEFAULT_ALIGNMENT);
        Self { buffers: PageTable::new(), heaps: Mutex::default(), made_up }
    }

    /// The buffer that holds `address`, and the offset in it.
    #[inline]
    pub fn find(&self, address: u64) -> Result<(&Resource, u64)> {
        // SAFETY: by the caller's contract the address is in a buffer that is not released during
        // this call. As with a bad pointer, catching a bad address is not guaranteed.
        Ok(unsafe { self.buffers.get(address) }.ok_or(AbiError::NoSuchAddress { address })?)
    }

    /// Like [`find`](Self::find), where address 0 or no bytes at all mean no buffer.
    #[inline]
    pub fn find_range(&self, address: u64, size: u64) -> Result<(Option<&Resource>, u64)> {
        if address == 0 || size == 0 {
            return Ok((None, 0));
        }
        self.find(address).map(|(buffer, offset)| (Some(buffer), offset))
    }

    /// Enters `buffer`, unless `address` shows that it is in, and stores its address there.
    pub fn add(
        &self,
        device: &douze::Device,
        buffer: &Resource,
        address: &AtomicU64,
    ) -> Result<u64> {
        let mut heaps = self.heaps.lock();
        if address.load(Relaxed) == 0 {
            let first_byte = match buffer.placement() {
                None => self.insert(device, buffer.clone())?,
                Some((heap, offset)) => {
                    let span = match heaps.entry(heap.clone()) {
                        Entry::Occupied(span) => span.into_mut(),
                        Entry::Vacant(vacant) => {
                            let start = self.insert(device, device.create_heap_buffer(heap)?)?;
                            vacant.insert(HeapSpan { start, users: 0 })
                        }
                    };
                    span.users += 1;
                    span.start + offset
                }
            };
            address.store(first_byte, Release);
        }
        Ok(address.load(Relaxed))
    }

    /// Takes out a buffer that [`add`](Self::add) gave `address`.
    pub fn remove(&self, buffer: &Resource, address: u64) {
        let Some((heap, offset)) = buffer.placement() else {
            return drop(self.buffers.remove(address));
        };
        let mut heaps = self.heaps.lock();
        let Some(span) = heaps.get_mut(heap) else { return };
        span.users -= 1;
        if span.users == 0 {
            heaps.remove(heap);
            let spanning = self.buffers.remove(address - offset);
            drop(heaps);
            drop(spanning);
        }
    }

    fn insert(&self, device: &douze::Device, buffer: Resource) -> Result<u64> {
        let size = buffer.desc().width;
        let start = if device.capabilities().features.contains(Features::BUFFER_ADDRESS) {
            buffer.get_gpu_virtual_address()?
        } else {
            // The gap makes an address just past the end an error.
            let step = size.next_multiple_of(DEFAULT_ALIGNMENT) + DEFAULT_ALIGNMENT;
            self.made_up.fetch_add(step, Relaxed)
        };
        self.buffers.insert(start, size, buffer);
        Ok(start)
    }
}
