//! One end of a copy, with the rules that concern it alone.

use super::formats::Block;
use super::{BufferEnd, CopyEnd, CopyError, CopyPart, CopySide, Position, TextureEnd};
use crate::{
    CheckedDesc, Extent, FOOTPRINT_ALIGNMENT, Format, PlacedFootprint, Profile,
    ROW_PITCH_ALIGNMENT, Subresource, SubresourceFootprint, TexelBox,
};

/// A subresource or a footprint: a grid of blocks from which a box can be taken.
pub(super) struct Surface {
    pub side: CopySide,
    pub index: u32,
    /// The format of the plane, not of the whole texture.
    pub format: Format,
    pub block: Block,
    pub blocks: Extent,
    pub samples: u32,
    origin: CopyEnd,
}

impl Surface {
    #[inline(always)]
    pub fn new(
        side: CopySide,
        desc: &CheckedDesc,
        part: &CopyPart,
        profile: &Profile,
    ) -> Result<Self, CopyError> {
        match *part {
            CopyPart::Subresource(0) if desc.is_buffer() => {
                let bytes = Extent::new(u32::try_from(desc.width).unwrap_or(u32::MAX), 1, 1);
                Ok(Self::in_buffer(side, Format::Unknown, bytes, 0, desc.width))
            }
            CopyPart::Subresource(index) => Self::in_texture(side, desc, index),
            CopyPart::Footprint(_) if !desc.is_buffer() => {
                Err(CopyError::FootprintInTexture { side })
            }
            CopyPart::Footprint(placed) => Self::footprint(side, desc.width, &placed, profile),
        }
    }

    #[inline]
    pub fn in_texture(side: CopySide, desc: &CheckedDesc, index: u32) -> Result<Self, CopyError> {
        let missing =
            |_| CopyError::NoSuchSubresource { side, index, count: desc.subresource_count() };
        let subresource = desc.subresource(index).map_err(missing)?;
        if desc.format.is_feedback() {
            return Err(CopyError::FeedbackRegion { side });
        }
        let (end, format) = whole_subresource(desc, subresource);
        let samples = desc.sample_desc.count;
        Ok(Self {
            side,
            index,
            format,
            block: Block::of(format),
            blocks: end.mip_blocks,
            samples,
            origin: CopyEnd::Texture(end),
        })
    }

    #[inline]
    fn in_buffer(
        side: CopySide,
        format: Format,
        size: Extent,
        offset: u64,
        row_pitch: u64,
    ) -> Self {
        let block = Block::of(format);
        let blocks = block.cover(size);
        let slice_pitch = row_pitch * u64::from(blocks.height);
        let origin = CopyEnd::Buffer(BufferEnd { offset, row_pitch, slice_pitch });
        Self { side, index: 0, format, block, blocks, samples: 1, origin }
    }

    #[inline]
    pub fn footprint(
        side: CopySide,
        buffer_size: u64,
        placed: &PlacedFootprint,
        profile: &Profile,
    ) -> Result<Self, CopyError> {
        let SubresourceFootprint { format, width, height, depth, row_pitch } = placed.footprint;
        let (size, offset) = (Extent::new(width, height, depth), placed.offset);
        if format.plane_count() > 1 {
            return Err(CopyError::PlanarFootprint { side, format });
        }
        if TexelBox::whole(size).is_empty() {
            return Err(CopyError::EmptyFootprint { side, size });
        }
        let surface = Self::in_buffer(side, format, size, offset, row_pitch.into());
        let Self { block, blocks, .. } = surface;
        if !block.starts_at(width, height) {
            return Err(CopyError::FootprintOffGrid { side, size, format });
        }

        // The usual alignments stay legal for 12-byte texels, although 12 does not divide them.
        let misaligned = |value: u64, usual: u32| {
            let multiple = if profile.unrestricted_copy_pitch { block.bytes } else { usual };
            let aligned =
                value.is_multiple_of(usual.into()) || value.is_multiple_of(multiple.into());
            (!aligned).then_some(multiple)
        };
        if let Some(multiple) = misaligned(offset, FOOTPRINT_ALIGNMENT as u32) {
            return Err(CopyError::FootprintOffset { side, offset, multiple });
        }
        if let Some(multiple) = misaligned(row_pitch.into(), ROW_PITCH_ALIGNMENT) {
            return Err(CopyError::RowPitchAlignment { side, row_pitch, multiple });
        }

        let rows = u64::from(blocks.height) * u64::from(blocks.depth);
        let bytes = surface.rows_size(side, blocks.width, rows, row_pitch.into())?;
        if u128::from(offset) + bytes > u128::from(buffer_size) {
            return Err(CopyError::FootprintOutside { side, offset, bytes, size: buffer_size });
        }
        Ok(surface)
    }

    /// The bytes that `rows` rows of `width` blocks span in `side`; the last is not padded.
    #[inline]
    pub fn rows_size(
        &self,
        side: CopySide,
        width: u32,
        rows: u64,
        row_pitch: u64,
    ) -> Result<u128, CopyError> {
        let row_size = u64::from(width) * u64::from(self.block.bytes);
        if row_pitch < row_size {
            return Err(CopyError::RowPitchTooSmall { side, row_pitch, row_size });
        }
        Ok(u128::from(rows - 1) * u128::from(row_pitch) + u128::from(row_size))
    }

    /// The size in texels, rounded up to whole blocks (FOOT-2).
    pub fn size(&self) -> Extent {
        self.block.texels(self.blocks)
    }

    /// The first block of `area` and its size in blocks.
    #[inline]
    pub fn select(&self, area: Option<TexelBox>) -> Result<(Position, Extent), CopyError> {
        let Some(area) = area else { return Ok((Position::ORIGIN, self.blocks)) };
        let TexelBox { left, top, front, right, bottom, back } = area;
        let size = self.size();
        if left.max(right) > size.width
            || top.max(bottom) > size.height
            || front.max(back) > size.depth
        {
            return Err(CopyError::BoxOutside { side: self.side, area, size });
        }
        if !(self.block.starts_at(left, top) && self.block.starts_at(right, bottom)) {
            return Err(CopyError::BoxOffGrid { area, format: self.format });
        }
        Ok((self.block_at(Position::new(left, top, front)), self.block.cover(area.extent())))
    }

    /// The block at `position`, if `blocks` fit from there on.
    #[inline]
    pub fn place(&self, position: Position, blocks: Extent) -> Result<Position, CopyError> {
        if !self.block.starts_at(position.x, position.y) {
            return Err(CopyError::PositionOffGrid { position, format: self.format });
        }
        let first = self.block_at(position);
        let fits =
            |first: u32, count, size| first.checked_add(count).is_some_and(|end| end <= size);
        if fits(first.x, blocks.width, self.blocks.width)
            && fits(first.y, blocks.height, self.blocks.height)
            && fits(first.z, blocks.depth, self.blocks.depth)
        {
            return Ok(first);
        }
        Err(CopyError::DoesNotFit {
            extent: self.block.texels(blocks),
            position,
            size: self.size(),
        })
    }

    pub fn block_at(&self, texel: Position) -> Position {
        Position::new(texel.x / self.block.width, texel.y / self.block.height, texel.z)
    }

    #[inline]
    pub fn end_at(&self, first_block: Position) -> CopyEnd {
        self.origin.advanced(first_block, self.block.bytes, 0)
    }
}

/// All of a subresource as the end of a copy, and the format of its plane.
#[inline]
pub(super) fn whole_subresource(
    desc: &CheckedDesc,
    subresource: Subresource,
) -> (TextureEnd, Format) {
    let format = desc.format.plane_format(subresource.plane);
    let mip_blocks = Block::of(format).cover(desc.plane_extent(subresource.mip, subresource.plane));
    let end =
        TextureEnd { subresource, format: desc.format, first_block: Position::ORIGIN, mip_blocks };
    (end, format)
}
