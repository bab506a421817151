//! Pointers from C as references. Each function takes the parameter's name, for the error.
//!
//! # Safety
//!
//! For all of them, the pointer keeps to the caller's contract for as long as the result is used.

use std::ffi::{CStr, c_char};
use std::slice;

use crate::error::{AbiError, Result};

#[inline(always)]
pub unsafe fn optional<'a, T>(_name: &'static str, pointer: *const T) -> Result<Option<&'a T>> {
    // SAFETY: the module's contract.
    Ok(unsafe { pointer.as_ref() })
}

#[inline(always)]
pub unsafe fn optional_mut<'a, T>(_: &'static str, pointer: *mut T) -> Result<Option<&'a mut T>> {
    // SAFETY: the module's contract.
    Ok(unsafe { pointer.as_mut() })
}

#[inline(always)]
pub unsafe fn required<'a, T>(name: &'static str, pointer: *const T) -> Result<&'a T> {
    // SAFETY: the module's contract.
    present(name, unsafe { pointer.as_ref() })
}

#[inline(always)]
pub unsafe fn required_mut<'a, T>(name: &'static str, pointer: *mut T) -> Result<&'a mut T> {
    // SAFETY: the module's contract.
    present(name, unsafe { pointer.as_mut() })
}

#[inline(always)]
pub unsafe fn optional_slice<'a, T>(
    _name: &'static str,
    pointer: *const T,
    count: usize,
) -> Result<Option<&'a [T]>> {
    // SAFETY: the module's contract.
    Ok((!pointer.is_null()).then(|| unsafe { slice::from_raw_parts(pointer, count) }))
}

#[inline(always)]
pub unsafe fn optional_slice_mut<'a, T>(
    _name: &'static str,
    pointer: *mut T,
    count: usize,
) -> Result<Option<&'a mut [T]>> {
    // SAFETY: the module's contract.
    Ok((!pointer.is_null()).then(|| unsafe { slice::from_raw_parts_mut(pointer, count) }))
}

/// An empty array needs no pointer.
#[inline(always)]
pub unsafe fn required_slice<'a, T>(
    name: &'static str,
    pointer: *const T,
    count: usize,
) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the module's contract.
    present(name, unsafe { optional_slice(name, pointer, count) }?)
}

#[inline(always)]
pub unsafe fn required_slice_mut<'a, T>(
    name: &'static str,
    pointer: *mut T,
    count: usize,
) -> Result<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    // SAFETY: the module's contract.
    present(name, unsafe { optional_slice_mut(name, pointer, count) }?)
}

/// A string that ends in a zero.
pub unsafe fn optional_text(pointer: *const c_char) -> Option<String> {
    // SAFETY: the module's contract.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned())
}

#[inline(always)]
pub fn present<T>(name: &'static str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| AbiError::Null { name }.into())
}

/// Checks a count against D3D12's limit for it.
#[inline(always)]
pub fn at_most(name: &'static str, count: usize, limit: usize) -> Result<usize> {
    if count <= limit { Ok(count) } else { Err(AbiError::TooMany { name, count, limit }.into()) }
}

/// The text in 4-byte `WCHAR`s or in UTF-8, up to the first zero.
pub fn decode_text(bytes: &[u8], is_wide: bool) -> String {
    if !is_wide {
        return String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or(bytes))
            .into();
    }
    let units = bytes.as_chunks().0.iter().map(|&unit| u32::from_ne_bytes(unit));
    let decode = |unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER);
    units.take_while(|&unit| unit != 0).map(decode).collect()
}

/// Writes an output, if the caller asked for it.
#[inline(always)]
pub fn put<T>(output: Option<&mut T>, value: T) {
    if let Some(output) = output {
        *output = value;
    }
}

/// A string of 4-byte `WCHAR`s, with the zero that ends it.
pub unsafe fn required_wide(name: &'static str, pointer: *const u32) -> Result<Vec<u8>> {
    present(name, (!pointer.is_null()).then_some(()))?;
    // SAFETY: the module's contract; nothing past the zero is read.
    let units = (0..).map(|index| unsafe { pointer.add(index).read() });
    Ok(units.take_while(|&unit| unit != 0).chain([0]).flat_map(u32::to_ne_bytes).collect())
}

/// The text of such a string.
pub unsafe fn wide_text(name: &'static str, pointer: *const u32) -> Result<String> {
    // SAFETY: the module's contract.
    Ok(decode_text(&unsafe { required_wide(name, pointer) }?, true))
}
