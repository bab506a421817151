//! Indexed draws that run past their indices, which read as zeros in D3D12.

use ash::vk::IndexType;
use douze_map::Dependency;

use crate::encoder::TRANSFER;
use crate::{BufferRange, CommandEncoder, Result};

impl CommandEncoder {
    /// Replaces the index buffer with `count` indices in scratch memory: `inside` of its own from
    /// `first`, and then zeros. Draw next, and then set the index buffer that this returns.
    ///
    /// # Safety
    ///
    /// `count` is not 0 and at least `inside`. Unless that is 0, the index buffer is held and has
    /// those indices.
    pub unsafe fn pad_indices(
        &mut self,
        first: u32,
        inside: u32,
        count: u32,
    ) -> Result<(BufferRange, IndexType)> {
        let (indices, index_type) = self.index_buffer();
        let bytes = |count| u64::from(count) * if index_type == IndexType::UINT16 { 2 } else { 4 };
        let size = bytes(count).next_multiple_of(4);
        let padded = self.scratch(size)?.start;
        // SAFETY: the scratch memory has that size, and starts at a multiple of 4.
        unsafe { self.fill_buffer(padded, size, 0) };
        if inside > 0 {
            // The program's own barriers have made the indices ready for draws, not for a copy.
            self.barrier(Dependency::FULL);
            // SAFETY: the caller's contract, and the scratch memory is apart from all else.
            unsafe { self.copy_bytes(padded, indices.skip(bytes(first)), bytes(inside)) };
        }
        self.then(TRANSFER, Dependency::FULL.destination);
        self.set_index_buffer(padded, index_type);
        Ok((indices, index_type))
    }
}
