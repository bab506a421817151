//! Carries out the streaming policy on the COPY queue.
//!
//! Both textures rest in COMMON. Each queue promotes them at its first use, and they decay after.

use douze::{
    CommandListType, CommandQueue, Device, Extent, Format, Heap, HeapDesc, HeapFlags, HeapType,
    Resource, ResourceDesc, ResourceStates, ResourceTiling, Result, TILE_BYTES, TextureLayout,
    TileCoordinate, TileCopyFlags, TileRange, TileRegion, Uploader,
};

use super::residency::{Changes, LOADS_PER_FRAME, Residency};
use super::{landscape, run};

const COMMON: ResourceStates = ResourceStates::COMMON;
/// The heap holds this share of the texture.
const POOL_PERCENT: u32 = 9;

/// How much of the texture is loaded at the start.
pub enum Plan {
    /// Only the mips of one tile or less.
    Stream,
    LoadEverything,
}

pub struct Streamer {
    pub texture: Resource,
    /// For each tile of mip 0, the finest mip that shaders may sample there.
    pub finest_mips: Resource,
    pub residency: Residency,
    pub pool_tiles: u32,
    pool: Heap,
    pinned_tiles: u32,
    tiling: ResourceTiling,
    staging: Resource,
    uploader: Uploader<CommandQueue>,
}

impl Streamer {
    /// Reserves the texture, and loads the mips that always stay.
    pub fn new(device: &Device, desc: &ResourceDesc, plan: Plan) -> Result<Self> {
        let desc = desc.with_layout(TextureLayout::UndefinedSwizzle64Kb);
        let texture = device.create_reserved_resource(&desc, COMMON)?;
        let tiling = device.get_resource_tiling(&texture)?.clone();
        // A packed mip reports no tiles, so this stops there too.
        let large_mips = tiling.subresources(0).take_while(|mip| mip.tile_count() > 1).count();
        let (pinned_mip, pool_tiles) = match plan {
            Plan::Stream => (large_mips as u32, tiling.total_tiles() * POOL_PERCENT / 100),
            Plan::LoadEverything => (0, tiling.total_tiles()),
        };
        let pool = HeapDesc::new(u64::from(pool_tiles) * TILE_BYTES, HeapType::Default);
        let pool =
            device.create_heap(&pool.with_flags(HeapFlags::ALLOW_ONLY_NON_RT_DS_TEXTURES))?;

        let start = TileCoordinate::new(0, 0, 0, pinned_mip);
        let pinned_tiles = tiling.total_tiles() - tiling.tile_number(start)?;
        let mut uploader = Uploader::new(device.create_command_queue(CommandListType::Copy));
        let (region, range) = (
            TileRegion::run(start, pinned_tiles),
            TileRange::Heap { offset: 0, count: pinned_tiles },
        );
        uploader.queue().update_tile_mappings(&texture, &[region], Some(&pool), &[range])?;
        landscape::upload_mips(&mut uploader, &texture, pinned_mip)?;

        let grid = tiling.subresource(0).unwrap_or_default().tiles;
        let finest_mips = ResourceDesc::texture_2d(Format::R8Uint, grid.width, grid.height);
        Ok(Self {
            texture,
            finest_mips: device.create_resource(&finest_mips, COMMON)?,
            residency: Residency::new(grid, pinned_mip, pinned_tiles..pool_tiles),
            pool_tiles,
            pool,
            pinned_tiles,
            tiling,
            staging: device
                .create_upload_buffer(&vec![0u8; LOADS_PER_FRAME * TILE_BYTES as usize])?,
            uploader,
        })
    }

    pub fn tiling(&self) -> &ResourceTiling {
        &self.tiling
    }

    /// Mip 0, in tiles.
    pub fn grid(&self) -> Extent {
        self.finest_mips.desc().mip_extent(0)
    }

    pub fn mapped_tiles(&self) -> u32 {
        self.pinned_tiles + self.residency.tile_count()
    }

    /// Publishes which mips are resident, and makes `queue` wait until that is true.
    pub fn hold_back(&mut self, queue: &CommandQueue) -> Result<()> {
        self.uploader.upload_texture(&self.finest_mips, COMMON, &self.residency.finest_mips())?;
        let uploaded = self.uploader.submit()?;
        queue.wait(self.uploader.fence(), uploaded)
    }

    /// Evicts and loads tiles for the decoded feedback of a frame that is over.
    pub fn update(&mut self, requests: &[u8]) -> Result<Changes> {
        let (changes, queue) = (self.residency.update(requests), self.uploader.queue());
        // The queue gathers all of these calls into one sparse bind.
        for &tile in &changes.evictions {
            let null = TileRange::Null { count: 1 };
            queue.update_tile_mappings(&self.texture, &[TileRegion::tile(tile)], None, &[null])?;
        }
        let offsets = (0..).step_by(TILE_BYTES as usize);
        for (&(tile, offset), staged_at) in changes.loads.iter().zip(offsets.clone()) {
            let (region, range) = (TileRegion::tile(tile), TileRange::Heap { offset, count: 1 });
            queue.update_tile_mappings(&self.texture, &[region], Some(&self.pool), &[range])?;
            self.staging.write(staged_at, &landscape::tile(&self.tiling, tile))?;
        }
        run(queue, |list| {
            for (&(tile, _), staged_at) in changes.loads.iter().zip(offsets) {
                let (region, flags) = (TileRegion::tile(tile), TileCopyFlags::TO_TILES);
                list.copy_tiles(&self.texture, region, &self.staging, staged_at, flags);
            }
        })?;
        Ok(changes)
    }
}
