//! How much room resources take, without creating them.

use std::hash::BuildHasher;

use douze_map::{Binding, ImageOptions, plan_image};
use douze_types::{
    AllocationInfo, CheckedDesc, Format, Packer, PlacedAllocation, ResourceDesc, check_node_mask,
};
use douze_vk::ImageRequirements;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::Shared;
use crate::{Device, Result};

const SETS: usize = 256;
const WAYS: usize = 4;

/// What the driver says about a texture.
#[derive(Clone, Copy)]
pub(crate) struct TextureFacts {
    pub requirements: ImageRequirements,
    pub info: AllocationInfo,
}

impl TextureFacts {
    pub fn new(desc: &CheckedDesc, requirements: ImageRequirements) -> Self {
        let info = desc.texture_allocation_info(requirements.size, requirements.alignment);
        Self { requirements, info }
    }
}

type Key = (ResourceDesc, Binding);

#[derive(Default)]
#[repr(C)]
struct Set {
    /// Part of each way's hash, so that a miss reads no way.
    tags: [u32; WAYS],
    oldest: usize,
    ways: [Option<(Key, TextureFacts)>; WAYS],
}

impl Set {
    #[inline]
    fn find(&self, tag: u32, desc: &ResourceDesc, binding: Binding) -> Option<TextureFacts> {
        let tagged = self.tags.iter().zip(&self.ways).filter(|way| *way.0 == tag);
        let mut ways = tagged.filter_map(|way| way.1.as_ref());
        ways.find(|(key, _)| key.0 == *desc && key.1 == binding).map(|way| way.1)
    }
}

/// Remembers the driver's answers. It is set-associative, so its size is fixed, a miss costs no
/// more than a hit, and threads rarely meet.
pub(super) struct FactsCache(Box<[Mutex<Set>]>);

impl FactsCache {
    pub fn new() -> Self {
        Self((0..SETS).map(|_| Mutex::default()).collect())
    }

    /// The set of a description, and its tag.
    #[inline]
    fn set(&self, desc: &ResourceDesc) -> (&Mutex<Set>, u32) {
        let ResourceDesc { width, height, depth_or_array_size, mip_levels, format, flags, .. } =
            desc;
        let hash =
            FxBuildHasher.hash_one((width, height, depth_or_array_size, mip_levels, format, flags));
        (&self.0[hash as usize % SETS], (hash >> 32) as u32)
    }
}

impl Shared {
    /// The facts about the valid description `desc`, from the cache or else from `ask`. `options`
    /// that change the image bypass the cache.
    #[inline]
    pub fn texture_facts(
        &self,
        desc: &ResourceDesc,
        options: &ImageOptions<'_>,
        ask: impl FnOnce() -> Result<TextureFacts>,
    ) -> Result<TextureFacts> {
        if !options.preserve.is_empty() || !options.castable_formats.is_empty() {
            return ask();
        }
        // No key is built for a hit: copying a description that has just been written stalls.
        let (set, tag) = self.facts.set(desc);
        if let Some(facts) = set.lock().find(tag, desc, options.binding) {
            return Ok(facts);
        }
        let facts = ask()?;
        let set = &mut *set.lock();
        set.tags[set.oldest] = tag;
        set.ways[set.oldest] = Some(((*desc, options.binding), facts));
        set.oldest = (set.oldest + 1) % WAYS;
        Ok(facts)
    }

    /// The facts about a texture that is placed with no Xbox flags.
    #[inline]
    pub fn placed_facts(
        &self,
        desc: &ResourceDesc,
        castable_formats: &[Format],
    ) -> Result<TextureFacts> {
        let options =
            ImageOptions { binding: Binding::Placed, castable_formats, ..Default::default() };
        self.texture_facts(desc, &options, || {
            let desc = desc.check_castable(castable_formats, &self.profile)?;
            let plan = plan_image(&desc, &options, self.vk.capabilities())?;
            // SAFETY: the plan has just been made for this device.
            Ok(TextureFacts::new(&desc, unsafe { self.vk.planned_requirements(&plan) }))
        })
    }
}

impl Device {
    /// The size and alignment that one resource takes in a heap.
    ///
    /// A request for small alignment may be answered with the default, so check the result.
    #[inline]
    pub fn allocation_info(&self, desc: &ResourceDesc) -> Result<AllocationInfo> {
        self.allocation_info_castable(desc, &[])
    }

    /// Like [`allocation_info`](Self::allocation_info), for a resource with castable formats.
    #[doc(alias = "GetResourceAllocationInfo3")]
    pub fn allocation_info_castable(
        &self,
        desc: &ResourceDesc,
        castable_formats: &[Format],
    ) -> Result<AllocationInfo> {
        if desc.is_buffer() {
            let desc = desc.check_castable(castable_formats, self.profile())?;
            return Ok(desc.buffer_allocation_info().unwrap_or(AllocationInfo::INVALID));
        }
        Ok(self.shared().placed_facts(desc, castable_formats)?.info)
    }

    /// The size and alignment of `descs` laid out in order, like the members of a C struct, and
    /// where each of them goes. `visible_mask` is 0 or 1.
    #[doc(alias = "GetResourceAllocationInfo", alias = "GetResourceAllocationInfo1")]
    #[doc(alias = "GetResourceAllocationInfo2")]
    pub fn get_resource_allocation_info(
        &self,
        visible_mask: u32,
        descs: &[ResourceDesc],
    ) -> Result<(AllocationInfo, Vec<PlacedAllocation>)> {
        check_node_mask(visible_mask)?;
        let mut packer = Packer::new();
        let places = descs.iter().map(|desc| Ok(packer.push(self.allocation_info(desc)?)?));
        let places = places.collect::<Result<_>>()?;
        Ok((packer.finish(), places))
    }
}
