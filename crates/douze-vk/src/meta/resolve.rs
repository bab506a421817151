//! Resolves of multisampled images, by a shader where Vulkan's command cannot do them.

use ash::vk::{self, ImageLayout};
use douze_map::{ComputedResolve, ResolvePlan};
use douze_types::ComponentType;

use super::CopyRegion;
use super::shaders::{RESOLVE_FLOAT, RESOLVE_SINT, RESOLVE_UINT};
use crate::encoder::meta_pass::Binding;
use crate::encoder::{COMPUTE, Handles, TRANSFER};
use crate::{CommandEncoder, Result};

impl CommandEncoder {
    /// Records a planned resolve, after any earlier write to what it writes.
    ///
    /// # Safety
    ///
    /// `plan` was made for these held images, and the family can draw and compute.
    pub unsafe fn resolve(
        &mut self,
        plan: &ResolvePlan,
        to: &CopyRegion<'_>,
        from: &CopyRegion<'_>,
    ) -> Result<()> {
        self.order_copy_write(to);
        let (read, written) = (from.handles(), to.handles());
        let computed = match plan {
            ResolvePlan::Computed(computed) => computed,
            &ResolvePlan::Direct(region) => {
                // SAFETY: such a plan is for one colour format that can be drawn to, and its region
                // lies inside both images.
                unsafe { self.resolve_image(read, written, region) };
                return Ok(());
            }
        };
        // SAFETY: the caller's contract, and both calls below have the source in GENERAL.
        let run = |encoder: &mut Self| unsafe {
            encoder.resolve_by_shader(computed, read.image, written)
        };
        match *from {
            CopyRegion::Image { image, layout, range, .. } if layout != ImageLayout::GENERAL => {
                // SAFETY: the caller vouches for the image and its layout.
                unsafe { self.in_general(&[(image.part(range), layout)], run) }
            }
            _ => run(self),
        }
    }

    /// The work starts and ends in the transfer stage, so the barriers around it need not know
    /// of the shader.
    ///
    /// # Safety
    ///
    /// `computed` was planned for these held images, `from` is in GENERAL, and the family can
    /// draw and compute.
    unsafe fn resolve_by_shader(
        &mut self,
        computed: &ComputedResolve,
        from: vk::Image,
        to: Handles,
    ) -> Result<()> {
        let shader = match computed.texel.component_type {
            ComponentType::Uint => &RESOLVE_UINT,
            ComponentType::Sint => &RESOLVE_SINT,
            _ => &RESOLVE_FLOAT,
        };
        // SAFETY: every multisampled image can be sampled, and the plan is a view of this one.
        let samples = unsafe { self.transient_view(from, &computed.source) }?;
        let scratch = self.scratch(computed.scratch_size())?;
        let bindings = [Binding::SampledImage(samples, ImageLayout::GENERAL), scratch.whole];
        for band in computed.bands(scratch.start.offset) {
            self.then(TRANSFER, COMPUTE);
            // SAFETY: the shader declares these two bindings, with the view's type of sample. A
            // band lies inside both, and has at most 2048 groups on an axis.
            unsafe { self.meta_dispatch(shader, &bindings, &band.constants, band.groups) }?;
            self.then(COMPUTE, TRANSFER);
            // SAFETY: the band lies inside the scratch memory and one aspect of the image.
            unsafe { self.copy_texels(scratch.start.buffer.into(), to, &[band.scatter]) };
        }
        Ok(())
    }
}
