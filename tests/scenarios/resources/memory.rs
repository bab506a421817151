//! Committed memory: zeroing, neighbours, limits, budget and residency.

use douze::{
    Capabilities, Error, Format, HeapCategory, HeapFlags, HeapType, MemorySegmentGroup as Group,
    ResidencyPriority, ResourceDesc, ResourceFlags, ResourceStates as States, UsageError,
};
use douze_tests::{Gpu, Result, assert_error, pattern, require, scenarios};

scenarios![
    a_new_texture_is_zeros_where_an_old_one_had_texels,
    a_texture_created_between_recording_and_release_is_zeroed_first,
    small_textures_and_buffers_leave_their_neighbours_alone,
    small_mapped_neighbours_keep_their_bytes,
    more_resources_than_the_device_has_allocations,
    upload_buffers_leave_video_memory_free,
    full_video_memory_overflows_into_system_memory,
    running_out_of_memory_leaves_the_device_working,
    memory_stays_near_what_is_live_and_returns,
    threads_create_and_drop_at_once,
    buffers_deep_in_large_blocks_never_overlap,
    gpu_addresses_are_distinct_and_follow_placement,
    evicted_memory_keeps_its_contents,
];

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;

fn a_new_texture_is_zeros_where_an_old_one_had_texels(gpu: &Gpu) -> Result<()> {
    let texture = ResourceDesc::texture_2d;
    let descs = [
        texture(Format::R8G8B8A8Unorm, 37, 21).with_mips(0).with_array_size(3),
        texture(Format::R16G16Float, 64, 64).with_flags(ResourceFlags::ALLOW_RENDER_TARGET),
        texture(Format::D16Unorm, 50, 9).with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL),
        // Wider and taller than one copy from the buffer of zeros.
        texture(Format::Bc7Unorm, 4096, 260).with_mips(0),
        ResourceDesc::texture_3d(Format::Bc1Unorm, 8, 8, 5).with_mips(0),
        ResourceDesc::texture_1d(Format::R32Uint, 99).with_array_size(2),
    ];
    for desc in &descs {
        for _ in 0..2 {
            let texture = gpu.committed(desc, States::COMMON)?;
            let found = gpu.queue.read_texture(&texture, States::COMMON)?;
            assert!(found.iter().all(|&byte| byte == 0), "{:?} is not zeros", desc.format);
            gpu.queue.upload_texture(&texture, States::COMMON, &vec![0x3C; found.len()])?;
        }
    }
    Ok(())
}

fn a_texture_created_between_recording_and_release_is_zeroed_first(gpu: &Gpu) -> Result<()> {
    let (copy, gate) =
        (gpu.device.create_command_queue(douze::CommandListType::Copy), gpu.device.create_fence(0));
    gpu.queue.wait(&gate, 1)?;
    gpu.submit(|_| {})?;
    // The batch that zeroes this must neither wait behind the parked queue nor erase the upload.
    let texture =
        gpu.committed(&ResourceDesc::texture_2d(Format::R8Uint, 512, 512), States::COMMON)?;
    drop(gpu.committed(&texture.get_desc(), States::COMMON)?);
    let texels = pattern(1, 512 * 512);
    copy.upload_texture(&texture, States::COMMON, &texels)?;
    gate.signal(1)?;
    assert!(gpu.queue.read_texture(&texture, States::COMMON)? == texels);
    Ok(())
}

fn small_textures_and_buffers_leave_their_neighbours_alone(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 4, 4);
    let pairs = (0..8).map(|_| Ok((gpu.committed(&desc, States::COMMON)?, gpu.buffer(63)?)));
    let pairs: Vec<_> = pairs.collect::<Result<_>>()?;
    for (seed, (texture, buffer)) in (0..).zip(&pairs) {
        gpu.queue.upload_texture(texture, States::COMMON, &pattern(seed, 64))?;
        gpu.queue.upload_buffer(buffer, 0, &pattern(!seed, 63))?;
    }
    for (seed, (texture, buffer)) in (0..).zip(&pairs) {
        assert_eq!(gpu.queue.read_texture(texture, States::COMMON)?, pattern(seed, 64));
        assert_eq!(gpu.read_buffer(buffer)?, pattern(!seed, 63));
    }
    Ok(())
}

fn small_mapped_neighbours_keep_their_bytes(gpu: &Gpu) -> Result<()> {
    let (upload, hole, written) = (gpu.upload(b"gpu")?, gpu.readback(3)?, gpu.readback(3)?);
    let address = written.map()?;
    drop(hole);
    gpu.submit(|list| list.copy_buffer_region(&written, 0, &upload, 0, 3))?;
    let neighbours = [gpu.readback(3)?, gpu.readback(3)?];
    neighbours[0].write(0, b"cpu")?;
    gpu.queue.wait_idle()?;
    // SAFETY: the buffer is alive, has three bytes, and its copy is over.
    assert_eq!(&unsafe { address.cast::<[u8; 3]>().read() }, b"gpu");
    assert_eq!([neighbours[0].read_to_vec()?, neighbours[1].read_to_vec()?], [b"cpu", &[0; 3]]);
    Ok(())
}

fn more_resources_than_the_device_has_allocations(gpu: &Gpu) -> Result<()> {
    let texture = ResourceDesc::texture_2d(Format::R8Unorm, 4, 4);
    let desc =
        |index: u32| if index.is_multiple_of(8) { texture } else { ResourceDesc::buffer(1000) };
    let all = (0..4200).map(|index| gpu.committed(&desc(index), States::COMMON));
    let all: Vec<_> = all.collect::<Result<_, _>>()?;
    assert!(gpu.device.memory_statistics().blocks < 32);
    assert_eq!(gpu.read_buffer(&all[4199])?, [0; 1000]);
    Ok(())
}

/// Cuts every memory heap down to 64 MiB.
fn small_card(capabilities: &mut Capabilities) {
    capabilities.memory.heaps.iter_mut().for_each(|heap| heap.size = 64 * MIB);
}

fn has_system_memory(gpu: &Gpu) -> bool {
    !gpu.device.profile().uma
}

fn upload_buffers_leave_video_memory_free(gpu: &Gpu) -> Result<()> {
    require!(has_system_memory(gpu), "memory that is not video memory");
    let bytes = pattern(2, 20 * MIB as usize);
    let uploads: Vec<_> = (0..15).map(|_| gpu.upload(&bytes)).collect::<Result<_, _>>()?;
    assert_eq!(gpu.device.query_video_memory_info(Group::Local).held, 0);
    assert!(gpu.device.query_video_memory_info(Group::NonLocal).held >= 300 * MIB);
    let mut tail = [0; 64];
    uploads[14].read(20 * MIB - 64, &mut tail)?;
    assert!(bytes.ends_with(&tail));
    Ok(())
}

fn full_video_memory_overflows_into_system_memory(gpu: &Gpu) -> Result<()> {
    require!(has_system_memory(gpu), "memory that is not video memory");
    let gpu = gpu.narrowed(small_card)?;
    let held = |group| gpu.device.query_video_memory_info(group).held;
    let (fast, slow) = (gpu.buffer(40 * MIB)?, gpu.buffer(40 * MIB)?);
    assert_eq!([held(Group::Local), held(Group::NonLocal)], [40 * MIB; 2]);
    gpu.queue.upload_buffer(&slow, 39 * MIB, b"slow")?;
    assert_eq!(gpu.queue.read_buffer(&slow, 39 * MIB, 5)?, b"slow\0");
    drop((fast, slow));
    let _again = gpu.buffer(40 * MIB)?;
    assert_eq!(held(Group::Local), 40 * MIB);
    Ok(())
}

fn running_out_of_memory_leaves_the_device_working(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(small_card)?;
    assert!(gpu.device.query_video_memory_info(Group::Local).budget.is_multiple_of(64 * MIB));
    assert!(gpu.buffer(200 * MIB).is_err_and(|error| error.is_out_of_memory()));
    assert!(
        gpu.heap(200 * MIB, HeapCategory::Buffers).is_err_and(|error| error.is_out_of_memory())
    );
    let huge = ResourceDesc::texture_2d(Format::R32G32B32A32Float, 4096, 4096);
    assert!(gpu.committed(&huge, States::COMMON).is_err_and(|error| error.is_out_of_memory()));

    let mut buffers = Vec::new();
    let error = loop {
        match gpu.buffer(MIB) {
            Ok(buffer) => buffers.push(buffer),
            Err(error) => break error,
        }
    };
    assert!(error.is_out_of_memory(), "{error}");
    // Smaller blocks fill what the usual ones would leave.
    assert!(buffers.len() >= 59, "only {} MiB fit", buffers.len());
    // Memory that is dropped under running work is waited for.
    gpu.submit(|list| list.copy_buffer_region(&buffers[0], 0, &buffers[1], 0, MIB))?;
    drop(buffers);
    assert_eq!(gpu.queue.read_buffer(&gpu.buffer(40 * MIB)?, 7, 3)?, [0; 3]);
    Ok(())
}

fn memory_stays_near_what_is_live_and_returns(gpu: &Gpu) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(3);
    let create = |random: &mut fastrand::Rng| {
        let size = 256 << random.u32(..11) | random.u64(..256) << 8;
        let desc = ResourceDesc::buffer(size);
        gpu.device.create_committed_resource(
            HeapType::Default,
            HeapFlags::CREATE_NOT_ZEROED,
            &desc,
            States::COMMON,
        )
    };
    let mut live: Vec<_> = (0..2000).map(|_| create(&mut random)).collect::<Result<_, _>>()?;
    for _ in 0..10_000 {
        drop(live.swap_remove(random.usize(..live.len())));
        live.push(create(&mut random)?);
    }
    let statistics = gpu.device.memory_statistics();
    assert_eq!(statistics.used, live.iter().map(|buffer| buffer.desc().width).sum());
    let largest_block = (statistics.held / 2).next_power_of_two();
    assert!(statistics.held <= statistics.used * 115 / 100 + largest_block / 2, "{statistics:?}");

    live.clear();
    assert_eq!(gpu.device.memory_statistics().blocks, 1);
    gpu.device.trim_memory();
    assert_eq!(gpu.device.memory_statistics().held, 0);
    Ok(())
}

fn threads_create_and_drop_at_once(gpu: &Gpu) -> Result<()> {
    let work = |seed: u64| -> Result<()> {
        let queue = gpu.device.create_command_queue(douze::CommandListType::Copy);
        for round in 0..10 {
            let buffers = (0..20).map(|_| gpu.buffer(300)).collect::<Result<Vec<_>, _>>()?;
            let bytes = pattern(seed * 10 + round, 200);
            queue.upload_buffer(&buffers[7], 100, &bytes)?;
            assert_eq!(queue.read_buffer(&buffers[7], 0, 300)?, [&[0; 100][..], &bytes].concat());
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|seed| scope.spawn(move || work(seed)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("no panic"))
    })?;
    gpu.device.wait_idle()?;
    assert_eq!(gpu.device.memory_statistics().used, 0);
    Ok(())
}

fn buffers_deep_in_large_blocks_never_overlap(gpu: &Gpu) -> Result<()> {
    let (mut random, mut ranges) = (fastrand::Rng::with_seed(9), Vec::new());
    for _ in 0..200 {
        let size = (random.f64() * 24.5).exp2() as u64;
        let buffer = gpu.buffer(size)?;
        let start = buffer.get_gpu_virtual_address()?;
        ranges.push((start, start + size, buffer));
    }
    ranges.sort_by_key(|range| range.0);
    assert_eq!(ranges.windows(2).find(|pair| pair[0].1 > pair[1].0), None);
    Ok(())
}

fn gpu_addresses_are_distinct_and_follow_placement(gpu: &Gpu) -> Result<()> {
    let (a, b) = (gpu.buffer(1000)?, gpu.buffer(1000)?);
    let (first, second) = (a.get_gpu_virtual_address()?, b.get_gpu_virtual_address()?);
    assert!(first != 0 && first.abs_diff(second) >= 1000);
    let heap = gpu.heap(MIB, HeapCategory::Buffers)?;
    let place =
        |at| gpu.device.create_placed_resource(&heap, at, &ResourceDesc::buffer(4), States::COMMON);
    let (low, high) = (place(0)?, place(128 * KIB)?);
    assert!(high.get_gpu_virtual_address()?.abs_diff(low.get_gpu_virtual_address()?) >= 4);

    let lesser = gpu.narrowed(|c| c.features -= douze::Features::BUFFER_ADDRESS)?;
    let address = lesser.buffer(4)?.get_gpu_virtual_address();
    assert_error!(
        address,
        Error::Usage(UsageError::Unsupported { feature: "bufferDeviceAddress" })
    );
    Ok(())
}

fn evicted_memory_keeps_its_contents(gpu: &Gpu) -> Result<()> {
    let (device, buffer, heap) =
        (&gpu.device, gpu.buffer(32 * MIB)?, gpu.heap(MIB, HeapCategory::Buffers)?);
    let both = [(&buffer).into(), (&heap).into()];
    gpu.queue.upload_buffer(&buffer, MIB, b"kept")?;
    device.set_residency_priority(&both, ResidencyPriority::HIGH)?;
    device.make_resident(&both)?;
    device.evict(&both)?;
    assert_eq!(device.residency(both[0])?, Some(ResidencyPriority::HIGH));
    device.evict(&both)?;
    assert_eq!([device.residency(both[0])?, device.residency(both[1])?], [None; 2]);

    let placed =
        device.create_placed_resource(&heap, 0, &ResourceDesc::buffer(4), States::COMMON)?;
    assert_error!(
        device.make_resident(&[both[0], (&placed).into()]),
        Error::Usage(UsageError::NotPageable)
    );
    assert_eq!(device.residency(both[0])?, None);
    device.make_resident(&both)?;
    assert_eq!(gpu.queue.read_buffer(&buffer, MIB, 4)?, b"kept");
    Ok(())
}
