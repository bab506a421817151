//! What a closed list leaves for a queue to run.

use ash::vk;
use douze_vk::{QueueKind, SyncPoint, Transients};
use parking_lot::Mutex;

use super::allocator::Generation;
use super::binding::HeapReads;
use super::overwrites::Overwrites;
use super::retained::Retained;
use crate::Resource;
use crate::debug::Entry;

/// One Vulkan command buffer of a list.
pub(crate) struct Segment {
    /// The queue that runs it.
    pub kind: QueueKind,
    pub buffer: vk::CommandBuffer,
    /// The textures that must have left UNDEFINED before it starts, and may not earlier.
    pub first_uses: Vec<Resource>,
}

impl Segment {
    pub const fn new(kind: QueueKind, buffer: vk::CommandBuffer) -> Self {
        Self { kind, buffer, first_uses: Vec::new() }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Status {
    /// Accepted by a queue, but not yet by Vulkan.
    Queued,
    /// Not pending after this point.
    Until(SyncPoint),
}

impl Default for Status {
    fn default() -> Self {
        Self::Until(SyncPoint::START)
    }
}

#[derive(Default)]
pub(crate) struct Recording {
    pub generation: Option<Generation>,
    pub segments: Vec<Segment>,
    /// The transitions out of UNDEFINED, made by earlier lists, that its textures rely on.
    pub after: SyncPoint,
    pub retained: Retained,
    pub transients: Transients,
    /// Every barrier and use, for the debug layer.
    pub log: Vec<Entry>,
    pub reads: HeapReads,
    pub overwrites: Overwrites,
    /// The first command buffer that may write textures through descriptors.
    pub first_writer: Option<vk::CommandBuffer>,
    /// The textures that were still UNDEFINED when an aliasing barrier named them, in order, and
    /// whether it handed the memory to them.
    pub aliased: Vec<(Resource, bool)>,
    pub status: Mutex<Status>,
}

impl Recording {
    /// Empties it, keeping capacity.
    pub fn clear(&mut self) {
        self.generation = None;
        self.segments.clear();

        self.after = SyncPoint::START;
        self.retained.clear();
        self.log.clear();
        self.reads.clear();
        self.overwrites.clear();
        self.first_writer = None;
        self.aliased.clear();
        self.transients = Transients::default();
        *self.status.get_mut() = Status::default();
    }
}
