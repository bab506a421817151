//! Which heap tile stands behind each tile of a reserved resource.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use douze_types::{TileMappingCopy, TileSource, TileUpdate};

/// A run of a resource's tiles that is unmapped, or mapped to consecutive tiles of one heap.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MappedRun<H> {
    /// The tile numbers.
    pub tiles: Range<u32>,
    /// The heap and its first tile.
    pub backing: Option<(H, u32)>,
}

/// The mappings of one reserved resource. It holds each heap `H` while some tile uses it.
#[derive(Debug)]
pub struct TileTable<H> {
    /// For each tile, the place of its heap in `heaps` and its tile there. Plain integers let the
    /// system supply zero pages, so a terabyte of address space costs nothing until it is mapped.
    tiles: Vec<[u32; 2]>,
    /// Each heap, and how many tiles use it. Place 0 stands for "unmapped" and holds no heap.
    heaps: Vec<(Option<H>, u32)>,
    /// The place of each heap, and the places that heaps have left.
    places: HashMap<H, u32>,
    free_places: Vec<u32>,
    /// The place that was last looked up, so that most updates need no hashing.
    latest_place: u32,
}

const UNMAPPED: [u32; 2] = [0, 0];

impl<H: Clone + Eq + Hash> TileTable<H> {
    /// A table of `tile_count` unmapped tiles.
    pub fn new(tile_count: u32) -> Self {
        Self {
            tiles: vec![UNMAPPED; tile_count as usize],
            heaps: vec![(None, tile_count)],
            places: HashMap::new(),
            free_places: Vec::new(),
            latest_place: 0,
        }
    }

    /// Applies a checked update. Heaps that lose their last tile move to `released`, since the GPU
    /// may use them until the binds have run.
    pub fn update(&mut self, update: &TileUpdate, heap: Option<&H>, released: &mut Vec<H>) {
        let (place, first, step) = match (update.source, heap) {
            (TileSource::Consecutive(first), Some(heap)) => (self.place_of(heap), first, 1),
            (TileSource::Single(tile), Some(heap)) => (self.place_of(heap), tile, 0),
            _ => (0, 0, 0),
        };
        let entries = &mut self.tiles[update.tiles.start as usize..update.tiles.end as usize];
        for (entry, index) in entries.iter_mut().zip(0..) {
            let new = [place, first + index * step];
            if *entry == new {
                continue;
            }
            let [old_place, _] = std::mem::replace(entry, new);
            self.heaps[place as usize].1 += 1;
            let (old_heap, users) = &mut self.heaps[old_place as usize];
            *users -= 1;
            if let Some(old_heap) = old_heap.take_if(|_| *users == 0) {
                self.places.remove(&old_heap);
                self.free_places.push(old_place);
                released.push(old_heap);
            }
        }
    }

    /// What the destinations of `copies` become. Reading it all before [`Self::write`] changes
    /// anything makes overlapping copies come out right (TILE-12).
    pub fn read(&self, copies: &[TileMappingCopy]) -> Vec<MappedRun<H>> {
        let moved = |copy: &TileMappingCopy| {
            let (from, to) = (copy.source.start, copy.destination);
            self.runs(copy.source.clone()).map(move |run| MappedRun {
                tiles: run.tiles.start - from + to..run.tiles.end - from + to,
                backing: run.backing.map(|(heap, tile)| (heap.clone(), tile)),
            })
        };
        copies.iter().flat_map(moved).collect()
    }

    /// Applies a run from [`Self::read`], as [`Self::update`] would.
    pub fn write(&mut self, run: &MappedRun<H>, released: &mut Vec<H>) {
        let (heap, source) = match &run.backing {
            Some((heap, first)) => (Some(heap), TileSource::Consecutive(*first)),
            None => (None, TileSource::Null),
        };
        self.update(&TileUpdate { tiles: run.tiles.clone(), source }, heap, released);
    }

    /// The mappings of `tiles`, in the longest runs possible.
    pub fn runs(&self, tiles: Range<u32>) -> impl Iterator<Item = MappedRun<&H>> {
        let follows = |&[place, tile]: &[u32; 2], next: &[u32; 2]| {
            *next == [place, if place == 0 { 0 } else { tile.wrapping_add(1) }]
        };
        let entries = &self.tiles[tiles.start as usize..tiles.end as usize];
        entries.chunk_by(follows).scan(tiles.start, |next, run| {
            let ([place, first], start) = (run[0], *next);
            *next += run.len() as u32;
            let backing = self.heaps[place as usize].0.as_ref().map(|heap| (heap, first));
            Some(MappedRun { tiles: start..*next, backing })
        })
    }

    fn place_of(&mut self, heap: &H) -> u32 {
        if self.heaps[self.latest_place as usize].0.as_ref() != Some(heap) {
            self.latest_place = *self.places.entry(heap.clone()).or_insert_with(|| {
                let place = self.free_places.pop().unwrap_or(self.heaps.len() as u32);
                self.heaps.resize(self.heaps.len().max(place as usize + 1), (None, 0));
                self.heaps[place as usize].0 = Some(heap.clone());
                place
            });
        }
        self.latest_place
    }
}
