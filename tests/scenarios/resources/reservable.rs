//! Which textures can be reserved, and how the others are refused.

use douze::ash::vk;
use douze::*;
use douze_tests::{Gpu, Result, assert_error, require, scenarios};

use super::reserved_textures::{COMMON, RGBA, is_tiled, tiled};

scenarios![
    only_tileable_descriptions_can_be_reserved,
    reported_support_says_exactly_which_formats_can_be_reserved,
    a_multisampled_target_cannot_be_reserved,
    a_driver_that_would_misdraw_a_reserved_target_refuses_it,
    a_device_without_sparse_depth_still_reserves_colour,
];

fn only_tileable_descriptions_can_be_reserved(gpu: &Gpu) -> Result<()> {
    require!(is_tiled(gpu, RGBA), "tiled resources");
    let plain = ResourceDesc::texture_2d(RGBA, 256, 256);
    let line = ResourceDesc::texture_1d(RGBA, 256).with_layout(TextureLayout::UndefinedSwizzle64Kb);
    for (desc, rule) in [
        (plain, "TILE-1"),
        (line, "LAY-3"),
        (tiled(Format::D32FloatS8X24Uint, 256, 256), "TILE-3"),
        (tiled(RGBA, 256, 256).with_mips(3).with_array_size(2), "TILE-2"),
        (plain.feedback_map(FeedbackKind::MinMip, 4, 4), "FB-3"),
        (ResourceDesc::buffer(1).with_flags(ResourceFlags::ALLOW_CROSS_ADAPTER), "FLAG-6"),
        (ResourceDesc::buffer(1).with_flags(ResourceFlags::USE_TIGHT_ALIGNMENT), "ALIGN-8"),
    ] {
        let error = gpu.device.create_reserved_resource(&desc, COMMON).unwrap_err();
        assert_eq!(error.rule(), Some(rule), "{error}");
    }
    Ok(())
}

fn reported_support_says_exactly_which_formats_can_be_reserved(gpu: &Gpu) -> Result<()> {
    for &format in Format::ALL {
        let created = gpu.device.create_reserved_resource(&tiled(format, 512, 256), COMMON);
        assert_eq!(created.is_ok(), is_tiled(gpu, format), "{format}: {created:?}");
    }
    Ok(())
}

/// Mapping five of this target's six tiles lost the device on an H100.
fn a_multisampled_target_cannot_be_reserved(gpu: &Gpu) -> Result<()> {
    require!(is_tiled(gpu, RGBA), "tiled resources");
    let format = Format::R32Typeless;
    let desc =
        tiled(format, 95, 184).with_samples(4).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let query = feature::TiledMultisampleQualityLevels { format: RGBA, sample_count: 4 };
    assert_eq!(gpu.device.check_feature_support(query), 0);
    assert_error!(
        gpu.device.create_reserved_resource(&desc, COMMON),
        Error::Desc(DescError::NotReservable { samples: 4, .. })
    );
    Ok(())
}

fn a_driver_that_would_misdraw_a_reserved_target_refuses_it(gpu: &Gpu) -> Result<()> {
    require!(is_tiled(gpu, RGBA), "tiled resources");
    let gpu = gpu.narrowed(|device| device.workarounds.draws_past_sparse_tiles = true)?;
    let desc = tiled(RGBA, 128, 128).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    assert_error!(
        gpu.device.create_reserved_resource(&desc, COMMON),
        Error::Desc(DescError::ReservedTarget)
    );
    Ok(())
}

fn a_device_without_sparse_depth_still_reserves_colour(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(|device| {
        let mut depth = device.formats.get(vk::Format::D32_SFLOAT);
        depth.sparse_2d = false;
        device.formats.set(vk::Format::D32_SFLOAT, depth);
    })?;
    gpu.reserved(&tiled(Format::R32Float, 256, 256))?;
    assert!(!is_tiled(&gpu, Format::D32Float));
    for format in [Format::D32Float, Format::R32Typeless] {
        let desc = tiled(format, 256, 256).with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
        let created = gpu.device.create_reserved_resource(&desc, COMMON);
        assert_error!(created, Error::Desc(DescError::NotReservable { .. }));
    }
    Ok(())
}
