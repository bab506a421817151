//! The rules that tie a texture's format to its size, its flags and the device.

use super::DescError;
use crate::ensure::ensure;
use crate::{
    Extent, FeatureLevel, Format, FormatKind, FormatSupport1, MipRegion, Profile, ResourceDesc,
    ResourceDimension, ResourceFlags, SampleDesc, SamplerFeedbackTier, TextureLayout,
};

/// The flags that need something of the format (FLAG-3).
const USES: [(ResourceFlags, FormatSupport1); 3] = [
    (ResourceFlags::ALLOW_RENDER_TARGET, FormatSupport1::RENDER_TARGET),
    (ResourceFlags::ALLOW_DEPTH_STENCIL, FormatSupport1::DEPTH_STENCIL),
    (ResourceFlags::ALLOW_UNORDERED_ACCESS, FormatSupport1::TYPED_UNORDERED_ACCESS_VIEW),
];

const MIN_MIP_REGION: u32 = 4;

pub(super) fn check(
    desc: &ResourceDesc,
    castable: &[Format],
    profile: &Profile,
) -> Result<(), DescError> {
    let &ResourceDesc { format, dimension, .. } = desc;
    if format.is_feedback() {
        return check_feedback_map(desc, profile);
    }
    let needed = match dimension {
        ResourceDimension::Texture1d => FormatSupport1::TEXTURE1D,
        ResourceDimension::Texture3d => FormatSupport1::TEXTURE3D,
        _ => FormatSupport1::TEXTURE2D,
    };
    ensure!(
        format != Format::Unknown && profile.formats[format].support1.contains(needed),
        DescError::UnsupportedFormat { format, dimension }
    );
    check_no_mip_region(desc)?;
    check_whole_blocks(desc, profile)?;
    check_uses(desc, castable, profile)
}

fn check_whole_blocks(desc: &ResourceDesc, profile: &Profile) -> Result<(), DescError> {
    let &ResourceDesc { format, width, height, .. } = desc;
    let size = Extent::new(width as u32, height, desc.depth());
    let multiple = Extent::new(format.block_width(), format.block_height(), 1);
    // Block sizes are powers of two.
    let whole = size.width & (multiple.width - 1) == 0 && height & (multiple.height - 1) == 0;
    if format.is_block_compressed() {
        ensure!(
            whole || profile.unaligned_block_textures,
            DescError::PartialBlocks { format, width, height }
        );
    } else if format != Format::R1Unorm {
        ensure!(whole, DescError::SubsampledSize { format, size, multiple });
    }
    Ok(())
}

fn check_uses(
    desc: &ResourceDesc,
    castable: &[Format],
    profile: &Profile,
) -> Result<(), DescError> {
    let (format, level) = (desc.format, profile.feature_level);
    ensure!(
        level >= FeatureLevel::Level11_0
            || !desc.flags.contains(ResourceFlags::ALLOW_UNORDERED_ACCESS),
        DescError::UnorderedAccessLevel { level }
    );

    // A format that views one plane of a depth-stencil texture stands for the whole texture.
    let is_family = format.is_typeless() || format.has_stencil();
    let own = if is_family { format.family_members() } else { &[format][..] };
    let castable = castable.iter().filter(|view| !view.is_foreign_depth_for(format));
    for (flag, needed) in USES {
        if !desc.flags.contains(flag) {
            continue;
        }
        let views = own.iter().chain(castable.clone()).map(|&view| &profile.formats[view]);
        let mut capable = views.filter(|support| support.support1.contains(needed)).peekable();
        let excluded = flag == ResourceFlags::ALLOW_RENDER_TARGET
            && (format.is_block_compressed() || format.is_depth());
        ensure!(!excluded && capable.peek().is_some(), DescError::FormatLacksUse { format, flag });

        if desc.sample_desc != SampleDesc::SINGLE {
            let SampleDesc { count, quality } = desc.sample_desc;
            let standard = count > 1 && quality == SampleDesc::STANDARD_PATTERN;
            let level = if standard { 0 } else { quality };
            ensure!(
                capable.any(|support| level < support.quality_levels(count)),
                DescError::UnsupportedSamples { format, count, quality }
            );
        }
    }
    Ok(())
}

/// A view keeps the bits of each block, so it is of the same family, or a plain format as large.
pub(super) fn check_casts(format: Format, castable: &[Format]) -> Result<(), DescError> {
    let reinterpretable = matches!(format.kind(), FormatKind::Color | FormatKind::BlockCompressed);
    for &castable in castable {
        let same_bits = reinterpretable
            && matches!(
                castable.kind(),
                FormatKind::Color | FormatKind::Depth | FormatKind::DepthStencil
            )
            && castable.block_bytes() == format.block_bytes();
        ensure!(
            same_bits || castable.is_in_family_of(format),
            DescError::NotCastable { format, castable }
        );
    }
    Ok(())
}

#[inline]
pub(super) fn check_no_mip_region(desc: &ResourceDesc) -> Result<(), DescError> {
    let (format, region) = (desc.format, desc.sampler_feedback_mip_region);
    ensure!(region == MipRegion::NONE, DescError::MipRegionWithoutFeedback { format, region });
    Ok(())
}

fn check_feedback_map(desc: &ResourceDesc, profile: &Profile) -> Result<(), DescError> {
    let &ResourceDesc { format, width, height, sampler_feedback_mip_region: region, .. } = desc;
    ensure!(
        profile.sampler_feedback_tier != SamplerFeedbackTier::NotSupported,
        DescError::FeedbackUnsupported { format }
    );
    for (met, need) in [
        (desc.dimension == ResourceDimension::Texture2d, "dimension TEXTURE2D"),
        (desc.layout == TextureLayout::Unknown, "layout UNKNOWN"),
        (!desc.is_target(), "one sample, and neither ALLOW_RENDER_TARGET nor ALLOW_DEPTH_STENCIL"),
    ] {
        ensure!(met, DescError::FeedbackMap { need });
    }

    let fits = |side: u32, size: u64| {
        side.is_power_of_two() && side >= MIN_MIP_REGION && u64::from(side) <= size / 2
    };
    ensure!(
        fits(region.width, width) && fits(region.height, height.into()) && region.depth <= 1,
        DescError::MipRegionSize { region, width, height }
    );
    Ok(())
}
