//! Stands in for a texture on disk: BC1 blocks of a patchwork of fields, made on demand.

use std::ops::Range;

use douze::{
    CommandQueue, Extent, Resource, ResourceStates, ResourceTiling, Result, TileCoordinate,
    Uploader,
};

/// The texels along each side of a block.
const BLOCK: u32 = 4;

const CROPS: [[u32; 3]; 4] = [[70, 130, 50], [190, 160, 70], [120, 90, 60], [60, 110, 130]];
/// log2 of the sides of a farm, a field and a plant, in texels of mip 0.
const SCALES: [u32; 3] = [9, 6, 3];

/// One tile, as `copy_tiles` takes it.
pub fn tile(
    tiling: &ResourceTiling,
    TileCoordinate { x, y, subresource: mip, .. }: TileCoordinate,
) -> Vec<u8> {
    let Extent { width, height, .. } = tiling.tile_shape();
    blocks(mip, x * width..(x + 1) * width, y * height..(y + 1) * height)
}

/// Uploads every mip of `texture` from `first` on.
pub fn upload_mips(
    uploader: &mut Uploader<CommandQueue>,
    texture: &Resource,
    first: u32,
) -> Result<()> {
    (first..texture.desc().mip_count()).try_for_each(|mip| {
        let Extent { width, height, .. } = texture.desc().mip_extent(mip);
        let bytes = blocks(mip, 0..width, 0..height);
        uploader.upload_subresource(texture, mip, ResourceStates::COMMON, &bytes)
    })
}

/// The blocks that cover some columns and rows of texels of `mip`.
fn blocks(mip: u32, columns: Range<u32>, rows: Range<u32>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for y in rows.step_by(BLOCK as usize) {
        for x in columns.clone().step_by(BLOCK as usize) {
            bytes.extend_from_slice(&block(mip, x << mip, y << mip).to_le_bytes());
        }
    }
    bytes
}

/// The block of `mip` whose corner is texel (`x`, `y`) of mip 0.
fn block(mip: u32, x: u32, y: u32) -> u64 {
    let [farm, field, plant] = SCALES;
    let shade = |scale: u32| {
        if BLOCK << mip <= 1 << scale { hash(x >> scale, y >> scale) % 32 } else { 16 }
    };
    let [red, green, blue] = CROPS[hash(x >> farm, y >> farm) as usize % CROPS.len()];
    let rgb565 = |light: u32| {
        u64::from(
            ((red * light) >> 11 << 11) | ((green * light) >> 10 << 5) | ((blue * light) >> 11),
        )
    };
    let light = 200 + 3 * shade(field) + shade(plant);

    // Each texel has two bits: 0 is the lit colour, 2 is a little darker and 1 is a hedge.
    let mut texels = hash(x + mip, y) & 0xAAAA_AAAA;
    let is_hedge = |at: u32| BLOCK << mip < 1 << field && at.is_multiple_of(1 << field);
    if is_hedge(x) {
        texels = (texels & !0x0303_0303) | 0x0101_0101;
    }
    if is_hedge(y) {
        texels = (texels & !0xFF) | 0x55;
    }
    rgb565(light) | (rgb565(light * 2 / 3) << 16) | (u64::from(texels) << 32)
}

fn hash(x: u32, y: u32) -> u32 {
    let mixed = x.wrapping_mul(0x9E37_79B1) ^ y.wrapping_mul(0x85EB_CA77);
    (mixed ^ (mixed >> 15)).wrapping_mul(0xC2B2_AE3D).rotate_left(13)
}
