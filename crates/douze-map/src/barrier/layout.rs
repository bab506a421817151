//! The Vulkan image layout of each state.

use ash::vk::ImageLayout;
use douze_types::{
    BarrierAccess, BarrierLayout, CheckedDesc, PreserveFlags, ResourceFlags, ResourceStates,
};

use crate::LayoutPolicy;

/// Gives the layout of one texture in each state. It depends on nothing else, so a barrier needs
/// no memory of earlier ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LayoutRule {
    layouts: Layouts,
    pub(super) created_expanded: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Layouts {
    General,
    ColorAttachment,
    PerColorState,
    PerDepthState,
}

impl LayoutRule {
    /// The rule of a resource created from `desc` with `preserve` in its initial state.
    ///
    /// Under every policy, three kinds of texture are pinned to `GENERAL`: simultaneous-access
    /// ones, which other queues read during a transition; placed and reserved ones, whose memory
    /// a transition must not rewrite under an alias; and those asked to stay expanded.
    pub fn new(
        policy: LayoutPolicy,
        desc: &CheckedDesc,
        placed_or_reserved: bool,
        preserve: PreserveFlags,
    ) -> Self {
        let has = |flag| desc.flags.contains(flag);
        let created_expanded = preserve.expands(desc);
        let pinned = desc.is_simultaneous_access() || placed_or_reserved || created_expanded;
        let layouts = match policy {
            // Shaders transcode a feedback map in its resolve states.
            _ if pinned || desc.format.is_feedback() => Layouts::General,
            // Each plane has its own state, and the two share one layout.
            _ if desc.format.is_planar_video() => Layouts::General,
            LayoutPolicy::PerState if has(ResourceFlags::ALLOW_DEPTH_STENCIL) => {
                Layouts::PerDepthState
            }
            LayoutPolicy::PerState => Layouts::PerColorState,
            LayoutPolicy::Attachments if has(ResourceFlags::ALLOW_RENDER_TARGET) => {
                Layouts::ColorAttachment
            }
            LayoutPolicy::Attachments | LayoutPolicy::Unified => Layouts::General,
        };
        Self { layouts, created_expanded }
    }

    /// Whether no barrier ever changes the layout, so that a memory barrier always does.
    #[inline]
    pub fn is_always_general(self) -> bool {
        self.layouts == Layouts::General
    }

    /// Whether states that promotion reaches have layouts of their own, and so need a barrier.
    #[inline]
    pub fn is_per_state(self) -> bool {
        matches!(self.layouts, Layouts::PerColorState | Layouts::PerDepthState)
    }

    /// The layout of `plane` (1 is stencil) in the legal state `states`.
    #[inline]
    pub fn layout(self, states: ResourceStates, plane: u32) -> ImageLayout {
        match self.layouts {
            Layouts::ColorAttachment if states == ResourceStates::RENDER_TARGET => {
                COLOR_ATTACHMENT.1
            }
            Layouts::General | Layouts::ColorAttachment => ImageLayout::GENERAL,
            Layouts::PerColorState | Layouts::PerDepthState => {
                self.serving(states.accesses(), plane)
            }
        }
    }

    /// The layout of `plane` (1 is stencil) in an enhanced layout.
    #[inline]
    pub fn enhanced_layout(self, layout: BarrierLayout, plane: u32) -> ImageLayout {
        match layout {
            BarrierLayout::Undefined => ImageLayout::UNDEFINED,
            _ => self.serving(layout.allowed_access(), plane),
        }
    }

    /// The best layout that allows every one of `access`.
    fn serving(self, access: BarrierAccess, plane: u32) -> ImageLayout {
        let rows: &[_] = match (self.layouts, plane) {
            (Layouts::General, _) => &[],
            (Layouts::ColorAttachment, _) => &[COLOR_ATTACHMENT],
            (Layouts::PerColorState, _) => &COLOR,
            (Layouts::PerDepthState, 0) => &DEPTH,
            (Layouts::PerDepthState, _) => &STENCIL,
        };
        // Textures tolerate buffer states such as those in GENERIC_READ, and make no use of them.
        let access = access - BarrierAccess::BUFFER_ONLY;
        let row = rows.iter().find(|(served, _)| !access.is_empty() && served.contains(access));
        row.map_or(ImageLayout::GENERAL, |row| row.1)
    }
}

/// A layout and the accesses that it serves.
type Row = (BarrierAccess, ImageLayout);

const COLOR_ATTACHMENT: Row = (BarrierAccess::RENDER_TARGET, ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
const TRANSFER_SOURCE: Row = (
    BarrierAccess::COPY_SOURCE.union(BarrierAccess::RESOLVE_SOURCE),
    ImageLayout::TRANSFER_SRC_OPTIMAL,
);
const TRANSFER_DESTINATION: Row = (
    BarrierAccess::COPY_DEST.union(BarrierAccess::RESOLVE_DEST),
    ImageLayout::TRANSFER_DST_OPTIMAL,
);

const COLOR: [Row; 4] = [
    COLOR_ATTACHMENT,
    (BarrierAccess::SHADER_RESOURCE, ImageLayout::SHADER_READ_ONLY_OPTIMAL),
    TRANSFER_SOURCE,
    TRANSFER_DESTINATION,
];
const DEPTH: [Row; 4] =
    plane_rows(ImageLayout::DEPTH_READ_ONLY_OPTIMAL, ImageLayout::DEPTH_ATTACHMENT_OPTIMAL);
const STENCIL: [Row; 4] =
    plane_rows(ImageLayout::STENCIL_READ_ONLY_OPTIMAL, ImageLayout::STENCIL_ATTACHMENT_OPTIMAL);

/// Sampling shares the read-only attachment layout. A descriptor fixes its layout when it is
/// written, and one view must serve both with and without DEPTH_READ.
const fn plane_rows(read_only: ImageLayout, attachment: ImageLayout) -> [Row; 4] {
    [
        (BarrierAccess::DEPTH_STENCIL_READ.union(BarrierAccess::SHADER_RESOURCE), read_only),
        (BarrierAccess::DEPTH_STENCIL_READ.union(BarrierAccess::DEPTH_STENCIL_WRITE), attachment),
        TRANSFER_SOURCE,
        TRANSFER_DESTINATION,
    ]
}
