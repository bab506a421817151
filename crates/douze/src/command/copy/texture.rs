//! Copies that involve a texture, and copies of whole resources.

use ash::vk;
use douze_map::{Backing, CopyRoute, plan_copy};
use douze_types::{
    CheckedCopy, CopyEnd, CopyError, CopyPart, PlacedFootprint, Position, RegionCopy,
    ResourceStates, SubresourceRange, TexelBox, TextureEnd,
};
use douze_vk::CopyRegion;

use crate::command::Recorder;
use crate::debug::Coverage;
use crate::debug::Part;
use crate::{CommandList, Resource, Result};

/// One end of [`CommandList::copy_texture_region`].
#[doc(alias = "D3D12_TEXTURE_COPY_LOCATION")]
#[derive(Debug, Clone, Copy)]
pub struct CopyLocation<'a> {
    /// The texture or buffer.
    pub resource: &'a Resource,
    /// Where in it the texels are.
    pub part: CopyPart,
}

impl<'a> CopyLocation<'a> {
    /// The subresource `index` of a texture.
    #[inline]
    pub const fn subresource(texture: &'a Resource, index: u32) -> Self {
        Self { resource: texture, part: CopyPart::Subresource(index) }
    }

    /// Texels that lie in a buffer as `footprint` says.
    #[inline]
    pub const fn footprint(buffer: &'a Resource, footprint: PlacedFootprint) -> Self {
        Self { resource: buffer, part: CopyPart::Footprint(footprint) }
    }
}

impl CommandList {
    /// Copies `source_box` of `source`, or all of it, to `position` in `destination`. The source is
    /// in COPY_SOURCE and the destination in COPY_DEST.
    ///
    /// Bits move unchanged. The formats are of one typeless family, or a compressed format and the
    /// integer format of its block size. A subresource in COMMON may be both ends, if the two boxes
    /// are apart.
    /// Copies that write the same texels take effect in order, with no barrier between them.
    #[doc(alias = "CopyTextureRegion")]
    #[track_caller]
    pub fn copy_texture_region(
        &mut self,
        destination: CopyLocation<'_>,
        position: Position,
        source: CopyLocation<'_>,
        source_box: Option<TexelBox>,
    ) {
        let region =
            RegionCopy { dst: destination.part, position, src: source.part, src_box: source_box };
        let (destination, source) = (destination.resource, source.resource);
        self.record_predicated(|recorder| {
            let (to, from, profile) = (destination.desc(), source.desc(), &recorder.shared.profile);
            let copy =
                region.check(to, from, destination == source, profile).unwrap_or_else(|error| {
                    recorder.tolerate(error);
                    region.clamp(to, from, &recorder.shared.profile)
                });
            copy.map_or(Ok(()), |copy| recorder.copy_region(destination, source, &copy))
        });
    }

    /// Copies all of `source`, in COPY_SOURCE, to `destination`, in COPY_DEST. The two have the
    /// same dimension, size and samples, and formats as for
    /// [`copy_texture_region`](Self::copy_texture_region).
    #[doc(alias = "CopyResource")]
    #[track_caller]
    pub fn copy_resource(&mut self, destination: &Resource, source: &Resource) {
        self.record_predicated(|recorder| {
            let desc = destination.desc();
            let mut copies = match desc.check_copy_from(source.desc(), destination == source) {
                Ok(copies) => copies,
                Err(error) => return recorder.copy_what_is_common(destination, source, error),
            };
            if desc.is_buffer() {
                return recorder.copy_buffer((destination, 0), (source, 0), desc.width);
            }
            // The copy of one plane may already write the other.
            let all = Part::Subresources(desc.all_subresources());
            recorder.save_for_undo(destination, all, ResourceStates::COPY_DEST)?;
            copies.try_for_each(|copy| {
                recorder.copy(destination, source, &copy, copy.fills_destination())
            })
        });
    }
}

impl Recorder {
    #[inline]
    fn copy_region(
        &mut self,
        destination: &Resource,
        source: &Resource,
        copy: &CheckedCopy,
    ) -> Result<()> {
        match (copy.dst, copy.src) {
            // A buffer is one row, which a staged copy would need scratch memory for all at once.
            (CopyEnd::Buffer(to), CopyEnd::Buffer(from))
                if copy.is_packed(&to) && copy.is_packed(&from) =>
            {
                self.copy_buffer(
                    (destination, to.offset),
                    (source, from.offset),
                    copy.packed_size(),
                )
            }
            _ if destination == source && copy.stays_in_subresource() => {
                self.copy_in_one_subresource(source, copy)
            }
            _ => self.copy(destination, source, copy, copy.fills_destination()),
        }
    }

    /// A subresource has one state at a time, so both ends go by that of the write.
    #[cold]
    fn copy_in_one_subresource(&mut self, resource: &Resource, copy: &CheckedCopy) -> Result<()> {
        let (image, capabilities) = (backing(resource), self.shared.vk.capabilities());
        let may_overlap = copy.overlaps_itself() || resource.may_share_tiles(resource);
        let plan = plan_copy(copy, image, image, may_overlap, capabilities, self.encoder.family());
        if let (CopyRoute::Drawn(_), CopyEnd::Texture(end)) = (plan.route, copy.src) {
            // No draw can sample its own target.
            return Err(CopyError::SameSubresource { index: end.subresource.slice }.into());
        }
        if plan.needs_graphics_family {
            self.require_family(vk::QueueFlags::GRAPHICS)?;
        }
        let from = self.copy_end(resource, copy, &copy.src, ResourceStates::COPY_DEST)?;
        let to = self.copy_end(resource, copy, &copy.dst, ResourceStates::COPY_DEST)?;
        // SAFETY: the plan is for these ends and this family, and the resource is retained.
        Ok(unsafe { self.encoder.copy_in_place(&plan.route, to, from) }?)
    }

    /// Copies the bytes, or the parts of subresources, that two resources of different sizes both have.
    #[cold]
    fn copy_what_is_common(
        &mut self,
        destination: &Resource,
        source: &Resource,
        error: CopyError,
    ) -> Result<()> {
        let (to, from) = (destination.desc(), source.desc());
        if destination == source || to.dimension != from.dimension {
            return Err(error.into());
        }
        self.tolerate(error);
        if to.is_buffer() {
            return self.copy_buffer((destination, 0), (source, 0), to.width.min(from.width));
        }
        let (mips, slices) = (to.mip_count(), to.array_size());
        for index in 0..to.subresource_count() {
            let (mip, slice, plane) = (index % mips, index / mips % slices, index / mips / slices);
            if mip >= from.mip_count() || slice >= from.array_size() {
                continue;
            }
            let counterpart = mip + (slice + plane * from.array_size()) * from.mip_count();
            let (dst, src) = (CopyPart::Subresource(index), CopyPart::Subresource(counterpart));
            let region = RegionCopy { dst, position: Position::ORIGIN, src, src_box: None };
            if let Some(copy) = region.clamp(to, from, &self.shared.profile) {
                self.copy_region(destination, source, &copy)?;
            }
        }
        Ok(())
    }

    /// Records `copy`, which was checked against the two resources. `initializes` says that it
    /// writes all of its subresources, or is the first of several that do.
    #[inline]
    pub fn copy(
        &mut self,
        destination: &Resource,
        source: &Resource,
        copy: &CheckedCopy,
        initializes: bool,
    ) -> Result<()> {
        let (written, read) = (ResourceStates::COPY_DEST, ResourceStates::COPY_SOURCE);
        self.copy_in_states((destination, written), (source, read), copy, initializes)
    }

    /// Like [`copy`](Self::copy), in any two states whose stages include transfers.
    #[inline]
    pub fn copy_in_states(
        &mut self,
        (destination, written): (&Resource, ResourceStates),
        (source, read): (&Resource, ResourceStates),
        copy: &CheckedCopy,
        initializes: bool,
    ) -> Result<()> {
        let capabilities = self.shared.vk.capabilities();
        let (from, to) = (backing(source), backing(destination));
        let may_overlap = source.may_share_tiles(destination);
        let plan = plan_copy(copy, from, to, may_overlap, capabilities, self.encoder.family());
        if plan.needs_graphics_family {
            self.require_family(vk::QueueFlags::GRAPHICS)?;
        }
        let from = self.copy_end(source, copy, &copy.src, read)?;
        let to = self.copy_end(destination, copy, &copy.dst, written)?;
        if let (true, CopyRegion::Image { range, .. }) = (initializes, to) {
            self.overwrite(destination, range)?;
            // A copy that may be undone puts the old texels back.
            if copy.fills_destination() && !self.undo.is_active() {
                self.recording.overwrites.note_subresource(destination, &range);
            }
        }
        // SAFETY: the plan is for these ends and this family, and both are retained.
        Ok(unsafe { self.encoder.copy(&plan.route, &to, &from) }?)
    }

    /// Announces one end of a copy, and describes it for the encoder.
    #[inline]
    fn copy_end<'a>(
        &mut self,
        resource: &'a Resource,
        copy: &CheckedCopy,
        end: &CopyEnd,
        states: ResourceStates,
    ) -> Result<CopyRegion<'a>> {
        match end {
            CopyEnd::Texture(end) => {
                let (range, texels) = (subresources(copy, end), texels(copy, end));
                self.access(resource, Part::Subresources(range), states)?;
                self.log.set_coverage(|| Coverage::Texels(texels));
                resource.copy_region(states, range, texels)
            }
            CopyEnd::Buffer(end) => {
                let span = copy.span(end);
                let size = span.end - span.start;
                self.access(resource, Part::Bytes([span.start, size]), states)?;
                if size != copy.packed_size() {
                    // The gaps between the rows may belong to other work.
                    self.log.set_coverage(|| Coverage::Start(copy.row_size()));
                }
                Ok(CopyRegion::Buffer { start: resource.buffer_range(span.start, size)?, size })
            }
        }
    }
}

impl Resource {
    /// `texels` of `range`, which is of one plane, in a texture that is in `states`.
    #[inline]
    pub(in crate::command) fn copy_region(
        &self,
        states: ResourceStates,
        range: SubresourceRange,
        texels: TexelBox,
    ) -> Result<CopyRegion<'_>> {
        let layout = self.0.layouts.layout(states, range.first_plane);
        Ok(CopyRegion::Image { image: self.texture()?.image_ref(), layout, range, texels })
    }
}

#[inline]
fn backing(resource: &Resource) -> Backing {
    match &resource.0.texture {
        Some(texture) => Backing::from(&texture.plan),
        None => Backing::Buffer { offset: resource.0.bytes.offset },
    }
}

#[inline]
fn subresources(copy: &CheckedCopy, end: &TextureEnd) -> SubresourceRange {
    SubresourceRange { slice_count: copy.array_slices, ..end.subresource.into() }
}

/// The texels that `copy` covers at `end`, in whole blocks.
#[inline]
fn texels(copy: &CheckedCopy, end: &TextureEnd) -> TexelBox {
    let axis = |first: u32, count: u32, block: u32| first * block..(first + count) * block;
    let [block_width, block_height] = end.block_size();
    TexelBox::new(
        axis(end.first_block.x, copy.blocks.width, block_width),
        axis(end.first_block.y, copy.blocks.height, block_height),
        axis(end.first_block.z, copy.blocks.depth, 1),
    )
}
