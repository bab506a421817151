//! A 64-bit clock, for a device whose timestamps have fewer bits.
//!
//! D3D12's timestamps never wrap round, but Intel's have 36 bits and do so about once an hour. The
//! CPU's clock tells how many turns the counter has made. So each submission publishes an estimate
//! of the time, and a timestamp becomes the value nearest to that which has its own low bits.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use crate::{Allocation, BufferRange, Device, Memory, MemoryKind, Result};

/// A counter of this many bits runs for days, at any rate that a device has.
const ENOUGH_BITS: u32 = 48;

pub(crate) struct LongClock {
    missing_bits: u32,
    nanoseconds_per_tick: f64,
    start: Instant,
    ticks_at_start: u64,
    /// The high half of the latest estimate, which shaders read.
    published: Allocation,
}

impl LongClock {
    /// `None` if the device's own timestamps will do.
    pub fn new(device: &Device, memory: &Memory) -> Result<Option<Self>> {
        let capabilities = device.capabilities();
        let all_bits = device
            .queues
            .iter()
            .map(|queue| capabilities.queue_families[queue.family() as usize].timestamp_valid_bits);
        // Vulkan allows no fewer than 36, which leaves the low half of a timestamp as it is.
        let Some(bits) = all_bits.filter(|bits| (36..ENOUGH_BITS).contains(bits)).min() else {
            return Ok(None);
        };
        let counter = device.read_clocks()?.map_or(0, |[gpu, _]| gpu % (1 << bits));
        Ok(Some(Self {
            missing_bits: 64 - bits,
            nanoseconds_per_tick: capabilities.limits.timestamp_period.into(),
            start: Instant::now(),
            // One turn ahead, so that no nearest value is negative.
            ticks_at_start: counter + (1 << bits),
            published: memory.allocate_buffer(4, MemoryKind::Upload, true)?,
        }))
    }

    pub fn missing_bits(&self) -> u32 {
        self.missing_bits
    }

    /// Where shaders find the high half of the time.
    pub fn published(&self) -> BufferRange {
        self.published.buffer()
    }

    pub fn publish(&self) {
        // SAFETY: the allocation is mapped, aligned and four bytes long, and only this writes it.
        let word = unsafe { AtomicU32::from_ptr(self.published.mapped().cast()) };
        word.store((self.estimate() >> 32) as u32, Ordering::Relaxed);
    }

    /// What the shader makes of a reading of the counter.
    pub fn extend(&self, counter: u64) -> u64 {
        nearest(self.estimate(), counter, self.missing_bits)
    }

    fn estimate(&self) -> u64 {
        let ticks = self.start.elapsed().as_nanos() as f64 / self.nanoseconds_per_tick;
        self.ticks_at_start + ticks as u64
    }
}

/// The value with the low bits of `counter` whose high half is nearest to that of `estimate`.
fn nearest(estimate: u64, counter: u64, missing_bits: u32) -> u64 {
    let near = estimate & !u64::from(u32::MAX);
    let ahead = ((counter.wrapping_sub(near) << missing_bits) as i64) >> missing_bits;
    near.wrapping_add_signed(ahead)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_goes_on_across_a_wrap_whether_the_estimate_is_early_or_late() {
        const TURN: u64 = 1 << 36;
        for time in [5 * TURN - 1, 5 * TURN, 5 * TURN + 1, 9 * TURN + TURN / 2] {
            for estimate in [time - TURN / 3, time, time + TURN / 3] {
                assert_eq!(nearest(estimate, time % TURN, 64 - 36), time);
            }
        }
    }
}
