//! Graphics pipelines whose geometry comes from a mesh shader.

use douze_map::{GraphicsShaders, plan_graphics};
use douze_types::GraphicsState;

use super::{PipelineCache, PipelineState, RootSignature, Shader, for_pixel_shader};
use crate::{Device, Result};

/// What a mesh pipeline is made of. It takes the graphics root signature and arguments.
#[doc(alias = "D3DX12_MESH_SHADER_PIPELINE_STATE_DESC")]
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct MeshPipelineDesc<'a> {
    /// The arguments that the shaders take.
    pub root_signature: &'a RootSignature,
    /// The amplification shader, which starts groups of the mesh shader and gives them a payload.
    pub amplification_shader: Option<&'a Shader>,
    /// The mesh shader.
    pub mesh_shader: &'a Shader,
    /// The pixel shader, whose inputs may be in any order. Without one, only depth and stencil are
    /// written.
    pub pixel_shader: Option<&'a Shader>,
    /// Everything that is not programmable. There is no stream output, and the input layout, the
    /// strip cut and the topology type are ignored.
    pub state: GraphicsState,
    /// Where compiled code is looked up and kept.
    #[doc(alias = "CachedPSO")]
    pub cache: Option<&'a PipelineCache>,
}

impl<'a> MeshPipelineDesc<'a> {
    /// A pipeline with no amplification shader or cache.
    pub fn new(
        root_signature: &'a RootSignature,
        mesh_shader: &'a Shader,
        pixel_shader: impl Into<Option<&'a Shader>>,
        state: GraphicsState,
    ) -> Self {
        let pixel_shader = pixel_shader.into();
        Self {
            root_signature,
            amplification_shader: None,
            mesh_shader,
            pixel_shader,
            state,
            cache: None,
        }
    }

    /// The same pipeline, with an amplification shader.
    #[must_use]
    pub fn with_amplification(self, shader: impl Into<Option<&'a Shader>>) -> Self {
        Self { amplification_shader: shader.into(), ..self }
    }
}

impl Device {
    /// Compiles a pipeline for [`dispatch_mesh`](crate::CommandList::dispatch_mesh). It needs a
    /// [`Profile::mesh_shader_tier`](crate::Profile::mesh_shader_tier).
    #[doc(alias = "CreatePipelineState")]
    pub fn create_mesh_pipeline_state(&self, desc: &MeshPipelineDesc<'_>) -> Result<PipelineState> {
        let root = desc.root_signature;
        self.check_parts(root, desc.cache)?;
        let [amplification, mesh, pixel] =
            [desc.amplification_shader, Some(desc.mesh_shader), desc.pixel_shader]
                .map(|shader| shader.map(|it| self.module_of(it, desc.cache)).transpose());
        let modules = [amplification?, mesh?, pixel?];
        let [amplification, mesh, pixel] = modules.each_ref().map(Option::as_deref);
        let state = for_pixel_shader(&desc.state, pixel).check_for_mesh()?;
        let shaders = GraphicsShaders { amplification, mesh, pixel, ..Default::default() };
        let plans = plan_graphics(root.desc(), shaders, &state, self.capabilities())?;
        self.compile_graphics(
            root,
            modules.into_iter().flatten().collect(),
            state,
            plans,
            desc.cache,
        )
    }
}
