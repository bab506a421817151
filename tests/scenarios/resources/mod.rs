//! Heaps, and committed, placed and reserved resources.

pub mod buffers;
pub mod heaps;
pub mod memory;
pub mod reservable;
pub mod reserved_buffers;
pub mod reserved_textures;
#[cfg(target_os = "linux")]
pub mod sharing;
pub mod video;

pub const AREA: douze_tests::Area = &[
    buffers::SCENARIOS,
    heaps::SCENARIOS,
    memory::SCENARIOS,
    reservable::SCENARIOS,
    reserved_buffers::SCENARIOS,
    reserved_textures::SCENARIOS,
    #[cfg(target_os = "linux")]
    sharing::SCENARIOS,
    video::SCENARIOS,
];
