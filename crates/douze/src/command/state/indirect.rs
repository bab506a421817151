//! What indirect commands that set state of their own need of the list's state.

use douze_shader::RootStorage;
use douze_types::{CommandSignature, IndirectArgumentType};
use douze_vk::{GraphicsPipeline, PreparedCommand};

use super::{Changed, DrawState, VertexBufferView};
use crate::Result;
use crate::command::Recorder;
use crate::pipeline::{BindPoint, Pipeline};

impl DrawState {
    /// The pipeline that is set, if it is for `point`.
    pub(in crate::command) fn pipeline(&self, point: BindPoint) -> Result<&Pipeline> {
        Ok(match point {
            BindPoint::Graphics => self.pipelines.graphics()?.0,
            BindPoint::Compute => self.pipelines.compute()?,
        })
    }

    /// Makes null each view that `signature` sets. Says whether the index buffer is among them.
    pub(in crate::command) fn unset_views(
        &mut self,
        recorder: &mut Recorder,
        signature: &CommandSignature,
    ) -> Result<bool> {
        let mut sets_indices = false;
        for view in signature.bindings().iter().filter(|binding| !binding.is_root()) {
            if view.argument_type == IndirectArgumentType::IndexBufferView {
                self.input.indices.set(recorder, None)?;
                sets_indices = true;
            } else {
                self.input.vertices.set(recorder, view.index as usize, &VertexBufferView::NULL)?;
            }
            self.changed |= Changed::VERTICES | Changed::INDICES;
        }
        Ok(sets_indices)
    }

    /// Whether the draw that was prepared last has a vertex buffer that Vulkan would not take as it
    /// was set. Its strides may then be compiled in, where no command can change them.
    pub(in crate::command) fn has_corrected_vertices(&self) -> bool {
        self.input.vertices.is_corrected()
    }

    /// Prepares the draw or dispatch that was prepared last, which a meta pass may have disturbed.
    /// With a `storage`, its shaders find the root words there, by an address that the caller pushes.
    pub(in crate::command) fn prepare_again<'a>(
        &mut self,
        recorder: &'a mut Recorder,
        point: BindPoint,
        storage: Option<RootStorage>,
    ) -> Result<PreparedCommand<'a>> {
        let (mut prepared, pipeline) = match point {
            BindPoint::Compute => {
                let pipeline = self.pipelines.compute()?;
                let raw =
                    storage.map_or(Ok(pipeline.raw.raw()), |it| pipeline.by_address(None, it))?;
                // SAFETY: it is a compute pipeline, which lives as long as the retained one.
                (unsafe { recorder.encoder.prepare_dispatch(raw) }?, pipeline)
            }
            BindPoint::Graphics => {
                let (pipeline, graphics) = self.pipelines.graphics()?;
                if let Some(storage) = storage {
                    let variant = self.wanted_variant(recorder, graphics);
                    let raw = pipeline.by_address(Some(variant.clone()), storage)?;
                    let by_address = GraphicsPipeline::new(raw, &graphics.plan, &variant);
                    recorder.encoder.set_graphics_pipeline(by_address);
                    self.changed |= Changed::PIPELINE;
                }
                // SAFETY: the state has passed the checks of a draw, and the variant takes the same.
                (unsafe { recorder.encoder.prepare_draw() }?, pipeline)
            }
        };
        self.binder.emit(&mut prepared, pipeline, point);
        Ok(prepared)
    }
}
