//! Viewports, fill rules, lines and depth bias (3.4, 15).

use douze::{LineRasterizationMode as Lines, PrimitiveTopology::*, *};
use douze_tests::{
    Gpu, Result, Target, paint, require, scenarios, set_graphics, set_viewport, shader, words_of,
};

use super::scene::{Corner, corner, corner_state, corners, draw_corners, picture, square};

scenarios![
    a_viewport_cuts_at_its_edges_rounded_down,
    top_and_left_edges_are_inside,
    an_aliased_line_leaves_out_its_last_pixel,
    a_wide_line_reaches_further_than_a_narrow_one,
    an_antialiased_line_multiplies_alpha_by_its_coverage,
    depth_bias_is_clamped_in_steps_of_the_format,
    depth_bias_does_not_move_lines,
    a_slice_or_viewport_out_of_range_is_the_first,
    a_forced_sample_count_ignores_the_sample_mask,
];

const RED: Format = Format::R32Float;

fn has(gpu: &Gpu, feature: Features) -> bool {
    gpu.device.capabilities().features.contains(feature)
}

/// 15.7
fn a_viewport_cuts_at_its_edges_rounded_down(gpu: &Gpu) -> Result<()> {
    let state = GraphicsState::new(&[RED]).with_cull_mode(CullMode::None);
    let pipeline = gpu.graphics(shader!("cover"), shader!("flat"), state)?;
    let upright = Viewport { x: 1.0, y: 1.25, width: 4.75, height: 2.5, ..Viewport::new(0, 0) };
    for viewport in [upright, Viewport { y: 3.75, height: -2.5, ..upright }] {
        let target = gpu.target(ResourceDesc::texture_2d(RED, 7, 4))?;
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            target.set(list, None);
            list.rs_set_viewports(&[viewport]);
            paint(list, [1.0; 4], 0.0);
        })?;
        assert_eq!(picture(gpu, &target)?, [".......", ".####..", ".####..", "......."]);
    }
    Ok(())
}

/// Draws to a target of 4 by 4 pixels.
fn drawn(
    gpu: &Gpu,
    (topology, mut state): (PrimitiveTopology, GraphicsState),
    lines: Lines,
    places: &[[f32; 2]],
) -> Result<Target> {
    state.rasterizer.line_rasterization_mode = lines;
    let target = square(gpu, state.rtv_formats[0], 4)?;
    let pipeline = gpu.graphics(shader!("corner"), shader!("flat"), state)?;
    draw_corners(gpu, (&pipeline, topology), &corners(4, places), |list| target.set(list, None))?;
    Ok(target)
}

fn shape(
    gpu: &Gpu,
    topology: PrimitiveTopology,
    lines: Lines,
    places: &[[f32; 2]],
) -> Result<Vec<String>> {
    let state = corner_state(&[RED], topology);
    Ok(picture(gpu, &drawn(gpu, (topology, state), lines, places)?)?)
}

/// 3.4.2
fn top_and_left_edges_are_inside(gpu: &Gpu) -> Result<()> {
    let on_centres = [[0.5, 0.5], [2.5, 0.5], [0.5, 2.5], [2.5, 2.5]];
    let found = shape(gpu, TriangleStrip, Lines::Aliased, &on_centres)?;
    assert_eq!(found, ["##..", "##..", "....", "...."]);
    Ok(())
}

/// 3.4.3: a pixel is drawn if the line leaves its diamond.
fn an_aliased_line_leaves_out_its_last_pixel(gpu: &Gpu) -> Result<()> {
    require!(!gpu.is_swiftshader(), "the exact diamond-exit rule");
    require!(has(gpu, Features::BRESENHAM_LINES), "Bresenham lines");
    let found = shape(gpu, LineList, Lines::Aliased, &[[0.7, 1.5], [3.7, 1.5]])?;
    assert_eq!(found, ["....", "###.", "....", "...."]);
    Ok(())
}

/// 3.4.5
fn a_wide_line_reaches_further_than_a_narrow_one(gpu: &Gpu) -> Result<()> {
    require!(has(gpu, Features::RECTANGULAR_LINES), "rectangular lines");
    require!(gpu.device.capabilities().core.wide_lines != 0, "wide lines");
    let line = [[0.0, 1.875], [4.0, 1.875]];
    let narrow = shape(gpu, LineList, Lines::QuadrilateralNarrow, &line)?;
    assert_eq!(narrow, ["....", "####", "....", "...."]);
    let wide = shape(gpu, LineList, Lines::QuadrilateralWide, &line)?;
    assert_eq!(wide, ["....", "####", "####", "...."]);
    Ok(())
}

/// 3.4.4
fn an_antialiased_line_multiplies_alpha_by_its_coverage(gpu: &Gpu) -> Result<()> {
    require!(has(gpu, Features::SMOOTH_LINES), "smooth lines");
    let state = corner_state(&[Format::R8G8B8A8Unorm], LineList);
    let between_rows = [[0.0, 2.0], [4.0, 2.0]];
    let texels =
        drawn(gpu, (LineList, state), Lines::AlphaAntialiased, &between_rows)?.texels(gpu)?;
    for texel in [texels[4 + 1], texels[8 + 1]] {
        assert!((0x20..0xe0).contains(&(texel >> 24)), "{texels:08x?}");
    }
    Ok(())
}

/// By how many steps a bias moves the 24-bit depth of the first pixel, which is drawn at 1/8.
fn biased_depth(
    gpu: &Gpu,
    (topology, geometry_shader): (PrimitiveTopology, Option<&Shader>),
    [depth_bias, depth_bias_clamp]: [f32; 2],
) -> Result<i32> {
    let (format, tests) =
        (Format::D24UnormS8Uint, DepthStencilDesc::read_write(ComparisonFunc::Always));
    let mut state = corner_state(&[], topology).with_depth_stencil(format, tests);
    state.rasterizer = RasterizerDesc { depth_bias, depth_bias_clamp, ..state.rasterizer };
    let (root, vertex) = (gpu.paint_signature()?, shader!("corner"));
    let desc = GraphicsPipelineDesc::new(&root, vertex, None, state);
    let desc = GraphicsPipelineDesc { geometry_shader, ..desc };
    let (pipeline, depth) =
        (gpu.device.create_graphics_pipeline_state(&desc)?, square(gpu, format, 4)?);
    let places = [[-1.0, 0.4], [4.0, 0.4], [-1.0, 4.0]];
    let nearer = |[[x, y, _, w], value]: Corner| [[x, y, 0.125, w], value];
    let near: Vec<_> = corners(4, &places).into_iter().map(nearer).collect();
    draw_corners(gpu, (&pipeline, topology), &near, |list| {
        list.om_set_render_targets(&[], Some(depth.heap.cpu(0)));
        set_viewport(list, 4, 4);
    })?;
    Ok(depth.texels(gpu)?[0] as i32 - (1 << 21))
}

/// 15.10
fn depth_bias_is_clamped_in_steps_of_the_format(gpu: &Gpu) -> Result<()> {
    require!(has(gpu, Features::DEPTH_RANGE_UNRESTRICTED), "an unrestricted depth range");
    let step = 0.5_f32.powi(24);
    let without_extension = gpu.narrowed(|it| it.features -= Features::EXACT_DEPTH_BIAS)?;
    for gpu in [gpu, &without_extension] {
        for (bias, clamp, steps) in [(1000, 4000, 1000), (1000, 300, 300), (-1000, -300, -300)] {
            let found =
                biased_depth(gpu, (TriangleList, None), [bias as f32, clamp as f32 * step])?;
            assert!(found.abs_diff(steps) <= 1, "{found} for {bias} within {clamp}");
        }
    }
    Ok(())
}

/// 15.10
fn depth_bias_does_not_move_lines(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.capabilities().core.geometry_shader != 0, "geometry shaders");
    for source in [(LineList, None), (TriangleList, Some(shader!("outline")))] {
        let found = biased_depth(gpu, source, [1000.0, 0.0])?;
        assert!(found.abs() <= 1, "{found} for a {:?}", source.0);
    }
    Ok(())
}

/// 15.8.1, 15.15
fn a_slice_or_viewport_out_of_range_is_the_first(gpu: &Gpu) -> Result<()> {
    let core = gpu.device.capabilities().core;
    require!(core.geometry_shader & core.multi_viewport != 0, "several viewports");
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    let (root, vertex, pixel) = (gpu.paint_signature()?, shader!("corner"), shader!("flat"));
    let pipeline = gpu.device.create_graphics_pipeline_state(&GraphicsPipelineDesc {
        geometry_shader: Some(shader!("route")),
        ..GraphicsPipelineDesc::new(&root, vertex, pixel, corner_state(&[RED], TriangleList))
    })?;
    let viewports = [0.0, 1.0].map(|x| Viewport { x, ..Viewport::new(1, 1) });
    // A slice, a viewport, and which of the six texels is drawn. Viewport 2 exists, and is empty.
    let cases =
        [(2, 1, Some(5)), (3, 1, Some(1)), (1, 17, Some(2)), (999, 16, Some(0)), (0, 2, None)];
    for (slice, viewport, drawn) in cases {
        let target = gpu.target(ResourceDesc::texture_2d(RED, 2, 1).with_array_size(3))?;
        let route = [slice as f32, viewport as f32, 0.0, 0.0];
        let triangle = [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]].map(|place| corner(1, place, route));
        draw_corners(gpu, (&pipeline, TriangleList), &triangle, |list| {
            target.set(list, None);
            list.rs_set_viewports(&viewports);
            list.rs_set_scissor_rects(&[Rect::new(0, 0, 2, 1); 3]);
        })?;
        let texels = gpu.queue.read_texture(&target.texture, ResourceStates::RENDER_TARGET)?;
        let found = words_of(&texels).iter().position(|&texel| texel != 0);
        assert_eq!(found, drawn, "slice {slice}, viewport {viewport}");
    }
    Ok(())
}

/// 3.5.6.4
fn a_forced_sample_count_ignores_the_sample_mask(gpu: &Gpu) -> Result<()> {
    let mut state = GraphicsState { sample_mask: 0, ..GraphicsState::default() };
    state.rasterizer.forced_sample_count = 4;
    let pipeline = gpu.graphics(shader!("cover"), shader!("count_pixels"), state)?;
    let results = gpu.results(4)?;
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        list.set_graphics_root_unordered_access_view(2, &results, 0);
        set_viewport(list, 2, 2);
        paint(list, [0.0; 4], 0.0);
    })?;
    // Clipping may split the triangle, and a pixel on the seam is then shaded twice.
    assert!((4..=6).contains(&gpu.read_words(&results)?[0]));
    Ok(())
}
