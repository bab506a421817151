//! The root signature that every pass shares, and the pipelines of `shaders/demo`.

use douze::{
    ComparisonFunc, ComputePipelineDesc, DepthStencilDesc, DescriptorRange, Device, Filter, Format,
    GraphicsPipelineDesc, GraphicsState, InputElementDesc, PipelineState, Result, RootParameter,
    RootSignatureDesc, RootSignatureFlags, SamplerDesc, Shader, StaticSamplerDesc,
    TextureAddressMode,
};

pub const COLOR: Format = Format::R8G8B8A8UnormSrgb;
pub const HDR: Format = Format::R16G16B16A16Float;
pub const DEPTH: Format = Format::D32Float;
pub const DISPLAY: Format = Format::R8G8B8A8Unorm;

/// The root parameters.
pub mod root {
    pub const SCENE: u32 = 0;
    pub const CAMERA: u32 = 1;
    /// A table of the assets' textures.
    pub const ASSETS: u32 = 2;
    /// A table of a dispatch's output, and then its inputs.
    pub const PASS: u32 = 3;
}
pub const ASSET_TEXTURES: u32 = 3;
pub const PASS_INPUTS: u32 = 5;

macro_rules! shader {
    ($name:literal) => {
        &trusted(include_bytes!(concat!("../../shaders/", $name, ".spv")))?
    };
}

#[expect(unsafe_code)]
fn trusted(spirv: &'static [u8]) -> Result<Shader> {
    // SAFETY: `shader!` passes slangc's output, and none of it indexes descriptors.
    unsafe { Shader::new(spirv) }
}

pub struct Pipelines {
    pub shadow: PipelineState,
    pub g_buffer: PipelineState,
    pub light: PipelineState,
    pub shrink: PipelineState,
    pub grow: PipelineState,
    pub tone_map: PipelineState,
}

impl Pipelines {
    pub fn new(device: &Device) -> Result<Self> {
        let sampler = |filter| SamplerDesc::new(filter, TextureAddressMode::Clamp);
        let tiling = SamplerDesc::new(Filter::MinMagMipLinear, TextureAddressMode::Wrap);
        let shadows =
            sampler(Filter::MinMagLinearMipPoint).with_comparison(ComparisonFunc::LessEqual);
        let root = RootSignatureDesc::new([
            RootParameter::cbv(0),
            RootParameter::cbv(1),
            RootParameter::table([DescriptorRange::srv(ASSET_TEXTURES, 0).with_space(1)]),
            RootParameter::table([
                DescriptorRange::uav(1, 0),
                DescriptorRange::srv(PASS_INPUTS, 0),
            ]),
        ])
        .with_static_sampler(StaticSamplerDesc::new(0, sampler(Filter::MinMagMipLinear)))
        .with_static_sampler(StaticSamplerDesc::new(1, tiling))
        .with_static_sampler(StaticSamplerDesc::new(2, shadows))
        .with_static_sampler(StaticSamplerDesc::new(3, sampler(Filter::MinMagMipPoint)))
        .with_flags(RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT);
        let root = device.create_root_signature(&root)?;

        let place = shader!("place");
        let graphics = |pixel: Option<&Shader>, targets: &[Format], nearer: ComparisonFunc| {
            let state = GraphicsState::new(targets)
                .with_input_layout([0, 1].map(|location| {
                    InputElementDesc::at_location(location, Format::R32G32B32Float)
                }))
                .with_depth_stencil(DEPTH, DepthStencilDesc::read_write(nearer));
            device.create_graphics_pipeline_state(&GraphicsPipelineDesc::new(
                &root, place, pixel, state,
            ))
        };
        let compute = |shader: &Shader| {
            device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, shader))
        };
        Ok(Self {
            shadow: graphics(None, &[], ComparisonFunc::Less)?,
            g_buffer: graphics(Some(shader!("describe")), &[COLOR, HDR], ComparisonFunc::Greater)?,
            light: compute(shader!("light"))?,
            shrink: compute(shader!("shrink"))?,
            grow: compute(shader!("grow"))?,
            tone_map: compute(shader!("tone_map"))?,
        })
    }
}
