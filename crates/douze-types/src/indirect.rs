//! Commands whose arguments the GPU reads from a buffer.

use crate::ensure::ensure;

d3d12_enum! {
    /// One part of an indirect command. douze has the first three.
    #[doc(alias = "D3D12_INDIRECT_ARGUMENT_TYPE")]
    pub enum IndirectArgumentType, prefix "D3D12_INDIRECT_ARGUMENT_TYPE_" {
        /// Four words: vertex count, instance count, start vertex, start instance.
        #[doc(alias = "D3D12_DRAW_ARGUMENTS")]
        Draw = 0 => "DRAW",
        /// Five words: index count, instance count, start index, signed base vertex, start instance.
        #[doc(alias = "D3D12_DRAW_INDEXED_ARGUMENTS")]
        DrawIndexed = 1 => "DRAW_INDEXED",
        /// Three words: the groups along x, y and z.
        #[doc(alias = "D3D12_DISPATCH_ARGUMENTS")]
        Dispatch = 2 => "DISPATCH",
        VertexBufferView = 3 => "VERTEX_BUFFER_VIEW",
        IndexBufferView = 4 => "INDEX_BUFFER_VIEW",
        Constant = 5 => "CONSTANT",
        ConstantBufferView = 6 => "CONSTANT_BUFFER_VIEW",
        ShaderResourceView = 7 => "SHADER_RESOURCE_VIEW",
        UnorderedAccessView = 8 => "UNORDERED_ACCESS_VIEW",
        DispatchRays = 9 => "DISPATCH_RAYS",
        DispatchMesh = 10 => "DISPATCH_MESH",
        IncrementingConstant = 11 => "INCREMENTING_CONSTANT",
    }
}

impl IndirectArgumentType {
    /// The bytes of its arguments, if douze has it.
    pub const fn size(self) -> Option<u32> {
        match self {
            Self::Draw => Some(16),
            Self::DrawIndexed => Some(20),
            Self::Dispatch => Some(12),
            _ => None,
        }
    }
}

/// What each command in an argument buffer is.
#[doc(alias = "D3D12_COMMAND_SIGNATURE_DESC")]
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct CommandSignatureDesc {
    /// The bytes from one command to the next. Those after its arguments are the caller's.
    pub byte_stride: u32,
    /// The parts of a command.
    pub arguments: Vec<IndirectArgumentType>,
}

/// A description that breaks no rule. It holds nothing of a device, so it serves them all.
#[doc(alias = "ID3D12CommandSignature")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CommandSignature {
    command: IndirectArgumentType,
    size: u32,
    stride: u32,
}

rule_errors! {
    /// Why indirect commands cannot be described or executed.
    pub enum IndirectError {
        ChangesBindings { argument: IndirectArgumentType } => "INDIRECT-1",
            "an indirect command cannot set a {argument}; set it on the list, and pass what varies \
             through a per-instance vertex buffer and each command's start instance";
        UnsupportedCommand { argument: IndirectArgumentType } => "INDIRECT-1",
            "douze has no {argument}; use DRAW, DRAW_INDEXED or DISPATCH";
        NotOneCommand { count: usize } => "INDIRECT-2",
            "a command signature has one draw or dispatch, as its last argument, and this has {count}; \
             use one signature for each, and put it last";
        Stride { stride: u32, size: u32 } => "INDIRECT-3",
            "the stride is {stride} bytes; use a multiple of 4 from {size}, the arguments' size";
        Misaligned { offset: u64 } => "INDIRECT-4",
            "indirect arguments and counts cannot be at offset {offset}; use a multiple of 4";
        TooManyCommands { count: u32, limit: u32 } => "INDIRECT-5",
            "one call runs at most {limit} such commands on this device, not {count}; split it";
    }
}

impl CommandSignatureDesc {
    /// Tightly packed commands of one type.
    pub fn new(command: IndirectArgumentType) -> Self {
        Self { byte_stride: command.size().unwrap_or(0), arguments: vec![command] }
    }

    /// With another stride.
    #[must_use]
    pub fn with_stride(self, byte_stride: u32) -> Self {
        Self { byte_stride, ..self }
    }

    /// Applies D3D12's rules, and douze's limits.
    pub fn check(&self) -> Result<CommandSignature, IndirectError> {
        use IndirectArgumentType::{DispatchMesh, DispatchRays};
        let (arguments, stride) = (self.arguments.iter().copied(), self.byte_stride);
        if let Some(argument) =
            arguments.clone().find(|it| matches!(it, DispatchRays | DispatchMesh))
        {
            return Err(IndirectError::UnsupportedCommand { argument });
        }
        let count = arguments.clone().filter_map(IndirectArgumentType::size).count();
        let last = arguments.last().and_then(|command| Some((command, command.size()?)));
        let (command, size) =
            last.filter(|_| count == 1).ok_or(IndirectError::NotOneCommand { count })?;
        if let [argument, _, ..] = self.arguments[..] {
            return Err(IndirectError::ChangesBindings { argument });
        }
        ensure!(stride >= size && stride.is_multiple_of(4), IndirectError::Stride { stride, size });
        Ok(CommandSignature { command, size, stride })
    }
}

impl CommandSignature {
    /// `Draw`, `DrawIndexed` or `Dispatch`.
    pub const fn command(&self) -> IndirectArgumentType {
        self.command
    }

    /// The bytes from one command to the next.
    pub const fn byte_stride(&self) -> u32 {
        self.stride
    }

    /// The bytes that `count` commands span. The last needs no padding.
    pub const fn span(&self, count: u32) -> u64 {
        match count {
            0 => 0,
            _ => (count as u64 - 1) * self.stride as u64 + self.size as u64,
        }
    }
}
