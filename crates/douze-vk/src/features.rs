//! The Vulkan extensions and features that douze uses, one row each.

use std::ffi::CStr;
use std::mem::offset_of;

use ash::vk::TaggedStructure;
use ash::{ext, khr};
use douze_map::Features;

/// ash's structs, and those that are newer than its headers.
mod vk {
    pub use ash::vk::*;

    pub use crate::generated::raw::GeneratedCommandsFeatures;
    pub use crate::shading_rate::Maintenance7Features;
}

/// A Vulkan feature struct, and those of its members that a row needs.
pub(crate) struct Members {
    pub structure: vk::StructureType,
    pub size: usize,
    /// Each member's name and byte offset.
    pub members: &'static [(&'static str, usize)],
}

pub(crate) struct Row {
    /// What the row provides; empty if douze cannot do without it.
    pub feature: Features,
    /// Earlier rows that it builds on.
    pub needs: Features,
    /// The extensions that provide it.
    pub extensions: &'static [&'static CStr],
    /// The version from which it works without them.
    pub core: u32,
    pub members: Option<Members>,
}

impl Row {
    /// Whether it is part of Vulkan 1.0, except on a device that lists the portability subset.
    pub fn is_of_subset(&self) -> bool {
        self.extensions == [SUBSET]
    }
}

/// Listed by a driver that is built on another API, such as MoltenVK, and lacks parts of Vulkan 1.0.
pub(crate) const SUBSET: &CStr = khr::portability_subset::NAME;

const NEVER: u32 = u32::MAX;
const V1_1: u32 = vk::API_VERSION_1_1;
const V1_2: u32 = vk::API_VERSION_1_2;
const V1_3: u32 = vk::API_VERSION_1_3;

macro_rules! rows {
    ($(
        $($feature:ident)? $(+ $needs:ident)* : $core:ident [$($extension:expr),*]
        $($structure:ident { $($member:ident),+ })?;
    )+) => {
        &[$(Row {
            feature: Features::empty()$(.union(Features::$feature))?,
            needs: Features::empty()$(.union(Features::$needs))*,
            extensions: &[$($extension),*],
            core: $core,
            members: rows!(@members $($structure { $($member),+ })?),
        }),+]
    };
    (@members) => { None };
    (@members $structure:ident { $($member:ident),+ }) => {
        Some(Members {
            structure: vk::$structure::STRUCTURE_TYPE,
            size: size_of::<vk::$structure<'_>>(),
            members: &[$((stringify!($member), offset_of!(vk::$structure<'_>, $member))),+],
        })
    };
}

/// Where a core feature has no struct of its own, its extension is what enables it, so the row
/// says NEVER: `VkPhysicalDeviceVulkan12Features` may not be chained beside the structs here.
pub(crate) const ROWS: &[Row] = rows! {
    : V1_2 [khr::image_format_list::NAME];
    : V1_2 [khr::timeline_semaphore::NAME]
        PhysicalDeviceTimelineSemaphoreFeatures { timeline_semaphore };
    : V1_2 [khr::separate_depth_stencil_layouts::NAME, khr::create_renderpass2::NAME]
        PhysicalDeviceSeparateDepthStencilLayoutsFeatures { separate_depth_stencil_layouts };
    : V1_2 [khr::depth_stencil_resolve::NAME];
    : V1_3 [khr::dynamic_rendering::NAME]
        PhysicalDeviceDynamicRenderingFeatures { dynamic_rendering };
    : V1_3 [khr::synchronization2::NAME]
        PhysicalDeviceSynchronization2Features { synchronization2 };
    // D3D defines every access beyond the edge of a texture, and most dispatches make some.
    : V1_3 [ext::image_robustness::NAME]
        PhysicalDeviceImageRobustnessFeatures { robust_image_access };
    : NEVER [SUBSET] PhysicalDevicePortabilitySubsetFeaturesKHR {
        constant_alpha_color_blend_factors,
        image_view_format_reinterpretation,
        image_view_format_swizzle,
        multisample_array_image,
        mutable_comparison_samplers,
        separate_stencil_mask_ref,
        vertex_attribute_access_beyond_stride
    };

    VOLUME_TARGETS: NEVER [SUBSET]
        PhysicalDevicePortabilitySubsetFeaturesKHR { image_view2_d_on3_d_image };
    SAMPLER_LOD_BIAS: NEVER [SUBSET]
        PhysicalDevicePortabilitySubsetFeaturesKHR { sampler_mip_lod_bias };
    INTERPOLATION_FUNCTIONS: NEVER [SUBSET]
        PhysicalDevicePortabilitySubsetFeaturesKHR { shader_sample_rate_interpolation_functions };
    TESSELLATED_LINES: NEVER [SUBSET]
        PhysicalDevicePortabilitySubsetFeaturesKHR { tessellation_isolines };
    TESSELLATED_POINTS: NEVER [SUBSET]
        PhysicalDevicePortabilitySubsetFeaturesKHR { tessellation_point_mode };
    TRIANGLE_FANS: NEVER [SUBSET] PhysicalDevicePortabilitySubsetFeaturesKHR { triangle_fans };
    MAINTENANCE_4: V1_3 [khr::maintenance4::NAME]
        PhysicalDeviceMaintenance4Features { maintenance4 };

    BUFFER_ADDRESS: V1_2 [khr::buffer_device_address::NAME]
        PhysicalDeviceBufferDeviceAddressFeatures { buffer_device_address };
    ROBUST_BUFFER_ACCESS_2: NEVER [ext::robustness2::NAME]
        PhysicalDeviceRobustness2FeaturesEXT { robust_buffer_access2 };
    ROBUST_IMAGE_ACCESS_2: NEVER [ext::robustness2::NAME]
        PhysicalDeviceRobustness2FeaturesEXT { robust_image_access2 };
    NULL_DESCRIPTOR: NEVER [ext::robustness2::NAME]
        PhysicalDeviceRobustness2FeaturesEXT { null_descriptor };

    DESCRIPTOR_INDEXING: V1_2 [ext::descriptor_indexing::NAME]
        PhysicalDeviceDescriptorIndexingFeatures {
            runtime_descriptor_array,
            descriptor_binding_partially_bound,

            descriptor_binding_update_unused_while_pending,
            descriptor_binding_sampled_image_update_after_bind,
            descriptor_binding_storage_image_update_after_bind,

            descriptor_binding_uniform_texel_buffer_update_after_bind,
            descriptor_binding_storage_texel_buffer_update_after_bind,
            shader_uniform_texel_buffer_array_dynamic_indexing,
            shader_storage_texel_buffer_array_dynamic_indexing,
            shader_sampled_image_array_non_uniform_indexing,
            shader_storage_image_array_non_uniform_indexing,

            shader_uniform_texel_buffer_array_non_uniform_indexing,
            shader_storage_texel_buffer_array_non_uniform_indexing
        };

    TRANSFORM_FEEDBACK: NEVER [ext::transform_feedback::NAME]
        PhysicalDeviceTransformFeedbackFeaturesEXT { transform_feedback };
    CONDITIONAL_RENDERING: NEVER [ext::conditional_rendering::NAME]
        PhysicalDeviceConditionalRenderingFeaturesEXT { conditional_rendering };
    DRAW_INDIRECT_COUNT: NEVER [khr::draw_indirect_count::NAME];
    CALIBRATED_TIMESTAMPS: NEVER [ext::calibrated_timestamps::NAME];
    DRAW_PARAMETERS: V1_1 [] PhysicalDeviceShaderDrawParametersFeatures { shader_draw_parameters };
    SCALAR_BLOCK_LAYOUT: V1_2 [ext::scalar_block_layout::NAME]
        PhysicalDeviceScalarBlockLayoutFeatures { scalar_block_layout };
    EXTENDED_DYNAMIC_STATE: NEVER [ext::extended_dynamic_state::NAME]
        PhysicalDeviceExtendedDynamicStateFeaturesEXT { extended_dynamic_state };
    DEPTH_CLIP_ENABLE: NEVER [ext::depth_clip_enable::NAME]
        PhysicalDeviceDepthClipEnableFeaturesEXT { depth_clip_enable };
    BRESENHAM_LINES: NEVER [ext::line_rasterization::NAME]
        PhysicalDeviceLineRasterizationFeaturesKHR { bresenham_lines };
    SMOOTH_LINES: NEVER [ext::line_rasterization::NAME]
        PhysicalDeviceLineRasterizationFeaturesKHR { smooth_lines };
    RECTANGULAR_LINES: NEVER [ext::line_rasterization::NAME]
        PhysicalDeviceLineRasterizationFeaturesKHR { rectangular_lines };
    DYNAMIC_WRITE_MASK: NEVER [ext::extended_dynamic_state3::NAME]
        PhysicalDeviceExtendedDynamicState3FeaturesEXT { extended_dynamic_state3_color_write_mask };
    EXACT_DEPTH_BIAS: NEVER [ext::depth_bias_control::NAME]
        PhysicalDeviceDepthBiasControlFeaturesEXT {
            depth_bias_control,
            depth_bias_exact,
            least_representable_value_force_unorm_representation
        };
    ORDERED_CAPTURE + TRANSFORM_FEEDBACK: NEVER [ext::provoking_vertex::NAME]
        PhysicalDeviceProvokingVertexFeaturesEXT { transform_feedback_preserves_provoking_vertex };
    CUSTOM_BORDER_COLOR: NEVER [ext::custom_border_color::NAME]
        PhysicalDeviceCustomBorderColorFeaturesEXT {
            custom_border_colors, custom_border_color_without_format
        };
    BORDER_SWIZZLE + CUSTOM_BORDER_COLOR: NEVER [ext::border_color_swizzle::NAME]
        PhysicalDeviceBorderColorSwizzleFeaturesEXT {
            border_color_swizzle, border_color_swizzle_from_image
        };
    CONSERVATIVE_RASTER: NEVER [ext::conservative_rasterization::NAME];
    SAMPLE_LOCATIONS: NEVER [ext::sample_locations::NAME];
    SAMPLER_MIN_MAX: NEVER [ext::sampler_filter_minmax::NAME];
    MIRROR_CLAMP: NEVER [khr::sampler_mirror_clamp_to_edge::NAME];
    VERTEX_DIVISOR: NEVER [ext::vertex_attribute_divisor::NAME]
        PhysicalDeviceVertexAttributeDivisorFeaturesKHR {
            vertex_attribute_instance_rate_divisor, vertex_attribute_instance_rate_zero_divisor
        };
    DEMOTE_TO_HELPER: V1_3 [ext::shader_demote_to_helper_invocation::NAME]
        PhysicalDeviceShaderDemoteToHelperInvocationFeatures { shader_demote_to_helper_invocation };
    MEMORY_MODEL: V1_2 [khr::vulkan_memory_model::NAME]
        PhysicalDeviceVulkanMemoryModelFeatures { vulkan_memory_model, vulkan_memory_model_device_scope };
    FLOAT16: V1_2 [khr::shader_float16_int8::NAME]
        PhysicalDeviceShaderFloat16Int8Features { shader_float16 };
    INT8: V1_2 [khr::shader_float16_int8::NAME]
        PhysicalDeviceShaderFloat16Int8Features { shader_int8 };
    STORAGE_16BIT: V1_1 [] PhysicalDevice16BitStorageFeatures {
        storage_buffer16_bit_access, uniform_and_storage_buffer16_bit_access
    };
    INT64_ATOMICS: V1_2 [khr::shader_atomic_int64::NAME]
        PhysicalDeviceShaderAtomicInt64Features { shader_buffer_int64_atomics };
    INT64_SHARED_ATOMICS + INT64_ATOMICS: V1_2 [khr::shader_atomic_int64::NAME]
        PhysicalDeviceShaderAtomicInt64Features { shader_shared_int64_atomics };
    WAVE_EXTENDED_TYPES: V1_2 [khr::shader_subgroup_extended_types::NAME]
        PhysicalDeviceShaderSubgroupExtendedTypesFeatures { shader_subgroup_extended_types };
    WAVE_SIZE_CONTROL: V1_3 [ext::subgroup_size_control::NAME]
        PhysicalDeviceSubgroupSizeControlFeatures { subgroup_size_control };
    PIXEL_INTERLOCK: NEVER [ext::fragment_shader_interlock::NAME]
        PhysicalDeviceFragmentShaderInterlockFeaturesEXT {
            fragment_shader_pixel_interlock, fragment_shader_sample_interlock
        };
    GEOMETRY_STREAMS + TRANSFORM_FEEDBACK: NEVER [ext::transform_feedback::NAME]
        PhysicalDeviceTransformFeedbackFeaturesEXT { geometry_streams };
    FLOAT_CONTROLS: V1_2 [khr::shader_float_controls::NAME];
    HOST_QUERY_RESET: V1_2 [ext::host_query_reset::NAME]
        PhysicalDeviceHostQueryResetFeatures { host_query_reset };
    EXTERNAL_MEMORY: NEVER [khr::external_memory_fd::NAME];
    MEMORY_BUDGET: NEVER [ext::memory_budget::NAME];
    PAGEABLE_MEMORY: NEVER [ext::pageable_device_local_memory::NAME, ext::memory_priority::NAME]
        PhysicalDevicePageableDeviceLocalMemoryFeaturesEXT { pageable_device_local_memory };
    PAGEABLE_MEMORY + PAGEABLE_MEMORY: NEVER [ext::memory_priority::NAME]
        PhysicalDeviceMemoryPriorityFeaturesEXT { memory_priority };
    COMPRESSION_CONTROL: NEVER [ext::image_compression_control::NAME]
        PhysicalDeviceImageCompressionControlFeaturesEXT { image_compression_control };
    FORMATS_4444: NEVER [ext::_4444_formats::NAME]
        PhysicalDevice4444FormatsFeaturesEXT { format_a4r4g4b4 };
    FORMAT_FEATURES_2: V1_3 [khr::format_feature_flags2::NAME];
    MAINTENANCE_5: NEVER [khr::maintenance5::NAME]
        PhysicalDeviceMaintenance5FeaturesKHR { maintenance5 };
    GENERATED_COMMANDS + BUFFER_ADDRESS + DRAW_PARAMETERS: NEVER [
        crate::generated::raw::NAME, khr::maintenance5::NAME, khr::buffer_device_address::NAME
    ] GeneratedCommandsFeatures { device_generated_commands };
    STENCIL_EXPORT: NEVER [ext::shader_stencil_export::NAME];
    LAYER_FROM_VERTEX_SHADER: NEVER [ext::shader_viewport_index_layer::NAME];
    VIEW_MIN_LOD: NEVER [ext::image_view_min_lod::NAME]
        PhysicalDeviceImageViewMinLodFeaturesEXT { min_lod };
    VIEW_2D_OF_3D: NEVER [ext::image_2d_view_of_3d::NAME]
        PhysicalDeviceImage2DViewOf3DFeaturesEXT { image2_d_view_of3_d };
    SLICED_VIEW_OF_3D: NEVER [ext::image_sliced_view_of_3d::NAME]
        PhysicalDeviceImageSlicedViewOf3DFeaturesEXT { image_sliced_view_of3_d };
    SINGLE_TEXEL_ALIGNMENT: NEVER [ext::texel_buffer_alignment::NAME]
        PhysicalDeviceTexelBufferAlignmentFeaturesEXT { texel_buffer_alignment };
    SWAPCHAIN: NEVER [khr::swapchain::NAME];
    DEPTH_RANGE_UNRESTRICTED: NEVER [ext::depth_range_unrestricted::NAME];
    ACCELERATION_STRUCTURE + BUFFER_ADDRESS: NEVER [
        khr::acceleration_structure::NAME,
        khr::deferred_host_operations::NAME,
        ext::descriptor_indexing::NAME
    ] PhysicalDeviceAccelerationStructureFeaturesKHR { acceleration_structure };
    RAY_TRACING_PIPELINE + ACCELERATION_STRUCTURE: NEVER [
        khr::ray_tracing_pipeline::NAME, khr::spirv_1_4::NAME, khr::shader_float_controls::NAME
    ] PhysicalDeviceRayTracingPipelineFeaturesKHR { ray_tracing_pipeline };
    RAY_PRIMITIVE_CULLING + RAY_TRACING_PIPELINE: NEVER [khr::ray_tracing_pipeline::NAME]
        PhysicalDeviceRayTracingPipelineFeaturesKHR { ray_traversal_primitive_culling };
    RAY_QUERY + RAY_TRACING_PIPELINE: NEVER [khr::ray_query::NAME]
        PhysicalDeviceRayQueryFeaturesKHR { ray_query };
    STRUCTURE_SIZE_QUERIES + RAY_TRACING_PIPELINE: NEVER [khr::ray_tracing_maintenance1::NAME]
        PhysicalDeviceRayTracingMaintenance1FeaturesKHR { ray_tracing_maintenance1 };
    INDIRECT_RAYS + RAY_TRACING_PIPELINE: NEVER [khr::ray_tracing_maintenance1::NAME]
        PhysicalDeviceRayTracingMaintenance1FeaturesKHR { ray_tracing_pipeline_trace_rays_indirect2 };
    RAY_LIBRARIES + RAY_TRACING_PIPELINE: NEVER [
        ext::pipeline_library_group_handles::NAME, khr::pipeline_library::NAME
    ] PhysicalDevicePipelineLibraryGroupHandlesFeaturesEXT { pipeline_library_group_handles };
    MESH_SHADER: NEVER [
        ext::mesh_shader::NAME, khr::spirv_1_4::NAME, khr::shader_float_controls::NAME
    ] PhysicalDeviceMeshShaderFeaturesEXT { mesh_shader };
    TASK_SHADER + MESH_SHADER: NEVER [ext::mesh_shader::NAME]
        PhysicalDeviceMeshShaderFeaturesEXT { task_shader };
    SHADING_RATE: NEVER [khr::fragment_shading_rate::NAME]
        PhysicalDeviceFragmentShadingRateFeaturesKHR { pipeline_fragment_shading_rate };
    PRIMITIVE_SHADING_RATE + SHADING_RATE: NEVER [khr::fragment_shading_rate::NAME]
        PhysicalDeviceFragmentShadingRateFeaturesKHR { primitive_fragment_shading_rate };
    MESH_SHADING_RATE + MESH_SHADER + PRIMITIVE_SHADING_RATE: NEVER [ext::mesh_shader::NAME]
        PhysicalDeviceMeshShaderFeaturesEXT { primitive_fragment_shading_rate_mesh_shader };
    SHADING_RATE_IMAGE + SHADING_RATE: NEVER [khr::fragment_shading_rate::NAME]
        PhysicalDeviceFragmentShadingRateFeaturesKHR { attachment_fragment_shading_rate };
    ROBUST_SHADING_RATE_IMAGE + SHADING_RATE_IMAGE: NEVER [crate::shading_rate::MAINTENANCE_7]
        Maintenance7Features { maintenance7 };
};
