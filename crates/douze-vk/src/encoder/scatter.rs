//! Long runs of small buffer copies, as one dispatch.
//!
//! Engines update thousands of scattered objects each frame, and a GPU takes a microsecond over
//! each copy command, however small. A shader does all of them at once.
//!
//! Its threads have no order, but the later of two copies to the same bytes must win. So memory is
//! divided into granules of 64 words, and the copies are taken from last to first. Each claims the
//! words of its granules that are still free, and one thread group copies what it has claimed.

use ash::vk;
use douze_map::Dependency;
use rustc_hash::FxHashMap;

use super::{COMPUTE, CommandEncoder, TRANSFER};
use crate::meta::shaders::SCATTER;
use crate::{BufferRange, Result};

const WORD: u64 = 4;
const GRANULE: u64 = 64 * WORD;
/// A larger copy takes longer to divide than to record.
const MAX_SIZE: u64 = 16 * GRANULE;
/// The dispatch costs two barriers, so it is used only after this many plain copies in a row.
const PLAIN_COPIES: u32 = 8;
/// As many granules as fit in one range of upload memory.
const MAX_GROUPS: usize = 8192;

/// A copy between device addresses.
#[derive(Clone, Copy)]
struct SmallCopy {
    to: u64,
    from: u64,
    size: u64,
}

/// The addresses of a granule and of its source, and a bit for each word to copy.
type Granule = [u64; 3];

#[derive(Default)]
pub(super) struct Scatter {
    /// How many small copies have followed each other, with nothing that must come between them.
    run: u32,
    copies: Vec<SmallCopy>,
    /// Both are empty between dispatches, and kept for their capacity.
    claimed: FxHashMap<u64, u64>,
    granules: Vec<Granule>,
}

impl Scatter {
    pub fn clear(&mut self) {
        self.run = 0;
        self.copies.clear();
    }

    /// Turns the copies into granules, no two of which write the same word.
    fn divide(&mut self) {
        self.claimed.reserve(self.copies.len());
        for SmallCopy { to, from, size } in self.copies.drain(..).rev() {
            let end = to + size;
            for start in (to - to % GRANULE..end).step_by(GRANULE as usize) {
                let (first, last) = (to.max(start) - start, end.min(start + GRANULE) - start);
                let words = u64::MAX >> ((GRANULE - (last - first)) / WORD) << (first / WORD);
                let claimed = self.claimed.entry(start / GRANULE).or_default();
                let mask = words & !*claimed;
                *claimed |= words;
                if mask != 0 {
                    self.granules.push([start, from.wrapping_add(start).wrapping_sub(to), mask]);
                }
            }
        }
        self.claimed.clear();
    }
}

impl CommandEncoder {
    /// Like [`copy_buffer`](Self::copy_buffer), for two ends whose device addresses are known.
    ///
    /// # Safety
    ///
    /// As for `copy_buffer`, and the device has addresses.
    #[inline(always)]
    pub unsafe fn copy_by_address(
        &mut self,
        (written, to): (BufferRange, u64),
        (read, from): (BufferRange, u64),
        size: u64,
        run: Option<[usize; 2]>,
    ) {
        let is_small = size <= MAX_SIZE && (to | from | size).is_multiple_of(WORD);
        let earlier = if self.barriers.precedes_transfers() { 0 } else { self.scatter.run };
        if is_small && earlier >= PLAIN_COPIES {
            if self.scatter.copies.is_empty() {
                self.begin_scatter();
            }
            return self.scatter.copies.push(SmallCopy { to, from, size });
        }
        // SAFETY: the caller's contract.
        unsafe { self.copy_buffer(written, read, size, run) };
        let can_compute = self.family_flags().contains(vk::QueueFlags::COMPUTE);
        self.scatter.run = if is_small && can_compute { earlier + 1 } else { 0 };
    }

    /// Has the dispatch wait for all that a copy would wait for.
    #[cold]
    fn begin_scatter(&mut self) {
        self.order_earlier_writes();
        self.then(TRANSFER, COMPUTE);
        self.flush();
        self.scatter.run = PLAIN_COPIES;
    }

    /// Ends the run. Like other pending copies, it comes before the pending barriers.
    #[inline]
    pub(super) fn flush_scatter(&mut self) {
        self.scatter.run = 0;
        if !self.scatter.copies.is_empty() {
            // `flush` cannot fail, so the error waits for the end of the recording.
            self.failure = self.dispatch_scatter().err().or(self.failure.take());
        }
    }

    fn dispatch_scatter(&mut self) -> Result<()> {
        self.scatter.divide();
        let mut granules = std::mem::take(&mut self.scatter.granules);
        for granules in granules.chunks(MAX_GROUPS) {
            let bytes: &[u8] = bytemuck::cast_slice(granules);
            let mut upload = self.upload(bytes.len() as u64, 16)?;
            upload.write(bytes);
            let constants: [u32; 2] = bytemuck::cast(upload.address);
            // SAFETY: a run counts only on a family that can compute, and no pass has begun since.
            // The callers of `copy_by_address` vouch for each word that a mask names.
            unsafe { self.dispatch_in_place(&SCATTER, &constants, [granules.len() as u32, 1, 1]) }?;
        }
        granules.clear();
        self.scatter.granules = granules;
        // Later barriers name the transfer stage, and later copies name no barrier at all.
        let destination = self.ordered_scope() | TRANSFER | COMPUTE;
        self.barriers.add(Dependency { source: COMPUTE.writes(), destination });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn granules_give_each_word_the_source_of_its_last_copy_once() {
        let mut random = fastrand::Rng::with_seed(12);
        let (mut scatter, mut expected) = (Scatter::default(), FxHashMap::default());
        for _ in 0..200 {
            let [to, from] = [(); 2].map(|()| WORD * random.u64(..4000));
            let size = WORD * random.u64(1..=150);
            scatter.copies.push(SmallCopy { to, from, size });
            expected.extend((0..size).step_by(WORD as usize).map(|at| (to + at, from + at)));
        }
        scatter.divide();
        for [to, from, mask] in scatter.granules {
            for at in (0..64).filter(|word| mask >> word & 1 != 0).map(|word| WORD * word) {
                assert_eq!(expected.remove(&(to + at)), Some(from.wrapping_add(at)));
            }
        }
        assert!(expected.is_empty());
    }
}
