//! The pipelines that a list has set. Going back to one counts no reference and repeats no check.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use douze_map::GroupLimits;
use douze_vk::GraphicsPipeline;
use rustc_hash::FxHashMap;

use crate::DrawError;
use crate::command::Recorder;
use crate::pipeline::BindPoint;
use crate::pipeline::{Graphics, Pipeline, RayPipeline};
use crate::{PipelineState, RaytracingError, Result};

#[derive(Default)]
pub(super) struct Pipelines {
    used: Vec<Used>,
    /// Indices into `used`, by address.
    numbers: FxHashMap<usize, usize>,
    current: Option<usize>,
    /// Whether the current one has a mesh shader. Every draw asks.
    is_mesh: bool,
    /// Counts the changes of targets and topology.
    epoch: u64,
}

struct Used {
    pipeline: Arc<Pipeline>,
    /// The variant of its last draw, and the epoch of that draw.
    variant: Option<(GraphicsPipeline, u64)>,
}

impl Pipelines {
    /// Forgets every pipeline, keeping capacity.
    pub fn clear(&mut self) {
        self.used.clear();
        self.numbers.clear();
        (self.current, self.is_mesh) = (None, false);
    }

    #[inline]
    pub fn current(&self) -> Option<&Pipeline> {
        Some(&self.used.get(self.current?)?.pipeline)
    }

    /// Makes `new` the current one.
    #[inline]
    pub fn set(
        &mut self,
        recorder: &mut Recorder,
        PipelineState(new): &PipelineState,
    ) -> Result<()> {
        let number = match self.numbers.entry(Arc::as_ptr(new).addr()) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                recorder.require_list_for(new.point())?;
                recorder.shared.check_owns(new.signature.device_id(), "pipeline state")?;
                recorder.retain(new);
                self.used.push(Used { pipeline: new.clone(), variant: None });
                *entry.insert(self.used.len() - 1)
            }
        };
        self.current = Some(number);
        self.is_mesh = new.graphics.as_ref().is_some_and(|it| it.plan.mesh_groups.is_some());
        Ok(())
    }

    #[inline]
    pub fn compute(&self) -> Result<&Pipeline, DrawError> {
        let pipeline = self.current().filter(|it| it.graphics.is_none() && it.rays.is_none());
        pipeline.ok_or(DrawError::NoPipeline { point: BindPoint::Compute.name() })
    }

    #[inline]
    pub fn graphics(&self) -> Result<(&Pipeline, &Graphics), DrawError> {
        let both = self.current().and_then(|it| Some((it, it.graphics.as_ref()?)));
        both.ok_or(DrawError::NoPipeline { point: BindPoint::Graphics.name() })
    }

    #[inline]
    pub fn is_mesh(&self) -> bool {
        self.is_mesh
    }

    /// The limits of a dispatch, if the current one is a mesh pipeline.
    #[inline]
    pub fn mesh_groups(&self) -> Result<&GroupLimits, DrawError> {
        let limits = self.current().and_then(|it| it.graphics.as_ref()?.plan.mesh_groups.as_ref());
        limits.ok_or(DrawError::NoPipeline { point: "mesh" })
    }

    #[inline]
    pub fn rays(&self) -> Result<(&Pipeline, &RayPipeline), RaytracingError> {
        let both = self.current().and_then(|it| Some((it, it.rays.as_deref()?)));
        both.ok_or(RaytracingError::NoStateObject)
    }

    /// Call when the targets or the topology change.
    pub fn forget_variants(&mut self) {
        self.epoch += 1;
    }

    /// The current pipeline's variant, if it has drawn to these targets with this topology.
    #[inline]
    pub fn variant(&self) -> Option<GraphicsPipeline> {
        let (variant, epoch) = self.used[self.current?].variant?;
        (epoch == self.epoch).then_some(variant)
    }

    pub fn remember_variant(&mut self, variant: GraphicsPipeline) {
        if let Some(current) = self.current {
            self.used[current].variant = Some((variant, self.epoch));
        }
    }
}
