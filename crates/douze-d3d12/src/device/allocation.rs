//! Questions about a description: its room in a heap, and its layout in a buffer.

use douze::{AllocationInfo, Format, ResourceDesc};
use douze_types::Packer;

use super::Device;
use crate::com::{optional_slice, present, put};
use crate::convert::{Convert, Few, check_node};
use crate::error::Result;
use crate::resource::castable;
use crate::sys::*;

impl Device {
    #[inline]
    pub fn get_resource_allocation_info(
        &self,
        visible_mask: u32,
        descs: &[D3D12_RESOURCE_DESC],
    ) -> Result<D3D12_RESOURCE_ALLOCATION_INFO> {
        self.get_resource_allocation_info1(visible_mask, descs, None)
    }

    #[inline]
    pub fn get_resource_allocation_info1(
        &self,
        visible_mask: u32,
        descs: &[impl Convert<ResourceDesc>],
        places: Option<&mut [D3D12_RESOURCE_ALLOCATION_INFO1]>,
    ) -> Result<D3D12_RESOURCE_ALLOCATION_INFO> {
        self.answer(check_node(visible_mask).and_then(
            #[inline]
            |()| match (descs, places) {
                // Nearly every call is about one resource, which needs no packing.
                ([desc], None) => Ok(self.douze().allocation_info(&desc.convert()?)?),
                (_, places) => self.pack(descs, |_| Ok(Few::new()), places.unwrap_or_default()),
            },
        ))
    }

    /// Each description may have castable formats.
    pub unsafe fn get_resource_allocation_info3(
        &self,
        visible_mask: u32,
        descs: &[D3D12_RESOURCE_DESC1],
        counts: *const u32,
        formats: *const *mut u32,
        places: Option<&mut [D3D12_RESOURCE_ALLOCATION_INFO1]>,
    ) -> Result<D3D12_RESOURCE_ALLOCATION_INFO> {
        // SAFETY: each is null or has an entry for each description, by the caller's contract.
        let (counts, formats) = unsafe {
            let counts = optional_slice("pNumCastableFormats", counts, descs.len())?;
            (counts, optional_slice("ppCastableFormats", formats, descs.len())?)
        };
        let formats_of = |index: usize| {
            let count = counts.map_or(0, |counts| counts[index]);
            // SAFETY: an array and its count, by the caller's contract.
            unsafe {
                castable(count, formats.map_or(std::ptr::null_mut(), |formats| formats[index]))
            }
        };
        let places = places.unwrap_or_default();
        self.answer(check_node(visible_mask).and_then(|()| self.pack(descs, formats_of, places)))
    }

    /// Callers try small alignment and fall back, so only the debug layer remarks on a failure.
    #[inline]
    fn answer(&self, info: Result<AllocationInfo>) -> Result<D3D12_RESOURCE_ALLOCATION_INFO> {
        match info {
            Err(_) if self.messages().is_none() => Ok(AllocationInfo::INVALID.into()),
            info => info.map(Into::into),
        }
    }

    #[inline(never)]
    fn pack(
        &self,
        descs: &[impl Convert<ResourceDesc>],
        formats_of: impl Fn(usize) -> Result<Few<Format>>,
        places: &mut [D3D12_RESOURCE_ALLOCATION_INFO1],
    ) -> Result<AllocationInfo> {
        let mut packer = Packer::new();
        for (index, desc) in descs.iter().enumerate() {
            let info =
                self.douze().allocation_info_castable(&desc.convert()?, &formats_of(index)?)?;
            let place = packer.push(info)?;
            let place = D3D12_RESOURCE_ALLOCATION_INFO1 {
                Offset: place.offset,
                Alignment: place.alignment,
                SizeInBytes: place.size_in_bytes,
            };
            put(places.get_mut(index), place);
        }
        Ok(packer.finish())
    }

    /// After a failure every output is all one-bits (FOOT-7).
    pub fn get_copyable_footprints(
        &self,
        desc: Option<&impl Convert<ResourceDesc>>,
        first: u32,
        count: u32,
        base_offset: u64,
        mut layouts: Option<&mut [D3D12_PLACED_SUBRESOURCE_FOOTPRINT]>,
        mut rows: Option<&mut [u32]>,
        mut row_sizes: Option<&mut [u64]>,
        total: Option<&mut u64>,
    ) -> Result<()> {
        let layouts = layouts.get_or_insert_default();
        let (rows, row_sizes) = (rows.get_or_insert_default(), row_sizes.get_or_insert_default());
        let mut lay_out = || -> Result<u64> {
            let desc = present("pResourceDesc", desc)?.convert()?;
            let desc = self.douze().check_for_footprints(&desc)?;
            Ok(desc.for_each_copyable_footprint(first, count, base_offset, |index, entry| {
                put(layouts.get_mut(index), entry.placed.into());
                put(rows.get_mut(index), entry.rows);
                put(row_sizes.get_mut(index), entry.row_size);
            })?)
        };
        let result = lay_out();
        put(total, *result.as_ref().unwrap_or(&u64::MAX));
        result.map(drop).inspect_err(|_| {
            // SAFETY: the slice is writable, and its items are numbers.
            unsafe { layouts.as_mut_ptr().write_bytes(0xff, layouts.len()) };
            rows.fill(u32::MAX);
            row_sizes.fill(u64::MAX);
        })
    }
}
