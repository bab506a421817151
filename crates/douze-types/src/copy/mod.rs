//! Copies that involve a texture: what a caller asks for, and what is left once it is checked.

mod checked;
mod clamp;
mod cpu;
mod error;
mod formats;
mod region;
mod resource;
mod surface;

pub use checked::{BufferEnd, CheckedCopy, CopyEnd, TextureEnd};
pub use cpu::Pitches;
pub use error::{CopyError, CopySide};
pub use region::{CopyPart, Position, RegionCopy};
