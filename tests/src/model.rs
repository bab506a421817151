//! What resources should hold, worked out on the CPU with none of the library's copy logic.

use douze::{CheckedDesc, Format, PlacedFootprint, Position, ResourceFlags, TexelBox};

use crate::pattern;

/// Where rows of blocks lie in some bytes.
#[derive(Debug, Clone, Copy)]
pub struct Rows {
    /// The first block.
    pub offset: usize,
    /// From one row to the next.
    pub row_pitch: usize,
    /// From one depth slice to the next.
    pub slice_pitch: usize,
    /// The bytes in a block.
    pub block_bytes: usize,
}

impl Rows {
    /// The rows of a footprint.
    pub fn of(placed: &PlacedFootprint) -> Self {
        let (format, row_pitch) = (placed.footprint.format, placed.footprint.row_pitch as usize);
        Self {
            offset: placed.offset as usize,
            row_pitch,
            slice_pitch: row_pitch * (placed.footprint.height / format.block_height()) as usize,
            block_bytes: format.block_bytes() as usize,
        }
    }

    /// The same rows, from the block (`x`, `y`, `z`) on.
    #[must_use]
    pub fn at(self, block: [u32; 3]) -> Self {
        let [x, y, z] = block.map(|value| value as usize);
        let offset = self.offset + x * self.block_bytes + y * self.row_pitch + z * self.slice_pitch;
        Self { offset, ..self }
    }
}

/// Copies a box of `blocks` from one set of rows to another.
pub fn copy_rows(
    (to, to_rows): (&mut [u8], Rows),
    (from, from_rows): (&[u8], Rows),
    blocks: [u32; 3],
) {
    let size = blocks[0] as usize * from_rows.block_bytes;
    for z in 0..blocks[2] {
        for y in 0..blocks[1] {
            let row = &from[from_rows.at([0, y, z]).offset..][..size];
            to[to_rows.at([0, y, z]).offset..][..size].copy_from_slice(row);
        }
    }
}

/// One subresource.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grid {
    /// The format in which it is copied.
    pub format: Format,
    /// Its size in blocks.
    pub blocks: [u32; 3],
    /// Its blocks, without padding.
    pub bytes: Vec<u8>,
    kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    AnyBits,
    Depth24,
    DepthFloat,
}

impl Grid {
    /// Every subresource of a texture, in index order, as zeros.
    pub fn all(desc: &CheckedDesc) -> Vec<Self> {
        let is_depth = desc.format.is_depth()
            || desc.format.has_stencil()
            || desc.flags.contains(ResourceFlags::ALLOW_DEPTH_STENCIL);
        let grid = |subresource: douze::Subresource| {
            let (format, size) = (
                desc.format.plane_format(subresource.plane),
                desc.plane_extent(subresource.mip, subresource.plane),
            );
            let blocks = [
                size.width.div_ceil(format.block_width()),
                size.height.div_ceil(format.block_height()),
                size.depth,
            ];
            let kind = match format.block_bytes() {
                4 if desc.format.is_in_family_of(Format::R24G8Typeless) => Kind::Depth24,
                4 if is_depth => Kind::DepthFloat,
                _ => Kind::AnyBits,
            };
            let bytes = vec![0; (blocks.iter().product::<u32>() * format.block_bytes()) as usize];
            Self { format, blocks, bytes, kind }
        };
        desc.all_subresources().iter().map(grid).collect()
    }

    /// Like [`all`](Self::all), with texels that depend on `seed`.
    pub fn all_random(desc: &CheckedDesc, seed: u64) -> Vec<Self> {
        let mut grids = Self::all(desc);
        for (grid, index) in grids.iter_mut().zip(0..) {
            grid.bytes = pattern(seed << 16 | index, grid.bytes.len());
            grid.drop_padding();
            if grid.kind == Kind::DepthFloat {
                // Normal floats between 0 and 1.
                grid.top_bytes().for_each(|byte| *byte = 1 + *byte % 0x3e);
            }
        }
        grids
    }

    /// The bytes of `grids` as the upload and readback helpers lay them out.
    pub fn packed(grids: &[Self]) -> Vec<u8> {
        grids.iter().map(|grid| &grid.bytes[..]).collect::<Vec<_>>().concat()
    }

    /// Clears the top byte of 24-bit depth, which a texture does not keep.
    pub fn drop_padding(&mut self) {
        if self.kind == Kind::Depth24 {
            self.top_bytes().for_each(|byte| *byte = 0);
        }
    }

    fn top_bytes(&mut self) -> impl Iterator<Item = &mut u8> {
        self.bytes.iter_mut().skip(3).step_by(4)
    }

    /// Where its rows lie in `bytes`.
    pub fn rows(&self) -> Rows {
        let block_bytes = self.format.block_bytes() as usize;
        let row_pitch = self.blocks[0] as usize * block_bytes;
        Rows { offset: 0, row_pitch, slice_pitch: row_pitch * self.blocks[1] as usize, block_bytes }
    }

    /// The first texel of a block.
    pub fn position(&self, [x, y, z]: [u32; 3]) -> Position {
        Position::new(x * self.format.block_width(), y * self.format.block_height(), z)
    }

    /// The texels of `size` blocks from the block `first` on.
    pub fn texel_box(&self, first: [u32; 3], size: [u32; 3]) -> TexelBox {
        let (start, size) = (self.position(first), self.position(size));
        TexelBox::new(
            start.x..start.x + size.x,
            start.y..start.y + size.y,
            start.z..start.z + size.z,
        )
    }
}

/// A box that fits in two grids, in blocks.
#[derive(Debug, Clone, Copy)]
pub struct BoxCopy {
    /// Its first block in the source.
    pub from: [u32; 3],
    /// Its first block in the destination.
    pub to: [u32; 3],
    /// Its size.
    pub size: [u32; 3],
}

impl BoxCopy {
    /// The box from the origin to `size`, at both ends.
    pub fn whole(size: [u32; 3]) -> Self {
        Self { from: [0; 3], to: [0; 3], size }
    }

    /// Any box that fits in both sizes.
    pub fn random(random: &mut fastrand::Rng, destination: [u32; 3], source: [u32; 3]) -> Self {
        let size = [0, 1, 2].map(|axis| random.u32(1..=destination[axis].min(source[axis])));
        let mut corner =
            |room: [u32; 3]| [0, 1, 2].map(|axis| random.u32(0..=room[axis] - size[axis]));
        Self { from: corner(source), to: corner(destination), size }
    }

    /// Copies the box between two grids.
    pub fn apply(&self, destination: &mut Grid, source: &Grid) {
        let rows = destination.rows().at(self.to);
        copy_rows(
            (&mut destination.bytes, rows),
            (&source.bytes, source.rows().at(self.from)),
            self.size,
        );
        destination.drop_padding();
    }
}
