//! The bodies of the fuzz targets in `tests/fuzz`, which the suite also runs on seeded bytes.
//!
//! Each takes any bytes and panics at a fault. It says how much of its input was accepted, so that
//! a test can tell a thorough run from one that never gets past the first check.

mod calls;
mod commands;
mod draws;
mod input;
mod mistakes;
mod probes;
#[path = "../../../crates/douze-shader/tests/common/mod.rs"]
mod rewrites;
mod rules;
mod views;

pub use calls::{Tally, calls, calls_on};
pub use rules::{containers, descriptions, footprints, spirv, tile_regions};
