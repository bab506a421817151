//! Makes a translated shader's `WriteSamplerFeedback` write douze's feedback maps.
//!
//! dxil-spirv works out which regions a sample reads, and that code stays. But it assumes a map of
//! its own: 64-bit texels with four bits a mip, for a region and its three neighbours, in an image
//! whose size also encodes that of a region. douze's maps have a bit a mip, in 32-bit texels of an
//! array. So the image's type, the question of its size and the final write are replaced.
//!
//! This runs once, before the module is reflected, and its result is an ordinary shader.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{
    Capability, Decoration, Dim, GlslStd450Op as Glsl, ImageFormat, Op, Scope, StorageClass,
};

use super::code::Output;
use super::intrinsics::glsl_import;
use super::writer::Writer;
use crate::Module;
use crate::binary::{Id, Instruction, instructions, split_string};

/// How the names of dxil-spirv's functions for the final write begin.
const WRITE_FUNCTION: &str = "WriteFeedback";
/// How soon after the map's size the code asks for the mip count of the texture that it tracks.
const LOOKAHEAD: usize = 3;

struct Feedback {
    glsl: Id,
    /// The types of maps, and whether each is an array in the original.
    map_types: FxHashMap<Id, bool>,
    write_functions: FxHashSet<Id>,
    /// The type, the array and the index of each pointer to an element.
    elements: FxHashMap<Id, [Id; 3]>,
}

impl Module {
    /// The module with its feedback adapted, if it writes any.
    pub(crate) fn adapt_feedback(&self) -> Option<Vec<u32>> {
        let mut feedback = Feedback::find(self)?;
        let (mut writer, all) = (Writer::new(self), Vec::from_iter(instructions(&self.words)));
        let (mut is_code, mut is_removed) = (false, false);
        for (index, &instruction) in all.iter().enumerate() {
            if let (Op::Function, [_, function, ..]) = (instruction.op, instruction.operands) {
                (is_code, is_removed) = (true, feedback.write_functions.contains(function));
            }
            if is_removed {
                if let &[type_id, result, ..] = instruction.operands
                    && writer.type_of(result) == Some(type_id)
                {
                    writer.removed.insert(result);
                }
            } else if !is_code {
                feedback
                    .redeclare(instruction, &mut writer)
                    .unwrap_or_else(|| writer.keep(instruction));
            } else if feedback.rewrite(instruction, &all[index + 1..], &mut writer).is_none() {
                writer.keep_code(instruction);
            }
        }
        Some(writer.finish())
    }
}

impl Feedback {
    fn find(module: &Module) -> Option<Self> {
        let (mut map_types, mut write_functions) = (FxHashMap::default(), FxHashSet::default());
        let is_write =
            |id| module.known.names.get(id).is_some_and(|it| it.starts_with(WRITE_FUNCTION));
        for instruction in instructions(&module.words) {
            match (instruction.op, instruction.operands) {
                (Op::TypeImage, &[id, _, _, _, arrayed, _, _, format])
                    if format == ImageFormat::R64ui as u32 =>
                {
                    map_types.insert(id, arrayed != 0);
                }
                (Op::Function, [_, id, ..]) if is_write(id) => write_functions.extend([*id]),
                _ => {}
            }
        }
        // A texture with 64-bit atomics has the same type as a map. Such a shader is refused.
        let has_other_use = map_types.keys().any(|id| module.usage.atomic_types.contains(id));
        if write_functions.is_empty() || has_other_use {
            return None;
        }
        let (glsl, elements) = (glsl_import(module)?, FxHashMap::default());
        Some(Self { glsl, map_types, write_functions, elements })
    }

    fn redeclare(&self, instruction: Instruction<'_>, writer: &mut Writer<'_>) -> Option<()> {
        let is_needless = match (instruction.op, instruction.operands) {
            (Op::TypeImage, &[id, ..]) => {
                // No two types may be equal. Vulkan ignores the depth operand, so that differs.
                let depth = 1 + u32::from(*self.map_types.get(&id)?);
                let (dim, format) = (Dim::Dim2D as u32, ImageFormat::R32ui as u32);
                let operands = [id, writer.uint_type(), dim, depth, 1, 0, 2, format];
                writer.globals.emit(Op::TypeImage, &operands);
                true
            }
            (Op::Capability, &[capability]) => capability == Capability::Int64ImageEXT as u32,
            (Op::Extension, name) => split_string(name).0 == "SPV_EXT_shader_image_int64",
            // Maps are read before they are written.
            (Op::Decorate, &[_, decoration]) => decoration == Decoration::NonReadable as u32,
            _ => false,
        };
        is_needless.then_some(())
    }

    /// Writes what replaces an instruction of a function, which `following` come after.
    fn rewrite(
        &mut self,
        instruction: Instruction<'_>,
        following: &[Instruction<'_>],
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        match (instruction.op, instruction.operands) {
            (Op::AccessChain, &[type_id, id, array, index]) => {
                self.elements.insert(id, [type_id, array, index]);
                None
            }
            (Op::ImageQuerySize, &[type_id, id, map]) => {
                let is_array = *self.map_types.get(&writer.type_of(map)?)?;
                let mut soon = following.iter().take(LOOKAHEAD);
                let tracked = soon.find(|next| next.op == Op::ImageQueryLevels);
                let tracked = tracked.and_then(|query| query.operands.get(2).copied());
                self.size(Output { type_id, id }, map, tracked, 2 + u32::from(is_array), writer);
                Some(())
            }
            (Op::FunctionCall, &[_, _, function, map, texel, mask, is_active])
                if self.write_functions.contains(&function) =>
            {
                self.write(map, texel, mask, is_active, writer)
            }
            _ => None,
        }
    }

    fn glsl(&self, function: Glsl, value: Id, writer: &mut Writer<'_>) -> Id {
        writer.math(Op::ExtInst, &[self.glsl, function as u32, value])
    }

    /// The size of a map, or with a `tracked` texture, the log2 of the size of its regions.
    fn size(
        &self,
        output: Output,
        map: Id,
        tracked: Option<Id>,
        length: u32,
        writer: &mut Writer<'_>,
    ) {
        let mut size = grid(map, writer);
        if let Some(tracked) = tracked {
            let (type_id, mip) = (writer.uvec_type(length), writer.uint(0));
            let texels = writer.compute(Op::ImageQuerySizeLod, type_id, &[tracked, mip]);
            // Only one power of two divides the texture into that many regions.
            for (size, texels) in size.iter_mut().zip(writer.split::<2>(texels)) {
                let logs = [texels, *size].map(|count| {
                    let last = writer.math_with(Op::ISub, count, 1);
                    self.glsl(Glsl::FindUMsb, last, writer)
                });
                *size = writer.math(Op::ISub, &logs);
            }
        }
        let uint = writer.uint_type();
        let size = writer.vector(uint, &size[..length as usize]);
        writer.define(Op::Bitcast, output, &[size]);
    }

    /// `mask` has four bits at four times the mip. The lowest is set, and stands for `texel`. The
    /// others stand for its neighbours to the right, below, and both.
    fn write(
        &self,
        pointer: Id,
        texel: Id,
        mask: Id,
        is_active: Id,
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        let element = self.elements.get(&pointer).copied();
        let known = &writer.module.known;
        let map_type = known.pointee_of(writer.type_of(pointer)?);
        let length = 2 + u32::from(*self.map_types.get(&map_type)?);
        let [uint, uvec2, uvec4, unsigned] = [1, 2, 4, length].map(|count| writer.uvec_type(count));

        let halves = writer.compute(Op::Bitcast, uvec2, &[mask]);
        let [low, high] = writer.split(halves);
        let word = writer.math(Op::BitwiseOr, &[low, high]);
        let shift = self.glsl(Glsl::FindILsb, word, writer);
        let corners = writer.math(Op::ShiftRightLogical, &[word, shift]);
        let (is_low, one) = (writer.test_with(Op::IEqual, high, 0), writer.uint(1));
        let (first_bit, mip) =
            (writer.value_or(is_low, one, 1 << 8), writer.math_with(Op::UDiv, shift, 4));
        let bit = writer.math(Op::ShiftLeftLogical, &[first_bit, mip]);

        let map = writer.compute(Op::Load, map_type, &[pointer]);
        let size = grid(map, writer);
        // A real map is at least two regions wide; a null one records nothing.
        let is_real = writer.test_with(Op::UGreaterThan, size[0], 1);
        let is_active = writer.and(is_active, is_real);
        let last = size.map(|count| writer.math_with(Op::ISub, count, 1));
        let texel = writer.compute(Op::Bitcast, unsigned, &[texel]);
        let mut first = writer.components(texel, uint, length, length);
        first.resize(3, writer.uint(0));

        for corner in 0..4 {
            let steps = [corner & 1, corner >> 1, 0];
            let place = [0, 1, 2].map(|axis| {
                let index = writer.math_with(Op::IAdd, first[axis], steps[axis]);
                writer.min(index, last[axis])
            });
            let place = writer.vector(uint, &place);
            // Thousands of pixels ask for the same bit. All but the first few only read it.
            let old = writer.compute(Op::ImageRead, uvec4, &[map, place]);
            let [old] = writer.split(old);
            let old = writer.math(Op::BitwiseAnd, &[old, bit]);
            let is_new = writer.test_with(Op::IEqual, old, 0);
            let reached = writer.math_with(Op::BitwiseAnd, corners, 1 << corner);
            let is_reached = writer.test_with(Op::INotEqual, reached, 0);
            let is_wanted = writer.and(is_active, is_reached);
            let is_needed = writer.and(is_wanted, is_new);
            set_bit(is_needed, pointer, element, place, bit, writer);
        }
        Some(())
    }
}

/// How many regions and slices a map has.
fn grid(map: Id, writer: &mut Writer<'_>) -> [Id; 3] {
    let uvec3 = writer.uvec_type(3);
    let size = writer.compute(Op::ImageQuerySize, uvec3, &[map]);
    writer.split(size)
}

/// The guarded code is in another function, which takes the index of an `element` in place of the
/// pointer.
fn set_bit(
    condition: Id,
    pointer: Id,
    element: Option<[Id; 3]>,
    place: Id,
    bit: Id,
    writer: &mut Writer<'_>,
) {
    let inputs = Vec::from_iter([place, bit].into_iter().chain(element.map(|[.., index]| index)));
    writer.guarded(condition, &inputs, None, |writer, inputs| {
        let map = element.map_or(pointer, |[type_id, array, _]| {
            writer.compute(Op::AccessChain, type_id, &[array, inputs[2]])
        });
        let (uint, zero, scope) =
            (writer.uint_type(), writer.uint(0), writer.uint(Scope::Device as u32));
        let texel_type = writer.pointer_type(StorageClass::Image, uint);
        let texel = writer.compute(Op::ImageTexelPointer, texel_type, &[map, inputs[0], zero]);
        writer.math(Op::AtomicOr, &[texel, scope, zero, inputs[1]]);
        None
    });
}
