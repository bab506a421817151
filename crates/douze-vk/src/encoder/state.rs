//! Pipelines, dynamic state, and vertex and index buffers: what has been set, and how much of it
//! the command buffer has.
//!
//! The setters only take notes, so they are safe. [`CommandEncoder::prepare_draw`] has the contract.

use arrayvec::ArrayVec;
use ash::vk;
use douze_map::{GraphicsPlan, Variant};
use douze_types::{MAX_RENDER_TARGETS, MAX_VERTEX_BUFFERS, MAX_VIEWPORTS};

use super::query::Kind;
use super::{CommandEncoder, RasterOverrides};
use crate::{BufferRange, Device};

bitflags::bitflags! {
    /// The state that the command buffer lacks.
    #[derive(Clone, Copy, Default)]
    struct Dirty: u8 {
        const PIPELINE = 1 << 0;
        const TOPOLOGY = 1 << 1;
        const VIEWPORTS = 1 << 2;
        const CONSTANTS = 1 << 3;
        const OVERRIDES = 1 << 4;
    }
}

/// A graphics pipeline, and the vertex input that it takes.
#[derive(Clone, Copy, Default)]
pub struct GraphicsPipeline {
    raw: vk::Pipeline,
    /// One bit for each vertex binding that it reads.
    vertex_slots: u32,
    /// The binding from which it reads where a draw starts, if it needs one.
    starts_slot: Option<u32>,
    /// Whether its topology is dynamic, and vertex buffers are bound with their sizes.
    has_dynamic_input: bool,
    /// Whether its strides are compiled in.
    has_static_strides: bool,
    /// Whether its geometry comes from a mesh shader.
    is_mesh: bool,
    /// The write masks that are dynamic state, and how many there are.
    masks: ([u8; MAX_RENDER_TARGETS], u8),
}

impl GraphicsPipeline {
    /// `raw` is that `variant` of `plan`.
    #[inline]
    pub fn new(raw: vk::Pipeline, plan: &GraphicsPlan, variant: &Variant) -> Self {
        let vertex_slots = plan.vertex_slots.iter().fold(0, |read, slot| read | 1 << slot.slot);
        let has_static_strides = !variant.strides.is_empty();
        let (dynamic, mut masks) = (plan.dynamic_masks_of(variant), [0; MAX_RENDER_TARGETS]);
        masks.iter_mut().zip(&dynamic).for_each(|(mask, flags)| *mask = flags.as_raw() as u8);
        Self {
            raw,
            vertex_slots,
            masks: (masks, dynamic.len() as u8),
            starts_slot: plan.starts_slot,
            has_dynamic_input: plan.has_dynamic_input,
            has_static_strides,
            is_mesh: plan.mesh_groups.is_some(),
        }
    }
}

/// The values that blending and the depth and stencil tests take from dynamic state.
#[derive(Clone, Copy, PartialEq)]
pub struct DynamicConstants {
    /// The blend constants.
    pub blend: [f32; 4],
    /// The stencil reference of front and of back faces.
    pub stencil_reference: [u32; 2],
    /// The least and the greatest depth that pass the bounds test, from 0 to 1.
    pub depth_bounds: [f32; 2],
}

impl Default for DynamicConstants {
    fn default() -> Self {
        Self { blend: [1.0; 4], stencil_reference: [0; 2], depth_bounds: [0.0, 1.0] }
    }
}

/// By binding, in the form that Vulkan takes.
#[derive(Default)]
struct VertexBuffers {
    buffers: [vk::Buffer; MAX_VERTEX_BUFFERS],
    offsets: [u64; MAX_VERTEX_BUFFERS],
    sizes: [u64; MAX_VERTEX_BUFFERS],
    strides: [u64; MAX_VERTEX_BUFFERS],
    /// One bit for each that the command buffer lacks.
    dirty: u32,
    /// Whether the next pipeline finds no dynamic strides in the command buffer.
    lacks_strides: bool,
}

#[derive(Default)]
pub(super) struct BoundState {
    dirty: Dirty,
    pipeline: GraphicsPipeline,
    topology: vk::PrimitiveTopology,
    viewports: ArrayVec<vk::Viewport, MAX_VIEWPORTS>,
    scissors: ArrayVec<vk::Rect2D, MAX_VIEWPORTS>,
    overrides: Option<RasterOverrides>,
    constants: DynamicConstants,
    vertices: VertexBuffers,
    /// Null if none has been set.
    pub indices: (BufferRange, vk::IndexType),
    /// What the command buffer has, which may start earlier in the same buffer.
    bound_indices: (BufferRange, vk::IndexType),
    /// The one that the command buffer has, or null.
    compute_pipeline: vk::Pipeline,
    /// The stack size, while that is a ray-tracing pipeline.
    ray_stack_size: Option<u32>,
    /// Whether descriptor sets and push constants have been disturbed: those of draws, and those of
    /// dispatches and rays. The latter share their root arguments, but not their bind point.
    pub has_lost_bindings: [bool; 2],
}

impl BoundState {
    pub fn unset_indices(&mut self) {
        self.indices = Default::default();
    }

    pub fn has_mesh_pipeline(&self) -> bool {
        self.pipeline.is_mesh
    }

    /// The pipeline of the draw or dispatch that has been prepared.
    pub fn pipeline_at(&self, point: vk::PipelineBindPoint) -> vk::Pipeline {
        if point == vk::PipelineBindPoint::COMPUTE {
            self.compute_pipeline
        } else {
            self.pipeline.raw
        }
    }

    /// Whether each draw must [bind its starts](Self::bind_starts).
    #[inline]
    pub fn fetches_starts(&self) -> bool {
        self.pipeline.starts_slot.is_some()
    }

    /// Has the next draw read its start vertex and start instance from `at`, if it fetches them.
    ///
    /// # Safety
    ///
    /// A draw has been prepared in `buffer`, and the two words are held and visible to it.
    pub unsafe fn bind_starts(
        &mut self,
        device: &ash::Device,
        buffer: vk::CommandBuffer,
        at: BufferRange,
    ) {
        let Some(slot) = self.pipeline.starts_slot else { return };
        let (buffers, offsets) = (&[at.buffer], &[at.offset]);
        let GraphicsPipeline { has_dynamic_input, has_static_strides, vertex_slots, .. } =
            self.pipeline;
        if has_dynamic_input && !has_static_strides && vertex_slots != 0 {
            // SAFETY: the caller's contract, and such a pipeline has dynamic strides.
            unsafe {
                device.cmd_bind_vertex_buffers2(buffer, slot, buffers, offsets, None, Some(&[0]))
            };
        } else {
            // SAFETY: the caller's contract.
            unsafe { device.cmd_bind_vertex_buffers(buffer, slot, buffers, offsets) };
        }
        self.vertices.dirty |= 1 << slot;
    }

    /// Notes that the command buffer's vertex buffers, index buffer and push constants are unknown.
    pub fn forget_bindings(&mut self) {
        self.vertices.dirty = u32::MAX;
        self.bound_indices = Default::default();
        self.has_lost_bindings = [true; 2];
    }

    /// Notes that the command buffer has no state at all.
    pub fn forget_all(&mut self) {
        self.dirty = Dirty::all();
        self.compute_pipeline = vk::Pipeline::null();
        self.forget_bindings();
    }

    /// # Safety
    ///
    /// `buffer` is open on a family that can compute, and `pipeline` is held.
    #[inline]
    pub unsafe fn bind_compute(
        &mut self,
        device: &ash::Device,
        buffer: vk::CommandBuffer,
        pipeline: vk::Pipeline,
    ) {
        if std::mem::replace(&mut self.compute_pipeline, pipeline) != pipeline {
            self.has_lost_bindings[1] |= self.ray_stack_size.take().is_some();
            // SAFETY: the caller's contract.
            unsafe { device.cmd_bind_pipeline(buffer, vk::PipelineBindPoint::COMPUTE, pipeline) };
        }
    }

    /// Notes that rays come next. Says whether the command buffer lacks either argument.
    pub fn switch_to_rays(&mut self, pipeline: vk::Pipeline, stack_size: u32) -> bool {
        let old_size = self.ray_stack_size.replace(stack_size);
        self.has_lost_bindings[1] |= old_size.is_none();
        std::mem::replace(&mut self.compute_pipeline, pipeline) != pipeline
            || old_size != Some(stack_size)
    }

    /// Records the graphics state that `buffer` lacks.
    ///
    /// # Safety
    ///
    /// `buffer` is open, and the state is as [`CommandEncoder::prepare_draw`] needs it.
    #[inline(always)]
    pub unsafe fn flush(&mut self, device: &Device, buffer: vk::CommandBuffer) {
        if !self.dirty.is_empty() {
            // SAFETY: the caller's contract.
            unsafe { self.flush_pipeline_state(device, buffer) };
        }
        // SAFETY: the caller vouches for the buffers that the pipeline reads.
        unsafe { self.vertices.flush(device.raw(), buffer, &self.pipeline) };
    }

    /// Binds the index buffer, if one is set, from `offset` in its Vulkan buffer.
    ///
    /// # Safety
    ///
    /// `buffer` is open, the index buffer is held, and `offset` is its own or 0.
    #[inline]
    pub unsafe fn bind_indices(
        &mut self,
        device: &ash::Device,
        buffer: vk::CommandBuffer,
        offset: u64,
    ) {
        let (at, index_type) = self.indices;
        let wanted = (BufferRange { offset, ..at }, index_type);
        if self.bound_indices != wanted && at.buffer != vk::Buffer::null() {
            self.bound_indices = wanted;
            // SAFETY: the caller's contract.
            unsafe { device.cmd_bind_index_buffer(buffer, at.buffer, offset, index_type) };
        }
    }

    /// # Safety
    ///
    /// As for [`flush`](Self::flush).
    unsafe fn flush_pipeline_state(&mut self, owner: &Device, buffer: vk::CommandBuffer) {
        let device = owner.raw();
        let (dirty, pipeline) = (std::mem::take(&mut self.dirty), self.pipeline);
        if dirty.contains(Dirty::PIPELINE) {
            // SAFETY: the pipeline is held, and a capture ends when another is set.
            unsafe {
                device.cmd_bind_pipeline(buffer, vk::PipelineBindPoint::GRAPHICS, pipeline.raw)
            };
            if let (masks, count @ 1..) = pipeline.masks {
                let masks = masks.map(|mask| vk::ColorComponentFlags::from_raw(mask.into()));
                let functions = &owner.extensions().dynamic_state3;
                // SAFETY: only a device with the feature has such a pipeline.
                unsafe { functions.cmd_set_color_write_mask(buffer, 0, &masks[..count.into()]) };
            }
            // Binding such a pipeline makes Vulkan forget the dynamic strides.
            let forgets = pipeline.vertex_slots == 0
                || (pipeline.has_static_strides && pipeline.has_dynamic_input);
            if std::mem::replace(&mut self.vertices.lacks_strides, forgets) {
                self.vertices.dirty = u32::MAX;
            }
        }
        if let Some(overrides) = &self.overrides
            && dirty.intersects(Dirty::PIPELINE | Dirty::OVERRIDES)
        {
            // SAFETY: the caller vouches that they are the pipeline's.
            unsafe { overrides.record(owner, buffer) };
        }
        if dirty.contains(Dirty::TOPOLOGY) && pipeline.has_dynamic_input {
            // SAFETY: a device with such a pipeline has extended dynamic state.
            unsafe { device.cmd_set_primitive_topology(buffer, self.topology) };
        }
        if dirty.contains(Dirty::VIEWPORTS) {
            // SAFETY: the caller vouches for both.
            unsafe {
                device.cmd_set_viewport(buffer, 0, &self.viewports);
                device.cmd_set_scissor(buffer, 0, &self.scissors);
            }
        }
        if dirty.contains(Dirty::CONSTANTS) {
            let DynamicConstants {
                blend,
                stencil_reference: [front, back],
                depth_bounds: [min, max],
            } = self.constants;
            // SAFETY: the caller vouches for the bounds, and the others take any value.
            unsafe {
                device.cmd_set_blend_constants(buffer, &blend);
                device.cmd_set_stencil_reference(buffer, vk::StencilFaceFlags::FRONT, front);
                device.cmd_set_stencil_reference(buffer, vk::StencilFaceFlags::BACK, back);
                device.cmd_set_depth_bounds(buffer, min, max);
            }
        }
    }
}

impl VertexBuffers {
    /// Binds only what `pipeline` reads, since nothing else has been checked against it.
    ///
    /// # Safety
    ///
    /// As for [`BoundState::flush`].
    #[inline]
    unsafe fn flush(
        &mut self,
        device: &ash::Device,
        buffer: vk::CommandBuffer,
        pipeline: &GraphicsPipeline,
    ) {
        let mut wanted = u64::from(self.dirty & pipeline.vertex_slots);
        self.dirty &= !pipeline.vertex_slots;
        while wanted != 0 {
            let first = wanted.trailing_zeros();
            let end = first + (wanted >> first).trailing_ones();
            wanted &= u64::MAX << end;
            let run = first as usize..end as usize;
            let (buffers, offsets) = (&self.buffers[run.clone()], &self.offsets[run.clone()]);
            if pipeline.has_dynamic_input {
                let sizes = Some(&self.sizes[run.clone()]);
                let strides = (!pipeline.has_static_strides).then(|| &self.strides[run]);
                // SAFETY: the caller vouches for the buffers, the ranges and the strides.
                unsafe {
                    device.cmd_bind_vertex_buffers2(buffer, first, buffers, offsets, sizes, strides)
                };
            } else {
                // SAFETY: the caller vouches for the buffers and the offsets.
                unsafe { device.cmd_bind_vertex_buffers(buffer, first, buffers, offsets) };
            }
        }
    }
}

fn numbers(viewport: &vk::Viewport) -> [f32; 6] {
    let vk::Viewport { x, y, width, height, min_depth, max_depth } = *viewport;
    [x, y, width, height, min_depth, max_depth]
}

impl CommandEncoder {
    /// Sets the pipeline of later draws.
    #[inline]
    pub fn set_graphics_pipeline(&mut self, pipeline: GraphicsPipeline) {
        let old = std::mem::replace(&mut self.state.pipeline, pipeline);
        // A driver may give one handle to two pipelines that differ only in dynamic state.
        if (old.raw, old.masks) != (pipeline.raw, pipeline.masks) {
            self.state.dirty |= Dirty::PIPELINE;
            if old.is_mesh != pipeline.is_mesh {
                // Binding a mesh pipeline makes Vulkan forget the topology.
                self.state.dirty |= Dirty::TOPOLOGY;
                self.end_spans(Kind::Statistics.bit());
            }
            // No pipeline can be bound during a capture.
            if self.capture.iter().any(Option::is_some) {
                self.end_pass();
            }
        }
    }

    /// Sets the topology, for pipelines in which it is dynamic.
    #[inline]
    pub fn set_topology(&mut self, topology: vk::PrimitiveTopology) {
        if std::mem::replace(&mut self.state.topology, topology) != topology {
            self.state.dirty |= Dirty::TOPOLOGY;
        }
    }

    /// Sets up to 16 viewports, each with its scissor.
    pub fn set_viewports(&mut self, pairs: impl Iterator<Item = (vk::Viewport, vk::Rect2D)>) {
        let state = &mut self.state;
        let (mut count, mut is_same) = (0, true);
        for (viewport, scissor) in pairs {
            let is_kept =
                state.viewports.get(count).is_some_and(|old| numbers(old) == numbers(&viewport));
            if !(is_kept && state.scissors[count] == scissor) {
                state.viewports.truncate(count);
                state.scissors.truncate(count);
                state.viewports.push(viewport);
                state.scissors.push(scissor);
                is_same = false;
            }
            count += 1;
        }
        state.viewports.truncate(count);
        state.scissors.truncate(count);
        if !is_same {
            state.dirty |= Dirty::VIEWPORTS;
        }
    }

    /// Sets the blend constants, the stencil references and the depth bounds.
    pub fn set_dynamic_constants(&mut self, constants: DynamicConstants) {
        if std::mem::replace(&mut self.state.constants, constants) != constants {
            self.state.dirty |= Dirty::CONSTANTS;
        }
    }

    /// Sets the overrides that the pipeline takes, if it takes any.
    #[inline]
    pub fn set_raster_overrides(&mut self, overrides: Option<RasterOverrides>) {
        if self.state.overrides != overrides {
            self.state.overrides = overrides;
            self.state.dirty |= Dirty::OVERRIDES;
        }
    }

    /// Sets the vertex buffer of `slot`, which is below 32, to `size` bytes from `at`.
    #[inline]
    pub fn set_vertex_buffer(&mut self, slot: usize, at: BufferRange, size: u64, stride: u64) {
        let VertexBuffers { buffers, offsets, sizes, strides, dirty, .. } =
            &mut self.state.vertices;
        let new = (at.buffer, at.offset, size, stride);
        if (buffers[slot], offsets[slot], sizes[slot], strides[slot]) != new {
            (buffers[slot], offsets[slot], sizes[slot], strides[slot]) = new;
            *dirty |= 1 << slot;
        }
    }

    /// Sets the index buffer.
    #[inline]
    pub fn set_index_buffer(&mut self, at: BufferRange, index_type: vk::IndexType) {
        self.state.indices = (at, index_type);
    }

    pub(crate) fn index_buffer(&self) -> (BufferRange, vk::IndexType) {
        self.state.indices
    }

    /// The bytes before the first index in its Vulkan buffer, counted in indices.
    #[inline]
    pub(crate) fn indices_before_start(&self) -> u32 {
        let (at, index_type) = self.state.indices;
        (at.offset / if index_type == vk::IndexType::UINT16 { 2 } else { 4 }) as u32
    }
}
