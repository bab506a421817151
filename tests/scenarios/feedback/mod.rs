//! Sampler feedback.

pub mod maps;
pub mod writes;

pub const AREA: douze_tests::Area = &[maps::SCENARIOS, writes::SCENARIOS];
