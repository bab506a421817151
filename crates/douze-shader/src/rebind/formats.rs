//! Takes the format out of the types of bound images.
//!
//! Compilers guess a format from the HLSL type, where D3D takes the view's. Atomics do need the
//! format, though, and compilers give every `RWTexture2D<uint>` the same type. So the images that
//! have atomics move to a copy of the type that keeps it.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, ImageFormat, Op, StorageClass};

use super::writer::Writer;
use crate::Module;
use crate::binary::{Id, Instruction, instructions};

pub(super) struct Formats<'a> {
    module: &'a Module,
    formatless_uavs: bool,
    /// The operands of every image type, old and new, after its id.
    image_types: FxHashSet<[u32; 7]>,
    /// For each image type that has lost its format, the copy that has kept it.
    copies: FxHashMap<Id, Id>,
    /// The same for each variable that has moved to such a copy.
    moved: FxHashMap<Id, Id>,
}

impl<'a> Formats<'a> {
    pub fn new(module: &'a Module, formatless_uavs: bool) -> Self {
        let images = instructions(&module.words).filter(|next| next.op == Op::TypeImage);
        Self {
            module,
            formatless_uavs,
            image_types: images.filter_map(|it| it.operands.get(1..)?.try_into().ok()).collect(),
            copies: FxHashMap::default(),
            moved: FxHashMap::default(),
        }
    }

    /// Declares an image type without its format, if it can do without.
    pub fn redeclare(&mut self, image: Instruction<'_>, writer: &mut Writer<'_>) -> Option<()> {
        let &[id, texel, dim, _, arrayed, multisampled, sampled, format] = image.operands else {
            return None;
        };
        let keeps_format = !self.formatless_uavs || self.module.usage.fixed_types.contains(&id);
        let (unknown, is_uav) = (ImageFormat::Unknown as u32, sampled == 2);
        if format == unknown || is_uav && keeps_format {
            return None;
        }
        // No two types may be equal. Vulkan ignores the depth operand, so that tells apart the
        // three formats that a compiler guesses for one scalar type.
        let choices =
            (0..3).map(|depth| [texel, dim, depth, arrayed, multisampled, sampled, unknown]);
        let operands = choices.into_iter().find(|&choice| self.image_types.insert(choice))?;
        writer.globals.emit(Op::TypeImage, &[&[id][..], &operands].concat());
        if self.module.usage.atomic_types.contains(&id) {
            self.copies.insert(id, writer.new_type(Op::TypeImage, &image.operands[1..]));
        }
        if is_uav {
            writer.require(Capability::StorageImageWriteWithoutFormat);
            if self.module.reads_typed_uavs() {
                writer.require(Capability::StorageImageReadWithoutFormat);
            }
        }
        Some(())
    }

    /// The type to give the elements of a variable that declares them as `element`.
    pub fn element_type(&mut self, variable: Id, element: Id) -> Id {
        match self.copies.get(&element) {
            Some(&copy) if self.module.usage.may_have_atomics(variable) => {
                self.moved.insert(variable, copy);
                copy
            }
            _ => element,
        }
    }

    /// The result type of a load or an access chain from `base`, if its variable has moved.
    pub fn result_type(&self, op: Op, base: Id, writer: &mut Writer<'_>) -> Option<Id> {
        let image = *self.moved.get(self.module.usage.roots.get(&base)?)?;
        Some(match op {
            Op::Load => image,
            _ => writer.pointer_type(StorageClass::UniformConstant, image),
        })
    }
}
