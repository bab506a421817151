//! The queue operations that change tile mappings.

use std::sync::atomic::Ordering;

use douze_types::{TILE_BYTES, TileCoordinate, TileError, TileRange, TileRegion, TileRegionSize};
use smallvec::SmallVec;

use super::tile_batch::{Change, Remap};
use crate::{CommandQueue, Heap, Resource, Result, SharingError};

impl CommandQueue {
    /// Maps or unmaps the tiles of `regions`, which take their memory from `ranges` in order. The
    /// side with fewer tiles decides how many change. Only unmapping and skipping can do without a
    /// `heap`.
    ///
    /// The change falls between the queue's earlier and later work, and the last mapping of a tile
    /// wins. Consecutive calls reach the driver as one, so many small calls cost no more than a
    /// large one. A mapped tile keeps its heap alive. After an error no mapping has changed.
    ///
    /// [`TileMappingArrays`](crate::TileMappingArrays) gives regions and ranges for D3D12's own
    /// form of this call, in which each array is optional.
    ///
    /// ```
    /// use douze::*;
    ///
    /// let device = Device::new()?;
    /// # if device.profile().tiled_tier == TiledResourcesTier::NotSupported { return Ok(()); }
    /// let queue = device.create_command_queue(CommandListType::Direct);
    /// let buffer = ResourceDesc::buffer(1000 * TILE_BYTES);
    /// let buffer = device.create_reserved_resource(&buffer, ResourceStates::COMMON)?;
    /// let heap = HeapDesc::new(2 * TILE_BYTES, HeapType::Default);
    /// let heap = device.create_heap(&heap.with_flags(HeapFlags::ALLOW_ONLY_BUFFERS))?;
    ///
    /// let region = TileRegion::run(TileCoordinate::new(500, 0, 0, 0), 2);
    /// let range = TileRange::Heap { offset: 0, count: 2 };
    /// queue.update_tile_mappings(&buffer, &[region], Some(&heap), &[range])?;
    /// # Ok::<(), douze::Error>(())
    /// ```
    #[doc(alias = "UpdateTileMappings")]
    #[track_caller]
    pub fn update_tile_mappings(
        &self,
        resource: &Resource,
        regions: &[TileRegion],
        heap: Option<&Heap>,
        ranges: &[TileRange],
    ) -> Result<()> {
        let reservation = self.device().reservation(resource)?;
        let heap_tiles = heap.map(|heap| heap.0.desc.size_in_bytes / TILE_BYTES);
        let mut updates = SmallVec::new();
        let tiling = reservation.tiling();
        match tiling.pair_with_ranges(regions, ranges, heap_tiles, |update| updates.push(update)) {
            Err(error @ TileError::TotalsDiffer { .. }) => self.device().tolerate(error),
            paired => paired?,
        }
        if let Some(heap) = heap {
            self.device().shared().check_owns(heap.0.device_id, "heap")?;
            // Vulkan would have to be told when the reserved resource is created (02730).
            if heap.0.memory.is_shared() {
                return Err(SharingError::TilesInSharedHeap.into());
            }
            heap.0.desc.check_holds(resource.desc())?;
            reservation.offer(1 << heap.0.memory.memory_type())?;
        }
        let change = Change::Update { updates, heap: heap.cloned() };
        self.remap(resource, change)
    }

    /// Gives the tiles at `destination_start` the mappings of those at `source_start`, as they are
    /// when the queue gets there. No data moves: the two regions then share their memory.
    ///
    /// The regions may overlap. After an error no mapping has changed.
    #[doc(alias = "CopyTileMappings")]
    #[track_caller]
    pub fn copy_tile_mappings(
        &self,
        destination: &Resource,
        destination_start: TileCoordinate,
        source: &Resource,
        source_start: TileCoordinate,
        size: TileRegionSize,
    ) -> Result<()> {
        let (to, from) =
            (self.device().reservation(destination)?, self.device().reservation(source)?);
        let (tiling, source_tiling) = (to.tiling(), from.tiling());
        let copies =
            tiling.pair_with_resource(destination_start, source_tiling, source_start, size)?;
        to.offer(from.offered_types.load(Ordering::Relaxed))?;
        let change = Change::Copy { source: source.clone(), copies };
        self.remap(destination, change)
    }

    fn remap(&self, resource: &Resource, change: Change) -> Result<()> {
        let vk = self.device().shared().vk.clone();
        self.enqueue_work(Remap { vk, resource: resource.clone(), change })
    }
}
