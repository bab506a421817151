//! Reads SPIR-V that was compiled from HLSL, and rewrites it for a Vulkan pipeline layout.
//!
//! The compiler's flags put an HLSL register at `set = space` and `binding = register + shift`,
//! where the shift is 0 for `b`, 1000 for `t`, 2000 for `u` and 3000 for `s`. [`Module::parse`]
//! recovers the registers, and [`Module::rebind`] moves each to where a pipeline wants it.
//!
//! Both take any bytes without panicking, in time linear in their length. Neither is a validator:
//! instructions that have no bearing on the interface pass through unread.

#![forbid(unsafe_code)]

pub mod abi;
mod binary;
mod declarations;
mod error;
mod interface;
mod module;
mod rebind;
mod resources;
mod types;
mod usage;

pub use error::ShaderError;
pub use interface::Varying;
pub use module::Module;
pub use rebind::{Capture, Placement, Rebinding};
pub use resources::{Origin, ResourceKind, ShaderResource};
pub use spirv::{BuiltIn, Capability};
pub use types::Scalar;
