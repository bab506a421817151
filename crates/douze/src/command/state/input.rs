//! The input assembler: the topology, with the vertex and index buffers.

use douze_map::{Features, GraphicsPlan, PassFormats, Variant};
use douze_types::{PrimitiveTopology, PrimitiveTopologyType, ResourceStates, StripCutValue};

use super::indices::Indices;
use super::vertices::Vertices;
use super::{Changed, HeldBuffer};
use crate::command::Recorder;
use crate::debug::{CommandLog, Coverage, Event, Part, access_of};
use crate::pipeline::BindPoint;
use crate::{CommandList, DrawError, Resource};

/// The size of a view of all of `buffer`, or of its first 4 GiB.
pub(super) fn whole(buffer: &Resource) -> u32 {
    buffer.desc().width.try_into().unwrap_or(u32::MAX)
}

/// What a draw takes from its vertex and index buffers.
#[derive(Clone, Copy)]
pub(crate) struct Fetch {
    pub is_indexed: bool,
    /// False if it may have no vertices.
    pub is_certain: bool,
}

#[derive(Default)]
pub(crate) struct Input {
    topology: PrimitiveTopology,
    pub(super) vertices: Vertices,
    pub indices: Indices,
}

impl CommandList {
    /// Sets how vertices form primitives.
    #[doc(alias = "IASetPrimitiveTopology")]
    #[inline]
    #[track_caller]
    pub fn ia_set_primitive_topology(&mut self, topology: PrimitiveTopology) {
        self.record_with(|recorder, state| {
            if std::mem::replace(&mut state.input.topology, topology) != topology {
                state.changed |= Changed::TOPOLOGY;
            }
            Ok(recorder.require_list_for(BindPoint::Graphics)?)
        });
    }
}

impl Input {
    pub fn clear(&mut self) {
        self.vertices.clear();
        (self.topology, self.indices) = Default::default();
    }

    /// Checks the topology against the pipeline, and hands it to the encoder.
    #[inline]
    pub fn apply_topology(
        &self,
        recorder: &mut Recorder,
        plan: &GraphicsPlan,
    ) -> Result<(), DrawError> {
        let (topology, needed) = (self.topology, plan.topology_type);
        let most_points = recorder.shared.vk.capabilities().limits.max_tessellation_patch_size;
        let is_too_large =
            matches!(topology, PrimitiveTopology::PatchList(n) if u32::from(n) > most_points);
        if topology.topology_type() != needed || is_too_large {
            if !can_draw_anyway(topology.topology_type(), plan, recorder) {
                return Err(DrawError::Topology { topology, needed });
            }
            recorder.tolerate(DrawError::Topology { topology, needed });
        }
        if let Some(taken) = plan.geometry_input.filter(|&taken| taken != topology.as_list()) {
            return Err(DrawError::Adjacency { topology, taken });
        }
        if topology == PrimitiveTopology::TriangleFan
            && !recorder.shared.has(Features::TRIANGLE_FANS)
        {
            return Err(DrawError::NoFans);
        }
        recorder.encoder.set_topology(douze_map::topology(topology));
        Ok(())
    }

    pub fn variant(&self, plan: &GraphicsPlan, cut: StripCutValue, pass: &PassFormats) -> Variant {
        plan.variant(self.topology, cut, pass, |slot| self.vertices.stride(slot))
    }

    /// Logs the buffers that a draw reads.
    pub fn log(
        &self,
        log: &mut CommandLog,
        plan: &GraphicsPlan,
        Fetch { is_indexed, is_certain }: Fetch,
    ) {
        let coverage = if is_certain { Coverage::Somewhere } else { Coverage::Unknown };
        let vertices = plan.vertex_slots.iter().map(|slot| &self.vertices.held[slot.slot as usize]);
        let vertices = vertices.map(|held| (held, ResourceStates::VERTEX_AND_CONSTANT_BUFFER));
        let indices = is_indexed.then_some((&self.indices.held, ResourceStates::INDEX_BUFFER));
        for (held, state) in vertices.chain(indices) {
            if let Some(HeldBuffer { key, bytes, .. }) = *held {
                log.add(|| {
                    Event::Use(key, access_of(Part::Bytes(bytes), state).covering(coverage))
                });
            }
        }
    }
}

/// Whether a variant of `plan` can draw primitives of another type than it was made for, as drivers
/// on Windows do.
#[cold]
fn can_draw_anyway(drawn: PrimitiveTopologyType, plan: &GraphicsPlan, recorder: &Recorder) -> bool {
    match drawn {
        _ if plan.topology_type == PrimitiveTopologyType::Patch => false,
        PrimitiveTopologyType::Line | PrimitiveTopologyType::Triangle => true,
        // Only a pipeline that was made for points writes their size, which this makes optional.
        PrimitiveTopologyType::Point => recorder.shared.has(Features::MAINTENANCE_5),
        _ => false,
    }
}
