//! The pipelines of meta shaders, built on first use.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use arrayvec::ArrayVec;
use ash::vk::{self, ImageAspectFlags as Aspect, ShaderStageFlags as Stage};
use douze_map::SetBinding;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::{Binding, DrawTarget, MAX_BINDINGS, MAX_CONSTANT_BYTES, MetaShader};
use crate::{Device, Owned, Result, SetLayout};

static FULL_SCREEN: MetaShader =
    MetaShader::new("full screen", include_bytes!("../../../shaders/full_screen.spv"));

/// The meta pipelines of one device. Shaders, formats and sample counts are few, which bounds
/// their number.
pub(crate) struct MetaPipelines {
    device: Arc<Device>,
    built: RwLock<FxHashMap<Key, Built>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    shader_address: usize,
    /// `None` for a compute shader.
    output: Option<Output>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Output {
    format: vk::Format,
    aspect: Aspect,
    samples: vk::SampleCountFlags,
}

struct Built {
    handles: Pipeline,
    _owners: (Owned<vk::Pipeline>, Owned<vk::PipelineLayout>),
}

/// Handles that live as long as the [`MetaPipelines`] that gave them.
#[derive(Clone)]
pub(super) struct Pipeline {
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set_layout: Arc<SetLayout>,
    pub stage: Stage,
    pub bind_point: vk::PipelineBindPoint,
}

impl MetaPipelines {
    /// Builds nothing yet.
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), built: RwLock::default() }
    }

    /// The graphics pipeline for `target`, or without one the compute pipeline.
    ///
    /// # Safety
    ///
    /// `shader` is valid for that stage and target, and declares `bindings`.
    pub(super) unsafe fn get(
        &self,
        shader: &'static MetaShader,
        bindings: &[Binding],
        target: Option<&DrawTarget>,
    ) -> Result<Pipeline> {
        let output = target.map(|&DrawTarget { format, aspect, samples, .. }| Output {
            format,
            aspect,
            samples,
        });
        let key = Key { shader_address: std::ptr::from_ref(shader).addr(), output };
        if let Some(built) = self.built.read().get(&key) {
            return Ok(built.handles.clone());
        }
        // SAFETY: the caller's contract.
        let built = unsafe { self.build(shader, bindings, output) }?;
        // If another thread was faster, `built` is dropped after the lock.
        let handles = match self.built.write().entry(key) {
            Entry::Occupied(entry) => entry.get().handles.clone(),
            Entry::Vacant(entry) => entry.insert(built).handles.clone(),
        };
        Ok(handles)
    }

    /// # Safety
    ///
    /// As for [`get`](Self::get).
    unsafe fn build(
        &self,
        shader: &MetaShader,
        bindings: &[Binding],
        output: Option<Output>,
    ) -> Result<Built> {
        let (stage, bind_point) = match output {
            Some(_) => (Stage::FRAGMENT, vk::PipelineBindPoint::GRAPHICS),
            None => (Stage::COMPUTE, vk::PipelineBindPoint::COMPUTE),
        };
        let set_layout = self.set_layout(bindings, stage)?;
        let layout = self.layout(&set_layout, stage)?;
        // SAFETY: the caller vouches for the code.
        let module = unsafe { self.module(shader) }?;
        let main = stage_info(stage, &module);
        let pipeline = match output {
            // SAFETY: the caller vouches that the shader fits the layout and the output.
            Some(output) => unsafe { self.graphics_pipeline(main, &layout, output) },
            // SAFETY: the caller vouches that the shader fits the layout.
            None => unsafe { self.compute_pipeline(main, &layout) },
        }?;
        pipeline.set_name(&format!("douze: {}", shader.name));
        let handles = Pipeline {
            raw: pipeline.raw(),
            layout: layout.raw(),
            set_layout: Arc::new(set_layout),
            stage,
            bind_point,
        };
        Ok(Built { handles, _owners: (pipeline, layout) })
    }

    fn set_layout(&self, bindings: &[Binding], stages: Stage) -> Result<SetLayout> {
        let declare = |binding: &Binding| SetBinding {
            descriptor_type: binding.descriptor_type(),
            count: 1,
            stages,
        };
        let bindings: ArrayVec<_, MAX_BINDINGS> = bindings.iter().map(declare).collect();
        // SAFETY: every device allows four of each type.
        unsafe { SetLayout::new(&self.device, &bindings, Default::default(), |_| None) }
    }

    fn layout(&self, set: &SetLayout, stage: Stage) -> Result<Owned<vk::PipelineLayout>> {
        let sets = [set.raw()];
        let constants =
            [vk::PushConstantRange { stage_flags: stage, offset: 0, size: MAX_CONSTANT_BYTES }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(&constants);
        // SAFETY: the set layout is alive, and every device has that many push constants.
        unsafe {
            self.device.own("vkCreatePipelineLayout", |raw| raw.create_pipeline_layout(&info, None))
        }
    }

    /// # Safety
    ///
    /// `shader` is valid SPIR-V that the device can run.
    unsafe fn module(&self, shader: &MetaShader) -> Result<Owned<vk::ShaderModule>> {
        // `include_bytes!` does not align to words.
        let words: Vec<_> =
            shader.spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: the caller's contract.
        unsafe {
            self.device.own("vkCreateShaderModule", |raw| raw.create_shader_module(&info, None))
        }
    }

    /// # Safety
    ///
    /// `main` is a live compute shader that fits `layout`.
    unsafe fn compute_pipeline(
        &self,
        main: vk::PipelineShaderStageCreateInfo<'_>,
        layout: &Owned<vk::PipelineLayout>,
    ) -> Result<Owned<vk::Pipeline>> {
        let info = [vk::ComputePipelineCreateInfo::default().stage(main).layout(layout.raw())];
        // SAFETY: the caller's contract.
        unsafe {
            self.device.own("vkCreateComputePipelines", |raw| {
                only(raw.create_compute_pipelines(vk::PipelineCache::null(), &info, None))
            })
        }
    }

    /// # Safety
    ///
    /// `main` is a live fragment shader that fits `layout`, and the device can draw to `output`.
    unsafe fn graphics_pipeline(
        &self,
        main: vk::PipelineShaderStageCreateInfo<'_>,
        layout: &Owned<vk::PipelineLayout>,
        Output { format, aspect, samples }: Output,
    ) -> Result<Owned<vk::Pipeline>> {
        // SAFETY: it is compiled from `shaders/full_screen.hlsl`, and needs no optional feature.
        let vertex = unsafe { self.module(&FULL_SCREEN) }?;
        let stages = [stage_info(Stage::VERTEX, &vertex), main];
        let vertices = vk::PipelineVertexInputStateCreateInfo::default();
        let triangles = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let multisample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
        let set_bits = vk::StencilOpState::default()
            .compare_op(vk::CompareOp::ALWAYS)
            .pass_op(vk::StencilOp::REPLACE)
            .reference(u8::MAX.into());
        let depth_stencil = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(aspect == Aspect::DEPTH)
            .depth_write_enable(aspect == Aspect::DEPTH)
            .depth_compare_op(vk::CompareOp::ALWAYS)
            .stencil_test_enable(aspect == Aspect::STENCIL)
            .front(set_bits)
            .back(set_bits);
        let colours = usize::from(aspect == Aspect::COLOR);
        let overwrite = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend =
            vk::PipelineColorBlendStateCreateInfo::default().attachments(&overwrite[..colours]);
        let dynamic = [
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::STENCIL_WRITE_MASK,
        ];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let format_of = |wanted| if aspect == wanted { format } else { vk::Format::UNDEFINED };
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&std::slice::from_ref(&format)[..colours])
            .depth_attachment_format(format_of(Aspect::DEPTH))
            .stencil_attachment_format(format_of(Aspect::STENCIL));
        let info = [vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&triangles)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth_stencil)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.raw())
            .push_next(&mut formats)];
        // SAFETY: the caller's contract; dynamic rendering is enabled on every device.
        unsafe {
            self.device.own("vkCreateGraphicsPipelines", |raw| {
                only(raw.create_graphics_pipelines(vk::PipelineCache::null(), &info, None))
            })
        }
    }
}

fn stage_info(
    stage: Stage,
    module: &Owned<vk::ShaderModule>,
) -> vk::PipelineShaderStageCreateInfo<'_> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module.raw()).name(c"main")
}

type Pipelines = Vec<vk::Pipeline>;

fn only(
    created: std::result::Result<Pipelines, (Pipelines, vk::Result)>,
) -> ash::prelude::VkResult<vk::Pipeline> {
    created.map(|pipelines| pipelines[0]).map_err(|(_, result)| result)
}
