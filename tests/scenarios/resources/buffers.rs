//! Buffers: creation, the CPU's access and copies.

use douze::{
    CommandListType, Error, HeapCategory, ResourceDesc, ResourceStates as States, UsageError,
};
use douze_tests::{Gpu, Result, assert_error, pattern, scenarios};

scenarios![
    bytes_travel_from_upload_through_video_memory_to_readback,
    a_new_buffer_is_zeros_where_an_old_one_had_data,
    the_later_of_two_overlapping_copies_wins,
    thousands_of_disjoint_copies_need_no_barrier_between_them,
    a_copy_out_of_bounds_or_onto_itself_is_diagnosed,
    overlapping_placed_buffers_share_their_bytes,
];

fn bytes_travel_from_upload_through_video_memory_to_readback(gpu: &Gpu) -> Result<()> {
    let bytes = pattern(1, 1001);
    let (upload, buffer, readback) = (gpu.upload(&bytes)?, gpu.buffer(1001)?, gpu.readback(1001)?);
    gpu.run(|list| {
        list.copy_buffer_region(&buffer, 0, &upload, 0, 1001);
        list.transition(&buffer, States::COPY_DEST, States::COPY_SOURCE);
        list.copy_buffer_region(&readback, 0, &buffer, 0, 1001);
    })?;
    // The CPU sees them with no barrier of the caller's.
    assert_eq!(readback.read_to_vec()?, bytes);
    Ok(())
}

fn a_new_buffer_is_zeros_where_an_old_one_had_data(gpu: &Gpu) -> Result<()> {
    for size in [1, 255, 70_001] {
        let upload = gpu.upload(&vec![0xAB; size as usize])?;
        let (old, old_readback) = (gpu.buffer(size)?, gpu.readback(size)?);
        gpu.run(|list| {
            list.copy_buffer_region(&old, 0, &upload, 0, size);
            list.copy_buffer_region(&old_readback, 0, &upload, 0, size);
        })?;
        drop((old, old_readback));
        let zeros = vec![0; size as usize];
        assert_eq!(gpu.readback(size)?.read_to_vec()?, zeros);
        assert_eq!(gpu.read_buffer(&gpu.buffer(size)?)?, zeros);
    }
    Ok(())
}

fn the_later_of_two_overlapping_copies_wins(gpu: &Gpu) -> Result<()> {
    let bytes = pattern(2, 1 << 20);
    let (upload, buffer) = (gpu.upload(&bytes)?, gpu.buffer(1 << 20)?);
    let first = gpu.record(CommandListType::Direct, |list| {
        list.copy_buffer_region(&buffer, 0, &upload, 0, 1 << 20);
        list.copy_buffer_region(&buffer, 1000, &upload, 0, 16);
    })?;
    let second = gpu.record(CommandListType::Direct, |list| {
        list.copy_buffer_region(&buffer, 1008, &upload, 64, 16);
    })?;
    gpu.queue.execute_command_lists(&[&first, &second])?;

    let mut expected = bytes.clone();
    expected[1000..1016].copy_from_slice(&bytes[..16]);
    expected[1008..1024].copy_from_slice(&bytes[64..80]);
    assert!(gpu.read_buffer(&buffer)? == expected);
    Ok(())
}

fn thousands_of_disjoint_copies_need_no_barrier_between_them(gpu: &Gpu) -> Result<()> {
    let bytes = pattern(3, 8000);
    let (upload, buffer) = (gpu.upload(&bytes)?, gpu.buffer(8000)?);
    let mut offsets: Vec<u64> = (0..8000).step_by(2).collect();
    fastrand::Rng::with_seed(3).shuffle(&mut offsets);
    let list = gpu.record(CommandListType::Direct, |list| {
        // Whole words would become one dispatch, which has a barrier before it.
        offsets.iter().for_each(|&at| list.copy_buffer_region(&buffer, at, &upload, at, 2));
        assert_eq!(list.emitted_barriers(), []);
    })?;
    gpu.queue.execute_command_lists(&[&list])?;
    assert!(gpu.read_buffer(&buffer)? == bytes);
    Ok(())
}

fn a_copy_out_of_bounds_or_onto_itself_is_diagnosed(gpu: &Gpu) -> Result<()> {
    let (a, b) = (gpu.buffer(64)?, gpu.buffer(64)?);
    for (to, from, size) in [(0, 0, 65), (1, 0, 64), (0, 65, 0), (u64::MAX, 0, 2), (2, 2, u64::MAX)]
    {
        let result = gpu.submit(|list| list.copy_buffer_region(&a, to, &b, from, size));
        assert_error!(result, Error::Usage(UsageError::OutOfBounds { buffer_size: 64, .. }));
    }
    let result = gpu.submit(|list| list.copy_buffer_region(&a, 0, &a, 4, 8));
    assert_error!(result, Error::Usage(UsageError::CopyOverlapsItself { .. }));
    let Err(Error::Recorded { location, .. }) = result else { panic!("the error has no place") };
    assert_eq!(location.file(), file!());
    Ok(())
}

fn overlapping_placed_buffers_share_their_bytes(gpu: &Gpu) -> Result<()> {
    let heap = gpu.heap(128 << 10, HeapCategory::Buffers)?;
    let place = |at, size| {
        gpu.device.create_placed_resource(&heap, at, &ResourceDesc::buffer(size), States::COMMON)
    };
    let (whole, half) = (place(0, 128 << 10)?, place(64 << 10, 64 << 10)?);
    let bytes = pattern(4, 128 << 10);
    let upload = gpu.upload(&bytes)?;
    gpu.submit(|list| list.copy_buffer_region(&whole, 0, &upload, 0, 128 << 10))?;
    assert!(gpu.read_buffer(&half)? == bytes[64 << 10..]);

    let result = gpu.submit(|list| list.copy_buffer_region(&half, 0, &whole, (64 << 10) - 4, 8));
    assert_error!(result, Error::Usage(UsageError::CopyOverlapsItself { .. }));
    Ok(())
}
