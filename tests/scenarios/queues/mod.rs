//! Queues, fences, and how long objects live.

pub mod fences;
pub mod lifetime;
pub mod parked;

pub const AREA: douze_tests::Area = &[fences::SCENARIOS, lifetime::SCENARIOS, parked::SCENARIOS];
