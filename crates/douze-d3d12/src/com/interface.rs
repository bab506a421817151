//! Interface pointers, on their way in and on their way out.

use std::ptr::NonNull;

use super::{Body, Class, Object, Slot, present};
use crate::device::Device;
use crate::error::{AbiError, Result};
use crate::sys::*;

/// A pointer to any COM object, or null. It holds no reference of its own.
///
/// One that came from C is alive for the call, by the caller's contract.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct Interface(pub(super) Option<NonNull<*const Slot>>);

impl Interface {
    pub const NULL: Self = Self(None);

    #[inline(always)]
    pub fn of<T>(object: impl Into<NonNull<Object<T>>>) -> Self {
        Self(Some(object.into().cast()))
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.0.is_none()
    }

    /// The object, if it is of this class.
    #[inline(always)]
    pub fn downcast<C: Class>(&self) -> Option<&C> {
        // SAFETY: the object is alive and starts with its vtable, which only a `C` shares.
        self.0.and_then(|at| unsafe { (at.read() == C::vtable()).then(|| at.cast().as_ref()) })
    }

    #[inline(always)]
    pub fn optional<C: Class>(&self, name: &'static str) -> Result<Option<&C>> {
        if self.is_null() { Ok(None) } else { self.required(name).map(Some) }
    }

    #[inline(always)]
    pub fn required<C: Class>(&self, name: &'static str) -> Result<&C> {
        present(name, self.0)?;
        self.downcast().ok_or_else(|| AbiError::WrongObject { name }.into())
    }

    /// Calls `QueryInterface`, whoever made the object.
    pub fn query_interface(self, iid: Option<&GUID>, out: Option<&mut Interface>) -> HRESULT {
        type Query = extern "C" fn(Interface, Option<&GUID>, Option<&mut Interface>) -> HRESULT;
        // SAFETY: slot 0 of every COM object has this signature.
        unsafe { self.method::<Query>(0) }.map_or(E_POINTER, |query| query(self, iid, out))
    }

    /// Calls `AddRef`, whoever made the object.
    pub fn add_ref(self) -> u32 {
        // SAFETY: slot 1 of every COM object has this signature, and it only adds.
        unsafe { self.method::<Counter>(1) }.map_or(0, |add_ref| add_ref(self))
    }

    /// # Safety
    ///
    /// The caller gives up a reference that it holds.
    pub unsafe fn release(self) -> u32 {
        // SAFETY: slot 2 of every COM object has this signature, and the reference is the caller's.
        unsafe { self.method::<Counter>(2) }.map_or(0, |release| release(self))
    }

    /// # Safety
    ///
    /// The vtable has a function of type `F` in `slot`.
    unsafe fn method<F>(self, slot: usize) -> Option<F> {
        // SAFETY: the object is alive and starts with its vtable; the rest is the caller's contract.
        self.0.map(|object| unsafe { object.read().add(slot).cast::<F>().read() })
    }
}

/// `AddRef` or `Release`.
type Counter = extern "C" fn(Interface) -> u32;

/// The `riid` and `ppv` of a call that gives an object. Without `ppv` the call only validates.
pub struct Out<'a> {
    iid: Option<&'a GUID>,
    pointer: Option<&'a mut Interface>,
}

impl<'a> Out<'a> {
    /// # Safety
    ///
    /// Both keep to the caller's contract.
    #[inline(always)]
    pub unsafe fn new(iid: *const GUID, pointer: *mut *mut c_void) -> Self {
        // SAFETY: the caller's contract; an `Interface` is a pointer that may be null.
        unsafe { Self::of(iid.as_ref(), pointer.cast::<Interface>().as_mut()) }
    }

    /// Clears the pointer, which stays null if the call fails.
    #[inline(always)]
    pub fn of(iid: Option<&'a GUID>, mut pointer: Option<&'a mut Interface>) -> Self {
        if let Some(pointer) = &mut pointer {
            **pointer = Interface::NULL;
        }
        Self { iid, pointer }
    }

    #[inline(always)]
    pub fn only_validates(&self) -> bool {
        self.pointer.is_none()
    }

    /// Gives a new child of `device`.
    #[inline(always)]
    pub fn create<T: Body>(self, device: &Device, body: T) -> Result<HRESULT>
    where
        Object<T>: Class,
    {
        self.create_in(Some(device), body)
    }

    /// Gives a new object.
    #[inline(always)]
    pub fn create_in<T: Body>(self, device: Option<&Device>, body: T) -> Result<HRESULT>
    where
        Object<T>: Class,
    {
        self.create_as::<T>(device, body)
    }

    /// Gives a new object, whose body is made from `body` once it has its memory.
    #[inline(always)]
    pub fn create_as<T: Body>(self, device: Option<&Device>, body: impl Into<T>) -> Result<HRESULT>
    where
        Object<T>: Class,
    {
        device.map_or(Ok(()), Device::check_not_removed)?;
        let Some(pointer) = self.pointer else { return Ok(S_FALSE) };
        if !Object::<T>::implements(present("riid", self.iid)?) {
            return Ok(E_NOINTERFACE);
        }
        let object = Object::<T>::create(device, body);
        // SAFETY: it has just been made, and nothing else has its one reference.
        T::announce(unsafe { object.as_ref() });
        *pointer = Interface::of(object);
        Ok(S_OK)
    }

    /// Gives another reference to `object`.
    pub fn share<T: Body>(self, object: &Object<T>) -> Result<HRESULT>
    where
        Object<T>: Class,
    {
        let Some(pointer) = self.pointer else { return Ok(S_FALSE) };
        *pointer = object.query(present("riid", self.iid)?).unwrap_or_default();
        Ok(if pointer.is_null() { E_NOINTERFACE } else { S_OK })
    }
}
