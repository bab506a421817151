//! Clears of unordered access views, which are transfers: see `douze_map`'s clear plans.

use std::ops::Range;

use ash::vk;
use douze_map::{
    buffer_pattern_copies, cleared_ranges, exact_clear_value, fill_word, image_pattern_copies,
    pattern_scratch_size,
};
use douze_types::{
    CheckedBufferView, CheckedTextureView, CheckedView, Extent, Rect, ResourceStates,
    UavClearValue, cleared_boxes,
};
use douze_vk::{Binding, InternalShader};

use crate::list::{COMPUTE, MAX_REGIONS, Part, Recorder, TRANSFER};
use crate::{CommandList, Resource, Result, UnorderedAccessView};

static FILL: InternalShader = InternalShader::new("fill", include_bytes!("../../shaders/fill.spv"));
/// The threads in a group of `fill.hlsl`.
const GROUP_SIZE: u32 = 64;

const STATE: ResourceStates = ResourceStates::UNORDERED_ACCESS;

impl CommandList {
    /// Sets `rects` of `view`, or all of it if there are none, to the low bits of `values`, with
    /// no conversion. A raw or structured buffer repeats the first value, and a feedback map is
    /// reset. The resource is in UNORDERED_ACCESS.
    ///
    /// The clear is ordered against shaders before and after it, with no UAV barrier.
    #[doc(alias = "ClearUnorderedAccessViewUint")]
    #[track_caller]
    pub fn clear_unordered_access_view_uint(
        &mut self,
        view: &UnorderedAccessView,
        values: [u32; 4],
        rects: &[Rect],
    ) {
        // FB-11
        let is_feedback = view.resource.desc().format.is_feedback();
        let (values, rects) = if is_feedback { ([0; 4], &[][..]) } else { (values, rects) };
        self.record_predicated(|recorder| {
            recorder.clear_unordered(view, UavClearValue::Uint(values), rects)
        });
    }

    /// Like [the uint clear](Self::clear_unordered_access_view_uint), with `values` converted to
    /// the view's format, which is FLOAT, UNORM or SNORM.
    #[doc(alias = "ClearUnorderedAccessViewFloat")]
    #[track_caller]
    pub fn clear_unordered_access_view_float(
        &mut self,
        view: &UnorderedAccessView,
        values: [f32; 4],
        rects: &[Rect],
    ) {
        self.record_predicated(|recorder| {
            recorder.clear_unordered(view, UavClearValue::Float(values), rects)
        });
    }
}

impl Recorder {
    fn clear_unordered(
        &mut self,
        view: &UnorderedAccessView,
        value: UavClearValue,
        rects: &[Rect],
    ) -> Result<()> {
        let checked = view.checked();
        let pattern = value.pattern(&checked)?;
        match &checked {
            CheckedView::Buffer(part) => self.clear_buffer(&view.resource, part, pattern, rects)?,
            CheckedView::Texture(part) => {
                self.clear_texture(&view.resource, part, pattern, rects)?
            }
        }
        self.order_unordered();
        Ok(())
    }

    /// D3D12 asks for UAV barriers around a clear, but its drivers need none and games omit them.
    fn order_unordered(&mut self) {
        self.order(self.scopes().uav());
    }

    fn clear_buffer(
        &mut self,
        buffer: &Resource,
        view: &CheckedBufferView,
        pattern: u128,
        rects: &[Rect],
    ) -> Result<()> {
        self.access(buffer, Part::Bytes([view.offset, view.size]), STATE)?;
        let (raw, start) = (buffer.0.bytes.buffer, buffer.0.bytes.offset);
        let ranges = cleared_ranges(view, rects)
            .into_iter()
            .map(|range| start + range.start..start + range.end);
        let Some(longest) = ranges.clone().map(|range| range.end - range.start).max() else {
            return Ok(());
        };
        let origin = start + view.offset;
        let is_in_words =
            ranges.clone().all(|range| (range.start | range.end | origin).is_multiple_of(4));
        if let Some(word) = fill_word(pattern).filter(|_| is_in_words) {
            self.order_unordered();
            let commands = self.commands();
            for Range { start, end } in ranges {
                // SAFETY: the buffer is open and outside a pass, and the range is whole words of a
                // retained resource.
                unsafe { self.raw().cmd_fill_buffer(commands, raw, start, end - start, word) };
            }
            return Ok(());
        }
        let (source, scratch) = self.pattern_scratch(pattern, longest)?;
        let regions: Vec<_> = ranges
            .flat_map(|range| buffer_pattern_copies(range, origin, scratch.clone()))
            .collect();
        self.order_unordered();
        let commands = self.commands();
        for regions in regions.chunks(MAX_REGIONS) {
            // SAFETY: the buffer is open and outside a pass, and each region goes from the scratch
            // memory to a retained resource, which never overlaps that.
            unsafe { self.raw().cmd_copy_buffer(commands, source, raw, regions) };
        }
        Ok(())
    }

    fn clear_texture(
        &mut self,
        resource: &Resource,
        view: &CheckedTextureView,
        pattern: u128,
        rects: &[Rect],
    ) -> Result<()> {
        self.access(resource, Part::Subresources(view.range), STATE)?;
        let (desc, texture) = (resource.desc(), resource.texture()?);
        let (image, layout) = (texture.image.raw(), resource.0.layouts.layout(STATE, 0));
        if view.is_overwritten_by(rects, desc) {
            self.overwrite(resource, view.range)?;
            if let Some(value) = exact_clear_value(pattern, &texture.plan) {
                let range = texture.plan.subresource_range(&view.range);
                self.order_unordered();
                let commands = self.commands();
                // SAFETY: the buffer is open and outside a pass, on a family that can compute. The
                // image is retained, and uncompressed colour since it has such a value.
                unsafe {
                    self.raw().cmd_clear_color_image(commands, image, layout, &value, &[range])
                };
                return Ok(());
            }
        }
        let areas = cleared_boxes(view.extent, rects);
        let texels = areas.clone().map(|area| area.extent()).map(|size| size.width * size.height);
        let Some(largest) = texels.max() else { return Ok(()) };
        let bytes = u64::from(largest) * u64::from(view.format.block_bytes());
        let (source, scratch) = self.pattern_scratch(pattern, bytes)?;
        let block = Extent::new(desc.format.block_width(), desc.format.block_height(), 1);
        let regions: Vec<_> = areas
            .flat_map(|area| {
                image_pattern_copies(view, area, &texture.plan, block, scratch.clone())
            })
            .collect();
        self.order_unordered();
        let commands = self.commands();
        // SAFETY: the buffer is open and outside a pass, on a family that can compute and so copies
        // any box. Each region goes from the scratch memory to texels of a retained image.
        unsafe { self.raw().cmd_copy_buffer_to_image(commands, source, image, layout, &regions) };
        Ok(())
    }

    /// Scratch memory that repeats `pattern`, from which the next transfer can clear `bytes`.
    fn pattern_scratch(&mut self, pattern: u128, bytes: u64) -> Result<(vk::Buffer, Range<u64>)> {
        let size = pattern_scratch_size(bytes);
        let scratch = self.scratch(size)?;
        let filler = if let Some(word) = fill_word(pattern) {
            let commands = self.commands();
            // SAFETY: the buffer is open and outside a pass, and the scratch memory is aligned.
            unsafe {
                self.raw().cmd_fill_buffer(commands, scratch.buffer, scratch.offset, size, word)
            };
            TRANSFER
        } else {
            let count = (size / size_of::<u128>() as u64) as u32;
            let [x, y, z, w] = [0, 32, 64, 96].map(|shift| (pattern >> shift) as u32);
            let (bindings, groups) =
                ([Binding::StorageBuffer(scratch, size)], [count.div_ceil(GROUP_SIZE), 1, 1]);
            // SAFETY: a list that may name UNORDERED_ACCESS can compute. The shader declares that
            // one buffer and writes `count` patterns, which take at most 1024 groups.
            unsafe {
                self.internal_pass().dispatch(&FILL, &bindings, &[x, y, z, w, count], groups)
            }?;
            COMPUTE
        };
        self.then(filler, TRANSFER);
        Ok((scratch.buffer, scratch.offset..scratch.offset + size))
    }
}
