//! `ID3D12Device`. Each class's own module has the methods that create it.

mod allocation;
mod children;
mod features;
mod options;
mod residency;

use std::ptr::NonNull;
use std::sync::{Arc, OnceLock};

use douze::{DEBUG_VARIABLE, DeviceOptions, FeatureLevel, Report, VulkanError};
use parking_lot::Mutex;

use self::children::Children;
pub use self::children::DeviceRef;
use crate::addresses::Addresses;
use crate::com::{Body, Interface, Object, Out};
use crate::convert::unknown;
use crate::debug::{DebugDevice, InfoQueue, Messages, Switches};
use crate::error::{Failure, Result};
use crate::sys::*;

pub type Device = Object<State>;

pub struct State {
    addresses: Addresses,
    douze: douze::Device,
    children: Children,
    /// Present while the debug layer is on.
    messages: Option<Arc<Messages>>,
    removed_reason: OnceLock<HRESULT>,
}

/// As in D3D12, creating a device while one exists gives that one. It holds no reference.
struct Current(Option<NonNull<Device>>);

// SAFETY: any thread may use a device.
unsafe impl Send for Current {}

static CURRENT: Mutex<Current> = Mutex::new(Current(None));

impl Body for State {
    const CAN_BE_FOUND: bool = true;

    fn device(device: &Device) -> Option<&Device> {
        Some(device)
    }

    fn query(device: &Device, iid: &GUID) -> Option<Interface> {
        let messages = device.body.messages.as_ref().filter(|_| *iid != IID_IUnknown)?;
        InfoQueue::tear_off(device, messages, iid).or_else(|| DebugDevice::tear_off(device, iid))
    }

    fn uncounted_references(&self) -> u32 {
        self.children.uncounted()
    }

    fn retire(device: &Device) {
        CURRENT.lock().0.take_if(|current| *current == device.into());
    }
}

impl State {
    fn new() -> Result<Self> {
        let messages = Arc::new(Messages::default());
        let listener = messages.clone();
        // The layer's default follows douze's build profile, of which a C++ program knows nothing.
        let is_switched = std::env::var_os(DEBUG_VARIABLE).is_some_and(|value| !value.is_empty());
        let douze = douze::Device::with_options(&DeviceOptions {
            debug_layer: (!is_switched).then(Switches::is_layer_enabled),
            on_report: Some(Arc::new(move |report: &Report| listener.report_finding(report))),
            ..DeviceOptions::default()
        })?;
        Ok(Self {
            addresses: Addresses::new(),
            children: Children::default(),
            messages: douze.has_debug_layer().then_some(messages),
            removed_reason: OnceLock::new(),
            douze,
        })
    }
}

impl Device {
    pub fn open(minimum_level: u32, out: Out<'_>) -> Result<HRESULT> {
        let needed = match FeatureLevel::from_raw(minimum_level) {
            Some(level) if level >= FeatureLevel::Level11_0 => level,
            None if minimum_level == D3D_FEATURE_LEVEL_1_0_CORE => FeatureLevel::Level11_0,
            _ => return unknown("D3D_FEATURE_LEVEL", minimum_level),
        };
        let pointer = Self::current()?;
        // SAFETY: `current` gave a reference, which is held until the release below.
        let device = unsafe { pointer.as_ref() };
        let result = match device.douze().profile().feature_level {
            level if level >= needed => out.share(device),
            level => Err(Failure::new(
                DXGI_ERROR_UNSUPPORTED,
                format!("the device has feature level {level}, not {needed}; ask for that or less"),
            )),
        };
        // SAFETY: that same reference.
        unsafe { Self::release(pointer) };
        result
    }

    /// A reference to the one device, which is opened if it is gone or lost.
    fn current() -> Result<NonNull<Self>> {
        let mut current = CURRENT.lock();
        let existing = current.0.filter(|device| {
            // SAFETY: a device takes itself out of `CURRENT`, under the lock, before it is freed.
            let device = unsafe { device.as_ref() };
            !device.douze().is_lost() && device.revive()
        });
        match existing {
            Some(device) => Ok(device),
            None => Ok(*current.0.insert(Self::create(None, State::new()?))),
        }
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

    /// Vulkan gives adapters no LUID outside Windows, so it is made from the adapter's index.
    pub fn get_adapter_luid(&self) -> LUID {
        LUID { LowPart: self.douze().adapter().info().index as u32 + 1, HighPart: 0 }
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

    pub fn check_driver_matching_identifier<T>(&self, _kind: u32, _identifier: &T) -> u32 {
        D3D12_DRIVER_MATCHING_IDENTIFIER_UNSUPPORTED_TYPE
    }
}
