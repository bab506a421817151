//! The parameters of a Vulkan image, as an owned value.

use arrayvec::ArrayVec;
use ash::vk;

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
}
