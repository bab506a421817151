//! Records internal dispatches and draws.

use std::sync::Arc;

use ash::vk::{self, ImageAspectFlags as Aspect};

use super::pipelines::Pipeline;
use super::{Binding, DrawTarget, InternalDraw, InternalPipelines, InternalShader, Transients};
use crate::{Device, Result};

/// Where a pass is recorded. It replaces the bound pipeline, descriptor sets, push constants and
/// dynamic state, and records no barrier.
pub struct InternalPass<'a> {
    /// The device of the other three.
    pub device: &'a Arc<Device>,
    /// Outlives the commands.
    pub pipelines: &'a InternalPipelines,
    /// Outlives the commands.
    pub transients: &'a mut Transients,
    /// An open command buffer outside any render pass.
    pub commands: vk::CommandBuffer,
}

impl InternalPass<'_> {
    /// Runs `groups` thread groups of a compute shader.
    ///
    /// # Safety
    ///
    /// The fields are as described, and the family can compute. `shader` is a valid compute shader
    /// that declares `bindings`, which are valid descriptors. `constants` holds 1 to 32 words, and
    /// `groups` is within the device's limits.
    pub unsafe fn dispatch(
        mut self,
        shader: &'static InternalShader,
        bindings: &[Binding],
        constants: &[u32],
        [x, y, z]: [u32; 3],
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        let pipeline = unsafe { self.bind(shader, bindings, None) }?;
        // SAFETY: the caller's contract.
        unsafe { self.push(&pipeline, constants) };
        // SAFETY: all that the shader uses is bound, and the caller vouches for the counts.
        unsafe { self.device.raw().cmd_dispatch(self.commands, x, y, z) };
        Ok(())
    }

    /// Runs a fragment shader over the target's area, once for each of `draws`.
    ///
    /// # Safety
    ///
    /// The fields are as described, and the family can draw. `shader` is a valid fragment shader
    /// that declares `bindings`, which are valid descriptors. `target` describes an attachment
    /// truly, with an area inside it that is not empty. `N` is from 1 to 32.
    pub unsafe fn draw<const N: usize>(
        mut self,
        shader: &'static InternalShader,
        target: &DrawTarget,
        bindings: &[Binding],
        draws: impl IntoIterator<Item = InternalDraw<N>>,
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        let pipeline = unsafe { self.bind(shader, bindings, Some(target)) }?;
        // SAFETY: the caller's contract.
        unsafe { self.begin_rendering(target) };
        let (raw, faces) = (self.device.raw(), vk::StencilFaceFlags::FRONT_AND_BACK);
        for draw in draws {
            // SAFETY: the caller vouches for `N`.
            unsafe { self.push(&pipeline, &draw.constants) };
            // SAFETY: the buffer is open, and of a graphics family.
            unsafe {
                raw.cmd_set_stencil_write_mask(self.commands, faces, draw.stencil_bits.into())
            };
            // SAFETY: the pipeline matches the open pass, and all of its dynamic state is set.
            unsafe { raw.cmd_draw(self.commands, 3, 1, 0, 0) };
        }
        // SAFETY: `begin_rendering` opened the pass.
        unsafe { raw.cmd_end_rendering(self.commands) };
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`dispatch`](Self::dispatch), or with a target for [`draw`](Self::draw).
    unsafe fn bind(
        &mut self,
        shader: &'static InternalShader,
        bindings: &[Binding],
        target: Option<&DrawTarget>,
    ) -> Result<Pipeline> {
        // SAFETY: the caller vouches for the shader.
        let pipeline = unsafe { self.pipelines.get(shader, bindings, target) }?;
        // SAFETY: the layout was made from such bindings, and the caller vouches for them.
        let set =
            unsafe { self.transients.descriptor_set(self.device, pipeline.set_layout, bindings) }?;
        let (raw, Pipeline { bind_point, layout, .. }) = (self.device.raw(), pipeline);
        // SAFETY: the buffer is open, and its family has this bind point.
        unsafe { raw.cmd_bind_pipeline(self.commands, bind_point, pipeline.raw) };
        // SAFETY: likewise, and the set has the layout's only set layout.
        unsafe { raw.cmd_bind_descriptor_sets(self.commands, bind_point, layout, 0, &[set], &[]) };
        Ok(pipeline)
    }

    /// # Safety
    ///
    /// The buffer is open, and `constants` holds 1 to 32 words.
    unsafe fn push(&self, pipeline: &Pipeline, constants: &[u32]) {
        let bytes = bytemuck::cast_slice(constants);
        // SAFETY: the layout gives its stage 128 bytes.
        unsafe {
            self.device.raw().cmd_push_constants(
                self.commands,
                pipeline.layout,
                pipeline.stage,
                0,
                bytes,
            )
        };
    }

    /// # Safety
    ///
    /// As for [`draw`](Self::draw).
    unsafe fn begin_rendering(&self, target: &DrawTarget) {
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
        unsafe { raw.cmd_begin_rendering(self.commands, &info) };
        // SAFETY: the viewport lies inside an attachment, so within the device's limits.
        unsafe { raw.cmd_set_viewport(self.commands, 0, &[viewport]) };
        // SAFETY: the area lies inside an attachment, so its corners are not negative.
        unsafe { raw.cmd_set_scissor(self.commands, 0, &[target.area]) };
    }
}
