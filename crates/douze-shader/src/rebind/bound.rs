//! Resources in Vulkan descriptor sets.
//!
//! Most keep their variables. A raw or structured buffer cannot: D3D12 lets its view start at any
//! word, and Vulkan wants descriptors aligned. It becomes an array of words that starts before the
//! view, and a uniform buffer of ranges says where the view is within it.

use rustc_hash::FxHashMap;
use spirv::StorageClass::{StorageBuffer, Uniform};
use spirv::{Capability, Decoration, Op};

use super::Rebinding;
use super::address::Access;
use super::code::Index;
use super::writer::Writer;
use crate::binary::Id;

/// The length of the Vulkan array for `count` descriptors, which ends in a null one.
pub(super) fn padded(count: Option<u32>) -> Option<u32> {
    count.map(|count| count.saturating_add(u32::from(count > 1)))
}

/// Sends an index that is beyond `count` descriptors to the last element of the padded array.
pub(super) fn clamp(index: Index, count: Option<u32>, writer: &mut Writer<'_>) -> Index {
    let Some(last) = padded(count).map(|length| length.saturating_sub(1)) else { return index };
    match index {
        Index::Constant(index) => Index::Constant(index.min(last)),
        Index::Computed(_) if last == 0 => Index::Constant(0),
        Index::Computed(index) => {
            let last = writer.uint(last);
            Index::Computed(writer.min(index, last))
        }
    }
}

/// Keeps an index into a constant buffer from wrapping round when the driver scales it to bytes. A
/// clamped one is still past the end of every such buffer, so it reads zero.
pub(super) fn clamp_in_constants(index: Id, writer: &mut Writer<'_>) -> Id {
    const WORDS_IN_LARGEST: u32 = (64 << 10) / 4;
    match writer.index(index) {
        Index::Constant(_) => index,
        Index::Computed(index) => {
            let end = writer.uint(WORDS_IN_LARGEST);
            writer.min(index, end)
        }
    }
}

/// The binding of a raw or structured buffer, or of an array of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct StorageBinding {
    pub set_and_binding: [u32; 2],
    pub count: Option<u32>,
}

/// One descriptor of such a binding.
#[derive(Debug, Clone, Copy)]
pub(super) struct StorageDescriptor {
    pub binding: StorageBinding,
    pub element: Id,
    pub is_non_uniform: bool,
}

pub(super) struct StorageBuffers<'a> {
    rebinding: &'a Rebinding,
    ranges: Option<Id>,
    /// A binding has a variable for each scalar type that the code accesses it as.
    variables: FxHashMap<(StorageBinding, Id, Access), Id>,
}

impl<'a> StorageBuffers<'a> {
    pub fn new(rebinding: &'a Rebinding) -> Self {
        Self { rebinding, ranges: None, variables: FxHashMap::default() }
    }

    /// The start and size of a view within its descriptor.
    pub fn range(&mut self, first_range: u32, element: Index, writer: &mut Writer<'_>) -> [Id; 2] {
        let Some(binding) = self.rebinding.ranges else { return [writer.uint(0); 2] };
        let variable = *(self.ranges)
            .get_or_insert_with(|| writer.uniform_vectors(binding, self.rebinding.range_count));
        let index = match element {
            Index::Constant(element) => writer.uint(first_range.saturating_add(element)),
            Index::Computed(element) => writer.math_with(Op::IAdd, element, first_range),
        };
        let (uvec4, member) = (writer.uvec_type(4), writer.uint(0));
        let range = writer.load(Uniform, uvec4, &[variable, member, index]);
        writer.split(range)
    }

    /// A pointer to scalar `index` of a descriptor that is taken as an array of `scalar`.
    pub fn pointer(
        &mut self,
        descriptor: StorageDescriptor,
        access: Access,
        (scalar, bytes): (Id, u32),
        index: Id,
        writer: &mut Writer<'_>,
    ) -> Id {
        let StorageDescriptor { binding, element, is_non_uniform } = descriptor;
        let is_array = binding.count != Some(1);
        let variable = *self.variables.entry((binding, scalar, access)).or_insert_with(|| {
            writer.require_extension("SPV_KHR_storage_buffer_storage_class", 3);
            let scalars = writer.strided_array_type(scalar, bytes, None);
            let block = writer.block_type(scalars, &access.decorations());
            let whole =
                if is_array { writer.array_type(block, padded(binding.count)) } else { block };
            let variable = writer.variable(StorageBuffer, whole);
            writer.bind(variable, binding.set_and_binding);
            let role =
                if access.is_read_only { Decoration::NonWritable } else { Decoration::Aliased };
            writer.decorate(variable, role, &[]);
            variable
        });
        let mut path = vec![variable];
        path.extend(is_array.then_some(element));
        path.extend([writer.uint(0), index]);
        let pointer = writer.pointer(StorageBuffer, scalar, &path);
        if is_non_uniform {
            writer.require(Capability::StorageBufferArrayNonUniformIndexing);
            writer.mark_non_uniform(pointer);
        }
        pointer
    }
}
