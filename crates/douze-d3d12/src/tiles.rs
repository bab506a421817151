//! The tiles of reserved resources.

use douze::{TileMappingArrays, TileRegion};

use crate::com::{put, required_slice_mut};
use crate::convert::{Convert, Few, check_flags};
use crate::device::Device;
use crate::error::Result;
use crate::heap::Heap;
use crate::list::CommandList;
use crate::queue::CommandQueue;
use crate::resource::Resource;
use crate::sys::*;

/// The one flag only lets a driver skip a wait.
fn check_mapping_flags(flags: u32) -> Result<()> {
    check_flags("D3D12_TILE_MAPPING_FLAGS", flags, D3D12_TILE_MAPPING_FLAG_NO_HAZARD)
}

fn convert_optional<T, C: Convert<T>>(items: Option<&[C]>) -> Result<Option<Few<T>>> {
    items.map(Convert::convert).transpose()
}

impl Device {
    pub unsafe fn get_resource_tiling(
        &self,
        resource: &Resource,
        total: Option<&mut u32>,
        packed: Option<&mut D3D12_PACKED_MIP_INFO>,
        shape: Option<&mut D3D12_TILE_SHAPE>,
        count: Option<&mut u32>,
        first: u32,
        tilings: *mut D3D12_SUBRESOURCE_TILING,
    ) -> Result<()> {
        let tiling = self.douze().get_resource_tiling(resource.douze())?;
        let (mips, texels) = (tiling.packed_mips(), tiling.tile_shape());
        put(total, tiling.total_tiles());
        put(
            packed,
            D3D12_PACKED_MIP_INFO {
                NumStandardMips: mips.standard_mips as u8,
                NumPackedMips: mips.packed_mips as u8,
                NumTilesForPackedMips: mips.tiles,
                StartTileIndexInOverallResource: mips.start_tile,
            },
        );
        put(
            shape,
            D3D12_TILE_SHAPE {
                WidthInTexels: texels.width,
                HeightInTexels: texels.height,
                DepthInTexels: texels.depth,
            },
        );
        let Some(count) = count else { return Ok(()) };
        *count = tiling.subresources(first).take(*count as usize).count() as u32;
        // SAFETY: there is room for the count that was passed in, by the caller's contract.
        let tilings =
            unsafe { required_slice_mut("pSubresourceTilings", tilings, *count as usize) }?;
        for (output, subresource) in tilings.iter_mut().zip(tiling.subresources(first)) {
            *output = D3D12_SUBRESOURCE_TILING {
                WidthInTiles: subresource.tiles.width,
                HeightInTiles: subresource.tiles.height as u16,
                DepthInTiles: subresource.tiles.depth as u16,
                StartTileIndexInOverallResource: subresource.start_tile,
            };
        }
        Ok(())
    }
}

impl CommandQueue {
    pub fn update_tile_mappings(
        &self,
        resource: &Resource,
        region_count: u32,
        starts: Option<&[D3D12_TILED_RESOURCE_COORDINATE]>,
        sizes: Option<&[D3D12_TILE_REGION_SIZE]>,
        heap: Option<&Heap>,
        range_count: u32,
        range_flags: Option<&[u32]>,
        heap_offsets: Option<&[u32]>,
        range_tile_counts: Option<&[u32]>,
        flags: u32,
    ) -> Result<()> {
        check_mapping_flags(flags)?;
        let (starts, sizes) = (convert_optional(starts)?, convert_optional(sizes)?);
        let range_flags = convert_optional(range_flags)?;
        let arrays = TileMappingArrays {
            region_count: region_count as usize,
            region_starts: starts.as_deref(),
            region_sizes: sizes.as_deref(),
            range_count: range_count as usize,
            range_flags: range_flags.as_deref(),
            heap_offsets,
            range_tile_counts,
        };
        let (resource, heap) = (resource.douze(), heap.map(|heap| &heap.body));
        let (regions, ranges) =
            arrays.resolve(self.device().douze().get_resource_tiling(resource)?)?;
        Ok(self.body.douze.update_tile_mappings(resource, &regions, heap, &ranges)?)
    }

    pub fn copy_tile_mappings(
        &self,
        destination: &Resource,
        destination_start: &D3D12_TILED_RESOURCE_COORDINATE,
        source: &Resource,
        source_start: &D3D12_TILED_RESOURCE_COORDINATE,
        size: &D3D12_TILE_REGION_SIZE,
        flags: u32,
    ) -> Result<()> {
        check_mapping_flags(flags)?;
        let (to, from, size) =
            (destination_start.convert()?, source_start.convert()?, size.convert()?);
        Ok(self.body.douze.copy_tile_mappings(
            destination.douze(),
            to,
            source.douze(),
            from,
            size,
        )?)
    }
}

impl CommandList {
    pub fn copy_tiles(
        &self,
        resource: &Resource,
        start: &D3D12_TILED_RESOURCE_COORDINATE,
        size: &D3D12_TILE_REGION_SIZE,
        buffer: &Resource,
        offset: u64,
        flags: u32,
    ) -> Result<()> {
        let (region, flags) =
            (TileRegion { start: start.convert()?, size: size.convert()? }, flags.convert()?);
        self.record_outside_pass(|list| {
            list.copy_tiles(resource.douze(), region, buffer.douze(), offset, flags)
        })
    }
}
