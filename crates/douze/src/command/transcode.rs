//! Encodes and decodes sampler feedback, behind `resolve_subresource_region`.

use douze_types::{
    CommandListType, FeedbackError, FeedbackKind, ResolveRegion, ResourceStates, SubresourceRange,
    TexelBox, Transcode, TranscodeArea, TranscodeDirection,
};
use douze_vk::{CopyRegion, Transcoding};

use super::Recorder;
use crate::debug::Part;
use crate::{Resource, Result};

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

        let regions = areas.iter().map(|area| decoded_region(decoded, decoded_state, area));
        let job = Transcoding {
            direction,
            map: map.texture()?.image_ref(),
            map_desc: map.desc(),
            areas: &areas,
            decoded: &regions.collect::<Result<Vec<_>>>()?,
        };
        // SAFETY: the areas were checked against both retained resources, and the list is DIRECT.
        Ok(unsafe { self.encoder.transcode(&job) }?)
    }
}

fn decoded_region<'a>(
    decoded: &'a Resource,
    state: ResourceStates,
    area: &TranscodeArea,
) -> Result<CopyRegion<'a>> {
    let ([x, y], size) = (area.decoded_origin, area.size);
    match part(decoded, area) {
        Part::Bytes([offset, size]) => {
            Ok(CopyRegion::Buffer { start: decoded.buffer_range(offset, size)?, size })
        }
        Part::Subresources(range) => decoded.copy_region(
            state,
            range,
            TexelBox::new(x..x + size.width, y..y + size.height, 0..1),
        ),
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
