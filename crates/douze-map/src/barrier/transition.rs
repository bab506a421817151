//! A whole transition, as the Vulkan barriers that perform it.

use arrayvec::ArrayVec;
use ash::vk;
use douze_types::{BarrierLayout, EnhancedState, ResourceStates, SubresourceRange};

use crate::{Dependency, LayoutRule, ScopeMapper};

/// What a barrier does to the layout of one plane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PlaneLayouts {
    /// The plane: 0, or 1 for stencil.
    pub plane: u32,
    /// The layout before.
    pub old: vk::ImageLayout,
    /// The layout after.
    pub new: vk::ImageLayout,
}

/// One transition in Vulkan's terms.
///
/// Where no layout changes, record [`Dependency::memory_barrier`]; otherwise record
/// [`image_barriers`](Self::image_barriers). Check the transition first, with
/// [`StateRules`](douze_types::StateRules).
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TransitionPlan {
    /// The stages and accesses.
    pub dependency: Dependency,
    /// The subresources.
    pub range: SubresourceRange,
    /// The layouts of each plane of `range`.
    pub planes: ArrayVec<PlaneLayouts, 2>,
}

impl TransitionPlan {
    /// The plan of a legacy transition.
    pub fn new(
        mapper: &ScopeMapper,
        rule: LayoutRule,
        range: SubresourceRange,
        before: ResourceStates,
        after: ResourceStates,
    ) -> Self {
        let dependency =
            Dependency { source: mapper.source(before), destination: mapper.destination(after) };
        Self::with_layouts(dependency, range, |plane| {
            (rule.layout(before, plane), rule.layout(after, plane))
        })
    }

    /// The plan of an enhanced barrier. Vulkan cannot enter `UNDEFINED`, and need not: the image
    /// keeps its layout until a later barrier leaves UNDEFINED.
    pub fn enhanced(
        mapper: &ScopeMapper,
        rule: LayoutRule,
        range: SubresourceRange,
        before: EnhancedState,
        after: EnhancedState,
    ) -> Self {
        let dependency = Dependency {
            source: mapper.enhanced_source(before.sync, before.access),
            destination: mapper.enhanced_destination(after.sync, after.access),
        };
        let kept = if after.layout == BarrierLayout::Undefined { before } else { after };
        Self::with_layouts(dependency, range, |plane| {
            (rule.enhanced_layout(before.layout, plane), rule.enhanced_layout(kept.layout, plane))
        })
    }

    fn with_layouts(
        dependency: Dependency,
        range: SubresourceRange,
        layouts: impl Fn(u32) -> (vk::ImageLayout, vk::ImageLayout),
    ) -> Self {
        let planes = (range.first_plane..2).take(range.plane_count as usize).map(|plane| {
            let (old, new) = layouts(plane);
            PlaneLayouts { plane, old, new }
        });
        Self { dependency, range, planes: planes.collect() }
    }

    /// Whether the layouts of planes 0 and 1 change, as [`LayoutRule::preserve_outcomes`] takes it.
    pub fn layout_changes(&self) -> [bool; 2] {
        [0, 1].map(|index| self.planes.iter().any(|p| p.plane == index && p.old != p.new))
    }

    /// Whether any layout changes.
    pub fn changes_layout(&self) -> bool {
        self.layout_changes().contains(&true)
    }

    /// One barrier for each plane of `image`, whose format has `aspects`.
    pub fn image_barriers(
        &self,
        image: vk::Image,
        aspects: vk::ImageAspectFlags,
    ) -> impl Iterator<Item = vk::ImageMemoryBarrier2<'static>> {
        self.planes.iter().map(move |layouts| {
            let stencil = vk::ImageAspectFlags::STENCIL;
            let is_stencil = layouts.plane == 1 && aspects.contains(stencil);
            let range = vk::ImageSubresourceRange {
                aspect_mask: if is_stencil { stencil } else { aspects & !stencil },
                base_mip_level: self.range.first_mip,
                level_count: self.range.mip_count,
                base_array_layer: self.range.first_slice,
                layer_count: self.range.slice_count,
            };
            self.dependency.image_barrier(image, range, layouts.old, layouts.new)
        })
    }
}
