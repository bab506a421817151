//! Whole `VkDeviceMemory` objects, from gpu-allocator.

use std::sync::Arc;

use ash::vk;
use douze_map::{Capabilities, Features};
use gpu_allocator::vulkan::{
    AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};
use parking_lot::{Mutex, MutexGuard};

use crate::{Context, Device, Error, Result};

/// gpu-allocator shares its blocks among requests up to this size, the least that it allows.
const SHARED_SIZE: u64 = 4 << 20;
/// The smallest block, which is just large enough to get a `VkDeviceMemory` of its own.
pub(super) const MIN_BLOCK_SIZE: u64 = SHARED_SIZE + (512 << 10);

/// Where some bytes are, for commands and for shaders.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct BufferRange {
    /// The Vulkan buffer, which may hold other resources too.
    pub buffer: vk::Buffer,
    /// The first byte's offset in it.
    pub offset: u64,
}

pub(super) struct BlockSource {
    pub device: Arc<Device>,
    pub buffer_type_bits: u32,
    pub buffer_alignment: u64,
    state: Mutex<State>,
}

struct State {
    allocator: Allocator,
    /// The bytes in blocks, by memory heap.
    held: [u64; vk::MAX_MEMORY_HEAPS],
    blocks: u32,
}

pub(super) struct Block {
    source: Arc<BlockSource>,
    /// Null in a shared block, since gpu-allocator can neither export nor import.
    allocation: gpu_allocator::vulkan::Allocation,
    /// Whether the memory is exportable or imported.
    pub is_shared: bool,
    /// The size of the memory, which the driver may want larger than `size`.
    pub bytes: u64,
    pub memory: vk::DeviceMemory,
    pub memory_type: u32,
    pub size: u64,
    /// Spans the block; null if the block is for images alone.
    pub buffer: vk::Buffer,
    /// The device address of `buffer`, or 0.
    pub address: u64,
}

impl BlockSource {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: device.adapter().instance().raw().clone(),
            device: device.raw().clone(),
            physical_device: device.adapter().raw(),
            debug_settings: Default::default(),
            buffer_device_address: device
                .capabilities()
                .features
                .contains(Features::BUFFER_ADDRESS),
            allocation_sizes: AllocationSizes::new(SHARED_SIZE, SHARED_SIZE),
        });
        let allocator = allocator.map_err(|error| device.adapter().lacks(error.to_string()))?;
        let buffers = device.buffer_requirements(1, false)?;
        Ok(Self {
            device: device.clone(),
            buffer_type_bits: buffers.memory_type_bits,
            buffer_alignment: buffers.alignment,
            state: Mutex::new(State { allocator, held: Default::default(), blocks: 0 }),
        })
    }

    /// The bytes held in each memory heap, and the number of blocks.
    pub fn held(&self) -> ([u64; vk::MAX_MEMORY_HEAPS], u32) {
        let state = self.state.lock();
        (state.held, state.blocks)
    }

    /// A block of `size` bytes, or `None` if there is no room. Unless it is `dedicated_to` an
    /// image, `size` is at least [`MIN_BLOCK_SIZE`].
    pub fn allocate(
        self: &Arc<Self>,
        memory_type: u32,
        size: u64,
        wants_buffer: bool,
        dedicated_to: vk::Image,
    ) -> Result<Option<Block>> {
        if size > self.device.capabilities().memory.max_allocation_size {
            return Ok(None);
        }
        let has_buffer = wants_buffer && self.buffer_type_bits & (1 << memory_type) != 0;
        let bytes =
            if has_buffer { self.device.buffer_requirements(size, false)?.size } else { size };

        let Some((mut state, heap)) = self.lock_with_room(memory_type, bytes) else {
            return Ok(None);
        };
        let allocation = state.allocator.allocate(&AllocationCreateDesc {
            name: "",
            requirements: vk::MemoryRequirements {
                size: bytes,
                alignment: 1,
                memory_type_bits: 1 << memory_type,
            },
            location: MemoryLocation::Unknown,
            linear: true,
            allocation_scheme: match dedicated_to == vk::Image::null() {
                true => AllocationScheme::GpuAllocatorManaged,
                false => AllocationScheme::DedicatedImage(dedicated_to),
            },
        });
        let allocation = match allocation {
            Ok(allocation) => allocation,
            Err(AllocationError::OutOfMemory) => return Ok(None),
            // It reports every other Vulkan failure as text, and only this one is possible.
            Err(_) => return Err(Error::OutOfHostMemory { call: "vkAllocateMemory" }),
        };
        state.held[heap] += bytes;
        state.blocks += 1;
        drop(state);

        let mut block = Block {
            source: self.clone(),
            // SAFETY: the handle is only bound to; the block frees it through gpu-allocator.
            memory: unsafe { allocation.memory() },
            allocation,
            is_shared: false,
            bytes,
            memory_type,
            size,
            buffer: vk::Buffer::null(),
            address: 0,
        };
        // Where the process has no address space left, lavapipe reports success and passes on what
        // its failed `mmap` returned.
        if block.mapped().addr() == usize::MAX {
            return Ok(None);
        }
        if has_buffer {
            block.span_with_buffer()?;
        }
        Ok(Some(block))
    }

    /// A block of `size` bytes in the shared memory that `allocate` makes, which has `bytes`.
    /// `None` if there is no room.
    pub fn allocate_shared(
        self: &Arc<Self>,
        memory_type: u32,
        (size, bytes): (u64, u64),
        has_buffer: bool,
        allocate: impl FnOnce() -> ash::prelude::VkResult<vk::DeviceMemory>,
    ) -> Result<Option<Block>> {
        let Some((mut state, heap)) = self.lock_with_room(memory_type, bytes) else {
            return Ok(None);
        };
        let memory = match allocate() {
            Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY) => return Ok(None),
            result => result.context("vkAllocateMemory")?,
        };
        state.held[heap] += bytes;
        state.blocks += 1;
        drop(state);

        let (allocation, buffer, address) = Default::default();
        let source = self.clone();
        let mut block = Block {
            source,
            allocation,
            is_shared: true,
            bytes,
            memory,
            memory_type,
            size,
            buffer,
            address,
        };
        if has_buffer {
            block.span_with_buffer()?;
        }
        Ok(Some(block))
    }

    /// The state and the heap of `memory_type`, if another block of `bytes` is within the limits.
    fn lock_with_room(
        &self,
        memory_type: u32,
        bytes: u64,
    ) -> Option<(MutexGuard<'_, State>, usize)> {
        let Capabilities { memory, limits, .. } = self.device.capabilities();
        let (state, heap) =
            (self.state.lock(), memory.types[memory_type as usize].heap_index as usize);
        let has_room = state.held[heap] + bytes <= memory.heaps[heap].size
            && state.blocks < limits.max_memory_allocation_count;
        has_room.then_some((state, heap))
    }
}

impl Block {
    /// Where the CPU sees the block; null if it cannot.
    #[inline]
    pub fn mapped(&self) -> *mut u8 {
        self.allocation.mapped_ptr().map_or(std::ptr::null_mut(), |pointer| pointer.as_ptr().cast())
    }

    fn span_with_buffer(&mut self) -> Result<()> {
        let device = &self.source.device;
        // SAFETY: the usage holds only bits of enabled features, and the size is within the limit.
        let create =
            |info: &vk::BufferCreateInfo<'_>| unsafe { device.raw().create_buffer(info, None) };
        self.buffer =
            device.with_buffer_info(self.size, self.is_shared, create).context("vkCreateBuffer")?;
        // SAFETY: the memory is of a type and size that such a buffer asks for.
        unsafe { device.raw().bind_buffer_memory(self.buffer, self.memory, 0) }
            .context("vkBindBufferMemory")?;
        // SAFETY: the buffer is bound.
        self.address = unsafe { device.buffer_address(self.buffer) };
        Ok(())
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let device = &self.source.device;
        // SAFETY: each range of the block holds it until no work can use that range.
        unsafe { device.raw().destroy_buffer(self.buffer, None) };
        let heap = device.capabilities().memory.types[self.memory_type as usize].heap_index;
        let mut state = self.source.state.lock();
        state.held[heap as usize] -= self.bytes;
        state.blocks -= 1;
        if self.is_shared {
            // SAFETY: as for the buffer.
            unsafe { device.raw().free_memory(self.memory, None) };
        } else if let Err(error) = state.allocator.free(std::mem::take(&mut self.allocation)) {
            log::error!("a block of device memory could not be freed: {error}");
        }
    }
}
