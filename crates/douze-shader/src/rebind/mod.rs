//! Rewrites a module for one pipeline: its resources, and the conventions in which D3D differs.
//!
//! It is one pass over the instructions, and most are copied. From the top down:
//!
//! | Module | Job |
//! |---|---|
//! | `lowering`, `lookup` | follow each pointer from a resource's variable to its placement |
//! | `root`, `draw_index`, `heap`, `bound` | read root words, heap entries and descriptor sets |
//! | `buffer_pointer`, `buffers`, `offset`, `address` | make buffer accesses into checked words |
//! | `images`, `image_type`, `view_arrays`, `formats` | do the same for textures and typed buffers |
//! | `bound_texels` | offset and bound the coordinates of those that are in descriptor sets |
//! | `access_log` | note each indexed descriptor, for GPU-based validation |
//! | `conventions` | vertex ids, point size, dual sources and stream output |
//! | `retype`, `outputs` | the types and ranges of inputs and outputs |
//! | `mesh_inputs` | move a pixel shader's inputs to where a mesh shader writes them |
//! | `cull_flags` | write a primitive's cull flag in the one way that lavapipe can |
//! | `discard`, `intrinsics` | what HLSL defines and the compilers' SPIR-V does not |
//! | `feedback` | a pass of its own, for sampler feedback in translated shaders |
//! | `code`, `writer` | write SPIR-V |

mod access_log;
mod address;
mod bound;
mod bound_texels;
mod buffer_pointer;
mod buffers;
mod code;
mod conventions;
mod cull_flags;
mod discard;
mod draw_index;
mod feedback;
mod formats;
mod heap;
mod image_type;
mod images;
mod intrinsics;
mod lookup;
mod lowering;
mod mesh_inputs;
mod offset;
mod outputs;
mod request;
mod retype;
mod root;
mod view_arrays;
mod writer;

use rustc_hash::FxHashSet;
use spirv::{Capability, Decoration, Op, StorageClass};

use crate::binary::{Id, Instruction, instructions, split_string};
use crate::{Module, Varying};
use conventions::Conventions;
use cull_flags::CullFlags;
use discard::Discards;
use intrinsics::Intrinsics;
use lowering::Lowering;
use mesh_inputs::MeshInputs;
pub use request::{Capture, LogAccesses, MeshInput, Placement, Rebinding, RootStorage};
use writer::Writer;

impl Module {
    /// The module as `rebinding` wants it. Its entry point is called `main`.
    pub fn rebind(&self, rebinding: &Rebinding) -> Vec<u32> {
        let mut writer = Writer::new(self);
        let mut lowering = Lowering::new(self, rebinding, &mut writer);
        let mut removed_outputs: FxHashSet<Id> =
            self.removable_outputs(rebinding.unused_targets).collect();
        writer.removed.extend(&removed_outputs);
        let mut conventions = Conventions::new(self, rebinding, &writer);
        let mesh_inputs = MeshInputs::declare(rebinding, &mut writer);

        let mut rest = instructions(&self.words).peekable();
        while let Some(instruction) = rest.next_if(|next| next.op != Op::Function) {
            let is_replaced = is_only_for_tools(instruction)
                || self.is_needless(instruction)
                || self.remove_variable(instruction, &mut writer)
                || lowering.redeclare(instruction, &mut writer).is_some()
                || mesh_inputs.replaces(instruction)
                || conventions.redeclare(instruction, &mut writer);
            if !is_replaced {
                writer.keep(instruction);
            }
        }
        conventions.declare(&mut writer);
        let mut discards = rebinding.demotes.then(|| Discards::new(self, &mut writer));
        let mut cull_flags = CullFlags::new(self, rebinding);
        let intrinsics = Intrinsics::new(self);
        for instruction in rest {
            let is_replaced =
                discards.as_mut().is_some_and(|it| it.rewrite(instruction, &mut writer))
                    || cull_flags.as_mut().is_some_and(|it| it.rewrite(instruction, &mut writer))
                    || conventions.rewrite(instruction, lowering.root(), &mut writer)
                    || writes_removed_output(instruction, &mut removed_outputs, &mut writer)
                    || intrinsics.rewrite(instruction, &mut lowering, &mut writer).is_some()
                    || lowering.rewrite(instruction, &mut writer).is_some();
            if !is_replaced {
                writer.keep_code(instruction);
            }
        }
        writer.finish()
    }

    /// Whether `instruction` declares what `parse` has found the module not to need.
    fn is_needless(&self, instruction: Instruction<'_>) -> bool {
        let indexing = Capability::ShaderNonUniform as u32
            ..=Capability::StorageTexelBufferArrayNonUniformIndexing as u32;
        let mut needed = self.capabilities().iter().map(|&capability| capability as u32);
        match (instruction.op, instruction.operands) {
            (Op::Capability, &[capability]) => !needed.any(|it| it == capability),
            (Op::Extension, name) => match split_string(name).0.as_str() {
                "SPV_EXT_descriptor_indexing" => !needed.any(|it| indexing.contains(&it)),
                "SPV_KHR_ray_query" => !needed.any(|it| it == Capability::RayQueryKHR as u32),
                _ => false,
            },
            _ => false,
        }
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

    /// Says whether `instruction` declares a variable that is removed. Debug information must name
    /// some variable, so it gets an empty one.
    fn remove_variable(&self, instruction: Instruction<'_>, writer: &mut Writer<'_>) -> bool {
        let (Op::Variable, &[_, id, ..]) = (instruction.op, instruction.operands) else {
            return false;
        };
        let is_removed = writer.removed.contains(&id);
        if is_removed && self.usage.described.contains(&id) {
            let uint = writer.uint_type();
            writer.redeclare_variable(id, StorageClass::Private, uint);
        }
        is_removed
    }
}

/// Reflection data needs extensions that drivers lack, and older validators reject source languages
/// that are newer than they are.
fn is_only_for_tools(instruction: Instruction<'_>) -> bool {
    match (instruction.op, instruction.operands) {
        (Op::Source | Op::SourceContinued, _) => true,
        (Op::DecorateString | Op::MemberDecorateString, _) => true,
        (Op::Extension, name) => split_string(name).0.starts_with("SPV_GOOGLE_"),
        (Op::DecorateId, &[_, decoration, ..]) => decoration == Decoration::CounterBuffer as u32,
        _ => false,
    }
}

/// Says whether `instruction` stores to a removed output, or points into one. `pointers` has the
/// outputs, and gains each such pointer.
fn writes_removed_output(
    instruction: Instruction<'_>,
    pointers: &mut FxHashSet<Id>,
    writer: &mut Writer<'_>,
) -> bool {
    match (instruction.op, instruction.operands) {
        (Op::Store, [pointer, ..]) => pointers.contains(pointer),
        (Op::AccessChain | Op::InBoundsAccessChain, &[_, id, base, ..])
            if pointers.contains(&base) =>
        {
            pointers.insert(id);
            writer.removed.insert(id);
            true
        }
        _ => false,
    }
}
