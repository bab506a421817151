//! The strides of a buffer's raw and structured views, which their descriptors have no room for.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A ring buffer can have a view at every offset. Past this many, new ones go unchecked.
const MAX_RANGES: usize = 4096;

/// By offset and size, the stride of each view that has been made of those bytes; 0 for a raw one.
#[derive(Debug, Default)]
pub(super) struct Strides(FxHashMap<[u64; 2], SmallVec<[u32; 2]>>);

impl Strides {
    pub fn add(&mut self, bytes: [u64; 2], stride: u32) {
        if self.0.len() < MAX_RANGES || self.0.contains_key(&bytes) {
            let strides = self.0.entry(bytes).or_default();
            if !strides.contains(&stride) {
                strides.push(stride);
            }
        }
    }

    /// The stride of a view of `bytes`, if no view of them suits elements of `needed` bytes.
    pub fn mismatch(&self, bytes: [u64; 2], needed: u32) -> Option<u32> {
        // In SPIR-V a raw buffer is an array of words.
        let suits = |&stride: &u32| stride == needed || (stride, needed) == (0, 4);
        self.0.get(&bytes).filter(|strides| !strides.iter().any(suits))?.last().copied()
    }
}
