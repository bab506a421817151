//! Why bytes are refused.

use douze_types::rule_errors;

rule_errors! {
    /// Why bytes are not a sound DXBC container.
    pub enum ContainerError {
        NotAContainer => "BLOB-1",
            "this is not a DXBC container; pass the output of a shader compiler or of \
             D3D12SerializeRootSignature";
        WrongSize { size: u32 } => "BLOB-1",
            "the container says that it is {size} bytes long, which it is not; pass all of it";
        Checksum => "BLOB-2",
            "the container's checksum is wrong; it is damaged";
        Truncated { offset: u64, size: usize } => "BLOB-4",
            "the data at byte {offset} runs past the end, at {size}; the blob is damaged";
        Overshared => "BLOB-4",
            "the records of the library name far more text than it has; it is damaged";
    }
}

rule_errors! {
    /// Why a DXIL or DXBC shader is refused.
    pub enum BytecodeError {
        NoTranslator => "DXIL-1",
            "this shader is DXIL or DXBC; turn on douze's `dxil` feature, or compile it to SPIR-V";
        Damaged { cause: ContainerError } => "DXIL-2",
            "the shader's container is unsound: {cause}";
        Programs { count: usize } => "DXIL-2",
            "a shader's container has one DXIL, SHDR or SHEX part, but this one has {count}; pass \
             a compiled shader";
        Unsigned => "DXIL-3",
            "the shader is not signed, so damage to it cannot be found; let the compiler validate \
             it, or use `Shader::new_unsigned` or, in C, D3D12ExperimentalShaderModels";
        Stage { kind: u32 } => "DXIL-4",
            "program type {kind} is not a vertex, hull, domain, geometry, pixel, compute, mesh or \
             amplification shader; a library is for a state object";
        NotALibrary => "DXIL-4",
            "this shader is not a library; compile it for a target such as lib_6_3";
        Untranslatable { reason: String } => "DXIL-5",
            "the shader cannot be translated to SPIR-V: {reason}";
    }
}

impl From<ContainerError> for BytecodeError {
    fn from(cause: ContainerError) -> Self {
        Self::Damaged { cause }
    }
}
