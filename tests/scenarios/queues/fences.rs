//! Fences and the order of queues.

use std::sync::mpsc;
use std::time::Duration;

use douze::{CommandListType as Type, Error, ResourceStates as States, UsageError};
use douze_tests::{Gpu, Result, assert_error, pattern, scenarios};

scenarios![
    a_queue_may_wait_before_another_is_asked_to_signal,
    a_queue_may_wait_for_the_cpu_on_another_thread,
    a_fence_goes_backwards_from_a_queue_and_from_the_cpu,
    a_queue_that_rewinds_a_fence_then_waits_for_the_old_value_blocks,
    a_value_that_a_queue_gave_and_took_back_does_not_release_its_own_wait,
    a_value_that_is_rewound_at_once_still_wakes_its_waiters,
    a_backlog_of_rewinds_applies_in_order_and_wakes_only_what_it_reaches,
    a_chain_of_parked_queues_runs_in_order,
    callbacks_run_for_gpu_signals_cpu_signals_and_past_values,
    a_later_call_sees_an_earlier_calls_writes_with_no_barrier,
    small_copies_in_separate_calls_keep_their_order,
    a_copy_before_a_marker_still_precedes_the_next_call,
    three_queues_hand_a_buffer_on_with_fences_alone,
    a_dropped_queue_still_runs_its_parked_work,
    a_queue_goes_on_when_the_fence_that_it_waits_for_is_gone,
    a_fence_of_another_device_is_refused,
];

/// Long enough for work that is wrongly let through to finish.
const A_MOMENT: Duration = Duration::from_millis(20);
/// Only a hang takes this long.
const FOR_EVER: Duration = Duration::from_secs(60);

fn a_queue_may_wait_before_another_is_asked_to_signal(gpu: &Gpu) -> Result<()> {
    let (upload, buffer, readback) = (gpu.upload(b"douze")?, gpu.buffer(5)?, gpu.readback(5)?);
    let (copy, fence) = (gpu.device.create_command_queue(Type::Copy), gpu.device.create_fence(0));
    gpu.queue.wait(&fence, 1)?;
    gpu.submit(|list| list.copy_buffer_region(&readback, 0, &buffer, 0, 5))?;
    gpu.submit_on(&copy, |list| list.copy_buffer_region(&buffer, 0, &upload, 0, 5))?;
    copy.signal(&fence, 1)?;
    assert_eq!(gpu.read_buffer(&readback)?, b"douze");
    Ok(())
}

fn a_queue_may_wait_for_the_cpu_on_another_thread(gpu: &Gpu) -> Result<()> {
    let (upload, readback) = (gpu.upload(b"early")?, gpu.readback(5)?);
    let (gate, done) = (gpu.device.create_fence(0), gpu.device.create_fence(0));
    gpu.queue.wait(&gate, 7)?;
    gpu.submit(|list| list.copy_buffer_region(&readback, 0, &upload, 0, 5))?;
    gpu.queue.signal(&done, 1)?;
    gate.signal(6)?;
    assert!(!done.wait_timeout(1, A_MOMENT)?);
    std::thread::scope(|scope| {
        let opener = scope.spawn(|| upload.write(0, b"later").and_then(|()| gate.signal(9)));
        assert!(done.wait_timeout(1, FOR_EVER)?);
        opener.join().expect("no panic")
    })?;
    assert_eq!(readback.read_to_vec()?, b"later");
    Ok(())
}

fn a_fence_goes_backwards_from_a_queue_and_from_the_cpu(gpu: &Gpu) -> Result<()> {
    let fence = gpu.device.create_fence(0);
    let from_queue = |value| gpu.queue.signal(&fence, value).and_then(|()| gpu.queue.wait_idle());
    let signals: [&dyn Fn(u64) -> douze::Result<()>; 2] =
        [&from_queue, &|value| fence.signal(value)];
    for signal in signals {
        signal(10)?;
        assert_eq!(fence.get_completed_value(), 10);
        signal(3)?;
        assert_eq!(fence.get_completed_value(), 3);
        assert!(!fence.wait_timeout(5, A_MOMENT)?);
        signal(u64::MAX)?;
        fence.wait(5)?;
    }
    Ok(())
}

fn a_queue_that_rewinds_a_fence_then_waits_for_the_old_value_blocks(gpu: &Gpu) -> Result<()> {
    let (fence, done) = (gpu.device.create_fence(10), gpu.device.create_fence(0));
    let (from, to) = (gpu.buffer(8 << 20)?, gpu.buffer(8 << 20)?);
    gpu.submit(|list| list.copy_buffer_region(&to, 0, &from, 0, 8 << 20))?;
    gpu.queue.signal(&fence, 3)?;
    gpu.queue.wait(&fence, 5)?;
    gpu.queue.signal(&done, 1)?;
    gpu.device.wait_idle()?;
    assert_eq!(done.get_completed_value(), 0);
    fence.signal(5)?;
    assert!(done.wait_timeout(1, FOR_EVER)?);
    Ok(())
}

fn a_value_that_a_queue_gave_and_took_back_does_not_release_its_own_wait(gpu: &Gpu) -> Result<()> {
    let (fence, done) = (gpu.device.create_fence(0), gpu.device.create_fence(0));
    // The copy keeps both signals pending until the wait has been made.
    let (source, destination) = (gpu.buffer(16 << 20)?, gpu.buffer(16 << 20)?);
    gpu.submit(|list| list.copy_resource(&destination, &source))?;
    gpu.queue.signal(&fence, 5)?;
    gpu.queue.signal(&fence, 0)?;
    gpu.queue.wait(&fence, 5)?;
    gpu.queue.signal(&done, 1)?;
    gpu.device.wait_idle()?;
    assert_eq!(fence.get_completed_value(), 0);
    assert!(!done.wait_timeout(1, A_MOMENT)?);
    fence.signal(5)?;
    Ok(done.wait(1)?)
}

fn a_value_that_is_rewound_at_once_still_wakes_its_waiters(gpu: &Gpu) -> Result<()> {
    let [gate, fence, done] = [0; 3].map(|value| gpu.device.create_fence(value));
    let (compute, (sender, called)) =
        (gpu.device.create_command_queue(Type::Compute), mpsc::channel());
    fence.on_completion(5, move || sender.send(()).expect("the test waits"))?;
    compute.wait(&fence, 5)?;
    compute.signal(&done, 1)?;
    gpu.queue.wait(&gate, 1)?;
    gpu.queue.signal(&fence, 5)?;
    gpu.queue.signal(&fence, 0)?;
    gate.signal(1)?;
    called.recv_timeout(FOR_EVER)?;
    assert!(done.wait_timeout(1, FOR_EVER)?);
    assert_eq!(fence.get_completed_value(), 0);
    Ok(())
}

fn a_backlog_of_rewinds_applies_in_order_and_wakes_only_what_it_reaches(gpu: &Gpu) -> Result<()> {
    let (fence, (sender, called)) = (gpu.device.create_fence(0), mpsc::channel());
    for value in [10, 9, 1, 5] {
        let sender = sender.clone();
        fence.on_completion(value, move || _ = sender.send(value))?;
    }
    let (from, to) = (gpu.buffer(4 << 20)?, gpu.buffer(4 << 20)?);
    gpu.submit(|list| list.copy_resource(&to, &from))?;
    for value in [6, 2, 9, 3, 0, 4, 1] {
        gpu.queue.signal(&fence, value)?;
    }
    gpu.queue.wait_idle()?;
    assert_eq!(fence.get_completed_value(), 1);
    let mut woken = (0..3).map(|_| called.recv_timeout(FOR_EVER)).collect::<Result<Vec<_>, _>>()?;
    woken.sort_unstable();
    assert_eq!(woken, [1, 5, 9]);
    assert!(called.recv_timeout(A_MOMENT).is_err());
    Ok(())
}

fn a_chain_of_parked_queues_runs_in_order(gpu: &Gpu) -> Result<()> {
    let queues =
        [Type::Copy, Type::Compute, Type::Direct].map(|kind| gpu.device.create_command_queue(kind));
    let buffers: Vec<_> = (0..30).map(|_| gpu.buffer(4)).collect::<Result<_, _>>()?;
    let (upload, fence) = (gpu.upload(b"link")?, gpu.device.create_fence(0));
    // Each link is queued before the one that it waits for, apart from those on its own queue.
    for (first, queue) in queues.iter().enumerate().rev() {
        for link in (first..buffers.len()).step_by(queues.len()) {
            let source = link.checked_sub(1).map_or(&upload, |previous| &buffers[previous]);
            queue.wait(&fence, link as u64 + 1)?;
            gpu.submit_on(queue, |list| list.copy_buffer_region(&buffers[link], 0, source, 0, 4))?;
            queue.signal(&fence, link as u64 + 2)?;
        }
    }
    fence.signal(1)?;
    gpu.queue.wait(&fence, 31)?;
    assert_eq!(gpu.read_buffer(&buffers[29])?, b"link");
    Ok(())
}

fn callbacks_run_for_gpu_signals_cpu_signals_and_past_values(gpu: &Gpu) -> Result<()> {
    let (fence, (sender, called)) = (gpu.device.create_fence(1), mpsc::channel());
    for value in 1..=4 {
        let (sender, same) = (sender.clone(), fence.clone());
        // A callback may use its own fence.
        fence.on_completion(value, move || {
            _ = sender.send((value, same.get_completed_value() >= value))
        })?;
    }
    assert_eq!(called.try_recv()?, (1, true));
    fence.signal(2)?;
    assert_eq!(called.recv_timeout(FOR_EVER)?, (2, true));

    let (from, to) = (gpu.buffer(4 << 20)?, gpu.buffer(4 << 20)?);
    gpu.submit(|list| list.copy_buffer_region(&to, 0, &from, 0, 4 << 20))?;
    gpu.queue.signal(&fence, 3)?;
    assert_eq!(called.recv_timeout(FOR_EVER)?, (3, true));
    assert!(called.recv_timeout(A_MOMENT).is_err());
    fence.signal(4)?;
    assert_eq!(called.recv_timeout(FOR_EVER)?, (4, true));
    // The sender goes with the last callback, and after it that callback's clone of the fence.
    drop(sender);
    assert_eq!(called.recv_timeout(FOR_EVER), Err(mpsc::RecvTimeoutError::Disconnected));
    Ok(())
}

fn a_later_call_sees_an_earlier_calls_writes_with_no_barrier(gpu: &Gpu) -> Result<()> {
    let (bytes, size) = (pattern(1, 4 << 20), 4 << 20);
    let (upload, a, b) = (gpu.upload(&bytes)?, gpu.buffer(size)?, gpu.buffer(size)?);
    gpu.submit(|list| list.copy_buffer_region(&a, 0, &upload, 0, size))?;
    gpu.submit(|list| list.copy_buffer_region(&b, 0, &a, 0, size))?;
    assert!(gpu.read_buffer(&b)? == bytes);
    Ok(())
}

fn small_copies_in_separate_calls_keep_their_order(gpu: &Gpu) -> Result<()> {
    let (mut random, gate) = (fastrand::Rng::with_seed(5), gpu.device.create_fence(0));
    let mut model = [pattern(1, 4096), pattern(2, 4096), pattern(3, 4096)];
    let buffers = [gpu.buffer(4096)?, gpu.buffer(4096)?, gpu.buffer(4096)?];
    for (buffer, bytes) in buffers.iter().zip(&model) {
        gpu.queue.upload_buffer(buffer, 0, bytes)?;
    }
    // Parked, the calls reach the GPU back to back. Most are disjoint, and some are not.
    gpu.queue.wait(&gate, 1)?;
    for _ in 0..300 {
        let (source, size) = (random.usize(..3), random.usize(1..64));
        let (destination, [from, to]) =
            ((source + random.usize(1..3)) % 3, [0; 2].map(|_| random.usize(..4000)));
        let bytes = model[source][from..][..size].to_vec();
        model[destination][to..][..size].copy_from_slice(&bytes);
        gpu.submit(|list| {
            list.copy_buffer_region(
                &buffers[destination],
                to as u64,
                &buffers[source],
                from as u64,
                size as u64,
            );
        })?;
    }
    gate.signal(1)?;
    for (buffer, bytes) in buffers.iter().zip(&model) {
        assert!(gpu.read_buffer(buffer)? == *bytes);
    }
    Ok(())
}

fn a_copy_before_a_marker_still_precedes_the_next_call(gpu: &Gpu) -> Result<()> {
    let (bytes, gate) = (pattern(1, 64), gpu.device.create_fence(0));
    let (upload, first, second) = (gpu.upload(&bytes)?, gpu.buffer(4096)?, gpu.buffer(64)?);
    gpu.queue.wait(&gate, 1)?;
    gpu.submit(|list| {
        list.copy_buffer_region(&first, 0, &upload, 0, 64);
        list.set_marker("the second half");
        list.copy_buffer_region(&first, 2048, &upload, 0, 64);
    })?;
    gpu.submit(|list| list.copy_buffer_region(&second, 0, &first, 0, 64))?;
    gate.signal(1)?;
    assert_eq!(gpu.read_buffer(&second)?, bytes);
    Ok(())
}

fn three_queues_hand_a_buffer_on_with_fences_alone(gpu: &Gpu) -> Result<()> {
    let (bytes, size) = (pattern(2, 2 << 20), 2 << 20);
    let [copy, compute] =
        [Type::Copy, Type::Compute].map(|kind| gpu.device.create_command_queue(kind));
    let (upload, buffer, fence) =
        (gpu.upload(&bytes)?, gpu.buffer(size)?, gpu.device.create_fence(0));
    gpu.submit_on(&copy, |list| list.copy_buffer_region(&buffer, 0, &upload, 0, size))?;
    copy.signal(&fence, 1)?;
    let readers = [(&compute, gpu.readback(size)?), (&gpu.queue, gpu.readback(size)?)];
    for (queue, readback) in &readers {
        queue.wait(&fence, 1)?;
        gpu.submit_on(queue, |list| {
            list.copy_buffer_region(readback, 0, &buffer, 0, size);
            list.transition(&buffer, States::COPY_SOURCE, States::NON_PIXEL_SHADER_RESOURCE);
        })?;
    }
    for (queue, readback) in &readers {
        queue.wait_idle()?;
        assert!(readback.read_to_vec()? == bytes);
    }
    Ok(())
}

fn a_dropped_queue_still_runs_its_parked_work(gpu: &Gpu) -> Result<()> {
    let (upload, readback, fence) =
        (gpu.upload(b"kept")?, gpu.readback(4)?, gpu.device.create_fence(0));
    let queue = gpu.device.create_command_queue(Type::Copy);
    queue.wait(&fence, 1)?;
    gpu.submit_on(&queue, |list| list.copy_buffer_region(&readback, 0, &upload, 0, 4))?;
    queue.signal(&fence, 2)?;
    drop(queue);
    fence.signal(1)?;
    fence.wait(2)?;
    assert_eq!(readback.read_to_vec()?, b"kept");
    Ok(())
}

fn a_queue_goes_on_when_the_fence_that_it_waits_for_is_gone(gpu: &Gpu) -> Result<()> {
    let (upload, readback, fence) =
        (gpu.upload(b"free")?, gpu.readback(4)?, gpu.device.create_fence(0));
    gpu.queue.wait(&fence, 1)?;
    gpu.queue.wait(&fence, 2)?;
    gpu.submit(|list| list.copy_buffer_region(&readback, 0, &upload, 0, 4))?;
    drop(fence);
    assert_eq!(gpu.read_buffer(&readback)?, b"free");
    Ok(())
}

fn a_fence_of_another_device_is_refused(gpu: &Gpu) -> Result<()> {
    let fence = gpu.another(|_| {})?.device.create_fence(0);
    assert_error!(gpu.queue.signal(&fence, 1), Error::Usage(UsageError::OtherDevice { .. }));
    assert_error!(gpu.queue.wait(&fence, 1), Error::Usage(UsageError::OtherDevice { .. }));
    Ok(())
}
