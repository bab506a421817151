//! The code that the rewriter puts in place of each access. `lowering.hlsl` derives the results.

use douze::{DescriptorRange as Range, RootParameter as Parameter, *};
use douze::{ShaderResourceViewDesc as Srv, UnorderedAccessViewDesc as Uav};
use douze_tests::{Gpu, Result, require, scenarios, set_compute, shader, word_bytes};

scenarios![
    constants_keep_their_packing,
    structures_keep_their_packing,
    buffer_indices_that_wrap_or_overshoot_reach_nothing,
    typed_buffers_end_with_their_views,
    textures_pass_through_functions_and_arrays,
];

/// The places in the heap of t0 and of u1.
const T0: u32 = 0;
const U1: u32 = 6;

/// Runs `shader` with `views`, and b0 as counting words. Gives the first `count` of its results.
fn run(gpu: &Gpu, shader: &Shader, views: &DescriptorHeap, count: u64) -> Result<Vec<u32>> {
    require!(gpu.has_gpu_descriptors(), "descriptor indexing");
    let table = Parameter::table([Range::srv(U1, 0), Range::uav(4, 1)]);
    let sampler = SamplerDesc::new(Filter::MinMagMipPoint, TextureAddressMode::Clamp);
    let root = RootSignatureDesc::new([Parameter::cbv(0), Parameter::uav(0), table]);
    let root = root.with_static_sampler(StaticSamplerDesc::new(0, sampler));
    let root = gpu.device.create_root_signature(&root)?;
    let pipeline =
        gpu.device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, shader))?;
    let (constants, results) = (buffer_of(gpu, 0..64)?, gpu.results(count)?);
    gpu.run(|list| {
        list.set_descriptor_heaps(&[views]);
        set_compute(list, &pipeline);
        list.set_compute_root_constant_buffer_view(0, &constants, 0);
        list.set_compute_root_unordered_access_view(1, &results, 0);
        list.set_compute_root_descriptor_table(2, views.gpu(0));
        list.dispatch(1, 1, 1);
    })?;
    Ok(gpu.read_words(&results)?)
}

fn buffer_of(gpu: &Gpu, words: impl IntoIterator<Item = u32>) -> Result<Resource> {
    let words = Vec::from_iter(words);
    let (buffer, upload) = (gpu.results(words.len() as u64)?, gpu.upload(&word_bytes(&words))?);
    gpu.run(|list| list.copy_resource(&buffer, &upload))?;
    Ok(buffer)
}

fn constants_keep_their_packing(gpu: &Gpu) -> Result<()> {
    let results = run(gpu, shader!("lowering_constants"), &gpu.views(10)?, 8)?;
    assert_eq!(results, [3, 9, 17, 25, 25, 32, 0, 0]);
    Ok(())
}

fn structures_keep_their_packing(gpu: &Gpu) -> Result<()> {
    let (device, views) = (&gpu.device, gpu.views(10)?);
    let (elements, copies) = (buffer_of(gpu, 0..51)?, gpu.results(34)?);
    let (srv, uav) = (Srv::structured_buffer(0, 2, 68), Uav::structured_buffer(0, 1, 68));
    device.create_shader_resource_view(&elements, Some(&srv), views.cpu(T0))?;
    device.create_unordered_access_view(&copies, None, Some(&uav), views.cpu(U1))?;
    assert_eq!(run(gpu, shader!("lowering_structured"), &views, 6)?, [2, 68, 27, 25, 31, 0]);
    assert_eq!(gpu.read_words(&copies)?, Vec::from_iter((17..34).chain([0; 17])));
    Ok(())
}

fn buffer_indices_that_wrap_or_overshoot_reach_nothing(gpu: &Gpu) -> Result<()> {
    let (device, views) = (&gpu.device, gpu.views(10)?);
    let (raw, words) = (buffer_of(gpu, (10..14).chain(20..24))?, buffer_of(gpu, 4..8)?);
    for (register, first) in [(1, 0), (2, 4)] {
        let srv = Srv::raw_buffer(first, 4);
        device.create_shader_resource_view(&raw, Some(&srv), views.cpu(T0 + register))?;
    }
    let uav = Uav::structured_buffer(1, 2, 4);
    device.create_unordered_access_view(&words, None, Some(&uav), views.cpu(U1 + 1))?;
    assert_eq!(run(gpu, shader!("lowering_bounds"), &views, 9)?, [13, 21, 0, 0, 0, 5, 6, 0, 0]);
    assert_eq!(gpu.read_words(&words)?, [4, u32::MAX, 9, 7]);
    Ok(())
}

fn typed_buffers_end_with_their_views(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptor indexing");
    let (device, views) = (&gpu.device, gpu.views(10)?);
    let (typed, words) = (buffer_of(gpu, 29..34)?, buffer_of(gpu, 4..8)?);
    let (srv, uav) =
        (Srv::typed_buffer(Format::R32Uint, 1, 3), Uav::typed_buffer(Format::R32Uint, 1, 2));
    device.create_shader_resource_view(&typed, Some(&srv), views.cpu(T0 + 3))?;
    device.create_unordered_access_view(&words, None, Some(&uav), views.cpu(U1 + 2))?;
    assert_eq!(run(gpu, shader!("lowering_typed"), &views, 7)?, [3, 32, 0, 0, 6, 0, 0]);
    assert_eq!(gpu.read_words(&words)?, [4, 7, 9, 7]);
    Ok(())
}

fn textures_pass_through_functions_and_arrays(gpu: &Gpu) -> Result<()> {
    let (device, views, state) = (&gpu.device, gpu.views(10)?, ResourceStates::UNORDERED_ACCESS);
    let picture = gpu.texture_of(Format::R32Float, 2, &[40.0, 41.0].map(f32::to_bits))?;
    let desc = ResourceDesc::texture_2d(Format::R32Uint, 2, 1);
    let image = gpu.committed(&desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS), state)?;
    gpu.queue.upload_texture(&image, state, &word_bytes(&[5, 6]))?;
    device.create_shader_resource_view(
        None,
        Some(&Srv::texture_2d(Format::R32Float)),
        views.cpu(T0 + 4),
    )?;
    device.create_shader_resource_view(&picture, None, views.cpu(T0 + 5))?;
    device.create_unordered_access_view(&image, None, None, views.cpu(U1 + 3))?;
    assert_eq!(run(gpu, shader!("lowering_textures"), &views, 8)?, [2, 1, 40, 41, 0, 0, 0, 6]);
    assert_eq!(gpu.queue.read_texture(&image, state)?, word_bytes(&[7, 9]));
    Ok(())
}
