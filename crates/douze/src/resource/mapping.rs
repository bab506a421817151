//! The CPU's access to buffers.

use std::ptr::NonNull;

use douze_types::HeapType;
use parking_lot::MutexGuard;

use super::Resource;
use crate::debug::Part;
use crate::{Result, UsageError};

impl Resource {
    /// The address of a buffer's first byte, for a heap that the CPU can see.
    ///
    /// The memory is coherent and stays mapped while the resource lives, so there is nothing to
    /// unmap. Order the CPU's accesses against the GPU's with fences.
    #[doc(alias = "Map", alias = "Unmap")]
    pub fn map(&self) -> Result<NonNull<u8>> {
        self.mapped(0, 0)
    }

    /// Copies `data` into a mappable buffer at `offset`.
    #[track_caller]
    pub fn write(&self, offset: u64, data: &[u8]) -> Result<()> {
        self.write_with(offset, data, <*mut u8>::copy_from)
    }

    /// Like [`write`](Self::write), through a function with the contract of `copy_from`.
    #[inline]
    #[track_caller]
    pub(crate) fn write_with(
        &self,
        offset: u64,
        data: &[u8],
        copy: unsafe fn(*mut u8, *const u8, usize),
    ) -> Result<()> {
        let to = self.mapped(offset, data.len())?;
        self.check_cpu_access(Part::Bytes([offset, data.len() as u64]), true)?;
        let _lock = self.lock_cpu_access();
        // SAFETY: the range is mapped and within the buffer, no reference to it is ever handed
        // out, and the lock keeps other safe calls away.
        unsafe { copy(to.as_ptr(), data.as_ptr(), data.len()) };
        Ok(())
    }

    /// Fills `data` from a mappable buffer at `offset`.
    #[track_caller]
    pub fn read(&self, offset: u64, data: &mut [u8]) -> Result<()> {
        let from = self.mapped(offset, data.len())?;
        self.check_cpu_access(Part::Bytes([offset, data.len() as u64]), false)?;
        let _lock = self.lock_cpu_access();
        // SAFETY: as in `write`.
        unsafe { from.as_ptr().copy_to(data.as_mut_ptr(), data.len()) };
        Ok(())
    }

    /// All the bytes of a mappable buffer.
    #[track_caller]
    pub fn read_to_vec(&self) -> Result<Vec<u8>> {
        self.map()?;
        let mut data = vec![0; self.0.desc.width as usize];
        self.read(0, &mut data)?;
        Ok(data)
    }

    /// Held during every safe copy to or from the resource's memory.
    pub(crate) fn lock_cpu_access(&self) -> MutexGuard<'_, ()> {
        self.placement().map_or(&self.0.cpu_access, |(heap, _)| &heap.0.cpu_access).lock()
    }

    /// The address of `size` bytes at `offset`, which are within the buffer.
    pub(crate) fn mapped(&self, offset: u64, size: usize) -> Result<NonNull<u8>> {
        self.buffer_range(offset, size as u64)?;
        let start =
            self.memory().and_then(|(memory, at)| Some((NonNull::new(memory.mapped())?, at)));
        let (start, at) = start.ok_or_else(|| {
            let heap_type = self.get_heap_properties().map_or(HeapType::Default, |h| h.0.heap_type);
            UsageError::NotMappable { heap_type }
        })?;
        // SAFETY: the buffer lies within its allocation, all of which is mapped.
        Ok(unsafe { start.add((at + offset) as usize) })
    }
}
