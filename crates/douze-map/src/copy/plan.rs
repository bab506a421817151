//! Chooses the route of a copy. Five-digit numbers are the VUIDs of the copy commands.

use ash::vk;
use douze_types::{BufferEnd, CheckedCopy};

use super::endpoint::Endpoint;
use super::{
    Backing, DepthConversion, DepthEncoding, ImageBox, PairConversion, StagedCopy, Transfer,
};
use crate::Capabilities;

/// How to record a copy.
#[derive(Debug, Clone, Copy)]
pub struct CopyPlan {
    /// The commands.
    pub route: CopyRoute,
    /// Whether they must be recorded for a graphics family, because the list's own cannot do them.
    pub needs_graphics_family: bool,
}

/// The commands that carry out a copy.
#[derive(Debug, Clone, Copy)]
pub enum CopyRoute {
    /// One transfer command.
    Direct(Transfer),
    /// Through a scratch buffer.
    Staged(StagedCopy),
    /// By drawing each sample.
    Drawn(DrawnCopy),
}

/// A copy between multisampled subresources that `vkCmdCopyImage` cannot join.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct DrawnCopy {
    /// What is sampled.
    pub src: ImageBox,
    /// What is drawn to.
    pub dst: ImageBox,
    /// The format in which the colour end, if there is one, is viewed so that no bit changes.
    pub colour_format: vk::Format,
    /// Whether the shader must undo [`crate::Workarounds::samples_depth_24_high`].
    pub source_reads_high: bool,
}

/// Plans `copy` for a list of the queue family `family`. `may_overlap` says that its two ends
/// could be the same memory.
///
/// # Panics
/// If a texture end has a buffer behind it, a buffer end has an image, or the family does not
/// exist.
#[inline]
pub fn plan_copy(
    copy: &CheckedCopy,
    src: Backing,
    dst: Backing,
    may_overlap: bool,
    capabilities: &Capabilities,
    family: u32,
) -> CopyPlan {
    let family = &capabilities.queue_families[family as usize];
    let (from, to) = (Endpoint::new(&copy.src, src, copy), Endpoint::new(&copy.dst, dst, copy));
    let needs_graphics_family = !family.queue_flags.contains(vk::QueueFlags::GRAPHICS)
        && (needs_graphics(&from, family) || needs_graphics(&to, family));
    let conversion = DepthConversion::between(from.encoding(), to.encoding());
    let pairs = (from.greens().or(to.greens()))
        .map(|greens| PairConversion { greens, reads_texels: from.greens().is_some() });
    let is_direct = match (&from, &to) {
        // No command may read what it writes (00124, 00173, 00184).
        _ if conversion.is_some() || pairs.is_some() || may_overlap => false,
        (Endpoint::Image(from), Endpoint::Image(to)) => {
            let spoils_other_plane =
                capabilities.workarounds.copies_both_planes && to.aspect != to.image.aspects;
            images_join(from, to) && (copy.with_all_planes || !spoils_other_plane)
        }
        (Endpoint::Buffer(buffer), Endpoint::Image(image))
        | (Endpoint::Image(image), Endpoint::Buffer(buffer)) => {
            buffer_joins(buffer, image, copy, family)
        }
        // Two placed buffers may overlap in one `VkBuffer` (00117).
        (Endpoint::Buffer(_), Endpoint::Buffer(_)) => false,
    };
    let route = match (from, to) {
        _ if is_direct => CopyRoute::Direct(Transfer::between(&from, &to, copy)),
        (Endpoint::Image(src), Endpoint::Image(dst)) if src.is_multisampled() => {
            CopyRoute::Drawn(DrawnCopy {
                src,
                dst,
                colour_format: integer_format(copy.block_bytes),
                source_reads_high: capabilities.workarounds.samples_depth_24_high
                    && src.encoding == DepthEncoding::Unorm24,
            })
        }
        _ => CopyRoute::Staged(StagedCopy { copy: *copy, src, dst, conversion, pairs }),
    };
    CopyPlan { route, needs_graphics_family }
}

/// Other families take neither depth nor stencil (07739, 10216) and may move only coarse boxes
/// (07738). Drivers copy multisampled images by drawing, so those go the same way, as do pairs.
fn needs_graphics(place: &Endpoint, family: &vk::QueueFamilyProperties) -> bool {
    let any_box = vk::Extent3D { width: 1, height: 1, depth: 1 };
    matches!(place, Endpoint::Image(image) if !image.is_colour()
        || image.is_multisampled()
        || image.greens.is_some()
        || family.min_image_transfer_granularity != any_box)
}

#[inline]
fn images_join(src: &ImageBox, dst: &ImageBox) -> bool {
    // A depth, stencil or alpha format is size-compatible only with itself (01548, 01551).
    let is_plain = |end: &ImageBox| end.is_colour() && end.image.format != vk::Format::A8_UNORM_KHR;
    let formats_join = (is_plain(src) && is_plain(dst))
        || (src.image.format, src.aspect) == (dst.image.format, dst.aspect);
    // 2D joins 3D, but 1D joins neither (07743).
    let is_1d = |end: &ImageBox| end.image.image_type == vk::ImageType::TYPE_1D;
    // One extent serves both ends, so it cannot stop at the edge of just one (01728, 00150).
    let extents_join = (src.extent, src.block) == (dst.extent, dst.block)
        || !(src.is_clipped() || dst.is_clipped());
    formats_join && is_1d(src) == is_1d(dst) && extents_join
}

#[inline]
fn buffer_joins(
    buffer: &BufferEnd,
    image: &ImageBox,
    copy: &CheckedCopy,
    family: &vk::QueueFamilyProperties,
) -> bool {
    let block_bytes = u64::from(copy.block_bytes);
    // Depth and stencil need a multiple of 4 (07978), as does a transfer-only family (07737).
    let has_shaders =
        family.queue_flags.intersects(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE);
    let offset_joins = buffer.offset.is_multiple_of(block_bytes)
        && (buffer.offset.is_multiple_of(4) || (image.is_colour() && has_shaders));
    // Pitches are counted in texels, and a row must stay below 2 GiB (09108).
    let pitches_join = buffer.row_pitch.is_multiple_of(block_bytes)
        && buffer.row_pitch <= i32::MAX as u64
        && (copy.blocks.depth == 1 || buffer.slice_pitch.is_multiple_of(buffer.row_pitch));
    offset_joins && (pitches_join || copy.is_packed(buffer))
}

fn integer_format(texel_bytes: u32) -> vk::Format {
    match texel_bytes {
        1 => vk::Format::R8_UINT,
        2 => vk::Format::R16_UINT,
        _ => vk::Format::R32_UINT,
    }
}
