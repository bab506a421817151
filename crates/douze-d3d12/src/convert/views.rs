//! Descriptions of views: a tag and a union each.

use douze::*;
use douze_types::CUBE_FACES;

use super::{Convert, check_flags, unknown};
use crate::error::{AbiError, Result, ensure};
use crate::sys::*;

macro_rules! mips {
    ($view:expr) => {
        Span::new($view.MostDetailedMip, $view.MipLevels)
    };
}

macro_rules! slices {
    ($view:expr) => {
        Span::new($view.FirstArraySlice, $view.ArraySize)
    };
}

/// The raw flag has the same value for both kinds of view.
#[inline(always)]
fn elements(first: u64, count: u32, stride: u32, flags: u32) -> Result<BufferElements> {
    check_flags("flags of a buffer view", flags, D3D12_BUFFER_SRV_FLAG_RAW)?;
    ensure(
        flags == 0 || stride == 0,
        "a raw view has no structures; set StructureByteStride to 0",
    )?;
    let layout = match (flags, stride) {
        (0, 0) => ElementLayout::Typed,
        (0, stride) => ElementLayout::Structured { stride },
        _ => ElementLayout::Raw,
    };
    Ok(BufferElements { first, count, layout })
}

/// Only chroma is written through a plane other than the first. douze knows it by the view's format.
#[inline(always)]
fn check_plane(plane: u32, format: u32) -> Result<()> {
    let is_chroma = |view| {
        [Format::Nv12, Format::P016].iter().any(|it| it.video_plane_for(view) == Some(plane))
    };
    ensure(
        plane == 0 || Format::from_raw(format).is_some_and(is_chroma),
        "`PlaneSlice` is 1 only in a two-channel view of video's chroma; set it to 0",
    )
}

impl Convert<ShaderResourceViewDesc> for D3D12_SHADER_RESOURCE_VIEW_DESC {
    #[inline(always)]
    fn convert(&self) -> Result<ShaderResourceViewDesc> {
        use SrvDimension::*;
        let view = &self.Anonymous;
        // SAFETY: each arm reads the member that the tag names.
        let (dimension, min_lod_clamp) = unsafe {
            match self.ViewDimension {
                D3D12_SRV_DIMENSION_BUFFER => {
                    let v = &view.Buffer;
                    let elements =
                        elements(v.FirstElement, v.NumElements, v.StructureByteStride, v.Flags);
                    (Buffer(elements?), 0.0)
                }
                D3D12_SRV_DIMENSION_TEXTURE1D => {
                    (Texture1d { mips: mips!(view.Texture1D) }, view.Texture1D.ResourceMinLODClamp)
                }
                D3D12_SRV_DIMENSION_TEXTURE1DARRAY => {
                    let v = &view.Texture1DArray;
                    (Texture1dArray { mips: mips!(v), slices: slices!(v) }, v.ResourceMinLODClamp)
                }
                D3D12_SRV_DIMENSION_TEXTURE2D => {
                    let v = &view.Texture2D;
                    (Texture2d { mips: mips!(v), plane: v.PlaneSlice }, v.ResourceMinLODClamp)
                }
                D3D12_SRV_DIMENSION_TEXTURE2DARRAY => {
                    let v = &view.Texture2DArray;
                    let (mips, slices, plane) = (mips!(v), slices!(v), v.PlaneSlice);
                    (Texture2dArray { mips, slices, plane }, v.ResourceMinLODClamp)
                }
                D3D12_SRV_DIMENSION_TEXTURE2DMS => (Texture2dMs, 0.0),
                D3D12_SRV_DIMENSION_TEXTURE2DMSARRAY => {
                    (Texture2dMsArray { slices: slices!(view.Texture2DMSArray) }, 0.0)
                }
                D3D12_SRV_DIMENSION_TEXTURE3D => {
                    (Texture3d { mips: mips!(view.Texture3D) }, view.Texture3D.ResourceMinLODClamp)
                }
                D3D12_SRV_DIMENSION_TEXTURECUBE => {
                    let v = &view.TextureCube;
                    (TextureCube { mips: mips!(v) }, v.ResourceMinLODClamp)
                }
                D3D12_SRV_DIMENSION_TEXTURECUBEARRAY => {
                    let v = &view.TextureCubeArray;
                    let faces =
                        Span::new(v.First2DArrayFace, v.NumCubes.saturating_mul(CUBE_FACES));
                    (TextureCubeArray { mips: mips!(v), faces }, v.ResourceMinLODClamp)
                }
                other => return unknown("D3D12_SRV_DIMENSION", other),
            }
        };
        let (format, mapping) = (self.Format.convert()?, self.Shader4ComponentMapping.convert()?);
        Ok(ShaderResourceViewDesc { format, dimension, component_mapping: mapping, min_lod_clamp })
    }
}

impl Convert<UnorderedAccessViewDesc> for D3D12_UNORDERED_ACCESS_VIEW_DESC {
    #[inline(always)]
    fn convert(&self) -> Result<UnorderedAccessViewDesc> {
        use UavDimension::*;
        let (view, mut counter_offset) = (&self.Anonymous, 0);
        // SAFETY: each arm reads the member that the tag names.
        let dimension = unsafe {
            match self.ViewDimension {
                D3D12_UAV_DIMENSION_BUFFER => {
                    let v = &view.Buffer;
                    counter_offset = v.CounterOffsetInBytes;
                    Buffer(elements(v.FirstElement, v.NumElements, v.StructureByteStride, v.Flags)?)
                }
                D3D12_UAV_DIMENSION_TEXTURE1D => Texture1d { mip: view.Texture1D.MipSlice },
                D3D12_UAV_DIMENSION_TEXTURE1DARRAY => {
                    let v = &view.Texture1DArray;
                    Texture1dArray { mip: v.MipSlice, slices: slices!(v) }
                }
                D3D12_UAV_DIMENSION_TEXTURE2D => {
                    let v = &view.Texture2D;
                    check_plane(v.PlaneSlice, self.Format)?;
                    Texture2d { mip: v.MipSlice }
                }
                D3D12_UAV_DIMENSION_TEXTURE2DARRAY => {
                    let v = &view.Texture2DArray;
                    check_plane(v.PlaneSlice, self.Format)?;
                    Texture2dArray { mip: v.MipSlice, slices: slices!(v) }
                }
                D3D12_UAV_DIMENSION_TEXTURE3D => {
                    let v = &view.Texture3D;
                    Texture3d { mip: v.MipSlice, slices: Span::new(v.FirstWSlice, v.WSize) }
                }
                D3D12_UAV_DIMENSION_TEXTURE2DMS | D3D12_UAV_DIMENSION_TEXTURE2DMSARRAY => {
                    return Err(AbiError::Unsupported { what: "multisampled UAVs" }.into());
                }
                other => return unknown("D3D12_UAV_DIMENSION", other),
            }
        };
        Ok(UnorderedAccessViewDesc { format: self.Format.convert()?, dimension, counter_offset })
    }
}

impl Convert<RenderTargetViewDesc> for D3D12_RENDER_TARGET_VIEW_DESC {
    #[inline(always)]
    fn convert(&self) -> Result<RenderTargetViewDesc> {
        use RtvDimension::*;
        let view = &self.Anonymous;
        // SAFETY: each arm reads the member that the tag names.
        let dimension = unsafe {
            match self.ViewDimension {
                D3D12_RTV_DIMENSION_TEXTURE1D => Texture1d { mip: view.Texture1D.MipSlice },
                D3D12_RTV_DIMENSION_TEXTURE1DARRAY => {
                    let v = &view.Texture1DArray;
                    Texture1dArray { mip: v.MipSlice, slices: slices!(v) }
                }
                D3D12_RTV_DIMENSION_TEXTURE2D => {
                    let v = &view.Texture2D;
                    check_plane(v.PlaneSlice, self.Format)?;
                    Texture2d { mip: v.MipSlice }
                }
                D3D12_RTV_DIMENSION_TEXTURE2DARRAY => {
                    let v = &view.Texture2DArray;
                    check_plane(v.PlaneSlice, self.Format)?;
                    Texture2dArray { mip: v.MipSlice, slices: slices!(v) }
                }
                D3D12_RTV_DIMENSION_TEXTURE2DMS => Texture2dMs,
                D3D12_RTV_DIMENSION_TEXTURE2DMSARRAY => {
                    Texture2dMsArray { slices: slices!(view.Texture2DMSArray) }
                }
                D3D12_RTV_DIMENSION_TEXTURE3D => {
                    let v = &view.Texture3D;
                    Texture3d { mip: v.MipSlice, slices: Span::new(v.FirstWSlice, v.WSize) }
                }
                D3D12_RTV_DIMENSION_BUFFER => {
                    Buffer { first: view.Buffer.FirstElement, count: view.Buffer.NumElements }
                }
                other => return unknown("D3D12_RTV_DIMENSION", other),
            }
        };
        Ok(RenderTargetViewDesc { format: self.Format.convert()?, dimension })
    }
}

impl Convert<DepthStencilViewDesc> for D3D12_DEPTH_STENCIL_VIEW_DESC {
    #[inline(always)]
    fn convert(&self) -> Result<DepthStencilViewDesc> {
        use DsvDimension::*;
        let view = &self.Anonymous;
        // SAFETY: each arm reads the member that the tag names.
        let dimension = unsafe {
            match self.ViewDimension {
                D3D12_DSV_DIMENSION_TEXTURE1D => Texture1d { mip: view.Texture1D.MipSlice },
                D3D12_DSV_DIMENSION_TEXTURE1DARRAY => {
                    let v = &view.Texture1DArray;
                    Texture1dArray { mip: v.MipSlice, slices: slices!(v) }
                }
                D3D12_DSV_DIMENSION_TEXTURE2D => Texture2d { mip: view.Texture2D.MipSlice },
                D3D12_DSV_DIMENSION_TEXTURE2DARRAY => {
                    let v = &view.Texture2DArray;
                    Texture2dArray { mip: v.MipSlice, slices: slices!(v) }
                }
                D3D12_DSV_DIMENSION_TEXTURE2DMS => Texture2dMs,
                D3D12_DSV_DIMENSION_TEXTURE2DMSARRAY => {
                    Texture2dMsArray { slices: slices!(view.Texture2DMSArray) }
                }
                other => return unknown("D3D12_DSV_DIMENSION", other),
            }
        };
        let (format, flags) = (self.Format.convert()?, self.Flags.convert()?);
        Ok(DepthStencilViewDesc { format, dimension, flags })
    }
}
