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
    /// The length, if it is an array.
    rows: Option<u32>,
    /// The type that the shader declares for a row.
    declared_row: Id,
}

impl Pointee {
    fn row_type(self, writer: &mut Writer<'_>) -> Id {
        let scalar = match self.scalar {
            Scalar::Float => writer.float_type(),
            Scalar::Uint => writer.uint_type(),
            Scalar::Int => writer.shared(Op::TypeInt, &[32, 1]),
        };
        writer.vector_type(scalar, self.components)
    }

    fn type_id(self, writer: &mut Writer<'_>) -> Id {
        let row = self.row_type(writer);
        self.rows.map_or(row, |rows| writer.array_type(row, Some(rows)))
    }

    /// What one index into it leads to.
    fn part(self) -> Self {
        match self.rows {
            Some(_) => Self { rows: None, ..self },
            None => Self { components: 1, ..self },
        }
    }

    /// Defines `output` as the bits of `value`. An array is cast row by row, from the first of
    /// `row_types` to the second.
    fn cast(self, value: Id, output: Output, row_types: [Id; 2], writer: &mut Writer<'_>) {
        let Some(rows) = self.rows else { return writer.define(Op::Bitcast, output, &[value]) };
        let cast = |row| {
            let bits = writer.compute(Op::CompositeExtract, row_types[0], &[value, row]);
            writer.compute(Op::Bitcast, row_types[1], &[bits])
        };
        let rows: Vec<_> = (0..rows).map(cast).collect();
        writer.define(Op::CompositeConstruct, output, &rows);
    }
}

/// The variables, and the pointers to their rows and components.
pub(super) struct Retyped(FxHashMap<Id, Pointee>);

impl Retyped {
    pub fn new(module: &Module, rebinding: &Rebinding, writer: &Writer<'_>) -> Self {
        let (class, varyings) = match module.stage() {
            douze_types::ShaderStage::Vertex => (StorageClass::Input, module.inputs()),
            _ => (StorageClass::Output, module.outputs()),
        };
        let pointee = |&(index, scalar): &(usize, Scalar)| {
            let varying = varyings.get(index)?;
            let &Varying { variable, components, can_be_retyped, .. } = varying;
            let rows = (!varying.is_vector).then_some(varying.rows);
            let declared_row = module.known.element_of(varying.pointee).0;
            let stays = can_be_retyped && !writer.removed.contains(&variable);
            stays.then_some((variable, Pointee { class, scalar, components, rows, declared_row }))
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
                let part = path.iter().fold(whole, |outer, _| outer.part());
                let pointee = part.type_id(writer);
                let type_id = writer.pointer_type(part.class, pointee);
                writer.define(op, Output { type_id, id }, &instruction.operands[2..]);
                self.0.insert(id, part);
            }
            (Op::Load, &[type_id, id, pointer, ..]) => {
                let new = *self.0.get(&pointer)?;
                let (stored, row) = (new.type_id(writer), new.row_type(writer));
                let bits = writer.compute(Op::Load, stored, &[pointer]);
                new.cast(bits, Output { type_id, id }, [row, new.declared_row], writer);
            }
            (Op::Store, &[pointer, value, ..]) => {
                let new = *self.0.get(&pointer)?;
                let bits = Output { type_id: new.type_id(writer), id: writer.id() };
                new.cast(value, bits, [new.declared_row, new.row_type(writer)], writer);
                writer.code.emit(Op::Store, &[pointer, bits.id]);
            }
            _ => return None,
        }
        Some(())
    }
}
