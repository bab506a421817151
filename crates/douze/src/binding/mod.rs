//! How resources reach shaders.
//!
//! A descriptor heap is an array in host memory, and a descriptor is four plain words that name
//! their resource weakly, so writing and copying descriptors calls no Vulkan and counts no
//! references. A draw turns the tables that changed into descriptor sets, which its allocator keeps
//! from frame to frame: a table whose words are the same as last time costs one bind.
//!
//! Two things escape that capture and are settled when a list is submitted: volatile descriptors
//! that changed after recording, and the mirror of a whole heap that bindless shaders index.

mod arguments;
mod binder;
mod create;
mod descriptor;
mod error;
mod handle;
mod heap;
mod interner;
mod late;
mod layout;
mod mirror;
mod reached;
mod registry;
mod report;
mod resolve;
mod root_signature;
mod set_cache;
mod stand_in;
mod tables;

pub(crate) use binder::{BindPoint, Binder, Demand};
pub(crate) use descriptor::{Content, Descriptor};
pub use error::BindingError;
pub use handle::{CpuDescriptorHandle, GpuDescriptorHandle};
pub use heap::DescriptorHeap;
pub(crate) use late::LateBindings;
pub(crate) use layout::{BindingLayout, DeviceBindings};
pub(crate) use reached::Reached;
pub(crate) use registry::Registration;
pub(crate) use resolve::content_of;
pub use root_signature::RootSignature;
pub(crate) use set_cache::SetCache;
