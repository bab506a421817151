//! From a texture's description to the parameters of its image.
//!
//! Vulkan must be told at creation how an image will be viewed, aliased and sampled, and D3D12
//! says little of that in advance. So the plan allows whatever a valid program could go on to do,
//! and no more, since each extra flag can cost the image its compression.

use ash::vk::{
    self, FormatFeatureFlags2 as Can, ImageCreateFlags as Create, ImageUsageFlags as Usage,
};
use douze_types::{
    CheckedDesc, DescError, Format, PreserveFlags, ResourceDimension, ResourceFlags,
};

use super::casts::Casts;
use crate::{
    Capabilities, Features, FormatCapabilities, ImagePlan, PLANAR_FLAGS, ViewFormats,
    can_hold_shading_rates, format_aspects, is_planar, vulkan_format,
};

/// How a resource gets its memory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Binding {
    /// It has memory of its own.
    #[default]
    Committed,
    /// It lies in a heap, where others may overlap it.
    Placed,
    /// Its tiles are mapped one by one.
    Reserved,
}

/// What decides an image's parameters, besides its description.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ImageOptions<'a> {
    /// How it gets its memory.
    pub binding: Binding,
    /// The Xbox flags of its initial state.
    pub preserve: PreserveFlags,
    /// The castable formats with which the description was checked.
    pub castable_formats: &'a [Format],
    /// Whether other processes may reach its memory.
    pub is_shared: bool,
}

/// What each flag asks of the image, and of at least one of the formats that it is viewed in.
const USES: [(ResourceFlags, Usage, Can); 3] = [
    (ResourceFlags::ALLOW_RENDER_TARGET, Usage::COLOR_ATTACHMENT, Can::COLOR_ATTACHMENT),
    (
        ResourceFlags::ALLOW_DEPTH_STENCIL,
        Usage::DEPTH_STENCIL_ATTACHMENT,
        Can::DEPTH_STENCIL_ATTACHMENT,
    ),
    (ResourceFlags::ALLOW_UNORDERED_ACCESS, Usage::STORAGE, Can::STORAGE_IMAGE),
];

/// What every texture needs of its format.
pub(crate) const TEXTURE_FEATURES: Can = Can::from_raw(
    Can::SAMPLED_IMAGE.as_raw() | Can::TRANSFER_SRC.as_raw() | Can::TRANSFER_DST.as_raw(),
);

/// The parameters of the image that holds the texture `desc`.
///
/// Every layout gets optimal tiling: the order of texels is never visible, and a size that
/// depended on the heap would break allocation info.
#[inline]
pub fn plan_image(
    desc: &CheckedDesc,
    options: &ImageOptions<'_>,
    capabilities: &Capabilities,
) -> Result<ImagePlan, DescError> {
    let (format, dimension, count) = (desc.format, desc.dimension, desc.sample_desc.count);
    let image_type = image_type(dimension).ok_or(DescError::NotATexture)?;
    let unsupported = DescError::UnsupportedFormat { format, dimension };
    let Some(own) = vulkan_format(stored_format(desc, options.castable_formats), capabilities)
    else {
        return Err(unsupported);
    };
    let support = capabilities.formats.get(own.format);
    if !support.image.contains(TEXTURE_FEATURES)
        || !support.image_types[image_type.as_raw() as usize]
    {
        return Err(unsupported);
    }
    let samples = vk::SampleCountFlags::from_raw(count);
    if count > 1 && !support.samples.contains(samples) {
        return Err(DescError::UnsupportedSamples {
            format,
            count,
            quality: desc.sample_desc.quality,
        });
    }

    let mut plan = ImagePlan {
        flags: Create::empty(),
        image_type,
        format: own.format,
        extent: extent(desc),
        mip_levels: if format.is_feedback() { 1 } else { desc.mip_count() },
        array_layers: desc.array_size(),
        samples,
        tiling: vk::ImageTiling::OPTIMAL,
        usage: Usage::TRANSFER_SRC | Usage::TRANSFER_DST,
        view_formats: ViewFormats::new(),
        aspects: format_aspects(own.format),
        is_shared: options.is_shared,
        // Shared and reserved images have no compression to lose.
        is_exclusive: capabilities.workarounds.keeps_targets_exclusive
            && desc.is_target()
            && !options.is_shared
            && options.binding != Binding::Reserved,
        disable_compression: (options.is_shared
            || options.preserve.expands(desc)
            || takes_memory_unannounced(desc, options.binding))
            && capabilities.features.contains(Features::COMPRESSION_CONTROL),
    };
    let mut features = own.image_features(capabilities);
    if format.is_planar_video() {
        plan.flags = PLANAR_FLAGS;
        if support.lacks_arrays && plan.array_layers > 1 {
            return Err(DescError::TooLargeForDevice {
                field: "slice count",
                value: plan.array_layers,
                limit: 1,
            });
        }
    } else if plan.aspects == vk::ImageAspectFlags::COLOR {
        let casts = Casts::of(own.format, desc, options.castable_formats, capabilities);
        (plan.view_formats, plan.flags) = (casts.formats.clone(), casts.flags);
        features |= casts.features;
    }
    allow_uses(&mut plan, desc, support.image, features)?;
    if can_hold_shading_rates(desc)
        && options.binding != Binding::Reserved
        && !options.is_shared
        && capabilities.features.contains(Features::SHADING_RATE_IMAGE)
        && support.image.contains(Can::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR)
    {
        plan.usage |= Usage::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR;
    }
    check_size(&plan, desc, &capabilities.limits)?;
    plan.flags |= shape_flags(&plan, &capabilities.limits);
    if plan.flags.contains(Create::TYPE_2D_ARRAY_COMPATIBLE)
        && !capabilities.features.contains(Features::VOLUME_TARGETS)
    {
        return Err(DescError::VolumeTarget);
    }
    // A description never announces sample positions.
    if count > 1
        && plan.aspects.contains(vk::ImageAspectFlags::DEPTH)
        && capabilities.features.contains(Features::SAMPLE_LOCATIONS)
    {
        plan.flags |= Create::SAMPLE_LOCATIONS_COMPATIBLE_DEPTH_EXT;
    }
    plan.flags |= binding_flags(&plan, desc, options.binding, &support, capabilities)?;
    Ok(plan)
}

pub(crate) const fn image_type(dimension: ResourceDimension) -> Option<vk::ImageType> {
    match dimension {
        ResourceDimension::Unknown | ResourceDimension::Buffer => None,
        ResourceDimension::Texture1d => Some(vk::ImageType::TYPE_1D),
        ResourceDimension::Texture2d => Some(vk::ImageType::TYPE_2D),
        ResourceDimension::Texture3d => Some(vk::ImageType::TYPE_3D),
    }
}

/// D3D12 has depth and colour in one family. In Vulkan an image is one or the other for life.
#[inline]
fn stored_format(desc: &CheckedDesc, castable: &[Format]) -> Format {
    const WRITTEN: ResourceFlags =
        ResourceFlags::ALLOW_RENDER_TARGET.union(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    let format = desc.format;
    let other = if desc.flags.contains(ResourceFlags::ALLOW_DEPTH_STENCIL) {
        format.depth_format()
    } else if format.is_depth() && desc.flags.contains(ResourceFlags::ALLOW_UNORDERED_ACCESS) {
        format.typeless_family()
    } else if format == Format::A8Unorm && !castable.is_empty() && !desc.flags.intersects(WRITTEN) {
        // Only Vulkan's own A8 can be written as alpha, and only R8 can be cast.
        Some(Format::R8Unorm)
    } else {
        None
    };
    other.unwrap_or(format)
}

#[inline]
fn extent(desc: &CheckedDesc) -> vk::Extent3D {
    let (mut width, mut height) = (desc.width as u32, desc.height);
    if desc.format.is_feedback() {
        let region = desc.sampler_feedback_mip_region;
        (width, height) = (width.div_ceil(region.width), height.div_ceil(region.height));
    }
    vk::Extent3D { width, height, depth: desc.depth() }
}

#[inline]
fn allow_uses(
    plan: &mut ImagePlan,
    desc: &CheckedDesc,
    own: Can,
    any_view: Can,
) -> Result<(), DescError> {
    // douze's own shaders read samples, to resolve and to copy them.
    if desc.is_multisampled() || !desc.flags.contains(ResourceFlags::DENY_SHADER_RESOURCE) {
        plan.usage |= Usage::SAMPLED;
    }
    for (flag, usage, needed) in USES {
        // douze's own shaders write a feedback map, whatever its flags.
        let is_implied = desc.format.is_feedback() && usage == Usage::STORAGE;
        if !desc.flags.contains(flag) && !is_implied {
            continue;
        }
        if !any_view.contains(needed) {
            return Err(DescError::FormatLacksUse { format: desc.format, flag });
        }
        plan.usage |= usage;
        if !own.contains(needed) {
            plan.flags |= Create::EXTENDED_USAGE;
        }
    }
    Ok(())
}

#[inline]
fn check_size(
    plan: &ImagePlan,
    desc: &CheckedDesc,
    limits: &vk::PhysicalDeviceLimits,
) -> Result<(), DescError> {
    let side = match plan.image_type {
        vk::ImageType::TYPE_1D => limits.max_image_dimension1_d,
        vk::ImageType::TYPE_2D => limits.max_image_dimension2_d,
        _ => limits.max_image_dimension3_d,
    };
    let drawn = |limit: u32| if desc.is_target() { side.min(limit) } else { side };
    let check = |field, value, limit| match value > limit {
        true => Err(DescError::TooLargeForDevice { field, value, limit }),
        false => Ok(()),
    };
    check("width", plan.extent.width, drawn(limits.max_framebuffer_width))?;
    check("height", plan.extent.height, drawn(limits.max_framebuffer_height))?;
    check("depth", plan.extent.depth, side)?;
    check("slice count", plan.array_layers, limits.max_image_array_layers)
}

/// A description never announces cube or slice views, so whatever could have them allows them.
#[inline]
fn shape_flags(plan: &ImagePlan, limits: &vk::PhysicalDeviceLimits) -> Create {
    let vk::Extent3D { width, height, .. } = plan.extent;
    let could_be_cube = plan.array_layers >= 6
        && width == height
        && !is_planar(plan.format)
        && width <= limits.max_image_dimension_cube
        && plan.samples == vk::SampleCountFlags::TYPE_1;
    match plan.image_type {
        vk::ImageType::TYPE_2D if could_be_cube => Create::CUBE_COMPATIBLE,
        vk::ImageType::TYPE_3D if plan.usage.contains(Usage::COLOR_ATTACHMENT) => {
            Create::TYPE_2D_ARRAY_COMPATIBLE
        }
        _ => Create::empty(),
    }
}

#[inline]
fn binding_flags(
    plan: &ImagePlan,
    desc: &CheckedDesc,
    binding: Binding,
    support: &FormatCapabilities,
    capabilities: &Capabilities,
) -> Result<Create, DescError> {
    let is_sparse = || match plan.image_type {
        vk::ImageType::TYPE_2D => support.sparse_2d && !desc.is_multisampled(),
        vk::ImageType::TYPE_3D => support.sparse_3d,
        _ => false,
    };
    match binding {
        Binding::Committed => Ok(Create::empty()),
        // D3D12 hands a target's texels on only in a shared heap.
        Binding::Placed
            if capabilities.workarounds.keeps_targets_unaliased
                && desc.is_target()
                && !plan.is_shared =>
        {
            Ok(Create::empty())
        }
        // Equal images at one offset then read memory alike (PLACE-7).
        Binding::Placed => Ok(Create::ALIAS),
        Binding::Reserved if !desc.format.is_tileable() || !is_sparse() => {
            let (format, dimension) = (desc.format, desc.dimension);
            Err(DescError::NotReservable { format, dimension, samples: desc.sample_desc.count })
        }
        Binding::Reserved
            if desc.is_target() && capabilities.workarounds.draws_past_sparse_tiles =>
        {
            Err(DescError::ReservedTarget)
        }
        // VUID-VkImageCreateInfo-flags-09403
        Binding::Reserved if plan.flags.contains(Create::TYPE_2D_ARRAY_COMPATIBLE) => {
            Err(DescError::ReservedVolumeTarget)
        }
        Binding::Reserved => {
            Ok(Create::SPARSE_BINDING | Create::SPARSE_RESIDENCY | Create::SPARSE_ALIASED)
        }
    }
}

/// D3D12 asks only targets to be initialised when they take over memory, because only those have
/// metadata there. A shader may write any other placed texture with no command that names it.
/// Nor can one plane of video be initialised alone.
fn takes_memory_unannounced(desc: &CheckedDesc, binding: Binding) -> bool {
    let is_written_by_shaders =
        !desc.is_target() && desc.flags.contains(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    binding == Binding::Placed && (is_written_by_shaders || desc.format.is_planar_video())
}
