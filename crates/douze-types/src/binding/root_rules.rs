//! The rules of root signatures, and the register map that checking one yields.

use std::fmt;

use super::{
    BorderColor, DescriptorRange, DescriptorRangeFlags, DescriptorRangeType, Register,
    RootDescriptor, RootDescriptorFlags, RootParameter, RootParameterKind, RootSignatureDesc,
    RootSignatureFlags, SamplerError, ShaderStage, ShaderVisibility, StaticSamplerDesc,
};

rule_errors! {
    /// Why a root signature cannot exist.
    pub enum RootSignatureError {
        UnknownFlags { flags: RootSignatureFlags } => "ROOT-1",
            "root signature flags {flags} include undefined bits; remove them";
        LocalWithOtherFlags { flags: RootSignatureFlags } => "ROOT-1",
            "LOCAL_ROOT_SIGNATURE stands alone, but the flags are {flags}";
        TooCostly { cost: u64 } => "ROOT-2",
            "the parameters take {cost} of 64 words (1 per constant or table, 2 per descriptor); \
             move some into a table";
        EmptyRange { parameter: u32, register: Register } => "ROOT-3",
            "the range at {register} in parameter {parameter} has a count of 0; remove it, or \
             check the order of the arguments: the count comes before the register";
        MixedTable { parameter: u32 } => "ROOT-4",
            "parameter {parameter} mixes samplers with views, which live in different heaps; \
             use two tables";
        AppendToUnbounded { parameter: u32, register: Register } => "ROOT-5",
            "the range at {register} in parameter {parameter} follows an unbounded one; \
             give it an explicit offset";
        RangeOverflow { parameter: u32, register: Register, count: u32 } => "ROOT-6",
            "{count} descriptors at {register} in parameter {parameter} overflow a 32-bit \
             register number or offset; use fewer, or UNBOUNDED";
        RangeFlags { parameter: u32, register: Register, flags: DescriptorRangeFlags } => "ROOT-7",
            "the range at {register} in parameter {parameter} cannot be {flags}; use at most one \
             DESCRIPTORS flag and one DATA flag, no DATA flag on samplers, and no DATA_STATIC on \
             volatile descriptors";
        DescriptorFlags { parameter: u32, flags: RootDescriptorFlags } => "ROOT-7",
            "parameter {parameter} cannot be {flags}; use at most one DATA flag";
        ReservedSpace { register: Register } => "ROOT-8",
            "{register} is in a space reserved for the system; use one below 0xfffffff0";
        Overlap { register: Register, first: RootSource, second: RootSource } => "ROOT-9",
            "{first} and {second} both bind {register} for one stage; change a register, a space \
             or a visibility";
        TooManyStaticSamplers { count: usize } => "ROOT-10",
            "there can be at most 2032 static samplers, not {count}; use a sampler table";
        StaticBorder { register: Register, color: BorderColor } => "ROOT-11",
            "the static sampler at {register} has the border {color:?}; use a `StaticBorderColor` \
             or a sampler table";
        StaticSampler { register: Register, error: SamplerError } => "ROOT-12",
            "the static sampler at {register} is invalid: {error}";
    }
}

/// The part of a root signature that feeds a register.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RootSource {
    /// Root constants.
    Constants {
        /// The index of the parameter.
        parameter: u32,
    },
    /// A root CBV, SRV or UAV.
    Descriptor {
        /// The index of the parameter.
        parameter: u32,
    },
    /// A descriptor table.
    Table {
        /// The index of the parameter.
        parameter: u32,
        /// Descriptors from the start of the table.
        offset: u32,
        /// Whether the descriptor may change until the list is submitted.
        volatile: bool,
    },
    /// The static sampler with this index.
    StaticSampler(u32),
}

impl RootSource {
    /// The index of the parameter, unless this is a static sampler.
    pub const fn parameter(self) -> Option<u32> {
        match self {
            Self::Constants { parameter }
            | Self::Descriptor { parameter }
            | Self::Table { parameter, .. } => Some(parameter),
            Self::StaticSampler(_) => None,
        }
    }
}

impl fmt::Display for RootSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constants { parameter }
            | Self::Descriptor { parameter }
            | Self::Table { parameter, .. } => write!(f, "parameter {parameter}"),
            Self::StaticSampler(index) => write!(f, "static sampler {index}"),
        }
    }
}

/// Consecutive registers and what feeds them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RootBinding {
    /// The first register.
    pub first: Register,
    /// How many registers there are, or [`DescriptorRange::UNBOUNDED`].
    pub count: u32,
    /// Which stages see them.
    pub visibility: ShaderVisibility,
    /// What feeds the first.
    pub source: RootSource,
}

impl RootBinding {
    fn contains(&self, register: Register) -> bool {
        let same_kind = (self.first.class, self.first.space) == (register.class, register.space);
        let distance = register.index.checked_sub(self.first.index);
        same_kind && distance.is_some_and(|distance| distance < self.count)
    }

    /// What is left from `register` on.
    fn starting_at(mut self, register: Register) -> Self {
        let skipped = register.index - self.first.index;
        if self.count != DescriptorRange::UNBOUNDED {
            self.count -= skipped;
        }
        if let RootSource::Table { offset, .. } = &mut self.source {
            *offset = offset.saturating_add(skipped);
        }
        Self { first: register, ..self }
    }
}

/// A root signature that obeys D3D12's rules.
#[derive(Debug, Clone, PartialEq)]
pub struct CheckedRootSignature {
    desc: RootSignatureDesc,
    bindings: Vec<RootBinding>,
}

impl std::ops::Deref for CheckedRootSignature {
    type Target = RootSignatureDesc;

    fn deref(&self) -> &RootSignatureDesc {
        &self.desc
    }
}

impl CheckedRootSignature {
    /// Every run of registers that the signature feeds, in register order.
    pub fn bindings(&self) -> &[RootBinding] {
        &self.bindings
    }

    /// What feeds `register` and those after it, as `stage` sees them.
    pub fn find(&self, stage: ShaderStage, register: Register) -> Option<RootBinding> {
        let denial = match stage {
            ShaderStage::Vertex => RootSignatureFlags::DENY_VERTEX_SHADER_ROOT_ACCESS,
            ShaderStage::Hull => RootSignatureFlags::DENY_HULL_SHADER_ROOT_ACCESS,
            ShaderStage::Domain => RootSignatureFlags::DENY_DOMAIN_SHADER_ROOT_ACCESS,
            ShaderStage::Geometry => RootSignatureFlags::DENY_GEOMETRY_SHADER_ROOT_ACCESS,
            ShaderStage::Pixel => RootSignatureFlags::DENY_PIXEL_SHADER_ROOT_ACCESS,
            ShaderStage::Amplification => RootSignatureFlags::DENY_AMPLIFICATION_SHADER_ROOT_ACCESS,
            ShaderStage::Mesh => RootSignatureFlags::DENY_MESH_SHADER_ROOT_ACCESS,
            _ => RootSignatureFlags::NONE,
        };
        let found = self.bindings.iter().find(|binding| {
            binding.contains(register) && binding.visibility.overlaps(stage.visibility())
        });
        found.filter(|_| !self.flags.intersects(denial)).map(|found| found.starting_at(register))
    }
}

impl RootSignatureDesc {
    /// The most 32-bit words that the parameters can take.
    #[doc(alias = "D3D12_MAX_ROOT_COST")]
    pub const MAX_COST: u32 = 64;
    const MAX_STATIC_SAMPLERS: usize = 2032;
    const FIRST_RESERVED_SPACE: u32 = 0xffff_fff0;

    /// Applies D3D12's rules.
    pub fn check(&self) -> Result<CheckedRootSignature, RootSignatureError> {
        self.check_size_and_flags()?;
        let mut bindings = Vec::new();
        for (index, parameter) in (0..).zip(&self.parameters) {
            bind_parameter(index, parameter, &mut bindings)?;
        }
        for (index, sampler) in (0..).zip(&self.static_samplers) {
            bindings.push(bind_static_sampler(index, sampler)?);
        }
        bindings.sort_by_key(|binding| binding.first);
        check_registers(&bindings)?;
        Ok(CheckedRootSignature { desc: self.clone(), bindings })
    }

    fn check_size_and_flags(&self) -> Result<(), RootSignatureError> {
        let (flags, local) = (self.flags, RootSignatureFlags::LOCAL_ROOT_SIGNATURE);
        let cost = self.parameters.iter().map(|parameter| u64::from(parameter.cost())).sum();
        let count = self.static_samplers.len();
        if !RootSignatureFlags::all().contains(flags) {
            Err(RootSignatureError::UnknownFlags { flags })
        } else if flags.contains(local) && flags != local {
            Err(RootSignatureError::LocalWithOtherFlags { flags })
        } else if cost > u64::from(Self::MAX_COST) && flags != local {
            Err(RootSignatureError::TooCostly { cost })
        } else if count > Self::MAX_STATIC_SAMPLERS {
            Err(RootSignatureError::TooManyStaticSamplers { count })
        } else {
            Ok(())
        }
    }
}

fn bind_parameter(
    parameter: u32,
    &RootParameter { ref kind, visibility }: &RootParameter,
    bindings: &mut Vec<RootBinding>,
) -> Result<(), RootSignatureError> {
    let descriptor = |class, &RootDescriptor { register, space, flags }| {
        if flags.bits().count_ones() > 1 || !RootDescriptorFlags::all().contains(flags) {
            return Err(RootSignatureError::DescriptorFlags { parameter, flags });
        }
        Ok((Register { class, space, index: register }, RootSource::Descriptor { parameter }))
    };
    let (first, source) = match kind {
        RootParameterKind::Table(ranges) => {
            return bind_table(parameter, ranges, visibility, bindings);
        }
        RootParameterKind::Constants(constants) => {
            let (space, index) = (constants.space, constants.register);
            let register = Register { class: DescriptorRangeType::Cbv, space, index };
            (register, RootSource::Constants { parameter })
        }
        RootParameterKind::Cbv(root) => descriptor(DescriptorRangeType::Cbv, root)?,
        RootParameterKind::Srv(root) => descriptor(DescriptorRangeType::Srv, root)?,
        RootParameterKind::Uav(root) => descriptor(DescriptorRangeType::Uav, root)?,
    };
    bindings.push(RootBinding { first, count: 1, visibility, source });
    Ok(())
}

fn bind_table(
    parameter: u32,
    ranges: &[DescriptorRange],
    visibility: ShaderVisibility,
    bindings: &mut Vec<RootBinding>,
) -> Result<(), RootSignatureError> {
    let mut next_offset = Some(0);
    for range in ranges {
        let DescriptorRange { range_type: class, count, space, flags, .. } = *range;
        let register = Register { class, space, index: range.base_register };
        if count == 0 {
            return Err(RootSignatureError::EmptyRange { parameter, register });
        }
        if class.heap_type() != ranges[0].range_type.heap_type() {
            return Err(RootSignatureError::MixedTable { parameter });
        }
        if !range_flags_agree(class, flags) {
            return Err(RootSignatureError::RangeFlags { parameter, register, flags });
        }
        let offset = match range.offset {
            DescriptorRange::APPEND => {
                next_offset.ok_or(RootSignatureError::AppendToUnbounded { parameter, register })?
            }
            explicit => explicit,
        };
        let bounded = count != DescriptorRange::UNBOUNDED;
        if bounded && offset.max(register.index).checked_add(count - 1).is_none() {
            return Err(RootSignatureError::RangeOverflow { parameter, register, count });
        }
        next_offset = offset.checked_add(count).filter(|_| bounded);
        let volatile = flags.contains(DescriptorRangeFlags::DESCRIPTORS_VOLATILE);
        let source = RootSource::Table { parameter, offset, volatile };
        bindings.push(RootBinding { first: register, count, visibility, source });
    }
    Ok(())
}

fn range_flags_agree(class: DescriptorRangeType, flags: DescriptorRangeFlags) -> bool {
    type Flags = DescriptorRangeFlags;
    let keeps_bounds = Flags::DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS;
    let data_flags = (flags - Flags::DESCRIPTORS_VOLATILE - keeps_bounds).bits().count_ones();
    let is_volatile = flags.contains(Flags::DESCRIPTORS_VOLATILE);
    Flags::all().contains(flags)
        && data_flags <= u32::from(class != DescriptorRangeType::Sampler)
        && !(is_volatile && flags.intersects(Flags::DATA_STATIC | keeps_bounds))
}

fn bind_static_sampler(
    index: u32,
    desc: &StaticSamplerDesc,
) -> Result<RootBinding, RootSignatureError> {
    let (register, color) = (desc.shader_register(), desc.sampler.border_color);
    desc.sampler.check().map_err(|error| RootSignatureError::StaticSampler { register, error })?;
    if color.as_static().is_none() {
        return Err(RootSignatureError::StaticBorder { register, color });
    }
    let source = RootSource::StaticSampler(index);
    Ok(RootBinding { first: register, count: 1, visibility: desc.visibility, source })
}

/// In register order, a binding can only collide with the latest one of each visibility.
fn check_registers(sorted: &[RootBinding]) -> Result<(), RootSignatureError> {
    let mut latest = [None::<&RootBinding>; ShaderVisibility::ALL.len()];
    for binding in sorted {
        let register = binding.first;
        if register.space >= RootSignatureDesc::FIRST_RESERVED_SPACE {
            return Err(RootSignatureError::ReservedSpace { register });
        }
        let collision = latest.iter().flatten().find(|earlier| {
            earlier.contains(register) && earlier.visibility.overlaps(binding.visibility)
        });
        if let Some(earlier) = collision {
            let (first, second) = (earlier.source, binding.source);
            return Err(RootSignatureError::Overlap { register, first, second });
        }
        latest[binding.visibility as usize] = Some(binding);
    }
    Ok(())
}
