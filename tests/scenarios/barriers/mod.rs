//! Barriers of both kinds, aliasing, and the hazards that they must order.

pub mod aliased_targets;
pub mod enhanced;
pub mod legacy;
pub mod shader_hazards;
pub mod states_in_use;

pub const AREA: douze_tests::Area = &[
    aliased_targets::SCENARIOS,
    enhanced::SCENARIOS,
    legacy::SCENARIOS,
    shader_hazards::SCENARIOS,
    states_in_use::SCENARIOS,
];
