//! What douze does for particular drivers, and what RADV makes of it.

pub mod radv;
pub mod workarounds;

pub const AREA: douze_tests::Area = &[radv::SCENARIOS, workarounds::SCENARIOS];
