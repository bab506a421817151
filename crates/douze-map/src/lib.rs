//! Pure functions from D3D12 descriptions and states to Vulkan parameters.
//!
//! Nothing here touches a device. Every difference between drivers arrives in [`Capabilities`],
//! and every result is an owned value that can be compared, hashed and printed.
//!
//! ```
//! use ash::vk;
//! use douze_map::{Capabilities, ImageOptions, plan_image, profile};
//! use douze_types::{Format, ResourceDesc, ResourceHeapTier};
//!
//! let device = Capabilities::reference();
//! let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 256, 256).with_mips(0);
//! let checked = desc.check(&profile(&device, ResourceHeapTier::Tier2))?;
//! let plan = plan_image(&checked, &ImageOptions::default(), &device)?;
//! assert_eq!((plan.format, plan.mip_levels), (vk::Format::R8G8B8A8_UNORM, 9));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod barrier;
mod buffer_usage;
mod buffer_view;
mod capabilities;
mod clear;
mod copy;
mod formats;
mod image;
mod pipeline;
mod present;
mod profile;
mod raytracing;
mod reference;
mod resolve;
mod sparse;
mod transcode;
mod view;
mod workarounds;

pub use barrier::*;
pub use buffer_usage::*;
pub use buffer_view::*;
pub use capabilities::*;
pub use clear::*;
pub use copy::*;
pub use formats::*;
pub use image::*;
pub use pipeline::*;
pub use present::*;
pub use profile::*;
pub use raytracing::*;
pub use resolve::*;
pub use sparse::*;
pub use transcode::*;
pub use view::*;
pub use workarounds::*;
