//! Carves ranges out of blocks, in constant time, with a TLSF allocator per block.
//!
//! A pool holds the blocks of one memory type. A request takes the first block with room, so that
//! late blocks empty and can go back to the driver. One empty block is kept, since a program whose
//! use hovers at a block's edge would otherwise allocate and free device memory every frame.

use std::ptr::NonNull;
use std::sync::Arc;

use offset_allocator::ext::min_allocator_size;

use super::arena::PooledBlock;
use super::block::MIN_BLOCK_SIZE;
use super::free_lists::FreeLists;

const FIRST_BLOCK_SIZE: u64 = 8 << 20;
const MAX_BLOCK_SIZE: u64 = 256 << 20;
/// The most ranges, used and free, in one block. Each costs 32 bytes of host memory.
const MAX_RANGES: u64 = 32 << 10;
const MIN_RANGES: u64 = 512;

/// Names a range, so that it can be freed.
#[derive(Clone, Copy)]
pub(super) struct RangeId {
    slot: u32,
    pub units: u32,
    node: offset_allocator::Allocation,
}

struct Slot {
    pooled: Arc<PooledBlock>,
    /// A narrower index type would narrow its offsets too.
    ranges: offset_allocator::Allocator,
    live: u32,
}

/// The blocks of one memory type and one kind of contents.
pub(super) struct Pool {
    /// Sizes and offsets count units of two to the power of this many bytes.
    unit_shift: u32,
    slots: Vec<Option<Slot>>,
    /// For each slot, the smallest request known not to fit. Scanning this finds the first block
    /// with room; filling early blocks first lets late ones empty.
    too_large: Vec<u32>,
    /// The one empty block that is kept, so that use at a block's edge does not reach the driver.
    spare: Option<u32>,
    free_lists: FreeLists,
    /// The bytes of all blocks, and of the largest.
    held: u64,
    largest: u64,
    /// The number of live ranges, and their units in all.
    live: (u64, u64),
}

impl Pool {
    pub fn new(unit: u64) -> Self {
        let unit_shift = unit.trailing_zeros();
        Self {
            unit_shift,
            slots: Vec::new(),
            too_large: Vec::new(),
            spare: None,
            free_lists: FreeLists::default(),
            held: 0,
            largest: 0,
            live: (0, 0),
        }
    }

    /// The units to take for a request. The allocator knows no alignment, and refills a hole only
    /// with a request of the same size class, so they are padded for both.
    #[inline]
    fn units(&self, size: u64, alignment: u64) -> u32 {
        let unit = 1 << self.unit_shift;
        let padded = size + alignment.saturating_sub(unit);
        min_allocator_size(((padded + unit - 1) >> self.unit_shift) as u32)
    }

    /// The block, offset and id of a new range, if some block has room.
    #[inline]
    pub fn carve(
        &mut self,
        size: u64,
        alignment: u64,
    ) -> Option<(NonNull<PooledBlock>, u64, RangeId)> {
        let units = self.units(size, alignment);
        let id = self.free_lists.take(units).or_else(|| self.split_off(units))?;
        let slot = self.slots[id.slot as usize].as_mut()?;
        slot.live += 1;
        self.live = (self.live.0 + 1, self.live.1 + u64::from(units));
        let start = u64::from(id.node.offset) << self.unit_shift;
        Some((NonNull::from(&*slot.pooled), (start + alignment - 1) & !(alignment - 1), id))
    }

    #[inline(never)]
    fn split_off(&mut self, units: u32) -> Option<RangeId> {
        loop {
            let fits = self.too_large.iter().position(|&too_large| units < too_large);
            let Some(index) = fits else {
                (!self.free_lists.is_empty()).then(|| self.merge_free_lists())?;
                continue;
            };
            let Some(node) = self.slots[index].as_mut().and_then(|it| it.ranges.allocate(units))
            else {
                self.too_large[index] = units;
                continue;
            };
            self.spare = self.spare.filter(|&spare| spare as usize != index);
            return Some(RangeId { slot: index as u32, units, node });
        }
    }

    /// Frees a range. Returns a block that the pool no longer wants, to drop outside any lock.
    #[inline]
    pub fn free(&mut self, id: RangeId) -> Option<Arc<PooledBlock>> {
        let slot = self.slots[id.slot as usize].as_mut()?;
        slot.live -= 1;
        self.live = (self.live.0 - 1, self.live.1 - u64::from(id.units));
        // Reusing ranges where they are would keep late blocks from emptying, which matters once
        // the pool holds more than its use, an eighth and a block.
        let live = self.live.1 << self.unit_shift;
        let is_tight = self.held <= live + live / 8 + self.largest;
        if slot.live > 0 && is_tight && !self.free_lists.is_full() {
            self.free_lists.put(id);
            return None;
        }
        self.merge_freed(id)
    }

    #[inline(never)]
    fn merge_freed(&mut self, id: RangeId) -> Option<Arc<PooledBlock>> {
        merge(&mut self.slots, &mut self.too_large, id);
        if !self.free_lists.is_empty() {
            self.merge_free_lists();
        }
        self.slots[id.slot as usize].as_ref().filter(|slot| slot.live == 0)?;
        let other = self.spare.replace(id.slot)?;
        let size =
            |index: u32| self.slots[index as usize].as_ref().map(|slot| slot.pooled.block.size);
        let (kept, released) =
            if size(other) <= size(id.slot) { (other, id.slot) } else { (id.slot, other) };
        self.spare = Some(kept);
        self.remove(released)
    }

    fn merge_free_lists(&mut self) {
        self.free_lists.take_all().for_each(|id| merge(&mut self.slots, &mut self.too_large, id));
    }

    /// Gives up the empty block, if there is one.
    pub fn trim(&mut self) -> Option<Arc<PooledBlock>> {
        let spare = self.spare.take()?;
        self.remove(spare)
    }

    /// The sizes to try for a block that fits a request, largest first. Blocks grow with the pool,
    /// but not beyond what requests of this size could fill.
    pub fn block_sizes(&self, size: u64, alignment: u64) -> impl Iterator<Item = u64> + use<> {
        let needed = u64::from(self.units(size, alignment)) << self.unit_shift;
        let wanted = (self.held / 2).max(needed * 2).min(needed * MAX_RANGES);
        let first = wanted.next_power_of_two().clamp(FIRST_BLOCK_SIZE, MAX_BLOCK_SIZE);
        let least = needed.max(MIN_BLOCK_SIZE);
        let halves = std::iter::successors(Some(first), |size| Some(size / 2));
        halves.take_while(move |&size| size > least).chain([least])
    }

    /// Adds a block for a request, which the caller carves from it at once.
    pub fn add(&mut self, pooled: Arc<PooledBlock>, size: u64, alignment: u64) {
        let units = pooled.block.size >> self.unit_shift;
        // The table cannot grow. It is made for ranges like those so far, and half as many holes.
        let mean = (self.live.1 + u64::from(self.units(size, alignment))) / (self.live.0 + 1);
        let nodes = (units / mean * 3 / 2).clamp(MIN_RANGES, MAX_RANGES).min(units) as u32 + 2;
        self.held += pooled.block.size;
        self.largest = self.largest.max(pooled.block.size);
        let ranges = offset_allocator::Allocator::with_max_allocs(units as u32, nodes);
        let index = self.slots.iter().position(Option::is_none).unwrap_or_else(|| {
            self.slots.push(None);
            self.too_large.push(0);
            self.slots.len() - 1
        });
        self.slots[index] = Some(Slot { pooled, ranges, live: 0 });
        self.too_large[index] = u32::MAX;
    }

    fn remove(&mut self, index: u32) -> Option<Arc<PooledBlock>> {
        let slot = self.slots[index as usize].take()?;
        self.too_large[index as usize] = 0;
        self.held -= slot.pooled.block.size;
        self.largest =
            self.slots.iter().flatten().map(|it| it.pooled.block.size).max().unwrap_or(0);
        Some(slot.pooled)
    }
}

/// Gives a range back to its block, which joins it to its free neighbours.
#[inline]
fn merge(slots: &mut [Option<Slot>], too_large: &mut [u32], id: RangeId) {
    if let Some(slot) = &mut slots[id.slot as usize] {
        slot.ranges.free(id.node);
        too_large[id.slot as usize] = u32::MAX;
    }
}
