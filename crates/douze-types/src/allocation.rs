//! The size and alignment of one resource in a heap, and of several packed together.

use crate::ensure::ensure;
use crate::{
    CheckedDesc, DEFAULT_ALIGNMENT, ResourceDesc, SMALL_ALIGNMENT, TIGHT_BUFFER_ALIGNMENT,
};

/// The least alignment that D3D12 reports for a tight texture (ALIGN-9).
const MIN_TIGHT_ALIGNMENT: u64 = 8;

rule_errors! {
    /// Why a set of resources has no allocation info.
    pub enum AllocationError {
        NodeMask { mask: u32 } => "ALLOC-2",
            "node mask {mask:#x} names a node that this device lacks; use 0 or 1";
        Alignment { alignment: u64 } => "ALLOC-6",
            "alignment {alignment} is not a power of two; use the one that the device reports";
        Overflow { end: u64, size: u64, alignment: u64 } => "ALLOC-8",
            "{size} bytes aligned to {alignment} after the first {end} overflow 64 bits; pack fewer or smaller resources";
    }
}

/// Accepts the two masks that mean the only node: 0 and 1 (ALLOC-2).
#[inline]
pub fn check_node_mask(mask: u32) -> Result<(), AllocationError> {
    ensure!(mask <= 1, AllocationError::NodeMask { mask });
    Ok(())
}

/// The room that a resource, or a set of them, takes in a heap.
#[doc(alias = "D3D12_RESOURCE_ALLOCATION_INFO")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct AllocationInfo {
    /// Bytes; a multiple of the alignment.
    pub size_in_bytes: u64,
    /// What its offset must be a multiple of.
    pub alignment: u64,
}

impl AllocationInfo {
    /// What D3D12 returns in place of an error (ALLOC-8).
    pub const INVALID: Self = Self { size_in_bytes: u64::MAX, alignment: DEFAULT_ALIGNMENT };

    /// `size` rounded up to `alignment`, a power of two. On overflow the size is `u64::MAX`.
    #[inline]
    const fn rounded(size: u64, alignment: u64) -> Self {
        let size_in_bytes = match align_up(size, alignment) {
            Some(size) => size,
            None => u64::MAX,
        };
        Self { size_in_bytes, alignment }
    }

    /// The same resource when committed, where tight alignment stops at 4 KiB (ALIGN-9).
    #[inline]
    #[must_use]
    pub fn committed(self) -> Self {
        Self::rounded(self.size_in_bytes, self.alignment.max(SMALL_ALIGNMENT))
    }
}

/// Rounds up to a power of two, without the division of `checked_next_multiple_of`.
#[inline]
const fn align_up(value: u64, alignment: u64) -> Option<u64> {
    match value.checked_add(alignment - 1) {
        Some(sum) => Some(sum & !(alignment - 1)),
        None => None,
    }
}

impl CheckedDesc {
    /// A buffer's size and alignment, which need no driver (ALLOC-5). `None` for a texture.
    #[inline]
    pub fn buffer_allocation_info(&self) -> Option<AllocationInfo> {
        let alignment = self.alignment.max(TIGHT_BUFFER_ALIGNMENT);
        self.is_buffer().then(|| AllocationInfo::rounded(self.width, alignment))
    }

    /// What to report for a texture whose image the driver says takes `size` bytes at
    /// `driver_alignment`.
    ///
    /// Where the driver wants more alignment than D3D12 allows, the size is padded: from any
    /// address with the reported alignment, rounding up to the driver's still leaves room for the
    /// image. A request for small alignment gets the default instead if that is smaller (ALLOC-10).
    pub fn texture_allocation_info(&self, size: u64, driver_alignment: u64) -> AllocationInfo {
        let driver_alignment = driver_alignment.checked_next_power_of_two().unwrap_or(1 << 63);
        let padded_for = |alignment: u64| {
            let padding = driver_alignment.saturating_sub(alignment);
            AllocationInfo::rounded(size.max(1).saturating_add(padding), alignment)
        };
        let default = self.default_alignment();
        if self.is_tightly_aligned() {
            let ceiling = self.small_alignment().unwrap_or(default);
            return padded_for(driver_alignment.clamp(MIN_TIGHT_ALIGNMENT, ceiling));
        }
        let (asked, fallback) =
            (padded_for(self.alignment), padded_for(self.alignment.max(default)));
        if fallback.size_in_bytes < asked.size_in_bytes { fallback } else { asked }
    }

    /// What `GetDesc` reports for a resource created with `info`: this description, showing the
    /// alignment that the driver chose if it is tight (DESC-2, ALIGN-9).
    #[inline]
    pub fn reported(&self, info: AllocationInfo) -> ResourceDesc {
        self.with_alignment(if self.is_tightly_aligned() { info.alignment } else { self.alignment })
    }
}

/// Where one resource of a set goes.
#[doc(alias = "D3D12_RESOURCE_ALLOCATION_INFO1")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PlacedAllocation {
    /// Bytes from the start of the set.
    pub offset: u64,
    /// The resource's alignment.
    pub alignment: u64,
    /// The resource's size.
    pub size_in_bytes: u64,
}

/// Lays resources out like the members of a C struct, in the order given (ALLOC-6).
///
/// ```
/// use douze_types::{AllocationInfo, Packer};
///
/// let tiny = |alignment| AllocationInfo { size_in_bytes: alignment, alignment };
/// let mut packer = Packer::new();
/// packer.push(tiny(64 << 10))?;
/// assert_eq!(packer.push(tiny(4 << 20))?.offset, 4 << 20);
/// packer.push(tiny(64 << 10))?;
/// assert_eq!(packer.finish().size_in_bytes, 12 << 20);
/// # Ok::<(), douze_types::AllocationError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Packer {
    end: u64,
    total: AllocationInfo,
}

impl Packer {
    /// An empty set, which has size 0 and alignment 1 (ALLOC-9).
    #[inline]
    pub const fn new() -> Self {
        Self { end: 0, total: AllocationInfo { size_in_bytes: 0, alignment: 1 } }
    }

    /// Places one more resource. After an error the set is as it was.
    #[inline]
    pub fn push(&mut self, info: AllocationInfo) -> Result<PlacedAllocation, AllocationError> {
        let AllocationInfo { size_in_bytes: size, alignment } = info;
        ensure!(alignment.is_power_of_two(), AllocationError::Alignment { alignment });

        let offset = AllocationInfo::rounded(self.end, alignment).size_in_bytes;
        let end = offset.saturating_add(size);
        let total = AllocationInfo::rounded(end, self.total.alignment.max(alignment));
        ensure!(
            total.size_in_bytes != u64::MAX,
            AllocationError::Overflow { end: self.end, size, alignment }
        );
        *self = Self { end, total };
        Ok(PlacedAllocation { offset, alignment, size_in_bytes: size })
    }

    /// The size and alignment of the whole set.
    #[inline]
    pub const fn finish(&self) -> AllocationInfo {
        self.total
    }
}

impl Default for Packer {
    fn default() -> Self {
        Self::new()
    }
}
