//! Descriptors, root arguments, and what shaders see through them.

pub mod bindless;
pub mod descriptors;
pub mod device_limits;
pub mod late_first_use;
pub mod reused_state;
pub mod views;
pub mod views_in_shaders;

pub const AREA: douze_tests::Area = &[
    bindless::SCENARIOS,
    descriptors::SCENARIOS,
    descriptors::late::SCENARIOS,
    device_limits::SCENARIOS,
    late_first_use::SCENARIOS,
    reused_state::SCENARIOS,
    views::SCENARIOS,
    views_in_shaders::SCENARIOS,
];
