//! What a list may set in place of a pipeline's own state: depth bias, the strip cut, and the
//! positions of samples.

use arrayvec::ArrayVec;
use ash::vk;
use douze_map::{BiasPlan, Capabilities, Features, GraphicsPlan, ShadingRatePlan};
use douze_types::{
    DepthBias, MAX_SAMPLE_POSITIONS, PipelineStateFlags, SamplePosition, StripCutValue,
};
use douze_vk::RasterOverrides;

use super::Changed;
use crate::pipeline::{BindPoint, Graphics};
use crate::{CommandList, DrawError, UsageError};

#[derive(Default)]
pub(super) struct Overrides {
    bias: Option<DepthBias>,
    strip_cut: Option<StripCutValue>,
    /// Empty for the standard ones.
    sample_positions: ArrayVec<SamplePosition, MAX_SAMPLE_POSITIONS>,
}

impl CommandList {
    /// Replaces the depth bias of the current pipeline, until a pipeline is set again. Only one
    /// with [`PipelineStateFlags::DYNAMIC_DEPTH_BIAS`] takes notice.
    #[doc(alias = "RSSetDepthBias")]
    #[track_caller]
    pub fn rs_set_depth_bias(&mut self, constant: f32, clamp: f32, slope_scaled: f32) {
        self.record_with(|recorder, state| {
            recorder.require_list_for(BindPoint::Graphics)?;
            let bias = DepthBias { constant, clamp, slope_scaled };
            if !bias.is_finite() {
                return Err(DrawError::DepthBias { bias }.into());
            }
            if clamp != 0.0 && recorder.shared.vk.capabilities().core.depth_bias_clamp == vk::FALSE
            {
                return Err(UsageError::Unsupported { feature: "depthBiasClamp" }.into());
            }
            state.overrides.bias = Some(bias);
            state.changed |= Changed::PIPELINE;
            Ok(())
        });
    }

    /// Replaces the strip cut of the current pipeline, until a pipeline is set again. Only one
    /// with [`PipelineStateFlags::DYNAMIC_INDEX_BUFFER_STRIP_CUT`] takes notice.
    #[doc(alias = "IASetIndexBufferStripCutValue")]
    #[track_caller]
    pub fn ia_set_index_buffer_strip_cut_value(&mut self, value: StripCutValue) {
        self.record_with(|recorder, state| {
            state.overrides.strip_cut = Some(value);
            state.changed |= Changed::TOPOLOGY;
            Ok(recorder.require_list_for(BindPoint::Graphics)?)
        });
    }

    /// Sets where the samples of every pixel lie, for pipelines with that many samples. An empty
    /// slice brings back the standard positions. Any other needs
    /// [`Profile::programmable_sample_positions`](crate::Profile::programmable_sample_positions).
    #[doc(alias = "SetSamplePositions")]
    #[track_caller]
    pub fn set_sample_positions(&mut self, positions: &[SamplePosition]) {
        self.record_with(|recorder, state| {
            recorder.require_list_for(BindPoint::Graphics)?;
            let count = positions.len();
            if count > 0 && !recorder.shared.has(Features::SAMPLE_LOCATIONS) {
                return Err(UsageError::Unsupported { feature: "VK_EXT_sample_locations" }.into());
            }
            if !matches!(count, 0 | 2 | 4 | 8 | 16) {
                return Err(DrawError::SamplePositionCount { count }.into());
            }
            if let Some(&position) = positions.iter().find(|position| !position.is_valid()) {
                return Err(DrawError::SamplePosition { position }.into());
            }
            state.overrides.sample_positions = positions.iter().copied().collect();
            // Whether there are any is part of a pipeline's variant, as the topology is.
            state.changed |= Changed::TOPOLOGY;
            Ok(())
        });
    }
}

impl Overrides {
    /// Setting a pipeline, even the current one, brings back its own bias and strip cut.
    #[inline]
    pub fn reset_for_pipeline(&mut self, changed: &mut Changed) {
        if self.bias.is_some() || self.strip_cut.is_some() {
            (self.bias, self.strip_cut) = (None, None);
            *changed |= Changed::TOPOLOGY;
        }
    }

    pub fn strip_cut(&self, Graphics { state, .. }: &Graphics) -> StripCutValue {
        let is_dynamic = state.flags.contains(PipelineStateFlags::DYNAMIC_INDEX_BUFFER_STRIP_CUT);
        self.strip_cut.filter(|_| is_dynamic).unwrap_or(state.strip_cut)
    }

    #[inline]
    pub fn has_sample_positions(&self, plan: &GraphicsPlan) -> bool {
        self.sample_positions.len() == plan.samples.as_raw() as usize
    }

    /// The depth bias that the pipeline draws with.
    #[inline]
    pub fn bias(&self, Graphics { plan, state, .. }: &Graphics, device: &Capabilities) -> BiasPlan {
        match self.bias {
            Some(bias) if plan.rasterizer.has_dynamic_bias => {
                BiasPlan::new(bias, state.dsv_format, device)
            }
            _ => plan.rasterizer.bias,
        }
    }

    /// What the encoder must give a pipeline that draws with `bias`, and perhaps at a rate.
    #[inline]
    pub fn for_encoder(
        &self,
        plan: &GraphicsPlan,
        bias: BiasPlan,
        shading_rate: Option<ShadingRatePlan>,
    ) -> Option<RasterOverrides> {
        let bias = plan.rasterizer.has_dynamic_bias.then_some(bias);
        match self.has_sample_positions(plan) {
            true => Some(RasterOverrides {
                bias,
                shading_rate,
                sample_positions: self.sample_positions.clone(),
            }),
            false if bias.is_none() && shading_rate.is_none() => None,
            false => Some(RasterOverrides { bias, shading_rate, ..Default::default() }),
        }
    }
}
