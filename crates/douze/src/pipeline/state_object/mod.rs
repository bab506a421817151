//! State objects: ray-tracing pipelines, and the collections that they are linked from.
//!
//! ```text
//! subobjects ─gather─> exports, with their associations ─bind─> groups of shaders ─compile─> units
//! ```
//!
//! A shader identifier must stay the same in every pipeline that includes its collection or grows
//! from its state object. Vulkan promises that of a pipeline library, so each collection and each
//! addition compiles its new groups into one, and a pipeline links them. `link` decides which.

mod bind;
mod compile;
mod desc;
mod exports;
mod gather;
mod link;

use std::sync::Arc;

use douze_map::Features;
use douze_types::{
    ShaderIdentifier, ShaderStage, StateObjectError, StateObjectFlags, StateObjectType,
};

pub(crate) use compile::RayPipeline;
pub use desc::{StateObjectDesc, Subobject};

use self::compile::CompiledGroup;
use self::exports::plain;
use self::gather::{Gathered, gather};
use crate::{Device, PipelineState, Result, RootSignature, UsageError};

/// A ray-tracing pipeline, or a collection of shaders for some. Clones are the same object.
#[doc(alias = "ID3D12StateObject", alias = "ID3D12StateObjectProperties")]
#[derive(Clone)]
pub struct StateObject(Arc<Inner>);

struct Inner {
    device_id: usize,
    object_type: StateObjectType,
    gathered: Gathered,
    /// Absent unless it is a pipeline with a ray generation shader.
    linked: Option<Arc<RayPipeline>>,
    pipelines: Vec<PipelineState>,
}

impl Device {
    /// Compiles a ray-tracing pipeline or a collection.
    #[doc(alias = "CreateStateObject")]
    pub fn create_state_object(&self, desc: &StateObjectDesc<'_>) -> Result<StateObject> {
        self.shared().require_raytracing()?;
        self.link_state_object(desc, gather(self.shared(), desc, None)?)
    }

    /// A pipeline with the exports of `parent` and those of `addition`, of which only the latter are
    /// compiled. The identifiers of the former stay as they are.
    #[doc(alias = "AddToStateObject")]
    pub fn add_to_state_object(
        &self,
        addition: &StateObjectDesc<'_>,
        parent: &StateObject,
    ) -> Result<StateObject> {
        self.shared().check_owns(parent.device_id(), "state object")?;
        if !self.shared().has(Features::RAY_LIBRARIES) {
            return Err(UsageError::Unsupported { feature: "pipelineLibraryGroupHandles" }.into());
        }
        if [addition.object_type, parent.object_type()].contains(&StateObjectType::Collection) {
            return Err(StateObjectError::NotAPipeline.into());
        }
        let (old, new) = (&parent.0.gathered, gather(self.shared(), addition, Some(parent))?);
        if !(old.flags & new.flags).contains(StateObjectFlags::ALLOW_STATE_OBJECT_ADDITIONS) {
            return Err(StateObjectError::AdditionsNotAllowed.into());
        }
        if old.config().is_ok() && old.config() != new.config() {
            return Err(StateObjectError::AdditionChangesConfig.into());
        }
        let grown = self.link_state_object(addition, new)?;
        grown.set_pipeline_stack_size(
            grown.get_pipeline_stack_size().max(parent.get_pipeline_stack_size()),
        );
        Ok(grown)
    }

    fn link_state_object(
        &self,
        desc: &StateObjectDesc<'_>,
        mut gathered: Gathered,
    ) -> Result<StateObject> {
        let (device_id, object_type) = (self.shared().id(), desc.object_type);
        if let Some(cache) = desc.cache {
            self.shared().check_owns(cache.device_id(), "pipeline cache")?;
        }
        let linked = gathered.link(self, desc)?;
        let pipelines = linked.as_ref().map_or(Ok(Vec::new()), |it| it.by_root_signature(self))?;
        Ok(StateObject(Arc::new(Inner { device_id, object_type, gathered, linked, pipelines })))
    }
}

impl StateObject {
    /// Whether it is a pipeline or a collection.
    pub fn object_type(&self) -> StateObjectType {
        self.0.object_type
    }

    /// What a shader record starts with to run a ray generation, miss or callable shader, or a hit
    /// group. There is none for any other name, or for what a collection has left to the pipeline.
    #[doc(alias = "GetShaderIdentifier")]
    pub fn get_shader_identifier(&self, export: &str) -> Option<&ShaderIdentifier> {
        self.compiled(export).map(CompiledGroup::identifier)
    }

    /// The bytes of stack that a shader takes. One of a hit group is named as in
    /// `Group::closesthit`, `Group::anyhit` and `Group::intersection`.
    #[doc(alias = "GetShaderStackSize")]
    pub fn get_shader_stack_size(&self, export: &str) -> Option<u64> {
        const SUFFIXES: [&str; 3] = ["::closesthit", "::anyhit", "::intersection"];
        let in_group = SUFFIXES
            .iter()
            .zip(1..)
            .find_map(|(it, place)| Some((export.strip_suffix(it)?, place)));
        let (name, place) = in_group.unwrap_or((export, 0));
        self.compiled(name)?.stack_size(place)
    }

    /// The bytes of stack that each ray generation shader gets for all that it starts. At first it is
    /// enough for the deepest recursion and two levels of callable shaders.
    #[doc(alias = "GetPipelineStackSize")]
    pub fn get_pipeline_stack_size(&self) -> u64 {
        self.0.linked.as_ref().map_or(0, |linked| linked.stack_size().into())
    }

    /// Changes that, for dispatches that are recorded from now on.
    #[doc(alias = "SetPipelineStackSize")]
    pub fn set_pipeline_stack_size(&self, size: u64) {
        self.0.linked.iter().for_each(|linked| linked.set_stack_size(size));
    }

    /// Names it in debuggers and in the debug layer's reports.
    #[doc(alias = "SetName")]
    pub fn set_name(&self, name: &str) {
        self.0.pipelines.iter().for_each(|pipeline| pipeline.set_name(name));
    }

    fn compiled(&self, export: &str) -> Option<&CompiledGroup> {
        self.0.gathered.exports.get(plain(export))?.compiled.as_ref()
    }

    /// What the records of an export hold: its identifier, its stage unless it is a hit group, and
    /// the signature of its arguments.
    pub(super) fn record_of(
        &self,
        export: &str,
    ) -> Option<(ShaderIdentifier, Option<ShaderStage>, Option<&RootSignature>)> {
        let compiled = self.compiled(export)?;
        let (group, identifier) = (compiled.group(), *compiled.identifier());
        let local = group.iter().flatten().find_map(|shader| shader.local.as_ref());
        Some((identifier, group[0].as_ref().map(|shader| shader.module.stage()), local))
    }

    pub(crate) fn device_id(&self) -> usize {
        self.0.device_id
    }

    /// The pipeline for a list that has set `signature`.
    #[inline]
    pub(crate) fn pipeline_for(&self, signature: Option<&RootSignature>) -> Option<&PipelineState> {
        match &self.0.pipelines[..] {
            [only] => Some(only),
            all => all.iter().find(|it| Some(it.root_signature()) == signature).or(all.last()),
        }
    }
}

impl PartialEq for StateObject {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for StateObject {}

impl std::fmt::Debug for StateObject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let exports = Vec::from_iter(self.0.gathered.exports.keys());
        f.debug_tuple("StateObject").field(&self.0.object_type).field(&exports).finish()
    }
}
