//! Remembers what the driver has said about textures.
//!
//! The cache is set-associative, so its size is fixed and a miss costs little more than a hit. An
//! entry is a few words under a version number, so a hit takes no lock and writes nothing.

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use douze_map::Binding;
use douze_types::{AllocationInfo, CheckedDesc, MipRegion, ResourceDesc};
use douze_vk::ImageRequirements;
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

    /// Both alignments are powers of two.
    #[inline]
    fn pack(self) -> [u64; 3] {
        let Self { requirements: needs, info } = self;
        let rest = u64::from(needs.type_bits)
            | u64::from(needs.alignment.trailing_zeros()) << 32
            | u64::from(info.alignment.trailing_zeros()) << 40
            | u64::from(needs.prefers_dedicated) << 48;
        [needs.size, info.size_in_bytes, rest]
    }

    #[inline]
    fn unpack([size, size_in_bytes, rest]: [u64; 3]) -> Self {
        let (alignment, type_bits) = (1 << (rest >> 32 & 63), rest as u32);
        let prefers_dedicated = rest >> 48 != 0;
        Self {
            requirements: ImageRequirements { size, alignment, type_bits, prefers_dedicated },
            info: AllocationInfo { size_in_bytes, alignment: 1 << (rest >> 40 & 63) },
        }
    }
}

/// All of a description, and how its image is bound. It is never all zeros, as an empty way is.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key([u64; 4]);

impl Key {
    /// `None` for a feedback map, and for a description that is too odd to be valid.
    #[inline(always)]
    pub fn of(desc: &ResourceDesc, binding: Binding) -> Option<Self> {
        let &ResourceDesc {
            dimension,
            alignment,
            width,
            height,
            depth_or_array_size,
            mip_levels,
            format,
            sample_desc,
            layout,
            flags,
            sampler_feedback_mip_region,
        } = desc;
        let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        let counts = u32::from(depth_or_array_size) | u32::from(mip_levels) << 16;
        let kinds = format as u32
            | (dimension as u32) << 16
            | (layout as u32) << 24
            | (binding as u32) << 28;
        if (width | alignment) >> 32 != 0 || sampler_feedback_mip_region != MipRegion::NONE {
            return None;
        }
        Some(Self([
            pair(width as u32, height),
            pair(counts, kinds | 1 << 31),
            pair(flags.bits(), alignment as u32),
            pair(sample_desc.count, sample_desc.quality),
        ]))
    }

    #[inline(always)]
    fn hash(self) -> usize {
        FxBuildHasher.hash_one((self.0[0], self.0[1], self.0[2] ^ self.0[3] << 16)) as usize
    }
}

#[derive(Default)]
#[repr(align(64))]
struct Way {
    /// Odd while a thread writes the rest.
    version: AtomicU64,
    key: [AtomicU64; 4],
    facts: [AtomicU64; 3],
}

impl Way {
    #[inline(always)]
    fn read(&self, key: Key) -> Option<[u64; 3]> {
        let version = self.version.load(Acquire);
        if !self.key.iter().zip(key.0).all(|(word, wanted)| word.load(Relaxed) == wanted) {
            return None;
        }
        let [a, b, c] = &self.facts;
        let facts = [a.load(Relaxed), b.load(Relaxed), c.load(Relaxed)];
        fence(Acquire);
        (self.version.load(Relaxed) == version & !1).then_some(facts)
    }

    /// Does nothing if another thread is writing it.
    #[inline]
    fn write(&self, key: Key, facts: [u64; 3]) {
        let version = self.version.load(Relaxed) & !1;
        if self.version.compare_exchange(version, version + 1, Acquire, Relaxed).is_ok() {
            fence(Release);
            self.key.iter().zip(key.0).for_each(|(word, value)| word.store(value, Relaxed));
            self.facts.iter().zip(facts).for_each(|(word, value)| word.store(value, Relaxed));
            self.version.store(version + 2, Release);
        }
    }
}

pub(super) struct RequirementsCache(Box<[[Way; WAYS]; SETS]>);

impl RequirementsCache {
    pub fn new() -> Self {
        // An array would be built on the stack, and it has 64 KiB.
        let sets: Box<[_]> = (0..SETS).map(|_| Default::default()).collect();
        Self(sets.try_into().ok().expect("there are that many"))
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<ImageMemoryInfo> {
        for way in &self.0[key.hash() % SETS] {
            if let Some(facts) = way.read(key) {
                return Some(ImageMemoryInfo::unpack(facts));
            }
        }
        None
    }

    /// Takes the ways of a set in turn: the oldest is the first that has been written least often.
    #[inline]
    pub fn insert(&self, key: Key, facts: ImageMemoryInfo) {
        let ways = self.0[key.hash() % SETS].iter();
        if let Some(oldest) = ways.min_by_key(|way| way.version.load(Relaxed)) {
            oldest.write(key, facts.pack());
        }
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
        (Key::of(&desc, Binding::Placed).unwrap(), ImageMemoryInfo { requirements, info })
    }

    #[test]
    fn threads_that_evict_each_others_entries_read_only_their_own() {
        let cache = &RequirementsCache::new();
        let churn = |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut hits = 0;
            for (key, facts) in (0..100_000).map(|_| entry(random.u32(..2000))) {
                let Some(found) = cache.get(key) else {
                    cache.insert(key, facts);
                    continue;
                };
                assert_eq!(found, facts);
                hits += 1;
            }
            assert!(hits > 25_000, "{hits} hits");
        };
        std::thread::scope(|scope| (0..4).for_each(|seed| _ = scope.spawn(move || churn(seed))));
    }
}
