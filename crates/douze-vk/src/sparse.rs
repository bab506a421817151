//! Sparse buffers and images: what the driver says of them, and the address space that they share.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use crate::{Device, Error, Owned, Result};

/// A share of `sparseAddressSpaceSize`, which all live sparse resources must fit in together
/// (09383). Drop it after its resource.
pub struct AddressSpace {
    device: Arc<Device>,
    size: u64,
}

impl AddressSpace {
    /// The device.
    #[inline]
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }
}

impl Drop for AddressSpace {
    fn drop(&mut self) {
        self.device.defer(Refund(self.device.clone(), self.size));
    }
}

struct Refund(Arc<Device>, u64);

impl Drop for Refund {
    fn drop(&mut self) {
        self.0.sparse_bytes.fetch_sub(self.1, Ordering::Relaxed);
    }
}

impl Device {
    /// Sets `size` bytes of address space aside for one sparse resource.
    pub fn reserve_address_space(self: &Arc<Self>, size: u64) -> Result<AddressSpace> {
        let limit = self.capabilities().limits.sparse_address_space_size;
        let add = |used: u64| used.checked_add(size).filter(|&total| total <= limit);
        let take = || self.sparse_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add);
        if take().is_err() {
            // Dropped resources may only be waiting for their last work.
            self.finish()?;
            take().map_err(|used| Error::NoAddressSpace { size, free: limit - used })?;
        }
        Ok(AddressSpace { device: self.clone(), size })
    }
}

impl Owned<vk::Buffer> {
    /// The block size and the memory types of a sparse buffer.
    pub fn sparse_requirements(&self) -> vk::MemoryRequirements {
        // SAFETY: the buffer is alive, and its own device is asked.
        unsafe { self.device().raw().get_buffer_memory_requirements(self.raw()) }
    }
}

impl Owned<vk::Image> {
    /// The block size and the memory types of a sparse image, and the layout of each aspect.
    pub fn sparse_requirements(
        &self,
    ) -> (vk::MemoryRequirements, Vec<vk::SparseImageMemoryRequirements>) {
        let raw = self.device().raw();
        // SAFETY: the image is alive, and its own device is asked.
        let memory = unsafe { raw.get_image_memory_requirements(self.raw()) };
        // SAFETY: as above.
        (memory, unsafe { raw.get_image_sparse_memory_requirements(self.raw()) })
    }
}
