//! Render passes and pipelines; the pipeline case.
//!
//! Shaders are compiled once, into a library that lacks only the blend state. A pipeline links that
//! to a library of its blend state, without optimising.

use anyhow::Result;
use ash::vk::{self, GraphicsPipelineLibraryFlagsEXT as Parts, ShaderStageFlags};

use super::Scene;
use crate::frames::{BlendState, TARGET_SIDE, VERTEX_STRIDE, new_blend_states};
use crate::timing::{FrameTime, time_once};
use crate::with_ash::Gpu;
use crate::with_ash::commands::Use;

const MESH: &[u8] = include_bytes!("../../../shaders/frames_ash/mesh.spv");
const FULL_SCREEN: &[u8] = include_bytes!("../../../shaders/frames/full_screen.spv");
pub const FOUR_MAPS: &[u8] = include_bytes!("../../../shaders/frames_ash/four_maps.spv");

const BLEND_FACTORS: [vk::BlendFactor; 10] = [
    vk::BlendFactor::ZERO,
    vk::BlendFactor::ONE,
    vk::BlendFactor::SRC_COLOR,
    vk::BlendFactor::ONE_MINUS_SRC_COLOR,
    vk::BlendFactor::SRC_ALPHA,
    vk::BlendFactor::ONE_MINUS_SRC_ALPHA,
    vk::BlendFactor::DST_ALPHA,
    vk::BlendFactor::ONE_MINUS_DST_ALPHA,
    vk::BlendFactor::DST_COLOR,
    vk::BlendFactor::ONE_MINUS_DST_COLOR,
];

/// Render passes that find a target ready to be sampled and leave it so, which saves a barrier
/// command on either side.
pub struct TargetPasses {
    pub loading: vk::RenderPass,
    pub clearing: vk::RenderPass,
    pub framebuffers: Vec<vk::Framebuffer>,
}

impl TargetPasses {
    pub fn new(gpu: &Gpu, targets: &[vk::ImageView]) -> Result<Self> {
        let loading = render_pass(gpu, vk::AttachmentLoadOp::LOAD)?;
        let clearing = render_pass(gpu, vk::AttachmentLoadOp::CLEAR)?;
        let framebuffers = targets.chunks(1).map(|target| {
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(loading)
                .attachments(target)
                .width(TARGET_SIDE)
                .height(TARGET_SIDE)
                .layers(1);
            // SAFETY: the view is of a colour attachment with this size and the pass's format.
            let framebuffer = unsafe { gpu.device.raw.create_framebuffer(&info, None) }?;
            Ok(gpu.keep(framebuffer, ash::Device::destroy_framebuffer))
        });
        Ok(Self { loading, clearing, framebuffers: framebuffers.collect::<Result<_>>()? })
    }
}

fn render_pass(gpu: &Gpu, load: vk::AttachmentLoadOp) -> Result<vk::RenderPass> {
    use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
    let attachments = [vk::AttachmentDescription::default()
        .format(vk::Format::R8G8B8A8_UNORM)
        .samples(vk::SampleCountFlags::TYPE_1)
        .load_op(load)
        .store_op(vk::AttachmentStoreOp::STORE)
        .initial_layout(Use::SAMPLED.2)
        .final_layout(Use::SAMPLED.2)];
    let colors = [vk::AttachmentReference { attachment: 0, layout: Use::RENDER_TARGET.2 }];
    let subpasses = [vk::SubpassDescription::default().color_attachments(&colors)];
    let dependencies = [
        vk::SubpassDependency::default()
            .src_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(Stage::FRAGMENT_SHADER)
            .dst_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
            .dst_access_mask(Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE),
        vk::SubpassDependency::default()
            .src_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
            .src_access_mask(Access::COLOR_ATTACHMENT_WRITE)
            .dst_subpass(vk::SUBPASS_EXTERNAL)
            .dst_stage_mask(Stage::FRAGMENT_SHADER)
            .dst_access_mask(Access::SHADER_READ),
    ];
    let info = vk::RenderPassCreateInfo::default()
        .attachments(&attachments)
        .subpasses(&subpasses)
        .dependencies(&dependencies);
    // SAFETY: every device can render to RGBA8, and the one subpass names the one attachment.
    let pass = unsafe { gpu.device.raw.create_render_pass(&info, None) }?;
    Ok(gpu.keep(pass, ash::Device::destroy_render_pass))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Geometry {
    Mesh,
    FullScreen,
}

impl Scene<'_> {
    pub(super) fn keep(&self, pipeline: vk::Pipeline) -> vk::Pipeline {
        self.gpu.keep(pipeline, ash::Device::destroy_pipeline)
    }

    pub(super) fn compute_pipeline(&self, spirv: &[u8]) -> Result<vk::Pipeline> {
        let stage = self.gpu.shader(ShaderStageFlags::COMPUTE, spirv)?;
        let info =
            vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.bindings.layout);
        let cache = vk::PipelineCache::null();
        // SAFETY: the shader reads only the layout's constants and bindings.
        let created = unsafe { self.raw.create_compute_pipelines(cache, &[info], None) };
        Ok(self.keep(created.map_err(|(_, error)| error)?[0]))
    }

    fn create(&self, info: vk::GraphicsPipelineCreateInfo<'_>) -> Result<vk::Pipeline> {
        let info = info.layout(self.bindings.layout).render_pass(self.passes.loading);
        let cache = vk::PipelineCache::null();
        // SAFETY: `info` has all the state of its parts, and the shaders fit the layout and pass.
        let created = unsafe { self.raw.create_graphics_pipelines(cache, &[info], None) };
        Ok(created.map_err(|(_, error)| error)?[0])
    }

    fn library(
        &self,
        parts: Parts,
        info: vk::GraphicsPipelineCreateInfo<'_>,
    ) -> Result<vk::Pipeline> {
        let mut parts = vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(parts);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let info = info.flags(vk::PipelineCreateFlags::LIBRARY_KHR).multisample_state(&samples);
        Ok(self.keep(self.create(info.push_next(&mut parts))?))
    }

    pub(super) fn program(&self, geometry: Geometry, pixel: &[u8]) -> Result<vk::Pipeline> {
        let (vertex, inputs) =
            if geometry == Geometry::Mesh { (MESH, 1) } else { (FULL_SCREEN, 0) };
        let stages = [
            self.gpu.shader(ShaderStageFlags::VERTEX, vertex)?,
            self.gpu.shader(ShaderStageFlags::FRAGMENT, pixel)?,
        ];
        let streams = [vk::VertexInputBindingDescription::default().stride(VERTEX_STRIDE as u32)];
        let attributes =
            [vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32B32_SFLOAT)];
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&streams[..inputs])
            .vertex_attribute_descriptions(&attributes[..inputs]);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterizer = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let states = [
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::VERTEX_INPUT_BINDING_STRIDE,
        ];
        let dynamic =
            vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&states[..2 + inputs]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterizer)
            .dynamic_state(&dynamic);
        let shaders = Parts::PRE_RASTERIZATION_SHADERS | Parts::FRAGMENT_SHADER;
        self.library(Parts::VERTEX_INPUT_INTERFACE | shaders, info)
    }

    /// The caller destroys or keeps the pipeline.
    pub(super) fn link(&self, program: vk::Pipeline, blend: BlendState) -> Result<vk::Pipeline> {
        let [source, destination] = blend.factors.unwrap_or_default();
        let targets = [vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(blend.factors.is_some())
            .src_color_blend_factor(BLEND_FACTORS[source])
            .dst_color_blend_factor(BLEND_FACTORS[destination])
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .color_write_mask(vk::ColorComponentFlags::from_raw(blend.write_mask))];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
        let output = vk::GraphicsPipelineCreateInfo::default().color_blend_state(&blend);
        let libraries = [program, self.library(Parts::FRAGMENT_OUTPUT_INTERFACE, output)?];
        let mut libraries = vk::PipelineLibraryCreateInfoKHR::default().libraries(&libraries);
        self.create(vk::GraphicsPipelineCreateInfo::default().push_next(&mut libraries))
    }

    pub(super) fn pipeline_states(&self) -> Result<FrameTime> {
        time_once(new_blend_states().len(), || {
            let program = self.program(Geometry::Mesh, FOUR_MAPS)?;
            for blend in new_blend_states() {
                let pipeline = self.link(program, blend)?;
                // SAFETY: no command has used it.
                unsafe { self.raw.destroy_pipeline(pipeline, None) };
            }
            Ok(())
        })
    }
}
