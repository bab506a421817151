//! Variable-rate shading: one run of the pixel shader for a block of pixels.

d3d12_enum! {
    /// The width and the height of the block of pixels that is shaded once.
    ///
    /// Its number is also what `SV_ShadingRate` and the texels of a shading-rate image hold.
    #[doc(alias = "D3D12_SHADING_RATE")]
    #[derive(Default)]
    pub enum ShadingRate, prefix "D3D12_SHADING_RATE_" {
        /// Every pixel is shaded.
        #[default]
        Rate1x1 = 0 => "1X1",
        Rate1x2 = 1 => "1X2",
        Rate2x1 = 4 => "2X1",
        Rate2x2 = 5 => "2X2",
        /// This and the next two need [`ShadingRateSupport::additional_rates`].
        Rate2x4 = 6 => "2X4",
        Rate4x2 = 9 => "4X2",
        Rate4x4 = 10 => "4X4",
    }
}

impl ShadingRate {
    /// The block's width and height, in pixels.
    pub const fn size(self) -> [u32; 2] {
        [1 << (self as u32 >> 2), 1 << (self as u32 & 3)]
    }
}

d3d12_enum! {
    /// How the rate so far is combined with that of the next source, along each axis by itself.
    #[doc(alias = "D3D12_SHADING_RATE_COMBINER")]
    #[derive(Default)]
    pub enum ShadingRateCombiner, prefix "D3D12_SHADING_RATE_COMBINER_" {
        /// The rate so far.
        #[default]
        Passthrough = 0 => "PASSTHROUGH",
        /// The source's.
        Override = 1 => "OVERRIDE",
        /// The finer of the two.
        Min = 2 => "MIN",
        /// The coarser of the two.
        Max = 3 => "MAX",
        /// The product of their sizes. It needs [`ShadingRateSupport::sum_combiner`].
        Sum = 4 => "SUM",
    }
}

d3d12_enum! {
    /// Where shading rates can come from.
    #[doc(alias = "D3D12_VARIABLE_SHADING_RATE_TIER")]
    #[derive(Default)]
    #[non_exhaustive]
    pub enum VariableShadingRateTier, prefix "D3D12_VARIABLE_SHADING_RATE_TIER_" {
        /// Every pixel is shaded.
        #[default]
        NotSupported = 0 => "NOT_SUPPORTED",
        /// Each draw has a rate.
        Tier1 = 1 => "1",
        /// So has each primitive, and each tile of a shading-rate image.
        Tier2 = 2 => "2",
    }
}

/// What a device's variable-rate shading can do. The default is nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ShadingRateSupport {
    /// `VariableShadingRateTier`.
    pub tier: VariableShadingRateTier,
    /// `AdditionalShadingRatesSupported`: blocks may be four pixels wide or high.
    pub additional_rates: bool,
    /// `ShadingRateImageTileSize`: the pixels along each side of one texel, or 0 below tier 2.
    pub tile_size: u32,
    /// `VariableRateShadingSumCombinerSupported`.
    pub sum_combiner: bool,
    /// `PerPrimitiveShadingRateSupportedWithViewportIndexing`.
    pub with_viewport_indexing: bool,
    /// `MeshShaderPerPrimitiveShadingRateSupported`.
    pub from_mesh_shaders: bool,
}
