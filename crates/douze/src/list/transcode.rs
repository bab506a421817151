//! Encodes and decodes sampler feedback, behind `resolve_subresource_region`.
//!
//! The barriers of the resolve states cover transfers. Each run of dispatches lies between a
//! barrier from transfers and one to transfers, so it joins the same chain.

use ash::vk;
use douze_map::{TranscodePass, TranscodePlan};
use douze_types::{
    CommandListType, FeedbackError, FeedbackKind, ResolveRegion, ResourceStates, SubresourceRange,
    TexelBox, Transcode, TranscodeArea, TranscodeDirection,
};
use douze_vk::{Binding, BufferRange, InternalShader};

use super::internal::{COMPUTE, TRANSFER};
use super::{Part, Recorder, TRANSFER_WRITE};
use crate::{Resource, Result};

static DECODE: InternalShader =
    InternalShader::new("feedback_decode", include_bytes!("../../shaders/feedback_decode.spv"));
static ENCODE: InternalShader =
    InternalShader::new("feedback_encode", include_bytes!("../../shaders/feedback_encode.spv"));

/// A checked call, and the scratch memory that its bytes pass through.
struct Job<'a> {
    direction: TranscodeDirection,
    map: &'a Resource,
    decoded: &'a Resource,
    passes: &'a [TranscodePass],
    scratch: BufferRange,
}

impl Recorder {
    pub fn transcode(
        &mut self,
        direction: TranscodeDirection,
        destination: &Resource,
        source: &Resource,
        region: &ResolveRegion,
    ) -> Result<()> {
        if self.list_type != CommandListType::Direct {
            return Err(FeedbackError::ListType { list_type: self.list_type }.into());
        }
        let call = Transcode {
            direction,
            destination: destination.desc(),
            source: source.desc(),
            region: *region,
        };
        let areas = call.check()?;
        let (map, decoded) = direction.arrange(source, destination);
        let (map_state, decoded_state) =
            direction.arrange(ResourceStates::RESOLVE_SOURCE, ResourceStates::RESOLVE_DEST);
        for area in &areas {
            self.access(map, part(map, area), map_state)?;
            self.access(decoded, part(decoded, area), decoded_state)?;
        }
        if areas.is_empty() {
            return Ok(());
        }

        let plan = TranscodePlan::new(&areas);
        let scratch = self.scratch(plan.scratch_size)?;
        let job = Job { direction, map, decoded, passes: &plan.passes, scratch };
        let layout = decoded.0.layouts.layout(decoded_state, 0);
        match direction {
            TranscodeDirection::Decode => {
                self.run_transcode_shader(&job)?;
                areas.iter().try_for_each(|area| self.order_decoded_write(decoded, area))?;
                self.transfer_decoded(&job, layout)
            }
            TranscodeDirection::Encode => {
                self.transfer_decoded(&job, layout)?;
                self.run_transcode_shader(&job)
            }
        }
    }

    fn run_transcode_shader(&mut self, job: &Job<'_>) -> Result<()> {
        let texture = job.map.texture()?;
        let info = vk::ImageViewCreateInfo::default()
            .image(texture.image.raw())
            .view_type(vk::ImageViewType::TYPE_2D_ARRAY)
            .format(texture.plan.format)
            .subresource_range(texture.plan.full_range());
        // SAFETY: the map is retained, and every map is a 2D storage image (FB-3).
        let view = unsafe { self.transient_view(info, vk::ImageUsageFlags::STORAGE) }?;
        let encodes = job.direction == TranscodeDirection::Encode;
        let shader = if encodes { &ENCODE } else { &DECODE };

        self.then(TRANSFER, COMPUTE);
        for (index, pass) in job.passes.iter().enumerate() {
            // Every mip is a bit of the same texels.
            if encodes && index > 0 {
                self.then(COMPUTE, COMPUTE);
            }
            let bytes = BufferRange { offset: job.scratch.offset + pass.offset, ..job.scratch };
            let size = pass.bytes.next_multiple_of(4).into();
            let bindings = [Binding::StorageImage(view), Binding::StorageBuffer(bytes, size)];
            let constants = pass.constants(job.map.desc());
            // SAFETY: a DIRECT list can compute, the shader declares these bindings, a map is always
            // in GENERAL, and the plan keeps the bytes and the groups within every device's limits.
            unsafe { self.internal_pass().dispatch(shader, &bindings, &constants, pass.groups()) }?;
        }
        self.then(COMPUTE, TRANSFER);
        Ok(())
    }

    fn order_decoded_write(&mut self, decoded: &Resource, area: &TranscodeArea) -> Result<()> {
        let ([x, y], size) = (area.decoded_origin, area.size);
        match part(decoded, area) {
            Part::Bytes([offset, size]) => {
                self.order_buffer_write(decoded.buffer_range(offset, size)?, size, TRANSFER_WRITE);
            }
            Part::Subresources(range) => {
                let texels = TexelBox::new(x..x + size.width, y..y + size.height, 0..1);
                let image = decoded.texture()?.image.raw();
                self.order_image_write(image, &range, Some(&texels), TRANSFER_WRITE);
            }
        }
        Ok(())
    }

    /// Moves the bytes between the scratch memory and the decoded resource, which is in `layout`.
    fn transfer_decoded(&mut self, job: &Job<'_>, layout: vk::ImageLayout) -> Result<()> {
        let scratch = job.scratch;
        let Ok(texture) = job.decoded.texture() else {
            // Only one slice of one mip has a buffer form, so there is one pass.
            let size = job.passes[0].bytes.into();
            let (from, to) = job.direction.arrange(scratch, job.decoded.buffer_range(0, size)?);
            // SAFETY: the ranges are retained, in bounds, not empty and apart.
            unsafe { self.copy_bytes(to, from, size) };
            return Ok(());
        };
        let regions =
            Vec::from_iter(job.passes.iter().map(|pass| pass.texture_region(scratch.offset)));
        let commands = self.commands();
        let (raw, image, buffer) = (self.raw(), texture.image.raw(), scratch.buffer);
        match job.direction {
            // SAFETY: the command buffer is open, the texture is retained and has one-byte texels,
            // and the regions were checked against it and have disjoint scratch bytes.
            TranscodeDirection::Decode => unsafe {
                raw.cmd_copy_buffer_to_image(commands, buffer, image, layout, &regions);
            },
            // SAFETY: as above.
            TranscodeDirection::Encode => unsafe {
                raw.cmd_copy_image_to_buffer(commands, image, layout, buffer, &regions);
            },
        }
        Ok(())
    }
}

/// What `area` uses of the map or of the decoded resource.
fn part(resource: &Resource, area: &TranscodeArea) -> Part {
    let desc = resource.desc();
    if desc.is_buffer() {
        return Part::Bytes([0, u64::from(area.size.width * area.size.height)]);
    }
    let is_min_mip = FeedbackKind::of(desc.format) == Some(FeedbackKind::MinMip);
    Part::Subresources(SubresourceRange {
        first_mip: area.mip,
        mip_count: if is_min_mip { desc.mip_count() } else { 1 },
        first_slice: area.slices.start,
        slice_count: area.slices.end - area.slices.start,
        first_plane: 0,
        plane_count: 1,
    })
}
