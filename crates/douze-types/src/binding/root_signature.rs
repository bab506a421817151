//! Descriptions of root signatures, in the form of version 1.1.

use super::{DescriptorRangeType, ShaderVisibility, StaticSamplerDesc};

d3d12_flags! {
    /// Options of a root signature.
    #[doc(alias = "D3D12_ROOT_SIGNATURE_FLAGS")]
    pub struct RootSignatureFlags, prefix "D3D12_ROOT_SIGNATURE_FLAG_", empty NONE {
        /// Pipelines can have an input layout.
        const ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT = 0x1;
        /// The vertex shader sees no parameter.
        const DENY_VERTEX_SHADER_ROOT_ACCESS = 0x2;
        /// The hull shader sees no parameter.
        const DENY_HULL_SHADER_ROOT_ACCESS = 0x4;
        /// The domain shader sees no parameter.
        const DENY_DOMAIN_SHADER_ROOT_ACCESS = 0x8;
        /// The geometry shader sees no parameter.
        const DENY_GEOMETRY_SHADER_ROOT_ACCESS = 0x10;
        /// The pixel shader sees no parameter.
        const DENY_PIXEL_SHADER_ROOT_ACCESS = 0x20;
        /// Pipelines can have stream output.
        const ALLOW_STREAM_OUTPUT = 0x40;
        /// The signature describes a ray-tracing shader record.
        const LOCAL_ROOT_SIGNATURE = 0x80;
        /// The amplification shader sees no parameter.
        const DENY_AMPLIFICATION_SHADER_ROOT_ACCESS = 0x100;
        /// The mesh shader sees no parameter.
        const DENY_MESH_SHADER_ROOT_ACCESS = 0x200;
        /// Shaders can index `ResourceDescriptorHeap`.
        const CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED = 0x400;
        /// Shaders can index `SamplerDescriptorHeap`.
        const SAMPLER_HEAP_DIRECTLY_INDEXED = 0x800;
    }
}

d3d12_flags! {
    /// When the descriptors of a range, and the data behind them, may change.
    #[doc(alias = "D3D12_DESCRIPTOR_RANGE_FLAGS")]
    pub struct DescriptorRangeFlags, prefix "D3D12_DESCRIPTOR_RANGE_FLAG_", empty NONE {
        /// The descriptors may change until the list is submitted. Without this flag they are
        /// fixed from the moment that the table is set.
        const DESCRIPTORS_VOLATILE = 0x1;
        /// The data may change at any time.
        const DATA_VOLATILE = 0x2;
        /// The data does not change while the GPU has the table set.
        const DATA_STATIC_WHILE_SET_AT_EXECUTE = 0x4;
        /// The data does not change once the table is set.
        const DATA_STATIC = 0x8;
        /// Static descriptors whose buffer bounds are still checked, as douze's always are.
        const DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS = 0x10000;
    }
}

d3d12_flags! {
    /// When the data behind a root descriptor may change.
    #[doc(alias = "D3D12_ROOT_DESCRIPTOR_FLAGS")]
    pub struct RootDescriptorFlags, prefix "D3D12_ROOT_DESCRIPTOR_FLAG_", empty NONE {
        /// The data may change at any time.
        const DATA_VOLATILE = 0x2;
        /// The data does not change while the GPU has the descriptor set.
        const DATA_STATIC_WHILE_SET_AT_EXECUTE = 0x4;
        /// The data does not change once the descriptor is set.
        const DATA_STATIC = 0x8;
    }
}

/// Consecutive descriptors of a table, feeding consecutive registers.
#[doc(alias = "D3D12_DESCRIPTOR_RANGE", alias = "D3D12_DESCRIPTOR_RANGE1")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct DescriptorRange {
    /// The class of the descriptors and registers.
    pub range_type: DescriptorRangeType,
    /// How many there are, or [`Self::UNBOUNDED`].
    pub count: u32,
    /// The number of the first register.
    pub base_register: u32,
    /// The register space.
    pub space: u32,
    /// When the descriptors and their data may change.
    pub flags: DescriptorRangeFlags,
    /// Descriptors from the start of the table, or [`Self::APPEND`].
    pub offset: u32,
}

impl DescriptorRange {
    /// The `count` of a range that runs to the end of the heap.
    pub const UNBOUNDED: u32 = u32::MAX;
    /// The `offset` of a range that follows the one before it.
    #[doc(alias = "D3D12_DESCRIPTOR_RANGE_OFFSET_APPEND")]
    pub const APPEND: u32 = u32::MAX;

    /// `count` static descriptors from `base_register` of space 0, following the previous range.
    pub const fn new(range_type: DescriptorRangeType, count: u32, base_register: u32) -> Self {
        let flags = DescriptorRangeFlags::NONE;
        Self { range_type, count, base_register, space: 0, flags, offset: Self::APPEND }
    }

    /// `count` `t` registers from `base_register`.
    pub const fn srv(count: u32, base_register: u32) -> Self {
        Self::new(DescriptorRangeType::Srv, count, base_register)
    }

    /// `count` `u` registers from `base_register`.
    pub const fn uav(count: u32, base_register: u32) -> Self {
        Self::new(DescriptorRangeType::Uav, count, base_register)
    }

    /// `count` `b` registers from `base_register`.
    pub const fn cbv(count: u32, base_register: u32) -> Self {
        Self::new(DescriptorRangeType::Cbv, count, base_register)
    }

    /// `count` `s` registers from `base_register`.
    pub const fn sampler(count: u32, base_register: u32) -> Self {
        Self::new(DescriptorRangeType::Sampler, count, base_register)
    }

    /// The same range in another register space.
    pub const fn with_space(self, space: u32) -> Self {
        Self { space, ..self }
    }

    /// The same range with other flags.
    pub const fn with_flags(self, flags: DescriptorRangeFlags) -> Self {
        Self { flags, ..self }
    }

    /// The same range, `offset` descriptors from the start of its table.
    pub const fn with_offset(self, offset: u32) -> Self {
        Self { offset, ..self }
    }
}

/// A buffer that is bound without a descriptor heap.
#[doc(alias = "D3D12_ROOT_DESCRIPTOR", alias = "D3D12_ROOT_DESCRIPTOR1")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RootDescriptor {
    /// The number of its register.
    pub register: u32,
    /// The register space.
    pub space: u32,
    /// When its data may change.
    pub flags: RootDescriptorFlags,
}

/// A constant buffer whose values are recorded in the command list.
#[doc(alias = "D3D12_ROOT_CONSTANTS")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RootConstants {
    /// The number of its `b` register.
    pub register: u32,
    /// The register space.
    pub space: u32,
    /// How many 32-bit values it holds.
    pub count: u32,
}

/// What a root parameter binds.
#[doc(alias = "D3D12_ROOT_PARAMETER_TYPE")]
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum RootParameterKind {
    /// Ranges of a descriptor heap.
    Table(Vec<DescriptorRange>),
    /// 32-bit values.
    Constants(RootConstants),
    /// A constant buffer.
    Cbv(RootDescriptor),
    /// A raw or structured buffer to read.
    Srv(RootDescriptor),
    /// A raw or structured buffer to write.
    Uav(RootDescriptor),
}

/// One argument that draws and dispatches take.
#[doc(alias = "D3D12_ROOT_PARAMETER", alias = "D3D12_ROOT_PARAMETER1")]
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct RootParameter {
    /// What it binds.
    pub kind: RootParameterKind,
    /// Which stages see it.
    pub visibility: ShaderVisibility,
}

impl From<RootParameterKind> for RootParameter {
    fn from(kind: RootParameterKind) -> Self {
        Self { kind, visibility: ShaderVisibility::All }
    }
}

impl RootParameter {
    /// A descriptor table.
    pub fn table(ranges: impl IntoIterator<Item = DescriptorRange>) -> Self {
        RootParameterKind::Table(ranges.into_iter().collect()).into()
    }

    /// `count` 32-bit values at a `b` register of space 0.
    pub fn constants(count: u32, register: u32) -> Self {
        RootParameterKind::Constants(RootConstants { register, space: 0, count }).into()
    }

    /// A constant buffer at a `b` register of space 0.
    pub fn cbv(register: u32) -> Self {
        RootParameterKind::Cbv(RootDescriptor { register, ..Default::default() }).into()
    }

    /// A raw or structured buffer at a `t` register of space 0.
    pub fn srv(register: u32) -> Self {
        RootParameterKind::Srv(RootDescriptor { register, ..Default::default() }).into()
    }

    /// A raw or structured buffer at a `u` register of space 0.
    pub fn uav(register: u32) -> Self {
        RootParameterKind::Uav(RootDescriptor { register, ..Default::default() }).into()
    }

    /// The same parameter, with all of its registers in `space`.
    pub fn with_space(mut self, space: u32) -> Self {
        use RootParameterKind::*;
        match &mut self.kind {
            Table(ranges) => ranges.iter_mut().for_each(|range| range.space = space),
            Constants(constants) => constants.space = space,
            Cbv(descriptor) | Srv(descriptor) | Uav(descriptor) => descriptor.space = space,
        }
        self
    }

    /// The same parameter, seen by other stages.
    pub fn with_visibility(self, visibility: ShaderVisibility) -> Self {
        Self { visibility, ..self }
    }

    /// How many of a root signature's 64 words this parameter takes.
    pub fn cost(&self) -> u32 {
        match &self.kind {
            RootParameterKind::Table(_) => 1,
            RootParameterKind::Constants(constants) => constants.count,
            RootParameterKind::Cbv(_) | RootParameterKind::Srv(_) | RootParameterKind::Uav(_) => 2,
        }
    }
}

/// The arguments that a pipeline's shaders take, and the registers where they arrive.
#[doc(alias = "D3D12_ROOT_SIGNATURE_DESC", alias = "D3D12_ROOT_SIGNATURE_DESC1")]
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct RootSignatureDesc {
    /// The parameters, which a command list sets by index.
    pub parameters: Vec<RootParameter>,
    /// The samplers that need no descriptor.
    pub static_samplers: Vec<StaticSamplerDesc>,
    /// The options.
    pub flags: RootSignatureFlags,
}

impl RootSignatureDesc {
    /// A signature with these parameters.
    pub fn new(parameters: impl IntoIterator<Item = RootParameter>) -> Self {
        Self { parameters: parameters.into_iter().collect(), ..Self::default() }
    }

    /// The same signature with one more static sampler.
    pub fn with_static_sampler(mut self, sampler: StaticSamplerDesc) -> Self {
        self.static_samplers.push(sampler);
        self
    }

    /// The same signature with more flags.
    pub fn with_flags(self, flags: RootSignatureFlags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    /// The 32-bit words of each parameter among the local root arguments of a shader record. An
    /// address and a descriptor handle take two, at an even word.
    pub fn record_words(&self) -> Vec<std::ops::Range<u32>> {
        let mut end = 0_u32;
        let words_of = |parameter: &RootParameter| {
            let (start, count) = match parameter.kind {
                RootParameterKind::Constants(constants) => (end, constants.count),
                _ => (end.saturating_add(end % 2), 2),
            };
            end = start.saturating_add(count);
            start..end
        };
        self.parameters.iter().map(words_of).collect()
    }

    /// The same signature as version 1.0 means it: every descriptor and all data volatile.
    pub fn into_version_1_0(mut self) -> Self {
        use RootParameterKind::*;
        for parameter in &mut self.parameters {
            match &mut parameter.kind {
                Table(ranges) => ranges.iter_mut().for_each(|range| {
                    range.flags = DescriptorRangeFlags::DESCRIPTORS_VOLATILE;
                    let has_data = range.range_type != DescriptorRangeType::Sampler;
                    range.flags.set(DescriptorRangeFlags::DATA_VOLATILE, has_data);
                }),
                Cbv(descriptor) | Srv(descriptor) | Uav(descriptor) => {
                    descriptor.flags = RootDescriptorFlags::DATA_VOLATILE;
                }
                Constants(_) => {}
            }
        }
        self
    }
}
