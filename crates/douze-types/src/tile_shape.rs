//! The standard tile shapes, which size both reserved textures and small ones.

use crate::{Extent, Format, FormatKind, ResourceDimension};

/// The shapes of one tile size, in blocks, for blocks of 1, 2, 4, 8 and 16 bytes (ALIGN-6).
struct Shapes {
    bytes: u32,
    flat: [(u32, u32); 5],
    volume: [(u32, u32, u32); 5],
}

const SMALL: Shapes = Shapes {
    bytes: 4096,
    flat: [(64, 64), (64, 32), (32, 32), (32, 16), (16, 16)],
    volume: [(16, 16, 16), (16, 16, 8), (16, 8, 8), (8, 8, 8), (8, 8, 4)],
};

const STANDARD: Shapes = Shapes {
    bytes: 65536,
    flat: [(256, 256), (256, 128), (128, 128), (128, 64), (64, 64)],
    volume: [(64, 32, 32), (32, 32, 32), (32, 32, 16), (32, 16, 16), (16, 16, 16)],
};

/// What a tile's width and height are divided by at each sample count (ALIGN-7).
const SAMPLE_DIVISORS: [(u32, (u32, u32)); 5] =
    [(1, (1, 1)), (2, (2, 1)), (4, (2, 2)), (8, (4, 2)), (16, (4, 4))];

/// The texels in a 64 KiB tile (TILE-4); for a buffer, its bytes. `None` where D3D12 defines no
/// shape, as for 32 samples. Having a shape does not make a format tileable.
#[doc(alias = "D3D12_TILE_SHAPE")]
pub fn standard_tile_shape(
    dimension: ResourceDimension,
    format: Format,
    samples: u32,
) -> Option<Extent> {
    if dimension == ResourceDimension::Buffer {
        return Some(Extent::new(STANDARD.bytes, 1, 1));
    }
    let (_, (x, y)) = SAMPLE_DIVISORS.into_iter().find(|&(count, _)| count == samples)?;
    let tile = STANDARD.shape(dimension, format)?;
    (samples == 1 || dimension == ResourceDimension::Texture2d)
        .then(|| Extent::new(tile.width / x, tile.height / y, tile.depth))
}

impl Format {
    /// The sample counts, ORed together, with which D3D12 can tile this format (TILE-3).
    pub const fn tileable_sample_counts(self) -> u32 {
        match self.is_tileable() {
            true if self.block_bytes() < 16 => 1 | 4,
            true => 1,
            false => 0,
        }
    }
}

/// The texels in a 4 KiB tile of a single-sampled texture.
pub(crate) fn small_tile_shape(dimension: ResourceDimension, format: Format) -> Option<Extent> {
    SMALL.shape(dimension, format)
}

impl Shapes {
    fn shape(&self, dimension: ResourceDimension, format: Format) -> Option<Extent> {
        let (bytes, block_width, block_height) = match format.kind() {
            FormatKind::Unknown => return None,
            // D3D12 publishes no shape for these. Counting chroma as a second luma plane keeps
            // the estimate near their size.
            FormatKind::VideoPlanar | FormatKind::VideoOpaque => (2 * format.block_bytes(), 1, 1),
            _ => (format.block_bytes(), format.block_width(), format.block_height()),
        };
        // Rounding up gives 96-bit formats the 128-bit shapes.
        let row = bytes.next_power_of_two().ilog2() as usize;
        let (width, height, depth) = match dimension {
            ResourceDimension::Texture1d if block_height == 1 => (self.bytes / bytes, 1, 1),
            ResourceDimension::Texture2d => (self.flat[row].0, self.flat[row].1, 1),
            ResourceDimension::Texture3d => self.volume[row],
            _ => return None,
        };
        Some(Extent::new(width * block_width, height * block_height, depth))
    }
}
