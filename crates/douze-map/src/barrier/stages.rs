//! Where D3D12's work runs in Vulkan, and the Vulkan accesses that it makes there.
//!
//! The rows follow what Vulkan needs, including for the commands that douze records itself, so
//! some name more than the D3D12 scope of the same name suggests.

use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use douze_types::{BarrierAccess as A, BarrierSync as S};

use crate::{Capabilities, Features};

/// The union of Vulkan flags of one type, in a constant.
macro_rules! any {
    ($type:ident: $($flag:ident)|+) => { $type::from_raw(0 $(| $type::$flag.as_raw())+) };
}

const PRE_RASTER: Stage = any!(Stage: VERTEX_SHADER | TESSELLATION_CONTROL_SHADER
    | TESSELLATION_EVALUATION_SHADER | GEOMETRY_SHADER | TASK_SHADER_EXT | MESH_SHADER_EXT);
const SHADERS: Stage = Stage::from_raw(
    PRE_RASTER.as_raw()
        | any!(Stage: FRAGMENT_SHADER | COMPUTE_SHADER | RAY_TRACING_SHADER_KHR).as_raw(),
);
const FRAGMENT_TESTS: Stage = any!(Stage: EARLY_FRAGMENT_TESTS | LATE_FRAGMENT_TESTS);
pub(super) const BUILD: Stage = Stage::ACCELERATION_STRUCTURE_BUILD_KHR;

const STRUCTURE_WORK: S = S::BUILD_RAYTRACING_ACCELERATION_STRUCTURE
    .union(S::COPY_RAYTRACING_ACCELERATION_STRUCTURE)
    .union(S::EMIT_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO);

/// Every Vulkan access below that writes.
pub(super) const WRITES: Access = any!(Access: MEMORY_WRITE | SHADER_STORAGE_WRITE | TRANSFER_WRITE
    | COLOR_ATTACHMENT_WRITE | DEPTH_STENCIL_ATTACHMENT_WRITE | TRANSFORM_FEEDBACK_WRITE_EXT
    | TRANSFORM_FEEDBACK_COUNTER_WRITE_EXT | ACCELERATION_STRUCTURE_WRITE_KHR);

/// The stages of each kind of work, whatever it accesses.
#[rustfmt::skip]
pub(super) const WORK_STAGES: [(S, Stage); 12] = [
    (S::INDEX_INPUT,      Stage::INDEX_INPUT),
    (S::VERTEX_SHADING,   PRE_RASTER),
    (S::PIXEL_SHADING,    Stage::FRAGMENT_SHADER),
    (S::DEPTH_STENCIL,    FRAGMENT_TESTS),
    (S::RENDER_TARGET,    Stage::COLOR_ATTACHMENT_OUTPUT),
    (S::COMPUTE_SHADING,  Stage::COMPUTE_SHADER),
    (S::RAYTRACING,       Stage::RAY_TRACING_SHADER_KHR),
    (S::COPY,             Stage::ALL_TRANSFER),
    // A transfer command, or the end of a render pass that has loaded the source.
    (S::RESOLVE,          any!(Stage: ALL_TRANSFER | COLOR_ATTACHMENT_OUTPUT | EARLY_FRAGMENT_TESTS | LATE_FRAGMENT_TESTS)),
    // Predicates and some arguments are first captured by a copy or a compute shader.
    (S::EXECUTE_INDIRECT, any!(Stage: DRAW_INDIRECT | CONDITIONAL_RENDERING_EXT | ALL_TRANSFER | COMPUTE_SHADER)),
    (S::CLEAR_UNORDERED_ACCESS_VIEW, any!(Stage: ALL_TRANSFER | COMPUTE_SHADER)),
    (STRUCTURE_WORK,      BUILD),
];

/// The stages that some work takes in only when it makes a certain access.
#[rustfmt::skip]
pub(super) const EXTRA_STAGES: [(S, A, Stage); 5] = [
    (S::VERTEX_SHADING, A::VERTEX_BUFFER,       Stage::VERTEX_ATTRIBUTE_INPUT),
    (S::VERTEX_SHADING, A::STREAM_OUTPUT,       any!(Stage: TRANSFORM_FEEDBACK_EXT | DRAW_INDIRECT)),
    (S::PIXEL_SHADING,  A::SHADING_RATE_SOURCE, Stage::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR),
    // D3D12 reads the geometry of a build as a non-pixel shader resource.
    (S::NON_PIXEL_SHADING, A::SHADER_RESOURCE,  BUILD),
    (S::ALL_SHADING,    A::SHADER_RESOURCE,     BUILD),
];

/// Stands in for `ACCELERATION_STRUCTURE_READ`, which may not share a barrier with ordinary
/// shader stages unless ray queries are enabled (VUID-VkMemoryBarrier2-dstAccessMask-06256).
const STRUCTURE_READ: Access = Access::MEMORY_READ;
const STRUCTURE_READ_WRITE: Access =
    Access::from_raw(STRUCTURE_READ.as_raw() | Access::ACCELERATION_STRUCTURE_WRITE_KHR.as_raw());

/// The Vulkan accesses of each D3D12 access, in each stage where it can happen.
#[rustfmt::skip]
pub(super) const ACCESSES: [(A, Stage, Access); 27] = [
    (A::VERTEX_BUFFER,       Stage::VERTEX_ATTRIBUTE_INPUT,  Access::VERTEX_ATTRIBUTE_READ),
    // With descriptors on the GPU, shaders load constants by address, which is a storage read.
    (A::CONSTANT_BUFFER,     SHADERS,                        any!(Access: UNIFORM_READ | SHADER_STORAGE_READ)),
    (A::INDEX_BUFFER,        Stage::INDEX_INPUT,             Access::INDEX_READ),
    (A::RENDER_TARGET,       Stage::COLOR_ATTACHMENT_OUTPUT, any!(Access: COLOR_ATTACHMENT_READ | COLOR_ATTACHMENT_WRITE)),
    (A::UNORDERED_ACCESS,    SHADERS,                        any!(Access: SHADER_STORAGE_READ | SHADER_STORAGE_WRITE)),
    (A::UNORDERED_ACCESS,    Stage::ALL_TRANSFER,            Access::TRANSFER_WRITE),
    // The scratch memory of a build.
    (A::UNORDERED_ACCESS,    BUILD,                          STRUCTURE_READ_WRITE),
    (A::DEPTH_STENCIL_WRITE, FRAGMENT_TESTS,                 any!(Access: DEPTH_STENCIL_ATTACHMENT_READ | DEPTH_STENCIL_ATTACHMENT_WRITE)),
    (A::DEPTH_STENCIL_READ,  FRAGMENT_TESTS,                 Access::DEPTH_STENCIL_ATTACHMENT_READ),
    // Not just sampled reads: structured and raw buffers are storage buffers.
    (A::SHADER_RESOURCE,     Stage::from_raw(SHADERS.as_raw() | BUILD.as_raw()), Access::SHADER_READ),
    (A::STREAM_OUTPUT,       Stage::TRANSFORM_FEEDBACK_EXT,  any!(Access: TRANSFORM_FEEDBACK_WRITE_EXT | TRANSFORM_FEEDBACK_COUNTER_READ_EXT | TRANSFORM_FEEDBACK_COUNTER_WRITE_EXT)),
    (A::INDIRECT_ARGUMENT,   Stage::DRAW_INDIRECT,           Access::INDIRECT_COMMAND_READ),
    (A::INDIRECT_ARGUMENT,   Stage::CONDITIONAL_RENDERING_EXT, Access::CONDITIONAL_RENDERING_READ_EXT),
    (A::INDIRECT_ARGUMENT,   Stage::ALL_TRANSFER,            Access::TRANSFER_READ),
    (A::INDIRECT_ARGUMENT,   Stage::COMPUTE_SHADER,          Access::SHADER_READ),
    (A::COPY_DEST,           Stage::ALL_TRANSFER,            Access::TRANSFER_WRITE),
    (A::COPY_SOURCE,         Stage::ALL_TRANSFER,            Access::TRANSFER_READ),
    (A::RESOLVE_DEST,        Stage::ALL_TRANSFER,            Access::TRANSFER_WRITE),
    (A::RESOLVE_DEST,        Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE),
    (A::RESOLVE_DEST,        FRAGMENT_TESTS,                 Access::DEPTH_STENCIL_ATTACHMENT_WRITE),
    (A::RESOLVE_SOURCE,      Stage::ALL_TRANSFER,            Access::TRANSFER_READ),
    (A::RESOLVE_SOURCE,      Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_READ),
    (A::RESOLVE_SOURCE,      FRAGMENT_TESTS,                 Access::DEPTH_STENCIL_ATTACHMENT_READ),
    (A::RAYTRACING_ACCELERATION_STRUCTURE_READ,  BUILD,      STRUCTURE_READ),
    (A::RAYTRACING_ACCELERATION_STRUCTURE_READ,  SHADERS,    STRUCTURE_READ),
    (A::RAYTRACING_ACCELERATION_STRUCTURE_WRITE, BUILD,      Access::ACCELERATION_STRUCTURE_WRITE_KHR),
    (A::SHADING_RATE_SOURCE, Stage::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR, Access::FRAGMENT_SHADING_RATE_ATTACHMENT_READ_KHR),
];

/// The stages that a barrier may name on a queue family of this device.
pub(super) fn supported_stages(capabilities: &Capabilities, queue: vk::QueueFlags) -> Stage {
    let graphics = queue.contains(vk::QueueFlags::GRAPHICS);
    let compute = queue.contains(vk::QueueFlags::COMPUTE);
    let has = |feature| capabilities.features.contains(feature);
    let core = &capabilities.core;
    let tessellation = any!(Stage: TESSELLATION_CONTROL_SHADER | TESSELLATION_EVALUATION_SHADER);
    let drawing = any!(Stage: INDEX_INPUT | VERTEX_ATTRIBUTE_INPUT | VERTEX_SHADER
        | FRAGMENT_SHADER | COLOR_ATTACHMENT_OUTPUT);
    let rows = [
        (Stage::ALL_TRANSFER, true),
        (Stage::DRAW_INDIRECT, graphics || compute),
        (
            Stage::CONDITIONAL_RENDERING_EXT,
            (graphics || compute) && has(Features::CONDITIONAL_RENDERING),
        ),
        (drawing | FRAGMENT_TESTS, graphics),
        (tessellation, graphics && core.tessellation_shader == vk::TRUE),
        (Stage::GEOMETRY_SHADER, graphics && core.geometry_shader == vk::TRUE),
        (Stage::TASK_SHADER_EXT, graphics && has(Features::TASK_SHADER)),
        (Stage::MESH_SHADER_EXT, graphics && has(Features::MESH_SHADER)),
        (Stage::TRANSFORM_FEEDBACK_EXT, graphics && has(Features::TRANSFORM_FEEDBACK)),
        (
            Stage::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR,
            graphics && has(Features::SHADING_RATE_IMAGE),
        ),
        (Stage::COMPUTE_SHADER, compute),
        (BUILD, compute && has(Features::ACCELERATION_STRUCTURE)),
        (Stage::RAY_TRACING_SHADER_KHR, compute && has(Features::RAY_TRACING_PIPELINE)),
    ];
    rows.iter().filter(|row| row.1).fold(Stage::NONE, |stages, row| stages | row.0)
}
