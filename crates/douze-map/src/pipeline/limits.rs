//! Whether a device can bind all that a pipeline's shaders read.

use ash::vk::{self, DescriptorType as Type};
use douze_shader::abi::ViewArray;
use douze_shader::{Module, ShaderResource};
use douze_types::{DescriptorRangeType, ShaderStage};

use super::error::{Result, need, within};
use super::{SetBinding, array_length, stage_flag};
use crate::Capabilities;

/// Checks the static samplers that come beside the descriptor arrays.
pub(super) fn check_static_samplers(count: usize, device: &Capabilities) -> Result {
    let in_array = array_length(ViewArray::Sampler, device);
    within("static samplers", count as u64, device.later_limits.max_bindless_samplers - in_array)
}

/// Checks a classic set.
pub(super) fn check_set(set: &[SetBinding], shaders: &[&Module], device: &Capabilities) -> Result {
    let limits = &device.limits;
    #[rustfmt::skip]
    let groups: [(&str, &[Type], u32, u32); 6] = [
        ("samplers", &[Type::SAMPLER],
            limits.max_per_stage_descriptor_samplers, limits.max_descriptor_set_samplers),
        ("constant buffers", &[Type::UNIFORM_BUFFER],
            limits.max_per_stage_descriptor_uniform_buffers, limits.max_descriptor_set_uniform_buffers),
        ("raw and structured buffers", &[Type::STORAGE_BUFFER],
            limits.max_per_stage_descriptor_storage_buffers, limits.max_descriptor_set_storage_buffers),
        ("typed SRVs", &[Type::SAMPLED_IMAGE, Type::UNIFORM_TEXEL_BUFFER],
            limits.max_per_stage_descriptor_sampled_images, limits.max_descriptor_set_sampled_images),
        ("typed UAVs", &[Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER],
            limits.max_per_stage_descriptor_storage_images, limits.max_descriptor_set_storage_images),
        ("views in all", &[Type::UNIFORM_BUFFER, Type::STORAGE_BUFFER, Type::SAMPLED_IMAGE,
            Type::UNIFORM_TEXEL_BUFFER, Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER],
            // A pixel shader's render targets count too.
            limits.max_per_stage_resources.saturating_sub(limits.max_color_attachments), u32::MAX),
    ];
    for (what, types, per_stage, per_pipeline) in groups {
        let count = |stages| {
            let counted = set.iter().filter(|binding| {
                binding.stages.intersects(stages) && types.contains(&binding.descriptor_type)
            });
            counted.map(|binding| u64::from(binding.count)).sum::<u64>()
        };
        within(what, count(vk::ShaderStageFlags::ALL), per_pipeline)?;
        for shader in shaders {
            within(what, count(stage_flag(shader.stage())), per_stage)?;
        }
    }
    Ok(())
}

/// Checks that the shader's stage can write, if it has a UAV.
pub(super) fn check_stores(shader: &Module, device: &Capabilities) -> Result {
    let (can_store, feature) = match shader.stage() {
        ShaderStage::Compute => return Ok(()),
        ShaderStage::Pixel => {
            (device.core.fragment_stores_and_atomics, "`fragmentStoresAndAtomics`")
        }
        _ => (device.core.vertex_pipeline_stores_and_atomics, "`vertexPipelineStoresAndAtomics`"),
    };
    let is_uav = |it: &ShaderResource| it.kind.class() == DescriptorRangeType::Uav;
    need(shader.resources().iter().any(is_uav), can_store != vk::FALSE, "a UAV in a draw", feature)
}
