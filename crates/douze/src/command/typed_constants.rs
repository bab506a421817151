//! Root constants from a value of the program's own type.

use std::borrow::Cow;

use bytemuck::NoUninit;

use super::{Bundle, CommandList};

/// The words of `value`, which are copied only if it is not aligned as they are.
#[inline]
fn words<T: NoUninit>(value: &T) -> Cow<'_, [u32]> {
    const { assert!(size_of::<T>().is_multiple_of(4), "root constants are whole 32-bit words") };
    let bytes = bytemuck::bytes_of(value);
    bytemuck::try_cast_slice(bytes)
        .map_or_else(|_| Cow::Owned(bytemuck::pod_collect_to_vec(bytes)), Cow::Borrowed)
}

macro_rules! typed_constants {
    ($($recorder:ty),+) => {$(
        impl $recorder {
            /// Sets the constants of a root parameter of draws, from the first on, to the words of
            /// `value`: a number, an array or a `#[repr(C)]` struct.
            #[inline]
            #[track_caller]
            pub fn set_graphics_root_constants<T: NoUninit>(&mut self, parameter: u32, value: &T) {
                self.set_graphics_root_32bit_constants(parameter, &words(value), 0);
            }

            /// Like [`set_graphics_root_constants`](Self::set_graphics_root_constants), for dispatches.
            #[inline]
            #[track_caller]
            pub fn set_compute_root_constants<T: NoUninit>(&mut self, parameter: u32, value: &T) {
                self.set_compute_root_32bit_constants(parameter, &words(value), 0);
            }
        }
    )+};
}

typed_constants!(CommandList, Bundle);
