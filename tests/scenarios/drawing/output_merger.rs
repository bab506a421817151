//! What happens to a pixel shader's outputs: blending, several targets, depth, stencil and MSAA.

use douze::{ResourceStates as States, *};
use douze_tests::{
    Gpu, Result, Target, paint, require, scenarios, set_graphics, set_viewport, shader, word_bytes,
    words_of,
};

use super::draws::{GREEN, PAINT_GREEN, PAINT_RED, RED, RGBA, canvas, flat_pipeline};

scenarios![
    each_target_has_its_own_format_blend_and_mask,
    null_and_unwritten_targets_are_left_alone,
    blending_takes_the_factor_the_second_source_and_opaque_alpha,
    the_stencil_test_follows_its_reference,
    a_read_only_view_keeps_depth_whatever_the_pipeline_writes,
    depth_is_tested_and_sampled_in_one_draw_while_stencil_is_written,
    depth_is_sampled_in_the_layouts_of_the_per_state_policy,
    a_bias_on_24_bit_depth_has_one_size_at_every_depth,
    half_the_samples_resolve_to_half_the_colour,
    drawing_to_one_slice_of_a_volume_keeps_the_others,
    passes_to_one_target_take_effect_in_order,
];

const D24S8: Format = Format::D24UnormS8Uint;

fn each_target_has_its_own_format_blend_and_mask(gpu: &Gpu) -> Result<()> {
    let mut state = GraphicsState::new(&[RGBA, Format::R32Uint]);
    state.blend.independent_blend = true;
    let write_mask = ColorWriteMask::RED | ColorWriteMask::ALPHA;
    state.blend.render_targets[0] = RenderTargetBlendDesc { mode: BlendMode::ADDITIVE, write_mask };
    let pipeline = gpu.graphics(shader!("cover"), shader!("color_and_tag"), state)?;
    let (color, tags) =
        (canvas(gpu, 1, 1)?, gpu.target(ResourceDesc::texture_2d(Format::R32Uint, 2, 1))?);
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        list.om_set_render_targets(&[color.heap.cpu(0), tags.heap.cpu(0)], None);
        set_viewport(list, 2, 1);
        paint(list, [0.2; 4], 0.0);
        paint(list, [0.2; 4], 0.0);
    })?;
    assert_eq!(color.texels(gpu)?, [0x6600_0066]);
    assert_eq!(tags.texels(gpu)?, [77, 0]);
    Ok(())
}

fn null_and_unwritten_targets_are_left_alone(gpu: &Gpu) -> Result<()> {
    let both =
        gpu.graphics(shader!("cover"), shader!("two_colors"), GraphicsState::new(&[RGBA; 2]))?;
    let untested = |formats| {
        GraphicsState::new(formats).with_depth_stencil(Format::Unknown, DepthStencilDesc::DISABLED)
    };
    let declares_two = flat_pipeline(gpu, untested(&[RGBA; 2]))?;
    let declares_one = flat_pipeline(gpu, untested(&[RGBA]))?;
    let (first, second, null) =
        (canvas(gpu, 1, 1)?, canvas(gpu, 1, 1)?, gpu.descriptors(DescriptorHeapType::Rtv, 1)?);
    let depth = gpu.target(ResourceDesc::texture_2d(Format::D32Float, 1, 1))?;
    gpu.device.create_render_target_view(None, None, null.cpu(0))?;
    gpu.run(|list| {
        set_graphics(list, &both);
        set_viewport(list, 1, 1);
        list.om_set_render_targets(&[null.cpu(0), second.heap.cpu(0)], None);
        paint(list, PAINT_RED, 0.5);
        first.set(list, None);
        paint(list, PAINT_RED, 0.5);
        list.om_set_render_targets(
            &[first.heap.cpu(0), second.heap.cpu(0)],
            Some(depth.heap.cpu(0)),
        );
        for pipeline in [&declares_two, &declares_one] {
            list.set_pipeline_state(pipeline);
            paint(list, PAINT_GREEN, 0.5);
        }
    })?;
    assert_eq!(
        [first.texels(gpu)?, second.texels(gpu)?, depth.texels(gpu)?],
        [[GREEN], [RED], [0]]
    );
    Ok(())
}

fn blending_takes_the_factor_the_second_source_and_opaque_alpha(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.capabilities().core.dual_src_blend != 0, "dual-source blending");
    // The shader's second output is its first, reversed.
    for (format, factor, blue) in [
        (RGBA, Blend::BlendFactor, 0x33),
        (RGBA, Blend::Src1Color, 0x66),
        (RGBA, Blend::DestAlpha, 0),
        (Format::B8G8R8X8Unorm, Blend::DestAlpha, 0xff),
    ] {
        let color = BlendEquation::add(factor, Blend::Zero);
        let mode = BlendMode::Blend { color, alpha: BlendEquation::add(Blend::One, Blend::Zero) };
        let state = GraphicsState::new(&[format]).with_blend(mode);
        let pixel = if factor.is_dual_source() { shader!("two_colors") } else { shader!("flat") };
        let pipeline = gpu.graphics(shader!("cover"), pixel, state)?;
        let target = gpu.target(ResourceDesc::texture_2d(format, 1, 1))?;
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            target.set(list, None);
            list.om_set_blend_factor([0.2; 4]);
            paint(list, [1.0, 0.4, 1.0, 1.0], 0.0);
        })?;
        assert_eq!(target.texels(gpu)?[0].to_le_bytes()[2], blue, "{factor} into {format}");
    }
    Ok(())
}

fn stencil_only(face: StencilFaceDesc) -> GraphicsState {
    GraphicsState::new(&[RGBA])
        .with_depth_stencil(D24S8, DepthStencilDesc::DISABLED.with_stencil(face))
}

fn the_stencil_test_follows_its_reference(gpu: &Gpu) -> Result<()> {
    let marking = flat_pipeline(
        gpu,
        stencil_only(StencilFaceDesc::new(ComparisonFunc::Always, StencilOp::Replace)),
    )?;
    let testing = flat_pipeline(
        gpu,
        stencil_only(StencilFaceDesc::new(ComparisonFunc::Equal, StencilOp::Incr)),
    )?;
    let (target, depth) = (canvas(gpu, 2, 1)?, gpu.target(ResourceDesc::texture_2d(D24S8, 2, 1))?);
    gpu.run(|list| {
        set_graphics(list, &marking);
        target.set(list, Some(&depth));
        for (x, reference) in [(0, 5), (1, 0x109)] {
            list.rs_set_scissor_rects(&[Rect::new(x, 0, x + 1, 1)]);
            list.om_set_stencil_ref(reference);
            paint(list, PAINT_RED, 0.0);
        }
        list.set_pipeline_state(&testing);
        set_viewport(list, 2, 1);
        paint(list, PAINT_GREEN, 0.0);
    })?;
    assert_eq!(target.texels(gpu)?, [RED, GREEN]);
    assert_eq!(gpu.queue.read_subresource(&depth.texture, 1, States::DEPTH_WRITE)?, [5, 10]);
    Ok(())
}

/// A pixel of 24-bit depth at 0.6, with a view that only reads it.
fn protected_depth(gpu: &Gpu) -> Result<Target> {
    let desc = ResourceDesc::texture_2d(Format::R24G8Typeless, 1, 1)
        .with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
    let (texture, heap) =
        (gpu.committed(&desc, States::DEPTH_WRITE)?, gpu.descriptors(DescriptorHeapType::Dsv, 1)?);
    let view = DepthStencilViewDesc::texture_2d(D24S8, 0);
    let writable = gpu.device.depth_stencil_view(&texture, Some(&view))?;
    gpu.run(|list| list.clear_depth_stencil_view(&writable, ClearFlags::DEPTH, 0.6, 0, &[]))?;
    gpu.device.create_depth_stencil_view(
        &texture,
        Some(&view.with_flags(DsvFlags::READ_ONLY_DEPTH)),
        heap.cpu(0),
    )?;
    Ok(Target { texture, heap })
}

fn a_read_only_view_keeps_depth_whatever_the_pipeline_writes(gpu: &Gpu) -> Result<()> {
    let pipeline = flat_pipeline(
        gpu,
        GraphicsState::new(&[RGBA]).with_depth_stencil(D24S8, Default::default()),
    )?;
    let (target, depth) = (canvas(gpu, 1, 1)?, protected_depth(gpu)?);
    gpu.run(|list| {
        list.transition(&depth.texture, States::DEPTH_WRITE, States::DEPTH_READ);
        set_graphics(list, &pipeline);
        target.set(list, Some(&depth));
        for (color, z) in [(PAINT_RED, 0.1), (PAINT_GREEN, 0.5), (PAINT_RED, 0.7)] {
            paint(list, color, z);
        }
    })?;
    assert_eq!(target.texels(gpu)?, [GREEN]);
    Ok(())
}

fn depth_is_tested_and_sampled_in_one_draw_while_stencil_is_written(gpu: &Gpu) -> Result<()> {
    let counting = StencilFaceDesc::new(ComparisonFunc::Always, StencilOp::Incr);
    let tests = DepthStencilDesc::read_only(ComparisonFunc::Less).with_stencil(counting);
    let (vertex, pixel, plain) =
        (shader!("cover"), shader!("load_texel"), GraphicsState::new(&[RGBA]));
    let testing = gpu.graphics(vertex, pixel, plain.clone().with_depth_stencil(D24S8, tests))?;
    let sampling = gpu.graphics(vertex, pixel, plain)?;
    let (tested, sampled, depth, views) =
        (canvas(gpu, 1, 1)?, canvas(gpu, 1, 1)?, protected_depth(gpu)?, gpu.views(1)?);
    let view = ShaderResourceViewDesc::texture_2d(Format::R24UnormX8Typeless);
    gpu.device.create_shader_resource_view(&depth.texture, Some(&view), views.cpu(0))?;
    gpu.run(|list| {
        let both = States::DEPTH_READ | States::PIXEL_SHADER_RESOURCE;
        list.resource_barrier(&[ResourceBarrier::subresource_transition(
            &depth.texture,
            0,
            States::DEPTH_WRITE,
            both,
        )]);
        list.set_descriptor_heaps(&[&views]);
        set_graphics(list, &testing);
        list.set_graphics_root_descriptor_table(1, views.gpu(0));
        tested.set(list, Some(&depth));
        [0.1, 0.9, 0.3].into_iter().for_each(|z| paint(list, [0.0; 4], z));

        let only = States::PIXEL_SHADER_RESOURCE;
        list.resource_barrier(&[ResourceBarrier::subresource_transition(
            &depth.texture,
            0,
            both,
            only,
        )]);
        list.set_pipeline_state(&sampling);
        sampled.set(list, None);
        paint(list, [0.0; 4], 0.0);
    })?;
    assert_eq!([tested.texels(gpu)?, sampled.texels(gpu)?], [[0xff00_0099]; 2]);
    assert_eq!(gpu.queue.read_subresource(&depth.texture, 1, States::DEPTH_WRITE)?, [2]);
    Ok(())
}

fn depth_is_sampled_in_the_layouts_of_the_per_state_policy(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.another(|options| options.layout_policy = Some(LayoutPolicy::PerState))?;
    depth_is_tested_and_sampled_in_one_draw_while_stencil_is_written(&gpu)
}

fn a_bias_on_24_bit_depth_has_one_size_at_every_depth(gpu: &Gpu) -> Result<()> {
    require!(
        gpu.device.capabilities().features.intersects(
            douze::Features::EXACT_DEPTH_BIAS | douze::Features::DEPTH_RANGE_UNRESTRICTED
        ),
        "depth bias control or an unrestricted depth range"
    );
    let tests = DepthStencilDesc::read_write(ComparisonFunc::Always);
    let mut state = GraphicsState::default().with_depth_stencil(D24S8, tests);
    let depth = gpu.target(ResourceDesc::texture_2d(D24S8, 3, 1))?;
    let depths = [1.0 / 64.0, 0.25, 0.75];
    for bias in [0, 1000, -1000] {
        state.rasterizer.depth_bias = bias as f32;
        let pipeline = gpu.graphics(shader!("cover"), None, state.clone())?;
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            list.om_set_render_targets(&[], Some(depth.heap.cpu(0)));
            set_viewport(list, 3, 1);
            for (x, z) in (0..).zip(depths) {
                list.rs_set_scissor_rects(&[Rect::new(x, 0, x + 1, 1)]);
                paint(list, [0.0; 4], z);
            }
        })?;
        for (stored, z) in depth.texels(gpu)?.into_iter().zip(depths) {
            let expected = (f64::from(z) * f64::from(0xff_ffff)).round() as i32 + bias;
            assert!(
                expected.abs_diff(stored as i32) <= 2,
                "{stored} for {expected}, at {z} with {bias}"
            );
        }
    }
    Ok(())
}

fn half_the_samples_resolve_to_half_the_colour(gpu: &Gpu) -> Result<()> {
    let state =
        GraphicsState { sample_mask: 0b0101, ..GraphicsState::new(&[RGBA]).with_samples(4) };
    let pipeline = flat_pipeline(gpu, state)?;
    let target = gpu.target(ResourceDesc::texture_2d(RGBA, 1, 1).with_samples(4))?;
    let resolved = gpu.committed(&ResourceDesc::texture_2d(RGBA, 1, 1), States::RESOLVE_DEST)?;
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        paint(list, [0.8, 0.4, 0.0, 0.0], 0.0);
        list.transition(&target.texture, States::RENDER_TARGET, States::RESOLVE_SOURCE);
        list.resolve_subresource(&resolved, 0, &target.texture, 0, RGBA);
    })?;
    assert_eq!(gpu.queue.read_texture(&resolved, States::RESOLVE_DEST)?, [102, 51, 0, 0]);
    Ok(())
}

fn drawing_to_one_slice_of_a_volume_keeps_the_others(gpu: &Gpu) -> Result<()> {
    let (pipeline, volume) = (
        flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?,
        gpu.target(ResourceDesc::texture_3d(RGBA, 1, 1, 3))?,
    );
    gpu.queue.upload_texture(&volume.texture, States::RENDER_TARGET, &word_bytes(&[1, 2, 3]))?;
    let middle =
        RenderTargetViewDesc::new(RGBA, RtvDimension::Texture3d { mip: 0, slices: Span::one(1) });
    gpu.device.create_render_target_view(&volume.texture, Some(&middle), volume.heap.cpu(0))?;
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        volume.set(list, None);
        paint(list, PAINT_RED, 0.0);
    })?;
    assert_eq!(
        words_of(&gpu.queue.read_texture(&volume.texture, States::RENDER_TARGET)?),
        [1, RED, 3]
    );
    Ok(())
}

/// D3D12 needs no barrier between any of these.
fn passes_to_one_target_take_effect_in_order(gpu: &Gpu) -> Result<()> {
    let adding = flat_pipeline(gpu, GraphicsState::new(&[RGBA]).with_blend(BlendMode::ADDITIVE))?;
    let (target, other) = (canvas(gpu, 1, 1)?, canvas(gpu, 1, 1)?);
    let view = target.heap.cpu(0).render_target_view()?.expect("the texture is alive");
    let add_to = |list: &mut CommandList, target: &Target| {
        set_graphics(list, &adding);
        target.set(list, None);
        paint(list, [0.2, 0.0, 0.0, 0.0], 0.0);
    };
    let first = gpu.record(CommandListType::Direct, |list| {
        add_to(list, &target);
        list.clear_render_target_view(&view, PAINT_GREEN, &[]);
        [&target, &other, &target].into_iter().for_each(|target| add_to(list, target));
    })?;
    let second = gpu.record(CommandListType::Direct, |list| add_to(list, &target))?;
    gpu.queue.execute_command_lists(&[&first, &second])?;
    assert_eq!(target.texels(gpu)?, [GREEN | 0x99]);
    Ok(())
}
