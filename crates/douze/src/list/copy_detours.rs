//! The copies for which Vulkan has no single command.

use ash::vk::{self, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
use douze_map::{
    Dependency, DepthConversion, DepthEncoding, DrawnCopy, ImageBox, Scope, StagedCopy,
};
use douze_types::{Subresource, SubresourceRange};
use douze_vk::{Binding, BufferRange, DrawTarget, InternalDraw, InternalShader};

use super::Recorder;
use super::internal::{COMPUTE, TRANSFER};
use super::texture_copy::Handles;
use crate::{Resource, Result};

macro_rules! shaders {
    ($($name:ident = $file:literal;)+) => {$(
        static $name: InternalShader =
            InternalShader::new($file, include_bytes!(concat!("../../shaders/", $file, ".spv")));
    )+};
}

shaders! {
    CONVERT_DEPTH = "convert_depth";
    DEPTH_TO_COLOUR = "copy_depth_to_colour";
    DEPTH_TO_DEPTH = "copy_depth_to_depth";
    BITS_TO_COLOUR = "copy_bits_to_colour";
    BITS_TO_DEPTH = "copy_bits_to_depth";
    BITS_TO_STENCIL = "copy_bits_to_stencil";
}

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// The threads in a group of `convert_depth.hlsl`.
const GROUP_SIZE: u32 = 64;

impl Recorder {
    /// The source is read, and the destination written, by transfers alone. So the barriers around
    /// the copy need not know of the detour.
    ///
    /// # Safety
    ///
    /// `staged` was planned for these live objects and for the current family.
    pub(super) unsafe fn copy_through_scratch(
        &mut self,
        staged: &StagedCopy,
        from: Handles,
        to: Handles,
    ) -> Result<()> {
        let scratch = self.scratch(staged.scratch_size())?;
        let between = Handles { buffer: scratch.buffer, ..Handles::default() };
        for (index, piece) in staged.pieces(scratch.offset).enumerate() {
            if index > 0 {
                self.then(TRANSFER, TRANSFER);
            }
            // SAFETY: the caller's contract; the scratch memory has the size that the plan needs.
            unsafe { self.transfer(&piece.gather, from, between) };
            match staged.conversion {
                // SAFETY: a plan with depth is for a graphics family, and ours can compute too. A
                // piece is whole texels at the start of the scratch memory, and at most 8 MiB.
                Some(conversion) => unsafe { self.convert_depth(conversion, scratch, piece.size) }?,
                None => self.then(TRANSFER, TRANSFER),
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
    /// Both ranges are retained and hold `size` bytes, which is not 0.
    #[cold]
    pub(super) unsafe fn copy_bytes_through_scratch(
        &mut self,
        to: BufferRange,
        from: BufferRange,
        size: u64,
    ) -> Result<()> {
        let room = size.min(StagedCopy::MAX_PIECE_SIZE);
        let scratch = self.scratch(room)?;
        for done in (0..size).step_by(room as usize) {
            let rest = |range: BufferRange| BufferRange { offset: range.offset + done, ..range };
            let piece = room.min(size - done);
            if done > 0 {
                self.then(TRANSFER, TRANSFER);
            }
            // SAFETY: the caller's contract, and the scratch memory is no resource's.
            unsafe { self.copy_bytes(scratch, rest(from), piece) };
            self.then(TRANSFER, TRANSFER);
            // SAFETY: likewise.
            unsafe { self.copy_bytes(rest(to), scratch, piece) };
        }
        Ok(())
    }

    /// # Safety
    ///
    /// The family can compute. `texels` is aligned for a storage buffer and has `size` bytes,
    /// which is a multiple of 4 from 4 to 8 MiB.
    unsafe fn convert_depth(
        &mut self,
        conversion: DepthConversion,
        texels: BufferRange,
        size: u64,
    ) -> Result<()> {
        let count = (size / 4) as u32;
        let bindings = [Binding::StorageBuffer(texels, size)];
        let (constants, groups) = ([conversion as u32, count], [count.div_ceil(GROUP_SIZE), 1, 1]);
        self.then(TRANSFER, COMPUTE);
        // SAFETY: the shader declares that one buffer, and 8 MiB take 32768 groups, where every
        // device allows 65535.
        unsafe { self.internal_pass().dispatch(&CONVERT_DEPTH, &bindings, &constants, groups) }?;
        self.then(COMPUTE, TRANSFER);
        Ok(())
    }

    /// Orders the next step of an internal detour after the last one.
    pub fn then(&mut self, earlier: Scope, later: Scope) {
        self.order(Dependency { source: earlier.writes(), destination: later });
    }

    /// Barriers for the copy states cover transfers only, so full ones surround the draws.
    ///
    /// # Safety
    ///
    /// `drawn` was planned for these retained images, and the family can draw.
    pub(super) unsafe fn copy_by_drawing(
        &mut self,
        drawn: &DrawnCopy,
        ends: [(&Resource, Handles); 2],
    ) -> Result<()> {
        let [(source, from), (destination, to)] = ends;
        let parts = [
            (source, layers(&drawn.src), from.layout),
            (destination, layers(&drawn.dst), to.layout),
        ];
        // SAFETY: the caller's contract, and both ends are then in GENERAL.
        self.in_general(&parts, |r| unsafe { r.draw_samples(drawn, from.image, to.image) })
    }

    /// Records `call` between full barriers, with each of `parts` moved from its layout to GENERAL.
    /// Only `LayoutPolicy::PerState` has transfer layouts, which no shader can use.
    pub fn in_general(
        &mut self,
        parts: &[(&Resource, SubresourceRange, vk::ImageLayout)],
        call: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let moved = || parts.iter().filter(|&&(.., layout)| layout != GENERAL);
        for &(resource, range, layout) in moved() {
            self.change_layout(resource, range, layout, GENERAL)?;
        }
        self.order(Dependency::FULL);
        call(self)?;
        for &(resource, range, layout) in moved() {
            self.change_layout(resource, range, GENERAL, layout)?;
        }
        self.order(Dependency::FULL);
        Ok(())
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
            (true, Aspect::DEPTH) => &DEPTH_TO_DEPTH,
            (true, _) => &DEPTH_TO_COLOUR,
            (false, Aspect::DEPTH) => &BITS_TO_DEPTH,
            (false, Aspect::STENCIL) => &BITS_TO_STENCIL,
            (false, _) => &BITS_TO_COLOUR,
        };
        let (target_usage, stencil_bits) = match dst.aspect {
            Aspect::COLOR => (Usage::COLOR_ATTACHMENT, 1),
            Aspect::DEPTH => (Usage::DEPTH_STENCIL_ATTACHMENT, 1),
            _ => (Usage::DEPTH_STENCIL_ATTACHMENT, u8::BITS),
        };
        let draw = |sample, bit| InternalDraw {
            constants: [
                sample,
                depth_bits(src),
                depth_bits(dst),
                bit,
                drawn.source_reads_high.into(),
            ],
            stencil_bits: 1 << bit,
        };
        let samples = dst.image.samples;
        let draws = (0..samples.as_raw())
            .flat_map(|sample| (0..stencil_bits).map(move |bit| draw(sample, bit)));
        let area = vk::Extent2D { width: dst.extent.width, height: dst.extent.height }.into();

        for layer in 0..dst.layer_count {
            let read = layer_view(drawn, src, from, layer);
            let written = layer_view(drawn, dst, to, layer);
            // SAFETY: every multisampled image can be sampled, and one that can be copied to or
            // from depth lists the integer format of its size.
            let source = unsafe { self.transient_view(read, Usage::SAMPLED) }?;
            // SAFETY: likewise, and every multisampled texture is a target (DESC-20).
            let view = unsafe { self.transient_view(written, target_usage) }?;
            let target = DrawTarget {
                view,
                layout: GENERAL,
                format: written.format,
                aspect: dst.aspect,
                samples,
                area,
            };
            let bindings = [Binding::SampledImage(source, GENERAL)];
            // SAFETY: the shader reads and writes the types of the two views, and the area is the
            // whole of a layer.
            unsafe { self.internal_pass().draw(shader, &target, &bindings, draws.clone()) }?;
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
fn layer_view(
    drawn: &DrawnCopy,
    end: &ImageBox,
    image: vk::Image,
    layer: u32,
) -> vk::ImageViewCreateInfo<'static> {
    let range = vk::ImageSubresourceRange::default()
        .aspect_mask(end.aspect)
        .level_count(1)
        .base_array_layer(end.first_layer + layer)
        .layer_count(1);
    vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(vk::ImageViewType::TYPE_2D)
        .format(if end.aspect == Aspect::COLOR { drawn.colour_format } else { end.image.format })
        .subresource_range(range)
}

/// The bits of a depth texel, as D3D12 copies it.
fn depth_bits(end: &ImageBox) -> u32 {
    match end.encoding {
        DepthEncoding::Exact if end.image.format == vk::Format::D16_UNORM => 16,
        DepthEncoding::Exact => 32,
        DepthEncoding::Unorm24 | DepthEncoding::Unorm24AsFloat => 24,
    }
}
