//! How much memory the device uses, and may use.

use crate::Device;

/// One of the two kinds of memory that have a budget.
#[doc(alias = "DXGI_MEMORY_SEGMENT_GROUP")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum MemorySegmentGroup {
    /// Video memory. On a UMA device that is all of it.
    Local,
    /// System memory that the GPU can reach.
    NonLocal,
}

/// The budget and use of one kind of memory, in bytes.
#[doc(alias = "DXGI_QUERY_VIDEO_MEMORY_INFO")]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct VideoMemoryInfo {
    /// What the process can use at full speed. Without `VK_EXT_memory_budget`, all that there is.
    pub budget: u64,
    /// What the process uses. Without `VK_EXT_memory_budget`, what this device holds.
    pub current_usage: u64,
    /// What this device holds, free room in its blocks included.
    pub held: u64,
}

/// What a device's allocator holds, over all kinds of memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryStatistics {
    /// The bytes in heaps and committed resources, including those that await destruction.
    pub used: u64,
    /// The bytes taken from the driver.
    pub held: u64,
    /// The number of `VkDeviceMemory` objects.
    pub blocks: u32,
}

impl Device {
    /// The budget and use of one kind of memory.
    #[doc(alias = "QueryVideoMemoryInfo")]
    pub fn query_video_memory_info(&self, group: MemorySegmentGroup) -> VideoMemoryInfo {
        let usage = self.shared().memory.usage(group == MemorySegmentGroup::Local);
        VideoMemoryInfo { budget: usage.budget, current_usage: usage.usage, held: usage.held }
    }

    /// What the allocator holds.
    pub fn memory_statistics(&self) -> MemoryStatistics {
        let memory = &self.shared().memory;
        let held = memory.usage(true).held + memory.usage(false).held;
        MemoryStatistics { used: memory.used(), held, blocks: memory.block_count() }
    }

    /// Destroys the dropped objects whose work is over. Each submission does this too.
    pub fn collect(&self) {
        self.shared().vk.collect();
    }

    /// Gives the driver back the empty blocks that are kept for reuse.
    #[doc(alias = "Trim")]
    pub fn trim_memory(&self) {
        self.collect();
        self.shared().memory.trim();
    }
}
