//! What a pixel shader is given, what it computes, and what `discard` does (16, 22).

use douze::*;
use douze_tests::{Gpu, Result, paint, require, scenarios, set_graphics, set_viewport, shader};

use super::scene::{FLOAT4, corner_state, cover, draw_corners, floats, picture, square};

scenarios![
    position_is_the_centre_and_the_clip_space_w,
    derivatives_survive_a_discard_and_writes_do_not,
    a_write_before_a_discard_stays,
    a_discarded_pixel_does_not_stay_in_its_loop,
    min_max_and_saturate_pass_over_nan_and_ties_round_to_even,
    given_depth_is_clamped_to_the_viewport_and_not_biased,
];

/// 16.3
fn position_is_the_centre_and_the_clip_space_w(gpu: &Gpu) -> Result<()> {
    let triangles = PrimitiveTopology::TriangleList;
    let state = corner_state(&[FLOAT4], triangles);
    let pipeline = gpu.graphics(shader!("corner"), shader!("position"), state)?;
    let corners = [[-4.0, 4.0], [12.0, 4.0], [-4.0, -12.0]].map(|[x, y]| [[x, y, 1.0, 4.0]; 2]);
    let target = square(gpu, FLOAT4, 1)?;
    draw_corners(gpu, (&pipeline, triangles), &corners, |list| target.set(list, None))?;
    assert_eq!(floats(gpu, &target)?, [0.5, 0.5, 0.25, 4.0]);
    Ok(())
}

/// Draws a row of pixels, and gives them and the first word of the shader's UAV.
fn row(gpu: &Gpu, pixel: &Shader, width: u32) -> Result<(Vec<f32>, u32)> {
    let pipeline =
        gpu.graphics(shader!("cover"), pixel, GraphicsState::new(&[Format::R32Float]))?;
    let target = gpu.target(ResourceDesc::texture_2d(Format::R32Float, width, 1))?;
    let results = gpu.results(4)?;
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        list.set_graphics_root_unordered_access_view(2, &results, 0);
        paint(list, [1.0; 4], 0.0);
    })?;
    Ok((floats(gpu, &target)?, gpu.read_words(&results)?[0]))
}

/// 16.13
fn derivatives_survive_a_discard_and_writes_do_not(gpu: &Gpu) -> Result<()> {
    assert_eq!(row(gpu, shader!("slope_after_discard"), 4)?, (vec![0.0, 2.0, 0.0, 6.0], 2));
    Ok(())
}

/// 16.13
fn a_write_before_a_discard_stays(gpu: &Gpu) -> Result<()> {
    assert_eq!(row(gpu, shader!("discards"), 6)?, (vec![0.0, 0.0, 0.0, 0.0, 0.0, 1.0], 4));
    Ok(())
}

fn a_discarded_pixel_does_not_stay_in_its_loop(gpu: &Gpu) -> Result<()> {
    let (target, state) =
        (square(gpu, Format::R32Float, 2)?, GraphicsState::new(&[Format::R32Float]));
    cover(gpu, &target, (shader!("discard_in_loop"), state), [1.0; 4])?;
    assert_eq!(picture(gpu, &target)?, [".#", ".#"]);
    Ok(())
}

/// 3.1.3.1, 22.10
fn min_max_and_saturate_pass_over_nan_and_ties_round_to_even(gpu: &Gpu) -> Result<()> {
    let (target, state) = (square(gpu, FLOAT4, 1)?, GraphicsState::new(&[FLOAT4]));
    cover(gpu, &target, (shader!("not_a_number"), state), [f32::NAN, 2.5, 3.0, 4.0])?;
    assert_eq!(floats(gpu, &target)?, [0.0, 3.0, 4.0, 2.0]);
    Ok(())
}

/// 16.9.2, 17.10
fn given_depth_is_clamped_to_the_viewport_and_not_biased(gpu: &Gpu) -> Result<()> {
    require!(
        gpu.device.capabilities().features.contains(Features::DEPTH_CLIP_ENABLE),
        "depthClipEnable"
    );
    let (format, tests) = (Format::D16Unorm, DepthStencilDesc::read_write(ComparisonFunc::Always));
    let mut state = GraphicsState::default().with_depth_stencil(format, tests);
    state.rasterizer.depth_bias = 1000.0;
    let pipeline = gpu.graphics(shader!("cover"), shader!("given_depth"), state)?;
    let depth = gpu.target(ResourceDesc::texture_2d(format, 2, 1))?;
    for (given, stored) in
        [(0.4, 0x6666), (-1.0, 0x3333), (f32::INFINITY, 0xcccc), (f32::NAN, 0x3333)]
    {
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            list.om_set_render_targets(&[], Some(depth.heap.cpu(0)));
            set_viewport(list, 2, 1);
            list.rs_set_viewports(&[Viewport {
                min_depth: 0.2,
                max_depth: 0.8,
                ..Viewport::new(2, 1)
            }]);
            paint(list, [given; 4], 0.0);
        })?;
        assert_eq!(depth.texels(gpu)?[0] & 0xffff, stored, "{given}");
    }
    Ok(())
}
