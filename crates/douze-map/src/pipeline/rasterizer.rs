//! The rasteriser of a pipeline, where Vulkan's defaults are not D3D's.
//!
//! Section numbers are those of the Direct3D 11.3 functional specification.

use ash::vk::{self, LineRasterizationModeKHR as Lines};
use douze_shader::{BuiltIn, Module};
use douze_types::{
    FillMode, GraphicsState, LineRasterizationMode, PipelineStateFlags, PrimitiveTopologyType,
};

use super::fixed_function::cull_mode;
use super::{BiasPlan, GraphicsShaders};
use crate::{Capabilities, Features};

/// The width of a wide quadrilateral line, in pixels (3.4.5).
const WIDE_LINE: f32 = 1.4;

/// The parameters of a pipeline's rasteriser.
#[derive(Debug, Clone, Copy)]
pub struct RasterizerPlan {
    /// What Vulkan 1.0 has.
    core: vk::PipelineRasterizationStateCreateInfo<'static>,
    /// Whether to clip depth, where the device can choose that apart from clamping.
    depth_clip: Option<bool>,
    /// How lines are drawn, where the device has D3D's way.
    lines: Option<Lines>,
    /// Whether every pixel that a triangle touches is covered.
    is_conservative: bool,
    /// The pipeline's own depth bias.
    pub bias: BiasPlan,
    /// Whether the depth bias is dynamic state.
    pub has_dynamic_bias: bool,
}

impl RasterizerPlan {
    pub(super) fn new(
        shaders: GraphicsShaders<'_>,
        state: &GraphicsState,
        device: &Capabilities,
    ) -> Self {
        let (desc, has) = (&state.rasterizer, |feature| device.features.contains(feature));
        let primitive = shaders.rasterized_primitive(state.topology_type);
        let is_triangle = primitive == PrimitiveTopologyType::Triangle;
        // D3D biases neither points nor lines (15.10), nor depth that a shader gives.
        let is_biased =
            is_triangle && !shaders.pixel.is_some_and(|pixel| pixel.writes(BuiltIn::FragDepth));
        let bias = match is_biased {
            true => BiasPlan::new(desc.bias(), state.dsv_format, device),
            false => BiasPlan::default(),
        };
        let has_dynamic_bias =
            is_biased && state.flags.contains(PipelineStateFlags::DYNAMIC_DEPTH_BIAS);
        let has_lines = primitive == PrimitiveTopologyType::Line
            || is_triangle && desc.fill_mode == FillMode::Wireframe;
        let is_wide = has_lines
            && desc.line_rasterization_mode == LineRasterizationMode::QuadrilateralWide
            && device.core.wide_lines != vk::FALSE;
        // D3D always clamps to the viewport's depths (17.10), and Vulkan 1.0 only without clipping.
        let always_clamps =
            has(Features::DEPTH_CLIP_ENABLE) && device.core.depth_clamp != vk::FALSE;
        let core = vk::PipelineRasterizationStateCreateInfo::default()
            .depth_clamp_enable(always_clamps || !desc.depth_clip_enable)
            .polygon_mode(match desc.fill_mode {
                FillMode::Solid => vk::PolygonMode::FILL,
                FillMode::Wireframe => vk::PolygonMode::LINE,
            })
            .cull_mode(cull_mode(desc.cull_mode))
            .front_face(match desc.front_counter_clockwise {
                true => vk::FrontFace::COUNTER_CLOCKWISE,
                false => vk::FrontFace::CLOCKWISE,
            })
            .depth_bias_enable(has_dynamic_bias || bias.constant != 0.0 || bias.slope != 0.0)
            .depth_bias_constant_factor(bias.constant)
            .depth_bias_clamp(bias.clamp)
            .depth_bias_slope_factor(bias.slope)
            .line_width(if is_wide { WIDE_LINE } else { 1.0 });
        Self {
            core,
            depth_clip: always_clamps.then_some(desc.depth_clip_enable),
            lines: line_mode(state, device).filter(|_| has_lines),
            // Lines and points would need a property that few devices have (08892).
            is_conservative: desc.conservative_raster && is_triangle && !has_lines,
            bias,
            has_dynamic_bias,
        }
    }

    /// Calls `create` with the whole chain of structures that describes the rasteriser.
    pub fn with_create_info<T>(
        &self,
        create: impl FnOnce(&vk::PipelineRasterizationStateCreateInfo<'_>) -> T,
    ) -> T {
        let mut clip = self.depth_clip.map(|enable| {
            vk::PipelineRasterizationDepthClipStateCreateInfoEXT::default()
                .depth_clip_enable(enable)
        });
        let mut lines = self.lines.map(|mode| {
            vk::PipelineRasterizationLineStateCreateInfoKHR::default().line_rasterization_mode(mode)
        });
        let mut bias = self.bias.representation();
        let mut conservative = vk::PipelineRasterizationConservativeStateCreateInfoEXT::default()
            .conservative_rasterization_mode(vk::ConservativeRasterizationModeEXT::OVERESTIMATE);
        let mut info = self.core;
        if let Some(clip) = &mut clip {
            info = info.push_next(clip);
        }
        if let Some(lines) = &mut lines {
            info = info.push_next(lines);
        }
        if let Some(bias) = &mut bias {
            info = info.push_next(bias);
        }
        if self.is_conservative {
            info = info.push_next(&mut conservative);
        }
        create(&info)
    }
}

impl GraphicsShaders<'_> {
    /// The kind of primitive that tessellation makes. Either shader may be the one that says.
    pub(super) fn tessellated_primitive(self) -> Option<PrimitiveTopologyType> {
        [self.hull, self.domain].into_iter().flatten().filter_map(Module::output_primitive).min()
    }

    fn rasterized_primitive(self, assembled: PrimitiveTopologyType) -> PrimitiveTopologyType {
        let emitted = self.geometry.or(self.mesh).and_then(Module::output_primitive);
        emitted.or(self.tessellated_primitive()).unwrap_or(assembled)
    }
}

/// Vulkan's default lines are the driver's choice, and usually quadrilaterals (15.14.1).
fn line_mode(state: &GraphicsState, device: &Capabilities) -> Option<Lines> {
    use LineRasterizationMode::*;
    let (feature, mode) = match state.rasterizer.line_rasterization_mode {
        QuadrilateralWide | QuadrilateralNarrow => {
            (Features::RECTANGULAR_LINES, Lines::RECTANGULAR)
        }
        // Vulkan has the other two only without this (02766).
        _ if state.blend.alpha_to_coverage => return None,
        Aliased => (Features::BRESENHAM_LINES, Lines::BRESENHAM),
        AlphaAntialiased => (Features::SMOOTH_LINES, Lines::RECTANGULAR_SMOOTH),
    };
    device.features.contains(feature).then_some(mode)
}
