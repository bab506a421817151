//! What a resolve becomes in Vulkan.
//!
//! `vkCmdResolveImage` only averages colour, in the images' own format, and leaves sRGB to the
//! driver. A render pass would need the destination to be a target, which D3D12 does not. So
//! every other resolve is a compute shader that packs its results into a scratch buffer, and a
//! copy from there.

use ash::vk;
use douze_types::{
    Channel, CheckedResolve, ComponentType, Format, ResolveMode, Span, Subresource, TexelLayout,
    ViewError, ViewKind,
};

use crate::view::{IDENTITY, view_format};
use crate::{Capabilities, ImagePlan, ImageViewPlan};

/// The commands that carry out a resolve.
#[derive(Debug, Clone, Copy)]
pub enum ResolvePlan {
    /// `vkCmdResolveImage`.
    Direct(vk::ImageResolve),
    /// A compute shader and a copy.
    Computed(ComputedResolve),
}

/// A resolve that goes in bands of rows through one bounded scratch buffer.
#[derive(Debug, Clone, Copy)]
pub struct ComputedResolve {
    /// The view through which the shader reads the samples.
    pub source: ImageViewPlan,
    /// How the shader writes a result. Its component type also says what the shader reads.
    pub texel: TexelLayout,
    resolve: CheckedResolve,
    samples: u32,
    destination: vk::ImageSubresourceLayers,
}

/// One fill of the scratch buffer.
#[derive(Debug, Clone, Copy)]
pub struct ResolveBand {
    /// The push constants of `shaders/resolve.hlsl`.
    pub constants: [u32; 17],
    /// The size of its dispatch.
    pub groups: [u32; 3],
    /// From the scratch buffer to the destination.
    pub scatter: vk::BufferImageCopy,
}

/// Plans a MIN, MAX or AVERAGE resolve between the textures that `dst` and `src` hold.
pub fn plan_resolve(
    resolve: &CheckedResolve,
    dst: &ImagePlan,
    src: &ImagePlan,
    capabilities: &Capabilities,
) -> Result<ResolvePlan, ViewError> {
    let (kind, viewed) = (ViewKind::ShaderResource, resolve.format);
    let (format, _) = view_format(kind, viewed, src, capabilities)?;
    let destination = layers(dst, resolve.dst);
    let is_direct = resolve.mode == ResolveMode::Average
        && src.aspects == vk::ImageAspectFlags::COLOR
        && [src.format, dst.format] == [format; 2]
        && viewed.component_type() != ComponentType::Srgb;
    if is_direct {
        let (area, size) = (resolve.src_box, resolve.src_box.extent());
        return Ok(ResolvePlan::Direct(vk::ImageResolve {
            src_subresource: layers(src, resolve.src),
            src_offset: offset(area.left, area.top),
            dst_subresource: destination,
            dst_offset: offset(resolve.position.x, resolve.position.y),
            extent: vk::Extent3D { width: size.width, height: size.height, depth: 1 },
        }));
    }
    let source = ImageViewPlan {
        view_type: vk::ImageViewType::TYPE_2D,
        format,
        swizzle: IDENTITY,
        usage: vk::ImageUsageFlags::SAMPLED,
        aspects: src.aspect(resolve.src.plane),
        levels: Span::one(0),
        layers: Span::one(resolve.src.slice),
        depth_slices: None,
        min_lod_bits: None,
    };
    let texel =
        copied_texel(resolve, dst).ok_or(ViewError::FormatNotViewable { kind, format: viewed })?;
    let samples = src.samples.as_raw();
    Ok(ResolvePlan::Computed(ComputedResolve {
        source,
        texel,
        resolve: *resolve,
        samples,
        destination,
    }))
}

/// The layout in which Vulkan copies a texel from a buffer to the destination's plane.
fn copied_texel(resolve: &CheckedResolve, dst: &ImagePlan) -> Option<TexelLayout> {
    match dst.format {
        _ if resolve.dst.plane == 1 => Format::R8Uint.texel_layout(),
        vk::Format::D32_SFLOAT_S8_UINT => Format::R32Float.texel_layout(),
        vk::Format::D24_UNORM_S8_UINT => {
            let channels = [24, 0, 0, 0].map(|bits| Channel { shift: 0, bits });
            Some(TexelLayout { channels, component_type: ComponentType::Unorm, bytes: 4 })
        }
        _ => resolve.format.texel_layout(),
    }
}

fn layers(
    image: &ImagePlan,
    Subresource { mip, slice, plane }: Subresource,
) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers {
        aspect_mask: image.aspect(plane),
        mip_level: mip,
        base_array_layer: slice,
        layer_count: 1,
    }
}

fn offset(x: u32, y: u32) -> vk::Offset3D {
    vk::Offset3D { x: x as i32, y: y as i32, z: 0 }
}

impl ComputedResolve {
    /// Each band costs two barriers, so a 1080p picture of 32-bit texels takes only one.
    const MAX_BAND_BYTES: u32 = 8 << 20;
    const WORD_BYTES: u32 = 4;
    const GROUP_SIDE: u32 = 8;

    fn row_pitch(&self) -> u32 {
        (self.resolve.src_box.extent().width * self.texel.bytes).next_multiple_of(Self::WORD_BYTES)
    }

    fn band_rows(&self) -> u32 {
        (Self::MAX_BAND_BYTES / self.row_pitch()).min(self.resolve.src_box.extent().height)
    }

    /// The size that the scratch buffer needs.
    pub fn scratch_size(&self) -> u64 {
        (self.row_pitch() * self.band_rows()).into()
    }

    /// The steps, for scratch memory at `scratch_offset` in its `VkBuffer`: a multiple of 16.
    pub fn bands(&self, scratch_offset: u64) -> impl Iterator<Item = ResolveBand> {
        let tops = (0..self.resolve.src_box.extent().height).step_by(self.band_rows() as usize);
        tops.map(move |top| self.band(top, scratch_offset))
    }

    fn band(&self, top: u32, buffer_offset: u64) -> ResolveBand {
        let CheckedResolve { src_box, position, mode, .. } = self.resolve;
        let TexelLayout { channels, component_type, bytes } = self.texel;
        let (width, pitch) = (src_box.extent().width, self.row_pitch());
        let height = self.band_rows().min(src_box.extent().height - top);
        let encoding = match component_type {
            ComponentType::Unorm => 0,
            ComponentType::Srgb => 1,
            ComponentType::Snorm => 2,
            _ => 3,
        };
        let shape = [src_box.left, src_box.top + top, width, height];
        let how = [pitch, bytes, self.samples, mode as u32, encoding];
        let mut words = (channels.map(|channel| channel.shift).into_iter())
            .chain(channels.map(|channel| channel.bits))
            .chain(shape)
            .chain(how);
        // A thread writes whole words: one texel, or the several that share a word.
        let threads = pitch / bytes.max(Self::WORD_BYTES);
        ResolveBand {
            constants: std::array::from_fn(|_| words.next().unwrap_or_default()),
            groups: [threads.div_ceil(Self::GROUP_SIDE), height.div_ceil(Self::GROUP_SIDE), 1],
            scatter: vk::BufferImageCopy {
                buffer_offset,
                buffer_row_length: pitch / bytes,
                buffer_image_height: 0,
                image_subresource: self.destination,
                image_offset: offset(position.x, position.y + top),
                image_extent: vk::Extent3D { width, height, depth: 1 },
            },
        }
    }
}
