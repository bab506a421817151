//! Direct3D 12's resource vocabulary and every rule about it that needs no device.
//!
//! Names are D3D12's in Rust's case, and enums and flags keep the PC header's numeric values.
//! Each error cites the rule that was broken, by an id such as `DESC-7`.

#![forbid(unsafe_code)]

#[macro_use]
mod macros;

mod binding;
mod geometry;
mod names;
mod state;

pub use binding::*;
pub use geometry::*;
pub use names::ParseError;
pub use state::*;
