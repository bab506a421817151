//! What a queue does besides signalling and waiting. The scheduler decides only when.

use std::any::Any;

use douze_vk::{QueueKind, SyncPoint};

use crate::debug::Registration;
use crate::{Error, Result};

/// The state of a queue that work needs in order to submit itself.
pub(crate) struct QueueCursor {
    pub kind: QueueKind,
    /// The point that its next operation must wait for.
    pub position: SyncPoint,
    pub debug: Option<std::sync::Arc<Registration>>,
    /// Work that gathers neighbouring operations, and is submitted before the first that does not
    /// [join](Work::joins) it.
    pub batch: Option<Box<dyn Work>>,
    /// The first failure that came too late for its own call to return, until another call has.
    pub failure: Option<Error>,
}

/// Command lists, a present, or a change of tile mappings. It owns all that it can reach, and is
/// never dropped under the scheduler's lock.
pub(crate) trait Work: Any + Send {
    /// Gives the work to Vulkan, and moves the queue's position past it. The scheduler is locked.
    /// After a failure it may be called again.
    fn submit(&mut self, queue: &mut QueueCursor) -> Result<()>;

    /// Whether a failed submission has given Vulkan some of it, which cannot be taken back.
    fn has_started(&self) -> bool {
        false
    }

    /// Whether it can be added to `batch`, so that the batch need not be submitted first.
    fn joins(&self, _batch: &dyn Work) -> bool {
        false
    }

    /// Called when it has to wait, before the call that queued it returns.
    fn park(&mut self) {}

    /// Called with the scheduler unlocked, once it has been submitted or never will be.
    fn finish(self: Box<Self>) {}
}
