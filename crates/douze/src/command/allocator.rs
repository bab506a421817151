//! Command allocators: the memory that lists record into.
//!
//! D3D12 forbids resetting an allocator while the GPU runs its lists, and Vulkan would crash on it.
//! Here a reset is always safe. The commands between two resets form a [`Generation`], which knows
//! when its work ends. If that is still to come, the allocator sets its store of commands aside and
//! records into another.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use douze_types::CommandListType;
use douze_vk::{CommandStore, SyncPoint};
use parking_lot::Mutex;

use super::closed::ClosedCommands;
use crate::device::DeviceShared;
use crate::{Device, Result, UsageError};

/// The most stores that wait for reuse. Beyond that they are destroyed when their work is over.
const MAX_RETIRED: usize = 8;

/// Holds the commands of the lists recorded on it, one open list at a time, until it is reset.
///
/// ```
/// # use douze::*;
/// # let device = Device::new()?;
/// # let queue = device.create_command_queue(CommandListType::Direct);
/// let allocator = device.create_command_allocator(CommandListType::Direct);
/// let mut list = device.create_closed_command_list(CommandListType::Direct);
/// for _frame in 0..3 {
///     allocator.reset()?; // Safe even while the last frame is running.
///     list.reset(&allocator)?;
///     list.close()?;
///     queue.execute_command_lists(&[&list])?;
/// }
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "ID3D12CommandAllocator")]
pub struct CommandAllocator(Arc<AllocatorInner>);

pub(crate) struct AllocatorInner {
    shared: Arc<DeviceShared>,
    list_type: CommandListType,
    state: Mutex<State>,
}

struct State {
    /// `None` while an open list has it.
    store: Option<CommandStore>,
    /// What has become of the commands in `store`.
    usage: Arc<Mutex<Usage>>,
    /// Stores that were reset while in use, oldest first, each with the end of its work.
    retired: VecDeque<(SyncPoint, CommandStore)>,
}

#[derive(Default)]
struct Usage {
    is_reset: bool,
    /// The lists that have been closed on it.
    lists: Vec<Weak<ClosedCommands>>,
    /// How many of its lists a queue has accepted and not yet submitted.
    queued: usize,
    /// The end of the work that has been submitted.
    until: SyncPoint,
    /// The store, if the allocator was reset while a list was queued. Nobody can tell when that
    /// list will run, so the store goes with it and the allocator does not wait for it.
    orphan: Option<CommandStore>,
}

/// The commands that were recorded on an allocator between two of its resets.
#[derive(Clone)]
pub(crate) struct Generation {
    allocator: Arc<AllocatorInner>,
    usage: Arc<Mutex<Usage>>,
}

impl Generation {
    /// Has the allocator's next reset [expire](ClosedCommands::expire) a list's commands.
    pub fn adopt(&self, commands: &Arc<ClosedCommands>) {
        self.usage.lock().lists.push(Arc::downgrade(commands));
    }

    /// Whether the allocator has been reset since.
    pub fn is_over(&self) -> bool {
        self.usage.lock().is_reset
    }

    /// Keeps the commands for a queue until [`release`](Self::release), unless they are gone.
    pub fn claim(&self) -> Result<(), UsageError> {
        let mut usage = self.usage.lock();
        if usage.is_reset {
            return Err(UsageError::AllocatorWasReset);
        }
        usage.queued += 1;
        Ok(())
    }

    /// Ends a claim, whose work is over at `end`.
    pub fn release(&self, end: SyncPoint) {
        let mut usage = self.usage.lock();
        usage.queued -= 1;
        usage.until |= end;
        let orphan = if usage.queued == 0 { usage.orphan.take() } else { None };
        drop(usage);
        drop(orphan);
    }
}

/// An allocator's store, lent to an open list.
pub(crate) struct StoreLease {
    pub generation: Generation,
    pub store: CommandStore,
}

impl Drop for StoreLease {
    fn drop(&mut self) {
        self.generation.allocator.state.lock().store = Some(std::mem::take(&mut self.store));
    }
}

impl Device {
    /// Creates an allocator for lists of this type.
    #[doc(alias = "CreateCommandAllocator")]
    pub fn create_command_allocator(&self, list_type: CommandListType) -> CommandAllocator {
        let store = Some(CommandStore::default());
        let state = State { store, usage: Arc::default(), retired: VecDeque::new() };
        let shared = self.shared().clone();
        CommandAllocator(Arc::new(AllocatorInner { shared, list_type, state: Mutex::new(state) }))
    }
}

impl CommandAllocator {
    /// The type of its lists.
    pub fn list_type(&self) -> CommandListType {
        self.0.list_type
    }

    /// Reuses the memory of every list recorded so far, after which none of them can be executed
    /// or keeps anything alive.
    ///
    /// Work that is already queued is unaffected: the allocator then turns to other memory.
    #[doc(alias = "Reset")]
    pub fn reset(&self) -> Result<()> {
        let mut lists = Vec::new();
        let result = self.start_generation(&mut lists);
        lists.iter().filter_map(Weak::upgrade).for_each(|commands| commands.expire());
        result
    }

    /// Hands the lists of the generation that ends to `lists`.
    fn start_generation(&self, lists: &mut Vec<Weak<ClosedCommands>>) -> Result<()> {
        let state = &mut *self.0.state.lock();
        let used = state.store.take().ok_or(UsageError::AllocatorInUse)?;
        let ended = std::mem::take(&mut state.usage);
        let mut usage = ended.lock();
        usage.is_reset = true;
        *lists = std::mem::take(&mut usage.lists);
        match usage.queued {
            0 => state.retired.push_back((usage.until, used)),
            _ => usage.orphan = Some(used),
        }
        drop(usage);
        let is_free = |&(end, _): &(SyncPoint, CommandStore)| self.0.shared.vk.has_reached(end);
        let free = state.retired.iter().position(is_free);
        let mut store = free.and_then(|i| state.retired.remove(i)).unwrap_or_default().1;
        state.retired.truncate(MAX_RETIRED);
        // SAFETY: the store's last work is over, and its generation can be claimed no more.
        let result = unsafe { store.reset() };
        state.store = Some(if result.is_ok() { store } else { CommandStore::default() });
        Ok(result?)
    }

    pub(super) fn lend(
        &self,
        shared: &DeviceShared,
        needed: CommandListType,
    ) -> Result<StoreLease> {
        shared.check_owns(self.0.shared.id(), "allocator")?;
        if self.0.list_type != needed {
            return Err(UsageError::WrongListType { found: self.0.list_type, needed }.into());
        }
        let mut state = self.0.state.lock();
        let store = state.store.take().ok_or(UsageError::AllocatorInUse)?;
        let generation = Generation { allocator: self.0.clone(), usage: state.usage.clone() };
        Ok(StoreLease { generation, store })
    }
}

impl std::fmt::Debug for CommandAllocator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("CommandAllocator").field(&self.list_type()).finish()
    }
}
