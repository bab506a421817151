//! Asks the driver what it can do.

use std::ffi::CStr;

use ash::khr;
use ash::vk::{self, FormatFeatureFlags2 as Can, ImageUsageFlags as Usage};
use douze_map::{
    Capabilities, Features, FormatCapabilities, LaterLimits, LayoutPolicy, MemoryCapabilities,
    PLANAR_FLAGS, Workarounds, format_aspects, is_planar, queried_formats,
};

use crate::memory::shares_buffers;
use crate::{Adapter, Context, Result};

const NVIDIA: u32 = 0x10DE;
/// Leaves room below 2 GiB, where a signed offset would wrap round.
const MAX_STREAM_OUTPUT_SIZE: u64 = 2047 << 20;

const MAX_VIEW_SLOTS: u32 = 1 << 20;
/// lavapipe zeroes 64 bytes of system memory for each slot when the device is created.
const MAX_SOFTWARE_VIEW_SLOTS: u32 = 1 << 18;
/// Room for the samplers and render targets, which count among a stage's resources too.
const OTHER_RESOURCES: u32 = 8192;

pub(crate) fn capabilities(
    adapter: &Adapter,
    listed: &[vk::ExtensionProperties],
    core: vk::PhysicalDeviceFeatures,
    mut features: Features,
) -> Result<Capabilities> {
    let (instance, physical) = (adapter.instance().raw(), adapter.raw());
    if features.contains(Features::CALIBRATED_TIMESTAMPS) && !crate::clock::has_domains(adapter)? {
        features -= Features::CALIBRATED_TIMESTAMPS;
    }
    if features.contains(Features::GENERATED_COMMANDS) && !crate::generated::is_complete(adapter) {
        features -= Features::GENERATED_COMMANDS;
    }
    let (properties, later_limits, max_allocation_size) = properties(adapter, &core, &mut features);
    // SAFETY: a query on a live adapter.
    let memory = unsafe { instance.get_physical_device_memory_properties(physical) };
    let driver = driver_id(adapter, listed);
    let mut capabilities = Capabilities {
        api_version: adapter.api_version(),
        driver,
        core,
        features,
        limits: properties.limits,
        later_limits,
        sparse: properties.sparse_properties,
        // SAFETY: a query on a live adapter.
        queue_families: unsafe { instance.get_physical_device_queue_family_properties(physical) },
        memory: MemoryCapabilities {
            types: memory.memory_types_as_slice().to_vec(),
            heaps: memory.memory_heaps_as_slice().to_vec(),
            max_allocation_size,
            is_integrated: adapter.is_integrated(),
            ..Default::default()
        },
        layout_policy: layout_policy(adapter, listed),
        workarounds: Workarounds::for_driver(
            driver,
            properties.api_version,
            later_limits.wave_sizes[0],
        ),
        ..Default::default()
    };
    if features.contains(Features::EXTERNAL_MEMORY) && !shares_buffers(adapter, &capabilities) {
        capabilities.features -= Features::EXTERNAL_MEMORY;
    }
    for (format, _) in queried_formats().filter(|&(_, needed)| features.contains(needed)) {
        let query = FormatQuery { adapter, capabilities: &capabilities, format };
        let support = query.run()?;
        capabilities.formats.set(format, support);
    }
    Ok(capabilities)
}

/// Forgets the formats whose features are gone.
pub(crate) fn drop_gated_formats(capabilities: &mut Capabilities) {
    let features = capabilities.features;
    for (format, _) in queried_formats().filter(|&(_, needed)| !features.contains(needed)) {
        capabilities.formats.set(format, FormatCapabilities::default());
    }
}

pub(crate) fn lists(listed: &[vk::ExtensionProperties], name: &CStr) -> bool {
    listed.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

fn driver_id(adapter: &Adapter, listed: &[vk::ExtensionProperties]) -> vk::DriverId {
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    if adapter.api_version() >= vk::API_VERSION_1_2 || lists(listed, khr::driver_properties::NAME) {
        let (instance, physical) = (adapter.instance().raw(), adapter.raw());
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        // SAFETY: the adapter has the version or the extension of the chained struct.
        unsafe { instance.get_physical_device_properties2(physical, &mut all) };
    }
    driver.driver_id
}

/// NVIDIA's hardware and software renderers ignore layouts, and other drivers can say that they do.
fn layout_policy(adapter: &Adapter, listed: &[vk::ExtensionProperties]) -> LayoutPolicy {
    let info = adapter.info();
    let ignores_layouts = info.vendor_id == NVIDIA
        || info.kind == vk::PhysicalDeviceType::CPU
        || has_unified_layouts(adapter, listed);
    if ignores_layouts { LayoutPolicy::Unified } else { LayoutPolicy::Attachments }
}

/// `VK_KHR_unified_image_layouts` is newer than ash's headers.
fn has_unified_layouts(adapter: &Adapter, listed: &[vk::ExtensionProperties]) -> bool {
    #[repr(C)]
    struct UnifiedImageLayoutsFeatures {
        header: vk::BaseOutStructure<'static>,
        unified_image_layouts: vk::Bool32,
        unified_image_layouts_video: vk::Bool32,
    }
    let (instance, physical) = (adapter.instance().raw(), adapter.raw());
    if !lists(listed, c"VK_KHR_unified_image_layouts") {
        return false;
    }
    let s_type = vk::StructureType::from_raw(1_000_527_000);
    let mut unified = UnifiedImageLayoutsFeatures {
        header: vk::BaseOutStructure { s_type, ..Default::default() },
        unified_image_layouts: vk::FALSE,
        unified_image_layouts_video: vk::FALSE,
    };
    let mut features =
        vk::PhysicalDeviceFeatures2 { p_next: (&raw mut unified).cast(), ..Default::default() };
    // SAFETY: the extension is listed, and the struct has the layout that it specifies.
    unsafe { instance.get_physical_device_features2(physical, &mut features) };
    unified.unified_image_layouts == vk::TRUE
}

/// Also takes away the features that a property rules out.
fn properties(
    adapter: &Adapter,
    core: &vk::PhysicalDeviceFeatures,
    features: &mut Features,
) -> (vk::PhysicalDeviceProperties, LaterLimits, u64) {
    let mut allocation = vk::PhysicalDeviceMaintenance3Properties::default();
    let mut buffer = vk::PhysicalDeviceMaintenance4Properties::default();
    let mut resolve = vk::PhysicalDeviceDepthStencilResolveProperties::default();

    let mut indexing = vk::PhysicalDeviceDescriptorIndexingProperties::default();
    let mut feedback = vk::PhysicalDeviceTransformFeedbackPropertiesEXT::default();
    let mut divisor = vk::PhysicalDeviceVertexAttributeDivisorPropertiesEXT::default();
    let mut texels = vk::PhysicalDeviceTexelBufferAlignmentProperties::default();
    let mut rays = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR::default();
    let mut border = vk::PhysicalDeviceCustomBorderColorPropertiesEXT::default();
    let mut conservative = vk::PhysicalDeviceConservativeRasterizationPropertiesEXT::default();
    let mut locations = vk::PhysicalDeviceSampleLocationsPropertiesEXT::default();
    let mut waves = vk::PhysicalDeviceSubgroupProperties::default();
    let mut wave_sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut all = vk::PhysicalDeviceProperties2::default()
        .push_next(&mut allocation)
        .push_next(&mut waves)
        .push_next(&mut resolve);
    let optional: [(_, &mut dyn vk::ExtendsPhysicalDeviceProperties2); 11] = [
        (Features::MAINTENANCE_4, &mut buffer),
        (Features::FLOAT_CONTROLS, &mut floats),
        (Features::WAVE_SIZE_CONTROL, &mut wave_sizes),
        (Features::CUSTOM_BORDER_COLOR, &mut border),
        (Features::RAY_TRACING_PIPELINE, &mut rays),
        (Features::SINGLE_TEXEL_ALIGNMENT, &mut texels),
        (Features::CONSERVATIVE_RASTER, &mut conservative),
        (Features::SAMPLE_LOCATIONS, &mut locations),
        (Features::DESCRIPTOR_INDEXING, &mut indexing),
        (Features::TRANSFORM_FEEDBACK, &mut feedback),
        (Features::VERTEX_DIVISOR, &mut divisor),
    ];
    for (_, next) in optional.into_iter().filter(|(needed, _)| features.contains(*needed)) {
        all = all.push_next(next);
    }
    // SAFETY: the chain holds only structs of features that the adapter has.
    unsafe { adapter.instance().raw().get_physical_device_properties2(adapter.raw(), &mut all) };
    let properties = all.properties;
    if !features.contains(Features::MAINTENANCE_4) {
        buffer.max_buffer_size = allocation.max_memory_allocation_size;
    }
    if texels.storage_texel_buffer_offset_single_texel_alignment == vk::FALSE
        || texels.uniform_texel_buffer_offset_single_texel_alignment == vk::FALSE
    {
        *features -= Features::SINGLE_TEXEL_ALIGNMENT;
    }
    if conservative.primitive_overestimation_size > 0.5 {
        *features -= Features::CONSERVATIVE_RASTER;
    }
    if !has_d3d_sample_positions(&locations, &properties.limits) {
        *features -= Features::SAMPLE_LOCATIONS;
    }
    // Buffers are always bounded, which such a device cannot combine with late updates (10247).
    if indexing.robust_buffer_access_update_after_bind == vk::FALSE {
        *features -= Features::DESCRIPTOR_INDEXING;
    }

    let is_software = properties.device_type == vk::PhysicalDeviceType::CPU;
    if !wave_sizes.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE) {
        *features -= Features::WAVE_SIZE_CONTROL;
    }
    let special_floats = [
        (features.contains(Features::FLOAT16), floats.shader_signed_zero_inf_nan_preserve_float16),
        (true, floats.shader_signed_zero_inf_nan_preserve_float32),
        (core.shader_float64 == vk::TRUE, floats.shader_signed_zero_inf_nan_preserve_float64),
    ];

    let limits = LaterLimits {
        max_view_slots: indexing
            .max_per_stage_descriptor_update_after_bind_sampled_images
            .min(indexing.max_per_stage_descriptor_update_after_bind_storage_images)
            .min(indexing.max_descriptor_set_update_after_bind_sampled_images)
            .min(indexing.max_descriptor_set_update_after_bind_storage_images)
            .min(indexing.max_per_stage_update_after_bind_resources.saturating_sub(OTHER_RESOURCES))
            .min(indexing.max_update_after_bind_descriptors_in_all_pools / 2)
            .min(if is_software { MAX_SOFTWARE_VIEW_SLOTS } else { MAX_VIEW_SLOTS }),
        max_bindless_samplers: indexing
            .max_per_stage_descriptor_update_after_bind_samplers
            .min(indexing.max_descriptor_set_update_after_bind_samplers),
        max_transform_feedback_buffers: feedback.max_transform_feedback_buffers,
        max_transform_feedback_size: feedback
            .max_transform_feedback_buffer_size
            .min(MAX_STREAM_OUTPUT_SIZE),
        max_transform_feedback_stride: feedback.max_transform_feedback_buffer_data_stride,
        max_transform_feedback_entry_end: feedback.max_transform_feedback_buffer_data_size,
        max_transform_feedback_vertex_size: feedback.max_transform_feedback_stream_data_size,
        max_queried_streams: feedback.max_transform_feedback_streams
            * feedback.transform_feedback_queries,
        max_custom_border_samplers: border.max_custom_border_color_samplers,
        wave_stages: waves.supported_stages,
        wave_operations: waves.supported_operations,
        wave_sizes: match wave_sizes.min_subgroup_size {
            0 => [waves.subgroup_size; 2],
            fewest => [fewest, wave_sizes.max_subgroup_size],
        },
        max_waves_in_group: wave_sizes.max_compute_workgroup_subgroups,
        preserves_special_floats: !special_floats.contains(&(true, vk::FALSE)),
        preserves_denormals: floats.shader_denorm_preserve_float32 == vk::TRUE,
        flushes_denormals: floats.shader_denorm_flush_to_zero_float32 == vk::TRUE,
        max_geometry_streams: feedback.max_transform_feedback_streams,
        mesh: crate::mesh::limits(adapter, *features),
        shading_rate: crate::shading_rate::limits(adapter, features),
        max_buffer_size: buffer.max_buffer_size,
        max_ray_recursion_depth: rays.max_ray_recursion_depth,
        max_rays: rays.max_ray_dispatch_invocation_count,
        max_vertex_divisor: divisor.max_vertex_attrib_divisor,
        vertex_stride_alignment: 0,
        depth_resolve_modes: resolve.supported_depth_resolve_modes,
        stencil_resolve_modes: resolve.supported_stencil_resolve_modes,
        resolve_one_plane: resolve.independent_resolve_none == vk::TRUE,
    };
    (properties, limits, allocation.max_memory_allocation_size.min(buffer.max_buffer_size))
}

/// One struct of properties.
///
/// # Safety
///
/// The adapter has the extension that `T` belongs to.
pub(crate) unsafe fn properties_of<T: vk::ExtendsPhysicalDeviceProperties2 + Default>(
    adapter: &Adapter,
) -> T {
    let mut own = T::default();
    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut own);
    // SAFETY: the caller's contract.
    unsafe { adapter.instance().raw().get_physical_device_properties2(adapter.raw(), &mut all) };
    own
}

/// D3D places samples on a grid of sixteenths, at any count that targets have, between any draws.
fn has_d3d_sample_positions(
    locations: &vk::PhysicalDeviceSampleLocationsPropertiesEXT<'_>,
    limits: &vk::PhysicalDeviceLimits,
) -> bool {
    let two_to_sixteen = vk::SampleCountFlags::from_raw(2 | 4 | 8 | 16);
    let counts = limits.framebuffer_color_sample_counts & two_to_sixteen;
    let [low, high] = locations.sample_location_coordinate_range;
    locations.sample_location_sample_counts.contains(counts)
        && locations.variable_sample_locations == vk::TRUE
        && locations.sample_location_sub_pixel_bits >= 4
        && low <= 0.0
        && high >= 15.0 / 16.0
}

struct FormatQuery<'a> {
    adapter: &'a Adapter,
    capabilities: &'a Capabilities,
    format: vk::Format,
}

impl FormatQuery<'_> {
    fn run(&self) -> Result<FormatCapabilities> {
        let (image, mut buffer) = self.features();
        let packed = vk::Format::R4G4B4A4_UNORM_PACK16..=vk::Format::A1R5G5B5_UNORM_PACK16;
        let others = [vk::Format::A4R4G4B4_UNORM_PACK16, vk::Format::A8_UNORM_KHR];
        if self.capabilities.workarounds.misfetches_small_formats
            && (packed.contains(&self.format) || others.contains(&self.format))
        {
            buffer &= !Can::VERTEX_BUFFER;
        }
        let mut support = FormatCapabilities { image, buffer, ..Default::default() };
        if !image.contains(Can::SAMPLED_IMAGE | Can::TRANSFER_SRC | Can::TRANSFER_DST) {
            return Ok(support);
        }
        let plain = Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let mut target = plain;
        for (can, usage) in [
            (Can::COLOR_ATTACHMENT, Usage::COLOR_ATTACHMENT),
            (Can::DEPTH_STENCIL_ATTACHMENT, Usage::DEPTH_STENCIL_ATTACHMENT),
        ] {
            target |= if image.contains(can) { usage } else { Usage::empty() };
        }
        if is_planar(self.format) {
            return self.planar(image, plain);
        }
        for (raw, exists) in (0..).zip(&mut support.image_types) {
            *exists = !self.samples(vk::ImageType::from_raw(raw), plain)?.is_empty();
        }
        support.samples = self.samples(vk::ImageType::TYPE_2D, target)?;

        let core = &self.capabilities.core;
        support.sparse_2d = core.sparse_residency_image2_d == vk::TRUE
            && support.samples.contains(vk::SampleCountFlags::TYPE_1)
            && self.is_sparse(vk::ImageType::TYPE_2D, target);
        support.sparse_3d = core.sparse_residency_image3_d == vk::TRUE
            && support.image_types[2]
            && self.is_sparse(vk::ImageType::TYPE_3D, plain);
        Ok(support)
    }

    /// The features of optimally tiled images, and of buffers.
    fn features(&self) -> (Can, Can) {
        let is_wide = self.capabilities.features.contains(Features::FORMAT_FEATURES_2);
        let mut wide = vk::FormatProperties3::default();
        let mut all = vk::FormatProperties2::default();
        if is_wide {
            all = all.push_next(&mut wide);
        }
        let (instance, physical) = (self.adapter.instance().raw(), self.adapter.raw());
        // SAFETY: the format and the chained struct belong to features that the adapter has.
        unsafe { instance.get_physical_device_format_properties2(physical, self.format, &mut all) };
        let narrow = all.format_properties;
        if is_wide {
            return (wide.optimal_tiling_features, wide.buffer_features);
        }
        let widen = |flags: vk::FormatFeatureFlags| Can::from_raw(flags.as_raw().into());
        (widen(narrow.optimal_tiling_features), widen(narrow.buffer_features))
    }

    /// Planar video is drawn to and stored to through views of one plane, so its own features do not
    /// say whether that works. An image with the usage does.
    fn planar(&self, own: Can, plain: Usage) -> Result<FormatCapabilities> {
        let ask = |usage| self.properties(vk::ImageType::TYPE_2D, plain | usage, PLANAR_FLAGS);
        let properties = ask(Usage::empty())?;
        let drawn = Can::COLOR_ATTACHMENT | Can::COLOR_ATTACHMENT_BLEND;
        let mut image = own & !(drawn | Can::STORAGE_IMAGE) | Can::SAMPLED_IMAGE_FILTER_LINEAR;
        for (can, usage) in [(drawn, Usage::COLOR_ATTACHMENT), (Can::STORAGE_IMAGE, Usage::STORAGE)]
        {
            image |= if ask(usage)?.sample_counts.is_empty() { Can::empty() } else { can };
        }
        if self.capabilities.workarounds.draws_to_first_plane {
            image &= !drawn;
        }
        Ok(FormatCapabilities {
            image,
            image_types: [false, !properties.sample_counts.is_empty(), false],
            samples: vk::SampleCountFlags::TYPE_1,
            lacks_arrays: properties.max_array_layers
                < self.capabilities.limits.max_image_array_layers,
            ..Default::default()
        })
    }

    /// The sample counts of such an image; none if it cannot exist.
    fn samples(&self, kind: vk::ImageType, usage: Usage) -> Result<vk::SampleCountFlags> {
        Ok(self.properties(kind, usage, vk::ImageCreateFlags::empty())?.sample_counts)
    }

    /// The limits of such an image; zeros if it cannot exist.
    fn properties(
        &self,
        kind: vk::ImageType,
        usage: Usage,
        flags: vk::ImageCreateFlags,
    ) -> Result<vk::ImageFormatProperties> {
        // SAFETY: a query on a live adapter, with a usage that is not empty.
        let result = unsafe {
            self.adapter.instance().raw().get_physical_device_image_format_properties(
                self.adapter.raw(),
                self.format,
                kind,
                vk::ImageTiling::OPTIMAL,
                usage,
                flags,
            )
        };
        match result {
            Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) => Ok(Default::default()),
            result => result.context("vkGetPhysicalDeviceImageFormatProperties"),
        }
    }

    /// Whether such a sparse image exists, with the standard tile shape.
    fn is_sparse(&self, kind: vk::ImageType, usage: Usage) -> bool {
        // SAFETY: a query on a live adapter, with a sample count that the format has (01094).
        let aspects = unsafe {
            self.adapter.instance().raw().get_physical_device_sparse_image_format_properties(
                self.adapter.raw(),
                self.format,
                kind,
                vk::SampleCountFlags::TYPE_1,
                usage,
                vk::ImageTiling::OPTIMAL,
            )
        };
        aspects.iter().any(|aspect| {
            aspect.aspect_mask.intersects(format_aspects(self.format))
                && !aspect.flags.contains(vk::SparseImageFormatFlags::NONSTANDARD_BLOCK_SIZE)
        })
    }
}
