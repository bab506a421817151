//! Variable-rate shading. D3D12 and Vulkan have the same three sources of a rate, combine them in
//! the same order, and give rates the same numbers in shaders and in images.

use ash::vk::{self, FragmentShadingRateCombinerOpKHR as Op};
use douze_shader::{BuiltIn, Module};
use douze_types::{
    CheckedDesc, Format, ResourceDimension, ShaderStage, ShadingRate, ShadingRateCombiner,
    ShadingRateSupport, Span, VariableShadingRateTier as Tier,
};

use super::error::{Result, need};
use crate::view::IDENTITY;
use crate::{Capabilities, Features, ImageViewPlan};

/// The limits of `VK_KHR_fragment_shading_rate`.
#[derive(Debug, Clone, Copy, Default)]
pub struct ShadingRateLimits {
    /// The smallest of D3D12's tile sizes that an image's texels can have, or 0 if neither.
    pub tile_size: u32,
    /// Whether a fragment can be four pixels wide and high.
    pub has_4x4: bool,
    /// `fragmentShadingRateNonTrivialCombinerOps`.
    pub has_all_combiners: bool,
    /// `fragmentShadingRateStrictMultiplyCombiner`. Without it, `MUL` adds the sizes.
    pub has_strict_multiply: bool,
    /// `primitiveFragmentShadingRateWithMultipleViewports`.
    pub has_viewport_indexing: bool,
}

impl ShadingRateLimits {
    pub(crate) const REFERENCE: Self = Self {
        tile_size: 16,
        has_4x4: true,
        has_all_combiners: true,
        has_strict_multiply: true,
        has_viewport_indexing: true,
    };
}

/// What the device's variable-rate shading amounts to in D3D12.
pub fn shading_rate_support(device: &Capabilities) -> ShadingRateSupport {
    let (limits, has) = (&device.later_limits.shading_rate, |it| device.features.contains(it));
    if !has(Features::SHADING_RATE) {
        return ShadingRateSupport::default();
    }
    let tier_1 = ShadingRateSupport {
        tier: Tier::Tier1,
        additional_rates: limits.has_4x4,
        ..Default::default()
    };
    let has_sources = has(Features::PRIMITIVE_SHADING_RATE | Features::SHADING_RATE_IMAGE);
    if !has_sources || !limits.has_all_combiners || limits.tile_size == 0 {
        return tier_1;
    }
    ShadingRateSupport {
        tier: Tier::Tier2,
        tile_size: limits.tile_size,
        sum_combiner: limits.has_strict_multiply,
        with_viewport_indexing: limits.has_viewport_indexing,
        from_mesh_shaders: has(Features::MESH_SHADING_RATE),
        ..tier_1
    }
}

/// The arguments of `vkCmdSetFragmentShadingRateKHR`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ShadingRatePlan {
    /// The rate of the draw.
    pub size: vk::Extent2D,
    /// How the primitive's rate joins it, and then how the image's does.
    pub combiners: [Op; 2],
}

impl ShadingRatePlan {
    /// Every pixel is shaded, as with a pipeline that takes no rate.
    pub const FINE: Self =
        Self { size: vk::Extent2D { width: 1, height: 1 }, combiners: [Op::KEEP; 2] };

    /// The plan for a device that has a tier.
    pub fn new(
        rate: ShadingRate,
        combiners: [ShadingRateCombiner; 2],
        support: &ShadingRateSupport,
    ) -> Self {
        use ShadingRateCombiner::*;
        let most = if support.additional_rates { 4 } else { 2 };
        let [width, height] = rate.size().map(|side| side.min(most));
        let size = vk::Extent2D { width, height };
        if support.tier < Tier::Tier2 {
            // The other two sources always give 1x1, so the result is known here.
            let keeps_rate = combiners.iter().all(|it| matches!(it, Passthrough | Max | Sum));
            return if keeps_rate { Self { size, ..Self::FINE } } else { Self::FINE };
        }
        let combiners = combiners.map(|combiner| match combiner {
            Passthrough => Op::KEEP,
            Override => Op::REPLACE,
            Min => Op::MIN,
            Sum if support.sum_combiner => Op::MUL,
            // D3D12 leaves an unsupported sum undefined. This is exact where either side is 1x1.
            Max | Sum => Op::MAX,
        });
        Self { size, combiners }
    }

    /// Whether a shading-rate image has any effect.
    pub fn reads_image(&self) -> bool {
        self.combiners[1] != Op::KEEP
    }
}

/// Whether a texture can be a shading-rate image. A description never announces that it will be.
#[inline]
pub fn can_hold_shading_rates(desc: &CheckedDesc) -> bool {
    desc.format == Format::R8Uint
        && desc.dimension == ResourceDimension::Texture2d
        && (desc.mip_count(), desc.array_size()) == (1, 1)
        && !desc.is_target()
        && !desc.is_simultaneous_access()
}

impl ImageViewPlan {
    /// The view of a shading-rate image.
    pub const SHADING_RATES: Self = Self {
        view_type: vk::ImageViewType::TYPE_2D,
        format: vk::Format::R8_UINT,
        swizzle: IDENTITY,
        usage: vk::ImageUsageFlags::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR,
        aspects: vk::ImageAspectFlags::COLOR,
        levels: Span::new(0, 1),
        layers: Span::new(0, 1),
        depth_slices: None,
        min_lod_bits: None,
    };
}

/// Checks that the device has all that a shader's `SV_ShadingRate` output needs.
pub(super) fn check_rate_output(shader: &Module, device: &Capabilities) -> Result {
    if !shader.writes(BuiltIn::PrimitiveShadingRateKHR) {
        return Ok(());
    }
    let has = |feature| device.features.contains(feature);
    #[rustfmt::skip]
    let rows = [
        (true, has(Features::PRIMITIVE_SHADING_RATE),
            "writing `SV_ShadingRate`", "`primitiveFragmentShadingRate`"),
        (shader.stage() == ShaderStage::Mesh, has(Features::MESH_SHADING_RATE),
            "`SV_ShadingRate` in a mesh shader", "`primitiveFragmentShadingRateMeshShader`"),
    ];
    rows.into_iter().try_for_each(|(wanted, has, what, feature)| need(wanted, has, what, feature))
}

/// Vulkan may forbid a choice of viewport in a pipeline where any stage gives a rate (04503).
pub(super) fn check_rate_with_viewports(shaders: &[&Module], device: &Capabilities) -> Result {
    let writes = |value| shaders.iter().any(|shader| shader.writes(value));
    need(
        writes(BuiltIn::PrimitiveShadingRateKHR) && writes(BuiltIn::ViewportIndex),
        device.later_limits.shading_rate.has_viewport_indexing,
        "`SV_ShadingRate` beside `SV_ViewportArrayIndex`",
        "`primitiveFragmentShadingRateWithMultipleViewports`",
    )
}

#[cfg(test)]
mod tests {
    use ShadingRateCombiner::*;

    use super::*;

    fn support_without(features: Features) -> ShadingRateSupport {
        let mut device = Capabilities::reference();
        device.features -= features;
        shading_rate_support(&device)
    }

    #[test]
    fn the_tier_follows_the_sources_of_rates() {
        for (missing, tier, tile_size) in [
            (Features::empty(), Tier::Tier2, 16),
            (Features::SHADING_RATE_IMAGE, Tier::Tier1, 0),
            (Features::PRIMITIVE_SHADING_RATE, Tier::Tier1, 0),
            (Features::SHADING_RATE, Tier::NotSupported, 0),
        ] {
            let support = support_without(missing);
            assert_eq!((support.tier, support.tile_size), (tier, tile_size));
        }
    }

    #[test]
    fn tier_1_combines_with_fine_sources_and_asks_vulkan_for_no_combiner() {
        let support = support_without(Features::SHADING_RATE_IMAGE);
        let plan = |combiners| ShadingRatePlan::new(ShadingRate::Rate4x2, combiners, &support);
        let coarse =
            ShadingRatePlan { size: vk::Extent2D { width: 4, height: 2 }, ..ShadingRatePlan::FINE };
        assert_eq!([[Passthrough; 2], [Max, Sum]].map(plan), [coarse; 2]);
        assert_eq!([[Override, Max], [Passthrough, Min]].map(plan), [ShadingRatePlan::FINE; 2]);
    }

    #[test]
    fn what_the_device_lacks_becomes_the_nearest_that_it_has() {
        let full = support_without(Features::empty());
        let lesser = ShadingRateSupport { additional_rates: false, sum_combiner: false, ..full };
        let plans =
            [full, lesser].map(|it| ShadingRatePlan::new(ShadingRate::Rate2x4, [Sum, Min], &it));
        assert_eq!(plans.map(|it| it.size.height), [4, 2]);
        assert_eq!(plans.map(|it| it.combiners), [[Op::MUL, Op::MIN], [Op::MAX, Op::MIN]]);
    }
}
