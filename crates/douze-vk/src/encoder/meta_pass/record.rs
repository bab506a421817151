//! Records meta dispatches and draws.

use ash::vk::{self, ImageAspectFlags as Aspect};
use douze_map::{Dependency, ImageViewPlan};

use super::pipelines::Pipeline;
use super::{Binding, DrawTarget, MetaDraw, MetaShader};
use crate::{BufferRange, CommandEncoder, Result};

/// Scratch memory, aligned for every use.
#[derive(Clone, Copy)]
pub(crate) struct Scratch {
    pub start: BufferRange,
    pub address: u64,
    /// All of it that a shader can reach. Whatever size was asked for, the binding is the same, so
    /// repeated commands share a descriptor set.
    pub whole: Binding,
}

impl CommandEncoder {
    /// At least `size` bytes for the current command alone. The barrier that this adds lets its
    /// first step use them in any way.
    pub(crate) fn scratch(&mut self, size: u64) -> Result<Scratch> {
        // Recordings have separate scratch memory, so the first use follows nothing.
        if self.transients.has_scratch() {
            self.barrier(Dependency::FULL);
        }
        let memory = self.transients.scratch(&self.shared.memory, size)?;
        let (start, address, size) = (memory.buffer(), memory.address(), memory.size());
        let limit = self.device.capabilities().limits.max_storage_buffer_range;
        Ok(Scratch { start, address, whole: Binding::StorageBuffer(start, size.min(limit.into())) })
    }

    /// `size` bytes of video memory that are no other command's until the recording is dropped.
    pub(crate) fn transient_buffer(&mut self, size: u64) -> Result<BufferRange> {
        self.transients.buffer(&self.shared.memory, size)
    }

    /// A view that lives as long as the recording.
    ///
    /// # Safety
    ///
    /// `image` is held, and `plan` is a valid view of it.
    pub(crate) unsafe fn transient_view(
        &mut self,
        image: vk::Image,
        plan: &ImageViewPlan,
    ) -> Result<vk::ImageView> {
        // SAFETY: the caller's contract.
        unsafe { self.transients.image_view(&self.device, image, plan) }
    }

    /// Runs `groups` thread groups of a compute shader.
    ///
    /// # Safety
    ///
    /// The family can compute. `shader` is a valid compute shader
    /// that declares `bindings`, which are valid descriptors. `constants` holds 1 to 32 words, and
    /// `groups` is within the device's limits.
    pub(crate) unsafe fn meta_dispatch(
        &mut self,
        shader: &'static MetaShader,
        bindings: &[Binding],
        constants: &[u32],
        [x, y, z]: [u32; 3],
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        let pipeline = unsafe { self.bind_meta(shader, bindings, None) }?;
        // SAFETY: the caller's contract.
        unsafe { self.push_meta(&pipeline, constants) };
        // SAFETY: all that the shader uses is bound, and the caller vouches for the counts.
        unsafe { self.device.raw().cmd_dispatch(self.buffer, x, y, z) };
        Ok(())
    }

    /// Like [`meta_dispatch`](Self::meta_dispatch), for a shader with no bindings, ahead of whatever
    /// has been put off.
    ///
    /// # Safety
    ///
    /// As for `meta_dispatch`, and no pass, query span or conditional rendering is active.
    pub(in crate::encoder) unsafe fn dispatch_in_place(
        &mut self,
        shader: &'static MetaShader,
        constants: &[u32],
        [x, y, z]: [u32; 3],
    ) -> Result<()> {
        // SAFETY: the caller vouches for the shader.
        let pipeline = unsafe { self.shared.pipelines.get(shader, &[], None) }?;
        self.state.has_lost_bindings = [true; 2];
        // SAFETY: the buffer is open, its family can compute, and the caller vouches for the rest.
        unsafe {
            self.state.bind_compute(self.device.raw(), self.buffer, pipeline.raw);
            self.push_meta(&pipeline, constants);
            self.device.raw().cmd_dispatch(self.buffer, x, y, z);
        }
        Ok(())
    }

    /// Runs a fragment shader over the target's area, once for each of `draws`.
    ///
    /// # Safety
    ///
    /// The family can draw. `shader` is a valid fragment shader
    /// that declares `bindings`, which are valid descriptors. `target` describes an attachment
    /// truly, with an area inside it that is not empty. `N` is from 1 to 32.
    pub(crate) unsafe fn meta_draw<const N: usize>(
        &mut self,
        shader: &'static MetaShader,
        target: &DrawTarget,
        bindings: &[Binding],
        draws: impl IntoIterator<Item = MetaDraw<N>>,
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        let pipeline = unsafe { self.bind_meta(shader, bindings, Some(target)) }?;
        // SAFETY: the caller's contract.
        unsafe { self.begin_meta_rendering(target) };
        let (raw, faces) = (self.device.raw(), vk::StencilFaceFlags::FRONT_AND_BACK);
        for draw in draws {
            // SAFETY: the caller vouches for `N`.
            unsafe { self.push_meta(&pipeline, &draw.constants) };
            // SAFETY: the buffer is open, and of a graphics family.
            unsafe { raw.cmd_set_stencil_write_mask(self.buffer, faces, draw.stencil_bits.into()) };
            // SAFETY: the pipeline matches the open pass, and all of its dynamic state is set.
            unsafe { raw.cmd_draw(self.buffer, 3, 1, 0, 0) };
        }
        // SAFETY: `begin_meta_rendering` opened the pass.
        unsafe { raw.cmd_end_rendering(self.buffer) };
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`meta_dispatch`](Self::meta_dispatch), or with a target for
    /// [`meta_draw`](Self::meta_draw).
    unsafe fn bind_meta(
        &mut self,
        shader: &'static MetaShader,
        bindings: &[Binding],
        target: Option<&DrawTarget>,
    ) -> Result<Pipeline> {
        // SAFETY: the caller vouches for the shader.
        let pipeline = unsafe { self.shared.pipelines.get(shader, bindings, target) }?;
        // SAFETY: the layout was made from such bindings, and the caller vouches for them.
        let set = unsafe { self.transients.descriptor_set(&pipeline.set_layout, bindings) }?;
        self.flush();
        let (raw, &Pipeline { bind_point, layout, .. }) = (self.device.raw(), &pipeline);
        if target.is_some() {
            self.state.forget_all();
            // SAFETY: the buffer is open, and its family can draw.
            unsafe { raw.cmd_bind_pipeline(self.buffer, bind_point, pipeline.raw) };
        } else {
            // Both bind points share the push constants.
            self.state.has_lost_bindings = [true; 2];
            // SAFETY: the buffer is open, and its family can compute.
            unsafe { self.state.bind_compute(raw, self.buffer, pipeline.raw) };
        }
        // SAFETY: the family has this bind point, and the set has the layout's only set layout.
        unsafe { raw.cmd_bind_descriptor_sets(self.buffer, bind_point, layout, 0, &[set], &[]) };
        Ok(pipeline)
    }

    /// # Safety
    ///
    /// The buffer is open, and `constants` holds 1 to 32 words.
    unsafe fn push_meta(&self, pipeline: &Pipeline, constants: &[u32]) {
        let bytes = bytemuck::cast_slice(constants);
        // SAFETY: the layout gives its stage 128 bytes.
        unsafe {
            self.device.raw().cmd_push_constants(
                self.buffer,
                pipeline.layout,
                pipeline.stage,
                0,
                bytes,
            )
        };
    }

    /// # Safety
    ///
    /// As for [`meta_draw`](Self::meta_draw).
    unsafe fn begin_meta_rendering(&self, target: &DrawTarget) {
        let is_stencil = target.aspect == Aspect::STENCIL;
        let attachment = vk::RenderingAttachmentInfo::default()
            .image_view(target.view)
            .image_layout(target.layout)
            .load_op(if is_stencil {
                vk::AttachmentLoadOp::CLEAR
            } else {
                vk::AttachmentLoadOp::LOAD
            })
            .store_op(vk::AttachmentStoreOp::STORE);
        let info = vk::RenderingInfo::default().render_area(target.area).layer_count(1);
        let info = match target.aspect {
            Aspect::DEPTH => info.depth_attachment(&attachment),
            Aspect::STENCIL => info.stencil_attachment(&attachment),
            _ => info.color_attachments(std::slice::from_ref(&attachment)),
        };
        let vk::Rect2D { offset, extent } = target.area;
        let viewport = vk::Viewport {
            x: offset.x as f32,
            y: offset.y as f32,
            width: extent.width as f32,
            height: extent.height as f32,
            min_depth: 0.0,
            max_depth: 1.0,
        };
        let raw = self.device.raw();
        // SAFETY: the caller vouches for the attachment, and no pass is open.
        unsafe { raw.cmd_begin_rendering(self.buffer, &info) };
        // SAFETY: the viewport lies inside an attachment, so within the device's limits.
        unsafe { raw.cmd_set_viewport(self.buffer, 0, &[viewport]) };
        // SAFETY: the area lies inside an attachment, so its corners are not negative.
        unsafe { raw.cmd_set_scissor(self.buffer, 0, &[target.area]) };
    }
}
