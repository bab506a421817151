//! Tile mappings as Vulkan sparse binds.
//!
//! Vulkan cannot say what a sparse resource is bound to, so each reserved resource has a
//! [`TileTable`]. Mapping calls only edit that table and note which tiles they touched. When a
//! queue needs the result, [`SparseLayout::plan_binds`] reads those tiles back once each: the last
//! mapping of a tile wins, no batch binds a tile twice, and neighbours merge into one bind.

mod layout;
mod table;

#[cfg(test)]
mod tests;

pub use layout::*;
pub use table::*;
