//! What a shader may ask of a device, and of the views that it is given.

use douze::ash::vk;
use douze::{DescriptorRange as Range, RootParameter as Parameter, *};
use douze_tests::{
    Gpu, Result, assert_error, force_fallback, scenarios, set_compute, shader, words_of,
};

use super::descriptors::load_parameters;

scenarios![
    atomics_need_a_view_of_32_bit_integers,
    atomics_on_one_texture_leave_another_its_own_format,
    descriptor_sets_past_the_drivers_limit_are_an_error,
    wave_operations_need_their_stage_and_class,
    a_stage_has_only_so_many_views_in_descriptor_sets,
    buffers_are_apart_where_vertex_bindings_have_no_size,
];

/// Runs one group of a shader whose only parameter is a table.
fn dispatch_on_table(
    gpu: &Gpu,
    pipeline: &PipelineState,
    views: &DescriptorHeap,
) -> douze::Result<()> {
    gpu.run(|list| {
        list.set_descriptor_heaps(&[views]);
        set_compute(list, pipeline);
        list.set_compute_root_descriptor_table(0, views.gpu(0));
        list.dispatch(1, 1, 1);
    })
}

fn atomics_need_a_view_of_32_bit_integers(gpu: &Gpu) -> Result<()> {
    let state = ResourceStates::UNORDERED_ACCESS;
    let pipeline =
        gpu.compute(shader!("count_atomically"), [Parameter::table([Range::uav(1, 4)])])?;
    let views = gpu.views(1)?;
    let count_in = |format| {
        let desc = ResourceDesc::texture_2d(format, 1, 1);
        let texture =
            gpu.committed(&desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS), state)?;
        gpu.device.create_unordered_access_view(&texture, None, None, views.cpu(0))?;
        dispatch_on_table(gpu, &pipeline, &views)?;
        gpu.queue.read_texture(&texture, state)
    };
    assert_eq!(words_of(&count_in(Format::R32Uint)?), [4]);
    assert_eq!(count_in(Format::R8Uint)?, [0]);
    Ok(())
}

fn atomics_on_one_texture_leave_another_its_own_format(gpu: &Gpu) -> Result<()> {
    let (state, views) = (ResourceStates::UNORDERED_ACCESS, gpu.views(4)?);
    let pipeline =
        gpu.compute(shader!("count_and_mark"), [Parameter::table([Range::uav(4, 4)])])?;
    let mut textures = Vec::new();
    for index in 0..4 {
        let (format, width) = if index == 1 { (Format::R8Uint, 4) } else { (Format::R32Uint, 1) };
        let desc = ResourceDesc::texture_2d(format, width, 1);
        let texture =
            gpu.committed(&desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS), state)?;
        gpu.device.create_unordered_access_view(&texture, None, None, views.cpu(index))?;
        textures.push(texture);
    }
    dispatch_on_table(gpu, &pipeline, &views)?;
    let expected = [[4, 0, 0, 0], [0, 7, 0, 0], [3, 0, 0, 0], [8, 0, 0, 0]];
    for (texture, expected) in textures.iter().zip(expected) {
        assert_eq!(gpu.queue.read_texture(texture, state)?, expected);
    }
    Ok(())
}

fn descriptor_sets_past_the_drivers_limit_are_an_error(gpu: &Gpu) -> Result<()> {
    let gpu = &gpu.narrowed(|device| {
        force_fallback(device);
        device.workarounds.max_descriptor_sets = Some(30);
    })?;
    let pipeline =
        gpu.compute(shader!("count_atomically"), [Parameter::table([Range::uav(1, 4)])])?;
    let views = gpu.views(40)?;
    let dispatch_with = |tables| {
        gpu.run(|list| {
            list.set_descriptor_heaps(&[&views]);
            set_compute(list, &pipeline);
            for table in 0..tables {
                list.set_compute_root_descriptor_table(0, views.gpu(table));
                list.dispatch(0, 0, 0);
            }
        })
    };
    assert_error!(
        dispatch_with(40),
        Error::Vulkan(VulkanError::TooManyDescriptorSets { limit: 30 })
    );
    Ok(dispatch_with(16)?)
}

fn wave_operations_need_their_stage_and_class(gpu: &Gpu) -> Result<()> {
    let create = |gpu: &Gpu| gpu.compute(shader!("wave_sum"), load_parameters(false));
    create(gpu)?;
    let no_stage =
        |it: &mut Capabilities| it.later_limits.wave_stages &= !vk::ShaderStageFlags::COMPUTE;
    let no_class =
        |it: &mut Capabilities| it.later_limits.wave_operations = vk::SubgroupFeatureFlags::BASIC;
    for narrow in [gpu.narrowed(no_stage)?, gpu.narrowed(no_class)?] {
        assert_error!(create(&narrow), Error::Pipeline(PipelineError::ShaderCapability { .. }));
    }
    Ok(())
}

fn a_stage_has_only_so_many_views_in_descriptor_sets(gpu: &Gpu) -> Result<()> {
    let one_view = |it: &mut Capabilities| {
        force_fallback(it);
        it.limits.max_per_stage_resources = it.limits.max_color_attachments + 1
    };
    // The two buffers, and the constants that say where they start and end.
    assert_error!(
        gpu.narrowed(one_view)?.compute(shader!("load"), load_parameters(false)),
        Error::Pipeline(PipelineError::OverLimit { count: 3, limit: 1, .. })
    );
    Ok(())
}

fn buffers_are_apart_where_vertex_bindings_have_no_size(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(|device| device.features -= Features::EXTENDED_DYNAMIC_STATE)?;
    let buffers = [gpu.buffer(16)?, gpu.buffer(16)?];
    let [first, second] = buffers.each_ref().map(|it| it.raw_buffer().expect("it is a buffer"));
    assert_ne!(first.buffer, second.buffer);
    Ok(())
}
