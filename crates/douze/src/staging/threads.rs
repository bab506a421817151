//! Fills staging memory on several threads, since one core moves a fraction of what the bus can.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};
use std::thread;

/// A thread takes this much at a time.
const PIECE: usize = 256 << 10;
/// Starting a thread pays if there are this many bytes for it.
const BYTES_PER_THREAD: usize = 2 << 20;

static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, |cores| cores.get().min(4)));

/// Copies `size` bytes.
///
/// # Safety
///
/// As for `copy_from_nonoverlapping`.
pub(super) unsafe fn copy_on_threads(to: *mut u8, from: *const u8, size: usize) {
    let helpers = (size / BYTES_PER_THREAD).min(*THREADS).saturating_sub(1);
    if helpers == 0 {
        // SAFETY: the caller's contract.
        return unsafe { to.copy_from_nonoverlapping(from, size) };
    }
    let ([to, from], next) = ([to, from.cast_mut()].map(AtomicPtr::new), AtomicUsize::new(0));
    let work = || {
        let [to, from] = [&to, &from].map(|start| start.load(Ordering::Relaxed));
        let pieces = std::iter::repeat_with(|| next.fetch_add(PIECE, Ordering::Relaxed));
        for at in pieces.take_while(|&at| at < size) {
            // SAFETY: the caller's contract; each piece is in bounds, and goes to one thread.
            unsafe { to.add(at).copy_from_nonoverlapping(from.add(at), PIECE.min(size - at)) };
        }
    };
    thread::scope(|scope| {
        // A thread that cannot start leaves its pieces to the others.
        (0..helpers).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
}
