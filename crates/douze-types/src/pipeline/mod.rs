//! The fixed-function state of a graphics pipeline, with D3D12's defaults.

mod blend;
mod depth_stencil;
mod input;
mod rasterizer;
mod rules;
mod shading_rate;
mod state;
mod stream_output;

pub use blend::*;
pub use depth_stencil::*;
pub use input::*;
pub use rasterizer::*;
pub use rules::*;
pub use shading_rate::*;
pub use state::*;
pub use stream_output::*;
