//! Descriptors that change between recording and submission.

use douze::{DescriptorRange as Range, *};
use douze_tests::{
    Gpu, Result, assert_error, require, scenarios, set_graphics, shader, word_bytes,
};

use super::{Loader, load, number, record_gather, reusable_list, start_loading, table};
use crate::drawing::draws::{RGBA, canvas};

scenarios![
    the_fallback_captures_static_descriptors_when_recorded,
    the_gpu_reads_static_descriptors_when_it_runs,
    volatile_descriptors_change_until_submission,
    a_late_change_finds_its_binding_and_element_among_neighbours,
    a_late_change_finds_its_binding_beyond_a_static_sampler,
    the_fallback_refuses_a_late_change,
];

/// Reads one static descriptor twice, which holds 5 and then 6 as the two reads are recorded.
fn rewrite_between_reads(gpu: &Gpu) -> Result<Vec<u32>> {
    let (loader, spare) = (Loader::new(gpu, 2, false)?, gpu.views(2)?);
    let _textures = [number(gpu, 5, spare.cpu(0))?, number(gpu, 6, spare.cpu(1))?];
    let list = gpu.record(CommandListType::Direct, |list| {
        start_loading(list, &loader.pipeline, &loader.views, &loader.results);
        for slot in 0..2 {
            gpu.device
                .copy_descriptors_simple(1, loader.views.cpu(0), spare.cpu(slot))
                .expect("in bounds");
            load(list, slot, loader.views.gpu(0));
        }
    })?;
    Ok(loader.run(&list)?)
}

fn the_fallback_captures_static_descriptors_when_recorded(gpu: &Gpu) -> Result<()> {
    require!(!gpu.has_gpu_descriptors(), "the fallback to descriptor sets");
    assert_eq!(rewrite_between_reads(gpu)?, [5, 6]);
    Ok(())
}

fn the_gpu_reads_static_descriptors_when_it_runs(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    assert_eq!(rewrite_between_reads(gpu)?, [6, 6]);

    // Even a write that comes after the submission counts.
    let (loader, gate) = (Loader::new(gpu, 1, false)?, gpu.device.create_fence(0));
    let textures = [number(gpu, 8, loader.views.cpu(0))?, number(gpu, 7, loader.views.cpu(0))?];
    gpu.queue.wait(&gate, 1)?;
    gpu.queue.execute_command_lists(&[&loader.record()?])?;
    gpu.device.create_shader_resource_view(&textures[0], None, loader.views.cpu(0))?;
    gate.signal(1)?;
    assert_eq!(gpu.read_words(&loader.results)?, [8]);
    Ok(())
}

fn volatile_descriptors_change_until_submission(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    let (loader, (allocator, mut list)) = (Loader::new(gpu, 3, true)?, reusable_list(gpu));
    let views = &loader.views;
    // While recording, one is empty, one is of the wrong kind, and one is right.
    let constants = gpu.upload(&[0; 256])?;
    gpu.device.create_constant_buffer_view(
        &constants,
        &ConstantBufferViewDesc::new(0, 256),
        views.cpu(1),
    )?;
    let first = number(gpu, 3, views.cpu(2))?;
    list.reset(&allocator)?;
    loader.load_all(&mut list);
    list.close()?;
    assert_eq!(loader.run(&list)?, [0, 0, 3]);

    let _later = [number(gpu, 1, views.cpu(0))?, number(gpu, 2, views.cpu(1))?];
    assert_eq!(loader.run(&list)?, [1, 2, 3]);
    let second = number(gpu, 4, views.cpu(2))?;
    assert_eq!(loader.run(&list)?, [1, 2, 4]);

    drop(second);
    gpu.device.create_shader_resource_view(&first, None, views.cpu(2))?;
    assert_eq!(loader.frame(&allocator, &mut list)?, [1, 2, 3]);
    Ok(())
}

fn a_late_change_finds_its_binding_and_element_among_neighbours(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    let (device, views) = (&gpu.device, gpu.views(6)?);
    let counting = gpu.upload(&word_bytes(&Vec::from_iter(0..256)))?;
    let raw = ShaderResourceViewDesc::raw_buffer(8, 4);
    let typed = ShaderResourceViewDesc::typed_buffer(Format::R32Uint, 32, 4);
    // t3 starts with a view of the wrong kind.
    device.create_shader_resource_view(&counting, Some(&raw), views.cpu(3))?;
    let _first = number(gpu, 600, views.cpu(4))?;
    let (list, results) = record_gather(gpu, &views, None, true)?;

    device.create_shader_resource_view(&counting, Some(&raw), views.cpu(2))?;
    device.create_shader_resource_view(&counting, Some(&typed), views.cpu(3))?;
    let _second = number(gpu, 700, views.cpu(5))?;
    gpu.queue.execute_command_lists(&[&list])?;
    assert_eq!(gpu.read_words(&results)?, [100, 0, 0, 0, 9, 33, 600, 700]);
    Ok(())
}

/// The shader's bindings are b0, s0, t0 and u0, in that order.
fn a_late_change_finds_its_binding_beyond_a_static_sampler(gpu: &Gpu) -> Result<()> {
    let (device, views, target) = (&gpu.device, gpu.views(3)?, canvas(gpu, 1, 1)?);
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    let sampler = SamplerDesc::new(Filter::MinMagMipPoint, TextureAddressMode::Clamp);
    let ranges = [Range::cbv(1, 0), Range::srv(1, 0), Range::uav(1, 0)];
    let root = RootSignatureDesc::new([table(ranges, true)])
        .with_static_sampler(StaticSamplerDesc::new(0, sampler));
    let (root, state) = (device.create_root_signature(&root)?, GraphicsState::new(&[RGBA]));
    let (vertex, pixel) = (shader!("feedback_vertex"), shader!("feedback_2d"));
    let pipeline = device
        .create_graphics_pipeline_state(&GraphicsPipelineDesc::new(&root, vertex, pixel, state))?;
    let list = gpu.record(CommandListType::Direct, |list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        list.set_descriptor_heaps(&[&views]);
        list.set_graphics_root_descriptor_table(0, views.gpu(0));
        list.draw_instanced(3, 1, 0, 0);
    })?;

    let picture = gpu.texture_of(RGBA, 1, &[0x0403_0201])?;
    device.create_shader_resource_view(&picture, None, views.cpu(1))?;
    gpu.queue.execute_command_lists(&[&list])?;
    assert_eq!(
        gpu.queue.read_texture(&target.texture, ResourceStates::RENDER_TARGET)?,
        [1, 2, 3, 4]
    );
    Ok(())
}

fn the_fallback_refuses_a_late_change(gpu: &Gpu) -> Result<()> {
    require!(!gpu.has_gpu_descriptors(), "the fallback to descriptor sets");
    let loader = Loader::new(gpu, 1, true)?;
    let (recorded, list) = (number(gpu, 1, loader.views.cpu(0))?, loader.record()?);
    let _other = number(gpu, 2, loader.views.cpu(0))?;
    assert_error!(
        loader.run(&list),
        Error::Binding(BindingError::ChangedAfterRecording { index: 0, .. })
    );

    gpu.device.create_shader_resource_view(&recorded, None, loader.views.cpu(0))?;
    assert_eq!(loader.run(&list)?, [1]);
    Ok(())
}
