//! The writes that D3D12 orders with no barrier: copies, resolves, clears and render passes that
//! reach the same memory (COPY-7).
//!
//! Vulkan orders none of them. Remembering what was written since the last such barrier gives one
//! to each overlap, and none to thousands of disjoint copies.

use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use douze_map::{Dependency, Scope};
use douze_types::{ResourceStates as States, SubresourceRange, TexelBox};
use rustc_hash::FxHashMap;

use super::CommandEncoder;
use crate::BufferRange;

/// Past this many regions of one image, a barrier costs less than the search.
const MAX_REGIONS: usize = 4096;
/// Neighbouring writes tend to lie together, so each run of this many gets a bounding region.
const RUN: usize = 64;
/// Ranges of a buffer that come out of order are sorted in among the others this many at a time.
const MAX_STRAYS: usize = 128;
/// Past this many ranges of one buffer, a barrier costs less than that sorting.
const MAX_SORTED: usize = 16 << 10;

/// A copy, a resolve or a clear by a transfer command.
pub(crate) const TRANSFER_WRITE: Scope = Scope::new(Stage::ALL_TRANSFER, Access::TRANSFER_WRITE);

/// A write of whole subresources.
#[derive(Clone, Copy)]
pub struct ImageWrite {
    /// The image.
    pub image: vk::Image,
    /// The subresources.
    pub range: SubresourceRange,
    /// How they are written.
    pub scope: Scope,
}

/// Disjoint byte ranges of one Vulkan buffer, as start and end.
#[derive(Default)]
struct Ranges {
    /// In order. Most ranges come that way, and go straight to the end.
    sorted: Vec<(u64, u64)>,
    /// The latest of the others, in order too. A tree would allocate as it grows.
    strays: Vec<(u64, u64)>,
}

impl Ranges {
    /// Adds a range, unless it overlaps another or there are too many to sort it among.
    #[inline]
    fn insert(&mut self, start: u64, end: u64) -> bool {
        // Every stray ends before the last of `sorted` does.
        if self.sorted.last().is_none_or(|last| last.1 <= start) {
            self.sorted.push((start, end));
            return true;
        }
        self.insert_stray(start, end).is_some()
    }

    #[inline(never)]
    fn insert_stray(&mut self, start: u64, end: u64) -> Option<()> {
        if self.strays.len() == MAX_STRAYS {
            (self.sorted.len() < MAX_SORTED).then(|| self.merge_strays())?;
        }
        let gap_in = |ranges: &[(u64, u64)]| {
            let index = ranges.partition_point(|range| range.1 <= start);
            ranges.get(index).is_none_or(|next| end <= next.0).then_some(index)
        };
        gap_in(&self.sorted)?;
        self.strays.insert(gap_in(&self.strays)?, (start, end));
        Some(())
    }

    /// Works from the back, so that each range moves once.
    fn merge_strays(&mut self) {
        let mut unmoved = self.sorted.len();
        self.sorted.extend_from_slice(&self.strays);
        while let Some(stray) = self.strays.pop() {
            let index = self.sorted[..unmoved].partition_point(|range| *range < stray);
            let place = index + self.strays.len();
            self.sorted.copy_within(index..unmoved, place + 1);
            self.sorted[place] = stray;
            unmoved = index;
        }
    }
}

/// Texels of some subresources: a box in x, y, z, mip, slice and plane.
#[derive(Clone, Copy)]
struct Region {
    start: [u32; 6],
    end: [u32; 6],
}

impl Region {
    fn new(range: &SubresourceRange, texels: Option<&TexelBox>) -> Self {
        let all = TexelBox::new(0..u32::MAX, 0..u32::MAX, 0..u32::MAX);
        let TexelBox { left, top, front, right, bottom, back } = *texels.unwrap_or(&all);
        let (mips, slices, planes) = (range.mips(), range.slices(), range.planes());
        Self {
            start: [left, top, front, mips.start, slices.start, planes.start],
            end: [right, bottom, back, mips.end, slices.end, planes.end],
        }
    }

    #[inline]
    fn overlaps(&self, other: &Self) -> bool {
        (0..6).all(|axis| self.start[axis] < other.end[axis] && other.start[axis] < self.end[axis])
    }

    fn grow(&mut self, other: &Self) {
        for axis in 0..6 {
            self.start[axis] = self.start[axis].min(other.start[axis]);
            self.end[axis] = self.end[axis].max(other.end[axis]);
        }
    }
}

/// Disjoint regions of one image.
#[derive(Default)]
struct Regions {
    all: Vec<Region>,
    bounds: Vec<Region>,
    /// How they were written.
    scope: Scope,
}

impl Regions {
    fn clear(&mut self) {
        self.all.clear();
        self.bounds.clear();
        self.scope = Scope::NONE;
    }

    /// Adds a region, unless it overlaps another or there are too many.
    fn insert(&mut self, region: Region) -> bool {
        let mut runs = self.bounds.iter().zip(self.all.chunks(RUN));
        let hits = |run: &[Region]| run.iter().any(|other| other.overlaps(&region));
        if self.all.len() == MAX_REGIONS
            || runs.any(|(bound, run)| bound.overlaps(&region) && hits(run))
        {
            return false;
        }
        match self.bounds.get_mut(self.all.len() / RUN) {
            Some(bound) => bound.grow(&region),
            None => self.bounds.push(region),
        }
        self.all.push(region);
        true
    }
}

/// A `T` for each Vulkan object that was written. Clearing keeps the values, to reuse their
/// capacity.
struct ByTarget<K, T> {
    indices: FxHashMap<K, usize>,
    values: Vec<T>,
    /// The entry of `indices` that was last asked for. Writes to one object come in runs.
    latest: Option<(K, usize)>,
}

impl<K, T> Default for ByTarget<K, T> {
    fn default() -> Self {
        Self { indices: FxHashMap::default(), values: Vec::new(), latest: None }
    }
}

impl<K: Copy + Eq + std::hash::Hash, T: Default> ByTarget<K, T> {
    #[inline]
    fn get(&mut self, target: K) -> &mut T {
        let index = match self.latest {
            Some((latest, index)) if latest == target => index,
            _ => self.look_up(target),
        };
        &mut self.values[index]
    }

    #[inline(never)]
    fn look_up(&mut self, target: K) -> usize {
        let next = self.indices.len();
        let index = *self.indices.entry(target).or_insert(next);
        if index == self.values.len() {
            self.values.push(T::default());
        }
        self.latest = Some((target, index));
        index
    }

    fn clear(&mut self, clear: impl Fn(&mut T)) {
        self.values[..self.indices.len()].iter_mut().for_each(clear);
        self.indices.clear();
        self.latest = None;
    }
}

/// What has been written since the last barrier between writes.
#[derive(Default)]
pub(super) struct WriteHazards {
    /// The stages and accesses of all the writes in the fields below.
    scope: Scope,
    buffers: ByTarget<vk::Buffer, Ranges>,
    images: ByTarget<vk::Image, Regions>,
}

impl WriteHazards {
    pub fn clear(&mut self) {
        self.scope = Scope::NONE;
        self.buffers.clear(|ranges| {
            ranges.sorted.clear();
            ranges.strays.clear();
        });
        self.images.clear(Regions::clear);
    }

    fn insert_region(&mut self, image: vk::Image, region: Region, scope: Scope) -> bool {
        let regions = self.images.get(image);
        regions.scope |= scope;
        regions.insert(region)
    }
}

impl CommandEncoder {
    /// Announces that the next command writes `size` bytes at `at`, in `scope`.
    #[inline]
    pub(crate) fn order_buffer_write(&mut self, at: BufferRange, size: u64, scope: Scope) {
        self.order_write(scope, |writes| {
            writes.buffers.get(at.buffer).insert(at.offset, at.offset + size)
        });
    }

    /// Announces that the next command writes `texels` of `range`, or all of it, in `scope`.
    pub(crate) fn order_image_write(
        &mut self,
        image: vk::Image,
        range: &SubresourceRange,
        texels: Option<&TexelBox>,
        scope: Scope,
    ) {
        let region = Region::new(range, texels);
        self.order_write(scope, |writes| writes.insert_region(image, region, scope));
    }

    /// Announces every write of the next pass. They go together, because the barrier that one of
    /// them needs comes before all of them.
    pub(crate) fn order_image_writes(&mut self, all: &[ImageWrite]) {
        let scope = all.iter().fold(Scope::NONE, |scope, write| scope | write.scope);
        self.order_write(scope, |writes| {
            let insert = |write: &ImageWrite| {
                writes.insert_region(write.image, Region::new(&write.range, None), write.scope)
            };
            all.iter().map(insert).filter(|&is_free| is_free).count() == all.len()
        });
    }

    /// Forgets the writes to `image` if `source` covers them. Call it after a barrier from `source`
    /// that orders every later write to all of the image.
    #[inline]
    pub fn forget_image_writes(&mut self, image: vk::Image, source: Scope) {
        let images = &mut self.hazards.images;
        if let Some(&index) = images.indices.get(&image) {
            let regions = &mut images.values[index];
            if source | regions.scope.writes() == source {
                regions.clear();
            }
        }
    }

    /// Forgets all writes. Call it after a barrier that orders every kind of them.
    pub fn forget_writes(&mut self) {
        self.hazards.clear();
    }

    #[inline]
    fn order_write(&mut self, scope: Scope, insert: impl Fn(&mut WriteHazards) -> bool) {
        self.flush_clears();
        if !insert(&mut self.hazards) {
            self.order_earlier_writes();
            insert(&mut self.hazards);
        }
        self.hazards.scope |= scope;
    }

    /// Adds a barrier between the writes so far and every later write of their kinds.
    pub(crate) fn order_earlier_writes(&mut self) {
        self.flush_clears();
        if !self.hazards.scope.is_empty() {
            self.barrier(Dependency {
                source: self.hazards.scope.writes(),
                destination: self.ordered_scope(),
            });
            self.hazards.clear();
        }
    }

    /// Every kind of write that needs no barrier in D3D12, as far as the family has it.
    pub(super) fn ordered_scope(&self) -> Scope {
        let states =
            States::COPY_DEST | States::RESOLVE_DEST | States::RENDER_TARGET | States::DEPTH_WRITE;
        let states = if self.family_flags().contains(vk::QueueFlags::GRAPHICS) {
            states
        } else {
            States::COPY_DEST
        };
        self.scopes().destination(states) | TRANSFER_WRITE | self.hazards.scope
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_refused_exactly_when_it_overlaps_an_earlier_one() {
        let mut random = fastrand::Rng::with_seed(12);
        for _ in 0..20 {
            let (mut ranges, mut model) = (Ranges::default(), Vec::<(u64, u64)>::new());
            for _ in 0..1000 {
                let start = random.u64(..6000);
                let end = start + random.u64(1..12);
                let is_free = model.iter().all(|other| other.1 <= start || end <= other.0);
                assert_eq!(ranges.insert(start, end), is_free);
                model.extend(is_free.then_some((start, end)));
            }
        }
    }

    #[test]
    fn the_cells_of_an_atlas_are_disjoint_until_one_is_written_twice() {
        let range = SubresourceRange::from(douze_types::Subresource::default());
        let cell = |x, y| Region::new(&range, Some(&TexelBox::new(x..x + 4, y..y + 4, 0..1)));
        let mut regions = Regions::default();
        assert!((0..1024).all(|index| regions.insert(cell(index % 32 * 4, index / 32 * 4))));
        assert!(!regions.insert(cell(62, 62)));
        assert!(regions.insert(Region::new(&SubresourceRange { first_mip: 1, ..range }, None)));
        assert!(!regions.insert(Region::new(&range, None)));
    }
}
