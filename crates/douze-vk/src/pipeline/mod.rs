//! Pipelines, their layouts and samplers, made from their plans.

mod cache;
mod layout;
mod program;
mod rays;
mod sampler;

pub(crate) use cache::RecentPipelines;
pub use layout::PipelineLayout;
pub use program::Program;
pub use rays::{RayParts, ShaderGroup};
pub use sampler::Sampler;
