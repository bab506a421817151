//! A pool's heaps, and which of their ranges are taken.
//!
//! Each heap has a TLSF allocator, which works in constant time but knows nothing of alignment.
//! Padding for alignment would double the size of a small target, so resources are sorted into
//! classes instead, and a heap holds one class. Its allocator counts in units that are a multiple
//! of every alignment in that class, so any range that it finds will do.
//!
//! A range is not freed when the program drops its resource. The resource carries a [`RangeLease`],
//! which douze drops once the GPU is done with it, on any thread. The lease only sends a message,
//! so it never needs the pool's lock.

use std::sync::Weak;
use std::sync::mpsc::{self, Receiver, Sender};

use douze::{
    AllocationInfo, DEFAULT_ALIGNMENT, Device, Heap, HeapCategory, HeapDesc, HeapFlags,
    MSAA_ALIGNMENT, MemorySegmentGroup, SMALL_ALIGNMENT, TIGHT_BUFFER_ALIGNMENT,
};
use offset_allocator::ext::min_allocator_size;
use offset_allocator::{Allocation, Allocator};
use slab::Slab;

use super::PoolDesc;
use super::defragment::Movable;
use crate::{MemoryError, Result};

const UNITS: [u64; 4] =
    [TIGHT_BUFFER_ALIGNMENT, SMALL_ALIGNMENT, DEFAULT_ALIGNMENT, MSAA_ALIGNMENT];
/// The allocator keeps 32 bytes of host memory for each unit.
const MAX_UNITS: u64 = 32 << 10;
/// The usual size of a small heap. A smaller one shares a block with the device's other heaps, so
/// releasing it may give the driver nothing back.
pub(super) const MIN_HEAP_SIZE: u64 = 5 << 20;
/// The first heap of a class that cannot move is seldom released, and often the only one.
const FIRST_HEAP_SIZE: u64 = 1 << 20;

/// What the resources of one heap have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Class {
    pub category: HeapCategory,
    /// The bytes in one of the allocator's units.
    pub unit: u64,
    /// The alignment of the heap.
    alignment: u64,
    /// One resource that cannot move would keep its whole heap, so the two kinds do not mix.
    pub is_movable: bool,
}

/// The size and alignment that one resource takes in a heap.
#[derive(Debug, Clone, Copy)]
pub(super) struct SpaceNeeded {
    pub class: Class,
    units: u32,
    /// The resource's own size.
    pub size: u64,
    /// Whether it is so large that it gets a heap to itself.
    is_alone: bool,
}

impl SpaceNeeded {
    pub fn new(
        pool: &PoolDesc,
        category: HeapCategory,
        AllocationInfo { size_in_bytes: size, alignment }: AllocationInfo,
        is_movable: bool,
    ) -> Self {
        // Sizes are rounded to four significant bits anyway, so eight units or more waste nothing.
        let suits = |unit: &u64| *unit <= alignment || *unit <= size / 8;
        let largest = UNITS.into_iter().rfind(suits).unwrap_or(UNITS[0]);
        let unit = UNITS.into_iter().find(|&unit| unit >= largest.max(alignment));
        let unit = unit.unwrap_or(alignment);
        let is_alone = size.max(unit) > largest_heap(pool, unit) / 4;
        let (unit, is_movable) = if is_alone { (size, false) } else { (unit, is_movable) };
        let alignment = alignment.max(DEFAULT_ALIGNMENT);
        // The allocator refills a hole only with a request of the same size class.
        let units = min_allocator_size(size.div_ceil(unit) as u32);
        Self { class: Class { category, unit, alignment, is_movable }, units, size, is_alone }
    }

    /// The bytes of its range.
    pub fn rounded_size(&self) -> u64 {
        u64::from(self.units) * self.class.unit
    }
}

/// A pool with a limit has heaps small enough for several classes to fit under it.
fn largest_heap(pool: &PoolDesc, unit: u64) -> u64 {
    pool.heap_size.min(pool.limit / 8).min(unit.saturating_mul(MAX_UNITS))
}

/// Names a range that is taken. Its heap stays in the pool for as long as it is.
#[derive(Debug, Clone, Copy)]
pub(super) struct RangeId {
    pub heap: usize,
    pub range: usize,
}

/// Gives a range back when it is dropped.
pub(super) struct RangeLease {
    pub id: RangeId,
    returns: Sender<RangeId>,
}

impl Drop for RangeLease {
    fn drop(&mut self) {
        // This fails only if the pool is gone.
        _ = self.returns.send(self.id);
    }
}

/// Where a new resource goes.
pub(super) struct Reservation {
    pub heap: Heap,
    pub offset: u64,
    pub lease: RangeLease,
}

pub(super) struct TakenRange {
    pub allocation: Allocation,
    pub size: u64,
    /// The resource that defragmentation may move out of here.
    pub owner: Weak<Movable>,
}

pub(super) struct PoolHeap {
    heap: Heap,
    pub class: Class,
    pub size: u64,
    /// Boxed, so that a search of the heaps reads little memory.
    allocator: Box<Allocator>,
    /// The most units that one request can get.
    pub largest_free: u32,
    pub ranges: Slab<TakenRange>,
    /// The sizes of its resources, and those of their ranges.
    pub used: u64,
    pub taken: u64,
    /// Whether defragmentation is emptying it.
    pub is_draining: bool,
    /// Whether it was made for one large resource.
    is_alone: bool,
}

impl PoolHeap {
    pub fn has_room(&self, need: &SpaceNeeded) -> bool {
        self.largest_free >= need.units && self.class == need.class
    }

    pub fn is_open_to(&self, need: &SpaceNeeded) -> bool {
        self.has_room(need) && !self.is_draining
    }

    /// Orders heaps by the part of them that is taken.
    pub fn occupancy(&self) -> u64 {
        (self.taken << 16) / self.size
    }
}

pub(super) struct Heaps {
    device: Device,
    desc: PoolDesc,
    pub segment: MemorySegmentGroup,
    pub all: Slab<PoolHeap>,
    returns: Sender<RangeId>,
    returned: Receiver<RangeId>,
}

impl Heaps {
    pub fn new(device: &Device, desc: PoolDesc, segment: MemorySegmentGroup) -> Self {
        let (returns, returned) = mpsc::channel();
        Self { device: device.clone(), desc, segment, all: Slab::new(), returns, returned }
    }

    /// The bytes of all heaps.
    pub fn held(&self) -> u64 {
        self.all.iter().map(|(_, heap)| heap.size).sum()
    }

    /// Finds room for a new resource, in the first heap that has some, so that late heaps empty.
    #[track_caller]
    pub fn reserve(&mut self, need: &SpaceNeeded) -> Result<Reservation> {
        self.reclaim();
        let found = self.find_open(need).or_else(|| {
            self.collect();
            self.find_open(need)
        });
        let key = match found {
            Some(key) => key,
            None => {
                let like = self.all.iter().filter(|(_, it)| it.class == need.class);
                let held: u64 = like.filter(|(_, it)| !it.is_draining).map(|(_, it)| it.size).sum();
                let is_first = held == 0 && !need.class.is_movable;
                let least = if is_first { FIRST_HEAP_SIZE } else { MIN_HEAP_SIZE };
                // Growing by a quarter keeps a pool that has just grown from looking fragmented.
                let wanted = (held / 4).max(least).next_multiple_of(need.rounded_size());
                self.grow_or_reopen(need, wanted, None)?
            }
        };
        Ok(self.take(key, need))
    }

    pub fn find_open(&self, need: &SpaceNeeded) -> Option<usize> {
        self.all.iter().find(|(_, heap)| heap.is_open_to(need)).map(|(key, _)| key)
    }

    /// A new heap of about `wanted` bytes. If there is no memory for one, the fullest heap with
    /// room that is being drained, other than `except`, which then is drained no further.
    #[track_caller]
    pub fn grow_or_reopen(
        &mut self,
        need: &SpaceNeeded,
        wanted: u64,
        except: Option<usize>,
    ) -> Result<usize> {
        self.grow(need, wanted).or_else(|error| {
            let others = self.all.iter_mut().filter(|(key, _)| Some(*key) != except);
            let roomy = others.filter(|(_, heap)| heap.has_room(need));
            let (key, heap) = roomy.max_by_key(|(_, heap)| heap.occupancy()).ok_or(error)?;
            heap.is_draining = false;
            Ok(key)
        })
    }

    #[track_caller]
    fn grow(&mut self, need: &SpaceNeeded, wanted: u64) -> Result<usize> {
        let (needed, unit) = (need.rounded_size(), need.class.unit);
        let room = self.room_for(needed).or_else(|_| {
            self.release_empty();
            self.room_for(needed)
        })?;
        let most = if need.is_alone { needed } else { room.min(largest_heap(&self.desc, unit)) };
        let size = if wanted <= most { wanted / unit * unit } else { most / needed * needed };

        let flags = need.class.category.only_flags() | HeapFlags::CREATE_NOT_ZEROED;
        let desc = HeapDesc::new(size.max(needed), self.desc.properties)
            .with_alignment(need.class.alignment)
            .with_flags(flags);
        let heap = match self.device.create_dedicated_heap(&desc) {
            Err(error) if error.is_out_of_memory() && size > needed => {
                self.device.create_dedicated_heap(&HeapDesc { size_in_bytes: needed, ..desc })?
            }
            created => created?,
        };
        heap.set_name("pool");

        let size = heap.get_desc().size_in_bytes;
        let units = (size / unit) as u32;
        // A node for each unit, and the two that the allocator never uses, so it cannot run out.
        let allocator = Box::new(Allocator::with_max_allocs(units, units + 2));
        Ok(self.all.insert(PoolHeap {
            heap,
            class: need.class,
            size,
            largest_free: allocator.storage_report().largest_free_region,
            allocator,
            ranges: Slab::new(),
            used: 0,
            taken: 0,
            is_draining: false,
            is_alone: need.is_alone,
        }))
    }

    /// The bytes that the pool may still grow by, if those are at least `size`.
    fn room_for(&self, size: u64) -> Result<u64, MemoryError> {
        let (held, limit) = (self.held(), self.desc.limit);
        let mut room = limit.saturating_sub(held);
        if room < size {
            return Err(MemoryError::PoolFull { size, held, limit });
        }
        if self.desc.within_budget {
            let memory = self.device.query_video_memory_info(self.segment);
            let (usage, budget) = (memory.current_usage, memory.budget);
            room = room.min(budget.saturating_sub(usage));
            if room < size {
                return Err(MemoryError::OverBudget { size, usage, budget });
            }
        }
        Ok(room)
    }

    /// Takes a range of a heap that [has room](PoolHeap::has_room).
    pub fn take(&mut self, key: usize, need: &SpaceNeeded) -> Reservation {
        let heap = &mut self.all[key];
        let allocation = heap.allocator.allocate(need.units).expect("the heap has room");
        heap.largest_free = heap.allocator.storage_report().largest_free_region;
        heap.used += need.size;
        heap.taken += need.rounded_size();
        let range =
            heap.ranges.insert(TakenRange { allocation, size: need.size, owner: Weak::new() });
        Reservation {
            heap: heap.heap.clone(),
            offset: u64::from(allocation.offset) * heap.class.unit,
            lease: RangeLease { id: RangeId { heap: key, range }, returns: self.returns.clone() },
        }
    }

    /// Says which resource may be moved out of a range. A heap that has begun to drain since the
    /// range was taken could never empty, so it is reopened.
    pub fn set_owner(&mut self, id: RangeId, owner: Weak<Movable>) {
        let heap = &mut self.all[id.heap];
        heap.is_draining = false;
        heap.ranges[id.range].owner = owner;
    }

    /// Has the device look for finished work, and frees the ranges that waited for it.
    pub fn collect(&mut self) {
        self.device.collect();
        self.reclaim();
    }

    /// Frees the ranges whose leases have come back.
    fn reclaim(&mut self) {
        while let Ok(id) = self.returned.try_recv() {
            let heap = &mut self.all[id.heap];
            let TakenRange { allocation, size, .. } = heap.ranges.remove(id.range);
            heap.used -= size;
            heap.taken -= u64::from(heap.allocator.allocation_size(allocation)) * heap.class.unit;
            heap.allocator.free(allocation);
            heap.largest_free = heap.allocator.storage_report().largest_free_region;
            if heap.ranges.is_empty() && !self.is_worth_keeping(id.heap) {
                self.all.remove(id.heap);
            }
        }
    }

    /// A class keeps one empty heap, so that use at a heap's edge does not reach the driver.
    fn is_worth_keeping(&self, key: usize) -> bool {
        let &PoolHeap { class, is_draining, is_alone, .. } = &self.all[key];
        let empty = self.all.iter().filter(|(_, it)| it.class == class && it.ranges.is_empty());
        !is_draining && !is_alone && empty.count() == 1
    }

    pub fn release_empty(&mut self) {
        self.all.retain(|_, heap| !heap.ranges.is_empty());
    }
}
