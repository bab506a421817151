//! The commands that Vulkan lacks, built from transfers and douze's own shaders.
//!
//! An emulated copy, clear or resolve reads its source and writes its destination in the stages
//! that a real one would, or puts barriers of its own around the difference. So the barriers that
//! the caller records need not know which route a command took.

mod clear;
mod copy;
mod indices;
mod indirect;
mod predicate;
mod query;
mod resolve;
mod sequences;
pub(crate) mod shaders;
mod transcode;
mod transform_feedback;
mod undo;

use ash::vk;
use douze_map::ImageViewPlan;
use douze_types::Span;

pub use copy::CopyRegion;
pub use transcode::Transcoding;
pub use undo::Undo;

/// A view of some `layers` of the first mip, with no swizzle.
fn plain_view(
    view_type: vk::ImageViewType,
    format: vk::Format,
    usage: vk::ImageUsageFlags,
    aspects: vk::ImageAspectFlags,
    layers: Span,
) -> ImageViewPlan {
    ImageViewPlan {
        view_type,
        format,
        swizzle: [vk::ComponentSwizzle::IDENTITY; 4],
        usage,
        aspects,
        levels: Span { first: 0, count: 1 },
        layers,
        depth_slices: None,
        min_lod_bits: None,
    }
}
