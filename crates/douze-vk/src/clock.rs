//! Reads the device's clock and the system's at the same moment.

use ash::{ext, vk};
use douze_map::Features;

use crate::{Adapter, Context, Device, Result};

/// The device's clock, then the one that the system's own timers use.
const DOMAINS: [vk::TimeDomainKHR; 2] = [
    vk::TimeDomainKHR::DEVICE,
    match cfg!(windows) {
        true => vk::TimeDomainKHR::QUERY_PERFORMANCE_COUNTER,
        false => vk::TimeDomainKHR::CLOCK_MONOTONIC,
    },
];

/// Whether an adapter that lists the extension can read both clocks.
pub(crate) fn has_domains(adapter: &Adapter) -> Result<bool> {
    let instance = adapter.instance();
    let functions = ext::calibrated_timestamps::Instance::new(instance.entry(), instance.raw());
    // SAFETY: a query on a live adapter, which lists the extension.
    let listed = unsafe { functions.get_physical_device_calibrateable_time_domains(adapter.raw()) }
        .context("vkGetPhysicalDeviceCalibrateableTimeDomainsEXT")?;
    Ok(DOMAINS.iter().all(|domain| listed.contains(domain)))
}

impl Device {
    /// The device's clock and the system's; `None` without
    /// [`CALIBRATED_TIMESTAMPS`](Features::CALIBRATED_TIMESTAMPS).
    pub fn read_clocks(&self) -> Result<Option<[u64; 2]>> {
        if !self.capabilities().features.contains(Features::CALIBRATED_TIMESTAMPS) {
            return Ok(None);
        }
        let infos = DOMAINS.map(|it| vk::CalibratedTimestampInfoKHR::default().time_domain(it));
        // SAFETY: the feature says that the extension is enabled, and has both domains.
        let (times, _) =
            unsafe { self.extensions().calibrated_timestamps.get_calibrated_timestamps(&infos) }
                .context("vkGetCalibratedTimestampsEXT")?;
        Ok(Some([times[0], times[1]]))
    }
}
