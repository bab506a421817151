//! Turns douze's refusal of something optional into a skipped scenario.
//!
//! A refusal alone excuses nothing, or a fault that refuses too much would pass for a skip. The
//! device's capabilities must agree that it lacks what the refusal names.

use douze::ash::vk;
use douze::{Capabilities, Error, Features};

use crate::Lacks;

/// `error`, or [`Lacks`] if it is a refusal for want of something that `device` does lack.
pub(crate) fn excuse(error: anyhow::Error, device: &Capabilities) -> anyhow::Error {
    let Some(refusal) = error.downcast_ref::<Error>().map(Error::to_string) else { return error };
    let (core, has) = (&device.core, |it| vk::Bool32::from(device.features.contains(it)));
    let draws = |format| {
        device.formats.get(format).image.contains(vk::FormatFeatureFlags2::COLOR_ATTACHMENT)
    };
    let has_long_views = device.limits.max_texel_buffer_elements >= 1 << 27;
    // What the refusal says, the name of the capability, and whether the device has it.
    let rows = [
        ("capability Geometry", "geometryShader", core.geometry_shader),
        ("capability Tessellation", "tessellationShader", core.tessellation_shader),
        ("capability MultiViewport", "multiViewport", core.multi_viewport),
        ("capability CullDistance", "shaderCullDistance", core.shader_cull_distance),
        ("capability Float64", "shaderFloat64", core.shader_float64),
        ("capability Int64", "shaderInt64", core.shader_int64),
        ("ImageGatherExtended", "shaderImageGatherExtended", core.shader_image_gather_extended),
        ("`dualSrcBlend`", "dualSrcBlend", core.dual_src_blend),
        ("`logicOp`", "logicOp", core.logic_op),
        ("`depthBounds`", "depthBounds", core.depth_bounds),
        ("transform_feedback", "transformFeedback", has(Features::TRANSFORM_FEEDBACK)),
        ("attribute_divisor", "VK_EXT_vertex_attribute_divisor", has(Features::VERTEX_DIVISOR)),
        ("element count", "maxTexelBufferElements of 2^27", has_long_views.into()),
        ("_SNORM", "SNORM render targets", draws(vk::Format::R8G8B8A8_SNORM).into()),
        ("`maintenance4`", "maintenance4", has(Features::MAINTENANCE_4)),
        ("`tessellationPointMode`", "tessellationPointMode", has(Features::TESSELLATED_POINTS)),
        ("triangle fans", "triangleFans", has(Features::TRIANGLE_FANS)),
        ("slices of a TEXTURE3D; remove", "imageView2DOn3DImage", has(Features::VOLUME_TARGETS)),
    ];
    let row = rows.into_iter().find(|row| row.2 == vk::FALSE && refusal.contains(row.0));
    row.map_or(error, |(_, name, _)| Lacks(name).into())
}
