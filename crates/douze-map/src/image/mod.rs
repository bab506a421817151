//! The parameters of a Vulkan image, as an owned value.

mod casts;
mod plan;

use arrayvec::ArrayVec;
use ash::vk;
use douze_types::SubresourceRange;

use crate::formats::{is_planar, plane_aspect};

pub(crate) use casts::KnownCasts;
pub use plan::*;

/// The formats that an image may be viewed in.
pub type ViewFormats = ArrayVec<vk::Format, 12>;

/// Everything that `vkCreateImage` needs, apart from the queue families.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ImagePlan {
    /// The create flags.
    pub flags: vk::ImageCreateFlags,
    /// 1D, 2D or 3D.
    pub image_type: vk::ImageType,
    /// The image's own format.
    pub format: vk::Format,
    /// The size of mip 0.
    pub extent: vk::Extent3D,
    /// The number of mips.
    pub mip_levels: u32,
    /// The number of array slices.
    pub array_layers: u32,
    /// The sample count.
    pub samples: vk::SampleCountFlags,
    /// How texels are arranged in memory.
    pub tiling: vk::ImageTiling,
    /// Every way in which the image may be used.
    pub usage: vk::ImageUsageFlags,
    /// The `VkImageFormatListCreateInfo`; empty for no list.
    pub view_formats: ViewFormats,
    /// The aspects of `format`.
    pub aspects: vk::ImageAspectFlags,
    /// Whether to turn compression off through `VK_EXT_image_compression_control`.
    pub disable_compression: bool,
    /// Whether its memory is exported or imported as a file descriptor.
    pub is_shared: bool,
    /// Whether only the graphics family may use it. Otherwise all the device's families share it.
    pub is_exclusive: bool,
}

impl ImagePlan {
    /// The aspect that holds a D3D12 plane: colour; depth or stencil; or luma or chroma.
    #[inline]
    pub fn aspect(&self, plane: u32) -> vk::ImageAspectFlags {
        plane_aspect(self.format, self.aspects, plane)
    }

    /// The size of one plane of a level, in that plane's own texels.
    pub fn level_extent(&self, level: u32, plane: u32) -> vk::Extent3D {
        let halvings = level + if is_planar(self.format) { plane } else { 0 };
        let vk::Extent3D { width, height, depth } = self.extent;
        let [width, height, depth] = [width, height, depth].map(|size| (size >> halvings).max(1));
        vk::Extent3D { width, height, depth }
    }

    /// The part of the image that holds `range`, which must lie inside the resource. Every mip
    /// of a feedback map lies in the image's one level.
    #[inline]
    pub fn subresource_range(&self, range: &SubresourceRange) -> vk::ImageSubresourceRange {
        let base_mip_level = range.first_mip.min(self.mip_levels - 1);
        vk::ImageSubresourceRange {
            aspect_mask: match range.plane_count {
                1 => self.aspect(range.first_plane),
                _ => self.aspects,
            },
            base_mip_level,
            level_count: range.mip_count.min(self.mip_levels - base_mip_level),
            base_array_layer: range.first_slice,
            layer_count: self.range_layers(range.slice_count),
        }
    }

    /// The whole image.
    #[inline]
    pub fn full_range(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange {
            aspect_mask: self.aspects,
            base_mip_level: 0,
            level_count: self.mip_levels,
            base_array_layer: 0,
            layer_count: self.range_layers(self.array_layers),
        }
    }

    /// Under maintenance9 a barrier counts the depth slices of a 3D target as layers, so only
    /// `REMAINING_ARRAY_LAYERS` means a whole mip on every device.
    #[inline]
    fn range_layers(&self, count: u32) -> u32 {
        let has_slices = self.flags.contains(vk::ImageCreateFlags::TYPE_2D_ARRAY_COMPATIBLE);
        if has_slices { vk::REMAINING_ARRAY_LAYERS } else { count }
    }
}
