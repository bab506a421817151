//! Barriers that are needless or inexact.

use douze::{BarrierAccess as Access, BarrierSync as Sync, ResourceStates as States, *};
use douze_tests::{Gpu, Result, words_of};

use super::run;
use crate::drawing::draws::{PAINT_RED, RED, RGBA, canvas};

cases! {
    a_needless_legacy_barrier_still_orders_work: "BAR-1" "BAR-3" "BAR-4" "HEAP-7",
    an_inexact_enhanced_barrier_changes_its_layout: "ENH-4" "ENH-5" "ENH-6" "ENH-7" "ENH-8",
    a_list_may_name_work_that_it_cannot_do: "ENH-3",
    no_slices_mean_one: ,
    a_state_that_the_flags_rule_out_is_left_out: "STATE-8",
    a_transition_of_no_subresource_only_waits: "SUB-1",
    a_layout_that_the_flags_rule_out_is_common: "ENH-6",
    a_range_is_cut_to_the_subresources_that_exist: "ENH-6",
    a_barrier_for_the_wrong_dimension_still_orders_work: "ENH-6" "ENH-7",
    a_list_may_name_a_layout_of_another_queue: "ENH-3",
    compute_queues_read_the_layout_that_is_made_for_them: ,
}

fn a_needless_legacy_barrier_still_orders_work(gpu: &Gpu) -> Result<()> {
    let (upload, buffer) = (gpu.upload(b"douze")?, gpu.buffer(5)?);
    let readback = gpu.readback(5)?;
    run(gpu, |list| {
        list.transition(&upload, States::GENERIC_READ, States::COPY_SOURCE);
        list.copy_resource(&buffer, &upload);
        list.resource_barrier(&[
            ResourceBarrier::transition(&buffer, States::COPY_DEST, States::COPY_DEST),
            ResourceBarrier::Uav(Some(&buffer)),
            ResourceBarrier::Aliasing { before: Some(&buffer), after: None },
            ResourceBarrier::transition(&buffer, States::COPY_DEST, States::COPY_SOURCE),
        ]);
        list.copy_resource(&readback, &buffer);
    })?;
    assert_eq!(readback.read_to_vec()?, b"douze");
    Ok(())
}

fn state(sync: Sync, access: Access, layout: BarrierLayout) -> EnhancedState {
    EnhancedState::new(sync, access).with_layout(layout)
}

/// The texel of a target that `barrier` takes from COMMON to RENDER_TARGET before a clear.
fn cleared_after(gpu: &Gpu, barrier: impl Fn(&Resource) -> Barrier<'_>) -> Result<Vec<u8>> {
    let texture = gpu.committed(&canvas(gpu, 1, 1)?.texture.get_desc(), States::COMMON)?;
    let view = gpu.device.render_target_view(&texture, None)?;
    run(gpu, |list| {
        list.barrier(&[barrier(&texture)]);
        list.clear_render_target_view(&view, PAINT_RED, &[]);
        list.barrier(&[Barrier::texture(&texture, drawn(), States::COMMON.to_enhanced())]);
    })?;
    Ok(gpu.queue.read_subresource(&texture, 0, States::COMMON)?)
}

fn drawn() -> EnhancedState {
    States::RENDER_TARGET.to_enhanced()
}

fn an_inexact_enhanced_barrier_changes_its_layout(gpu: &Gpu) -> Result<()> {
    let common = BarrierLayout::Common;
    for before in [
        state(Sync::NONE, Access::COMMON, common),
        state(Sync::COPY, Access::SHADER_RESOURCE, common),
        state(Sync::ALL, Access::RENDER_TARGET, common),
        state(Sync::ALL, Access::VERTEX_BUFFER, common),
        state(Sync::SPLIT | Sync::COPY, Access::COMMON, common),
    ] {
        let texel = cleared_after(gpu, |texture| Barrier::texture(texture, before, drawn()))?;
        assert_eq!(texel, RED.to_le_bytes());
    }
    let before = States::COMMON.to_enhanced();
    let texel = cleared_after(gpu, |it| Barrier { before, ..Barrier::discard(it, drawn()) })?;
    assert_eq!(texel, RED.to_le_bytes());
    Ok(())
}

fn a_list_may_name_work_that_it_cannot_do(gpu: &Gpu) -> Result<()> {
    let (upload, buffer) = (gpu.upload(b"douze")?, gpu.buffer(5)?);
    let (queue, readback) =
        (gpu.device.create_command_queue(CommandListType::Copy), gpu.readback(5)?);
    let list = gpu.record_tolerantly(CommandListType::Copy, |list| {
        list.copy_resource(&buffer, &upload);
        let read = EnhancedState::new(Sync::DRAW | Sync::COPY, Access::COPY_SOURCE);
        list.barrier(&[Barrier::buffer(&buffer, States::COPY_DEST.to_enhanced(), read)]);
        list.copy_resource(&readback, &buffer);
    })?;
    queue.execute_command_lists(&[&list])?;
    queue.wait_idle()?;
    assert_eq!(readback.read_to_vec()?, b"douze");
    Ok(())
}

fn no_slices_mean_one(gpu: &Gpu) -> Result<()> {
    let range = SubresourceRange { slice_count: 0, ..Subresource::default().into() };
    let before = States::COMMON.to_enhanced();
    let texel = cleared_after(gpu, |it| Barrier::subresources(it, range, before, drawn()))?;
    assert_eq!(texel, RED.to_le_bytes());
    Ok(())
}

fn a_state_that_the_flags_rule_out_is_left_out(gpu: &Gpu) -> Result<()> {
    let target = canvas(gpu, 1, 1)?;
    let (texture, view) = (&target.texture, gpu.device.render_target_view(&target.texture, None)?);
    run(gpu, |list| {
        list.transition(texture, States::RENDER_TARGET, States::UNORDERED_ACCESS);
        list.transition(texture, States::UNORDERED_ACCESS, States::DEPTH_WRITE);
        list.transition(texture, States::DEPTH_WRITE, States::RENDER_TARGET);
        list.clear_render_target_view(&view, PAINT_RED, &[]);
    })?;
    assert_eq!(target.texels(gpu)?, [RED]);
    Ok(())
}

/// Checks that `between`, on a buffer, orders a copy into it before a copy out of it.
fn assert_orders_copies(gpu: &Gpu, between: impl Fn(&mut CommandList, &Resource)) -> Result<()> {
    let (upload, buffer, readback) = (gpu.upload(b"douze")?, gpu.buffer(5)?, gpu.readback(5)?);
    run(gpu, |list| {
        list.copy_resource(&buffer, &upload);
        between(list, &buffer);
        list.copy_resource(&readback, &buffer);
    })?;
    assert_eq!(readback.read_to_vec()?, b"douze");
    Ok(())
}

fn a_transition_of_no_subresource_only_waits(gpu: &Gpu) -> Result<()> {
    assert_orders_copies(gpu, |list, buffer| {
        let (before, after) = (States::COPY_DEST, States::COPY_SOURCE);
        let transition =
            |index| ResourceBarrier::subresource_transition(buffer, index, before, after);
        list.resource_barrier(&[1, 0].map(transition));
    })
}

fn a_layout_that_the_flags_rule_out_is_common(gpu: &Gpu) -> Result<()> {
    let before = States::UNORDERED_ACCESS.to_enhanced();
    let texel = cleared_after(gpu, |texture| Barrier::texture(texture, before, drawn()))?;
    assert_eq!(texel, RED.to_le_bytes());
    Ok(())
}

fn a_range_is_cut_to_the_subresources_that_exist(gpu: &Gpu) -> Result<()> {
    let first: SubresourceRange = Subresource::default().into();
    let range = SubresourceRange { mip_count: u32::MAX, slice_count: 6, plane_count: 2, ..first };
    let before = States::COMMON.to_enhanced();
    let texel = cleared_after(gpu, |it| Barrier::subresources(it, range, before, drawn()))?;
    assert_eq!(texel, RED.to_le_bytes());
    Ok(())
}

fn a_barrier_for_the_wrong_dimension_still_orders_work(gpu: &Gpu) -> Result<()> {
    let [written, read] = [States::COPY_DEST, States::COPY_SOURCE].map(States::to_enhanced);
    assert_orders_copies(gpu, |list, it| list.barrier(&[Barrier::texture(it, written, read)]))?;
    assert_orders_copies(gpu, |list, _| list.barrier(&[Barrier::global(written, read).end()]))
}

/// The texel that a `copy` queue reads from a texture, once an `enter` queue has put it in `layout`.
fn copied_in(gpu: &Gpu, layout: BarrierLayout, [enter, copy]: [CommandListType; 2]) -> Result<u32> {
    let (from, to) = (gpu.texture_of(RGBA, 1, &[RED])?, gpu.texture_of(RGBA, 1, &[0])?);
    let (rest, read) =
        (States::COMMON.to_enhanced(), state(Sync::COPY, Access::COPY_SOURCE, layout));
    let run_on = |list_type, commands: &dyn Fn(&mut CommandList)| {
        gpu.device.wait_idle()?;
        let queue = gpu.device.create_command_queue(list_type);
        queue.execute_command_lists(&[&gpu.record_tolerantly(list_type, commands)?])?;
        queue.wait_idle()
    };
    run_on(enter, &|list| list.barrier(&[Barrier::texture(&from, rest, read)]))?;
    run_on(copy, &|list| {
        list.copy_resource(&to, &from);
        list.transition(&to, States::COPY_DEST, States::COMMON);
    })?;
    Ok(words_of(&gpu.queue.read_texture(&to, States::COMMON)?)[0])
}

fn a_list_may_name_a_layout_of_another_queue(gpu: &Gpu) -> Result<()> {
    let queues = [CommandListType::Compute, CommandListType::Direct];
    assert_eq!(copied_in(gpu, BarrierLayout::DirectQueueCopySource, queues)?, RED);
    Ok(())
}

fn compute_queues_read_the_layout_that_is_made_for_them(gpu: &Gpu) -> Result<()> {
    let layout = BarrierLayout::DirectQueueGenericReadComputeQueueAccessible;
    assert_eq!(copied_in(gpu, layout, [CommandListType::Direct, CommandListType::Compute])?, RED);
    Ok(())
}
