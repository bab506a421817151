//! Devices that lack something, and the truth of what a device reports.

pub mod formats;
pub mod lesser;
pub mod requirements;

pub const AREA: douze_tests::Area =
    &[formats::SCENARIOS, lesser::SCENARIOS, requirements::SCENARIOS];
