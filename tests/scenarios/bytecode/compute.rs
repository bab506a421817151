//! Registers, counters and the features of shader model 6.

use douze::*;
use douze_tests::{Gpu, Result, assert_error, require, scenarios, set_compute, word_bytes};

use super::{dxil_and_dxbc, pipeline_of, run};

scenarios![
    any_register_of_any_space_can_be_bound,
    threads_see_each_others_writes_after_a_barrier,
    an_index_is_not_mistaken_for_a_sum,
    counters_work_in_unbounded_ranges_and_in_the_heap,
    lanes_of_a_wave_share_their_values,
    a_wave_size_is_given_or_refused,
    halves_round_and_take_two_bytes,
    a_device_without_halves_refuses_them_by_name,
    integers_and_floats_of_64_bits_keep_every_bit,
    model_6_6_has_wide_atomics_derivatives_and_packed_bytes,
];

fn any_register_of_any_space_can_be_bound(gpu: &Gpu) -> Result<()> {
    let ranges = [
        DescriptorRange::cbv(1, 4000).with_space(9),
        DescriptorRange::srv(1, 123_456).with_space(77_777),
    ];
    let words: Vec<u32> = (100..164).collect();
    let (data, views) = (gpu.upload(&word_bytes(&words))?, gpu.views(2)?);
    let view = ShaderResourceViewDesc::structured_buffer(1, 2, 12);
    gpu.device.create_constant_buffer_view(
        &data,
        &ConstantBufferViewDesc::new(0, 256),
        views.cpu(0),
    )?;
    gpu.device.create_shader_resource_view(&data, Some(&view), views.cpu(1))?;
    let shaders = [bytecode!("far_registers.dxil"), bytecode!("far_registers.dxbc")];
    for shader in dxil_and_dxbc(gpu, shaders) {
        let pipeline =
            gpu.compute(shader, [RootParameter::table(ranges), RootParameter::uav(0)])?;
        let results = gpu.results(1)?;
        gpu.run(|list| {
            list.set_descriptor_heaps(&[&views]);
            set_compute(list, &pipeline);
            list.set_compute_root_descriptor_table(0, views.gpu(0));
            list.set_compute_root_unordered_access_view(1, &results, 0);
            list.dispatch(1, 1, 1);
        })?;
        assert_eq!(gpu.read_words(&results)?, [104 + 108], "{shader:?}");
    }
    Ok(())
}

fn threads_see_each_others_writes_after_a_barrier(gpu: &Gpu) -> Result<()> {
    for shader in dxil_and_dxbc(gpu, [bytecode!("reverse.dxil"), bytecode!("reverse.dxbc")]) {
        let [results, _] = run(gpu, &pipeline_of(gpu, shader, None)?, 10, 64)?;
        assert_eq!(results, Vec::from_iter((10..74).rev()), "{shader:?}");
    }
    Ok(())
}

/// The translator gets these wrong without the corrections in douze-dxil's build script.
fn an_index_is_not_mistaken_for_a_sum(gpu: &Gpu) -> Result<()> {
    let indices: [fn(u32) -> u32; 7] =
        [|i| 7 - i, |i| i ^ 2, |i| i | 4, |i| 7 - i, |i| i ^ 2, |i| i ^ 6, |i| 7 - i];
    let expected = Vec::from_iter(indices.iter().flat_map(|index| (0..8).map(index)));
    let words = gpu.upload(&word_bytes(&Vec::from_iter(0..8)))?;
    for shader in dxil_and_dxbc(gpu, [bytecode!("shuffle.dxil"), bytecode!("shuffle.dxbc")]) {
        let parameters = [RootParameter::srv(0), RootParameter::srv(1), RootParameter::uav(0)];
        let (pipeline, results) = (gpu.compute(shader, parameters)?, gpu.results(56)?);
        gpu.run(|list| {
            set_compute(list, &pipeline);
            list.set_compute_root_shader_resource_view(0, &words, 0);
            list.set_compute_root_shader_resource_view(1, &words, 0);
            list.set_compute_root_unordered_access_view(2, &results, 0);
            list.dispatch(1, 1, 1);
        })?;
        assert_eq!(gpu.read_words(&results)?, expected, "{shader:?}");
    }
    Ok(())
}

fn counters_work_in_unbounded_ranges_and_in_the_heap(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().binding_tier == ResourceBindingTier::Tier3, "binding tier 3");
    let table = RootParameter::table([DescriptorRange::uav(u32::MAX, 0).with_space(1)]);
    let root = RootSignatureDesc::new([table])
        .with_flags(RootSignatureFlags::CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED);
    let root = gpu.device.create_root_signature(&root)?;
    let (amount, views) = (gpu.upload(&word_bytes(&[7; 64]))?, gpu.views(3)?);
    gpu.device.create_constant_buffer_view(
        &amount,
        &ConstantBufferViewDesc::new(0, 256),
        views.cpu(2),
    )?;
    for shader in [bytecode!("count_in_range.dxil"), bytecode!("count_in_heap.dxil")] {
        let pipeline =
            gpu.device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, shader))?;
        let (lists, counters) = (gpu.results(8)?, [gpu.results(1)?, gpu.results(1)?]);
        for (index, counter) in (0..).zip(&counters) {
            let view = UnorderedAccessViewDesc::structured_buffer(4 * u64::from(index), 4, 4);
            gpu.device.create_unordered_access_view(
                &lists,
                Some(counter),
                Some(&view),
                views.cpu(index),
            )?;
        }
        gpu.run(|list| {
            list.set_descriptor_heaps(&[&views]);
            set_compute(list, &pipeline);
            list.set_compute_root_descriptor_table(0, views.gpu(0));
            list.dispatch(1, 1, 1);
        })?;
        assert_eq!(gpu.read_words(&lists)?, [7, 7, 7, 0, 8, 8, 8, 0]);
        assert_eq!([gpu.read_words(&counters[0])?, gpu.read_words(&counters[1])?], [[3]; 2]);
    }
    Ok(())
}

fn lanes_of_a_wave_share_their_values(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().shader_model >= ShaderModel::Model6_5, "shader model 6.5");
    let [results, _] = run(gpu, &pipeline_of(gpu, bytecode!("waves.dxil"), None)?, 5, 12)?;
    assert_eq!(results, [0, 5, 11, 18, 30, 20, 10, 0, 0b0101, 0b1010, 0b0101, 0b1010]);
    Ok(())
}

fn a_wave_size_is_given_or_refused(gpu: &Gpu) -> Result<()> {
    let capabilities = gpu.device.capabilities();
    require!(capabilities.features.contains(Features::WAVE_SIZE_CONTROL), "a choice of wave size");
    let [fewest, most] = capabilities.later_limits.wave_sizes;
    for (lanes, shader) in [(8, bytecode!("lanes_8.dxil")), (32, bytecode!("lanes_32.dxil"))] {
        let pipeline = pipeline_of(gpu, shader, None);
        if (fewest..=most).contains(&lanes) {
            assert_eq!(run(gpu, &pipeline?, 0, 1)?[0], [lanes]);
        } else {
            assert_error!(pipeline, Error::Pipeline(PipelineError::WaveSize { .. }));
        }
    }
    Ok(())
}

fn halves_round_and_take_two_bytes(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().native_16bit_ops, "16-bit types");
    let pipeline = pipeline_of(gpu, bytecode!("halves.dxil"), None)?;
    assert_eq!(run(gpu, &pipeline, 1, 1)?, [[2048], [0xffff_0000]]);
    Ok(())
}

fn a_device_without_halves_refuses_them_by_name(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(|capabilities| capabilities.features -= Features::FLOAT16)?;
    assert!(!gpu.device.profile().native_16bit_ops);
    let pipeline = pipeline_of(&gpu, bytecode!("halves.dxil"), None);
    assert_error!(pipeline, Error::Pipeline(PipelineError::HalfFloats));
    Ok(())
}

fn integers_and_floats_of_64_bits_keep_every_bit(gpu: &Gpu) -> Result<()> {
    let core = &gpu.device.capabilities().core;
    require!(core.shader_int64 != 0 && core.shader_float64 != 0, "64-bit types");
    let argument = 4_000_000_001;
    let [results, _] = run(gpu, &pipeline_of(gpu, bytecode!("wide.dxil"), None)?, argument, 4)?;
    let expected = [u64::from(argument).pow(2), (f64::from(argument) + 0.25).to_bits()];
    assert_eq!(word_bytes(&results), expected.map(u64::to_le_bytes).as_flattened());
    Ok(())
}

fn model_6_6_has_wide_atomics_derivatives_and_packed_bytes(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().shader_model >= ShaderModel::Model6_6, "shader model 6.6");
    let shader = bytecode!("model_6_6.dxil");
    let [results, sums] = run(gpu, &pipeline_of(gpu, shader, None)?, 1, 4)?;
    assert_eq!(results, [3, 5, 0x00ff_0201, 110]);
    assert_eq!(sums, [0, 3, 0, 0]);
    assert_eq!(shader.reflect()?.thread_group_size, Some([2, 2, 1]));
    Ok(())
}
