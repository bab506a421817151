//! Unbounded ranges and directly indexed heaps.

use douze::{DescriptorRange as Range, RootParameter as Parameter, *};
use douze_tests::{Gpu, Result, assert_error, require, scenarios, set_compute, shader, word_bytes};

use super::descriptors::{load, number, start_loading};

scenarios![
    an_unbounded_range_starts_where_its_table_does,
    a_heap_is_read_as_it_is_at_each_submission,
    shaders_index_both_heaps_directly,
    the_binding_tier_says_whether_a_pipeline_can_be_bindless,
];

/// Copies four descriptors' numbers, from the second of its table on.
pub fn range_pipeline(gpu: &Gpu) -> douze::Result<PipelineState> {
    let table = Parameter::table([Range::cbv(1, 9), Range::srv(Range::UNBOUNDED, 0).with_space(2)]);
    gpu.compute(shader!("index_range"), [Parameter::constants(2, 0), Parameter::uav(0), table])
}

fn an_unbounded_range_starts_where_its_table_does(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "bindless");
    let (pipeline, views, results) = (range_pipeline(gpu)?, gpu.views(100_000)?, gpu.results(8)?);
    let _textures: Vec<_> = (99_994..100_000).map(|at| number(gpu, at, views.cpu(at))).collect();
    let null = ShaderResourceViewDesc::texture_2d(Format::R32Uint);
    gpu.device.create_shader_resource_view(None, Some(&null), views.cpu(99_995))?;
    gpu.run(|list| {
        start_loading(list, &pipeline, &views, &results);
        load(list, 0, views.gpu(99_993));
        load(list, 4, views.gpu(99_995));
    })?;
    assert_eq!(
        gpu.read_words(&results)?,
        [99_994, 0, 99_996, 99_997, 99_996, 99_997, 99_998, 99_999]
    );
    Ok(())
}

fn a_heap_is_read_as_it_is_at_each_submission(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "bindless");
    let (pipeline, views, results) = (range_pipeline(gpu)?, gpu.views(200)?, gpu.results(4)?);
    let list = gpu.record(CommandListType::Direct, |list| {
        start_loading(list, &pipeline, &views, &results);
        load(list, 0, views.gpu(61));
    })?;
    let textures: Vec<_> = (62..66).map(|at| number(gpu, at, views.cpu(at))).collect();
    gpu.queue.execute_command_lists(&[&list])?;
    assert_eq!(gpu.read_words(&results)?, [62, 63, 64, 65]);

    // This time the work is held back until the textures have been dropped.
    let gate = gpu.device.create_fence(0);
    gpu.device.copy_descriptors_simple(2, views.cpu(63), views.cpu(64))?;
    gpu.queue.wait(&gate, 1)?;
    gpu.queue.execute_command_lists(&[&list])?;
    drop((textures, views, list));
    gate.signal(1)?;
    assert_eq!(gpu.read_words(&results)?, [62, 64, 65, 65]);
    Ok(())
}

fn shaders_index_both_heaps_directly(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "bindless");
    let device = &gpu.device;
    let pipeline = |flags| {
        let root = RootSignatureDesc::new([Parameter::constants(2, 0)]).with_flags(flags);
        let (root, shader) = (device.create_root_signature(&root)?, shader!("index_heaps"));
        device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, shader))
    };
    let (views_flag, samplers_flag) = (
        RootSignatureFlags::CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED,
        RootSignatureFlags::SAMPLER_HEAP_DIRECTLY_INDEXED,
    );
    assert_error!(pipeline(views_flag), Error::Pipeline(PipelineError::HeapNotIndexed { flag, .. }) if *flag == samplers_flag);
    let pipeline = pipeline(views_flag | samplers_flag)?;

    let (views, samplers) = (gpu.views(3)?, gpu.descriptors(DescriptorHeapType::Sampler, 2)?);
    let picture = gpu.texture_of(Format::R8G8B8A8Unorm, 2, &[40, 200])?;
    let (words, results) = (gpu.upload(&word_bytes(&[1000]))?, gpu.results(2)?);
    device.create_shader_resource_view(&picture, None, views.cpu(0))?;
    device.create_shader_resource_view(
        &words,
        Some(&ShaderResourceViewDesc::structured_buffer(0, 1, 4)),
        views.cpu(1),
    )?;
    let writable = UnorderedAccessViewDesc::structured_buffer(0, 2, 4);
    device.create_unordered_access_view(&results, None, Some(&writable), views.cpu(2))?;
    for (index, mode) in (0..).zip([TextureAddressMode::Wrap, TextureAddressMode::Clamp]) {
        device
            .create_sampler(&SamplerDesc::new(Filter::MinMagMipPoint, mode), samplers.cpu(index))?;
    }
    let run = |heaps: &[&DescriptorHeap]| {
        gpu.run(|list| {
            list.set_descriptor_heaps(heaps);
            set_compute(list, &pipeline);
            for index in 0..2 {
                list.set_compute_root_32bit_constants(0, &[index, index], 0);
                list.dispatch(1, 1, 1);
            }
        })
    };
    assert_error!(run(&[&views]), Error::Binding(BindingError::HeapNotSet { .. }));
    run(&[&views, &samplers])?;
    assert_eq!(gpu.read_words(&results)?, [1040, 1200]);
    Ok(())
}

fn the_binding_tier_says_whether_a_pipeline_can_be_bindless(gpu: &Gpu) -> Result<()> {
    match range_pipeline(gpu) {
        Ok(_) => assert!(gpu.has_gpu_descriptors()),
        Err(error) => {
            assert!(!gpu.has_gpu_descriptors() && matches!(error, Error::Pipeline(_)), "{error}")
        }
    }
    Ok(())
}
