//! Brings outputs into range where D3D defines what lies outside it, and Vulkan does not.

use spirv::{BuiltIn, Op};

use super::Rebinding;
use super::retype::Retyped;
use super::root::Root;
use super::writer::Writer;
use crate::abi::root_header;
use crate::binary::Id;

/// Writes the code for a point where the outputs are complete.
pub(super) fn limit(
    rebinding: &Rebinding,
    retyped: &Retyped,
    root: &mut Root,
    writer: &mut Writer<'_>,
) {
    for output in writer.module.outputs().iter().filter(|output| output.is_vector) {
        let bit = output.location.and_then(|slot| rebinding.snorm_targets.checked_shr(slot));
        let is_snorm = bit.is_some_and(|bit| bit & 1 != 0);
        let limit = match output.built_in {
            Some(BuiltIn::FragDepth) => Limit::From(0.0),
            Some(index) => match bound_of(index, rebinding, root, writer) {
                Some(count) => Limit::Below(count),
                None => continue,
            },
            None if is_snorm && !writer.removed.contains(&output.variable) => Limit::From(-1.0),
            None => continue,
        };
        let type_id = retyped.type_of(output, writer);
        let value = writer.compute(Op::Load, type_id, &[output.variable]);
        let value = match limit {
            Limit::From(least) => writer.clamp(value, type_id, output.components, least),
            Limit::Below(count) => zero_unless_below(value, type_id, count, writer),
        };
        writer.code.emit(Op::Store, &[output.variable, value]);
    }
}

/// Writes what replaces a mesh shader's store to the viewport or the slice of a primitive, if it is
/// one. That stage may not read its outputs back, so they cannot be limited at its end.
pub(super) fn store_limited(
    [pointer, value]: [Id; 2],
    rebinding: &Rebinding,
    root: &mut Root,
    writer: &mut Writer<'_>,
) -> Option<()> {
    let module = writer.module;
    let array = *module.usage.roots.get(&pointer).filter(|&&array| array != pointer)?;
    let output = module.outputs().iter().find(|output| output.variable == array)?;
    let count = bound_of(output.built_in?, rebinding, root, writer)?;
    let value = zero_unless_below(value, module.known.element_of(output.pointee).0, count, writer);
    writer.code.emit(Op::Store, &[pointer, value]);
    Some(())
}

/// The `uint` that `index` must stay below, if it is a system value with such a bound.
fn bound_of(
    index: BuiltIn,
    rebinding: &Rebinding,
    root: &mut Root,
    writer: &mut Writer<'_>,
) -> Option<Id> {
    match index {
        BuiltIn::ViewportIndex => rebinding.viewport_count.map(|count| writer.uint(count)),
        BuiltIn::Layer if rebinding.bounds_slice => {
            Some(root.word(root_header::TARGET_SLICES, 0, writer))
        }
        _ => None,
    }
}

fn zero_unless_below(value: Id, type_id: Id, count: Id, writer: &mut Writer<'_>) -> Id {
    let is_inside = writer.test(Op::ULessThan, value, count);
    writer.zero_unless(is_inside, value, type_id, 1)
}

enum Limit {
    /// A float is clamped between this and 1, and NaN becomes 0.
    From(f32),
    /// An index that is not below this `uint` becomes 0.
    Below(Id),
}
