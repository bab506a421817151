//! Reserved resources: how they divide into tiles, and how calls name those tiles.
//!
//! D3D12 numbers a resource's tiles in one sequence (TILE-5). Every way of naming tiles is checked
//! here and reduced to runs of those numbers, so that later stages deal with nothing else.

mod copy;
mod defaults;
mod error;
mod mapping;
mod region;
mod reserved;
mod tiling;

#[cfg(test)]
mod tests;

pub use copy::*;
pub use defaults::*;
pub use error::*;
pub use mapping::*;
pub use region::*;
pub use tiling::*;
