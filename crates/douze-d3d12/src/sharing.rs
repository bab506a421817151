//! Shared handles. A `HANDLE` is the number of a file descriptor, which the caller closes.

use std::os::fd::{AsFd, AsRawFd, IntoRawFd};

use douze::{SharedHandle, SharedObject, SharingError};

use crate::com::{Interface, Out, present, required_mut};
use crate::device::Device;
use crate::error::{Result, refuse_if};
use crate::event::{duplicate, no_file_left};
use crate::fence::{self, Fence};
use crate::heap::Heap;
use crate::resource::{self, Resource};
use crate::sys::*;

impl Device {
    /// Whoever holds the descriptor has every right to the object, so `access` has nothing to limit.
    pub unsafe fn create_shared_handle(
        &self,
        object: Interface,
        attributes: Option<&SECURITY_ATTRIBUTES>,
        _access: u32,
        name: *const u32,
        handle: *mut *mut c_void,
    ) -> Result<()> {
        // SAFETY: it points to a `HANDLE` or is null, by the caller's contract.
        let handle = unsafe { required_mut("pHandle", handle) }?;
        *handle = std::ptr::null_mut();
        self.check_not_removed()?;
        refuse_if(!name.is_null(), "named handles")?;
        // A duplicate is never number 0, which would be a null `HANDLE`.
        let file = self.share_child(object)?.as_fd().try_clone_to_owned().map_err(no_file_left)?;
        if attributes.is_some_and(|attributes| attributes.bInheritHandle != 0) {
            // SAFETY: the descriptor is open, and this only clears its close-on-exec flag.
            unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETFD, 0) };
        }
        *handle = std::ptr::without_provenance_mut(file.into_raw_fd() as usize);
        Ok(())
    }

    fn share_child(&self, object: Interface) -> Result<SharedHandle> {
        present("pObject", (!object.is_null()).then_some(()))?;
        Ok(if let Some(heap) = object.downcast::<Heap>() {
            self.douze().create_shared_heap_handle(&heap.body)?
        } else if let Some(resource) = object.downcast::<Resource>() {
            self.douze().create_shared_resource_handle(resource.douze())?
        } else if let Some(fence) = object.downcast::<Fence>() {
            fence.body.douze.create_shared_handle()?
        } else {
            return Err(SharingError::NotShared { object: "object" }.into());
        })
    }

    pub fn open_shared_handle(&self, handle: *mut c_void, out: Out<'_>) -> Result<HRESULT> {
        let file = duplicate(handle)?.ok_or(SharingError::NotAHandle)?;
        // SAFETY: handles are not forged, by the caller's contract.
        match self.douze().open_shared_handle(&unsafe { SharedHandle::from_fd(file) })? {
            SharedObject::Heap(heap) => out.create(self, heap),
            SharedObject::Resource(opened) => out.create_as::<resource::State>(Some(self), opened),
            SharedObject::Fence(douze) => {
                out.create(self, fence::State { douze, flags: D3D12_FENCE_FLAG_SHARED })
            }
        }
    }
}
