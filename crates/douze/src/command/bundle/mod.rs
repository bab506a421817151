//! Bundles: calls that are kept, and made again on each list that executes them.
//!
//! Vulkan's secondary command buffers inherit no bindings and leave none behind, where D3D12's
//! bundles do both. What a draw becomes also depends on the targets and heaps of the calling list.
//! So a bundle holds no Vulkan commands, and its calls are checked as the list's own are.

mod replay;

use std::ops::Range;

use douze_types::{
    CommandSignature, DescriptorRangeType, IndirectArgumentType, PrimitiveTopology, SamplePosition,
    ShadingRate, ShadingRateCombiner, StripCutValue,
};

use self::replay::{Call, Indirect};
use crate::pipeline::BindPoint;
use crate::{
    CommandList, DescriptorHeap, GpuDescriptorHandle, IndexBufferView, PipelineState, Resource,
    RootSignature, VertexBufferView,
};

/// Draws, dispatches and their state, for [`CommandList::execute_bundle`].
///
/// A bundle inherits all of the list's state but its pipeline and its topology, and whatever it
/// sets stays set afterwards. It keeps what it names alive. Any number of lists may execute it, on
/// any threads, and changing it later does not affect them.
///
/// ```
/// # use douze::*;
/// # fn frame(list: &mut CommandList, pipeline: &PipelineState) {
/// let mut bundle = Bundle::new();
/// bundle.set_pipeline_state(pipeline);
/// bundle.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
/// bundle.draw_instanced(3, 1, 0, 0);
///
/// for object in 0..10 {
///     list.set_graphics_root_32bit_constant(0, object, 0);
///     list.execute_bundle(&bundle);
/// }
/// # }
/// ```
#[doc(alias = "D3D12_COMMAND_LIST_TYPE_BUNDLE")]
#[derive(Default)]
pub struct Bundle {
    calls: Vec<Call>,
    /// The values of every call that sets root constants.
    constants: Vec<u32>,
    has_pipeline: bool,
    has_topology: bool,
}

/// Methods that keep a call as it is.
macro_rules! keep {
    ($($method:ident($($argument:ident: $type:ty),*) => $call:expr;)+) => {
        impl Bundle {$(
            #[doc = concat!("As [`CommandList::", stringify!($method), "`].")]
            pub fn $method(&mut self, $($argument: $type),*) {
                self.calls.push($call);
            }
        )+}
    };
}

keep! {
    om_set_blend_factor(factor: [f32; 4]) => Call::BlendFactor(factor);
    om_set_stencil_ref(reference: u32) => Call::StencilRef([reference; 2]);
    om_set_front_and_back_stencil_ref(front: u32, back: u32) => Call::StencilRef([front, back]);
    om_set_depth_bounds(min: f32, max: f32) => Call::DepthBounds([min, max]);
    rs_set_depth_bias(constant: f32, clamp: f32, slope_scaled: f32)
        => Call::DepthBias([constant, clamp, slope_scaled]);
    ia_set_index_buffer_strip_cut_value(value: StripCutValue) => Call::StripCut(value);
    set_sample_positions(positions: &[SamplePosition]) => Call::SamplePositions(positions.into());
    begin_event(name: &str) => Call::BeginEvent(name.into());
    end_event() => Call::EndEvent;
    set_marker(name: &str) => Call::Marker(name.into());
}

impl Bundle {
    /// An empty bundle.
    pub fn new() -> Self {
        Self::default()
    }

    /// Empties it, keeping capacity.
    #[doc(alias = "Reset")]
    pub fn clear(&mut self) {
        self.calls.clear();
        self.constants.clear();
        (self.has_pipeline, self.has_topology) = (false, false);
    }

    /// As [`CommandList::set_pipeline_state`].
    pub fn set_pipeline_state(&mut self, pipeline: &PipelineState) {
        self.has_pipeline = true;
        self.calls.push(Call::Pipeline(pipeline.clone()));
    }

    /// As [`CommandList::set_pipeline_state1`].
    pub fn set_pipeline_state1(&mut self, state_object: &crate::StateObject) {
        self.has_pipeline = true;
        self.calls.push(Call::StateObject(state_object.clone()));
    }

    /// As [`CommandList::dispatch_rays`].
    ///
    /// # Safety
    ///
    /// That method's contract holds each time that the bundle is executed.
    pub unsafe fn dispatch_rays(&mut self, desc: &crate::DispatchRaysDesc<'_>) {
        let tables = [desc.ray_generation, desc.miss, desc.hit_groups, desc.callable]
            .map(|it| (it.start.buffer.cloned(), [it.start.offset, it.size, it.stride]));
        self.run(IndirectArgumentType::DispatchRays, Call::Rays(Box::new((tables, desc.size))));
    }

    /// As [`CommandList::ia_set_primitive_topology`].
    pub fn ia_set_primitive_topology(&mut self, topology: PrimitiveTopology) {
        self.has_topology = true;
        self.calls.push(Call::Topology(topology));
    }

    /// Says which heaps the bundle relies on. It cannot change them: the list must have set each.
    pub fn set_descriptor_heaps(&mut self, heaps: &[&DescriptorHeap]) {
        self.calls.extend(heaps.iter().map(|&heap| Call::RequireHeap(heap.clone())));
    }

    /// As [`CommandList::ia_set_vertex_buffers`].
    pub fn ia_set_vertex_buffers(&mut self, start_slot: u32, views: &[VertexBufferView<'_>]) {
        self.calls.extend(views.iter().zip(0..).map(|(view, index)| Call::Vertices {
            slot: start_slot.saturating_add(index),
            buffer: view.buffer.cloned(),
            offset: view.offset,
            size_in_bytes: view.size_in_bytes,
            stride_in_bytes: view.stride_in_bytes,
        }));
    }

    /// As [`CommandList::ia_set_index_buffer`].
    pub fn ia_set_index_buffer<'a>(&mut self, view: impl Into<Option<IndexBufferView<'a>>>) {
        let owned =
            |it: IndexBufferView<'_>| (it.buffer.clone(), it.offset, it.size_in_bytes, it.format);
        self.calls.push(Call::Indices(view.into().map(owned)));
    }

    /// As [`CommandList::draw_instanced`].
    pub fn draw_instanced(
        &mut self,
        vertex_count: u32,
        instance_count: u32,
        start_vertex: u32,
        start_instance: u32,
    ) {
        self.run(
            IndirectArgumentType::Draw,
            Call::Draw([vertex_count, instance_count, start_vertex, start_instance]),
        );
    }

    /// As [`CommandList::draw_indexed_instanced`].
    pub fn draw_indexed_instanced(
        &mut self,
        index_count: u32,
        instance_count: u32,
        start_index: u32,
        base_vertex: i32,
        start_instance: u32,
    ) {
        let counts = [index_count, instance_count, start_index, start_instance];
        self.run(IndirectArgumentType::DrawIndexed, Call::DrawIndexed(counts, base_vertex));
    }

    /// As [`CommandList::dispatch`].
    pub fn dispatch(&mut self, x: u32, y: u32, z: u32) {
        self.run(IndirectArgumentType::Dispatch, Call::Dispatch([x, y, z]));
    }

    /// As [`CommandList::dispatch_mesh`].
    pub fn dispatch_mesh(&mut self, x: u32, y: u32, z: u32) {
        self.run(IndirectArgumentType::DispatchMesh, Call::DispatchMesh([x, y, z]));
    }

    /// As [`CommandList::rs_set_shading_rate`].
    pub fn rs_set_shading_rate(
        &mut self,
        rate: ShadingRate,
        combiners: impl Into<Option<[ShadingRateCombiner; 2]>>,
    ) {
        self.calls.push(Call::ShadingRate(rate, combiners.into()));
    }

    /// As [`CommandList::execute_indirect`].
    ///
    /// # Safety
    ///
    /// That method's contract holds wherever the bundle is executed.
    pub unsafe fn execute_indirect(
        &mut self,
        signature: &CommandSignature,
        max_count: u32,
        arguments: &Resource,
        offset: u64,
        count: Option<(&Resource, u64)>,
    ) {
        let call = Call::Indirect(Box::new(Indirect {
            signature: signature.clone(),
            max_count,
            arguments: (arguments.clone(), offset),
            count: count.map(|(buffer, offset)| (buffer.clone(), offset)),
        }));
        self.run(signature.command(), call);
    }

    /// Keeps a draw or a dispatch, or its refusal if it relies on state that is not inherited.
    fn run(&mut self, command: IndirectArgumentType, call: Call) {
        use IndirectArgumentType::{Draw, DrawIndexed};
        self.calls.push(match command {
            _ if !self.has_pipeline => Call::NotInherited("pipeline"),
            Draw | DrawIndexed if !self.has_topology => Call::NotInherited("topology"),
            _ => call,
        });
    }

    fn keep_constants(&mut self, values: &[u32]) -> Range<usize> {
        let start = self.constants.len();
        self.constants.extend_from_slice(values);
        start..self.constants.len()
    }
}

/// D3D12 has each of these calls twice, for draws and for dispatches.
macro_rules! root_calls {
    ($point:expr, $signature:ident, $constant:ident, $constants:ident, $table:ident, $($view:ident for $class:ident),+) => {
        impl Bundle {
            #[doc = concat!("As [`CommandList::", stringify!($signature), "`].")]
            /// If it equals the list's, the list's arguments are inherited.
            pub fn $signature<'a>(&mut self, signature: impl Into<Option<&'a RootSignature>>) {
                self.calls.push(Call::RootSignature($point, signature.into().cloned()));
            }

            #[doc = concat!("As [`CommandList::", stringify!($constant), "`].")]
            pub fn $constant(&mut self, parameter: u32, value: u32, index: u32) {
                self.$constants(parameter, &[value], index);
            }

            #[doc = concat!("As [`CommandList::", stringify!($constants), "`].")]
            pub fn $constants(&mut self, parameter: u32, values: &[u32], first: u32) {
                let values = self.keep_constants(values);
                self.calls.push(Call::Constants($point, parameter, values, first));
            }

            #[doc = concat!("As [`CommandList::", stringify!($table), "`].")]
            pub fn $table(&mut self, parameter: u32, start: GpuDescriptorHandle) {
                self.calls.push(Call::Table($point, parameter, start));
            }

            $(
                #[doc = concat!("As [`CommandList::", stringify!($view), "`].")]
                pub fn $view<'a>(&mut self, parameter: u32, buffer: impl Into<Option<&'a Resource>>, offset: u64) {
                    let (class, buffer) = (DescriptorRangeType::$class, buffer.into().cloned());
                    self.calls.push(Call::RootDescriptor($point, class, parameter, buffer, offset));
                }
            )+
        }
    };
}

root_calls! {
    BindPoint::Graphics, set_graphics_root_signature, set_graphics_root_32bit_constant,
    set_graphics_root_32bit_constants, set_graphics_root_descriptor_table,
    set_graphics_root_constant_buffer_view for Cbv, set_graphics_root_shader_resource_view for Srv,
    set_graphics_root_unordered_access_view for Uav
}

root_calls! {
    BindPoint::Compute, set_compute_root_signature, set_compute_root_32bit_constant,
    set_compute_root_32bit_constants, set_compute_root_descriptor_table,
    set_compute_root_constant_buffer_view for Cbv, set_compute_root_shader_resource_view for Srv,
    set_compute_root_unordered_access_view for Uav
}

impl CommandList {
    /// Makes the calls of `bundle` on this list, which is a DIRECT one.
    #[doc(alias = "ExecuteBundle")]
    #[track_caller]
    pub fn execute_bundle(&mut self, bundle: &Bundle) {
        self.record(|recorder| Ok(recorder.require_list_for(BindPoint::Graphics)?));
        for call in &bundle.calls {
            self.replay(call, &bundle.constants);
        }
    }
}

impl std::fmt::Debug for Bundle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Bundle").field("calls", &self.calls.len()).finish()
    }
}
