//! One piece of work writes a resource and a shader reads it, where the obvious mapping loses data.

use douze::{DescriptorRange as Range, ResourceStates as States, RootParameter as Parameter, *};
use douze_tests::{
    Gpu, Result, Target, paint, require, scenarios, set_compute, set_graphics, shader, word_bytes,
    words_of,
};

use crate::binding::descriptors::{load, load_parameters, start_loading};
use crate::drawing::draws::{GREEN, PAINT_RED, RED, RGBA, canvas, flat_pipeline};

scenarios![
    a_transient_uav_is_discarded_and_dispatched_to_each_frame,
    a_typeless_texture_is_written_as_unorm_and_read_as_srgb,
    a_load_from_a_uav_of_no_declared_format_works_or_is_refused,
    a_texture_filled_on_the_copy_queue_is_sampled_with_no_barrier,
    a_compute_list_reads_what_it_wrote,
    a_target_that_never_changes_layout_still_reaches_its_reader,
    a_dispatch_sees_a_clear_with_no_barrier,
    the_next_submission_sees_a_uav_with_no_barrier,
    the_debug_layer_sees_states_through_descriptors,
    a_missing_uav_barrier_is_advised_against,
];

const UAV: ResourceFlags = ResourceFlags::ALLOW_UNORDERED_ACCESS;

/// A pipeline whose table, parameter 1, has the one UAV at `register`.
fn writer(gpu: &Gpu, shader: &Shader, register: u32) -> douze::Result<PipelineState> {
    gpu.compute(shader, [Parameter::constants(2, 0), Parameter::table([Range::uav(1, register)])])
}

/// Runs a [`writer`] over 2 by 2 texels.
fn write(list: &mut CommandList, pipeline: &PipelineState, views: &DescriptorHeap, value: u32) {
    list.set_descriptor_heaps(&[views]);
    set_compute(list, pipeline);
    list.set_compute_root_32bit_constants(0, &[0, value], 0);
    list.set_compute_root_descriptor_table(1, views.gpu(0));
    list.dispatch(2, 2, 1);
}

/// Draws descriptor 1 of a heap to a target of its own, texel for texel.
struct Viewer {
    pipeline: PipelineState,
    target: Target,
    views: DescriptorHeap,
}

impl Viewer {
    fn new(gpu: &Gpu, texture: &Resource, view: Option<&ShaderResourceViewDesc>) -> Result<Self> {
        let pipeline =
            gpu.graphics(shader!("cover"), shader!("load_texel"), GraphicsState::new(&[RGBA]))?;
        let views = gpu.views(2)?;
        gpu.device.create_shader_resource_view(texture, view, views.cpu(1))?;
        Ok(Self { pipeline, target: canvas(gpu, 2, 2)?, views })
    }

    fn draw(&self, list: &mut CommandList) {
        list.set_descriptor_heaps(&[&self.views]);
        set_graphics(list, &self.pipeline);
        list.set_graphics_root_descriptor_table(1, self.views.gpu(1));
        self.target.set(list, None);
        paint(list, [0.0; 4], 0.0);
    }
}

/// 2 by 2 zeros in UNORDERED_ACCESS, with the UAV at descriptor 0 and the SRV at 1.
fn counters(gpu: &Gpu) -> Result<(Resource, DescriptorHeap)> {
    let desc = ResourceDesc::texture_2d(Format::R32Uint, 2, 2).with_flags(UAV);
    let (texture, views) = (gpu.committed(&desc, States::UNORDERED_ACCESS)?, gpu.views(2)?);
    gpu.device.create_unordered_access_view(&texture, None, None, views.cpu(0))?;
    gpu.device.create_shader_resource_view(&texture, None, views.cpu(1))?;
    Ok((texture, views))
}

fn a_transient_uav_is_discarded_and_dispatched_to_each_frame(gpu: &Gpu) -> Result<()> {
    let (heap, queue) = (
        gpu.heap(1 << 20, HeapCategory::OtherTextures)?,
        gpu.device.create_command_queue(CommandListType::Compute),
    );
    let place = |format, side| {
        let desc = ResourceDesc::texture_2d(format, side, side).with_flags(UAV);
        gpu.device.create_placed_resource(&heap, 0, &desc, States::UNORDERED_ACCESS)
    };
    let transients = [(place(RGBA, 2)?, 4), (place(Format::R8Unorm, 2)?, 1)];
    let (pipeline, views) = (writer(gpu, shader!("store"), 3)?, gpu.views(1)?);
    for (frame, (texture, texel_bytes)) in (10..).zip(transients.iter().cycle().take(4)) {
        gpu.device.create_unordered_access_view(texture, None, None, views.cpu(0))?;
        gpu.submit_on(&queue, |list| {
            list.resource_barrier(&[ResourceBarrier::Aliasing {
                before: None,
                after: Some(texture),
            }]);
            list.discard_resource(texture, None);
            write(list, &pipeline, &views, frame.into());
        })?;
        assert_eq!(
            queue.read_texture(texture, States::UNORDERED_ACCESS)?,
            vec![frame; 4 * texel_bytes]
        );
    }
    Ok(())
}

fn a_typeless_texture_is_written_as_unorm_and_read_as_srgb(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Typeless, 2, 2).with_flags(UAV);
    let (texture, pipeline) =
        (gpu.committed(&desc, States::UNORDERED_ACCESS)?, writer(gpu, shader!("store"), 3)?);
    let viewer = Viewer::new(
        gpu,
        &texture,
        Some(&ShaderResourceViewDesc::texture_2d(Format::R8G8B8A8UnormSrgb)),
    )?;
    let unorm = UnorderedAccessViewDesc::texture_2d(RGBA, 0);
    gpu.device.create_unordered_access_view(&texture, None, Some(&unorm), viewer.views.cpu(0))?;
    gpu.run(|list| {
        write(list, &pipeline, &viewer.views, 188);
        list.transition(&texture, States::UNORDERED_ACCESS, States::PIXEL_SHADER_RESOURCE);
        viewer.draw(list);
    })?;
    // Alpha is not on the sRGB curve.
    assert_eq!(viewer.target.texels(gpu)?, [u32::from_le_bytes([128, 128, 128, 188]); 4]);
    Ok(())
}

fn a_load_from_a_uav_of_no_declared_format_works_or_is_refused(gpu: &Gpu) -> Result<()> {
    let halving = writer(gpu, shader!("halve"), 3);
    if let Err(Error::Pipeline(PipelineError::MissingFeature { .. })) = halving {
        assert_eq!(gpu.device.capabilities().core.shader_storage_image_read_without_format, 0);
        return Ok(());
    }
    let (halving, storing, views) = (halving?, writer(gpu, shader!("store"), 3)?, gpu.views(1)?);
    let texture = gpu.committed(
        &ResourceDesc::texture_2d(RGBA, 2, 2).with_flags(UAV),
        States::UNORDERED_ACCESS,
    )?;
    gpu.device.create_unordered_access_view(&texture, None, None, views.cpu(0))?;
    gpu.run(|list| {
        write(list, &storing, &views, 100);
        list.resource_barrier(&[ResourceBarrier::Uav(Some(&texture))]);
        write(list, &halving, &views, 0);
    })?;
    assert_eq!(gpu.queue.read_texture(&texture, States::UNORDERED_ACCESS)?, [50; 16]);
    Ok(())
}

fn a_texture_filled_on_the_copy_queue_is_sampled_with_no_barrier(gpu: &Gpu) -> Result<()> {
    let texels = [RED, GREEN, 3, 4];
    let source = gpu.texture_of(RGBA, 2, &texels)?;
    let texture = gpu.committed(&ResourceDesc::texture_2d(RGBA, 2, 2), States::COMMON)?;
    let (viewer, filled) = (Viewer::new(gpu, &texture, None)?, gpu.device.create_fence(0));
    let copier = gpu.device.create_command_queue(CommandListType::Copy);

    gpu.queue.wait(&filled, 1)?;
    gpu.submit(|list| {
        viewer.draw(list);
        // The draw has promoted it.
        list.transition(&texture, States::PIXEL_SHADER_RESOURCE, States::COPY_SOURCE);
    })?;
    gpu.submit_on(&copier, |list| list.copy_resource(&texture, &source))?;
    copier.signal(&filled, 1)?;
    assert_eq!(viewer.target.texels(gpu)?, texels);
    Ok(())
}

fn a_compute_list_reads_what_it_wrote(gpu: &Gpu) -> Result<()> {
    let ((texture, views), results) = (counters(gpu)?, gpu.results(1)?);
    let (adding, loading) = (
        writer(gpu, shader!("increment"), 4)?,
        gpu.compute(shader!("load"), load_parameters(false))?,
    );
    let queue = gpu.device.create_command_queue(CommandListType::Compute);
    gpu.submit_on(&queue, |list| {
        write(list, &adding, &views, 0);
        list.transition(&texture, States::UNORDERED_ACCESS, States::NON_PIXEL_SHADER_RESOURCE);
        start_loading(list, &loading, &views, &results);
        load(list, 0, views.gpu(1));
    })?;
    assert_eq!(queue.read_buffer(&results, 0, 4)?, word_bytes(&[1]));
    Ok(())
}

fn a_target_that_never_changes_layout_still_reaches_its_reader(gpu: &Gpu) -> Result<()> {
    let desc =
        ResourceDesc::texture_2d(RGBA, 2, 2).with_flags(ResourceFlags::ALLOW_SIMULTANEOUS_ACCESS);
    let (shared, pipeline) = (gpu.target(desc)?, flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?);
    let viewer = Viewer::new(gpu, &shared.texture, None)?;
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        shared.set(list, None);
        paint(list, PAINT_RED, 0.0);
        list.transition(&shared.texture, States::RENDER_TARGET, States::PIXEL_SHADER_RESOURCE);
        viewer.draw(list);
    })?;
    assert_eq!(viewer.target.texels(gpu)?, [RED; 4]);
    Ok(())
}

fn a_dispatch_sees_a_clear_with_no_barrier(gpu: &Gpu) -> Result<()> {
    let ((texture, views), pipeline) = (counters(gpu)?, writer(gpu, shader!("increment"), 4)?);
    let view = views.cpu(0).unordered_access_view()?.expect("the texture is alive");
    for (rects, expected) in [(&[][..], [41; 4]), (&[Rect::new(1, 1, 2, 2)], [42, 42, 42, 41])] {
        gpu.run(|list| {
            list.clear_unordered_access_view_uint(&view, [40; 4], rects);
            write(list, &pipeline, &views, 0);
        })?;
        assert_eq!(
            words_of(&gpu.queue.read_texture(&texture, States::UNORDERED_ACCESS)?),
            expected
        );
    }
    Ok(())
}

fn the_next_submission_sees_a_uav_with_no_barrier(gpu: &Gpu) -> Result<()> {
    let ((texture, views), pipeline) = (counters(gpu)?, writer(gpu, shader!("increment"), 4)?);
    for _ in 0..20 {
        gpu.submit(|list| write(list, &pipeline, &views, 0))?;
    }
    assert_eq!(words_of(&gpu.queue.read_texture(&texture, States::UNORDERED_ACCESS)?), [20; 4]);
    assert_eq!(gpu.take_advice(), []);
    Ok(())
}

fn the_debug_layer_sees_states_through_descriptors(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.has_debug_layer(), "the debug layer");
    let source = canvas(gpu, 2, 2)?;
    let viewer = Viewer::new(gpu, &source.texture, None)?;
    let (target, readable) = (States::RENDER_TARGET, States::PIXEL_SHADER_RESOURCE);
    // The second draw changes no binding.
    let list = gpu.record(CommandListType::Direct, |list| {
        list.transition(&source.texture, target, readable);
        viewer.draw(list);
        list.transition(&source.texture, readable, States::NON_PIXEL_SHADER_RESOURCE);
        list.draw_instanced(3, 1, 0, 0);
    })?;
    let Err(Error::Debug(report)) = gpu.queue.execute_command_lists(&[&list]) else {
        panic!("no report")
    };
    assert_eq!(
        report.finding,
        Finding::WrongState { needed: readable, actual: States::NON_PIXEL_SHADER_RESOURCE }
    );
    Ok(())
}

fn a_missing_uav_barrier_is_advised_against(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.has_debug_layer(), "the debug layer");
    let ((_texture, views), pipeline) = (counters(gpu)?, writer(gpu, shader!("increment"), 4)?);
    gpu.run(|list| {
        write(list, &pipeline, &views, 0);
        list.dispatch(2, 2, 1);
    })?;
    let findings: Vec<_> = gpu.take_advice().into_iter().map(|report| report.finding).collect();
    assert_eq!(findings, [Finding::MissingUavBarrier]);
    // The race is real, so Vulkan's layer may report it too, and nothing else.
    assert!(gpu.take_messages().iter().all(|message| message.contains("WRITE")));
    Ok(())
}
