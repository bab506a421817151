//! Descriptions of samplers.

use super::{DescriptorRangeType, Register, ShaderVisibility};

d3d12_enum! {
    /// How texels are chosen and combined.
    #[doc(alias = "D3D12_FILTER")]
    pub enum Filter, prefix "D3D12_FILTER_" {
        MinMagMipPoint = 0x0 => "MIN_MAG_MIP_POINT",
        MinMagPointMipLinear = 0x1 => "MIN_MAG_POINT_MIP_LINEAR",
        MinPointMagLinearMipPoint = 0x4 => "MIN_POINT_MAG_LINEAR_MIP_POINT",
        MinPointMagMipLinear = 0x5 => "MIN_POINT_MAG_MIP_LINEAR",
        MinLinearMagMipPoint = 0x10 => "MIN_LINEAR_MAG_MIP_POINT",
        MinLinearMagPointMipLinear = 0x11 => "MIN_LINEAR_MAG_POINT_MIP_LINEAR",
        MinMagLinearMipPoint = 0x14 => "MIN_MAG_LINEAR_MIP_POINT",
        MinMagMipLinear = 0x15 => "MIN_MAG_MIP_LINEAR",
        MinMagAnisotropicMipPoint = 0x54 => "MIN_MAG_ANISOTROPIC_MIP_POINT",
        Anisotropic = 0x55 => "ANISOTROPIC",
        ComparisonMinMagMipPoint = 0x80 => "COMPARISON_MIN_MAG_MIP_POINT",
        ComparisonMinMagPointMipLinear = 0x81 => "COMPARISON_MIN_MAG_POINT_MIP_LINEAR",
        ComparisonMinPointMagLinearMipPoint = 0x84 => "COMPARISON_MIN_POINT_MAG_LINEAR_MIP_POINT",
        ComparisonMinPointMagMipLinear = 0x85 => "COMPARISON_MIN_POINT_MAG_MIP_LINEAR",
        ComparisonMinLinearMagMipPoint = 0x90 => "COMPARISON_MIN_LINEAR_MAG_MIP_POINT",
        ComparisonMinLinearMagPointMipLinear = 0x91 => "COMPARISON_MIN_LINEAR_MAG_POINT_MIP_LINEAR",
        ComparisonMinMagLinearMipPoint = 0x94 => "COMPARISON_MIN_MAG_LINEAR_MIP_POINT",
        ComparisonMinMagMipLinear = 0x95 => "COMPARISON_MIN_MAG_MIP_LINEAR",
        ComparisonMinMagAnisotropicMipPoint = 0xd4 => "COMPARISON_MIN_MAG_ANISOTROPIC_MIP_POINT",
        ComparisonAnisotropic = 0xd5 => "COMPARISON_ANISOTROPIC",
        MinimumMinMagMipPoint = 0x100 => "MINIMUM_MIN_MAG_MIP_POINT",
        MinimumMinMagPointMipLinear = 0x101 => "MINIMUM_MIN_MAG_POINT_MIP_LINEAR",
        MinimumMinPointMagLinearMipPoint = 0x104 => "MINIMUM_MIN_POINT_MAG_LINEAR_MIP_POINT",
        MinimumMinPointMagMipLinear = 0x105 => "MINIMUM_MIN_POINT_MAG_MIP_LINEAR",
        MinimumMinLinearMagMipPoint = 0x110 => "MINIMUM_MIN_LINEAR_MAG_MIP_POINT",
        MinimumMinLinearMagPointMipLinear = 0x111 => "MINIMUM_MIN_LINEAR_MAG_POINT_MIP_LINEAR",
        MinimumMinMagLinearMipPoint = 0x114 => "MINIMUM_MIN_MAG_LINEAR_MIP_POINT",
        MinimumMinMagMipLinear = 0x115 => "MINIMUM_MIN_MAG_MIP_LINEAR",
        MinimumMinMagAnisotropicMipPoint = 0x154 => "MINIMUM_MIN_MAG_ANISOTROPIC_MIP_POINT",
        MinimumAnisotropic = 0x155 => "MINIMUM_ANISOTROPIC",
        MaximumMinMagMipPoint = 0x180 => "MAXIMUM_MIN_MAG_MIP_POINT",
        MaximumMinMagPointMipLinear = 0x181 => "MAXIMUM_MIN_MAG_POINT_MIP_LINEAR",
        MaximumMinPointMagLinearMipPoint = 0x184 => "MAXIMUM_MIN_POINT_MAG_LINEAR_MIP_POINT",
        MaximumMinPointMagMipLinear = 0x185 => "MAXIMUM_MIN_POINT_MAG_MIP_LINEAR",
        MaximumMinLinearMagMipPoint = 0x190 => "MAXIMUM_MIN_LINEAR_MAG_MIP_POINT",
        MaximumMinLinearMagPointMipLinear = 0x191 => "MAXIMUM_MIN_LINEAR_MAG_POINT_MIP_LINEAR",
        MaximumMinMagLinearMipPoint = 0x194 => "MAXIMUM_MIN_MAG_LINEAR_MIP_POINT",
        MaximumMinMagMipLinear = 0x195 => "MAXIMUM_MIN_MAG_MIP_LINEAR",
        MaximumMinMagAnisotropicMipPoint = 0x1d4 => "MAXIMUM_MIN_MAG_ANISOTROPIC_MIP_POINT",
        MaximumAnisotropic = 0x1d5 => "MAXIMUM_ANISOTROPIC",
    }
}

d3d12_enum! {
    /// What a filter does with the texels that it has chosen.
    #[doc(alias = "D3D12_FILTER_REDUCTION_TYPE")]
    pub enum FilterReduction, prefix "D3D12_FILTER_REDUCTION_TYPE_" {
        Standard = 0 => "STANDARD",
        Comparison = 1 => "COMPARISON",
        Minimum = 2 => "MINIMUM",
        Maximum = 3 => "MAXIMUM",
    }
}

impl Filter {
    /// Whether minification interpolates.
    pub const fn min_is_linear(self) -> bool {
        self as u32 & 0x10 != 0
    }

    /// Whether magnification interpolates.
    pub const fn mag_is_linear(self) -> bool {
        self as u32 & 0x4 != 0
    }

    /// Whether neighbouring mips are blended.
    pub const fn mip_is_linear(self) -> bool {
        self as u32 & 0x1 != 0
    }

    /// Whether the filter is anisotropic.
    pub const fn is_anisotropic(self) -> bool {
        self as u32 & 0x40 != 0
    }

    /// What is done with the chosen texels.
    pub const fn reduction(self) -> FilterReduction {
        FilterReduction::ALL[self as usize >> 7]
    }
}

d3d12_enum! {
    /// What a coordinate outside 0 to 1 reads.
    #[doc(alias = "D3D12_TEXTURE_ADDRESS_MODE")]
    pub enum TextureAddressMode, prefix "D3D12_TEXTURE_ADDRESS_MODE_" {
        Wrap = 1 => "WRAP",
        Mirror = 2 => "MIRROR",
        Clamp = 3 => "CLAMP",
        Border = 4 => "BORDER",
        MirrorOnce = 5 => "MIRROR_ONCE",
    }
}

d3d12_enum! {
    /// How a new value is compared with a stored one.
    #[doc(alias = "D3D12_COMPARISON_FUNC")]
    pub enum ComparisonFunc, prefix "D3D12_COMPARISON_FUNC_" {
        /// Stands in where nothing is compared.
        None = 0 => "NONE",
        Never = 1 => "NEVER",
        Less = 2 => "LESS",
        Equal = 3 => "EQUAL",
        LessEqual = 4 => "LESS_EQUAL",
        Greater = 5 => "GREATER",
        NotEqual = 6 => "NOT_EQUAL",
        GreaterEqual = 7 => "GREATER_EQUAL",
        Always = 8 => "ALWAYS",
    }
}

/// What [`TextureAddressMode::Border`] reads.
#[derive(Debug, Clone, Copy)]
pub enum BorderColor {
    /// For normalised and floating-point formats.
    Float([f32; 4]),
    /// For integer formats.
    #[doc(alias = "D3D12_SAMPLER_FLAG_UINT_BORDER_COLOR")]
    Uint([u32; 4]),
}

d3d12_enum! {
    /// The border colours that a static sampler can have.
    #[doc(alias = "D3D12_STATIC_BORDER_COLOR")]
    pub enum StaticBorderColor, prefix "D3D12_STATIC_BORDER_COLOR_" {
        TransparentBlack = 0 => "TRANSPARENT_BLACK",
        OpaqueBlack = 1 => "OPAQUE_BLACK",
        OpaqueWhite = 2 => "OPAQUE_WHITE",
        OpaqueBlackUint = 3 => "OPAQUE_BLACK_UINT",
        OpaqueWhiteUint = 4 => "OPAQUE_WHITE_UINT",
    }
}

impl From<StaticBorderColor> for BorderColor {
    fn from(color: StaticBorderColor) -> Self {
        match color {
            StaticBorderColor::TransparentBlack => Self::Float([0.0; 4]),
            StaticBorderColor::OpaqueBlack => Self::Float([0.0, 0.0, 0.0, 1.0]),
            StaticBorderColor::OpaqueWhite => Self::Float([1.0; 4]),
            StaticBorderColor::OpaqueBlackUint => Self::Uint([0, 0, 0, 1]),
            StaticBorderColor::OpaqueWhiteUint => Self::Uint([1; 4]),
        }
    }
}

impl BorderColor {
    /// The name of this colour, if a static sampler can have it.
    pub fn as_static(self) -> Option<StaticBorderColor> {
        StaticBorderColor::ALL.iter().copied().find(|&named| Self::from(named) == self)
    }
}

/// How a shader samples a texture.
#[doc(alias = "D3D12_SAMPLER_DESC", alias = "D3D12_SAMPLER_DESC2")]
#[derive(Debug, Clone, Copy)]
pub struct SamplerDesc {
    /// How texels are chosen and combined.
    pub filter: Filter,
    /// The address modes along u, v and w.
    pub address: [TextureAddressMode; 3],
    /// Added to the computed mip level.
    pub mip_lod_bias: f32,
    /// The most anisotropy, up to 16, that an anisotropic filter uses.
    pub max_anisotropy: u32,
    /// The test that a comparison filter applies.
    pub comparison_func: ComparisonFunc,
    /// What a border reads.
    pub border_color: BorderColor,
    /// The most detailed mip level that is read.
    pub min_lod: f32,
    /// The least detailed mip level that is read.
    pub max_lod: f32,
}

rule_errors! {
    /// Why a sampler is invalid, or the device cannot create it.
    pub enum SamplerError {
        Anisotropy { max_anisotropy: u32 } => "SAMP-1",
            "an anisotropic filter takes a `max_anisotropy` of at most 16, not {max_anisotropy}";
        LodBias { bias: f32 } => "SAMP-2", "`mip_lod_bias` is {bias}; use -16 to 15.99";
        LodRange { min: f32, max: f32 } => "SAMP-3",
            "`min_lod` and `max_lod` are {min} and {max}; both must be numbers";
        NoComparison { filter: Filter } => "SAMP-4",
            "the filter {filter} compares, so `comparison_func` cannot be NONE";
        MinMax => "SAMP-5",
            "minimum and maximum filters need `VK_EXT_sampler_filter_minmax`, which this device lacks";
        MirrorOnce => "SAMP-5",
            "MIRROR_ONCE needs `VK_KHR_sampler_mirror_clamp_to_edge`, which this device lacks";
        Border { color: BorderColor } => "SAMP-5",
            "the border {color:?} needs `VK_EXT_custom_border_color`, which this device lacks; \
             use a `StaticBorderColor`";
    }
}

impl SamplerDesc {
    /// A sampler of every mip, with one address mode for all three axes.
    pub const fn new(filter: Filter, address: TextureAddressMode) -> Self {
        Self {
            filter,
            address: [address; 3],
            mip_lod_bias: 0.0,
            max_anisotropy: 16,
            comparison_func: ComparisonFunc::LessEqual,
            border_color: BorderColor::Float([1.0; 4]),
            min_lod: 0.0,
            max_lod: f32::MAX,
        }
    }

    /// A sampler for `SampleCmp`, with the comparison form of the same filter.
    #[must_use]
    pub fn with_comparison(self, comparison_func: ComparisonFunc) -> Self {
        let bits = self.filter as u32 & 0x7f | (FilterReduction::Comparison as u32) << 7;
        Self { filter: Filter::from_raw(bits).unwrap_or(self.filter), comparison_func, ..self }
    }

    /// With this limit for an anisotropic filter.
    #[must_use]
    pub const fn with_max_anisotropy(self, max_anisotropy: u32) -> Self {
        Self { max_anisotropy, ..self }
    }

    /// With the level of detail kept between these mips.
    #[must_use]
    pub const fn with_lod_range(self, min_lod: f32, max_lod: f32) -> Self {
        Self { min_lod, max_lod, ..self }
    }

    /// With this colour outside the texture, for the address mode `Border`.
    #[must_use]
    pub fn with_border_color(self, color: impl Into<BorderColor>) -> Self {
        Self { border_color: color.into(), ..self }
    }

    /// Applies D3D12's rules. As there, a field that the filter does not use can hold anything.
    pub fn check(&self) -> Result<(), SamplerError> {
        let Self { filter, max_anisotropy, mip_lod_bias: bias, min_lod: min, max_lod: max, .. } =
            *self;
        let compares = filter.reduction() == FilterReduction::Comparison;
        if filter.is_anisotropic() && max_anisotropy > 16 {
            Err(SamplerError::Anisotropy { max_anisotropy })
        } else if !(-16.0..=15.99).contains(&bias) {
            Err(SamplerError::LodBias { bias })
        } else if min.is_nan() || max.is_nan() {
            Err(SamplerError::LodRange { min, max })
        } else if compares && self.comparison_func == ComparisonFunc::None {
            Err(SamplerError::NoComparison { filter })
        } else {
            Ok(())
        }
    }

    /// The nearest sampler that passes [`check`](Self::check).
    #[must_use]
    pub fn clamped(self) -> Self {
        let number = |value: f32, instead| if value.is_nan() { instead } else { value };
        let is_unset = self.filter.reduction() == FilterReduction::Comparison
            && self.comparison_func == ComparisonFunc::None;
        Self {
            max_anisotropy: self.max_anisotropy.min(16),
            mip_lod_bias: number(self.mip_lod_bias, 0.0).clamp(-16.0, 15.99),
            min_lod: number(self.min_lod, 0.0),
            max_lod: number(self.max_lod, f32::MAX),
            comparison_func: if is_unset { ComparisonFunc::Never } else { self.comparison_func },
            ..self
        }
    }
}

impl Default for SamplerDesc {
    /// The sampler that HLSL's `StaticSampler` gives when nothing is specified.
    fn default() -> Self {
        Self::new(Filter::Anisotropic, TextureAddressMode::Wrap)
    }
}

/// A sampler that is part of a root signature and needs no descriptor.
#[doc(alias = "D3D12_STATIC_SAMPLER_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StaticSamplerDesc {
    /// The sampler, whose border must be a [`StaticBorderColor`].
    pub sampler: SamplerDesc,
    /// The number of its `s` register.
    pub register: u32,
    /// The register space.
    pub space: u32,
    /// Which stages see it.
    pub visibility: ShaderVisibility,
}

impl StaticSamplerDesc {
    /// `sampler` at an `s` register of space 0, seen by every stage.
    pub const fn new(register: u32, sampler: SamplerDesc) -> Self {
        Self { sampler, register, space: 0, visibility: ShaderVisibility::All }
    }

    pub(super) const fn shader_register(&self) -> Register {
        Register { class: DescriptorRangeType::Sampler, space: self.space, index: self.register }
    }
}
