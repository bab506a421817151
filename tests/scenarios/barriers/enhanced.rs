//! Enhanced barriers, and creation with an initial layout.

use douze::ash::vk::{AccessFlags2, ImageLayout, PipelineStageFlags2};
use douze::{
    Barrier, BarrierAccess, BarrierLayout, BarrierSync, CommandList, CommandListType,
    EnhancedState, Error, Format, HeapCategory, LayoutPolicy, Resource, ResourceDesc,
    ResourceFlags, ResourceStates as S, StateError, SubresourceRange, UsageError,
};
use douze_tests::{Gpu, Result, assert_error, pattern, scenarios};

use crate::frame::interop::run_own_commands;

scenarios![
    buffer_and_global_barriers_order_copies_in_one_vulkan_barrier,
    a_target_starts_in_its_initial_layout_as_zeros,
    a_barrier_on_some_slices_changes_only_their_layout,
    a_split_barrier_does_its_work_at_the_end,
    a_discard_hands_memory_from_one_target_to_the_next,
    a_barrier_in_the_callers_command_buffer_causes_no_false_report,
    a_discard_in_the_callers_command_buffer_starts_a_placed_target,
    a_malformed_barrier_or_initial_layout_is_noticed,
];

const TARGET: ResourceDesc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 4, 4)
    .with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
const WRITTEN: EnhancedState = EnhancedState::new(BarrierSync::COPY, BarrierAccess::COPY_DEST);
const READ: EnhancedState = EnhancedState::new(BarrierSync::COPY, BarrierAccess::COPY_SOURCE);
const DRAWN: EnhancedState =
    EnhancedState::new(BarrierSync::RENDER_TARGET, BarrierAccess::RENDER_TARGET)
        .with_layout(BarrierLayout::RenderTarget);
const COPIED: EnhancedState = READ.with_layout(BarrierLayout::CopySource);

fn clear(gpu: &Gpu, list: &mut CommandList, target: &Resource, color: [f32; 4]) {
    list.clear_render_target_view(gpu.device.render_target_view(target, None).unwrap(), color, &[]);
}

fn buffer_and_global_barriers_order_copies_in_one_vulkan_barrier(gpu: &Gpu) -> Result<()> {
    let bytes = pattern(3, 64);
    let (upload, readback) = (gpu.upload(&bytes)?, gpu.readback(64)?);
    let (first, second) = (gpu.buffer(32)?, gpu.buffer(32)?);
    let each = [&first, &second].map(|buffer| Barrier::buffer(buffer, WRITTEN, READ));
    for barriers in [&each[..], &[Barrier::global(WRITTEN, READ)]] {
        let list = gpu.record(CommandListType::Direct, |list| {
            list.copy_buffer_region(&first, 0, &upload, 0, 32);
            list.copy_buffer_region(&second, 0, &upload, 32, 32);
            list.barrier(barriers);
            list.copy_buffer_region(&readback, 0, &first, 0, 32);
            list.copy_buffer_region(&readback, 32, &second, 0, 32);
        })?;
        let dependency = list.emitted_barriers()[0].dependency;
        assert_eq!(dependency.source.stages, PipelineStageFlags2::ALL_TRANSFER);
        assert_eq!(dependency.source.access, AccessFlags2::TRANSFER_WRITE);
        assert_eq!(dependency.destination.access, AccessFlags2::TRANSFER_READ);
        gpu.queue.execute_command_lists(&[&list])?;
        assert_eq!(gpu.read_buffer(&readback)?, bytes);
    }
    Ok(())
}

fn a_target_starts_in_its_initial_layout_as_zeros(gpu: &Gpu) -> Result<()> {
    let target = gpu.committed(&TARGET, BarrierLayout::RenderTarget)?;
    gpu.run(|list| list.barrier(&[Barrier::texture(&target, DRAWN, COPIED)]))?;
    assert_eq!(gpu.queue.read_texture(&target, S::COPY_SOURCE)?, [0; 64]);
    Ok(())
}

fn a_barrier_on_some_slices_changes_only_their_layout(gpu: &Gpu) -> Result<()> {
    let target = gpu.committed(&TARGET.with_array_size(4), BarrierLayout::RenderTarget)?;
    let range =
        SubresourceRange { first_slice: 1, slice_count: 2, ..target.desc().all_subresources() };
    let list = gpu.record(CommandListType::Direct, |list| {
        clear(gpu, list, &target, [1.0; 4]);
        list.barrier(&[Barrier::subresources(&target, range, DRAWN, COPIED)]);
    })?;
    let changes = list.emitted_barriers().iter().flat_map(|barrier| &barrier.layout_changes);
    assert_eq!(target.raw_enhanced_layout(COPIED.layout, 0), ImageLayout::GENERAL);
    let changes: Vec<_> = changes.map(|change| (change.range, change.old, change.new)).collect();
    match gpu.device.layout_policy() {
        LayoutPolicy::Unified => assert_eq!(changes, []),
        _ => assert_eq!(
            changes,
            [(range, ImageLayout::COLOR_ATTACHMENT_OPTIMAL, ImageLayout::GENERAL)]
        ),
    }
    gpu.queue.execute_command_lists(&[&list])?;
    assert_eq!(gpu.queue.read_subresource(&target, 2, S::COPY_SOURCE)?, [255; 64]);
    Ok(())
}

fn a_split_barrier_does_its_work_at_the_end(gpu: &Gpu) -> Result<()> {
    let target = gpu.committed(&TARGET, BarrierLayout::RenderTarget)?;
    let barrier = Barrier::texture(&target, DRAWN, COPIED);
    let begins = gpu.record(CommandListType::Direct, |list| list.barrier(&[barrier.begin()]))?;
    let ends = gpu.record(CommandListType::Direct, |list| list.barrier(&[barrier.end()]))?;
    assert_eq!((begins.emitted_barriers().len(), ends.emitted_barriers().len()), (0, 1));

    let clears = gpu.record(CommandListType::Direct, |list| clear(gpu, list, &target, [1.0; 4]))?;
    gpu.queue.execute_command_lists(&[&clears, &begins, &ends])?;
    assert_eq!(gpu.queue.read_texture(&target, S::COPY_SOURCE)?, [255; 64]);
    Ok(())
}

fn a_discard_hands_memory_from_one_target_to_the_next(gpu: &Gpu) -> Result<()> {
    let heap = gpu.heap(1 << 20, HeapCategory::Targets)?;
    let place = |desc| gpu.device.create_placed_resource(&heap, 0, &desc, BarrierLayout::Undefined);
    let (first, second) = (place(TARGET)?, place(TARGET.with_array_size(2))?);
    let kept = gpu.committed(&TARGET, BarrierLayout::CopyDest)?;
    gpu.run(|list| {
        list.barrier(&[Barrier::discard(&first, DRAWN)]);
        clear(gpu, list, &first, [1.0, 0.0, 0.0, 1.0]);
        list.barrier(&[Barrier::texture(&first, DRAWN, COPIED)]);
        list.copy_resource(&kept, &first);
        list.barrier(&[
            Barrier::texture(&first, COPIED, EnhancedState::UNUSED),
            Barrier::discard(&second, DRAWN),
        ]);
        clear(gpu, list, &second, [0.0, 1.0, 0.0, 1.0]);
        list.barrier(&[
            Barrier::texture(&second, DRAWN, COPIED),
            Barrier::texture(&kept, WRITTEN.with_layout(BarrierLayout::CopyDest), COPIED),
        ]);
    })?;
    assert_eq!(gpu.queue.read_texture(&kept, S::COPY_SOURCE)?, [255, 0, 0, 255].repeat(16));
    assert_eq!(gpu.queue.read_texture(&second, S::COPY_SOURCE)?, [0, 255, 0, 255].repeat(32));
    Ok(())
}

fn barrier_in_own_commands(gpu: &Gpu, barrier: Barrier<'_>) -> Result<()> {
    // SAFETY: the buffer is open, of the DIRECT family, and runs at once.
    run_own_commands(gpu, |commands| unsafe {
        gpu.device.cmd_barrier(commands, CommandListType::Direct, &[barrier])
    })
}

fn a_barrier_in_the_callers_command_buffer_causes_no_false_report(gpu: &Gpu) -> Result<()> {
    let target = gpu.committed(&TARGET, BarrierLayout::RenderTarget)?;
    gpu.submit(|list| clear(gpu, list, &target, [1.0; 4]))?;
    barrier_in_own_commands(gpu, Barrier::texture(&target, DRAWN, COPIED))?;
    assert_eq!(gpu.queue.read_texture(&target, S::COPY_SOURCE)?, [255; 64]);
    Ok(())
}

fn a_discard_in_the_callers_command_buffer_starts_a_placed_target(gpu: &Gpu) -> Result<()> {
    let heap = gpu.heap(1 << 20, HeapCategory::Targets)?;
    let target = gpu.device.create_placed_resource(&heap, 0, &TARGET, BarrierLayout::Undefined)?;
    barrier_in_own_commands(gpu, Barrier::discard(&target, DRAWN))?;
    gpu.submit(|list| {
        clear(gpu, list, &target, [1.0; 4]);
        list.barrier(&[Barrier::texture(&target, DRAWN, COPIED)]);
    })?;
    assert_eq!(gpu.queue.read_texture(&target, S::COPY_SOURCE)?, [255; 64]);
    Ok(())
}

fn a_malformed_barrier_or_initial_layout_is_noticed(gpu: &Gpu) -> Result<()> {
    let (target, buffer) = (gpu.committed(&TARGET, BarrierLayout::RenderTarget)?, gpu.buffer(4)?);
    let foreign = gpu.another(|_| {})?.buffer(4)?;
    let record =
        |list_type, barriers: &[Barrier<'_>]| gpu.record(list_type, |list| list.barrier(barriers));
    let (direct, fine) = (CommandListType::Direct, Barrier::buffer(&buffer, WRITTEN, READ));

    let on_compute = record(CommandListType::Compute, &[Barrier::texture(&target, DRAWN, COPIED)]);
    assert_error!(on_compute, Error::State(StateError::SyncNotOnList { .. }));
    let wrong_kind = record(direct, &[fine, Barrier::buffer(&target, WRITTEN, READ)]);
    assert_error!(wrong_kind, Error::State(StateError::BufferBarrierOnTexture));
    let missing = record(direct, &[Barrier::subresources(&target, 1, DRAWN, COPIED)]);
    assert_error!(missing, Error::State(StateError::BadSubresourceIndex { .. }));
    let other_device = record(direct, &[fine, Barrier::buffer(&foreign, WRITTEN, READ)]);
    assert_error!(other_device, Error::Usage(UsageError::OtherDevice { .. }));

    let useless = gpu.committed(&TARGET, BarrierLayout::DepthStencilWrite);
    assert_error!(useless, Error::State(StateError::LayoutNotOfResource { .. }));
    Ok(())
}
