//! How primitives become pixels.

use crate::Rect;

d3d12_enum! {
    /// Whether triangles are filled.
    #[doc(alias = "D3D12_FILL_MODE")]
    pub enum FillMode, prefix "D3D12_FILL_MODE_" {
        Wireframe = 2 => "WIREFRAME",
        Solid = 3 => "SOLID",
    }
}

d3d12_enum! {
    /// Which triangles are dropped.
    #[doc(alias = "D3D12_CULL_MODE")]
    pub enum CullMode, prefix "D3D12_CULL_MODE_" {
        None = 1 => "NONE",
        Front = 2 => "FRONT",
        Back = 3 => "BACK",
    }
}

d3d12_enum! {
    /// Which pixels a line, or an edge of a wireframe triangle, covers.
    #[doc(alias = "D3D12_LINE_RASTERIZATION_MODE")]
    pub enum LineRasterizationMode, prefix "D3D12_LINE_RASTERIZATION_MODE_" {
        Aliased = 0 => "ALIASED",
        AlphaAntialiased = 1 => "ALPHA_ANTIALIASED",
        QuadrilateralWide = 2 => "QUADRILATERAL_WIDE",
        QuadrilateralNarrow = 3 => "QUADRILATERAL_NARROW",
    }
}

/// How primitives become pixels.
#[doc(alias = "D3D12_RASTERIZER_DESC")]
#[derive(Debug, Clone, Copy)]
pub struct RasterizerDesc {
    /// Whether triangles are filled.
    pub fill_mode: FillMode,
    /// Which triangles are dropped.
    pub cull_mode: CullMode,
    /// Whether triangles that run anticlockwise on the render target face the front.
    pub front_counter_clockwise: bool,
    /// Added to depth, in units of the depth format's smallest step.
    pub depth_bias: f32,
    /// The largest bias (the smallest, if negative), or 0 for no limit.
    pub depth_bias_clamp: f32,
    /// Added to depth, in units of the triangle's depth slope.
    pub slope_scaled_depth_bias: f32,
    /// Whether primitives are clipped at the near and far planes. Otherwise depth is clamped.
    pub depth_clip_enable: bool,
    /// How lines are drawn.
    #[doc(alias = "MultisampleEnable", alias = "AntialiasedLineEnable")]
    pub line_rasterization_mode: LineRasterizationMode,
    /// The sample count to rasterise with where no depth buffer is bound, or 0 for the targets'.
    pub forced_sample_count: u32,
    /// Whether every pixel that a primitive touches is shaded.
    pub conservative_raster: bool,
}

impl Default for RasterizerDesc {
    fn default() -> Self {
        Self {
            fill_mode: FillMode::Solid,
            cull_mode: CullMode::Back,
            front_counter_clockwise: false,
            depth_bias: 0.0,
            depth_bias_clamp: 0.0,
            slope_scaled_depth_bias: 0.0,
            depth_clip_enable: true,
            line_rasterization_mode: LineRasterizationMode::Aliased,
            forced_sample_count: 0,
            conservative_raster: false,
        }
    }
}

impl RasterizerDesc {
    /// The three terms of its depth bias.
    pub const fn bias(&self) -> DepthBias {
        DepthBias {
            constant: self.depth_bias,
            clamp: self.depth_bias_clamp,
            slope_scaled: self.slope_scaled_depth_bias,
        }
    }
}

/// What is added to the depth of a triangle's pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct DepthBias {
    /// In units of the depth format's smallest step.
    pub constant: f32,
    /// The largest sum (the smallest, if negative), or 0 for no limit.
    pub clamp: f32,
    /// In units of the triangle's depth slope.
    pub slope_scaled: f32,
}

impl DepthBias {
    /// Whether no term is infinite or not a number.
    pub fn is_finite(&self) -> bool {
        [self.constant, self.clamp, self.slope_scaled].iter().all(|term| term.is_finite())
    }
}

/// The most sample positions that can be set.
pub const MAX_SAMPLE_POSITIONS: usize = 16;

/// Where a sample lies, in sixteenths of a pixel from its centre. Each axis runs from -8 to 7.
#[doc(alias = "D3D12_SAMPLE_POSITION")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct SamplePosition {
    /// To the right.
    pub x: i8,
    /// Downwards.
    pub y: i8,
}

impl SamplePosition {
    /// Whether it lies within the pixel.
    pub const fn is_valid(self) -> bool {
        matches!((self.x, self.y), (-8..=7, -8..=7))
    }
}

/// The most viewports, and scissor rectangles, that can be set.
#[doc(alias = "D3D12_VIEWPORT_AND_SCISSORRECT_OBJECT_COUNT_PER_PIPELINE")]
pub const MAX_VIEWPORTS: usize = 16;

/// Where clip space lands on the render target. Clip-space +y points up, towards `y`.
#[doc(alias = "D3D12_VIEWPORT")]
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Viewport {
    /// The left edge, in pixels.
    pub x: f32,
    /// The top edge, in pixels.
    pub y: f32,
    /// The width, in pixels.
    pub width: f32,
    /// The height, in pixels.
    pub height: f32,
    /// The depth of the near plane.
    pub min_depth: f32,
    /// The depth of the far plane.
    pub max_depth: f32,
}

impl Viewport {
    /// The whole of a `width` x `height` target, with depth from 0 to 1.
    pub const fn new(width: u32, height: u32) -> Self {
        let (width, height) = (width as f32, height as f32);
        Self { x: 0.0, y: 0.0, width, height, min_depth: 0.0, max_depth: 1.0 }
    }

    /// The scissor rectangle that cuts nothing off.
    pub fn scissor(&self) -> Rect {
        let (right, bottom) = ((self.x + self.width).ceil(), (self.y + self.height).ceil());
        Rect::new(self.x.floor() as i32, self.y.floor() as i32, right as i32, bottom as i32)
    }

    /// The part of `scissor` that a draw can reach. D3D also cuts at the viewport's own edges,
    /// each rounded down to a whole pixel.
    pub fn cut(&self, scissor: &Rect) -> Rect {
        let edges = |start: f32, size: f32| {
            [start.min(start + size), start.max(start + size)].map(|edge| edge.floor() as i32)
        };
        let ([left, right], [top, bottom]) =
            (edges(self.x, self.width), edges(self.y, self.height));
        Rect::new(
            scissor.left.max(left),
            scissor.top.max(top),
            scissor.right.min(right),
            scissor.bottom.min(bottom),
        )
    }

    /// Whether the edges lie within D3D12's bounds and the depths within 0 to 1. A negative
    /// height flips the image.
    pub fn is_valid(&self) -> bool {
        let edges = [self.x, self.y, self.x + self.width, self.y + self.height];
        self.width >= 0.0
            && edges.iter().all(|edge| (-32768.0..=32767.0).contains(edge))
            && [self.min_depth, self.max_depth].iter().all(|depth| (0.0..=1.0).contains(depth))
    }
}
