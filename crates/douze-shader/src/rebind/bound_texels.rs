//! Typed buffers and texture UAVs in Vulkan descriptor sets, on a device that cannot describe them.
//!
//! D3D12 lets a typed buffer start at any element, where such a device wants 256 bytes. And it has
//! no null descriptors, so a real view of zeros stands in, which no shader may write. Both are met
//! by changing coordinates: a view's start is added, and an access that D3D would drop is sent out
//! of bounds, where robust access drops it.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::Placement;
use super::bound::StorageBuffers;
use super::code::{Index, Output};
use super::lookup::Placed;
use super::writer::Writer;
use crate::ResourceKind;
use crate::binary::{Id, Instruction};

/// An element that no typed buffer has, and whose byte offset does not wrap round.
const BEYOND_EVERY_VIEW: u32 = (1 << 28) - 1;

#[derive(Clone, Copy)]
struct Descriptor {
    first_range: u32,
    element: Index,
    is_buffer: bool,
}

/// The descriptor behind each variable, pointer and loaded image that has a range.
#[derive(Default)]
pub(super) struct BoundTexels(FxHashMap<Id, Descriptor>);

impl BoundTexels {
    /// Gives a range to the variable of `placed`, if it takes one.
    pub fn add(&mut self, placed: Placed<'_>) {
        let (Placement::Bound { first_range, .. }, resource) = (placed.placement, placed.resource)
        else {
            return;
        };
        if resource.takes_texel_range {
            let is_buffer = matches!(resource.kind, ResourceKind::TypedBuffer { .. });
            let element = Index::Constant(0);
            self.0.insert(resource.variable, Descriptor { first_range, element, is_buffer });
        }
    }

    /// Notes that `result` is a load of `base`, or a pointer to its `element`.
    pub fn follow(&mut self, result: Id, base: Id, element: Option<Index>) {
        if let Some(&known) = self.0.get(&base) {
            self.0
                .insert(result, Descriptor { element: element.unwrap_or(known.element), ..known });
        }
    }

    /// Writes what replaces an instruction on an image that has a range, if it is one.
    pub fn rewrite(
        &self,
        Instruction { op, operands, .. }: Instruction<'_>,
        ranges: &mut StorageBuffers<'_>,
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        let image = match op {
            Op::ImageWrite => 0,
            Op::ImageFetch | Op::ImageRead | Op::ImageTexelPointer | Op::ImageQuerySize => 2,
            Op::ImageSparseFetch | Op::ImageSparseRead => 2,
            _ => return None,
        };
        let Descriptor { first_range, element, is_buffer } = *self.0.get(operands.get(image)?)?;
        if !is_buffer && !matches!(op, Op::ImageWrite | Op::ImageTexelPointer) {
            return None;
        }
        let [start, size] = ranges.range(first_range, element, writer);
        if op == Op::ImageQuerySize {
            writer.define(Op::Bitcast, Output { type_id: operands[0], id: operands[1] }, &[size]);
            return Some(());
        }
        let mut operands = operands.to_vec();
        let coordinate = operands.get_mut(image + 1)?;
        *coordinate = match is_buffer {
            true => element_in_view(*coordinate, [start, size], writer),
            false => outside_if_null(*coordinate, size, writer)?,
        };
        writer.code.emit(op, &operands);
        Some(())
    }
}

fn element_in_view(coordinate: Id, [start, size]: [Id; 2], writer: &mut Writer<'_>) -> Id {
    let index = writer.index(coordinate);
    let index = writer.index_value(index);
    let is_inside = writer.test(Op::ULessThan, index, size);
    let element = writer.math(Op::IAdd, &[start, index]);
    writer.value_or(is_inside, element, BEYOND_EVERY_VIEW)
}

/// Makes every component -1 if `size` is 0, and changes nothing if it is 1.
fn outside_if_null(coordinate: Id, size: Id, writer: &mut Writer<'_>) -> Option<Id> {
    let type_id = writer.type_of(coordinate)?;
    let (_, _, length) = writer.module.known.layout_of(type_id).components()?;
    let (uint, mask) = (writer.uint_type(), writer.math_with(Op::ISub, size, 1));
    let mask = writer.vector(uint, &vec![mask; length as usize]);
    Some(writer.compute(Op::BitwiseOr, type_id, &[coordinate, mask]))
}
