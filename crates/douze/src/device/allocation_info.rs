//! How much room resources take, without creating them.

use std::borrow::Cow;

use douze_map::{Binding, ImageOptions, ImagePlan, plan_image};
use douze_types::{
    AllocationInfo, CheckedDesc, DescError, Format, Packer, PlacedAllocation, ResourceDesc,
    check_node_mask,
};

use super::DeviceShared;
use super::requirements_cache::{ImageMemoryInfo, Key};
use crate::{Device, Result};

impl DeviceShared {
    /// `desc` without the alignment that `get_desc` gives a tight resource. ALIGN-8 wants 0 there,
    /// but a resource's own description must serve to make another like it.
    #[inline]
    pub fn without_own_alignment<'a>(
        &self,
        desc: &'a ResourceDesc,
        castable: &[Format],
    ) -> Cow<'a, ResourceDesc> {
        let has_alignment = desc.is_tightly_aligned() && desc.alignment != 0;
        match has_alignment && self.would_choose_alignment(desc, castable) {
            true => Cow::Owned(desc.with_alignment(0)),
            false => Cow::Borrowed(desc),
        }
    }

    #[cold]
    fn would_choose_alignment(&self, desc: &ResourceDesc, castable: &[Format]) -> bool {
        let info = self.allocation_info(&desc.with_alignment(0), castable);
        info.is_ok_and(|info| {
            [info.alignment, info.committed().alignment].contains(&desc.alignment)
        })
    }

    #[inline]
    fn allocation_info(&self, desc: &ResourceDesc, castable: &[Format]) -> Result<AllocationInfo> {
        match desc.is_buffer() {
            true => self.buffer_allocation_info(desc, castable),
            false => Ok(self.placed_memory_info(desc, castable)?.info),
        }
    }

    fn buffer_allocation_info(
        &self,
        desc: &ResourceDesc,
        castable: &[Format],
    ) -> Result<AllocationInfo> {
        let desc =
            self.without_own_alignment(desc, castable).check_castable(castable, &self.profile)?;
        Ok(desc.buffer_allocation_info().unwrap_or(AllocationInfo::INVALID))
    }

    /// The memory that the valid description `desc` needs, from the cache or else from `ask`. `options`
    /// that change the image bypass the cache.
    #[inline]
    pub fn image_memory_info(
        &self,
        desc: &ResourceDesc,
        options: &ImageOptions<'_>,
        ask: impl FnOnce() -> Result<ImageMemoryInfo>,
    ) -> Result<ImageMemoryInfo> {
        let is_plain = options.preserve.is_empty() && options.castable_formats.is_empty();
        let key = is_plain.then_some(Key { desc: *desc, binding: options.binding });
        if let Some(key) = &key
            && let Some(memory_info) = self.requirements.get(key)
        {
            return Ok(memory_info);
        }
        let memory_info = ask()?;
        key.inspect(|&key| self.requirements.insert(key, memory_info));
        Ok(memory_info)
    }

    /// The memory that a texture needs when it is placed with no Xbox flags.
    #[inline]
    pub fn placed_memory_info(
        &self,
        desc: &ResourceDesc,
        castable_formats: &[Format],
    ) -> Result<ImageMemoryInfo> {
        let options =
            ImageOptions { binding: Binding::Placed, castable_formats, ..Default::default() };
        self.image_memory_info(desc, &options, || self.ask_driver(desc, &options))
    }

    #[inline(never)]
    fn ask_driver(
        &self,
        desc: &ResourceDesc,
        options: &ImageOptions<'_>,
    ) -> Result<ImageMemoryInfo> {
        let desc = self
            .without_own_alignment(desc, options.castable_formats)
            .check_castable(options.castable_formats, &self.profile)?;
        let plan = self.supported_plan(&desc, options)?;
        // SAFETY: the plan has just been made for this device.
        Ok(ImageMemoryInfo::new(&desc, unsafe { self.vk.planned_requirements(&plan) }?))
    }

    /// The plan of a texture's image, once the driver has confirmed that it has such an image.
    pub fn supported_plan(
        &self,
        desc: &CheckedDesc,
        options: &ImageOptions<'_>,
    ) -> Result<ImagePlan> {
        let plan = plan_image(desc, options, self.vk.capabilities())?;
        let refusal = DescError::UnsupportedCombination { format: desc.format, flags: desc.flags };
        if self.vk.supports_image(&plan)? { Ok(plan) } else { Err(refusal.into()) }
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
    #[inline]
    pub fn allocation_info_castable(
        &self,
        desc: &ResourceDesc,
        castable_formats: &[Format],
    ) -> Result<AllocationInfo> {
        self.shared().allocation_info(desc, castable_formats)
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
