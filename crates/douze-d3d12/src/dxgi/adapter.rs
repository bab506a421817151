//! `IDXGIAdapter4`.

use std::collections::BTreeMap;

use douze::{BudgetWatch, MemorySegmentGroup};
use parking_lot::Mutex;

use super::factory::{DxgiFactory, Factory};
use super::output::Output;
use super::{as_dxgi, enumerate, typed, wide};
use crate::adapter::Adapter;
use crate::com::{Body, Found, Interface, Object, Out, put};
use crate::convert::unknown;
use crate::error::{AbiError, Failure, Result, ensure};
use crate::event::Event;
use crate::sys::*;

pub type DxgiAdapter = Object<ListedAdapter>;

pub struct ListedAdapter {
    adapter: Adapter,
    factory: Found<Factory>,
    /// By segment group. Vulkan takes no such hint, so they are only kept to be read back.
    reservations: Mutex<[u64; 2]>,
    /// By cookie.
    watches: Mutex<BTreeMap<u32, BudgetWatch>>,
}

impl Body for ListedAdapter {}

impl ListedAdapter {
    pub fn new(factory: &DxgiFactory, adapter: &Adapter) -> Self {
        let (reservations, watches) = Default::default();
        Self { adapter: adapter.clone(), factory: Found::of(factory), reservations, watches }
    }
}

/// Each version of the description adds fields to the one before.
macro_rules! descriptions {
    ($($method:ident: $type:ident $(with $flags:ident)?,)+) => {
        impl DxgiAdapter {$(
            pub fn $method(&self, desc: &mut $type) -> HRESULT {
                let adapter = self.adapter();
                *desc = $type {
                    Description: wide(&adapter.info().name),
                    VendorId: adapter.info().vendor_id,
                    DeviceId: adapter.info().device_id,
                    DedicatedVideoMemory: adapter.dedicated_memory() as usize,
                    SharedSystemMemory: adapter.shared_memory() as usize,
                    AdapterLuid: adapter.luid(),
                    $($flags: self.flags(),)?
                    ..Default::default()
                };
                S_OK
            }
        )+}
    };
}

descriptions! {
    get_desc: DXGI_ADAPTER_DESC,
    get_desc1: DXGI_ADAPTER_DESC1 with Flags,
    get_desc2: DXGI_ADAPTER_DESC2 with Flags,
    get_desc3: DXGI_ADAPTER_DESC3 with Flags,
}

impl DxgiAdapter {
    pub fn adapter(&self) -> &Adapter {
        &self.body.adapter
    }

    /// Engines pass over software adapters. So the first adapter is never called one, as on a
    /// Windows machine with no GPU.
    fn flags(&self) -> u32 {
        let is_spare = !self.adapter().is_hardware() && !self.adapter().is_default();
        if is_spare { DXGI_ADAPTER_FLAG_SOFTWARE } else { DXGI_ADAPTER_FLAG_NONE }
    }

    pub fn get_parent(&self, out: Out<'_>) -> Result<HRESULT> {
        out.share(&self.body.factory)
    }

    /// Programs ask about `IDXGIDevice` to learn the driver's version.
    pub fn check_interface_support(&self, iid: &GUID, version: Option<&mut i64>) -> HRESULT {
        if *iid != IID_IDXGIDevice {
            return DXGI_ERROR_UNSUPPORTED;
        }
        put(version, self.adapter().driver_version() as i64);
        S_OK
    }

    /// The first adapter has every output, as on a laptop with two GPUs.
    pub fn enum_outputs(&self, index: u32, output: &mut Interface) -> Result<HRESULT> {
        let found = self.adapter().is_default().then(|| Output::number(self, index));
        enumerate(found.flatten(), typed(output))
    }

    pub fn query_video_memory_info(
        &self,
        node: u32,
        group: u32,
        info: &mut DXGI_QUERY_VIDEO_MEMORY_INFO,
    ) -> Result<()> {
        let memory = self.adapter().memory_budget(as_dxgi(|| segment_group(node, group))?);
        *info = DXGI_QUERY_VIDEO_MEMORY_INFO {
            Budget: memory.budget,
            CurrentUsage: memory.usage,
            AvailableForReservation: memory.budget / 2,
            CurrentReservation: self.body.reservations.lock()[group as usize],
        };
        Ok(())
    }

    pub fn set_video_memory_reservation(&self, node: u32, group: u32, bytes: u64) -> Result<()> {
        as_dxgi(|| {
            let budget = self.adapter().memory_budget(segment_group(node, group)?).budget;
            ensure(bytes <= budget, "`Reservation` exceeds the budget; see AvailableForReservation")
        })?;
        self.body.reservations.lock()[group as usize] = bytes;
        Ok(())
    }

    pub fn register_video_memory_budget_change_notification_event(
        &self,
        event: *mut c_void,
        cookie: &mut u32,
    ) -> Result<()> {
        let event = as_dxgi(|| Event::keep(event))?;
        let watch =
            BudgetWatch::new(self.adapter().douze(), move || event.set()).map_err(|error| {
                Failure::new(E_OUTOFMEMORY, format!("no thread can start: {error}"))
            })?;
        let mut watches = self.body.watches.lock();
        *cookie = watches.last_key_value().map_or(1, |(last, _)| last.wrapping_add(1));
        watches.insert(*cookie, watch);
        Ok(())
    }

    pub fn unregister_video_memory_budget_change_notification(&self, cookie: u32) {
        self.body.watches.lock().remove(&cookie);
    }
}

fn segment_group(node: u32, group: u32) -> Result<MemorySegmentGroup> {
    match (node, group) {
        (0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL) => Ok(MemorySegmentGroup::Local),
        (0, DXGI_MEMORY_SEGMENT_GROUP_NON_LOCAL) => Ok(MemorySegmentGroup::NonLocal),
        (0, _) => unknown("DXGI_MEMORY_SEGMENT_GROUP", group),
        (index, _) => Err(AbiError::NoSuchNode { index }.into()),
    }
}
