//! How resources reach shaders: descriptor heaps, samplers and root signatures.

mod descriptor_heap;
mod register;
mod root_rules;
mod root_signature;
mod sampler;

pub use descriptor_heap::*;
pub use register::*;
pub use root_rules::*;
pub use root_signature::*;
pub use sampler::*;
