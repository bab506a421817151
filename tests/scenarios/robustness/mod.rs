//! Failing drivers, random calls, long lists and many threads.

// Its stories present to an X server.
#[cfg(target_os = "linux")]
pub mod faults;
pub mod fuzz;
pub mod long_lists;
pub mod stress;

pub const AREA: douze_tests::Area = &[
    #[cfg(target_os = "linux")]
    faults::SCENARIOS,
    fuzz::SCENARIOS,
    long_lists::SCENARIOS,
    stress::SCENARIOS,
];
