//! DXCore, with which Linux programs find adapters: the factory and its lists.
//!
//! Vulkan has no event for a change of adapters or of a budget. So a list is never stale, an
//! adapter is always valid, and no notification is supported.

mod adapter;
mod sys;

use parking_lot::Mutex;

pub use self::adapter::CoreAdapter;
use self::sys::*;
use crate::adapter::Adapter;
use crate::com::{Body, Found, Object, Out, Registry};
use crate::error::{Failure, Result, ensure};
use crate::sys::*;

/// `IDXCoreAdapterFactory`. A process has one, which its lists and adapters keep alive.
pub type CoreFactory = Object<Factory>;

pub struct Factory;

static FACTORY: Registry<Factory> = Registry::new();

impl Body for Factory {
    const CAN_BE_FOUND: bool = true;

    fn retire(factory: &CoreFactory) {
        FACTORY.remove(factory);
    }
}

impl CoreFactory {
    pub fn open(out: Out<'_>) -> Result<HRESULT> {
        out.share(&*Self::get()?)
    }

    fn get() -> Result<Found<Factory>> {
        FACTORY.find_or_create(|_| true, || Ok(Factory))
    }

    /// Lists the adapters that have every one of `attributes`. Without a driver there are none.
    fn create_adapter_list(&self, attributes: &[GUID], out: Out<'_>) -> Result<HRESULT> {
        ensure(!attributes.is_empty(), "an adapter list needs an attribute; pass at least one")?;
        let mut adapters = Vec::new();
        if attributes.iter().all(|attribute| ATTRIBUTES.contains(attribute)) {
            match Adapter::all() {
                Ok(all) => adapters = all,
                Err(failure) => log::warn!(target: "douze", "no adapter: {}", failure.message()),
            }
        }
        out.create_in(None, List { adapters: Mutex::new(adapters), factory: Self::get()? })
    }

    fn get_adapter_by_luid(&self, luid: &LUID, out: Out<'_>) -> Result<HRESULT> {
        match Adapter::all()?.iter().find(|adapter| adapter.has_luid(luid)) {
            Some(adapter) => CoreAdapter::open(adapter, out),
            None => {
                Err(Failure::new(E_INVALIDARG, "no adapter has this LUID; take one from a list"))
            }
        }
    }

    fn register_event_notification(&self, kind: u32) -> Result<HRESULT> {
        Err(unsupported("DXCoreNotificationType", kind, NOTIFICATION_TYPES))
    }

    fn unregister_event_notification(&self, cookie: u32) -> Result<HRESULT> {
        Err(Failure::new(E_INVALIDARG, format!("no notification has the cookie {cookie}")))
    }
}

/// `IDXCoreAdapterList`.
type CoreList = Object<List>;

pub struct List {
    adapters: Mutex<Vec<Adapter>>,
    factory: Found<Factory>,
}

impl Body for List {}

impl CoreList {
    fn get_adapter(&self, index: u32, out: Out<'_>) -> Result<HRESULT> {
        let adapters = self.body.adapters.lock();
        let adapter = adapters.get(index as usize).ok_or_else(|| {
            let count = adapters.len();
            Failure::new(E_INVALIDARG, format!("`index` is {index}; pass less than {count}"))
        })?;
        CoreAdapter::open(adapter, out)
    }

    fn get_adapter_count(&self) -> u32 {
        self.body.adapters.lock().len() as u32
    }

    /// Earlier preferences count for more. One that is not known is passed over.
    fn sort(&self, preferences: &[u32]) -> Result<()> {
        ensure(!preferences.is_empty(), "sorting needs a preference; pass at least one")?;
        self.body.adapters.lock().sort_by_cached_key(|adapter| {
            let misses =
                preferences.iter().map(|&preference| meets(adapter, preference) == Some(false));
            misses.collect::<Vec<_>>()
        });
        Ok(())
    }
}

fn meets(adapter: &Adapter, preference: u32) -> Option<bool> {
    match preference {
        PREFER_HARDWARE => Some(adapter.is_hardware()),
        PREFER_MINIMUM_POWER => Some(adapter.is_integrated()),
        PREFER_HIGH_PERFORMANCE => Some(adapter.is_hardware() && !adapter.is_integrated()),
        _ => None,
    }
}

/// DXCore tells a value that the header has, of which there are `known`, from one that it lacks.
fn unsupported(kind: &str, value: u32, known: u32) -> Failure {
    let code = if value < known { DXGI_ERROR_UNSUPPORTED } else { DXGI_ERROR_INVALID_CALL };
    Failure::new(code, format!("{kind} {value} is not supported; ask first whether it is"))
}
