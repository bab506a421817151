//! Pipelines, descriptor sets and samplers, made from their plans.

mod program;
mod sampler;
mod sets;

pub use program::{PipelineLayout, Program};
pub use sampler::Sampler;
pub use sets::{DescriptorInfo, DescriptorWrites, SetLayout, SetPool};
