//! What a module's functions do with its global variables.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::binary::{Id, instructions};
use crate::declarations::Declarations;

#[derive(Debug, Clone, Default)]
pub(crate) struct Usage {
    /// The variables that some instruction names.
    pub used: FxHashSet<Id>,
    /// Those with a use other than loads and access chains, which rebinding cannot follow.
    pub escaping: FxHashSet<Id>,
    /// Those that are passed on whole, not only by element.
    pub escaping_whole: FxHashSet<Id>,
    /// The variable behind each global pointer, the variables themselves included.
    pub roots: FxHashMap<Id, Id>,
    pub has_image_atomics: bool,
}

impl Usage {
    pub fn read(module: &[u32], known: &Declarations) -> Self {
        let roots = known.variables.iter().map(|variable| (variable.id, variable.id)).collect();
        let mut usage = Self { roots, ..Self::default() };
        for instruction in instructions(module) {
            usage.add(instruction.op, instruction.operands);
        }
        usage
    }

    fn add(&mut self, op: Op, operands: &[u32]) {
        self.has_image_atomics |= op == Op::ImageTexelPointer;
        let escaping = match (op, operands) {
            (Op::AccessChain | Op::InBoundsAccessChain, &[_, result, base, ..]) => {
                if let Some(&root) = self.roots.get(&base) {
                    self.used.insert(root);
                    self.roots.insert(result, root);
                }
                return;
            }
            (Op::Load, &[_, _, pointer, ..]) => return self.used.extend(self.roots.get(&pointer)),
            (Op::Store | Op::CopyMemory, _) => operands.get(..2),
            (Op::CopyObject | Op::ArrayLength | Op::ImageTexelPointer, _) => operands.get(2..3),
            (Op::FunctionCall | Op::Select | Op::Phi | Op::PtrAccessChain, _) => operands.get(2..),
            (Op::ExtInst, _) => operands.get(4..),
            _ => return,
        };
        for pointer in escaping.unwrap_or_default() {
            let Some(&root) = self.roots.get(pointer) else { continue };
            self.used.insert(root);
            self.escaping.insert(root);
            // Debug information names every global, and reads none.
            if root == *pointer && op != Op::ExtInst {
                self.escaping_whole.insert(root);
            }
        }
    }
}
