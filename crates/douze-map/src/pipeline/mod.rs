//! Shaders, root signatures and fixed-function state, as the parameters of Vulkan pipelines.

mod access_log;
mod arrays;
mod bindings;
mod depth_bias;
mod error;
mod fixed_function;
mod graphics;
mod limits;
mod link;
mod mesh;
mod rasterizer;
mod rays;
mod root_layout;
mod sampler;
mod shader_support;
mod shading_rate;
mod variant;

pub use arrays::*;
pub use bindings::*;
pub use depth_bias::BiasPlan;
pub use error::*;
pub use fixed_function::{clamp_viewport, topology, viewport};
pub use graphics::*;
pub use link::VertexSlot;
pub use mesh::{GroupLimits, MeshLimits, mesh_shader_tier};
pub use rasterizer::RasterizerPlan;
pub use rays::*;
pub use root_layout::RootLayout;
pub use sampler::*;
pub use shader_support::*;
pub use shading_rate::*;
pub use variant::*;
