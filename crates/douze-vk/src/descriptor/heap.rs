//! The entries of one descriptor heap.
//!
//! Nearly every descriptor is two words that are stored and forgotten. The rest need more: a UAV
//! may have a counter, and a view that its resource does not keep must live while any heap names
//! it. Those are marked by a bit of their key, and take a slower way through a side table.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use douze_shader::abi::{GENERATION_SHIFT, HeapEntry};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{DescriptorTable, RecordId};
use crate::{Allocation, Error, MemoryKind, Result};

/// The bit of a key which says that the side table has more. Shaders ignore it.
const HAS_EXTRA: u32 = 1 << (GENERATION_SHIFT - 1);

/// Keeps a view alive for as long as some heap has a descriptor of it.
pub type Lease = Arc<dyn Any + Send + Sync>;

/// All of one descriptor. The default is blank, and reads as null.
#[derive(Clone, Default)]
pub struct Descriptor {
    /// The view.
    pub entry: HeapEntry,
    /// The counter of a UAV, or a blank entry.
    pub counter: HeapEntry,
    /// The view's owner, unless something else keeps it.
    pub lease: Option<Lease>,
}

impl Descriptor {
    /// A null descriptor that the program asked for.
    pub fn null() -> Self {
        Self { entry: HeapEntry::NULL, ..Self::default() }
    }
}

/// A [`HeapEntry`] that any thread, and the GPU, may read while another writes it.
type SharedEntry = [AtomicU64; 2];

#[inline]
fn load(shared: &SharedEntry) -> HeapEntry {
    let [name, range] = [shared[0].load(Relaxed), shared[1].load(Relaxed)];
    let (record, key) = (name as u32, (name >> 32) as u32);
    HeapEntry { record, key, offset: range as u32, size: (range >> 32) as u32 }
}

#[inline]
fn store(shared: &SharedEntry, HeapEntry { record, key, offset, size }: HeapEntry) {
    shared[0].store(u64::from(record) | u64::from(key) << 32, Relaxed);
    shared[1].store(u64::from(offset) | u64::from(size) << 32, Relaxed);
}

/// An array of descriptors. Its methods panic on an index that is outside it.
pub struct HeapBuffer {
    /// What the CPU reads, since reading video memory takes a microsecond.
    host: Box<[SharedEntry]>,
    /// What shaders read: the same entries, and then their counters.
    gpu: Option<(Allocation, MappedEntries)>,
    /// The descriptors whose entries have [`HAS_EXTRA`], by index.
    extras: Mutex<FxHashMap<u32, Descriptor>>,
    /// Whether it has ever had one. If not, a write need not fetch the entry that it replaces.
    has_extras: AtomicBool,
}

/// The address at which an allocation is mapped, cached here to save an indirection.
struct MappedEntries(*const [SharedEntry]);

// SAFETY: it stands for a shared slice of atomics.
unsafe impl Send for MappedEntries {}
// SAFETY: as above.
unsafe impl Sync for MappedEntries {}

impl HeapBuffer {
    /// `count` blank descriptors, which is not 0.
    pub fn new(table: &DescriptorTable, count: u32, is_shader_visible: bool) -> Result<Self> {
        let host = bytemuck::allocation::try_zeroed_slice_box(count as usize)
            .map_err(|()| Error::OutOfHostMemory { call: "create_descriptor_heap" })?;
        let gpu = table.gpu.as_ref().filter(|_| is_shader_visible).map(|gpu| {
            let length = 2 * count as usize;
            let size = (length * size_of::<HeapEntry>()) as u64;
            let memory = gpu.memory.allocate_buffer(size, MemoryKind::VideoUpload, true)?;
            let entries = std::ptr::slice_from_raw_parts(memory.mapped().cast(), length);
            Ok((memory, MappedEntries(entries)))
        });
        Ok(Self { host, gpu: gpu.transpose()?, extras: Mutex::default(), has_extras: false.into() })
    }

    /// The number of its descriptors.
    #[inline]
    pub fn count(&self) -> u32 {
        self.host.len() as u32
    }

    /// Where shaders find it; 0 if they do not.
    #[inline]
    pub fn address(&self) -> u64 {
        self.gpu.as_ref().map_or(0, |(memory, _)| memory.address())
    }

    /// The entries that shaders read, of which there may be none.
    #[inline]
    fn mapped(&self) -> &[SharedEntry] {
        // SAFETY: `self` holds the allocation, which is mapped, aligned and of that size, and is
        // only ever reached through atomics.
        self.gpu.as_ref().map_or(&[], |(_, entries)| unsafe { &*entries.0 })
    }

    /// The descriptor at `index`.
    #[inline]
    pub fn get(&self, index: u32) -> Descriptor {
        match load(&self.host[index as usize]) {
            entry if entry.key & HAS_EXTRA == 0 => Descriptor { entry, ..Descriptor::default() },
            _ => self.extras.lock().get(&index).cloned().unwrap_or_default(),
        }
    }

    /// Replaces the descriptor at `index`.
    #[inline(always)]
    pub fn set(&self, index: u32, descriptor: Descriptor) {
        let is_plain = descriptor.counter.key == 0 && descriptor.lease.is_none();
        if !(is_plain && self.try_set_plain(index, descriptor.entry)) {
            self.set_with_extras(index, descriptor);
        }
    }

    /// Copies the descriptor at `from` in `source` to `index`.
    #[inline(always)]
    pub fn copy(&self, index: u32, source: &Self, from: u32) {
        if !self.try_set_plain(index, load(&source.host[from as usize])) {
            self.copy_with_extras(index, source, from);
        }
    }

    #[cold]
    fn copy_with_extras(&self, index: u32, source: &Self, from: u32) {
        self.set_with_extras(index, source.get(from));
    }

    /// Stores `entry`, unless it or the one that it replaces has more in the side table.
    #[inline]
    fn try_set_plain(&self, index: u32, entry: HeapEntry) -> bool {
        let old =
            if self.has_extras.load(Relaxed) { load(&self.host[index as usize]).key } else { 0 };
        let is_plain = (old | entry.key) & HAS_EXTRA == 0;
        if is_plain {
            self.store_entry(index, entry);
        }
        is_plain
    }

    #[inline]
    fn store_entry(&self, index: u32, entry: HeapEntry) {
        store(&self.host[index as usize], entry);
        if let Some(shared) = self.mapped().get(index as usize) {
            store(shared, entry);
        }
    }

    /// An entry and its lease change together, so no entry outlives the view that it names.
    #[cold]
    fn set_with_extras(&self, index: u32, descriptor: Descriptor) {
        let Descriptor { mut entry, counter, .. } = descriptor;
        let mut extras = self.extras.lock();
        let replaced = if counter.key != 0 || descriptor.lease.is_some() {
            entry.key |= HAS_EXTRA;
            self.has_extras.store(true, Relaxed);
            extras.insert(index, descriptor)
        } else {
            extras.remove(&index)
        };
        self.store_entry(index, entry);
        if let Some(shared) = self.mapped().get(self.host.len() + index as usize) {
            store(shared, counter);
        }
        drop(extras);
        drop(replaced);
    }

    /// The records that the descriptors of `range` name, as far as it lies within the heap.
    pub(super) fn records(&self, range: Range<u32>) -> impl Iterator<Item = RecordId> {
        let descriptors = (range.start..range.end.min(self.count())).map(|index| self.get(index));
        let entries = descriptors.flat_map(|descriptor| [descriptor.entry, descriptor.counter]);
        entries.filter(|entry| entry.key != 0).map(RecordId::of)
    }
}
