//! The geometry of `CopyTiles` (TILE-13).

use crate::{
    CheckedDesc, Extent, ResourceTiling, TILE_BYTES, TexelBox, TileError, TilePlace, TileRegion,
    TileRuns,
};

d3d12_flags! {
    /// The direction of a tile copy.
    #[doc(alias = "D3D12_TILE_COPY_FLAGS")]
    pub struct TileCopyFlags, prefix "D3D12_TILE_COPY_FLAG_", empty NONE {
        /// A promise that the GPU is not using the destination. It changes nothing.
        const NO_HAZARD = 0x1;
        /// Copy from the buffer to the tiles.
        const LINEAR_BUFFER_TO_SWIZZLED_TILED_RESOURCE = 0x2;
        /// Copy from the tiles to the buffer.
        const SWIZZLED_TILED_RESOURCE_TO_LINEAR_BUFFER = 0x4;
    }
}

impl TileCopyFlags {
    /// Short for [`Self::LINEAR_BUFFER_TO_SWIZZLED_TILED_RESOURCE`].
    pub const TO_TILES: Self = Self::LINEAR_BUFFER_TO_SWIZZLED_TILED_RESOURCE;
    /// Short for [`Self::SWIZZLED_TILED_RESOURCE_TO_LINEAR_BUFFER`].
    pub const TO_BUFFER: Self = Self::SWIZZLED_TILED_RESOURCE_TO_LINEAR_BUFFER;
}

/// One tile of a texture and its place in the linear buffer. There it is laid out at the full tile
/// shape, even where the texture's edge cuts `texels` short.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TextureTile {
    /// Where the tile starts in the buffer.
    pub buffer_offset: u64,
    /// The mip.
    pub mip: u32,
    /// The array slice.
    pub slice: u32,
    /// The texels that the tile holds.
    pub texels: TexelBox,
}

/// A checked `CopyTiles` call.
#[derive(Debug, Clone)]
pub struct TileCopy<'a> {
    /// Whether the data moves from the buffer to the tiles.
    pub to_tiles: bool,
    /// The bytes of the linear buffer that the tiles take.
    pub buffer_range: std::ops::Range<u64>,
    tiling: &'a ResourceTiling,
    runs: TileRuns,
}

impl ResourceTiling {
    /// Checks a copy between `region` and `buffer` from `offset` on.
    pub fn check_copy(
        &self,
        region: TileRegion,
        buffer: &CheckedDesc,
        offset: u64,
        flags: TileCopyFlags,
    ) -> Result<TileCopy<'_>, TileError> {
        let to_tiles = match flags - TileCopyFlags::NO_HAZARD {
            TileCopyFlags::TO_TILES => true,
            TileCopyFlags::TO_BUFFER => false,
            _ => return Err(TileError::CopyDirection { flags }),
        };
        if !buffer.is_buffer() {
            return Err(TileError::CopyNeedsBuffer);
        }
        let runs = self.runs(region)?;
        if let Some(tile) = runs.clone().find_map(|run| self.first_packed_tile(run)) {
            return Err(TileError::CopyOfPackedMips { tile });
        }
        let bytes = region.size.tile_count() * TILE_BYTES;
        let end = offset.checked_add(bytes).filter(|end| *end <= buffer.width);
        let end =
            end.ok_or(TileError::CopyOutsideBuffer { offset, bytes, buffer_size: buffer.width })?;
        Ok(TileCopy { to_tiles, buffer_range: offset..end, tiling: self, runs })
    }

    fn first_packed_tile(&self, run: std::ops::Range<u32>) -> Option<u32> {
        let packed = self.packed_mips();
        let slice_start = run.start - run.start % self.tiles_per_slice();
        let tile = run.start.max(slice_start + packed.start_tile);
        (packed.tiles > 0 && tile < run.end).then_some(tile)
    }
}

impl TileCopy<'_> {
    /// The bytes of a reserved buffer that are copied, to or from the start of `buffer_range`.
    /// They stop at the buffer's width, which may cut its last tile short.
    pub fn reserved_bytes(&self) -> std::ops::Range<u64> {
        let byte = |tile: u32| (u64::from(tile) * TILE_BYTES).min(self.tiling.desc().width);
        // A buffer is one row of tiles, so any region of it is one run.
        self.runs.clone().next().map_or(0..0, |run| byte(run.start)..byte(run.end))
    }

    /// The tiles of a reserved texture that are copied, in the buffer's order.
    pub fn texture_tiles(&self) -> impl Iterator<Item = TextureTile> {
        let offsets = self.buffer_range.clone().step_by(TILE_BYTES as usize);
        self.runs.clone().flatten().zip(offsets).filter_map(|(tile, buffer_offset)| {
            let TilePlace::Standard { mip, slice, position, .. } = self.tiling.locate(tile)? else {
                return None;
            };
            let texels = self.tiling.texels(mip, position, Extent::new(1, 1, 1));
            Some(TextureTile { buffer_offset, mip, slice, texels })
        })
    }
}
