//! Meta passes, which run the library's own shaders, where Vulkan has no command for the job.
//!
//! Every such shader has the same shape: dense bindings from 0 in set 0, no samplers, and up to
//! 128 bytes of push constants. So a pass needs no description beyond its arguments, and its
//! pipeline is built the first time that it runs.

mod pipelines;
mod record;
mod transients;

use ash::vk;

pub(super) use pipelines::MetaPipelines;
pub(crate) use record::Scratch;
pub use transients::Transients;

use crate::{BufferRange, DescriptorInfo};

/// The most bindings that a meta shader may have.
const MAX_BINDINGS: usize = 4;

/// The push constants that every device has.
const MAX_CONSTANT_BYTES: u32 = 128;

/// A compiled shader whose entry point is `main`. Keep it in a `static`: its address identifies it.
#[derive(Debug)]
pub(crate) struct MetaShader {
    name: &'static str,
    spirv: &'static [u8],
}

impl MetaShader {
    /// Debuggers show `name` for its pipelines.
    pub const fn new(name: &'static str, spirv: &'static [u8]) -> Self {
        Self { name, spirv }
    }
}

/// What one binding of a meta shader holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Binding {
    /// A `Texture*`, and the layout that it is in.
    SampledImage(vk::ImageView, vk::ImageLayout),
    /// An `RWTexture*` in the `GENERAL` layout.
    StorageImage(vk::ImageView),
    /// A structured or byte-address buffer, and its size.
    StorageBuffer(BufferRange, u64),
}

impl Binding {
    fn info(&self) -> DescriptorInfo {
        match *self {
            Self::SampledImage(view, layout) => DescriptorInfo::image(view, layout),
            Self::StorageImage(view) => DescriptorInfo::image(view, vk::ImageLayout::GENERAL),
            Self::StorageBuffer(start, size) => DescriptorInfo::buffer(start, size),
        }
    }

    const fn descriptor_type(&self) -> vk::DescriptorType {
        match self {
            Self::SampledImage(..) => vk::DescriptorType::SAMPLED_IMAGE,
            Self::StorageImage(_) => vk::DescriptorType::STORAGE_IMAGE,
            Self::StorageBuffer(..) => vk::DescriptorType::STORAGE_BUFFER,
        }
    }
}

/// The one aspect of one layer that a meta draw writes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct DrawTarget {
    /// The attachment.
    pub view: vk::ImageView,
    /// The layout that it is in.
    pub layout: vk::ImageLayout,
    /// The view's format.
    pub format: vk::Format,
    /// Colour, depth or stencil. Stencil is cleared to zero in `area` before the draws.
    pub aspect: vk::ImageAspectFlags,
    /// The image's sample count.
    pub samples: vk::SampleCountFlags,
    /// The pixels that each draw covers; the others are kept.
    pub area: vk::Rect2D,
}

/// One draw over all of a [`DrawTarget`]'s area.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MetaDraw<const N: usize> {
    /// The push constants.
    pub constants: [u32; N],
    /// In a stencil target, the bits to set in each sample that the shader leaves covered.
    pub stencil_bits: u8,
}
