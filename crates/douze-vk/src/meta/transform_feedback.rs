//! Keeps the counters of transform feedback within their buffers.

use douze_types::MAX_STREAM_OUTPUT_BUFFERS;

use super::shaders::CLAMP_FILLED_SIZES;
use crate::encoder::meta_pass::Binding;
use crate::encoder::{COMPUTE, TRANSFER};
use crate::{CaptureTargets, CommandEncoder, Result};

const COUNTER_SIZE: u64 = size_of::<u32>() as u64;

impl CommandEncoder {
    /// Drivers add a counter to an address, so a huge one would wrap round and have them write
    /// before the buffer.
    ///
    /// # Safety
    ///
    /// The counters are held, and the family can compute.
    pub(crate) unsafe fn clamp_counters(&mut self, targets: CaptureTargets) -> Result<()> {
        let size = COUNTER_SIZE * MAX_STREAM_OUTPUT_BUFFERS as u64;
        let room = self.transients.counter_room.map_or_else(|| self.transient_buffer(size), Ok)?;
        self.transients.counter_room = Some(room);
        let copies = (0..)
            .zip(targets)
            .filter_map(|(slot, target)| Some((target?.counter, room.skip(COUNTER_SIZE * slot))));
        self.then(self.capture_scope() | TRANSFER | COMPUTE, TRANSFER);
        for (counter, copy) in copies.clone() {
            // SAFETY: both words are held, in different allocations.
            unsafe { self.copy_bytes(copy, counter, COUNTER_SIZE) };
        }
        self.then(TRANSFER, COMPUTE);
        let sizes = targets.map(|target| target.map_or(0, |target| target.size as u32));
        // SAFETY: the shader declares that one buffer.
        unsafe {
            self.meta_dispatch(
                &CLAMP_FILLED_SIZES,
                &[Binding::StorageBuffer(room, size)],
                &sizes,
                [1; 3],
            )
        }?;
        for (counter, copy) in copies {
            // Two slots may name one counter.
            self.then(TRANSFER | COMPUTE, TRANSFER);
            // SAFETY: as above.
            unsafe { self.copy_bytes(counter, copy, COUNTER_SIZE) };
        }
        self.then(TRANSFER, self.capture_scope());
        Ok(())
    }
}
