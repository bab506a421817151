//! The descriptor sets of one command allocator, kept across its resets.
//!
//! A set is found by its layout and by where its tables start, and remembers the descriptors that
//! were written to it. The allocator's store is reused only once its work is over and belongs to
//! one list at a time, so none of this needs a lock.

use std::collections::hash_map;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk;
use douze_vk::{Allocation, MemoryKind, SetPool};
use rustc_hash::FxHashMap;

use super::Descriptor;
use super::heap::Slot;
use super::layout::{BindingSet, Sampler};
use crate::Result;
use crate::device::DeviceShared;

/// A cache starts again once it holds this many sets beyond twice what the last frame used.
const SPARE_SETS: usize = 4096;
/// Or this many samplers, of which a device may have as few as 4000.
const MAX_SAMPLERS: usize = 256;
/// Pools double in size up to about this many descriptors.
const POOL_DESCRIPTORS: u32 = 4096;
const UPLOAD_CHUNK: u64 = 256 << 10;

#[derive(Default)]
pub(crate) struct SetCache {
    entries: Vec<Entry>,
    ids: FxHashMap<Key, EntryId>,
    /// The entry that was last asked for.
    latest: EntryId,
    /// The one that followed it last time.
    expected: EntryId,
    /// The descriptors of each entry, as the heaps last held them.
    contents: Vec<Descriptor>,
    stocks: FxHashMap<usize, Stock>,
    samplers: FxHashMap<Descriptor, Sampler>,
    /// Counts the lists that have used the cache.
    list: u64,
    /// The last list before the last reset. Sets that no later list has used are idle.
    last_finished: u64,
    used: usize,
    allocated: usize,
    /// Raised when a submission rewrites a set, which then differs from its entry.
    pub(super) is_rewritten: Arc<AtomicBool>,
    uploads: Vec<Allocation>,
    uploaded: u64,
}

/// The address of a layout, and a hash of the starts of its tables.
type Key = (usize, u64);

/// Names an entry until the next reset.
#[derive(Clone, Copy, Default)]
pub(super) struct EntryId(usize);

struct Entry {
    key: Key,
    /// The entry that was asked for after it. Frames repeat themselves, so that spares most lookups.
    next: EntryId,
    set: vk::DescriptorSet,
    /// The last list that used it.
    list: u64,
    /// Where its descriptors are in [`SetCache::contents`].
    contents: Range<usize>,
    /// Whether they have changed since that list last used it.
    is_stale: bool,
    /// If the set has all of them, how many of their resources had been dropped by then. Nothing
    /// comes back, so an equal count means the same ones.
    written: Option<u32>,
}

/// The sets of one layout that no entry has.
struct Stock {
    layout: Arc<BindingSet>,
    pools: Vec<SetPool>,
    free: Vec<vk::DescriptorSet>,
    /// In use until the next reset.
    spent: Vec<vk::DescriptorSet>,
}

/// An entry, as the open list sees it.
pub(super) struct OpenEntry<'a> {
    entry: &'a mut Entry,
    pub contents: &'a mut [Descriptor],
    list: u64,
    last_finished: u64,
    used: &'a mut usize,
}

impl OpenEntry<'_> {
    /// Copies `slots` to its descriptors, from `position` on.
    #[inline]
    pub fn refresh(&mut self, position: usize, slots: &[Slot]) {
        for (slot, known) in slots.iter().zip(&mut self.contents[position..]) {
            if !slot.holds(known) {
                (*known, self.entry.is_stale, self.entry.written) = (slot.get(), true, None);
            }
        }
    }

    /// Its set, if the list already uses that for the same descriptors.
    #[inline]
    pub fn used_by_this_list(&self) -> Option<vk::DescriptorSet> {
        (self.entry.list == self.list && !self.entry.is_stale).then_some(self.entry.set)
    }

    /// Takes its set for the list, if that has these descriptors, with `dropped` resources gone.
    #[inline(always)]
    pub fn reuse(&mut self, layout: &BindingSet, dropped: u32) -> Option<vk::DescriptorSet> {
        let is_idle = self.entry.list <= self.last_finished;
        // A submission may rewrite volatile descriptors, so such a set serves one list.
        let can_share = || !layout.plan.bindings().iter().any(|binding| binding.update_after_bind);
        (self.entry.written == Some(dropped) && (is_idle || can_share())).then(|| {
            self.entry.list = self.list;
            *self.used += 1;
            self.entry.set
        })
    }
}

impl Stock {
    fn of<'a>(stocks: &'a mut FxHashMap<usize, Self>, layout: &Arc<BindingSet>) -> &'a mut Self {
        stocks.entry(Arc::as_ptr(layout).addr()).or_insert_with(|| Self {
            layout: layout.clone(),
            pools: Vec::new(),
            free: Vec::new(),
            spent: Vec::new(),
        })
    }

    fn take(&mut self, allocated: &mut usize) -> Result<vk::DescriptorSet> {
        if self.free.is_empty() {
            let most = (POOL_DESCRIPTORS / self.layout.raw.descriptor_count().max(1)).max(1);
            let count = most.min(8 << self.pools.len().min(9));
            // SAFETY: pushed sets and mirrors never come to the cache.
            let mut pool = unsafe { self.layout.raw.allocate(count, None) }?;
            self.free.append(&mut pool.sets);
            self.pools.push(pool);
            *allocated += count as usize;
        }
        Ok(self.free.pop().unwrap_or_default())
    }
}

impl SetCache {
    /// Call when a list opens.
    pub fn start_list(&mut self) {
        self.list += 1;
    }

    /// Call once no work uses the sets any more.
    pub fn reset(&mut self) {
        let is_bloated =
            self.allocated > 2 * self.used + SPARE_SETS || self.samplers.len() > MAX_SAMPLERS;
        if is_bloated || self.is_rewritten.load(Ordering::Acquire) {
            *self = Self::default();
        }
        for stock in self.stocks.values_mut() {
            stock.free.append(&mut stock.spent);
        }
        self.uploads.truncate(self.uploaded.div_ceil(UPLOAD_CHUNK) as usize);
        (self.last_finished, self.used, self.uploaded) = (self.list, 0, 0);
    }

    /// The entry of `layout` for the tables at `starts`.
    #[inline(always)]
    pub(super) fn entry(&mut self, layout: &Arc<BindingSet>, starts: u64) -> Result<EntryId> {
        let key = (Arc::as_ptr(layout).addr(), starts);
        let id = match self.entries.get(self.expected.0) {
            Some(entry) if entry.key == key => self.expected,
            _ => self.look_up(layout, key)?,
        };
        (self.latest, self.expected) = (id, self.entries[id.0].next);
        Ok(id)
    }

    #[inline(never)]
    fn look_up(&mut self, layout: &Arc<BindingSet>, key: Key) -> Result<EntryId> {
        let id = match self.ids.entry(key) {
            hash_map::Entry::Occupied(found) => *found.get(),
            hash_map::Entry::Vacant(place) => {
                let set = Stock::of(&mut self.stocks, layout).take(&mut self.allocated)?;
                let (id, first) = (EntryId(self.entries.len()), self.contents.len());
                let count: usize = layout.ranges.iter().map(|range| range.count as usize).sum();
                self.contents.resize(first + count, Descriptor::EMPTY);
                let (contents, is_stale, written) = (first..first + count, true, None);
                self.entries.push(Entry {
                    key,
                    next: id,
                    set,
                    list: 0,
                    contents,
                    is_stale,
                    written,
                });
                *place.insert(id)
            }
        };
        self.entries[self.latest.0].next = id;
        Ok(id)
    }

    #[inline]
    pub(super) fn contents(&self, id: EntryId) -> &[Descriptor] {
        &self.contents[self.entries[id.0].contents.clone()]
    }

    #[inline(always)]
    pub(super) fn open(&mut self, id: EntryId) -> OpenEntry<'_> {
        let entry = &mut self.entries[id.0];
        let (contents, list, last_finished) =
            (&mut self.contents[entry.contents.clone()], self.list, self.last_finished);
        OpenEntry { entry, contents, list, last_finished, used: &mut self.used }
    }

    /// Gives the entry a set that no list uses. Write it, and then call
    /// [`note_written`](Self::note_written).
    pub(super) fn blank(
        &mut self,
        id: EntryId,
        layout: &Arc<BindingSet>,
    ) -> Result<vk::DescriptorSet> {
        let entry = &mut self.entries[id.0];
        if entry.list > self.last_finished {
            let stock = Stock::of(&mut self.stocks, layout);
            let fresh = stock.take(&mut self.allocated)?;
            stock.spent.push(std::mem::replace(&mut entry.set, fresh));
        }
        (entry.list, entry.is_stale, entry.written) = (self.list, false, None);
        self.used += 1;
        Ok(entry.set)
    }

    /// Lets later lists use the entry's set as it is.
    pub(super) fn note_written(&mut self, id: EntryId, dropped: u32) {
        self.entries[id.0].written = Some(dropped);
    }

    /// A blank set that is nobody else's until the next reset.
    pub(super) fn transient(&mut self, layout: &Arc<BindingSet>) -> Result<vk::DescriptorSet> {
        let stock = Stock::of(&mut self.stocks, layout);
        let set = stock.take(&mut self.allocated)?;
        stock.spent.push(set);
        self.used += 1;
        Ok(set)
    }

    /// A sampler that lives as long as the sets do.
    pub(super) fn sampler(
        &mut self,
        shared: &DeviceShared,
        descriptor: Descriptor,
    ) -> Result<vk::Sampler> {
        Ok(match self.samplers.entry(descriptor) {
            hash_map::Entry::Occupied(entry) => entry.get().raw(),
            hash_map::Entry::Vacant(entry) => entry.insert(shared.sampler(descriptor)?).raw(),
        })
    }

    /// `size` bytes, at most 64 KiB, that start with `words` and end in zeros. They last until the
    /// next reset.
    pub fn upload(
        &mut self,
        shared: &DeviceShared,
        words: &[u32],
        size: u32,
    ) -> Result<vk::DescriptorBufferInfo> {
        let limits = &shared.vk.capabilities().limits;
        let range = u64::from(size.clamp(16, limits.max_uniform_buffer_range.min(1 << 16)));
        let mut start =
            self.uploaded.next_multiple_of(limits.min_uniform_buffer_offset_alignment.max(16));
        if start % UPLOAD_CHUNK + range > UPLOAD_CHUNK {
            start = start.next_multiple_of(UPLOAD_CHUNK);
        }
        let (index, offset) = ((start / UPLOAD_CHUNK) as usize, start % UPLOAD_CHUNK);
        if index == self.uploads.len() {
            self.uploads.push(shared.memory.allocate_buffer(
                UPLOAD_CHUNK,
                MemoryKind::Upload,
                false,
            )?);
        }
        self.uploaded = start + range;
        let chunk = &self.uploads[index];
        // SAFETY: upload memory is mapped, these bytes are inside the chunk, and no work that
        // reads them has been submitted since the last reset.
        let bytes = unsafe {
            std::slice::from_raw_parts_mut(chunk.mapped().add(offset as usize), range as usize)
        };
        let values = words.iter().flat_map(|word| word.to_ne_bytes()).chain(std::iter::repeat(0));
        bytes.iter_mut().zip(values).for_each(|(byte, value)| *byte = value);
        let at = chunk.buffer();
        Ok(vk::DescriptorBufferInfo { buffer: at.buffer, offset: at.offset + offset, range })
    }
}
