//! From a checked view of a buffer to what shaders reach it through.
//!
//! Programs make views of one buffer by the million, so no view gets anything of its own. Each is a
//! range of a large [`BufferWindow`] that its neighbours share, and the shader adds the offset.

use ash::vk::{self, FormatFeatureFlags2 as Can};
use douze_types::{CheckedBufferView, ElementLayout, Format, ViewError, ViewKind};

use crate::view::at_most;
use crate::{Capabilities, Features, has_descriptor_arrays, vulkan_format};

type Result<T> = std::result::Result<T, ViewError>;

/// A view of a buffer, as part of a window on it. Most buffers have one window, which is all of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BufferWindow {
    /// The window's first byte in the buffer.
    pub start: u64,
    /// The bytes of the unit below: one element of a typed view, and otherwise 1.
    pub unit: u32,
    /// The window's length.
    pub length: u32,
    /// Where the view starts in the window.
    pub view_offset: u32,
    /// The view's length.
    pub view_length: u32,
}

/// The window for `view`, in a buffer of `width` bytes.
#[inline]
pub fn plan_window(
    view: &CheckedBufferView,
    width: u64,
    capabilities: &Capabilities,
) -> Result<BufferWindow> {
    let limits = &capabilities.limits;
    if view.layout == ElementLayout::Typed {
        let (unit, limit) = (view.format.block_bytes(), limits.max_texel_buffer_elements);
        let [first, count, total] = [view.offset, view.size, width].map(|it| it / u64::from(unit));
        at_most("element count", count, limit)?;
        return Ok(window(unit, [first, count, total], limit));
    }
    if !view.offset.is_multiple_of(4) {
        return Err(ViewError::OffsetMisaligned { offset: view.offset, alignment: 4 });
    }
    let has_addresses = has_descriptor_arrays(capabilities);
    let limit = if has_addresses { u32::MAX } else { limits.max_storage_buffer_range };
    at_most("size in bytes", view.size, limit)?;
    Ok(window(1, [view.offset, view.size, width], u32::MAX))
}

/// The view is `count` units from `first`, and `count` is at most `limit`.
#[inline]
fn window(unit: u32, [first, count, total]: [u64; 3], limit: u32) -> BufferWindow {
    let slack = u64::from(limit) - count;
    // The roundest start that still leaves room for the view is the one that most others share.
    let start = match slack.checked_ilog2() {
        _ if first <= slack => 0,
        Some(bits) if bits >= 2 => first >> bits << bits,
        _ => first,
    };
    BufferWindow {
        start: start * u64::from(unit),
        unit,
        length: (total - start).min(limit.into()) as u32,
        view_offset: (first - start) as u32,
        view_length: count as u32,
    }
}

/// Everything that `vkCreateBufferView` needs, apart from the buffer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BufferViewPlan {
    /// Its format.
    pub format: vk::Format,
    /// The usage that it must name, if its format lacks some of the buffer's.
    pub usage: Option<vk::BufferUsageFlags2KHR>,
    /// Where it starts in the `VkBuffer`.
    pub offset: u64,
    /// Its size.
    pub size: u64,
}

/// The typed `view`, extended back to an offset at which any device can start one, and the number of
/// elements that this adds.
pub fn aligned_view(
    view: &CheckedBufferView,
    capabilities: &Capabilities,
) -> (CheckedBufferView, u32) {
    let texel = u64::from(view.format.block_bytes());
    let alignment = capabilities.limits.min_texel_buffer_offset_alignment;
    let added = view.offset / texel % (alignment >> texel.trailing_zeros()).max(1);
    let (offset, size) = (view.offset - added * texel, view.size + added * texel);
    (CheckedBufferView { offset, size, ..*view }, added as u32)
}

/// The parameters of the typed `view`, in a buffer that starts at `buffer_offset` in its `VkBuffer`.
pub fn plan_buffer_view(
    kind: ViewKind,
    view: &CheckedBufferView,
    buffer_offset: u64,
    capabilities: &Capabilities,
) -> Result<BufferViewPlan> {
    let (limits, offset, size) = (&capabilities.limits, buffer_offset + view.offset, view.size);
    let format = texel_buffer_format(kind, view.format, capabilities)?;
    let texel = u64::from(view.format.block_bytes());
    at_most("element count", size / texel, limits.max_texel_buffer_elements)?;
    let mut alignment = limits.min_texel_buffer_offset_alignment;
    if capabilities.features.contains(Features::SINGLE_TEXEL_ALIGNMENT) {
        // For three components, Vulkan asks for the size of one.
        alignment = alignment.min(1 << texel.trailing_zeros());
    }
    // Vulkan's alignments are powers of two.
    if offset & alignment.saturating_sub(1) != 0 {
        return Err(ViewError::OffsetMisaligned { offset, alignment });
    }
    let is_read_only = !capabilities.formats.get(format).buffer.contains(Can::STORAGE_TEXEL_BUFFER);
    let usage = is_read_only.then_some(vk::BufferUsageFlags2KHR::UNIFORM_TEXEL_BUFFER);
    Ok(BufferViewPlan { format, usage, offset, size })
}

fn texel_buffer_format(
    kind: ViewKind,
    format: Format,
    capabilities: &Capabilities,
) -> Result<vk::Format> {
    let needed = match kind {
        ViewKind::UnorderedAccess => Can::STORAGE_TEXEL_BUFFER,
        _ => Can::UNIFORM_TEXEL_BUFFER,
    };
    let held = vulkan_format(format, capabilities);
    let held = held.filter(|held| held.buffer_features(capabilities).contains(needed));
    held.map(|held| held.format).ok_or(ViewError::FormatNotViewable { kind, format })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_holds_its_view_and_stays_within_the_buffer_and_the_limit() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..10_000 {
            let (limit, total) = (random.u32(1..5000), random.u64(1..20_000));
            let count = random.u64(1..=total.min(limit.into()));
            let first = random.u64(..=total - count);
            let BufferWindow { start, length, view_offset, view_length, .. } =
                window(1, [first, count, total], limit);
            assert_eq!([start + u64::from(view_offset), view_length.into()], [first, count]);
            assert!(view_offset + view_length <= length && length <= limit);
            assert!(start + u64::from(length) <= total);
            assert!(start == 0 || total > limit.into());
        }
    }
}
