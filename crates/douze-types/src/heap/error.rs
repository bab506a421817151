//! The rules that a heap, or a resource's place in one, can break.

use crate::{CpuPageProperty, HeapFlags, HeapType, MemoryPool, ResourceDimension, ResourceFlags};

rule_errors! {
    /// Why a heap is invalid, or cannot hold a resource.
    pub enum HeapError {
        NodeMask { creation: u32, visible: u32 } => "ALLOC-2",
            "node masks {creation:#x} and {visible:#x} name a node that this device lacks; use 0 or 1";
        PropertiesWithoutCustom { heap_type: HeapType, page: CpuPageProperty, pool: MemoryPool } => "HEAP-1",
            "a {heap_type} heap cannot choose page property {page} and pool {pool}; leave both UNKNOWN or use CUSTOM";
        GpuUploadUnsupported => "HEAP-1",
            "the CPU cannot see this device's video memory; use an UPLOAD heap";
        CustomIncomplete { page: CpuPageProperty, pool: MemoryPool } => "HEAP-2",
            "a CUSTOM heap has page property {page} and pool {pool}; set both";
        VideoPoolOnUma => "HEAP-2",
            "this device has unified memory and so no pool L1; use L0";
        CachedVideoPool => "HEAP-2",
            "pool L1 cannot be WRITE_BACK; use L0";
        UndefinedFlags { bits: u32 } => "HEAP-3",
            "the bits {bits:#x} are not heap flags; clear them";
        Protected => "HEAP-3",
            "douze has no protected memory; remove HARDWARE_PROTECTED";
        DeniesEverything => "HEAP-4",
            "this heap denies buffers and both kinds of texture; allow at least one";
        MixedOnTier1 { flags: HeapFlags } => "HEAP-4",
            "on heap tier 1 a heap holds one category, but its flags are {flags}; use one of the ALLOW_ONLY flags";
        CommittedWithDenials { flags: HeapFlags } => "HEAP-4",
            "a committed resource's heap gets its category from the resource; remove {flags}";
        Size { size: u64, limit: u64 } => "HEAP-5",
            "a heap cannot have {size} bytes; use between 1 and {limit}";
        Alignment { alignment: u64 } => "HEAP-5",
            "a heap cannot have alignment {alignment}; use 0, 65536 or 4194304";
        TextureInStagingHeap { dimension: ResourceDimension, heap_type: HeapType } => "HEAP-6",
            "{heap_type} heaps hold only buffers, not a {dimension}; put it in a DEFAULT heap and copy through a buffer";
        WritableInStagingHeap { flags: ResourceFlags, heap_type: HeapType } => "HEAP-6",
            "a buffer in {heap_type} memory cannot have {flags}; remove that or use a DEFAULT heap";
        DisplayMips { mip_levels: u16 } => "DESC-19",
            "ALLOW_DISPLAY rules out mips, but `mip_levels` is {mip_levels}; set it to 1";
        DisplayMultisampled { count: u32 } => "DESC-21",
            "ALLOW_DISPLAY rules out {count} samples; resolve into a texture with 1";
        Display { need: &'static str } => "HEAP-8",
            "ALLOW_DISPLAY needs {need}; or else remove the flag";
        SharedCpuVisible => "HEAP-9",
            "a heap that the CPU can see cannot be SHARED; use a DEFAULT heap";
        CrossAdapterHeap { need: &'static str } => "HEAP-9",
            "SHARED_CROSS_ADAPTER needs {need}";
        CrossAdapterMismatch { resource: ResourceFlags, heap: HeapFlags } => "FLAG-6",
            "the resource has flags {resource} and its heap {heap}; give both ALLOW_CROSS_ADAPTER and SHARED_CROSS_ADAPTER, or neither";
        CommittedCrossAdapter => "FLAG-6",
            "a committed cross-adapter resource must be a ROW_MAJOR TEXTURE2D; place anything else in a heap";
        CategoryDenied { flag: HeapFlags } => "PLACE-1",
            "the heap has {flag}, which excludes this resource; place it in another heap";
        HeapUnderaligned { resource: u64, heap: u64 } => "PLACE-1",
            "the resource's alignment of {resource} exceeds the heap's {heap}; create the heap with the larger one";
        MisalignedOffset { offset: u64, alignment: u64 } => "PLACE-1",
            "heap offset {offset} is not a multiple of the resource's alignment; round it up to {alignment}";
        PastEnd { offset: u64, size: u64, heap_size: u64 } => "PLACE-1",
            "{size} bytes at offset {offset} run past the heap's {heap_size}; size the heap from the allocation info";
        ClearValueWithoutTarget { dimension: ResourceDimension, flags: ResourceFlags } => "PLACE-2",
            "only render and depth targets take a clear value, not a {dimension} with flags {flags}; pass none";
    }
}
