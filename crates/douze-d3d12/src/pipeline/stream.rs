//! Pipeline state streams: tagged structs, each starting at a multiple of a pointer's size.

use douze::{ComparisonFunc, DepthStencilDesc, Format, PrimitiveTopologyType, ShaderStage};

use super::recipe::{Recipe, pipeline_flags};
use crate::com::required_slice;
use crate::convert::{Convert, check_node, depth_stencil};
use crate::error::{AbiError, Result, refuse_if};
use crate::sys::*;

struct Stream<'a> {
    bytes: &'a [u8],
    /// Where the subobject that is being read starts.
    offset: usize,
    /// Where what has been read of it ends.
    end: usize,
}

impl Stream<'_> {
    fn fault<T>(&self, reason: &'static str) -> Result<T> {
        Err(AbiError::BadStream { offset: self.offset, reason }.into())
    }

    /// The next field, which is a number or a C struct.
    fn read<T: Copy>(&mut self) -> Result<T> {
        let start = self.end.next_multiple_of(align_of::<T>());
        self.end = start + size_of::<T>();
        let Some(bytes) = self.bytes.get(start..self.end) else {
            return self.fault("is cut short");
        };
        // SAFETY: there is a `T`'s worth of bytes, and the tag says that they are one.
        Ok(unsafe { bytes.as_ptr().cast::<T>().read_unaligned() })
    }

    fn convert<C: Copy + Convert<T>, T>(&mut self) -> Result<T> {
        self.read::<C>()?.convert()
    }
}

impl Convert<Recipe> for D3D12_PIPELINE_STATE_STREAM_DESC {
    fn convert(&self) -> Result<Recipe> {
        let start = self.pPipelineStateSubobjectStream.cast_const().cast();
        // SAFETY: bytes and their count, by the caller's contract.
        let bytes =
            unsafe { required_slice("pPipelineStateSubobjectStream", start, self.SizeInBytes) }?;
        let (mut stream, mut recipe, mut seen) =
            (Stream { bytes, offset: 0, end: 0 }, Recipe::default(), 0u64);
        recipe.state.topology_type = PrimitiveTopologyType::Undefined;
        while stream.offset < bytes.len() {
            let tag = stream.read()?;
            apply(tag, &mut stream, &mut recipe)?;
            let kind = match tag {
                D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DEPTH_STENCIL1
                | D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DEPTH_STENCIL2 => DEPTH_STENCIL,
                D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_RASTERIZER1
                | D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_RASTERIZER2 => {
                    D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_RASTERIZER
                }
                tag => tag,
            };
            if seen & 1 << kind != 0 {
                return stream.fault("repeats an earlier one");
            }
            seen |= 1 << kind;
            stream.offset = stream.end.next_multiple_of(size_of::<usize>());
            stream.end = stream.offset;
        }
        // Left out, the depth test is on exactly if there is a depth target.
        if seen & 1 << DEPTH_STENCIL == 0 {
            recipe.state.depth_stencil = match recipe.state.dsv_format {
                Format::Unknown => DepthStencilDesc::DISABLED,
                _ => DepthStencilDesc::read_write(ComparisonFunc::Less),
            };
        }
        Ok(recipe)
    }
}

const DEPTH_STENCIL: u32 = D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DEPTH_STENCIL;

fn apply(tag: u32, stream: &mut Stream<'_>, recipe: &mut Recipe) -> Result<()> {
    use ShaderStage::*;
    let state = &mut recipe.state;
    match tag {
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_ROOT_SIGNATURE => {
            recipe.set_root_signature(&stream.read()?)?
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_SERIALIZED_ROOT_SIGNATURE => {
            recipe.set_serialized_root_signature(&stream.read()?)?
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_VS => recipe.set_shader(Vertex, &stream.read()?)?,
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_HS => recipe.set_shader(Hull, &stream.read()?)?,
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DS => recipe.set_shader(Domain, &stream.read()?)?,
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_GS => recipe.set_shader(Geometry, &stream.read()?)?,
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_PS => recipe.set_shader(Pixel, &stream.read()?)?,
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_CS => recipe.set_shader(Compute, &stream.read()?)?,
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_AS => {
            recipe.set_shader(Amplification, &stream.read()?)?
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_MS => recipe.set_shader(Mesh, &stream.read()?)?,
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_STREAM_OUTPUT => {
            state.stream_output = stream.convert::<D3D12_STREAM_OUTPUT_DESC, _>()?;
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_BLEND => {
            state.blend = stream.convert::<D3D12_BLEND_DESC, _>()?
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_SAMPLE_MASK => state.sample_mask = stream.read()?,
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_RASTERIZER => {
            state.rasterizer = stream.convert::<D3D12_RASTERIZER_DESC, _>()?;
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_RASTERIZER1 => {
            state.rasterizer = stream.convert::<D3D12_RASTERIZER_DESC1, _>()?;
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_RASTERIZER2 => {
            state.rasterizer = stream.convert::<D3D12_RASTERIZER_DESC2, _>()?;
        }
        DEPTH_STENCIL => state.depth_stencil = depth_stencil(&stream.read()?, 0)?,
        // This version is the first, and one more word.
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DEPTH_STENCIL1 => {
            state.depth_stencil = depth_stencil(&stream.read()?, stream.read()?)?;
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DEPTH_STENCIL2 => {
            state.depth_stencil = stream.convert::<D3D12_DEPTH_STENCIL_DESC2, _>()?;
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_INPUT_LAYOUT => {
            state.input_layout = stream.convert::<D3D12_INPUT_LAYOUT_DESC, _>()?;
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_IB_STRIP_CUT_VALUE => {
            state.strip_cut = stream.convert::<u32, _>()?
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_PRIMITIVE_TOPOLOGY => {
            state.topology_type = stream.convert::<u32, _>()?
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_RENDER_TARGET_FORMATS => {
            let targets: D3D12_RT_FORMAT_ARRAY = stream.read()?;
            recipe.set_targets(&targets.RTFormats, targets.NumRenderTargets)?;
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DEPTH_STENCIL_FORMAT => {
            state.dsv_format = stream.convert::<u32, _>()?
        }
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_SAMPLE_DESC => recipe.set_samples(&stream.read()?)?,
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_NODE_MASK => check_node(stream.read()?)?,
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_CACHED_PSO => recipe.set_cached(&stream.read()?)?,
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_FLAGS => state.flags = pipeline_flags(stream.read()?)?,
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_VIEW_INSTANCING => {
            let views = stream.read::<D3D12_VIEW_INSTANCING_DESC>()?.ViewInstanceCount;
            refuse_if(views > 0, "view instancing")?;
        }
        _ => return stream.fault("has an unknown type"),
    }
    Ok(())
}
