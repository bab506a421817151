//! The device-wide arrays of descriptors that shaders index, and which devices have them.

use ash::vk;
use douze_shader::ResourceKind;
use douze_shader::abi::{NULL_SLOTS, ViewArray};
use douze_types::ViewShape;

use crate::{Capabilities, Features};

/// More samplers than most devices can have alive.
const MAX_SAMPLER_SLOTS: u32 = 4096 + NULL_SLOTS;

/// Whether shaders can read descriptor heaps themselves. Other devices get a classic descriptor set
/// at each draw, and binding tier 1.
pub fn has_descriptor_arrays(device: &Capabilities) -> bool {
    device.features.contains(Features::DESCRIPTOR_INDEXING | Features::BUFFER_ADDRESS)
        && device.core.shader_sampled_image_array_dynamic_indexing != vk::FALSE
        && device.core.shader_storage_image_array_dynamic_indexing != vk::FALSE
}

/// The slots of one array. Typed buffers need few, since views of one format share a slot.
pub fn array_length(array: ViewArray, device: &Capabilities) -> u32 {
    let sixteenth = device.later_limits.max_view_slots / 16;
    match array {
        ViewArray::SampledImage => 10 * sixteenth,
        ViewArray::StorageImage => 4 * sixteenth,
        ViewArray::UniformTexelBuffer | ViewArray::StorageTexelBuffer => sixteenth,
        // The rest of the limit is left to static samplers.
        ViewArray::Sampler => MAX_SAMPLER_SLOTS.min(device.later_limits.max_bindless_samplers / 2),
    }
}

/// The Vulkan descriptor type of an array.
pub const fn array_type(array: ViewArray) -> vk::DescriptorType {
    match array {
        ViewArray::SampledImage => vk::DescriptorType::SAMPLED_IMAGE,
        ViewArray::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
        ViewArray::UniformTexelBuffer => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
        ViewArray::StorageTexelBuffer => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
        ViewArray::Sampler => vk::DescriptorType::SAMPLER,
    }
}

/// The Vulkan descriptor type behind an HLSL type, in a classic set.
pub const fn descriptor_type(kind: ResourceKind) -> vk::DescriptorType {
    match (ViewArray::of(kind), kind) {
        (Some(array), _) => array_type(array),
        (None, ResourceKind::ConstantBuffer) => vk::DescriptorType::UNIFORM_BUFFER,
        (None, _) => vk::DescriptorType::STORAGE_BUFFER,
    }
}

/// The shape of the Vulkan view behind a descriptor of `shape`. In the arrays every view has
/// layers, as every shader then expects, so that either can be an array or not, as in D3D12.
pub fn shape_in_arrays(shape: ViewShape, device: &Capabilities) -> ViewShape {
    use ViewShape::*;
    match shape {
        _ if !has_descriptor_arrays(device) => shape,
        Texture1d => Texture1dArray,
        Texture2d => Texture2dArray,
        Texture2dMs => Texture2dMsArray,
        TextureCube if device.core.image_cube_array != vk::FALSE => TextureCubeArray,
        _ => shape,
    }
}
