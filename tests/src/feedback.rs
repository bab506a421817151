//! A CPU model of sampler feedback, and the steps that its scenarios share.

use std::collections::BTreeSet;

use douze::{
    CheckedDesc, FeedbackKind, NO_MIP_REQUESTED, ResolveRegion, Resource, ResourceDesc,
    ResourceStates, Result,
};

use crate::Gpu;

/// The regions that were sampled, as slice, mip, y and x.
pub type Used = BTreeSet<[u32; 4]>;

/// The slice, mip, y and x of each byte of a decoded texture, in the order of its packed texels.
pub fn places(decoded: &CheckedDesc) -> Vec<[u32; 4]> {
    let mut places = Vec::new();
    for subresource in decoded.all_subresources().iter() {
        let (slice, mip, size) =
            (subresource.slice, subresource.mip, decoded.mip_extent(subresource.mip));
        places.extend(
            (0..size.height).flat_map(|y| (0..size.width).map(move |x| [slice, mip, y, x])),
        );
    }
    places
}

/// What `map` should decode to, in a texture like `decoded` that held zeros.
pub fn expected_bytes(map: &CheckedDesc, decoded: &CheckedDesc, used: &Used) -> Vec<u8> {
    let nearest = |[slice, mip, y, x]: [u32; 4], room: douze::Extent| {
        [slice, mip, y.min(room.height - 1), x.min(room.width - 1)]
    };
    let shown: Used = used.iter().map(|&at| nearest(at, decoded.mip_extent(at[1]))).collect();
    let byte = |place @ [slice, _, y, x]: [u32; 4]| {
        if map.format == FeedbackKind::MipRegionUsed.format() {
            return if shown.contains(&place) { 0xFF } else { 0 };
        }
        let covering = |mip| nearest([slice, mip, y >> mip, x >> mip], map.feedback_regions(mip));
        let finest = (0..map.mip_count()).find(|&mip| used.contains(&covering(mip)));
        finest.map_or(NO_MIP_REQUESTED, |mip| mip as u8)
    };
    places(decoded).into_iter().map(byte).collect()
}

impl Gpu {
    /// Queues a transcode between two resources that rest in the given states.
    pub fn transcode(
        &self,
        destination: (&Resource, ResourceStates),
        source: (&Resource, ResourceStates),
        region: &ResolveRegion,
    ) -> Result<()> {
        let sides =
            [(destination, ResourceStates::RESOLVE_DEST), (source, ResourceStates::RESOLVE_SOURCE)];
        // UPLOAD and READBACK buffers stay as they are.
        let moved = sides.iter().filter(|((resource, _), _)| resource.map().is_err());
        self.submit(|list| {
            moved
                .clone()
                .for_each(|&((resource, rest), state)| list.transition(resource, rest, state));
            list.resolve_subresource_region(destination.0, source.0, region);
            moved.for_each(|&((resource, rest), state)| list.transition(resource, state, rest));
        })
    }

    /// All of a map that rests in UNORDERED_ACCESS, decoded into a new texture like `decoded`.
    pub fn decode(&self, map: &Resource, decoded: &ResourceDesc) -> Result<Vec<u8>> {
        let bytes = self.committed(decoded, ResourceStates::COMMON)?;
        let all = ResolveRegion::DECODE_FEEDBACK;
        self.transcode(
            (&bytes, ResourceStates::COMMON),
            (map, ResourceStates::UNORDERED_ACCESS),
            &all,
        )?;
        self.queue.read_texture(&bytes, ResourceStates::COMMON)
    }
}
