//! Every version of the calls that create a resource.

use douze::{BarrierLayout, Format, ResourceDesc, ResourceOptions, ResourceStates};

use super::State;
use crate::com::{Interface, Out, at_most, required_slice};
use crate::convert::{Convert, Few};
use crate::device::Device;
use crate::error::Result;
use crate::heap::{Heap, check_unprotected};
use crate::sys::*;

type Clear<'a> = Option<&'a D3D12_CLEAR_VALUE>;

#[inline]
fn in_state(state: u32, clear_value: Clear<'_>) -> Result<ResourceOptions<'static>> {
    let mut options = ResourceOptions::new(Convert::<ResourceStates>::convert(&state)?);
    options.clear_value = clear_value.convert()?;
    Ok(options)
}

fn in_layout<'a>(
    layout: u32,
    clear_value: Clear<'_>,
    formats: &'a [Format],
) -> Result<ResourceOptions<'a>> {
    let mut options = ResourceOptions::from(Convert::<BarrierLayout>::convert(&layout)?);
    options.clear_value = clear_value.convert()?;
    Ok(options.with_castable_formats(formats))
}

pub unsafe fn castable(count: u32, formats: *const u32) -> Result<Few<Format>> {
    let count = at_most("NumCastableFormats", count as usize, u16::MAX.into())?;
    // SAFETY: the caller's contract.
    unsafe { required_slice("pCastableFormats", formats, count) }?.convert()
}

impl Device {
    /// Each branch converts for itself: a value that two calls take is copied, and that stalls.
    #[inline]
    fn committed<'a>(
        &self,
        heap: &D3D12_HEAP_PROPERTIES,
        flags: u32,
        desc: &impl Convert<ResourceDesc>,
        options: impl FnOnce() -> Result<ResourceOptions<'a>>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        let (device, flags) = (self.douze(), flags.convert()?);
        if out.only_validates() {
            device.check_committed_resource(
                heap.convert()?,
                flags,
                &desc.convert()?,
                options()?,
            )?;
            return Ok(S_FALSE);
        }
        let resource = device.create_committed_resource(
            heap.convert()?,
            flags,
            &desc.convert()?,
            options()?,
        )?;
        out.create_as::<State>(Some(self), resource)
    }

    #[inline]
    fn placed(
        &self,
        (heap, offset): (&Heap, u64),
        desc: &impl Convert<ResourceDesc>,
        options: ResourceOptions<'_>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        let resource =
            self.douze().create_placed_resource(&heap.body, offset, &desc.convert()?, options)?;
        out.create_as::<State>(Some(self), resource)
    }

    fn reserved(
        &self,
        desc: &D3D12_RESOURCE_DESC,
        options: ResourceOptions<'_>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        let resource = self.douze().create_reserved_resource(&desc.convert()?, options)?;
        out.create_as::<State>(Some(self), resource)
    }

    #[inline]
    pub fn create_committed_resource(
        &self,
        heap: &D3D12_HEAP_PROPERTIES,
        flags: u32,
        desc: &D3D12_RESOURCE_DESC,
        state: u32,
        clear_value: Clear<'_>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        self.committed(heap, flags, desc, || in_state(state, clear_value), out)
    }

    pub fn create_committed_resource1(
        &self,
        heap: &D3D12_HEAP_PROPERTIES,
        flags: u32,
        desc: &impl Convert<ResourceDesc>,
        state: u32,
        clear_value: Clear<'_>,
        session: Interface,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        check_unprotected(session)?;
        self.committed(heap, flags, desc, || in_state(state, clear_value), out)
    }

    pub unsafe fn create_committed_resource3(
        &self,
        heap: &D3D12_HEAP_PROPERTIES,
        flags: u32,
        desc: &D3D12_RESOURCE_DESC1,
        layout: u32,
        clear_value: Clear<'_>,
        session: Interface,
        format_count: u32,
        formats: *const u32,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        check_unprotected(session)?;
        // SAFETY: an array and its count, by the caller's contract.
        let formats = unsafe { castable(format_count, formats) }?;
        self.committed(heap, flags, desc, || in_layout(layout, clear_value, &formats), out)
    }

    #[inline]
    pub fn create_placed_resource(
        &self,
        heap: &Heap,
        offset: u64,
        desc: &impl Convert<ResourceDesc>,
        state: u32,
        clear_value: Clear<'_>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        self.placed((heap, offset), desc, in_state(state, clear_value)?, out)
    }

    pub unsafe fn create_placed_resource2(
        &self,
        heap: &Heap,
        offset: u64,
        desc: &D3D12_RESOURCE_DESC1,
        layout: u32,
        clear_value: Clear<'_>,
        format_count: u32,
        formats: *const u32,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        // SAFETY: an array and its count, by the caller's contract.
        let formats = unsafe { castable(format_count, formats) }?;
        self.placed((heap, offset), desc, in_layout(layout, clear_value, &formats)?, out)
    }

    pub fn create_reserved_resource(
        &self,
        desc: &D3D12_RESOURCE_DESC,
        state: u32,
        clear_value: Clear<'_>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        self.reserved(desc, in_state(state, clear_value)?, out)
    }

    pub fn create_reserved_resource1(
        &self,
        desc: &D3D12_RESOURCE_DESC,
        state: u32,
        clear_value: Clear<'_>,
        session: Interface,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        check_unprotected(session)?;
        self.create_reserved_resource(desc, state, clear_value, out)
    }

    pub unsafe fn create_reserved_resource2(
        &self,
        desc: &D3D12_RESOURCE_DESC,
        layout: u32,
        clear_value: Clear<'_>,
        session: Interface,
        format_count: u32,
        formats: *const u32,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        check_unprotected(session)?;
        // SAFETY: an array and its count, by the caller's contract.
        let formats = unsafe { castable(format_count, formats) }?;
        self.reserved(desc, in_layout(layout, clear_value, &formats)?, out)
    }
}
