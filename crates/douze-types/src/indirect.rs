//! Commands whose arguments the GPU reads from a buffer.

use std::sync::Arc;

use crate::ensure::ensure;
use crate::{MAX_VERTEX_BUFFERS, RootParameter, RootParameterKind};

d3d12_enum! {
    /// One part of an indirect command.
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
        /// Four words: the address, low word first; the size; the stride.
        VertexBufferView = 3 => "VERTEX_BUFFER_VIEW",
        /// Four words: the address, low word first; the size; the format's number.
        IndexBufferView = 4 => "INDEX_BUFFER_VIEW",
        /// One word for each constant.
        Constant = 5 => "CONSTANT",
        /// Two words, as are the next two: the address, low word first.
        ConstantBufferView = 6 => "CONSTANT_BUFFER_VIEW",
        ShaderResourceView = 7 => "SHADER_RESOURCE_VIEW",
        UnorderedAccessView = 8 => "UNORDERED_ACCESS_VIEW",
        /// 26 words: a `D3D12_DISPATCH_RAYS_DESC`.
        DispatchRays = 9 => "DISPATCH_RAYS",
        /// Three words: the groups of the amplification shader, or else of the mesh shader.
        #[doc(alias = "D3D12_DISPATCH_MESH_ARGUMENTS")]
        DispatchMesh = 10 => "DISPATCH_MESH",
        /// No words: the constant is the command's index.
        IncrementingConstant = 11 => "INCREMENTING_CONSTANT",
    }
}

impl IndirectArgumentType {
    /// The bytes of its arguments, if it is a draw or a dispatch.
    pub const fn size(self) -> Option<u32> {
        match self {
            Self::Draw => Some(16),
            Self::DrawIndexed => Some(20),
            Self::Dispatch | Self::DispatchMesh => Some(12),
            Self::DispatchRays => Some(104),
            _ => None,
        }
    }
}

/// One part of an indirect command, and what it sets. A type that needs no more converts into one.
#[doc(alias = "D3D12_INDIRECT_ARGUMENT_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct IndirectArgumentDesc {
    /// What it is.
    pub argument_type: IndirectArgumentType,
    /// The root parameter, or the slot of a vertex buffer.
    pub index: u32,
    /// The first constant of the parameter that is set.
    pub first: u32,
    /// How many constants are set.
    pub count: u32,
}

impl From<IndirectArgumentType> for IndirectArgumentDesc {
    fn from(argument_type: IndirectArgumentType) -> Self {
        Self::of(argument_type, 0)
    }
}

impl IndirectArgumentDesc {
    const fn of(argument_type: IndirectArgumentType, index: u32) -> Self {
        Self { argument_type, index, first: 0, count: 0 }
    }

    /// Sets `count` constants of a root parameter, from `first` on.
    pub const fn constants(parameter: u32, first: u32, count: u32) -> Self {
        Self { first, count, ..Self::of(IndirectArgumentType::Constant, parameter) }
    }

    /// Sets constant number `first` of a root parameter to the index of the command.
    pub const fn incrementing_constant(parameter: u32, first: u32) -> Self {
        Self { first, count: 1, ..Self::of(IndirectArgumentType::IncrementingConstant, parameter) }
    }

    /// Sets a root CBV.
    pub const fn cbv(parameter: u32) -> Self {
        Self::of(IndirectArgumentType::ConstantBufferView, parameter)
    }

    /// Sets a root SRV.
    pub const fn srv(parameter: u32) -> Self {
        Self::of(IndirectArgumentType::ShaderResourceView, parameter)
    }

    /// Sets a root UAV.
    pub const fn uav(parameter: u32) -> Self {
        Self::of(IndirectArgumentType::UnorderedAccessView, parameter)
    }

    /// Sets a vertex buffer.
    pub const fn vertex_buffer(slot: u32) -> Self {
        Self::of(IndirectArgumentType::VertexBufferView, slot)
    }

    /// Whether it sets a root argument.
    pub const fn is_root(&self) -> bool {
        use IndirectArgumentType::*;
        matches!(
            self.argument_type,
            Constant
                | IncrementingConstant
                | ConstantBufferView
                | ShaderResourceView
                | UnorderedAccessView
        )
    }

    /// The words that it takes in each command.
    pub const fn words(&self) -> u32 {
        use IndirectArgumentType::*;
        match (self.argument_type, self.argument_type.size()) {
            (_, Some(size)) => size / 4,
            (Constant, _) => self.count,
            (VertexBufferView | IndexBufferView, _) => 4,
            (ConstantBufferView | ShaderResourceView | UnorderedAccessView, _) => 2,
            _ => 0,
        }
    }

    /// The constants that it sets; all of them, if it sets something else.
    fn constant_range(&self) -> std::ops::Range<u64> {
        let first = u64::from(self.first);
        match self.argument_type {
            IndirectArgumentType::Constant => first..first + u64::from(self.count),
            IndirectArgumentType::IncrementingConstant => first..first + 1,
            _ => 0..u64::MAX,
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        let (own, others) = (self.constant_range(), other.constant_range());
        match self.argument_type {
            IndirectArgumentType::IndexBufferView => self.argument_type == other.argument_type,
            _ if self.index != other.index => false,
            _ if self.is_root() => {
                other.is_root() && own.start < others.end && others.start < own.end
            }
            _ => self.argument_type == other.argument_type,
        }
    }

    /// Checks it as a binding that comes after `earlier`, and before `command`.
    fn check(&self, earlier: &[Self], command: IndirectArgumentType) -> Result<(), IndirectError> {
        use IndirectArgumentType::*;
        let Self { argument_type: argument, index, .. } = *self;
        let (is_used, limit) = match argument {
            VertexBufferView => (matches!(command, Draw | DrawIndexed), MAX_VERTEX_BUFFERS as u32),
            IndexBufferView => (command == DrawIndexed, u32::MAX),
            _ => (true, crate::RootSignatureDesc::MAX_COST),
        };
        ensure!(is_used, IndirectError::UnusedBinding { argument, command });
        let constants = self.constant_range();
        let is_bounded = !matches!(argument, Constant | IncrementingConstant)
            || (!constants.is_empty() && constants.end <= limit.into());
        ensure!(index < limit && is_bounded, IndirectError::NoSuchBinding { argument, index });
        let is_repeated = earlier.iter().any(|other| self.overlaps(other));
        ensure!(!is_repeated, IndirectError::SetTwice { argument, index });
        Ok(())
    }
}

/// What each command in an argument buffer is.
#[doc(alias = "D3D12_COMMAND_SIGNATURE_DESC")]
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct CommandSignatureDesc {
    /// The bytes from one command to the next. Those after its arguments are the caller's.
    pub byte_stride: u32,
    /// The parts of a command, tightly packed: what it sets, and last a draw or a dispatch.
    pub arguments: Vec<IndirectArgumentDesc>,
}

/// A description that breaks no rule. It holds nothing of a device, so it serves them all.
#[doc(alias = "ID3D12CommandSignature")]
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct CommandSignature {
    bindings: Arc<[IndirectArgumentDesc]>,
    command: IndirectArgumentType,
    size: u32,
    stride: u32,
}

rule_errors! {
    /// Why indirect commands cannot be described or executed.
    pub enum IndirectError {
        UnsupportedCommand { argument: IndirectArgumentType } => "INDIRECT-1",
            "this device has no {argument}; check its tier first";
        NotOneCommand { count: usize } => "INDIRECT-2",
            "a command signature has one draw or dispatch, as its last argument, and this has {count}; \
             use one signature for each, and put it last";
        Stride { stride: u32, size: u32 } => "INDIRECT-3",
            "the stride is {stride} bytes; use a multiple of 4 from {size}, the arguments' size";
        Misaligned { offset: u64 } => "INDIRECT-4",
            "indirect arguments and counts cannot be at offset {offset}; use a multiple of 4";
        TooManyCommands { count: u32, limit: u32 } => "INDIRECT-5",
            "one call runs at most {limit} such commands on this device, not {count}; split it";
        NoSuchBinding { argument: IndirectArgumentType, index: u32 } => "INDIRECT-6",
            "a {argument} argument does not fit root parameter or slot {index}; name a slot below \
             32, or a parameter of that kind, and from one to all of its constants";
        SetTwice { argument: IndirectArgumentType, index: u32 } => "INDIRECT-7",
            "a {argument} argument sets what an earlier one does, at index {index}; remove one";
        UnusedBinding { argument: IndirectArgumentType, command: IndirectArgumentType } => "INDIRECT-8",
            "a {command} command has no use for a {argument}; remove that argument";
    }
}

impl CommandSignatureDesc {
    /// Tightly packed commands of one type.
    pub fn new(command: IndirectArgumentType) -> Self {
        Self { byte_stride: command.size().unwrap_or(0), arguments: vec![command.into()] }
    }

    /// Tightly packed commands that each set `bindings`, and then draw or dispatch.
    pub fn with_bindings(
        bindings: impl IntoIterator<Item = IndirectArgumentDesc>,
        command: IndirectArgumentType,
    ) -> Self {
        let arguments: Vec<_> = bindings.into_iter().chain([command.into()]).collect();
        let words = arguments.iter().map(IndirectArgumentDesc::words).fold(0, u32::saturating_add);
        Self { byte_stride: words.saturating_mul(4), arguments }
    }

    /// With another stride.
    #[must_use]
    pub fn with_stride(self, byte_stride: u32) -> Self {
        Self { byte_stride, ..self }
    }

    /// Applies D3D12's rules, and douze's limits.
    pub fn check(&self) -> Result<CommandSignature, IndirectError> {
        let (arguments, stride) =
            (self.arguments.iter().map(|it| it.argument_type), self.byte_stride);
        let count = arguments.clone().filter_map(IndirectArgumentType::size).count();
        let last =
            arguments.clone().next_back().and_then(|command| Some((command, command.size()?)));
        let (command, size) =
            last.filter(|_| count == 1).ok_or(IndirectError::NotOneCommand { count })?;
        let bindings = &self.arguments[..self.arguments.len() - 1];
        // There are few things to set, so a long list fails before the search grows long.
        for (place, binding) in bindings.iter().enumerate() {
            binding.check(&bindings[..place], command)?;
        }
        let size = size + 4 * bindings.iter().map(IndirectArgumentDesc::words).sum::<u32>();
        ensure!(stride >= size && stride.is_multiple_of(4), IndirectError::Stride { stride, size });
        Ok(CommandSignature { bindings: bindings.into(), command, size, stride })
    }
}

impl CommandSignature {
    /// The draw or the dispatch that each command ends in.
    pub const fn command(&self) -> IndirectArgumentType {
        self.command
    }

    /// What each command sets before it draws or dispatches.
    pub fn bindings(&self) -> &[IndirectArgumentDesc] {
        &self.bindings
    }

    /// Each part of a command, the draw or dispatch last, with the word at which it starts.
    pub fn arguments(&self) -> impl Iterator<Item = (IndirectArgumentDesc, u32)> {
        let all = self.bindings.iter().copied().chain([self.command.into()]);
        all.scan(0, |end, it| Some((it, std::mem::replace(end, *end + it.words()))))
    }

    /// Checks that a root signature of these `parameters` has each root argument that it sets.
    pub fn check_root_parameters(&self, parameters: &[RootParameter]) -> Result<(), IndirectError> {
        use IndirectArgumentType::*;
        for binding in self.bindings.iter().filter(|binding| binding.is_root()) {
            let IndirectArgumentDesc { argument_type: argument, index, .. } = *binding;
            let is_there = parameters.get(index as usize).is_some_and(|found| match found.kind {
                RootParameterKind::Constants(_) => {
                    binding.constant_range().end <= found.cost().into()
                }
                RootParameterKind::Cbv(_) => argument == ConstantBufferView,
                RootParameterKind::Srv(_) => argument == ShaderResourceView,
                RootParameterKind::Uav(_) => argument == UnorderedAccessView,
                RootParameterKind::Table(_) => false,
            });
            ensure!(is_there, IndirectError::NoSuchBinding { argument, index });
        }
        Ok(())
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
