//! A range of device memory, which returns to its arena when it is dropped.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk;

use super::Request;
use super::arena::{PooledBlock, State};
use super::block::BufferRange;
use super::initialize::{ImageStart, InitTicket};
use super::pool::RangeId;
use crate::{Context, Device, Owned, Result};

/// A range of device memory. Dropped, it is reused once the work submitted until then is over.
pub struct Allocation {
    range: Range,
    size: u64,
}

// SAFETY: `pooled` stands for a shared reference, and a `PooledBlock` is `Send` and `Sync`.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

/// What an arena hands out. It has no destructor, so it reaches its [`Allocation`] in registers.
#[derive(Clone, Copy)]
pub(super) struct Range {
    /// Alive until the range is freed: a pool keeps a block that has ranges, and one without an
    /// `id` owns a reference. Counting references per range would double the cost of a buffer.
    pooled: NonNull<PooledBlock>,
    offset: u64,
    /// `None` if the block is all its own.
    id: Option<RangeId>,
    pending: InitTicket,
    mappable: bool,
    buried: bool,
}

impl Range {
    /// Hands out the range `id` of a pool's block, or with no `id` the whole block.
    #[inline]
    pub fn new(
        state: &mut State,
        pooled: NonNull<PooledBlock>,
        offset: u64,
        id: Option<RangeId>,
        request: &Request,
    ) -> Self {
        // SAFETY: see the field.
        let PooledBlock { block, arena, .. } = unsafe { pooled.as_ref() };
        let (buffer, size) = (block.buffer, request.size);
        let (mut pending, mappable) = (InitTicket::NONE, request.kind.is_mappable());
        if request.zeroed && !mappable && buffer != vk::Buffer::null() {
            pending = arena.waiting(state).add_fill((buffer, offset, size.next_multiple_of(4)));
        }
        state.used += size;
        Self { pooled, offset, id, pending, mappable, buried: false }
    }
}

impl Allocation {
    /// Owns the `range` that was handed out for `request`.
    #[inline]
    pub(super) fn new(range: Range, request: &Request) -> Self {
        let this = Self { range, size: request.size };
        // A later fill would erase the CPU's first writes.
        if request.zeroed && range.mappable {
            // SAFETY: the range is mapped, and so new that nothing else reaches it.
            unsafe { this.mapped().write_bytes(0, this.size as usize) };
        }
        this
    }

    #[inline]
    fn pooled(&self) -> &PooledBlock {
        // SAFETY: see the field.
        unsafe { self.range.pooled.as_ref() }
    }

    /// The device.
    #[inline]
    pub fn device(&self) -> &Arc<Device> {
        &self.pooled().arena.device
    }

    /// The memory object, which may hold other allocations.
    #[inline]
    pub fn memory(&self) -> vk::DeviceMemory {
        self.pooled().block.memory
    }

    /// The offset in [`memory`](Self::memory).
    #[inline]
    pub fn offset(&self) -> u64 {
        self.range.offset
    }

    /// The bytes that were asked for.
    #[inline]
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The index of the memory type.
    #[inline]
    pub fn memory_type(&self) -> u32 {
        self.pooled().block.memory_type
    }

    /// Whether nothing else is in [`memory`](Self::memory).
    #[inline]
    pub fn is_dedicated(&self) -> bool {
        self.range.id.is_none()
    }

    /// Whether its memory is exportable or imported.
    #[inline]
    pub fn is_shared(&self) -> bool {
        self.pooled().block.is_shared
    }

    /// The size that [`memory`](Self::memory) was allocated with.
    pub(super) fn memory_size(&self) -> u64 {
        self.pooled().block.bytes
    }

    /// The same bytes as part of a buffer, which is null in memory for images alone.
    #[inline]
    pub fn buffer(&self) -> BufferRange {
        BufferRange { buffer: self.pooled().block.buffer, offset: self.range.offset }
    }

    /// The device address of [`buffer`](Self::buffer); 0 on a device without addresses.
    #[inline]
    pub fn address(&self) -> u64 {
        if self.pooled().block.address == 0 {
            0
        } else {
            self.pooled().block.address + self.range.offset
        }
    }

    /// Where the CPU sees the first byte; null unless a mappable kind was asked for.
    #[inline]
    pub fn mapped(&self) -> *mut u8 {
        match self.range.mappable {
            true => self.pooled().block.mapped().wrapping_add(self.range.offset as usize),
            false => std::ptr::null_mut(),
        }
    }

    /// Tells debuggers what the memory and its buffer are called, if they are all its own.
    pub fn set_name(&self, name: &str) {
        if self.is_dedicated() {
            // SAFETY: the block holds the memory.
            unsafe { self.device().set_name(self.memory(), name) };
            if self.pooled().block.buffer != vk::Buffer::null() {
                // SAFETY: the block holds the buffer.
                unsafe { self.device().set_name(self.pooled().block.buffer, name) };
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
        unsafe { raw.bind_image_memory(image.raw(), self.memory(), self.range.offset + offset) }
            .context("vkBindImageMemory")
    }

    /// Creates a Vulkan buffer over just `size` bytes at `offset`, for the driver to bound.
    ///
    /// # Safety
    ///
    /// The range is within the allocation, is aligned to 256 bytes and suits buffers.
    pub unsafe fn own_buffer(&self, offset: u64, size: u64) -> Result<Owned<vk::Buffer>> {
        let (device, offset) = (self.device(), self.range.offset + offset);
        // SAFETY: a range of an allocation is no larger than a buffer may be.
        let buffer = device.with_buffer_info(size, self.is_shared(), |info| unsafe {
            device.own("vkCreateBuffer", |raw| raw.create_buffer(info, None))
        })?;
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
        let arena = &self.pooled().arena;
        let pending = arena.waiting(&mut arena.state.lock()).add_image(start);
        self.range.pending = pending;
    }
}

impl Drop for Allocation {
    #[inline]
    fn drop(&mut self) {
        let PooledBlock { arena, pool, .. } = self.pooled();
        let mut state = arena.lock_to_free();
        state.pending.remove(self.range.pending);
        // A batch holds this lock until it is submitted, so idleness here means that none uses us.
        if !self.range.buried && !arena.device.is_idle() {
            drop(state);
            // The graveyard may free the range, and with it the last hold on the device.
            let device = arena.device.clone();
            let range = Range { pending: InitTicket::NONE, buried: true, ..self.range };
            return device.bury(Box::new(Self { range, ..*self }));
        }
        state.used -= self.size;
        let unwanted = match self.range.id {
            Some(id) => state.free(*pool, id),
            // SAFETY: without an id, `pooled` came from `Arc::into_raw`, and this is its last use.
            None => Some(unsafe { Arc::from_raw(self.range.pooled.as_ptr()) }),
        };
        drop(state);
        drop(unwanted);
    }
}
