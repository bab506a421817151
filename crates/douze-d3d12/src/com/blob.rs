//! `ID3DBlob`: bytes that the caller owns.

use std::cell::UnsafeCell;

use super::{Body, Interface, Object};
use crate::sys::c_void;

pub type Blob = Object<Bytes>;

/// The caller may write to them.
pub struct Bytes(Box<[UnsafeCell<u8>]>);

impl Body for Bytes {}

impl Blob {
    pub fn holding(bytes: &[u8]) -> Interface {
        Interface::of(Self::create(
            None,
            Bytes(bytes.iter().copied().map(UnsafeCell::new).collect()),
        ))
    }

    pub fn get_buffer_pointer(&self) -> *mut c_void {
        UnsafeCell::raw_get(self.body.0.as_ptr()).cast()
    }

    pub fn get_buffer_size(&self) -> usize {
        self.body.0.len()
    }
}
