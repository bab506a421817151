//! Events. A `HANDLE` is the number of an eventfd, and setting it adds 1.
//!
//! A wait needs a descriptor of its own: the caller may close theirs first, and that number may by
//! then belong to a file. A program can have any number of waits on one event and only so many open
//! files, so those waits share one duplicate.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd, RawFd};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::error::{AbiError, Failure, Result};
use crate::sys::*;

/// By the caller's number, the latest duplicate that was made of it.
static DUPLICATES: Mutex<BTreeMap<RawFd, Weak<File>>> = Mutex::new(BTreeMap::new());

/// One of the caller's events, kept open.
#[derive(Clone)]
pub struct Event(Arc<File>);

impl Event {
    pub fn keep(handle: *mut c_void) -> Result<Self> {
        let bad = || Failure::from(AbiError::BadEvent { handle: handle.addr() });
        let number = RawFd::try_from(handle.addr()).map_err(|_| bad())?;
        let mut duplicates = DUPLICATES.lock();
        let known = duplicates.get(&number).and_then(Weak::upgrade);
        if let Some(file) = known.filter(|file| is_duplicate_of(file, number)) {
            return Ok(Self(file));
        }
        let file = Arc::new(File::from(duplicate(handle)?.ok_or_else(bad)?));
        duplicates.insert(number, Arc::downgrade(&file));
        Ok(Self(file))
    }

    /// A new event of which each read takes one setting, as a wait on a semaphore does.
    pub fn semaphore() -> Result<Self> {
        // SAFETY: it takes no pointer.
        match unsafe { libc::eventfd(0, libc::EFD_CLOEXEC | libc::EFD_SEMAPHORE) } {
            -1 => Err(no_file_left(io::Error::last_os_error())),
            // SAFETY: the descriptor has just been opened, and has no other owner.
            number => Ok(Self(Arc::new(unsafe { File::from_raw_fd(number) }))),
        }
    }

    /// A new handle to the event, for the caller to close.
    pub fn give(&self) -> Result<*mut c_void> {
        let number = self.0.try_clone().map_err(no_file_left)?.into_raw_fd();
        Ok(std::ptr::without_provenance_mut(number as usize))
    }

    pub fn set(&self) {
        // An eventfd refuses only when its count is at the maximum, and then it is set already.
        if let Err(error) = (&*self.0).write_all(&1u64.to_ne_bytes()) {
            log::error!(target: "douze", "a fence's HANDLE is not an eventfd: {error}");
        }
    }
}

/// A descriptor of our own for the caller's `handle`; `None` if no file is open there.
pub fn duplicate(handle: *mut c_void) -> Result<Option<OwnedFd>> {
    let Ok(number) = RawFd::try_from(handle.addr()) else { return Ok(None) };
    // SAFETY: it is only duplicated, which fails cleanly if it is not open.
    match unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned() {
        Err(error) if error.raw_os_error() == Some(libc::EBADF) => Ok(None),
        result => result.map(Some).map_err(no_file_left),
    }
}

pub fn no_file_left(error: io::Error) -> Failure {
    AbiError::NoFileLeft { reason: error.to_string() }.into()
}

/// Whether `number` is still the open file that `ours` was duplicated from.
///
/// All eventfds have one inode, so `fstat` cannot tell. Duplicates share their status flags, though,
/// and `O_APPEND` means nothing to an eventfd: if flipping ours flips theirs, they are one file.
fn is_duplicate_of(ours: &File, number: RawFd) -> bool {
    // SAFETY: reading the flags of any number is harmless; it gives -1 if nothing is open there.
    let flags_of = |number| unsafe { libc::fcntl(number, libc::F_GETFL) };
    // SAFETY: `ours` is open, and the flags are its own but for `O_APPEND`.
    let set_ours = |flags: i32| unsafe { libc::fcntl(ours.as_raw_fd(), libc::F_SETFL, flags) };
    let flags = flags_of(ours.as_raw_fd());
    if flags_of(number) != flags {
        return false;
    }
    set_ours(flags ^ libc::O_APPEND);
    let follows = flags_of(number) == flags ^ libc::O_APPEND;
    set_ours(flags);
    follows
}
