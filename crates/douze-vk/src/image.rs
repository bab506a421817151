//! Buffers, images and their views.

use std::sync::Arc;

use ash::vk;
use douze_map::{BufferViewPlan, Features, ImagePlan, ImageViewPlan, buffer_usage};

use crate::memory::HANDLE_TYPE;
use crate::{Context, Device, Owned, Result};

/// The memory that an image needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ImageRequirements {
    /// Bytes, up to a multiple of `bufferImageGranularity` so that no buffer comes too close.
    pub size: u64,
    /// The alignment, which is at least that granularity.
    pub alignment: u64,
    /// The memory types that suit it, one bit each.
    pub type_bits: u32,
    /// Whether the driver asks that it have an allocation to itself.
    pub prefers_dedicated: bool,
}

impl Device {
    /// Creates the image of `plan`.
    ///
    /// # Safety
    ///
    /// `douze_map::plan_image` made the plan for this device, which
    /// [supports](Self::supports_image) it.
    #[inline]
    pub unsafe fn create_image(self: &Arc<Self>, plan: &ImagePlan) -> Result<Owned<vk::Image>> {
        // SAFETY: a plan holds only parameters that the device's capabilities allow.
        let raw = self.with_info(plan, |info| unsafe { self.raw().create_image(info, None) });
        // SAFETY: the device has just made it.
        Ok(unsafe { Owned::new(self, raw.context("vkCreateImage")?) })
    }

    /// What the image of `plan` would need. Only a device without maintenance4 has to create it.
    ///
    /// # Safety
    ///
    /// As for [`create_image`](Self::create_image).
    pub unsafe fn planned_requirements(
        self: &Arc<Self>,
        plan: &ImagePlan,
    ) -> Result<ImageRequirements> {
        if !self.capabilities().features.contains(Features::MAINTENANCE_4) {
            // SAFETY: the caller's contract.
            return Ok(self.image_requirements(&unsafe { self.create_image(plan) }?));
        }
        Ok(self.requirements(|out| {
            self.with_info(plan, |info| {
                let query = vk::DeviceImageMemoryRequirements::default().create_info(info);
                // SAFETY: as in `create_image`, and maintenance4 is enabled.
                unsafe { self.raw().get_device_image_memory_requirements(&query, out) }
            })
        }))
    }

    /// Whether the driver has an image with exactly the flags, usage and size of `plan`. A format's
    /// features promise each use by itself, and not their combinations.
    pub fn supports_image(&self, plan: &ImagePlan) -> Result<bool> {
        let mut formats = vk::ImageFormatListCreateInfo::default().view_formats(&plan.view_formats);
        let query = vk::PhysicalDeviceImageFormatInfo2::default()
            .format(plan.format)
            .ty(plan.image_type)
            .tiling(plan.tiling)
            .usage(plan.usage)
            .flags(plan.flags)
            .push_next(&mut formats);
        let (adapter, mut answer) = (self.adapter(), vk::ImageFormatProperties2::default());
        // SAFETY: a query on a live adapter, which takes any combination of valid bits.
        let result = unsafe {
            let instance = adapter.instance().raw();
            instance.get_physical_device_image_format_properties2(
                adapter.raw(),
                &query,
                &mut answer,
            )
        };
        if result == Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) {
            return Ok(false);
        }
        result.context("vkGetPhysicalDeviceImageFormatProperties2")?;
        let (most, extent) = (answer.image_format_properties, plan.extent);
        Ok(most.sample_counts.contains(plan.samples)
            && extent.width <= most.max_extent.width
            && extent.height <= most.max_extent.height
            && extent.depth <= most.max_extent.depth
            && plan.mip_levels <= most.max_mip_levels
            && plan.array_layers <= most.max_array_layers)
    }

    /// What `image` needs.
    pub fn image_requirements(&self, image: &Owned<vk::Image>) -> ImageRequirements {
        let query = vk::ImageMemoryRequirementsInfo2::default().image(image.raw());
        // SAFETY: the image is alive, and its own device is asked.
        self.requirements(|out| unsafe {
            image.device().raw().get_image_memory_requirements2(&query, out)
        })
    }

    /// Like [`image_requirements`](Self::image_requirements), with the driver's own size, which
    /// shared memory that is dedicated to the image must have.
    pub fn exact_image_requirements(&self, image: &Owned<vk::Image>) -> ImageRequirements {
        // SAFETY: the image is alive, and its own device is asked.
        let size = unsafe { image.device().raw().get_image_memory_requirements(image.raw()) }.size;
        ImageRequirements { size, ..self.image_requirements(image) }
    }

    /// Creates a buffer with every usage.
    ///
    /// # Safety
    ///
    /// `size` is from 1 to the largest that the device allows, and it has the features of `flags`.
    pub unsafe fn create_buffer(
        self: &Arc<Self>,
        size: u64,
        flags: vk::BufferCreateFlags,
    ) -> Result<Owned<vk::Buffer>> {
        // SAFETY: the usage holds only bits of enabled features.
        let raw = unsafe { self.raw().create_buffer(&self.buffer_info(size).flags(flags), None) };
        // SAFETY: the device has just made it.
        Ok(unsafe { Owned::new(self, raw.context("vkCreateBuffer")?) })
    }

    /// Creates a view of `image`.
    ///
    /// # Safety
    ///
    /// The image is this device's, alive, and bound or sparse. `plan` was made for it.
    pub unsafe fn create_image_view(
        self: &Arc<Self>,
        image: vk::Image,
        plan: &ImageViewPlan,
    ) -> Result<Owned<vk::ImageView>> {
        // SAFETY: a plan holds only parameters that the image and the device allow.
        plan.with_create_info(image, |info| unsafe {
            self.own("vkCreateImageView", |raw| raw.create_image_view(info, None))
        })
    }

    /// Creates a typed view of `buffer`.
    ///
    /// # Safety
    ///
    /// The buffer is this device's, alive, and bound or sparse. `plan` was made for a range of it.
    pub unsafe fn create_buffer_view(
        self: &Arc<Self>,
        buffer: vk::Buffer,
        &BufferViewPlan { format, usage, offset, size }: &BufferViewPlan,
    ) -> Result<Owned<vk::BufferView>> {
        let mut usage = usage.map(|it| vk::BufferUsageFlags2CreateInfoKHR::default().usage(it));
        let mut info = vk::BufferViewCreateInfo::default()
            .buffer(buffer)
            .format(format)
            .offset(offset)
            .range(size);
        if let Some(usage) = &mut usage {
            info = info.push_next(usage);
        }
        // SAFETY: a plan has checked the range, the alignment and the format.
        unsafe { self.own("vkCreateBufferView", |raw| raw.create_buffer_view(&info, None)) }
    }

    pub(crate) fn buffer_requirements(
        self: &Arc<Self>,
        size: u64,
        is_shared: bool,
    ) -> Result<vk::MemoryRequirements> {
        self.with_buffer_info(size, is_shared, |info| {
            if !self.capabilities().features.contains(Features::MAINTENANCE_4) {
                // SAFETY: as in `create_buffer`.
                let buffer =
                    unsafe { self.own("vkCreateBuffer", |raw| raw.create_buffer(info, None)) }?;
                // SAFETY: the buffer is alive.
                return Ok(unsafe { self.raw().get_buffer_memory_requirements(buffer.raw()) });
            }
            let query = vk::DeviceBufferMemoryRequirements::default().create_info(info);
            let mut out = vk::MemoryRequirements2::default();
            // SAFETY: as in `create_buffer`, and maintenance4 is enabled.
            unsafe { self.raw().get_device_buffer_memory_requirements(&query, &mut out) };
            Ok(out.memory_requirements)
        })
    }

    /// The device address of `buffer`; 0 on a device without addresses.
    ///
    /// # Safety
    ///
    /// This device made the buffer, which is bound to memory or sparse.
    pub unsafe fn buffer_address(&self, buffer: vk::Buffer) -> u64 {
        if !self.capabilities().features.contains(Features::BUFFER_ADDRESS) {
            return 0;
        }
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer);
        // SAFETY: the caller's contract; with the feature, every buffer has the usage.
        unsafe { self.raw().get_buffer_device_address(&info) }
    }

    /// Calls `call` with the parameters of a buffer in memory that is shared, or is not.
    pub(crate) fn with_buffer_info<T>(
        &self,
        size: u64,
        is_shared: bool,
        call: impl FnOnce(&vk::BufferCreateInfo<'_>) -> T,
    ) -> T {
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(HANDLE_TYPE);
        let info = self.buffer_info(size);
        call(&if is_shared { info.push_next(&mut external) } else { info })
    }

    pub(crate) fn buffer_info(&self, size: u64) -> vk::BufferCreateInfo<'_> {
        let (sharing_mode, families) = self.sharing();
        vk::BufferCreateInfo::default()
            .size(size)
            .usage(buffer_usage(self.capabilities()))
            .sharing_mode(sharing_mode)
            .queue_family_indices(families)
    }

    fn requirements(
        &self,
        ask: impl FnOnce(&mut vk::MemoryRequirements2<'_>),
    ) -> ImageRequirements {
        let mut dedicated = vk::MemoryDedicatedRequirements::default();
        let mut out = vk::MemoryRequirements2::default().push_next(&mut dedicated);
        ask(&mut out);
        let vk::MemoryRequirements { size, alignment, memory_type_bits } = out.memory_requirements;
        let capabilities = self.capabilities();
        let granularity = capabilities.limits.buffer_image_granularity.next_power_of_two();
        ImageRequirements {
            size: size.saturating_add(granularity - 1) & !(granularity - 1),
            alignment: alignment.max(granularity).max(capabilities.memory.min_image_alignment),
            type_bits: memory_type_bits,
            prefers_dedicated: dedicated.prefers_dedicated_allocation == vk::TRUE,
        }
    }

    #[inline]
    fn with_info<T>(
        &self,
        plan: &ImagePlan,
        call: impl FnOnce(&vk::ImageCreateInfo<'_>) -> T,
    ) -> T {
        let (sharing_mode, families) = match plan.is_exclusive {
            true => (vk::SharingMode::EXCLUSIVE, &[][..]),
            false => self.sharing(),
        };
        let mut formats = vk::ImageFormatListCreateInfo::default().view_formats(&plan.view_formats);
        let mut compression =
            vk::ImageCompressionControlEXT::default().flags(vk::ImageCompressionFlagsEXT::DISABLED);
        let mut info = vk::ImageCreateInfo::default()
            .flags(plan.flags)
            .image_type(plan.image_type)
            .format(plan.format)
            .extent(plan.extent)
            .mip_levels(plan.mip_levels)
            .array_layers(plan.array_layers)
            .samples(plan.samples)
            .tiling(plan.tiling)
            .usage(plan.usage)
            .sharing_mode(sharing_mode)
            .queue_family_indices(families);
        if !plan.view_formats.is_empty() {
            info = info.push_next(&mut formats);
        }
        if plan.disable_compression {
            info = info.push_next(&mut compression);
        }
        let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(HANDLE_TYPE);
        if plan.is_shared {
            info = info.push_next(&mut external);
        }
        call(&info)
    }
}
