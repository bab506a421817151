//! What a clear becomes in Vulkan.
//!
//! Targets are cleared by a render pass. Unordered access views are cleared by transfers, because
//! a shader could write exact bits only through an integer view, and allowing one would cost
//! every such texture its compression. Where no single command can write the bits, a scratch
//! buffer is filled with them and copied over the view.

use std::ops::Range;

use ash::vk;
use douze_types::{
    CheckedBufferView, CheckedTextureView, ElementLayout, Extent, Format, Rect, TexelBox,
    cleared_boxes,
};
use smallvec::SmallVec;

use crate::ImagePlan;
use crate::formats::dxgi_format;

/// The value that clears a render target of `format` to `color`. D3D12 takes floats even for
/// integer formats, where Vulkan would read their bits. It also defines what becomes of NaN, of
/// ties and of values out of range, which Vulkan leaves to the driver.
#[inline]
pub fn color_clear_value(format: Format, color: [f32; 4]) -> vk::ClearColorValue {
    match format.texel_layout() {
        Some(layout) if layout.component_type.is_integer() => {
            vk::ClearColorValue { uint32: layout.unpack_bits(layout.pack_floats(color)) }
        }
        Some(layout) => vk::ClearColorValue { float32: layout.representable(color) },
        None => vk::ClearColorValue { float32: color },
    }
}

/// The value of a depth-stencil clear. D3D12 clamps the depth, where Vulkan forbids the excess.
#[inline]
pub fn depth_clear_value(depth: f32, stencil: u8) -> vk::ClearDepthStencilValue {
    let depth = if depth > 0.0 { depth.min(1.0) } else { 0.0 };
    vk::ClearDepthStencilValue { depth, stencil: stencil.into() }
}

/// The value with which `vkCmdClearColorImage` writes exactly `pattern` to `image`, if any does.
pub fn exact_clear_value(pattern: u128, image: &ImagePlan) -> Option<vk::ClearColorValue> {
    let layout = dxgi_format(image.format)?.texel_layout()?;
    if layout.component_type.is_integer() {
        return Some(vk::ClearColorValue { uint32: layout.unpack_bits(pattern) });
    }
    layout.exact_floats(pattern).map(|float32| vk::ClearColorValue { float32 })
}

/// The word with which `vkCmdFillBuffer` writes `pattern`, if its four words are equal.
pub fn fill_word(pattern: u128) -> Option<u32> {
    (pattern.rotate_left(u32::BITS) == pattern).then_some(pattern as u32)
}

/// Large enough to keep the regions few, small enough to stay in the GPU's cache.
const MAX_PATTERN_BYTES: u64 = 1 << 20;

/// The size of the scratch buffer from which `bytes` are cleared: whole patterns.
pub fn pattern_scratch_size(bytes: u64) -> u64 {
    bytes.min(MAX_PATTERN_BYTES).next_multiple_of(size_of::<u128>() as u64)
}

/// The bytes of its resource that a clear of a buffer view writes, as disjoint ranges. Rectangles
/// count elements along x, in a row of height 1.
pub fn cleared_ranges(view: &CheckedBufferView, rects: &[Rect]) -> SmallVec<[Range<u64>; 2]> {
    let element = u64::from(match view.layout {
        ElementLayout::Structured { stride } => stride,
        ElementLayout::Typed | ElementLayout::Raw => view.format.block_bytes(),
    });
    let byte = |index: u32| view.offset + u64::from(index) * element;
    let row = Extent::new((view.size / element) as u32, 1, 1);
    let mut ranges: SmallVec<[_; 2]> =
        cleared_boxes(row, rects).map(|area| byte(area.left)..byte(area.right)).collect();
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    ranges
}

/// The regions that clear `range` of a `VkBuffer` from the pattern in `scratch`. The pattern's
/// first byte belongs at `origin`.
pub fn buffer_pattern_copies(
    range: Range<u64>,
    origin: u64,
    scratch: Range<u64>,
) -> impl Iterator<Item = vk::BufferCopy> {
    let (period, mut dst_offset) = (scratch.end - scratch.start, range.start);
    std::iter::from_fn(move || {
        let phase = (dst_offset - origin) % period;
        let size = (period - phase).min(range.end - dst_offset);
        let region = vk::BufferCopy { src_offset: scratch.start + phase, dst_offset, size };
        dst_offset += size;
        (size > 0).then_some(region)
    })
}

/// The regions that clear `area` of `view` from the pattern in `scratch`, which holds at least
/// one row. `block` is the size in the image's texels of one texel of the view.
pub fn image_pattern_copies(
    view: &CheckedTextureView,
    area: TexelBox,
    image: &ImagePlan,
    block: Extent,
    scratch: Range<u64>,
) -> impl Iterator<Item = vk::BufferImageCopy> + use<> {
    let row_bytes = u64::from(area.extent().width * view.format.block_bytes());
    let rows = ((scratch.end - scratch.start) / row_bytes) as u32;
    let range = image.subresource_range(&view.range);
    let size = |side: u32| (side >> range.base_mip_level).max(1);
    // Compressed blocks may overhang the mip, and Vulkan wants the extent to stop at its edge.
    let (width, height) = (size(image.extent.width), size(image.extent.height));
    let x = area.left * block.width..(area.right * block.width).min(width);
    let (is_3d, layers) = (image.image_type == vk::ImageType::TYPE_3D, view.layers());
    let region = move |layer: u32, top: u32| {
        let y = top * block.height..((top + rows).min(area.bottom) * block.height).min(height);
        let (base_array_layer, z) = if is_3d { (0, layer) } else { (layer, 0) };
        vk::BufferImageCopy {
            buffer_offset: scratch.start,
            image_subresource: vk::ImageSubresourceLayers {
                aspect_mask: range.aspect_mask,
                mip_level: range.base_mip_level,
                base_array_layer,
                layer_count: 1,
            },
            image_offset: vk::Offset3D { x: x.start as i32, y: y.start as i32, z: z as i32 },
            image_extent: vk::Extent3D {
                width: x.end - x.start,
                height: y.end - y.start,
                depth: 1,
            },
            ..Default::default()
        }
    };
    (layers.first..layers.first + layers.count).flat_map(move |layer| {
        let tops = (area.top..area.bottom).step_by(rows as usize);
        tops.map(move |top| region(layer, top))
    })
}
