//! Failing drivers, random calls, long lists and many threads.

pub mod faults;
pub mod fuzz;
pub mod long_lists;
pub mod stress;

pub const AREA: douze_tests::Area =
    &[faults::SCENARIOS, fuzz::SCENARIOS, long_lists::SCENARIOS, stress::SCENARIOS];
