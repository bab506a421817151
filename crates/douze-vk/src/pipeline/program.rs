//! Shader modules and the pipelines that are compiled from them.

use std::sync::Arc;

use ash::vk;
use douze_map::{Features, GraphicsPlan, Variant, format_aspects};
use douze_types::InputRate;

use super::PipelineLayout;
use crate::{Context, Device, Owned, Result};

/// The shader modules of one pipeline.
pub struct Program(Vec<(vk::ShaderStageFlags, Owned<vk::ShaderModule>)>);

impl Program {
    /// # Safety
    ///
    /// `stages` is the code of a plan that was made for `device`, from valid shaders.
    pub unsafe fn new(
        device: &Arc<Device>,
        stages: &[(vk::ShaderStageFlags, Vec<u32>)],
    ) -> Result<Self> {
        let modules = stages.iter().map(|(stage, code)| {
            let info = vk::ShaderModuleCreateInfo::default().code(code);
            // SAFETY: the caller vouches for the code.
            let raw = unsafe { device.raw().create_shader_module(&info, None) }
                .context("vkCreateShaderModule")?;
            // SAFETY: the device has just made it.
            Ok((*stage, unsafe { Owned::new(device, raw) }))
        });
        modules.collect::<Result<_>>().map(Self)
    }

    pub(super) fn stages(
        &self,
    ) -> impl Iterator<Item = vk::PipelineShaderStageCreateInfo<'static>> {
        self.0.iter().map(|(stage, module)| {
            let info = vk::PipelineShaderStageCreateInfo::default();
            info.stage(*stage).module(module.raw()).name(c"main")
        })
    }

    /// Compiles a compute pipeline.
    ///
    /// # Safety
    ///
    /// The program is one compute shader, `layout` comes from the same plan, `wave_size` is that
    /// shader's, and `cache` is null or a live cache of the same device.
    pub unsafe fn compile_compute(
        &self,
        layout: &PipelineLayout,
        wave_size: Option<u32>,
        cache: vk::PipelineCache,
    ) -> Result<Owned<vk::Pipeline>> {
        let device = layout.device();
        let mut lanes = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        let mut stage = self.stages().next().unwrap_or_default();
        if let Some(wave_size) = wave_size {
            lanes.required_subgroup_size = wave_size;
            stage = stage.push_next(&mut lanes);
        }
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.raw());
        let made = device.with_cache(cache, |cache| {
            // SAFETY: the caller's contract.
            unsafe { device.raw().create_compute_pipelines(cache, &[info], None) }
        });
        let made = made.map_err(|(_, error)| error).context("vkCreateComputePipelines")?;
        // SAFETY: the device has just made it.
        Ok(unsafe { Owned::new(device, made[0]) })
    }

    /// Compiles one variant of a graphics pipeline.
    ///
    /// # Safety
    ///
    /// The program, `layout` and `plan` were planned together, `variant` is one of that plan's, and
    /// `cache` is null or a live cache of the same device.
    pub unsafe fn compile_graphics(
        &self,
        layout: &PipelineLayout,
        plan: &GraphicsPlan,
        variant: &Variant,
        cache: vk::PipelineCache,
    ) -> Result<Owned<vk::Pipeline>> {
        let (bindings, divisors) = vertex_bindings(plan, variant);
        let mut steps = vk::PipelineVertexInputDivisorStateCreateInfoEXT::default()
            .vertex_binding_divisors(&divisors);
        let mut vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&plan.attributes);
        if !divisors.is_empty() {
            vertex_input = vertex_input.push_next(&mut steps);
        }
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(variant.topology)
            .primitive_restart_enable(variant.restart);
        let tessellation = vk::PipelineTessellationStateCreateInfo::default()
            .patch_control_points(variant.patch_points.max(1));
        let viewports = vk::PipelineViewportStateCreateInfo::default()
            .viewport_count(plan.viewport_count)
            .scissor_count(plan.viewport_count);
        let sample_mask = [plan.sample_mask];
        let mut locations =
            vk::PipelineSampleLocationsStateCreateInfoEXT::default().sample_locations_enable(true);
        let mut multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(variant.pass.samples)
            .sample_mask(&sample_mask)
            .alpha_to_coverage_enable(plan.alpha_to_coverage);
        if variant.has_sample_positions {
            multisample = multisample.push_next(&mut locations);
        }
        let (pass, depth_stencil) = (&variant.pass, plan.depth_stencil_of(variant));
        let mut attachments = plan.blending_of(variant);
        if !plan.dynamic_masks_of(variant).is_empty() {
            // They are ignored, but may still be part of the driver's cache key.
            attachments
                .iter_mut()
                .for_each(|it| it.color_write_mask = vk::ColorComponentFlags::RGBA);
        }
        let blend = vk::PipelineColorBlendStateCreateInfo::default()
            .logic_op_enable(plan.logic_op.is_some())
            .logic_op(plan.logic_op.unwrap_or_default())
            .attachments(&attachments);
        let has_stencil = format_aspects(pass.depth).contains(vk::ImageAspectFlags::STENCIL);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&pass.colors)
            .depth_attachment_format(pass.depth)
            .stencil_attachment_format(if has_stencil {
                pass.depth
            } else {
                vk::Format::UNDEFINED
            });
        let dynamic = dynamic_states(plan, variant);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let stages: Vec<_> = self.stages().collect();
        let mut info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .viewport_state(&viewports)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth_stencil)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.raw())
            .push_next(&mut formats);
        let device = layout.device();
        if plan.mesh_groups.is_none() {
            info = info
                .vertex_input_state(&vertex_input)
                .input_assembly_state(&assembly)
                .tessellation_state(&tessellation);
        }
        // Such a pipeline suits passes with a shading-rate image and without.
        if variant.has_shading_rate
            && device.capabilities().features.contains(Features::SHADING_RATE_IMAGE)
        {
            info.flags |= vk::PipelineCreateFlags::RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_KHR;
        }
        let made = plan.rasterizer.with_create_info(|rasterizer| {
            let info = info.rasterization_state(rasterizer);
            device.with_cache(cache, |cache| {
                // SAFETY: the caller's contract; a plan uses only enabled features.
                unsafe { device.raw().create_graphics_pipelines(cache, &[info], None) }
            })
        });
        let made = made.map_err(|(_, error)| error).context("vkCreateGraphicsPipelines")?;
        // SAFETY: the device has just made it.
        Ok(unsafe { Owned::new(device, made[0]) })
    }
}

fn vertex_bindings(
    plan: &GraphicsPlan,
    variant: &Variant,
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputBindingDivisorDescriptionEXT>) {
    let (mut bindings, mut divisors) = (Vec::new(), Vec::new());
    for (index, slot) in plan.vertex_slots.iter().enumerate() {
        let (binding, stride) = (slot.slot, variant.strides.get(index).map_or(0, |&it| it.into()));
        let input_rate = match slot.rate {
            InputRate::PerVertex => vk::VertexInputRate::VERTEX,
            InputRate::PerInstance(_) => vk::VertexInputRate::INSTANCE,
        };
        bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
        if let InputRate::PerInstance(divisor @ (0 | 2..)) = slot.rate {
            divisors.push(vk::VertexInputBindingDivisorDescriptionEXT { binding, divisor });
        }
    }
    let starts = |binding| vk::VertexInputBindingDescription { binding, ..Default::default() };
    bindings.extend(plan.starts_slot.map(starts));
    (bindings, divisors)
}

/// Apart from strides and overrides, the same for every pipeline, so that no change of pipeline
/// disturbs them.
fn dynamic_states(plan: &GraphicsPlan, variant: &Variant) -> Vec<vk::DynamicState> {
    use vk::DynamicState as State;
    let mut states = vec![
        State::VIEWPORT,
        State::SCISSOR,
        State::BLEND_CONSTANTS,
        State::STENCIL_REFERENCE,
        State::DEPTH_BOUNDS,
    ];
    if plan.has_dynamic_input {
        states.push(State::PRIMITIVE_TOPOLOGY);
        // With this, a draw needs some vertex buffer to have been bound (04913).
        if !plan.vertex_slots.is_empty() && variant.strides.is_empty() {
            states.push(State::VERTEX_INPUT_BINDING_STRIDE);
        }
    }
    states.extend(plan.dynamic_masks_of(variant).first().map(|_| State::COLOR_WRITE_MASK_EXT));
    states.extend(plan.rasterizer.has_dynamic_bias.then_some(State::DEPTH_BIAS));
    states.extend(variant.has_sample_positions.then_some(State::SAMPLE_LOCATIONS_EXT));
    states.extend(variant.has_shading_rate.then_some(State::FRAGMENT_SHADING_RATE_KHR));
    states
}
