//! Encodes and decodes sampler feedback.
//!
//! The barriers of the resolve states cover transfers. Each run of dispatches lies between a
//! barrier from transfers and one to transfers, so it joins the same chain.

use ash::vk;
use douze_map::{TranscodePass, TranscodePlan};
use douze_types::{CheckedDesc, Span, TranscodeArea, TranscodeDirection};

use super::shaders::{FEEDBACK_DECODE, FEEDBACK_ENCODE};
use super::{CopyRegion, plain_view};
use crate::encoder::meta_pass::Binding;
use crate::encoder::{COMPUTE, TRANSFER};
use crate::{BufferRange, CommandEncoder, ImageRef, Result};

/// A checked transcoding between a feedback map and plain bytes.
pub struct Transcoding<'a> {
    /// Which way it goes.
    pub direction: TranscodeDirection,
    /// The map, which is in GENERAL.
    pub map: ImageRef<'a>,
    /// The map's description.
    pub map_desc: &'a CheckedDesc,
    /// The parts of the map, of which there is at least one.
    pub areas: &'a [TranscodeArea],
    /// For each area, its bytes in the one decoded buffer or image.
    pub decoded: &'a [CopyRegion<'a>],
}

impl CommandEncoder {
    /// Records a transcoding, whose bytes pass through scratch memory.
    ///
    /// # Safety
    ///
    /// The areas were checked against the two held resources, and the family can compute.
    pub unsafe fn transcode(&mut self, job: &Transcoding<'_>) -> Result<()> {
        let plan = TranscodePlan::new(job.areas);
        let scratch = self.scratch(plan.scratch_size)?.start;
        // SAFETY: the caller's contract, and the scratch memory has the size that the plan needs.
        unsafe {
            if job.direction == TranscodeDirection::Decode {
                self.run_transcode_shader(job, &plan.passes, scratch)?;
                job.decoded.iter().for_each(|end| self.order_copy_write(end));
                self.transfer_decoded(job, &plan.passes, scratch);
                Ok(())
            } else {
                self.transfer_decoded(job, &plan.passes, scratch);
                self.run_transcode_shader(job, &plan.passes, scratch)
            }
        }
    }

    /// # Safety
    ///
    /// As for [`transcode`](Self::transcode), and `scratch` holds the bytes of `passes`.
    unsafe fn run_transcode_shader(
        &mut self,
        job: &Transcoding<'_>,
        passes: &[TranscodePass],
        scratch: BufferRange,
    ) -> Result<()> {
        let ImageRef { raw: image, plan } = job.map;
        let (view_type, usage) = (vk::ImageViewType::TYPE_2D_ARRAY, vk::ImageUsageFlags::STORAGE);
        let layers = Span { first: 0, count: plan.array_layers };
        let view = plain_view(view_type, plan.format, usage, plan.aspects, layers);
        // SAFETY: every map is a 2D storage image with one mip (FB-3).
        let view = unsafe { self.transient_view(image, &view) }?;
        let encodes = job.direction == TranscodeDirection::Encode;
        let shader = if encodes { &FEEDBACK_ENCODE } else { &FEEDBACK_DECODE };

        self.then(TRANSFER, COMPUTE);
        for (index, pass) in passes.iter().enumerate() {
            // Every mip is a bit of the same texels.
            if encodes && index > 0 {
                self.then(COMPUTE, COMPUTE);
            }
            // Each pass binds only its own bytes, so that decoding needs no barriers in between.
            let (bytes, size) = (scratch.skip(pass.offset), pass.bytes.next_multiple_of(4).into());
            let bindings = [Binding::StorageImage(view), Binding::StorageBuffer(bytes, size)];
            // SAFETY: the shader declares these bindings, and the plan keeps the bytes and the
            // groups within every device's limits.
            unsafe {
                self.meta_dispatch(shader, &bindings, &pass.constants(job.map_desc), pass.groups())
            }?;
        }
        self.then(COMPUTE, TRANSFER);
        Ok(())
    }

    /// Moves the bytes between the scratch memory and the decoded resource.
    ///
    /// # Safety
    ///
    /// As for [`run_transcode_shader`](Self::run_transcode_shader).
    unsafe fn transfer_decoded(
        &mut self,
        job: &Transcoding<'_>,
        passes: &[TranscodePass],
        scratch: BufferRange,
    ) {
        match job.decoded[0] {
            // Only one slice of one mip has a buffer form, so there is one pass.
            CopyRegion::Buffer { start, size } => {
                let (from, to) = job.direction.arrange(scratch, start);
                // SAFETY: the ranges are held, in bounds, not empty and apart.
                unsafe { self.copy_bytes(to, from, size) };
            }
            image => {
                let regions =
                    Vec::from_iter(passes.iter().map(|pass| pass.texture_region(scratch.offset)));
                let (from, to) = job.direction.arrange(scratch.buffer.into(), image.handles());
                // SAFETY: the image has one-byte texels, and the regions were checked against it and
                // have disjoint scratch bytes.
                unsafe { self.copy_texels(from, to, &regions) };
            }
        }
    }
}
