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
            Some(BuiltIn::ViewportIndex) => match rebinding.viewport_count {
                Some(count) => Limit::Below(writer.uint(count)),
                None => continue,
            },
            Some(BuiltIn::Layer) if rebinding.bounds_slice => {
                Limit::Below(root.word(root_header::TARGET_SLICES, 0, writer))
            }
            None if is_snorm && !writer.removed.contains(&output.variable) => Limit::From(-1.0),
            _ => continue,
        };
        let type_id = retyped.type_of(output, writer);
        let value = writer.compute(Op::Load, type_id, &[output.variable]);
        let value = match limit {
            Limit::From(least) => writer.clamp(value, type_id, output.components, least),
            Limit::Below(count) => {
                let is_inside = writer.test(Op::ULessThan, value, count);
                writer.zero_unless(is_inside, value, type_id, 1)
            }
        };
        writer.code.emit(Op::Store, &[output.variable, value]);
    }
}

enum Limit {
    /// A float is clamped between this and 1, and NaN becomes 0.
    From(f32),
    /// An index that is not below this `uint` becomes 0.
    Below(Id),
}
