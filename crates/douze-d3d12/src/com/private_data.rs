//! `ID3D12Object`: the caller's data on an object, its name included.

use std::sync::OnceLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::notifier::Notifier;
use super::{Body, Interface, Object, decode_text, required_wide};
use crate::error::Result;
use crate::sys::*;

/// Empty for most objects, so it costs nothing until it is used.
#[derive(Default)]
pub(super) struct PrivateData(OnceLock<Box<Attached>>);

#[derive(Default)]
struct Attached {
    entries: Mutex<FxHashMap<u128, Value>>,
    notifier: OnceLock<Notifier>,
}

enum Value {
    Bytes(Box<[u8]>),
    /// Holds a reference.
    Interface(Interface),
}

impl Drop for Value {
    fn drop(&mut self) {
        if let Self::Interface(interface) = self {
            // SAFETY: the reference that `set_private_data_interface` added.
            unsafe { interface.release() };
        }
    }
}

impl PrivateData {
    /// The `ID3DDestructionNotifier` of `owner`, which is the object that has this data. The result
    /// holds the reference that `owner` held.
    pub fn notifier(&self, owner: Interface) -> Interface {
        self.0.get_or_init(Box::default).notifier.get_or_init(|| Notifier::new(owner)).interface()
    }

    #[inline]
    pub fn notify_of_destruction(&self) {
        self.0.get().and_then(|attached| attached.notifier.get()).inspect(|it| it.notify());
    }

    /// Returns the old value, to be dropped outside the lock: that may run the caller's code.
    fn replace(&self, key: &GUID, value: Option<Value>) -> Option<Value> {
        let mut entries = self.0.get_or_init(Box::default).entries.lock();
        match value {
            Some(value) => entries.insert(key.bits(), value),
            None => entries.remove(&key.bits()),
        }
    }
}

impl<T: Body> Object<T> {
    pub unsafe fn get_private_data(
        &self,
        key: &GUID,
        size: &mut u32,
        data: *mut c_void,
    ) -> HRESULT {
        let entries = self.private_data.0.get().map(|attached| attached.entries.lock());
        let found = entries.as_ref().and_then(|entries| entries.get(&key.bits()));
        let (bytes, needed) = match found {
            Some(Value::Bytes(bytes)) => (bytes.as_ptr(), bytes.len()),
            Some(Value::Interface(at)) => ((&raw const *at).cast(), size_of::<Interface>()),
            None => {
                *size = 0;
                return DXGI_ERROR_NOT_FOUND;
            }
        };
        let room = std::mem::replace(size, needed as u32);
        if data.is_null() {
            return S_OK;
        }
        if (room as usize) < needed {
            return DXGI_ERROR_MORE_DATA;
        }
        if let Some(Value::Interface(interface)) = found {
            interface.add_ref();
        }
        // SAFETY: the caller has `room` bytes there, and the lock keeps the value in place.
        unsafe { data.cast::<u8>().copy_from_nonoverlapping(bytes, needed) };
        S_OK
    }

    pub fn set_private_data(&self, key: &GUID, _size: u32, data: Option<&[u8]>) -> HRESULT {
        let is_wide = *key == WKPDID_D3DDebugObjectNameW;
        if is_wide || *key == WKPDID_D3DDebugObjectName {
            self.body.rename(&decode_text(data.unwrap_or_default(), is_wide));
        }
        let old = self.private_data.replace(key, data.map(|data| Value::Bytes(data.into())));
        if data.is_some() || old.is_some() { S_OK } else { S_FALSE }
    }

    pub fn set_private_data_interface(&self, key: &GUID, interface: Interface) -> HRESULT {
        interface.add_ref();
        self.private_data.replace(key, Some(Value::Interface(interface)));
        S_OK
    }

    pub unsafe fn set_name(&self, name: *const u32) -> Result<HRESULT> {
        // SAFETY: a string, by the caller's contract.
        let bytes = unsafe { required_wide("Name", name) }?;
        Ok(self.set_private_data(&WKPDID_D3DDebugObjectNameW, bytes.len() as u32, Some(&bytes)))
    }
}
