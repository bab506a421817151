//! Copies, clears and resolves.

pub mod batched;
pub mod clears;
pub mod depth;
pub mod format_sweep;
pub mod multisampled;
pub mod random;
pub mod resolves;
pub mod textures;
pub mod uploads;

pub const AREA: douze_tests::Area = &[
    batched::SCENARIOS,
    clears::SCENARIOS,
    depth::SCENARIOS,
    format_sweep::SCENARIOS,
    multisampled::SCENARIOS,
    random::SCENARIOS,
    resolves::SCENARIOS,
    textures::SCENARIOS,
    uploads::SCENARIOS,
];
