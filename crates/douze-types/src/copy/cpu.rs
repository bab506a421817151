//! The rules of copies between a texture and the caller's memory.

use super::surface::Surface;
use super::{BufferEnd, CheckedCopy, CopyEnd, CopyError, CopySide, Position};
use crate::{CheckedDesc, Extent, ResourceFlags, TexelBox};

/// How texels are spaced in the caller's memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pitches {
    /// The bytes from one row of blocks to the next. Ignored for a single row.
    pub row: u32,
    /// The bytes from one depth slice to the next. Ignored for a single slice.
    pub slice: u32,
}

impl CheckedDesc {
    /// Checks MAP-6 for `area` of a subresource and `memory_size` bytes of the caller's memory.
    /// The texture is the `side` end of the copy. An empty box is legal, and gives `None`.
    pub fn check_cpu_copy(
        &self,
        side: CopySide,
        subresource: u32,
        area: Option<TexelBox>,
        pitches: Pitches,
        memory_size: usize,
    ) -> Result<Option<CheckedCopy>, CopyError> {
        if self.flags.contains(ResourceFlags::ALLOW_DEPTH_STENCIL) {
            return Err(CopyError::DepthStencilOnCpu);
        }
        let surface = self.surface_for_cpu(side, subresource)?;
        let (first_block, blocks) = surface.select(area)?;
        if TexelBox::whole(blocks).is_empty() {
            return Ok(None);
        }
        let row_size = u64::from(blocks.width) * u64::from(surface.block.bytes);
        let row_pitch = if blocks.height > 1 { pitches.row.into() } else { row_size };
        let slice_size =
            surface.rows_size(side.other(), blocks.width, blocks.height.into(), row_pitch)?;
        let slice_pitch = u64::from(pitches.slice);
        if blocks.depth > 1 && u128::from(slice_pitch) < slice_size {
            return Err(CopyError::SlicePitchTooSmall { slice_pitch, slice_size });
        }
        let needed = u128::from(blocks.depth - 1) * u128::from(slice_pitch) + slice_size;
        if needed > memory_size as u128 {
            return Err(CopyError::MemoryTooSmall { needed, given: memory_size });
        }
        let memory = |_: &CheckedCopy| BufferEnd { offset: 0, row_pitch, slice_pitch };
        Ok(Some(with_memory(side, &surface, first_block, blocks, memory)))
    }

    /// The copy between all of a subresource and its blocks packed without padding from `offset`
    /// on. The texture is the `side` end of the copy.
    pub fn packed_copy(
        &self,
        side: CopySide,
        subresource: u32,
        offset: u64,
    ) -> Result<CheckedCopy, CopyError> {
        let surface = self.surface_for_cpu(side, subresource)?;
        Ok(with_memory(side, &surface, Position::ORIGIN, surface.blocks, |copy| {
            copy.packed_at(offset)
        }))
    }

    fn surface_for_cpu(&self, side: CopySide, subresource: u32) -> Result<Surface, CopyError> {
        if self.is_buffer() {
            return Err(CopyError::NotATexture);
        }
        let surface = Surface::in_texture(side, self, subresource)?;
        match (surface.samples, side) {
            (1, _) => Ok(surface),
            (src, CopySide::Source) => Err(CopyError::SampleCountsDiffer { src, dst: 1 }),
            (dst, CopySide::Destination) => Err(CopyError::SampleCountsDiffer { src: 1, dst }),
        }
    }
}

fn with_memory(
    side: CopySide,
    surface: &Surface,
    first_block: Position,
    blocks: Extent,
    memory: impl FnOnce(&CheckedCopy) -> BufferEnd,
) -> CheckedCopy {
    let (texture, block_bytes) = (surface.end_at(first_block), surface.block.bytes);
    let mut copy = CheckedCopy {
        src: texture,
        dst: texture,
        blocks,
        block_bytes,
        array_slices: 1,
        with_all_planes: false,
    };
    copy.dst = CopyEnd::Buffer(memory(&copy));
    if side == CopySide::Source { copy } else { copy.reversed() }
}
