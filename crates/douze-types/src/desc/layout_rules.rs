//! The rules about where a texture's bytes go: its layout and its alignment.

use super::{CheckedDesc, DescError};
use crate::ensure::ensure;
use crate::{
    DEFAULT_ALIGNMENT, MSAA_ALIGNMENT, Profile, ResourceDesc, ResourceDimension, ResourceFlags,
    SMALL_ALIGNMENT, TextureLayout, TiledResourcesTier, standard_tile_shape,
};

pub(super) fn check_tight_alignment(
    desc: &ResourceDesc,
    profile: &Profile,
) -> Result<(), DescError> {
    let &ResourceDesc { alignment, layout, .. } = desc;
    ensure!(profile.tight_alignment, DescError::TightAlignmentUnsupported);
    ensure!(alignment == 0, DescError::TightAlignmentWithAlignment { alignment });
    ensure!(!layout.is_tiled(), DescError::TightAlignmentWithLayout { layout });
    Ok(())
}

pub(super) fn resolve_alignment(desc: &ResourceDesc, profile: &Profile) -> Result<u64, DescError> {
    let &ResourceDesc { alignment, layout, .. } = desc;
    if alignment == 0 {
        return Ok(if desc.is_tightly_aligned() { 0 } else { desc.default_alignment() });
    }
    ensure!(
        matches!(alignment, SMALL_ALIGNMENT | DEFAULT_ALIGNMENT | MSAA_ALIGNMENT),
        DescError::TextureAlignment { alignment }
    );
    ensure!(
        layout == TextureLayout::Unknown || alignment == DEFAULT_ALIGNMENT,
        DescError::LayoutAlignment { layout, alignment }
    );
    ensure!(alignment != SMALL_ALIGNMENT || !desc.is_target(), DescError::SmallAlignedTarget);

    let any_size = desc.is_multisampled() && profile.msaa_64kb_alignment;
    if alignment < desc.default_alignment() && !any_size {
        let samples = desc.sample_desc.count;
        let estimate = desc.small_estimate().ok_or(DescError::NoSmallTileShape { samples })?;
        let (tiles, limit) = (estimate.tiles, estimate.limit);
        ensure!(tiles <= limit, DescError::TooLargeForSmallAlignment { alignment, tiles, limit });
    }
    Ok(alignment)
}

pub(super) fn check_layout(desc: &CheckedDesc, profile: &Profile) -> Result<(), DescError> {
    match desc.layout {
        TextureLayout::Unknown => Ok(()),
        TextureLayout::RowMajor => check_row_major(desc, profile),
        TextureLayout::UndefinedSwizzle64Kb => desc.check_tileable(profile),
        TextureLayout::StandardSwizzle64Kb => check_standard_swizzle(desc, profile),
    }
}

/// `ALLOW_CROSS_ADAPTER` has already ruled out mips, multisampling and depth.
fn check_row_major(desc: &CheckedDesc, profile: &Profile) -> Result<(), DescError> {
    let written = ResourceFlags::ALLOW_RENDER_TARGET | ResourceFlags::ALLOW_UNORDERED_ACCESS;
    for (met, need) in [
        (desc.flags.contains(ResourceFlags::ALLOW_CROSS_ADAPTER), "ALLOW_CROSS_ADAPTER"),
        (desc.dimension == ResourceDimension::Texture2d, "dimension TEXTURE2D"),
        (desc.array_size() == 1, "one array slice"),
        (!desc.format.is_video(), "a format that is not video"),
        (
            profile.cross_adapter_row_major_textures || !desc.flags.intersects(written),
            "CrossAdapterRowMajorTextureSupported to be a render target or have unordered access",
        ),
    ] {
        ensure!(met, DescError::RowMajorTexture { need });
    }
    Ok(())
}

fn check_standard_swizzle(desc: &CheckedDesc, profile: &Profile) -> Result<(), DescError> {
    for (met, need) in [
        (profile.standard_swizzle, "a device with StandardSwizzle64KBSupported"),
        (desc.dimension != ResourceDimension::Texture1d, "a 2D or 3D texture"),
        (!desc.flags.contains(ResourceFlags::ALLOW_DEPTH_STENCIL), "no ALLOW_DEPTH_STENCIL"),
        (desc.format.block_bytes().is_power_of_two(), "a format outside the R32G32B32 family"),
    ] {
        ensure!(met, DescError::StandardSwizzle { need });
    }
    Ok(())
}

impl CheckedDesc {
    /// Whether the device can make this texture out of 64 KiB tiles (LAY-3, TILE-2, TILE-3).
    /// Every texture with layout `64KB_UNDEFINED_SWIZZLE` has passed this.
    pub fn check_tileable(&self, profile: &Profile) -> Result<(), DescError> {
        let &ResourceDesc { dimension, format, .. } = &**self;
        let (samples, tier) = (self.sample_desc.count, profile.tiled_tier);
        let needed = match dimension {
            ResourceDimension::Texture1d => return Err(DescError::Tiled1d),
            ResourceDimension::Texture3d => TiledResourcesTier::Tier3,
            _ => TiledResourcesTier::Tier1,
        };
        ensure!(tier >= needed, DescError::TiledTier { dimension, needed, tier });

        let tile = standard_tile_shape(dimension, format, samples)
            .filter(|_| format.tileable_sample_counts() & samples != 0)
            .ok_or(DescError::NotTileable { format, samples })?;

        if self.array_size() > 1 && tier < TiledResourcesTier::Tier4 {
            for mip in 0..self.mip_count() {
                let size = self.mip_extent(mip);
                ensure!(
                    size.width >= tile.width && size.height >= tile.height,
                    DescError::TiledArrayWithSmallMip { mip, size, tile }
                );
            }
        }
        Ok(())
    }
}
