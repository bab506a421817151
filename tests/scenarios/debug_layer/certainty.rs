//! Correct programs get no report, and a fault in the style of D3D12 stops nothing.

use douze::{DescriptorRange as Range, ResourceStates as S, RootParameter as Parameter, *};
use douze_tests::{Gpu, Result, scenarios, set_compute, shader, word_bytes, words_of};

use super::{assert_finds, either};
use crate::binding::descriptors::{load, load_parameters, number, start_loading};

scenarios![
    a_view_of_all_mips_is_a_fault_only_if_every_mip_is_in_the_wrong_state,
    a_volatile_descriptor_behind_a_switch_may_be_blank,
    a_uav_clear_needs_no_barrier,
    one_part_of_a_buffer_may_be_read_while_another_is_written,
    in_the_style_of_d3d12_faulty_work_runs_and_each_mistake_is_reported_once,
];

fn a_view_of_all_mips_is_a_fault_only_if_every_mip_is_in_the_wrong_state(gpu: &Gpu) -> Result<()> {
    const READ: S = S::NON_PIXEL_SHADER_RESOURCE;
    let table = Parameter::table([Range::srv(1, 0), Range::uav(1, 1)]);
    let (pipeline, views) = (gpu.compute(shader!("debug_next_mip"), [table])?, gpu.views(2)?);
    let desc = ResourceDesc::texture_2d(Format::R32Uint, 2, 1).with_mips(2);
    assert_finds!(gpu, Finding::WrongState { needed: READ, .. }, |legal| {
        let first_state = either(legal, READ, S::COPY_SOURCE);
        let texture =
            gpu.committed(&desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS), first_state)?;
        gpu.queue.upload_texture(&texture, first_state, &word_bytes(&[41, 0, 0]))?;
        gpu.device.create_shader_resource_view(&texture, None, views.cpu(0))?;
        let second_mip = UnorderedAccessViewDesc::texture_2d(Format::R32Uint, 1);
        gpu.device.create_unordered_access_view(&texture, None, Some(&second_mip), views.cpu(1))?;
        gpu.submit(|list| {
            list.resource_barrier(&[ResourceBarrier::subresource_transition(
                &texture,
                1,
                first_state,
                S::UNORDERED_ACCESS,
            )]);
            list.set_descriptor_heaps(&[&views]);
            set_compute(list, &pipeline);
            list.set_compute_root_descriptor_table(0, views.gpu(0));
            list.dispatch(1, 1, 1);
        })?;
        assert_eq!(words_of(&gpu.queue.read_subresource(&texture, 1, S::UNORDERED_ACCESS)?), [42]);
        Ok(())
    });
    Ok(())
}

fn a_volatile_descriptor_behind_a_switch_may_be_blank(gpu: &Gpu) -> Result<()> {
    let table =
        Parameter::table([Range::srv(2, 0).with_flags(DescriptorRangeFlags::DESCRIPTORS_VOLATILE)]);
    let pipeline = gpu.compute(
        shader!("debug_optional"),
        [Parameter::constants(2, 0), Parameter::uav(0), table],
    )?;
    let report = assert_finds!(gpu, Finding::BlankDescriptor { .. }, |legal| {
        let (views, results) = (gpu.views(2)?, gpu.results(1)?);
        let _texture = number(gpu, 5, views.cpu(either(legal, 0, 1)))?;
        gpu.submit(|list| {
            start_loading(list, &pipeline, &views, &results);
            load(list, 0, views.gpu(0));
        })
    });
    assert!(report.to_string().contains("t0 reads null"), "{report}");
    Ok(())
}

fn a_uav_clear_needs_no_barrier(gpu: &Gpu) -> Result<()> {
    let (pipeline, views) = (gpu.compute(shader!("load"), load_parameters(false))?, gpu.views(1)?);
    let (results, _texture) = (gpu.results(2)?, number(gpu, 5, views.cpu(0))?);
    let view = gpu
        .device
        .unordered_access_view(&results, Some(&UnorderedAccessViewDesc::raw_buffer(0, 2)))?;
    gpu.run(|list| {
        start_loading(list, &pipeline, &views, &results);
        list.set_compute_root_32bit_constants(0, &[0, 0], 0);
        list.set_compute_root_descriptor_table(2, views.gpu(0));
        for value in [8, 9] {
            list.clear_unordered_access_view_uint(&view, [value; 4], &[]);
            list.dispatch(1, 1, 1);
        }
    })?;
    assert_eq!((gpu.read_words(&results)?, gpu.take_advice()), (vec![5, 9], vec![]));
    Ok(())
}

fn one_part_of_a_buffer_may_be_read_while_another_is_written(gpu: &Gpu) -> Result<()> {
    let (ones, copy) = (gpu.upload(&[1; 4])?, gpu.readback(4)?);
    assert_finds!(gpu, Finding::WrongState { .. }, |legal| {
        let buffer = gpu.buffer(8)?;
        gpu.submit(|list| {
            list.copy_buffer_region(&buffer, 0, &ones, 0, 4);
            list.copy_buffer_region(&copy, 0, &buffer, either(legal, 4, 3), 4);
        })
    });
    Ok(())
}

fn in_the_style_of_d3d12_faulty_work_runs_and_each_mistake_is_reported_once(
    gpu: &Gpu,
) -> Result<()> {
    let gpu = gpu.another(|options| options.debug_style = DebugStyle::D3d12)?;
    let (ones, buffer, copy) = (gpu.upload(&[1; 4])?, gpu.buffer(4)?, gpu.readback(4)?);
    buffer.set_debug_handle(0xbeef);
    gpu.submit(|list| {
        list.copy_resource(&buffer, &ones);
        list.resource_barrier(&[ResourceBarrier::transition(
            &buffer,
            S::COPY_DEST,
            S::COPY_SOURCE,
        )]);
        list.transition(&buffer, S::INDEX_BUFFER, S::COPY_SOURCE | S::INDEX_BUFFER);
        list.copy_resource(&copy, &buffer);
        list.transition(&buffer, S::COPY_SOURCE | S::INDEX_BUFFER, S::COMMON);
    })?;
    let [report] = &gpu.take_messages()[..] else { panic!("expected one report") };
    assert!(
        report.starts_with(
            "the committed buffer 0xbeef (4 bytes): the barrier starts from INDEX_BUFFER"
        ),
        "{report}"
    );

    ones.write(0, &[1; 4])?;
    assert!(matches!(&gpu.take_messages()[..], [race] if race.contains("MAP-4")));
    assert_eq!(gpu.read_buffer(&copy)?, [1; 4]);
    Ok(())
}
