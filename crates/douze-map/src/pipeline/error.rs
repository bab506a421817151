//! Why a pipeline is refused.

use douze_shader::{Capability, ResourceKind, Scalar};
use douze_types::{
    Format, PrimitiveTopology, PrimitiveTopologyType, Register, RootSignatureFlags, RootSource,
    Semantic, ShaderStage, rule_errors,
};

rule_errors! {
    /// Why shaders, a root signature and a device do not make a pipeline.
    pub enum PipelineError {
        WrongStage { expected: ShaderStage, found: ShaderStage } => "LINK-1",
            "a {found} shader was passed as the {expected} shader; check the compiler's profile";
        Tessellation { topology_type: PrimitiveTopologyType } => "LINK-1",
            "a hull shader, a domain shader and the topology type PATCH go together, and the type \
             is {topology_type}; use all three or none";
        GeometrySource => "LINK-1",
            "a graphics pipeline starts with a vertex shader, or has only amplification, mesh and \
             pixel shaders; use one set of stages";
        GeometryInput { taken: PrimitiveTopology, topology_type: PrimitiveTopologyType } => "LINK-1",
            "the geometry shader takes the primitives of a {taken:?}, and the topology type is \
             {topology_type}; match them";
        LocalRootSignature => "LINK-2",
            "a LOCAL_ROOT_SIGNATURE describes a ray-tracing record, not a pipeline; remove the flag";
        NotInRootSignature { stage: ShaderStage, name: String, register: Register } => "LINK-2",
            "the {stage} shader reads `{name}` at {register}, which the root signature does not \
             give that stage; add it, or check its visibility and the DENY flags";
        RangeTooShort { name: String, register: Register, count: u32, available: u32 } => "LINK-3",
            "`{name}` is {count} registers from {register}, but only {available} are left in that \
             part of the root signature; cover the array with one range";
        NeedsTable { name: String, register: Register, kind: ResourceKind, source: RootSource }
            => "LINK-3",
            "`{name}` at {register} is {kind} or an array, which {source} cannot hold; \
             use a descriptor table";
        HeapNotIndexed { stage: ShaderStage, flag: RootSignatureFlags } => "LINK-4",
            "the {stage} shader indexes a descriptor heap; add {flag} to the root signature";
        NoBindless { name: String, kind: ResourceKind } => "LINK-4",
            "`{name}` is unbounded and each element is {kind}, which this device cannot index; \
             give the array a length, and see the resource binding tier";
        NoInputElement { name: String, location: u32 } => "LINK-5",
            "no input element feeds the vertex shader's `{name}` (location {location}); \
             add one to the input layout";
        UncheckableSemantic { name: String, location: u32, semantic: Semantic } => "LINK-5",
            "the vertex shader records no semantics, so nothing says whether {semantic} feeds \
             `{name}`; describe that input with `InputElementDesc::at_location({location}, ..)`, \
             which in C is the semantic LOCATION with index {location}, or compile with DXC";
        InputType { name: String, scalar: Scalar, semantic: Semantic, format: Format } => "LINK-5",
            "the vertex shader reads `{name}` as {scalar}, but its element {semantic} is {format}; \
             change one, or declare a scalar or a vector, which takes the bits as they are";
        UnwrittenInput { stage: ShaderStage, name: String, earlier: ShaderStage } => "LINK-6",
            "the {stage} shader reads `{name}`, and the {earlier} shader has no output of that \
             type and name in that place; declare both in the same order, with the same number \
             of components";
        NoMeshOutput { name: String } => "LINK-6",
            "the pixel shader reads `{name}`, and the mesh shader has no output of that type and \
             semantic; add one to its vertices or its primitives";
        Payload { given: u32, taken: u32 } => "LINK-6",
            "the mesh shader takes a payload of {taken} bytes, and is given {given}; use an \
             amplification shader that passes the same struct";
        OutputType { slot: usize, scalar: Scalar, format: Format } => "LINK-7",
            "the pixel shader writes {scalar} to render target {slot}, which is {format}; \
             change one, or declare a scalar or a vector, which gives its bits as they are";
        NoSuchOutput { stage: ShaderStage, semantic: Semantic } => "LINK-8",
            "stream output wants components of {semantic} that the {stage} shader does not write \
             as a scalar or vector; where a compiler records no semantics, use LOCATION and a number";
        ShaderVersion { minor: u32, limit: u32 } => "LINK-9",
            "the shader is SPIR-V 1.{minor}, and this device takes up to 1.{limit}; compile for that, \
             or use DXIL in place of DXBC, which needs Vulkan 1.3";
        ShaderCapability { capability: Capability } => "LINK-9",
            "the shader needs the SPIR-V capability {capability:?}, which this device does not \
             have enabled; compile it without the feature that needs that";
        HalfFloats => "LINK-9",
            "the shader computes in 16-bit floats (the SPIR-V capability Float16), which this \
             device cannot; use `float` in place of `half`";
        WaveSize { lanes: u32, fewest: u32, most: u32 } => "LINK-9",
            "the shader asks for waves of {lanes} lanes, and this device has from {fewest} to {most}; \
             change or remove its `[WaveSize]`";
        MissingFeature { what: &'static str, feature: &'static str } => "LINK-10",
            "{what} needs {feature}, which is not available on this device";
        UnsupportedFormat { format: Format, usage: &'static str } => "LINK-10",
            "this device cannot use {format} for {usage}; check the format's support first";
        OverLimit { what: &'static str, count: u64, limit: u32 } => "LINK-11",
            "the pipeline needs {count} {what}, and this device allows {limit}";
    }
}

pub(super) type Result<T = ()> = std::result::Result<T, PipelineError>;

/// Refuses `what` if it is wanted and its feature is not available.
pub(super) fn need(
    wanted: bool,
    available: bool,
    what: &'static str,
    feature: &'static str,
) -> Result {
    if wanted && !available { Err(PipelineError::MissingFeature { what, feature }) } else { Ok(()) }
}

pub(super) fn within(what: &'static str, count: impl Into<u64>, limit: u32) -> Result {
    match count.into() {
        count if count > limit.into() => Err(PipelineError::OverLimit { what, count, limit }),
        _ => Ok(()),
    }
}
