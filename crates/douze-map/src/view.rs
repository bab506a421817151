//! From a checked view to the parameters of a Vulkan view.

use ash::vk::{
    self, ComponentSwizzle as S, FormatFeatureFlags2 as Can, ImageAspectFlags as Aspect,
    ImageUsageFlags as Usage,
};
use douze_types::{
    CheckedTextureView, ComponentSource, Format, Span, ViewError, ViewKind, ViewShape,
};

use crate::formats::format_in_image;
use crate::{Capabilities, Features, ImagePlan, Swizzle, is_planar};

/// Everything that `vkCreateImageView` needs, apart from the image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ImageViewPlan {
    /// How it is addressed.
    pub view_type: vk::ImageViewType,
    /// Its format.
    pub format: vk::Format,
    /// Where each component comes from.
    pub swizzle: Swizzle,
    /// Its one use. The image may have others that `format` lacks.
    pub usage: vk::ImageUsageFlags,
    /// The aspects that it covers.
    pub aspects: vk::ImageAspectFlags,
    /// The levels that it covers.
    pub levels: Span,
    /// The layers that it covers; for a render target of a 3D image, the depth slices.
    pub layers: Span,
    /// The `VkImageViewSlicedCreateInfoEXT`, if it needs one.
    pub depth_slices: Option<Span>,
    /// The bits of the float in its `VkImageViewMinLodCreateInfoEXT`, if it needs one.
    pub min_lod_bits: Option<u32>,
}

impl ImageViewPlan {
    /// The same view for a shader that declares `shape`, which is of its dimension. One that is no
    /// array sees the first slice, or the first cube.
    #[must_use]
    pub fn with_shape(self, shape: ViewShape) -> Self {
        let view_type = view_type(shape);
        let count = match view_type {
            vk::ImageViewType::TYPE_1D | vk::ImageViewType::TYPE_2D => 1,
            vk::ImageViewType::CUBE => 6,
            _ => self.layers.count,
        };
        Self { view_type, layers: Span { count, ..self.layers }, ..self }
    }

    /// Calls `create` with the whole chain of structures that describes this view of `image`.
    pub fn with_create_info<T>(
        &self,
        image: vk::Image,
        create: impl FnOnce(&vk::ImageViewCreateInfo<'_>) -> T,
    ) -> T {
        let [r, g, b, a] = self.swizzle;
        let mut usage = vk::ImageViewUsageCreateInfo::default().usage(self.usage);
        let mut min_lod = self
            .min_lod_bits
            .map(|bits| vk::ImageViewMinLodCreateInfoEXT::default().min_lod(f32::from_bits(bits)));
        let mut sliced = self.depth_slices.map(|Span { first, count }| {
            vk::ImageViewSlicedCreateInfoEXT::default().slice_offset(first).slice_count(count)
        });
        let mut info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(self.view_type)
            .format(self.format)
            .components(vk::ComponentMapping { r, g, b, a })
            .subresource_range(vk::ImageSubresourceRange {
                aspect_mask: self.aspects,
                base_mip_level: self.levels.first,
                level_count: self.levels.count,
                base_array_layer: self.layers.first,
                layer_count: self.layers.count,
            })
            .push_next(&mut usage);
        if let Some(min_lod) = &mut min_lod {
            info = info.push_next(min_lod);
        }
        if let Some(sliced) = &mut sliced {
            info = info.push_next(sliced);
        }
        create(&info)
    }
}

pub(crate) const IDENTITY: Swizzle = [S::IDENTITY; 4];
const DEPTH: Swizzle = [S::R, S::ZERO, S::ZERO, S::ONE];
/// D3D12's stencil formats name green; Vulkan reads stencil in red.
const STENCIL: Swizzle = [S::ZERO, S::R, S::ZERO, S::ONE];

type Result<T> = std::result::Result<T, ViewError>;

/// The parameters of `view`, which was checked against the texture that `image` holds.
pub fn plan_image_view(
    view: &CheckedTextureView,
    image: &ImagePlan,
    capabilities: &Capabilities,
) -> Result<ImageViewPlan> {
    let (format, swizzle) = view_format(view.kind, view.format, image, capabilities)?;
    check_shape(view.shape, image, capabilities)?;
    let range = image.subresource_range(&view.range);
    let mut plan = ImageViewPlan {
        view_type: view_type(view.shape),
        format,
        swizzle: IDENTITY,
        usage: needs(view.kind).0,
        aspects: range.aspect_mask,
        levels: Span::new(range.base_mip_level, range.level_count),
        layers: Span::new(view.range.first_slice, view.range.slice_count),
        depth_slices: None,
        min_lod_bits: None,
    };
    let require = |feature, what, name| {
        let missing = ViewError::FeatureMissing { what, feature: name };
        capabilities.features.contains(feature).then_some(()).ok_or(missing)
    };
    match view.kind {
        ViewKind::ShaderResource => {
            // A clamp past the last mip hides them all, and every texel then reads as zero. Vulkan
            // takes no such clamp (06456), but a swizzle gives the same and keeps the view's size.
            let min_lod = view.min_lod_clamp;
            let is_empty = min_lod > (plan.levels.first + plan.levels.count - 1) as f32;
            let alpha = if view.format.has_alpha() { S::ZERO } else { S::ONE };
            let swizzle = if is_empty { [S::ZERO, S::ZERO, S::ZERO, alpha] } else { swizzle };
            plan.swizzle = view.component_mapping.sources().map(|source| match source {
                ComponentSource::Zero => S::ZERO,
                ComponentSource::One => S::ONE,
                component => swizzle[component as usize],
            });
            if !is_empty && min_lod > plan.levels.first as f32 {
                require(
                    Features::VIEW_MIN_LOD,
                    "a minimum LOD clamp",
                    "VK_EXT_image_view_min_lod",
                )?;
                plan.min_lod_bits = Some(min_lod.to_bits());
            }
        }
        ViewKind::UnorderedAccess => {
            if view.extent.depth < image.extent.depth >> plan.levels.first {
                let what = "an unordered access view of some slices of a TEXTURE3D";
                require(Features::SLICED_VIEW_OF_3D, what, "VK_EXT_image_sliced_view_of_3d")?;
                plan.depth_slices = Some(view.layers());
            }
        }
        ViewKind::RenderTarget | ViewKind::DepthStencil => {
            plan.layers = view.layers();
            at_most(
                "slice count",
                plan.layers.count.into(),
                capabilities.limits.max_framebuffer_layers,
            )?;
            if view.shape == ViewShape::Texture3d {
                plan.view_type = vk::ImageViewType::TYPE_2D_ARRAY;
            }
        }
    }
    Ok(plan)
}

const fn needs(kind: ViewKind) -> (Usage, Can) {
    match kind {
        ViewKind::ShaderResource => (Usage::SAMPLED, Can::SAMPLED_IMAGE),
        ViewKind::UnorderedAccess => (Usage::STORAGE, Can::STORAGE_IMAGE),
        ViewKind::RenderTarget => (Usage::COLOR_ATTACHMENT, Can::COLOR_ATTACHMENT),
        ViewKind::DepthStencil => (Usage::DEPTH_STENCIL_ATTACHMENT, Can::DEPTH_STENCIL_ATTACHMENT),
    }
}

/// The Vulkan format in which `image` is seen as `format`, and what makes it read alike.
pub(crate) fn view_format(
    kind: ViewKind,
    format: Format,
    image: &ImagePlan,
    capabilities: &Capabilities,
) -> Result<(vk::Format, Swizzle)> {
    // A depth image has only its own format.
    if image.aspects != Aspect::COLOR {
        return match format {
            _ if format.is_depth() || format.reads_depth() => Ok((image.format, DEPTH)),
            _ if format.viewed_plane() == 1 => Ok((image.format, STENCIL)),
            _ => Err(ViewError::DepthAsOtherType { format }),
        };
    }
    format_in_image(format, image.format, capabilities)
        .filter(|held| held.image_features(capabilities).contains(needs(kind).1))
        .filter(|held| {
            let counts = capabilities.formats.get(held.format).samples;
            (counts | vk::SampleCountFlags::TYPE_1).contains(image.samples)
        })
        .map(|held| (held.format, held.swizzle))
        .ok_or(ViewError::FormatNotViewable { kind, format })
}

fn check_shape(shape: ViewShape, image: &ImagePlan, capabilities: &Capabilities) -> Result<()> {
    if shape == ViewShape::TextureCubeArray && capabilities.core.image_cube_array == vk::FALSE {
        let (what, feature) = ("a cube array", "imageCubeArray");
        return Err(ViewError::FeatureMissing { what, feature });
    }
    match shape {
        ViewShape::TextureCube | ViewShape::TextureCubeArray if is_planar(image.format) => {
            Err(ViewError::CubeOfVideo)
        }
        ViewShape::TextureCube | ViewShape::TextureCubeArray => at_most(
            "face size",
            image.extent.width.into(),
            capabilities.limits.max_image_dimension_cube,
        ),
        _ => Ok(()),
    }
}

/// The Vulkan name of a shape.
pub const fn view_type(shape: ViewShape) -> vk::ImageViewType {
    use vk::ImageViewType as Type;
    match shape {
        ViewShape::Texture1d => Type::TYPE_1D,
        ViewShape::Texture1dArray => Type::TYPE_1D_ARRAY,
        ViewShape::Texture2d | ViewShape::Texture2dMs => Type::TYPE_2D,
        ViewShape::Texture2dArray | ViewShape::Texture2dMsArray => Type::TYPE_2D_ARRAY,
        ViewShape::Texture3d => Type::TYPE_3D,
        ViewShape::TextureCube => Type::CUBE,
        ViewShape::TextureCubeArray => Type::CUBE_ARRAY,
    }
}

pub(crate) fn at_most(what: &'static str, value: u64, limit: u32) -> Result<()> {
    if value <= limit.into() { Ok(()) } else { Err(ViewError::TooLarge { what, value, limit }) }
}
