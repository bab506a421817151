//! Heaps, as a caller describes them.

mod error;
mod rules;

pub use error::HeapError;
pub use rules::{CheckedHeapDesc, check_committed, check_placement};

use crate::Profile;

d3d12_enum! {
    /// Where a heap's memory is and who can reach it.
    #[doc(alias = "D3D12_HEAP_TYPE")]
    pub enum HeapType, prefix "D3D12_HEAP_TYPE_" {
        /// The GPU's fastest memory, out of the CPU's reach.
        Default = 1 => "DEFAULT",
        /// Buffers that the CPU writes and the GPU reads.
        Upload = 2 => "UPLOAD",
        /// Buffers that the GPU writes and the CPU reads.
        Readback = 3 => "READBACK",
        /// Whatever the page property and the pool say.
        Custom = 4 => "CUSTOM",
        /// Video memory that the CPU can write.
        GpuUpload = 5 => "GPU_UPLOAD",
    }
}

d3d12_enum! {
    /// How the CPU sees a custom heap.
    #[doc(alias = "D3D12_CPU_PAGE_PROPERTY")]
    pub enum CpuPageProperty, prefix "D3D12_CPU_PAGE_PROPERTY_" {
        /// The heap type decides.
        Unknown = 0 => "UNKNOWN",
        /// It does not.
        NotAvailable = 1 => "NOT_AVAILABLE",
        /// Uncached: fast to write, slow to read.
        WriteCombine = 2 => "WRITE_COMBINE",
        /// Cached.
        WriteBack = 3 => "WRITE_BACK",
    }
}

d3d12_enum! {
    /// Which memory a custom heap takes.
    #[doc(alias = "D3D12_MEMORY_POOL")]
    pub enum MemoryPool, prefix "D3D12_MEMORY_POOL_" {
        /// The heap type decides.
        Unknown = 0 => "UNKNOWN",
        /// System memory.
        L0 = 1 => "L0",
        /// Video memory.
        L1 = 2 => "L1",
    }
}

d3d12_flags! {
    /// What a heap may hold, and how it is shared and initialised.
    #[doc(alias = "D3D12_HEAP_FLAGS")]
    pub struct HeapFlags, prefix "D3D12_HEAP_FLAG_", empty NONE {
        /// May be shared with other processes.
        const SHARED = 0x1;
        /// Holds no buffers.
        const DENY_BUFFERS = 0x4;
        /// A committed texture that may be scanned out.
        const ALLOW_DISPLAY = 0x8;
        /// May be shared with other adapters.
        const SHARED_CROSS_ADAPTER = 0x20;
        /// Holds no render or depth targets.
        const DENY_RT_DS_TEXTURES = 0x40;
        /// Holds no textures but render and depth targets.
        const DENY_NON_RT_DS_TEXTURES = 0x80;
        /// Holds protected content, which douze refuses.
        const HARDWARE_PROTECTED = 0x100;
        /// Lets tools watch the CPU's writes.
        const ALLOW_WRITE_WATCH = 0x200;
        /// Guarantees that shader atomics work in it.
        const ALLOW_SHADER_ATOMICS = 0x400;
        /// Starts evicted.
        const CREATE_NOT_RESIDENT = 0x800;
        /// Need not start as zeros.
        const CREATE_NOT_ZEROED = 0x1000;
        /// The application tells tools about the CPU's writes.
        const TOOLS_USE_MANUAL_WRITE_TRACKING = 0x2000;
        /// Denies nothing; needs heap tier 2.
        const ALLOW_ALL_BUFFERS_AND_TEXTURES = 0;
        /// Denies both kinds of texture.
        const ALLOW_ONLY_BUFFERS = 0xC0;
        /// Denies buffers and targets.
        const ALLOW_ONLY_NON_RT_DS_TEXTURES = 0x44;
        /// Denies buffers and the other textures.
        const ALLOW_ONLY_RT_DS_TEXTURES = 0x84;
    }
}

impl HeapFlags {
    /// The three flags that each keep a category out of a heap.
    pub const DENIALS: Self = Self::DENY_BUFFERS.union(Self::ALLOW_ONLY_BUFFERS);

    /// Whether a heap with these flags may hold `category`.
    #[inline]
    pub const fn allows(self, category: HeapCategory) -> bool {
        !self.contains(category.deny_flag())
    }

    /// These flags as `GetDesc` reports them: without the two that only steer creation (HEAP-10).
    #[inline]
    #[must_use]
    pub const fn reported(self) -> Self {
        self.difference(Self::CREATE_NOT_RESIDENT.union(Self::CREATE_NOT_ZEROED))
    }
}

/// The three kinds of resource that heap tier 1 keeps apart (HEAP-4).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum HeapCategory {
    /// Buffers.
    Buffers,
    /// Textures with `ALLOW_RENDER_TARGET` or `ALLOW_DEPTH_STENCIL`.
    Targets,
    /// All other textures.
    OtherTextures,
}

impl HeapCategory {
    /// Every category.
    pub const ALL: [Self; 3] = [Self::Buffers, Self::Targets, Self::OtherTextures];

    /// The flag that keeps this category out of a heap.
    #[inline]
    pub const fn deny_flag(self) -> HeapFlags {
        match self {
            Self::Buffers => HeapFlags::DENY_BUFFERS,
            Self::Targets => HeapFlags::DENY_RT_DS_TEXTURES,
            Self::OtherTextures => HeapFlags::DENY_NON_RT_DS_TEXTURES,
        }
    }

    /// The flags of a heap for this category alone, as a committed resource's heap has them.
    #[inline]
    pub const fn only_flags(self) -> HeapFlags {
        HeapFlags::DENIALS.difference(self.deny_flag())
    }
}

/// The memory behind a heap or a committed resource. A [`HeapType`] converts into it.
#[doc(alias = "D3D12_HEAP_PROPERTIES")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct HeapProperties {
    /// The kind of memory.
    pub heap_type: HeapType,
    /// `Unknown` unless the type is `Custom`.
    pub cpu_page_property: CpuPageProperty,
    /// `Unknown` unless the type is `Custom`.
    pub memory_pool_preference: MemoryPool,
    /// The node that owns the memory: 0 or 1.
    pub creation_node_mask: u32,
    /// The nodes that see the memory: 0 or 1.
    pub visible_node_mask: u32,
}

impl From<HeapType> for HeapProperties {
    #[inline]
    fn from(heap_type: HeapType) -> Self {
        Self { heap_type, ..Self::custom(CpuPageProperty::Unknown, MemoryPool::Unknown) }
    }
}

impl HeapProperties {
    /// A custom heap.
    #[inline]
    pub const fn custom(cpu_page_property: CpuPageProperty, pool: MemoryPool) -> Self {
        Self {
            heap_type: HeapType::Custom,
            cpu_page_property,
            memory_pool_preference: pool,
            creation_node_mask: 1,
            visible_node_mask: 1,
        }
    }

    /// The custom heap that takes the same memory on this device (HEAP-2).
    #[doc(alias = "GetCustomHeapProperties")]
    #[inline]
    #[must_use]
    pub fn custom_equivalent(&self, profile: &Profile) -> Self {
        let written = if profile.uma && profile.cache_coherent_uma {
            CpuPageProperty::WriteBack
        } else {
            CpuPageProperty::WriteCombine
        };
        let video = if profile.uma { MemoryPool::L0 } else { MemoryPool::L1 };
        let (cpu_page_property, memory_pool_preference) = match self.heap_type {
            HeapType::Default => (CpuPageProperty::NotAvailable, video),
            HeapType::Upload => (written, MemoryPool::L0),
            HeapType::Readback => (CpuPageProperty::WriteBack, MemoryPool::L0),
            HeapType::GpuUpload => (written, video),
            HeapType::Custom => return *self,
        };
        Self { heap_type: HeapType::Custom, cpu_page_property, memory_pool_preference, ..*self }
    }

    /// Whether the CPU can map it.
    #[inline]
    pub const fn is_cpu_visible(&self) -> bool {
        match self.heap_type {
            HeapType::Default => false,
            HeapType::Upload | HeapType::Readback | HeapType::GpuUpload => true,
            HeapType::Custom => matches!(
                self.cpu_page_property,
                CpuPageProperty::WriteCombine | CpuPageProperty::WriteBack
            ),
        }
    }
}

/// Memory in which resources are placed. [`check`](Self::check) says whether it is valid.
#[doc(alias = "D3D12_HEAP_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct HeapDesc {
    /// Its size, which need not be a multiple of the alignment.
    pub size_in_bytes: u64,
    /// The kind of memory.
    pub properties: HeapProperties,
    /// 0 or 64 KiB; or 4 MiB to hold multisampled textures of the default alignment.
    pub alignment: u64,
    /// What it may hold.
    pub flags: HeapFlags,
}

impl HeapDesc {
    /// A heap with the default alignment that denies nothing.
    pub fn new(size_in_bytes: u64, properties: impl Into<HeapProperties>) -> Self {
        Self { size_in_bytes, properties: properties.into(), alignment: 0, flags: HeapFlags::NONE }
    }

    /// A heap that holds a set of resources with this size and alignment.
    pub fn for_allocation(
        info: crate::AllocationInfo,
        properties: impl Into<HeapProperties>,
    ) -> Self {
        Self::new(info.size_in_bytes, properties)
            .with_alignment(info.alignment.max(crate::DEFAULT_ALIGNMENT))
    }

    /// With this alignment in bytes.
    #[must_use]
    pub const fn with_alignment(self, alignment: u64) -> Self {
        Self { alignment, ..self }
    }

    /// With these flags added to those it has.
    #[must_use]
    pub const fn with_flags(self, flags: HeapFlags) -> Self {
        Self { flags: self.flags.union(flags), ..self }
    }
}
