//! The device: what creates every other object.

mod allocation_info;
mod budget;
mod budget_watch;
mod late_checks;
mod options;
mod requirements_cache;
mod shared;
mod support;
mod tolerance;

use std::sync::Arc;

use douze_map::{Capabilities, LayoutPolicy};
use douze_types::Profile;
use douze_vk::{Adapter, Instance, Requirements};

pub use budget::*;
pub use budget_watch::BudgetWatch;
pub use options::*;
pub(crate) use requirements_cache::ImageMemoryInfo;
pub(crate) use shared::{DeviceShared, queue_kind};
pub use support::*;

use crate::scheduler::Scheduler;
use crate::{LiveObjects, Result, UsageError};

/// A GPU, opened for use. Clones are the same device.
///
/// Objects may be dropped in any order. When the device and all its queues and fences are gone,
/// the last of those drops waits for the work that was submitted.
///
/// ```
/// use douze::{Device, DeviceOptions};
///
/// // `Device::new()` takes the default options.
/// let options = DeviceOptions { debug_layer: Some(true), ..DeviceOptions::default() };
/// let device = Device::with_options(&options)?;
/// println!("{} has heap {:?}", device.adapter().info().name, device.profile().heap_tier);
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "ID3D12Device")]
#[derive(Clone)]
pub struct Device(Arc<Owner>);

/// Only devices, queues and fences hold this. Whatever work can retain holds just [`DeviceShared`], so
/// that parked work cannot keep its own scheduler alive.
struct Owner {
    shared: Arc<DeviceShared>,
    scheduler: Arc<Scheduler>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.scheduler.shut_down();
        self.shared.run_late_checks();
        self.shared.debug.iter().for_each(|debug| debug.observe_idle());
    }
}

impl Device {
    /// Opens the best adapter, or the one that `DOUZE_ADAPTER` names by index or by name.
    #[doc(alias = "D3D12CreateDevice")]
    pub fn new() -> Result<Self> {
        Self::with_options(&DeviceOptions::default())
    }

    /// Opens the adapter that `options` choose.
    pub fn with_options(options: &DeviceOptions) -> Result<Self> {
        Self::on_adapter(&preferred_adapters(options)?[0], options)
    }

    /// Opens one of the [`adapters`]. The adapter and instance in `options` play no part.
    pub fn on_adapter(adapter: &Adapter, options: &DeviceOptions) -> Result<Self> {
        let mut requirements = Requirements::of(adapter)?;
        options.adjust(&mut requirements);
        Self::from_backend(douze_vk::Device::new(requirements)?, options)
    }

    pub(crate) fn from_backend(vk: Arc<douze_vk::Device>, options: &DeviceOptions) -> Result<Self> {
        let shared = Arc::new(DeviceShared::new(vk, options)?);
        shared.vk.start_batching();
        let scheduler = Arc::new(Scheduler::new(shared.vk.clone(), shared.debug.clone()));
        Ok(Self(Arc::new(Owner { shared, scheduler })))
    }

    /// The adapter that it runs on.
    pub fn adapter(&self) -> &Adapter {
        self.shared().vk.adapter()
    }

    /// What it supports, in D3D12's terms.
    #[inline]
    pub fn profile(&self) -> &Profile {
        &self.shared().profile
    }

    /// What it supports, in Vulkan's terms.
    #[inline]
    pub fn capabilities(&self) -> &Capabilities {
        self.shared().vk.capabilities()
    }

    /// Which image layout each state gets.
    pub fn layout_policy(&self) -> LayoutPolicy {
        self.shared().policy
    }

    /// Whether the device has stopped for good.
    #[doc(alias = "GetDeviceRemovedReason")]
    pub fn is_lost(&self) -> bool {
        self.scheduler().is_lost()
    }

    /// Loses the device on purpose, to test how a program recovers. Queues refuse further work,
    /// and every fence reads `u64::MAX`.
    #[doc(alias = "RemoveDevice")]
    pub fn remove_device(&self) {
        self.scheduler().remove_device();
    }

    /// Waits for all submitted work, and frees what was dropped while it ran. Work that still
    /// waits for a fence is not submitted yet.
    pub fn wait_idle(&self) -> Result<()> {
        self.shared().vk.finish()?;
        self.flush_reports();
        self.shared().debug.iter().for_each(|debug| debug.observe_idle());
        self.scheduler().take_failure(None)
    }

    /// Whether the debug layer is on.
    pub fn has_debug_layer(&self) -> bool {
        self.shared().debug.is_some()
    }

    /// The resources, heaps, queues and fences that are alive, with their names and their memory.
    /// It needs the debug layer.
    #[doc(alias = "ReportLiveDeviceObjects")]
    pub fn report_live_objects(&self) -> Result<LiveObjects> {
        Ok(self.shared().debug.as_ref().ok_or(UsageError::DebugLayerOff)?.live_objects())
    }

    #[inline]
    pub(crate) fn shared(&self) -> &Arc<DeviceShared> {
        &self.0.shared
    }

    #[inline]
    pub(crate) fn scheduler(&self) -> &Arc<Scheduler> {
        &self.0.scheduler
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Device").field(&self.adapter().info().name).finish()
    }
}

/// Every adapter, in Vulkan's order.
#[doc(alias = "EnumAdapters")]
pub fn adapters(options: &douze_vk::InstanceOptions) -> Result<Vec<Adapter>> {
    Ok(Instance::new(options)?.adapters()?)
}

/// The adapters that can run douze, best first; or only the one that `options` or `DOUZE_ADAPTER`
/// name. There is at least one, and [`Device::with_options`] opens the first.
#[doc(alias = "EnumAdapterByGpuPreference")]
pub fn preferred_adapters(options: &DeviceOptions) -> Result<Vec<Adapter>> {
    let wanted = options.adapter.clone().or_else(|| {
        std::env::var_os(ADAPTER_VARIABLE).map(|value| value.to_string_lossy().into_owned())
    });
    Ok(Instance::new(&options.instance)?.candidates(wanted.as_deref())?)
}
