//! Checks heaps, and the resources committed to or placed in them.

use super::{
    CpuPageProperty, HeapDesc, HeapError, HeapFlags, HeapProperties, HeapType, MemoryPool,
};
use crate::ensure::ensure;
use crate::{
    AllocationInfo, CheckedDesc, DEFAULT_ALIGNMENT, MSAA_ALIGNMENT, Profile, ResourceDesc,
    ResourceDimension, ResourceFlags, ResourceHeapTier, TextureLayout, check_node_mask,
};

/// A valid [`HeapDesc`] with its alignment resolved. Only [`HeapDesc::check`] makes one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CheckedHeapDesc(HeapDesc);

impl std::ops::Deref for CheckedHeapDesc {
    type Target = HeapDesc;

    #[inline]
    fn deref(&self) -> &HeapDesc {
        &self.0
    }
}

impl CheckedHeapDesc {
    /// What the heap's `GetDesc` reports (HEAP-10).
    pub fn reported(&self) -> HeapDesc {
        HeapDesc { flags: self.flags.reported(), ..self.0 }
    }
}

impl HeapDesc {
    /// Applies every rule about heaps, and resolves the alignment.
    pub fn check(&self, profile: &Profile) -> Result<CheckedHeapDesc, HeapError> {
        let &Self { size_in_bytes: size, alignment, flags, .. } = self;
        let limit = profile.max_buffer_size();
        self.properties.check(profile)?;
        check_flags(flags, &self.properties)?;
        ensure!((1..=limit).contains(&size), HeapError::Size { size, limit });
        ensure!(
            matches!(alignment, 0 | DEFAULT_ALIGNMENT | MSAA_ALIGNMENT),
            HeapError::Alignment { alignment }
        );
        ensure!(
            !flags.contains(HeapFlags::ALLOW_DISPLAY),
            HeapError::Display { need: "a committed resource" }
        );

        let denied = (flags & HeapFlags::DENIALS).bits().count_ones();
        // A cross-adapter heap may deny nothing (HEAP-9), so the tier cannot apply to it.
        let may_mix = profile.heap_tier >= ResourceHeapTier::Tier2
            || flags.contains(HeapFlags::SHARED_CROSS_ADAPTER);
        ensure!(denied < 3, HeapError::DeniesEverything);
        ensure!(denied == 2 || may_mix, HeapError::MixedOnTier1 { flags });
        Ok(CheckedHeapDesc(self.with_alignment(alignment.max(DEFAULT_ALIGNMENT))))
    }
}

impl HeapProperties {
    /// Checks that this device has such memory (HEAP-1, HEAP-2).
    #[inline]
    pub fn check(&self, profile: &Profile) -> Result<(), HeapError> {
        let &Self { heap_type, cpu_page_property: page, memory_pool_preference: pool, .. } = self;
        let (creation, visible) = (self.creation_node_mask, self.visible_node_mask);
        ensure!(
            check_node_mask(creation | visible).is_ok(),
            HeapError::NodeMask { creation, visible }
        );

        let (has_page, has_pool) = (page != CpuPageProperty::Unknown, pool != MemoryPool::Unknown);
        if heap_type == HeapType::Custom {
            ensure!(has_page && has_pool, HeapError::CustomIncomplete { page, pool });
        } else {
            ensure!(
                !has_page && !has_pool,
                HeapError::PropertiesWithoutCustom { heap_type, page, pool }
            );
        }
        if pool == MemoryPool::L1 {
            ensure!(!profile.uma, HeapError::VideoPoolOnUma);
            ensure!(page != CpuPageProperty::WriteBack, HeapError::CachedVideoPool);
        }
        let maps_video_memory = heap_type == HeapType::GpuUpload
            || (pool, page) == (MemoryPool::L1, CpuPageProperty::WriteCombine);
        ensure!(!maps_video_memory || profile.gpu_upload, HeapError::GpuUploadUnsupported);
        Ok(())
    }
}

/// Checks the heap that a committed resource implies. `given` is the description before
/// [`ResourceDesc::check`] resolved it, because a displayable texture may not leave mips at 0.
#[inline]
pub fn check_committed(
    given: &ResourceDesc,
    desc: &CheckedDesc,
    properties: &HeapProperties,
    flags: HeapFlags,
    profile: &Profile,
) -> Result<(), HeapError> {
    properties.check(profile)?;
    check_contents(desc, properties, flags)?;
    if flags.difference(HeapFlags::CREATE_NOT_ZEROED).is_empty() {
        return Ok(());
    }
    check_committed_flags(given, properties, flags)
}

impl CheckedHeapDesc {
    /// Checks that the heap's type and flags admit a resource like `desc`, or its tiles.
    #[inline]
    pub fn check_holds(&self, desc: &CheckedDesc) -> Result<(), HeapError> {
        let flag = desc.category().deny_flag();
        check_contents(desc, &self.properties, self.flags)?;
        ensure!(!self.flags.contains(flag), HeapError::CategoryDenied { flag });
        Ok(())
    }
}

/// Checks that `desc`, with the size and alignment of `info`, can go at `offset` in `heap`.
#[inline]
pub fn check_placement(
    heap: &CheckedHeapDesc,
    offset: u64,
    desc: &CheckedDesc,
    info: AllocationInfo,
) -> Result<(), HeapError> {
    let AllocationInfo { size_in_bytes, alignment } = info;
    // The padding after a buffer need not be in the heap.
    let size = if desc.is_buffer() { desc.width } else { size_in_bytes };
    let heap_size = heap.size_in_bytes;
    heap.check_holds(desc)?;
    ensure!(
        alignment <= heap.alignment,
        HeapError::HeapUnderaligned { resource: alignment, heap: heap.alignment }
    );
    ensure!(
        offset & alignment.wrapping_sub(1) == 0,
        HeapError::MisalignedOffset { offset, alignment }
    );
    ensure!(
        offset.saturating_add(size) <= heap_size,
        HeapError::PastEnd { offset, size, heap_size }
    );
    Ok(())
}

/// The rules that hold for committed and placed resources alike.
#[inline]
fn check_contents(
    desc: &CheckedDesc,
    properties: &HeapProperties,
    heap: HeapFlags,
) -> Result<(), HeapError> {
    let (heap_type, dimension, resource) = (properties.heap_type, desc.dimension, desc.flags);
    if matches!(heap_type, HeapType::Upload | HeapType::Readback) {
        let flags =
            resource & (ResourceFlags::ALLOW_RENDER_TARGET | ResourceFlags::ALLOW_UNORDERED_ACCESS);
        ensure!(desc.is_buffer(), HeapError::TextureInStagingHeap { dimension, heap_type });
        ensure!(flags.is_empty(), HeapError::WritableInStagingHeap { flags, heap_type });
    }
    ensure!(
        resource.contains(ResourceFlags::ALLOW_CROSS_ADAPTER)
            == heap.contains(HeapFlags::SHARED_CROSS_ADAPTER),
        HeapError::CrossAdapterMismatch { resource, heap }
    );
    Ok(())
}

fn check_flags(flags: HeapFlags, properties: &HeapProperties) -> Result<(), HeapError> {
    let bits = flags.difference(HeapFlags::all()).bits();
    let shared = flags.contains(HeapFlags::SHARED);
    ensure!(bits == 0, HeapError::UndefinedFlags { bits });
    ensure!(!flags.contains(HeapFlags::HARDWARE_PROTECTED), HeapError::Protected);
    ensure!(!(shared && properties.is_cpu_visible()), HeapError::SharedCpuVisible);
    if flags.contains(HeapFlags::SHARED_CROSS_ADAPTER) {
        for (met, need) in [
            (shared, "SHARED too"),
            (!flags.intersects(HeapFlags::DENIALS), "a heap that denies no category"),
            (properties.memory_pool_preference != MemoryPool::L1, "a DEFAULT heap, or pool L0"),
        ] {
            ensure!(met, HeapError::CrossAdapterHeap { need });
        }
    }
    Ok(())
}

fn check_committed_flags(
    given: &ResourceDesc,
    properties: &HeapProperties,
    flags: HeapFlags,
) -> Result<(), HeapError> {
    check_flags(flags, properties)?;
    let denials = flags & HeapFlags::DENIALS;
    ensure!(denials.is_empty(), HeapError::CommittedWithDenials { flags: denials });
    if flags.contains(HeapFlags::SHARED_CROSS_ADAPTER) {
        ensure!(
            !given.is_buffer() && given.layout == TextureLayout::RowMajor,
            HeapError::CommittedCrossAdapter
        );
    }
    if flags.contains(HeapFlags::ALLOW_DISPLAY) {
        check_displayable(given, properties)?;
    }
    Ok(())
}

/// A displayable format rules out depth, and layout UNKNOWN rules out `ALLOW_CROSS_ADAPTER`.
fn check_displayable(given: &ResourceDesc, properties: &HeapProperties) -> Result<(), HeapError> {
    let (mip_levels, count) = (given.mip_levels, given.sample_desc.count);
    ensure!(mip_levels == 1, HeapError::DisplayMips { mip_levels });
    ensure!(count == 1, HeapError::DisplayMultisampled { count });
    for (met, need) in [
        (properties.heap_type == HeapType::Default, "a DEFAULT heap"),
        (given.dimension == ResourceDimension::Texture2d, "dimension TEXTURE2D"),
        (given.format.is_displayable(), "a scan-out format such as B8G8R8A8_UNORM"),
        (given.alignment == 0, "alignment 0"),
        (given.array_size() <= 2, "one or two array slices"),
        (given.layout == TextureLayout::Unknown, "layout UNKNOWN"),
    ] {
        ensure!(met, HeapError::Display { need });
    }
    Ok(())
}
