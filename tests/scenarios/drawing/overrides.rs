//! Triangle fans, conservative rasterisation, and what a list sets in place of a pipeline's state.

use douze::{ResourceStates as States, *};
use douze_tests::{
    Gpu, Result, assert_error, paint, require, scenarios, set_graphics, shader, word_bytes,
    words_of,
};

use super::draws::{RED, RGBA, canvas};

scenarios![
    a_fan_turns_about_its_first_vertex,
    a_dynamic_strip_cut_lasts_until_a_pipeline_is_set,
    a_dynamic_bias_lasts_until_a_pipeline_is_set,
    sample_positions_decide_coverage,
    conservative_rasterisation_covers_every_pixel_touched,
    bad_overrides_are_refused,
];

fn red_state() -> GraphicsState {
    let inputs = [Format::R32G32Float, RGBA].into_iter().zip(0..);
    GraphicsState::new(&[RGBA])
        .with_input_layout(inputs.map(|(format, at)| InputElementDesc::at_location(at, format)))
        .with_cull_mode(CullMode::None)
}

fn red_pipeline(gpu: &Gpu, state: GraphicsState) -> Result<PipelineState> {
    Ok(gpu.graphics(shader!("colored"), shader!("varying"), state)?)
}

/// Red vertices at these places in clip space.
fn red_vertices(gpu: &Gpu, places: &[[f32; 2]]) -> Result<Resource> {
    let words: Vec<_> = places.iter().flat_map(|[x, y]| [x.to_bits(), y.to_bits(), RED]).collect();
    Ok(gpu.upload(&word_bytes(&words))?)
}

fn set_red(list: &mut CommandList, pipeline: &PipelineState, vertices: &Resource) {
    set_graphics(list, pipeline);
    list.ia_set_vertex_buffers(0, &[VertexBufferView::new(vertices, 12)]);
}

/// Sets a viewport over one pixel of the top row.
fn set_pixel(list: &mut CommandList, x: u32) {
    let viewport = Viewport { x: x as f32, ..Viewport::new(1, 1) };
    list.rs_set_viewports(&[viewport]);
    list.rs_set_scissor_rects(&[viewport.scissor()]);
}

fn a_fan_turns_about_its_first_vertex(gpu: &Gpu) -> Result<()> {
    // As a strip or a list, these corners would leave a part of the square bare.
    let vertices = red_vertices(gpu, &[[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]])?;
    let pipeline = red_pipeline(gpu, red_state().with_cull_mode(CullMode::Back))?;
    let target = canvas(gpu, 4, 4)?;
    gpu.run(|list| {
        set_red(list, &pipeline, &vertices);
        target.set(list, None);
        list.ia_set_primitive_topology(PrimitiveTopology::TriangleFan);
        list.draw_instanced(4, 1, 0, 0);
    })?;
    assert_eq!(target.texels(gpu)?, [RED; 16]);
    Ok(())
}

fn a_dynamic_strip_cut_lasts_until_a_pipeline_is_set(gpu: &Gpu) -> Result<()> {
    // Uncut, the three indices cover the viewport. Cut, no strip has three.
    let mut places = vec![[-1.0, 1.0]; 0x1_0000];
    (places[1], places[0xffff]) = ([3.0, 1.0], [-1.0, -3.0]);
    let vertices = red_vertices(gpu, &places)?;
    let indices = gpu.upload(&[0, 0, 0xff, 0xff, 1, 0])?;
    let flags = PipelineStateFlags::DYNAMIC_INDEX_BUFFER_STRIP_CUT;
    let dynamic = red_pipeline(gpu, red_state().with_flags(flags))?;
    let (fixed, target) = (red_pipeline(gpu, red_state())?, canvas(gpu, 5, 1)?);
    gpu.run(|list| {
        set_red(list, &dynamic, &vertices);
        target.set(list, None);
        list.ia_set_primitive_topology(PrimitiveTopology::TriangleStrip);
        list.ia_set_index_buffer(IndexBufferView::new(&indices, Format::R16Uint));
        let draw = |list: &mut CommandList, x| {
            set_pixel(list, x);
            list.draw_indexed_instanced(3, 1, 0, 0, 0);
        };
        draw(list, 0);
        list.ia_set_index_buffer_strip_cut_value(StripCutValue::MaxU16);
        draw(list, 1);
        list.set_pipeline_state(&dynamic);
        draw(list, 2);
        list.ia_set_index_buffer_strip_cut_value(StripCutValue::MaxU16);
        list.ia_set_primitive_topology(PrimitiveTopology::TriangleFan);
        draw(list, 3);
        list.set_pipeline_state(&fixed);
        list.ia_set_index_buffer_strip_cut_value(StripCutValue::MaxU16);
        draw(list, 4);
    })?;
    assert_eq!(target.texels(gpu)?, [RED, 0, RED, 0, RED]);
    Ok(())
}

/// Each dynamic bias is compared with the same bias compiled into a pipeline.
fn a_dynamic_bias_lasts_until_a_pipeline_is_set(gpu: &Gpu) -> Result<()> {
    for format in [Format::D24UnormS8Uint, Format::D32Float] {
        let pipeline = |depth_bias, flags| {
            let always =
                DepthStencilDesc { depth_func: ComparisonFunc::Always, ..Default::default() };
            let mut state = GraphicsState::new(&[]).with_depth_stencil(format, always);
            state.rasterizer.depth_bias = depth_bias;
            gpu.graphics(shader!("cover"), None, state.with_flags(flags))
        };
        let dynamic = pipeline(100.0, PipelineStateFlags::DYNAMIC_DEPTH_BIAS)?;
        let small = pipeline(100.0, PipelineStateFlags::NONE)?;
        let large = pipeline(5000.0, PipelineStateFlags::NONE)?;
        let steps = [
            (&small, None),
            (&dynamic, None),
            (&dynamic, Some(5000.0)),
            (&dynamic, None),
            (&large, Some(1.0)),
            (&dynamic, Some(5000.0)),
        ];
        let depth = gpu.target(ResourceDesc::texture_2d(format, 6, 1))?;
        gpu.run(|list| {
            set_graphics(list, &small);
            list.om_set_render_targets(&[], Some(depth.heap.cpu(0)));
            for (x, (pipeline, bias)) in (0..).zip(steps) {
                list.set_pipeline_state(pipeline);
                if let Some(bias) = bias {
                    list.rs_set_depth_bias(bias, 0.0, 0.0);
                }
                set_pixel(list, x);
                paint(list, [0.0; 4], 0.5);
            }
        })?;
        let depths = depth.texels(gpu)?;
        let (small, large) = (depths[0], depths[4]);
        assert!(large > small + 2000, "{format}: {depths:?}");
        assert_eq!(depths, [small, small, large, small, large, large], "{format}");
    }
    Ok(())
}

fn sample_positions_decide_coverage(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().programmable_sample_positions, "VK_EXT_sample_locations");
    // The top left quarter of a pixel, which has one of the four standard samples.
    let vertices = red_vertices(gpu, &[[0.0, 0.0], [-4.0, 0.0], [0.0, 4.0]])?;
    let always = DepthStencilDesc { depth_func: ComparisonFunc::Always, ..Default::default() };
    let state = red_state().with_samples(4).with_depth_stencil(Format::D32Float, always);
    let pipeline = red_pipeline(gpu, state)?;
    let multisampled = |format| gpu.target(ResourceDesc::texture_2d(format, 4, 1).with_samples(4));
    let (target, depth) = (multisampled(RGBA)?, multisampled(Format::D32Float)?);
    let resolved = gpu.committed(&ResourceDesc::texture_2d(RGBA, 4, 1), States::RESOLVE_DEST)?;
    let all_at = |x, y| [SamplePosition { x, y }; 4];
    gpu.run(|list| {
        set_red(list, &pipeline, &vertices);
        target.set(list, Some(&depth));
        let patterns = [&all_at(-4, -4)[..], &all_at(-4, 4), &[], &all_at(-2, -6)];
        for (x, positions) in (0..).zip(patterns) {
            list.set_sample_positions(positions);
            set_pixel(list, x);
            list.draw_instanced(3, 1, 0, 0);
        }
        list.transition(&target.texture, States::RENDER_TARGET, States::RESOLVE_SOURCE);
        list.resolve_subresource(&resolved, 0, &target.texture, 0, RGBA);
    })?;
    let texels = words_of(&gpu.queue.read_texture(&resolved, States::RESOLVE_DEST)?);
    let quarters: Vec<_> = texels.iter().map(|texel| ((texel & 0xff) + 8) / 64).collect();
    assert_eq!(quarters, [4, 0, 1, 4]);
    Ok(())
}

fn conservative_rasterisation_covers_every_pixel_touched(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().conservative_rasterization, "VK_EXT_conservative_rasterization");
    // Within the middle one of five pixels, and clear of its centre.
    let vertices = red_vertices(gpu, &[[-0.15, 0.8], [-0.05, 0.8], [-0.15, 0.4]])?;
    for (conservative_raster, expected) in [(false, 0), (true, RED)] {
        let mut state = red_state();
        state.rasterizer.conservative_raster = conservative_raster;
        let (pipeline, target) = (red_pipeline(gpu, state)?, canvas(gpu, 5, 1)?);
        gpu.run(|list| {
            set_red(list, &pipeline, &vertices);
            target.set(list, None);
            list.draw_instanced(3, 1, 0, 0);
        })?;
        let texels = target.texels(gpu)?;
        // Tier 1 may also cover what is within half a pixel.
        assert_eq!([texels[0], texels[2], texels[4]], [0, expected, 0]);
    }
    Ok(())
}

fn bad_overrides_are_refused(gpu: &Gpu) -> Result<()> {
    let direct = CommandListType::Direct;
    let result = gpu.record(direct, |list| list.rs_set_depth_bias(f32::NAN, 0.0, 0.0));
    assert_error!(result, Error::Draw(DrawError::DepthBias { .. }));

    let set = |gpu: &Gpu, x, count| {
        gpu.record(direct, |list| {
            list.set_sample_positions(&vec![SamplePosition { x, y: 0 }; count])
        })
    };
    let lesser = gpu.narrowed(|device| {
        device.features -= Features::SAMPLE_LOCATIONS | Features::CONSERVATIVE_RASTER
    })?;
    set(&lesser, 0, 0)?;
    assert_error!(set(&lesser, 0, 4), Error::Usage(UsageError::Unsupported { .. }));
    let mut state = red_state();
    state.rasterizer.conservative_raster = true;
    let result = lesser.graphics(shader!("colored"), shader!("varying"), state);
    assert_error!(result, Error::Pipeline(PipelineError::MissingFeature { .. }));
    if gpu.device.profile().programmable_sample_positions {
        assert_error!(set(gpu, 0, 32), Error::Draw(DrawError::SamplePositionCount { count: 32 }));
        assert_error!(set(gpu, 8, 4), Error::Draw(DrawError::SamplePosition { .. }));
    }
    Ok(())
}
