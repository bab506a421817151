//! Resolves of multisampled textures.

use douze_map::plan_resolve;
use douze_types::{
    CheckedResolve, CopyPart, Format, Position, RegionCopy, ResolveError, ResolveMode,
    ResolveRegion, ResourceStates, TexelBox,
};

use super::{CommandList, Recorder};
use crate::debug::Part;
use crate::{Resource, Result};

const READ: ResourceStates = ResourceStates::RESOLVE_SOURCE;
const WRITTEN: ResourceStates = ResourceStates::RESOLVE_DEST;

impl CommandList {
    /// Averages the samples of a subresource of `source`, in RESOLVE_SOURCE, into one of the same
    /// size of `destination`, in RESOLVE_DEST. Both are seen as `format`, so an sRGB format
    /// averages in linear light.
    #[doc(alias = "ResolveSubresource")]
    #[track_caller]
    pub fn resolve_subresource(
        &mut self,
        destination: &Resource,
        destination_subresource: u32,
        source: &Resource,
        source_subresource: u32,
        format: Format,
    ) {
        let region = ResolveRegion::new(format, ResolveMode::Average)
            .with_subresources(destination_subresource, source_subresource);
        self.record_predicated(|recorder| {
            let shared = &recorder.shared;
            let checked = region.check_whole(shared.viewed(destination), shared.viewed(source));
            recorder.resolve_region(destination, source, region, checked)
        });
    }

    /// Like [`resolve_subresource`](Self::resolve_subresource), with a rectangle and a mode. MIN
    /// and MAX also take integer formats and the stencil plane.
    ///
    /// On a DIRECT list this also transcodes sampler feedback to and from bytes; start from
    /// [`ResolveRegion::DECODE_FEEDBACK`] or [`ResolveRegion::ENCODE_FEEDBACK`].
    #[doc(alias = "ResolveSubresourceRegion")]
    #[track_caller]
    pub fn resolve_subresource_region(
        &mut self,
        destination: &Resource,
        source: &Resource,
        region: &ResolveRegion,
    ) {
        self.record_predicated(|recorder| {
            if let Some(direction) = region.mode.transcodes() {
                return recorder.transcode(direction, destination, source, region);
            }
            let shared = &recorder.shared;
            let checked = region.check(shared.viewed(destination), shared.viewed(source));
            recorder.resolve_region(destination, source, *region, checked)
        });
    }
}

impl Recorder {
    /// Records `region`, which was `checked`, or else the nearest resolve that is valid.
    fn resolve_region(
        &mut self,
        destination: &Resource,
        source: &Resource,
        mut region: ResolveRegion,
        checked: Result<Option<CheckedResolve>, ResolveError>,
    ) -> Result<()> {
        let checked = checked.or_else(|error| {
            let (to, from) = (self.shared.viewed(destination), self.shared.viewed(source));
            region = region.mend(to, from)?;
            region.check(to, from).inspect(|_| self.tolerate(error))
        });
        match checked? {
            None => Ok(()),
            Some(resolve) if region.mode == ResolveMode::Decompress => {
                self.decompress(destination, source, &region, &resolve)
            }
            Some(resolve) => self.resolve(destination, source, &resolve),
        }
    }

    /// Vulkan never shows compressed samples, so what is left to do is the copy.
    fn decompress(
        &mut self,
        destination: &Resource,
        source: &Resource,
        region: &ResolveRegion,
        resolve: &CheckedResolve,
    ) -> Result<()> {
        if (destination, region.dst_subresource) == (source, region.src_subresource) {
            let range = source.desc().subresource_range(region.src_subresource)?;
            return self.access(source, Part::Subresources(range), READ);
        }
        let copy = RegionCopy {
            dst: CopyPart::Subresource(region.dst_subresource),
            position: resolve.position,
            src: CopyPart::Subresource(region.src_subresource),
            src_box: Some(resolve.src_box),
        };
        let checked = copy.check(destination.desc(), source.desc(), false, &self.shared.profile)?;
        checked.map_or(Ok(()), |copy| {
            self.copy_in_states((destination, WRITTEN), (source, READ), &copy, resolve.overwrites)
        })
    }

    fn resolve(
        &mut self,
        destination: &Resource,
        source: &Resource,
        resolve: &CheckedResolve,
    ) -> Result<()> {
        self.access(source, Part::Subresources(resolve.src.into()), READ)?;
        self.access(destination, Part::Subresources(resolve.dst.into()), WRITTEN)?;
        let (read, written) = (source.texture()?, destination.texture()?);
        let plan = plan_resolve(resolve, &written.plan, &read.plan, self.shared.vk.capabilities())?;
        if resolve.overwrites {
            self.overwrite(destination, resolve.dst.into())?;
        }
        let (Position { x, y, .. }, size) = (resolve.position, resolve.src_box.extent());
        let texels = TexelBox::new(x..x + size.width, y..y + size.height, 0..1);
        let from = source.copy_region(READ, resolve.src.into(), resolve.src_box)?;
        let to = destination.copy_region(WRITTEN, resolve.dst.into(), texels)?;
        // SAFETY: the plan is for these two retained images, and a list that may name these states
        // is on the graphics family.
        Ok(unsafe { self.encoder.resolve(&plan, &to, &from) }?)
    }
}
