//! Whole frames: `douze-frame`, presentation, raw Vulkan beside douze, and the examples.

pub mod conveniences;
pub mod examples;
pub mod interop;
pub mod planner;
pub mod pools;
pub mod rings;
pub mod streaming;
#[cfg(target_os = "linux")]
pub mod swap_chain;
pub mod tracker;

pub const AREA: douze_tests::Area = &[
    conveniences::SCENARIOS,
    examples::SCENARIOS,
    interop::SCENARIOS,
    planner::SCENARIOS,
    pools::SCENARIOS,
    rings::SCENARIOS,
    streaming::SCENARIOS,
    #[cfg(target_os = "linux")]
    swap_chain::SCENARIOS,
    tracker::SCENARIOS,
];
