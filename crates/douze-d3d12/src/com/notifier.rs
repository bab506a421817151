//! `ID3DDestructionNotifier`: callbacks that run when an object's last reference goes.
//!
//! It is a further interface of that object, with a vtable of its own and the object's count.

use std::collections::BTreeMap;
use std::ptr::NonNull;

use parking_lot::Mutex;

use super::{Interface, Slot, put};
use crate::sys::*;

/// `PFN_DESTRUCTION_CALLBACK`
type Callback = unsafe extern "C" fn(*mut c_void);

#[repr(C)]
pub(super) struct Notifier {
    vtable: *const Slot,
    /// The object that holds this.
    owner: Interface,
    registered: Mutex<Registered>,
}

#[derive(Default)]
struct Registered {
    /// By id, and so in the order of registration, each with the caller's pointer.
    callbacks: BTreeMap<u32, (Callback, *mut c_void)>,
    last_id: u32,
}

static VTABLE: [Slot; 5] = [
    Slot(Notifier::query_interface as _),
    Slot(Notifier::add_ref as _),
    Slot(Notifier::release as _),
    Slot(Notifier::register as _),
    Slot(Notifier::unregister as _),
];

impl Notifier {
    pub fn new(owner: Interface) -> Self {
        Self { vtable: VTABLE.as_ptr(), owner, registered: Mutex::default() }
    }

    pub fn interface(&self) -> Interface {
        Interface(Some(NonNull::from(self).cast()))
    }

    pub fn notify(&self) {
        let callbacks = std::mem::take(&mut self.registered.lock().callbacks);
        for (callback, data) in callbacks.into_values() {
            // SAFETY: the caller registered this function for this pointer.
            unsafe { callback(data) };
        }
    }

    extern "C" fn query_interface(
        &self,
        iid: Option<&GUID>,
        out: Option<&mut Interface>,
    ) -> HRESULT {
        self.owner.query_interface(iid, out)
    }

    extern "C" fn add_ref(&self) -> u32 {
        self.owner.add_ref()
    }

    /// It takes a pointer, because the last release frees the notifier with its owner.
    unsafe extern "C" fn release(this: NonNull<Self>) -> u32 {
        // SAFETY: the caller gives up a reference, which keeps both alive until then.
        unsafe { this.as_ref().owner.release() }
    }

    extern "C" fn register(
        &self,
        callback: Option<Callback>,
        data: *mut c_void,
        id: Option<&mut u32>,
    ) -> HRESULT {
        let Some(callback) = callback else { return DXGI_ERROR_INVALID_CALL };
        let Registered { callbacks, last_id } = &mut *self.registered.lock();
        *last_id = last_id.wrapping_add(1);
        callbacks.insert(*last_id, (callback, data));
        put(id, *last_id);
        S_OK
    }

    extern "C" fn unregister(&self, id: u32) -> HRESULT {
        self.registered.lock().callbacks.remove(&id).map_or(DXGI_ERROR_NOT_FOUND, |_| S_OK)
    }
}
