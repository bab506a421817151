//! Fails every Vulkan call that can fail, in turn, under [stories] that touch every kind of object.

mod stories;

use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, ensure};
use douze::{CommandListType, Error, TiledResourcesTier};
use douze_tests::faults::{Fault, Sweep};
use douze_tests::{Gpu, Profile, Result, scenarios};

use self::stories::{Stage, Story, stories};

scenarios![a_failed_call_loses_nothing_leaks_nothing_and_leaves_no_wait_hanging];

/// Only a hang takes this long.
const FOR_EVER: Duration = Duration::from_secs(60);

/// The layout policy changes no call that can fail, so the first two profiles share the faults
/// out. A shortage reaches every path that only the third has.
fn a_failed_call_loses_nothing_leaks_nothing_and_leaves_no_wait_hanging(gpu: &Gpu) -> Result<()> {
    let faults: &[_] = match gpu.profile {
        Profile::Unified | Profile::Shipped | Profile::Fallback => {
            &[Fault::HostMemory, Fault::DeviceMemory]
        }
        Profile::Dxc | Profile::Dxil | Profile::Dxbc | Profile::Intel | Profile::MoltenVk => &[],
        Profile::Attachments => &[Fault::Loss],
        Profile::Narrowed => &[Fault::Shortage],
    };
    faults.iter().try_for_each(|&fault| sweep(gpu, fault))
}

/// Tells the stories on one device after another, until there is no path left to fail.
fn sweep(gpu: &Gpu, fault: Fault) -> Result<()> {
    let (sweep, (stories, window)) = (Sweep::take_turn(), stories(gpu)?);
    // A loss ends its device, so short runs are quicker. They are no use against memory faults.
    let per_device = if fault == Fault::Loss { 1 } else { stories.len() };
    for stories in stories.chunks(per_device) {
        let mut before = None;
        while before.replace(sweep.injected()) != Some(sweep.injected()) {
            sweep.start(fault);
            let told = sweep
                .retry(|| gpu.another(|options| options.instance.entry = Some(sweep.entry())))
                .map_err(Into::into)
                .and_then(|gpu| {
                    tell(Stage { gpu, sweep: &sweep, window: window.clone() }, stories)
                });
            let is_loss =
                |error: &anyhow::Error| error.downcast_ref().is_some_and(Error::is_device_lost);
            match told {
                Err(error) if sweep.is_lost() && is_loss(&error) => {}
                told => told.with_context(|| format!("after {} faults", sweep.injected()))?,
            }
            sweep.stop();
        }
    }
    let is_out_of_reach = |name: &str| {
        let has_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));

        (name == "vkQueueBindSparse"
            && gpu.device.profile().tiled_tier == TiledResourcesTier::NotSupported)
            || (window.is_none() && has_any(&["KHR", "Fence", "QueueWaitIdle"]))
    };
    let mut spared = sweep.spared(fault);
    spared.retain(|name| !is_out_of_reach(name));
    ensure!(spared.is_empty(), "no story reaches {spared:?}");
    eprintln!("{} faults injected: {fault:?}", sweep.injected());
    Ok(())
}

/// Tells `stories` while a queue, a thread and a callback wait for a fence. That is signalled at
/// the end, unless the device is lost, which must release them by itself.
fn tell(stage: Stage<'_>, stories: &[Story]) -> Result<()> {
    let Stage { gpu, sweep, .. } = &stage;
    let (gate, done) = (gpu.device.create_fence(0), gpu.device.create_fence(0));
    let parked = gpu.device.create_command_queue(CommandListType::Compute);
    parked.wait(&gate, 1)?;
    parked.signal(&done, 1)?;
    let (sender, woken) = mpsc::channel();
    let (callback, waited) = (sender.clone(), done.clone());
    done.on_completion(1, move || _ = callback.send(()))?;
    let thread = std::thread::spawn(move || {
        while waited.wait(1).is_err_and(|error| error.is_out_of_memory()) {}
        sender.send(())
    });

    let tell_one = |&(name, story): &Story| story(&stage).context(name.to_owned());
    let told = stories.iter().try_for_each(tell_one);
    if !sweep.is_lost() {
        // This may be the call that loses the device.
        let _ = sweep.retry(|| gate.signal(1));
    }
    for _ in 0..2 {
        woken.recv_timeout(FOR_EVER).with_context(|| format!("a wait hangs after {told:?}"))?;
    }
    ensure!(matches!(thread.join(), Ok(Ok(()))), "the waiting thread panicked");
    if sweep.is_lost() {
        ensure!(gpu.device.is_lost() && gate.get_completed_value() == u64::MAX);
        let waits = [parked.wait_idle(), gpu.queue.wait_idle(), gpu.device.wait_idle()];
        ensure!(waits.iter().all(|wait| wait.as_ref().is_err_and(Error::is_device_lost)));
    }
    // The device's own end can fail too.
    sweep.next_attempt();
    told
}
