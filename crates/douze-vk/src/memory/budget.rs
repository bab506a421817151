//! How much memory is in use, how much may be, and which of it the driver should page out first.

use ash::vk;
use douze_map::Features;

use super::{Allocation, Memory};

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

impl Memory {
    /// The use of the heaps that are, or are not, video memory.
    pub fn usage(&self, video: bool) -> MemoryUsage {
        let capabilities = self.device.capabilities();
        let mut driver = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        let is_counted = capabilities.features.contains(Features::MEMORY_BUDGET);
        if is_counted {
            let adapter = self.device.adapter();
            let mut all = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut driver);
            // SAFETY: the adapter has the extension of the chained struct.
            unsafe {
                adapter
                    .instance()
                    .raw()
                    .get_physical_device_memory_properties2(adapter.raw(), &mut all)
            };
        }
        let (held, _) = self.source.held();
        let mut total = MemoryUsage::default();
        for (index, heap) in capabilities.memory.heaps.iter().enumerate() {
            if heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL) == video {
                total.budget +=
                    if is_counted { driver.heap_budget[index].min(heap.size) } else { heap.size };
                total.usage += driver.heap_usage[index].max(held[index]);
                total.held += held[index];
            }
        }
        total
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
