//! Notes an access in the [log](crate::abi::access_log) of GPU-based validation.

use spirv::{Op, Scope};

use super::address::{Access, Address, Coherence};
use super::heap::Descriptor;
use super::root::Root;
use super::writer::Writer;
use crate::abi::access_log::{
    CAPACITY, COUNT_AT, ENTRIES_AT, Entry, HASHES, HASHES_AT, INSIDE, VALID,
};
use crate::binary::Id;

/// How many neighbouring places of the table an access may claim.
const PROBES: u32 = 3;
const WRITABLE: Access = Access { is_read_only: false, is_coherent: false, is_volatile: false };

/// Where an array's accesses are noted, and under which number.
#[derive(Clone, Copy)]
pub(super) struct LoggedArray {
    pub first_word: u32,
    pub number: u32,
}

impl LoggedArray {
    pub fn note(
        self,
        element: Id,
        descriptor: &Descriptor,
        root: &mut Root,
        writer: &mut Writer<'_>,
    ) {
        let (log, command) =
            (root.address(self.first_word, writer), root.word(self.first_word, 2, writer));
        let name = [command, writer.uint(self.number), element];
        let is_first = claim(log, hash(name, writer), root, writer);

        let (one, count) = (writer.uint(1), log.plus(writer.uint(COUNT_AT), writer));
        let added = writer.value_or(is_first, one, 0);
        let position = atomic(Op::AtomicIAdd, count, &[added], root, writer);
        let fits = writer.test_with(Op::ULessThan, position, CAPACITY);
        let is_written = writer.and(is_first, fits);

        let [inside, valid] =
            [(descriptor.is_inside, INSIDE), (descriptor.is_valid, VALID)].map(|(holds, bit)| {
                let bit = writer.uint(bit);
                writer.value_or(holds, bit, 0)
            });
        let (uint, flags) = (writer.uint_type(), writer.math(Op::BitwiseOr, &[inside, valid]));
        let head = writer.vector(uint, &[name[0], name[1], name[2], flags]);
        let tail = writer.vector(uint, &descriptor.entry);
        let offset = writer.math_with(Op::IMul, position, size_of::<Entry>() as u32);
        let offset = writer.math_with(Op::IAdd, offset, ENTRIES_AT);
        let Address { low, high } = log.plus(offset, writer);
        writer.guarded(is_written, &[low, high, head, tail], None, |writer, inputs| {
            let (entry, uvec4) = (Address { low: inputs[0], high: inputs[1] }, writer.uvec_type(4));
            for (offset, &half) in [0, 16].into_iter().zip(&inputs[2..]) {
                let at = entry.plus(writer.uint(offset), writer);
                let pointer = root.pointers.to(uvec4, at, WRITABLE, writer);
                writer.code.emit(Op::Store, &Coherence::NONE.operands(&[pointer, half], Some(16)));
            }
            None
        });
    }
}

/// Never 0, which marks a free place.
fn hash(words: [Id; 3], writer: &mut Writer<'_>) -> Id {
    let mixed = words.into_iter().fold(writer.uint(0x85eb_ca6b), |state, word| {
        let sum = writer.math(Op::BitwiseXor, &[state, word]);
        let product = writer.math_with(Op::IMul, sum, 0x9e37_79b1);
        let high = writer.math_with(Op::ShiftRightLogical, product, 15);
        writer.math(Op::BitwiseXor, &[product, high])
    });
    writer.math_with(Op::BitwiseOr, mixed, 1 << 31)
}

/// Whether this invocation is the one that has put `hash` in the table.
///
/// It does not branch. Once the hash has been found or placed, later probes write 0 over 0.
fn claim(log: Address, hash: Id, root: &mut Root, writer: &mut Writer<'_>) -> Id {
    let (zero, mut unplaced) = (writer.uint(0), hash);
    let mut placed = zero;
    for probe in 0..PROBES {
        let place = writer.math_with(Op::IAdd, hash, probe);
        let place = writer.math_with(Op::BitwiseAnd, place, HASHES - 1);
        let offset = writer.math_with(Op::IMul, place, 4);
        let offset = writer.math_with(Op::IAdd, offset, HASHES_AT);
        let at = log.plus(offset, writer);
        let found = atomic(Op::AtomicCompareExchange, at, &[zero, unplaced, zero], root, writer);

        let was_free = writer.test(Op::IEqual, found, zero);
        let written = writer.value_or(was_free, unplaced, 0);
        placed = writer.math(Op::BitwiseOr, &[placed, written]);
        let is_ours = writer.test(Op::IEqual, found, hash);
        let is_done = writer.test(Op::LogicalOr, was_free, is_ours);
        unplaced = writer.math(Op::Select, &[is_done, zero, unplaced]);
    }
    writer.test(Op::INotEqual, placed, zero)
}

/// A relaxed atomic on a word. `rest` follows its first memory semantics.
fn atomic(op: Op, at: Address, rest: &[Id], root: &mut Root, writer: &mut Writer<'_>) -> Id {
    let uint = writer.uint_type();
    let pointer = root.pointers.to(uint, at, WRITABLE, writer);
    // Under Vulkan's memory model the device scope needs a feature of its own.
    let has_model = writer.has(spirv::Capability::VulkanMemoryModel);
    let scope = if has_model { Scope::QueueFamily } else { Scope::Device };
    let first = [pointer, writer.uint(scope as u32), writer.uint(0)];
    writer.math(op, &[&first, rest].concat())
}
