//! Where the shaders of a ray-tracing pipeline find their resources.
//!
//! Collections and additions are Vulkan pipeline libraries, which link only if their layouts agree,
//! while D3D12 lets each shader have root signatures of its own. So every ray-tracing pipeline of a
//! device has one layout: the device-wide arrays, and the address of the global root words. Static
//! samplers take slots of the sampler array, and local arguments are read from the shader record.

use ash::vk;
use douze_shader::abi::SHADER_RECORD;
use douze_shader::{Module, Origin, Placement, Rebinding, RootStorage, ShaderResource};
use douze_types::{
    CheckedRootSignature, RaytracingPipelineConfig, RaytracingPipelineFlags,
    RaytracingShaderConfig, RootSource, StateObjectError,
};

use super::bindings::{Use, find, heap_placement, heap_rebinding, static_sampler};
use super::error::Result;
use super::shader_support::has_formatless_loads;
use super::{LayoutPlan, PipelineLayoutPlan, RootLayout, SamplerPlan};
use crate::Capabilities;

/// What the Vulkan libraries of one pipeline must agree on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the subobject of that name")]
pub struct RayConfig {
    pub shader: RaytracingShaderConfig,
    pub pipeline: RaytracingPipelineConfig,
}

impl RayConfig {
    /// Checks it against D3D12's limits and the device's.
    pub fn check(&self, device: &Capabilities) -> std::result::Result<(), StateObjectError> {
        let depth = device.later_limits.max_ray_recursion_depth.min(31);
        let rows = [
            ("size of the attributes", self.shader.max_attribute_size, 32),
            ("recursion depth", self.pipeline.max_recursion_depth, depth),
        ];
        rows.into_iter().find(|(_, value, limit)| value > limit).map_or(
            Ok(()),
            |(what, value, limit)| {
                Err(StateObjectError::OverLimit { what, value: value.into(), limit: limit.into() })
            },
        )
    }

    /// The flags of each Vulkan pipeline.
    pub fn create_flags(&self) -> vk::PipelineCreateFlags {
        use {RaytracingPipelineFlags as Skip, vk::PipelineCreateFlags as Raw};
        let rows = [
            (Skip::SKIP_TRIANGLES, Raw::RAY_TRACING_SKIP_TRIANGLES_KHR),
            (Skip::SKIP_PROCEDURAL_PRIMITIVES, Raw::RAY_TRACING_SKIP_AABBS_KHR),
        ];
        let set = rows.into_iter().filter(|row| self.pipeline.flags.contains(row.0));
        set.fold(Raw::empty(), |all, row| all | row.1)
    }
}

/// A ray-tracing shader, and the root signatures that it is associated with.
#[derive(Debug, Clone, Copy)]
pub struct RayShader<'a> {
    /// The shader.
    pub module: &'a Module,
    /// The signature whose arguments the command list sets.
    pub global: &'a CheckedRootSignature,
    /// The one whose arguments are in its shader record.
    pub local: Option<&'a CheckedRootSignature>,
}

/// How one ray-tracing shader is rewritten.
#[derive(Debug, Clone)]
pub struct RayShaderPlan {
    /// Complete once each of `static_samplers` has been given a [`Placement::Slot`].
    pub rebinding: Rebinding,
    /// The index of each resource that is a static sampler, and that sampler.
    pub static_samplers: Vec<(usize, SamplerPlan)>,
}

impl PipelineLayoutPlan {
    /// The layout of every ray-tracing pipeline.
    pub const RAYS: Self =
        Self { push_words: 2, bindings: Vec::new(), static_samplers: Vec::new() };
}

impl<'a> RayShader<'a> {
    /// The signature that feeds `resource`, whether it is the local one, and the match.
    fn find(
        &self,
        resource: &'a ShaderResource,
        device: &Capabilities,
    ) -> Result<(&'a CheckedRootSignature, bool, Use<'a>)> {
        let stage = self.module.stage();
        let local = self.local.filter(|local| match resource.origin {
            Origin::Register(register) => local.find(stage, register).is_some(),
            Origin::Heap => false,
        });
        let root = local.unwrap_or(self.global);
        Ok((root, local.is_some(), find(root, stage, resource, device)?))
    }

    /// Places each of its resources.
    pub fn plan(&self, device: &Capabilities) -> Result<RayShaderPlan> {
        let global_words = RootLayout::new(self.global, device);
        let local_words = self.local.map(|local| local.record_words()).unwrap_or_default();
        let rebinding = Rebinding {
            root_storage: RootStorage::Address,
            root_words: global_words.word_count(),
            record_words: local_words.last().map_or(0, |last| last.end),
            formatless_uavs: device.core.shader_storage_image_write_without_format != vk::FALSE,
            formatless_loads: has_formatless_loads(device),
            ..heap_rebinding(device)
        };
        let mut plan = RayShaderPlan { rebinding, static_samplers: Vec::new() };
        for (index, resource) in self.module.resources().iter().enumerate() {
            let (root, is_local, found) = self.find(resource, device)?;
            let words_of = |parameter: u32| match is_local {
                true => {
                    let words = &local_words[parameter as usize];
                    SHADER_RECORD + words.start..SHADER_RECORD + words.end
                }
                false => global_words.words_of(parameter),
            };
            plan.rebinding.placements.push(match found.root.map(|it| it.source) {
                Some(RootSource::StaticSampler(number)) => {
                    let sampler = static_sampler(root, number, device);
                    plan.static_samplers.extend(sampler.map(|sampler| (index, sampler)));
                    Placement::Slot { slot: 0 }
                }
                _ => heap_placement(&found, words_of),
            });
        }
        Ok(plan)
    }
}

/// What `shaders` take from the arguments of their one global root signature.
pub fn plan_ray_layout<'a>(
    shaders: impl Iterator<Item = RayShader<'a>>,
    device: &Capabilities,
) -> Result<LayoutPlan> {
    let mut layout = LayoutPlan { pipeline: PipelineLayoutPlan::RAYS, ..Default::default() };
    for shader in shaders {
        for resource in shader.module.resources() {
            if let (_, false, found) = shader.find(resource, device)? {
                layout.add(found, device);
            }
        }
    }
    Ok(layout)
}
