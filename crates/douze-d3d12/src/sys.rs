//! The headers' structs and constants, under their own names.

#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]
#![allow(clippy::upper_case_acronyms)]

pub use std::ffi::{c_char, c_void};

use crate::com::Interface;

/// Declares a struct or a union, and checks its size and offsets against the C compiler's.
macro_rules! c_type {
    ($keyword:tt $name:ident[$size:literal] { $($field:ident @ $offset:literal: $type:ty),+ }) => {
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub $keyword $name { $(pub $field: $type),+ }

        impl Default for $name {
            fn default() -> Self {
                // SAFETY: it holds only numbers and pointers that may be null.
                unsafe { std::mem::zeroed() }
            }
        }

        const _: () = assert!(
            size_of::<$name>() == $size $(&& std::mem::offset_of!($name, $field) == $offset)+
        );
    };
}

include!("generated/types.rs");

/// How a call ended.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HRESULT(pub u32);

/// A number that `DouzeWindowFromXlib` or one like it gave, or 0.
pub type HWND = i32;

pub const S_OK: HRESULT = HRESULT(0);
pub const S_FALSE: HRESULT = HRESULT(1);
pub const DXGI_STATUS_OCCLUDED: HRESULT = HRESULT(0x087A_0001);
pub const E_NOTIMPL: HRESULT = HRESULT(0x8000_4001);
pub const E_NOINTERFACE: HRESULT = HRESULT(0x8000_4002);
pub const E_POINTER: HRESULT = HRESULT(0x8000_4003);
pub const E_FAIL: HRESULT = HRESULT(0x8000_4005);
pub const E_OUTOFMEMORY: HRESULT = HRESULT(0x8007_000E);
pub const E_INVALIDARG: HRESULT = HRESULT(0x8007_0057);
pub const DXGI_ERROR_INVALID_CALL: HRESULT = HRESULT(0x887A_0001);
pub const DXGI_ERROR_NOT_FOUND: HRESULT = HRESULT(0x887A_0002);
pub const DXGI_ERROR_MORE_DATA: HRESULT = HRESULT(0x887A_0003);
pub const DXGI_ERROR_UNSUPPORTED: HRESULT = HRESULT(0x887A_0004);
pub const DXGI_ERROR_DEVICE_REMOVED: HRESULT = HRESULT(0x887A_0005);
pub const DXGI_ERROR_FRAME_STATISTICS_DISJOINT: HRESULT = HRESULT(0x887A_000B);
pub const DXGI_ERROR_NOT_CURRENTLY_AVAILABLE: HRESULT = HRESULT(0x887A_0022);
pub const D3D12_ERROR_DRIVER_VERSION_MISMATCH: HRESULT = HRESULT(0x887E_0002);

pub const IID_IUnknown: GUID =
    GUID { Data1: 0, Data2: 0, Data3: 0, Data4: [0xC0, 0, 0, 0, 0, 0, 0, 0x46] };

/// The headers declare this one without defining it.
pub const IID_ID3DDestructionNotifier: GUID = GUID {
    Data1: 0xa06e_b39a,
    Data2: 0x50da,
    Data3: 0x425b,
    Data4: [0x8c, 0x31, 0x4e, 0xec, 0xd6, 0xc2, 0x70, 0xf3],
};

pub const D3D12ExperimentalShaderModels: GUID = GUID {
    Data1: 0x76f5_573e,
    Data2: 0xf13a,
    Data3: 0x40f5,
    Data4: [0xb2, 0x97, 0x81, 0xce, 0x9e, 0x18, 0x93, 0x3f],
};

/// `D3D12MessageFunc`: category, severity, id, text and the caller's context.
pub type MessageFunc = Option<unsafe extern "C" fn(u32, u32, u32, *const c_char, *mut c_void)>;

impl GUID {
    /// All of it as one number, to compare or to hash.
    #[inline(always)]
    pub fn bits(&self) -> u128 {
        let low = u64::from(self.Data1) | u64::from(self.Data2) << 32 | u64::from(self.Data3) << 48;
        u128::from(low) | u128::from(u64::from_le_bytes(self.Data4)) << 64
    }
}

impl PartialEq for GUID {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}
