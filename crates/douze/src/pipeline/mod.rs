//! Shaders and pipeline states.

mod bindings;
mod by_address;
mod cache;
mod cache_file;
mod checks;
mod library;
mod mesh;
mod reflection;
mod root_signature;
mod shader;
mod shader_table;
mod state_object;

use std::sync::Arc;

use ash::vk;
use douze_map::{GraphicsPlan, GraphicsShaders, ProgramPlan, Variant, plan_compute, plan_graphics};
use douze_shader::Module;
use douze_types::{CheckedGraphicsState, GraphicsState};
use douze_vk::{Owned, PipelineLayout, Program};
use parking_lot::RwLock;

pub(crate) use bindings::{BindPoint, PipelineBindings};
pub use cache::PipelineCache;
pub(crate) use checks::{PipelineChecks, ResourceUse};
pub use library::ShaderLibrary;
pub use mesh::MeshPipelineDesc;
pub use reflection::{ShaderBinding, ShaderReflection, SignatureParameter};
pub use root_signature::RootSignature;
pub(crate) use root_signature::{Parameter, ParameterKind};
pub use shader::Shader;
pub use shader_table::{
    DispatchRaysDesc, LocalArgument, ShaderRecords, ShaderTable, ShaderTableBuilder,
};
pub(crate) use state_object::RayPipeline;
pub use state_object::{StateObject, StateObjectDesc, Subobject};

use self::by_address::AddressVariants;
use crate::{Device, Result};

/// What a graphics pipeline is made of.
#[doc(alias = "D3D12_GRAPHICS_PIPELINE_STATE_DESC")]
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct GraphicsPipelineDesc<'a> {
    /// The arguments that the shaders take.
    pub root_signature: &'a RootSignature,
    /// The vertex shader.
    pub vertex_shader: &'a Shader,
    /// The hull shader, for patches.
    pub hull_shader: Option<&'a Shader>,
    /// The domain shader, for patches.
    pub domain_shader: Option<&'a Shader>,
    /// The geometry shader.
    pub geometry_shader: Option<&'a Shader>,
    /// The pixel shader. Without one, only depth and stencil are written.
    pub pixel_shader: Option<&'a Shader>,
    /// Everything that is not programmable.
    pub state: GraphicsState,
    /// Where compiled code is looked up and kept.
    #[doc(alias = "CachedPSO")]
    pub cache: Option<&'a PipelineCache>,
}

impl<'a> GraphicsPipelineDesc<'a> {
    /// A pipeline with no tessellation, geometry shader or cache.
    pub fn new(
        root_signature: &'a RootSignature,
        vertex_shader: &'a Shader,
        pixel_shader: impl Into<Option<&'a Shader>>,
        state: GraphicsState,
    ) -> Self {
        Self {
            root_signature,
            vertex_shader,
            hull_shader: None,
            domain_shader: None,
            geometry_shader: None,
            pixel_shader: pixel_shader.into(),
            state,
            cache: None,
        }
    }
}

/// What a compute pipeline is made of.
#[doc(alias = "D3D12_COMPUTE_PIPELINE_STATE_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ComputePipelineDesc<'a> {
    /// The arguments that the shader takes.
    pub root_signature: &'a RootSignature,
    /// The compute shader.
    pub shader: &'a Shader,
    /// Where compiled code is looked up and kept.
    #[doc(alias = "CachedPSO")]
    pub cache: Option<&'a PipelineCache>,
}

impl<'a> ComputePipelineDesc<'a> {
    /// A pipeline with no cache.
    pub const fn new(root_signature: &'a RootSignature, shader: &'a Shader) -> Self {
        Self { root_signature, shader, cache: None }
    }
}

/// A graphics, mesh or compute pipeline. Clones are the same pipeline.
///
/// ```
/// # use douze::*;
/// # let device = Device::new()?;
/// # let allocator = device.create_command_allocator(CommandListType::Direct);
/// # let mut list = device.create_command_list(&allocator)?;
/// # let spirv = include_bytes!("../../examples/spirv/compute.spv");
/// // SAFETY: this is slangc's output, and it indexes no descriptors.
/// let shader = unsafe { Shader::new(spirv) }?;
/// let root = RootSignatureDesc::new([RootParameter::constants(1, 0), RootParameter::uav(0)]);
/// let root = device.create_root_signature(&root)?;
/// let pipeline = device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, &shader))?;
///
/// list.set_compute_root_signature(&root);
/// list.set_pipeline_state(&pipeline);
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "ID3D12PipelineState")]
#[derive(Clone)]
pub struct PipelineState(pub(crate) Arc<Pipeline>);

pub(crate) struct Pipeline {
    /// A compute or ray-tracing pipeline, or the likely variant of a graphics one.
    pub raw: Owned<vk::Pipeline>,
    pub graphics: Option<Graphics>,
    pub rays: Option<Arc<RayPipeline>>,
    pub bindings: PipelineBindings,
    pub signature: RootSignature,
    by_address: AddressVariants,
}

pub(crate) struct Graphics {
    pub plan: GraphicsPlan,
    pub state: CheckedGraphicsState,
    likely: Variant,
    /// Compiled at the first draw that needs each.
    others: RwLock<Vec<(Variant, Owned<vk::Pipeline>)>>,
    program: ProgramPlan,
    /// In the order of the stages.
    shaders: Vec<Arc<Module>>,
    cache: Option<PipelineCache>,
}

impl Device {
    /// Compiles a graphics pipeline.
    #[doc(alias = "CreateGraphicsPipelineState")]
    pub fn create_graphics_pipeline_state(
        &self,
        desc: &GraphicsPipelineDesc<'_>,
    ) -> Result<PipelineState> {
        let root = desc.root_signature;
        self.check_parts(root, desc.cache)?;
        let vertex = self.module_of(desc.vertex_shader, desc.cache)?;
        let [hull, domain, geometry, pixel] =
            [desc.hull_shader, desc.domain_shader, desc.geometry_shader, desc.pixel_shader]
                .map(|shader| shader.map(|it| self.module_of(it, desc.cache)).transpose());
        let optional = [hull?, domain?, geometry?, pixel?];
        let [hull, domain, geometry, pixel] = optional.each_ref().map(Option::as_deref);
        let state = for_pixel_shader(&desc.state, pixel).check(root.desc().flags)?;
        let shaders = GraphicsShaders {
            vertex: Some(&vertex),
            hull,
            domain,
            geometry,
            pixel,
            ..Default::default()
        };
        let plans = plan_graphics(root.desc(), shaders, &state, self.capabilities())?;
        let shaders = [vertex].into_iter().chain(optional.into_iter().flatten()).collect();
        self.compile_graphics(root, shaders, state, plans, desc.cache)
    }

    /// `shaders` are in the order of the stages, and the plans were made from all the rest.
    fn compile_graphics(
        &self,
        root: &RootSignature,
        shaders: Vec<Arc<Module>>,
        state: CheckedGraphicsState,
        (mut program, plan): (ProgramPlan, GraphicsPlan),
        cache: Option<&PipelineCache>,
    ) -> Result<PipelineState> {
        let modules = shaders.iter().map(Arc::as_ref);
        let bindings = PipelineBindings::new(self.shared(), &mut program, root, modules)?;
        let (likely, others, cache) = (plan.likely_variant(), RwLock::default(), cache.cloned());
        let graphics = Graphics { plan, state, likely, others, program, shaders, cache };
        let raw = graphics.compile(&bindings.layout, &graphics.likely)?;
        let pipeline = Pipeline {
            raw,
            graphics: Some(graphics),
            rays: None,
            bindings,
            signature: root.clone(),
            by_address: AddressVariants::default(),
        };
        Ok(PipelineState(Arc::new(pipeline)))
    }

    /// Compiles a compute pipeline.
    #[doc(alias = "CreateComputePipelineState")]
    pub fn create_compute_pipeline_state(
        &self,
        desc: &ComputePipelineDesc<'_>,
    ) -> Result<PipelineState> {
        let root = desc.root_signature;
        self.check_parts(root, desc.cache)?;
        let module = self.module_of(desc.shader, desc.cache)?;
        let mut program = plan_compute(root.desc(), &module, self.capabilities())?;
        let bindings =
            PipelineBindings::new(self.shared(), &mut program, root, [&*module].into_iter())?;
        let by_address = AddressVariants::of_compute(self.shared(), &program, &module);
        let program = load(&bindings.layout, &program, std::slice::from_ref(&module), 0)?;
        let cache = PipelineCache::raw(desc.cache);
        // SAFETY: the program is one compute shader, planned with the layout, and the cache is ours.
        let raw = unsafe { program.compile_compute(&bindings.layout, module.wave_size(), cache) }?;
        Ok(PipelineState(Arc::new(Pipeline {
            raw,
            graphics: None,
            rays: None,
            bindings,
            signature: root.clone(),
            by_address,
        })))
    }

    fn check_parts(&self, root: &RootSignature, cache: Option<&PipelineCache>) -> Result<()> {
        let shared = self.shared();
        shared.check_owns(root.device_id(), "root signature")?;
        Ok(cache.map_or(Ok(()), |cache| shared.check_owns(cache.device_id(), "pipeline cache"))?)
    }

    /// A shader's SPIR-V, if this device can run it.
    fn module_of(&self, shader: &Shader, cache: Option<&PipelineCache>) -> Result<Arc<Module>> {
        let module = shader.module(self, cache)?;
        douze_map::check_shader(&module, self.capabilities())?;
        Ok(module)
    }
}

/// `state`, without the targets that are idle with this pixel shader.
fn for_pixel_shader(state: &GraphicsState, pixel: Option<&Module>) -> GraphicsState {
    let outputs = pixel.map_or(&[][..], Module::outputs);
    state.without_idle_targets(|slot| outputs.iter().any(|output| output.covers(slot)))
}

/// `layout` and `plan` were made from `shaders`.
fn load(
    layout: &PipelineLayout,
    plan: &ProgramPlan,
    shaders: &[Arc<Module>],
    unused_targets: u8,
) -> Result<Program> {
    let code = plan.code(shaders.iter().map(Arc::as_ref), unused_targets);
    // SAFETY: the plan is this device's, and whoever made the shaders vouched for their code.
    Ok(unsafe { Program::new(layout.device(), &code) }?)
}

impl Graphics {
    fn compile(&self, layout: &PipelineLayout, variant: &Variant) -> Result<Owned<vk::Pipeline>> {
        self.compile_program(&self.program, layout, variant)
    }

    fn compile_program(
        &self,
        program: &ProgramPlan,
        layout: &PipelineLayout,
        variant: &Variant,
    ) -> Result<Owned<vk::Pipeline>> {
        let program = load(layout, program, &self.shaders, self.plan.unused_targets(variant))?;
        let cache = PipelineCache::raw(self.cache.as_ref());
        // SAFETY: all of these were planned together, and the cache is of their device.
        Ok(unsafe { program.compile_graphics(layout, &self.plan, variant, cache) }?)
    }
}

impl Pipeline {
    #[inline]
    pub fn point(&self) -> BindPoint {
        if self.graphics.is_some() { BindPoint::Graphics } else { BindPoint::Compute }
    }

    /// Whether it runs with whatever root signature is set, or with none.
    pub fn suits_any_signature(&self) -> bool {
        self.rays.is_some() && self.signature.parameters().is_empty()
    }

    /// The Vulkan pipeline for one of this pipeline's variants. It lives as long as this does.
    pub fn variant(&self, wanted: &Variant) -> Result<vk::Pipeline> {
        let Some(graphics) = self.graphics.as_ref().filter(|graphics| graphics.likely != *wanted)
        else {
            return Ok(self.raw.raw());
        };
        let others = &graphics.others;
        if let Some((_, found)) = others.read().iter().find(|(variant, _)| variant == wanted) {
            return Ok(found.raw());
        }
        // Two threads may both compile it, which costs less than making all others wait.
        let compiled = graphics.compile(&self.bindings.layout, wanted)?;
        let raw = compiled.raw();
        others.write().push((wanted.clone(), compiled));
        Ok(raw)
    }
}

impl PipelineState {
    /// The root signature that it was created with.
    pub fn root_signature(&self) -> &RootSignature {
        &self.0.signature
    }

    /// Names the pipeline in debuggers and in the debug layer's reports.
    #[doc(alias = "SetName")]
    pub fn set_name(&self, name: &str) {
        self.0.raw.set_name(name);
        self.0.bindings.checks.iter().for_each(|checks| checks.rename(name));
    }
}

impl PartialEq for PipelineState {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for PipelineState {}

impl std::hash::Hash for PipelineState {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl std::fmt::Debug for PipelineState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("PipelineState").field(&self.0.point()).finish()
    }
}
