//! Takes the format out of the types of bound images.
//!
//! Compilers guess a format from the HLSL type, where D3D takes the view's. Atomics do need the
//! format, though, and compilers give every `RWTexture2D<uint>` the same type. So the images that
//! have atomics move to a copy of the type that keeps it. So do those that are loaded from, on a
//! device that cannot load without a format.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, ImageFormat, Op, StorageClass};

use super::Rebinding;
use super::writer::Writer;
use crate::binary::{Id, Instruction, instructions};
use crate::{Module, Scalar};

pub(super) const UNKNOWN: u32 = ImageFormat::Unknown as u32;

/// The format from which every device can load `scalar`, and the only one with atomics.
pub(super) const fn one_channel(scalar: Scalar) -> u32 {
    (match scalar {
        Scalar::Float => ImageFormat::R32f,
        Scalar::Int => ImageFormat::R32i,
        Scalar::Uint => ImageFormat::R32ui,
    }) as u32
}

pub(super) struct Formats<'a> {
    module: &'a Module,
    rebinding: &'a Rebinding,
    /// The operands of every image type, old and new, after its id.
    image_types: FxHashSet<[u32; 7]>,
    /// For each image type that has no format, the copy that has one.
    copies: FxHashMap<Id, Id>,
    /// The same for each variable that has moved to such a copy.
    moved: FxHashMap<Id, Id>,
}

impl<'a> Formats<'a> {
    pub fn new(module: &'a Module, rebinding: &'a Rebinding) -> Self {
        let images = instructions(&module.words).filter(|next| next.op == Op::TypeImage);
        Self {
            module,
            rebinding,
            image_types: images.filter_map(|it| it.operands.get(1..)?.try_into().ok()).collect(),
            copies: FxHashMap::default(),
            moved: FxHashMap::default(),
        }
    }

    /// Declares an image type without its format, if it can do without.
    pub fn redeclare(&mut self, image: Instruction<'_>, writer: &mut Writer<'_>) -> Option<()> {
        let &[id, ref operands @ ..] = image.operands else { return None };
        let declared: [u32; 7] = operands.try_into().ok()?;
        let (usage, [texel, .., sampled, format]) = (&self.module.usage, declared);
        let (is_uav, is_read) = (sampled == 2, usage.read_types.contains(&id));
        let reads_need_format = is_read && !self.rebinding.formatless_loads;
        if format == UNKNOWN {
            let format = one_channel(self.module.known.type_of(texel).scalar);
            let copy = self.distinct(declared, format).filter(|_| reads_need_format)?;
            writer.keep(image);
            self.copies.insert(id, writer.new_type(Op::TypeImage, &copy));
            return Some(());
        }
        let keeps_format = !self.rebinding.formatless_uavs
            || reads_need_format && usage.fixed_read_types.contains(&id)
            || usage.fixed_types.contains(&id);
        if is_uav && keeps_format {
            return None;
        }
        let formatless = self.distinct(declared, UNKNOWN)?;
        writer.globals.emit(Op::TypeImage, &[&[id][..], &formatless].concat());
        if reads_need_format || usage.atomic_types.contains(&id) {
            self.copies.insert(id, writer.new_type(Op::TypeImage, &declared));
        }
        if is_uav {
            writer.require(Capability::StorageImageWriteWithoutFormat);
            if is_read && self.rebinding.formatless_loads {
                writer.require(Capability::StorageImageReadWithoutFormat);
            }
        }
        Some(())
    }

    /// The operands of a new image type with `format`. No two types may be equal. Vulkan ignores
    /// the depth operand, so that tells apart the three formats that a compiler guesses for one
    /// scalar type.
    fn distinct(&mut self, like: [u32; 7], format: u32) -> Option<[u32; 7]> {
        let [texel, dim, _, arrayed, multisampled, sampled, _] = like;
        let mut choices =
            (0..3).map(|depth| [texel, dim, depth, arrayed, multisampled, sampled, format]);
        choices.find(|&choice| self.image_types.insert(choice))
    }

    /// The type to give the elements of a variable that declares them as `element`.
    pub fn element_type(&mut self, variable: Id, element: Id) -> Id {
        let usage = &self.module.usage;
        let needs_format = usage.may_have_atomics(variable)
            || !self.rebinding.formatless_loads && usage.read_variables.contains(&variable);
        match self.copies.get(&element) {
            Some(&copy) if needs_format && usage.can_follow(variable) => {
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
