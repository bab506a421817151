//! Barriers wait here until the next command, and then go out as one Vulkan barrier.
//!
//! All of them share one pair of scopes, the union of theirs. That is what lets A to B and B to C
//! share a call, although Vulkan does not order the barriers within one.

use ash::vk;
use douze_map::{Dependency, Scope};
use douze_types::{ResourceStates, SubresourceRange};

use super::{CommandList, Recorder};
use crate::{Resource, Result};

/// Finding a subresource that changes layout twice takes a scan, so batches stay short.
const MAX_LAYOUT_CHANGES: usize = 64;

/// One `vkCmdPipelineBarrier2` that a list recorded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EmittedBarrier {
    /// Its stages and accesses, which cover all memory.
    pub dependency: Dependency,
    /// The layouts that it changes.
    pub layout_changes: Vec<EmittedLayoutChange>,
}

/// One image barrier of an [`EmittedBarrier`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EmittedLayoutChange {
    /// The image.
    pub image: vk::Image,
    /// The subresources.
    pub range: SubresourceRange,
    /// The layout before.
    pub old: vk::ImageLayout,
    /// The layout after.
    pub new: vk::ImageLayout,
}

/// A set of states that can hold COMMON, which has no bit of its own.
#[derive(Clone, Copy, Default)]
struct StateSet(u64);

impl StateSet {
    const COMMON: u64 = 1 << u32::BITS;

    #[inline]
    fn add(&mut self, states: ResourceStates) {
        self.0 |= if states.is_empty() { Self::COMMON } else { states.bits().into() };
    }

    /// The union of `scope` over its states.
    #[inline]
    fn scope(self, scope: impl Fn(ResourceStates) -> Scope) -> Scope {
        match self.0 {
            0 => Scope::NONE,
            Self::COMMON.. => scope(ResourceStates::COMMON),
            bits => scope(ResourceStates::from_bits_retain(bits as u32)),
        }
    }
}

#[derive(Default)]
pub(super) struct Batch {
    is_pending: bool,
    before: StateSet,
    after: StateSet,
    /// Of the barriers that are not transitions between states.
    dependency: Dependency,
    changes: Vec<EmittedLayoutChange>,
    images: Vec<vk::ImageMemoryBarrier2<'static>>,
    /// Textures that only a transition has named. They count as used at the next command, which
    /// is after any aliasing barrier of the same batch.
    pub transitioned: Vec<Resource>,
    trace: Option<Vec<EmittedBarrier>>,
}

impl Batch {
    /// Forgets the barriers of the last recording.
    pub fn restart(&mut self) {
        self.clear();
        self.transitioned.clear();
        if let Some(trace) = &mut self.trace {
            trace.clear();
        }
    }

    #[inline(always)]
    pub fn add_states(&mut self, before: ResourceStates, after: ResourceStates) {
        self.is_pending = true;
        self.before.add(before);
        self.after.add(after);
    }

    fn clear(&mut self) {
        self.is_pending = false;
        (self.before, self.after, self.dependency) = Default::default();
        self.changes.clear();
        self.images.clear();
    }
}

impl Recorder {
    /// Whether barriers wait for the next command.
    #[inline]
    pub fn has_barriers(&self) -> bool {
        self.batch.is_pending
    }

    /// Orders the uses in `before` against those in `after`, for all memory.
    #[inline]
    pub fn order_states(&mut self, before: ResourceStates, after: ResourceStates) {
        self.flush_clears();
        self.batch.add_states(before, after);
    }

    /// Adds a barrier for all memory, in scopes that the current family has.
    #[inline]
    pub fn order(&mut self, dependency: Dependency) {
        self.flush_clears();
        self.batch.is_pending = true;
        self.batch.dependency.source |= dependency.source;
        self.batch.dependency.destination |= dependency.destination;
    }

    /// Changes the layout of `range`, which is in bounds, within the scopes that are added next.
    /// Add them afterwards, because this may first record the barriers so far.
    pub fn change_layout(
        &mut self,
        resource: &Resource,
        range: SubresourceRange,
        old: vk::ImageLayout,
        new: vk::ImageLayout,
    ) -> Result<()> {
        self.flush_clears();
        self.retain_resource(resource)?;
        let texture = resource.texture()?;
        let image = texture.image.raw();
        let changes = &self.batch.changes;
        if changes.len() == MAX_LAYOUT_CHANGES
            || changes.iter().any(|other| other.image == image && other.range.overlaps(&range))
        {
            // The flushed transition must finish before this one, whatever state lies between.
            self.order(Dependency { source: Scope::NONE, destination: Scope::ALL });
            self.commands();
            self.order(Dependency { source: Scope::ALL.writes(), destination: Scope::NONE });
        }
        self.batch.is_pending = true;
        self.batch.changes.push(EmittedLayoutChange { image, range, old, new });
        self.batch.images.push(texture.full_barrier(&range, old, new));
        Ok(())
    }

    /// Counts the textures that transitions have named as used from here on.
    #[inline(always)]
    pub fn name_transitioned(&mut self) -> Result<()> {
        if self.batch.transitioned.is_empty() { Ok(()) } else { self.retain_transitioned() }
    }

    #[inline(never)]
    fn retain_transitioned(&mut self) -> Result<()> {
        while let Some(resource) = self.batch.transitioned.pop() {
            self.retain_resource(&resource)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn flush_barriers(&mut self) {
        if self.has_barriers() {
            self.emit_barriers();
        }
    }

    fn emit_barriers(&mut self) {
        let (scopes, batch) = (self.scopes(), &self.batch);
        let source = batch.before.scope(|states| scopes.source(states)) | batch.dependency.source;
        let destination =
            batch.after.scope(|states| scopes.destination(states)) | batch.dependency.destination;
        let dependency = Dependency { source, destination };

        let batch = &mut self.batch;
        // A read among the source accesses asks nothing of a driver. Older validation layers need
        // one to link a layout change to the earlier barrier that made the last write visible.
        let source_access = source.access | vk::AccessFlags2::MEMORY_READ;
        for image in &mut batch.images {
            (image.src_stage_mask, image.src_access_mask) = (source.stages, source_access);
            (image.dst_stage_mask, image.dst_access_mask) =
                (destination.stages, destination.access);
        }
        let memory = [dependency.memory_barrier()];
        let info = vk::DependencyInfo::default()
            .memory_barriers(&memory)
            .image_memory_barriers(&batch.images);
        // SAFETY: the buffer is open and outside a render pass; the scopes are of its family; and
        // the images are retained, with no subresource named twice.
        unsafe { self.shared.vk.raw().cmd_pipeline_barrier2(self.buffer, &info) };
        if let Some(trace) = &mut batch.trace {
            trace.push(EmittedBarrier { dependency, layout_changes: batch.changes.clone() });
        }
        batch.clear();
    }
}

impl CommandList {
    /// From now on, keeps the Vulkan barriers of each recording for
    /// [`emitted_barriers`](Self::emitted_barriers).
    pub fn trace_barriers(&mut self) {
        self.recorder.batch.trace.get_or_insert_default();
    }

    /// The Vulkan barriers recorded since the last reset, if they are [traced](Self::trace_barriers).
    pub fn emitted_barriers(&self) -> &[EmittedBarrier] {
        self.recorder.batch.trace.as_deref().unwrap_or_default()
    }
}
