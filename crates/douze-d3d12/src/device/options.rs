//! The features that a device has or lacks. A field that is left out is false, or tier 0.

use douze::{DescriptorHeapDesc, Features, Format, FormatSupport2};

use super::Device;
use super::features::Question;
use crate::error::Result;
use crate::sys::*;

/// The formats that `TypedUAVLoadAdditionalFormats` promises, all or none.
const ADDITIONAL_UAV_FORMATS: &[Format] = {
    use Format::*;
    &[
        R32G32B32A32Float,
        R32G32B32A32Uint,
        R32G32B32A32Sint,
        R16G16B16A16Float,
        R16G16B16A16Uint,
        R16G16B16A16Sint,
        R8G8B8A8Unorm,
        R8G8B8A8Uint,
        R8G8B8A8Sint,
        R16Float,
        R16Uint,
        R16Sint,
        R8Unorm,
        R8Uint,
        R8Sint,
    ]
};

impl Device {
    pub(super) fn options(&self, feature: u32, question: Question<'_>) -> Result<HRESULT> {
        let (profile, capabilities) = (self.douze().profile(), self.douze().capabilities());
        let (core, [fewest_lanes, most_lanes]) =
            (&capabilities.core, capabilities.later_limits.wave_sizes);
        let has = |features| capabilities.features.contains(features);
        let loads = |&format: &Format| {
            profile.formats[format].support2.contains(FormatSupport2::UAV_TYPED_LOAD)
        };

        /// Each row is a question, its struct and the fields that are not zero.
        macro_rules! answers {
            ($($feature:ident => $type:ident { $($field:ident: $value:expr),* $(,)? })+) => {
                match feature {
                    $($feature => {
                        #[allow(unused_mut, reason = "some answers are all zeros")]
                        let mut answer = $type::default();
                        $(answer.$field = $value as _;)*
                        return question.answer(answer);
                    })+
                    _ => {}
                }
            };
        }

        answers! {
            D3D12_FEATURE_D3D12_OPTIONS => D3D12_FEATURE_DATA_D3D12_OPTIONS {
                DoublePrecisionFloatShaderOps: core.shader_float64,
                OutputMergerLogicOp: core.logic_op,
                TiledResourcesTier: profile.tiled_tier,
                ResourceBindingTier: profile.binding_tier,
                PSSpecifiedStencilRefSupported: has(Features::STENCIL_EXPORT),
                TypedUAVLoadAdditionalFormats: ADDITIONAL_UAV_FORMATS.iter().all(loads),
                ROVsSupported: profile.rovs,
                ConservativeRasterizationTier: profile.conservative_rasterization,
                MaxGPUVirtualAddressBitsPerResource: profile.address_bits_per_resource,
                StandardSwizzle64KBSupported: profile.standard_swizzle,
                CrossAdapterRowMajorTextureSupported: profile.cross_adapter_row_major_textures,
                VPAndRTArrayIndexFromAnyShaderFeedingRasterizerSupportedWithoutGSEmulation:
                    has(Features::LAYER_FROM_VERTEX_SHADER),
                ResourceHeapTier: profile.heap_tier,
            }
            D3D12_FEATURE_D3D12_OPTIONS1 => D3D12_FEATURE_DATA_D3D12_OPTIONS1 {
                WaveOps: profile.wave_ops,
                WaveLaneCountMin: fewest_lanes,
                WaveLaneCountMax: most_lanes,
                // Vulkan does not say; one wave is certain.
                TotalLaneCount: most_lanes,
                ExpandedComputeResourceStates: true,
                Int64ShaderOps: core.shader_int64,
            }
            D3D12_FEATURE_D3D12_OPTIONS2 => D3D12_FEATURE_DATA_D3D12_OPTIONS2 {
                DepthBoundsTestSupported: core.depth_bounds,
                ProgrammableSamplePositionsTier: profile.programmable_sample_positions,
            }
            D3D12_FEATURE_D3D12_OPTIONS3 => D3D12_FEATURE_DATA_D3D12_OPTIONS3 {
                CopyQueueTimestampQueriesSupported:
                    self.douze().has_timestamps(douze::CommandListType::Copy),
                CastingFullyTypedFormatSupported: true,
                WriteBufferImmediateSupportFlags: D3D12_COMMAND_LIST_SUPPORT_FLAG_DIRECT
                    | D3D12_COMMAND_LIST_SUPPORT_FLAG_COMPUTE
                    | D3D12_COMMAND_LIST_SUPPORT_FLAG_COPY,
            }
            D3D12_FEATURE_D3D12_OPTIONS4 => D3D12_FEATURE_DATA_D3D12_OPTIONS4 {
                MSAA64KBAlignedTextureSupported: profile.msaa_64kb_alignment,
                Native16BitShaderOpsSupported: profile.native_16bit_ops,
            }
            D3D12_FEATURE_D3D12_OPTIONS5 => D3D12_FEATURE_DATA_D3D12_OPTIONS5 {
                SRVOnlyTiledResourceTier3: profile.tiled_tier >= douze::TiledResourcesTier::Tier3,
                RaytracingTier: profile.raytracing_tier,
            }
            D3D12_FEATURE_D3D12_OPTIONS6 => D3D12_FEATURE_DATA_D3D12_OPTIONS6 {
                AdditionalShadingRatesSupported: profile.shading_rates.additional_rates,
                PerPrimitiveShadingRateSupportedWithViewportIndexing:
                    profile.shading_rates.with_viewport_indexing,
                VariableShadingRateTier: profile.shading_rates.tier,
                ShadingRateImageTileSize: profile.shading_rates.tile_size,
            }
            D3D12_FEATURE_D3D12_OPTIONS7 => D3D12_FEATURE_DATA_D3D12_OPTIONS7 {
                MeshShaderTier: profile.mesh_shader_tier,
                SamplerFeedbackTier: profile.sampler_feedback_tier,
            }
            D3D12_FEATURE_D3D12_OPTIONS8 => D3D12_FEATURE_DATA_D3D12_OPTIONS8 {
                UnalignedBlockTexturesSupported: profile.unaligned_block_textures,
            }
            D3D12_FEATURE_D3D12_OPTIONS9 => D3D12_FEATURE_DATA_D3D12_OPTIONS9 {
                AtomicInt64OnGroupSharedSupported: has(Features::INT64_SHARED_ATOMICS),
            }
            D3D12_FEATURE_D3D12_OPTIONS10 => D3D12_FEATURE_DATA_D3D12_OPTIONS10 {
                VariableRateShadingSumCombinerSupported: profile.shading_rates.sum_combiner,
                MeshShaderPerPrimitiveShadingRateSupported: profile.shading_rates.from_mesh_shaders,
            }
            D3D12_FEATURE_D3D12_OPTIONS11 => D3D12_FEATURE_DATA_D3D12_OPTIONS11 {
                AtomicInt64OnDescriptorHeapResourceSupported: has(Features::INT64_ATOMICS),
            }
            D3D12_FEATURE_D3D12_OPTIONS12 => D3D12_FEATURE_DATA_D3D12_OPTIONS12 {
                MSPrimitivesPipelineStatisticIncludesCulledPrimitives: D3D12_TRI_STATE_UNKNOWN,
                EnhancedBarriersSupported: true,
                RelaxedFormatCastingSupported: true,
            }
            D3D12_FEATURE_D3D12_OPTIONS13 => D3D12_FEATURE_DATA_D3D12_OPTIONS13 {
                UnrestrictedBufferTextureCopyPitchSupported: profile.unrestricted_copy_pitch,
                AlphaBlendFactorSupported: true,
            }
            D3D12_FEATURE_D3D12_OPTIONS14 => D3D12_FEATURE_DATA_D3D12_OPTIONS14 {
                IndependentFrontAndBackStencilRefMaskSupported: true,
            }
            D3D12_FEATURE_D3D12_OPTIONS15 => D3D12_FEATURE_DATA_D3D12_OPTIONS15 {
                TriangleFanSupported: true,
                DynamicIndexBufferStripCutSupported: true,
            }
            D3D12_FEATURE_D3D12_OPTIONS16 => D3D12_FEATURE_DATA_D3D12_OPTIONS16 {
                DynamicDepthBiasSupported: true,
                GPUUploadHeapSupported: profile.gpu_upload,
            }
            D3D12_FEATURE_D3D12_OPTIONS17 => D3D12_FEATURE_DATA_D3D12_OPTIONS17 {}
            D3D12_FEATURE_D3D12_OPTIONS18 => D3D12_FEATURE_DATA_D3D12_OPTIONS18 {
                RenderPassesValid: true,
            }
            D3D12_FEATURE_D3D12_OPTIONS19 => D3D12_FEATURE_DATA_D3D12_OPTIONS19 {
                SupportedSampleCountsWithNoOutputs: 1,
                RasterizerDesc2Supported: true,
                NarrowQuadrilateralLinesSupported: has(Features::RECTANGULAR_LINES),
                AnisoFilterWithPointMipSupported: true,
                MaxSamplerDescriptorHeapSize: DescriptorHeapDesc::MAX_VISIBLE_SAMPLERS,
                MaxSamplerDescriptorHeapSizeWithStaticSamplers:
                    DescriptorHeapDesc::MAX_VISIBLE_SAMPLERS,
                MaxViewDescriptorHeapSize: DescriptorHeapDesc::MAX_VISIBLE_VIEWS,
            }
            D3D12_FEATURE_D3D12_OPTIONS20 => D3D12_FEATURE_DATA_D3D12_OPTIONS20 {}
            D3D12_FEATURE_D3D12_OPTIONS21 => D3D12_FEATURE_DATA_D3D12_OPTIONS21 {
                ExecuteIndirectTier: match self.douze().profile().binding_tier {
                    douze::ResourceBindingTier::Tier1 => D3D12_EXECUTE_INDIRECT_TIER_1_0,
                    _ => D3D12_EXECUTE_INDIRECT_TIER_1_1,
                },
            }
            D3D12_FEATURE_D3D12_OPTIONS22 => D3D12_FEATURE_DATA_D3D12_OPTIONS22 {
                Max1DDispatchSize: u16::MAX,
            }
            D3D12_FEATURE_PREDICATION => D3D12_FEATURE_DATA_PREDICATION { Supported: true }
            D3D12_FEATURE_HARDWARE_COPY => D3D12_FEATURE_DATA_HARDWARE_COPY { Supported: true }
            D3D12_FEATURE_APPLICATION_SPECIFIC_DRIVER_STATE
                => D3D12_FEATURE_DATA_APPLICATION_SPECIFIC_DRIVER_STATE {}
            D3D12_FEATURE_BYTECODE_BYPASS_HASH_SUPPORTED
                => D3D12_FEATURE_DATA_BYTECODE_BYPASS_HASH_SUPPORTED {}
            D3D12_FEATURE_D3D12_TIGHT_ALIGNMENT => D3D12_FEATURE_DATA_TIGHT_ALIGNMENT {
                SupportTier: profile.tight_alignment,
            }
            D3D12_FEATURE_GPU_VIRTUAL_ADDRESS_SUPPORT
                => D3D12_FEATURE_DATA_GPU_VIRTUAL_ADDRESS_SUPPORT {
                MaxGPUVirtualAddressBitsPerResource: profile.address_bits_per_resource,
                MaxGPUVirtualAddressBitsPerProcess: profile.address_bits_per_process,
            }
            D3D12_FEATURE_SHADER_CACHE => D3D12_FEATURE_DATA_SHADER_CACHE {
                SupportFlags:
                    D3D12_SHADER_CACHE_SUPPORT_SINGLE_PSO | D3D12_SHADER_CACHE_SUPPORT_LIBRARY,
            }
            D3D12_FEATURE_EXISTING_HEAPS => D3D12_FEATURE_DATA_EXISTING_HEAPS {}
            D3D12_FEATURE_CROSS_NODE => D3D12_FEATURE_DATA_CROSS_NODE {}
            D3D12_FEATURE_DISPLAYABLE => D3D12_FEATURE_DATA_DISPLAYABLE {}
        }
        // That includes a question about a meta command, since there are none.
        Ok(E_INVALIDARG)
    }
}
