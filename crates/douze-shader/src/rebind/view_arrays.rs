//! The device-wide arrays of images, typed buffers and samplers.
//!
//! One Vulkan binding holds views of every dimension and format, so a shader declares it once for
//! each type that it takes from there.

use rustc_hash::FxHashMap;
use spirv::StorageClass::UniformConstant;
use spirv::{Capability, Decoration};

use super::writer::Writer;
use crate::abi::{VIEW_ARRAY_SET, ViewArray};
use crate::binary::Id;

/// What one declaration of an array holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ViewType {
    pub array: ViewArray,
    pub type_id: Id,
    pub is_coherent: bool,
}

#[derive(Default)]
pub(super) struct ViewArrays {
    variables: FxHashMap<ViewType, Id>,
}

impl ViewArrays {
    /// A pointer to a slot.
    pub fn pointer(
        &mut self,
        view: ViewType,
        slot: Id,
        is_non_uniform: bool,
        writer: &mut Writer<'_>,
    ) -> Id {
        let variable = *self.variables.entry(view).or_insert_with(|| declare(view, writer));
        let pointer = writer.pointer(UniformConstant, view.type_id, &[variable, slot]);
        if is_non_uniform {
            writer.require(Capability::ShaderNonUniform);
            writer.require(indexing_capabilities(view.array).1);
            writer.mark_non_uniform(pointer);
        }
        pointer
    }
}

fn declare(view: ViewType, writer: &mut Writer<'_>) -> Id {
    writer.require_extension("SPV_EXT_descriptor_indexing", 5);
    writer.require(Capability::RuntimeDescriptorArray);
    writer.require(indexing_capabilities(view.array).0);
    let array = writer.array_type(view.type_id, None);
    let variable = writer.variable(UniformConstant, array);
    writer.bind(variable, [VIEW_ARRAY_SET, view.array as u32]);
    if matches!(view.array, ViewArray::StorageImage | ViewArray::StorageTexelBuffer) {
        // One image may be written through one declaration, and have atomics through another.
        writer.decorate(variable, Decoration::Aliased, &[]);
    }
    if view.is_coherent {
        writer.decorate(variable, Decoration::Coherent, &[]);
    }
    variable
}

/// What a computed slot needs, and what one that differs between threads needs too.
fn indexing_capabilities(array: ViewArray) -> (Capability, Capability) {
    use Capability::*;
    match array {
        ViewArray::SampledImage | ViewArray::Sampler => {
            (SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing)
        }
        ViewArray::StorageImage => {
            (StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing)
        }
        ViewArray::UniformTexelBuffer => {
            (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
        }
        ViewArray::StorageTexelBuffer => {
            (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
        }
    }
}
