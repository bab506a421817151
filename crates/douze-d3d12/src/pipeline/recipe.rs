//! What a pipeline is made from, whichever form its description took.

use douze::*;

use super::fingerprint::{Fingerprint, Hash128, hash_of};
use super::shader;
use crate::com::{Interface, at_most, present, required_slice};
use crate::convert::{Convert, check_node, depth_stencil};
use crate::error::{Result, ensure, refuse_if};
use crate::sys::*;

const STAGES: usize = ShaderStage::Mesh as usize + 1;

#[derive(Default)]
pub struct Recipe {
    root_signature: Option<RootSignature>,
    /// What a stream may give in place of `root_signature`.
    serialized_root_signature: Option<RootSignatureDesc>,
    /// By [`ShaderStage`].
    shaders: [Option<Shader>; STAGES],
    shader_hashes: [Hash128; STAGES],
    pub(super) state: GraphicsState,
    pub(super) cached: Option<Vec<u8>>,
}

impl Recipe {
    pub(super) fn set_root_signature(&mut self, signature: &Interface) -> Result<()> {
        let signature =
            signature.optional::<crate::root_signature::RootSignature>("pRootSignature")?;
        self.root_signature = signature.map(|signature| signature.body.clone());
        Ok(())
    }

    pub(super) fn set_serialized_root_signature(
        &mut self,
        given: &D3D12_SERIALIZED_ROOT_SIGNATURE_DESC,
    ) -> Result<()> {
        let (start, size) = (given.pSerializedBlob.cast(), given.SerializedBlobSizeInBytes);
        // SAFETY: bytes and their count, by the caller's contract.
        let blob = unsafe { required_slice("pSerializedBlob", start, size) }?;
        if !blob.is_empty() {
            self.serialized_root_signature = Some(crate::root_signature::read_blob(blob)?.0);
        }
        Ok(())
    }

    /// Makes the root signature that came as bytes. Conversion cannot, since it has no device.
    pub(super) fn on_device(mut self, device: &Device) -> Result<Self> {
        if let Some(desc) = self.serialized_root_signature.take() {
            let is_alone = self.root_signature.is_none();
            ensure(is_alone, "the stream has a root signature and a serialised one; keep one")?;
            self.root_signature = Some(device.create_root_signature(&desc)?);
        }
        Ok(self)
    }

    pub(super) fn set_shader(
        &mut self,
        stage: ShaderStage,
        code: &D3D12_SHADER_BYTECODE,
    ) -> Result<()> {
        // SAFETY: bytes and their count, by the caller's contract.
        let code = unsafe {
            required_slice("pShaderBytecode", code.pShaderBytecode.cast(), code.BytecodeLength)
        }?;
        // SAFETY: the shader is valid, by the caller's contract.
        let shader = (!code.is_empty()).then(|| unsafe { shader::read(code) });
        self.shaders[stage as usize] = shader.transpose()?;
        self.shader_hashes[stage as usize] = if code.is_empty() { [0; 16] } else { hash_of(code) };
        Ok(())
    }

    pub(super) fn set_targets(
        &mut self,
        formats: &[u32; MAX_RENDER_TARGETS],
        count: u32,
    ) -> Result<()> {
        let (used, rest) =
            formats.split_at(at_most("NumRenderTargets", count as usize, formats.len())?);
        ensure(
            rest.iter().all(|&format| format == 0),
            "a format follows the last render target; set it to UNKNOWN",
        )?;
        self.state.rtv_formats = used.iter().map(Convert::convert).collect::<Result<_>>()?;
        Ok(())
    }

    pub(super) fn set_samples(&mut self, samples: &DXGI_SAMPLE_DESC) -> Result<()> {
        let is_standard = [0, SampleDesc::STANDARD_PATTERN].contains(&samples.Quality);
        self.state.sample_count = samples.Count;
        ensure(is_standard, "there is one quality level; set `SampleDesc.Quality` to 0")
    }

    pub(super) fn set_cached(&mut self, cached: &D3D12_CACHED_PIPELINE_STATE) -> Result<()> {
        // SAFETY: bytes and their count, by the caller's contract.
        let blob = unsafe {
            required_slice("pCachedBlob", cached.pCachedBlob.cast(), cached.CachedBlobSizeInBytes)
        }?;
        self.cached = (!blob.is_empty()).then(|| blob.to_vec());
        Ok(())
    }

    fn with_common(
        signature: &Interface,
        node: u32,
        cached: &D3D12_CACHED_PIPELINE_STATE,
        flags: u32,
    ) -> Result<Self> {
        check_node(node)?;
        let mut recipe = Self::default();
        recipe.state.flags = pipeline_flags(flags)?;
        recipe.set_root_signature(signature)?;
        recipe.set_cached(cached)?;
        Ok(recipe)
    }

    /// The same for each form of one description.
    pub(super) fn fingerprint(&self) -> Fingerprint {
        // A stream fills in graphics state even for a compute shader.
        let is_compute = self.shaders[ShaderStage::Compute as usize].is_some();
        let state = if is_compute { &GraphicsState::default() } else { &self.state };
        // Other pipelines keep the fingerprints that they were saved with before there were meshes.
        let is_mesh = self.shaders[ShaderStage::Mesh as usize].is_some();
        let last = if is_mesh { ShaderStage::Mesh } else { ShaderStage::Compute };
        Fingerprint::new(self.root_signature.as_ref(), &self.shader_hashes[..=last as usize], state)
    }

    pub(super) fn compile(
        &self,
        device: &Device,
        cache: Option<&PipelineCache>,
    ) -> Result<PipelineState> {
        // SPIR-V has no place for a root signature.
        let embedded = match self.root_signature {
            None => shader::embedded_root_signature(device, self.shaders.iter().flatten())?,
            Some(_) => None,
        };
        let root_signature = self.root_signature.as_ref().or(embedded.as_ref());
        let root_signature = present("pRootSignature", root_signature)?;
        let shader = |stage| self.shaders[stage as usize].as_ref();
        if let Some(shader) = shader(ShaderStage::Compute) {
            let is_alone = self.shaders.iter().flatten().count() == 1;
            ensure(is_alone, "a compute pipeline has no other shader; make two pipelines")?;
            return Ok(device.create_compute_pipeline_state(&ComputePipelineDesc {
                root_signature,
                shader,
                cache,
            })?);
        }
        if shader(ShaderStage::Amplification).or(shader(ShaderStage::Mesh)).is_some() {
            use ShaderStage::*;
            if [Vertex, Hull, Domain, Geometry].into_iter().any(|stage| shader(stage).is_some()) {
                return Err(douze::Error::from(PipelineError::GeometrySource).into());
            }
            return Ok(device.create_mesh_pipeline_state(&MeshPipelineDesc {
                root_signature,
                amplification_shader: shader(Amplification),
                mesh_shader: present("MS", shader(Mesh))?,
                pixel_shader: shader(Pixel),
                state: self.state.clone(),
                cache,
            })?);
        }
        Ok(device.create_graphics_pipeline_state(&GraphicsPipelineDesc {
            root_signature,
            vertex_shader: present("VS, MS or CS", shader(ShaderStage::Vertex))?,
            hull_shader: shader(ShaderStage::Hull),
            domain_shader: shader(ShaderStage::Domain),
            geometry_shader: shader(ShaderStage::Geometry),
            pixel_shader: shader(ShaderStage::Pixel),
            state: self.state.clone(),
            cache,
        })?)
    }
}

pub(super) fn pipeline_flags(flags: u32) -> Result<PipelineStateFlags> {
    refuse_if(flags & D3D12_PIPELINE_STATE_FLAG_TOOL_DEBUG != 0, "TOOL_DEBUG, which is for WARP")?;
    flags.convert()
}

impl Convert<Recipe> for D3D12_COMPUTE_PIPELINE_STATE_DESC {
    fn convert(&self) -> Result<Recipe> {
        let mut recipe =
            Recipe::with_common(&self.pRootSignature, self.NodeMask, &self.CachedPSO, self.Flags)?;
        recipe.set_shader(ShaderStage::Compute, &self.CS)?;
        Ok(recipe)
    }
}

impl Convert<Recipe> for D3D12_GRAPHICS_PIPELINE_STATE_DESC {
    fn convert(&self) -> Result<Recipe> {
        use ShaderStage::*;
        let mut recipe =
            Recipe::with_common(&self.pRootSignature, self.NodeMask, &self.CachedPSO, self.Flags)?;
        let shaders = [self.VS, self.HS, self.DS, self.GS, self.PS];
        for (stage, code) in [Vertex, Hull, Domain, Geometry, Pixel].into_iter().zip(&shaders) {
            recipe.set_shader(stage, code)?;
        }
        recipe.state = GraphicsState {
            input_layout: self.InputLayout.convert()?,
            strip_cut: self.IBStripCutValue.convert()?,
            topology_type: self.PrimitiveTopologyType.convert()?,
            stream_output: self.StreamOutput.convert()?,
            rasterizer: self.RasterizerState.convert()?,
            depth_stencil: depth_stencil(&self.DepthStencilState, 0)?,
            blend: self.BlendState.convert()?,
            dsv_format: self.DSVFormat.convert()?,
            sample_mask: self.SampleMask,
            ..recipe.state
        };
        recipe.set_targets(&self.RTVFormats, self.NumRenderTargets)?;
        recipe.set_samples(&self.SampleDesc)?;
        Ok(recipe)
    }
}
