//! What a D3D12 device supports, as plain data that the rules take as input.

use crate::{
    Format, FormatSupport, RaytracingTier, ResourceDimension, ShadingRateSupport,
    VariableShadingRateTier,
};

d3d12_enum! {
    /// A generation of hardware, which sets the size limits of textures.
    #[doc(alias = "D3D_FEATURE_LEVEL")]
    #[non_exhaustive]
    pub enum FeatureLevel, prefix "D3D_FEATURE_LEVEL_" {
        Level9_1 = 0x9100 => "9_1",
        Level9_2 = 0x9200 => "9_2",
        Level9_3 = 0x9300 => "9_3",
        Level10_0 = 0xa000 => "10_0",
        Level10_1 = 0xa100 => "10_1",
        Level11_0 = 0xb000 => "11_0",
        Level11_1 = 0xb100 => "11_1",
        Level12_0 = 0xc000 => "12_0",
        Level12_1 = 0xc100 => "12_1",
        Level12_2 = 0xc200 => "12_2",
    }
}

d3d12_enum! {
    /// A version of what shaders can do.
    #[doc(alias = "D3D_SHADER_MODEL")]
    #[non_exhaustive]
    pub enum ShaderModel, prefix "D3D_SHADER_MODEL_" {
        Model5_1 = 0x51 => "5_1",
        Model6_0 = 0x60 => "6_0",
        Model6_1 = 0x61 => "6_1",
        Model6_2 = 0x62 => "6_2",
        Model6_3 = 0x63 => "6_3",
        Model6_4 = 0x64 => "6_4",
        Model6_5 = 0x65 => "6_5",
        Model6_6 = 0x66 => "6_6",
    }
}

d3d12_enum! {
    /// What reserved resources can do (TILE-2).
    #[doc(alias = "D3D12_TILED_RESOURCES_TIER")]
    #[non_exhaustive]
    pub enum TiledResourcesTier, prefix "D3D12_TILED_RESOURCES_TIER_" {
        /// There are none.
        NotSupported = 0 => "NOT_SUPPORTED",
        /// Buffers and 2D textures.
        Tier1 = 1 => "1",
        /// Unmapped tiles read as zero and drop writes.
        Tier2 = 2 => "2",
        /// 3D textures too.
        Tier3 = 3 => "3",
        /// Arrays may have packed mips.
        Tier4 = 4 => "4",
    }
}

d3d12_enum! {
    /// Whether a heap can mix categories of resource (HEAP-4).
    #[doc(alias = "D3D12_RESOURCE_HEAP_TIER")]
    #[non_exhaustive]
    pub enum ResourceHeapTier, prefix "D3D12_RESOURCE_HEAP_TIER_" {
        /// A heap holds one category.
        Tier1 = 1 => "1",
        /// A heap may hold all three.
        Tier2 = 2 => "2",
    }
}

d3d12_enum! {
    /// How many descriptors a shader can reach.
    #[doc(alias = "D3D12_RESOURCE_BINDING_TIER")]
    #[non_exhaustive]
    pub enum ResourceBindingTier, prefix "D3D12_RESOURCE_BINDING_TIER_" {
        /// Only arrays that have a length.
        Tier1 = 1 => "1",
        /// Also unbounded ranges and directly indexed heaps, of anything but constant buffers.
        Tier2 = 2 => "2",
        /// Those of constant buffers too.
        Tier3 = 3 => "3",
    }
}

d3d12_enum! {
    /// What sampler feedback can do (FB-2).
    #[doc(alias = "D3D12_SAMPLER_FEEDBACK_TIER")]
    #[non_exhaustive]
    pub enum SamplerFeedbackTier, prefix "D3D12_SAMPLER_FEEDBACK_TIER_" {
        /// There is none.
        NotSupported = 0 => "NOT_SUPPORTED",
        /// Wrap and clamp addressing, through views of the whole resource.
        Tier0_9 = 90 => "0_9",
        /// Any addressing and any view.
        Tier1_0 = 100 => "1_0",
    }
}

d3d12_enum! {
    /// Whether there are mesh and amplification shaders.
    #[doc(alias = "D3D12_MESH_SHADER_TIER")]
    #[non_exhaustive]
    pub enum MeshShaderTier, prefix "D3D12_MESH_SHADER_TIER_" {
        /// There are none.
        NotSupported = 0 => "NOT_SUPPORTED",
        /// There are both.
        Tier1 = 10 => "1",
    }
}

/// The largest texture of one dimension. Both limits are inclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TextureLimits {
    /// Texels along each axis.
    pub size: u32,
    /// Array slices, or the depth of a 3D texture.
    pub depth_or_array_size: u32,
}

impl FeatureLevel {
    /// The largest texture of `dimension` at this level (DESC-14 to DESC-16).
    #[inline]
    pub const fn texture_limits(self, dimension: ResourceDimension) -> TextureLimits {
        let (size, depth_or_array_size) = match dimension {
            ResourceDimension::Texture3d => (2048, 2048),
            _ if (self as u32) < Self::Level11_0 as u32 => (8192, 512),
            _ => (16384, 2048),
        };
        TextureLimits { size, depth_or_array_size }
    }
}

/// Everything about a device that decides whether a description is valid.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile {
    /// The highest feature level.
    pub feature_level: FeatureLevel,
    /// `HighestShaderModel`.
    pub shader_model: ShaderModel,
    /// `WaveOps`.
    pub wave_ops: bool,
    /// `Native16BitShaderOpsSupported`.
    pub native_16bit_ops: bool,
    /// `ROVsSupported`: pixel shaders can use rasteriser-ordered views.
    pub rovs: bool,
    /// `TiledResourcesTier`.
    pub tiled_tier: TiledResourcesTier,
    /// `ResourceHeapTier`.
    pub heap_tier: ResourceHeapTier,
    /// Whether shaders can be bindless.
    pub binding_tier: ResourceBindingTier,
    /// `SamplerFeedbackTier`.
    pub sampler_feedback_tier: SamplerFeedbackTier,
    /// `MeshShaderTier`.
    pub mesh_shader_tier: MeshShaderTier,
    /// `VariableShadingRateTier`, and the options that go with it.
    pub shading_rates: ShadingRateSupport,
    /// `RaytracingTier`.
    pub raytracing_tier: RaytracingTier,
    /// `UMA`: the GPU has no memory of its own.
    pub uma: bool,
    /// `CacheCoherentUMA`: and it shares the CPU's caches.
    pub cache_coherent_uma: bool,
    /// `GPUUploadHeapSupported`.
    pub gpu_upload: bool,
    /// Tight alignment tier 1.
    pub tight_alignment: bool,
    /// `StandardSwizzle64KBSupported`.
    pub standard_swizzle: bool,
    /// `UnalignedBlockTexturesSupported`.
    pub unaligned_block_textures: bool,
    /// `MSAA64KBAlignedTextureSupported`: a multisampled texture of any size may ask for 64 KiB.
    pub msaa_64kb_alignment: bool,
    /// `CrossAdapterRowMajorTextureSupported`.
    pub cross_adapter_row_major_textures: bool,
    /// `UnrestrictedBufferTextureCopyPitchSupported`.
    pub unrestricted_copy_pitch: bool,
    /// `ConservativeRasterizationTier` 1.
    pub conservative_rasterization: bool,
    /// `ProgrammableSamplePositionsTier` 1: one pattern for every pixel of a multisampled target.
    pub programmable_sample_positions: bool,
    /// `MaxGPUVirtualAddressBitsPerResource`, which bounds reserved buffers.
    pub address_bits_per_resource: u32,
    /// `MaxGPUVirtualAddressBitsPerProcess`, which bounds heaps and other buffers.
    pub address_bits_per_process: u32,
    /// What each format can do.
    pub formats: FormatSupportTable,
}

impl Profile {
    /// A discrete GPU with heap tier 2, the ordinary uses of each format, and only those optional
    /// features that `feature_level` implies.
    pub fn reference(feature_level: FeatureLevel) -> Self {
        let (tiled_tier, sampler_feedback_tier) = match feature_level {
            FeatureLevel::Level12_2 => (TiledResourcesTier::Tier3, SamplerFeedbackTier::Tier0_9),
            FeatureLevel::Level12_0 | FeatureLevel::Level12_1 => {
                (TiledResourcesTier::Tier2, SamplerFeedbackTier::NotSupported)
            }
            _ => (TiledResourcesTier::NotSupported, SamplerFeedbackTier::NotSupported),
        };
        Self {
            feature_level,
            shader_model: match feature_level {
                FeatureLevel::Level12_2 => ShaderModel::Model6_5,
                _ => ShaderModel::Model5_1,
            },
            wave_ops: feature_level >= FeatureLevel::Level12_2,
            native_16bit_ops: false,
            rovs: feature_level >= FeatureLevel::Level12_1,
            tiled_tier,
            heap_tier: ResourceHeapTier::Tier2,
            binding_tier: match feature_level {
                FeatureLevel::Level12_2 => ResourceBindingTier::Tier3,
                FeatureLevel::Level12_0 | FeatureLevel::Level12_1 => ResourceBindingTier::Tier2,
                _ => ResourceBindingTier::Tier1,
            },
            sampler_feedback_tier,
            mesh_shader_tier: match feature_level {
                FeatureLevel::Level12_2 => MeshShaderTier::Tier1,
                _ => MeshShaderTier::NotSupported,
            },
            shading_rates: match feature_level {
                FeatureLevel::Level12_2 => ShadingRateSupport {
                    tier: VariableShadingRateTier::Tier2,
                    tile_size: 16,
                    ..Default::default()
                },
                _ => ShadingRateSupport::default(),
            },
            raytracing_tier: match feature_level {
                FeatureLevel::Level12_2 => RaytracingTier::Tier1_1,
                _ => RaytracingTier::NotSupported,
            },
            uma: false,
            cache_coherent_uma: false,
            gpu_upload: false,
            tight_alignment: false,
            standard_swizzle: false,
            unaligned_block_textures: false,
            msaa_64kb_alignment: false,
            cross_adapter_row_major_textures: false,
            unrestricted_copy_pitch: false,
            conservative_rasterization: feature_level >= FeatureLevel::Level12_1,
            programmable_sample_positions: false,
            address_bits_per_resource: 40,
            address_bits_per_process: 40,
            formats: FormatSupportTable::from_fn(FormatSupport::reference),
        }
    }

    /// The largest heap, committed buffer or placed buffer, in bytes (DESC-5).
    #[inline]
    pub fn max_buffer_size(&self) -> u64 {
        1 << self.address_bits_per_process.min(u64::BITS - 1)
    }

    /// The largest reserved buffer, in bytes (DESC-5).
    pub fn max_reserved_buffer_size(&self) -> u64 {
        1 << self.address_bits_per_resource.min(u64::BITS - 1)
    }
}

/// The [`FormatSupport`] of every format, indexed by [`Format`].
#[derive(Clone, PartialEq, Eq)]
pub struct FormatSupportTable([FormatSupport; Format::VALUE_COUNT]);

impl FormatSupportTable {
    /// Asks `support` about each format.
    pub fn from_fn(mut support: impl FnMut(Format) -> FormatSupport) -> Self {
        let format = |value| Format::from_raw(value as u32);
        Self(std::array::from_fn(|value| format(value).map(&mut support).unwrap_or_default()))
    }
}

impl std::ops::Index<Format> for FormatSupportTable {
    type Output = FormatSupport;

    #[inline]
    fn index(&self, format: Format) -> &FormatSupport {
        &self.0[format as usize]
    }
}

impl std::ops::IndexMut<Format> for FormatSupportTable {
    fn index_mut(&mut self, format: Format) -> &mut FormatSupport {
        &mut self.0[format as usize]
    }
}

impl std::fmt::Debug for FormatSupportTable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(Format::ALL.iter().map(|&format| (format, self[format]))).finish()
    }
}
