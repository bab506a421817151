//! `UpdateTileMappings` in D3D12's own form: parallel arrays, each of which may be left out.

use crate::{ResourceTiling, TileCoordinate, TileError, TileRange, TileRegion, TileRegionSize};

d3d12_flags! {
    /// The kind of a tile range. At most one bit is set.
    #[doc(alias = "D3D12_TILE_RANGE_FLAGS")]
    pub struct TileRangeFlags, prefix "D3D12_TILE_RANGE_FLAG_", empty NONE {
        /// Unmap the tiles.
        const NULL = 0x1;
        /// Leave the tiles as they are.
        const SKIP = 0x2;
        /// Map all the tiles to one heap tile.
        const REUSE_SINGLE_TILE = 0x4;
    }
}

/// The arrays of an `UpdateTileMappings` call. [`Self::resolve`] fills in those left out (TILE-11).
#[derive(Debug, Clone, Copy, Default)]
pub struct TileMappingArrays<'a> {
    /// How many regions there are.
    pub region_count: usize,
    /// Where each region starts. Left out, a single region starts at the first tile.
    pub region_starts: Option<&'a [TileCoordinate]>,
    /// The size of each region. Left out, each is one tile, or everything if the start is too.
    pub region_sizes: Option<&'a [TileRegionSize]>,
    /// How many ranges there are.
    pub range_count: usize,
    /// The kind of each range. Left out, each maps consecutive heap tiles.
    pub range_flags: Option<&'a [TileRangeFlags]>,
    /// The first heap tile of each range. Only NULL and SKIP ranges can do without.
    pub heap_offsets: Option<&'a [u32]>,
    /// The tiles in each range. Left out, a single range has them all, and several have one each.
    pub range_tile_counts: Option<&'a [u32]>,
}

impl TileMappingArrays<'_> {
    /// The regions and ranges that the arrays stand for in a resource with this `tiling`.
    pub fn resolve(
        &self,
        tiling: &ResourceTiling,
    ) -> Result<(Vec<TileRegion>, Vec<TileRange>), TileError> {
        check_length("region_starts", self.region_starts, self.region_count)?;
        check_length("region_sizes", self.region_sizes, self.region_count)?;
        check_length("range_flags", self.range_flags, self.range_count)?;
        check_length("heap_offsets", self.heap_offsets, self.range_count)?;
        check_length("range_tile_counts", self.range_tile_counts, self.range_count)?;

        let regions = self.regions(tiling)?;
        let total =
            regions.iter().fold(0u64, |sum, region| sum.saturating_add(region.size.tile_count()));
        // A total beyond 32 bits matches no single range, and pairing them up reports that.
        let default_count = match self.range_count {
            1 => u32::try_from(total).unwrap_or(u32::MAX),
            _ => 1,
        };
        let ranges = (0..self.range_count).map(|index| self.range(index, default_count));
        Ok((regions, ranges.collect::<Result<_, _>>()?))
    }

    fn regions(&self, tiling: &ResourceTiling) -> Result<Vec<TileRegion>, TileError> {
        let starts = match (self.region_starts, self.region_count) {
            (Some(starts), _) => starts,
            (None, 0) => &[],
            (None, 1) if self.region_sizes.is_none() => return Ok(vec![tiling.whole_region()]),
            (None, 1) => &[TileCoordinate::ORIGIN],
            (None, regions) => return Err(TileError::MissingStarts { regions }),
        };
        let size = |index: usize| self.region_sizes.map_or(TileRegionSize::Tiles(1), |s| s[index]);
        let region = |(index, &start)| TileRegion { start, size: size(index) };
        Ok(starts.iter().enumerate().map(region).collect())
    }

    fn range(&self, index: usize, default_count: u32) -> Result<TileRange, TileError> {
        let count = self.range_tile_counts.map_or(default_count, |counts| counts[index]);
        let offset = self.heap_offsets.map(|offsets| offsets[index]);
        let offset = offset.ok_or(TileError::MissingHeapOffsets { range: index });
        Ok(match self.range_flags.map_or(TileRangeFlags::NONE, |flags| flags[index]) {
            TileRangeFlags::NONE => TileRange::Heap { offset: offset?, count },
            TileRangeFlags::NULL => TileRange::Null { count },
            TileRangeFlags::SKIP => TileRange::Skip { count },
            TileRangeFlags::REUSE_SINGLE_TILE => {
                TileRange::ReuseSingleTile { offset: offset?, count }
            }
            flags => return Err(TileError::RangeFlags { range: index, flags }),
        })
    }
}

fn check_length<T>(
    array: &'static str,
    entries: Option<&[T]>,
    expected: usize,
) -> Result<(), TileError> {
    match entries.map(<[T]>::len) {
        Some(length) if length != expected => {
            Err(TileError::ArrayLength { array, length, expected })
        }
        _ => Ok(()),
    }
}
