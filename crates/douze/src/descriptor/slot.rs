//! A descriptor handle that holds its heap.

use super::{CpuDescriptorHandle, DescriptorHeap, GpuDescriptorHandle};

/// A place in a [`DescriptorHeap`] that keeps the heap alive. Unlike a [`CpuDescriptorHandle`] it
/// borrows nothing, so it can be stored beside the heap or the resource that it describes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DescriptorSlot {
    /// The heap.
    pub heap: DescriptorHeap,
    /// The descriptor's number in it.
    pub index: u32,
}

impl DescriptorHeap {
    /// Descriptor number `index`, in a form that can be stored.
    pub fn slot(&self, index: u32) -> DescriptorSlot {
        DescriptorSlot { heap: self.clone(), index }
    }
}

impl DescriptorSlot {
    /// The descriptor, for writing and copying.
    #[inline]
    pub fn cpu(&self) -> CpuDescriptorHandle<'_> {
        self.heap.cpu(self.index)
    }

    /// The descriptor, as the start of a table.
    #[inline]
    pub fn gpu(&self) -> GpuDescriptorHandle {
        self.heap.gpu(self.index)
    }
}
