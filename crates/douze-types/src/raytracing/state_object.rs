//! The parts of a state object that are plain data.

d3d12_enum! {
    /// What a state object is for.
    #[doc(alias = "D3D12_STATE_OBJECT_TYPE")]
    pub enum StateObjectType, prefix "D3D12_STATE_OBJECT_TYPE_" {
        /// Shaders that are compiled once, for any number of pipelines.
        Collection = 0 => "COLLECTION",
        /// What rays are dispatched with.
        RaytracingPipeline = 3 => "RAYTRACING_PIPELINE",
    }
}

d3d12_flags! {
    /// How a state object relates to others.
    #[doc(alias = "D3D12_STATE_OBJECT_FLAGS")]
    pub struct StateObjectFlags, prefix "D3D12_STATE_OBJECT_FLAG_", empty NONE {
        /// A collection may leave imports, root signatures and configurations to the pipeline.
        const ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITIONS = 0x1;
        /// The pipeline may use a collection's shaders in its own hit groups, as it always can here.
        const ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS = 0x2;
        /// A pipeline can grow.
        const ALLOW_STATE_OBJECT_ADDITIONS = 0x4;
    }
}

d3d12_flags! {
    /// What no ray of a pipeline meets.
    #[doc(alias = "D3D12_RAYTRACING_PIPELINE_FLAGS")]
    pub struct RaytracingPipelineFlags, prefix "D3D12_RAYTRACING_PIPELINE_FLAG_", empty NONE {
        /// Triangles.
        const SKIP_TRIANGLES = 0x100;
        /// Boxes.
        const SKIP_PROCEDURAL_PRIMITIVES = 0x200;
    }
}

/// The most bytes that shaders pass to each other.
#[doc(alias = "D3D12_RAYTRACING_SHADER_CONFIG")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RaytracingShaderConfig {
    /// Of a ray's payload.
    pub max_payload_size: u32,
    /// Of a hit's attributes, up to 32. A triangle has 8.
    pub max_attribute_size: u32,
}

/// What holds for every ray of a pipeline.
#[doc(alias = "D3D12_RAYTRACING_PIPELINE_CONFIG", alias = "D3D12_RAYTRACING_PIPELINE_CONFIG1")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RaytracingPipelineConfig {
    /// How deep calls of `TraceRay` nest: 1 if only ray generation shaders trace, and up to 31.
    pub max_recursion_depth: u32,
    /// What no ray meets.
    pub flags: RaytracingPipelineFlags,
}

d3d12_enum! {
    /// The geometry that a hit group is for.
    #[doc(alias = "D3D12_HIT_GROUP_TYPE")]
    pub enum HitGroupType, prefix "D3D12_HIT_GROUP_TYPE_" {
        Triangles = 0 => "TRIANGLES",
        ProceduralPrimitive = 1 => "PROCEDURAL_PRIMITIVE",
    }
}

/// The shaders that run where a ray meets a geometry, by the names of their exports.
#[doc(alias = "D3D12_HIT_GROUP_DESC")]
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HitGroupDesc {
    /// The name that the group is exported as.
    pub name: String,
    /// The geometry that it is for.
    pub group_type: HitGroupType,
    /// Runs for the nearest hit.
    pub closest_hit: Option<String>,
    /// Runs for each hit on geometry that is not opaque, and may reject it.
    pub any_hit: Option<String>,
    /// Finds the hits within a box.
    pub intersection: Option<String>,
}

impl HitGroupDesc {
    /// A group for triangles, with no shaders yet.
    pub fn triangles(name: &str) -> Self {
        let (name, group_type) = (name.into(), HitGroupType::Triangles);
        Self { name, group_type, closest_hit: None, any_hit: None, intersection: None }
    }

    /// A group for boxes.
    pub fn procedural(name: &str, intersection: &str) -> Self {
        let group_type = HitGroupType::ProceduralPrimitive;
        Self { group_type, intersection: Some(intersection.into()), ..Self::triangles(name) }
    }

    /// The same group with a closest-hit shader.
    #[must_use]
    pub fn with_closest_hit(self, name: &str) -> Self {
        Self { closest_hit: Some(name.into()), ..self }
    }

    /// The same group with an any-hit shader.
    #[must_use]
    pub fn with_any_hit(self, name: &str) -> Self {
        Self { any_hit: Some(name.into()), ..self }
    }
}

/// One thing that a state object takes from a library or a collection.
#[doc(alias = "D3D12_EXPORT_DESC")]
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ExportDesc {
    /// Its name in the state object.
    pub name: String,
    /// Its name where it comes from, if that is another.
    #[doc(alias = "ExportToRename")]
    pub renames: Option<String>,
}

impl From<&str> for ExportDesc {
    fn from(name: &str) -> Self {
        Self { name: name.into(), renames: None }
    }
}

/// The bytes at the start of a shader record, which say what it runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ShaderIdentifier(pub [u8; Self::SIZE]);

impl ShaderIdentifier {
    /// Its size.
    #[doc(alias = "D3D12_SHADER_IDENTIFIER_SIZE_IN_BYTES")]
    pub const SIZE: usize = 32;
    /// Runs nothing.
    pub const NULL: Self = Self([0; Self::SIZE]);
}

/// The alignment of the start of a shader table.
#[doc(alias = "D3D12_RAYTRACING_SHADER_TABLE_BYTE_ALIGNMENT")]
pub const SHADER_TABLE_ALIGNMENT: u64 = 64;
/// The alignment of each record in it.
#[doc(alias = "D3D12_RAYTRACING_SHADER_RECORD_BYTE_ALIGNMENT")]
pub const SHADER_RECORD_ALIGNMENT: u64 = 32;
/// The largest record, with its identifier.
#[doc(alias = "D3D12_RAYTRACING_MAX_SHADER_RECORD_STRIDE")]
pub const MAX_SHADER_RECORD_STRIDE: u64 = 4096;
