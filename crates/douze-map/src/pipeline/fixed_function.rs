//! The Vulkan names of D3D12's fixed-function values.

use ash::vk;
use douze_types::{
    Blend, BlendEquation, BlendMode, BlendOp, ComparisonFunc, CullMode, LogicOp, PrimitiveTopology,
    RenderTargetBlendDesc, StencilFaceDesc, StencilOp, Viewport,
};

use crate::{Capabilities, Features};

/// D3D12 counts comparisons, stencil operations and blend operations from 1, in Vulkan's order.
const fn one_less(raw: u32) -> i32 {
    raw.saturating_sub(1) as i32
}

pub(super) const fn compare_op(func: ComparisonFunc) -> vk::CompareOp {
    vk::CompareOp::from_raw(one_less(func as u32))
}

const fn stencil_op(op: StencilOp) -> vk::StencilOp {
    vk::StencilOp::from_raw(one_less(op as u32))
}

const fn blend_op(op: BlendOp) -> vk::BlendOp {
    vk::BlendOp::from_raw(one_less(op as u32))
}

pub(super) fn stencil_face(face: &StencilFaceDesc) -> vk::StencilOpState {
    vk::StencilOpState {
        fail_op: stencil_op(face.fail_op),
        pass_op: stencil_op(face.pass_op),
        depth_fail_op: stencil_op(face.depth_fail_op),
        compare_op: compare_op(face.func),
        compare_mask: face.read_mask.into(),
        write_mask: face.write_mask.into(),
        reference: 0,
    }
}

pub(super) const fn cull_mode(mode: CullMode) -> vk::CullModeFlags {
    match mode {
        CullMode::None => vk::CullModeFlags::NONE,
        CullMode::Front => vk::CullModeFlags::FRONT,
        CullMode::Back => vk::CullModeFlags::BACK,
    }
}

/// `is_opaque` says that the target's alpha bits are padding, which blends as 1.
const fn blend_factor(factor: Blend, is_opaque: bool) -> vk::BlendFactor {
    use vk::BlendFactor as Vk;
    match factor {
        Blend::DestAlpha if is_opaque => Vk::ONE,
        Blend::InvDestAlpha | Blend::SrcAlphaSat if is_opaque => Vk::ZERO,
        Blend::Zero => Vk::ZERO,
        Blend::One => Vk::ONE,
        Blend::SrcColor => Vk::SRC_COLOR,
        Blend::InvSrcColor => Vk::ONE_MINUS_SRC_COLOR,
        Blend::SrcAlpha => Vk::SRC_ALPHA,
        Blend::InvSrcAlpha => Vk::ONE_MINUS_SRC_ALPHA,
        Blend::DestAlpha => Vk::DST_ALPHA,
        Blend::InvDestAlpha => Vk::ONE_MINUS_DST_ALPHA,
        Blend::DestColor => Vk::DST_COLOR,
        Blend::InvDestColor => Vk::ONE_MINUS_DST_COLOR,
        Blend::SrcAlphaSat => Vk::SRC_ALPHA_SATURATE,
        Blend::BlendFactor => Vk::CONSTANT_COLOR,
        Blend::InvBlendFactor => Vk::ONE_MINUS_CONSTANT_COLOR,
        Blend::Src1Color => Vk::SRC1_COLOR,
        Blend::InvSrc1Color => Vk::ONE_MINUS_SRC1_COLOR,
        Blend::Src1Alpha => Vk::SRC1_ALPHA,
        Blend::InvSrc1Alpha => Vk::ONE_MINUS_SRC1_ALPHA,
        Blend::AlphaFactor => Vk::CONSTANT_ALPHA,
        Blend::InvAlphaFactor => Vk::ONE_MINUS_CONSTANT_ALPHA,
    }
}

pub(super) fn blend_attachment(
    desc: &RenderTargetBlendDesc,
    is_opaque: bool,
) -> vk::PipelineColorBlendAttachmentState {
    let mask = vk::ColorComponentFlags::from_raw(desc.write_mask.bits());
    let state = vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask);
    let BlendMode::Blend { color, alpha } = desc.mode else { return state };
    let factors = |it: BlendEquation| [it.src, it.dest].map(|one| blend_factor(one, is_opaque));
    let ([src_color, dst_color], [src_alpha, dst_alpha]) = (factors(color), factors(alpha));
    state
        .blend_enable(true)
        .src_color_blend_factor(src_color)
        .dst_color_blend_factor(dst_color)
        .color_blend_op(blend_op(color.op))
        .src_alpha_blend_factor(src_alpha)
        .dst_alpha_blend_factor(dst_alpha)
        .alpha_blend_op(blend_op(alpha.op))
}

pub(super) const fn logic_op(op: LogicOp) -> vk::LogicOp {
    use vk::LogicOp as Vk;
    match op {
        LogicOp::Clear => Vk::CLEAR,
        LogicOp::Set => Vk::SET,
        LogicOp::Copy => Vk::COPY,
        LogicOp::CopyInverted => Vk::COPY_INVERTED,
        LogicOp::Noop => Vk::NO_OP,
        LogicOp::Invert => Vk::INVERT,
        LogicOp::And => Vk::AND,
        LogicOp::Nand => Vk::NAND,
        LogicOp::Or => Vk::OR,
        LogicOp::Nor => Vk::NOR,
        LogicOp::Xor => Vk::XOR,
        LogicOp::Equiv => Vk::EQUIVALENT,
        LogicOp::AndReverse => Vk::AND_REVERSE,
        LogicOp::AndInverted => Vk::AND_INVERTED,
        LogicOp::OrReverse => Vk::OR_REVERSE,
        LogicOp::OrInverted => Vk::OR_INVERTED,
    }
}

/// The Vulkan topology. One that is not set gives points, and no pipeline accepts it.
pub const fn topology(topology: PrimitiveTopology) -> vk::PrimitiveTopology {
    use {PrimitiveTopology::*, vk::PrimitiveTopology as Vk};
    match topology {
        Undefined | PointList => Vk::POINT_LIST,
        LineList => Vk::LINE_LIST,
        LineStrip => Vk::LINE_STRIP,
        TriangleList => Vk::TRIANGLE_LIST,
        TriangleStrip => Vk::TRIANGLE_STRIP,
        TriangleFan => Vk::TRIANGLE_FAN,
        LineListAdj => Vk::LINE_LIST_WITH_ADJACENCY,
        LineStripAdj => Vk::LINE_STRIP_WITH_ADJACENCY,
        TriangleListAdj => Vk::TRIANGLE_LIST_WITH_ADJACENCY,
        TriangleStripAdj => Vk::TRIANGLE_STRIP_WITH_ADJACENCY,
        PatchList(_) => Vk::PATCH_LIST,
    }
}

/// The Vulkan viewport, upside down so that clip-space +y points up, with `depth_shift` added to
/// its depths. An empty viewport, which Vulkan forbids, gives `None`.
pub fn viewport(viewport: &Viewport, depth_shift: f32) -> Option<vk::Viewport> {
    let Viewport { x, y, width, height, min_depth, max_depth } = *viewport;
    (width > 0.0 && height != 0.0).then_some(vk::Viewport {
        x,
        y: y + height,
        width,
        height: -height,
        min_depth: min_depth + depth_shift,
        max_depth: max_depth + depth_shift,
    })
}

/// The nearest viewport to `given` that the device takes. One that is no rectangle becomes empty.
pub fn clamp_viewport(given: &Viewport, device: &Capabilities) -> Viewport {
    let Viewport { x, y, width, height, min_depth, max_depth } = *given;
    if width < 0.0 || ![x, y, width, height, min_depth, max_depth].iter().all(|it| it.is_finite()) {
        return Viewport::new(0, 0);
    }
    let [low, high] = device.limits.viewport_bounds_range;
    let axis = |start: f32, size: f32, largest: u32| {
        let start = start.clamp(low, high);
        let size = size.clamp(-(largest as f32), largest as f32);
        // Whole pixels keep the far edge inside, whatever the sum rounds to.
        let room = size.clamp(low - start.floor(), high - start.ceil());
        (start, if (low..=high).contains(&(start + size)) { size } else { room })
    };
    let [widest, tallest] = device.limits.max_viewport_dimensions;
    let ((x, width), (y, height)) = (axis(x, width, widest), axis(y, height, tallest));
    // Microsoft's OpenGL driver maps depth to -1 to 1, and relies on drivers to do as it says.
    let is_unrestricted = device.features.contains(Features::DEPTH_RANGE_UNRESTRICTED);
    let depth = |depth: f32| if is_unrestricted { depth } else { depth.clamp(0.0, 1.0) };
    Viewport { x, y, width, height, min_depth: depth(min_depth), max_depth: depth(max_depth) }
}
