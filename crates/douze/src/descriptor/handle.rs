//! Descriptor handles, and their form as integers that C code can add to.
//!
//! The integer is a heap's number above a byte offset. A process-wide table leads from the number
//! back to the heap in one load.

use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering};

use douze_types::{DescriptorHeapError, DescriptorHeapType};
use douze_vk::Descriptor;
use parking_lot::Mutex;

use super::heap::HeapInner;
use crate::device::DeviceShared;
use crate::{BindingError, Result};

const OFFSET_BITS: u32 = 40;
const INCREMENT: u64 = CpuDescriptorHandle::INCREMENT as u64;

/// The most descriptor heaps in a process. Pages of the table that are never used cost nothing.
const MAX_HEAPS: usize = 1 << 20;
static HEAPS: [AtomicPtr<HeapInner>; MAX_HEAPS] =
    [const { AtomicPtr::new(std::ptr::null_mut()) }; MAX_HEAPS];
/// The last number that was given out, and those that have come back.
static NUMBERS: Mutex<(u32, Vec<u32>)> = Mutex::new((0, Vec::new()));

/// Identifies a heap among those that are alive. It is never zero, so no handle is.
pub(super) struct HeapNumber(u32);

impl HeapNumber {
    pub fn take() -> Result<Self, DescriptorHeapError> {
        let limit = MAX_HEAPS as u32 - 1;
        let (last, free) = &mut *NUMBERS.lock();
        if free.is_empty() && *last < limit {
            *last += 1;
            free.push(*last);
        }
        free.pop().map(Self).ok_or(DescriptorHeapError::TooManyHeaps { limit })
    }

    pub fn publish(&self, heap: &Arc<HeapInner>) {
        HEAPS[self.0 as usize].store(Arc::as_ptr(heap).cast_mut(), Ordering::Release);
    }

    #[inline]
    fn raw(&self, index: u32) -> u64 {
        (u64::from(self.0) << OFFSET_BITS) + u64::from(index) * INCREMENT
    }
}

impl Drop for HeapNumber {
    fn drop(&mut self) {
        HEAPS[self.0 as usize].store(std::ptr::null_mut(), Ordering::Release);
        NUMBERS.lock().1.push(self.0);
    }
}

#[inline]
fn split(raw: u64) -> Option<(u32, u32)> {
    let offset = Some(raw % (1 << OFFSET_BITS)).filter(|offset| offset % INCREMENT == 0)?;
    Some(((raw >> OFFSET_BITS) as u32, u32::try_from(offset / INCREMENT).ok()?))
}

/// A place in a [`DescriptorHeap`](crate::DescriptorHeap), where a descriptor is written or read.
#[doc(alias = "D3D12_CPU_DESCRIPTOR_HANDLE")]
#[derive(Clone, Copy)]
pub struct CpuDescriptorHandle<'a> {
    pub(super) heap: &'a HeapInner,
    pub(super) index: u32,
}

impl CpuDescriptorHandle<'_> {
    /// How far apart neighbouring raw handles are, CPU or GPU, in every type of heap.
    #[doc(alias = "GetDescriptorHandleIncrementSize")]
    pub const INCREMENT: u32 = 32;

    /// The handle `count` descriptors further on.
    #[inline]
    pub const fn offset(self, count: u32) -> Self {
        Self { index: self.index.saturating_add(count), ..self }
    }

    /// The handle as D3D12's integer.
    #[inline]
    pub fn to_raw(self) -> u64 {
        self.heap.number.raw(self.index)
    }

    /// The handle that an integer stands for, if it is in a heap that exists.
    ///
    /// # Safety
    ///
    /// That heap is not dropped during this call, nor while the result is in use.
    #[inline]
    pub unsafe fn from_raw(raw: u64) -> Option<Self> {
        let (number, index) = split(raw)?;
        let heap = HEAPS.get(number as usize)?.load(Ordering::Acquire);
        // SAFETY: the table holds only null and live heaps, and the caller keeps this one alive.
        Some(Self { heap: unsafe { heap.as_ref() }?, index })
    }

    /// Makes the descriptor null, whatever its heap's type. It does nothing outside the heap.
    pub fn clear(self) {
        if self.index < self.heap.desc.count {
            self.heap.buffer.set(self.index, Descriptor::default());
        }
    }

    /// Checks that `count` descriptors from here are in a heap of this device and type.
    #[inline]
    pub(super) fn check(
        self,
        shared: &DeviceShared,
        needed: DescriptorHeapType,
        count: u32,
    ) -> Result<()> {
        shared.check_owns(self.heap.device_id, "descriptor heap")?;
        let (found, first, length) = (self.heap.desc.heap_type, self.index, self.heap.desc.count);
        if found != needed {
            return Err(BindingError::WrongHeapType { found, needed }.into());
        }
        if u64::from(first) + u64::from(count) > length.into() {
            return Err(BindingError::OutsideHeap { first, count, length }.into());
        }
        Ok(())
    }

    /// Writes the descriptor that `make` gives, or a null one if that is refused.
    #[inline(always)]
    pub(super) fn write(
        self,
        shared: &DeviceShared,
        needed: DescriptorHeapType,
        make: impl FnOnce() -> Result<Descriptor>,
    ) -> Result<()> {
        self.check(shared, needed, 1)?;
        make()
            .map(|descriptor| self.heap.buffer.set(self.index, descriptor))
            .inspect_err(|_| self.clear())
    }
}

impl std::fmt::Debug for CpuDescriptorHandle<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "descriptor {} of {:?}", self.index, self.heap.desc)
    }
}

/// Where a descriptor table starts. It is checked against the heap that a list has set, so any
/// value is safe.
#[doc(alias = "D3D12_GPU_DESCRIPTOR_HANDLE")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct GpuDescriptorHandle(u64);

impl GpuDescriptorHandle {
    #[inline]
    pub(super) fn new(heap: &HeapNumber, index: u32) -> Self {
        Self(heap.raw(index))
    }

    /// The handle `count` descriptors further on.
    #[inline]
    pub const fn offset(self, count: u32) -> Self {
        Self(self.0.saturating_add(count as u64 * INCREMENT))
    }

    /// The handle as D3D12's integer.
    #[inline]
    pub const fn to_raw(self) -> u64 {
        self.0
    }

    /// The handle that an integer stands for.
    #[inline]
    pub const fn from_raw(raw: u64) -> Self {
        Self(raw)
    }

    /// Its index in `heap`, or the heap's length if it is past the end; `None` if it is in another.
    #[inline]
    pub(crate) fn index_in(self, heap: &HeapInner) -> Option<u32> {
        let (number, index) = split(self.0)?;
        (number == heap.number.0).then_some(index.min(heap.desc.count))
    }
}
