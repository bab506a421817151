//! Pools under a lock, and the allocations that return to them.

use std::cell::Cell;
use std::sync::Arc;

use ash::vk;
use parking_lot::{Mutex, MutexGuard};
use slotmap::{DefaultKey, DenseSlotMap, Key};

use super::block::{Block, BlockSource, BufferRange, MIN_BLOCK_SIZE};
use super::initialize::{ImageStart, Pending};
use super::pool::{Pool, RangeId};
use super::{Contents, DEDICATED_SIZE, Request};
use crate::{Context, Device, Owned, Result};

pub(super) const ARENAS: usize = 8;
const CONTENTS: usize = 3;

thread_local! {
    /// Every thread starts in the first arena, so a program without contention uses only that.
    static PREFERRED: Cell<usize> = const { Cell::new(0) };
}

/// Aligned so that neither two arenas nor their reference counts share a cache line.
#[repr(align(128))]
pub(super) struct Arena {
    device: Arc<Device>,
    pub state: Mutex<State>,
}

pub(super) struct State {
    /// By memory type, then by contents.
    pools: Vec<Pool>,
    pub pending: DenseSlotMap<DefaultKey, Pending>,
    /// The bytes of live allocations.
    pub used: u64,
}

impl Arena {
    pub fn trim(&self) {
        let spares: Vec<_> = self.state.lock().pools.iter_mut().filter_map(Pool::trim).collect();
        drop(spares);
    }
}

pub(super) struct Arenas([Arc<Arena>; ARENAS]);

impl Arenas {
    pub fn new(device: &Arc<Device>) -> Self {
        let capabilities = device.capabilities();
        let granularity = capabilities.limits.buffer_image_granularity.next_power_of_two();
        // 256 bytes satisfy every offset limit of Vulkan's, and 64 KiB is D3D12's heap alignment.
        let units: [u64; CONTENTS] = [256, granularity.max(1 << 10), granularity.max(64 << 10)];
        Self(std::array::from_fn(|_| {
            let pools = capabilities.memory.types.iter().flat_map(|_| units.map(Pool::new));
            let state = State { pools: pools.collect(), pending: DenseSlotMap::new(), used: 0 };
            Arc::new(Arena { device: device.clone(), state: Mutex::new(state) })
        }))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Arena>> {
        self.0.iter()
    }

    /// Locks this thread's arena, or moves the thread to one that is free.
    #[inline]
    fn lock(&self) -> (&Arc<Arena>, MutexGuard<'_, State>) {
        let preferred = PREFERRED.get();
        for index in (preferred..preferred + ARENAS).map(|index| index % ARENAS) {
            if let Some(state) = self.0[index].state.try_lock() {
                PREFERRED.set(index);
                return (&self.0[index], state);
            }
        }
        (&self.0[preferred], self.0[preferred].state.lock())
    }

    /// Allocates from the blocks that this thread's arena has.
    #[inline]
    pub fn carve(&self, memory_type: u32, request: &Request) -> Option<Allocation> {
        let (arena, mut state) = self.lock();
        state.carve(arena, memory_type, request)
    }

    /// Allocates from the blocks of any arena.
    pub fn carve_anywhere(&self, memory_type: u32, request: &Request) -> Option<Allocation> {
        self.iter().find_map(|arena| arena.state.lock().carve(arena, memory_type, request))
    }

    /// Allocates from a new block, trying ever smaller ones.
    pub fn add_block(
        &self,
        source: &Arc<BlockSource>,
        memory_type: u32,
        request: &Request,
    ) -> Result<Option<Allocation>> {
        let wants_buffer = request.contents != Contents::Image;
        let (arena, mut state) = self.lock();
        if is_dedicated(request) {
            drop(state);
            let size = match request.contents {
                Contents::Image => request.size,
                _ => request.size.next_multiple_of(4),
            };
            let block = source.allocate(memory_type, size, wants_buffer, request.dedicated_to)?;
            let own = |block| arena.state.lock().hand_out(arena, Arc::new(block), 0, None, request);
            return Ok(block.map(own));
        }
        let pool = &mut state.pools[pool_index(memory_type, request.contents)];
        for size in pool.block_sizes(request.size, request.alignment) {
            if let Some(block) =
                source.allocate(memory_type, size, wants_buffer, vk::Image::null())?
            {
                pool.add(block);
                return Ok(state.carve(arena, memory_type, request));
            }
        }
        Ok(None)
    }
}

/// Small images share blocks whatever the driver prefers, since allocations are few.
#[inline]
fn is_dedicated(request: &Request) -> bool {
    let preferred = request.dedicated_to != vk::Image::null() && request.size >= MIN_BLOCK_SIZE;
    preferred || request.size >= DEDICATED_SIZE
}

#[inline]
fn pool_index(memory_type: u32, contents: Contents) -> usize {
    memory_type as usize * CONTENTS + contents as usize
}

impl State {
    #[inline]
    fn carve(
        &mut self,
        arena: &Arc<Arena>,
        memory_type: u32,
        request: &Request,
    ) -> Option<Allocation> {
        if is_dedicated(request) {
            return None;
        }
        let pool = &mut self.pools[pool_index(memory_type, request.contents)];
        let (block, offset, id) = pool.carve(request.size, request.alignment)?;
        let block = block.clone();
        Some(self.hand_out(arena, block, offset, Some(id), request))
    }

    #[inline]
    fn hand_out(
        &mut self,
        arena: &Arc<Arena>,
        block: Arc<Block>,
        offset: u64,
        id: Option<RangeId>,
        request: &Request,
    ) -> Allocation {
        let (size, mappable) = (request.size, request.kind.is_mappable());
        let mut pending = DefaultKey::null();
        if request.zeroed && !mappable && block.buffer != vk::Buffer::null() {
            let range = BufferRange { buffer: block.buffer, offset };
            pending = self.pending.insert(Pending::Fill { range, size: size.next_multiple_of(4) });
        }
        self.used += size;
        let (arena, contents) = (arena.clone(), request.contents);
        Allocation { arena, block, offset, size, id, pending, contents, mappable, buried: false }
    }
}

/// A range of device memory. Dropped, it is reused once the work accepted until then is over.
pub struct Allocation {
    arena: Arc<Arena>,
    block: Arc<Block>,
    offset: u64,
    size: u64,
    /// `None` if the block is all its own.
    id: Option<RangeId>,
    pending: DefaultKey,
    contents: Contents,
    mappable: bool,
    buried: bool,
}

impl Allocation {
    /// The device.
    #[inline]
    pub fn device(&self) -> &Arc<Device> {
        &self.arena.device
    }

    /// The memory object, which may hold other allocations.
    #[inline]
    pub fn memory(&self) -> vk::DeviceMemory {
        self.block.memory
    }

    /// The offset in [`memory`](Self::memory).
    #[inline]
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The bytes that were asked for.
    #[inline]
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The index of the memory type.
    #[inline]
    pub fn memory_type(&self) -> u32 {
        self.block.memory_type
    }

    /// Whether nothing else is in [`memory`](Self::memory).
    #[inline]
    pub fn is_dedicated(&self) -> bool {
        self.id.is_none()
    }

    /// The same bytes as part of a buffer, which is null in memory for images alone.
    #[inline]
    pub fn buffer(&self) -> BufferRange {
        BufferRange { buffer: self.block.buffer, offset: self.offset }
    }

    /// The device address of [`buffer`](Self::buffer); 0 on a device without addresses.
    #[inline]
    pub fn address(&self) -> u64 {
        if self.block.address == 0 { 0 } else { self.block.address + self.offset }
    }

    /// Where the CPU sees the first byte; null unless a mappable kind was asked for.
    #[inline]
    pub fn mapped(&self) -> *mut u8 {
        match self.mappable {
            true => self.block.mapped().wrapping_add(self.offset as usize),
            false => std::ptr::null_mut(),
        }
    }

    /// Tells debuggers what the memory and its buffer are called, if they are all its own.
    pub fn set_name(&self, name: &str) {
        if self.is_dedicated() {
            // SAFETY: the block holds the memory.
            unsafe { self.device().set_name(self.memory(), name) };
            if self.block.buffer != vk::Buffer::null() {
                // SAFETY: the block holds the buffer.
                unsafe { self.device().set_name(self.block.buffer, name) };
            }
        }
    }

    /// Binds `image` at `offset` from the start of the allocation.
    ///
    /// # Safety
    ///
    /// The image is unbound, and its requirements are met there, within the allocation.
    #[inline]
    pub unsafe fn bind_image(&self, image: &Owned<vk::Image>, offset: u64) -> Result<()> {
        let raw = self.device().raw();
        // SAFETY: the caller's contract.
        unsafe { raw.bind_image_memory(image.raw(), self.memory(), self.offset + offset) }
            .context("vkBindImageMemory")
    }

    /// Creates a Vulkan buffer over just `size` bytes at `offset`, for the driver to bound.
    ///
    /// # Safety
    ///
    /// The range is within the allocation, is aligned to 256 bytes and suits buffers.
    pub unsafe fn own_buffer(&self, offset: u64, size: u64) -> Result<Owned<vk::Buffer>> {
        let (device, offset) = (self.device(), self.offset + offset);
        let buffer = device.create_buffer(size, vk::BufferCreateFlags::empty())?;
        // SAFETY: the caller's contract.
        unsafe { device.raw().bind_buffer_memory(buffer.raw(), self.memory(), offset) }
            .context("vkBindBufferMemory")?;
        Ok(buffer)
    }

    /// Puts the image that is bound here into the next initialisation batch.
    ///
    /// # Safety
    ///
    /// `start` describes that image, which is dropped after this allocation.
    #[inline]
    pub(super) unsafe fn schedule(&mut self, start: ImageStart) {
        self.pending = self.arena.state.lock().pending.insert(Pending::Image(start));
    }

    /// Zeroes mappable memory now, since a later fill would erase the CPU's first writes.
    #[inline]
    pub(super) fn zero_if_mapped(&self) {
        if self.mappable {
            // SAFETY: the range is mapped, and so new that nothing else reaches it.
            unsafe { self.mapped().write_bytes(0, self.size as usize) };
        }
    }
}

impl Drop for Allocation {
    #[inline]
    fn drop(&mut self) {
        let mut state = self.arena.state.lock();
        state.pending.remove(self.pending);
        // A batch holds this lock until it is accepted, so idleness here means that none uses us.
        if self.buried || self.device().is_idle() {
            state.used -= self.size;
            let pool = &mut state.pools[pool_index(self.block.memory_type, self.contents)];
            let unwanted = self.id.and_then(|id| pool.free(id));
            drop(state);
            drop(unwanted);
        } else {
            drop(state);
            let (arena, block) = (self.arena.clone(), self.block.clone());
            self.device().bury(Box::new(Self { arena, block, buried: true, ..*self }));
        }
    }
}
