//! What D3D12 sets on a command list and Vulkan compiles into a pipeline.

use arrayvec::ArrayVec;
use ash::vk;
use douze_types::{
    DsvFlags, MAX_RENDER_TARGETS, MAX_VERTEX_BUFFERS, PrimitiveTopology, PrimitiveTopologyType,
    StripCutValue,
};

use super::{GraphicsPlan, VertexSlot, topology};
use crate::format_aspects;

/// The attachments of a pass, as far as a pipeline must match them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct PassFormats {
    /// The format of each render target, or `UNDEFINED`. The last is never `UNDEFINED`.
    pub colors: ArrayVec<vk::Format, MAX_RENDER_TARGETS>,
    /// The depth-stencil format, or `UNDEFINED`.
    pub depth: vk::Format,
    /// The planes that the depth-stencil view protects.
    pub read_only: DsvFlags,
    /// The sample count of the attachments, or the pipeline's own if there are none.
    pub samples: vk::SampleCountFlags,
    /// One bit for each render target whose format cannot take what the pipeline writes.
    pub masked: u8,
}

/// One compilation of a graphics pipeline. Most pipelines only ever need the one that
/// [`GraphicsPlan::likely_variant`] foresees.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The topology, or one of its class where topology is dynamic state.
    pub topology: vk::PrimitiveTopology,
    /// Whether the largest index cuts a strip.
    pub restart: bool,
    /// Whether the list gives the positions of the samples.
    pub has_sample_positions: bool,
    /// Whether the list gives a shading rate, and perhaps an image of them.
    pub has_shading_rate: bool,
    /// The control points of a patch.
    pub patch_points: u32,
    /// The attachments. `read_only` has only the planes that the pipeline would write.
    pub pass: PassFormats,
    /// The stride of each of the plan's vertex slots; empty where strides are dynamic state.
    pub strides: ArrayVec<u16, MAX_VERTEX_BUFFERS>,
}

impl GraphicsPlan {
    /// The variant for a draw. `stride` gives that of an input slot.
    pub fn variant(
        &self,
        drawn: PrimitiveTopology,
        strip_cut: StripCutValue,
        pass: &PassFormats,
        stride: impl Fn(&VertexSlot) -> u32,
    ) -> Variant {
        // A mesh shader has no input assembler, so one variant serves every topology.
        let drawn = if self.mesh_groups.is_some() { PrimitiveTopology::PointList } else { drawn };
        let restart = drawn.is_strip() && strip_cut != StripCutValue::Disabled;
        let compiled = match drawn.topology_type() {
            _ if !self.has_dynamic_input || self.geometry_input.is_some() => drawn,
            PrimitiveTopologyType::Line if restart => PrimitiveTopology::LineStrip,
            PrimitiveTopologyType::Line => PrimitiveTopology::LineList,
            PrimitiveTopologyType::Triangle if restart => PrimitiveTopology::TriangleStrip,
            PrimitiveTopologyType::Triangle => PrimitiveTopology::TriangleList,
            _ => drawn,
        };
        // A dynamic stride must hold its elements (06209), and a static one need not.
        let is_short = |slot: &VertexSlot| (1..slot.extent).contains(&stride(slot));
        let is_dynamic = self.has_dynamic_input && !self.vertex_slots.iter().any(is_short);
        let fixed_slots = if is_dynamic { &[][..] } else { &self.vertex_slots };
        Variant {
            topology: topology(compiled),
            restart,
            has_sample_positions: false,
            has_shading_rate: false,
            patch_points: if let PrimitiveTopology::PatchList(n) = drawn { n.into() } else { 0 },
            pass: PassFormats { read_only: pass.read_only & self.written_planes, ..pass.clone() },
            strides: fixed_slots.iter().map(|slot| stride(slot) as u16).collect(),
        }
    }

    /// The variant for the attachments that the pipeline declares and tightly packed vertices.
    pub fn likely_variant(&self) -> Variant {
        let has_strips = self.strip_cut != StripCutValue::Disabled;
        let drawn = match self.topology_type {
            PrimitiveTopologyType::Line if has_strips => PrimitiveTopology::LineStrip,
            PrimitiveTopologyType::Line => PrimitiveTopology::LineList,
            PrimitiveTopologyType::Triangle if has_strips => PrimitiveTopology::TriangleStrip,
            PrimitiveTopologyType::Triangle => PrimitiveTopology::TriangleList,
            PrimitiveTopologyType::Patch => PrimitiveTopology::PatchList(3),
            _ => PrimitiveTopology::PointList,
        };
        let drawn = self.geometry_input.filter(|&taken| taken != drawn.as_list()).unwrap_or(drawn);
        let colors = self.targets.iter().map(|&(format, _)| format).collect();
        let (depth, samples) = (self.depth_format, self.samples);
        let pass = PassFormats { colors, depth, samples, ..PassFormats::default() };
        self.variant(drawn, self.strip_cut, &pass, |slot| slot.extent)
    }

    /// One bit for each output of the pixel shader that reaches nothing in `variant`.
    pub fn unused_targets(&self, variant: &Variant) -> u8 {
        let pairs = self.targets.iter().map(|target| target.0).zip(&variant.pass.colors);
        let used = pairs
            .enumerate()
            .filter(|(_, (declared, set))| ![declared, set].contains(&&vk::Format::UNDEFINED))
            .filter(|(slot, _)| variant.pass.masked >> slot & 1 == 0);
        !used.fold(self.alpha_to_coverage.into(), |used: u8, (slot, _)| used | 1 << slot)
    }

    /// The blending of each of `variant`'s attachments. Those that nothing reaches are masked.
    pub fn blending_of(
        &self,
        variant: &Variant,
    ) -> ArrayVec<vk::PipelineColorBlendAttachmentState, MAX_RENDER_TARGETS> {
        let blending = |(slot, &set): (usize, &vk::Format)| match self.targets.get(slot) {
            _ if variant.pass.masked >> slot & 1 != 0 => Default::default(),
            Some(&(_, blending)) if set != vk::Format::UNDEFINED => blending,
            _ => Default::default(),
        };
        variant.pass.colors.iter().enumerate().map(blending).collect()
    }

    /// The write masks of `variant`, if they are dynamic state; otherwise none. Most pipelines write
    /// all of a target or nothing, and are quicker to bind with their masks compiled in.
    pub fn dynamic_masks_of(
        &self,
        variant: &Variant,
    ) -> ArrayVec<vk::ColorComponentFlags, MAX_RENDER_TARGETS> {
        let is_partial = |(_, blending): &(_, vk::PipelineColorBlendAttachmentState)| {
            ![vk::ColorComponentFlags::empty(), vk::ColorComponentFlags::RGBA]
                .contains(&blending.color_write_mask)
        };
        match self.has_dynamic_masks && self.targets.iter().any(is_partial) {
            true => self.blending_of(variant).iter().map(|it| it.color_write_mask).collect(),
            false => ArrayVec::new(),
        }
    }

    /// The depth and stencil tests of the planes that `variant` has, writing none that it protects.
    pub fn depth_stencil_of(
        &self,
        variant: &Variant,
    ) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
        let mut tests = self.depth_stencil;
        if variant.pass.depth == vk::Format::UNDEFINED {
            return Default::default();
        }
        if !format_aspects(variant.pass.depth).contains(vk::ImageAspectFlags::STENCIL) {
            tests.stencil_test_enable = vk::FALSE;
        }
        if variant.pass.read_only.contains(DsvFlags::READ_ONLY_DEPTH) {
            tests.depth_write_enable = vk::FALSE;
        }
        if variant.pass.read_only.contains(DsvFlags::READ_ONLY_STENCIL) {
            for face in [&mut tests.front, &mut tests.back] {
                *face = vk::StencilOpState::default()
                    .compare_op(face.compare_op)
                    .compare_mask(face.compare_mask);
            }
        }
        tests
    }
}
