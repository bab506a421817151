//! Remembers what the driver has said about textures.
//!
//! The cache is set-associative, so its size is fixed and a miss costs little more than a hit. Each
//! set has a lock of its own, so threads that ask about different textures seldom contend.

use std::hash::BuildHasher;

use douze_map::Binding;
use douze_types::{AllocationInfo, CheckedDesc, ResourceDesc};
use douze_vk::ImageRequirements;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

const SETS: usize = 256;
const WAYS: usize = 4;

/// What the driver says about a texture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ImageMemoryInfo {
    pub requirements: ImageRequirements,
    pub info: AllocationInfo,
}

impl ImageMemoryInfo {
    #[inline]
    pub fn new(desc: &CheckedDesc, requirements: ImageRequirements) -> Self {
        let info = desc.texture_allocation_info(requirements.size, requirements.alignment);
        Self { requirements, info }
    }
}

/// A description, and how its image is bound.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) struct Key {
    pub desc: ResourceDesc,
    pub binding: Binding,
}

/// Aligned so that no two locks share a cache line.
#[derive(Default)]
#[repr(align(64))]
struct Set {
    /// Newest first.
    ways: Mutex<[Option<(Key, ImageMemoryInfo)>; WAYS]>,
}

pub(super) struct RequirementsCache(Box<[Set]>);

impl RequirementsCache {
    pub fn new() -> Self {
        Self((0..SETS).map(|_| Set::default()).collect())
    }

    #[inline]
    fn set(&self, key: &Key) -> &Set {
        &self.0[FxBuildHasher.hash_one(key) as usize % SETS]
    }

    #[inline]
    pub fn get(&self, key: &Key) -> Option<ImageMemoryInfo> {
        let ways = self.set(key).ways.lock();
        ways.iter().flatten().find(|(known, _)| known == key).map(|&(_, info)| info)
    }

    /// Replaces the oldest entry of the key's set.
    pub fn insert(&self, key: Key, info: ImageMemoryInfo) {
        let mut ways = self.set(&key).ways.lock();
        ways.copy_within(..WAYS - 1, 1);
        ways[0] = Some((key, info));
    }
}

#[cfg(test)]
mod tests {
    use douze_types::Format;

    use super::*;

    fn entry(number: u32) -> (Key, ImageMemoryInfo) {
        let desc = ResourceDesc::texture_2d(Format::R8Unorm, 1 + number % 64, 1 + number / 64);
        let (size, alignment) = (u64::from(number) << 20, 1 << (number % 40));
        let (type_bits, prefers_dedicated) = (!number, number.is_multiple_of(3));
        let requirements = ImageRequirements { size, alignment, type_bits, prefers_dedicated };
        let info = AllocationInfo { size_in_bytes: !size, alignment: alignment << 1 };
        (Key { desc, binding: Binding::Placed }, ImageMemoryInfo { requirements, info })
    }

    #[test]
    fn threads_that_evict_each_others_entries_read_only_their_own() {
        let cache = &RequirementsCache::new();
        let churn = |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut hits = 0;
            for (key, info) in (0..100_000).map(|_| entry(random.u32(..2000))) {
                let Some(found) = cache.get(&key) else {
                    cache.insert(key, info);
                    continue;
                };
                assert_eq!(found, info);
                hits += 1;
            }
            assert!(hits > 25_000, "{hits} hits");
        };
        std::thread::scope(|scope| (0..4).for_each(|seed| _ = scope.spawn(move || churn(seed))));
    }
}
