//! Draws, dispatches and the state that they use.

use douze::{
    CpuDescriptorHandle, DescriptorHeapDesc, DescriptorHeapType, IndexBufferView,
    MAX_RENDER_TARGETS, MAX_SAMPLE_POSITIONS, MAX_STREAM_OUTPUT_BUFFERS, MAX_VERTEX_BUFFERS,
    SamplePosition, StreamOutputBufferView, VertexBufferView,
};

use super::CommandList;
use super::bundle::record_or_keep;
use crate::com::{Interface, at_most, required_slice};
use crate::convert::{Convert, Few, try_map, try_map_into};
use crate::error::{AbiError, Result, refuse_if};
use crate::heap::check_unprotected;
use crate::pipeline::PipelineState;
use crate::resource::Resource;
use crate::sys::*;

/// Methods that douze takes as they are.
macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty),+);)+) => {
        impl CommandList {$(
            #[inline]
            pub fn $method(&self, $($argument: $type),+) -> Result<()> {
                record_or_keep!(self, |list| list.$method($($argument),+))
            }
        )+}
    };
}

forward! {
    dispatch_mesh(x: u32, y: u32, z: u32);
    draw_indexed_instanced(indices: u32, instances: u32, first: u32, base: i32, instance: u32);
    draw_instanced(vertices: u32, instances: u32, first: u32, instance: u32);
    om_set_depth_bounds(min: f32, max: f32);
    om_set_front_and_back_stencil_ref(front: u32, back: u32);
    om_set_stencil_ref(reference: u32);
    rs_set_depth_bias(constant: f32, clamp: f32, slope_scaled: f32);
}

impl CommandList {
    pub fn clear_state(&self, pipeline: Option<&PipelineState>) -> Result<()> {
        self.record_outside_pass(|list| {
            list.clear_state();
            pipeline.inspect(|pipeline| list.set_pipeline_state(pipeline.douze()));
        })
    }

    #[inline]
    pub fn set_pipeline_state(&self, pipeline: Option<&PipelineState>) -> Result<()> {
        let Some(pipeline) = pipeline else {
            self.device().tolerate(AbiError::Null { name: "pPipelineState" });
            return Ok(());
        };
        record_or_keep!(self, |list| list.set_pipeline_state(pipeline.douze()))
    }

    #[inline]
    pub fn ia_set_primitive_topology(&self, topology: u32) -> Result<()> {
        let topology = topology.convert()?;
        record_or_keep!(self, |list| list.ia_set_primitive_topology(topology))
    }

    #[inline]
    pub fn ia_set_index_buffer(&self, view: Option<&D3D12_INDEX_BUFFER_VIEW>) -> Result<()> {
        let view = view.copied().unwrap_or_default();
        let (format, size_in_bytes) = (view.Format.convert()?, view.SizeInBytes);
        let (buffer, offset) = self.find_buffer(view.BufferLocation, size_in_bytes.into());
        let view = buffer.map(|buffer| IndexBufferView { buffer, offset, size_in_bytes, format });
        record_or_keep!(self, |list| list.ia_set_index_buffer(view))
    }

    /// With no views, the slots are emptied.
    #[inline]
    pub fn ia_set_vertex_buffers(
        &self,
        first: u32,
        count: u32,
        views: Option<&[D3D12_VERTEX_BUFFER_VIEW]>,
    ) -> Result<()> {
        for index in 0..at_most("NumViews", count as usize, MAX_VERTEX_BUFFERS)? {
            let view = views.map(|views| views[index]).unwrap_or_default();
            let (size_in_bytes, stride_in_bytes) = (view.SizeInBytes, view.StrideInBytes);
            let (buffer, offset) = self.find_buffer(view.BufferLocation, size_in_bytes.into());
            let view = VertexBufferView { buffer, offset, size_in_bytes, stride_in_bytes };
            let slot = first.saturating_add(index as u32);
            record_or_keep!(self, |list| list.ia_set_vertex_buffers(slot, &[view]))?;
        }
        Ok(())
    }

    /// With no views, the slots are emptied.
    pub fn so_set_targets(
        &self,
        first: u32,
        count: u32,
        views: Option<&[D3D12_STREAM_OUTPUT_BUFFER_VIEW]>,
    ) -> Result<()> {
        let views =
            try_map(0..at_most("NumViews", count as usize, MAX_STREAM_OUTPUT_BUFFERS)?, |index| {
                let view = views.map(|views| views[index]).unwrap_or_default();
                let size_in_bytes = view.SizeInBytes;
                let (Some(buffer), offset) = self.find_buffer(view.BufferLocation, size_in_bytes)
                else {
                    return Ok(None);
                };
                let (Some(filled_size_buffer), filled_size_offset) =
                    self.find_buffer(view.BufferFilledSizeLocation, 1)
                else {
                    return Ok(None);
                };
                Ok(Some(StreamOutputBufferView {
                    buffer,
                    offset,
                    size_in_bytes,
                    filled_size_buffer,
                    filled_size_offset,
                }))
            })?;
        self.record(|list| list.so_set_targets(first, &views))
    }

    pub fn rs_set_viewports(&self, viewports: &[D3D12_VIEWPORT]) -> Result<()> {
        let mut converted = Few::new();
        try_map_into(&mut converted, viewports, Convert::convert)?;
        self.record(|list| list.rs_set_viewports(&converted))
    }

    pub fn rs_set_scissor_rects(&self, rects: &[RECT]) -> Result<()> {
        let mut converted = Few::new();
        try_map_into(&mut converted, rects, Convert::convert)?;
        self.record(|list| list.rs_set_scissor_rects(&converted))
    }

    pub unsafe fn rs_set_shading_rate(&self, rate: u32, combiners: *const u32) -> Result<()> {
        // SAFETY: null or two combiners, by the caller's contract.
        let combiners = match unsafe { combiners.cast::<[u32; 2]>().as_ref() } {
            Some([primitive, image]) => Some([primitive.convert()?, image.convert()?]),
            None => None,
        };
        let rate = rate.convert()?;
        record_or_keep!(self, |list| list.rs_set_shading_rate(rate, combiners))
    }

    pub fn rs_set_shading_rate_image(&self, image: Option<&Resource>) -> Result<()> {
        self.record(|list| list.rs_set_shading_rate_image(image.map(Resource::douze)))
    }

    pub fn om_set_blend_factor(&self, factor: Option<&[f32; 4]>) -> Result<()> {
        record_or_keep!(self, |list| list.om_set_blend_factor(*factor.unwrap_or(&[1.0; 4])))
    }

    pub unsafe fn om_set_render_targets(
        &self,
        count: u32,
        handles: *const D3D12_CPU_DESCRIPTOR_HANDLE,
        is_range: bool,
        depth_stencil: Option<&D3D12_CPU_DESCRIPTOR_HANDLE>,
    ) -> Result<()> {
        let count = at_most("NumRenderTargetDescriptors", count as usize, MAX_RENDER_TARGETS)?;
        let given = if is_range { count.min(1) } else { count };
        // SAFETY: the start of a range, or else an array, by the caller's contract.
        let handles = unsafe { required_slice("pRenderTargetDescriptors", handles, given) }?;
        let mut targets = Few::new();
        try_map_into(&mut targets, 0..count, |index| match is_range {
            true if handles[0].ptr == 0 => self.find_target(&handles[0]),
            true => Ok(handles[0].find()?.offset(index as u32)),
            false => self.find_target(&handles[index]),
        })?;
        let depth_stencil = depth_stencil.filter(|handle| handle.ptr != 0);
        let depth_stencil = depth_stencil.map(|handle| handle.find()).transpose()?;
        self.record_outside_pass(|list| list.om_set_render_targets(&targets, depth_stencil))
    }

    /// Programs leave the handle of a render target that they do not use at zero.
    pub(super) fn find_target<'a>(
        &'a self,
        handle: &'a D3D12_CPU_DESCRIPTOR_HANDLE,
    ) -> Result<CpuDescriptorHandle<'a>> {
        if handle.ptr != 0 {
            return handle.find();
        }
        let desc = DescriptorHeapDesc::new(DescriptorHeapType::Rtv, 1);
        let heap = match self.body.null_target.get() {
            Some(heap) => heap,
            None => {
                let (device, heap) = (self.device().douze(), &self.body.null_target);
                let created = device.create_descriptor_heap(&desc)?;
                device.create_render_target_view(None, None, created.cpu(0))?;
                heap.get_or_init(|| created)
            }
        };
        Ok(heap.cpu(0))
    }

    pub fn ia_set_index_buffer_strip_cut_value(&self, value: u32) -> Result<()> {
        let value = value.convert()?;
        record_or_keep!(self, |list| list.ia_set_index_buffer_strip_cut_value(value))
    }

    pub unsafe fn set_sample_positions(
        &self,
        samples: u32,
        pixels: u32,
        positions: *const D3D12_SAMPLE_POSITION,
    ) -> Result<()> {
        refuse_if(pixels > 1, "sample positions that differ between pixels, which is tier 2")?;
        let count =
            at_most("NumSamplesPerPixel", (samples * pixels) as usize, MAX_SAMPLE_POSITIONS)?;
        // SAFETY: an array and its count, by the caller's contract.
        let positions = unsafe { required_slice("pSamplePositions", positions, count) }?;
        let positions = try_map(positions, |at| Ok(SamplePosition { x: at.X, y: at.Y }))?;
        let positions = &positions[..];
        record_or_keep!(self, |list| list.set_sample_positions(positions))
    }

    // Renderers reset the following state whether or not the device has the feature. The default
    // is all that douze has, so setting it succeeds.

    /// The mask only affects pipelines with view instancing, and those are refused.
    pub fn set_view_instance_mask(&self, _mask: u32) {}

    pub fn set_protected_resource_session(&self, session: Interface) -> Result<()> {
        check_unprotected(session)
    }
}
