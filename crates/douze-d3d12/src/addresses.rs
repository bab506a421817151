//! From a GPU address back to a buffer and an offset.
//!
//! A buffer enters the map when its address is first asked for, so creation pays nothing. Placed
//! buffers overlap, and an address in one says nothing of which is meant, so those of a heap share
//! one buffer that spans it. Spans are therefore disjoint.
//!
//! Most lookups take no lock: they find their span in a direct-mapped cache.

use std::cell::UnsafeCell;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64, fence};

use douze::{DEFAULT_ALIGNMENT, Features, Resource};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use crate::error::{AbiError, Result};

const LINES: usize = 1 << 14;
/// The addresses that share a line of the cache, as a power of two.
const GRANULE_BITS: u32 = 12;

/// A range of addresses and its buffer. A stale line of the cache may still point to a span, so
/// spans are reused and never freed, and `version` shows a reader that one changed under it.
#[derive(Default)]
struct Span {
    version: AtomicU64,
    start: AtomicU64,
    size: AtomicU64,
    buffer: UnsafeCell<Option<Resource>>,
}

impl Span {
    #[inline]
    fn offset_of(&self, address: u64) -> Option<u64> {
        let version = self.version.load(Acquire);
        let offset = address.wrapping_sub(self.start.load(Relaxed));
        let is_inside = offset < self.size.load(Acquire);
        fence(Acquire);
        (is_inside && self.version.load(Relaxed) == version).then_some(offset)
    }

    /// Only under the map's write lock. An empty span holds no address.
    fn replace(&self, start: u64, buffer: Option<Resource>) -> Option<Resource> {
        self.size.store(0, Relaxed);
        self.version.fetch_add(1, Release);
        fence(Release);
        let size = buffer.as_ref().map_or(0, |buffer| buffer.desc().width);
        // SAFETY: only a lookup of an address in the span reads the buffer, and by the caller's
        // contract none runs while the span's last resource is released, or before it has one.
        let old = unsafe { self.buffer.get().replace(buffer) };
        self.start.store(start, Relaxed);
        self.size.store(size, Release);
        old
    }
}

#[derive(Default)]
struct Map {
    /// By first address, each with the number of resources that gave out addresses in it.
    spans: BTreeMap<u64, (Box<Span>, usize)>,
    heaps: FxHashMap<douze::Heap, u64>,
    #[expect(clippy::vec_box, reason = "the cache points into the boxes")]
    unused: Vec<Box<Span>>,
    /// Where made-up addresses go on, for a device whose buffers have none.
    made_up: u64,
}

pub struct Addresses {
    map: RwLock<Map>,
    cache: Box<[AtomicPtr<Span>; LINES]>,
}

impl Addresses {
    pub fn new() -> Self {
        let lines: Box<[_]> = (0..LINES).map(|_| AtomicPtr::default()).collect();
        Self { map: RwLock::default(), cache: lines.try_into().expect("there are LINES of them") }
    }

    /// The buffer that holds `address`, and the offset in it.
    #[inline]
    pub fn find(&self, address: u64) -> Result<(&Resource, u64)> {
        let line = &self.cache[(address >> GRANULE_BITS ^ address >> 26) as usize % LINES];
        // SAFETY: a line is null or points to a span, and spans live as long as the map.
        let cached = unsafe { line.load(Acquire).as_ref() };
        let (span, offset) = match cached.and_then(|span| Some((span, span.offset_of(address)?))) {
            Some(found) => found,
            None => self.search(address, line)?,
        };
        // SAFETY: the span holds the address, so it has its buffer, and by the caller's contract
        // that is not released during this call.
        Ok((unsafe { (*span.buffer.get()).as_ref().unwrap_unchecked() }, offset))
    }

    /// Like [`find`](Self::find), where address 0 or no bytes at all mean no buffer.
    #[inline]
    pub fn find_range(&self, address: u64, size: u64) -> Result<(Option<&Resource>, u64)> {
        if address == 0 || size == 0 {
            return Ok((None, 0));
        }
        self.find(address).map(|(buffer, offset)| (Some(buffer), offset))
    }

    #[cold]
    fn search(&self, address: u64, line: &AtomicPtr<Span>) -> Result<(&Span, u64)> {
        let map = self.map.read();
        let before = map.spans.range(..=address).next_back();
        let found =
            before.and_then(|(_, (span, _))| Some((&raw const **span, span.offset_of(address)?)));
        let (span, offset) = found.ok_or(AbiError::NoSuchAddress { address })?;
        line.store(span.cast_mut(), Release);
        // SAFETY: spans live as long as the map.
        Ok((unsafe { &*span }, offset))
    }

    /// Enters `buffer`, unless `address` shows that it is in, and stores its address there.
    pub fn add(
        &self,
        device: &douze::Device,
        buffer: &Resource,
        address: &AtomicU64,
    ) -> Result<u64> {
        let map = &mut *self.map.write();
        if address.load(Relaxed) == 0 {
            let (start, offset) = match buffer.placement() {
                None => (map.insert(device, buffer.clone())?, 0),
                Some((heap, offset)) => match map.heaps.get(heap) {
                    Some(&start) => (start, offset),
                    None => {
                        let start = map.insert(device, device.create_heap_buffer(heap)?)?;
                        (*map.heaps.entry(heap.clone()).or_insert(start), offset)
                    }
                },
            };
            map.spans.entry(start).and_modify(|(_, users)| *users += 1);
            address.store(start + offset, Release);
        }
        Ok(address.load(Relaxed))
    }

    /// Takes out a buffer that [`add`](Self::add) gave `address`.
    pub fn remove(&self, buffer: &Resource, address: u64) {
        let mut map = self.map.write();
        let start = address - buffer.placement().map_or(0, |(_, offset)| offset);
        let Some((_, users)) = map.spans.get_mut(&start) else { return };
        *users -= 1;
        if *users > 0 {
            return;
        }
        let Some((span, _)) = map.spans.remove(&start) else { return };
        let spanning = span.replace(0, None);
        map.unused.push(span);
        if let Some((heap, _)) = buffer.placement() {
            map.heaps.remove(heap);
        }
        drop(map);
        drop(spanning);
    }
}

impl Map {
    fn insert(&mut self, device: &douze::Device, buffer: Resource) -> Result<u64> {
        let start = if device.capabilities().features.contains(Features::BUFFER_ADDRESS) {
            buffer.get_gpu_virtual_address()?
        } else {
            let start = self.made_up + DEFAULT_ALIGNMENT;
            self.made_up = start + buffer.desc().width.next_multiple_of(DEFAULT_ALIGNMENT);
            start
        };
        let span = self.unused.pop().unwrap_or_default();
        span.replace(start, Some(buffer));
        self.spans.insert(start, (span, 0));
        Ok(start)
    }
}
