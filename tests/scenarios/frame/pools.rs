//! The resource pools of `douze-frame`, and their defragmentation.

use std::sync::mpsc;

use douze::{
    ALL_SUBRESOURCES, CommandListType, CommandQueue, Format, HeapType, Resource, ResourceDesc,
    ResourceFlags, ResourceStates as S, Uploader,
};
use douze_frame::{
    Error, MemoryError, MovableResource, PoolDesc, ResourcePool, StateTracker, TrackedList,
};
use douze_tests::{Gpu, Result, pattern, require, scenarios};

scenarios![
    one_in_twenty_textures_end_up_in_at_most_twice_their_size,
    churn_and_defragmentation_on_two_queues_match_a_model,
    a_range_is_reused_only_once_the_gpu_is_done_with_it,
    a_moved_texture_keeps_its_name_and_the_state_of_each_mip,
    an_abandoned_or_failed_defragmentation_loses_nothing,
    buffers_for_acceleration_structures_never_move,
    a_full_pool_refuses_and_then_works_and_defragments,
    a_pool_stays_within_the_budget_and_reports_it,
    small_buffers_are_packed_tightly_and_the_picture_shows_the_gaps,
];

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;

/// A resource in COMMON, and the seed of the bytes that it should hold.
struct Filled {
    handle: MovableResource,
    seed: u64,
}

fn square(side: u32) -> ResourceDesc {
    ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, side, side)
}

fn contents(desc: &ResourceDesc, seed: u64) -> Vec<u8> {
    let texel = if desc.is_buffer() { 1 } else { 4 };
    pattern(seed, (texel * desc.width * u64::from(desc.height)) as usize)
}

fn fill(
    uploader: &mut Uploader<&CommandQueue>,
    handle: MovableResource,
    seed: u64,
) -> Result<Filled> {
    let resource = handle.resource();
    let bytes = contents(resource.desc(), seed);
    match resource.desc().is_buffer() {
        true => uploader.upload_buffer(&resource, 0, &bytes)?,
        false => uploader.upload_texture(&resource, S::COMMON, &bytes)?,
    }
    Ok(Filled { handle, seed })
}

fn check(queue: &CommandQueue, resource: &Resource, seed: u64) -> Result<()> {
    let found = match resource.desc().is_buffer() {
        true => queue.read_buffer(resource, 0, resource.desc().width)?,
        false => queue.read_texture(resource, S::COMMON)?,
    };
    assert!(found == contents(resource.desc(), seed), "{resource:?} has lost its contents");
    Ok(())
}

fn check_all(queue: &CommandQueue, all: &[Filled]) -> Result<()> {
    all.iter().try_for_each(|it| check(queue, &it.handle.resource(), it.seed))
}

/// Creates `count` resources, and fills and keeps one in `step`.
fn keep_some(
    gpu: &Gpu,
    pool: &ResourcePool,
    desc: ResourceDesc,
    (count, step): (usize, usize),
) -> Result<Vec<Filled>> {
    let all = (0..count).map(|_| pool.create_movable_resource(&desc, S::COMMON));
    let kept = all.collect::<Result<Vec<_>, _>>()?.into_iter().step_by(step);
    let mut uploader = Uploader::new(&gpu.queue);
    let kept = kept.zip(0..).map(|(handle, seed)| fill(&mut uploader, handle, seed)).collect();
    uploader.finish()?;
    kept
}

/// Runs steps until there are none, and returns how many resources each moved.
fn defragment(gpu: &Gpu, pool: &ResourcePool, budget: u64) -> Result<Vec<usize>> {
    let (tracker, mut steps) = (StateTracker::new(&gpu.device), Vec::new());
    while let moved @ 1.. = pool.defragment(&gpu.queue, &tracker, budget)?.len() {
        steps.push(moved);
        assert!(steps.len() < 1000, "defragmentation does not end");
        gpu.queue.wait_idle()?;
    }
    Ok(steps)
}

fn one_in_twenty_textures_end_up_in_at_most_twice_their_size(gpu: &Gpu) -> Result<()> {
    let held_by_device = || {
        gpu.device.trim_memory();
        gpu.device.memory_statistics().held
    };
    let (pool, at_first) = (ResourcePool::new(&gpu.device, HeapType::Default), held_by_device());
    let kept = keep_some(gpu, &pool, square(256), (1000, 20))?;
    let before = pool.statistics();
    assert!(before.resources == 50 && before.held > 10 * before.used, "{before}");

    let steps = defragment(gpu, &pool, 2 * MIB)?;
    let (after, by_device) = (pool.statistics(), held_by_device() - at_first);
    println!("{before}; after the steps {steps:?}, {after}; the device holds {by_device} bytes");
    assert!(steps.iter().all(|&moved| moved as u64 * before.used / 50 <= 2 * MIB));
    assert!(steps.iter().sum::<usize>() <= 50, "a texture moved twice");
    assert_eq!((after.resources, after.used), (50, before.used));
    assert!(after.held.max(by_device) <= 2 * after.used);
    check_all(&gpu.queue, &kept)
}

/// In each round one queue creates and moves resources. The other is held back, and copies from
/// resources that are dropped at once, so a range that is reused too early shows in its copies.
fn churn_and_defragmentation_on_two_queues_match_a_model(gpu: &Gpu) -> Result<()> {
    let (device, mut rng) = (&gpu.device, fastrand::Rng::with_seed(20));
    let copy = device.create_command_queue(CommandListType::Copy);
    let (pool, tracker) = (ResourcePool::new(device, HeapType::Default), StateTracker::new(device));
    let (gate, mut model, mut moves) = (device.create_fence(0), Vec::<Filled>::new(), 0);
    for round in 1..=12 {
        let (busy, held_back) = if rng.bool() { (&gpu.queue, &copy) } else { (&copy, &gpu.queue) };
        held_back.wait(&gate, round)?;
        let mut late_copies = Vec::new();
        for _ in 0..model.len().min(4) {
            let Filled { handle, seed } = model.swap_remove(rng.usize(..model.len()));
            let source = handle.resource();
            let late = gpu.committed(source.desc(), S::COMMON)?;
            gpu.submit_on(held_back, |list| {
                list.copy_resource(&late, &source);
                if !late.desc().is_buffer() {
                    list.transition(&late, S::COPY_DEST, S::COMMON);
                }
            })?;
            late_copies.push((late, seed));
        }

        // The population swells and shrinks in turn.
        let (mut uploader, swells) = (Uploader::new(busy), round % 4 == 1);
        model.retain(|_| round % 4 != 2 || rng.u8(..5) == 0);
        for _ in 0..if swells { 120 } else { 6 } {
            let desc = match rng.u8(..4) {
                0 => ResourceDesc::buffer(rng.u64(1..20 * KIB)),
                1 => ResourceDesc::buffer(rng.u64(32 * KIB..512 * KIB)),
                2 => square(rng.u32(100..350)),
                _ => square(rng.u32(200..350)).with_flags(ResourceFlags::ALLOW_RENDER_TARGET),
            };
            let handle = pool.create_movable_resource(&desc, S::COMMON)?;
            model.push(fill(&mut uploader, handle, rng.u64(..))?);
        }
        uploader.submit()?;
        for _ in 0..rng.usize(1..4) {
            moves += pool.defragment(busy, &tracker, rng.u64(1..MIB))?.len();
        }
        if rng.u8(..5) == 0 {
            pool.cancel_defragmentation();
        }

        busy.wait_idle()?;
        gate.signal(round)?;
        held_back.wait_idle()?;
        late_copies.iter().try_for_each(|(late, seed)| check(busy, late, *seed))?;
        if round % 4 == 0 {
            check_all(busy, &model)?;
        }
        drop((uploader, late_copies));
        device.wait_idle()?;
        let size = |it: &Filled| device.allocation_info(it.handle.resource().desc());
        let sizes = model.iter().map(|it| Ok(size(it)?.size_in_bytes));
        let statistics = pool.statistics();
        assert_eq!(statistics.resources, model.len());
        assert_eq!(statistics.used, sizes.sum::<Result<u64>>()?);
    }
    assert!(moves > 10, "only {moves} resources moved");
    drop(model);
    device.wait_idle()?;
    pool.trim();
    assert_eq!(pool.statistics().held, 0);
    Ok(())
}

fn a_range_is_reused_only_once_the_gpu_is_done_with_it(gpu: &Gpu) -> Result<()> {
    let pool = ResourcePool::new(&gpu.device, HeapType::Upload);
    let create = || pool.create_resource(&ResourceDesc::buffer(5), S::GENERIC_READ);
    let offset = |buffer: &Resource| buffer.placement().map(|(_, offset)| offset);
    let (first, readback, gate) = (create()?, gpu.readback(5)?, gpu.device.create_fence(0));
    first.write(0, b"first")?;
    let place = offset(&first);

    gpu.queue.wait(&gate, 1)?;
    gpu.submit(|list| list.copy_resource(&readback, &first))?;
    drop(first);
    let second = create()?;
    second.write(0, b"later")?;
    gate.signal(1)?;
    assert_eq!(gpu.read_buffer(&readback)?, b"first");

    assert_eq!(pool.statistics().resources, 1);
    assert_eq!(offset(&create()?), place);
    Ok(())
}

fn a_moved_texture_keeps_its_name_and_the_state_of_each_mip(gpu: &Gpu) -> Result<()> {
    let device = &gpu.device;
    let (pool, tracker) = (ResourcePool::new(device, HeapType::Default), StateTracker::new(device));
    let states = [S::PIXEL_SHADER_RESOURCE, S::COPY_DEST];
    let all =
        (0..80).map(|_| pool.create_movable_resource(&square(256).with_mips(2), S::COPY_DEST));
    let handle = all.collect::<Result<Vec<_>, _>>()?.swap_remove(79);
    let mips = [pattern(0, 256 << 10), pattern(1, 64 << 10)];
    handle.resource().set_name("bricks");
    gpu.queue.upload_texture(&handle.resource(), S::COPY_DEST, &mips.concat())?;
    let mut list = TrackedList::new(gpu.device.create_closed_command_list(CommandListType::Direct));
    list.reset(&device.create_command_allocator(CommandListType::Direct))?;
    list.require(&handle.resource(), ALL_SUBRESOURCES, states[0]);
    list.require(&handle.resource(), 1, states[1]);
    list.close()?;
    tracker.execute(&gpu.queue, &[&list])?;
    gpu.queue.wait_idle()?;

    let old = handle.resource();
    assert!(pool.defragment(&gpu.queue, &tracker, u64::MAX)?.contains(&handle));
    let new = handle.resource();
    assert!(new != old && new.name() == "bricks");
    for (mip, (state, bytes)) in (0..).zip(states.into_iter().zip(mips)) {
        assert_eq!(tracker.state(&new, mip)?, state);
        assert!(gpu.queue.read_subresource(&new, mip, state)? == bytes);
    }
    Ok(())
}

fn an_abandoned_or_failed_defragmentation_loses_nothing(gpu: &Gpu) -> Result<()> {
    let device = &gpu.device;
    let (pool, tracker) = (ResourcePool::new(device, HeapType::Default), StateTracker::new(device));
    let kept = keep_some(gpu, &pool, square(256), (200, 10))?;
    let is_draining = || pool.statistics().heaps.iter().any(|heap| heap.is_draining);
    let resources = || Vec::from_iter(kept.iter().map(|it| it.handle.resource()));

    assert!(pool.defragment(&gpu.queue, &tracker, 0)?.is_empty());
    assert_eq!(pool.defragment(&gpu.queue, &tracker, 1)?.len(), 1);
    assert!(is_draining());
    check_all(&gpu.queue, &kept)?;
    pool.cancel_defragmentation();
    assert!(!is_draining());

    // A COPY queue cannot take over a texture that is not in COMMON.
    let (before, misled) = (resources(), StateTracker::new(device));
    for resource in &before {
        misled.assume(resource, ALL_SUBRESOURCES, S::PIXEL_SHADER_RESOURCE)?;
    }
    let copy = device.create_command_queue(CommandListType::Copy);
    assert!(pool.defragment(&copy, &misled, MIB).is_err());
    assert!(!is_draining() && resources() == before);
    assert_eq!(pool.statistics().resources, kept.len());

    drop(before);
    assert!(!defragment(gpu, &pool, MIB)?.is_empty());
    drop(pool);
    check_all(&gpu.queue, &kept)
}

fn buffers_for_acceleration_structures_never_move(gpu: &Gpu) -> Result<()> {
    let plain = ResourceDesc::buffer(MIB).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    let for_structures = plain.with_flags(ResourceFlags::RAYTRACING_ACCELERATION_STRUCTURE);
    for (desc, stays) in [(plain, false), (for_structures, true)] {
        let pool = ResourcePool::new(&gpu.device, HeapType::Default);
        let all = (0..40).map(|_| pool.create_movable_resource(&desc, S::COMMON));
        let _kept = Vec::from_iter(all.collect::<Result<Vec<_>, _>>()?.into_iter().step_by(5));
        assert_eq!(defragment(gpu, &pool, 64 * MIB)?.is_empty(), stays);
    }
    Ok(())
}

fn a_full_pool_refuses_and_then_works_and_defragments(gpu: &Gpu) -> Result<()> {
    let limit = 40 * MIB;
    let pool = ResourcePool::new(&gpu.device, PoolDesc::new(HeapType::Default).with_limit(limit));
    let create = |size| pool.create_movable_resource(&ResourceDesc::buffer(size), S::COMMON);
    let is_full = |size| matches!(create(size), Err(Error::Memory(MemoryError::PoolFull { held, .. })) if held <= limit);
    assert!(is_full(limit + 1));
    assert!(matches!(create(0), Err(Error::Douze(douze::Error::Desc(_)))));

    // Every heap that the limit allows is a fifth full, so moves have no new heap to go to.
    let kept = keep_some(gpu, &pool, ResourceDesc::buffer(MIB), (40, 5))?;
    assert!(pool.statistics().held == limit && is_full(20 * MIB));
    defragment(gpu, &pool, 2 * MIB)?;
    let large = create(20 * MIB)?;
    assert!(is_full(20 * MIB));
    drop(large);
    create(20 * MIB)?;
    check_all(&gpu.queue, &kept)
}

fn a_pool_stays_within_the_budget_and_reports_it(gpu: &Gpu) -> Result<()> {
    let pool = ResourcePool::new(&gpu.device, HeapType::Default);
    let (sender, reports) = mpsc::channel();
    let watch = pool.watch_budget(move |memory| _ = sender.send(memory))?;
    let memory = reports.recv()?;
    drop(watch);
    assert!(memory.budget > 0);

    // The budget moves with other processes, but does not double.
    let huge = ResourceDesc::buffer(2 * memory.budget);
    require!(huge.width <= gpu.device.profile().max_buffer_size(), "addresses beyond the budget");
    let refused = pool.create_resource(&huge, S::COMMON);
    assert!(matches!(refused, Err(Error::Memory(MemoryError::OverBudget { .. }))), "{refused:?}");
    assert_eq!(pool.statistics().held, 0);
    pool.create_resource(&square(64), S::COMMON)?;
    Ok(())
}

fn small_buffers_are_packed_tightly_and_the_picture_shows_the_gaps(gpu: &Gpu) -> Result<()> {
    let pool = ResourcePool::new(&gpu.device, HeapType::Default);
    let all = (0..300).map(|_| pool.create_resource(&ResourceDesc::buffer(200), S::COMMON));
    let mut all = all.collect::<Result<Vec<_>, _>>()?;
    assert_eq!(all[299].placement().map(|(_, offset)| offset), Some(299 * 256));

    all.drain(100..200);
    let picture = pool.to_svg();
    for expected in ["200 resources use 50 KiB of 1 MiB", "25 KiB at 0 B", "25 KiB at 50 KiB"] {
        assert!(picture.contains(expected), "{picture}");
    }
    Ok(())
}
