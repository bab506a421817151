//! Heaps, resources and fences that cross processes, as file descriptors.
//!
//! A D3D12 handle also tells its opener what the object is, and a Vulkan descriptor does not. So a
//! handle is a [socket](socket) in which one message waits for ever: a [description](message), and
//! the descriptor of the memory. Opening peeks at the message, which leaves it for the next opener.

mod fence;
mod memory;
mod message;
mod socket;

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use self::message::{Kind, Reader};
use crate::{Device, Fence, Heap, Resource, Result, SharingError};

/// A heap, a committed resource or a fence, as a file descriptor. It keeps the memory alive.
///
/// Pass it to another process by inheritance or over a Unix socket, and never read from it.
///
/// ```
/// # use douze::*;
/// # let (device, other) = (Device::new()?, Device::new()?);
/// let fence = device.create_shared_fence(0)?;
/// let opened = other.open_shared_fence(&fence.create_shared_handle()?)?;
/// fence.signal(7)?;
/// assert_eq!(opened.get_completed_value(), 7);
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "HANDLE")]
#[derive(Debug)]
pub struct SharedHandle(OwnedFd);

/// What a [`SharedHandle`] opens as.
#[derive(Debug, Clone)]
pub enum SharedObject {
    /// A heap.
    Heap(Heap),
    /// A committed resource, in COMMON.
    Resource(Resource),
    /// A fence.
    Fence(Fence),
}

impl SharedHandle {
    /// A handle that has come from another process. Opening fails if it is any other kind of file.
    ///
    /// # Safety
    ///
    /// It is not a forgery: no program but douze has written a message in douze's format to it. The
    /// driver trusts what that message says of the memory.
    pub unsafe fn from_fd(fd: OwnedFd) -> Self {
        Self(fd)
    }

    fn duplicate(file: &File) -> Result<Self> {
        Ok(Self(duplicate(file.as_fd())?))
    }
}

impl AsFd for SharedHandle {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl From<SharedHandle> for OwnedFd {
    fn from(handle: SharedHandle) -> Self {
        handle.0
    }
}

impl Device {
    /// Opens whichever kind of object `handle` is. Memory must be of the same GPU and driver.
    #[doc(alias = "OpenSharedHandle")]
    #[track_caller]
    pub fn open_shared_handle(&self, handle: &SharedHandle) -> Result<SharedObject> {
        let (kind, message, fd) = Reader::open(handle)?;
        Ok(match kind {
            Kind::Heap => SharedObject::Heap(self.import_heap(handle, message, fd)?),
            Kind::Resource => SharedObject::Resource(self.import_resource(handle, message, fd)?),
            Kind::Fence => SharedObject::Fence(self.import_fence(fd)?),
        })
    }

    /// Opens the handle of a heap.
    #[track_caller]
    pub fn open_shared_heap(&self, handle: &SharedHandle) -> Result<Heap> {
        let (message, fd) = Reader::open_as(handle, Kind::Heap)?;
        self.import_heap(handle, message, fd)
    }

    /// Opens the handle of a resource, which starts in COMMON.
    #[track_caller]
    pub fn open_shared_resource(&self, handle: &SharedHandle) -> Result<Resource> {
        let (message, fd) = Reader::open_as(handle, Kind::Resource)?;
        self.import_resource(handle, message, fd)
    }

    /// Opens the handle of a fence, which may come from any GPU.
    #[track_caller]
    pub fn open_shared_fence(&self, handle: &SharedHandle) -> Result<Fence> {
        self.import_fence(Reader::open_as(handle, Kind::Fence)?.1)
    }
}

fn duplicate(fd: BorrowedFd<'_>) -> Result<OwnedFd, SharingError> {
    fd.try_clone_to_owned().map_err(|error| failure("dup", error))
}

fn failure(call: &'static str, error: std::io::Error) -> SharingError {
    SharingError::System { call, reason: error.to_string() }
}

/// The failure of the system call that this thread has just made.
fn last_failure(call: &'static str) -> SharingError {
    failure(call, std::io::Error::last_os_error())
}
