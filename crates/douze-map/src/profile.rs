//! What a Vulkan device amounts to as a D3D12 device.

use ash::vk::{self, FormatFeatureFlags2 as Can, MemoryPropertyFlags as Memory};
use douze_types::{
    FeatureLevel, Format, FormatSupport, FormatSupport1 as S1, FormatSupport2 as S2,
    FormatSupportTable, Profile, ResourceBindingTier, ResourceHeapTier, SamplerFeedbackTier,
    ShaderModel, TiledResourcesTier,
};

use crate::image::TEXTURE_FEATURES;
use crate::pipeline::has_formatless_loads;
use crate::{Capabilities, Features, MemoryCapabilities, vulkan_format};

/// What D3D12 promises of every device with more than 32 bits of address space.
const ADDRESS_BITS: u32 = 40;
/// The host-visible part of video memory where the PCI window cannot be resized.
const FIXED_WINDOW_BYTES: u64 = 256 << 20;

/// The D3D12 options and format support of a device. `heap_tier` is the backend's to find, since
/// it depends on the memory types that real images accept.
pub fn profile(capabilities: &Capabilities, heap_tier: ResourceHeapTier) -> Profile {
    let tiled_tier = tiled_tier(capabilities);
    let memory = &capabilities.memory;
    let uma = memory.is_uma();
    let largest_resource = match tiled_tier {
        TiledResourcesTier::NotSupported => memory.max_allocation_size,
        _ => capabilities.limits.sparse_address_space_size,
    };
    Profile {
        feature_level: feature_level(capabilities, tiled_tier),
        shader_model: shader_model(capabilities),
        wave_ops: has_wave_ops(capabilities),
        native_16bit_ops: capabilities.core.shader_int16 != vk::FALSE
            && capabilities.features.contains(
                Features::FLOAT16 | Features::STORAGE_16BIT | Features::WAVE_EXTENDED_TYPES,
            ),
        rovs: capabilities.features.contains(Features::PIXEL_INTERLOCK),
        tiled_tier,
        heap_tier,
        binding_tier: binding_tier(capabilities),
        sampler_feedback_tier: match capabilities.core.fragment_stores_and_atomics {
            vk::FALSE => SamplerFeedbackTier::NotSupported,
            _ => SamplerFeedbackTier::Tier0_9,
        },
        mesh_shader_tier: crate::mesh_shader_tier(capabilities, shader_model(capabilities)),
        shading_rates: crate::shading_rate_support(capabilities),
        raytracing_tier: crate::raytracing_tier(capabilities),
        uma,
        cache_coherent_uma: memory.is_cache_coherent_uma(),
        gpu_upload: mappable_video_bytes(memory) > if uma { 0 } else { FIXED_WINDOW_BYTES },
        tight_alignment: true,
        standard_swizzle: false,
        unaligned_block_textures: true,
        msaa_64kb_alignment: true,
        cross_adapter_row_major_textures: false,
        unrestricted_copy_pitch: true,
        conservative_rasterization: capabilities.features.contains(Features::CONSERVATIVE_RASTER),
        programmable_sample_positions: capabilities.features.contains(Features::SAMPLE_LOCATIONS),
        address_bits_per_resource: largest_resource.max(1).ilog2().min(ADDRESS_BITS),
        address_bits_per_process: ADDRESS_BITS,
        formats: FormatSupportTable::from_fn(|format| {
            format_support(format, tiled_tier, capabilities)
        }),
    }
}

/// The size of the largest heap of video memory that the CPU can map.
fn mappable_video_bytes(memory: &MemoryCapabilities) -> u64 {
    let needed = Memory::DEVICE_LOCAL | Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
    let types = memory.types.iter().filter(|kind| kind.property_flags.contains(needed));
    let heaps = types.filter_map(|kind| memory.heaps.get(kind.heap_index as usize));
    heaps.map(|heap| heap.size).max().unwrap_or(0)
}

fn all(features: &[vk::Bool32]) -> bool {
    !features.contains(&vk::FALSE)
}

fn has_wave_ops(capabilities: &Capabilities) -> bool {
    use vk::{ShaderStageFlags as Stage, SubgroupFeatureFlags as Wave};
    let needed =
        Wave::BASIC | Wave::VOTE | Wave::ARITHMETIC | Wave::BALLOT | Wave::SHUFFLE | Wave::QUAD;
    let limits = &capabilities.later_limits;
    limits.wave_operations.contains(needed)
        && limits.wave_stages.contains(Stage::COMPUTE | Stage::FRAGMENT)
}

/// What models 6.1 to 6.5 add is optional, or is built from wave operations. 6.6 brings directly
/// indexed heaps, 64-bit atomics, packed bytes and `[WaveSize]`.
fn shader_model(capabilities: &Capabilities) -> ShaderModel {
    let for_6_6 = Features::INT64_ATOMICS | Features::INT8 | Features::WAVE_SIZE_CONTROL;
    if !has_wave_ops(capabilities) {
        ShaderModel::Model6_0
    } else if capabilities.workarounds.shares_ballots_across_turns {
        // `WaveMatch` is such a loop.
        ShaderModel::Model6_4
    } else if !capabilities.features.contains(for_6_6)
        || binding_tier(capabilities) < ResourceBindingTier::Tier3
    {
        ShaderModel::Model6_5
    } else {
        ShaderModel::Model6_6
    }
}

fn tiled_tier(capabilities: &Capabilities) -> TiledResourcesTier {
    let Capabilities { core, sparse, queue_families, .. } = capabilities;
    let can_bind = |family: &vk::QueueFamilyProperties| {
        family.queue_flags.contains(vk::QueueFlags::SPARSE_BINDING)
    };
    let tier_1 = queue_families.iter().any(can_bind)
        && !capabilities.workarounds.binds_only_whole_mip_tails
        && all(&[
            core.sparse_binding,
            core.sparse_residency_aliased,
            core.sparse_residency_buffer,
            core.sparse_residency_image2_d,
            sparse.residency_standard2_d_block_shape,
        ]);
    // From tier 2 on, a mip that fills a tile is never packed (TILE-6), shaders can clamp the
    // level of detail, and samplers have minimum and maximum filters.
    let tier_2 = sparse.residency_aligned_mip_size == vk::FALSE
        && all(&[sparse.residency_non_resident_strict, core.shader_resource_residency])
        && core.shader_resource_min_lod == vk::TRUE
        && capabilities.features.contains(Features::SAMPLER_MIN_MAX);
    let tier_3 = all(&[core.sparse_residency_image3_d, sparse.residency_standard3_d_block_shape]);
    match (tier_1, tier_2, tier_3) {
        (false, ..) => TiledResourcesTier::NotSupported,
        (_, false, _) => TiledResourcesTier::Tier1,
        (_, _, false) => TiledResourcesTier::Tier2,
        _ => TiledResourcesTier::Tier3,
    }
}

fn binding_tier(capabilities: &Capabilities) -> ResourceBindingTier {
    match crate::has_descriptor_arrays(capabilities) {
        true => ResourceBindingTier::Tier3,
        false => ResourceBindingTier::Tier1,
    }
}

/// D3D12 starts at 11_0. 12_2 needs conservative rasterisation of tier 3, and douze has tier 1.
fn feature_level(capabilities: &Capabilities, tiled_tier: TiledResourcesTier) -> FeatureLevel {
    let core = &capabilities.core;
    let for_12_1 = Features::CONSERVATIVE_RASTER | Features::PIXEL_INTERLOCK;
    if !all(&[core.logic_op, core.vertex_pipeline_stores_and_atomics]) {
        FeatureLevel::Level11_0
    } else if tiled_tier < TiledResourcesTier::Tier2
        || binding_tier(capabilities) < ResourceBindingTier::Tier2
    {
        FeatureLevel::Level11_1
    } else if !capabilities.features.contains(for_12_1) {
        FeatureLevel::Level12_0
    } else {
        FeatureLevel::Level12_1
    }
}

/// What each use needs of an image's format.
const IMAGE_NEEDS: &[(S1, Can)] = &[
    (S1::SHADER_SAMPLE, Can::SAMPLED_IMAGE_FILTER_LINEAR),
    (S1::RENDER_TARGET, Can::COLOR_ATTACHMENT),
    (S1::BLENDABLE, Can::COLOR_ATTACHMENT),
    (S1::BLENDABLE, Can::COLOR_ATTACHMENT_BLEND),
    (S1::DEPTH_STENCIL, Can::DEPTH_STENCIL_ATTACHMENT),
    (S1::TYPED_UNORDERED_ACCESS_VIEW, Can::STORAGE_IMAGE),
    (S1::DISPLAY, Can::BLIT_SRC),
];

const BUFFER_NEEDS: &[(S1, Can)] =
    &[(S1::BUFFER, Can::UNIFORM_TEXEL_BUFFER), (S1::IA_VERTEX_BUFFER, Can::VERTEX_BUFFER)];

const MULTISAMPLING: S1 =
    S1::MULTISAMPLE_RENDERTARGET.union(S1::MULTISAMPLE_LOAD).union(S1::MULTISAMPLE_RESOLVE);

/// What D3D12 allows with `format`, less what this device cannot do.
fn format_support(
    format: Format,
    tiled_tier: TiledResourcesTier,
    capabilities: &Capabilities,
) -> FormatSupport {
    let allowed = FormatSupport::reference(format);
    let held = match vulkan_format(format, capabilities) {
        Some(held) => held,
        None if format == Format::Unknown => return allowed,
        None => return FormatSupport::default(),
    };
    let device = capabilities.formats.get(held.format);
    let (image, buffer) = (held.image_features(capabilities), held.buffer_features(capabilities));
    let lacking = |needs: &[(S1, Can)], features: Can| -> S1 {
        needs.iter().filter(|(_, needed)| !features.contains(*needed)).map(|row| row.0).collect()
    };

    let mut support1 = allowed.support1 - lacking(BUFFER_NEEDS, buffer);
    if !image.contains(TEXTURE_FEATURES) {
        support1 &= S1::BUFFER | S1::IA_VERTEX_BUFFER | S1::IA_INDEX_BUFFER;
        support1.set(S1::SHADER_LOAD, support1.contains(S1::BUFFER));
        return FormatSupport { support1, ..FormatSupport::default() };
    }
    support1 -= lacking(IMAGE_NEEDS, image);
    let shapes = [S1::TEXTURE1D, S1::TEXTURE2D | S1::TEXTURECUBE, S1::TEXTURE3D];
    support1 -=
        shapes.into_iter().zip(device.image_types).filter(|row| !row.1).map(|row| row.0).collect();

    let is_target = image.intersects(Can::COLOR_ATTACHMENT | Can::DEPTH_STENCIL_ATTACHMENT);
    let could_multisample = format.family_members().iter().any(|&member| {
        FormatSupport::reference(member).support1.contains(S1::MULTISAMPLE_RENDERTARGET)
    });
    let sample_counts =
        if is_target && could_multisample { device.samples.as_raw() | 1 } else { 1 };
    if sample_counts == 1 {
        support1 -= MULTISAMPLING;
    } else if format.has_stencil() && support1.contains(S1::SHADER_LOAD) {
        support1 |= S1::MULTISAMPLE_LOAD;
    }
    if format.reads_depth() {
        support1 |= S1::SHADER_SAMPLE_COMPARISON | S1::SHADER_GATHER_COMPARISON;
    }

    let mut support2 = unordered_access(format, allowed.support2 - S2::TILED, image, capabilities);
    let tiled_sample_counts = match tiled_tier {
        TiledResourcesTier::NotSupported => 0,
        _ => sample_counts & u32::from(device.sparse_2d) & format.tileable_sample_counts(),
    };
    support2.set(S2::TILED, tiled_sample_counts & 1 != 0);
    let has_feedback = capabilities.core.fragment_stores_and_atomics != vk::FALSE;
    let is_trackable = support1.contains(S1::TEXTURE2D | S1::SHADER_SAMPLE);
    support2.set(S2::SAMPLER_FEEDBACK, has_feedback && (format.is_feedback() || is_trackable));
    FormatSupport { support1, support2, sample_counts, tiled_sample_counts }
}

/// HLSL does not declare a UAV's format, so loads need Vulkan's access without one. The three
/// that D3D12 requires are the exception, since those are what compilers guess.
fn unordered_access(format: Format, allowed: S2, image: Can, capabilities: &Capabilities) -> S2 {
    if !image.contains(Can::STORAGE_IMAGE) {
        return S2::NONE;
    }
    let mut support = allowed;
    if !image.contains(Can::STORAGE_IMAGE_ATOMIC) {
        support &= S2::UAV_TYPED_LOAD | S2::UAV_TYPED_STORE;
    }
    let is_listed = image.contains(Can::STORAGE_READ_WITHOUT_FORMAT)
        || !capabilities.features.contains(Features::FORMAT_FEATURES_2);
    let loads = matches!(format, Format::R32Float | Format::R32Uint | Format::R32Sint)
        || is_listed && has_formatless_loads(capabilities);
    if loads { support } else { support - S2::UAV_TYPED_LOAD }
}
