//! Rewrites a module for one pipeline: its bindings, and the conventions in which D3D differs.

mod atomic_images;
mod conventions;
mod non_uniform;
mod root_arguments;
mod writer;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op};

use crate::binary::{Id, Instruction, instructions, split_string};
use crate::resources::is_resource;
use crate::{Module, Varying};
use conventions::Conventions;
use root_arguments::RootArguments;
use writer::Writer;

/// Where a pipeline puts one of a shader's resources.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Placement {
    /// In a descriptor set.
    Descriptor {
        /// The number of the set.
        set: u32,
        /// The binding within it.
        binding: u32,
    },
    /// Among the push constants. Only for a resource that `can_be_pushed`.
    PushConstants {
        /// Its first byte, a multiple of 16.
        offset: u32,
    },
    /// An unbounded array within the set that mirrors a whole heap.
    HeapRange {
        /// The number of that set, whose binding 0 is the heap.
        set: u32,
        /// The byte offset of the push constant that says where the table starts.
        table_start: u32,
        /// Descriptors from there to element 0.
        first: u32,
    },
}

/// Components of an output that stream output writes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Capture {
    /// The index in [`Module::outputs`].
    pub output: usize,
    /// The components of that output.
    pub components: std::ops::Range<u32>,
    /// A location that no other output has.
    pub location: u32,
    /// The buffer.
    pub buffer: u32,
    /// Bytes from the start of a vertex.
    pub offset: u32,
    /// Bytes between vertices.
    pub stride: u32,
}

/// How one pipeline wants a shader rewritten.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Rebinding {
    /// The place of each of [`Module::resources`].
    pub placements: Vec<Placement>,
    /// What stream output writes.
    pub captures: Vec<Capture>,
    /// Makes `SV_Target1` the second source of target 0.
    pub dual_source: bool,
    /// One bit for each `SV_Target` that goes nowhere, and is removed where that is simple.
    pub unused_targets: u8,
    /// Writes the point size of 1 that D3D implies.
    pub point_size: bool,
    /// Takes the base out of vertex and instance ids, unless the compiler has.
    pub zero_based_ids: bool,
    /// Lets the view decide a typed UAV's format, as it always decides an SRV's.
    pub formatless_uavs: bool,
    /// Takes every computed index into an array of descriptors to differ between threads.
    pub non_uniform_indices: bool,
}

impl Module {
    /// The module as `rebinding` wants it. Its entry point is called `main`.
    pub fn rebind(&self, rebinding: &Rebinding) -> Vec<u32> {
        let mut writer = Writer::new(self);
        let mut rewriter = Rewriter {
            bindings: self.new_bindings(&rebinding.placements),
            root_arguments: RootArguments::new(self, &rebinding.placements),
            conventions: Conventions::new(self, rebinding),
            removed: FxHashSet::default(),
        };
        rewriter.removed.extend(rewriter.root_arguments.replaced_variables());
        rewriter.removed.extend(self.removable_outputs(rebinding.unused_targets));

        let mut rest = instructions(&self.words).peekable();
        while let Some(instruction) = rest.next_if(|next| next.op != Op::Function) {
            rewriter.declaration(instruction, &mut writer);
        }
        rewriter.root_arguments.declare(&mut writer);
        rewriter.conventions.declare(&mut writer);
        if rebinding.non_uniform_indices {
            non_uniform::mark(self, &mut writer);
        }
        for instruction in rest {
            let is_rewritten = rewriter.is_dropped(instruction)
                || rewriter.root_arguments.rewrite(instruction, &mut writer)
                || rewriter.conventions.rewrite(instruction, &mut writer);
            if !is_rewritten {
                writer.code.copy(instruction);
            }
        }
        writer.finish(&rewriter.removed)
    }

    /// Validation layers warn of every output that has no attachment.
    fn removable_outputs(&self, unused: u8) -> impl Iterator<Item = Id> {
        let is_unused = move |output: &&Varying| {
            let bit = output.location.and_then(|location| unused.checked_shr(location));
            output.rows == 1 && bit.is_some_and(|bit| bit & 1 != 0)
        };
        let variables = self.outputs().iter().filter(is_unused).map(|output| output.variable);
        variables.filter(|variable| !self.usage.not_only_stored.contains(variable))
    }

    /// The set and binding of each resource variable. Unused ones go to 0, so that no driver sizes
    /// a table by a register space.
    fn new_bindings(&self, placements: &[Placement]) -> FxHashMap<Id, [u32; 2]> {
        let declared = self.known.variables.iter().filter(|variable| is_resource(variable));
        let placed = self.resources().iter().zip(placements).map(|(resource, placement)| {
            let place = match *placement {
                Placement::Descriptor { set, binding } => [set, binding],
                Placement::HeapRange { set, .. } => [set, 0],
                Placement::PushConstants { .. } => [0, 0],
            };
            (resource.variable, place)
        });
        declared.map(|variable| (variable.id, [0, 0])).chain(placed).collect()
    }
}

struct Rewriter<'a> {
    bindings: FxHashMap<Id, [u32; 2]>,
    root_arguments: RootArguments<'a>,
    conventions: Conventions<'a>,
    removed: FxHashSet<Id>,
}

impl Rewriter<'_> {
    fn declaration(&mut self, instruction: Instruction<'_>, writer: &mut Writer<'_>) {
        if self.is_dropped(instruction) || self.conventions.redeclare(instruction, writer) {
            return;
        }
        if let (Op::Decorate, &[id, decoration, _]) = (instruction.op, instruction.operands)
            && let Some(&[set, binding]) = self.bindings.get(&id)
        {
            match Decoration::from_u32(decoration) {
                Some(kind @ Decoration::DescriptorSet) => return writer.decorate(id, kind, &[set]),
                Some(kind @ Decoration::Binding) => return writer.decorate(id, kind, &[binding]),
                _ => {}
            }
        }
        writer.keep(instruction);
    }

    /// Reflection data needs extensions that drivers lack, and older validators reject source
    /// languages that are newer than they are.
    fn is_dropped(&self, instruction: Instruction<'_>) -> bool {
        match (instruction.op, instruction.operands) {
            (Op::Source | Op::SourceContinued, _) => true,
            (Op::DecorateString | Op::MemberDecorateString, _) => true,
            (Op::Extension, name) => split_string(name).0.starts_with("SPV_GOOGLE_"),
            (Op::DecorateId, &[_, decoration, ..]) => {
                decoration == Decoration::CounterBuffer as u32
            }
            (Op::Decorate, &[id, decoration]) if decoration == Decoration::Block as u32 => {
                self.root_arguments.nests(id)
            }
            (Op::Name | Op::Decorate | Op::Store, &[id, ..]) | (Op::Variable, &[_, id, ..]) => {
                self.removed.contains(&id)
            }
            _ => false,
        }
    }
}
