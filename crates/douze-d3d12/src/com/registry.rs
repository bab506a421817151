//! Objects of which a second request returns the same instance, while the program holds a
//! reference.

use std::ops::Deref;
use std::ptr::NonNull;

use parking_lot::Mutex;

use super::{Body, Class, Object};
use crate::device::Device;
use crate::error::Result;

/// The live objects of one class. It holds no reference, so the class sets [`Body::CAN_BE_FOUND`]
/// and calls [`Self::remove`] from [`Body::retire`].
pub struct Registry<T>(Mutex<Vec<NonNull<Object<T>>>>);

// SAFETY: any thread may use a COM object, and the list is behind a lock.
unsafe impl<T> Sync for Registry<T> {}

impl<T: Body> Registry<T>
where
    Object<T>: Class,
{
    pub const fn new() -> Self {
        const { assert!(T::CAN_BE_FOUND) };
        Self(Mutex::new(Vec::new()))
    }

    pub fn find(&self, is_wanted: impl Fn(&T) -> bool) -> Option<Found<T>> {
        revive(&self.0.lock(), is_wanted)
    }

    /// The lock is held throughout, so two threads that ask at once get one object.
    pub fn find_or_create(
        &self,
        is_wanted: impl Fn(&T) -> bool,
        create: impl FnOnce() -> Result<T>,
    ) -> Result<Found<T>> {
        let mut objects = self.0.lock();
        if let Some(found) = revive(&objects, is_wanted) {
            return Ok(found);
        }
        let object = Object::create(None, create()?);
        objects.push(object);
        Ok(Found(object))
    }

    pub fn remove(&self, object: &Object<T>) {
        self.0.lock().retain(|known| *known != object.into());
    }
}

fn revive<T: Body>(
    locked: &[NonNull<Object<T>>],
    is_wanted: impl Fn(&T) -> bool,
) -> Option<Found<T>> {
    let revived = locked.iter().find(|object| {
        // SAFETY: an object leaves the registry, under the lock, before it is freed.
        let object = unsafe { object.as_ref() };
        is_wanted(&object.body) && object.revive()
    });
    revived.copied().map(Found)
}

/// One reference to an object.
pub struct Found<T: Body>(NonNull<Object<T>>);

impl<T: Body> Found<T>
where
    Object<T>: Class,
{
    /// The one reference to a new object.
    pub fn new(device: Option<&Device>, body: impl Into<T>) -> Self {
        let this = Self(Object::create(device, body));
        T::announce(&this);
        this
    }

    /// Another reference to `object`.
    pub fn of(object: &Object<T>) -> Self {
        object.share();
        Self(object.into())
    }
}

impl<T: Body> Deref for Found<T> {
    type Target = Object<T>;

    fn deref(&self) -> &Object<T> {
        // SAFETY: the reference keeps the object alive.
        unsafe { self.0.as_ref() }
    }
}

impl<T: Body> Drop for Found<T> {
    fn drop(&mut self) {
        // SAFETY: this gives up the one reference that it holds.
        unsafe { Object::release(self.0) };
    }
}
