//! What legacy barriers become, and which are refused.

use douze::ash::vk::{AccessFlags2 as Access, ImageLayout, PipelineStageFlags2 as Stage};
use douze::{
    BarrierFlags, CommandListType as Type, Error, Format, HeapCategory, LayoutPolicy,
    PreserveFlags, Resource, ResourceBarrier as Barrier, ResourceDesc, ResourceFlags,
    ResourceStates as States, StateError, SubresourceError, UsageError,
};
use douze_tests::{Gpu, Result, assert_error, scenarios};

scenarios![
    neighbouring_barriers_become_one,
    two_transitions_of_a_subresource_in_one_call_act_in_order,
    each_subresource_has_its_own_state,
    a_split_barrier_works_at_its_end_in_a_later_submission,
    a_compute_list_names_only_stages_that_its_queue_has,
    a_read_to_read_transition_is_kept,
    xbox_flags_never_change_the_texels,
    malformed_barriers_spoil_the_list,
    each_of_a_run_of_like_transitions_is_checked,
    a_run_of_transitions_resumes_after_a_barrier_that_went_out,
    a_transition_alone_gives_a_placed_texture_its_layout,
    the_harness_reports_a_missing_barrier,
    names_reach_the_validation_layer,
];

const WHITE: [u8; 4] = [255; 4];

fn target(gpu: &Gpu, slices: u16, state: impl Into<douze::State>) -> douze::Result<Resource> {
    let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 1, 1).with_array_size(slices);
    gpu.committed(&desc.with_flags(ResourceFlags::ALLOW_RENDER_TARGET), state.into())
}

fn uav_buffer(gpu: &Gpu) -> douze::Result<Resource> {
    gpu.committed(
        &ResourceDesc::buffer(4).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS),
        States::COMMON,
    )
}

fn neighbouring_barriers_become_one(gpu: &Gpu) -> Result<()> {
    let targets =
        (0..10).map(|_| target(gpu, 1, States::RENDER_TARGET)).collect::<Result<Vec<_>, _>>()?;
    let buffer = uav_buffer(gpu)?;
    let list = gpu.record(Type::Direct, |list| {
        targets
            .iter()
            .for_each(|t| list.transition(t, States::RENDER_TARGET, States::PIXEL_SHADER_RESOURCE));
        list.transition(&buffer, States::COPY_DEST, States::INDEX_BUFFER);
    })?;
    let [barrier] = list.emitted_barriers() else { panic!("{:?}", list.emitted_barriers()) };
    let (source, destination) = (barrier.dependency.source, barrier.dependency.destination);
    assert_eq!(source.access, Access::COLOR_ATTACHMENT_WRITE | Access::TRANSFER_WRITE);
    assert!(destination.stages.contains(Stage::FRAGMENT_SHADER | Stage::INDEX_INPUT));
    let changes = if gpu.device.layout_policy() == LayoutPolicy::Unified { 0 } else { 10 };
    assert_eq!(barrier.layout_changes.len(), changes);
    Ok(gpu.queue.execute_command_lists(&[&list])?)
}

fn two_transitions_of_a_subresource_in_one_call_act_in_order(gpu: &Gpu) -> Result<()> {
    let texture = target(gpu, 1, States::RENDER_TARGET)?;
    let view = gpu.device.render_target_view(&texture, None)?;
    let states =
        [States::RENDER_TARGET, States::COPY_DEST, States::RENDER_TARGET, States::COPY_SOURCE];
    let barriers: Vec<_> =
        states.windows(2).map(|pair| Barrier::transition(&texture, pair[0], pair[1])).collect();
    let list = gpu.record(Type::Direct, |list| {
        list.clear_render_target_view(&view, [1.0; 4], &[]);
        list.resource_barrier(&barriers);
    })?;
    assert!(list.emitted_barriers().iter().all(|barrier| barrier.layout_changes.len() <= 1));
    gpu.queue.execute_command_lists(&[&list])?;
    assert_eq!(gpu.queue.read_texture(&texture, States::COPY_SOURCE)?, WHITE);
    Ok(())
}

fn each_subresource_has_its_own_state(gpu: &Gpu) -> Result<()> {
    let texture = target(gpu, 100, States::RENDER_TARGET)?;
    let view = gpu.device.render_target_view(&texture, None)?;
    let state = |slice: u32| {
        if slice.is_multiple_of(9) { States::RENDER_TARGET } else { States::COPY_SOURCE }
    };
    gpu.submit(|list| {
        list.clear_render_target_view(&view, [1.0; 4], &[]);
        for slice in (0..100).filter(|&slice| state(slice) != States::RENDER_TARGET) {
            list.resource_barrier(&[Barrier::subresource_transition(
                &texture,
                slice,
                States::RENDER_TARGET,
                state(slice),
            )]);
        }
    })?;
    for slice in [0, 1, 72, 98, 99] {
        assert_eq!(gpu.queue.read_subresource(&texture, slice, state(slice))?, WHITE);
    }
    Ok(())
}

fn a_split_barrier_works_at_its_end_in_a_later_submission(gpu: &Gpu) -> Result<()> {
    let texture = target(gpu, 1, States::RENDER_TARGET)?;
    let view = gpu.device.render_target_view(&texture, None)?;
    let half = |flags| {
        [Barrier::transition(&texture, States::RENDER_TARGET, States::COPY_SOURCE)
            .with_flags(flags)]
    };
    gpu.submit(|list| list.clear_render_target_view(&view, [1.0; 4], &[]))?;
    for (flags, emitted) in [(BarrierFlags::BEGIN_ONLY, 0), (BarrierFlags::END_ONLY, 1)] {
        let list = gpu.record(Type::Direct, |list| list.resource_barrier(&half(flags)))?;
        assert_eq!(list.emitted_barriers().len(), emitted);
        gpu.queue.execute_command_lists(&[&list])?;
    }
    assert_eq!(gpu.queue.read_texture(&texture, States::COPY_SOURCE)?, WHITE);
    Ok(())
}

fn a_compute_list_names_only_stages_that_its_queue_has(gpu: &Gpu) -> Result<()> {
    let (buffer, queue) = (uav_buffer(gpu)?, gpu.device.create_command_queue(Type::Compute));
    let list = gpu.record(Type::Compute, |list| {
        list.resource_barrier(&[Barrier::Uav(None)]);
        list.transition(&buffer, States::UNORDERED_ACCESS, States::NON_PIXEL_SHADER_RESOURCE);
    })?;
    let destination = list.emitted_barriers()[0].dependency.destination;
    let has_own_family =
        gpu.device.queue_family(Type::Compute) != gpu.device.queue_family(Type::Direct);
    assert!(destination.stages.contains(Stage::COMPUTE_SHADER));
    // The list traces no rays.
    assert!(!destination.stages.contains(Stage::RAY_TRACING_SHADER_KHR));
    assert_eq!(
        destination.stages.contains(Stage::MESH_SHADER_EXT),
        !has_own_family
            && gpu.device.capabilities().features.contains(douze::Features::MESH_SHADER)
    );
    assert_eq!(
        destination.stages.intersects(Stage::VERTEX_SHADER | Stage::PRE_RASTERIZATION_SHADERS),
        !has_own_family
    );
    Ok(queue.execute_command_lists(&[&list])?)
}

fn a_read_to_read_transition_is_kept(gpu: &Gpu) -> Result<()> {
    let buffer = uav_buffer(gpu)?;
    let list = gpu.record(Type::Direct, |list| {
        list.transition(&buffer, States::PIXEL_SHADER_RESOURCE, States::NON_PIXEL_SHADER_RESOURCE);
    })?;
    let dependency = list.emitted_barriers()[0].dependency;
    assert_eq!(
        (dependency.source.stages, dependency.source.access),
        (Stage::FRAGMENT_SHADER, Access::NONE)
    );
    assert!(dependency.destination.stages.contains(Stage::COMPUTE_SHADER));
    Ok(())
}

fn xbox_flags_never_change_the_texels(gpu: &Gpu) -> Result<()> {
    use PreserveFlags as P;
    for flag in
        [P::COMPRESSED_COLOR, P::EXPANDED_COLOR, P::INDIRECT_COLOR_CLEAR, P::SCATTERED_COLOR_FMASK]
    {
        let texture = target(gpu, 1, States::RENDER_TARGET | flag)?;
        let is_general = texture.raw_layout(States::RENDER_TARGET, 0) == ImageLayout::GENERAL;
        assert_eq!(
            is_general,
            flag == P::EXPANDED_COLOR || gpu.device.layout_policy() == LayoutPolicy::Unified
        );
        let view = gpu.device.render_target_view(&texture, None)?;
        gpu.submit(|list| {
            list.clear_render_target_view(&view, [1.0; 4], &[]);
            list.transition(&texture, States::RENDER_TARGET | flag, States::COPY_SOURCE | flag);
        })?;
        assert_eq!(gpu.queue.read_texture(&texture, States::COPY_SOURCE)?, WHITE);
    }
    Ok(())
}

fn malformed_barriers_spoil_the_list(gpu: &Gpu) -> Result<()> {
    let (texture, buffer, upload) =
        (target(gpu, 2, States::COMMON)?, gpu.buffer(4)?, gpu.upload(b"a")?);
    let record = |kind, barrier| gpu.record(kind, |list| list.resource_barrier(&[barrier]));
    let to = |resource, after| Barrier::transition(resource, States::COMMON, after);
    let direct = |barrier| record(Type::Direct, barrier);

    assert_error!(direct(to(&buffer, States::COMMON)), Error::State(StateError::SameState { .. }));
    assert_error!(
        direct(to(&upload, States::COPY_DEST)),
        Error::State(StateError::FixedByHeap { .. })
    );
    assert_error!(
        direct(to(&buffer, States::UNORDERED_ACCESS)),
        Error::State(StateError::MissingResourceFlag { .. })
    );
    assert_error!(
        direct(to(&buffer, States::COPY_DEST | States::COPY_SOURCE)),
        Error::State(StateError::WriteNotAlone { .. })
    );
    assert_error!(
        direct(to(&buffer, States::from_bits_retain(1 << 31))),
        Error::State(StateError::UndefinedBits { .. })
    );
    assert_error!(
        record(Type::Copy, to(&texture, States::RENDER_TARGET)),
        Error::State(StateError::WrongListType { .. })
    );
    assert_error!(
        direct(Barrier::Uav(Some(&buffer))),
        Error::State(StateError::UavBarrierWithoutFlag)
    );
    assert_error!(
        direct(Barrier::Aliasing { before: None, after: Some(&buffer) }),
        Error::Usage(UsageError::NotAliasable)
    );
    for index in [2, u32::MAX - 1] {
        let barrier =
            Barrier::subresource_transition(&texture, index, States::COMMON, States::COPY_DEST);
        assert_error!(
            direct(barrier),
            Error::Subresource(SubresourceError::IndexOutOfRange { .. })
        );
    }
    assert_error!(
        gpu.record(Type::Copy, |list| list.discard_resource(&texture, None)),
        Error::Usage(UsageError::CannotDiscard { .. })
    );
    Ok(())
}

fn each_of_a_run_of_like_transitions_is_checked(gpu: &Gpu) -> Result<()> {
    let other = gpu.another(|_| {})?;
    let first = uav_buffer(gpu)?;
    let then = |second: Resource| {
        let run = [&first, &second]
            .map(|it| Barrier::transition(it, States::COMMON, States::UNORDERED_ACCESS));
        gpu.record(Type::Direct, |list| list.resource_barrier(&run))
    };
    assert_eq!(then(uav_buffer(gpu)?)?.emitted_barriers().len(), 1);
    assert_error!(then(gpu.buffer(4)?), Error::State(StateError::MissingResourceFlag { .. }));
    assert_error!(then(gpu.upload(b"a")?), Error::State(StateError::FixedByHeap { .. }));
    assert_error!(then(uav_buffer(&other)?), Error::Usage(UsageError::OtherDevice { .. }));
    Ok(())
}

fn a_run_of_transitions_resumes_after_a_barrier_that_went_out(gpu: &Gpu) -> Result<()> {
    let (buffers, texture) =
        ([gpu.buffer(4)?, gpu.buffer(4)?], target(gpu, 1, States::RENDER_TARGET)?);
    let like = |buffer| Barrier::transition(buffer, States::COPY_DEST, States::INDEX_BUFFER);
    // A second change of one layout sends out the barriers before it.
    let list = gpu.record(Type::Direct, |list| {
        list.resource_barrier(&[
            like(&buffers[0]),
            Barrier::transition(&texture, States::RENDER_TARGET, States::COPY_SOURCE),
            Barrier::transition(&texture, States::COPY_SOURCE, States::RENDER_TARGET),
            like(&buffers[1]),
        ]);
    })?;
    let last = list.emitted_barriers().last().expect("there are barriers");
    assert!(last.dependency.destination.stages.contains(Stage::INDEX_INPUT));
    Ok(())
}

fn a_transition_alone_gives_a_placed_texture_its_layout(gpu: &Gpu) -> Result<()> {
    let heap = gpu.heap(1 << 20, HeapCategory::OtherTextures)?;
    let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 1, 1);
    let texture = gpu.device.create_placed_resource(&heap, 0, &desc, States::COMMON)?;
    gpu.run(|list| list.transition(&texture, States::COMMON, States::COPY_DEST))?;
    // douze does not see this clear's image, so the validation layer finds it as the list left it.
    let (image, plan) = texture.raw_image().expect("it is a texture");
    // SAFETY: the clear is within the image, which outlives the wait.
    Ok(gpu.run(|list| unsafe {
        list.record_raw(&[], |device, commands| {
            let (layout, all) = (ImageLayout::GENERAL, [plan.full_range()]);
            device.cmd_clear_color_image(commands, image, layout, &Default::default(), &all);
        })
    })?)
}

/// Writes `resource` twice, with nothing between, and returns what the layer said.
fn race(gpu: &Gpu, resource: &Resource) -> Result<String> {
    let (image, plan) = resource.raw_image().expect("it is a texture");
    gpu.record(Type::Direct, |list| {
        // SAFETY: the clears are valid commands, and the list is never executed.
        unsafe {
            list.record_raw(&[(resource, States::COPY_DEST)], |device, commands| {
                for _ in 0..2 {
                    device.cmd_clear_color_image(
                        commands,
                        image,
                        ImageLayout::GENERAL,
                        &Default::default(),
                        &[plan.full_range()],
                    );
                }
            });
        }
    })?;
    Ok(gpu.take_messages().concat())
}

fn the_harness_reports_a_missing_barrier(gpu: &Gpu) -> Result<()> {
    let messages = race(gpu, &target(gpu, 1, States::COPY_DEST)?)?;
    // This holds on every driver, also on those that execute nothing.
    std::assert!(
        messages.contains("WRITE_AFTER_WRITE"),
        "synchronisation validation is off: {messages:?}"
    );
    Ok(())
}

fn names_reach_the_validation_layer(gpu: &Gpu) -> Result<()> {
    let texture = target(gpu, 1, States::COPY_DEST)?;
    texture.set_name("shadow map\0é");
    assert_eq!(texture.name(), "shadow map\0é");
    assert!(race(gpu, &texture)?.contains("shadow map"));
    Ok(())
}
