//! Memory that the CPU fills while recording and the GPU reads.

use std::mem::MaybeUninit;

use crate::{Allocation, BufferRange, Memory, MemoryKind, Result};

const CHUNK_SIZE: u64 = 256 << 10;

/// A linear allocator of mapped memory, which is freed all at once.
#[derive(Default)]
pub struct UploadArena {
    chunks: Vec<Allocation>,
    /// Where the next range may start, counting through all chunks.
    used: u64,
}

/// A range of an [`UploadArena`].
pub struct Upload<'a> {
    /// Where it is for commands and descriptors.
    pub range: BufferRange,
    /// Its device address; meaningless on a device without addresses.
    pub address: u64,
    /// Its bytes, which are slow to read.
    pub bytes: &'a mut [MaybeUninit<u8>],
}

impl Upload<'_> {
    /// Fills the range with `data`, and then zeros.
    ///
    /// # Panics
    ///
    /// If `data` is longer than the range.
    #[inline]
    pub fn write(&mut self, data: &[u8]) {
        let (start, rest) = self.bytes.split_at_mut(data.len());
        start.iter_mut().zip(data).for_each(|(byte, &value)| _ = byte.write(value));
        rest.fill(MaybeUninit::new(0));
    }
}

impl UploadArena {
    /// `size` bytes at a multiple of `alignment`, a power of two that is at most what any use of a
    /// buffer needs.
    ///
    /// # Panics
    ///
    /// If `size` is above 256 KiB.
    #[inline]
    pub fn allocate(&mut self, memory: &Memory, size: u64, alignment: u64) -> Result<Upload<'_>> {
        assert!(size <= CHUNK_SIZE, "an upload of {size} bytes does not fit in a chunk");
        let mut start = (self.used + alignment - 1) & !(alignment - 1);
        if start % CHUNK_SIZE + size > CHUNK_SIZE {
            start = start.next_multiple_of(CHUNK_SIZE);
        }
        let (index, offset) = ((start / CHUNK_SIZE) as usize, start % CHUNK_SIZE);
        if index == self.chunks.len() {
            self.grow(memory)?;
        }
        self.used = start + size;
        let (chunk, size) = (&self.chunks[index], size as usize);
        // SAFETY: upload memory is mapped, these bytes are inside the chunk, and nothing has been
        // given them since the last reset.
        let bytes = unsafe {
            std::slice::from_raw_parts_mut(chunk.mapped().add(offset as usize).cast(), size)
        };
        Ok(Upload { range: chunk.buffer().skip(offset), address: chunk.address() + offset, bytes })
    }

    #[cold]
    fn grow(&mut self, memory: &Memory) -> Result<()> {
        self.chunks.push(memory.allocate_buffer(CHUNK_SIZE, MemoryKind::Upload, false)?);
        Ok(())
    }

    /// Frees every range, and keeps as much memory as they took.
    ///
    /// # Safety
    ///
    /// No work that reads them is running, or will run.
    pub unsafe fn reset(&mut self) {
        self.chunks.truncate(self.used.div_ceil(CHUNK_SIZE) as usize);
        self.used = 0;
    }
}
