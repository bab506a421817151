//! Copies that involve an image, among them those for which Vulkan has no single command.
//!
//! D3D12 copies bits between any two formats of a family, while Vulkan keeps depth and colour apart
//! and lays some texels out differently. `douze-map` picks one of three routes, and this module
//! records it: a single transfer; a transfer through scratch memory, with a compute shader in
//! between if the bits must be converted; or, for multisampled images, a draw. The caller's
//! barriers cover transfers only, so each route adds the barriers for its own extra work.

use ash::vk::{self, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
use douze_map::{
    CopyRoute, DepthEncoding, DrawnCopy, ImageBox, ImageViewPlan, PairConversion, StagedCopy,
    Transfer,
};
use douze_types::{Span, Subresource, SubresourceRange, TexelBox};

use super::plain_view;
use super::shaders::*;
use crate::encoder::meta_pass::{Binding, DrawTarget, MetaDraw, MetaShader, Scratch};
use crate::encoder::{COMPUTE, Handles, TRANSFER, TRANSFER_WRITE};
use crate::{BufferRange, CommandEncoder, ImageRef, Result};

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// What one end of a copy touches.
#[derive(Clone, Copy)]
pub enum CopyRegion<'a> {
    /// Bytes of a buffer, from the first row to the end of the last.
    Buffer {
        /// The first byte.
        start: BufferRange,
        /// The number of bytes.
        size: u64,
    },
    /// Texels of an image.
    Image {
        /// The image.
        image: ImageRef<'a>,
        /// The layout that it is in.
        layout: vk::ImageLayout,
        /// The subresources.
        range: SubresourceRange,
        /// The box in each.
        texels: TexelBox,
    },
}

impl CopyRegion<'_> {
    #[inline]
    pub(super) fn handles(&self) -> Handles {
        match *self {
            Self::Buffer { start, .. } => start.buffer.into(),
            Self::Image { image, layout, .. } => Handles::image(image.raw, layout),
        }
    }
}

impl CommandEncoder {
    /// Records a planned copy, after any earlier write to what it writes.
    ///
    /// # Safety
    ///
    /// `route` was planned for these held ends and for the current family.
    #[inline]
    pub unsafe fn copy(
        &mut self,
        route: &CopyRoute,
        to: &CopyRegion<'_>,
        from: &CopyRegion<'_>,
    ) -> Result<()> {
        self.order_copy_write(to);
        match route {
            &CopyRoute::Direct(Transfer::BufferToImage(region)) => {
                // SAFETY: the plan keeps the region inside both ends, and aligns it for the family.
                unsafe { self.upload_texels(from.handles(), to.handles(), region) };
                Ok(())
            }
            CopyRoute::Direct(transfer) => {
                // SAFETY: a plan keeps its regions inside both ends, and picks only commands whose
                // rules on formats and alignment they meet.
                unsafe { self.transfer(transfer, from.handles(), to.handles()) };
                Ok(())
            }
            // SAFETY: the caller's contract.
            CopyRoute::Staged(staged) => unsafe {
                self.copy_through_scratch(staged, from.handles(), to.handles())
            },
            // SAFETY: likewise.
            CopyRoute::Drawn(drawn) => unsafe { self.copy_by_drawing(drawn, from, to) },
        }
    }

    /// Like [`copy`](Self::copy), within one subresource. No state orders its read against other
    /// copies, so full barriers surround it; and only GENERAL is a layout for both of its ends.
    ///
    /// # Safety
    ///
    /// As for `copy`, and both ends are in the same buffer or subresource.
    pub unsafe fn copy_in_place<'a>(
        &mut self,
        route: &CopyRoute,
        mut to: CopyRegion<'a>,
        mut from: CopyRegion<'a>,
    ) -> Result<()> {
        let mut part = None;
        for end in [&mut to, &mut from] {
            if let CopyRegion::Image { image, layout, range, .. } = end {
                part = Some((image.part(*range), std::mem::replace(layout, GENERAL)));
            }
        }
        // SAFETY: the caller's contract, and the subresource is then in GENERAL.
        unsafe { self.in_general(part.as_slice(), |encoder| encoder.copy(route, &to, &from)) }
    }

    /// Announces that the next command writes `to` by a transfer.
    #[inline]
    pub(super) fn order_copy_write(&mut self, to: &CopyRegion<'_>) {
        match to {
            &CopyRegion::Buffer { start, size } => {
                self.order_buffer_write(start, size, TRANSFER_WRITE)
            }
            CopyRegion::Image { image, range, texels, .. } => {
                self.order_image_write(image.raw, range, Some(texels), TRANSFER_WRITE);
            }
        }
    }

    /// The source is read, and the destination written, by transfers alone. So the barriers around
    /// the copy need not know of the scratch memory.
    ///
    /// # Safety
    ///
    /// `staged` was planned for these live objects and for the current family.
    unsafe fn copy_through_scratch(
        &mut self,
        staged: &StagedCopy,
        from: Handles,
        to: Handles,
    ) -> Result<()> {
        let scratch = self.scratch(staged.scratch_size())?;
        let between = scratch.start.buffer.into();
        for (index, piece) in staged.pieces(scratch.start.offset).enumerate() {
            if index > 0 {
                self.then(TRANSFER, TRANSFER);
            }
            // SAFETY: the caller's contract; the scratch memory has the size that the plan needs.
            unsafe { self.transfer(&piece.gather, from, between) };
            let count = (piece.size / 4) as u32;
            match (staged.conversion, staged.pairs) {
                (Some(depth), _) => {
                    // SAFETY: a plan that converts is for a graphics family, which can compute too.
                    // A piece is whole words at the start of the scratch memory, and at most 8 MiB.
                    unsafe { self.convert(&CONVERT_DEPTH, scratch, &[depth as u32, count], count) }?
                }
                // SAFETY: likewise, and the scratch memory has room for their texels.
                (_, Some(PairConversion { greens, reads_texels })) => unsafe {
                    self.convert(
                        &CONVERT_PAIRS,
                        scratch,
                        &[greens, reads_texels.into(), count],
                        count,
                    )
                }?,
                (None, None) => self.then(TRANSFER, TRANSFER),
            }
            // SAFETY: as for the gather.
            unsafe { self.transfer(&piece.scatter, between, to) };
        }
        Ok(())
    }

    /// Copies between ranges that may be the same memory, which one command may not (00117).
    /// Beyond one piece, an earlier one may overwrite what a later one reads.
    ///
    /// # Safety
    ///
    /// Both ranges are held and have `size` bytes, which is not 0.
    #[cold]
    pub unsafe fn copy_aliased_buffer(
        &mut self,
        to: BufferRange,
        from: BufferRange,
        size: u64,
    ) -> Result<()> {
        self.order_buffer_write(to, size, TRANSFER_WRITE);
        let room = size.min(StagedCopy::MAX_PIECE_SIZE);
        let scratch = self.scratch(room)?.start;
        for done in (0..size).step_by(room as usize) {
            let piece = room.min(size - done);
            if done > 0 {
                self.then(TRANSFER, TRANSFER);
            }
            // SAFETY: the caller's contract, and the scratch memory is no resource's.
            unsafe { self.copy_bytes(scratch, from.skip(done), piece) };
            self.then(TRANSFER, TRANSFER);
            // SAFETY: likewise.
            unsafe { self.copy_bytes(to.skip(done), scratch, piece) };
        }
        Ok(())
    }

    /// # Safety
    ///
    /// The family can compute. With these constants, `shader` converts `count` words, up to 8 MiB
    /// of them, and stays inside `texels`.
    unsafe fn convert(
        &mut self,
        shader: &'static MetaShader,
        texels: Scratch,
        constants: &[u32],
        count: u32,
    ) -> Result<()> {
        self.then(TRANSFER, COMPUTE);
        // SAFETY: the shader declares that one buffer, and 8 MiB take 32768 groups, where every
        // device allows 65535.
        unsafe { self.meta_dispatch(shader, &[texels.whole], constants, groups_for(count)) }?;
        self.then(COMPUTE, TRANSFER);
        Ok(())
    }

    /// Barriers for the copy states cover transfers only, so full ones surround the draws.
    ///
    /// # Safety
    ///
    /// `drawn` was planned for these held images, and the family can draw.
    unsafe fn copy_by_drawing(
        &mut self,
        drawn: &DrawnCopy,
        from: &CopyRegion<'_>,
        to: &CopyRegion<'_>,
    ) -> Result<()> {
        let parts = [(from, &drawn.src), (to, &drawn.dst)].map(|(end, area)| match *end {
            CopyRegion::Image { image, layout, .. } => (image.part(layers(area)), layout),
            CopyRegion::Buffer { .. } => unreachable!("only a copy between images is drawn"),
        });
        let [from, to] = parts.map(|(part, _)| part.image);
        // SAFETY: the caller's contract, and both ends are then in GENERAL.
        unsafe { self.in_general(&parts, |encoder| encoder.draw_samples(drawn, from, to)) }
    }

    /// # Safety
    ///
    /// As for [`copy_by_drawing`](Self::copy_by_drawing), with both ends in GENERAL.
    unsafe fn draw_samples(
        &mut self,
        drawn: &DrawnCopy,
        from: vk::Image,
        to: vk::Image,
    ) -> Result<()> {
        let DrawnCopy { src, dst, .. } = drawn;
        let shader = match (src.aspect == Aspect::DEPTH, dst.aspect) {
            (true, Aspect::DEPTH) => &COPY_DEPTH_TO_DEPTH,
            (true, _) => &COPY_DEPTH_TO_COLOUR,
            (false, Aspect::DEPTH) => &COPY_BITS_TO_DEPTH,
            (false, Aspect::STENCIL) => &COPY_BITS_TO_STENCIL,
            (false, _) => &COPY_BITS_TO_COLOUR,
        };
        let (target_usage, stencil_bits) = match dst.aspect {
            Aspect::COLOR => (Usage::COLOR_ATTACHMENT, 1),
            Aspect::DEPTH => (Usage::DEPTH_STENCIL_ATTACHMENT, 1),
            _ => (Usage::DEPTH_STENCIL_ATTACHMENT, u8::BITS),
        };
        let draw = |sample, bit| MetaDraw {
            constants: [
                sample,
                depth_bits(src),
                depth_bits(dst),
                bit,
                drawn.source_reads_high.into(),
                (src.offset.x - dst.offset.x) as u32,
                (src.offset.y - dst.offset.y) as u32,
            ],
            stencil_bits: 1 << bit,
        };
        let samples = dst.image.samples;
        let draws = (0..samples.as_raw())
            .flat_map(|sample| (0..stencil_bits).map(move |bit| draw(sample, bit)));
        let area = vk::Rect2D {
            offset: vk::Offset2D { x: dst.offset.x, y: dst.offset.y },
            extent: vk::Extent2D { width: dst.extent.width, height: dst.extent.height },
        };

        for layer in 0..dst.layer_count {
            let read = layer_view(drawn, src, layer, Usage::SAMPLED);
            let written = layer_view(drawn, dst, layer, target_usage);
            // SAFETY: every multisampled image can be sampled, and one that can be copied to or
            // from depth lists the integer format of its size.
            let source = unsafe { self.transient_view(from, &read) }?;
            // SAFETY: likewise, and every multisampled texture is a target (DESC-20).
            let view = unsafe { self.transient_view(to, &written) }?;
            let target = DrawTarget {
                view,
                layout: GENERAL,
                format: written.format,
                aspect: dst.aspect,
                samples,
                area,
            };
            let bindings = [Binding::SampledImage(source, GENERAL)];
            // SAFETY: the shader reads and writes the types of the two views, and the area lies
            // inside a layer.
            unsafe { self.meta_draw(shader, &target, &bindings, draws.clone()) }?;
        }
        Ok(())
    }
}

/// The subresources of `end`, which has one mip.
fn layers(end: &ImageBox) -> SubresourceRange {
    let plane = u32::from(end.aspect == Aspect::STENCIL);
    let first = Subresource { mip: 0, slice: end.first_layer, plane };
    SubresourceRange { slice_count: end.layer_count, ..first.into() }
}

/// One layer of `end`, with colour seen as integers.
fn layer_view(drawn: &DrawnCopy, end: &ImageBox, layer: u32, usage: Usage) -> ImageViewPlan {
    let format = if end.aspect == Aspect::COLOR { drawn.colour_format } else { end.image.format };
    let layers = Span { first: end.first_layer + layer, count: 1 };
    plain_view(vk::ImageViewType::TYPE_2D, format, usage, end.aspect, layers)
}

/// The bits of a depth texel, as D3D12 copies it.
fn depth_bits(end: &ImageBox) -> u32 {
    match end.encoding {
        DepthEncoding::Exact if end.image.format == vk::Format::D16_UNORM => 16,
        DepthEncoding::Exact => 32,
        DepthEncoding::Unorm24 | DepthEncoding::Unorm24AsFloat => 24,
    }
}
