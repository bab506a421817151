//! Queries and predication.

pub mod occlusion;
pub mod predication;
pub mod statistics;
pub mod timestamps;

pub const AREA: douze_tests::Area =
    &[occlusion::SCENARIOS, predication::SCENARIOS, statistics::SCENARIOS, timestamps::SCENARIOS];
