//! Runs douze's own scheduler and graveyard under many thread schedules, on a simulated GPU.
//!
//! A run fails on a deadlock, on wrong bytes, on an object that is destroyed or reset while work
//! uses it, and on one that is never destroyed.

#![cfg(test)]

mod driver;
mod gpu;
mod stories;

use std::sync::Arc;

use douze::ash::vk::{self, Handle, QueueFlags};
use douze::interop::Requirements;
use douze::{Device, DeviceOptions, Features, InstanceOptions};
use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, Runner};

/// Sets how many schedules each of the two schedulers tries for each story.
const SCHEDULES_VARIABLE: &str = "DOUZE_SCHEDULES";
const SEED: u64 = 12;
/// How many well-placed switches of thread a fault may need.
const DEPTH: usize = 4;

/// Tells `story` on a new device under each schedule.
fn check(story: fn(Device) -> douze::Result<()>) {
    let requirements = Arc::new(Shareable(requirements()));
    let run = move || {
        gpu::start();
        // The layer takes locks of its own, which would hide races.
        let options = DeviceOptions { debug_layer: Some(false), ..Default::default() };
        let (handle, queues) = (vk::Device::from_raw(1), [(0, 0), (1, 0)]);
        // SAFETY: the simulated driver takes any handle, and has these queues.
        let device = unsafe { Device::adopt(requirements.get(), handle, &queues, &options) };
        story(device.unwrap()).unwrap();
        gpu::finish();
    };
    let count = std::env::var(SCHEDULES_VARIABLE).map_or(500, |text| text.trim().parse().unwrap());
    let mut config = Config::new();
    (config.stack_size, config.silence_warnings) = (1 << 20, true);
    Runner::new(RandomScheduler::new_from_seed(SEED, count), config.clone()).run(run.clone());
    Runner::new(PctScheduler::new_from_seed(SEED, DEPTH, count), config).run(run);
}

/// The machine's adapter, made to have a graphics family and a transfer family.
fn requirements() -> Requirements {
    let options = InstanceOptions { entry: Some(driver::entry()), ..Default::default() };
    let mut requirements = Requirements::of(&douze::adapters(&options).unwrap()[0]).unwrap();
    // SAFETY: this only takes capabilities away.
    unsafe {
        requirements.narrow(|capabilities| {
            // Among other things this gives each buffer a handle, whose life the GPU can follow.
            capabilities.features = Features::MAINTENANCE_4;
            let family = |queue_flags| vk::QueueFamilyProperties {
                queue_flags,
                queue_count: 1,
                min_image_transfer_granularity: vk::Extent3D { width: 1, height: 1, depth: 1 },
                ..Default::default()
            };
            let families = [QueueFlags::GRAPHICS | QueueFlags::COMPUTE, QueueFlags::TRANSFER];
            capabilities.queue_families = families.map(family).into();
        })
    };
    requirements
}

struct Shareable(Requirements);

impl Shareable {
    fn get(&self) -> &Requirements {
        &self.0
    }
}

// SAFETY: shuttle's threads are coroutines of one real thread.
unsafe impl Send for Shareable {}
// SAFETY: as above.
unsafe impl Sync for Shareable {}
