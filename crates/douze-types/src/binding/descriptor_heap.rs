//! Descriptions of descriptor heaps.

d3d12_enum! {
    /// Which descriptors a heap holds.
    #[doc(alias = "D3D12_DESCRIPTOR_HEAP_TYPE")]
    pub enum DescriptorHeapType, prefix "D3D12_DESCRIPTOR_HEAP_TYPE_" {
        CbvSrvUav = 0 => "CBV_SRV_UAV",
        Sampler = 1 => "SAMPLER",
        Rtv = 2 => "RTV",
        Dsv = 3 => "DSV",
    }
}

d3d12_flags! {
    /// Options of a descriptor heap.
    #[doc(alias = "D3D12_DESCRIPTOR_HEAP_FLAGS")]
    pub struct DescriptorHeapFlags, prefix "D3D12_DESCRIPTOR_HEAP_FLAG_", empty NONE {
        /// Descriptor tables can point into the heap.
        const SHADER_VISIBLE = 0x1;
    }
}

/// An array of descriptors of one type.
#[doc(alias = "D3D12_DESCRIPTOR_HEAP_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct DescriptorHeapDesc {
    /// Which descriptors it holds.
    pub heap_type: DescriptorHeapType,
    /// How many it holds.
    pub count: u32,
    /// Whether shaders can see it.
    pub flags: DescriptorHeapFlags,
}

rule_errors! {
    /// Why a descriptor heap cannot exist.
    pub enum DescriptorHeapError {
        Empty => "DHEAP-1", "a descriptor heap cannot be empty; set `count` to 1 or more";
        UnknownFlags { flags: DescriptorHeapFlags } => "DHEAP-2",
            "descriptor heap flags {flags} include undefined bits; use NONE or SHADER_VISIBLE";
        VisibleTargets { heap_type: DescriptorHeapType } => "DHEAP-3",
            "shaders cannot see {heap_type} descriptors; remove SHADER_VISIBLE";
        TooLarge { heap_type: DescriptorHeapType, count: u32, limit: u32 } => "DHEAP-4",
            "a shader-visible {heap_type} heap holds at most {limit} descriptors, not {count}; \
             keep the rest in a heap that is not shader-visible";
        TooLargeForCpu { count: u32, limit: u32 } => "DHEAP-5",
            "a heap that is not shader-visible holds at most {limit} descriptors, not {count}; \
             split it into several";
        TooManyHeaps { limit: u32 } => "DHEAP-6",
            "a process has at most {limit} descriptor heaps at once; drop some, or keep more \
             descriptors in each";
    }
}

impl DescriptorHeapDesc {
    /// The most descriptors in a shader-visible CBV_SRV_UAV heap.
    pub const MAX_VISIBLE_VIEWS: u32 = 1_000_000;
    /// The most descriptors in a shader-visible sampler heap.
    pub const MAX_VISIBLE_SAMPLERS: u32 = 2048;
    /// The most descriptors in a heap that shaders cannot see, which then takes 512 MiB.
    pub const MAX_CPU_ONLY: u32 = 1 << 24;

    /// A heap of `count` descriptors that shaders cannot see.
    pub const fn new(heap_type: DescriptorHeapType, count: u32) -> Self {
        Self { heap_type, count, flags: DescriptorHeapFlags::NONE }
    }

    /// The same heap, with descriptor tables allowed to point into it.
    pub const fn shader_visible(self) -> Self {
        Self { flags: DescriptorHeapFlags::SHADER_VISIBLE, ..self }
    }

    /// Whether descriptor tables can point into the heap.
    pub const fn is_shader_visible(&self) -> bool {
        self.flags.contains(DescriptorHeapFlags::SHADER_VISIBLE)
    }

    /// Applies D3D12's rules.
    pub fn check(&self) -> Result<(), DescriptorHeapError> {
        let Self { heap_type, count, flags } = *self;
        if count == 0 {
            return Err(DescriptorHeapError::Empty);
        }
        if !DescriptorHeapFlags::all().contains(flags) {
            return Err(DescriptorHeapError::UnknownFlags { flags });
        }
        if !self.is_shader_visible() {
            let limit = Self::MAX_CPU_ONLY;
            if count > limit {
                return Err(DescriptorHeapError::TooLargeForCpu { count, limit });
            }
            return Ok(());
        }
        let limit = match heap_type {
            DescriptorHeapType::CbvSrvUav => Self::MAX_VISIBLE_VIEWS,
            DescriptorHeapType::Sampler => Self::MAX_VISIBLE_SAMPLERS,
            DescriptorHeapType::Rtv | DescriptorHeapType::Dsv => {
                return Err(DescriptorHeapError::VisibleTargets { heap_type });
            }
        };
        if count > limit {
            return Err(DescriptorHeapError::TooLarge { heap_type, count, limit });
        }
        Ok(())
    }
}
