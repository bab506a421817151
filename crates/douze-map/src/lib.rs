//! Pure functions from D3D12 descriptions and states to Vulkan parameters.
//!
//! Nothing here touches a device. Every difference between drivers arrives in [`Capabilities`],
//! and every result is an owned value that can be compared, hashed and printed.

#![forbid(unsafe_code)]

mod barrier;
mod capabilities;
mod copy;
mod image_plan;

pub use barrier::*;
pub use capabilities::*;
pub use copy::*;
pub use image_plan::*;
