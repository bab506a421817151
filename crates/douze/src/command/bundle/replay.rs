//! The calls that a bundle keeps, and how a list makes each.

use std::ops::Range;

use douze_types::{
    CommandSignature, DescriptorRangeType, Format, PrimitiveTopology, SamplePosition, ShadingRate,
    ShadingRateCombiner, StripCutValue,
};

use crate::pipeline::BindPoint;
use crate::{
    CommandList, DescriptorHeap, GpuDescriptorHandle, IndexBufferView, PipelineState, Resource,
    RootSignature, UsageError, VertexBufferView,
};

/// Each has the arguments of the list's method, in the same order.
pub(super) enum Call {
    Pipeline(PipelineState),
    Topology(PrimitiveTopology),
    RequireHeap(DescriptorHeap),
    RootSignature(BindPoint, Option<RootSignature>),
    /// The range is of the bundle's constants.
    Constants(BindPoint, u32, Range<usize>, u32),
    Table(BindPoint, u32, GpuDescriptorHandle),
    RootDescriptor(BindPoint, DescriptorRangeType, u32, Option<Resource>, u64),
    Vertices {
        slot: u32,
        buffer: Option<Resource>,
        offset: u64,
        size_in_bytes: u32,
        stride_in_bytes: u32,
    },
    Indices(Option<(Resource, u64, u32, Format)>),
    BlendFactor([f32; 4]),
    StencilRef([u32; 2]),
    DepthBounds([f32; 2]),
    ShadingRate(ShadingRate, Option<[ShadingRateCombiner; 2]>),
    DepthBias([f32; 3]),
    StripCut(StripCutValue),
    SamplePositions(Box<[SamplePosition]>),
    Draw([u32; 4]),
    /// The base vertex is apart, since it has a sign.
    DrawIndexed([u32; 4], i32),
    Dispatch([u32; 3]),
    DispatchMesh([u32; 3]),
    StateObject(crate::StateObject),
    Rays(Box<([KeptRecords; 4], [u32; 3])>),
    Indirect(Box<Indirect>),
    BeginEvent(Box<str>),
    EndEvent,
    Marker(Box<str>),
    /// In place of a draw or a dispatch for which the bundle has not set this.
    NotInherited(&'static str),
}

/// The buffer of a shader table, and its offset, size and stride.
type KeptRecords = (Option<Resource>, [u64; 3]);

pub(super) struct Indirect {
    pub signature: CommandSignature,
    pub max_count: u32,
    pub arguments: (Resource, u64),
    pub count: Option<(Resource, u64)>,
}

impl CommandList {
    #[inline]
    #[track_caller]
    pub(super) fn replay(&mut self, call: &Call, constants: &[u32]) {
        use BindPoint::{Compute, Graphics};
        match *call {
            Call::Pipeline(ref pipeline) => self.set_pipeline_state(pipeline),
            Call::Topology(topology) => self.ia_set_primitive_topology(topology),
            Call::RequireHeap(ref heap) => self.record_with(|_, state| {
                state.binder.has_heap(heap).then_some(()).ok_or(UsageError::BundleHeap.into())
            }),
            Call::RootSignature(Graphics, ref root) => self.set_graphics_root_signature(root),
            Call::RootSignature(Compute, ref root) => self.set_compute_root_signature(root),
            Call::Constants(Graphics, parameter, ref values, first) => {
                self.set_graphics_root_32bit_constants(
                    parameter,
                    &constants[values.clone()],
                    first,
                );
            }
            Call::Constants(Compute, parameter, ref values, first) => {
                self.set_compute_root_32bit_constants(parameter, &constants[values.clone()], first);
            }
            Call::Table(Graphics, parameter, start) => {
                self.set_graphics_root_descriptor_table(parameter, start)
            }
            Call::Table(Compute, parameter, start) => {
                self.set_compute_root_descriptor_table(parameter, start)
            }
            Call::RootDescriptor(point, class, parameter, ref buffer, offset) => {
                self.record_with(|recorder, state| {
                    state.binder.set_buffer(
                        recorder,
                        (point, parameter),
                        class,
                        buffer.as_ref(),
                        offset,
                    )
                });
            }
            Call::Vertices { slot, ref buffer, offset, size_in_bytes, stride_in_bytes } => {
                let buffer = buffer.as_ref();
                self.ia_set_vertex_buffers(
                    slot,
                    &[VertexBufferView { buffer, offset, size_in_bytes, stride_in_bytes }],
                );
            }
            Call::Indices(Some((ref buffer, offset, size_in_bytes, format))) => {
                self.ia_set_index_buffer(IndexBufferView { buffer, offset, size_in_bytes, format });
            }
            Call::Indices(None) => self.ia_set_index_buffer(None),
            Call::BlendFactor(factor) => self.om_set_blend_factor(factor),
            Call::StencilRef([front, back]) => self.om_set_front_and_back_stencil_ref(front, back),
            Call::DepthBounds([min, max]) => self.om_set_depth_bounds(min, max),
            Call::ShadingRate(rate, combiners) => self.rs_set_shading_rate(rate, combiners),
            Call::DepthBias([constant, clamp, slope]) => {
                self.rs_set_depth_bias(constant, clamp, slope)
            }
            Call::StripCut(value) => self.ia_set_index_buffer_strip_cut_value(value),
            Call::SamplePositions(ref positions) => self.set_sample_positions(positions),
            Call::Draw([vertices, instances, start, start_instance]) => {
                self.draw_instanced(vertices, instances, start, start_instance);
            }
            Call::DrawIndexed([indices, instances, start, start_instance], base) => {
                self.draw_indexed_instanced(indices, instances, start, base, start_instance);
            }
            Call::StateObject(ref state_object) => self.set_pipeline_state1(state_object),
            Call::Rays(ref call) => {
                let (tables, size) = &**call;
                let [ray_generation, miss, hit_groups, callable] =
                    tables.each_ref().map(|(buffer, [offset, size, stride])| {
                        let start =
                            crate::BufferLocation { buffer: buffer.as_ref(), offset: *offset };
                        crate::ShaderRecords { start, size: *size, stride: *stride }
                    });
                let desc = crate::DispatchRaysDesc {
                    ray_generation,
                    miss,
                    hit_groups,
                    callable,
                    size: *size,
                };
                // SAFETY: whoever put the call in the bundle vouched for every use of it.
                unsafe { self.dispatch_rays(&desc) };
            }
            Call::Dispatch([x, y, z]) => self.dispatch(x, y, z),
            Call::DispatchMesh([x, y, z]) => self.dispatch_mesh(x, y, z),
            Call::Indirect(ref call) => {
                let Indirect { signature, max_count, arguments: (buffer, offset), count } = &**call;
                let count = count.as_ref().map(|(buffer, offset)| (buffer, *offset));
                // SAFETY: whoever put the call in the bundle vouched for every use of it.
                unsafe { self.execute_indirect(signature, *max_count, buffer, *offset, count) };
            }
            Call::BeginEvent(ref name) => self.begin_event(name),
            Call::EndEvent => self.end_event(),
            Call::Marker(ref name) => self.set_marker(name),
            Call::NotInherited(what) => {
                self.record(|_| Err(UsageError::NotInherited { what }.into()))
            }
        }
    }
}
