//! Reads SPIR-V that was compiled from HLSL, and rewrites it to find its resources as D3D12 does.
//!
//! The compiler's flags put an HLSL register at `set = space` and `binding = register + shift`,
//! where the shift is 0 for `b`, 1000 for `t`, 2000 for `u` and 3000 for `s`. [`Module::parse`]
//! recovers the registers, and [`Module::rebind`] moves each to where a pipeline wants it: among
//! the root words, behind an address, in a descriptor heap, or in a Vulkan descriptor set. See
//! [`Placement`] for the four, and [`abi`] for the memory that a rewritten shader reads.
//!
//! SPIR-V that was translated from DXIL or DXBC has no shifts. [`Module::parse_translated`] is told
//! its registers instead.
//!
//! The rewritten code checks every index, descriptor and buffer access. What fails a check reads
//! as zero and is not written. Only within a bound constant or typed buffer is that left to Vulkan.
//!
//! Both take any bytes without panicking, in time linear in their length. Neither is a validator:
//! instructions that have no bearing on the interface pass through unread. A load or store of a
//! whole array or struct becomes one for each vector in it, so `parse` refuses a module that copies
//! over 32,768 values at once, or in all over 131,072 plus four for each of its words.
//!
//! ```no_run
//! let module = douze_shader::Module::parse(&std::fs::read("pixel.spv")?)?;
//! for resource in module.resources() {
//!     println!("the {} shader uses `{}`, {}", module.stage(), resource.name, resource.kind);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod abi;
mod binary;
mod declarations;
mod error;
mod expectations;
mod interface;
mod layout;
mod library;
mod module;
mod rebind;
mod resources;
mod types;
mod usage;

pub use error::ShaderError;
pub use expectations::Expectation;
pub use interface::Varying;
pub use module::Module;
pub use rebind::{Capture, LogAccesses, MeshInput, Placement, Rebinding, RootStorage};
pub use resources::{Binding, Origin, ResourceKind, ShaderResource};
pub use spirv::{BuiltIn, Capability};
pub use types::Scalar;
