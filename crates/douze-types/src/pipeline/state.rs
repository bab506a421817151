//! Everything in a graphics pipeline that is not a shader or the root signature.

use crate::{
    BlendDesc, CullMode, DepthStencilDesc, Format, InputElementDesc, PrimitiveTopologyType,
    RasterizerDesc, StreamOutputDesc, StripCutValue,
};

d3d12_flags! {
    /// The parts of a pipeline that a list may override.
    #[doc(alias = "D3D12_PIPELINE_STATE_FLAGS")]
    pub struct PipelineStateFlags, prefix "D3D12_PIPELINE_STATE_FLAG_", empty NONE {
        /// The three terms of the depth bias.
        const DYNAMIC_DEPTH_BIAS = 0x4;
        /// The index that ends a strip.
        const DYNAMIC_INDEX_BUFFER_STRIP_CUT = 0x8;
    }
}

/// The fixed-function part of `D3D12_GRAPHICS_PIPELINE_STATE_DESC`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct GraphicsState {
    /// Where the vertex shader's inputs lie in the vertex buffers.
    pub input_layout: Vec<InputElementDesc>,
    /// The index that ends a strip.
    #[doc(alias = "IBStripCutValue")]
    pub strip_cut: StripCutValue,
    /// The kind of primitive that is drawn.
    pub topology_type: PrimitiveTopologyType,
    /// Which outputs are written to buffers.
    pub stream_output: StreamOutputDesc,
    /// How primitives become pixels.
    pub rasterizer: RasterizerDesc,
    /// The depth and stencil tests.
    pub depth_stencil: DepthStencilDesc,
    /// How the render targets are written.
    pub blend: BlendDesc,
    /// The format of each render target's view; `Unknown` leaves a slot unused.
    pub rtv_formats: Vec<Format>,
    /// The format of the depth-stencil view. With `Unknown`, the tests apply to any that is set.
    pub dsv_format: Format,
    /// The sample count of every target.
    pub sample_count: u32,
    /// One bit for each sample that may be written.
    pub sample_mask: u32,
    /// What a list may override.
    pub flags: PipelineStateFlags,
}

impl Default for GraphicsState {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl GraphicsState {
    /// Triangles drawn to targets of these formats, with D3D12's default for all the rest.
    pub fn new(rtv_formats: &[Format]) -> Self {
        Self {
            input_layout: Vec::new(),
            strip_cut: StripCutValue::Disabled,
            topology_type: PrimitiveTopologyType::Triangle,
            stream_output: StreamOutputDesc::default(),
            rasterizer: RasterizerDesc::default(),
            depth_stencil: DepthStencilDesc::default(),
            blend: BlendDesc::default(),
            rtv_formats: rtv_formats.to_vec(),
            dsv_format: Format::Unknown,
            sample_count: 1,
            sample_mask: u32::MAX,
            flags: PipelineStateFlags::NONE,
        }
    }

    /// The same state, reading vertex buffers.
    pub fn with_input_layout(self, elements: impl IntoIterator<Item = InputElementDesc>) -> Self {
        Self { input_layout: elements.into_iter().collect(), ..self }
    }

    /// The same state for another kind of primitive.
    pub fn with_topology_type(self, topology_type: PrimitiveTopologyType) -> Self {
        Self { topology_type, ..self }
    }

    /// The same state, dropping other triangles.
    pub fn with_cull_mode(self, cull_mode: CullMode) -> Self {
        Self { rasterizer: RasterizerDesc { cull_mode, ..self.rasterizer }, ..self }
    }

    /// The same state, with counter-clockwise triangles facing the front, as in glTF.
    pub fn with_front_counter_clockwise(mut self) -> Self {
        self.rasterizer.front_counter_clockwise = true;
        self
    }

    /// The same state with this depth bias. A `clamp` of 0 sets no limit.
    pub fn with_depth_bias(mut self, constant: f32, clamp: f32, slope_scaled: f32) -> Self {
        self.rasterizer.depth_bias = constant;
        self.rasterizer.depth_bias_clamp = clamp;
        self.rasterizer.slope_scaled_depth_bias = slope_scaled;
        self
    }

    /// The same state with a depth-stencil target.
    pub fn with_depth_stencil(self, dsv_format: Format, depth_stencil: DepthStencilDesc) -> Self {
        Self { dsv_format, depth_stencil, ..self }
    }

    /// The same state with other blending.
    pub fn with_blend(self, blend: impl Into<BlendDesc>) -> Self {
        Self { blend: blend.into(), ..self }
    }

    /// The same state, with parts that a list may override.
    pub fn with_flags(self, flags: PipelineStateFlags) -> Self {
        Self { flags, ..self }
    }

    /// The same state for multisampled targets.
    pub fn with_samples(self, sample_count: u32) -> Self {
        Self { sample_count, ..self }
    }
}
