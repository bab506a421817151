//! Why ray tracing is refused.

use crate::{Format, HitGroupType, ShaderStage};

rule_errors! {
    /// Why an acceleration structure cannot be built, or rays cannot be dispatched.
    pub enum RaytracingError {
        MixedGeometry { index: usize } => "RAY-1",
            "geometry {index} is not of the same type as geometry 0; build triangles and boxes \
             into separate bottom-level structures";
        TooMany { what: &'static str, count: u64, limit: u64 } => "RAY-1",
            "there are {count} {what}, and the limit is {limit}; split the work";
        VertexFormat { format: Format } => "RAY-2",
            "this device cannot build from vertices of {format}; use R32G32B32_FLOAT";
        IndexFormat { format: Format } => "RAY-2",
            "indices cannot be {format}; use R16_UINT or R32_UINT";
        Stride { what: &'static str, stride: u64, alignment: u64, limit: u64 } => "RAY-3",
            "the stride of the {what} is {stride} bytes; use a multiple of {alignment}, up to {limit}";
        Misaligned { what: &'static str, address: u64, alignment: u64 } => "RAY-3",
            "the address of the {what} is {address:#x}; align it to {alignment} bytes";
        Null { what: &'static str } => "RAY-4",
            "the address of the {what} is null; name a buffer";
        TooShort { what: &'static str, needed: u64, available: u64 } => "RAY-4",
            "the {what} must have {needed} bytes, and the buffer has {available} from there on; \
             use a larger one, as the prebuild info says for a build";
        Overlap { first: &'static str, second: &'static str } => "RAY-5",
            "the {first} and the {second} overlap; give each its own bytes";
        NoStateObject => "RAY-6",
            "no ray-tracing pipeline with a ray generation shader is set; call \
             `set_pipeline_state1` with one";
    }
}

rule_errors! {
    /// Why subobjects do not make a state object, or exports a shader table.
    pub enum StateObjectError {
        UnknownExport { name: String, user: String } => "OBJECT-1",
            "{user} names `{name}`, and nothing exports that; check the spelling, and the lists \
             of exports";
        DuplicateExport { name: String } => "OBJECT-1",
            "`{name}` is exported twice; rename one, or leave it out of a list of exports";
        ImportStage { group: String, name: String, expected: ShaderStage } => "OBJECT-2",
            "hit group `{group}` imports `{name}` as its {expected} shader, which it is not; \
             check the order of the imports";
        Intersection { group: String, group_type: HitGroupType } => "OBJECT-2",
            "hit group `{group}` is {group_type}; give it an intersection shader exactly if it is \
             PROCEDURAL_PRIMITIVE";
        NotAssociable { index: usize } => "OBJECT-3",
            "an association names subobject {index}; name a root signature or a configuration of \
             the same description";
        ConflictingAssociations { name: String, kind: &'static str } => "OBJECT-3",
            "`{name}` is associated with two different {kind} root signatures; remove one";
        RootSignatureKind { kind: &'static str } => "OBJECT-3",
            "a {kind} root signature has the wrong flags; set LOCAL_ROOT_SIGNATURE on local ones \
             and on no others";
        MissingConfig { kind: &'static str } => "OBJECT-4",
            "the state object has no {kind} configuration; add one";
        OverLimit { what: &'static str, value: u64, limit: u64 } => "OBJECT-4",
            "the {what} is {value}, and the limit is {limit}; lower it";
        ShaderOverConfig { name: String, what: &'static str, size: u32, limit: u32 } => "OBJECT-4",
            "`{name}` has {size} bytes of {what}, and the shader configuration allows {limit}; \
             raise that";
        NotACollection => "OBJECT-5",
            "a ray-tracing pipeline was given as an existing collection; pass a COLLECTION";
        NotAPipeline => "OBJECT-5",
            "this state object is a collection; link it into a RAYTRACING_PIPELINE, and use that";
        AdditionsNotAllowed => "OBJECT-6",
            "a state object grows only if both it and the addition ALLOW_STATE_OBJECT_ADDITIONS; \
             add that flag";
        AdditionChangesConfig => "OBJECT-6",
            "an addition has other shader or pipeline configurations than the state object that it \
             grows; repeat those";
        WrongTable { name: String, table: &'static str } => "OBJECT-7",
            "`{name}` cannot be in the {table} table; put it in the table of its own kind";
        ArgumentCount { name: String, given: usize, needed: usize } => "OBJECT-7",
            "`{name}` was given {given} local root arguments; give the {needed} of its signature";
        Argument { name: String, parameter: usize, needed: &'static str } => "OBJECT-7",
            "local root parameter {parameter} of `{name}` is {needed}; give an argument of that \
             kind, with no more constants than it has";
    }
}
