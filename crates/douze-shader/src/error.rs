//! Why a shader is refused.

use douze_types::rule_errors;

rule_errors! {
    /// Why bytes are not a shader that douze can use.
    pub enum ShaderError {
        Dxbc => "SPV-1",
            "this is DXBC or DXIL, not SPIR-V; translate it first, as `Shader::new` does";
        Length { bytes: usize } => "SPV-1",
            "SPIR-V is a 20-byte header and whole 32-bit words, 64 MiB at most, but this is \
             {bytes} bytes; pass the compiler's whole output";
        Magic { found: u32 } => "SPV-1",
            "SPIR-V starts with 0x07230203, not {found:#010x}; pass the compiler's binary output";
        Version { word: u32 } => "SPV-1",
            "the SPIR-V version word is {word:#010x}; compile for a version from 1.0 to 1.6";
        IdBound { bound: u32 } => "SPV-1",
            "the SPIR-V header's id bound is {bound}, outside 1 to 4194303; the file is damaged";
        Truncated { word: usize } => "SPV-2",
            "the instruction at word {word} is empty or runs past the end; the file is damaged";
        EntryPoints { count: usize } => "SPV-3",
            "a shader has one entry point, but this module has {count}; compile each by itself";
        Stage { model: u32 } => "SPV-3",
            "SPIR-V execution model {model} is no stage of Direct3D 12; compile HLSL for one that is";
        UnknownCapability { number: u32 } => "SPV-4",
            "the shader needs SPIR-V capability {number}, which douze does not know";
        RegisterShift { name: String, binding: u32, letter: char, shift: u32 } => "SPV-5",
            "`{name}` takes a `{letter}` register, but its binding is {binding}; compile with \
             `-fvk-{letter}-shift {shift} all`, and use registers below 1000";
        NoBinding { name: String } => "SPV-5",
            "`{name}` has no descriptor set or no binding; give it a `register(...)`";
        UnsupportedResource { name: String, reason: &'static str } => "SPV-6",
            "`{name}` cannot be bound through a root signature: {reason}";
    }
}
