//! What the threads do.

use douze::CommandListType::{self, Copy, Direct};
use douze::{
    CommandQueue, Device, HeapFlags, HeapType, Resource, ResourceDesc, ResourceStates, Result,
};
use shuttle::sync::mpsc;
use shuttle::thread;

use crate::check;

const SIZE: usize = 4;

fn buffer(device: &Device, heap: HeapType) -> Result<Resource> {
    let state = match heap {
        HeapType::Upload => ResourceStates::GENERIC_READ,
        HeapType::Readback => ResourceStates::COPY_DEST,
        _ => ResourceStates::COMMON,
    };
    let desc = ResourceDesc::buffer(SIZE as u64);
    device.create_committed_resource(heap, HeapFlags::NONE, &desc, state)
}

fn upload(device: &Device, byte: u8) -> Result<Resource> {
    let upload = buffer(device, HeapType::Upload)?;
    upload.write(0, &[byte; SIZE]).map(|()| upload)
}

/// Queues a copy, whose list and allocator are gone by the time that this returns.
fn copy(queue: &CommandQueue, to: &Resource, from: &Resource) -> Result<()> {
    let device = queue.device();
    let mut list =
        device.create_command_list(&device.create_command_allocator(queue.list_type()))?;
    list.copy_resource(to, from);
    list.close()?;
    queue.execute_command_lists(&[&list])
}

/// Runs `call` on a thread of its own, and gives what joins it.
fn spawn<T: Send + 'static>(
    call: impl FnOnce() -> Result<T> + Send + 'static,
) -> impl FnOnce() -> Result<T> {
    let thread = thread::spawn(call);
    || thread.join().unwrap()
}

/// Drops `objects` on a thread of its own, and gives what joins it.
fn drop_elsewhere(objects: impl Send + 'static) -> impl FnOnce() -> Result<()> {
    spawn(move || {
        drop(objects);
        Ok(())
    })
}

/// Like [`spawn`], with a new queue that is dropped as soon as `call` returns.
fn on_queue<T: Send + 'static>(
    device: &Device,
    list_type: CommandListType,
    call: impl FnOnce(&CommandQueue) -> Result<T> + Send + 'static,
) -> impl FnOnce() -> Result<T> {
    let queue = device.create_command_queue(list_type);
    spawn(move || call(&queue))
}

#[test]
fn parked_queues_run_in_order_whichever_thread_releases_them() {
    check(|device| {
        let (middle, end) =
            (buffer(&device, HeapType::Default)?, buffer(&device, HeapType::Readback)?);
        let fence = device.create_fence(0);
        let held = (fence.clone(), middle.clone(), end.clone());
        let second = on_queue(&device, Direct, move |queue| {
            queue.wait(&held.0, 2)?;
            copy(queue, &held.2, &held.1)?;
            queue.signal(&held.0, 3)
        });
        let gate = fence.clone();
        let first = on_queue(&device, Copy, move |queue| {
            queue.wait(&gate, 1)?;
            copy(queue, &middle, &upload(queue.device(), 7)?)?;
            queue.signal(&gate, 2)
        });
        let gate = fence.clone();
        let opener = spawn(move || gate.signal(1));
        fence.wait(3)?;
        assert_eq!(end.read_to_vec()?, [7; SIZE]);
        first().and(second()).and(opener())
    });
}

#[test]
fn a_rewound_value_wakes_earlier_waiters_and_holds_later_ones() {
    check(|device| {
        let (fence, passed) = (device.create_fence(0), device.create_fence(0));
        let (sender, woken) = mpsc::channel();
        fence.on_completion(5, move || sender.send(()).unwrap())?;
        let held = (fence.clone(), passed.clone());
        let rewinder = on_queue(&device, Copy, move |queue| {
            copy(queue, &buffer(queue.device(), HeapType::Default)?, &upload(queue.device(), 1)?)?;
            queue.signal(&held.0, 5)?;
            queue.signal(&held.0, 0)?;
            queue.wait(&held.0, 5)?;
            queue.signal(&held.1, 1)
        });
        woken.recv().unwrap();
        rewinder()?;
        device.wait_idle()?;
        assert_eq!([&fence, &passed].map(|fence| fence.get_completed_value()), [0, 0]);
        fence.signal(5)?;
        passed.wait(1)
    });
}

/// Each thread's dropped buffers are the next that the other is given.
#[test]
fn memory_is_reused_only_after_its_work_and_comes_back_as_zeros() {
    check(|device| {
        let threads = [(Direct, 1), (Copy, 2)].map(|(list_type, byte)| {
            on_queue(&device, list_type, move |queue| {
                let device = queue.device();
                let [zeros, bytes] = [(); 2].map(|()| buffer(device, HeapType::Readback).unwrap());
                let middle = buffer(device, HeapType::Default)?;
                copy(queue, &middle, &upload(device, byte)?)?;
                copy(queue, &bytes, &middle)?;
                drop((middle, upload(device, 0xff)?));
                copy(queue, &zeros, &buffer(device, HeapType::Default)?)?;
                queue.wait_idle()?;
                assert_eq!([zeros.read_to_vec()?, bytes.read_to_vec()?], [[0; SIZE], [byte; SIZE]]);
                Ok(())
            })
        });
        device.wait_idle()?;
        device.trim_memory();
        threads.into_iter().try_for_each(|join| join())
    });
}

#[test]
fn an_allocator_that_is_reset_during_a_submission_keeps_what_was_accepted() {
    check(|device| {
        let (queue, end) =
            (device.create_command_queue(Direct), buffer(&device, HeapType::Readback)?);
        let allocator = device.create_command_allocator(Direct);
        let mut list = device.create_command_list(&allocator)?;
        list.copy_resource(&end, &upload(&device, 3)?);
        list.close()?;
        let resetter = spawn(move || allocator.reset().and_then(|()| allocator.reset()));
        let was_accepted = queue.execute_command_lists(&[&list]).is_ok();
        queue.wait_idle()?;
        assert_eq!(end.read_to_vec()?, [if was_accepted { 3 } else { 0 }; SIZE]);
        resetter()
    });
}

/// Any of the threads may be the last to hold the device, the library's own among them.
#[test]
fn everything_is_freed_whoever_drops_the_device() {
    check(|device| {
        let (queue, fence) = (device.create_command_queue(Copy), device.create_fence(0));
        let (source, end) = (upload(&device, 4)?, buffer(&device, HeapType::Default)?);
        copy(&queue, &end, &source)?;
        queue.signal(&fence, 1)?;
        let gate = device.create_fence(0);
        queue.wait(&gate, 1)?;
        copy(&queue, &end, &source)?;
        fence.on_completion(1, move || drop((device, gate)))?;
        let resources = drop_elsewhere((source, end));
        let queue = drop_elsewhere(queue);
        drop(fence);
        resources().and(queue())
    });
}

#[test]
fn a_queue_goes_on_when_another_thread_drops_the_fence_that_it_waits_for() {
    check(|device| {
        let (queue, gate) = (device.create_command_queue(Direct), device.create_fence(0));
        let end = buffer(&device, HeapType::Readback)?;
        queue.wait(&gate, 1)?;
        let dropper = drop_elsewhere(gate);
        copy(&queue, &end, &upload(&device, 5)?)?;
        queue.wait_idle()?;
        assert_eq!(end.read_to_vec()?, [5; SIZE]);
        dropper()
    });
}
