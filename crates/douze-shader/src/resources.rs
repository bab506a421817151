//! The registers that a shader reads, recovered from its sets and bindings.

use std::fmt;

use douze_types::{DescriptorRangeType, Register, ViewShape};
use rustc_hash::FxHashMap;
use spirv::StorageClass;

use crate::ShaderError;
use crate::binary::Id;
use crate::declarations::{Declarations, Variable};
use crate::layout::Layout;
use crate::types::{Scalar, Shape};
use crate::usage::Usage;

/// The register classes in the order of their binding shifts.
const SHIFT_ORDER: [DescriptorRangeType; 4] = {
    use DescriptorRangeType::*;
    [Cbv, Srv, Uav, Sampler]
};
const REGISTERS_PER_CLASS: u32 = 1000;

/// What DXC and Slang call the arrays behind directly indexed heaps.
const HEAP_NAMES: [&str; 3] =
    ["ResourceDescriptorHeap", "SamplerDescriptorHeap", "__slang_resource_heap"];

/// The HLSL type of a resource, as far as binding it goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ResourceKind {
    /// `cbuffer` or `ConstantBuffer`.
    ConstantBuffer,
    /// A raw or structured buffer.
    Buffer {
        /// Whether it is a UAV.
        writable: bool,
    },
    /// The counter of a structured UAV.
    Counter,
    /// `Buffer` or `RWBuffer`.
    TypedBuffer {
        /// The kind of its elements.
        scalar: Scalar,
        /// Whether it is a UAV.
        writable: bool,
    },
    /// Any texture.
    Texture {
        /// How it is addressed.
        shape: ViewShape,
        /// The kind of its texels.
        scalar: Scalar,
        /// Whether it is a UAV.
        writable: bool,
    },
    /// `SamplerState` or `SamplerComparisonState`.
    Sampler,
    /// `RaytracingAccelerationStructure`.
    AccelerationStructure,
}

impl ResourceKind {
    /// The class of its register and descriptor.
    pub const fn class(self) -> DescriptorRangeType {
        match self {
            Self::ConstantBuffer => DescriptorRangeType::Cbv,
            Self::Sampler => DescriptorRangeType::Sampler,
            Self::AccelerationStructure
            | Self::Buffer { writable: false }
            | Self::TypedBuffer { writable: false, .. }
            | Self::Texture { writable: false, .. } => DescriptorRangeType::Srv,
            _ => DescriptorRangeType::Uav,
        }
    }
}

impl fmt::Display for ResourceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = self.class();
        match self {
            Self::ConstantBuffer => write!(f, "a CBV"),
            Self::Buffer { .. } => write!(f, "a raw or structured buffer {class}"),
            Self::Counter => write!(f, "a UAV with a counter"),
            Self::TypedBuffer { scalar, .. } => write!(f, "a Buffer<{scalar}> {class}"),
            Self::Texture { shape, scalar, .. } => write!(f, "a {shape:?}<{scalar}> {class}"),
            Self::AccelerationStructure => write!(f, "an acceleration structure"),
            Self::Sampler => write!(f, "a sampler"),
        }
    }
}

/// Where HLSL finds a resource.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// At a register. A counter has the register of its buffer.
    Register(Register),
    /// In `ResourceDescriptorHeap` or `SamplerDescriptorHeap`.
    Heap,
}

/// What a binding number of a translated shader stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Binding {
    /// The class of its descriptor.
    pub class: DescriptorRangeType,
    /// Where HLSL finds it.
    pub origin: Origin,
    /// Whether it is the counter of that UAV, and not the UAV itself.
    pub is_counter: bool,
}

impl Binding {
    /// A name for a resource whose own the compiler has stripped.
    fn name(self) -> String {
        match (self.origin, self.class) {
            (Origin::Register(register), _) => register.to_string(),
            (Origin::Heap, DescriptorRangeType::Sampler) => HEAP_NAMES[1].into(),
            (Origin::Heap, _) => HEAP_NAMES[0].into(),
        }
    }
}

/// A resource, or an array of them, that a shader uses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ShaderResource {
    /// Its name in the source, for messages.
    pub name: String,
    /// Where it is bound.
    pub origin: Origin,
    /// What it is.
    pub kind: ResourceKind,
    /// The length of the array, 1 for a single resource, or `None` for an unbounded array.
    pub count: Option<u32>,
    /// For a constant buffer, the bytes up to the end of its last member.
    pub size: u32,
    /// Whether it is a typed UAV that the code may use atomics on, or that must share the type of one.
    pub has_atomics: bool,
    /// Whether it is a typed buffer or a texture UAV that can have a
    /// [range](crate::Rebinding::texel_ranges). One that the code passes on cannot.
    pub takes_texel_range: bool,
    pub(crate) variable: Id,
    pub(crate) pointee: Id,
}

struct Reflector<'a> {
    known: &'a Declarations,
    usage: &'a Usage,
    /// The buffer that each counter belongs to.
    counted: FxHashMap<Id, Id>,
    /// Those of a translated shader.
    bindings: Option<&'a [Binding]>,
}

pub(crate) fn is_resource(variable: &Variable) -> bool {
    use StorageClass::*;
    matches!(variable.class, Uniform | UniformConstant | StorageBuffer | PushConstant)
}

pub(crate) fn reflect(
    known: &Declarations,
    usage: &Usage,
    bindings: Option<&[Binding]>,
) -> Result<Vec<ShaderResource>, ShaderError> {
    let variables = || known.variables.iter().filter(|variable| is_resource(variable));
    let reflector = Reflector { known, usage, counted: pair_counters(known), bindings };
    let used = variables().filter(|variable| usage.used.contains(&variable.id));
    used.map(|variable| reflector.resource(variable)).collect()
}

/// Refuses a module whose rewritten code would be out of proportion to its own.
pub(crate) fn check_copies(
    module: &[u32],
    known: &Declarations,
    usage: &Usage,
) -> Result<(), ShaderError> {
    let mut total = 0;
    for variable in known.variables.iter().filter(|variable| is_resource(variable)) {
        let copies = usage.copies.get(&variable.id).copied().unwrap_or_default();
        total += copies.total;
        if copies.largest > Layout::MAX_PARTS || total > Layout::budget(module) {
            return Err(ShaderError::UnsupportedResource {
                name: known.name_of(variable.id),
                reason: "the code copies over 32,768 values of it at once, or over 131,072 in \
                         whole arrays and structs; copy them in a loop",
            });
        }
    }
    Ok(())
}

/// Compilers link a counter to its buffer only under `-fspv-reflect`; otherwise the names do.
fn pair_counters(known: &Declarations) -> FxHashMap<Id, Id> {
    let named = |variable: &Variable| Some((known.names.get(&variable.id)?.as_str(), variable.id));
    let by_name: FxHashMap<&str, Id> = known.variables.iter().filter_map(named).collect();
    let counter_of = |buffer: Id| {
        let name = known.name_of(buffer);
        let counter = match name.strip_suffix(".elements") {
            Some(stem) => format!("{stem}.counter"),
            None => format!("counter.var.{name}"),
        };
        known.decorations_of(buffer).counter.or_else(|| by_name.get(counter.as_str()).copied())
    };
    known.variables.iter().filter_map(|buffer| Some((counter_of(buffer.id)?, buffer.id))).collect()
}

impl Reflector<'_> {
    fn resource(&self, variable: &Variable) -> Result<ShaderResource, ShaderError> {
        let Variable { id, pointee, .. } = *variable;
        let binding = self.binding(id)?;
        let name = match (self.known.names.get(&id), binding) {
            (None, Some(binding)) => binding.name(),
            _ => self.known.name_of(id),
        };
        let (element, count) = self.known.element_of(pointee);
        let is_heap = HEAP_NAMES.iter().any(|heap| name.starts_with(heap));
        let kind = match self.kind(variable, element, is_heap, binding) {
            Ok(_) if count == Some(0) => Err("it is an empty array"),
            Ok(_) if self.usage.escaping.contains(&id) => {
                Err("the code passes on a pointer to it, or a whole array of resources; \
                     inline the function, or pass an index")
            }
            other => other,
        };
        let kind =
            kind.map_err(|reason| ShaderError::UnsupportedResource { name: name.clone(), reason })?;
        let origin = match binding {
            Some(binding) => binding.origin,
            None if is_heap && count.is_none() => Origin::Heap,
            None => Origin::Register(self.register(*self.counted.get(&id).unwrap_or(&id), kind)?),
        };
        let size = self.known.type_of(element).bytes;
        let is_typed_uav = matches!(
            kind,
            ResourceKind::Texture { writable: true, .. }
                | ResourceKind::TypedBuffer { writable: true, .. }
        );
        let has_atomics = is_typed_uav
            && (self.usage.may_have_atomics(id) || self.usage.fixed_types.contains(&element));
        let takes_texel_range = (is_typed_uav || matches!(kind, ResourceKind::TypedBuffer { .. }))
            && self.usage.can_follow(id);
        Ok(ShaderResource {
            name,
            origin,
            kind,
            count,
            size,
            has_atomics,
            takes_texel_range,
            variable: id,
            pointee,
        })
    }

    fn binding(&self, variable: Id) -> Result<Option<Binding>, ShaderError> {
        let number = self.known.decorations_of(variable).binding;
        let find = |all: &[Binding]| {
            let found = number.and_then(|number| all.get(number as usize).copied());
            found.ok_or_else(|| ShaderError::NoBinding { name: self.known.name_of(variable) })
        };
        self.bindings.map(find).transpose()
    }

    fn kind(
        &self,
        variable: &Variable,
        element: Id,
        is_heap: bool,
        binding: Option<Binding>,
    ) -> Result<ResourceKind, &'static str> {
        let (own, of_type) =
            (self.known.decorations_of(variable.id), self.known.decorations_of(element));
        let is_storage = variable.class == StorageClass::StorageBuffer || of_type.is_buffer_block;
        let declared = self.known.type_of(element);
        let scalar = declared.scalar;
        let is_counter =
            binding.map_or(self.counted.contains_key(&variable.id), |it| it.is_counter);
        Ok(match declared.shape {
            _ if variable.class == StorageClass::PushConstant => {
                return Err("remove `[[vk::push_constant]]` and use root constants");
            }
            Shape::Struct if is_counter => ResourceKind::Counter,
            Shape::Struct if is_storage => {
                // A UAV that is never written may be marked read-only, so its register decides.
                let at_uav = own.binding.is_some_and(|binding| binding >= 2 * REGISTERS_PER_CLASS);
                let is_read_only = own.is_read_only || of_type.is_read_only;
                let writable = match binding {
                    Some(binding) => binding.class == DescriptorRangeType::Uav,
                    None => !is_read_only || (at_uav && !is_heap),
                };
                ResourceKind::Buffer { writable }
            }
            Shape::Struct => ResourceKind::ConstantBuffer,
            Shape::Image { shape: None, storage: writable } => {
                ResourceKind::TypedBuffer { scalar, writable }
            }
            Shape::Image { shape: Some(shape), storage: writable } => {
                ResourceKind::Texture { shape, scalar, writable }
            }
            Shape::AccelerationStructure => ResourceKind::AccelerationStructure,
            Shape::Sampler => ResourceKind::Sampler,
            Shape::Array { .. } => return Err("flatten the array of arrays"),
            _ => return Err("it is not a buffer, a texture or a separate sampler"),
        })
    }

    fn register(&self, variable: Id, kind: ResourceKind) -> Result<Register, ShaderError> {
        let (decorations, name) =
            (self.known.decorations_of(variable), self.known.name_of(variable));
        let (Some(space), Some(binding)) = (decorations.set, decorations.binding) else {
            return Err(ShaderError::NoBinding { name });
        };
        let class = kind.class();
        let earlier = SHIFT_ORDER.iter().take_while(|&&other| other != class).count();
        let shift = earlier as u32 * REGISTERS_PER_CLASS;
        match binding.checked_sub(shift) {
            Some(index @ ..REGISTERS_PER_CLASS) => Ok(Register { class, space, index }),
            _ => Err(ShaderError::RegisterShift { name, binding, letter: class.letter(), shift }),
        }
    }
}
