//! The rules of `CopyTextureRegion`.

use super::formats::check_compatible;
use super::surface::Surface;
use super::{CheckedCopy, CopyError, CopySide};
use crate::{CheckedDesc, Extent, PlacedFootprint, Profile, TexelBox};

/// A place in a subresource or footprint.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// The column.
    pub x: u32,
    /// The row; 0 in a 1D texture.
    pub y: u32,
    /// The depth slice; 0 in a 1D or 2D texture.
    pub z: u32,
}

impl Position {
    /// The first texel.
    pub const ORIGIN: Self = Self::new(0, 0, 0);

    /// The place (`x`, `y`, `z`).
    pub const fn new(x: u32, y: u32, z: u32) -> Self {
        Self { x, y, z }
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.z)
    }
}

/// The part of a resource that a region copy reads or writes.
#[doc(alias = "D3D12_TEXTURE_COPY_TYPE")]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CopyPart {
    /// The subresource with this index. A buffer's only one is a row of bytes.
    Subresource(u32),
    /// Texels laid out in a buffer.
    Footprint(PlacedFootprint),
}

/// The arguments of `CopyTextureRegion`, apart from the two resources.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RegionCopy {
    /// What is written.
    pub dst: CopyPart,
    /// The texel of `dst` at which the box's first corner lands.
    pub position: Position,
    /// What is read.
    pub src: CopyPart,
    /// The texels of `src` to copy; `None` for all.
    pub src_box: Option<TexelBox>,
}

impl RegionCopy {
    /// Checks COPY-1 to COPY-5, where `same_resource` says that `dst` and `src` describe one
    /// resource. An empty box is legal, and gives `None`.
    #[inline]
    pub fn check(
        &self,
        dst: &CheckedDesc,
        src: &CheckedDesc,
        same_resource: bool,
        profile: &Profile,
    ) -> Result<Option<CheckedCopy>, CopyError> {
        let src = Surface::new(CopySide::Source, src, &self.src, profile)?;
        let dst = Surface::new(CopySide::Destination, dst, &self.dst, profile)?;
        check_compatible(src.format, dst.format)?;
        if src.samples != dst.samples {
            return Err(CopyError::SampleCountsDiffer { src: src.samples, dst: dst.samples });
        }
        if self.src_box.is_some_and(|area| area.is_empty()) {
            return Ok(None);
        }
        let (src_first, blocks) = src.select(self.src_box)?;
        let dst_first = dst.place(self.position, blocks)?;
        let copy = join((&dst, dst_first), (&src, src_first), blocks);
        if same_resource && copy.overlaps_itself() {
            return Err(CopyError::SameSubresource { index: src.index });
        }
        Ok(Some(copy))
    }
}

/// The copy of `blocks` between two surfaces that hold them from these first blocks.
#[inline]
pub(super) fn join(
    (dst, dst_first): (&Surface, Position),
    (src, src_first): (&Surface, Position),
    blocks: Extent,
) -> CheckedCopy {
    CheckedCopy {
        src: src.end_at(src_first),
        dst: dst.end_at(dst_first),
        blocks,
        block_bytes: src.block.bytes,
        array_slices: 1,
        with_all_planes: false,
    }
}
