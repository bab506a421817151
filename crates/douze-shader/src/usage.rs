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
    /// Those with a use other than being stored to whole.
    pub not_only_stored: FxHashSet<Id>,
    /// The variable of each image atomic, or `None` where that came through a parameter.
    image_atomics: FxHashSet<Option<Id>>,
    /// The image types of the variables that may have atomics.
    pub atomic_types: FxHashSet<Id>,
    /// Those of them that must keep their format, because such a variable is passed on.
    pub fixed_types: FxHashSet<Id>,
    /// The variable behind each loaded value.
    loaded: FxHashMap<Id, Id>,
    /// The variables whose pointer or value goes where rebinding could not change its type.
    passed_on: FxHashSet<Id>,
    pub has_image_reads: bool,
    pub has_formatless_reads: bool,
    formatless_images: FxHashSet<Id>,
}

impl Usage {
    pub fn read(module: &[u32], known: &Declarations) -> Self {
        let roots = known.variables.iter().map(|variable| (variable.id, variable.id)).collect();
        let mut usage = Self { roots, ..Self::default() };
        for instruction in instructions(module) {
            usage.add(instruction.op, instruction.operands);
            usage.add_image_use(instruction.op, instruction.operands, known);
        }
        for variable in &known.variables {
            if usage.may_have_atomics(variable.id) {
                let image = known.element_of(variable.pointee).0;
                usage.atomic_types.insert(image);
                usage.fixed_types.extend(usage.passed_on.contains(&variable.id).then_some(image));
            }
        }
        usage
    }

    pub fn may_have_atomics(&self, variable: Id) -> bool {
        self.image_atomics.contains(&Some(variable))
            || self.image_atomics.contains(&None) && self.escaping.contains(&variable)
    }

    fn add_image_use(&mut self, op: Op, operands: &[u32], known: &Declarations) {
        match (op, operands) {
            (Op::Load | Op::FunctionParameter | Op::CopyObject, &[type_id, result, ..]) => {
                self.formatless_images
                    .extend(known.type_of(type_id).is_formatless.then_some(result));
            }
            (Op::ImageRead | Op::ImageSparseRead, [_, _, image, ..]) => {
                self.has_image_reads = true;
                self.has_formatless_reads |= self.formatless_images.contains(image);
            }
            (Op::ImageTexelPointer, [_, _, image, ..]) => {
                self.image_atomics.insert(self.roots.get(image).copied());
            }
            _ => {}
        }
    }

    fn note_use(&mut self, root: Id) {
        self.used.insert(root);
        self.not_only_stored.insert(root);
    }

    fn add(&mut self, op: Op, operands: &[u32]) {
        let escaping = match (op, operands) {
            (Op::AccessChain | Op::InBoundsAccessChain, &[_, result, base, ..]) => {
                if let Some(&root) = self.roots.get(&base) {
                    self.note_use(root);
                    self.roots.insert(result, root);
                }
                return;
            }
            (Op::Load, &[_, result, pointer, ..]) => {
                if let Some(&root) = self.roots.get(&pointer) {
                    self.note_use(root);
                    self.loaded.insert(result, root);
                }
                return;
            }
            (Op::Store | Op::CopyMemory, _) => operands.get(..2),
            (Op::ReturnValue, _) => Some(operands),
            (Op::CopyObject | Op::ArrayLength | Op::ImageTexelPointer, _) => operands.get(2..3),
            (Op::FunctionCall | Op::Select | Op::Phi | Op::PtrAccessChain, _) => operands.get(2..),
            (Op::ExtInst, _) => operands.get(4..),
            _ => return,
        };
        for pointer in escaping.unwrap_or_default() {
            if !matches!(op, Op::ImageTexelPointer | Op::ExtInst) {
                self.passed_on.extend(self.roots.get(pointer).or(self.loaded.get(pointer)));
            }
            let Some(&root) = self.roots.get(pointer) else { continue };
            self.used.insert(root);
            self.escaping.insert(root);
            self.not_only_stored.extend((op != Op::Store).then_some(root));
            // Debug information names every global, and reads none.
            if root == *pointer && op != Op::ExtInst {
                self.escaping_whole.insert(root);
            }
        }
    }
}
