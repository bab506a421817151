//! The streaming policy: which tiles to load and evict, given the mips that a frame asked for.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use douze::{Extent, TileCoordinate};

/// Bounds the work of one frame.
pub const LOADS_PER_FRAME: usize = 16;
/// How many frames a tile stays after it was last asked for.
const GRACE_FRAMES: u32 = 8;

/// A tile. They sort coarsest first, so a tile always comes after the ones that stand in for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tile {
    mip: Reverse<u32>,
    y: u32,
    x: u32,
}

impl Tile {
    /// The tile of `mip` that lies over tile (`x`, `y`) of mip 0.
    fn over((x, y): (u32, u32), mip: u32) -> Self {
        Self { mip: Reverse(mip), y: y >> mip, x: x >> mip }
    }

    fn coordinate(self) -> TileCoordinate {
        TileCoordinate::new(self.x, self.y, 0, self.mip.0)
    }
}

/// What one frame's feedback changes.
pub struct Changes {
    pub evictions: Vec<TileCoordinate>,
    /// Each tile to load, with its place in the pool.
    pub loads: Vec<(TileCoordinate, u32)>,
    /// Nothing changed, and nothing will while the feedback stays the same.
    pub is_settled: bool,
}

struct Resident {
    pool_tile: u32,
    last_wanted: u32,
}

/// The streamed tiles of a texture, in a pool of fixed size.
pub struct Residency {
    /// Mip 0, in tiles.
    grid: Extent,
    /// The mips from this one on are always resident.
    pinned_mip: u32,
    tiles: BTreeMap<Tile, Resident>,
    free: Vec<u32>,
    frame: u32,
}

impl Residency {
    pub fn new(grid: Extent, pinned_mip: u32, pool: std::ops::Range<u32>) -> Self {
        Self { grid, pinned_mip, tiles: BTreeMap::new(), free: pool.rev().collect(), frame: 0 }
    }

    pub fn tile_count(&self) -> u32 {
        self.tiles.len() as u32
    }

    /// Acts on decoded MIN_MIP feedback, which has a byte for each tile of mip 0.
    pub fn update(&mut self, requests: &[u8]) -> Changes {
        self.frame += 1;
        let mut missing = BTreeSet::new();
        for (place, &finest) in self.places().zip(requests) {
            for tile in (finest.into()..self.pinned_mip).map(|mip| Tile::over(place, mip)) {
                if let Some(resident) = self.tiles.get_mut(&tile) {
                    resident.last_wanted = self.frame;
                } else {
                    missing.insert(tile);
                }
            }
        }

        let loads = missing.len().min(LOADS_PER_FRAME);
        let evictions = self.evict(loads);
        let free = std::iter::from_fn(|| self.free.pop());
        let loads: Vec<_> = missing.into_iter().take(loads).zip(free).collect();
        for &(tile, pool_tile) in &loads {
            self.tiles.insert(tile, Resident { pool_tile, last_wanted: self.frame });
        }
        let all_wanted = self.tiles.values().all(|resident| resident.last_wanted == self.frame);
        Changes {
            is_settled: all_wanted && loads.is_empty() && evictions.is_empty(),
            evictions: evictions.into_iter().map(Tile::coordinate).collect(),
            loads: loads.into_iter().map(|(tile, place)| (tile.coordinate(), place)).collect(),
        }
    }

    /// For each tile of mip 0, the finest mip that is resident there along with all coarser ones.
    pub fn finest_mips(&self) -> Vec<u8> {
        let finest = |place| {
            let is_missing = |&mip: &u32| !self.tiles.contains_key(&Tile::over(place, mip));
            (0..self.pinned_mip).rev().find(is_missing).map_or(0, |mip| mip as u8 + 1)
        };
        self.places().map(finest).collect()
    }

    /// Evicts the tiles whose grace is over, and more idle ones, oldest first, to free `room`.
    fn evict(&mut self, room: usize) -> Vec<Tile> {
        let ages = self.tiles.iter().map(|(&tile, held)| (self.frame - held.last_wanted, tile));
        let mut idle: Vec<_> = ages.filter(|&(age, _)| age > 0).collect();
        idle.sort_unstable_by_key(|&entry| Reverse(entry));
        let expired = idle.partition_point(|&(age, _)| age > GRACE_FRAMES);
        idle.truncate(expired.max(room.saturating_sub(self.free.len())));

        let evicted: Vec<_> = idle.into_iter().map(|(_, tile)| tile).collect();
        let freed = evicted.iter().filter_map(|tile| self.tiles.remove(tile));
        self.free.extend(freed.map(|resident| resident.pool_tile));
        evicted
    }

    fn places(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let Extent { width, height, .. } = self.grid;
        (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)))
    }
}
