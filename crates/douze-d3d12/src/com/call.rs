//! The boundary with C, which catches every panic and reports every failure.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use douze::AllocationInfo;
use parking_lot::Mutex;

use super::{Body, Object};
use crate::device::Device;
use crate::error::{AbiError, Failure, Result};
use crate::sys::*;

/// What a method may return where C expects `Raw`.
pub trait Reply<Raw> {
    fn reply(self) -> Result<Raw>;
}

impl<Raw> Reply<Raw> for Raw {
    #[inline(always)]
    fn reply(self) -> Result<Raw> {
        Ok(self)
    }
}

impl<Raw> Reply<Raw> for Result<Raw> {
    #[inline(always)]
    fn reply(self) -> Self {
        self
    }
}

impl Reply<HRESULT> for Result<()> {
    #[inline(always)]
    fn reply(self) -> Result<HRESULT> {
        self.map(|()| S_OK)
    }
}

/// What C gets from a call that failed.
pub trait Fallback {
    fn after(failure: &Failure) -> Self;
}

impl Fallback for HRESULT {
    fn after(failure: &Failure) -> Self {
        failure.code()
    }
}

impl Fallback for D3D12_RESOURCE_ALLOCATION_INFO {
    fn after(_: &Failure) -> Self {
        AllocationInfo::INVALID.into()
    }
}

macro_rules! fall_back_to_zeros {
    ($($type:ty),+) => {$(
        impl Fallback for $type {
            fn after(_: &Failure) -> Self {
                Self::default()
            }
        }
    )+};
}

fall_back_to_zeros! {
    (), bool, u32, u64, usize, *mut c_void, LUID, D3D12_COMMAND_QUEUE_DESC, D3D12_CPU_DESCRIPTOR_HANDLE,
    D3D12_DEVICE_CONFIGURATION_DESC,
    D3D12_DESCRIPTOR_HEAP_DESC, D3D12_GPU_DESCRIPTOR_HANDLE, D3D12_HEAP_DESC, D3D12_HEAP_PROPERTIES,
    D3D12_RESOURCE_DESC, D3D12_RESOURCE_DESC1, *const D3D12_ROOT_SIGNATURE_DESC,
    *const D3D12_VERSIONED_ROOT_SIGNATURE_DESC
}

#[inline(always)]
fn guard<Raw>(call: impl FnOnce() -> Result<Raw>) -> Result<Raw> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| Err(AbiError::Panicked.into()))
}

impl<T: Body> Object<T> {
    /// Runs one of the object's methods.
    #[inline(always)]
    pub fn call<Raw: Fallback>(&self, method: &str, call: impl FnOnce() -> Result<Raw>) -> Raw {
        guard(call).unwrap_or_else(|failure| self.recover(method, failure))
    }

    #[cold]
    #[inline(never)]
    fn recover<Raw: Fallback>(&self, method: &str, failure: Failure) -> Raw {
        // A panic while reporting has printed its own message.
        _ = guard(|| {
            if size_of::<Raw>() == 0 {
                T::keep_failure(self, &failure);
            }
            // A call that returns nothing may fail in every frame of a program that works.
            if size_of::<Raw>() != 0 || is_worth_telling(T::device(self), &failure) {
                report(T::device(self), method, &failure);
            }
            Ok(())
        });
        Raw::after(&failure)
    }
}

/// Runs an exported function.
pub fn export<R: Reply<HRESULT>>(name: &str, call: impl FnOnce() -> R) -> HRESULT {
    static LOGGER: Once = Once::new();
    let result = guard(|| {
        LOGGER.call_once(|| {
            let filter = env_logger::Env::new().filter_or("DOUZE_LOG", "warn");
            _ = env_logger::Builder::from_env(filter).try_init();
        });
        call().reply()
    });
    result.inspect_err(|failure| report(None, name, failure)).unwrap_or_else(|f| f.code())
}

impl Device {
    /// Reports a mistake without failing the call.
    #[cold]
    pub fn tolerate(&self, failure: impl Into<Failure>) {
        let failure = failure.into();
        if is_worth_telling(Some(self), &failure) {
            report(Some(self), "tolerated", &failure);
        }
    }
}

/// An info queue gets every failure, and the log only the first of each kind.
fn is_worth_telling(device: Option<&Device>, failure: &Failure) -> bool {
    static LOGGED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    device.and_then(Device::messages).is_some()
        || failure.kind().is_none_or(|kind| LOGGED.lock().insert(kind))
}

/// Tells the device's info queue, if it has one, or else the log.
fn report(device: Option<&Device>, method: &str, failure: &Failure) {
    let text = format!("{method}: {}", failure.message());
    match device.and_then(Device::messages) {
        Some(messages) => messages.report(failure.kind(), D3D12_MESSAGE_SEVERITY_ERROR, &text),
        None => log::error!(target: "douze", "{text}"),
    }
}
