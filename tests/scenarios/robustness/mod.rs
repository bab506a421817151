//! Failing drivers, random calls and many threads.

pub mod faults;
pub mod fuzz;
pub mod stress;

pub const AREA: douze_tests::Area = &[faults::SCENARIOS, fuzz::SCENARIOS, stress::SCENARIOS];
