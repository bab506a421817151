//! The paths that other drivers take, on this one.

use douze::ash::vk::ImageLayout;
use douze::{
    CommandListType, Features, Format, HeapCategory, QueryHeapDesc, QueryHeapType, QueryType,
    ResourceBarrier, ResourceDesc, ResourceFlags as Flags, ResourceStates as States,
};
use douze_tests::{Gpu, Result, pattern, require, scenarios};

scenarios![
    every_type_of_queue_sees_a_target_that_only_the_graphics_family_has,
    a_whole_copy_initialises_a_placed_texture_where_textures_have_metadata,
    timestamps_of_36_bits_agree_with_the_calibrations,
    #[cfg(target_os = "linux")]
    a_swapchain_that_turns_suboptimal_is_rebuilt_once,
];

fn every_type_of_queue_sees_a_target_that_only_the_graphics_family_has(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(|it| it.workarounds.keeps_targets_exclusive = true)?;
    let family = |list_type| gpu.device.queue_family(list_type);
    assert_eq!(family(CommandListType::Compute), family(CommandListType::Direct));

    let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Uint, 640, 480);
    let target = gpu.committed(&desc.with_flags(Flags::ALLOW_RENDER_TARGET), States::COMMON)?;
    assert!(target.raw_image().is_some_and(|(_, plan)| plan.is_exclusive));
    let view = gpu.device.render_target_view(&target, None)?;
    for (seed, list_type) in [(1, CommandListType::Copy), (2, CommandListType::Compute)] {
        let other = gpu.device.create_command_queue(list_type);
        gpu.run(|list| {
            list.transition(&target, States::COMMON, States::RENDER_TARGET);
            list.clear_render_target_view(&view, [seed.into(), 2.0, 3.0, 4.0], &[]);
            list.transition(&target, States::RENDER_TARGET, States::COMMON);
        })?;
        assert!(other.read_texture(&target, States::COMMON)? == [seed, 2, 3, 4].repeat(640 * 480));

        let texels = pattern(seed.into(), 4 * 640 * 480);
        other.upload_texture(&target, States::COMMON, &texels)?;
        other.wait_idle()?;
        assert!(gpu.queue.read_texture(&target, States::COMMON)? == texels);
    }
    Ok(())
}

fn a_whole_copy_initialises_a_placed_texture_where_textures_have_metadata(gpu: &Gpu) -> Result<()> {
    let with_metadata = gpu.narrowed(|it| it.workarounds.compresses_only_targets = false)?;
    let without = gpu.narrowed(|it| it.workarounds.compresses_only_targets = true)?;
    for (gpu, transitions) in [(with_metadata, 3), (without, 0)] {
        let heap = gpu.heap(1 << 20, HeapCategory::OtherTextures)?;
        let descs = [Format::R8G8B8A8Unorm, Format::R32Uint]
            .map(|format| ResourceDesc::texture_2d(format, 64, 64));
        let mut pairs = Vec::new();
        for (seed, desc) in (0..).zip(&descs) {
            let source = gpu.committed(desc, States::COMMON)?;
            gpu.queue.upload_texture(&source, States::COMMON, &pattern(seed, 4 * 64 * 64))?;
            let placed = gpu.device.create_placed_resource(&heap, 0, desc, States::COPY_DEST)?;
            pairs.push((placed, source));
        }
        let list = gpu.record(CommandListType::Direct, |list| {
            for (placed, source) in [0, 1, 0].map(|turn| &pairs[turn]) {
                let after = Some(placed);
                list.resource_barrier(&[ResourceBarrier::Aliasing { before: None, after }]);
                list.copy_resource(placed, source);
            }
        })?;
        let changes = list.emitted_barriers().iter().flat_map(|barrier| &barrier.layout_changes);
        assert_eq!(changes.filter(|it| it.old == ImageLayout::UNDEFINED).count(), transitions);
        if transitions > 0 {
            gpu.queue.execute_command_lists(&[&list])?;
            let texels = gpu.queue.read_texture(&pairs[0].0, States::COPY_DEST)?;
            assert!(texels == pattern(0, 4 * 64 * 64));
        }
    }
    Ok(())
}

fn timestamps_of_36_bits_agree_with_the_calibrations(gpu: &Gpu) -> Result<()> {
    let features = gpu.device.capabilities().features;
    require!(features.contains(Features::CALIBRATED_TIMESTAMPS), "calibrated timestamps");
    let gpu = gpu.narrowed(|it| {
        for family in &mut it.queue_families {
            family.timestamp_valid_bits = family.timestamp_valid_bits.min(36);
        }
    })?;
    let heap = gpu.device.create_query_heap(&QueryHeapDesc::new(QueryHeapType::Timestamp, 3))?;
    let readback = gpu.readback(24)?;
    let before = gpu.queue.get_clock_calibration()?.gpu_timestamp;
    gpu.run(|list| {
        [1, 2, 1].into_iter().for_each(|index| list.end_query(&heap, QueryType::Timestamp, index));
        list.resolve_query_data(&heap, QueryType::Timestamp, 0, 3, &readback, 0);
    })?;
    let (ticks, after) = (gpu.read_u64s(&readback)?, gpu.queue.get_clock_calibration()?);
    // The counter is in its second turn when the device opens.
    let times = [1 << 36, before, ticks[2], ticks[1], after.gpu_timestamp];
    assert!(ticks[0] == 0 && times.is_sorted(), "{ticks:?} {times:?}");
    Ok(())
}

#[cfg(target_os = "linux")]
fn a_swapchain_that_turns_suboptimal_is_rebuilt_once(gpu: &Gpu) -> Result<()> {
    use douze::{SwapChainDesc, Vsync};
    use douze_tests::Suboptimal;

    require!(douze_tests::no_op_kernel().is_none(), "a GPU that executes");
    let loader = Suboptimal::take_turn();
    let gpu = gpu.another(|options| options.instance.entry = Some(loader.entry()))?;
    let desc = SwapChainDesc::new(Format::R8G8B8A8Unorm, 0, 0);
    let (_window, mut chain) = crate::frame::swap_chain::open(&gpu, &desc)?;
    for (is_suboptimal, rebuilt) in [(false, 0), (true, 1), (false, 1), (true, 2)] {
        loader.set(is_suboptimal);
        for _ in 0..4 {
            chain.present(&gpu.queue, Vsync::Off)?;
            gpu.queue.wait_idle()?;
        }
        assert_eq!(loader.destroyed(), rebuilt);
    }
    Ok(())
}
