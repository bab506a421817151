//! Submissions that follow each other so closely that they reach Vulkan together.

use douze::{CommandList, CommandListType as Type, Resource, ResourceStates};
use douze_tests::{Gpu, Result, scenarios, word_bytes};

scenarios![
    a_burst_runs_in_order_for_a_program_that_only_polls,
    another_queue_can_wait_for_the_end_of_a_burst,
];

/// Submits lists that each pass a word on to the next buffer, and gives the last buffer.
fn relay(gpu: &Gpu) -> Result<Resource> {
    let (mut last, mut lists) = (gpu.upload(&word_bytes(&[12]))?, Vec::<CommandList>::new());
    for _ in 0..200 {
        let next = gpu.committed(&last.get_desc(), ResourceStates::COMMON)?;
        lists.push(gpu.record(Type::Direct, |list| list.copy_resource(&next, &last))?);
        last = next;
    }
    lists.iter().try_for_each(|list| gpu.queue.execute_command_lists(&[list]))?;
    Ok(last)
}

fn a_burst_runs_in_order_for_a_program_that_only_polls(gpu: &Gpu) -> Result<()> {
    let (last, fence) = (relay(gpu)?, gpu.device.create_fence(0));
    gpu.queue.signal(&fence, 1)?;
    while fence.get_completed_value() < 1 {
        std::thread::yield_now();
    }
    assert_eq!(gpu.read_words(&last)?, [12]);
    Ok(())
}

fn another_queue_can_wait_for_the_end_of_a_burst(gpu: &Gpu) -> Result<()> {
    let (queue, fence) = (gpu.device.create_command_queue(Type::Copy), gpu.device.create_fence(0));
    let (readback, last) = (gpu.readback(4)?, relay(gpu)?);
    gpu.queue.signal(&fence, 1)?;
    queue.wait(&fence, 1)?;
    gpu.submit_on(&queue, |list| list.copy_resource(&readback, &last))?;
    queue.wait_idle()?;
    assert_eq!(readback.read_to_vec()?, word_bytes(&[12]));
    Ok(())
}
