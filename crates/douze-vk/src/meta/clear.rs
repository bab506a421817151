//! Clears of storage views, which are transfers: see `douze_map`'s clear plans.

use std::ops::Range;

use ash::vk;
use douze_map::{
    buffer_pattern_copies, cleared_ranges, exact_clear_value, fill_word, image_pattern_copies,
    pattern_scratch_size,
};
use douze_types::{
    CheckedBufferView, CheckedDesc, CheckedTextureView, Extent, Rect, cleared_boxes,
};

use super::shaders::{FILL, groups_for};
use crate::encoder::{COMPUTE, Handles, TRANSFER};
use crate::{BufferRange, CommandEncoder, ImageRef, Result};

impl CommandEncoder {
    /// Repeats `pattern` over `rects` of a view of the buffer at `start`, or over all of the view
    /// if there are none. It is ordered against shaders before and after it.
    ///
    /// # Safety
    ///
    /// The buffer is held, and `view` was checked against it.
    pub unsafe fn clear_buffer_view(
        &mut self,
        start: BufferRange,
        view: &CheckedBufferView,
        pattern: u128,
        rects: &[Rect],
    ) -> Result<()> {
        let BufferRange { buffer, offset } = start;
        let ranges =
            cleared_ranges(view, rects).into_iter().map(|it| offset + it.start..offset + it.end);
        let origin = offset + view.offset;
        let is_in_words =
            ranges.clone().all(|range| (range.start | range.end | origin).is_multiple_of(4));
        if let Some(word) = fill_word(pattern).filter(|_| is_in_words) {
            self.order_storage();
            for Range { start, end } in ranges {
                // SAFETY: the range is whole words of the view.
                unsafe {
                    self.fill_buffer(BufferRange { buffer, offset: start }, end - start, word)
                };
            }
        } else if let Some(longest) = ranges.clone().map(|range| range.end - range.start).max() {
            let (source, scratch) = self.pattern_scratch(pattern, longest)?;
            let copies = |range| buffer_pattern_copies(range, origin, scratch.clone());
            let regions: Vec<_> = ranges.flat_map(copies).collect();
            self.order_storage();
            // SAFETY: each region goes from the scratch memory to the view, which never overlaps it.
            unsafe { self.copy_regions(source, buffer, &regions) };
        }
        self.order_storage();
        Ok(())
    }

    /// Like [`clear_buffer_view`](Self::clear_buffer_view), for an image.
    ///
    /// # Safety
    ///
    /// The image is held, is in `layout` and was planned from `desc`, which `view` was checked
    /// against. The family can compute.
    pub unsafe fn clear_image_view(
        &mut self,
        (image, layout): (ImageRef<'_>, vk::ImageLayout),
        desc: &CheckedDesc,
        view: &CheckedTextureView,
        pattern: u128,
        rects: &[Rect],
    ) -> Result<()> {
        let (to, areas) = (Handles::image(image.raw, layout), cleared_boxes(view.extent, rects));
        let texels = areas.clone().map(|area| area.extent()).map(|size| size.width * size.height);
        if view.is_overwritten_by(rects, desc)
            && let Some(value) = exact_clear_value(pattern, image.plan)
        {
            self.order_storage();
            // SAFETY: the image is uncompressed colour, since it has such a value.
            unsafe {
                self.clear_color_image(to, &value, image.plan.subresource_range(&view.range))
            };
        } else if let Some(largest) = texels.max() {
            let bytes = u64::from(largest) * u64::from(view.format.block_bytes());
            let (source, scratch) = self.pattern_scratch(pattern, bytes)?;
            let format = desc.format.plane_format(view.range.first_plane);
            let block = Extent::new(format.block_width(), format.block_height(), 1);
            let copies =
                |area| image_pattern_copies(view, area, image.plan, block, scratch.clone());
            let regions: Vec<_> = areas.flat_map(copies).collect();
            self.order_storage();
            // SAFETY: a family that can compute copies any box, and each region goes from the
            // scratch memory to texels of the view.
            unsafe { self.copy_texels(source.into(), to, &regions) };
        }
        self.order_storage();
        Ok(())
    }

    /// D3D12 asks for UAV barriers around a clear, but its drivers need none and games omit them.
    fn order_storage(&mut self) {
        self.barrier(self.scopes().uav());
    }

    /// Scratch memory that repeats `pattern`, from which the next transfer can clear `bytes`.
    fn pattern_scratch(&mut self, pattern: u128, bytes: u64) -> Result<(vk::Buffer, Range<u64>)> {
        let size = pattern_scratch_size(bytes);
        let scratch = self.scratch(size)?;
        let filler = if let Some(word) = fill_word(pattern) {
            // SAFETY: the scratch memory is aligned, and has that size.
            unsafe { self.fill_buffer(scratch.start, size, word) };
            TRANSFER
        } else {
            let count = (size / size_of::<u128>() as u64) as u32;
            let [x, y, z, w] = [0, 32, 64, 96].map(|shift| (pattern >> shift) as u32);
            // SAFETY: the shader declares that one buffer and writes `count` patterns, which take
            // at most 1024 groups.
            unsafe {
                self.meta_dispatch(&FILL, &[scratch.whole], &[x, y, z, w, count], groups_for(count))
            }?;
            COMPUTE
        };
        self.then(filler, TRANSFER);
        let BufferRange { buffer, offset } = scratch.start;
        Ok((buffer, offset..offset + size))
    }
}
