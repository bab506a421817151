//! Everything in which one Vulkan device differs from another.

use ash::vk;

use crate::Workarounds;
use crate::image::KnownCasts;
use crate::{MeshLimits, ShadingRateLimits};

/// What a device can do. `douze-vk` fills this in; a test may narrow it to imitate another device.
#[derive(Debug, Clone, Default)]
pub struct Capabilities {
    /// The Vulkan version in use.
    pub api_version: u32,
    /// Which driver it is; 0 if the driver does not say.
    pub driver: vk::DriverId,
    /// The Vulkan 1.0 features.
    pub core: vk::PhysicalDeviceFeatures,
    /// The optional features that came after Vulkan 1.0.
    pub features: Features,
    /// The Vulkan 1.0 limits.
    pub limits: vk::PhysicalDeviceLimits,
    /// The limits that came after Vulkan 1.0.
    pub later_limits: LaterLimits,
    /// How sparse resources behave.
    pub sparse: vk::PhysicalDeviceSparseProperties,
    /// The queue families, by index.
    pub queue_families: Vec<vk::QueueFamilyProperties>,
    /// The memory types and heaps.
    pub memory: MemoryCapabilities,
    /// What each format can do.
    pub formats: FormatTable,
    /// The layout policy that suits the driver.
    pub layout_policy: LayoutPolicy,
    /// The driver's quirks.
    pub workarounds: Workarounds,
}

bitflags::bitflags! {
    /// The optional features that came after Vulkan 1.0.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Features: u128 {
        /// `bufferDeviceAddress`.
        const BUFFER_ADDRESS = 1 << 0;
        /// `robustBufferAccess2`.
        const ROBUST_BUFFER_ACCESS_2 = 1 << 1;
        /// `robustImageAccess2`.
        const ROBUST_IMAGE_ACCESS_2 = 1 << 2;
        /// `nullDescriptor`.
        const NULL_DESCRIPTOR = 1 << 3;

        /// Partly bound, update-after-bind, non-uniformly indexed runtime arrays of descriptors.
        const DESCRIPTOR_INDEXING = 1 << 5;

        /// `transformFeedback`.
        const TRANSFORM_FEEDBACK = 1 << 8;
        /// `conditionalRendering`.
        const CONDITIONAL_RENDERING = 1 << 9;
        /// `VK_KHR_draw_indirect_count`.
        const DRAW_INDIRECT_COUNT = 1 << 10;
        /// `VK_EXT_calibrated_timestamps`, with the device's clock and the system's monotonic one.
        const CALIBRATED_TIMESTAMPS = 1 << 6;
        /// `deviceGeneratedCommands`, for every classic stage and with D3D12's index buffer views.
        const GENERATED_COMMANDS = 1 << 7;
        /// `shaderDrawParameters`.
        const DRAW_PARAMETERS = 1 << 11;
        /// `scalarBlockLayout`.
        const SCALAR_BLOCK_LAYOUT = 1 << 12;
        /// `extendedDynamicState`.
        const EXTENDED_DYNAMIC_STATE = 1 << 13;
        /// `depthClipEnable`.
        const DEPTH_CLIP_ENABLE = 1 << 14;
        /// `bresenhamLines`.
        const BRESENHAM_LINES = 1 << 56;
        /// `smoothLines`.
        const SMOOTH_LINES = 1 << 57;
        /// `rectangularLines`.
        const RECTANGULAR_LINES = 1 << 58;
        /// `depthBiasExact` and `leastRepresentableValueForceUnormRepresentation`.
        const EXACT_DEPTH_BIAS = 1 << 59;
        /// `transformFeedbackPreservesProvokingVertex`: a strip is captured in D3D's order.
        const ORDERED_CAPTURE = 1 << 60;
        /// `borderColorSwizzleFromImage`: a view's component mapping applies to the border too.
        const BORDER_SWIZZLE = 1 << 61;
        /// `extendedDynamicState3ColorWriteMask`.
        const DYNAMIC_WRITE_MASK = 1 << 117;
        /// `customBorderColors` and `customBorderColorWithoutFormat`.
        const CUSTOM_BORDER_COLOR = 1 << 15;
        /// `VK_EXT_conservative_rasterization`, overestimating by at most half a pixel.
        const CONSERVATIVE_RASTER = 1 << 52;
        /// `VK_EXT_sample_locations`, on D3D's grid, variable, and at every count from 2 to 16.
        const SAMPLE_LOCATIONS = 1 << 53;
        /// `VK_KHR_external_memory_fd`, for buffers in memory that is not dedicated to them.
        const EXTERNAL_MEMORY = 1 << 54;
        /// `VK_EXT_sampler_filter_minmax`.
        const SAMPLER_MIN_MAX = 1 << 16;
        /// `VK_KHR_sampler_mirror_clamp_to_edge`.
        const MIRROR_CLAMP = 1 << 17;
        /// `vertexAttributeInstanceRateDivisor` and `vertexAttributeInstanceRateZeroDivisor`.
        const VERTEX_DIVISOR = 1 << 18;
        /// `shaderDemoteToHelperInvocation`.
        const DEMOTE_TO_HELPER = 1 << 19;
        /// `hostQueryReset`.
        const HOST_QUERY_RESET = 1 << 20;
        /// `VK_EXT_memory_budget`.
        const MEMORY_BUDGET = 1 << 21;
        /// `memoryPriority` and `pageableDeviceLocalMemory`.
        const PAGEABLE_MEMORY = 1 << 22;
        /// `imageCompressionControl`.
        const COMPRESSION_CONTROL = 1 << 23;
        /// `formatA4R4G4B4`.
        const FORMATS_4444 = 1 << 24;
        /// `VK_KHR_format_feature_flags2`.
        const FORMAT_FEATURES_2 = 1 << 25;
        /// `maintenance5`, which brings `A8_UNORM`.
        const MAINTENANCE_5 = 1 << 26;
        /// `VK_EXT_shader_stencil_export`.
        const STENCIL_EXPORT = 1 << 27;
        /// `VK_EXT_shader_viewport_index_layer`.
        const LAYER_FROM_VERTEX_SHADER = 1 << 28;
        /// `minLod` of `VK_EXT_image_view_min_lod`.
        const VIEW_MIN_LOD = 1 << 29;
        /// `image2DViewOf3D`.
        const VIEW_2D_OF_3D = 1 << 30;
        /// `imageSlicedViewOf3D`.
        const SLICED_VIEW_OF_3D = 1 << 31;
        /// `VK_KHR_swapchain`.
        const SWAPCHAIN = 1 << 32;
        /// `accelerationStructure`.
        const ACCELERATION_STRUCTURE = 1 << 33;
        /// `rayTracingPipeline`.
        const RAY_TRACING_PIPELINE = 1 << 34;
        /// `rayQuery`.
        const RAY_QUERY = 1 << 80;
        /// `rayTraversalPrimitiveCulling`.
        const RAY_PRIMITIVE_CULLING = 1 << 81;
        /// `rayTracingMaintenance1`: queries of a structure's size and of its instances.
        const STRUCTURE_SIZE_QUERIES = 1 << 82;
        /// `rayTracingPipelineTraceRaysIndirect2`.
        const INDIRECT_RAYS = 1 << 83;
        /// `pipelineLibraryGroupHandles`: a shader group has one handle in every pipeline.
        const RAY_LIBRARIES = 1 << 84;
        /// `meshShader`.
        const MESH_SHADER = 1 << 35;
        /// `taskShader`.
        const TASK_SHADER = 1 << 36;
        /// `attachmentFragmentShadingRate`.
        const SHADING_RATE_IMAGE = 1 << 37;
        /// `pipelineFragmentShadingRate`.
        const SHADING_RATE = 1 << 100;
        /// `primitiveFragmentShadingRate`.
        const PRIMITIVE_SHADING_RATE = 1 << 101;
        /// `primitiveFragmentShadingRateMeshShader`.
        const MESH_SHADING_RATE = 1 << 102;
        /// `robustFragmentShadingRateAttachmentAccess`: a shading-rate image may be too small.
        const ROBUST_SHADING_RATE_IMAGE = 1 << 103;
        /// `VK_EXT_depth_range_unrestricted`.
        const DEPTH_RANGE_UNRESTRICTED = 1 << 38;
        /// Texel buffers of both kinds may start at any texel (`texelBufferAlignment`).
        const SINGLE_TEXEL_ALIGNMENT = 1 << 39;
        /// `vulkanMemoryModel`, with its device scope. Translated DXBC uses it.
        const MEMORY_MODEL = 1 << 40;
        /// `shaderFloat16`.
        const FLOAT16 = 1 << 41;
        /// `shaderInt8`.
        const INT8 = 1 << 42;
        /// 16-bit numbers in uniform and storage buffers.
        const STORAGE_16BIT = 1 << 43;
        /// `shaderBufferInt64Atomics`.
        const INT64_ATOMICS = 1 << 44;
        /// `shaderSharedInt64Atomics`.
        const INT64_SHARED_ATOMICS = 1 << 45;
        /// `shaderSubgroupExtendedTypes`.
        const WAVE_EXTENDED_TYPES = 1 << 46;
        /// A compute pipeline can ask for a subgroup size.
        const WAVE_SIZE_CONTROL = 1 << 47;
        /// `fragmentShaderPixelInterlock` and `fragmentShaderSampleInterlock`.
        const PIXEL_INTERLOCK = 1 << 48;
        /// `geometryStreams`.
        const GEOMETRY_STREAMS = 1 << 49;
        /// `VK_KHR_shader_float_controls`.
        const FLOAT_CONTROLS = 1 << 50;

        /// `maintenance4`: memory requirements without an object, and inputs narrower than outputs.
        const MAINTENANCE_4 = 1 << 70;
        // Only a device with `VK_KHR_portability_subset` can lack the next six.
        /// `imageView2DOn3DImage`: a slice of a 3D image can be a render target.
        const VOLUME_TARGETS = 1 << 71;
        /// `samplerMipLodBias`.
        const SAMPLER_LOD_BIAS = 1 << 72;
        /// `shaderSampleRateInterpolationFunctions`.
        const INTERPOLATION_FUNCTIONS = 1 << 73;
        /// `tessellationIsolines`.
        const TESSELLATED_LINES = 1 << 74;
        /// `tessellationPointMode`.
        const TESSELLATED_POINTS = 1 << 75;
        /// `triangleFans`.
        const TRIANGLE_FANS = 1 << 76;
    }
}

const _: () = assert!(
    Features::all().bits().count_ones() as usize == <Features as bitflags::Flags>::FLAGS.len(),
    "two features share a bit"
);

/// The limits that came after Vulkan 1.0. Each is zero where its feature is absent.
#[derive(Debug, Clone, Copy, Default)]
pub struct LaterLimits {
    /// How many views the device-wide arrays hold in all.
    pub max_view_slots: u32,
    /// The most samplers that one stage can reach in update-after-bind sets.
    pub max_bindless_samplers: u32,
    /// `maxTransformFeedbackBuffers`.
    pub max_transform_feedback_buffers: u32,
    /// `maxTransformFeedbackBufferSize`, up to what a 32-bit counter can count.
    pub max_transform_feedback_size: u64,
    /// `maxTransformFeedbackBufferDataStride`.
    pub max_transform_feedback_stride: u32,
    /// `maxTransformFeedbackBufferDataSize`: where a vertex's captured bytes end in one buffer.
    pub max_transform_feedback_entry_end: u32,
    /// `maxTransformFeedbackStreamDataSize`: the captured bytes of a vertex, over all buffers.
    pub max_transform_feedback_vertex_size: u32,
    /// `maxTransformFeedbackStreams`, where the device has `transformFeedbackQueries`.
    pub max_queried_streams: u32,
    /// `maxCustomBorderColorSamplers`.
    pub max_custom_border_samplers: u32,
    /// The stages that have wave operations.
    pub wave_stages: vk::ShaderStageFlags,
    /// The classes of wave operations that those have.
    pub wave_operations: vk::SubgroupFeatureFlags,
    /// The fewest and the most lanes that a wave can have.
    pub wave_sizes: [u32; 2],
    /// `maxComputeWorkgroupSubgroups`, which bounds a group that asks for a wave size.
    pub max_waves_in_group: u32,
    /// Whether floats of every size that shaders have can keep signed zeros, infinities and NaNs.
    pub preserves_special_floats: bool,
    /// `shaderDenormPreserveFloat32`.
    pub preserves_denormals: bool,
    /// `shaderDenormFlushToZeroFloat32`.
    pub flushes_denormals: bool,
    /// `maxTransformFeedbackStreams`.
    pub max_geometry_streams: u32,
    /// Those of mesh and amplification shaders.
    pub mesh: MeshLimits,
    /// Those of variable-rate shading.
    pub shading_rate: ShadingRateLimits,
    /// `maxBufferSize`.
    pub max_buffer_size: u64,
    /// `maxRayRecursionDepth`.
    pub max_ray_recursion_depth: u32,
    /// `maxRayDispatchInvocationCount`.
    pub max_rays: u32,
    /// `maxVertexAttribDivisor`.
    pub max_vertex_divisor: u32,
    /// `minVertexInputBindingStrideAlignment`, which only the portability subset has.
    pub vertex_stride_alignment: u32,
    /// `supportedDepthResolveModes`.
    pub depth_resolve_modes: vk::ResolveModeFlags,
    /// `supportedStencilResolveModes`.
    pub stencil_resolve_modes: vk::ResolveModeFlags,
    /// `independentResolveNone`: one plane can be resolved while the other is left alone.
    pub resolve_one_plane: bool,
}

/// The memory of a device.
#[derive(Debug, Clone, Default)]
pub struct MemoryCapabilities {
    /// The memory types, by index.
    pub types: Vec<vk::MemoryType>,
    /// The memory heaps, by index. No more than a heap's size is ever allocated from it.
    pub heaps: Vec<vk::MemoryHeap>,
    /// The largest allocation that one buffer can span.
    pub max_allocation_size: u64,
    /// An alignment that every image gets, whatever less the driver asks for.
    pub min_image_alignment: u64,
    /// Keeps buffers, targets and other textures in separate heaps even if one memory type
    /// would suit them all.
    pub force_heap_tier_1: bool,
    /// Whether the GPU is part of the processor, so that every heap is really system memory.
    pub is_integrated: bool,
}

impl MemoryCapabilities {
    /// Whether there is one pool of memory. AMD's integrated GPUs show theirs as two heaps.
    pub fn is_uma(&self) -> bool {
        let is_video =
            |heap: &vk::MemoryHeap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
        self.is_integrated || self.heaps.iter().all(is_video)
    }

    /// Whether the CPU can also cache what the GPU uses at full speed.
    pub fn is_cache_coherent_uma(&self) -> bool {
        use vk::MemoryPropertyFlags as Is;
        let needed = Is::DEVICE_LOCAL | Is::HOST_VISIBLE | Is::HOST_COHERENT | Is::HOST_CACHED;
        self.is_uma() && self.types.iter().any(|kind| kind.property_flags.contains(needed))
    }
}

/// What one Vulkan format can do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FormatCapabilities {
    /// Its features in optimally tiled images.
    pub image: vk::FormatFeatureFlags2,
    /// Its features in buffers.
    pub buffer: vk::FormatFeatureFlags2,
    /// Whether 1D, 2D and 3D images exist, indexed by `vk::ImageType`.
    pub image_types: [bool; 3],
    /// The sample counts of a sampled 2D attachment.
    pub samples: vk::SampleCountFlags,
    /// Whether sparse 2D images of one sample exist, with the standard tile shape. Those of several
    /// are never used: a valid bind of one has lost the device on NVIDIA's driver 580.
    pub sparse_2d: bool,
    /// Whether sparse 3D images exist, with the standard tile shape.
    pub sparse_3d: bool,
    /// Whether an image can have only one layer, as Vulkan allows for planar formats.
    pub lacks_arrays: bool,
}

/// The [`FormatCapabilities`] of every format. One that was never set can do nothing.
#[derive(Debug, Clone, Default)]
pub struct FormatTable {
    core: Vec<FormatCapabilities>,
    extensions: Vec<(vk::Format, FormatCapabilities)>,
    /// Follows from the rest.
    known_casts: KnownCasts,
}

impl FormatTable {
    /// Vulkan 1.0 numbers its formats densely up to here; extensions use numbers in the billions.
    const CORE_FORMATS: usize = vk::Format::ASTC_12X12_SRGB_BLOCK.as_raw() as usize + 1;

    /// What `format` can do.
    #[inline]
    pub fn get(&self, format: vk::Format) -> FormatCapabilities {
        let extension = || self.extensions.iter().find(|row| row.0 == format).map(|row| &row.1);
        self.core.get(format.as_raw() as usize).or_else(extension).copied().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn known_casts(&self) -> &KnownCasts {
        &self.known_casts
    }

    /// Replaces what `format` can do.
    pub fn set(&mut self, format: vk::Format, capabilities: FormatCapabilities) {
        self.known_casts = KnownCasts::default();
        self.core.resize(Self::CORE_FORMATS, FormatCapabilities::default());
        if let Some(row) = self.core.get_mut(format.as_raw() as usize) {
            *row = capabilities;
        } else {
            self.extensions.retain(|row| row.0 != format);
            self.extensions.push((format, capabilities));
        }
    }
}

/// Which image layout each state gets. COMMON is `GENERAL` under all three.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum LayoutPolicy {
    /// `GENERAL` for everything.
    Unified,
    /// `GENERAL`, except for render targets in RENDER_TARGET.
    #[default]
    Attachments,
    /// The optimal layout of each state, for callers who record every transition themselves.
    PerState,
}
