//! Whether a device can run a shader.

use ash::vk;
use douze_shader::{BuiltIn, Capability, Module};
use douze_types::ShaderStage;

use super::error::{PipelineError, Result, need, within};
use crate::{Capabilities, Features, LaterLimits, has_descriptor_arrays};

/// The Vulkan name of a stage.
pub const fn stage_flag(stage: ShaderStage) -> vk::ShaderStageFlags {
    match stage {
        ShaderStage::Vertex => vk::ShaderStageFlags::VERTEX,
        ShaderStage::Hull => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        ShaderStage::Domain => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        ShaderStage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        ShaderStage::Pixel => vk::ShaderStageFlags::FRAGMENT,
        ShaderStage::Compute => vk::ShaderStageFlags::COMPUTE,
        ShaderStage::Amplification => vk::ShaderStageFlags::TASK_EXT,
        ShaderStage::Mesh => vk::ShaderStageFlags::MESH_EXT,
        ShaderStage::RayGeneration => vk::ShaderStageFlags::RAYGEN_KHR,
        ShaderStage::Intersection => vk::ShaderStageFlags::INTERSECTION_KHR,
        ShaderStage::AnyHit => vk::ShaderStageFlags::ANY_HIT_KHR,
        ShaderStage::ClosestHit => vk::ShaderStageFlags::CLOSEST_HIT_KHR,
        ShaderStage::Miss => vk::ShaderStageFlags::MISS_KHR,
        ShaderStage::Callable => vk::ShaderStageFlags::CALLABLE_KHR,
    }
}

/// Checks a shader's SPIR-V version and capabilities against what the device has enabled.
pub fn check_shader(module: &Module, device: &Capabilities) -> Result {
    let (stage, has) = (module.stage(), |feature| device.features.contains(feature));
    need(stage == ShaderStage::Mesh, has(Features::MESH_SHADER), "a mesh shader", "`meshShader`")?;
    need(
        stage == ShaderStage::Amplification,
        has(Features::TASK_SHADER),
        "an amplification shader",
        "`taskShader`",
    )?;
    super::shading_rate::check_rate_output(module, device)?;
    let limit = match vk::api_version_minor(device.api_version) {
        // Mesh shaders and ray tracing bring `VK_KHR_spirv_1_4`.
        ..=1 if has(Features::MESH_SHADER) || has(Features::RAY_TRACING_PIPELINE) => 4,
        ..=1 => 3,
        2 => 5,
        _ => 6,
    };
    if module.minor_version() > limit {
        return Err(PipelineError::ShaderVersion { minor: module.minor_version(), limit });
    }
    need(
        module.reads_formatless_uavs(),
        has_formatless_loads(device),
        "a load from a typed UAV that has no `[[vk::image_format]]`",
        "`shaderStorageImageReadWithoutFormat`",
    )?;
    let last_stream = module.outputs().iter().map(|output| output.stream).max().unwrap_or(0);
    let streams = device.later_limits.max_geometry_streams.max(1);
    within("geometry streams", u64::from(last_stream) + 1, streams)?;
    let is_missing = |&&capability: &&Capability| !is_enabled(capability, module, device);
    match module.capabilities().iter().find(is_missing) {
        Some(Capability::Float16) => Err(PipelineError::HalfFloats),
        Some(&capability) => Err(PipelineError::ShaderCapability { capability }),
        None => Ok(()),
    }
}

/// Whether loads from typed UAVs leave their format to the view. A device may allow that format by
/// format, as Intel's do before Arc. It is then enough that those which D3D12 requires are allowed.
pub(crate) fn has_formatless_loads(device: &Capabilities) -> bool {
    let allows = |format| {
        let features = device.formats.get(format).image;
        features.contains(vk::FormatFeatureFlags2::STORAGE_READ_WITHOUT_FORMAT)
    };
    device.core.shader_storage_image_read_without_format != vk::FALSE
        || [vk::Format::R32_SFLOAT, vk::Format::R32_UINT, vk::Format::R32_SINT].map(allows)
            == [true; 3]
}

fn is_enabled(capability: Capability, module: &Module, device: &Capabilities) -> bool {
    use {Capability::*, vk::SubgroupFeatureFlags as Wave};
    let LaterLimits { wave_stages, wave_operations, .. } = device.later_limits;
    let has_waves =
        |class| wave_stages.contains(stage_flag(module.stage())) && wave_operations.contains(class);
    let (core, has) = (&device.core, |feature| device.features.contains(feature));
    let per_format = vk::Bool32::from(has(Features::FORMAT_FEATURES_2));
    let core_feature = match capability {
        Matrix
        | Shader
        | Sampled1D
        | Image1D
        | SampledBuffer
        | ImageBuffer
        | ImageQuery
        | DerivativeControl
        | StorageImageExtendedFormats => return true,
        GroupNonUniform => return has_waves(Wave::BASIC),
        GroupNonUniformVote => return has_waves(Wave::VOTE),
        GroupNonUniformArithmetic => return has_waves(Wave::ARITHMETIC),
        GroupNonUniformBallot => return has_waves(Wave::BALLOT),
        GroupNonUniformShuffle => return has_waves(Wave::SHUFFLE),
        GroupNonUniformShuffleRelative => return has_waves(Wave::SHUFFLE_RELATIVE),
        GroupNonUniformClustered => return has_waves(Wave::CLUSTERED),
        GroupNonUniformQuad => return has_waves(Wave::QUAD),
        ShaderNonUniform
        | RuntimeDescriptorArray
        | SampledImageArrayNonUniformIndexing
        | StorageImageArrayNonUniformIndexing
        | StorageBufferArrayNonUniformIndexing
        | UniformBufferArrayNonUniformIndexing
        | UniformTexelBufferArrayDynamicIndexing
        | UniformTexelBufferArrayNonUniformIndexing
        | StorageTexelBufferArrayDynamicIndexing
        | StorageTexelBufferArrayNonUniformIndexing => return has_descriptor_arrays(device),

        VulkanMemoryModel | VulkanMemoryModelDeviceScope => return has(Features::MEMORY_MODEL),
        RayTracingKHR => {
            return has(Features::RAY_TRACING_PIPELINE) && has_descriptor_arrays(device);
        }
        RayQueryKHR => return has(Features::RAY_QUERY) && has_descriptor_arrays(device),
        RayTraversalPrimitiveCullingKHR => return has(Features::RAY_PRIMITIVE_CULLING),
        Float16 => return has(Features::FLOAT16),
        Int8 => return has(Features::INT8),
        StorageBuffer16BitAccess | UniformAndStorageBuffer16BitAccess => {
            return has(Features::STORAGE_16BIT);
        }
        Int64Atomics => return has(Features::INT64_ATOMICS),
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT => {
            return has(Features::PIXEL_INTERLOCK);
        }
        GeometryStreams => return has(Features::GEOMETRY_STREAMS),
        SignedZeroInfNanPreserve => return device.later_limits.preserves_special_floats,
        DenormPreserve => return device.later_limits.preserves_denormals,
        DenormFlushToZero => return device.later_limits.flushes_denormals,
        MeshShadingEXT => return has(Features::MESH_SHADER),
        FragmentShadingRateKHR => return has(Features::SHADING_RATE),
        // The start vertex and instance can be fetched as attributes instead.
        DrawParameters => {
            return has(Features::DRAW_PARAMETERS)
                || module.draw_starts() != [None; 2] && !module.reads(BuiltIn::DrawIndex);
        }
        InterpolationFunction if !has(Features::INTERPOLATION_FUNCTIONS) => return false,
        DemoteToHelperInvocation => return has(Features::DEMOTE_TO_HELPER),
        PhysicalStorageBufferAddresses => return has(Features::BUFFER_ADDRESS),
        TransformFeedback => return has(Features::TRANSFORM_FEEDBACK),
        StencilExportEXT => return has(Features::STENCIL_EXPORT),
        ShaderViewportIndexLayerEXT | ShaderLayer | ShaderViewportIndex => {
            return has(Features::LAYER_FROM_VERTEX_SHADER);
        }
        Geometry => core.geometry_shader,
        Tessellation => core.tessellation_shader,
        GeometryPointSize | TessellationPointSize => {
            core.shader_tessellation_and_geometry_point_size
        }
        Float64 => core.shader_float64,
        Int64 => core.shader_int64,
        Int16 => core.shader_int16,
        ImageGatherExtended => core.shader_image_gather_extended,
        StorageImageMultisample | ImageMSArray => core.shader_storage_image_multisample,
        UniformBufferArrayDynamicIndexing => core.shader_uniform_buffer_array_dynamic_indexing,
        SampledImageArrayDynamicIndexing => core.shader_sampled_image_array_dynamic_indexing,
        StorageBufferArrayDynamicIndexing => core.shader_storage_buffer_array_dynamic_indexing,
        StorageImageArrayDynamicIndexing => core.shader_storage_image_array_dynamic_indexing,
        ClipDistance => core.shader_clip_distance,
        CullDistance => core.shader_cull_distance,
        ImageCubeArray | SampledCubeArray => core.image_cube_array,
        SampleRateShading | InterpolationFunction => core.sample_rate_shading,
        SparseResidency => core.shader_resource_residency,
        MinLod => core.shader_resource_min_lod,
        MultiViewport => core.multi_viewport,
        // The rewriter removes this where the device lacks it.
        StorageImageReadWithoutFormat => return true,
        StorageImageWriteWithoutFormat => {
            core.shader_storage_image_write_without_format | per_format
        }
        _ => vk::FALSE,
    };
    core_feature != vk::FALSE
}
