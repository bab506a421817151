//! Moves root constants, and the starts of bindless tables, into push constants.
//!
//! Vulkan allows a shader one block of push constants. Each pushed constant buffer becomes a member
//! of that block, and every pointer into it changes its storage class.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, StorageClass::PushConstant};

use super::Placement;
use super::writer::Writer;
use crate::Module;
use crate::binary::{Id, Instruction};

pub(super) struct RootArguments<'a> {
    module: &'a Module,
    /// The offset and type of each constant buffer that is pushed.
    pushed: BTreeMap<Id, (u32, Id)>,
    nested_types: BTreeSet<Id>,
    /// For each unbounded array, the offset of its table's start and its own distance from it.
    ranges: BTreeMap<Id, (u32, u32)>,
    block: Id,
    member_at: FxHashMap<u32, u32>,
}

impl<'a> RootArguments<'a> {
    pub fn new(module: &'a Module, placements: &[Placement]) -> Self {
        let (mut pushed, mut ranges) = (BTreeMap::new(), BTreeMap::new());
        for (resource, placement) in module.resources().iter().zip(placements) {
            match *placement {
                Placement::PushConstants { offset } => {
                    pushed.insert(resource.variable, (offset, resource.pointee));
                }
                Placement::HeapRange { table_start, first, .. } => {
                    ranges.insert(resource.variable, (table_start, first));
                }
                Placement::Descriptor { .. } => {}
            }
        }
        let nested_types = pushed.values().map(|&(_, type_id)| type_id).collect();
        Self { module, pushed, nested_types, ranges, block: 0, member_at: FxHashMap::default() }
    }

    pub fn replaced_variables(&self) -> impl Iterator<Item = Id> {
        self.pushed.keys().copied()
    }

    /// Whether a type that was a block of its own is now inside another.
    pub fn nests(&self, type_id: Id) -> bool {
        self.nested_types.contains(&type_id)
    }

    pub fn declare(&mut self, writer: &mut Writer<'_>) {
        let mut members: BTreeMap<u32, Id> = self.pushed.values().copied().collect();
        members.extend(self.ranges.values().map(|&(offset, _)| (offset, writer.uint_type())));
        if members.is_empty() {
            return;
        }
        let block_type = writer.id();
        let operands: Vec<_> = [block_type].into_iter().chain(members.values().copied()).collect();
        writer.globals.emit(Op::TypeStruct, &operands);
        writer.decorate(block_type, Decoration::Block, &[]);
        for (member, &offset) in (0..).zip(members.keys()) {
            let operands = [block_type, member, Decoration::Offset as u32, offset];
            writer.annotations.emit(Op::MemberDecorate, &operands);
            self.member_at.insert(offset, member);
        }
        self.block = writer.variable(PushConstant, block_type);
    }

    /// Writes what replaces `instruction`, if anything does.
    pub fn rewrite(&self, instruction: Instruction<'_>, writer: &mut Writer<'_>) -> bool {
        let is_chain = matches!(instruction.op, Op::AccessChain | Op::InBoundsAccessChain);
        let &[result_type, _, base, ref rest @ ..] = instruction.operands else { return false };
        if !is_chain && instruction.op != Op::Load {
            return false;
        }
        let Some(root) = self.module.usage.roots.get(&base) else { return false };
        let mut operands = instruction.operands.to_vec();
        if let Some(&(offset, type_id)) = self.pushed.get(root) {
            if is_chain {
                let pointee = self.module.known.pointee_of(result_type);
                operands[0] = writer.pointer_type(PushConstant, pointee);
            }
            if base == *root {
                operands[2] = self.member(offset, type_id, writer);
            }
        } else if let (true, Some(&range), &[index, ..]) = (is_chain, self.ranges.get(&base), rest)
        {
            operands[3] = self.heap_index(index, range, writer);
        } else {
            return false;
        }
        writer.code.emit(instruction.op, &operands);
        true
    }

    fn member(&self, offset: u32, type_id: Id, writer: &mut Writer<'_>) -> Id {
        let pointer = writer.pointer_type(PushConstant, type_id);
        let member = writer.uint(self.member_at[&offset]);
        writer.compute(Op::AccessChain, pointer, &[self.block, member])
    }

    fn heap_index(&self, index: Id, (offset, first): (u32, u32), writer: &mut Writer<'_>) -> Id {
        let (uint, first) = (writer.uint_type(), writer.uint(first));
        let table_start = self.member(offset, uint, writer);
        let table_start = writer.compute(Op::Load, uint, &[table_start]);
        let range_start = writer.compute(Op::IAdd, uint, &[table_start, first]);
        let sum = writer.compute(Op::IAdd, uint, &[range_start, index]);
        if self.module.known.decorations_of(index).is_non_uniform {
            writer.decorate(sum, Decoration::NonUniform, &[]);
        }
        sum
    }
}
