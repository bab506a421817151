//! An `Arc` of a resource whose allocation goes to the thread's next resource.
//!
//! Creating a placed buffer does so little that the allocator would take half of its time.

use std::cell::RefCell;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::sync::atomic::{Ordering, fence};
use std::sync::{Arc, Weak};

use arrayvec::ArrayVec;

use super::ResourceInner;

type Empty = Arc<MaybeUninit<ResourceInner>>;

thread_local! {
    /// Nothing else holds any of these, strongly or weakly.
    static SPARES: RefCell<ArrayVec<Empty, 64>> = const { RefCell::new(ArrayVec::new_const()) };
}

#[derive(Clone)]
pub(crate) struct Recycled(ManuallyDrop<Arc<ResourceInner>>);

impl Recycled {
    /// `value` is called once there is a place for it, so that it is built there and not copied.
    #[inline(always)]
    pub fn new(value: impl FnOnce() -> ResourceInner) -> Self {
        let spare = SPARES.try_with(|spares| spares.borrow_mut().pop());
        let empty = spare.ok().flatten().unwrap_or_else(Arc::new_uninit);
        // SAFETY: nothing else holds the allocation.
        unsafe { Arc::as_ptr(&empty).cast_mut().write(MaybeUninit::new(value())) };
        // SAFETY: it has just been filled.
        unsafe { empty.assume_init() }.into()
    }

    /// The only way to a weak reference, so that a drop can rule one out with no locked instruction.
    #[inline]
    pub fn downgrade(&self) -> Weak<ResourceInner> {
        self.has_weak.store(true, Ordering::Relaxed);
        Arc::downgrade(&self.0)
    }

    /// The resource, if nothing else holds it.
    pub fn get_mut(&mut self) -> Option<&mut ResourceInner> {
        Arc::get_mut(&mut self.0)
    }
}

impl From<Arc<ResourceInner>> for Recycled {
    #[inline]
    fn from(inner: Arc<ResourceInner>) -> Self {
        Self(ManuallyDrop::new(inner))
    }
}

impl std::ops::Deref for Recycled {
    type Target = ResourceInner;

    #[inline]
    fn deref(&self) -> &ResourceInner {
        &self.0
    }
}

impl Drop for Recycled {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let inner = unsafe { ManuallyDrop::take(&mut self.0) };
        if Arc::strong_count(&inner) == 1 {
            // Whoever made a weak reference has released a strong one since, so the flag shows.
            fence(Ordering::Acquire);
            if !inner.has_weak.load(Ordering::Relaxed) {
                recycle(inner);
            }
        }
    }
}

/// `only` has no clone and no weak reference.
fn recycle(only: Arc<ResourceInner>) {
    let value = Arc::into_raw(only);
    // SAFETY: `MaybeUninit` has the layout of what it holds, and never drops it.
    let empty: Empty = unsafe { Arc::from_raw(value.cast()) };
    // SAFETY: nothing else can reach the value, and `empty` keeps its memory.
    unsafe { value.cast_mut().drop_in_place() };
    let _ = SPARES.try_with(|spares| spares.borrow_mut().try_push(empty));
}
