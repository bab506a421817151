//! The Agility SDK's ways to a device: `ID3D12SDKConfiguration`, `ID3D12DeviceFactory` and
//! `ID3D12DeviceConfiguration`.
//!
//! On Windows they load a runtime of the program's choice. douze is the only runtime here, so any
//! version and path give it. What is left is that a factory has debug settings of its own, and
//! makes devices that are independent of the process's.

use std::sync::atomic::{AtomicU32, Ordering};

use super::Device;
use crate::adapter::Adapter;
use crate::com::{Body, Found, Interface, Object, Out};
use crate::convert::{Convert, check_flags};
use crate::debug::{GLOBAL_SETTINGS, Settings, Switches};
use crate::error::Result;
use crate::pipeline::{enable_experimental_features, experimental_features};
use crate::root_signature::{VersionedDeserializer, read_part, serialize};
use crate::sys::*;

pub type SdkConfiguration = Object<Sdk>;

pub struct Sdk;

impl Body for Sdk {}

impl SdkConfiguration {
    pub fn open(out: Out<'_>) -> Result<HRESULT> {
        out.create_in(None, Sdk)
    }

    pub fn set_sdk_version(&self, _version: u32, _path: *const c_char) -> HRESULT {
        S_OK
    }

    pub fn create_device_factory(
        &self,
        _version: u32,
        _path: *const c_char,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        DeviceFactory::open(out)
    }

    pub fn free_unused_sdks(&self) {}
}

pub type DeviceFactory = Object<Factory>;

#[derive(Default)]
pub struct Factory {
    settings: Settings,
    flags: AtomicU32,
}

impl Body for Factory {
    fn query(factory: &DeviceFactory, iid: &GUID) -> Option<Interface> {
        DeviceConfiguration::of(iid, || Configuration::Factory(Found::of(factory)))
    }
}

impl DeviceFactory {
    pub fn open(out: Out<'_>) -> Result<HRESULT> {
        out.share(&Found::<Factory>::new(None, Factory::default()))
    }

    pub fn initialize_from_global_state(&self) -> HRESULT {
        let checks = *GLOBAL_SETTINGS.lock();
        *self.body.settings.lock() = checks;
        S_OK
    }

    pub fn apply_to_global_state(&self) -> HRESULT {
        let checks = *self.body.settings.lock();
        *GLOBAL_SETTINGS.lock() = checks;
        S_OK
    }

    /// The flags say what to do if a driver has no independent devices, which never happens here.
    pub fn set_flags(&self, flags: u32) -> Result<()> {
        let known = D3D12_DEVICE_FACTORY_FLAG_ALLOW_RETURNING_EXISTING_DEVICE
            | D3D12_DEVICE_FACTORY_FLAG_ALLOW_RETURNING_INCOMPATIBLE_EXISTING_DEVICE
            | D3D12_DEVICE_FACTORY_FLAG_DISALLOW_STORING_NEW_DEVICE_AS_SINGLETON;
        check_flags("D3D12_DEVICE_FACTORY_FLAGS", flags, known)?;
        self.body.flags.store(flags, Ordering::Relaxed);
        Ok(())
    }

    pub fn get_flags(&self) -> u32 {
        self.body.flags.load(Ordering::Relaxed)
    }

    pub fn get_configuration_interface(&self, class: &GUID, out: Out<'_>) -> Result<HRESULT> {
        let is_debug = *class == CLSID_D3D12Debug;
        if is_debug { Switches::open(&self.body.settings, out) } else { Ok(E_NOINTERFACE) }
    }

    /// They apply to the whole process.
    pub fn enable_experimental_features(
        &self,
        features: &[GUID],
        _configurations: *const c_void,
        _sizes: *const u32,
    ) -> HRESULT {
        enable_experimental_features(features)
    }

    pub fn create_device(&self, adapter: Interface, level: u32, out: Out<'_>) -> Result<HRESULT> {
        let checks = *self.body.settings.lock();
        Device::open(Adapter::behind(&adapter), Some(checks), level, out)
    }
}

pub type DeviceConfiguration = Object<Configuration>;

/// A further interface of a device or a factory, which answers for it.
pub enum Configuration {
    Device(Found<super::State>),
    Factory(Found<Factory>),
}

impl Body for Configuration {
    fn query(configuration: &DeviceConfiguration, iid: &GUID) -> Option<Interface> {
        match &configuration.body {
            Self::Device(device) => device.query(iid),
            Self::Factory(factory) => factory.query(iid),
        }
    }
}

impl DeviceConfiguration {
    pub fn tear_off(device: &Device, iid: &GUID) -> Option<Interface> {
        Self::of(iid, || Configuration::Device(Found::of(device)))
    }

    fn of(iid: &GUID, owner: impl FnOnce() -> Configuration) -> Option<Interface> {
        let is_asked_for = *iid != IID_IUnknown && Self::implements(iid);
        is_asked_for.then(|| Interface::of(Self::create(None, owner())))
    }

    pub fn get_desc(&self) -> D3D12_DEVICE_CONFIGURATION_DESC {
        let checks = match &self.body {
            Configuration::Device(device) => device.body.checks,
            Configuration::Factory(factory) => *factory.body.settings.lock(),
        };
        let flag = |is_set, flag| if is_set { flag } else { 0 };
        D3D12_DEVICE_CONFIGURATION_DESC {
            Flags: flag(checks.debug_layer, D3D12_DEVICE_FLAG_DEBUG_LAYER_ENABLED)
                | flag(checks.gpu_validation, D3D12_DEVICE_FLAG_GPU_BASED_VALIDATION_ENABLED),
            GpuBasedValidationFlags: 0,
            SDKVersion: D3D12_SDK_VERSION,
            NumEnabledExperimentalFeatures: experimental_features().len() as u32,
        }
    }

    pub fn get_enabled_experimental_features(&self, features: &mut [GUID]) -> HRESULT {
        let enabled = experimental_features();
        let Some(room) = features.get_mut(..enabled.len()) else { return DXGI_ERROR_MORE_DATA };
        room.copy_from_slice(enabled);
        S_OK
    }

    pub fn serialize_versioned_root_signature<'a>(
        &self,
        desc: &D3D12_VERSIONED_ROOT_SIGNATURE_DESC,
        blob: &'a mut Interface,
        errors: Option<&'a mut Interface>,
    ) -> Result<()> {
        serialize(|| desc.convert(), Some(blob), errors)
    }

    pub fn create_versioned_root_signature_deserializer(
        &self,
        blob: &[u8],
        out: Out<'_>,
    ) -> Result<HRESULT> {
        VersionedDeserializer::open(blob, out)
    }

    pub unsafe fn create_versioned_root_signature_deserializer_from_subobject_in_library(
        &self,
        library: &[u8],
        name: *const u32,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        // SAFETY: the caller's contract.
        let part = unsafe { crate::raytracing::root_signature_in_library(library, name) }?;
        VersionedDeserializer::of(read_part(&part)?, out)
    }
}
