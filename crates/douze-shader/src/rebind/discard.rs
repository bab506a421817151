//! Makes `discard` leave the pixel running as a helper, so that its neighbours keep their
//! derivatives.
//!
//! Compilers write `discard` as `OpKill`, which ends the invocation and also its block. No code
//! follows it, and a new edge out of that block would disturb `OpPhi` and dominance. So the block
//! stays, and the branch that leads there is changed to demote the pixel and go the other way:
//!
//! ```text
//! if (c) kill;   becomes   if (c) { demote; count++; }  if (c && count > LIMIT) kill;
//! ```
//!
//! The count is there because compilers drop a `break` or `return` that follows `discard`. A helper
//! could otherwise stay in a loop for ever, with its neighbours waiting.
//!
//! A block that writes a UAV before it discards cannot be skipped, and keeps its `OpKill`.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Op, StorageClass};

use super::writer::Writer;
use crate::Module;
use crate::binary::{Id, Instruction, instructions};

/// How often a pixel may discard before it ends.
const LIMIT: u32 = 64;

const TRANSIENT: [StorageClass; 3] =
    [StorageClass::Function, StorageClass::Private, StorageClass::Output];

/// A conditional branch, one side of which does nothing but discard.
#[derive(Clone, Copy)]
struct Fork {
    condition: Id,
    discarding: Id,
    other: Id,
    discards_if: bool,
}

#[derive(Default)]
pub(super) struct Discards {
    /// By the label of the block that each ends.
    forks: FxHashMap<Id, Fork>,
    /// The variable that counts this pixel's discards.
    count: Id,
    entry_point: Id,
    starts_entry_point: bool,
    /// The current block's fork, and its new condition once that is written.
    current: Option<(Fork, Option<Id>)>,
}

impl Discards {
    pub fn new(module: &Module, writer: &mut Writer<'_>) -> Self {
        let forks = find_forks(module);
        if forks.is_empty() {
            return Self::default();
        }
        writer.require(Capability::DemoteToHelperInvocation);
        writer.require_extension("SPV_EXT_demote_to_helper_invocation", 6);
        let uint = writer.uint_type();
        let count = writer.variable(StorageClass::Private, uint);
        Self { forks, count, entry_point: module.entry.function, ..Self::default() }
    }

    /// Writes what precedes or replaces `instruction`, and says whether it was replaced.
    pub fn rewrite(&mut self, instruction: Instruction<'_>, writer: &mut Writer<'_>) -> bool {
        match (instruction.op, instruction.operands, self.current) {
            (Op::Function, &[_, id, ..], _) => self.starts_entry_point = id == self.entry_point,
            (Op::Label, &[label], _) => {
                self.current = self.forks.get(&label).map(|&fork| (fork, None));
                if std::mem::take(&mut self.starts_entry_point) {
                    let zero = writer.uint(0);
                    writer.in_prologue(|writer| writer.code.emit(Op::Store, &[self.count, zero]));
                }
            }
            // Nothing may come between a merge instruction and its branch.
            (Op::SelectionMerge | Op::LoopMerge, _, Some((fork, None))) => {
                self.current = Some((fork, Some(self.demote(fork, writer))));
            }
            (Op::BranchConditional, _, Some((fork, ends))) => {
                let ends = ends.unwrap_or_else(|| self.demote(fork, writer));
                writer.code.emit(Op::BranchConditional, &[ends, fork.discarding, fork.other]);
                return true;
            }
            _ => {}
        }
        false
    }

    /// Demotes the pixel if `fork` would discard it, and gives whether it is to end after all.
    fn demote(&self, fork: Fork, writer: &mut Writer<'_>) -> Id {
        let bool_type = writer.bool_type();
        let discards = match fork.discards_if {
            true => fork.condition,
            false => writer.compute(Op::LogicalNot, bool_type, &[fork.condition]),
        };
        writer.guarded(discards, &[], None, |writer, _| {
            writer.code.emit(Op::DemoteToHelperInvocation, &[]);
            None
        });
        let (before, one) = (writer.math(Op::Load, &[self.count]), writer.uint(1));
        let step = writer.value_or(discards, one, 0);
        let after = writer.math(Op::IAdd, &[before, step]);
        writer.code.emit(Op::Store, &[self.count, after]);
        let is_over = writer.test_with(Op::UGreaterThan, after, LIMIT);
        writer.and(discards, is_over)
    }
}

fn find_forks(module: &Module) -> FxHashMap<Id, Fork> {
    let discarding = discarding_blocks(module);
    let (mut forks, mut label) = (FxHashMap::default(), 0);
    for Instruction { op, operands, .. } in instructions(&module.words) {
        match (op, operands) {
            (Op::Label, &[id]) => label = id,
            (Op::BranchConditional, &[condition, taken, not_taken, ..]) => {
                let discards_if = discarding.contains(&taken);
                if discards_if != discarding.contains(&not_taken) {
                    let (discarding, other) =
                        if discards_if { (taken, not_taken) } else { (not_taken, taken) };
                    forks.insert(label, Fork { condition, discarding, other, discards_if });
                }
            }
            _ => {}
        }
    }
    forks
}

/// The blocks, and the functions, that discard before they do anything that outlasts the pixel.
fn discarding_blocks(module: &Module) -> FxHashSet<Id> {
    // The pointers to what ends with the pixel.
    let mut transient = FxHashSet::default();
    // For each block and function, those that go straight to it.
    let mut leading_to = FxHashMap::<Id, Vec<Id>>::default();
    // `open` is the current block or function, until its first effect.
    let (mut open, mut found) = (None, Vec::new());
    for Instruction { op, operands, .. } in instructions(&module.words) {
        match (op, operands) {
            (Op::Function, &[_, id, ..]) => open = Some(id),
            (Op::Label, &[next])
            | (Op::Branch, &[next])
            | (Op::FunctionCall, &[_, _, next, ..]) => {
                leading_to.entry(next).or_default().extend(open);
                open = (op == Op::Label).then_some(next);
            }
            (Op::Kill | Op::TerminateInvocation, _) => found.extend(open.take()),
            (Op::Variable, &[_, id, class, ..])
                if TRANSIENT.iter().any(|&it| it as u32 == class) =>
            {
                transient.insert(id);
            }
            (Op::AccessChain, &[_, id, base, ..]) if transient.contains(&base) => {
                transient.insert(id);
            }
            (Op::Store | Op::CopyMemory, [pointer, ..]) if !transient.contains(pointer) => {
                open = None
            }
            _ if op == Op::ImageWrite || is_atomic(op) || ends_block(op) => open = None,
            _ => {}
        }
    }
    let mut discarding = FxHashSet::default();
    while let Some(id) = found.pop() {
        discarding.insert(id);
        found.extend(leading_to.remove(&id).unwrap_or_default());
    }
    discarding
}

fn is_atomic(op: Op) -> bool {
    op == Op::AtomicStore || super::lowering::is_atomic(op)
}

fn ends_block(op: Op) -> bool {
    use Op::*;
    matches!(op, BranchConditional | Switch | Return | ReturnValue | Unreachable)
}
