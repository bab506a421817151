//! What a shader takes and gives, in the same terms for every format.

use douze_shader::{Module, Origin, ResourceKind, Scalar, ShaderResource, Varying};
use douze_types::{Register, Semantic};
use rustc_hash::FxHashSet;

/// What [`Shader::reflect`](crate::Shader::reflect) finds.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaderReflection {
    /// The values that it takes from the input layout or the stage before, without system values.
    pub inputs: Vec<SignatureParameter>,
    /// The values that it passes on or writes to targets, without system values.
    pub outputs: Vec<SignatureParameter>,
    /// The resources that its code uses, by register, and then those in directly indexed heaps.
    pub bindings: Vec<ShaderBinding>,
    /// The `numthreads` of a compute, amplification or mesh shader.
    #[doc(alias = "GetThreadGroupSize")]
    pub thread_group_size: Option<[u32; 3]>,
}

/// An input or an output of a shader.
#[doc(alias = "D3D12_SIGNATURE_PARAMETER_DESC")]
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SignatureParameter {
    /// Its semantic. Slang records none, so there it is `LOCATION` with its number.
    pub semantic: Semantic,
    /// How many rows it has: more than one for a matrix or an array.
    pub rows: u32,
    /// How many components each row has.
    pub components: u32,
    /// The kind of those components.
    pub scalar: Scalar,
}

/// A resource, or an array of them, that a root signature must give a shader.
#[doc(alias = "D3D12_SHADER_INPUT_BIND_DESC")]
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaderBinding {
    /// Its name in the source. For DXBC and stripped DXIL, the name of its register.
    pub name: String,
    /// Its first register, or `None` in `ResourceDescriptorHeap` and `SamplerDescriptorHeap`.
    pub register: Option<Register>,
    /// What it is. A UAV with a counter is listed twice: as a buffer, and as a counter.
    pub kind: ResourceKind,
    /// The length of the array, 1 for a single resource, or `None` for an unbounded array.
    pub count: Option<u32>,
    /// The bytes that a constant buffer needs, as a multiple of 16.
    pub constant_buffer_size: Option<u32>,
}

impl ShaderReflection {
    pub(super) fn of(module: &Module, declared_group_size: Option<[u32; 3]>) -> Self {
        // A translated shader has a variable for each type that it reads one buffer as.
        let mut seen = FxHashSet::default();
        let distinct = module.resources().iter().filter(|it| seen.insert((it.origin, it.kind)));
        let mut bindings: Vec<_> = distinct.map(binding).collect();
        bindings.sort_by_key(|binding| (binding.register.is_none(), binding.register));
        Self {
            inputs: module.inputs().iter().filter_map(parameter).collect(),
            outputs: module.outputs().iter().filter_map(parameter).collect(),
            bindings,
            thread_group_size: declared_group_size.or(module.group_size()),
        }
    }
}

fn parameter(varying: &Varying) -> Option<SignatureParameter> {
    let Varying { rows, components, scalar, .. } = *varying;
    let location = varying.location?;
    let semantic = varying.semantic.clone().unwrap_or_else(|| Semantic::new("LOCATION", location));
    Some(SignatureParameter { semantic, rows, components, scalar })
}

fn binding(resource: &ShaderResource) -> ShaderBinding {
    let size = resource.size.checked_next_multiple_of(16);
    ShaderBinding {
        name: resource.name.clone(),
        register: match resource.origin {
            Origin::Register(register) => Some(register),
            Origin::Heap => None,
        },
        kind: resource.kind,
        count: resource.count,
        constant_buffer_size: size.filter(|_| resource.kind == ResourceKind::ConstantBuffer),
    }
}
