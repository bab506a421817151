//! Descriptor heaps, root signatures and root arguments.

use douze::{GpuDescriptorHandle, RootSignatureDesc};

use super::CommandList;
use super::bundle::record_or_keep;
use crate::com::{Interface, at_most, required_slice};
use crate::convert::try_map;
use crate::descriptors::DescriptorHeap;
use crate::error::{AbiError, Result};
use crate::root_signature::RootSignature;
use crate::sys::*;

const MAX_CONSTANTS: usize = RootSignatureDesc::MAX_COST as usize;

impl CommandList {
    pub fn set_descriptor_heaps(&self, heaps: &[Interface]) -> Result<()> {
        // An engine that has no sampler heap may leave its place null.
        if heaps.iter().any(|heap| heap.is_null()) {
            self.device().tolerate(AbiError::Null { name: "ppDescriptorHeaps[i]" });
        }
        let heaps = try_map(heaps.iter().filter(|heap| !heap.is_null()), |heap| {
            Ok(&heap.required::<DescriptorHeap>("ppDescriptorHeaps[i]")?.body)
        })?;
        let heaps = &heaps[..];
        record_or_keep!(self, |list| list.set_descriptor_heaps(heaps))
    }

    /// Constants come from any memory, which need not be aligned.
    #[inline(always)]
    unsafe fn with_constants(
        count: u32,
        data: *const c_void,
        set: impl FnOnce(&[u32]) -> Result<()>,
    ) -> Result<()> {
        let count = at_most("Num32BitValuesToSet", count as usize, MAX_CONSTANTS)?;
        // SAFETY: the caller's contract; bytes need no alignment.
        let words = unsafe { required_slice("pSrcData", data.cast::<[u8; 4]>(), count) }?;
        // SAFETY: any four bytes are a word.
        if let ([], aligned, []) = unsafe { words.as_flattened().align_to() } {
            return set(aligned);
        }
        let copy: Vec<_> = words.iter().copied().map(u32::from_ne_bytes).collect();
        set(&copy)
    }
}

/// The calls of one bind point, which douze names alike.
macro_rules! root_calls {
    ($signature:ident, $table:ident, $constant:ident, $constants:ident, $($view:ident),+) => {
        impl CommandList {
            pub fn $signature(&self, signature: Option<&RootSignature>) -> Result<()> {
                record_or_keep!(self, |list| list.$signature(signature.map(|signature| &signature.body)))
            }

            #[inline]
            pub fn $table(&self, parameter: u32, start: D3D12_GPU_DESCRIPTOR_HANDLE) -> Result<()> {
                record_or_keep!(self, |list| list.$table(parameter, GpuDescriptorHandle::from_raw(start.ptr)))
            }

            #[inline]
            pub fn $constant(&self, parameter: u32, value: u32, index: u32) -> Result<()> {
                record_or_keep!(self, |list| list.$constant(parameter, value, index))
            }

            #[inline]
            pub unsafe fn $constants(
                &self,
                parameter: u32,
                count: u32,
                data: *const c_void,
                first: u32,
            ) -> Result<()> {
                let set = |values: &[u32]| {
                    record_or_keep!(self, |list| list.$constants(parameter, values, first))
                };
                // SAFETY: the data holds that many words, by the caller's contract.
                unsafe { Self::with_constants(count, data, set) }
            }

            $(
                #[inline]
                pub fn $view(&self, parameter: u32, address: u64) -> Result<()> {
                    let (buffer, offset) = self.find_buffer(address, 1);
                    record_or_keep!(self, |list| list.$view(parameter, buffer, offset))
                }
            )+
        }
    };
}

root_calls! {
    set_graphics_root_signature, set_graphics_root_descriptor_table,
    set_graphics_root_32bit_constant, set_graphics_root_32bit_constants,
    set_graphics_root_constant_buffer_view, set_graphics_root_shader_resource_view,
    set_graphics_root_unordered_access_view
}

root_calls! {
    set_compute_root_signature, set_compute_root_descriptor_table,
    set_compute_root_32bit_constant, set_compute_root_32bit_constants,
    set_compute_root_constant_buffer_view, set_compute_root_shader_resource_view,
    set_compute_root_unordered_access_view
}
