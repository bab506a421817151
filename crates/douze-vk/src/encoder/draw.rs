//! Draws and dispatches.

use std::mem::offset_of;

use ash::vk::{self, PipelineBindPoint};
use douze_map::Features;
use douze_types::{CommandSignature, IndirectArgumentType};

use super::CommandEncoder;
use crate::{BufferRange, Device, Result};

/// Below this, an index buffer's offset and any index of its view add up to less than 2^32.
const MAX_FOLDED_OFFSET: u64 = 1 << 31;

/// A draw or a dispatch that lacks only its descriptor sets, its push constants and the command
/// itself. Nothing else can be recorded while this exists.
pub struct PreparedCommand<'a> {
    pub(super) encoder: &'a mut CommandEncoder,
    pub(super) point: PipelineBindPoint,
}

/// Draws or dispatches whose arguments the GPU reads.
#[derive(Clone, Copy)]
pub struct IndirectCommands<'a> {
    /// What each is, and the distance between them. It sets no bindings.
    pub signature: &'a CommandSignature,
    /// The arguments of the first.
    pub first: BufferRange,
    /// How many there are at most.
    pub max_count: u32,
    /// A `u32` that may make them fewer.
    pub count: Option<BufferRange>,
}

impl IndirectCommands<'_> {
    /// How many of them one Vulkan command can take.
    pub(crate) fn per_call(&self, device: &Device) -> u32 {
        let (capabilities, kind) = (device.capabilities(), self.signature.command());
        match kind != IndirectArgumentType::Dispatch
            && !self.may_fetch_starts(device)
            && capabilities.core.multi_draw_indirect == vk::TRUE
        {
            true => capabilities.limits.max_draw_indirect_count.max(1),
            false => 1,
        }
    }

    /// Whether vertex shaders may read each draw's start vertex and instance as attributes.
    pub(crate) fn may_fetch_starts(&self, device: &Device) -> bool {
        use IndirectArgumentType::{Draw, DrawIndexed};
        matches!(self.signature.command(), Draw | DrawIndexed)
            && !device.capabilities().features.contains(Features::DRAW_PARAMETERS)
    }

    /// Whether the driver would ignore the index buffer's offset, which must then be part of each
    /// start index.
    pub(crate) fn must_rebase(&self, device: &Device) -> bool {
        self.signature.command() == IndirectArgumentType::DrawIndexed
            && device.capabilities().workarounds.drops_indirect_index_offset
    }
}

/// Where the start vertex and the start instance are among the `arguments` of a draw.
pub(super) fn starts_in(
    command: IndirectArgumentType,
    arguments: BufferRange,
) -> Option<BufferRange> {
    let offset = match command {
        IndirectArgumentType::Draw => offset_of!(vk::DrawIndirectCommand, first_vertex),
        IndirectArgumentType::DrawIndexed => {
            offset_of!(vk::DrawIndexedIndirectCommand, vertex_offset)
        }
        _ => return None,
    };
    Some(arguments.skip(offset as u64))
}

impl CommandEncoder {
    /// Has a pass open and the state bound for one draw, which open queries count and the predicate
    /// may skip.
    ///
    /// # Safety
    ///
    /// This recording has set a pass, a pipeline, viewports, and the vertex buffers and capture
    /// targets that the pipeline uses. Those and any index buffer are held, valid for the device,
    /// and suit each other as Vulkan's draws require.
    #[inline(always)]
    pub unsafe fn prepare_draw(&mut self) -> Result<PreparedCommand<'_>> {
        if !self.is_in_pass || self.barriers.is_pending() {
            // SAFETY: the caller's contract.
            unsafe { self.begin_pass() }?;
        }
        // SAFETY: the caller's contract.
        unsafe { self.state.flush(&self.device, self.buffer) };
        self.begin_draw_spans()?;
        self.begin_conditional();
        Ok(PreparedCommand { encoder: self, point: PipelineBindPoint::GRAPHICS })
    }

    /// Has `pipeline` bound for one dispatch, which open queries count and the predicate may skip.
    ///
    /// # Safety
    ///
    /// `pipeline` is a held compute pipeline.
    #[inline]
    pub unsafe fn prepare_dispatch(
        &mut self,
        pipeline: vk::Pipeline,
    ) -> Result<PreparedCommand<'_>> {
        let buffer = self.flush();
        // SAFETY: the caller's contract.
        unsafe { self.state.bind_compute(self.device.raw(), buffer, pipeline) };
        self.begin_dispatch_span()?;
        self.begin_conditional();
        Ok(PreparedCommand { encoder: self, point: PipelineBindPoint::COMPUTE })
    }
}

impl PreparedCommand<'_> {
    #[inline]
    fn buffer(&self) -> vk::CommandBuffer {
        self.encoder.buffer
    }

    /// Whether a new command buffer, a meta pass or raw commands have disturbed this bind point's
    /// descriptor sets and the push constants since it last asked.
    #[inline]
    pub fn take_lost_bindings(&mut self) -> bool {
        let index = usize::from(self.point != PipelineBindPoint::GRAPHICS);
        std::mem::take(&mut self.encoder.state.has_lost_bindings[index])
    }

    /// Sets the push constants from word `first` on.
    ///
    /// # Safety
    ///
    /// `layout` is held, and has those words for all stages.
    #[inline]
    pub unsafe fn push_constants(&mut self, layout: vk::PipelineLayout, first: u32, words: &[u32]) {
        let (stages, bytes) = (vk::ShaderStageFlags::ALL, bytemuck::cast_slice(words));
        if !words.is_empty() {
            // SAFETY: the caller's contract.
            unsafe {
                self.raw().cmd_push_constants(self.buffer(), layout, stages, 4 * first, bytes)
            };
        }
    }

    /// Binds descriptor sets from number 0 on.
    ///
    /// # Safety
    ///
    /// `layout` and the sets are held, and the sets suit their places in it.
    #[inline]
    pub unsafe fn bind_descriptor_sets(
        &mut self,
        layout: vk::PipelineLayout,
        sets: &[vk::DescriptorSet],
    ) {
        if !sets.is_empty() {
            // SAFETY: the caller's contract.
            unsafe {
                self.raw().cmd_bind_descriptor_sets(self.buffer(), self.point, layout, 0, sets, &[])
            };
        }
    }

    /// Records the draw.
    ///
    /// # Safety
    ///
    /// A draw was prepared, and all that its shaders read is bound.
    #[inline]
    pub unsafe fn draw(
        mut self,
        vertices: u32,
        instances: u32,
        first_vertex: u32,
        first_instance: u32,
    ) -> Result<()> {
        if self.encoder.state.fetches_starts() {
            self.upload_starts([first_vertex, first_instance])?;
        }
        // SAFETY: the caller's contract.
        unsafe {
            self.raw().cmd_draw(self.buffer(), vertices, instances, first_vertex, first_instance)
        };
        Ok(())
    }

    #[cold]
    fn upload_starts(&mut self, starts: [u32; 2]) -> Result<()> {
        let mut upload = self.encoder.upload(size_of_val(&starts) as u64, 4)?;
        upload.write(bytemuck::cast_slice(&starts));
        let at = upload.range;
        let CommandEncoder { device, state, buffer, .. } = self.encoder;
        // SAFETY: a draw is prepared, and upload memory lives as long as the recording.
        unsafe { state.bind_starts(device.raw(), *buffer, at) };
        Ok(())
    }

    /// Records the draw, with indices.
    ///
    /// # Safety
    ///
    /// As for [`draw`](Self::draw), and the index buffer has those indices.
    #[inline(always)]
    pub unsafe fn draw_indexed(
        mut self,
        indices: u32,
        instances: u32,
        first_index: u32,
        vertex_offset: i32,
        first_instance: u32,
    ) -> Result<()> {
        if self.encoder.state.fetches_starts() {
            self.upload_starts([vertex_offset as u32, first_instance])?;
        }
        // Many meshes share one Vulkan buffer. Bound from its start, it serves them all.
        let offset = self.encoder.state.indices.0.offset;
        let (offset, first_index) = match offset < MAX_FOLDED_OFFSET {
            true => (0, first_index.wrapping_add(self.encoder.indices_before_start())),
            false => (offset, first_index),
        };
        let (raw, buffer) = (self.encoder.device.raw(), self.encoder.buffer);
        // SAFETY: the caller vouches for the index buffer.
        unsafe { self.encoder.state.bind_indices(raw, buffer, offset) };
        // SAFETY: the caller's contract.
        unsafe {
            raw.cmd_draw_indexed(
                buffer,
                indices,
                instances,
                first_index,
                vertex_offset,
                first_instance,
            )
        };
        Ok(())
    }

    /// Records the dispatch.
    ///
    /// # Safety
    ///
    /// A dispatch was prepared, all that its shader reads is bound, and the counts are within the
    /// device's limits.
    #[inline]
    pub unsafe fn dispatch(self, [x, y, z]: [u32; 3]) {
        // SAFETY: the caller's contract.
        unsafe { self.raw().cmd_dispatch(self.buffer(), x, y, z) };
    }

    /// Records the draw, as groups of the pipeline's task shader, or else of its mesh shader.
    ///
    /// # Safety
    ///
    /// As for [`draw`](Self::draw), with a mesh pipeline, and the counts are within its limits.
    #[inline]
    pub unsafe fn dispatch_mesh(self, [x, y, z]: [u32; 3]) {
        let mesh = &self.encoder.device.extensions().mesh_shader;
        // SAFETY: the caller's contract; a device with such a pipeline has the extension.
        unsafe { mesh.cmd_draw_mesh_tasks(self.buffer(), x, y, z) };
    }

    /// Records indirect draws or dispatches.
    ///
    /// # Safety
    ///
    /// `commands` come from [`CommandEncoder::lower_indirect`], and each that runs would be valid
    /// as a direct call.
    pub unsafe fn execute_indirect(self, commands: &IndirectCommands<'_>) {
        use IndirectArgumentType::{Dispatch, DispatchMesh, Draw};
        let CommandEncoder { device, state, buffer: into, .. } = self.encoder;
        let (raw, mesh, into) = (device.raw(), &device.extensions().mesh_shader, *into);
        if commands.signature.command() == IndirectArgumentType::DrawIndexed {
            let offset = if commands.must_rebase(device) { 0 } else { state.indices.0.offset };
            // SAFETY: the index buffer is held.
            unsafe { state.bind_indices(raw, into, offset) };
        }
        let (stride, per_call) = (commands.signature.byte_stride(), commands.per_call(device));
        for first in (0..commands.max_count).step_by(per_call as usize) {
            let arguments = commands.first.skip(u64::from(first) * u64::from(stride));
            if let Some(starts) = starts_in(commands.signature.command(), arguments) {
                // SAFETY: where they are fetched, lowering has copied the arguments for that use.
                unsafe { state.bind_starts(raw, into, starts) };
            }
            let BufferRange { buffer, offset } = arguments;
            let most = per_call.min(commands.max_count - first);
            // SAFETY: the caller's contract; lowering leaves a count only where the device takes it.
            unsafe {
                match (commands.signature.command(), commands.count) {
                    (Dispatch, _) => raw.cmd_dispatch_indirect(into, buffer, offset),
                    (DispatchMesh, None) => {
                        mesh.cmd_draw_mesh_tasks_indirect(into, buffer, offset, most, stride)
                    }
                    (DispatchMesh, Some(count)) => mesh.cmd_draw_mesh_tasks_indirect_count(
                        into,
                        buffer,
                        offset,
                        count.buffer,
                        count.offset,
                        most,
                        stride,
                    ),
                    (Draw, None) => raw.cmd_draw_indirect(into, buffer, offset, most, stride),
                    (_, None) => raw.cmd_draw_indexed_indirect(into, buffer, offset, most, stride),
                    (Draw, Some(count)) => raw.cmd_draw_indirect_count(
                        into,
                        buffer,
                        offset,
                        count.buffer,
                        count.offset,
                        most,
                        stride,
                    ),
                    (_, Some(count)) => raw.cmd_draw_indexed_indirect_count(
                        into,
                        buffer,
                        offset,
                        count.buffer,
                        count.offset,
                        most,
                        stride,
                    ),
                }
            }
        }
    }

    #[inline]
    fn raw(&self) -> &ash::Device {
        self.encoder.device.raw()
    }
}
