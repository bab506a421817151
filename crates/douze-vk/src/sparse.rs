//! What the driver says of sparse buffers and images.

use ash::vk;

use crate::Owned;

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
