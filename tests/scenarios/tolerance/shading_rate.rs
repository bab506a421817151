//! Shading-rate images that cannot be read.

use douze::{ResourceStates as States, ShadingRate::*, *};
use douze_tests::{Gpu, Result, set_graphics};

use super::run;
use crate::drawing::shading_rate::{
    FROM_IMAGE, SIDE, assert_bands, centres, cover_band, rate_image, support,
};

cases! {
    an_image_of_another_format_unsets_the_one_before: "RATE-1",
}

fn an_image_of_another_format_unsets_the_one_before(gpu: &Gpu) -> Result<()> {
    let tile = support(gpu, VariableShadingRateTier::Tier2)?.tile_size;
    let (pipeline, good) = (centres(gpu)?, rate_image(gpu, SIDE / tile, 3)?);
    let bad = gpu.committed(&ResourceDesc::texture_2d(Format::R8Unorm, 4, 4), States::COMMON)?;
    let target = gpu.target(ResourceDesc::texture_2d(Format::R32Uint, SIDE, SIDE))?;
    run(gpu, |list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        list.rs_set_shading_rate(Rate2x2, FROM_IMAGE);
        list.rs_set_shading_rate_image(&good);
        list.rs_set_shading_rate_image(&bad);
        (0..4).for_each(|band| cover_band(list, band));
    })?;
    assert_bands(&target.texels(gpu)?, [Rate1x1; 4]);
    Ok(())
}
