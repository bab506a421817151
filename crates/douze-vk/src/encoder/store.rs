//! The memory that commands are recorded into, which is reused after a reset.

use std::sync::Arc;

use super::query::QueryPools;
use super::rays::PropertyPools;
use super::{KINDS, UploadArena};
use crate::{CommandPool, Device, QueueKind, Result};

/// Command pools, query pools and upload memory. It holds nothing until a recording needs it.
#[derive(Default)]
pub struct CommandStore {
    /// By [`QueueKind`], since a recording may move to another family.
    pools: [Option<CommandPool>; KINDS.len()],
    pub(super) query_pools: QueryPools,
    pub(super) property_pools: PropertyPools,
    pub(super) uploads: UploadArena,
}

impl CommandStore {
    pub(super) fn pool(
        &mut self,
        device: &Arc<Device>,
        kind: QueueKind,
    ) -> Result<&mut CommandPool> {
        Ok(match &mut self.pools[kind as usize] {
            Some(pool) => pool,
            empty => empty.insert(CommandPool::new(device, kind)?),
        })
    }

    /// Makes all of it free for new recordings.
    ///
    /// # Safety
    ///
    /// No work that was recorded into the store is running, or will run.
    pub unsafe fn reset(&mut self) -> Result<()> {
        self.query_pools.reset();
        self.property_pools.reset();
        // SAFETY: the caller's contract.
        unsafe { self.uploads.reset() };
        // SAFETY: likewise.
        self.pools.iter_mut().flatten().try_for_each(|pool| unsafe { pool.reset() })
    }
}
