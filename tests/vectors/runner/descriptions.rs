//! `desc_validity.csv` and `small_alignment.csv`: which descriptions a device accepts.

use anyhow::{Context, Result, bail};
use douze_types::{
    CheckedDesc, FeatureLevel, HeapType, MipRegion, Profile, ResourceDesc, SampleDesc,
    SamplerFeedbackTier, TextureLayout, TiledResourcesTier, check_committed,
};

use crate::table::Row;

/// The description in the columns that every file of descriptions has.
pub fn sized_desc(row: &Row) -> Result<ResourceDesc> {
    let mut desc = ResourceDesc {
        dimension: row.get("dimension")?,
        format: row.get("format")?,
        height: row.get("height")?,
        depth_or_array_size: row.get("depth_or_array_size")?,
        mip_levels: row.get("mip_levels")?,
        sample_desc: SampleDesc::new(row.get("sample_count")?),
        ..ResourceDesc::buffer(row.get("width")?)
    };
    if !desc.is_buffer() {
        desc.layout = TextureLayout::Unknown;
    }
    Ok(desc)
}

/// A device for the files that are about arithmetic, not about what is supported.
pub fn capable_profile() -> Profile {
    let reference = Profile::reference(FeatureLevel::Level12_2);
    Profile { unaligned_block_textures: true, standard_swizzle: true, ..reference }
}

pub fn check_validity(row: &Row) -> Result<()> {
    let profile = stated_profile(row)?;
    let mut desc = sized_desc(row)?
        .with_alignment(row.get("alignment")?)
        .with_layout(row.get("layout")?)
        .with_flags(row.get("flags")?);
    desc.sample_desc.quality = row.get("sample_quality")?;
    desc.sampler_feedback_mip_region = MipRegion {
        width: row.get("region_width")?,
        height: row.get("region_height")?,
        depth: row.get("region_depth")?,
    };
    let (heap, heap_flags) = (row.get::<HeapType>("heap_type")?.into(), row.get("heap_flags")?);

    let create = || -> Result<CheckedDesc> {
        let checked = desc.check(&profile)?;
        check_committed(&desc, &checked, &heap, heap_flags, &profile)?;
        Ok(checked)
    };
    let created = create();
    row.expect_accepted("valid", &created)?;
    if let Ok(checked) = created {
        row.expect("resolved_mip_levels", checked.mip_levels)?;
        row.expect("resolved_alignment", checked.alignment)?;
    }
    Ok(())
}

/// A device of the row's feature level with only the optional features that the row lists.
fn stated_profile(row: &Row) -> Result<Profile> {
    let mut profile = Profile {
        tiled_tier: TiledResourcesTier::NotSupported,
        sampler_feedback_tier: SamplerFeedbackTier::NotSupported,
        ..Profile::reference(row.get("feature_level")?)
    };
    for cap in row.keyword("caps")?.split('|').map(|cap| cap.trim_matches('_')) {
        match cap {
            "" | "none" => {}
            "standard_swizzle" => profile.standard_swizzle = true,
            "unaligned_block_textures" => profile.unaligned_block_textures = true,
            "sampler_feedback" => profile.sampler_feedback_tier = SamplerFeedbackTier::Tier1_0,
            "tight_alignment" => profile.tight_alignment = true,
            _ => match cap.strip_prefix("tiled_tier_") {
                Some(tier) => profile.tiled_tier = tier.parse()?,
                None => bail!("`{cap}` is not a capability"),
            },
        }
    }
    Ok(profile)
}

pub fn check_small_alignment(row: &Row) -> Result<()> {
    let desc = sized_desc(row)?.with_layout(row.get("layout")?).with_flags(row.get("flags")?);
    let estimate = desc.small_estimate().context("douze has no tile shape for this texture")?;
    row.expect("tile_width", estimate.tile.width)?;
    row.expect("tile_height", estimate.tile.height)?;
    row.expect("tile_depth", estimate.tile.depth)?;
    row.expect("tile_count", estimate.tiles)?;

    let requested = row.get("requested_alignment")?;
    row.expect("eligible", desc.small_alignment() == Some(requested))?;
    row.expect_accepted("eligible", &desc.with_alignment(requested).check(&capable_profile()))
}
