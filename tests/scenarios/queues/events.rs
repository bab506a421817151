//! What waits see of values that come and go, and when events and callbacks run.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use douze::{Error, Fence, MultipleFenceWait, UsageError};
use douze_tests::{Gpu, Result, assert_error, scenarios};

scenarios![
    a_parked_wait_sees_a_value_that_came_and_went,
    a_parked_wait_does_not_see_past_its_own_queues_rewind,
    an_event_is_set_when_its_fence_is_dropped,
    earlier_events_are_set_before_a_later_signal_is_seen,
    a_callback_may_register_itself_again_without_end,
    a_callback_that_panics_stops_no_other_and_is_reported,
];

const A_MOMENT: Duration = Duration::from_millis(20);
const FOR_EVER: Duration = Duration::from_secs(60);

fn a_parked_wait_sees_a_value_that_came_and_went(gpu: &Gpu) -> Result<()> {
    for (initial, later) in [(0, 3), (3, 0)] {
        let [gate, fence, done] = [0, initial, 0].map(|value| gpu.device.create_fence(value));
        gpu.queue.wait(&gate, 1)?;
        gpu.queue.wait(&fence, 3)?;
        gpu.queue.signal(&done, 1)?;
        fence.signal(later)?;
        fence.signal(0)?;
        gate.signal(1)?;
        assert!(done.wait_timeout(1, FOR_EVER)?);
    }
    Ok(())
}

fn a_parked_wait_does_not_see_past_its_own_queues_rewind(gpu: &Gpu) -> Result<()> {
    let [gate, fence, done] = [0, 3, 0].map(|value| gpu.device.create_fence(value));
    gpu.queue.wait(&gate, 1)?;
    gpu.queue.signal(&fence, 0)?;
    gpu.queue.wait(&fence, 3)?;
    gpu.queue.signal(&done, 1)?;
    fence.signal(4)?;
    gate.signal(1)?;
    assert!(!done.wait_timeout(1, A_MOMENT)?);
    fence.signal(3)?;
    assert!(done.wait_timeout(1, FOR_EVER)?);
    Ok(())
}

fn an_event_is_set_when_its_fence_is_dropped(gpu: &Gpu) -> Result<()> {
    let (dropped, kept) = (gpu.device.create_fence(0), gpu.device.create_fence(0));
    let set = Arc::new(Mutex::new(Vec::new()));
    let event = |name| {
        let set = set.clone();
        move || set.lock().unwrap().push(name)
    };
    dropped.set_event_on_completion(1, event("one"))?;
    for (name, wait) in [("any", MultipleFenceWait::Any), ("all", MultipleFenceWait::All)] {
        gpu.device.set_event_on_multiple_fence_completion(
            &[(&dropped, 1), (&kept, 1)],
            wait,
            event(name),
        )?;
    }
    // A wait that is parked for good keeps the fence's state, but cannot raise its value.
    let parked = gpu.device.create_command_queue(douze::CommandListType::Copy);
    parked.wait(&kept, 2)?;
    parked.wait(&dropped, 1)?;
    drop(dropped);
    assert_eq!(*set.lock().unwrap(), ["one", "any"]);
    kept.signal(1)?;
    assert_eq!(*set.lock().unwrap(), ["one", "any", "all"]);
    Ok(())
}

fn earlier_events_are_set_before_a_later_signal_is_seen(gpu: &Gpu) -> Result<()> {
    let (source, buffer) = (gpu.upload(&[0; 1 << 16])?, gpu.buffer(1 << 16)?);
    let fences = [(); 5].map(|()| gpu.device.create_fence(0));
    let (last, earlier) = fences.split_last().expect("there are five");
    for round in 1..=100 {
        let set = Arc::new(Mutex::new(Vec::new()));
        for (index, fence) in earlier.iter().enumerate() {
            let set = set.clone();
            fence.set_event_on_completion(round, move || set.lock().unwrap().push(index))?;
        }
        gpu.submit(|list| list.copy_resource(&buffer, &source))?;
        earlier.iter().rev().chain([last]).try_for_each(|fence| gpu.queue.signal(fence, round))?;
        last.wait(round)?;
        assert_eq!(*set.lock().unwrap(), [3, 2, 1, 0]);
    }
    Ok(())
}

fn a_callback_may_register_itself_again_without_end(gpu: &Gpu) -> Result<()> {
    const CALLS: u32 = 100_000;
    /// Either the value has been reached already, or the callback signals it.
    fn chain(fence: Fence, calls: Arc<AtomicU32>, signals: bool) {
        let done = calls.fetch_add(1, Relaxed) + 1;
        let (next, value) = (fence.clone(), if signals { done.into() } else { 0 });
        if done < CALLS {
            fence.on_completion(value, move || chain(next, calls, signals)).unwrap();
            fence.signal(value).unwrap();
        }
    }
    for signals in [false, true] {
        let calls = Arc::new(AtomicU32::new(0));
        chain(gpu.device.create_fence(0), calls.clone(), signals);
        assert_eq!(calls.load(Relaxed), CALLS);
    }
    Ok(())
}

fn a_callback_that_panics_stops_no_other_and_is_reported(gpu: &Gpu) -> Result<()> {
    let (fence, calls) = (gpu.device.create_fence(0), Arc::new(AtomicU32::new(0)));
    let counted = calls.clone();
    fence.on_completion(1, || std::panic::resume_unwind(Box::new(())))?;
    fence.on_completion(1, move || _ = counted.fetch_add(1, Relaxed))?;
    fence.signal(1)?;
    assert_eq!(calls.load(Relaxed), 1);
    assert_error!(gpu.device.wait_idle(), Error::Usage(UsageError::CallbackPanicked));
    Ok(())
}
