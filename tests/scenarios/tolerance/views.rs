//! Descriptors whose format, dimension or counter is not quite the right one.

use douze::{ResourceStates as States, *};
use douze_tests::{Gpu, Result, Target, paint, set_compute, set_graphics, shader, words_of};

use super::run;
use crate::drawing::draws::{PAINT_RED, RED, RGBA, canvas, flat_pipeline};

cases! {
    a_typeless_or_depth_format_stands_for_its_likely_member: "VIEW-3",
    a_depth_view_takes_the_depth_format_of_its_family: "VIEW-3",
    a_typeless_view_of_a_buffer_is_raw: "VIEW-3",
    a_target_view_takes_the_samples_of_its_texture: "VIEW-2",
    a_counter_may_be_any_word: "VIEW-6",
}

fn a_typeless_or_depth_format_stands_for_its_likely_member(gpu: &Gpu) -> Result<()> {
    let pipeline =
        gpu.graphics(shader!("cover"), shader!("load_texel"), GraphicsState::new(&[RGBA]))?;
    let (target, views) = (canvas(gpu, 1, 1)?, gpu.views(1)?);
    for (format, flags, texel, expected) in [
        (Format::R8G8B8A8Typeless, ResourceFlags::NONE, 0x0102_0304, 0x0102_0304),
        (Format::D32Float, ResourceFlags::ALLOW_DEPTH_STENCIL, 1_f32.to_bits(), RED),
    ] {
        let desc = ResourceDesc::texture_2d(format, 1, 1).with_flags(flags);
        let texture = gpu.committed(&desc, States::PIXEL_SHADER_RESOURCE)?;
        gpu.queue.upload_texture(&texture, States::PIXEL_SHADER_RESOURCE, &texel.to_le_bytes())?;
        for view in [None, Some(ShaderResourceViewDesc::texture_2d(format))] {
            gpu.device.create_shader_resource_view(&texture, view.as_ref(), views.cpu(0))?;
            gpu.run(|list| {
                list.set_descriptor_heaps(&[&views]);
                set_graphics(list, &pipeline);
                list.set_graphics_root_descriptor_table(1, views.gpu(0));
                target.set(list, None);
                paint(list, [0.0; 4], 0.0);
            })?;
            assert_eq!(target.texels(gpu)?, [expected], "{format} as {view:?}");
        }
    }
    Ok(())
}

fn a_depth_view_takes_the_depth_format_of_its_family(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(Format::R32Typeless, 1, 1);
    let desc = desc.with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
    let (texture, heap) =
        (gpu.committed(&desc, States::DEPTH_WRITE)?, gpu.descriptors(DescriptorHeapType::Dsv, 1)?);
    let depth = Target { texture, heap };
    let as_color = DepthStencilViewDesc::texture_2d(Format::R32Float, 0);
    for (view, value) in [(None, 0.25), (Some(&as_color), 0.5)] {
        gpu.device.create_depth_stencil_view(&depth.texture, view, depth.heap.cpu(0))?;
        let view = depth.heap.cpu(0).depth_stencil_view()?.expect("the descriptor is not null");
        gpu.run(|list| list.clear_depth_stencil_view(&view, ClearFlags::DEPTH, value, 0, &[]))?;
        assert_eq!(depth.texels(gpu)?, [value.to_bits()]);
    }
    Ok(())
}

fn a_typeless_view_of_a_buffer_is_raw(gpu: &Gpu) -> Result<()> {
    let (buffer, views) = (gpu.results(3)?, gpu.views(1)?);
    let elements = BufferElements { first: 1, count: 1, layout: ElementLayout::Typed };
    let desc = UnorderedAccessViewDesc::new(Format::R32Typeless, UavDimension::Buffer(elements));
    gpu.device.create_unordered_access_view(&buffer, None, Some(&desc), views.cpu(0))?;
    let view = views.cpu(0).unordered_access_view()?.expect("the descriptor is not null");
    gpu.run(|list| list.clear_unordered_access_view_uint(&view, [7; 4], &[]))?;
    assert_eq!(gpu.read_words(&buffer)?, [0, 7, 0]);
    Ok(())
}

fn a_target_view_takes_the_samples_of_its_texture(gpu: &Gpu) -> Result<()> {
    let single = ResourceDesc::texture_2d(RGBA, 1, 1);
    let (target, resolved) =
        (gpu.target(single.with_samples(4))?, gpu.committed(&single, States::RESOLVE_DEST)?);
    let view = RenderTargetViewDesc::new(RGBA, RtvDimension::Texture2d { mip: 0 });
    gpu.device.create_render_target_view(&target.texture, Some(&view), target.heap.cpu(0))?;
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]).with_samples(4))?;
    run(gpu, |list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        paint(list, PAINT_RED, 0.0);
        list.transition(&target.texture, States::RENDER_TARGET, States::RESOLVE_SOURCE);
        list.resolve_subresource(&resolved, 0, &target.texture, 0, RGBA);
    })?;
    assert_eq!(words_of(&gpu.queue.read_texture(&resolved, States::RESOLVE_DEST)?), [RED]);
    Ok(())
}

fn a_counter_may_be_any_word(gpu: &Gpu) -> Result<()> {
    let table = RootParameter::table([DescriptorRange::uav(1, 1)]);
    let pipeline = gpu.compute(shader!("append"), [RootParameter::constants(2, 0), table])?;
    let (elements, counter, views) = (gpu.results(2)?, gpu.results(65)?, gpu.views(1)?);
    let desc = UnorderedAccessViewDesc::structured_buffer(0, 2, 4).with_counter_offset(256);
    gpu.device.create_unordered_access_view(
        &elements,
        Some(&counter),
        Some(&desc),
        views.cpu(0),
    )?;
    run(gpu, |list| {
        list.set_descriptor_heaps(&[&views]);
        set_compute(list, &pipeline);
        list.set_compute_root_32bit_constants(0, &[0, 9], 0);
        list.set_compute_root_descriptor_table(1, views.gpu(0));
        list.dispatch(2, 1, 1);
    })?;
    assert_eq!((gpu.read_words(&elements)?, gpu.read_words(&counter)?[64]), (vec![9, 9], 2));
    Ok(())
}
