//! A COM object: a vtable, a reference count and a body.

use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering, fence};

use super::private_data::PrivateData;
use super::{Interface, Out};
use crate::device::{Device, DeviceRef};
use crate::error::{Failure, Result};
use crate::sys::*;

/// One entry of a vtable.
#[repr(transparent)]
pub struct Slot(pub *const ());

// SAFETY: it is the address of a function.
unsafe impl Sync for Slot {}

/// The part of a class that comes from the headers.
pub trait Class {
    /// The interfaces that the vtable serves, besides `IUnknown`.
    const IIDS: &[GUID];

    /// The same address at every call, so it also identifies the class.
    fn vtable() -> *const Slot;
}

/// What an object holds, and how its class differs from the others.
pub trait Body: Sized {
    /// Whether a reference can be made without holding one, as for an object in a `Registry`.
    const CAN_BE_FOUND: bool = false;

    /// Whether it can be asked for `IUnknown`. Against COM's rules, D3D12's deserialisers cannot.
    const ANSWERS_AS_UNKNOWN: bool = true;

    /// Passes a debug name on to douze.
    fn rename(&self, _name: &str) {}

    /// Runs once a new object has its address.
    #[inline]
    fn announce(_object: &Object<Self>) {}

    /// The device that its failures are reported to.
    fn device(object: &Object<Self>) -> Option<&Device> {
        object.owner.as_deref()
    }

    /// Remembers the failure of a method that returns nothing.
    fn keep_failure(_object: &Object<Self>, _failure: &Failure) {}

    /// Answers `QueryInterface` with another object. The result holds a reference.
    fn query(_object: &Object<Self>, _iid: &GUID) -> Option<Interface> {
        None
    }

    /// The references that the object's own count leaves out.
    fn uncounted_references(&self) -> u32 {
        0
    }

    /// Runs after the last release, while the object still holds its device.
    fn retire(_object: &Object<Self>) {}

    /// Gives the memory of a new object.
    #[inline(always)]
    fn allocate() -> Room<Self> {
        Box::new_uninit()
    }

    /// Takes the memory of an object that is gone.
    #[inline(always)]
    fn free(room: Room<Self>) {
        drop(room);
    }
}

/// The memory of one object.
pub type Room<T> = Box<MaybeUninit<Object<T>>>;

#[repr(C)]
pub struct Object<T> {
    vtable: *const Slot,
    references: AtomicU32,
    pub body: T,
    pub(super) private_data: PrivateData,
    /// Last, so that the device outlives the body.
    owner: Option<DeviceRef>,
}

impl<T: Body> Object<T> {
    /// The device of a child.
    #[inline]
    pub fn device(&self) -> &Device {
        self.owner.as_deref().expect("only a device's children ask for it")
    }

    pub fn get_device(&self, out: Out<'_>) -> Result<HRESULT> {
        out.share(self.device())
    }

    /// Adds a reference, and returns the pointer that holds it.
    #[inline]
    pub fn share(&self) -> Interface {
        self.references.fetch_add(1, Ordering::Relaxed);
        Interface::of(self)
    }

    /// Adds a reference, unless the last one is gone.
    pub fn revive(&self) -> bool {
        let add = |count: u32| (count > 0).then_some(count + 1);
        self.references.fetch_update(Ordering::Acquire, Ordering::Relaxed, add).is_ok()
    }

    pub extern "C" fn add_ref(&self) -> u32 {
        self.references.fetch_add(1, Ordering::Relaxed) + 1 + self.body.uncounted_references()
    }

    /// # Safety
    ///
    /// The caller gives up a reference that it holds.
    pub unsafe extern "C" fn release(this: NonNull<Self>) -> u32 {
        // SAFETY: the caller's reference keeps the object alive until the subtraction.
        let (references, body) = unsafe { (&this.as_ref().references, &this.as_ref().body) };
        // The only holder needs no locked instruction: nobody else can change the count.
        if T::CAN_BE_FOUND || references.load(Ordering::Acquire) != 1 {
            let uncounted = body.uncounted_references();
            let left = references.fetch_sub(1, Ordering::Release) - 1;
            if left > 0 {
                return left + uncounted;
            }
            fence(Ordering::Acquire);
        }
        // A panic has printed its message, and the object is gone either way.
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            // SAFETY: that was the last reference.
            let object = unsafe { this.as_ref() };
            T::retire(object);
            object.private_data.notify_of_destruction();
            // SAFETY: `create` boxed it, and nothing can find it any more.
            let mut room: Room<T> = unsafe { Box::from_raw(this.cast().as_ptr()) };
            // SAFETY: it still holds the object.
            unsafe { room.assume_init_drop() };
            T::free(room);
        }));
        0
    }
}

impl<T: Body> Object<T>
where
    Self: Class,
{
    /// A new object with one reference.
    #[inline(always)]
    pub fn create(device: Option<&Device>, body: impl Into<T>) -> NonNull<Self> {
        // Make every call before the struct literal, so that the compiler builds the body in place.
        let (room, owner) = (Box::leak(T::allocate()), device.map(DeviceRef::new));
        NonNull::from(room.write(Self {
            vtable: Self::vtable(),
            references: AtomicU32::new(1),
            body: body.into(),
            private_data: PrivateData::default(),
            owner,
        }))
    }

    /// Whether its own vtable is that interface.
    #[inline(always)]
    pub fn implements(iid: &GUID) -> bool {
        // `contains` would not be inlined.
        Self::IIDS.iter().any(|known| known == iid) || T::ANSWERS_AS_UNKNOWN && *iid == IID_IUnknown
    }

    /// A new reference to the interface, if the object has it.
    pub fn query(&self, iid: &GUID) -> Option<Interface> {
        if *iid == IID_ID3DDestructionNotifier && Self::implements(&IID_ID3D12Object) {
            return Some(self.private_data.notifier(self.share()));
        }
        T::query(self, iid).or_else(|| Self::implements(iid).then(|| self.share()))
    }

    pub extern "C" fn query_interface(
        &self,
        iid: Option<&GUID>,
        out: Option<&mut Interface>,
    ) -> HRESULT {
        let Some(out) = out else { return E_POINTER };
        self.call("IUnknown::QueryInterface", || Out::of(iid, Some(out)).share(self))
    }
}
