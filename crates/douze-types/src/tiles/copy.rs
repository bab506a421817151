//! The geometry of `CopyTiles` (TILE-13).

use crate::{
    BufferEnd, CheckedCopy, CheckedDesc, CopyEnd, Extent, Position, ResourceTiling, Subresource,
    TILE_BYTES, TextureEnd, TileError, TilePlace, TileRegion, TileRuns,
};

d3d12_flags! {
    /// The direction of a tile copy.
    #[doc(alias = "D3D12_TILE_COPY_FLAGS")]
    pub struct TileCopyFlags, prefix "D3D12_TILE_COPY_FLAG_", empty NONE {
        /// A promise that the GPU is not using the destination. It changes nothing.
        const NO_HAZARD = 0x1;
        /// Copy from the buffer to the tiles.
        const LINEAR_BUFFER_TO_SWIZZLED_TILED_RESOURCE = 0x2;
        /// Copy from the tiles to the buffer, as a copy with neither direction does too.
        const SWIZZLED_TILED_RESOURCE_TO_LINEAR_BUFFER = 0x4;
    }
}

impl TileCopyFlags {
    /// Short for [`Self::LINEAR_BUFFER_TO_SWIZZLED_TILED_RESOURCE`].
    pub const TO_TILES: Self = Self::LINEAR_BUFFER_TO_SWIZZLED_TILED_RESOURCE;
    /// Short for [`Self::SWIZZLED_TILED_RESOURCE_TO_LINEAR_BUFFER`].
    pub const TO_BUFFER: Self = Self::SWIZZLED_TILED_RESOURCE_TO_LINEAR_BUFFER;
}

/// A checked `CopyTiles` call.
#[derive(Debug, Clone)]
pub struct TileCopy<'a> {
    to_tiles: bool,
    /// The bytes of the linear buffer that the tiles take.
    buffer_range: std::ops::Range<u64>,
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
            TileCopyFlags::TO_BUFFER | TileCopyFlags::NONE => false,
            _ => return Err(TileError::CopyDirection { flags }),
        };
        if !buffer.is_buffer() {
            return Err(TileError::CopyNeedsBuffer);
        }
        if self.desc().is_multisampled() {
            return Err(TileError::CopyOfSamples { samples: self.desc().sample_desc.count });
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
    /// The bytes of a reserved buffer that are copied. They stop at its width, which may cut
    /// its last tile short.
    pub fn reserved_bytes(&self) -> std::ops::Range<u64> {
        let byte = |tile: u32| (u64::from(tile) * TILE_BYTES).min(self.tiling.desc().width);
        // A buffer is one row of tiles, so any region of it is one run.
        self.runs.clone().next().map_or(0..0, |run| byte(run.start)..byte(run.end))
    }

    /// Turns the (reserved, linear) sides into the (destination, source).
    pub fn arrange<T>(&self, reserved: T, linear: T) -> (T, T) {
        if self.to_tiles { (reserved, linear) } else { (linear, reserved) }
    }

    /// A copy for each tile of a reserved texture. In the buffer a tile has its full shape, even
    /// where the texture's edge cuts it short.
    pub fn texture_tiles(&self) -> impl Iterator<Item = CheckedCopy> {
        let (desc, format) = (self.tiling.desc(), self.tiling.desc().format);
        let (block_width, block_height) = (format.block_width(), format.block_height());
        let blocks = move |Extent { width, height, depth }| {
            Extent::new(width.div_ceil(block_width), height.div_ceil(block_height), depth)
        };
        let (shape, block_bytes) = (blocks(self.tiling.tile_shape()), format.block_bytes());
        let row_pitch = u64::from(shape.width * block_bytes);
        let slice_pitch = row_pitch * u64::from(shape.height);

        let offsets = self.buffer_range.clone().step_by(TILE_BYTES as usize);
        self.runs.clone().flatten().zip(offsets).filter_map(move |(tile, offset)| {
            let TilePlace::Standard { mip, slice, position, .. } = self.tiling.locate(tile)? else {
                return None;
            };
            let texels = self.tiling.texels(mip, position, Extent::new(1, 1, 1));
            let [x, y, z] = position;
            let texture = TextureEnd {
                subresource: Subresource { mip, slice, plane: 0 },
                format,
                first_block: Position::new(x * shape.width, y * shape.height, z * shape.depth),
                mip_blocks: blocks(desc.mip_extent(mip)),
            };
            let buffer = BufferEnd { offset, row_pitch, slice_pitch };
            let (dst, src) = self.arrange(CopyEnd::Texture(texture), CopyEnd::Buffer(buffer));
            let blocks = blocks(texels.extent());
            Some(CheckedCopy {
                src,
                dst,
                blocks,
                block_bytes,
                array_slices: 1,
                with_all_planes: false,
            })
        })
    }
}
