//! Devices that no test can have, imitated by taking away what their drivers' sources say they lack.
//!
//! This shows that douze uses nothing that they lack. It says nothing of their faults.

use douze::ash::vk::{self, FormatFeatureFlags2 as Can};
use douze::{Capabilities, Features};

/// Intel's GPUs before Arc, under Mesa's ANV.
pub fn intel(device: &mut Capabilities) {
    device.features -= Features::GENERATED_COMMANDS | Features::MESH_SHADER;
    device.core.shader_float64 = vk::FALSE;
    device.core.shader_storage_image_multisample = vk::FALSE;
    // They load without a format only from those formats that say so, and some do not.
    device.core.shader_storage_image_read_without_format = vk::FALSE;
    for format in [vk::Format::R16G16B16A16_SNORM, vk::Format::R16G16_SNORM] {
        let mut support = device.formats.get(format);
        support.image &= !Can::STORAGE_READ_WITHOUT_FORMAT;
        device.formats.set(format, support);
    }
    device.limits.max_push_constants_size = 128;
}

/// MoltenVK on Apple's GPUs, in a version from before it had maintenance4.
pub fn molten_vk(device: &mut Capabilities) {
    device.features -= Features::MAINTENANCE_4
        | Features::MAINTENANCE_5
        | Features::VOLUME_TARGETS
        | Features::SAMPLER_LOD_BIAS
        | Features::TESSELLATED_LINES
        | Features::TESSELLATED_POINTS
        | Features::TRIANGLE_FANS
        | Features::ROBUST_BUFFER_ACCESS_2
        | Features::NULL_DESCRIPTOR
        | Features::TRANSFORM_FEEDBACK
        | Features::CONDITIONAL_RENDERING
        | Features::DRAW_INDIRECT_COUNT
        | Features::GENERATED_COMMANDS
        | Features::DEPTH_CLIP_ENABLE
        | Features::DEPTH_RANGE_UNRESTRICTED
        | Features::EXACT_DEPTH_BIAS
        | Features::BRESENHAM_LINES
        | Features::SMOOTH_LINES
        | Features::RECTANGULAR_LINES
        | Features::CONSERVATIVE_RASTER
        | Features::CUSTOM_BORDER_COLOR
        | Features::SAMPLER_MIN_MAX
        | Features::VIEW_MIN_LOD
        | Features::SLICED_VIEW_OF_3D
        | Features::INT64_ATOMICS
        | Features::MESH_SHADER
        | Features::ACCELERATION_STRUCTURE
        | Features::SHADING_RATE
        | Features::EXTERNAL_MEMORY;
    let core = &mut device.core;
    for feature in [
        &mut core.geometry_shader,
        &mut core.logic_op,
        &mut core.depth_bounds,
        &mut core.wide_lines,
        &mut core.pipeline_statistics_query,
        &mut core.shader_float64,
        &mut core.shader_cull_distance,
        &mut core.shader_resource_residency,
        &mut core.sparse_binding,
    ] {
        *feature = vk::FALSE;
    }
    device.formats.set(vk::Format::D24_UNORM_S8_UINT, Default::default());
    device.later_limits.vertex_stride_alignment = 4;
}
