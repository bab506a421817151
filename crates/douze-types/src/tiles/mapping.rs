//! Pairing a resource's tiles with a heap's, or with another resource's.

use std::ops::Range;

use crate::{ResourceTiling, TileCoordinate, TileError, TileRegion, TileRegionSize};

/// What to do with the next `count` tiles of the regions (TILE-10). Offsets count heap tiles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TileRange {
    /// Map them to consecutive tiles of the heap.
    #[doc(alias = "D3D12_TILE_RANGE_FLAG_NONE")]
    Heap {
        /// The first heap tile.
        offset: u32,
        /// How many tiles.
        count: u32,
    },
    /// Map them all to one tile of the heap.
    #[doc(alias = "D3D12_TILE_RANGE_FLAG_REUSE_SINGLE_TILE")]
    ReuseSingleTile {
        /// The heap tile.
        offset: u32,
        /// How many tiles.
        count: u32,
    },
    /// Unmap them.
    #[doc(alias = "D3D12_TILE_RANGE_FLAG_NULL")]
    Null {
        /// How many tiles.
        count: u32,
    },
    /// Leave them as they are.
    #[doc(alias = "D3D12_TILE_RANGE_FLAG_SKIP")]
    Skip {
        /// How many tiles.
        count: u32,
    },
}

impl TileRange {
    /// How many tiles of the regions it covers.
    pub const fn count(&self) -> u32 {
        let (Self::Heap { count, .. }
        | Self::ReuseSingleTile { count, .. }
        | Self::Null { count }
        | Self::Skip { count }) = *self;
        count
    }

    /// One past the last heap tile that it names, if it names any.
    const fn heap_end(&self) -> Option<u64> {
        match *self {
            Self::Heap { offset, count: count @ 1.. } => Some(offset as u64 + count as u64),
            Self::ReuseSingleTile { offset, count: 1.. } => Some(offset as u64 + 1),
            _ => None,
        }
    }
}

/// The heap tiles behind a run of a resource's tiles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TileSource {
    /// None: the run is unmapped.
    Null,
    /// Consecutive heap tiles, from this one.
    Consecutive(u32),
    /// This one heap tile, for all of them.
    Single(u32),
}

/// A run of a resource's tiles and its new memory.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TileUpdate {
    /// The tile numbers.
    pub tiles: Range<u32>,
    /// What they are mapped to.
    pub source: TileSource,
}

/// A run of tiles that takes its mappings from a run of the same length.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TileMappingCopy {
    /// The tile numbers in the source resource.
    pub source: Range<u32>,
    /// The first tile number in the destination resource.
    pub destination: u32,
}

impl ResourceTiling {
    /// Walks `regions` and `ranges` side by side and hands each resulting run to `update`, in
    /// order. `heap_tiles` is the number of whole tiles in the heap, if there is one.
    ///
    /// Everything is checked first: after an error, `update` has not been called. The exception is
    /// [`TileError::TotalsDiffer`], which comes after as many tiles as both sides have.
    pub fn pair_with_ranges(
        &self,
        regions: &[TileRegion],
        ranges: &[TileRange],
        heap_tiles: Option<u64>,
        mut update: impl FnMut(TileUpdate),
    ) -> Result<(), TileError> {
        let mut region_tiles = 0u64;
        for region in regions {
            self.runs(*region)?;
            region_tiles = region_tiles.saturating_add(region.size.tile_count());
        }
        let range_tiles = check_ranges(ranges, heap_tiles)?;

        let runs = regions.iter().filter_map(|region| self.runs(*region).ok()).flatten();
        side_by_side(runs, ranges, |tiles, range, used| {
            let source = match range {
                TileRange::Heap { offset, .. } => TileSource::Consecutive(offset + used),
                TileRange::ReuseSingleTile { offset, .. } => TileSource::Single(offset),
                TileRange::Null { .. } => TileSource::Null,
                TileRange::Skip { .. } => return,
            };
            update(TileUpdate { tiles, source });
        });
        if region_tiles != range_tiles {
            return Err(TileError::TotalsDiffer { region_tiles, range_tiles });
        }
        Ok(())
    }

    /// Pairs the region of `size` at `start` with the one at `source_start` in `source` (TILE-12).
    pub fn pair_with_resource(
        &self,
        start: TileCoordinate,
        source: &Self,
        source_start: TileCoordinate,
        size: TileRegionSize,
    ) -> Result<Vec<TileMappingCopy>, TileError> {
        let destinations = self.runs(TileRegion { start, size })?;
        let sources = source.runs(TileRegion { start: source_start, size })?;
        // One size gives both sides runs of the same lengths.
        let pair =
            |(source, to): (_, Range<u32>)| TileMappingCopy { source, destination: to.start };
        Ok(sources.zip(destinations).map(pair).collect())
    }
}

/// Checks that the ranges stay inside the heap, and counts their tiles.
fn check_ranges(ranges: &[TileRange], heap_tiles: Option<u64>) -> Result<u64, TileError> {
    let mut total = 0u64;
    for (index, range) in ranges.iter().enumerate() {
        total = total.saturating_add(range.count().into());
        let Some(end) = range.heap_end() else { continue };
        let heap_tiles = heap_tiles.ok_or(TileError::MissingHeap { range: index })?;
        // Heap tiles are numbered in 32 bits, however large the heap.
        let heap_tiles = heap_tiles.min(u32::MAX.into());
        if end > heap_tiles {
            return Err(TileError::RangeOutsideHeap { range: index, end, heap_tiles });
        }
    }
    Ok(total)
}

/// Cuts `runs` where the ranges end, and visits each piece with its range and
/// with how many of that range's tiles came before it.
fn side_by_side(
    mut runs: impl Iterator<Item = Range<u32>>,
    ranges: &[TileRange],
    mut visit: impl FnMut(Range<u32>, TileRange, u32),
) {
    let mut run = 0..0;
    for &range in ranges {
        let (mut used, length) = (0, range.count());
        while used < length {
            if run.is_empty() {
                let Some(next) = runs.next() else { return };
                run = next;
            }
            let count = (length - used).min(run.end - run.start);
            visit(run.start..run.start + count, range, used);
            run.start += count;
            used += count;
        }
    }
}
