//! The barriers and the memory of a frame, worked out for you.

#![forbid(unsafe_code)]

mod error;
mod plan;
mod runs;
mod subresources;

pub use error::*;
pub use plan::*;
pub use subresources::Subresources;
