//! The memory of one [access log](douze_shader::abi::access_log).

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use douze_shader::abi::HeapEntry;
use douze_shader::abi::access_log::{BYTES, CAPACITY, COUNT_AT, ENTRIES_AT, Entry};

use crate::{Allocation, Memory, MemoryKind, Result};

/// Where shaders note the descriptors that they index, and the CPU reads that afterwards.
pub struct AccessLog(Allocation);

impl AccessLog {
    /// An empty log.
    pub fn new(memory: &Memory) -> Result<Self> {
        let log = Self(memory.allocate_buffer(BYTES.into(), MemoryKind::Readback, false)?);
        log.clear();
        Ok(log)
    }

    /// Where shaders find it.
    pub fn address(&self) -> u64 {
        self.0.address()
    }

    /// Empties the log. Gives its entries, and the number of those that it had no room for. They
    /// mean nothing unless the work that wrote them is over.
    pub fn take(&self) -> (Vec<Entry>, u32) {
        let count = self.words()[COUNT_AT as usize / 4].load(Relaxed);
        let entries =
            self.words()[ENTRIES_AT as usize / 4..].as_chunks().0.iter().take(count as usize);
        let entries = entries.map(|words: &[AtomicU32; size_of::<Entry>() / 4]| {
            let [command, resource, element, flags, record, key, offset, size] =
                words.each_ref().map(|word| word.load(Relaxed));
            Entry {
                command,
                resource,
                element,
                flags,
                descriptor: HeapEntry { record, key, offset, size },
            }
        });
        let entries = entries.collect();
        self.clear();
        (entries, count.saturating_sub(CAPACITY))
    }

    fn clear(&self) {
        self.words()[..ENTRIES_AT as usize / 4].iter().for_each(|word| word.store(0, Relaxed));
    }

    fn words(&self) -> &[AtomicU32] {
        // SAFETY: the allocation is mapped, aligned and of that size, and is only ever reached
        // through atomics.
        unsafe { std::slice::from_raw_parts(self.0.mapped().cast(), BYTES as usize / 4) }
    }
}
