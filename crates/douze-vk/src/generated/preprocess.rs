//! The memory in which a driver builds generated commands.

use std::sync::Arc;

use ash::vk;

use super::raw::PREPROCESS_USAGE;
use crate::{Allocation, Contents, Context, Device, Memory, MemoryKind, Owned, Request, Result};

const MIN_CHUNK_SIZE: u64 = 1 << 20;

/// Gives each command of a recording bytes of its own, so that no barrier is needed between them.
/// It takes a usage that other buffers lack, and some drivers want other memory for it.
#[derive(Default)]
pub(crate) struct PreprocessArena {
    /// Only the last has room.
    chunks: Vec<(Owned<vk::Buffer>, Allocation)>,
    /// The addresses of that room.
    room: std::ops::Range<u64>,
}

impl PreprocessArena {
    /// The address of fresh bytes that meet `needs`, or 0 if it asks for none.
    pub fn allocate(
        &mut self,
        device: &Arc<Device>,
        memory: &Memory,
        needs: vk::MemoryRequirements,
    ) -> Result<u64> {
        if needs.size == 0 {
            return Ok(0);
        }
        let alignment = needs.alignment.max(1);
        let suits =
            |(_, last): &(_, Allocation)| needs.memory_type_bits >> last.memory_type() & 1 != 0;
        if !self.chunks.last().is_some_and(suits)
            || self.room.start.next_multiple_of(alignment) + needs.size > self.room.end
        {
            self.grow(
                device,
                memory,
                (needs.size + alignment).max(MIN_CHUNK_SIZE),
                needs.memory_type_bits,
            )?;
        }
        let start = self.room.start.next_multiple_of(alignment);
        self.room.start = start + needs.size;
        Ok(start)
    }

    fn grow(
        &mut self,
        device: &Arc<Device>,
        memory: &Memory,
        size: u64,
        type_bits: u32,
    ) -> Result<()> {
        let limit = device.capabilities().memory.max_allocation_size;
        if size > limit {
            return Err(crate::Error::NoRoom { size, limit });
        }
        let mut usage = vk::BufferUsageFlags2CreateInfoKHR::default()
            .usage(PREPROCESS_USAGE | vk::BufferUsageFlags2KHR::SHADER_DEVICE_ADDRESS);
        let info = device.buffer_info(size).push_next(&mut usage);
        // SAFETY: a device that asks for such memory has both usages, and the size is within its limit.
        let buffer = unsafe { device.own("vkCreateBuffer", |raw| raw.create_buffer(&info, None)) }?;
        // SAFETY: the device has just made the buffer.
        let needs = unsafe { device.raw().get_buffer_memory_requirements(buffer.raw()) };
        let allocation = memory.allocate(&Request {
            size: needs.size,
            alignment: needs.alignment,
            type_bits: needs.memory_type_bits & type_bits,
            kind: MemoryKind::Video,
            contents: Contents::Buffer,
            zeroed: false,
            dedicated_to: vk::Image::null(),
        })?;
        // SAFETY: the allocation meets the buffer's requirements.
        unsafe {
            device.raw().bind_buffer_memory(buffer.raw(), allocation.memory(), allocation.offset())
        }
        .context("vkBindBufferMemory")?;
        // SAFETY: the buffer is bound, and has the usage.
        let start = unsafe { device.buffer_address(buffer.raw()) };
        self.room = start..start + size;
        self.chunks.push((buffer, allocation));
        Ok(())
    }
}
