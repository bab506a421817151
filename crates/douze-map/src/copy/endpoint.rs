//! One end of a copy, in Vulkan's terms.

use ash::vk;
use douze_types::{BufferEnd, CheckedCopy, CopyEnd, Format, TextureEnd};

use super::pairs;
use crate::ImagePlan;
use crate::formats::plane_aspect;

/// The Vulkan object behind one end of a copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Backing {
    /// An image.
    Image(ImageBacking),
    /// A range of a `VkBuffer`, which other resources may share.
    Buffer {
        /// Where the resource starts in the `VkBuffer`.
        offset: u64,
    },
}

/// The part of an [`ImagePlan`] that copies depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ImageBacking {
    /// 1D, 2D or 3D.
    pub image_type: vk::ImageType,
    /// The image's own format.
    pub format: vk::Format,
    /// The aspects of `format`.
    pub aspects: vk::ImageAspectFlags,
    /// The size of mip 0.
    pub extent: vk::Extent3D,
    /// The sample count.
    pub samples: vk::SampleCountFlags,
}

impl From<&ImagePlan> for Backing {
    #[inline]
    fn from(plan: &ImagePlan) -> Self {
        let &ImagePlan { image_type, format, aspects, extent, samples, .. } = plan;
        Self::Image(ImageBacking { image_type, format, aspects, extent, samples })
    }
}

/// How the bits that Vulkan copies differ from those that D3D12 copies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum DepthEncoding {
    /// They are the same.
    Exact,
    /// 24-bit depth, whose top byte Vulkan leaves undefined and D3D12 zeroes.
    Unorm24,
    /// 24-bit depth that is stored as 32-bit floats, on a device without D24S8.
    Unorm24AsFloat,
}

/// A box of texels in one aspect of an image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ImageBox {
    /// The image.
    pub image: ImageBacking,
    /// Colour, depth, stencil or a plane of video.
    pub aspect: vk::ImageAspectFlags,
    /// How the aspect stores its texels.
    pub encoding: DepthEncoding,
    /// The mip level.
    pub mip: u32,
    /// The first array layer.
    pub first_layer: u32,
    /// The number of array layers.
    pub layer_count: u32,
    /// The first texel.
    pub offset: vk::Offset3D,
    /// The size in texels. Where blocks overhang the edge of the mip, it stops at the edge.
    pub extent: vk::Extent3D,
    /// The texels in a block.
    pub block: vk::Extent2D,
    /// If a block is a [pair](pairs), which bits of it are green.
    pub(super) greens: Option<u32>,
}

impl ImageBox {
    #[inline]
    fn new(end: &TextureEnd, image: ImageBacking, copy: &CheckedCopy) -> Self {
        let aspect = plane_aspect(image.format, image.aspects, end.subresource.plane);
        let is_24_bit = || end.format.typeless_family() == Some(Format::R24G8Typeless);
        let encoding = match image.format {
            _ if aspect != vk::ImageAspectFlags::DEPTH || !is_24_bit() => DepthEncoding::Exact,
            vk::Format::D32_SFLOAT_S8_UINT => DepthEncoding::Unorm24AsFloat,
            _ => DepthEncoding::Unorm24,
        };
        let mip = end.subresource.mip;
        let ([width, height], greens) = (end.block_size(), pairs::greens(end.format));
        let block = vk::Extent2D { width, height };
        let (x, y) = (end.first_block.x * block.width, end.first_block.y * block.height);
        let clip = |texels: u32, first, size: u32| texels.min((size >> mip).max(1) - first);
        let extent = vk::Extent3D {
            width: clip(copy.blocks.width * block.width, x, image.extent.width),
            height: clip(copy.blocks.height * block.height, y, image.extent.height),
            depth: copy.blocks.depth,
        };
        let offset = vk::Offset3D { x: x as i32, y: y as i32, z: end.first_block.z as i32 };
        let (first_layer, layer_count) = (end.subresource.slice, copy.array_slices);
        Self {
            image,
            aspect,
            encoding,
            mip,
            first_layer,
            layer_count,
            offset,
            extent,
            block,
            greens,
        }
    }

    /// The aspect, mip and layers.
    #[inline]
    pub fn layers(&self) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers {
            aspect_mask: self.aspect,
            mip_level: self.mip,
            base_array_layer: self.first_layer,
            layer_count: self.layer_count,
        }
    }

    pub(super) fn is_colour(&self) -> bool {
        self.image.aspects == vk::ImageAspectFlags::COLOR
    }

    pub(super) fn is_multisampled(&self) -> bool {
        self.image.samples != vk::SampleCountFlags::TYPE_1
    }

    /// Whether the last blocks overhang the edge of the mip.
    pub(super) fn is_clipped(&self) -> bool {
        !self.extent.width.is_multiple_of(self.block.width)
            || !self.extent.height.is_multiple_of(self.block.height)
    }
}

/// A box in an image, or rows at an offset from the start of a `VkBuffer`.
#[derive(Debug, Clone, Copy)]
pub(super) enum Endpoint {
    Image(ImageBox),
    Buffer(BufferEnd),
}

impl Endpoint {
    #[inline]
    pub fn new(end: &CopyEnd, backing: Backing, copy: &CheckedCopy) -> Self {
        match (end, backing) {
            (CopyEnd::Texture(end), Backing::Image(image)) => {
                Self::Image(ImageBox::new(end, image, copy))
            }
            (&CopyEnd::Buffer(end), Backing::Buffer { offset }) => {
                Self::Buffer(BufferEnd { offset: offset + end.offset, ..end })
            }
            _ => panic!("{end:?} cannot lie in {backing:?}"),
        }
    }

    #[inline]
    pub fn greens(&self) -> Option<u32> {
        if let Self::Image(image) = self { image.greens } else { None }
    }

    pub fn encoding(&self) -> DepthEncoding {
        match self {
            Self::Image(image) => image.encoding,
            Self::Buffer(_) => DepthEncoding::Exact,
        }
    }
}
