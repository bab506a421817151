//! `ID3D12Device`. Each class's own module has the methods that create it.

mod allocation;
mod children;
mod factory;
mod features;
mod options;
mod residency;

use std::sync::{Arc, OnceLock};

use douze::{DEBUG_VARIABLE, DebugStyle, DeviceOptions, FeatureLevel, Report, VulkanError};

use self::children::Children;
pub use self::children::DeviceRef;
pub use self::factory::{DeviceConfiguration, DeviceFactory, SdkConfiguration};
use crate::adapter::Adapter;
use crate::addresses::Addresses;
use crate::com::{Body, Interface, Object, Out, Registry};
use crate::convert::unknown;
use crate::debug::{Checks, DebugDevice, DebugDevice1, GLOBAL_SETTINGS, InfoQueue, Messages};
use crate::error::{Result, decline};
use crate::sys::*;

pub type Device = Object<State>;

pub struct State {
    addresses: Addresses,
    douze: douze::Device,
    adapter: Adapter,
    children: Children,
    checks: Checks,
    /// Whether a device factory made it, so that `D3D12CreateDevice` never gives it.
    is_independent: bool,
    /// Present while the debug layer is on.
    messages: Option<Arc<Messages>>,
    removed_reason: OnceLock<HRESULT>,
}

/// As in D3D12, creating a device on an adapter that has one gives that one.
static DEVICES: Registry<State> = Registry::new();

impl Body for State {
    const CAN_BE_FOUND: bool = true;

    fn device(device: &Device) -> Option<&Device> {
        Some(device)
    }

    fn query(device: &Device, iid: &GUID) -> Option<Interface> {
        if let Some(configuration) = DeviceConfiguration::tear_off(device, iid) {
            return Some(configuration);
        }
        let messages = device.body.messages.as_ref().filter(|_| *iid != IID_IUnknown)?;
        InfoQueue::tear_off(device, messages, iid)
            .or_else(|| DebugDevice::tear_off(device, iid))
            .or_else(|| DebugDevice1::tear_off(device, iid))
    }

    fn uncounted_references(&self) -> u32 {
        self.children.uncounted()
    }

    fn retire(device: &Device) {
        DEVICES.remove(device);
    }
}

impl State {
    fn new(adapter: Adapter, of_factory: Option<Checks>) -> Result<Self> {
        let checks = of_factory.unwrap_or_else(|| *GLOBAL_SETTINGS.lock());
        let messages = Arc::new(Messages::default());
        let listener = messages.clone();
        // The layer's default follows douze's build profile, of which a C++ program knows nothing.
        let is_switched = std::env::var_os(DEBUG_VARIABLE).is_some_and(|value| !value.is_empty());
        let douze = douze::Device::on_adapter(
            adapter.douze(),
            &DeviceOptions {
                debug_layer: (!is_switched).then_some(checks.debug_layer),
                debug_style: DebugStyle::D3d12,
                gpu_validation: checks.gpu_validation,
                on_report: Some(Arc::new(move |report: &Report| listener.report_finding(report))),
                ..DeviceOptions::default()
            },
        )?;
        Ok(Self {
            addresses: Addresses::new(),
            children: Children::default(),
            checks: Checks { debug_layer: douze.has_debug_layer(), ..checks },
            is_independent: of_factory.is_some(),
            messages: douze.has_debug_layer().then_some(messages),
            removed_reason: OnceLock::new(),
            douze,
            adapter,
        })
    }

    fn runs_on(&self, adapter: Option<&Adapter>) -> bool {
        let is_its = adapter.map_or(self.adapter.is_default(), |adapter| *adapter == self.adapter);
        is_its && !self.douze.is_lost()
    }
}

impl Device {
    /// Gives the device of `adapter`, or of the default one. It is opened if it is gone or lost. A
    /// factory passes its own checks, and always gets a new device.
    pub fn open(
        adapter: Option<&Adapter>,
        of_factory: Option<Checks>,
        minimum_level: u32,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        let needed = match FeatureLevel::from_raw(minimum_level) {
            Some(level) if level >= FeatureLevel::Level11_0 => level,
            None if matches!(
                minimum_level,
                D3D_FEATURE_LEVEL_1_0_GENERIC | D3D_FEATURE_LEVEL_1_0_CORE
            ) =>
            {
                FeatureLevel::Level11_0
            }
            _ => return unknown("D3D_FEATURE_LEVEL", minimum_level),
        };
        let device = DEVICES.find_or_create(
            |state| of_factory.is_none() && !state.is_independent && state.runs_on(adapter),
            || State::new(adapter.cloned().map_or_else(Adapter::open_default, Ok)?, of_factory),
        )?;
        match device.douze().profile().feature_level {
            level if level >= needed => out.share(&device),
            // Engines count down from the highest level until one works.
            level => Ok(decline(
                DXGI_ERROR_UNSUPPORTED,
                format!("the device has feature level {level}, not {needed}; ask for that or less"),
            )),
        }
    }

    /// The device that is open on `adapter`, if one is.
    pub fn opened_on(adapter: &Adapter) -> Option<douze::Device> {
        DEVICES.find(|state| state.runs_on(Some(adapter))).map(|device| device.douze().clone())
    }

    pub fn adapter(&self) -> &Adapter {
        &self.body.adapter
    }

    #[inline]
    pub fn douze(&self) -> &douze::Device {
        &self.body.douze
    }

    #[inline]
    pub fn addresses(&self) -> &Addresses {
        &self.body.addresses
    }

    pub fn messages(&self) -> Option<&Messages> {
        self.body.messages.as_deref()
    }

    pub fn child_count(&self) -> u32 {
        self.body.children.counts().sum()
    }

    pub fn get_node_count(&self) -> u32 {
        1
    }

    pub fn get_adapter_luid(&self) -> LUID {
        self.adapter().luid()
    }

    pub fn get_device_removed_reason(&self) -> HRESULT {
        let reason = self.body.removed_reason.get().copied().unwrap_or(DXGI_ERROR_DEVICE_REMOVED);
        if self.douze().is_lost() { reason } else { S_OK }
    }

    /// A removed device creates and maps nothing, even where Vulkan has no part in it.
    #[inline]
    pub fn check_not_removed(&self) -> Result<()> {
        if self.douze().is_lost() { Err(VulkanError::DeviceLost.into()) } else { Ok(()) }
    }

    pub fn remove_device(&self) {
        self.remove_for(DXGI_ERROR_DEVICE_REMOVED);
    }

    pub fn remove_for(&self, reason: HRESULT) {
        self.body.removed_reason.get_or_init(|| reason);
        self.douze().remove_device();
    }

    pub fn enumerate_meta_commands<T>(&self, count: &mut u32, _descs: *mut T) -> HRESULT {
        *count = 0;
        S_OK
    }
}
