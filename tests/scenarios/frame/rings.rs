//! The upload ring and the descriptor allocator of `douze-frame`.

use douze::{DescriptorHeapDesc, DescriptorHeapType, Format, ShaderResourceViewDesc};
use douze_frame::{DescriptorAllocator, Error, MemoryError, UploadRing};
use douze_tests::{Gpu, Result, pattern, scenarios};

scenarios![
    a_ring_never_overwrites_a_frame_in_flight,
    a_full_ring_refuses_and_then_works,
    visible_descriptors_are_reused_only_after_their_frame,
    other_descriptors_are_reused_at_once_and_stay_within_their_run,
];

/// The GPU runs each frame only when the ring has no room for a later one.
fn a_ring_never_overwrites_a_frame_in_flight(gpu: &Gpu) -> Result<()> {
    let (ring, mut rng) = (UploadRing::new(&gpu.device, 8192)?, fastrand::Rng::with_seed(4));
    let [gate, done] = [0; 2].map(|value| gpu.device.create_fence(value));
    let (readback, mut expected, mut released) = (gpu.readback(1 << 17)?, Vec::new(), 0);
    for frame in 1..=40 {
        gpu.queue.wait(&gate, frame)?;
        for _ in 0..rng.usize(..3) {
            let bytes = pattern(rng.u64(..), rng.usize(1..1500));
            let slice = loop {
                match ring.push_slice(&bytes) {
                    Err(error) if error.is_out_of_memory() => released += 1,
                    pushed => break pushed?,
                }
                assert!(released < frame, "an empty ring has no room");
                gate.signal(released)?;
                done.wait(released)?;
            };
            let (to, from) = (expected.len() as u64, slice.offset);
            assert_eq!(from % 256, 0);
            gpu.submit(|list| {
                list.copy_buffer_region(&readback, to, slice.buffer, from, slice.size)
            })?;
            expected.extend(bytes);
        }
        gpu.queue.signal(&done, frame)?;
        ring.end_frame(&done, frame);
    }
    gate.signal(40)?;
    assert!(released > 20 && gpu.read_buffer(&readback)?[..expected.len()] == expected);
    Ok(())
}

fn a_full_ring_refuses_and_then_works(gpu: &Gpu) -> Result<()> {
    let (ring, fence) = (UploadRing::new(&gpu.device, 1000)?, gpu.device.create_fence(0));
    let refusal = |size, alignment| match ring.allocate(size, alignment) {
        Err(Error::Memory(error)) => Some(error),
        _ => None,
    };
    assert_eq!(refusal(4, 3), Some(MemoryError::Alignment { alignment: 3 }));
    assert!(matches!(refusal(u64::MAX, 1 << 63), Some(MemoryError::RingFull { used: 0, .. })));
    assert_eq!(ring.allocate(600, 4)?.offset, 0);
    ring.end_frame(&fence, 1);
    let full = MemoryError::RingFull { size: 1024, used: 600, capacity: 1024, frames: 1 };
    assert_eq!(refusal(1024, 4), Some(full));
    fence.signal(1)?;
    assert_eq!(ring.allocate(1024, 512)?.offset, 0);
    Ok(())
}

fn visible_descriptors_are_reused_only_after_their_frame(gpu: &Gpu) -> Result<()> {
    let desc = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 8).shader_visible();
    let (views, fence) =
        (DescriptorAllocator::new(&gpu.device, &desc)?, gpu.device.create_fence(0));
    let is_full = |count| {
        matches!(views.allocate(count), Err(Error::Memory(MemoryError::DescriptorsFull { .. })))
    };
    let (first, second) = (views.allocate(5)?, views.allocate(3)?);
    assert_eq!((second.heap_index(1), second.gpu(1)), (6, views.heap().gpu(6)));
    drop(first);
    assert!(is_full(1) && is_full(u32::MAX));
    views.end_frame(&fence, 1);
    assert!(is_full(1));
    fence.signal(1)?;
    assert_eq!(views.allocate(5)?.heap_index(0), 0);
    Ok(())
}

fn other_descriptors_are_reused_at_once_and_stay_within_their_run(gpu: &Gpu) -> Result<()> {
    let desc = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 100);
    let views = DescriptorAllocator::new(&gpu.device, &desc)?;
    let mut all = (0..100).map(|_| views.allocate(1)).collect::<Result<Vec<_>, _>>()?;
    all.remove(42);
    let run = views.allocate(1)?;
    assert_eq!(run.heap_index(0), 42);

    let null = ShaderResourceViewDesc::texture_2d(Format::R8Unorm);
    gpu.device.create_shader_resource_view(None, Some(&null), run.cpu(0))?;
    assert!(gpu.device.create_shader_resource_view(None, Some(&null), run.cpu(1)).is_err());
    Ok(())
}
