//! The descriptor sets of one command allocator, kept across its resets.
//!
//! A set is found by its layout and by where its tables start, and remembers the descriptors that
//! were written to it. The allocator's store is reused only once its work is over and belongs to
//! one list at a time, so none of this needs a lock.

use std::collections::hash_map;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk;
use douze_vk::{Allocation, MemoryKind, SetPool};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Descriptor;
use super::layout::{BindingSet, Sampler};
use crate::Result;
use crate::device::Shared;

/// A cache starts again once it holds this many sets beyond twice what the last frame used.
const SPARE_SETS: usize = 4096;
/// Or this many samplers, of which a device may have as few as 4000.
const MAX_SAMPLERS: usize = 256;
/// Pools double in size up to about this many descriptors.
const POOL_DESCRIPTORS: u32 = 4096;
const UPLOAD_CHUNK: u64 = 256 << 10;

#[derive(Default)]
pub(crate) struct SetCache {
    /// By the address of the layout, and the starts of the tables.
    entries: FxHashMap<(usize, u64), Entry>,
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

struct Entry {
    set: vk::DescriptorSet,
    /// The last list that used it.
    list: u64,
    /// Empty until the set has been written.
    contents: SmallVec<[Descriptor; 1]>,
}

/// The sets of one layout that no entry has.
struct Stock {
    layout: Arc<BindingSet>,
    pools: Vec<SetPool>,
    free: Vec<vk::DescriptorSet>,
    /// In use until the next reset.
    spent: Vec<vk::DescriptorSet>,
}

/// What a list must do before it binds a set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Found {
    /// Nothing: it has bound the set before.
    Again,
    /// Nothing but note that it uses the set.
    Unchanged,
    /// Write the set, and then call [`SetCache::remember`].
    Blank,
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

    /// A set of `layout` for the tables at `starts`, which hold `contents`.
    #[inline]
    pub(super) fn find(
        &mut self,
        layout: &Arc<BindingSet>,
        starts: u64,
        contents: &[Descriptor],
    ) -> Result<(vk::DescriptorSet, Found)> {
        let entry = match self.entries.entry((Arc::as_ptr(layout).addr(), starts)) {
            hash_map::Entry::Occupied(entry) => entry.into_mut(),
            hash_map::Entry::Vacant(entry) => {
                let set = Stock::of(&mut self.stocks, layout).take(&mut self.allocated)?;
                entry.insert(Entry { set, list: 0, contents: SmallVec::new() })
            }
        };
        let is_same = *entry.contents == *contents;
        if is_same && entry.list == self.list {
            return Ok((entry.set, Found::Again));
        }
        self.used += 1;
        let is_idle = entry.list <= self.last_finished;
        // A submission may rewrite volatile descriptors, so such a set serves one list.
        let can_share = || !layout.plan.bindings().iter().any(|binding| binding.update_after_bind);
        if is_same && (is_idle || can_share()) {
            entry.list = self.list;
            return Ok((entry.set, Found::Unchanged));
        }
        if !is_idle {
            let stock = Stock::of(&mut self.stocks, layout);
            let fresh = stock.take(&mut self.allocated)?;
            stock.spent.push(std::mem::replace(&mut entry.set, fresh));
        }
        entry.list = self.list;
        entry.contents.clear();
        Ok((entry.set, Found::Blank))
    }

    /// Notes what has been written to a set that was found blank.
    pub(super) fn remember(
        &mut self,
        layout: &Arc<BindingSet>,
        starts: u64,
        contents: &[Descriptor],
    ) {
        if let Some(entry) = self.entries.get_mut(&(Arc::as_ptr(layout).addr(), starts)) {
            entry.contents.extend_from_slice(contents);
        }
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
        shared: &Shared,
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
        shared: &Shared,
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
