//! Inputs and outputs whose format has another kind of number than the shader declares.
//!
//! D3D's registers have no type, so the bits pass unchanged. Vulkan leaves such values undefined.
//! So the variable gets the format's type, and each load and store casts the bits.

use rustc_hash::FxHashMap;
use spirv::{Op, StorageClass};

use super::Rebinding;
use super::code::Output;
use super::writer::Writer;
use crate::binary::{Id, Instruction};
use crate::{Module, Scalar, Varying};

/// What a pointer points to, once its variable has the new type.
#[derive(Clone, Copy)]
struct Pointee {
    class: StorageClass,
    scalar: Scalar,
    components: u32,
}

impl Pointee {
    fn type_id(self, writer: &mut Writer<'_>) -> Id {
        let scalar = match self.scalar {
            Scalar::Float => writer.float_type(),
            Scalar::Uint => writer.uint_type(),
            Scalar::Int => writer.shared(Op::TypeInt, &[32, 1]),
        };
        writer.vector_type(scalar, self.components)
    }
}

/// The variables, and the pointers to their components.
pub(super) struct Retyped(FxHashMap<Id, Pointee>);

impl Retyped {
    pub fn new(module: &Module, rebinding: &Rebinding, writer: &Writer<'_>) -> Self {
        let (class, varyings) = match module.stage() {
            douze_types::ShaderStage::Vertex => (StorageClass::Input, module.inputs()),
            _ => (StorageClass::Output, module.outputs()),
        };
        let pointee = |&(index, scalar): &(usize, Scalar)| {
            let &Varying { variable, components, can_be_retyped, .. } = varyings.get(index)?;
            let stays = can_be_retyped && !writer.removed.contains(&variable);
            stays.then_some((variable, Pointee { class, scalar, components }))
        };
        Self(rebinding.retyped.iter().filter_map(pointee).collect())
    }

    /// The type of `varying`'s variable in the rewritten module.
    pub fn type_of(&self, varying: &Varying, writer: &mut Writer<'_>) -> Id {
        self.0.get(&varying.variable).map_or(varying.pointee, |new| new.type_id(writer))
    }

    /// Writes what replaces a declaration or an instruction of a function, if anything does.
    pub fn rewrite(&mut self, instruction: Instruction<'_>, writer: &mut Writer<'_>) -> Option<()> {
        match (instruction.op, instruction.operands) {
            (Op::Variable, &[_, id, ..]) => {
                let new = *self.0.get(&id)?;
                let type_id = new.type_id(writer);
                writer.redeclare_variable(id, new.class, type_id);
            }
            (op @ (Op::AccessChain | Op::InBoundsAccessChain), &[_, id, base, ref path @ ..]) => {
                let whole = *self.0.get(&base)?;
                let part = if path.is_empty() { whole } else { Pointee { components: 1, ..whole } };
                let pointee = part.type_id(writer);
                let type_id = writer.pointer_type(part.class, pointee);
                writer.define(op, Output { type_id, id }, &instruction.operands[2..]);
                self.0.insert(id, part);
            }
            (Op::Load, &[type_id, id, pointer, ..]) => {
                let stored = self.0.get(&pointer)?.type_id(writer);
                let bits = writer.compute(Op::Load, stored, &[pointer]);
                writer.define(Op::Bitcast, Output { type_id, id }, &[bits]);
            }
            (Op::Store, &[pointer, value, ..]) => {
                let stored = self.0.get(&pointer)?.type_id(writer);
                let bits = writer.compute(Op::Bitcast, stored, &[value]);
                writer.code.emit(Op::Store, &[pointer, bits]);
            }
            _ => return None,
        }
        Some(())
    }
}
