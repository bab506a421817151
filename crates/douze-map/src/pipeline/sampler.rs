//! Samplers.

use ash::vk;
use douze_types::{
    BorderColor, FilterReduction, SamplerDesc, SamplerError, StaticBorderColor, TextureAddressMode,
};

use super::fixed_function::compare_op;
use crate::{Capabilities, Features};

/// The parameters of a Vulkan sampler. Whatever the description does not use is left at zero, so
/// samplers that behave alike have equal plans.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SamplerPlan {
    /// The minification and magnification filters.
    pub filters: [vk::Filter; 2],
    /// The filter between mips.
    pub mipmap_mode: vk::SamplerMipmapMode,
    /// The address modes along u, v and w.
    pub address: [vk::SamplerAddressMode; 3],
    /// The bits of the bias, the least level and the greatest level, as `f32`.
    pub lod: [u32; 3],
    /// The most anisotropy; 1 turns it off.
    pub max_anisotropy: u32,
    /// The comparison, if there is one.
    pub compare: Option<vk::CompareOp>,
    /// How texels are combined.
    pub reduction: vk::SamplerReductionMode,
    /// The border colour.
    pub border: vk::BorderColor,
    /// The bits of a custom border colour.
    pub custom_border: Option<[u32; 4]>,
}

/// The sampler for a description that has passed its own check.
pub fn plan_sampler(
    desc: &SamplerDesc,
    device: &Capabilities,
) -> Result<SamplerPlan, SamplerError> {
    let (filter, has) = (desc.filter, |feature| device.features.contains(feature));
    let reduction = match filter.reduction() {
        FilterReduction::Standard | FilterReduction::Comparison => {
            vk::SamplerReductionMode::WEIGHTED_AVERAGE
        }
        _ if !has(Features::SAMPLER_MIN_MAX) => return Err(SamplerError::MinMax),
        FilterReduction::Minimum => vk::SamplerReductionMode::MIN,
        FilterReduction::Maximum => vk::SamplerReductionMode::MAX,
    };
    if desc.address.contains(&TextureAddressMode::MirrorOnce) && !has(Features::MIRROR_CLAMP) {
        return Err(SamplerError::MirrorOnce);
    }
    let (border, custom_border) = match desc.address.contains(&TextureAddressMode::Border) {
        true => border(desc.border_color),
        false => (vk::BorderColor::FLOAT_TRANSPARENT_BLACK, None),
    };
    if custom_border.is_some() && !has(Features::CUSTOM_BORDER_COLOR) {
        return Err(SamplerError::Border { color: desc.border_color });
    }
    let limits = &device.limits;
    // A picture that is a little too sharp or too soft is better than none.
    let most_bias = if has(Features::SAMPLER_LOD_BIAS) { limits.max_sampler_lod_bias } else { 0.0 };
    let bias = desc.mip_lod_bias.min(most_bias).max(-most_bias);
    // Where the bounds cross, D3D lets the least level win.
    let bounds = [desc.min_lod, desc.max_lod.max(desc.min_lod)];
    let [least, greatest] = bounds.map(|lod| lod.clamp(-vk::LOD_CLAMP_NONE, vk::LOD_CLAMP_NONE));
    let is_anisotropic = filter.is_anisotropic() && device.core.sampler_anisotropy != vk::FALSE;
    let anisotropy_limit = if is_anisotropic { limits.max_sampler_anisotropy as u32 } else { 1 };
    let compares = filter.reduction() == FilterReduction::Comparison;
    Ok(SamplerPlan {
        filters: [filter.min_is_linear(), filter.mag_is_linear()]
            .map(|linear| if linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST }),
        mipmap_mode: match filter.mip_is_linear() {
            true => vk::SamplerMipmapMode::LINEAR,
            false => vk::SamplerMipmapMode::NEAREST,
        },
        address: desc.address.map(address_mode),
        lod: [bias, least, greatest].map(f32::to_bits),
        max_anisotropy: desc.max_anisotropy.min(anisotropy_limit).max(1),
        compare: compares.then(|| compare_op(desc.comparison_func)),
        reduction,
        border,
        custom_border,
    })
}

fn address_mode(mode: TextureAddressMode) -> vk::SamplerAddressMode {
    match mode {
        TextureAddressMode::Wrap => vk::SamplerAddressMode::REPEAT,
        TextureAddressMode::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        TextureAddressMode::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        TextureAddressMode::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        TextureAddressMode::MirrorOnce => vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE,
    }
}

fn border(color: BorderColor) -> (vk::BorderColor, Option<[u32; 4]>) {
    use {StaticBorderColor::*, vk::BorderColor as Vk};
    match (color.as_static(), color) {
        (Some(TransparentBlack), _) => (Vk::FLOAT_TRANSPARENT_BLACK, None),
        (Some(OpaqueBlack), _) => (Vk::FLOAT_OPAQUE_BLACK, None),
        (Some(OpaqueWhite), _) => (Vk::FLOAT_OPAQUE_WHITE, None),
        (Some(OpaqueBlackUint), _) => (Vk::INT_OPAQUE_BLACK, None),
        (Some(OpaqueWhiteUint), _) => (Vk::INT_OPAQUE_WHITE, None),
        (None, BorderColor::Uint([0, 0, 0, 0])) => (Vk::INT_TRANSPARENT_BLACK, None),
        (None, BorderColor::Uint(bits)) => (Vk::INT_CUSTOM_EXT, Some(bits)),
        (None, BorderColor::Float(rgba)) => (Vk::FLOAT_CUSTOM_EXT, Some(rgba.map(f32::to_bits))),
    }
}
