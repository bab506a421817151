//! The one usage that every buffer gets.

use ash::vk::BufferUsageFlags as Usage;

use crate::{Capabilities, Features};

const USAGES: &[(Features, Usage)] = &[
    (Features::empty(), Usage::TRANSFER_SRC),
    (Features::empty(), Usage::TRANSFER_DST),
    (Features::empty(), Usage::UNIFORM_TEXEL_BUFFER),
    (Features::empty(), Usage::STORAGE_TEXEL_BUFFER),
    (Features::empty(), Usage::UNIFORM_BUFFER),
    (Features::empty(), Usage::STORAGE_BUFFER),
    (Features::empty(), Usage::INDEX_BUFFER),
    (Features::empty(), Usage::VERTEX_BUFFER),
    (Features::empty(), Usage::INDIRECT_BUFFER),
    (Features::BUFFER_ADDRESS, Usage::SHADER_DEVICE_ADDRESS),
    (Features::TRANSFORM_FEEDBACK, Usage::TRANSFORM_FEEDBACK_BUFFER_EXT),
    (Features::TRANSFORM_FEEDBACK, Usage::TRANSFORM_FEEDBACK_COUNTER_BUFFER_EXT),
    (Features::CONDITIONAL_RENDERING, Usage::CONDITIONAL_RENDERING_EXT),
    (Features::ACCELERATION_STRUCTURE, Usage::ACCELERATION_STRUCTURE_STORAGE_KHR),
    (Features::ACCELERATION_STRUCTURE, Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR),
    (Features::RAY_TRACING_PIPELINE, Usage::SHADER_BINDING_TABLE_KHR),
];

/// Every usage that the device's features allow. A D3D12 buffer never says how it will be read,
/// and many resources share one `VkBuffer`, so all buffers get all of it.
pub fn buffer_usage(capabilities: &Capabilities) -> Usage {
    let allowed = USAGES.iter().filter(|(needed, _)| capabilities.features.contains(*needed));
    allowed.fold(Usage::empty(), |all, (_, usage)| all | *usage)
}
