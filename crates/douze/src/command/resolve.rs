//! Resolves of multisampled textures.

use douze_map::plan_resolve;
use douze_types::{
    CheckedResolve, CopyPart, Format, Position, RegionCopy, ResolveMode, ResolveRegion,
    ResourceStates, TexelBox,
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
            let checked = region.check_whole(shared.viewed(destination), shared.viewed(source))?;
            checked.map_or(Ok(()), |resolve| recorder.resolve(destination, source, &resolve))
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
            match region.check(shared.viewed(destination), shared.viewed(source))? {
                None => Ok(()),
                Some(_) if region.mode == ResolveMode::Decompress => {
                    recorder.decompress(destination, source, region)
                }
                Some(resolve) => recorder.resolve(destination, source, &resolve),
            }
        });
    }
}

impl Recorder {
    /// Vulkan never shows compressed samples, so what is left to do is the copy.
    fn decompress(
        &mut self,
        destination: &Resource,
        source: &Resource,
        region: &ResolveRegion,
    ) -> Result<()> {
        if (destination, region.dst_subresource) == (source, region.src_subresource) {
            let range = source.desc().subresource_range(region.src_subresource)?;
            return self.access(source, Part::Subresources(range), READ);
        }
        let copy = RegionCopy {
            dst: CopyPart::Subresource(region.dst_subresource),
            position: Position::ORIGIN,
            src: CopyPart::Subresource(region.src_subresource),
            src_box: None,
        };
        let checked = copy.check(destination.desc(), source.desc(), false, &self.shared.profile)?;
        checked.map_or(Ok(()), |copy| {
            self.copy_in_states((destination, WRITTEN), (source, READ), &copy, true)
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
