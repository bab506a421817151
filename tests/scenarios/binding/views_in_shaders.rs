//! What shaders see through views, and resolves of samples that a draw has made differ.

use douze::{Format::*, ResolveMode::*, ResourceStates as States, *};
use douze_tests::{Gpu, Result, paint, scenarios, set_graphics, set_viewport, shader, words_of};

scenarios![
    shaders_read_each_channel_where_its_format_puts_it,
    a_view_casts_to_srgb_and_rearranges_components,
    half_black_and_half_white_average_as_the_format_argument_says,
    min_and_max_compare_each_channel_as_the_format_argument_says,
    depth_and_stencil_resolve_in_every_mode,
];

fn pixel(format: Format) -> ResourceDesc {
    ResourceDesc::texture_2d(format, 1, 1)
}

/// What a shader loads through `view` from a texture of one `texel`.
fn load(
    gpu: &Gpu,
    pipeline: &PipelineState,
    format: Format,
    texel: &[u8],
    view: Option<&ShaderResourceViewDesc>,
) -> Result<Vec<f32>> {
    let texture = gpu.committed(&pixel(format), States::COMMON)?;
    gpu.queue.upload_texture(&texture, States::COMMON, texel)?;
    let (target, views) = (gpu.target(pixel(R32G32B32A32Float))?, gpu.views(1)?);
    gpu.device.create_shader_resource_view(&texture, view, views.cpu(0))?;
    gpu.submit(|list| {
        list.set_descriptor_heaps(&[&views]);
        set_graphics(list, pipeline);
        list.set_graphics_root_descriptor_table(1, views.gpu(0));
        target.set(list, None);
        paint(list, [0.0; 4], 0.0);
    })?;
    Ok(target.texels(gpu)?.into_iter().map(f32::from_bits).collect())
}

fn loader(gpu: &Gpu) -> Result<PipelineState> {
    Ok(gpu.graphics(
        shader!("cover"),
        shader!("load_texel"),
        GraphicsState::new(&[R32G32B32A32Float]),
    )?)
}

fn assert_near(found: &[f32], expected: [f32; 4], format: Format) {
    let is_near =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.04);
    assert!(is_near, "{format}: {found:?}, not {expected:?}");
}

fn shaders_read_each_channel_where_its_format_puts_it(gpu: &Gpu) -> Result<()> {
    fn force_substitutes(device: &mut Capabilities) {
        use douze::ash::vk::Format as Vk;
        for format in [Vk::A8_UNORM_KHR, Vk::A4R4G4B4_UNORM_PACK16, Vk::R4G4B4A4_UNORM_PACK16] {
            device.formats.set(format, Default::default());
        }
    }
    check_channels(gpu)?;
    check_channels(&gpu.narrowed(force_substitutes)?)
}

/// These are the formats whose Vulkan names run the other way, or that may have a substitute.
fn check_channels(gpu: &Gpu) -> Result<()> {
    let (pipeline, all) = (loader(gpu)?, [0.2, 0.4, 0.8, 0.0]);
    let opaque = [0.2, 0.4, 0.8, 1.0];
    for (format, expected) in [
        (B8G8R8A8Unorm, all),
        (B8G8R8X8Unorm, opaque),
        (R10G10B10A2Unorm, all),
        (R11G11B10Float, opaque),
        (B5G6R5Unorm, opaque),
        (B5G5R5A1Unorm, all),
        (B4G4R4A4Unorm, all),
        (A4B4G4R4Unorm, all),
    ] {
        let texel = format.texel_layout().unwrap().pack_floats(all).to_le_bytes();
        let texel = &texel[..format.block_bytes() as usize];
        assert_near(&load(gpu, &pipeline, format, texel, None)?, expected, format);
    }
    assert_near(&load(gpu, &pipeline, A8Unorm, &[51], None)?, [0.0, 0.0, 0.0, 0.2], A8Unorm);
    Ok(())
}

fn a_view_casts_to_srgb_and_rearranges_components(gpu: &Gpu) -> Result<()> {
    use ComponentSource::{Alpha, One, Red, Zero};
    let view = ShaderResourceViewDesc::texture_2d(R8G8B8A8UnormSrgb)
        .with_component_mapping(ComponentMapping::new([Alpha, Red, One, Zero]));
    let found = load(gpu, &loader(gpu)?, R8G8B8A8Typeless, &[188, 0, 0, 51], Some(&view))?;
    assert_near(&found, [0.2, 0.5, 1.0, 0.0], view.format);
    Ok(())
}

/// Draws to two of the four samples, and leaves `target` in RESOLVE_SOURCE.
fn draw_half(
    gpu: &Gpu,
    target: &Resource,
    state: GraphicsState,
    prepare: impl FnOnce(&mut CommandList),
    color: [f32; 4],
) -> Result<()> {
    let flat = shader!("flat");
    let pixel_shader = state.rtv_formats.first().map(|_| flat);
    let pipeline = gpu.graphics(
        shader!("cover"),
        pixel_shader,
        GraphicsState { sample_mask: 0b0110, ..state.with_samples(4) },
    )?;
    Ok(gpu.submit(|list| {
        prepare(list);
        set_graphics(list, &pipeline);
        set_viewport(list, 1, 1);
        paint(list, color, 0.25);
        list.transition(target, target.state_rules().initial_state(), States::RESOLVE_SOURCE);
    })?)
}

/// A pixel with two samples of each colour, written as `drawn`.
fn two_colours(
    gpu: &Gpu,
    format: Format,
    drawn: Format,
    colours: [[f32; 4]; 2],
) -> Result<Resource> {
    let desc = pixel(format).with_samples(4).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let (target, heap) = (
        gpu.committed(&desc, States::RENDER_TARGET)?,
        gpu.descriptors(DescriptorHeapType::Rtv, 1)?,
    );
    let desc = RenderTargetViewDesc::new(drawn, RtvDimension::Texture2dMs);
    gpu.device.create_render_target_view(&target, Some(&desc), heap.cpu(0))?;
    let view = gpu.device.render_target_view(&target, Some(&desc))?;
    let prepare = |list: &mut CommandList| {
        list.clear_render_target_view(&view, colours[0], &[]);
        list.om_set_render_targets(&[heap.cpu(0)], None);
    };
    draw_half(gpu, &target, GraphicsState::new(&[drawn]), prepare, colours[1])?;
    Ok(target)
}

fn resolved(
    gpu: &Gpu,
    source: &Resource,
    format: Format,
    mode: ResolveMode,
    plane: u32,
) -> Result<Vec<u8>> {
    let destination = gpu.committed(&pixel(source.desc().format), States::RESOLVE_DEST)?;
    let region = ResolveRegion::new(format, mode).with_subresources(plane, plane);
    gpu.submit(|list| list.resolve_subresource_region(&destination, source, &region))?;
    Ok(gpu.queue.read_subresource(&destination, plane, States::RESOLVE_DEST)?)
}

fn half_black_and_half_white_average_as_the_format_argument_says(gpu: &Gpu) -> Result<()> {
    for (stored, format, grey) in [
        (R8G8B8A8Typeless, R8G8B8A8UnormSrgb, 188),
        (R8G8B8A8UnormSrgb, R8G8B8A8UnormSrgb, 188),
        (R8G8B8A8Typeless, R8G8B8A8Unorm, 128),
        (R8G8B8A8UnormSrgb, R8G8B8A8Unorm, 128),
    ] {
        let source = two_colours(gpu, stored, format, [[0.0; 4], [1.0; 4]])?;
        let texel = resolved(gpu, &source, format, Average, 0)?;
        // Both greys lie half way between two codes. Alpha is linear in any format.
        let is_near =
            texel.iter().zip([grey, grey, grey, 128]).all(|(code, near)| code.abs_diff(near) <= 1);
        assert!(is_near, "{stored} as {format}: {texel:?}");
    }
    Ok(())
}

fn min_and_max_compare_each_channel_as_the_format_argument_says(gpu: &Gpu) -> Result<()> {
    let colours = [[10, 200], [240, 20]]
        .map(|[red, green]| [red as f32 / 255.0, green as f32 / 255.0, 0.0, 0.0]);
    let source = two_colours(gpu, R8G8Typeless, R8G8Unorm, colours)?;
    for (format, low, high) in [
        (R8G8Unorm, [10, 20], [240, 200]),
        (R8G8Uint, [10, 20], [240, 200]),
        (R8G8Snorm, [240, 200], [10, 20]),
        (R8G8Sint, [240, 200], [10, 20]),
    ] {
        assert_eq!(resolved(gpu, &source, format, Min, 0)?, low, "{format}");
        assert_eq!(resolved(gpu, &source, format, Max, 0)?, high, "{format}");
    }
    Ok(())
}

fn depth_and_stencil_resolve_in_every_mode(gpu: &Gpu) -> Result<()> {
    let format = D32FloatS8X24Uint;
    let target = gpu.target(pixel(format).with_samples(4))?;
    let view = gpu.device.depth_stencil_view(&target.texture, None)?;
    let replace = StencilFaceDesc::new(ComparisonFunc::Always, StencilOp::Replace);
    let tests = DepthStencilDesc::read_write(ComparisonFunc::Always).with_stencil(replace);
    let prepare = |list: &mut CommandList| {
        list.clear_depth_stencil_view(&view, ClearFlags::all(), 0.75, 3, &[]);
        list.om_set_render_targets(&[], Some(target.heap.cpu(0)));
        list.om_set_stencil_ref(200);
    };
    draw_half(
        gpu,
        &target.texture,
        GraphicsState::new(&[]).with_depth_stencil(format, tests),
        prepare,
        [0.0; 4],
    )?;
    for (mode, depth) in [(Min, 0.25f32), (Max, 0.75), (Average, 0.5)] {
        assert_eq!(
            words_of(&resolved(gpu, &target.texture, format, mode, 0)?),
            [depth.to_bits()],
            "{mode}"
        );
    }
    assert_eq!(resolved(gpu, &target.texture, format, Min, 1)?, [3]);
    assert_eq!(resolved(gpu, &target.texture, format, Max, 1)?, [200]);
    Ok(())
}
