//! What a device can do with a format.

use super::{ComponentType, Format, FormatKind};

d3d12_flags! {
    /// The resources and pipeline stages in which a format works.
    #[doc(alias = "D3D12_FORMAT_SUPPORT1")]
    pub struct FormatSupport1, prefix "D3D12_FORMAT_SUPPORT1_", empty NONE {
        /// Typed buffer views.
        const BUFFER = 0x1;
        /// Vertex attributes.
        const IA_VERTEX_BUFFER = 0x2;
        /// Indices.
        const IA_INDEX_BUFFER = 0x4;
        /// Stream output.
        const SO_BUFFER = 0x8;
        /// 1D textures.
        const TEXTURE1D = 0x10;
        /// 2D textures.
        const TEXTURE2D = 0x20;
        /// 3D textures.
        const TEXTURE3D = 0x40;
        /// Cube maps.
        const TEXTURECUBE = 0x80;
        /// HLSL's `Load`.
        const SHADER_LOAD = 0x100;
        /// HLSL's `Sample`, with any filter.
        const SHADER_SAMPLE = 0x200;
        /// HLSL's `SampleCmp`.
        const SHADER_SAMPLE_COMPARISON = 0x400;
        /// Reserved by D3D12.
        const SHADER_SAMPLE_MONO_TEXT = 0x800;
        /// More than one mip.
        const MIP = 0x1000;
        /// Render targets.
        const RENDER_TARGET = 0x4000;
        /// Blending.
        const BLENDABLE = 0x8000;
        /// Depth-stencil targets.
        const DEPTH_STENCIL = 0x1_0000;
        /// Multisample resolves.
        const MULTISAMPLE_RESOLVE = 0x4_0000;
        /// Scan-out.
        const DISPLAY = 0x8_0000;
        /// Views in another format of the family.
        const CAST_WITHIN_BIT_LAYOUT = 0x10_0000;
        /// Multisampled targets.
        const MULTISAMPLE_RENDERTARGET = 0x20_0000;
        /// HLSL's `Load` of one sample.
        const MULTISAMPLE_LOAD = 0x40_0000;
        /// HLSL's `Gather`.
        const SHADER_GATHER = 0x80_0000;
        /// Views of a back buffer in another format.
        const BACK_BUFFER_CAST = 0x100_0000;
        /// Typed unordered access views.
        const TYPED_UNORDERED_ACCESS_VIEW = 0x200_0000;
        /// HLSL's `GatherCmp`.
        const SHADER_GATHER_COMPARISON = 0x400_0000;
        /// Video decoder output.
        const DECODER_OUTPUT = 0x800_0000;
        /// Video processor output.
        const VIDEO_PROCESSOR_OUTPUT = 0x1000_0000;
        /// Video processor input.
        const VIDEO_PROCESSOR_INPUT = 0x2000_0000;
        /// Video encoder input.
        const VIDEO_ENCODER = 0x4000_0000;
    }
}

d3d12_flags! {
    /// The unordered accesses and further features with which a format works.
    #[doc(alias = "D3D12_FORMAT_SUPPORT2")]
    pub struct FormatSupport2, prefix "D3D12_FORMAT_SUPPORT2_", empty NONE {
        /// Atomic addition.
        const UAV_ATOMIC_ADD = 0x1;
        /// Atomic and, or and xor.
        const UAV_ATOMIC_BITWISE_OPS = 0x2;
        /// Atomic comparison with a store or an exchange.
        const UAV_ATOMIC_COMPARE_STORE_OR_COMPARE_EXCHANGE = 0x4;
        /// Atomic exchange.
        const UAV_ATOMIC_EXCHANGE = 0x8;
        /// Atomic signed minimum and maximum.
        const UAV_ATOMIC_SIGNED_MIN_OR_MAX = 0x10;
        /// Atomic unsigned minimum and maximum.
        const UAV_ATOMIC_UNSIGNED_MIN_OR_MAX = 0x20;
        /// Loads through a typed unordered access view.
        const UAV_TYPED_LOAD = 0x40;
        /// Stores through a typed unordered access view.
        const UAV_TYPED_STORE = 0x80;
        /// Logic operations in the output merger.
        const OUTPUT_MERGER_LOGIC_OP = 0x100;
        /// Reserved textures.
        const TILED = 0x200;
        /// Multi-plane overlays.
        const MULTIPLANE_OVERLAY = 0x4000;
        /// Textures whose sampling is recorded in a feedback map.
        const SAMPLER_FEEDBACK = 0x8000;
    }
}

/// What a device can do with one format. The default is nothing.
#[doc(alias = "D3D12_FEATURE_DATA_FORMAT_SUPPORT")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FormatSupport {
    /// Resources and pipeline stages.
    pub support1: FormatSupport1,
    /// Unordered accesses and further features.
    pub support2: FormatSupport2,
    /// The sample counts of a 2D target, ORed together: `1 | 4` means one or four.
    pub sample_counts: u32,
    /// Those of them that a reserved texture can have.
    pub tiled_sample_counts: u32,
}

impl FormatSupport {
    /// The number of quality levels at `count` samples; 0 if that count is unsupported.
    #[doc(alias = "D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS")]
    #[inline]
    pub const fn quality_levels(&self, count: u32) -> u32 {
        (count.is_power_of_two() && self.sample_counts & count != 0) as u32
    }

    /// The ordinary uses of `format`: those that D3D12 hardware commonly has.
    pub fn reference(format: Format) -> Self {
        let support1 = reference_resources(format) | reference_views(format);
        let stores = support1.contains(FormatSupport1::TYPED_UNORDERED_ACCESS_VIEW);
        let mut support2 = FormatSupport2::NONE;
        support2.set(FormatSupport2::UAV_TYPED_LOAD | FormatSupport2::UAV_TYPED_STORE, stores);
        support2.set(FormatSupport2::TILED, format.is_tileable());
        support2.set(ATOMICS, matches!(format, Format::R32Uint | Format::R32Sint));

        let sample_counts = if support1.contains(FormatSupport1::MULTISAMPLE_RENDERTARGET) {
            1 | 2 | 4 | 8 | 16
        } else {
            support1.contains(FormatSupport1::TEXTURE2D).into()
        };
        let tiled_sample_counts = sample_counts & format.tileable_sample_counts();
        Self { support1, support2, sample_counts, tiled_sample_counts }
    }
}

const ATOMICS: FormatSupport2 = FormatSupport2::UAV_ATOMIC_ADD
    .union(FormatSupport2::UAV_ATOMIC_BITWISE_OPS)
    .union(FormatSupport2::UAV_ATOMIC_COMPARE_STORE_OR_COMPARE_EXCHANGE)
    .union(FormatSupport2::UAV_ATOMIC_EXCHANGE)
    .union(FormatSupport2::UAV_ATOMIC_SIGNED_MIN_OR_MAX)
    .union(FormatSupport2::UAV_ATOMIC_UNSIGNED_MIN_OR_MAX);

/// The resources that can have `format`.
fn reference_resources(format: Format) -> FormatSupport1 {
    use FormatSupport1 as S;
    let flat = S::TEXTURE2D | S::TEXTURECUBE | S::MIP;
    let mut support = match format.kind() {
        FormatKind::Unknown => S::BUFFER,
        FormatKind::Color => flat | S::TEXTURE1D | S::TEXTURE3D,
        FormatKind::Depth | FormatKind::DepthStencil => flat | S::TEXTURE1D,
        FormatKind::BlockCompressed => flat | S::TEXTURE3D,
        FormatKind::Packed | FormatKind::Feedback => S::TEXTURE2D | S::MIP,
        FormatKind::Video | FormatKind::VideoPlanar | FormatKind::VideoOpaque => S::TEXTURE2D,
    };
    support.set(S::CAST_WITHIN_BIT_LAYOUT, format.typeless_family().is_some());
    support.set(S::DISPLAY, format.is_displayable());
    support.set(S::IA_INDEX_BUFFER, matches!(format, Format::R16Uint | Format::R32Uint));
    support
}

/// What views of `format` can do.
fn reference_views(format: Format) -> FormatSupport1 {
    use FormatSupport1 as S;
    let component = format.component_type();
    if format.is_depth() {
        return S::DEPTH_STENCIL | S::MULTISAMPLE_RENDERTARGET;
    }
    if component == ComponentType::Typeless || format == Format::R10G10B10XrBiasA2Unorm {
        return S::NONE;
    }
    let color = format.kind() == FormatKind::Color && format != Format::R9G9B9E5SharedExp;
    let target = color && format.block_bytes().is_power_of_two();
    // Planar video is written one plane at a time, and has one sample.
    let written = target || matches!(format, Format::Nv12 | Format::P010 | Format::P016);
    let linear = component != ComponentType::Srgb;
    let filtered = !component.is_integer();

    let mut support = S::SHADER_LOAD;
    support.set(S::SHADER_SAMPLE | S::SHADER_GATHER, filtered);
    support.set(S::BUFFER | S::IA_VERTEX_BUFFER, color && linear);
    support.set(S::RENDER_TARGET, written);
    support.set(S::BLENDABLE, written && filtered);
    support.set(S::TYPED_UNORDERED_ACCESS_VIEW, written && linear);
    support.set(S::MULTISAMPLE_RENDERTARGET | S::MULTISAMPLE_LOAD, target);
    support.set(S::MULTISAMPLE_RESOLVE, target && filtered);
    support
}
