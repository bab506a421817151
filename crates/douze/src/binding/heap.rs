//! Descriptor heaps.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use douze_types::{DescriptorHeapDesc, DescriptorHeapType};
use parking_lot::Mutex;

use super::handle::HeapNumber;
use super::mirror::Mirror;
use super::{BindingError, CpuDescriptorHandle, Descriptor, GpuDescriptorHandle};
use crate::device::DeviceShared;
use crate::{Device, Result};

/// Writes to a shader-visible heap are noted in pages of this many descriptors.
pub(super) const PAGE: usize = 64;

/// An array of descriptors. Clones are the same heap.
///
/// A descriptor does not keep its resource alive: once the resource is dropped, it reads as null.
/// Any thread may write any descriptor.
#[doc(alias = "ID3D12DescriptorHeap")]
#[derive(Clone)]
pub struct DescriptorHeap(pub(super) Arc<HeapInner>);

pub(super) struct HeapInner {
    /// Dropped first, after which no raw handle leads here.
    pub number: HeapNumber,
    pub shared: Arc<DeviceShared>,
    pub desc: DescriptorHeapDesc,
    slots: Box<[Slot]>,
    /// The pages written since the mirror last looked; empty unless shaders can see the heap.
    written_pages: Box<[AtomicBool]>,
    is_written: AtomicBool,
    pub mirror: Mutex<Option<Mirror>>,
}

#[derive(Default)]
#[repr(align(32))]
pub(super) struct Slot([AtomicU64; 4]);

impl Slot {
    #[inline]
    pub fn get(&self) -> Descriptor {
        Descriptor(std::array::from_fn(|word| self.0[word].load(Relaxed)))
    }

    /// Whether [`get`](Self::get) would give `descriptor`.
    #[inline]
    pub fn holds(&self, descriptor: &Descriptor) -> bool {
        self.0.iter().zip(&descriptor.0).all(|(word, &value)| word.load(Relaxed) == value)
    }

    #[inline]
    pub fn set(&self, descriptor: Descriptor) {
        // Spelled out: a loop takes the words through memory, where they stall.
        let Descriptor([a, b, c, d]) = descriptor;
        self.0[0].store(a, Relaxed);
        self.0[1].store(b, Relaxed);
        self.0[2].store(c, Relaxed);
        self.0[3].store(d, Relaxed);
    }
}

impl Device {
    /// Creates a heap of null descriptors.
    #[doc(alias = "CreateDescriptorHeap")]
    pub fn create_descriptor_heap(&self, desc: &DescriptorHeapDesc) -> Result<DescriptorHeap> {
        desc.check()?;
        let count = desc.count as usize;
        let mut slots = Vec::new();
        slots
            .try_reserve_exact(count)
            .map_err(|_| douze_vk::Error::OutOfHostMemory { call: "create_descriptor_heap" })?;
        slots.resize_with(count, Slot::default);
        let pages = if desc.is_shader_visible() { count.div_ceil(PAGE) } else { 0 };
        let heap = Arc::new(HeapInner {
            number: HeapNumber::take()?,
            shared: self.shared().clone(),
            desc: *desc,
            slots: slots.into(),
            written_pages: (0..pages).map(|_| AtomicBool::new(false)).collect(),
            is_written: AtomicBool::new(false),
            mirror: Mutex::new(None),
        });
        heap.number.publish(&heap);
        Ok(DescriptorHeap(heap))
    }
}

impl DescriptorHeap {
    /// The description.
    #[doc(alias = "GetDesc")]
    pub fn get_desc(&self) -> DescriptorHeapDesc {
        self.0.desc
    }

    /// Descriptor number `index`, for writing and copying. Its bounds are checked where it is used.
    #[doc(alias = "GetCPUDescriptorHandleForHeapStart")]
    #[inline]
    pub fn cpu(&self, index: u32) -> CpuDescriptorHandle<'_> {
        CpuDescriptorHandle { heap: &self.0, index }
    }

    /// Descriptor number `index`, as the start of a table.
    #[doc(alias = "GetGPUDescriptorHandleForHeapStart")]
    #[inline]
    pub fn gpu(&self, index: u32) -> GpuDescriptorHandle {
        GpuDescriptorHandle::new(&self.0.number, index)
    }
}

impl HeapInner {
    #[inline]
    pub fn check_type(&self, needed: DescriptorHeapType) -> Result<(), BindingError> {
        match self.desc.heap_type {
            found if found == needed => Ok(()),
            found => Err(BindingError::WrongHeapType { found, needed }),
        }
    }

    #[inline]
    pub fn slots(&self, first: u32, count: u32) -> Result<&[Slot], BindingError> {
        let slots = self.slots.get(first as usize..).and_then(|rest| rest.get(..count as usize));
        slots.ok_or(BindingError::OutsideHeap { first, count, length: self.desc.count })
    }

    #[inline]
    pub fn all_slots(&self) -> &[Slot] {
        &self.slots
    }

    /// Call after writing at least one slot.
    #[inline]
    pub fn note_written(&self, first: u32, count: u32) {
        let pages = first as usize / PAGE..(first as usize + count as usize).div_ceil(PAGE);
        if let Some(pages) = self.written_pages.get(pages) {
            pages.iter().for_each(|page| page.store(true, Release));
            self.is_written.store(true, Release);
        }
    }

    /// The pages written since the last call. Each is forgotten as the iterator yields it.
    pub fn take_written_pages(&self) -> impl Iterator<Item = usize> {
        let pages = if self.is_written.swap(false, AcqRel) { &*self.written_pages } else { &[] };
        let is_written = |page: &AtomicBool| page.load(Relaxed) && page.swap(false, AcqRel);
        pages.iter().enumerate().filter(move |(_, page)| is_written(page)).map(|(index, _)| index)
    }
}

impl PartialEq for DescriptorHeap {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for DescriptorHeap {}

impl std::fmt::Debug for DescriptorHeap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("DescriptorHeap").field(&self.0.desc).finish()
    }
}
