//! Fences whose value lies in memory that several processes map.
//!
//! A Vulkan semaphore would not do: it cannot go backwards, and not every driver exports one.

use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::message::{Kind, Writer};
use super::{SharedHandle, failure, last_failure};
use crate::scheduler::SharedValue;
use crate::{Device, Fence, Result, SharingError};

const SIZE: usize = size_of::<AtomicU64>();

/// A file that holds one value and cannot shrink, and where it is mapped.
struct MappedValue {
    file: File,
    value: *const AtomicU64,
}

// SAFETY: the pointer stands for a shared reference to an atomic.
unsafe impl Send for MappedValue {}
// SAFETY: as above.
unsafe impl Sync for MappedValue {}

impl MappedValue {
    fn new() -> Result<Self, SharingError> {
        // SAFETY: the name ends in a zero.
        let fd = unsafe {
            libc::memfd_create(c"douze fence".as_ptr(), libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING)
        };
        if fd < 0 {
            return Err(last_failure("memfd_create"));
        }
        // SAFETY: the descriptor is new.
        let file = unsafe { File::from_raw_fd(fd) };
        file.set_len(SIZE as u64).map_err(|error| failure("ftruncate", error))?;
        // SAFETY: the descriptor is open, and this command takes an integer.
        if unsafe { libc::fcntl(fd, libc::F_ADD_SEALS, libc::F_SEAL_SHRINK) } < 0 {
            return Err(last_failure("fcntl"));
        }
        Self::map(file)
    }

    /// `file` was made by [`new`](Self::new), in this process or another.
    fn map(file: File) -> Result<Self, SharingError> {
        let (anywhere, access) = (std::ptr::null_mut(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: a new mapping disturbs nothing.
        match unsafe { libc::mmap(anywhere, SIZE, access, libc::MAP_SHARED, file.as_raw_fd(), 0) } {
            libc::MAP_FAILED => Err(last_failure("mmap")),
            address => Ok(Self { file, value: address.cast() }),
        }
    }
}

impl SharedValue for MappedValue {
    fn value(&self) -> &AtomicU64 {
        // SAFETY: the mapping lives as long as this, is aligned to a page, and is only used atomically.
        unsafe { &*self.value }
    }

    fn file(&self) -> &File {
        &self.file
    }
}

impl Drop for MappedValue {
    fn drop(&mut self) {
        // SAFETY: this is the mapping, and every reference into it borrowed from `self`.
        unsafe { libc::munmap(self.value.cast_mut().cast(), SIZE) };
    }
}

impl Device {
    /// Creates a fence that other devices and processes can open.
    ///
    /// They see a signal up to two milliseconds late, and can miss a value that lasts for less.
    #[doc(alias = "D3D12_FENCE_FLAG_SHARED")]
    #[track_caller]
    pub fn create_shared_fence(&self, value: u64) -> Result<Fence> {
        let mapped = MappedValue::new()?;
        mapped.value().store(value, Ordering::Release);
        self.create_fence_over(Arc::new(mapped))
    }

    #[track_caller]
    pub(super) fn import_fence(&self, fd: OwnedFd) -> Result<Fence> {
        self.create_fence_over(Arc::new(MappedValue::map(fd.into())?))
    }
}

impl Fence {
    /// Creates a handle to a fence that was [created as shared](Device::create_shared_fence), or
    /// opened.
    #[doc(alias = "CreateSharedHandle")]
    pub fn create_shared_handle(&self) -> Result<SharedHandle> {
        let shared = self.shared_value().ok_or(SharingError::NotShared { object: "fence" })?;
        Ok(Writer::new(Kind::Fence).finish(shared.file().as_fd())?)
    }
}
