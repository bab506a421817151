//! Draws and dispatches.

use douze_vk::PreparedCommand;

use super::CommandList;
use super::state::Fetch;
use crate::DrawError;

impl CommandList {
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
            let prepared = state.prepare_draw(recorder, Fetch { is_indexed: false, is_certain })?;
            // SAFETY: `prepare_draw` has bound everything that the pipeline reads.
            unsafe { prepared.draw(vertex_count, instance_count, start_vertex, start_instance) }?;
            Ok(())
        });
    }

    /// Draws `instance_count` instances of `index_count` indices.
    ///
    /// `base_vertex` is added to each index where vertex buffers are read. `SV_VertexID` is the
    /// index without it, and `SV_InstanceID` counts from 0. An index past the end of the index
    /// buffer's view, or with none set, is 0.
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
            let fetch = Fetch { is_indexed: true, is_certain };
            let draw = |prepared: PreparedCommand<'_>, first, count| {
                // SAFETY: as in `draw_instanced`, and both callers have bound those indices.
                unsafe {
                    prepared.draw_indexed(count, instance_count, first, base_vertex, start_instance)
                }
            };
            if !state.input.indices.has(start_index, index_count) {
                return state.draw_past_indices(recorder, fetch, [start_index, index_count], draw);
            }
            Ok(draw(state.prepare_draw(recorder, fetch)?, start_index, index_count)?)
        });
    }

    /// Draws with a [mesh pipeline](crate::MeshPipelineDesc), by running `x` by `y` by `z` groups of
    /// its amplification shader, or of its mesh shader if it has none.
    #[doc(alias = "DispatchMesh")]
    #[inline]
    #[track_caller]
    pub fn dispatch_mesh(&mut self, x: u32, y: u32, z: u32) {
        self.record_with(|recorder, state| {
            let prepared = state.prepare_mesh(recorder, Some([x, y, z]))?;
            // SAFETY: `prepare_mesh` has bound everything that the pipeline reads, and has checked
            // its kind and the counts.
            unsafe { prepared.dispatch_mesh([x, y, z]) };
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
            let prepared = state.prepare_dispatch(recorder)?;
            // SAFETY: `prepare_dispatch` has bound everything that the pipeline reads, and the
            // counts are within the device's limits.
            unsafe { prepared.dispatch([x, y, z]) };
            Ok(())
        });
    }
}
