//! Writes `SV_CullPrimitive` with constants alone, for a driver that can store no other boolean to
//! an output: `flag = value` becomes `flag = false; if (value) flag = true`.

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Op, StorageClass};

use super::Rebinding;
use super::writer::Writer;
use crate::Module;
use crate::binary::{Id, Instruction};

pub(super) struct CullFlags {
    /// The output, which has a flag for each primitive.
    array: Id,
    /// The index behind each pointer into it. A pointer cannot be passed to the code that branches.
    indices: FxHashMap<Id, Id>,
}

impl CullFlags {
    /// `None` if there is nothing to rewrite.
    pub fn new(module: &Module, rebinding: &Rebinding) -> Option<Self> {
        let array = module.known.built_in(BuiltIn::CullPrimitiveEXT)?.id;
        rebinding.constant_cull_flags.then(|| Self { array, indices: FxHashMap::default() })
    }

    /// Writes what replaces `instruction`, and says whether anything does.
    pub fn rewrite(&mut self, instruction: Instruction<'_>, writer: &mut Writer<'_>) -> bool {
        match (instruction.op, instruction.operands) {
            (Op::AccessChain | Op::InBoundsAccessChain, &[_, id, base, index])
                if base == self.array =>
            {
                self.indices.insert(id, index);
                false
            }
            (Op::Store, &[pointer, value, ..]) => {
                let Some(&index) = self.indices.get(&pointer) else { return false };
                let flag = writer.bool_type();
                let [no, yes] =
                    [Op::ConstantFalse, Op::ConstantTrue].map(|op| writer.shared(op, &[flag]));
                writer.code.emit(Op::Store, &[pointer, no]);
                writer.guarded(value, &[index], None, |writer, index| {
                    let pointer =
                        writer.pointer(StorageClass::Output, flag, &[self.array, index[0]]);
                    writer.code.emit(Op::Store, &[pointer, yes]);
                    None
                });
                true
            }
            _ => false,
        }
    }
}
