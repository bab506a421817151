//! How much memory is in use, how much may be, and which of it the driver should page out first.

use ash::{ext, vk};
use douze_map::Features;

use super::{Allocation, Memory};
use crate::Adapter;

/// The use of video memory or of system memory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct MemoryUsage {
    /// The bytes that the process can use without paging or failure.
    pub budget: u64,
    /// The bytes that the process uses: by the driver's count where it keeps one.
    pub usage: u64,
    /// The bytes that this allocator holds.
    pub held: u64,
}

impl Adapter {
    /// The use of the heaps that are, or are not, video memory, before any device is opened.
    pub fn memory_usage(&self, video: bool) -> MemoryUsage {
        // SAFETY: the adapter's own instance listed it.
        let listed =
            unsafe { self.instance().raw().enumerate_device_extension_properties(self.raw()) };
        let is_counted = (listed.unwrap_or_default().iter())
            .any(|extension| extension.extension_name_as_c_str() == Ok(ext::memory_budget::NAME));
        self.heap_usage(video, is_counted, &[], &[0; vk::MAX_MEMORY_HEAPS])
    }

    /// `is_counted` says that the adapter has `VK_EXT_memory_budget`. `held` is by heap, and
    /// `narrowed` replaces the heaps that the driver lists.
    fn heap_usage(
        &self,
        video: bool,
        is_counted: bool,
        narrowed: &[vk::MemoryHeap],
        held: &[u64],
    ) -> MemoryUsage {
        let mut driver = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        let mut all = vk::PhysicalDeviceMemoryProperties2::default();
        if is_counted {
            all = all.push_next(&mut driver);
        }
        // SAFETY: the struct is chained only if the adapter has its extension.
        unsafe {
            self.instance().raw().get_physical_device_memory_properties2(self.raw(), &mut all)
        };
        let memory = all.memory_properties;
        let mut total = MemoryUsage::default();
        for (index, heap) in memory.memory_heaps_as_slice().iter().enumerate() {
            let (real_size, heap) = (heap.size, narrowed.get(index).unwrap_or(heap));
            let is_local = heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
            if (is_local || self.is_integrated()) == video {
                total.budget +=
                    if is_counted { driver.heap_budget[index].min(heap.size) } else { heap.size };
                // The driver's count is of the real heap, and lavapipe's is of the whole machine.
                let counted = if heap.size < real_size { 0 } else { driver.heap_usage[index] };
                total.usage += counted.max(held[index]);
                total.held += held[index];
            }
        }
        total
    }
}

impl Memory {
    /// The use of the heaps that are, or are not, video memory.
    pub fn usage(&self, video: bool) -> MemoryUsage {
        let is_counted = self.device.capabilities().features.contains(Features::MEMORY_BUDGET);
        let heaps = &self.device.capabilities().memory.heaps;
        self.device.adapter().heap_usage(video, is_counted, heaps, &self.source.held().0)
    }

    /// The number of `VkDeviceMemory` objects.
    pub fn block_count(&self) -> u32 {
        self.source.held().1
    }

    /// The bytes of all allocations that have not been freed.
    pub fn used(&self) -> u64 {
        self.arenas.iter().map(|arena| arena.state.lock().used).sum()
    }
}

impl Allocation {
    /// Tells a driver that can page how much this deserves video memory, from 0 to 1. Says whether
    /// it was told: a priority belongs to a whole block, so the allocation must have its own.
    pub fn set_priority(&self, priority: f32) -> bool {
        let device = self.device();
        let can = self.is_dedicated()
            && device.capabilities().features.contains(Features::PAGEABLE_MEMORY);
        if can {
            let set = device.extensions().pageable_memory.fp().set_device_memory_priority_ext;
            let priority = if priority.is_nan() { 0.5 } else { priority.clamp(0.0, 1.0) };
            // SAFETY: the extension is enabled, the memory is alive and the priority is in range.
            unsafe { set(device.raw().handle(), self.memory(), priority) };
        }
        can
    }
}
