//! Evaluates predicates.
//!
//! D3D12 tests 64 bits as they were when the predicate was set. Vulkan's conditional rendering tests
//! 32, at any time, so a recording evaluates the predicate into a word of its own.

use douze_types::{QUERY_RESULT_SIZE, ResourceStates};

use super::shaders::EVALUATE_PREDICATE;
use crate::encoder::meta_pass::Binding;
use crate::encoder::{COMPUTE, TRANSFER};
use crate::{BufferRange, CommandEncoder, Result};

impl CommandEncoder {
    /// Skips later draws, dispatches and attachment clears if the `u64` at `value` is zero, or
    /// without `zero_skips` if it is not. Transfers need an [`Undo`](crate::Undo).
    ///
    /// # Safety
    ///
    /// The device has conditional rendering, the family can compute, and the value is held.
    pub unsafe fn set_predicate(&mut self, value: BufferRange, zero_skips: bool) -> Result<()> {
        self.clear_predicate();
        let readers = self.scopes().destination(ResourceStates::PREDICATION) | COMPUTE;
        let word = match self.predicate.room {
            Some(room) => {
                self.then(readers, TRANSFER);
                room
            }
            None => self.transient_buffer(QUERY_RESULT_SIZE)?,
        };
        // SAFETY: both are held, in different allocations.
        unsafe { self.copy_bytes(word, value, QUERY_RESULT_SIZE) };
        self.then(TRANSFER, COMPUTE);
        let bindings = [Binding::StorageBuffer(word, QUERY_RESULT_SIZE)];
        // SAFETY: the shader uses just that buffer, which is aligned.
        unsafe {
            self.meta_dispatch(&EVALUATE_PREDICATE, &bindings, &[zero_skips.into()], [1; 3])
        }?;
        self.then(TRANSFER | COMPUTE, readers);
        (self.predicate.room, self.predicate.word) = (Some(word), Some(word));
        Ok(())
    }
}
