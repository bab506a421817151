//! What a list has set for its draws and dispatches.
//!
//! Most of it can be checked only against a pipeline, so setting it only stores it. A draw checks
//! what has changed since the one before, and hands that to the encoder. A draw that is dropped
//! leaves those changes marked, so the next one looks at them again.

mod held;
mod indices;
mod indirect;
mod input;
mod overrides;
mod pipelines;
mod raster;
mod rays;
mod shading_rate;
mod stream_output;
mod targets;
mod vertices;

use douze_map::Variant;
use douze_vk::{GraphicsPipeline, PreparedCommand};

pub(crate) use held::HeldBuffer;
pub use indices::IndexBufferView;
pub(super) use input::Fetch;
pub use stream_output::StreamOutputBufferView;
pub use vertices::VertexBufferView;

use self::input::Input;
use self::overrides::Overrides;
use self::pipelines::Pipelines;
use self::raster::Raster;
use self::shading_rate::ShadingRates;
use self::stream_output::StreamOutput;
use self::targets::Targets;
use super::binding::Binder;
use super::{CommandList, Recorder};
use crate::pipeline::{BindPoint, Graphics};
use crate::{DrawError, Finding, PipelineState, Result};

bitflags::bitflags! {
    /// What the next draw must look at again.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Changed: u8 {
        const PIPELINE = 1 << 0;
        const TARGETS = 1 << 1;
        const TOPOLOGY = 1 << 2;
        const VERTICES = 1 << 3;
        const INDICES = 1 << 4;
        const VIEWPORTS = 1 << 5;
        const CONSTANTS = 1 << 6;
        const STREAM_OUTPUT = 1 << 7;
    }
}

impl Default for Changed {
    fn default() -> Self {
        Self::all()
    }
}

/// Everything that a list has set for its draws and dispatches.
#[derive(Default)]
pub(crate) struct DrawState {
    pub binder: Binder,
    pipelines: Pipelines,
    state_object: Option<crate::StateObject>,
    pub(super) input: Input,
    raster: Raster,
    overrides: Overrides,
    shading_rates: ShadingRates,
    stream_output: StreamOutput,
    targets: Targets,
    changed: Changed,
    /// Whether the last draw that the debug layer saw had indices.
    was_indexed: bool,
}

impl CommandList {
    /// Sets the pipeline of later draws or dispatches.
    #[doc(alias = "SetPipelineState")]
    #[inline]
    #[track_caller]
    pub fn set_pipeline_state(&mut self, pipeline: &PipelineState) {
        self.record_with(|recorder, state| state.set_pipeline(recorder, pipeline));
    }

    /// Unsets all that draws and dispatches take, as on a new list.
    #[doc(alias = "ClearState")]
    #[track_caller]
    pub fn clear_state(&mut self) {
        self.record_with(|recorder, state| {
            recorder.encoder.end_pass();
            recorder.encoder.clear_predicate();
            state.clear();
            Ok(())
        });
    }
}

impl DrawState {
    /// Unsets everything, keeping capacity.
    pub fn clear(&mut self) {
        self.binder.clear();
        self.pipelines.clear();
        self.state_object = None;
        self.input.clear();
        (self.raster, self.overrides, self.stream_output, self.targets) = Default::default();
        (self.shading_rates, self.changed, self.was_indexed) = Default::default();
    }

    #[inline]
    fn set_pipeline(&mut self, recorder: &mut Recorder, pipeline: &PipelineState) -> Result<()> {
        let new = &*pipeline.0;
        self.overrides.reset_for_pipeline(&mut self.changed);
        if self.pipelines.current().is_some_and(|current| std::ptr::eq(current, new)) {
            return Ok(());
        }
        self.pipelines.set(recorder, pipeline)?;
        self.binder.invalidate();
        self.changed |= Changed::PIPELINE;
        Ok(())
    }

    /// Does everything for a draw but the draw itself. Announce any other resource that the draw
    /// reads before calling this.
    #[inline]
    pub(super) fn prepare_draw<'a>(
        &mut self,
        recorder: &'a mut Recorder,
        fetch: Fetch,
    ) -> Result<PreparedCommand<'a>> {
        if self.pipelines.is_mesh() {
            return Err(DrawError::MeshPipeline.into());
        }
        self.prepare_graphics(recorder, fetch)
    }

    /// The same for a mesh dispatch of `groups`, or of as many as the GPU will read.
    #[inline]
    pub(super) fn prepare_mesh<'a>(
        &mut self,
        recorder: &'a mut Recorder,
        groups: Option<[u32; 3]>,
    ) -> Result<PreparedCommand<'a>> {
        let limits = self.pipelines.mesh_groups()?;
        if let Some(groups) = groups.filter(|&groups| !limits.allows(groups)) {
            let (limit, total) = (limits.groups, limits.total_groups);
            return Err(DrawError::TooManyMeshGroups { groups, limit, total }.into());
        }
        self.prepare_graphics(recorder, Fetch { is_indexed: false, is_certain: false })
    }

    fn prepare_graphics<'a>(
        &mut self,
        recorder: &'a mut Recorder,
        fetch: Fetch,
    ) -> Result<PreparedCommand<'a>> {
        recorder.retain_transitioned()?;
        let (changed, follows_draw) = (self.changed, recorder.log.follows_draw());
        // Most draws differ from the one before only in their root arguments and their mesh.
        if changed.intersects(!(Changed::VERTICES | Changed::INDICES)) {
            self.apply_changes(recorder)?;
        } else if changed.contains(Changed::VERTICES) {
            self.apply_vertices(recorder)?;
        }
        self.changed &= Changed::STREAM_OUTPUT;
        let (pipeline, _) = self.pipelines.graphics()?;
        self.binder.resolve(recorder, pipeline, BindPoint::Graphics)?;
        if fetch.is_indexed {
            self.input.indices.require()?;
        }
        if recorder.log.is_on() {
            // The debug layer has seen whatever the last draw used.
            let mut unseen = if follows_draw { changed } else { Changed::all() };
            if !std::mem::replace(&mut self.was_indexed, fetch.is_indexed) && fetch.is_indexed {
                unseen |= Changed::INDICES;
            }
            self.log_draw(recorder, fetch, unseen)?;
        }
        // SAFETY: each change since the list was opened has been checked against the pipeline and
        // handed to the encoder, and what it names is retained.
        let mut prepared = unsafe { recorder.encoder.prepare_draw() }?;
        self.binder.emit(&mut prepared, pipeline, BindPoint::Graphics);
        Ok(prepared)
    }

    /// Like [`prepare_draw`](Self::prepare_draw), for a dispatch.
    pub(super) fn prepare_dispatch<'a>(
        &mut self,
        recorder: &'a mut Recorder,
    ) -> Result<PreparedCommand<'a>> {
        let pipeline = self.pipelines.compute()?;

        recorder.retain_transitioned()?;
        self.binder.resolve(recorder, pipeline, BindPoint::Compute)?;
        // SAFETY: it is a compute pipeline, and was retained when it was set.
        let mut prepared = unsafe { recorder.encoder.prepare_dispatch(pipeline.raw.raw()) }?;
        self.binder.emit(&mut prepared, pipeline, BindPoint::Compute);
        Ok(prepared)
    }

    /// Checks the state that has changed, and hands it to the encoder.
    #[inline(never)]
    fn apply_changes(&mut self, recorder: &mut Recorder) -> Result<()> {
        let changed = self.changed;
        if changed.intersects(Changed::TARGETS | Changed::TOPOLOGY) {
            self.pipelines.forget_variants();
        }
        let plan = &self.pipelines.graphics()?.1.plan;
        if !self.pipelines.is_mesh() {
            self.input.apply_topology(recorder, plan)?;
        }
        if self.input.vertices.apply(recorder, plan)? {
            self.pipelines.forget_variants();
        }
        let (_, graphics) = self.pipelines.graphics()?;
        let (plan, streams) = (&graphics.plan, &graphics.state.stream_output);
        self.raster.check(plan).unwrap_or_else(|error| recorder.tolerate(error));
        // A pass with no targets is as large as its viewports.
        if changed.contains(Changed::TARGETS)
            || (changed.contains(Changed::VIEWPORTS) && self.targets.is_empty())
        {
            self.targets.apply(recorder, self.raster.reach(recorder), &self.shading_rates)?;
            self.binder.set_target_slices(self.targets.slices);
        }
        let bias = self.overrides.bias(graphics, recorder.shared.vk.capabilities());
        let rate = self.shading_rates.for_pipeline(plan);
        recorder.encoder.set_raster_overrides(self.overrides.for_encoder(plan, bias, rate));
        self.raster.apply(&mut recorder.encoder, plan, bias.shift, &self.targets, changed);
        if changed.contains(Changed::STREAM_OUTPUT) || !streams.entries.is_empty() {
            self.stream_output.apply(recorder, streams)?;
            // Every draw that captures writes its buffers anew, and the one after it must stop.
            self.changed.set(Changed::STREAM_OUTPUT, !streams.entries.is_empty());
        }
        self.apply_variant(recorder)
    }

    #[inline(always)]
    fn apply_vertices(&mut self, recorder: &mut Recorder) -> Result<()> {
        let plan = &self.pipelines.graphics()?.1.plan;
        if self.input.vertices.apply(recorder, plan)? {
            self.pipelines.forget_variants();
        } else if plan.has_dynamic_input {
            return Ok(());
        }
        self.apply_variant(recorder)
    }

    /// Hands the encoder the variant of the pipeline that suits the rest of the state.
    fn apply_variant(&mut self, recorder: &mut Recorder) -> Result<()> {
        let (pipeline, graphics) = self.pipelines.graphics()?;
        let plan = &graphics.plan;
        // Without dynamic input, the strides are part of the variant.
        let has_strides = !plan.has_dynamic_input && !plan.vertex_slots.is_empty();
        if let Some(variant) = self.pipelines.variant().filter(|_| !has_strides) {
            recorder.encoder.set_graphics_pipeline(variant);
            return Ok(());
        }
        let wanted = self.wanted_variant(recorder, graphics);
        let variant = GraphicsPipeline::new(pipeline.variant(&wanted)?, plan, &wanted);
        self.pipelines.remember_variant(variant);
        recorder.encoder.set_graphics_pipeline(variant);
        Ok(())
    }

    fn wanted_variant(&self, recorder: &mut Recorder, graphics: &Graphics) -> Variant {
        let pass = self.targets.formats_for(recorder, graphics);
        let (plan, strip_cut) = (&graphics.plan, self.overrides.strip_cut(graphics));
        Variant {
            has_sample_positions: self.overrides.has_sample_positions(plan)
                && pass.samples == plan.samples,
            has_shading_rate: self.shading_rates.is_coarse(),
            ..self.input.variant(plan, strip_cut, &pass)
        }
    }

    /// Logs the buffers and targets of a draw, as far as they are `unseen`.
    #[inline(never)]
    fn log_draw(&self, recorder: &mut Recorder, fetch: Fetch, unseen: Changed) -> Result<()> {
        let (pipeline, graphics) = self.pipelines.graphics()?;
        if unseen.intersects(Changed::PIPELINE | Changed::VERTICES | Changed::INDICES) {
            let is_certain = fetch.is_certain && !recorder.encoder.is_predicated();
            self.input.log(&mut recorder.log, &graphics.plan, Fetch { is_certain, ..fetch });
        }
        if unseen.intersects(Changed::PIPELINE | Changed::TARGETS) {
            self.targets.log(&mut recorder.log, graphics);
            self.shading_rates.log(&mut recorder.log);
            if let (Some(debug), Some(checks)) = (&recorder.shared.debug, &pipeline.bindings.checks)
                && self.targets.lacks_depth_for(graphics)
            {
                checks.warn(debug, recorder.log.site, 0, Finding::DepthTestWithoutView);
            }
        }
        recorder.log.end_draw();
        Ok(())
    }
}
