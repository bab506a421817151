//! The steps that scenarios with reserved resources share.

use douze::{
    Heap, Resource, ResourceDesc, ResourceStates, TILE_BYTES, TileCoordinate, TileRange,
    TiledResourcesTier,
};

use crate::{Gpu, Result, require};

/// The bytes in a tile.
pub const TILE: usize = TILE_BYTES as usize;

/// Tile (`x`, `y`) of `subresource`.
pub const fn at(x: u32, y: u32, subresource: u32) -> TileCoordinate {
    TileCoordinate::new(x, y, 0, subresource)
}

/// `count` consecutive heap tiles from `offset`.
pub const fn from_heap(offset: u32, count: u32) -> TileRange {
    TileRange::Heap { offset, count }
}

impl Gpu {
    /// A reserved resource in COMMON. Without tiled resources, the scenario is skipped.
    #[track_caller]
    pub fn reserved(&self, desc: &ResourceDesc) -> Result<Resource> {
        let tier = self.device.profile().tiled_tier;
        require!(tier != TiledResourcesTier::NotSupported, "tiled resources");
        Ok(self.device.create_reserved_resource(desc, ResourceStates::COMMON)?)
    }

    /// Maps every tile of `resource`, in order, to a new heap.
    pub fn map_whole(&self, resource: &Resource) -> Result<Heap> {
        let tiling = self.device.get_resource_tiling(resource)?;
        let (region, count) = (tiling.whole_region(), tiling.total_tiles());
        let heap = self.heap(u64::from(count) * TILE_BYTES, resource.desc().category())?;
        self.queue.update_tile_mappings(
            resource,
            &[region],
            Some(&heap),
            &[from_heap(0, count)],
        )?;
        Ok(heap)
    }
}
