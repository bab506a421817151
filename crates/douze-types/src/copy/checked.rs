//! A copy that breaks no rule, measured in blocks so that both ends agree on its size.

use super::Position;
use crate::{Extent, Format, Subresource};

/// A box of blocks in one subresource.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TextureEnd {
    /// The subresource; the first of them if the copy spans array slices.
    pub subresource: Subresource,
    /// The format of the whole texture.
    pub format: Format,
    /// The box's first corner, in blocks.
    pub first_block: Position,
    /// The size of the whole subresource, in blocks.
    pub mip_blocks: Extent,
}

impl TextureEnd {
    /// The width and the height of a block of its plane, in texels.
    #[inline]
    pub const fn block_size(&self) -> [u32; 2] {
        match self.format.is_planar_video() {
            true => [1, 1],
            false => [self.format.block_width(), self.format.block_height()],
        }
    }
}

/// Rows of blocks in a buffer, or in the caller's memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BufferEnd {
    /// Where the first block starts.
    pub offset: u64,
    /// The bytes from one row of blocks to the next.
    pub row_pitch: u64,
    /// The bytes from one depth slice to the next.
    pub slice_pitch: u64,
}

impl BufferEnd {
    /// Where the given row of the given depth slice starts.
    pub const fn row_offset(&self, row: u32, slice: u32) -> u64 {
        self.offset + row as u64 * self.row_pitch + slice as u64 * self.slice_pitch
    }
}

/// What a [`CheckedCopy`] reads or writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CopyEnd {
    /// Part of a texture.
    Texture(TextureEnd),
    /// Part of a buffer.
    Buffer(BufferEnd),
}

impl CopyEnd {
    /// This end, moved on by some blocks of `block_bytes` each and by some array slices.
    #[inline]
    pub(super) fn advanced(mut self, blocks: Position, block_bytes: u32, slices: u32) -> Self {
        match &mut self {
            Self::Texture(end) => {
                let Position { x, y, z } = end.first_block;
                end.first_block = Position::new(x + blocks.x, y + blocks.y, z + blocks.z);
                end.subresource.slice += slices;
            }
            Self::Buffer(end) => {
                let within_row = u64::from(blocks.x) * u64::from(block_bytes);
                end.offset = end.row_offset(blocks.y, blocks.z) + within_row;
            }
        }
        self
    }
}

/// A copy of at least one block that lies inside both of its ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CheckedCopy {
    /// What is read.
    pub src: CopyEnd,
    /// What is written.
    pub dst: CopyEnd,
    /// The size of the box, in blocks. An uncompressed texel is a block.
    pub blocks: Extent,
    /// The bytes in a block.
    pub block_bytes: u32,
    /// How many consecutive array slices are copied alike; 1 unless both ends are textures.
    pub array_slices: u32,
    /// Whether the same command copies every other plane alike.
    pub with_all_planes: bool,
}

impl CheckedCopy {
    /// The bytes in one row of blocks.
    pub const fn row_size(&self) -> u64 {
        self.blocks.width as u64 * self.block_bytes as u64
    }

    /// The bytes that move for each array slice and sample.
    pub const fn packed_size(&self) -> u64 {
        self.row_size() * self.blocks.height as u64 * self.blocks.depth as u64
    }

    /// Where the blocks lie when packed without padding from `offset` on.
    pub const fn packed_at(&self, offset: u64) -> BufferEnd {
        let row_pitch = self.row_size();
        BufferEnd { offset, row_pitch, slice_pitch: row_pitch * self.blocks.height as u64 }
    }

    /// The bytes of `end` from its first block to its last, with the padding between.
    pub const fn span(&self, end: &BufferEnd) -> std::ops::Range<u64> {
        end.offset..end.row_offset(self.blocks.height - 1, self.blocks.depth - 1) + self.row_size()
    }

    /// Whether `end` has no padding between its rows or slices.
    pub const fn is_packed(&self, end: &BufferEnd) -> bool {
        self.span(end).end - end.offset == self.packed_size()
    }

    /// The stretches of bytes to move between two buffer ends, as (source offset, destination
    /// offset, size): one for each row, or a single one if neither end has padding.
    pub fn runs(
        &self,
        src: BufferEnd,
        dst: BufferEnd,
    ) -> impl Iterator<Item = (u64, u64, u64)> + use<> {
        let (rows, slices, size) = if self.is_packed(&src) && self.is_packed(&dst) {
            (1, 1, self.packed_size())
        } else {
            (self.blocks.height, self.blocks.depth, self.row_size())
        };
        let run = move |row, slice| (src.row_offset(row, slice), dst.row_offset(row, slice), size);
        (0..slices).flat_map(move |slice| (0..rows).map(move |row| run(row, slice)))
    }

    /// Whether it writes every texel of some subresources, which is what initialises a target.
    #[inline]
    pub fn fills_destination(&self) -> bool {
        matches!(self.dst, CopyEnd::Texture(end) if end.mip_blocks == self.blocks)
    }

    /// Whether both ends are in one subresource, given that they are in one resource.
    pub fn stays_in_subresource(&self) -> bool {
        match (self.src, self.dst) {
            (CopyEnd::Texture(src), CopyEnd::Texture(dst)) => src.subresource == dst.subresource,
            _ => true,
        }
    }

    /// Whether it writes blocks that it reads, given that both ends are in one resource. Rows of a
    /// buffer that interleave do not count, since they are always copied through other memory.
    pub fn overlaps_itself(&self) -> bool {
        let Extent { width, height, depth } = self.blocks;
        match (self.src, self.dst) {
            (CopyEnd::Texture(src), CopyEnd::Texture(dst)) => {
                let (a, b) = (src.first_block, dst.first_block);
                self.stays_in_subresource()
                    && a.x.abs_diff(b.x) < width
                    && a.y.abs_diff(b.y) < height
                    && a.z.abs_diff(b.z) < depth
            }
            (CopyEnd::Buffer(src), CopyEnd::Buffer(dst)) => {
                src.offset.abs_diff(dst.offset) < self.row_size()
            }
            _ => false,
        }
    }

    /// The same copy in the other direction.
    pub const fn reversed(self) -> Self {
        Self { src: self.dst, dst: self.src, ..self }
    }

    /// Splits the copy into copies of one array slice and at most `max_bytes`, in memory order.
    /// A row is never split, however long.
    pub fn pieces(self, max_bytes: u64) -> impl Iterator<Item = Self> {
        let Extent { width, height, depth } = self.blocks;
        let max_rows = u32::try_from(max_bytes / self.row_size()).unwrap_or(u32::MAX).max(1);
        let (rows, slices) = (max_rows.min(height), (max_rows / height).max(1));
        let piece = move |array_slice, z, y| {
            let advance =
                |end: CopyEnd| end.advanced(Position::new(0, y, z), self.block_bytes, array_slice);
            let blocks = Extent::new(width, rows.min(height - y), slices.min(depth - z));
            Self { src: advance(self.src), dst: advance(self.dst), blocks, array_slices: 1, ..self }
        };
        (0..self.array_slices).flat_map(move |array_slice| {
            (0..depth).step_by(slices as usize).flat_map(move |z| {
                (0..height).step_by(rows as usize).map(move |y| piece(array_slice, z, y))
            })
        })
    }
}
