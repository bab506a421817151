//! Pools under a lock, and which of them each thread uses.
//!
//! A thread starts in the arena that it first frees to, or else in the first, so a program without
//! contention has only one. A thread that keeps finding its arena locked moves to the next in turn.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use ash::vk;
use parking_lot::{Mutex, MutexGuard};

use super::allocation::Range;
use super::block::{Block, BlockSource, MIN_BLOCK_SIZE};
use super::initialize::Waiting;
use super::pool::{Pool, RangeId};
use super::{Contents, DEDICATED_SIZE, Request};
use crate::{Device, Result};

pub(super) const ARENAS: usize = 16;
const CONTENTS: usize = 4;
/// A wait adds this to a thread's contention, and each allocation takes away one.
const WAIT: u32 = 64;
/// So a thread moves only if it waits for more than one lock in 64, time after time. A wait that
/// sleeps costs both threads more than a hundred allocations.
const PATIENCE: u32 = 32 * WAIT;

/// A thread's choice of arena. It is a single thread-local, since in a shared library each access
/// to one is a function call.
struct ArenaChoice {
    preferred: Cell<Option<usize>>,
    contention: Cell<u32>,
}

thread_local! {
    static CHOICE: ArenaChoice = const { ArenaChoice { preferred: Cell::new(None), contention: Cell::new(0) } };
}

/// Aligned so that no two arenas share a cache line.
#[repr(align(128))]
pub(super) struct Arena {
    pub device: Arc<Device>,
    index: usize,
    /// False if nothing has waited for a batch since the last, which a submission can then skip.
    pub has_waiting: AtomicBool,
    pub state: Mutex<State>,
}

/// A block, and where its ranges return to.
pub(super) struct PooledBlock {
    pub block: Block,
    pub arena: Arc<Arena>,
    pub pool: usize,
}

pub(super) struct State {
    /// By memory type, then by contents.
    pools: Vec<Pool>,
    pub pending: Waiting,
    /// The bytes of live allocations.
    pub used: u64,
    /// Whether the allocator is gone. Blocks hold their arena, so then none may be kept spare.
    is_closed: bool,
}

impl Arena {
    #[inline]
    pub fn lock_to_free(&self) -> MutexGuard<'_, State> {
        CHOICE.with(|choice| choice.preferred.update(|index| index.or(Some(self.index))));
        self.state.lock()
    }

    /// The next batch, to add to. `state` is this arena's.
    #[inline]
    pub fn waiting<'a>(&self, state: &'a mut State) -> &'a mut Waiting {
        self.has_waiting.store(true, Ordering::Relaxed);
        &mut state.pending
    }

    pub fn trim(&self) {
        let spares: Vec<_> = self.state.lock().pools.iter_mut().filter_map(Pool::trim).collect();
        drop(spares);
    }
}

pub(super) struct Arenas {
    all: [Arc<Arena>; ARENAS],
    /// How often a thread has moved.
    moves: AtomicUsize,
}

impl Arenas {
    pub fn new(device: &Arc<Device>) -> Self {
        let capabilities = device.capabilities();
        let granularity = capabilities.limits.buffer_image_granularity.next_power_of_two();
        // 256 bytes satisfy every offset limit of Vulkan's, and 64 KiB is D3D12's heap alignment.
        let units: [u64; CONTENTS] =
            [256, granularity.max(1 << 10), granularity.max(64 << 10), granularity.max(64 << 10)];
        let all = std::array::from_fn(|index| {
            let pools =
                capabilities.memory.types.iter().flat_map(|_| units.map(Pool::new)).collect();
            let state = State { pools, pending: Waiting::default(), used: 0, is_closed: false };
            Arc::new(Arena {
                device: device.clone(),
                index,
                has_waiting: AtomicBool::new(false),
                state: Mutex::new(state),
            })
        });
        Self { all, moves: AtomicUsize::new(0) }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Arena>> {
        self.all.iter()
    }

    /// Locks this thread's arena.
    #[inline]
    fn lock(&self) -> (&Arc<Arena>, MutexGuard<'_, State>) {
        let preferred = CHOICE.with(
            #[inline]
            |choice| {
                choice.contention.update(|contention| contention.saturating_sub(1));
                choice.preferred.get()
            },
        );
        let arena = &self.all[preferred.unwrap_or(0) % ARENAS];
        let Some(state) = arena.state.try_lock() else { return self.wait_or_move(arena) };
        (arena, state)
    }

    #[cold]
    fn wait_or_move<'a>(
        &'a self,
        mut arena: &'a Arc<Arena>,
    ) -> (&'a Arc<Arena>, MutexGuard<'a, State>) {
        CHOICE.with(|ArenaChoice { preferred, contention }| {
            contention.update(|contention| contention + WAIT);
            if contention.get() >= PATIENCE {
                arena = &self.all[(self.moves.fetch_add(1, Ordering::Relaxed) + 1) % ARENAS];
                preferred.set(Some(arena.index));
                contention.set(0);
            }
        });
        (arena, arena.state.lock())
    }

    /// Allocates from the blocks that this thread's arena has.
    #[inline]
    pub fn carve(&self, memory_type: u32, request: &Request) -> Option<Range> {
        self.lock().1.carve(memory_type, request)
    }

    /// Allocates from the blocks of any arena.
    pub fn carve_anywhere(&self, memory_type: u32, request: &Request) -> Option<Range> {
        self.iter().find_map(|arena| arena.state.lock().carve(memory_type, request))
    }

    /// Hands out all of `block`.
    pub fn whole_block(&self, block: Block, request: &Request) -> Option<Range> {
        let ((arena, mut state), pool) = (self.lock(), pool_index(block.memory_type, request));
        let pooled = Arc::into_raw(Arc::new(PooledBlock { block, arena: arena.clone(), pool }));
        NonNull::new(pooled.cast_mut())
            .map(|pooled| Range::new(&mut state, pooled, 0, None, request))
    }

    /// Allocates from a new block, trying ever smaller ones.
    pub fn add_block(
        &self,
        source: &Arc<BlockSource>,
        memory_type: u32,
        request: &Request,
    ) -> Result<Option<Range>> {
        let (wants_buffer, pool) =
            (request.contents != Contents::Image, pool_index(memory_type, request));
        let (arena, mut state) = self.lock();
        let pooled = |block| Arc::new(PooledBlock { block, arena: arena.clone(), pool });
        if is_dedicated(request) {
            drop(state);
            let size = if wants_buffer { request.size.next_multiple_of(4) } else { request.size };
            let block = source.allocate(memory_type, size, wants_buffer, request.dedicated_to)?;
            return Ok(block.and_then(|block| self.whole_block(block, request)));
        }
        // Another thread may have made room meanwhile. A block that is added and never carved from
        // would never be freed.
        if let Some(range) = state.carve(memory_type, request) {
            return Ok(Some(range));
        }
        for size in state.pools[pool].block_sizes(request.size, request.alignment) {
            if let Some(block) =
                source.allocate(memory_type, size, wants_buffer, vk::Image::null())?
            {
                state.pools[pool].add(pooled(block), request.size, request.alignment);
                return Ok(state.carve(memory_type, request));
            }
        }
        Ok(None)
    }
}

impl Drop for Arenas {
    fn drop(&mut self) {
        for arena in self.iter() {
            arena.state.lock().is_closed = true;
            arena.trim();
        }
    }
}

/// Small images share blocks whatever the driver prefers, since allocations are few.
#[inline]
fn is_dedicated(request: &Request) -> bool {
    let prefers =
        request.dedicated_to != vk::Image::null() || request.contents == Contents::DedicatedHeap;
    (prefers && request.size >= MIN_BLOCK_SIZE) || request.size >= DEDICATED_SIZE
}

#[inline]
fn pool_index(memory_type: u32, request: &Request) -> usize {
    memory_type as usize * CONTENTS + request.contents as usize
}

impl State {
    #[inline]
    fn carve(&mut self, memory_type: u32, request: &Request) -> Option<Range> {
        if is_dedicated(request) {
            return None;
        }
        let pool = &mut self.pools[pool_index(memory_type, request)];
        let (pooled, offset, id) = pool.carve(request.size, request.alignment)?;
        Some(Range::new(self, pooled, offset, Some(id), request))
    }

    /// Frees a range. Returns a block that is no longer wanted, to drop outside the lock.
    #[inline]
    pub fn free(&mut self, pool: usize, id: RangeId) -> Option<Arc<PooledBlock>> {
        let pool = &mut self.pools[pool];
        pool.free(id).or_else(|| if self.is_closed { pool.trim() } else { None })
    }
}
