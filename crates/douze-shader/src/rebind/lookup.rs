//! Finds one element of a resource at its placement.

use douze_types::ConstantBufferViewDesc;
use spirv::{Capability, Op};

use super::Placement;
use super::access_log::LoggedArray;
use super::address::{Access, Address, Coherence};
use super::bound::{self, StorageBinding, StorageDescriptor};
use super::buffer_pointer::BufferPointer;
use super::buffers::{Buffer, Buffers, Memory};
use super::code::Index;
use super::heap::{self, Descriptor, Handle, Range};
use super::images::{TexelPointer, View};
use super::writer::Writer;
use crate::abi::{SHADER_RECORD, ViewArray};
use crate::binary::Id;
use crate::{Module, ResourceKind, ShaderResource};

/// What a pointer of the original stands for, once its variable is gone.
#[derive(Clone)]
pub(super) enum Pointer<'a> {
    /// A resource or an array of them, before any is looked up.
    Resource(Placed<'a>),
    Buffer(BufferPointer),
    View(View),
    Texel(TexelPointer),
    /// The address of an acceleration structure as a `uvec2`. Every ray misses address 0.
    Structure(Id),
}

#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub resource: &'a ShaderResource,
    pub placement: Placement,
    /// Set for an array in a heap, under GPU-based validation.
    pub logged: Option<LoggedArray>,
}

impl<'a> Placed<'a> {
    /// The set and binding of a resource that keeps its variable.
    pub fn kept_binding(self) -> Option<[u32; 2]> {
        match (self.placement, self.resource.kind) {
            (_, ResourceKind::Buffer { .. } | ResourceKind::Counter) => None,
            (Placement::Bound { set, binding, .. }, _) => Some([set, binding]),
            _ => None,
        }
    }

    pub fn element_type(self, module: &Module) -> Id {
        module.known.element_of(self.resource.pointee).0
    }

    pub fn is_array(self, module: &Module) -> bool {
        self.element_type(module) != self.resource.pointee
    }

    /// Whether the shader record decides where it is, so that the lanes of a wave may differ.
    pub fn is_in_local_table(self) -> bool {
        matches!(self.placement, Placement::Heap { start_word: Some(SHADER_RECORD..), .. })
    }

    pub fn access(self, module: &Module) -> Access {
        let ids = [self.resource.variable, self.element_type(module)];
        let [own, of_type] = ids.map(|id| module.known.decorations_of(id));
        let is_srv_or_cbv = matches!(
            self.resource.kind,
            ResourceKind::ConstantBuffer | ResourceKind::Buffer { writable: false }
        );
        Access {
            is_read_only: is_srv_or_cbv,
            is_coherent: own.is_coherent || of_type.is_coherent,
            is_volatile: own.is_volatile || of_type.is_volatile,
        }
    }

    pub fn look_up(
        self,
        element: Index,
        buffers: &mut Buffers<'_>,
        writer: &mut Writer<'_>,
    ) -> Pointer<'a> {
        let (module, resource, root) = (writer.module, self.resource, &mut buffers.root);
        let type_id = self.element_type(module);
        let (memory, size) = match self.placement {
            Placement::RootConstants { first_word, words } => {
                (Memory::RootWords { first_word, words }, writer.uint(words.saturating_mul(4)))
            }
            Placement::RootBuffer { first_word } => {
                let is_cbv = resource.kind == ResourceKind::ConstantBuffer;
                let largest = if is_cbv { ConstantBufferViewDesc::MAX_SIZE } else { u32::MAX };
                let address = root.address(first_word, writer);
                (Memory::Address(address), root.buffer_size(first_word, largest, writer))
            }
            Placement::Slot { slot } => {
                let [slot, first, count] = [slot, 0, 1].map(|value| writer.uint(value));
                let handle = Handle { slot, first, count };
                return Pointer::View(View { type_id, handle, is_non_uniform: false });
            }
            Placement::Heap { start_word, offset, length } => {
                let (range, index) =
                    (Range { start_word, offset, length }, writer.index_value(element));
                let descriptor = Descriptor::find(resource, &range, index, root, writer);
                self.logged.inspect(|logged| logged.note(index, &descriptor, root, writer));
                if ViewArray::of(resource.kind).is_some() {
                    // Slang drops `NonUniformResourceIndex` from an index that comes straight from
                    // a buffer. Marking a uniform index changes no result, so all are marked.
                    let is_non_uniform =
                        matches!(element, Index::Computed(_)) || self.is_in_local_table();
                    let handle = descriptor.handle(writer);
                    return Pointer::View(View { type_id, handle, is_non_uniform });
                }
                let (address, size) = descriptor.bytes(writer);
                (Memory::Address(address), size)
            }
            Placement::Bound { set, binding, first_range } => {
                let element = bound::clamp(element, resource.count, writer);
                let [start, size] = buffers.storage.range(first_range, element, writer);
                let descriptor = StorageDescriptor {
                    binding: StorageBinding {
                        set_and_binding: [set, binding],
                        count: resource.count,
                    },
                    element: writer.index_value(element),
                    is_non_uniform: matches!(element, Index::Computed(_))
                        && writer.has(Capability::ShaderNonUniform),
                };
                (Memory::Bound { descriptor, start }, size)
            }
        };
        if let (ResourceKind::AccelerationStructure, Memory::Address(at)) = (resource.kind, memory)
        {
            let (uint, zero) = (writer.uint_type(), writer.uint(0));
            let is_valid = writer.test(Op::INotEqual, size, zero);
            let at = at.or(is_valid, Address { low: zero, high: zero }, writer);
            return Pointer::Structure(writer.vector(uint, &[at.low, at.high]));
        }
        let buffer =
            Buffer { memory, size, access: self.access(module), coherence: Coherence::NONE };
        let layout = module.known.layout_of(type_id);
        Pointer::Buffer(BufferPointer::new(buffer, layout, heap::alignment(resource.kind)))
    }
}
