//! Descriptions of state objects.

use douze_types::{
    ExportDesc, HitGroupDesc, RaytracingPipelineConfig, RaytracingShaderConfig, StateObjectFlags,
    StateObjectType,
};

use crate::{PipelineCache, RootSignature, ShaderLibrary, StateObject};

/// One part of a [`StateObjectDesc`].
#[doc(alias = "D3D12_STATE_SUBOBJECT")]
#[derive(Debug, Clone)]
pub enum Subobject<'a> {
    /// How the object relates to others.
    Config(StateObjectFlags),
    /// The arguments that the command list sets. Unless an association names it, every shader has it.
    GlobalRootSignature(&'a RootSignature),
    /// The arguments in a shader record. Unless an association names it, every shader has it.
    LocalRootSignature(&'a RootSignature),
    /// Some shaders and subobjects of a library, or with an empty list all of them.
    Library(&'a ShaderLibrary, Vec<ExportDesc>),
    /// Some exports of a collection, or with an empty list all of them.
    Collection(&'a StateObject, Vec<ExportDesc>),
    /// Gives the subobject at this index to these exports, or with an empty list to all that have
    /// no other.
    #[doc(alias = "D3D12_SUBOBJECT_TO_EXPORTS_ASSOCIATION")]
    Association(usize, Vec<String>),
    /// The same for the subobject of this name in a library.
    #[doc(alias = "D3D12_DXIL_SUBOBJECT_TO_EXPORTS_ASSOCIATION")]
    LibraryAssociation(String, Vec<String>),
    /// The sizes of payloads and attributes. The largest of several hold for all shaders.
    ShaderConfig(RaytracingShaderConfig),
    /// The depth of recursion. The largest of several holds for all shaders.
    PipelineConfig(RaytracingPipelineConfig),
    /// A hit group.
    HitGroup(HitGroupDesc),
}

/// What a state object is made of.
#[doc(alias = "D3D12_STATE_OBJECT_DESC")]
#[derive(Debug, Clone)]
pub struct StateObjectDesc<'a> {
    /// What it is for.
    pub object_type: StateObjectType,
    /// Its parts, in any order.
    pub subobjects: Vec<Subobject<'a>>,
    /// Where compiled code is looked up and kept.
    pub cache: Option<&'a PipelineCache>,
}

impl<'a> StateObjectDesc<'a> {
    /// An object with no parts yet.
    pub const fn new(object_type: StateObjectType) -> Self {
        Self { object_type, subobjects: Vec::new(), cache: None }
    }

    /// The same object with one more part.
    #[must_use]
    pub fn with(mut self, subobject: Subobject<'a>) -> Self {
        self.subobjects.push(subobject);
        self
    }

    /// With all of `library`.
    #[must_use]
    pub fn with_library(self, library: &'a ShaderLibrary) -> Self {
        self.with(Subobject::Library(library, Vec::new()))
    }

    /// With a hit group.
    #[must_use]
    pub fn with_hit_group(self, group: HitGroupDesc) -> Self {
        self.with(Subobject::HitGroup(group))
    }

    /// With a global root signature for every shader.
    #[must_use]
    pub fn with_root_signature(self, signature: &'a RootSignature) -> Self {
        self.with(Subobject::GlobalRootSignature(signature))
    }

    /// With a local root signature for these shaders and hit groups.
    #[must_use]
    pub fn with_local_root_signature(self, signature: &'a RootSignature, exports: &[&str]) -> Self {
        let (index, exports) =
            (self.subobjects.len(), exports.iter().map(|&it| it.into()).collect());
        self.with(Subobject::LocalRootSignature(signature))
            .with(Subobject::Association(index, exports))
    }

    /// With both configurations.
    #[must_use]
    pub fn with_limits(
        self,
        max_payload_size: u32,
        max_attribute_size: u32,
        max_recursion_depth: u32,
    ) -> Self {
        let pipeline = RaytracingPipelineConfig { max_recursion_depth, ..Default::default() };
        self.with(Subobject::ShaderConfig(RaytracingShaderConfig {
            max_payload_size,
            max_attribute_size,
        }))
        .with(Subobject::PipelineConfig(pipeline))
    }
}
