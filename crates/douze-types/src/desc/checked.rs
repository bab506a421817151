//! A description that has passed every rule.

use crate::{Extent, HeapCategory, ResourceDesc};

/// A valid [`ResourceDesc`] with its mip count and alignment resolved. Only
/// [`ResourceDesc::check`] makes one, so nothing that takes it checks it again.
///
/// With tight alignment the driver decides, so `alignment` stays 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CheckedDesc(pub(super) ResourceDesc);

impl std::ops::Deref for CheckedDesc {
    type Target = ResourceDesc;

    #[inline]
    fn deref(&self) -> &ResourceDesc {
        &self.0
    }
}

impl CheckedDesc {
    /// The number of mips.
    #[inline]
    pub const fn mip_count(&self) -> u32 {
        self.0.mip_levels as u32
    }

    /// The size of a texture's mip in texels, not rounded up to whole blocks (DESC-18).
    #[inline]
    pub fn mip_extent(&self, mip: u32) -> Extent {
        let shrink = |size: u32| size.checked_shr(mip).unwrap_or(0).max(1);
        let width = u32::try_from(self.width).unwrap_or(u32::MAX);
        Extent::new(shrink(width), shrink(self.height), shrink(self.depth()))
    }

    /// The size of one plane of a mip, in that plane's own texels. Video has less chroma than luma.
    #[inline]
    pub fn plane_extent(&self, mip: u32, plane: u32) -> Extent {
        let (size, format) = (self.mip_extent(mip), self.format);
        if plane == 0 || !format.is_planar_video() {
            return size;
        }
        Extent::new(size.width / format.block_width(), size.height / format.block_height(), 1)
    }

    /// Which of the three kinds of heap content this is (HEAP-4).
    #[inline]
    pub const fn category(&self) -> HeapCategory {
        if self.0.is_buffer() {
            HeapCategory::Buffers
        } else if self.0.is_target() {
            HeapCategory::Targets
        } else {
            HeapCategory::OtherTextures
        }
    }
}
