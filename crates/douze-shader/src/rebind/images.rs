//! Images, typed buffers and samplers that come from a heap.
//!
//! An instruction on an image needs more than the Vulkan view: whether the descriptor was valid,
//! and which elements of a typed buffer it covers. Images also travel through function parameters.
//! So each image type becomes a struct that holds a [`Handle`], and keeps its id. Whatever only
//! passes an image along stays as it is, and each instruction that uses one loads the view itself.
//!
//! Samplers stay samplers, because one parameter may receive both static ones and a heap's.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Op, StorageClass};

use super::Rebinding;
use super::buffers::Atomic;
use super::code::Output;
use super::heap::Handle;
use super::image_type::ImageType;
use super::view_arrays::{ViewArrays, ViewType};
use super::writer::Writer;
use crate::abi::ViewArray;
use crate::binary::{Id, Instruction};
use crate::layout::Form;

/// An element that no typed buffer has.
const BEYOND_EVERY_VIEW: u32 = u32::MAX;

/// A descriptor that has been looked up.
#[derive(Clone, Copy)]
pub(super) struct View {
    /// The image or sampler type that the shader declares.
    pub type_id: Id,
    pub handle: Handle,
    pub is_non_uniform: bool,
}

/// The operands of an `OpImageTexelPointer`.
#[derive(Clone, Copy)]
pub(super) struct TexelPointer {
    pub view: View,
    pub texel_type: Id,
    pub coordinate: Id,
    pub sample: Id,
}

pub(super) struct Images<'a> {
    rebinding: &'a Rebinding,
    types: FxHashMap<Id, ImageType>,
    /// The types of the `globallycoherent` images.
    coherent_types: FxHashSet<Id>,
    arrays: ViewArrays,
    /// The image and sampler of each `OpSampledImage`, which is written where it is used.
    pairs: FxHashMap<Id, [Id; 2]>,
    /// The images and samplers that are known to be the same for all threads.
    uniform: FxHashSet<Id>,
    has_non_uniform_samplers: bool,
}

impl<'a> Images<'a> {
    pub fn new(
        rebinding: &'a Rebinding,
        coherent_types: FxHashSet<Id>,
        has_non_uniform_samplers: bool,
    ) -> Self {
        Self {
            rebinding,
            types: FxHashMap::default(),
            coherent_types,
            arrays: ViewArrays::default(),
            pairs: FxHashMap::default(),
            uniform: FxHashSet::default(),
            has_non_uniform_samplers,
        }
    }

    /// Declares a handle in place of an image type, or of a sampled image type.
    pub fn redeclare(&mut self, image: Instruction<'_>, writer: &mut Writer<'_>) -> Option<()> {
        let (&id, operands) = image.operands.split_first()?;
        if image.op == Op::TypeImage {
            let is_coherent = self.coherent_types.contains(&id);
            self.types.insert(id, ImageType::new(operands, is_coherent, self.rebinding)?);
        }
        let uint = writer.uint_type();
        writer.globals.emit(Op::TypeStruct, &[id, uint, uint, uint]);
        Some(())
    }

    /// Notes a sampler that the code loads from a variable of its own.
    pub fn note_static_sampler(&mut self, sampler: Id) {
        self.uniform.insert(sampler);
    }

    /// Writes what replaces the load of an image or a sampler.
    pub fn load(&mut self, view: View, output: Output, writer: &mut Writer<'_>) {
        let View { type_id, handle: Handle { slot, first, count }, is_non_uniform } = view;
        self.uniform.extend((!is_non_uniform).then_some(output.id));
        if self.types.contains_key(&type_id) {
            return writer.define(Op::CompositeConstruct, output, &[slot, first, count]);
        }
        let sampler = ViewType { array: ViewArray::Sampler, type_id, is_coherent: false };
        let pointer = self.arrays.pointer(sampler, slot, is_non_uniform, writer);
        writer.define(Op::Load, output, &[pointer]);
        if is_non_uniform {
            writer.mark_non_uniform(output.id);
        }
    }

    /// Writes what replaces an instruction on an image, if it is one.
    pub fn rewrite(&mut self, instruction: Instruction<'_>, writer: &mut Writer<'_>) -> Option<()> {
        let Instruction { op, operands, .. } = instruction;
        if let (Op::ImageWrite, &[image, coordinate, texel, ref options @ ..]) = (op, operands) {
            return self.write(image, [coordinate, texel], options, writer);
        }
        let &[type_id, id, image, ref rest @ ..] = operands else { return None };
        let output = Output { type_id, id };
        let value = match op {
            Op::SampledImage | Op::CopyObject => return self.combine(op, id, image, rest, writer),
            Op::Image => {
                let [image, _] = *self.pairs.get(&image)?;
                self.uniform.extend(self.uniform.contains(&image).then_some(id));
                image
            }
            Op::ImageQuerySize
            | Op::ImageQuerySizeLod
            | Op::ImageQueryLevels
            | Op::ImageQuerySamples => self.query(op, type_id, image, rest, writer)?,
            _ if takes_coordinate(op) => self.read(op, type_id, image, rest, writer)?,
            _ => return None,
        };
        writer.define(Op::CopyObject, output, &[value]);
        Some(())
    }

    pub fn atomic(
        &mut self,
        pointer: TexelPointer,
        atomic: &Atomic<'_>,
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        let TexelPointer { view, texel_type, coordinate, sample } = pointer;
        let image_type = *self.types.get(&view.type_id)?;
        let (coordinate, is_inside) = locate(image_type, view.handle, coordinate, writer)?;
        let inputs = [&[view.handle.slot, coordinate, sample], atomic.arguments].concat();
        writer.guarded(is_inside, &inputs, atomic.output, |writer, inputs| {
            let view_type = image_type.view(Op::ImageTexelPointer, writer);
            let image = self.arrays.pointer(view_type, inputs[0], view.is_non_uniform, writer);
            let pointer_type = writer.pointer_type(StorageClass::Image, texel_type);
            let operands = [image, inputs[1], inputs[2]];
            let texel = writer.compute(Op::ImageTexelPointer, pointer_type, &operands);
            if view.is_non_uniform {
                writer.mark_non_uniform(texel);
            }
            atomic.write(texel, &inputs[3..], writer)
        });
        Some(())
    }

    /// Follows an `OpSampledImage` or an `OpCopyObject`. Only those that give a pair are replaced.
    fn combine(
        &mut self,
        op: Op,
        id: Id,
        source: Id,
        rest: &[Id],
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        let pair = if op == Op::SampledImage {
            self.types.get(&writer.type_of(source)?)?;
            [source, *rest.first()?]
        } else {
            self.uniform.extend(self.uniform.contains(&source).then_some(id));
            *self.pairs.get(&source)?
        };
        self.pairs.insert(id, pair);
        writer.removed.insert(id);
        Some(())
    }

    /// Takes apart the value that stands for an image.
    fn unpack(&self, image: Id, writer: &mut Writer<'_>) -> Option<(ImageType, View)> {
        let type_id = writer.type_of(image)?;
        let image_type = *self.types.get(&type_id)?;
        let [slot, first, count] = writer.split(image);
        let is_non_uniform = !self.uniform.contains(&image);
        Some((image_type, View { type_id, handle: Handle { slot, first, count }, is_non_uniform }))
    }

    fn load_view(
        &mut self,
        view: ViewType,
        slot: Id,
        is_non_uniform: bool,
        writer: &mut Writer<'_>,
    ) -> Id {
        let pointer = self.arrays.pointer(view, slot, is_non_uniform, writer);
        let image = writer.compute(Op::Load, view.type_id, &[pointer]);
        if is_non_uniform {
            writer.mark_non_uniform(image);
        }
        image
    }

    /// A sample, gather, fetch or read, or a query of the level of detail.
    fn read(
        &mut self,
        op: Op,
        type_id: Id,
        source: Id,
        rest: &[u32],
        writer: &mut Writer<'_>,
    ) -> Option<Id> {
        let (&coordinate, rest) = rest.split_first()?;
        let pair = self.pairs.get(&source).copied();
        let (image_type, view) = self.unpack(pair.map_or(source, |[image, _]| image), writer)?;
        let (located, is_inside) = locate(image_type, view.handle, coordinate, writer)?;
        let mut coordinate = if op == Op::ImageQueryLod { coordinate } else { located };
        let mut is_kept = is_inside;
        if image_type.is_buffer() && self.rebinding.robust_texels {
            // Only the device knows whether the format has alpha, so it makes the zeros.
            coordinate = writer.value_or(is_inside, located, BEYOND_EVERY_VIEW);
            is_kept = writer.test_with(Op::INotEqual, view.handle.count, 0);
        }
        let mut rest = rest.to_vec();
        if self.rebinding.clamps_references && compares(op) {
            let reference = rest.first_mut()?;
            *reference = clamp_reference(*reference, view.handle, writer);
        }

        let sampler_differs = pair.is_some_and(|[_, sampler]| {
            self.has_non_uniform_samplers && !self.uniform.contains(&sampler)
        });
        let is_non_uniform = view.is_non_uniform || sampler_differs;
        let view_type = image_type.view(op, writer);
        let mut image = self.load_view(view_type, view.handle.slot, is_non_uniform, writer);
        if let Some([_, sampler]) = pair {
            let pair_type = writer.shared(Op::TypeSampledImage, &[view_type.type_id]);
            image = writer.compute(Op::SampledImage, pair_type, &[image, sampler]);
            if is_non_uniform {
                writer.mark_non_uniform(image);
            }
        }
        let value = writer.compute(op, type_id, &[&[image, coordinate][..], &rest].concat());
        // A null texture holds zeros, but a typed buffer's view spans more than the descriptor.
        if image_type.is_buffer() {
            zero_unless(is_kept, value, type_id, writer)
        } else {
            Some(value)
        }
    }

    fn write(
        &mut self,
        image: Id,
        [coordinate, texel]: [Id; 2],
        options: &[u32],
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        let (image_type, view) = self.unpack(image, writer)?;
        let (coordinate, is_inside) = locate(image_type, view.handle, coordinate, writer)?;
        let (mask, option_ids) = options.split_at(options.len().min(1));
        let inputs = [&[view.handle.slot, coordinate, texel], option_ids].concat();
        writer.guarded(is_inside, &inputs, None, |writer, inputs| {
            let view_type = image_type.view(Op::ImageWrite, writer);
            let image = self.load_view(view_type, inputs[0], view.is_non_uniform, writer);
            writer
                .code
                .emit(Op::ImageWrite, &[&[image], &inputs[1..3], mask, &inputs[3..]].concat());
            None
        });
        Some(())
    }

    fn query(
        &mut self,
        op: Op,
        type_id: Id,
        image: Id,
        rest: &[u32],
        writer: &mut Writer<'_>,
    ) -> Option<Id> {
        let (scalar, _, length) = writer.module.known.layout_of(type_id).components()?;
        let (image_type, view) = self.unpack(image, writer)?;
        if image_type.is_buffer() {
            return Some(writer.compute(Op::Bitcast, type_id, &[view.handle.count]));
        }
        let view_type = image_type.view(op, writer);
        let image = self.load_view(view_type, view.handle.slot, view.is_non_uniform, writer);
        let operands = [&[image], rest].concat();
        let is_size = matches!(op, Op::ImageQuerySize | Op::ImageQuerySizeLod);
        let value = if is_size && image_type.gains_layer {
            let with_layers = writer.vector_type(scalar, length + 1);
            let size = writer.compute(op, with_layers, &operands);
            let extent = writer.components(size, scalar, length + 1, length);
            writer.vector(scalar, &extent)
        } else {
            writer.compute(op, type_id, &operands)
        };
        let is_valid = writer.test_with(Op::INotEqual, view.handle.count, 0);
        zero_unless(is_valid, value, type_id, writer)
    }
}

/// Whether the operands after the result are an image and a coordinate.
fn takes_coordinate(op: Op) -> bool {
    let within = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
    within(Op::ImageSampleImplicitLod, Op::ImageRead)
        || within(Op::ImageSparseSampleImplicitLod, Op::ImageSparseDrefGather)
        || matches!(op, Op::ImageSparseRead | Op::ImageQueryLod)
}

/// Whether a reference value follows the coordinate.
fn compares(op: Op) -> bool {
    use Op::*;
    matches!(op, ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageDrefGather)
        || matches!(op, ImageSparseSampleDrefImplicitLod | ImageSparseSampleDrefExplicitLod)
        || op == ImageSparseDrefGather
}

/// A comparison with fixed-point depth clamps its reference, and one with floats does not.
fn clamp_reference(reference: Id, handle: Handle, writer: &mut Writer<'_>) -> Id {
    let float = writer.float_type();
    let clamped = writer.clamp(reference, float, 1, 0.0);
    let is_fixed_point = writer.test_with(Op::INotEqual, handle.first, 0);
    writer.compute(Op::Select, float, &[is_fixed_point, clamped, reference])
}

/// The coordinate within the Vulkan view, and whether the descriptor has a texel to write there.
fn locate(
    image: ImageType,
    handle: Handle,
    coordinate: Id,
    writer: &mut Writer<'_>,
) -> Option<(Id, Id)> {
    if image.is_buffer() {
        let index = writer.index(coordinate);
        let index = writer.index_value(index);
        let is_inside = writer.test(Op::ULessThan, index, handle.count);
        let element = writer.math(Op::IAdd, &[handle.first, index]);
        return Some((writer.value_or(is_inside, element, 0), is_inside));
    }
    let is_valid = writer.test_with(Op::INotEqual, handle.count, 0);
    if !image.gains_layer {
        return Some((coordinate, is_valid));
    }
    let layout = writer.module.known.layout_of(writer.type_of(coordinate)?);
    let (scalar, _, length) = layout.components()?;
    let mut components = writer.components(coordinate, scalar, length, image.coordinates());
    components.push(writer.zero(scalar));
    Some((writer.vector(scalar, &components), is_valid))
}

/// Zeroes the result of an instruction on an image. A sparse one keeps its residency code.
fn zero_unless(condition: Id, value: Id, type_id: Id, writer: &mut Writer<'_>) -> Option<Id> {
    let layout = writer.module.known.layout_of(type_id);
    let Form::Struct { members } = &layout.form else {
        return Some(writer.zero_unless(condition, value, type_id, layout.components()?.2));
    };
    let texel_layout = &members.get(1)?.1;
    let (texel_type, length) = (texel_layout.type_id, texel_layout.components()?.2);
    let texel = writer.compute(Op::CompositeExtract, texel_type, &[value, 1]);
    let texel = writer.zero_unless(condition, texel, texel_type, length);
    Some(writer.compute(Op::CompositeInsert, type_id, &[texel, value, 1]))
}
