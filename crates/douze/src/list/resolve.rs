//! Resolves of multisampled textures.

use ash::vk::{self, ImageLayout};
use douze_map::{ComputedResolve, ResolvePlan, plan_resolve};
use douze_types::{
    CheckedResolve, ComponentType, CopyPart, Format, Position, RegionCopy, ResolveMode,
    ResolveRegion, ResourceStates, TexelBox,
};
use douze_vk::{Binding, InternalShader};

use super::texture_copy::Handles;
use super::{COMPUTE, CommandList, Part, Recorder, TRANSFER, TRANSFER_WRITE};
use crate::{Resource, Result};

static FLOATS: InternalShader =
    InternalShader::new("resolve_float", include_bytes!("../../shaders/resolve_float.spv"));
static UINTS: InternalShader =
    InternalShader::new("resolve_uint", include_bytes!("../../shaders/resolve_uint.spv"));
static SINTS: InternalShader =
    InternalShader::new("resolve_sint", include_bytes!("../../shaders/resolve_sint.spv"));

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
        let handles = |resource: &Resource, image, state| Handles {
            image,
            layout: resource.0.layouts.layout(state, resolve.src.plane),
            ..Handles::default()
        };
        let (from, to) = (
            handles(source, read.image.raw(), READ),
            handles(destination, written.image.raw(), WRITTEN),
        );

        if resolve.overwrites {
            self.overwrite(destination, resolve.dst.into())?;
        }
        let (Position { x, y, .. }, size) = (resolve.position, resolve.src_box.extent());
        let texels = TexelBox::new(x..x + size.width, y..y + size.height, 0..1);
        self.order_image_write(to.image, &resolve.dst.into(), Some(&texels), TRANSFER_WRITE);
        match plan {
            ResolvePlan::Direct(region) => {
                let commands = self.commands();
                // SAFETY: the buffer is open and outside a pass, on the graphics family since the
                // list may name these states. Both images are retained and of one colour format
                // that can be drawn to, and the region lies inside both.
                unsafe {
                    self.raw().cmd_resolve_image(
                        commands,
                        from.image,
                        from.layout,
                        to.image,
                        to.layout,
                        &[region],
                    )
                };
                Ok(())
            }
            ResolvePlan::Computed(computed) => {
                // SAFETY: the plan is for these two retained images, the family is as above, and
                // both calls below have the source in GENERAL.
                let run = |r: &mut Self| unsafe { r.resolve_by_shader(&computed, from.image, to) };
                match from.layout {
                    ImageLayout::GENERAL => run(self),
                    layout => self.in_general(&[(source, resolve.src.into(), layout)], run),
                }
            }
        }
    }

    /// The work starts and ends in the transfer stage, so the barriers around it need not know
    /// of the shader.
    ///
    /// # Safety
    ///
    /// `computed` was planned for these retained images, `from` is in GENERAL, and the family can
    /// draw and compute.
    unsafe fn resolve_by_shader(
        &mut self,
        computed: &ComputedResolve,
        from: vk::Image,
        to: Handles,
    ) -> Result<()> {
        let shader = match computed.texel.component_type {
            ComponentType::Uint => &UINTS,
            ComponentType::Sint => &SINTS,
            _ => &FLOATS,
        };
        let samples = computed.source.with_create_info(from, |info| {
            // SAFETY: every multisampled image can be sampled, and the plan is a view of this one.
            unsafe { self.recording.transients.image_view(&self.shared.vk, info) }
        })?;
        let size = computed.scratch_size();
        let scratch = self.scratch(size)?;
        let bindings = [
            Binding::SampledImage(samples, ImageLayout::GENERAL),
            Binding::StorageBuffer(scratch, size),
        ];
        for band in computed.bands(scratch.offset) {
            self.then(TRANSFER, COMPUTE);
            // SAFETY: the shader declares these two bindings, with the view's type of sample. A
            // band lies inside both, and has at most 2048 groups on an axis.
            unsafe {
                self.internal_pass().dispatch(shader, &bindings, &band.constants, band.groups)
            }?;
            self.then(COMPUTE, TRANSFER);
            let commands = self.commands();
            // SAFETY: the buffer is open and outside a pass, and the band lies inside the scratch
            // memory and one aspect of the image.
            unsafe {
                self.raw().cmd_copy_buffer_to_image(
                    commands,
                    scratch.buffer,
                    to.image,
                    to.layout,
                    &[band.scatter],
                )
            };
        }
        Ok(())
    }
}
