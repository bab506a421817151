//! Descriptors, root arguments, and what shaders see through them.

pub mod array_views;
pub mod bindless;
pub mod buffer_bounds;
pub mod descriptors;
pub mod device_limits;
pub mod late_first_use;
pub mod lowering;
pub mod null_descriptors;
pub mod random_descriptors;
pub mod refused_writes;
pub mod retention;
pub mod reused_state;
pub mod samplers;
pub mod unnamed_textures;
pub mod views;
pub mod views_in_shaders;

pub const AREA: douze_tests::Area = &[
    array_views::SCENARIOS,
    bindless::SCENARIOS,
    buffer_bounds::SCENARIOS,
    descriptors::SCENARIOS,
    descriptors::late::SCENARIOS,
    device_limits::SCENARIOS,
    late_first_use::SCENARIOS,
    lowering::SCENARIOS,
    null_descriptors::SCENARIOS,
    random_descriptors::SCENARIOS,
    refused_writes::SCENARIOS,
    retention::SCENARIOS,
    reused_state::SCENARIOS,
    samplers::SCENARIOS,
    unnamed_textures::SCENARIOS,
    views::SCENARIOS,
    views_in_shaders::SCENARIOS,
];
