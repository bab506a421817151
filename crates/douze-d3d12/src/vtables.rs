//! The vtable of each class.

#![allow(non_snake_case)]

use crate::com::*;
use crate::debug::{Debug, Debug2, DebugDevice, DebugDevice1, InfoQueue};
use crate::descriptors::DescriptorHeap;
use crate::device::{Device, DeviceConfiguration, DeviceFactory, SdkConfiguration};
use crate::dxgi::{DxgiAdapter, DxgiFactory, DxgiOutput, DxgiSwapChain};
use crate::error::{AbiError, Result};
use crate::fence::Fence;
use crate::heap::Heap;
use crate::list::{CommandAllocator, CommandList, CommandSignature};
use crate::pipeline::{PipelineLibrary, PipelineState};
use crate::queries::QueryHeap;
use crate::queue::CommandQueue;
use crate::raytracing::{StateObject, StateObjectProperties};
use crate::resource::Resource;
use crate::root_signature::{Deserializer, RootSignature, VersionedDeserializer};
use crate::sys::*;

/// Implements [`Class`]. Each row is a slot after those of `IUnknown`: its C signature, and the
/// call that it makes.
macro_rules! vtable {
    (
        $class:ident as $name:literal, [$($iid:ident),+], $this:ident;
        $($method:ident($($argument:ident: $type:ty),*) -> $returned:ty $call:block)+
    ) => {
        impl Class for $class {
            const IIDS: &[GUID] = &[$($iid),+];

            #[inline]
            fn vtable() -> *const Slot {
                $(
                    #[allow(unused_unsafe, unused_variables, reason = "slots differ")]
                    unsafe extern "C" fn $method($this: &$class $(, $argument: $type)*) -> $returned {
                        const METHOD: &str = concat!($name, "::", stringify!($method));
                        // SAFETY: the arguments keep to the caller's contract.
                        $this.call(METHOD, #[inline(always)] || unsafe { Reply::reply($call) })
                    }
                )+
                static SLOTS: [Slot; 3 + [$(stringify!($method)),+].len()] = [
                    Slot($class::query_interface as _),
                    Slot($class::add_ref as _),
                    Slot($class::release as _),
                    $(Slot($method as _)),+
                ];
                SLOTS.as_ptr()
            }
        }
    };
}

pub(crate) use vtable;

fn refuse<T>() -> Result<T> {
    Err(AbiError::Unsupported { what: "this method" }.into())
}

include!("generated/vtables.rs");
