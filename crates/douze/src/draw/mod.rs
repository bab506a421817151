//! Draws and dispatches, and the state that they take.
//!
//! Setting state only takes notes. A draw checks what has changed, announces what it reaches, opens
//! a render pass if none is open, and records the changes. A pass stays open until some other
//! command or a barrier needs the command buffer.

mod error;
mod indirect;
mod input;
mod pipelines;
mod raster;
mod stream_output;
mod targets;

use std::sync::Arc;

use ash::vk;
use douze_types::CommandListType;

pub use error::DrawError;
pub use input::{IndexBufferView, VertexBufferView};
pub(crate) use stream_output::Capture;
pub use stream_output::StreamOutputBufferView;

use crate::binding::{BindPoint, Binder};
use crate::list::Recorder;
use crate::{CommandList, PipelineState, Result, UsageError};
use input::{Fetch, Input};
use pipelines::Pipelines;
use raster::Raster;
use stream_output::StreamOutput;
use targets::Targets;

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
    input: Input,
    raster: Raster,
    stream_output: StreamOutput,
    targets: Targets,
    changed: Changed,
    /// Whether the last draw that the debug layer saw had indices.
    was_indexed: bool,
    /// The variant of the current pipeline that suits the rest of the state.
    variant: vk::Pipeline,
    /// What the command buffer has, by [`BindPoint`].
    bound: [vk::Pipeline; 2],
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
            recorder.end_pass();
            recorder.clear_predicate();
            state.clear();
            Ok(())
        });
    }

    /// Draws `instance_count` instances of `vertex_count` vertices.
    ///
    /// The two starts move where vertex buffers are read. `SV_VertexID` and `SV_InstanceID` count
    /// from 0 whatever they are.
    #[doc(alias = "DrawInstanced")]
    #[inline]
    #[track_caller]
    pub fn draw_instanced(
        &mut self,
        vertex_count: u32,
        instance_count: u32,
        start_vertex: u32,
        start_instance: u32,
    ) {
        self.record_with(|recorder, state| {
            let is_certain = vertex_count > 0 && instance_count > 0;
            let commands = state.prepare_draw(recorder, Fetch { is_indexed: false, is_certain })?;
            // SAFETY: a pass is open, and everything that the pipeline reads is bound, with sizes.
            unsafe {
                recorder.raw().cmd_draw(
                    commands,
                    vertex_count,
                    instance_count,
                    start_vertex,
                    start_instance,
                );
            }
            Ok(())
        });
    }

    /// Draws `instance_count` instances of `index_count` indices.
    ///
    /// `base_vertex` is added to each index where vertex buffers are read. `SV_VertexID` is the
    /// index without it, and `SV_InstanceID` counts from 0.
    #[doc(alias = "DrawIndexedInstanced")]
    #[inline]
    #[track_caller]
    pub fn draw_indexed_instanced(
        &mut self,
        index_count: u32,
        instance_count: u32,
        start_index: u32,
        base_vertex: i32,
        start_instance: u32,
    ) {
        self.record_with(|recorder, state| {
            let is_certain = index_count > 0 && instance_count > 0;
            let commands = state.prepare_draw(recorder, Fetch { is_indexed: true, is_certain })?;
            state.input.check_indices(start_index, index_count)?;
            // SAFETY: as in `draw_instanced`, and the indices are within the index buffer's view.
            unsafe {
                recorder.raw().cmd_draw_indexed(
                    commands,
                    index_count,
                    instance_count,
                    start_index,
                    base_vertex,
                    start_instance,
                );
            }
            Ok(())
        });
    }

    /// Runs `x` by `y` by `z` groups of the compute shader.
    #[doc(alias = "Dispatch")]
    #[inline]
    #[track_caller]
    pub fn dispatch(&mut self, x: u32, y: u32, z: u32) {
        self.record_with(|recorder, state| {
            let limit = recorder.shared.vk.capabilities().limits.max_compute_work_group_count;
            if x > limit[0] || y > limit[1] || z > limit[2] {
                return Err(DrawError::TooManyGroups { groups: [x, y, z], limit }.into());
            }
            let commands = state.prepare_dispatch(recorder)?;
            // SAFETY: no pass is open, everything that the pipeline reads is bound, and the counts
            // are within the device's limits.
            unsafe { recorder.raw().cmd_dispatch(commands, x, y, z) };
            Ok(())
        });
    }
}

impl DrawState {
    /// Lets go of everything, and keeps the collections' room.
    pub fn clear(&mut self) {
        self.binder.clear();
        self.pipelines.clear();
        let (binder, pipelines) =
            (std::mem::take(&mut self.binder), std::mem::take(&mut self.pipelines));
        *self = Self { binder, pipelines, ..Self::default() };
    }

    #[inline]
    fn set_pipeline(&mut self, recorder: &mut Recorder, pipeline: &PipelineState) -> Result<()> {
        let new = &*pipeline.0;
        if self.pipelines.current().is_some_and(|current| std::ptr::eq(current, new)) {
            return Ok(());
        }
        let keeps_bindings = self.pipelines.set(recorder, pipeline)?.is_some_and(|old| {
            Arc::ptr_eq(&old.layout, &new.layout)
                && old.point() == new.point()
                && old.signature == new.signature
        });
        if !keeps_bindings {
            self.binder.invalidate();
        }
        self.changed |= Changed::PIPELINE;
        Ok(())
    }

    /// Does everything for a draw but the draw itself, and gives the command buffer for that.
    /// Announce any other resource that the draw reads before calling this.
    pub fn prepare_draw(
        &mut self,
        recorder: &mut Recorder,
        fetch: Fetch,
    ) -> Result<vk::CommandBuffer> {
        let point = BindPoint::Graphics;
        if !self.changed.is_empty() {
            self.check_changes(recorder)?;
        }
        let (mut pipeline, graphics) = self.pipelines.graphics()?;
        recorder.name_transitioned()?;
        let follows_draw = recorder.is_logged && recorder.follows_draw();
        self.binder.resolve(recorder, pipeline.demand(point))?;
        // Most draws differ from the one before only in their root arguments.
        let continues_pass = self.changed.is_empty()
            && recorder.is_in_pass
            && !(recorder.has_barriers() || recorder.has_lost_state || recorder.is_logged)
            && graphics.state.stream_output.entries.is_empty();
        if continues_pass {
            recorder.begin_draw()?;
        } else {
            self.emit_changes(recorder, fetch, follows_draw)?;
            pipeline = self.pipelines.graphics()?.0;
        }
        if fetch.is_indexed {
            self.input.require_indices()?;
        }
        let commands = recorder.commands_in_pass();
        self.binder.emit(recorder, commands, pipeline.demand(point));
        Ok(commands)
    }

    /// Checks the state that has changed, and finds the pipeline's variant for it.
    #[inline(never)]
    fn check_changes(&mut self, recorder: &Recorder) -> Result<()> {
        if self.changed.intersects(Changed::TARGETS | Changed::TOPOLOGY) {
            self.pipelines.forget_variants();
        }
        let (pipeline, graphics) = self.pipelines.graphics()?;
        let plan = &graphics.plan;
        self.input.check(recorder, plan, self.changed)?;
        self.raster.check(plan)?;
        let may_have_other_strides = !plan.has_dynamic_input
            && self.changed.intersects(Changed::PIPELINE | Changed::VERTICES);
        if let Some(variant) = self.pipelines.variant().filter(|_| !may_have_other_strides) {
            self.variant = variant;
        } else {
            self.targets.check(graphics)?;
            self.variant = pipeline.variant(&self.input.variant(plan, &self.targets.formats))?;
            self.pipelines.remember_variant(self.variant);
        }
        Ok(())
    }

    /// Has a pass open for the next draw, with all of its state but the root arguments.
    #[inline(never)]
    fn emit_changes(
        &mut self,
        recorder: &mut Recorder,
        fetch: Fetch,
        follows_draw: bool,
    ) -> Result<()> {
        let (_, graphics) = self.pipelines.graphics()?;
        if recorder.is_logged {
            // The debug layer has seen whatever the last draw used.
            let changed = if follows_draw { self.changed } else { Changed::all() };
            let is_newly_indexed =
                !std::mem::replace(&mut self.was_indexed, fetch.is_indexed) && fetch.is_indexed;
            if is_newly_indexed
                || changed.intersects(Changed::PIPELINE | Changed::VERTICES | Changed::INDICES)
            {
                self.input.report(recorder, &graphics.plan, fetch)?;
            }
            if changed.intersects(Changed::PIPELINE | Changed::TARGETS) {
                self.targets.report(recorder, graphics)?;
            }
            recorder.log_end_of_draw();
        }
        let streams = Some(&graphics.state.stream_output).filter(|desc| !desc.entries.is_empty());
        let outgrows_pass = self.changed.contains(Changed::VIEWPORTS) && self.targets.is_empty();
        // No pipeline can be bound during a capture. It ends first, so that the next is prepared.
        let rebinds = self.variant != self.bound[BindPoint::Graphics as usize];
        if recorder.capture.is_some() && (rebinds || recorder.has_barriers() || outgrows_pass) {
            recorder.end_pass();
        }
        if let Some(desc) = streams {
            self.stream_output.prepare(recorder, desc)?;
        }
        if !recorder.is_in_pass || recorder.has_barriers() || outgrows_pass {
            self.targets.begin_pass(recorder, self.raster.reach(recorder))?;
        }
        let commands = recorder.commands_in_pass();
        if recorder.has_lost_state {
            forget(
                recorder,
                &mut self.binder,
                &mut self.input,
                &mut self.bound,
                BindPoint::Graphics,
            );
            self.changed = Changed::all();
        }
        if !self.changed.is_empty() {
            let changed = std::mem::replace(&mut self.changed, Changed::empty());
            bind(recorder, commands, &mut self.bound, BindPoint::Graphics, self.variant);
            self.input.emit(recorder, commands, &graphics.plan, changed);
            self.raster.emit(recorder, commands, &graphics.plan, self.targets.area, changed);
        }
        recorder.begin_draw()?;
        if let Some(desc) = streams {
            self.stream_output.begin(recorder, desc);
        }
        Ok(())
    }

    /// Like [`prepare_draw`](Self::prepare_draw), for a dispatch.
    pub fn prepare_dispatch(&mut self, recorder: &mut Recorder) -> Result<vk::CommandBuffer> {
        let point = BindPoint::Compute;
        let pipeline = self.pipelines.compute()?;
        recorder.name_transitioned()?;
        self.binder.resolve(recorder, pipeline.demand(point))?;
        let commands = recorder.commands();
        if recorder.has_lost_state {
            forget(recorder, &mut self.binder, &mut self.input, &mut self.bound, point);
            self.changed = Changed::all();
        }
        bind(recorder, commands, &mut self.bound, point, pipeline.raw.raw());
        recorder.begin_conditional();
        self.binder.emit(recorder, commands, pipeline.demand(point));
        Ok(commands)
    }
}

/// Takes note that the command buffer has none of what was recorded before.
fn forget(
    recorder: &mut Recorder,
    binder: &mut Binder,
    input: &mut Input,
    bound: &mut [vk::Pipeline; 2],
    point: BindPoint,
) {
    recorder.has_lost_state = false;
    binder.emit_all_again(point);
    input.emit_all_again();
    *bound = Default::default();
}

#[inline]
fn bind(
    recorder: &Recorder,
    commands: vk::CommandBuffer,
    bound: &mut [vk::Pipeline; 2],
    point: BindPoint,
    pipeline: vk::Pipeline,
) {
    if std::mem::replace(&mut bound[point as usize], pipeline) != pipeline {
        // SAFETY: the buffer is open on a family that has this bind point, and the list holds the
        // pipeline.
        unsafe { recorder.raw().cmd_bind_pipeline(commands, point.raw(), pipeline) };
    }
}

impl Recorder {
    /// Checks that a list of this type has draws, or dispatches.
    #[inline]
    pub fn require_list_for(&self, point: BindPoint) -> Result<(), UsageError> {
        match (self.list_type, point) {
            (CommandListType::Direct, _) | (CommandListType::Compute, BindPoint::Compute) => Ok(()),
            (found, _) => Err(UsageError::WrongListType { found, needed: CommandListType::Direct }),
        }
    }

    /// Has the next draw of the open pass counted by queries, and skipped by the predicate.
    #[inline(always)]
    fn begin_draw(&mut self) -> Result<()> {
        self.begin_occlusion_span()?;
        self.begin_conditional();
        Ok(())
    }

    /// Ends the render pass of the last draws, if it is still open, and all that must end in it.
    #[inline]
    pub fn end_pass(&mut self) {
        self.end_conditional();
        if std::mem::take(&mut self.is_in_pass) {
            self.end_occlusion_span();
            self.end_capture();
            // SAFETY: the flag is set only while the current buffer has a pass open.
            unsafe { self.raw().cmd_end_rendering(self.commands_in_pass()) };
        }
    }
}
