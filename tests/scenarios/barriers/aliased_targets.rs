//! Textures that share memory, and the clears and discards that hand it from one to another.

use douze::ash::vk::{ClearColorValue, ImageLayout};
use douze::{
    ClearFlags, CommandList, CommandListType, Error, Format, Heap, HeapCategory, HeapDesc,
    HeapType, Resource, ResourceBarrier, ResourceDesc, ResourceFlags as Flags, ResourceHeapTier,
    ResourceStates as States, UsageError,
};
use douze_tests::{Gpu, Result, assert_error, pattern, require, scenarios};

scenarios![
    a_placed_depth_buffer_leaves_the_arguments_under_it_alone_until_its_clear,
    an_aliasing_barrier_for_a_texture_that_is_never_written_keeps_the_pixels,
    a_twin_at_the_same_offset_inherits_a_cleared_texture,
    a_transient_uav_is_discarded_and_cleared_each_frame_on_a_compute_queue,
    a_barrier_readies_a_placed_texture_for_writes_that_no_list_can_see,
    only_the_lists_that_d3d12_allows_can_discard,
];

const HEAP_SIZE: u64 = 1 << 20;
const TEXELS: usize = 64 * 64;

fn square(format: Format, flags: Flags) -> ResourceDesc {
    ResourceDesc::texture_2d(format, 64, 64).with_flags(flags)
}

fn place(gpu: &Gpu, heap: &Heap, desc: ResourceDesc, state: States) -> Result<Resource> {
    Ok(gpu.device.create_placed_resource(heap, 0, &desc, state)?)
}

fn activate(list: &mut CommandList, resource: &Resource) {
    list.resource_barrier(&[ResourceBarrier::Aliasing { before: None, after: Some(resource) }]);
}

/// How often the list takes an image out of UNDEFINED. On lavapipe that changes no byte.
fn initialisations(list: &CommandList) -> usize {
    let changes = list.emitted_barriers().iter().flat_map(|barrier| &barrier.layout_changes);
    changes.filter(|change| change.old == ImageLayout::UNDEFINED).count()
}

fn a_placed_depth_buffer_leaves_the_arguments_under_it_alone_until_its_clear(
    gpu: &Gpu,
) -> Result<()> {
    require!(gpu.device.profile().heap_tier == ResourceHeapTier::Tier2, "heap tier 2");
    let heap = gpu.device.create_heap(&HeapDesc::new(HEAP_SIZE, HeapType::Default))?;
    let arguments = place(gpu, &heap, ResourceDesc::buffer(HEAP_SIZE), States::COMMON)?;
    let (bytes, readback) = (pattern(1, HEAP_SIZE as usize), gpu.readback(HEAP_SIZE)?);
    gpu.queue.upload_buffer(&arguments, 0, &bytes)?;

    let depth = place(
        gpu,
        &heap,
        square(Format::D32Float, Flags::ALLOW_DEPTH_STENCIL),
        States::DEPTH_WRITE,
    )?;
    let view = gpu.device.depth_stencil_view(&depth, None)?;
    gpu.run(|list| {
        list.copy_resource(&readback, &arguments);
        activate(list, &depth);
        list.clear_depth_stencil_view(&view, ClearFlags::DEPTH, 0.25, 0, &[]);
    })?;
    assert!(readback.read_to_vec()? == bytes);
    assert_eq!(
        gpu.queue.read_texture(&depth, States::DEPTH_WRITE)?,
        0.25f32.to_le_bytes().repeat(TEXELS)
    );
    Ok(())
}

fn an_aliasing_barrier_for_a_texture_that_is_never_written_keeps_the_pixels(
    gpu: &Gpu,
) -> Result<()> {
    let heap = gpu.heap(HEAP_SIZE, HeapCategory::Targets)?;
    let target = |format| {
        place(gpu, &heap, square(format, Flags::ALLOW_RENDER_TARGET), States::RENDER_TARGET)
    };
    let (drawn, unused) = (target(Format::R8G8B8A8Uint)?, target(Format::R16G16B16A16Float)?);
    let view = gpu.device.render_target_view(&drawn, None)?;
    let list = gpu.record(CommandListType::Direct, |list| {
        activate(list, &drawn);
        list.clear_render_target_view(&view, [1.0, 2.0, 3.0, 4.0], &[]);
        activate(list, &unused);
    })?;
    assert_eq!(initialisations(&list), 1);
    gpu.queue.execute_command_lists(&[&list])?;
    assert_eq!(gpu.queue.read_texture(&drawn, States::RENDER_TARGET)?, [1, 2, 3, 4].repeat(TEXELS));
    Ok(())
}

fn a_twin_at_the_same_offset_inherits_a_cleared_texture(gpu: &Gpu) -> Result<()> {
    let heap = gpu.heap(HEAP_SIZE, HeapCategory::Targets)?;
    let twin = || {
        place(
            gpu,
            &heap,
            square(Format::R8G8B8A8Uint, Flags::ALLOW_RENDER_TARGET),
            States::RENDER_TARGET,
        )
    };
    let first = twin()?;
    // Enough others come and go for the heap to sweep out the dead ones.
    for other in 0..600 {
        let desc = ResourceDesc::texture_2d(Format::R8Uint, 1 + other % 30, 1 + other / 30);
        place(gpu, &heap, desc.with_flags(Flags::ALLOW_RENDER_TARGET), States::RENDER_TARGET)?;
    }
    let second = twin()?;
    let view = gpu.device.render_target_view(&first, None)?;
    gpu.submit(|list| {
        list.clear_render_target_view(&view, [5.0, 6.0, 7.0, 8.0], &[]);
        activate(list, &second);
    })?;
    assert_eq!(
        gpu.queue.read_texture(&second, States::RENDER_TARGET)?,
        [5, 6, 7, 8].repeat(TEXELS)
    );
    Ok(())
}

fn a_transient_uav_is_discarded_and_cleared_each_frame_on_a_compute_queue(gpu: &Gpu) -> Result<()> {
    let heap = gpu.heap(HEAP_SIZE, HeapCategory::OtherTextures)?;
    let transient = |format| {
        place(gpu, &heap, square(format, Flags::ALLOW_UNORDERED_ACCESS), States::UNORDERED_ACCESS)
    };
    let textures = [transient(Format::R8G8B8A8Uint)?, transient(Format::R8Uint)?];
    let queue = gpu.device.create_command_queue(CommandListType::Compute);
    for (frame, texture) in (1..=4).zip(textures.iter().cycle()) {
        let view = gpu.device.unordered_access_view(texture, None)?;
        let list = gpu.record(CommandListType::Compute, |list| {
            activate(list, texture);
            list.discard_resource(texture, None);
            list.clear_unordered_access_view_uint(&view, [frame.into(); 4], &[]);
        })?;
        assert_eq!(initialisations(&list), 1);
        queue.execute_command_lists(&[&list])?;
        assert!(
            queue
                .read_texture(texture, States::UNORDERED_ACCESS)?
                .iter()
                .all(|&byte| byte == frame)
        );
    }
    Ok(())
}

/// A raw clear that names no resource stands for a bindless shader, since validation can see it.
fn a_barrier_readies_a_placed_texture_for_writes_that_no_list_can_see(gpu: &Gpu) -> Result<()> {
    let (desc, state) =
        (square(Format::R8Uint, Flags::ALLOW_UNORDERED_ACCESS), States::UNORDERED_ACCESS);
    for kind in 0..3 {
        let heap = gpu.heap(HEAP_SIZE, HeapCategory::OtherTextures)?;
        let texture = place(gpu, &heap, desc, if kind == 0 { States::COMMON } else { state })?;
        let (image, plan) = texture.raw_image().expect("it is a texture");
        let (color, all) = (ClearColorValue { uint32: [7; 4] }, [plan.full_range()]);
        gpu.run(|list| {
            match kind {
                0 => list.transition(&texture, States::COMMON, state),
                1 => activate(list, &texture),
                _ => list.resource_barrier(&[ResourceBarrier::Uav(Some(&texture))]),
            }
            // SAFETY: the image can be cleared, and outlives the work.
            unsafe {
                list.record_raw(&[], |device, commands| {
                    let layout = texture.raw_layout(state, 0);
                    device.cmd_clear_color_image(commands, image, layout, &color, &all);
                });
            }
            list.resource_barrier(&[ResourceBarrier::Aliasing { before: None, after: None }]);
        })?;
        assert_eq!(gpu.queue.read_texture(&texture, state)?, [7; TEXELS]);
    }
    Ok(())
}

fn only_the_lists_that_d3d12_allows_can_discard(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.has_debug_layer(), "the debug layer");
    let target = square(Format::R8Uint, Flags::ALLOW_RENDER_TARGET);
    let target = gpu.committed(&target, States::COMMON)?;
    for list_type in [CommandListType::Compute, CommandListType::Copy] {
        let list = gpu.record(list_type, |list| list.discard_resource(&target, None));
        assert_error!(list, Error::Usage(UsageError::CannotDiscard { .. }));
    }
    assert_error!(gpu.submit(|list| list.discard_resource(&target, None)), Error::Debug(_));
    gpu.run(|list| {
        list.transition(&target, States::COMMON, States::RENDER_TARGET);
        list.discard_resource(&target, None);
    })?;
    Ok(())
}
