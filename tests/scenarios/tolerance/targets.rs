//! Targets that do not suit the pipeline or each other, and clears that do not suit their views.

use douze::*;
use douze_tests::{Gpu, Result, Target, paint, require, set_graphics, set_viewport, shader};

use super::run;
use crate::drawing::draws::{PAINT_RED, RED, RGBA, canvas, flat_pipeline};

cases! {
    a_target_of_another_format_is_drawn_to_unless_its_numbers_differ: "DRAW-8",
    a_target_of_another_sample_count_is_drawn_to: "DRAW-8",
    a_depth_pass_ignores_the_formats_of_its_colour_targets: ,
    a_target_that_cannot_share_the_pass_is_left_out: "DRAW-7",
    a_clear_writes_through_a_read_only_view: "CLEAR-1",
    a_float_clear_of_integers_writes_whole_numbers: "CLEAR-2",
    a_discard_may_name_too_many_subresources: "PLACE-8",
    a_target_that_nothing_reaches_may_have_any_blending: ,
    crossed_depth_bounds_pass_no_pixel: ,
}

fn target(gpu: &Gpu, format: Format, samples: u32) -> douze::Result<Target> {
    gpu.target(ResourceDesc::texture_2d(format, 1, 1).with_samples(samples))
}

fn paint_on(
    gpu: &Gpu,
    pipeline: &PipelineState,
    colors: &[&Target],
    depth: Option<&Target>,
) -> Result<()> {
    let handles: Vec<_> = colors.iter().map(|target| target.heap.cpu(0)).collect();
    run(gpu, |list| {
        set_graphics(list, pipeline);
        set_viewport(list, 1, 1);
        list.om_set_render_targets(&handles, depth.map(|depth| depth.heap.cpu(0)));
        paint(list, PAINT_RED, 0.25);
    })
}

fn a_target_of_another_format_is_drawn_to_unless_its_numbers_differ(gpu: &Gpu) -> Result<()> {
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    for (format, expected) in [
        (Format::B8G8R8A8Unorm, 0xffff_0000),
        (Format::R32Float, 1.0_f32.to_bits()),
        (Format::R32Uint, 0),
    ] {
        let target = target(gpu, format, 1)?;
        paint_on(gpu, &pipeline, &[&target], None)?;
        assert_eq!(target.texels(gpu)?, [expected], "{format}");
    }
    Ok(())
}

fn a_target_of_another_sample_count_is_drawn_to(gpu: &Gpu) -> Result<()> {
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]).with_samples(4))?;
    let target = canvas(gpu, 1, 1)?;
    paint_on(gpu, &pipeline, &[&target], None)?;
    assert_eq!(target.texels(gpu)?, [RED]);
    Ok(())
}

fn a_depth_pass_ignores_the_formats_of_its_colour_targets(gpu: &Gpu) -> Result<()> {
    let always = DepthStencilDesc { depth_func: ComparisonFunc::Always, ..Default::default() };
    let state = GraphicsState::new(&[RGBA]).with_depth_stencil(Format::D32Float, always);
    let pipeline = gpu.graphics(shader!("cover"), None, state)?;
    let (color, depth) = (target(gpu, Format::R32Uint, 1)?, target(gpu, Format::D32Float, 1)?);
    paint_on(gpu, &pipeline, &[&color], Some(&depth))?;
    assert_eq!([color.texels(gpu)?, depth.texels(gpu)?], [[0], [0.25_f32.to_bits()]]);
    Ok(())
}

fn a_target_that_cannot_share_the_pass_is_left_out(gpu: &Gpu) -> Result<()> {
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let (color, sampled) = (canvas(gpu, 1, 1)?, target(gpu, RGBA, 4)?);
    let depth = target(gpu, Format::D32Float, 4)?;
    paint_on(gpu, &pipeline, &[&color, &color, &sampled], Some(&depth))?;
    assert_eq!(color.texels(gpu)?, [RED]);
    Ok(())
}

fn a_clear_writes_through_a_read_only_view(gpu: &Gpu) -> Result<()> {
    let depth = target(gpu, Format::D32Float, 1)?;
    let mut desc = DepthStencilViewDesc::texture_2d(Format::D32Float, 0);
    desc.flags = DsvFlags::READ_ONLY_DEPTH;
    let view = gpu.device.depth_stencil_view(&depth.texture, Some(&desc))?;
    run(gpu, |list| {
        list.clear_depth_stencil_view(&view, ClearFlags::DEPTH, 0.5, 0, &[]);
        list.clear_depth_stencil_view(&view, ClearFlags::NONE, 0.75, 0, &[]);
    })?;
    assert_eq!(depth.texels(gpu)?, [0.5_f32.to_bits()]);
    Ok(())
}

fn a_float_clear_of_integers_writes_whole_numbers(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(Format::R32Sint, 1, 1);
    let state = ResourceStates::UNORDERED_ACCESS;
    let texture = gpu.committed(&desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS), state)?;
    let view = gpu.device.unordered_access_view(&texture, None)?;
    run(gpu, |list| list.clear_unordered_access_view_float(&view, [-3.0; 4], &[]))?;
    assert_eq!(gpu.queue.read_subresource(&texture, 0, state)?, (-3_i32).to_le_bytes());
    Ok(())
}

fn a_discard_may_name_too_many_subresources(gpu: &Gpu) -> Result<()> {
    let target = canvas(gpu, 1, 1)?;
    let region = DiscardRegion { rects: &[], first_subresource: 0, subresource_count: u32::MAX };
    run(gpu, |list| list.discard_resource(&target.texture, Some(&region)))
}

fn a_target_that_nothing_reaches_may_have_any_blending(gpu: &Gpu) -> Result<()> {
    let mut state = GraphicsState::new(&[RGBA, Format::R32Uint]);
    state.blend.render_targets[0].mode = BlendMode::ADDITIVE;
    let (color, numbers) = (canvas(gpu, 1, 1)?, target(gpu, Format::R32Uint, 1)?);
    paint_on(gpu, &flat_pipeline(gpu, state.clone())?, &[&color, &numbers], None)?;
    assert_eq!([color.texels(gpu)?, numbers.texels(gpu)?], [[RED], [0]]);

    require!(gpu.device.capabilities().core.dual_src_blend != 0, "dual-source blending");
    state.blend.independent_blend = true;
    state.blend.render_targets[0].mode =
        BlendMode::both(BlendEquation::add(Blend::Zero, Blend::Src1Alpha));
    state.blend.render_targets[1].write_mask = ColorWriteMask::empty();
    let pipeline = gpu.graphics(shader!("cover"), shader!("two_colors"), state)?;
    paint_on(gpu, &pipeline, &[&color, &numbers], None)?;
    assert_eq!(numbers.texels(gpu)?, [0]);
    Ok(())
}

fn crossed_depth_bounds_pass_no_pixel(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.capabilities().core.depth_bounds != 0, "the depth bounds test");
    let tests = DepthStencilDesc { depth_bounds_test: true, ..DepthStencilDesc::DISABLED };
    let state = GraphicsState::new(&[RGBA]).with_depth_stencil(Format::D32Float, tests);
    let (pipeline, depth) = (flat_pipeline(gpu, state)?, target(gpu, Format::D32Float, 1)?);
    let view = gpu.device.depth_stencil_view(&depth.texture, None)?;
    gpu.run(|list| list.clear_depth_stencil_view(&view, ClearFlags::DEPTH, 0.5, 0, &[]))?;
    let crossed = [0.5, 0.25];
    for (bounds, depth, expected) in [
        (&[crossed][..], Some(&depth), 0),
        (&[crossed, [0.5, 0.5]], Some(&depth), RED),
        (&[crossed], None, RED),
    ] {
        let color = canvas(gpu, 1, 1)?;
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            color.set(list, depth);
            for &[min, max] in bounds {
                list.om_set_depth_bounds(min, max);
                paint(list, PAINT_RED, 0.0);
            }
        })?;
        assert_eq!(color.texels(gpu)?, [expected], "{bounds:?}");
    }
    Ok(())
}
