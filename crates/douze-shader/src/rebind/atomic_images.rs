//! Gives each image that has atomics a type of its own.
//!
//! Atomics need the format in the image's type. Compilers give every `RWTexture2D<uint>` that same
//! type, and the others must lose the format so that their views can decide it.

use rustc_hash::FxHashMap;
use spirv::{Op, StorageClass};

use super::writer::Writer;
use crate::Module;
use crate::binary::{Id, Instruction};
use crate::types::Shape;

pub(super) struct AtomicImages<'a> {
    module: &'a Module,
    /// For each image type that has lost its format, the type that stands in for it.
    twins: FxHashMap<Id, Id>,
    /// The image type of each variable that has been moved to a twin, and a pointer to that type.
    moved: FxHashMap<Id, [Id; 2]>,
}

impl<'a> AtomicImages<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, twins: FxHashMap::default(), moved: FxHashMap::default() }
    }

    /// Call when the type `id`, declared with `operands`, has lost its format.
    pub fn add_twin(&mut self, id: Id, operands: &[u32], writer: &mut Writer<'_>) {
        if self.module.usage.atomic_types.contains(&id) {
            let twin = writer.id();
            self.twins.insert(id, twin);
            writer.globals.emit(Op::TypeImage, &[&[twin], operands].concat());
        }
    }

    /// Declares the variable `id` with a twin, if it needs one. Says whether it did.
    pub fn redeclare(&mut self, pointer: Id, id: Id, writer: &mut Writer<'_>) -> bool {
        let (known, class) = (&self.module.known, StorageClass::UniformConstant);
        let pointee = known.pointee_of(pointer);
        let twin = self.twins.get(&known.element_of(pointee).0);
        let Some(&twin) = twin.filter(|_| self.module.usage.may_have_atomics(id)) else {
            return false;
        };
        let whole = match known.type_of(pointee).shape {
            Shape::Array { length, .. } => writer.array_type(twin, length),
            _ => twin,
        };
        let pointer = writer.pointer_type(class, whole);
        writer.globals.emit(Op::Variable, &[pointer, id, class as u32]);
        self.moved.insert(id, [twin, writer.pointer_type(class, twin)]);
        true
    }

    /// Writes an access to a moved variable with its new type, and says whether it was one.
    pub fn rewrite(&self, instruction: Instruction<'_>, writer: &mut Writer<'_>) -> bool {
        let &[_, _, base, ..] = instruction.operands else { return false };
        let moved = || self.moved.get(self.module.usage.roots.get(&base)?);
        let result_type = match instruction.op {
            Op::Load => moved().map(|&[image, _]| image),
            Op::AccessChain | Op::InBoundsAccessChain => moved().map(|&[_, pointer]| pointer),
            _ => None,
        };
        let Some(result_type) = result_type else { return false };
        writer.code.emit(instruction.op, &[&[result_type], &instruction.operands[1..]].concat());
        true
    }
}
