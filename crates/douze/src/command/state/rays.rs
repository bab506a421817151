//! The state object that a list has set.
//!
//! Its shaders may have several global root signatures, and to the rest of the list it is one
//! pipeline for each. A dispatch of rays picks the one whose signature is set.

use douze_types::{RaytracingError, StateObjectError, StateObjectType};
use douze_vk::PreparedCommand;

use super::DrawState;
use crate::command::Recorder;
use crate::pipeline::{BindPoint, Pipeline};
use crate::{CommandList, Result, StateObject};

impl CommandList {
    /// Sets the pipeline of later dispatches of rays, after which a draw or a dispatch needs its
    /// pipeline state set again.
    #[doc(alias = "SetPipelineState1")]
    #[track_caller]
    pub fn set_pipeline_state1(&mut self, state_object: &StateObject) {
        self.record_with(|recorder, state| {
            recorder.require_list_for(BindPoint::Compute)?;
            recorder.shared.check_owns(state_object.device_id(), "state object")?;
            if state_object.object_type() == StateObjectType::Collection {
                return Err(StateObjectError::NotAPipeline.into());
            }
            if state.state_object.as_ref() != Some(state_object) {
                state.state_object = Some(state_object.clone());
            }
            Ok(())
        });
    }
}

impl DrawState {
    /// Makes the state object's pipeline for the compute root signature the current one.
    #[inline]
    pub(in crate::command) fn select_rays(&mut self, recorder: &mut Recorder) -> Result<()> {
        let state_object = self.state_object.take().ok_or(RaytracingError::NoStateObject)?;
        let selected = match state_object.pipeline_for(self.binder.compute_signature()) {
            Some(pipeline) => self.set_pipeline(recorder, pipeline),
            None => Err(RaytracingError::NoStateObject.into()),
        };
        self.state_object = Some(state_object);
        selected
    }

    /// The pipeline that has been [selected](Self::select_rays).
    #[inline]
    pub(in crate::command) fn rays(&self) -> Result<&Pipeline, RaytracingError> {
        self.pipelines.rays().map(|(pipeline, _)| pipeline)
    }

    /// Does everything for a dispatch of rays with that pipeline but the dispatch itself.
    #[inline]
    pub(in crate::command) fn prepare_rays<'a>(
        &mut self,
        recorder: &'a mut Recorder,
    ) -> Result<PreparedCommand<'a>> {
        recorder.retain_transitioned()?;
        self.binder.resolve(recorder, self.pipelines.rays()?.0, BindPoint::Compute)?;
        self.emit_rays(recorder)
    }

    /// Prepares the rays that were prepared last, which a meta pass may have disturbed.
    #[inline]
    pub(in crate::command) fn emit_rays<'a>(
        &mut self,
        recorder: &'a mut Recorder,
    ) -> Result<PreparedCommand<'a>> {
        let (pipeline, rays) = self.pipelines.rays()?;
        // SAFETY: it is a ray-tracing pipeline, which was retained when it was selected, on a list
        // that can compute.
        let mut prepared =
            unsafe { recorder.encoder.prepare_rays(pipeline.raw.raw(), rays.stack_size()) };
        self.binder.emit(&mut prepared, pipeline, BindPoint::Compute);
        Ok(prepared)
    }
}
