//! The rules of states and barriers, one test for each.

mod enhanced;
mod legacy;
mod promotion;
mod xbox;

use douze_types::{
    CheckedDesc, FeatureLevel, Format, HeapType, Profile, ResourceDesc, ResourceFlags,
    ResourceStates, StateError, StateRules,
};

/// Asserts that a check fails with this variant of `StateError`.
macro_rules! assert_breaks {
    ($result:expr, $variant:ident) => {
        let result = $result;
        assert!(matches!(result, Err(douze_types::StateError::$variant { .. })), "{result:?}");
    };
}
pub(crate) use assert_breaks;

fn checked(desc: ResourceDesc) -> CheckedDesc {
    desc.check(&Profile::reference(FeatureLevel::ALL[FeatureLevel::ALL.len() - 1])).unwrap()
}

fn buffer(flags: ResourceFlags) -> CheckedDesc {
    checked(ResourceDesc::buffer(256).with_flags(flags))
}

fn color(flags: ResourceFlags) -> CheckedDesc {
    checked(ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 64, 64).with_flags(flags))
}

fn depth(flags: ResourceFlags) -> CheckedDesc {
    let desc = ResourceDesc::texture_2d(Format::D24UnormS8Uint, 64, 64).with_mips(3);
    checked(desc.with_flags(flags | ResourceFlags::ALLOW_DEPTH_STENCIL))
}

fn create(
    desc: CheckedDesc,
    heap: HeapType,
    initial: ResourceStates,
) -> Result<StateRules, StateError> {
    StateRules::new(&desc, &heap.into(), initial)
}

/// The rules of a resource created in COMMON in a default heap.
fn rules(desc: CheckedDesc) -> StateRules {
    create(desc, HeapType::Default, ResourceStates::COMMON).unwrap()
}
