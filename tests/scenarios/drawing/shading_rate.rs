//! Variable-rate shading. The pixel shader of `shading_rate.hlsl` writes the centre of its coarse
//! pixel, so each pixel of a picture shows the block that it was shaded with.

use douze::VariableShadingRateTier::{NotSupported, Tier1, Tier2};
use douze::{ResourceStates as States, ShadingRate::*, ShadingRateCombiner::*, *};
use douze_tests::{Gpu, Profile, Result, assert_error, require, scenarios, set_graphics, shader};

scenarios![
    a_draw_is_shaded_at_its_rate,
    a_rate_lasts_across_pipelines_and_until_the_state_is_cleared,
    a_shader_that_writes_depth_is_shaded_finely,
    a_bundle_leaves_its_rate_set,
    tier_1_combines_a_rate_with_fine_sources,
    each_combiner_joins_the_rates_of_a_draw_and_a_primitive,
    a_mesh_shader_gives_a_primitive_its_rate,
    a_pixel_shader_reads_its_rate,
    an_image_gives_each_tile_a_rate,
    an_image_is_rewritten_between_draws_while_it_stays_set,
    tiles_beyond_a_small_image_are_shaded_finely,
    an_image_in_another_state_is_reported,
    what_cannot_be_a_rate_or_an_image_is_refused,
];

pub const SIDE: u32 = 32;
const BASIC_RATES: [ShadingRate; 4] = [Rate1x1, Rate1x2, Rate2x1, Rate2x2];
const FROM_PRIMITIVE: [ShadingRateCombiner; 2] = [Override, Passthrough];
pub const FROM_IMAGE: [ShadingRateCombiner; 2] = [Passthrough, Override];

pub fn support(gpu: &Gpu, tier: VariableShadingRateTier) -> Result<ShadingRateSupport> {
    let support = gpu.device.profile().shading_rates;
    require!(support.tier >= Tier1, "variable-rate shading");
    require!(support.tier >= tier, "tier 2 of variable-rate shading");
    Ok(support)
}

fn state() -> GraphicsState {
    GraphicsState::new(&[Format::R32Uint])
}

pub fn centres(gpu: &Gpu) -> Result<PipelineState> {
    Ok(gpu.graphics(shader!("rate_cover"), shader!("rate_centre"), state())?)
}

fn picture(
    gpu: &Gpu,
    pipeline: &PipelineState,
    draw: impl FnOnce(&mut CommandList),
) -> Result<Vec<u32>> {
    let target = gpu.target(ResourceDesc::texture_2d(Format::R32Uint, SIDE, SIDE))?;
    gpu.run(|list| {
        set_graphics(list, pipeline);
        target.set(list, None);
        draw(list);
    })?;
    Ok(target.texels(gpu)?)
}

fn cover(list: &mut CommandList) {
    list.draw_instanced(3, 1, 0, 0);
}

/// Covers one of four bands of rows.
pub fn cover_band(list: &mut CommandList, band: u32) {
    let [top, bottom] = [band, band + 1].map(|edge| (edge * SIDE / 4) as i32);
    list.rs_set_scissor_rects(&[Rect { left: 0, top, right: SIDE as i32, bottom }]);
    cover(list);
}

/// Asserts that each pixel was shaded in a block of the size that `size_at` gives for it.
#[track_caller]
fn assert_blocks(picture: &[u32], size_at: impl Fn(u32, u32) -> [u32; 2]) {
    for (index, &found) in (0..).zip(picture) {
        let (x, y) = (index % SIDE, index / SIDE);
        let [width, height] = size_at(x, y);
        let centre = |at: u32, size: u32| 2 * (at - at % size) + size;
        assert_eq!(
            [found & 0xffff, found >> 16],
            [centre(x, width), centre(y, height)],
            "the centre of the {width}x{height} block at {x}, {y}, in half pixels"
        );
    }
}

#[track_caller]
pub fn assert_bands(picture: &[u32], rates: [ShadingRate; 4]) {
    assert_blocks(picture, |_, y| rates[(4 * y / SIDE) as usize].size());
}

/// An image in SHADING_RATE_SOURCE, whose texels go through the basic rates from `first`.
pub fn rate_image(gpu: &Gpu, side: u32, first: u32) -> Result<Resource> {
    let image =
        gpu.committed(&ResourceDesc::texture_2d(Format::R8Uint, side, side), States::COMMON)?;
    let texels: Vec<_> =
        (0..side * side).map(|at| tile_rate(at % side, at / side, first) as u8).collect();
    gpu.queue.upload_texture(&image, States::COMMON, &texels)?;
    gpu.run(|list| list.transition(&image, States::COMMON, States::SHADING_RATE_SOURCE))?;
    Ok(image)
}

fn tile_rate(x: u32, y: u32, first: u32) -> ShadingRate {
    BASIC_RATES[(first + x + 2 * y) as usize % 4]
}

/// D3D12's combiners, on the sizes of blocks.
fn combine(combiner: ShadingRateCombiner, a: [u32; 2], b: [u32; 2]) -> [u32; 2] {
    [0, 1].map(|axis| match combiner {
        Passthrough => a[axis],
        Override => b[axis],
        Min => a[axis].min(b[axis]),
        Max => a[axis].max(b[axis]),
        Sum => a[axis] * b[axis],
    })
}

fn a_draw_is_shaded_at_its_rate(gpu: &Gpu) -> Result<()> {
    let (support, pipeline) = (support(gpu, Tier1)?, centres(gpu)?);
    let additional = support.additional_rates.then_some([Rate4x4, Rate2x4, Rate1x1, Rate4x2]);
    for rates in [BASIC_RATES].into_iter().chain(additional) {
        let picture = picture(gpu, &pipeline, |list| {
            for (band, rate) in (0..).zip(rates) {
                list.rs_set_shading_rate(rate, None);
                cover_band(list, band);
            }
        })?;
        assert_bands(&picture, rates);
    }
    Ok(())
}

fn a_rate_lasts_across_pipelines_and_until_the_state_is_cleared(gpu: &Gpu) -> Result<()> {
    support(gpu, Tier1)?;
    let (first, second) = (centres(gpu)?, centres(gpu)?);
    let target = gpu.target(ResourceDesc::texture_2d(Format::R32Uint, SIDE, SIDE))?;
    gpu.run(|list| {
        set_graphics(list, &first);
        target.set(list, None);
        cover_band(list, 0);
        list.rs_set_shading_rate(Rate2x2, None);
        cover_band(list, 1);
        list.set_pipeline_state(&second);
        cover_band(list, 2);
        list.clear_state();
        set_graphics(list, &second);
        target.set(list, None);
        cover_band(list, 3);
    })?;
    assert_bands(&target.texels(gpu)?, [Rate1x1, Rate2x2, Rate2x2, Rate1x1]);
    Ok(())
}

fn a_shader_that_writes_depth_is_shaded_finely(gpu: &Gpu) -> Result<()> {
    support(gpu, Tier1)?;
    let with_depth =
        gpu.graphics(shader!("rate_cover"), shader!("rate_centre_with_depth"), state())?;
    let plain = centres(gpu)?;
    let picture = picture(gpu, &plain, |list| {
        list.rs_set_shading_rate(Rate2x2, None);
        for (band, pipeline) in (0..).zip([&with_depth, &plain, &with_depth, &plain]) {
            list.set_pipeline_state(pipeline);
            cover_band(list, band);
        }
    })?;
    assert_bands(&picture, [Rate1x1, Rate2x2, Rate1x1, Rate2x2]);
    Ok(())
}

fn a_bundle_leaves_its_rate_set(gpu: &Gpu) -> Result<()> {
    support(gpu, Tier1)?;
    let mut bundle = Bundle::new();
    bundle.rs_set_shading_rate(Rate2x1, None);
    let picture = picture(gpu, &centres(gpu)?, |list| {
        list.execute_bundle(&bundle);
        cover(list);
    })?;
    assert_bands(&picture, [Rate2x1; 4]);
    Ok(())
}

fn tier_1_combines_a_rate_with_fine_sources(gpu: &Gpu) -> Result<()> {
    support(gpu, Tier1)?;
    let gpu = &gpu.narrowed(|it| {
        it.features -= Features::PRIMITIVE_SHADING_RATE | Features::SHADING_RATE_IMAGE
    })?;
    assert_eq!(support(gpu, Tier1)?.tier, Tier1);
    let picture = picture(gpu, &centres(gpu)?, |list| {
        for (band, combiners) in (0..).zip([[Max, Sum], FROM_IMAGE, [Sum, Passthrough], [Min, Max]])
        {
            list.rs_set_shading_rate(Rate2x2, combiners);
            cover_band(list, band);
        }
    })?;
    assert_bands(&picture, [Rate2x2, Rate1x1, Rate2x2, Rate1x1]);
    Ok(())
}

fn each_combiner_joins_the_rates_of_a_draw_and_a_primitive(gpu: &Gpu) -> Result<()> {
    let support = support(gpu, Tier2)?;
    let pipeline = gpu.graphics(shader!("rate_from_vertex"), shader!("rate_centre"), state())?;
    // No sum of these is a rate that needs rounding to another.
    let pairs = [(Rate1x1, Rate2x2), (Rate1x2, Rate2x1), (Rate2x1, Rate1x1), (Rate2x2, Rate1x2)];
    let has_sum = support.sum_combiner && support.additional_rates;
    for &combiner in ShadingRateCombiner::ALL.iter().filter(|&&it| it != Sum || has_sum) {
        let picture = picture(gpu, &pipeline, |list| {
            for (band, (of_draw, of_primitive)) in (0..).zip(pairs) {
                list.rs_set_shading_rate(of_draw, [combiner, Passthrough]);
                list.set_graphics_root_32bit_constant(0, of_primitive as u32, 0);
                cover_band(list, band);
            }
        })?;
        let sizes = pairs.map(|(a, b)| combine(combiner, a.size(), b.size()));
        assert_blocks(&picture, |_, y| sizes[(4 * y / SIDE) as usize]);
    }
    Ok(())
}

fn a_mesh_shader_gives_a_primitive_its_rate(gpu: &Gpu) -> Result<()> {
    require!(support(gpu, Tier2)?.from_mesh_shaders, "shading rates from mesh shaders");
    let (root, mesh, pixel) =
        (gpu.paint_signature()?, shader!("rate_from_mesh"), shader!("rate_centre"));
    let pipeline = gpu.device.create_mesh_pipeline_state(&MeshPipelineDesc::new(
        &root,
        mesh,
        pixel,
        state(),
    ))?;
    for rate in BASIC_RATES {
        let picture = picture(gpu, &pipeline, |list| {
            list.rs_set_shading_rate(Rate1x1, FROM_PRIMITIVE);
            list.set_graphics_root_32bit_constant(0, rate as u32, 0);
            list.dispatch_mesh(1, 1, 1);
        })?;
        assert_bands(&picture, [rate; 4]);
    }
    Ok(())
}

fn a_pixel_shader_reads_its_rate(gpu: &Gpu) -> Result<()> {
    support(gpu, Tier2)?;
    let pipeline = gpu.graphics(shader!("rate_cover"), shader!("rate_read"), state())?;
    let picture = picture(gpu, &pipeline, |list| {
        for (band, rate) in (0..).zip(BASIC_RATES) {
            list.rs_set_shading_rate(rate, None);
            cover_band(list, band);
        }
    })?;
    assert_eq!(picture, BASIC_RATES.map(|rate| [rate as u32; (SIDE * SIDE / 4) as usize]).concat());
    Ok(())
}

fn an_image_gives_each_tile_a_rate(gpu: &Gpu) -> Result<()> {
    let (tile, pipeline) = (support(gpu, Tier2)?.tile_size, centres(gpu)?);
    let image = rate_image(gpu, SIDE / tile + 1, 0)?;
    for combiner in [Passthrough, Override, Min, Max] {
        let picture = picture(gpu, &pipeline, |list| {
            list.rs_set_shading_rate_image(&image);
            list.rs_set_shading_rate(Rate2x1, [Passthrough, combiner]);
            (0..3).for_each(|band| cover_band(list, band));
            list.rs_set_shading_rate_image(None);
            cover_band(list, 3);
        })?;
        assert_blocks(&picture, |x, y| {
            let of_tile = if y < 3 * SIDE / 4 { tile_rate(x / tile, y / tile, 0) } else { Rate1x1 };
            combine(combiner, Rate2x1.size(), of_tile.size())
        });
    }
    Ok(())
}

fn an_image_is_rewritten_between_draws_while_it_stays_set(gpu: &Gpu) -> Result<()> {
    let tile = support(gpu, Tier2)?.tile_size;
    let (image, next) = (rate_image(gpu, SIDE / tile, 0)?, rate_image(gpu, SIDE / tile, 1)?);
    let picture = picture(gpu, &centres(gpu)?, |list| {
        list.rs_set_shading_rate(Rate1x1, FROM_IMAGE);
        list.rs_set_shading_rate_image(&image);
        cover_band(list, 0);
        list.transition(&image, States::SHADING_RATE_SOURCE, States::COPY_DEST);
        list.transition(&next, States::SHADING_RATE_SOURCE, States::COPY_SOURCE);
        list.copy_resource(&image, &next);
        // No combiner reads the image, so its state does not matter.
        list.rs_set_shading_rate(Rate2x2, None);
        cover_band(list, 1);
        list.transition(&image, States::COPY_DEST, States::SHADING_RATE_SOURCE);
        list.rs_set_shading_rate(Rate1x1, FROM_IMAGE);
        (2..4).for_each(|band| cover_band(list, band));
    })?;
    assert_blocks(&picture, |x, y| match 4 * y / SIDE {
        1 => Rate2x2.size(),
        band => tile_rate(x / tile, y / tile, band.min(1)).size(),
    });
    Ok(())
}

fn tiles_beyond_a_small_image_are_shaded_finely(gpu: &Gpu) -> Result<()> {
    let tile = support(gpu, Tier2)?.tile_size;
    for gpu in [gpu, &gpu.narrowed(|it| it.features -= Features::ROBUST_SHADING_RATE_IMAGE)?] {
        let image = rate_image(gpu, 1, 3)?;
        let picture = picture(gpu, &centres(gpu)?, |list| {
            list.rs_set_shading_rate(Rate2x1, FROM_IMAGE);
            list.rs_set_shading_rate_image(&image);
            cover(list);
        })?;
        let is_read =
            gpu.device.capabilities().features.contains(Features::ROBUST_SHADING_RATE_IMAGE);
        assert_blocks(&picture, |x, y| if is_read && x.max(y) < tile { [2; 2] } else { [1; 2] });
    }
    Ok(())
}

fn an_image_in_another_state_is_reported(gpu: &Gpu) -> Result<()> {
    let tile = support(gpu, Tier2)?.tile_size;
    require!(gpu.profile != Profile::Shipped, "the debug layer");
    let image = rate_image(gpu, SIDE / tile, 0)?;
    let outcome = picture(gpu, &centres(gpu)?, |list| {
        list.transition(&image, States::SHADING_RATE_SOURCE, States::PIXEL_SHADER_RESOURCE);
        list.rs_set_shading_rate(Rate1x1, FROM_IMAGE);
        list.rs_set_shading_rate_image(&image);
        cover(list);
    });
    let Some(Error::Debug(report)) = outcome.err().and_then(|it| it.downcast().ok()) else {
        panic!("the list was not refused");
    };
    assert!(matches!(report.finding, Finding::WrongState { .. }), "{report}");
    // Vulkan's validation may have noticed the mistake too.
    gpu.take_messages();
    Ok(())
}

fn what_cannot_be_a_rate_or_an_image_is_refused(gpu: &Gpu) -> Result<()> {
    let good = ResourceDesc::texture_2d(Format::R8Uint, 4, 4);
    let set_image = |gpu: &Gpu, desc| {
        let image = gpu.committed(&desc, States::COMMON)?;
        gpu.record(CommandListType::Direct, |list| list.rs_set_shading_rate_image(&image))
    };
    let lesser = &gpu.narrowed(|it| it.features -= Features::SHADING_RATE)?;
    assert_eq!(lesser.device.profile().shading_rates.tier, NotSupported);
    assert_error!(set_image(lesser, good), Error::Usage(UsageError::Unsupported { .. }));
    assert_error!(
        lesser.record(CommandListType::Direct, |list| list.rs_set_shading_rate(Rate2x2, None)),
        Error::Usage(UsageError::Unsupported { .. })
    );
    // Renderers reset both without asking whether the device has them.
    let fine = picture(lesser, &centres(lesser)?, |list| {
        list.rs_set_shading_rate(Rate1x1, [Max, Override]);
        list.rs_set_shading_rate_image(None);
        cover(list);
    })?;
    assert_bands(&fine, [Rate1x1; 4]);

    let bad = [
        ResourceDesc::buffer(16),
        ResourceDesc { format: Format::R8Unorm, ..good },
        good.with_mips(2),
        good.with_array_size(2),
        good.with_flags(ResourceFlags::ALLOW_RENDER_TARGET),
    ];
    for desc in bad.into_iter().filter(|_| gpu.device.profile().shading_rates.tier == Tier2) {
        assert_error!(set_image(gpu, desc), Error::Draw(DrawError::ShadingRateImage));
    }
    Ok(())
}
