//! Direct3D 12's resource vocabulary and every rule about it that needs no device.
//!
//! Names are D3D12's in Rust's case, and enums and flags keep the PC header's numeric values.
//! Each error cites the rule that was broken, by an id such as `DESC-7`.
//!
//! ```
//! use douze_types::{FeatureLevel, Format, Profile, ResourceDesc};
//!
//! let profile = Profile::reference(FeatureLevel::Level12_0);
//! let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 100, 100);
//! let footprint = desc.check(&profile)?.copyable_footprint(0)?;
//! assert_eq!((footprint.row_size, footprint.placed.footprint.row_pitch), (400, 512));
//!
//! assert_eq!(desc.with_mips(9).check(&profile).unwrap_err().rule(), "DESC-18");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

#[macro_use]
mod macros;

mod alignment;
mod allocation;
mod binding;
mod clear;
mod clear_value;
mod copy;
mod desc;
mod ensure;
mod feedback;
mod footprint;
mod format;
mod geometry;
mod heap;
mod indirect;
mod key;
mod names;
mod pipeline;
mod profile;
mod query;
mod raytracing;
mod resolve;
mod runs;
mod state;
mod subresource;
mod swap_chain;
mod tile_shape;
mod tiles;
mod view;

pub use alignment::*;
pub use allocation::*;
pub use binding::*;
pub use clear::*;
pub use clear_value::*;
pub use copy::*;
pub use desc::*;
pub use feedback::*;
pub use footprint::*;
pub use format::*;
pub use geometry::*;
pub use heap::*;
pub use indirect::*;
pub use names::ParseError;
pub use pipeline::*;
pub use profile::*;
pub use query::*;
pub use raytracing::*;
pub use resolve::*;
pub use runs::Runs;
pub use state::*;
pub use subresource::*;
pub use swap_chain::*;
pub use tile_shape::*;
pub use tiles::*;
pub use view::*;
