//! Queues, fences, and how long objects live.

pub mod bursts;
pub mod events;
pub mod fences;
pub mod lifetime;
pub mod parked;

pub const AREA: douze_tests::Area = &[
    bursts::SCENARIOS,
    events::SCENARIOS,
    fences::SCENARIOS,
    lifetime::SCENARIOS,
    parked::SCENARIOS,
];
