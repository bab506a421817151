//! Copies.

mod buffer;
mod immediate;
mod texture;
mod tiles;

pub use immediate::WriteMode;
pub use texture::CopyLocation;
