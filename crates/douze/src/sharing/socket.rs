//! A Unix socket that holds one message, with one file descriptor.

use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

use super::{failure, last_failure};
use crate::SharingError;

/// A control message with one descriptor, as `CMSG_SPACE` lays it out.
#[repr(C)]
struct Rights {
    header: libc::cmsghdr,
    fd: RawFd,
}

const RIGHTS_LENGTH: usize = size_of::<libc::cmsghdr>() + size_of::<RawFd>();

impl Rights {
    fn empty() -> Self {
        // SAFETY: it is made of integers.
        unsafe { std::mem::zeroed() }
    }

    /// The header of a message with these rights. It points to them and to `bytes`.
    fn message(&mut self, bytes: &mut libc::iovec) -> libc::msghdr {
        // SAFETY: it is made of integers and of pointers that may be null.
        let mut message: libc::msghdr = unsafe { std::mem::zeroed() };
        (message.msg_iov, message.msg_iovlen) = (bytes, 1);
        // With no padding, the kernel has no room to open a second descriptor.
        (message.msg_control, message.msg_controllen) =
            ((&raw mut *self).cast(), RIGHTS_LENGTH as _);
        message
    }
}

/// A socket in which `words` and a duplicate of `fd` wait. Nothing more can be sent to it.
pub(super) fn holding(words: &[u64], fd: BorrowedFd<'_>) -> Result<OwnedFd, SharingError> {
    let (sender, receiver) = UnixStream::pair().map_err(|error| failure("socketpair", error))?;
    let mut rights = Rights { fd: fd.as_raw_fd(), ..Rights::empty() };
    rights.header.cmsg_len = RIGHTS_LENGTH as _;
    (rights.header.cmsg_level, rights.header.cmsg_type) = (libc::SOL_SOCKET, libc::SCM_RIGHTS);
    let mut bytes =
        libc::iovec { iov_base: words.as_ptr().cast_mut().cast(), iov_len: size_of_val(words) };
    let (message, flags) = (rights.message(&mut bytes), libc::MSG_DONTWAIT | libc::MSG_NOSIGNAL);
    // SAFETY: the message points to live data of the lengths that it gives, which is only read.
    let sent = unsafe { libc::sendmsg(sender.as_raw_fd(), &message, flags) };
    if sent == size_of_val(words) as isize {
        Ok(receiver.into())
    } else {
        Err(last_failure("sendmsg"))
    }
}

/// Up to `limit` words that wait in `socket`, and a duplicate of the descriptor beside them. It
/// never blocks, and takes nothing out of a socket that is not a handle.
pub(super) fn peek(
    socket: BorrowedFd<'_>,
    limit: usize,
) -> Result<(Vec<u64>, OwnedFd), SharingError> {
    let (mut words, mut rights) = (vec![0_u64; limit], Rights::empty());
    let mut bytes =
        libc::iovec { iov_base: words.as_mut_ptr().cast(), iov_len: size_of_val(&*words) };
    let mut message = rights.message(&mut bytes);
    let flags = libc::MSG_PEEK | libc::MSG_DONTWAIT | libc::MSG_CMSG_CLOEXEC;
    // SAFETY: the message points to live, writable data of the lengths that it gives.
    let received = unsafe { libc::recvmsg(socket.as_raw_fd(), &mut message, flags) };
    let length = usize::try_from(received).map_err(|_| SharingError::NotAHandle)?;
    let libc::cmsghdr { cmsg_len, cmsg_level, cmsg_type, .. } = rights.header;
    if (cmsg_len, cmsg_level, cmsg_type) != (RIGHTS_LENGTH as _, libc::SOL_SOCKET, libc::SCM_RIGHTS)
    {
        let is_dropped = message.msg_flags & libc::MSG_CTRUNC != 0 && cmsg_len == 0;
        let no_file_left = || failure("recvmsg", std::io::Error::from_raw_os_error(libc::EMFILE));
        return Err(if is_dropped { no_file_left() } else { SharingError::NotAHandle });
    }
    words.truncate(length / size_of::<u64>());
    // SAFETY: the kernel has just opened this descriptor for us.
    Ok((words, unsafe { OwnedFd::from_raw_fd(rights.fd) }))
}
