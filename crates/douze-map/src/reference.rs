//! An ideal device, for planning without a real one.

use ash::vk::{self, FormatFeatureFlags2 as Can, MemoryPropertyFlags as Memory, QueueFlags, TRUE};
use douze_types::{Format, FormatSupport, FormatSupport1 as S1};

use crate::image::TEXTURE_FEATURES;
use crate::{
    Capabilities, Features, FormatCapabilities, FormatTable, LaterLimits, LayoutPolicy,
    MemoryCapabilities, formats,
};

const GIB: u64 = 1 << 30;
const DESCRIPTORS: u32 = 1_000_000;

impl Capabilities {
    /// A discrete GPU with every optional feature, a queue family of each kind, D3D12's own
    /// limits, and the ordinary uses of every format that Vulkan has.
    pub fn reference() -> Self {
        let family = |queue_flags| vk::QueueFamilyProperties {
            queue_flags: queue_flags | QueueFlags::TRANSFER | QueueFlags::SPARSE_BINDING,
            queue_count: 1,
            timestamp_valid_bits: 64,
            min_image_transfer_granularity: vk::Extent3D { width: 1, height: 1, depth: 1 },
        };
        let kinds =
            [QueueFlags::GRAPHICS | QueueFlags::COMPUTE, QueueFlags::COMPUTE, QueueFlags::empty()];
        Self {
            api_version: vk::API_VERSION_1_3,
            driver: Default::default(),
            core: core_features(),
            features: Features::all(),
            limits: limits(),
            later_limits: later_limits(),
            sparse: vk::PhysicalDeviceSparseProperties {
                residency_standard2_d_block_shape: TRUE,
                residency_standard2_d_multisample_block_shape: TRUE,
                residency_standard3_d_block_shape: TRUE,
                residency_aligned_mip_size: vk::FALSE,
                residency_non_resident_strict: TRUE,
            },
            queue_families: kinds.map(family).into(),
            memory: memory(),
            formats: format_table(),
            layout_policy: LayoutPolicy::default(),
            workarounds: Default::default(),
        }
    }
}

fn core_features() -> vk::PhysicalDeviceFeatures {
    vk::PhysicalDeviceFeatures::default()
        .robust_buffer_access(true)
        .image_cube_array(true)
        .shader_sampled_image_array_dynamic_indexing(true)
        .shader_storage_image_array_dynamic_indexing(true)
        .independent_blend(true)
        .geometry_shader(true)
        .tessellation_shader(true)
        .sample_rate_shading(true)
        .dual_src_blend(true)
        .logic_op(true)
        .multi_draw_indirect(true)
        .draw_indirect_first_instance(true)
        .depth_clamp(true)
        .depth_bias_clamp(true)
        .fill_mode_non_solid(true)
        .depth_bounds(true)
        .multi_viewport(true)
        .sampler_anisotropy(true)
        .texture_compression_bc(true)
        .occlusion_query_precise(true)
        .vertex_pipeline_stores_and_atomics(true)
        .fragment_stores_and_atomics(true)
        .shader_storage_image_read_without_format(true)
        .shader_storage_image_write_without_format(true)
        .shader_resource_residency(true)
        .shader_resource_min_lod(true)
        .sparse_binding(true)
        .sparse_residency_buffer(true)
        .sparse_residency_image2_d(true)
        .sparse_residency_image3_d(true)
        .sparse_residency_aliased(true)
}

fn limits() -> vk::PhysicalDeviceLimits {
    vk::PhysicalDeviceLimits {
        max_image_dimension1_d: 16384,
        max_image_dimension2_d: 16384,
        max_image_dimension3_d: 2048,
        max_image_dimension_cube: 16384,
        max_image_array_layers: 2048,
        max_framebuffer_width: 16384,
        max_framebuffer_height: 16384,
        max_framebuffer_layers: 2048,
        max_color_attachments: 8,
        max_per_stage_resources: u32::MAX,
        max_texel_buffer_elements: 1 << 27,
        max_uniform_buffer_range: 65536,
        max_storage_buffer_range: u32::MAX,
        max_push_constants_size: 256,
        max_bound_descriptor_sets: 32,
        max_memory_allocation_count: u32::MAX,
        max_per_stage_descriptor_samplers: 2048,
        max_per_stage_descriptor_uniform_buffers: DESCRIPTORS,
        max_per_stage_descriptor_storage_buffers: DESCRIPTORS,
        max_per_stage_descriptor_sampled_images: DESCRIPTORS,
        max_per_stage_descriptor_storage_images: DESCRIPTORS,
        max_descriptor_set_samplers: 2048,
        max_descriptor_set_uniform_buffers: DESCRIPTORS,
        max_descriptor_set_storage_buffers: DESCRIPTORS,
        max_descriptor_set_sampled_images: DESCRIPTORS,
        max_descriptor_set_storage_images: DESCRIPTORS,
        max_compute_work_group_count: [65535; 3],
        max_compute_work_group_size: [1024, 1024, 64],
        max_compute_work_group_invocations: 1024,
        buffer_image_granularity: 1,
        sparse_address_space_size: 1024 * GIB,
        min_texel_buffer_offset_alignment: 1,
        min_uniform_buffer_offset_alignment: 256,
        min_storage_buffer_offset_alignment: 4,
        non_coherent_atom_size: 64,
        ..Default::default()
    }
}

fn later_limits() -> LaterLimits {
    use vk::ResolveModeFlags as Mode;
    let exact = Mode::SAMPLE_ZERO | Mode::MIN | Mode::MAX;
    LaterLimits {
        wave_sizes: [32; 2],
        max_waves_in_group: 32,
        preserves_special_floats: true,
        preserves_denormals: false,
        flushes_denormals: false,
        max_geometry_streams: 4,
        max_view_slots: 1_000_000,
        max_bindless_samplers: 2048,
        max_transform_feedback_size: u32::MAX.into(),
        max_transform_feedback_buffers: 4,
        max_transform_feedback_stride: 2048,
        max_transform_feedback_entry_end: 512,
        max_transform_feedback_vertex_size: 2048,
        max_queried_streams: 4,
        max_custom_border_samplers: 2048,
        wave_stages: vk::ShaderStageFlags::ALL,
        wave_operations: vk::SubgroupFeatureFlags::from_raw(0xff),
        mesh: crate::MeshLimits::REFERENCE,
        shading_rate: crate::ShadingRateLimits::REFERENCE,
        max_buffer_size: 1024 * GIB,
        max_ray_recursion_depth: 31,
        max_rays: 1 << 30,
        max_vertex_divisor: u32::MAX,
        vertex_stride_alignment: 0,
        depth_resolve_modes: exact | Mode::AVERAGE,
        stencil_resolve_modes: exact,
        resolve_one_plane: true,
    }
}

fn memory() -> MemoryCapabilities {
    let mappable = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
    let types = [
        (Memory::DEVICE_LOCAL, 0),
        (mappable, 1),
        (mappable | Memory::HOST_CACHED, 1),
        (mappable | Memory::DEVICE_LOCAL, 0),
    ];
    let heaps = [vk::MemoryHeapFlags::DEVICE_LOCAL, vk::MemoryHeapFlags::empty()];
    MemoryCapabilities {
        types: types
            .map(|(property_flags, heap_index)| vk::MemoryType { property_flags, heap_index })
            .into(),
        heaps: heaps.map(|flags| vk::MemoryHeap { size: 16 * GIB, flags }).into(),
        max_allocation_size: 4 * GIB,
        min_image_alignment: 1,
        force_heap_tier_1: false,
        is_integrated: false,
    }
}

/// Each Vulkan format can do whatever D3D12 commonly does with the formats that it holds.
fn format_table() -> FormatTable {
    let mut table = FormatTable::default();
    for &format in Format::ALL {
        for held in formats::candidates(format) {
            let mut row = table.get(held);
            allow(&mut row, format);
            table.set(held, row);
        }
    }
    table
}

fn allow(row: &mut FormatCapabilities, format: Format) {
    let FormatSupport { support1, sample_counts, .. } = FormatSupport::reference(format);
    let given = |uses, features| if support1.contains(uses) { features } else { Can::empty() };
    let storage = Can::STORAGE_IMAGE
        | Can::STORAGE_IMAGE_ATOMIC
        | Can::STORAGE_READ_WITHOUT_FORMAT
        | Can::STORAGE_WRITE_WITHOUT_FORMAT;
    row.image |= TEXTURE_FEATURES
        | Can::BLIT_SRC
        | given(S1::SHADER_SAMPLE, Can::SAMPLED_IMAGE_FILTER_LINEAR)
        | given(S1::RENDER_TARGET, Can::COLOR_ATTACHMENT)
        | given(S1::BLENDABLE, Can::COLOR_ATTACHMENT_BLEND)
        | given(S1::DEPTH_STENCIL, Can::DEPTH_STENCIL_ATTACHMENT)
        | given(S1::TYPED_UNORDERED_ACCESS_VIEW, storage);
    row.buffer |= given(S1::BUFFER, Can::UNIFORM_TEXEL_BUFFER | Can::VERTEX_BUFFER)
        | given(S1::TYPED_UNORDERED_ACCESS_VIEW, Can::STORAGE_TEXEL_BUFFER);
    for (exists, shape) in
        row.image_types.iter_mut().zip([S1::TEXTURE1D, S1::TEXTURE2D, S1::TEXTURE3D])
    {
        *exists |= support1.contains(shape);
    }
    row.samples |= vk::SampleCountFlags::from_raw(sample_counts);
    if format.is_tileable() {
        row.sparse_2d |= sample_counts & 1 != 0;
        row.sparse_3d |= support1.contains(S1::TEXTURE3D);
    }
}
