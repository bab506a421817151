//! Variable-rate shading.
//!
//! A draw at the default rate uses the same Vulkan pipeline and pass as on a device without the
//! feature. Any other uses a variant that takes its rate from the list. The image is attached only
//! while a combiner reads it, since programs leave it set while they rewrite it.

use ash::vk;
use douze_map::{Features, GraphicsPlan, ImageViewPlan, ShadingRatePlan};
use douze_types::{ResourceStates, ShadingRate, ShadingRateCombiner, VariableShadingRateTier};
use douze_vk::Attachment;

use super::Changed;
use crate::command::Recorder;
use crate::debug::{CommandLog, Part};
use crate::pipeline::BindPoint;
use crate::{CommandList, DrawError, Resource, Result, UsageError};

const STATE: ResourceStates = ResourceStates::SHADING_RATE_SOURCE;

#[derive(Default)]
pub(super) struct ShadingRates {
    /// `None` while every pixel is shaded, whatever the primitives and the image say.
    plan: Option<ShadingRatePlan>,
    /// The image, and its view, which lives as long.
    image: Option<(Resource, Attachment)>,
}

impl CommandList {
    /// Sets how many pixels share one run of the pixel shader. The first combiner joins `rate` with
    /// the primitive's `SV_ShadingRate`, and the second joins the result with the
    /// [image](Self::rs_set_shading_rate_image)'s. A missing source gives 1x1, and with no
    /// combiners `rate` is used as it is.
    ///
    /// Any rate but 1x1 needs a tier in [`Profile::shading_rates`](crate::Profile::shading_rates).
    #[doc(alias = "RSSetShadingRate")]
    #[track_caller]
    pub fn rs_set_shading_rate(
        &mut self,
        rate: ShadingRate,
        combiners: impl Into<Option<[ShadingRateCombiner; 2]>>,
    ) {
        self.record_with(|recorder, state| {
            recorder.require_list_for(BindPoint::Graphics)?;
            let support = &recorder.shared.profile.shading_rates;
            if support.tier == VariableShadingRateTier::NotSupported && rate != ShadingRate::Rate1x1
            {
                return Err(UsageError::Unsupported { feature: "variable-rate shading" }.into());
            }
            let plan = ShadingRatePlan::new(rate, combiners.into().unwrap_or_default(), support);
            let rates = &mut state.shading_rates;
            let (was_coarse, had_image) = (rates.is_coarse(), rates.read_image().is_some());
            rates.plan = Some(plan).filter(|&plan| plan != ShadingRatePlan::FINE);
            state.changed |= Changed::PIPELINE;
            if rates.is_coarse() != was_coarse {
                // That is part of a pipeline's variant, as the topology is.
                state.changed |= Changed::TOPOLOGY;
            }
            if rates.read_image().is_some() != had_image {
                state.changed |= Changed::TARGETS;
            }
            Ok(())
        });
    }

    /// Sets or unsets the image whose texels give the [`ShadingRate`] of each tile of the targets.
    ///
    /// It is an `R8Uint` 2D texture of one mip and one slice that is no render target, and is in
    /// SHADING_RATE_SOURCE at each draw that reads it. It needs tier 2.
    #[doc(alias = "RSSetShadingRateImage")]
    #[track_caller]
    pub fn rs_set_shading_rate_image<'a>(&mut self, image: impl Into<Option<&'a Resource>>) {
        self.record_with(|recorder, state| {
            recorder.require_list_for(BindPoint::Graphics)?;
            let (rates, image) = (&mut state.shading_rates, image.into());
            if rates.image.as_ref().map(|(old, _)| old) != image {
                rates.image = image.map_or(Ok(None), |image| with_view(recorder, image))?;
                if rates.plan.is_some_and(|plan| plan.reads_image()) {
                    state.changed |= Changed::TARGETS;
                }
            }
            Ok(())
        });
    }
}

/// `None` for a resource that cannot hold rates, without which every pixel is still drawn.
fn with_view(recorder: &mut Recorder, image: &Resource) -> Result<Option<(Resource, Attachment)>> {
    if recorder.shared.profile.shading_rates.tier < VariableShadingRateTier::Tier2 {
        return Err(UsageError::Unsupported { feature: "tier 2 of variable-rate shading" }.into());
    }
    recorder.shared.check_owns(image.0.device_id, "resource")?;
    let (plan, layout) = (ImageViewPlan::SHADING_RATES, image.0.layouts.layout(STATE, 0));
    let view = image.kept_image_view(plan, layout)?;
    if view.is_none() {
        recorder.tolerate(DrawError::ShadingRateImage);
    }
    Ok(view.map(|view| (image.clone(), Attachment { view, layout, is_read_only: true })))
}

impl ShadingRates {
    /// Whether a pixel may share its shading with others.
    #[inline]
    pub fn is_coarse(&self) -> bool {
        self.plan.is_some()
    }

    /// The rate of a draw with this pipeline, if its variant takes one.
    #[inline]
    pub fn for_pipeline(&self, pipeline: &GraphicsPlan) -> Option<ShadingRatePlan> {
        self.plan
            .map(|plan| if pipeline.ignores_shading_rate { ShadingRatePlan::FINE } else { plan })
    }

    /// The image, if one is set and a combiner reads it.
    #[inline]
    fn read_image(&self) -> Option<&(Resource, Attachment)> {
        self.image.as_ref().filter(|_| self.plan.is_some_and(|plan| plan.reads_image()))
    }

    /// Retains the image for a pass that covers `area`, if its draws read one.
    #[inline]
    pub fn attachment(
        &self,
        recorder: &mut Recorder,
        area: vk::Extent2D,
    ) -> Result<Option<Attachment>> {
        let Some((image, attachment)) = self.read_image() else { return Ok(None) };
        let (desc, side) = (image.desc(), recorder.shared.profile.shading_rates.tile_size);
        let covers = desc.width >= area.width.div_ceil(side).into()
            && desc.height >= area.height.div_ceil(side);
        // Beyond its edges an image gives 1x1. A device that cannot do that gives 1x1 everywhere.
        if !covers && !recorder.shared.has(Features::ROBUST_SHADING_RATE_IMAGE) {
            return Ok(None);
        }
        recorder.retain_resource(image).map(|()| Some(*attachment))
    }

    /// Logs the image that a draw reads.
    pub fn log(&self, log: &mut CommandLog) {
        if let Some((image, _)) = self.read_image() {
            log.add_use(image, Part::Subresources(image.desc().all_subresources()), STATE);
        }
    }
}
