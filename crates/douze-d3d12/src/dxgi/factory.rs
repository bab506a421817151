//! `IDXGIFactory7`. Vulkan has no event for a change of adapters, so a factory is always current.

use std::sync::atomic::{AtomicI32, Ordering};

use super::adapter::ListedAdapter;
use super::{as_dxgi, enumerate, typed};
use crate::adapter::Adapter;
use crate::com::{Body, Interface, Object, Out};
use crate::convert::{check_enum, check_flags};
use crate::error::{AbiError, Result};
use crate::sys::*;

pub type DxgiFactory = Object<Factory>;

pub struct Factory {
    /// Best first.
    adapters: Vec<Adapter>,
    flags: u32,
    associated_window: AtomicI32,
}

impl Body for Factory {}

impl DxgiFactory {
    /// Without a driver there is still a factory, with no adapters.
    pub fn open(flags: u32, out: Out<'_>) -> Result<HRESULT> {
        as_dxgi(|| check_flags("DXGI_CREATE_FACTORY flags", flags, DXGI_CREATE_FACTORY_DEBUG))?;
        let adapters = Adapter::all().unwrap_or_else(|failure| {
            log::warn!(target: "douze", "no adapter: {}", failure.message());
            Vec::new()
        });
        out.create_in(None, Factory { adapters, flags, associated_window: AtomicI32::new(0) })
    }

    fn give(&self, adapter: Option<&Adapter>, out: Out<'_>) -> Result<HRESULT> {
        enumerate(adapter.map(|adapter| ListedAdapter::new(self, adapter)), out)
    }

    pub fn enum_adapters(&self, index: u32, adapter: &mut Interface) -> Result<HRESULT> {
        self.give(self.body.adapters.get(index as usize), typed(adapter))
    }

    pub fn enum_adapter_by_gpu_preference(
        &self,
        index: u32,
        preference: u32,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        let last = DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE;
        as_dxgi(|| check_enum("DXGI_GPU_PREFERENCE", preference, last))?;
        let mut adapters = Vec::from_iter(&self.body.adapters);
        if preference == DXGI_GPU_PREFERENCE_MINIMUM_POWER {
            adapters.sort_by_key(|adapter| !adapter.is_integrated());
        }
        self.give(adapters.get(index as usize).copied(), out)
    }

    pub fn enum_adapter_by_luid(&self, luid: LUID, out: Out<'_>) -> Result<HRESULT> {
        self.give(self.body.adapters.iter().find(|adapter| adapter.has_luid(&luid)), out)
    }

    /// A software driver, such as lavapipe, stands in for WARP.
    pub fn enum_warp_adapter(&self, out: Out<'_>) -> Result<HRESULT> {
        self.give(self.body.adapters.iter().find(|adapter| !adapter.is_hardware()), out)
    }

    /// The flags turn off what douze never does, such as watching for Alt+Enter.
    pub fn make_window_association(&self, window: HWND, flags: u32) -> Result<()> {
        as_dxgi(|| check_flags("DXGI_MWA flags", flags, DXGI_MWA_VALID))?;
        self.body.associated_window.store(window, Ordering::Relaxed);
        Ok(())
    }

    pub fn get_window_association(&self, window: &mut HWND) -> HRESULT {
        *window = self.body.associated_window.load(Ordering::Relaxed);
        S_OK
    }

    /// Tearing may always be asked for. A window system without it shows the newest frame instead.
    pub fn check_feature_support(&self, feature: u32, data: &mut [u8]) -> Result<()> {
        as_dxgi(|| {
            check_enum("DXGI_FEATURE", feature, DXGI_FEATURE_PRESENT_ALLOW_TEARING)?;
            let (name, size, expected) = ("FeatureSupportDataSize", data.len(), size_of::<u32>());
            let wrong_size = |_| AbiError::WrongSize { name, size, expected };
            *<&mut [u8; 4]>::try_from(data).map_err(wrong_size)? = 1u32.to_ne_bytes();
            Ok(())
        })
    }

    /// The event would be set if the adapters changed, and they never do.
    pub fn register_adapters_changed_event(
        &self,
        _event: *mut c_void,
        cookie: &mut u32,
    ) -> HRESULT {
        *cookie = 1;
        S_OK
    }

    pub fn unregister_adapters_changed_event(&self, _cookie: u32) -> HRESULT {
        S_OK
    }

    pub fn get_parent(&self, _out: Out<'_>) -> HRESULT {
        E_NOINTERFACE
    }

    pub fn get_creation_flags(&self) -> u32 {
        self.body.flags
    }

    pub fn is_current(&self) -> u32 {
        true.into()
    }

    pub fn is_windowed_stereo_enabled(&self) -> u32 {
        false.into()
    }
}
