//! Regions of a reserved resource, and the runs of tiles that they name.

use std::ops::Range;

use crate::{Extent, ResourceTiling, SubresourceTiling, TileError};

/// A tile of a subresource. In packed mips, `x` counts into the run of packed tiles (TILE-8).
#[doc(alias = "D3D12_TILED_RESOURCE_COORDINATE")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct TileCoordinate {
    /// The column, in tiles.
    pub x: u32,
    /// The row, in tiles.
    pub y: u32,
    /// The layer of a 3D texture, in tiles.
    pub z: u32,
    /// The subresource index.
    pub subresource: u32,
}

impl TileCoordinate {
    /// The first tile of the resource.
    pub const ORIGIN: Self = Self::new(0, 0, 0, 0);

    /// Tile (`x`, `y`, `z`) of `subresource`.
    pub const fn new(x: u32, y: u32, z: u32, subresource: u32) -> Self {
        Self { x, y, z, subresource }
    }
}

impl std::fmt::Display for TileCoordinate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { x, y, z, subresource } = self;
        write!(f, "tile ({x}, {y}, {z}) of subresource {subresource}")
    }
}

/// How far a region reaches from its start (TILE-9).
#[doc(alias = "D3D12_TILE_REGION_SIZE")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TileRegionSize {
    /// This many consecutive tiles, running on into later rows and subresources.
    Tiles(u32),
    /// A box, in tiles. In an array, its depth steps to the same mip of the next slice.
    Box(Extent),
}

impl TileRegionSize {
    /// The size that D3D12's `NumTiles`, `UseBox`, `Width`, `Height` and `Depth` describe.
    pub fn from_fields(count: u32, use_box: bool, size: Extent) -> Result<Self, TileError> {
        if !use_box {
            Ok(Self::Tiles(count))
        } else if Self::Box(size).tile_count() == u64::from(count) {
            Ok(Self::Box(size))
        } else {
            Err(TileError::BoxCountMismatch { size, count })
        }
    }

    /// How many tiles it holds, saturating.
    pub const fn tile_count(&self) -> u64 {
        match *self {
            Self::Tiles(count) => count as u64,
            Self::Box(size) => {
                (size.width as u64 * size.height as u64).saturating_mul(size.depth as u64)
            }
        }
    }
}

/// Some tiles of a reserved resource, in a defined order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TileRegion {
    /// The first tile.
    pub start: TileCoordinate,
    /// How far the region reaches.
    pub size: TileRegionSize,
}

impl TileRegion {
    /// The one tile at `start`.
    pub const fn tile(start: TileCoordinate) -> Self {
        Self::run(start, 1)
    }

    /// `count` consecutive tiles from `start`.
    pub const fn run(start: TileCoordinate, count: u32) -> Self {
        Self { start, size: TileRegionSize::Tiles(count) }
    }

    /// A box of `size` tiles at `start`.
    pub const fn boxed(start: TileCoordinate, size: Extent) -> Self {
        Self { start, size: TileRegionSize::Box(size) }
    }
}

/// The tile numbers of a checked region, as runs in the region's order. No run is empty.
#[derive(Debug, Clone)]
pub struct TileRuns {
    first: u32,
    length: u32,
    rows_per_layer: u32,
    row_step: u32,
    layer_step: u32,
    rows: Range<u32>,
}

impl Iterator for TileRuns {
    type Item = Range<u32>;

    fn next(&mut self) -> Option<Range<u32>> {
        let row = self.rows.next()?;
        let (layer, row) = (row / self.rows_per_layer, row % self.rows_per_layer);
        let start = self.first + layer * self.layer_step + row * self.row_step;
        Some(start..start + self.length)
    }
}

impl ResourceTiling {
    /// Every tile of the resource.
    pub fn whole_region(&self) -> TileRegion {
        TileRegion::run(TileCoordinate::ORIGIN, self.total_tiles())
    }

    /// The packed tiles of one array slice, if the resource has any.
    pub fn packed_region(&self, slice: u32) -> Option<TileRegion> {
        let packed = self.packed_mips();
        (packed.tiles > 0 && slice < self.desc().array_size()).then(|| {
            let subresource = slice * self.mip_count() + packed.standard_mips;
            TileRegion::run(TileCoordinate::new(0, 0, 0, subresource), packed.tiles)
        })
    }

    /// The number of the tile at `start`.
    pub fn tile_number(&self, start: TileCoordinate) -> Result<u32, TileError> {
        let tiling = self.existing_subresource(start.subresource)?;
        let TileCoordinate { x, y, z, subresource } = start;
        if tiling == SubresourceTiling::PACKED {
            let packed = self.packed_mips();
            if x >= packed.tiles || y != 0 || z != 0 {
                return Err(TileError::PackedStartOutside { start, tiles: packed.tiles });
            }
            let slice = subresource / self.mip_count();
            return Ok(slice * self.tiles_per_slice() + packed.start_tile + x);
        }
        let tiles = tiling.tiles;
        if x >= tiles.width || y >= tiles.height || z >= tiles.depth {
            return Err(TileError::StartOutside { start, tiles });
        }
        Ok(tiling.start_tile + (z * tiles.height + y) * tiles.width + x)
    }

    /// Checks `region` and gives its tile numbers.
    pub fn runs(&self, region: TileRegion) -> Result<TileRuns, TileError> {
        let TileRegion { start, size } = region;
        let first = self.tile_number(start)?;
        match size {
            TileRegionSize::Box(size) => self.box_runs(start, first, size),
            TileRegionSize::Tiles(count) => {
                let remaining = self.total_tiles() - first;
                if count > remaining {
                    return Err(TileError::RunPastEnd { start, count, remaining });
                }
                Ok(TileRuns {
                    first,
                    length: count,
                    rows_per_layer: 1,
                    row_step: 0,
                    layer_step: 0,
                    rows: 0..count.min(1),
                })
            }
        }
    }

    fn box_runs(
        &self,
        start: TileCoordinate,
        first: u32,
        size: Extent,
    ) -> Result<TileRuns, TileError> {
        let tiling = self.existing_subresource(start.subresource)?;
        if tiling == SubresourceTiling::PACKED {
            return Err(TileError::BoxInPackedMips { subresource: start.subresource });
        }
        let tiles = tiling.tiles;
        let (layers, layer_step) = if self.is_volume() {
            (tiles.depth - start.z, tiles.width * tiles.height)
        } else {
            let slice = start.subresource / self.mip_count();
            (self.desc().array_size() - slice, self.tiles_per_slice())
        };
        let remaining = Extent::new(tiles.width - start.x, tiles.height - start.y, layers);
        if size.width > remaining.width || size.height > remaining.height || size.depth > layers {
            return Err(TileError::BoxOutside { start, size, remaining });
        }
        Ok(TileRuns {
            first,
            length: size.width,
            rows_per_layer: size.height,
            row_step: tiles.width,
            layer_step,
            rows: 0..size.height * size.depth * size.width.min(1),
        })
    }

    fn existing_subresource(&self, subresource: u32) -> Result<SubresourceTiling, TileError> {
        let count = || self.desc().subresource_count();
        self.subresource(subresource)
            .ok_or_else(|| TileError::NoSuchSubresource { subresource, count: count() })
    }
}
