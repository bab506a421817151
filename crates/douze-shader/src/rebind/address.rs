//! Device addresses, kept as two words so that no shader needs 64-bit integers.

use rustc_hash::FxHashMap;
use spirv::StorageClass::PhysicalStorageBuffer;
use spirv::{Decoration, MemoryAccess, Op};

use super::writer::Writer;
use crate::binary::Id;

/// How a buffer is qualified.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Access {
    pub is_read_only: bool,
    pub is_coherent: bool,
    pub is_volatile: bool,
}

impl Access {
    /// Memory that stays the same while the shader runs, so a driver may move and merge its loads.
    pub const CONSTANT: Self = Self { is_read_only: true, is_coherent: false, is_volatile: false };

    pub fn decorations(self) -> Vec<Decoration> {
        let all = [
            (self.is_read_only, Decoration::NonWritable),
            (self.is_coherent, Decoration::Coherent),
            (self.is_volatile, Decoration::Volatile),
        ];
        all.into_iter().filter_map(|(is_set, decoration)| is_set.then_some(decoration)).collect()
    }
}

/// Under the Vulkan memory model, which translated DXBC uses, each load and store says for itself
/// which other invocations it must agree with.
#[derive(Debug, Clone, Copy)]
pub(super) struct Coherence {
    mask: MemoryAccess,
    scope: Option<Id>,
}

impl Coherence {
    pub const NONE: Self = Self { mask: MemoryAccess::empty(), scope: None };

    /// What the memory operands of a load or a store say.
    pub fn of(operands: &[u32]) -> Self {
        let Some((&mask, rest)) = operands.split_first() else { return Self::NONE };
        let mask = MemoryAccess::from_bits_retain(mask);
        let scoped = MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE;
        let scope = rest.get(usize::from(mask.contains(MemoryAccess::ALIGNED)));
        let scope = scope.copied().filter(|_| mask.intersects(scoped));
        Self { mask: mask & (scoped | MemoryAccess::NON_PRIVATE_POINTER), scope }
    }

    /// All the operands of a load or a store that starts with `first`.
    pub fn operands(self, first: &[Id], alignment: Option<u32>) -> Vec<u32> {
        let mask = if alignment.is_some() { self.mask | MemoryAccess::ALIGNED } else { self.mask };
        let mask = Some(mask.bits()).filter(|&bits| bits != 0);
        first.iter().copied().chain(mask).chain(alignment).chain(self.scope).collect()
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Address {
    pub low: Id,
    pub high: Id,
}

impl Address {
    pub fn plus(self, bytes: Id, writer: &mut Writer<'_>) -> Self {
        let uint = writer.uint_type();
        let pair = writer.shared(Op::TypeStruct, &[uint, uint]);
        let sum = writer.compute(Op::IAddCarry, pair, &[self.low, bytes]);
        let [low, carry] = writer.split(sum);
        Self { low, high: writer.math(Op::IAdd, &[self.high, carry]) }
    }

    /// This address if `condition` holds, and else `other`.
    pub fn or(self, condition: Id, other: Self, writer: &mut Writer<'_>) -> Self {
        Self {
            low: writer.math(Op::Select, &[condition, self.low, other.low]),
            high: writer.math(Op::Select, &[condition, self.high, other.high]),
        }
    }
}

/// Makes pointers from addresses. Each goes through a block, whose member carries the [`Access`].
#[derive(Default)]
pub(super) struct Pointers {
    blocks: FxHashMap<(Id, Access), Id>,
}

impl Pointers {
    pub fn to(&mut self, type_id: Id, at: Address, access: Access, writer: &mut Writer<'_>) -> Id {
        writer.require_addresses();
        let block = (self.blocks.entry((type_id, access)))
            .or_insert_with(|| writer.block_type(type_id, &access.decorations()));
        let block_pointer = writer.pointer_type(PhysicalStorageBuffer, *block);
        let (uint, member) = (writer.uint_type(), writer.uint(0));
        let address = writer.vector(uint, &[at.low, at.high]);
        let block = writer.compute(Op::Bitcast, block_pointer, &[address]);
        writer.pointer(PhysicalStorageBuffer, type_id, &[block, member])
    }
}

/// Every load through such a pointer must state its alignment.
pub(super) fn load_aligned(
    pointer: Id,
    type_id: Id,
    alignment: u32,
    writer: &mut Writer<'_>,
) -> Id {
    writer.compute(Op::Load, type_id, &Coherence::NONE.operands(&[pointer], Some(alignment)))
}
