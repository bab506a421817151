//! Fixed-function state. D3D12 ignores the fields of a stage that is off, and callers leave them
//! zero, so those are not converted.

use douze::*;

use super::{Convert, check_enum, unknown};
use crate::com::{at_most, optional_text, present, required_slice};
use crate::error::{Result, ensure};
use crate::sys::*;

/// `D3D12_SO_NO_RASTERIZED_STREAM`
const NO_RASTERIZED_STREAM: u32 = u32::MAX;

impl Convert<RenderTargetBlendDesc> for D3D12_RENDER_TARGET_BLEND_DESC {
    fn convert(&self) -> Result<RenderTargetBlendDesc> {
        let equation = |src: u32, dest: u32, op: u32| -> Result<_> {
            Ok(BlendEquation { src: src.convert()?, dest: dest.convert()?, op: op.convert()? })
        };
        let (blends, has_logic) = (self.BlendEnable != 0, self.LogicOpEnable != 0);
        ensure(!(blends && has_logic), "BlendEnable excludes LogicOpEnable; clear one of them")?;
        let mode = if blends {
            BlendMode::Blend {
                color: equation(self.SrcBlend, self.DestBlend, self.BlendOp)?,
                alpha: equation(self.SrcBlendAlpha, self.DestBlendAlpha, self.BlendOpAlpha)?,
            }
        } else if has_logic {
            BlendMode::Logic(self.LogicOp.convert()?)
        } else {
            BlendMode::Replace
        };
        let write_mask = u32::from(self.RenderTargetWriteMask).convert()?;
        Ok(RenderTargetBlendDesc { mode, write_mask })
    }
}

impl Convert<BlendDesc> for D3D12_BLEND_DESC {
    fn convert(&self) -> Result<BlendDesc> {
        let mut desc = BlendDesc {
            alpha_to_coverage: self.AlphaToCoverageEnable != 0,
            independent_blend: self.IndependentBlendEnable != 0,
            ..BlendDesc::default()
        };
        let used = if desc.independent_blend { MAX_RENDER_TARGETS } else { 1 };
        for (target, given) in desc.render_targets.iter_mut().zip(&self.RenderTarget).take(used) {
            *target = given.convert()?;
        }
        Ok(desc)
    }
}

/// The versions differ in the type of their depth bias, and in how they choose a line mode.
macro_rules! rasterizer {
    ($($type:ident, |$desc:ident| $lines:expr;)+) => {$(
        impl Convert<RasterizerDesc> for $type {
            fn convert(&self) -> Result<RasterizerDesc> {
                let ($desc, last) = (self, D3D12_CONSERVATIVE_RASTERIZATION_MODE_ON);
                check_enum("D3D12_CONSERVATIVE_RASTERIZATION_MODE", self.ConservativeRaster, last)?;
                Ok(RasterizerDesc {
                    fill_mode: self.FillMode.convert()?,
                    cull_mode: self.CullMode.convert()?,
                    front_counter_clockwise: self.FrontCounterClockwise != 0,
                    depth_bias: self.DepthBias as _,
                    depth_bias_clamp: self.DepthBiasClamp,
                    slope_scaled_depth_bias: self.SlopeScaledDepthBias,
                    depth_clip_enable: self.DepthClipEnable != 0,
                    line_rasterization_mode: $lines,
                    forced_sample_count: self.ForcedSampleCount,
                    conservative_raster: self.ConservativeRaster != 0,
                })
            }
        }
    )+};
}

rasterizer! {
    D3D12_RASTERIZER_DESC, |desc| line_mode(desc.MultisampleEnable, desc.AntialiasedLineEnable);
    D3D12_RASTERIZER_DESC1, |desc| line_mode(desc.MultisampleEnable, desc.AntialiasedLineEnable);
    D3D12_RASTERIZER_DESC2, |desc| desc.LineRasterizationMode.convert()?;
}

fn line_mode(multisample: u32, antialiased: u32) -> LineRasterizationMode {
    match (multisample, antialiased) {
        (0, 0) => LineRasterizationMode::Aliased,
        (0, _) => LineRasterizationMode::AlphaAntialiased,
        _ => LineRasterizationMode::QuadrilateralWide,
    }
}

impl Convert<StencilFaceDesc> for D3D12_DEPTH_STENCILOP_DESC1 {
    fn convert(&self) -> Result<StencilFaceDesc> {
        Ok(StencilFaceDesc {
            fail_op: self.StencilFailOp.convert()?,
            depth_fail_op: self.StencilDepthFailOp.convert()?,
            pass_op: self.StencilPassOp.convert()?,
            func: self.StencilFunc.convert()?,
            read_mask: self.StencilReadMask,
            write_mask: self.StencilWriteMask,
        })
    }
}

impl Convert<DepthStencilDesc> for D3D12_DEPTH_STENCIL_DESC2 {
    fn convert(&self) -> Result<DepthStencilDesc> {
        let mut desc = match (self.DepthEnable, self.DepthWriteMask) {
            (0, _) => DepthStencilDesc::DISABLED,
            (_, D3D12_DEPTH_WRITE_MASK_ZERO) => {
                DepthStencilDesc::read_only(self.DepthFunc.convert()?)
            }
            (_, D3D12_DEPTH_WRITE_MASK_ALL) => {
                DepthStencilDesc::read_write(self.DepthFunc.convert()?)
            }
            (_, other) => return unknown("D3D12_DEPTH_WRITE_MASK", other),
        };
        desc.depth_bounds_test = self.DepthBoundsTestEnable != 0;
        if self.StencilEnable != 0 {
            desc.stencil_enable = true;
            (desc.front_face, desc.back_face) =
                (self.FrontFace.convert()?, self.BackFace.convert()?);
        }
        Ok(desc)
    }
}

/// The first two versions, whose faces share their masks.
pub fn depth_stencil(
    desc: &D3D12_DEPTH_STENCIL_DESC,
    bounds_test: u32,
) -> Result<DepthStencilDesc> {
    let face = |face: D3D12_DEPTH_STENCILOP_DESC| D3D12_DEPTH_STENCILOP_DESC1 {
        StencilFailOp: face.StencilFailOp,
        StencilDepthFailOp: face.StencilDepthFailOp,
        StencilPassOp: face.StencilPassOp,
        StencilFunc: face.StencilFunc,
        StencilReadMask: desc.StencilReadMask,
        StencilWriteMask: desc.StencilWriteMask,
    };
    let desc = D3D12_DEPTH_STENCIL_DESC2 {
        DepthEnable: desc.DepthEnable,
        DepthWriteMask: desc.DepthWriteMask,
        DepthFunc: desc.DepthFunc,
        StencilEnable: desc.StencilEnable,
        FrontFace: face(desc.FrontFace),
        BackFace: face(desc.BackFace),
        DepthBoundsTestEnable: bounds_test,
    };
    desc.convert()
}

impl Convert<InputElementDesc> for D3D12_INPUT_ELEMENT_DESC {
    fn convert(&self) -> Result<InputElementDesc> {
        // SAFETY: a string, by the caller's contract.
        let name = unsafe { optional_text(self.SemanticName) };
        Ok(InputElementDesc {
            semantic_name: present("SemanticName", name)?.into(),
            semantic_index: self.SemanticIndex,
            format: self.Format.convert()?,
            input_slot: self.InputSlot,
            offset: self.AlignedByteOffset,
            rate: match self.InputSlotClass {
                D3D12_INPUT_CLASSIFICATION_PER_VERTEX_DATA => InputRate::PerVertex,
                D3D12_INPUT_CLASSIFICATION_PER_INSTANCE_DATA => {
                    InputRate::PerInstance(self.InstanceDataStepRate)
                }
                other => return unknown("D3D12_INPUT_CLASSIFICATION", other),
            },
        })
    }
}

impl Convert<Vec<InputElementDesc>> for D3D12_INPUT_LAYOUT_DESC {
    fn convert(&self) -> Result<Vec<InputElementDesc>> {
        let count = at_most("NumElements", self.NumElements as usize, MAX_VERTEX_BUFFERS)?;
        // SAFETY: an array and its count, by the caller's contract.
        let elements =
            unsafe { required_slice("pInputElementDescs", self.pInputElementDescs, count) };
        elements?.iter().map(Convert::convert).collect()
    }
}

impl Convert<StreamOutputDesc> for D3D12_STREAM_OUTPUT_DESC {
    fn convert(&self) -> Result<StreamOutputDesc> {
        let count = at_most("NumEntries", self.NumEntries as usize, MAX_STREAM_OUTPUT_ENTRIES)?;
        if count == 0 {
            return Ok(StreamOutputDesc::default());
        }
        let strides = at_most("NumStrides", self.NumStrides as usize, MAX_STREAM_OUTPUT_BUFFERS)?;
        // SAFETY: an array and its count, by the caller's contract.
        let strides = unsafe { required_slice("pBufferStrides", self.pBufferStrides, strides) }?;
        // SAFETY: as above.
        let entries = unsafe { required_slice("pSODeclaration", self.pSODeclaration, count) }?;
        let entries = entries.iter().map(|entry| StreamOutputEntry {
            stream: entry.Stream,
            // SAFETY: a string, or null for a gap, by the caller's contract.
            semantic_name: unsafe { optional_text(entry.SemanticName) }.map(Into::into),
            semantic_index: entry.SemanticIndex,
            start_component: entry.StartComponent,
            component_count: entry.ComponentCount,
            output_slot: entry.OutputSlot,
        });
        Ok(StreamOutputDesc {
            entries: entries.collect(),
            strides: strides.to_vec(),
            rasterized_stream: Some(self.RasterizedStream).filter(|&s| s != NO_RASTERIZED_STREAM),
        })
    }
}
