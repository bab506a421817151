//! Copies, resolves, clears and discards.

use douze::{
    CopyLocation, DiscardRegion, Position, Rect, ResolveRegion, UnorderedAccessView, WriteMode,
};

use super::CommandList;
use crate::com::required_slice;
use crate::convert::{Convert, Few, unknown};
use crate::error::{Result, ensure};
use crate::resource::Resource;
use crate::sys::*;

fn location(location: &D3D12_TEXTURE_COPY_LOCATION) -> Result<CopyLocation<'_>> {
    let resource = location.pResource.required::<Resource>("pResource")?.douze();
    // SAFETY: each arm reads the member that the tag names.
    unsafe {
        match location.Type {
            D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX => {
                Ok(CopyLocation::subresource(resource, location.Anonymous.SubresourceIndex))
            }
            D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT => {
                Ok(CopyLocation::footprint(resource, location.Anonymous.PlacedFootprint.convert()?))
            }
            other => unknown("D3D12_TEXTURE_COPY_TYPE", other),
        }
    }
}

impl CommandList {
    #[inline]
    pub fn copy_buffer_region(
        &self,
        to: &Resource,
        to_offset: u64,
        from: &Resource,
        from_offset: u64,
        size: u64,
    ) -> Result<()> {
        self.record_outside_pass(|list| {
            list.copy_buffer_region(to.douze(), to_offset, from.douze(), from_offset, size)
        })
    }

    pub fn write_buffer_immediate(
        &self,
        writes: &[D3D12_WRITEBUFFERIMMEDIATE_PARAMETER],
        modes: Option<&[u32]>,
    ) -> Result<()> {
        writes.iter().enumerate().try_for_each(|(index, write)| {
            let mode = match modes.map(|modes| modes[index]) {
                None | Some(D3D12_WRITEBUFFERIMMEDIATE_MODE_DEFAULT) => WriteMode::Default,
                Some(D3D12_WRITEBUFFERIMMEDIATE_MODE_MARKER_IN) => WriteMode::MarkerIn,
                Some(D3D12_WRITEBUFFERIMMEDIATE_MODE_MARKER_OUT) => WriteMode::MarkerOut,
                Some(other) => return unknown("D3D12_WRITEBUFFERIMMEDIATE_MODE", other),
            };
            let (Some(buffer), offset) = self.find_buffer(write.Dest, 1) else { return Ok(()) };
            self.record(|list| list.write_buffer_immediate(buffer, offset, write.Value, mode))
        })
    }

    pub fn copy_texture_region(
        &self,
        to: &D3D12_TEXTURE_COPY_LOCATION,
        x: u32,
        y: u32,
        z: u32,
        from: &D3D12_TEXTURE_COPY_LOCATION,
        area: Option<&D3D12_BOX>,
    ) -> Result<()> {
        let (to, from, area) = (location(to)?, location(from)?, area.convert()?);
        self.record_outside_pass(|list| {
            list.copy_texture_region(to, Position::new(x, y, z), from, area)
        })
    }

    pub fn copy_resource(&self, to: &Resource, from: &Resource) -> Result<()> {
        self.record_outside_pass(|list| list.copy_resource(to.douze(), from.douze()))
    }

    pub fn resolve_subresource(
        &self,
        to: &Resource,
        to_index: u32,
        from: &Resource,
        from_index: u32,
        format: u32,
    ) -> Result<()> {
        let format = format.convert()?;
        self.record_outside_pass(|list| {
            list.resolve_subresource(to.douze(), to_index, from.douze(), from_index, format)
        })
    }

    pub fn resolve_subresource_region(
        &self,
        to: &Resource,
        dst_subresource: u32,
        x: u32,
        y: u32,
        from: &Resource,
        src_subresource: u32,
        rect: Option<&RECT>,
        format: u32,
        mode: u32,
    ) -> Result<()> {
        let (src_rect, format, mode) = (rect.convert()?, format.convert()?, mode.convert()?);
        let region = ResolveRegion {
            dst_subresource,
            position: [x, y],
            src_subresource,
            src_rect,
            format,
            mode,
        };
        self.record_outside_pass(|list| {
            list.resolve_subresource_region(to.douze(), from.douze(), &region)
        })
    }

    pub fn discard_resource(
        &self,
        resource: &Resource,
        region: Option<&D3D12_DISCARD_REGION>,
    ) -> Result<()> {
        let Some(region) = region else {
            return self.record_outside_pass(|list| list.discard_resource(resource.douze(), None));
        };
        // SAFETY: an array and its count, by the caller's contract.
        let rects = unsafe { required_slice("pRects", region.pRects, region.NumRects as usize) }?;
        let region = DiscardRegion {
            rects: &rects.convert()?,
            first_subresource: region.FirstSubresource,
            subresource_count: region.NumSubresources,
        };
        self.record_outside_pass(|list| list.discard_resource(resource.douze(), Some(&region)))
    }

    /// Here and below, a null descriptor has nothing to clear.
    pub fn clear_render_target_view(
        &self,
        view: D3D12_CPU_DESCRIPTOR_HANDLE,
        color: &[f32; 4],
        rects: &[RECT],
    ) -> Result<()> {
        let (view, rects) = (view.find()?.render_target_view()?, rects.convert()?);
        self.record_outside_pass(|list| {
            view.iter().for_each(|view| list.clear_render_target_view(view, *color, &rects))
        })
    }

    pub fn clear_depth_stencil_view(
        &self,
        view: D3D12_CPU_DESCRIPTOR_HANDLE,
        flags: u32,
        depth: f32,
        stencil: u8,
        rects: &[RECT],
    ) -> Result<()> {
        let (view, flags, rects) =
            (view.find()?.depth_stencil_view()?, flags.convert()?, rects.convert()?);
        self.record_outside_pass(|list| {
            view.iter()
                .for_each(|view| list.clear_depth_stencil_view(view, flags, depth, stencil, &rects))
        })
    }

    pub fn clear_unordered_access_view_uint(
        &self,
        _in_current_heap: D3D12_GPU_DESCRIPTOR_HANDLE,
        view: D3D12_CPU_DESCRIPTOR_HANDLE,
        resource: &Resource,
        values: &[u32; 4],
        rects: &[RECT],
    ) -> Result<()> {
        self.clear_uav(view, resource, rects, |list, view, rects| {
            list.clear_unordered_access_view_uint(view, *values, rects)
        })
    }

    pub fn clear_unordered_access_view_float(
        &self,
        _in_current_heap: D3D12_GPU_DESCRIPTOR_HANDLE,
        view: D3D12_CPU_DESCRIPTOR_HANDLE,
        resource: &Resource,
        values: &[f32; 4],
        rects: &[RECT],
    ) -> Result<()> {
        self.clear_uav(view, resource, rects, |list, view, rects| {
            list.clear_unordered_access_view_float(view, *values, rects)
        })
    }

    fn clear_uav(
        &self,
        view: D3D12_CPU_DESCRIPTOR_HANDLE,
        resource: &Resource,
        rects: &[RECT],
        clear: impl FnOnce(&mut douze::CommandList, &UnorderedAccessView, &[Rect]),
    ) -> Result<()> {
        let rects: Few<Rect> = rects.convert()?;
        let Some(view) = view.find()?.unordered_access_view()? else { return Ok(()) };
        let reason = "the view is of another resource than `pResource`; pass its own";
        ensure(view.resource() == resource.douze(), reason)
            .unwrap_or_else(|failure| self.device().tolerate(failure));
        self.record_outside_pass(|list| clear(list, &view, &rects))
    }
}
