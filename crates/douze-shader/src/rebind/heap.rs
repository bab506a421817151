//! Finds a descriptor in a heap and checks it, in the layout of [`crate::abi`].
//!
//! Nothing here branches. An index that is out of range reads the zero records in place of its
//! entry. That is a blank entry, which names a zero record and has no tag that any shader accepts.

use spirv::Op;

use super::address::{Access, Address, load_aligned};
use super::root::Root;
use super::writer::Writer;
use crate::abi::{GENERATION_SHIFT, HeapEntry, Record, Tag, null_slot, root_header};
use crate::binary::Id;
use crate::{Origin, ResourceKind, ShaderResource};

/// The size of an entry and of a record. Each is read as one `uvec4`.
const STRIDE: u32 = 16;
const _: () = assert!(size_of::<HeapEntry>() == 16 && size_of::<Record>() == 16);

/// The fields of a [`Placement::Heap`](super::Placement::Heap).
pub(super) struct Range {
    pub start_word: Option<u32>,
    pub offset: u32,
    pub length: u32,
}

/// An entry and its record, as values of the shader.
pub(super) struct Descriptor {
    kind: ResourceKind,
    /// The words of the [`HeapEntry`].
    pub entry: [Id; 4],
    pub is_inside: Id,
    pub is_valid: Id,
    location: Address,
    record_size: Id,
    offset: Id,
    size: Id,
}

/// An image, a typed buffer or a sampler, as three `uint`s.
#[derive(Clone, Copy)]
pub(super) struct Handle {
    /// Its place in a device-wide array.
    pub slot: Id,
    /// The entry's [`offset`](HeapEntry::offset): for a typed buffer, its first element.
    pub first: Id,
    /// The elements of a typed buffer, or else 1. It is 0 for a null descriptor.
    pub count: Id,
}

/// The alignment in bytes of the start of a buffer view.
pub(super) fn alignment(kind: ResourceKind) -> u32 {
    match kind {
        ResourceKind::ConstantBuffer => 16,
        ResourceKind::AccelerationStructure => 256,
        _ => 4,
    }
}

impl Descriptor {
    pub fn find(
        resource: &ShaderResource,
        range: &Range,
        element: Id,
        root: &mut Root,
        writer: &mut Writer<'_>,
    ) -> Self {
        let kind = resource.kind;
        let (at, is_inside) = entry_address(kind, range, element, root, writer);
        let entry @ [record, entry_key, offset, size] = fetch(at, root, writer);
        let record = writer.math_with(Op::IMul, record, STRIDE);
        let record = root.records(writer).plus(record, writer);
        let [low, high, record_size, record_key] = fetch(record, root, writer);

        let difference = writer.math(Op::BitwiseXor, &[entry_key, record_key]);
        let is_current = writer.test_with(Op::ULessThan, difference, 1 << GENERATION_SHIFT);
        let is_suitable = suits(resource, entry_key, record_key, writer);
        let is_valid = writer.and(is_current, is_suitable);
        Self {
            kind,
            entry,
            is_inside,
            is_valid,
            location: Address { low, high },
            record_size,
            offset,
            size,
        }
    }

    /// The address and size of a constant, raw or structured buffer.
    pub fn bytes(&self, writer: &mut Writer<'_>) -> (Address, Id) {
        let offset = writer.math_with(Op::BitwiseAnd, self.offset, !(alignment(self.kind) - 1));
        (self.location.plus(offset, writer), self.size_from(offset, writer))
    }

    pub fn handle(&self, writer: &mut Writer<'_>) -> Handle {
        let slot = writer.value_or(self.is_valid, self.location.low, null_slot(self.kind));
        if let ResourceKind::TypedBuffer { .. } = self.kind {
            return Handle { slot, first: self.offset, count: self.size_from(self.offset, writer) };
        }
        let one = writer.uint(1);
        Handle { slot, first: self.offset, count: writer.value_or(self.is_valid, one, 0) }
    }

    /// The entry's size, cut to what the record has from `offset` on.
    fn size_from(&self, offset: Id, writer: &mut Writer<'_>) -> Id {
        let room = writer.saturating_sub(self.record_size, offset);
        let size = writer.min(self.size, room);
        writer.value_or(self.is_valid, size, 0)
    }
}

/// Where the entry of `element` is, and whether there is one.
fn entry_address(
    kind: ResourceKind,
    range: &Range,
    element: Id,
    root: &mut Root,
    writer: &mut Writer<'_>,
) -> (Address, Id) {
    let heap = match kind {
        ResourceKind::Sampler => root_header::SAMPLER_HEAP,
        _ => root_header::VIEW_HEAP,
    };
    let count = root.word(heap, 2, writer);
    let mut first = writer.uint(range.offset);
    if let Some(start_word) = range.start_word {
        let start = root.table_start(start_word, writer);
        first = writer.math(Op::IAdd, &[start, first]);
    }
    // The element is compared before anything is added to it, since the sum could wrap.
    let (room, length) = (writer.saturating_sub(count, first), writer.uint(range.length));
    let limit = writer.min(room, length);
    let is_inside = writer.test(Op::ULessThan, element, limit);

    let mut index = writer.math(Op::IAdd, &[first, element]);
    if kind == ResourceKind::Counter {
        index = writer.math(Op::IAdd, &[index, count]);
    }
    let bytes = writer.math_with(Op::IMul, index, STRIDE);
    let zeros = root.records(writer);
    (root.address(heap, writer).plus(bytes, writer).or(is_inside, zeros, writer), is_inside)
}

fn fetch(at: Address, root: &mut Root, writer: &mut Writer<'_>) -> [Id; 4] {
    let uvec4 = writer.uvec_type(4);
    let pointer = root.pointers.to(uvec4, at, Access::CONSTANT, writer);
    let words = load_aligned(pointer, uvec4, STRIDE, writer);
    writer.split(words)
}

fn suits(resource: &ShaderResource, entry_key: Id, record_key: Id, writer: &mut Writer<'_>) -> Id {
    let mut has_tag = |key, tag: u8, ignored: u8| {
        let found = writer.math_with(Op::BitwiseAnd, key, (!ignored).into());
        writer.test_with(Op::IEqual, found, (tag & !ignored).into())
    };
    let needed = Tag::of(resource.kind).0;
    match resource.kind {
        ResourceKind::ConstantBuffer
        | ResourceKind::Buffer { .. }
        | ResourceKind::Counter
        | ResourceKind::AccelerationStructure => {
            // Compilers mark a UAV that is never written as read-only, and in a directly indexed
            // heap it has no register to say otherwise.
            let may_be_uav = resource.origin == Origin::Heap
                && resource.kind == ResourceKind::Buffer { writable: false };
            let view = has_tag(entry_key, needed, if may_be_uav { Tag::WRITABLE } else { 0 });
            let buffer = has_tag(record_key, Tag::BYTES.0, 0);
            writer.and(view, buffer)
        }
        _ if resource.has_atomics => has_tag(record_key, needed | Tag::ATOMIC, 0),
        _ => has_tag(record_key, needed, Tag::ATOMIC),
    }
}
