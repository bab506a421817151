//! What draws and dispatches reach through descriptors, vertex input and targets.

use douze::{
    CommandList, CommandListType, DescriptorHeap, DescriptorRange as Range, DescriptorRangeFlags,
    Finding, Format, GraphicsState, IndexBufferView, ResourceBarrier, ResourceDesc,
    ResourceStates as S, RootParameter as Parameter, ShaderResourceViewDesc, VertexBufferView,
};
use douze_tests::{Gpu, Result, paint, scenarios, set_graphics, shader};

use super::{assert_finds, either, write};
use crate::binding::descriptors::{load, load_parameters, start_loading};
use crate::drawing::draws::colored_state;

scenarios![
    a_dispatch_needs_the_non_pixel_state_of_what_its_table_names,
    a_volatile_descriptor_counts_as_it_is_at_submission,
    an_element_of_a_volatile_array_is_only_advice,
    the_cpu_leaves_constants_alone_while_they_are_read,
    the_cpu_leaves_vertices_alone_while_they_are_drawn,
    a_draw_waits_for_the_upload_of_its_indices,
    a_missing_uav_barrier_is_advice,
    each_draw_of_a_run_is_checked_for_what_changed,
];

const TEXEL: ResourceDesc = ResourceDesc::texture_2d(Format::R32Uint, 1, 1);
const PICTURE: ResourceDesc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 1, 1);
const READY: S = S::NON_PIXEL_SHADER_RESOURCE;

fn a_dispatch_needs_the_non_pixel_state_of_what_its_table_names(gpu: &Gpu) -> Result<()> {
    let (pipeline, views) = (gpu.compute(shader!("load"), load_parameters(false))?, gpu.views(1)?);
    assert_finds!(gpu, Finding::WrongState { needed: READY, .. }, |legal| {
        let texture = gpu.committed(&TEXEL, either(legal, READY, S::PIXEL_SHADER_RESOURCE))?;
        gpu.device.create_shader_resource_view(&texture, None, views.cpu(0))?;
        let results = gpu.results(1)?;
        gpu.submit(|list| {
            start_loading(list, &pipeline, &views, &results);
            load(list, 0, views.gpu(0));
        })
    });
    Ok(())
}

fn a_volatile_descriptor_counts_as_it_is_at_submission(gpu: &Gpu) -> Result<()> {
    douze_tests::require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    let (pipeline, views) = (gpu.compute(shader!("load"), load_parameters(true))?, gpu.views(1)?);
    let (ready, busy) = (gpu.committed(&TEXEL, READY)?, gpu.committed(&TEXEL, S::COPY_DEST)?);
    assert_finds!(gpu, Finding::WrongState { actual: S::COPY_DEST, .. }, |legal| {
        let ([early, late], results) =
            (either(legal, [&busy, &ready], [&ready, &busy]), gpu.results(1)?);
        gpu.device.create_shader_resource_view(early, None, views.cpu(0))?;
        let list = gpu.record(CommandListType::Direct, |list| {
            start_loading(list, &pipeline, &views, &results);
            load(list, 0, views.gpu(0));
        })?;
        gpu.device.create_shader_resource_view(late, None, views.cpu(0))?;
        gpu.queue.execute_command_lists(&[&list])
    });
    Ok(())
}

/// Fills `views` with null descriptors, since blank ones would get a warning.
fn write_nulls(gpu: &Gpu, views: &DescriptorHeap) -> douze::Result<()> {
    let null = ShaderResourceViewDesc::texture_2d(TEXEL.format);
    let write = |index| gpu.device.create_shader_resource_view(None, Some(&null), views.cpu(index));
    (0..views.get_desc().count).try_for_each(write)
}

/// Runs `gather` on an array of two textures, the second in `state`, and on these constants.
fn gather(
    gpu: &Gpu,
    flags: DescriptorRangeFlags,
    state: S,
    constants: &douze::Resource,
) -> douze::Result<()> {
    let parameters = [
        Parameter::constants(2, 0),
        Parameter::uav(0),
        Parameter::cbv(1),
        Parameter::srv(1),
        Parameter::table([Range::cbv(1, 2), Range::srv(2, 2)]),
        Parameter::table([Range::srv(2, 7).with_flags(flags)]).with_space(3),
    ];
    let (pipeline, views) = (gpu.compute(shader!("gather"), parameters)?, gpu.views(5)?);
    let (results, pair) =
        (gpu.results(8)?, [gpu.committed(&TEXEL, READY)?, gpu.committed(&TEXEL, state)?]);
    write_nulls(gpu, &views)?;
    gpu.device.create_shader_resource_view(&pair[0], None, views.cpu(3))?;
    gpu.device.create_shader_resource_view(&pair[1], None, views.cpu(4))?;
    gpu.submit(|list| {
        start_loading(list, &pipeline, &views, &results);
        list.set_compute_root_32bit_constants(0, &[0, 0], 0);
        list.set_compute_root_constant_buffer_view(2, constants, 256);
        list.set_compute_root_shader_resource_view(3, constants, 0);
        list.set_compute_root_descriptor_table(4, views.gpu(0));
        list.set_compute_root_descriptor_table(5, views.gpu(3));
        list.dispatch(1, 1, 1);
    })
}

fn an_element_of_a_volatile_array_is_only_advice(gpu: &Gpu) -> Result<()> {
    let constants = &gpu.upload(&[0; 512])?;
    let story =
        |flags| move |legal| gather(gpu, flags, either(legal, READY, S::COPY_DEST), constants);
    assert_finds!(gpu, Finding::WrongState { .. }, story(DescriptorRangeFlags::NONE));
    let volatile = story(DescriptorRangeFlags::DESCRIPTORS_VOLATILE);
    assert_finds!(gpu, Finding::WrongStateIfIndexed { needed: READY }, volatile);
    Ok(())
}

fn the_cpu_leaves_constants_alone_while_they_are_read(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::CpuRace { .. }, |legal| {
        let ring = gpu.upload(&[0; 1024])?;
        gather(gpu, DescriptorRangeFlags::NONE, READY, &ring)?;
        ring.write(either(legal, 512, 256), &[0; 256])
    });
    Ok(())
}

fn the_cpu_leaves_vertices_alone_while_they_are_drawn(gpu: &Gpu) -> Result<()> {
    let pipeline = gpu.graphics(shader!("colored"), shader!("varying"), colored_state())?;
    let target = gpu.target(PICTURE)?;
    let story = |vertex_count, overwritten: std::ops::Range<usize>| {
        let vertices = gpu.upload(&[0; 72])?;
        gpu.submit(|list| {
            set_graphics(list, &pipeline);
            target.set(list, None);
            list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&vertices, 12)]);
            list.draw_instanced(vertex_count, 1, 0, 0);
        })?;
        vertices.write(overwritten.start as u64, &[0; 72][overwritten])
    };
    assert_finds!(gpu, Finding::CpuRace { .. }, |legal| story(3, either(legal, 36..72, 0..72)));
    assert_finds!(gpu, Finding::CpuRace { .. }, |legal| story(either(legal, 0, 3), 0..72));
    Ok(())
}

fn a_draw_waits_for_the_upload_of_its_indices(gpu: &Gpu) -> Result<()> {
    let state = GraphicsState::new(&[PICTURE.format]);
    let (pipeline, views) =
        (gpu.graphics(shader!("cover"), shader!("textured"), state)?, gpu.views(1)?);
    let (target, copy) =
        (gpu.target(PICTURE)?, gpu.device.create_command_queue(CommandListType::Copy));
    write_nulls(gpu, &views)?;
    assert_finds!(gpu, Finding::QueueRace { .. }, |legal| {
        let (indices, uploaded) = (gpu.buffer(16)?, gpu.device.create_fence(0));
        gpu.submit_on(&copy, |list| write(gpu, list, &indices))?;
        copy.signal(&uploaded, 1)?;
        gpu.queue.wait(&uploaded, either(legal, 1, 0))?;
        gpu.submit(|list| {
            list.set_descriptor_heaps(&[&views]);
            set_graphics(list, &pipeline);
            target.set(list, None);
            list.set_graphics_root_descriptor_table(1, views.gpu(0));
            paint(list, [0.0; 4], 0.0);
            list.ia_set_index_buffer(IndexBufferView::new(&indices, Format::R16Uint));
            list.draw_indexed_instanced(3, 1, 0, 0, 0);
        })
    });
    Ok(())
}

fn a_missing_uav_barrier_is_advice(gpu: &Gpu) -> Result<()> {
    let (pipeline, views) = (gpu.compute(shader!("load"), load_parameters(false))?, gpu.views(1)?);
    let results = gpu.results(2)?;
    write_nulls(gpu, &views)?;
    let story = |barrier: Option<ResourceBarrier<'_>>| {
        gpu.run(|list| {
            start_loading(list, &pipeline, &views, &results);
            list.set_compute_root_descriptor_table(2, views.gpu(0));
            for slot in 0..2 {
                list.set_compute_root_32bit_constants(0, &[slot, 0], 0);
                list.dispatch(1, 1, 1);
                list.resource_barrier(barrier.as_slice());
            }
        })
    };
    for named in [Some(&results), None] {
        story(Some(ResourceBarrier::Uav(named)))?;
    }
    assert_eq!((gpu.take_advice(), gpu.take_messages()), (vec![], vec![]));

    story(None)?;
    let findings: Vec<_> = gpu.take_advice().into_iter().map(|report| report.finding).collect();
    assert_eq!(findings, [Finding::MissingUavBarrier]);
    // The two write different words, which Vulkan's validation cannot know either.
    assert!(gpu.take_messages().iter().all(|message| message.contains("WRITE_AFTER_WRITE")));
    Ok(())
}

fn each_draw_of_a_run_is_checked_for_what_changed(gpu: &Gpu) -> Result<()> {
    let state = GraphicsState::new(&[PICTURE.format]);
    let (pipeline, views) =
        (gpu.graphics(shader!("cover"), shader!("textured"), state)?, gpu.views(2)?);
    let (ready, busy) =
        (gpu.committed(&PICTURE, S::COMMON)?, gpu.committed(&PICTURE, S::COPY_DEST)?);
    gpu.device.create_shader_resource_view(&ready, None, views.cpu(0))?;
    gpu.device.create_shader_resource_view(&busy, None, views.cpu(1))?;
    let (target, retired) = (gpu.target(PICTURE)?, gpu.target(PICTURE)?);
    gpu.run(|list| list.transition(&retired.texture, S::RENDER_TARGET, S::COPY_SOURCE))?;
    let indices = gpu.buffer(16)?;

    // Each comes between two draws, and spoils the second.
    type Change<'a> = &'a dyn Fn(&mut CommandList);
    let changes: [(S, Change<'_>); 4] = [
        (S::PIXEL_SHADER_RESOURCE, &|list| {
            list.set_graphics_root_descriptor_table(1, views.gpu(1))
        }),
        (S::PIXEL_SHADER_RESOURCE, &|list| {
            list.transition(&ready, S::PIXEL_SHADER_RESOURCE, S::COPY_DEST)
        }),
        (S::RENDER_TARGET, &|list| retired.set(list, None)),
        (S::INDEX_BUFFER, &|list| list.draw_indexed_instanced(3, 1, 0, 0, 0)),
    ];
    for (state, change) in changes {
        let report = assert_finds!(gpu, Finding::WrongState { .. }, |legal| {
            gpu.submit(|list| {
                write(gpu, list, &indices);
                list.set_descriptor_heaps(&[&views]);
                set_graphics(list, &pipeline);
                target.set(list, None);
                list.ia_set_index_buffer(IndexBufferView::new(&indices, Format::R16Uint));
                list.set_graphics_root_descriptor_table(1, views.gpu(0));
                paint(list, [0.0; 4], 0.0);
                if !legal {
                    change(list);
                }
                paint(list, [0.0; 4], 0.0);
            })
        });
        assert!(matches!(report.finding, Finding::WrongState { needed, .. } if needed == state));
    }
    Ok(())
}
