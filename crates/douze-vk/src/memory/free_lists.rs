//! Freed ranges that wait, by size class, for the next request of their size.
//!
//! Merging a range with its neighbours and splitting it off again is most of the cost of a buffer.

use super::pool::RangeId;

/// Ranges of sizes that have gone out of use would stay for ever, so the lists are emptied now
/// and then.
const MAX_RANGES: usize = 1024;

#[derive(Default)]
pub(super) struct FreeLists {
    by_class: Vec<Vec<RangeId>>,
    count: usize,
}

/// Numbers the sizes that TLSF rounds to, which have four significant bits.
#[inline]
fn class(units: u32) -> usize {
    let shift = (units | 8).ilog2() - 3;
    (8 * shift + (units >> shift)) as usize
}

impl FreeLists {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.count >= MAX_RANGES
    }

    #[inline]
    pub fn put(&mut self, range: RangeId) {
        let class = class(range.units);
        if class >= self.by_class.len() {
            self.by_class.resize_with(class + 1, Vec::new);
        }
        self.by_class[class].push(range);
        self.count += 1;
    }

    /// A range of exactly `units`, which is a size that TLSF rounds to.
    #[inline]
    pub fn take(&mut self, units: u32) -> Option<RangeId> {
        self.by_class.get_mut(class(units))?.pop().inspect(|_| self.count -= 1)
    }

    pub fn take_all(&mut self) -> impl Iterator<Item = RangeId> {
        self.count = 0;
        self.by_class.iter_mut().flat_map(|list| list.drain(..))
    }
}

#[cfg(test)]
mod tests {
    use offset_allocator::ext::min_allocator_size;

    #[test]
    fn each_rounded_size_has_the_next_class() {
        let sizes = std::iter::successors(Some(1), |size| Some(min_allocator_size(size + 1)));
        assert!(
            sizes.take_while(|&size| size < 1 << 30).zip(1..).all(|it| super::class(it.0) == it.1)
        );
    }
}
