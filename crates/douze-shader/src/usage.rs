//! What a module's functions do with its global variables.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::binary::{Id, instructions};
use crate::declarations::{Declarations, Variable};
use crate::resources::is_resource;
use crate::types::Shape;

/// The loads and stores of one variable, in the [parts](crate::layout::Layout::parts) they move.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Copies {
    pub largest: u32,
    pub total: u64,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Usage {
    /// The variables that some instruction names.
    pub used: FxHashSet<Id>,
    /// Those that rebinding cannot follow: a pointer is passed on, or an array is copied whole.
    pub escaping: FxHashSet<Id>,
    /// Those that are named by debug information, or by another extended instruction.
    pub described: FxHashSet<Id>,
    /// Those that are reached by other means than loads, stores and access chains.
    pub indirect: FxHashSet<Id>,
    pub copies: FxHashMap<Id, Copies>,
    /// The variable behind each global pointer, the variables themselves included.
    pub roots: FxHashMap<Id, Id>,
    /// The type that each global pointer points to.
    pointees: FxHashMap<Id, Id>,
    /// The variables with a use other than being stored to.
    pub not_only_stored: FxHashSet<Id>,
    /// The variable of each image atomic.
    image_atomics: FxHashSet<Id>,
    /// The image types of the variables that may have atomics.
    pub atomic_types: FxHashSet<Id>,
    /// Those of them that must keep their format, because such a variable is passed on.
    pub fixed_types: FxHashSet<Id>,
    /// The variable behind each loaded value.
    loaded: FxHashMap<Id, Id>,
    /// The variables whose pointer or value goes where rebinding could not change its type.
    passed_on: FxHashSet<Id>,
    /// Whether some array of resources has an index that is not a constant.
    pub has_computed_elements: bool,
    pub has_image_reads: bool,
    pub has_formatless_reads: bool,
    resource_arrays: FxHashSet<Id>,
    formatless_images: FxHashSet<Id>,
}

impl Usage {
    pub fn read(module: &[u32], known: &Declarations) -> Self {
        let roots = known.variables.iter().map(|variable| (variable.id, variable.id)).collect();
        let pointees = known.variables.iter().map(|it| (it.id, it.pointee)).collect();
        let is_array =
            |it: &&Variable| is_resource(it) && known.element_of(it.pointee).0 != it.pointee;
        let resource_arrays = known.variables.iter().filter(is_array).map(|it| it.id).collect();
        let mut usage = Self { roots, pointees, resource_arrays, ..Self::default() };
        for instruction in instructions(module) {
            usage.add(instruction.op, instruction.operands, known);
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
        self.image_atomics.contains(&variable)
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
                self.image_atomics.extend(self.roots.get(image));
            }
            _ => {}
        }
    }

    fn note_use(&mut self, root: Id) {
        self.used.insert(root);
        self.not_only_stored.insert(root);
    }

    fn add(&mut self, op: Op, operands: &[u32], known: &Declarations) {
        let named = match (op, operands) {
            (
                Op::AccessChain | Op::InBoundsAccessChain,
                &[pointer_type, result, base, ref path @ ..],
            ) => {
                self.has_computed_elements |= self.resource_arrays.contains(&base)
                    && path.first().is_some_and(|index| !known.constants.contains_key(index));
                return self.derive(result, known.pointee_of(pointer_type), base);
            }
            (Op::CopyObject, &[pointer_type, result, base]) => {
                self.derive(result, known.pointee_of(pointer_type), base);
                operands.get(2..)
            }
            (Op::Load, &[_, result, pointer, ..]) => {
                if let Some(&root) = self.roots.get(&pointer) {
                    self.note_use(root);
                    self.note_copy(pointer, root, known);
                    self.loaded.insert(result, root);
                }
                return;
            }
            (Op::Store | Op::CopyMemory, _) => operands.get(..2),
            (Op::ReturnValue, _) => Some(operands),
            (Op::ArrayLength | Op::ImageTexelPointer, _) => operands.get(2..3),
            (Op::FunctionCall | Op::Select | Op::Phi | Op::PtrAccessChain, _) => operands.get(2..),
            (Op::ExtInst, _) => operands.get(4..),
            _ => return,
        };
        for (position, pointer) in named.unwrap_or_default().iter().enumerate() {
            if !matches!(op, Op::ImageTexelPointer | Op::ExtInst) {
                self.passed_on.extend(self.roots.get(pointer).or(self.loaded.get(pointer)));
            }
            let Some(&root) = self.roots.get(pointer) else { continue };
            self.used.insert(root);
            self.not_only_stored.extend((op != Op::Store).then_some(root));
            // Debug information reaches nothing. `Modf` and `Frexp` do, and have two arguments.
            let is_direct = op == Op::Store || op == Op::ExtInst && operands.len() != 6;
            self.indirect.extend((!is_direct).then_some(root));
            match (op, position) {
                (Op::Store, 0) | (Op::CopyMemory, _) => self.note_copy(*pointer, root, known),
                (Op::CopyObject | Op::ArrayLength | Op::ImageTexelPointer, _) => {}
                (Op::ExtInst, _) => self.described.extend([root]),
                _ => self.escaping.extend([root]),
            }
        }
    }

    fn derive(&mut self, pointer: Id, pointee: Id, base: Id) {
        if let Some(&root) = self.roots.get(&base) {
            self.used.insert(root);
            self.roots.insert(pointer, root);
            self.pointees.insert(pointer, pointee);
        }
    }

    /// Notes a load or store of all that `pointer` points to.
    fn note_copy(&mut self, pointer: Id, root: Id, known: &Declarations) {
        let pointee = self.pointees.get(&pointer).copied().unwrap_or_default();
        let is_array = matches!(known.type_of(pointee).shape, Shape::Array { .. });
        if is_array && self.pointees.get(&root) == Some(&pointee) {
            self.escaping.insert(root);
        }
        let parts = known.layout_of(pointee).parts;
        let copies = self.copies.entry(root).or_default();
        copies.largest = copies.largest.max(parts);
        copies.total += u64::from(parts);
    }
}
