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
    /// The types of the storage images that are loaded from.
    pub read_types: FxHashSet<Id>,
    /// The variables of those images, where that is known.
    pub read_variables: FxHashSet<Id>,
    /// The types of those that cannot change their type, because they are passed on.
    pub fixed_read_types: FxHashSet<Id>,
    /// Whether a load needs a format that is not declared, and is not one channel of 32 bits.
    pub has_formatless_reads: bool,
    /// What has been loaded from images of no declared format.
    formatless_texels: FxHashSet<Id>,
    resource_arrays: FxHashSet<Id>,
    /// The type of each value that is loaded, passed or copied.
    value_types: FxHashMap<Id, Id>,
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
            if usage.read_variables.contains(&variable.id) && !usage.can_follow(variable.id) {
                usage.fixed_read_types.insert(known.element_of(variable.pointee).0);
            }
        }
        usage.has_formatless_reads |=
            usage.fixed_read_types.iter().any(|&image| known.type_of(image).is_formatless);
        usage
    }

    pub fn may_have_atomics(&self, variable: Id) -> bool {
        self.image_atomics.contains(&variable)
    }

    /// Whether rebinding can find every instruction that uses the images of `variable`.
    pub fn can_follow(&self, variable: Id) -> bool {
        !self.passed_on.contains(&variable)
    }

    fn add_image_use(&mut self, op: Op, operands: &[u32], known: &Declarations) {
        if !self.formatless_texels.is_empty() && !matches!(op, Op::Line | Op::Label) {
            let takes_red = op == Op::CompositeExtract && operands.get(3) == Some(&0);
            self.has_formatless_reads |=
                !takes_red && operands.iter().any(|id| self.formatless_texels.contains(id));
        }
        match (op, operands) {
            (
                Op::Load
                | Op::FunctionParameter
                | Op::CopyObject
                | Op::FunctionCall
                | Op::Select
                | Op::Phi,
                &[type_id, result, ..],
            ) => _ = self.value_types.insert(result, type_id),
            (Op::ImageRead | Op::ImageSparseRead, &[_, texel, image, ..]) => {
                let image_type = self.value_types.get(&image).copied().unwrap_or_default();
                let is_formatless = known.type_of(image_type).is_formatless;
                self.read_types.insert(image_type);
                self.formatless_texels.extend(is_formatless.then_some(texel));
                match self.loaded.get(&image) {
                    Some(&variable) => self.read_variables.insert(variable),
                    None => self.fixed_read_types.insert(image_type),
                };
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
