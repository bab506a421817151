//! A map from disjoint ranges of addresses to values, which many threads read with no lock.
//!
//! A draw looks up three addresses, so a lookup must not slow down as buffers are added, nor write
//! to memory that other threads read. The map is therefore a radix tree, like a CPU's page table.
//! The root is wide, to keep it shallow. Each level below takes eight bits of the address, and an
//! entry of the last stands for 16 bytes. A span is entered at the coarsest level whose entries it
//! fills, as a huge page is. Only its two ends reach further down, so a span of gigabytes costs no
//! more than a small one.
//!
//! Adding or removing a span changes no entry that a lookup of another span reads. Nodes and spans
//! that fall out of use are kept for reuse until the table is dropped, so no pointer in it ever
//! dangles.

use std::cell::UnsafeCell;
use std::ops::RangeInclusive;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

const LEVEL_BITS: u32 = 8;
const ENTRIES: usize = 1 << LEVEL_BITS;
/// An entry of the last level stands for `1 << LEAF_SHIFT` addresses.
const LEAF_SHIFT: u32 = 4;
const ROOT_SHIFT: u32 = LEAF_SHIFT + 3 * LEVEL_BITS;
/// A device's addresses differ in their low 48 bits. Pages of the root that are never used cost
/// nothing.
const ROOT_ENTRIES: usize = 1 << (48 - ROOT_SHIFT);
/// The bit of an entry that is set if it points to a span.
const SPAN_TAG: usize = 1;

/// Each entry is null, a pointer to a node of the next level, or a tagged pointer to a span.
struct Node([AtomicPtr<Node>; ENTRIES]);

impl Node {
    fn new() -> Self {
        Self([const { AtomicPtr::new(null_mut()) }; ENTRIES])
    }
}

#[inline]
fn entry_in<const N: usize>(
    level: &[AtomicPtr<Node>; N],
    address: u64,
    shift: u32,
) -> &AtomicPtr<Node> {
    &level[(address >> shift) as usize % N]
}

fn is_empty(level: &[AtomicPtr<Node>]) -> bool {
    level.iter().all(|entry| entry.load(Relaxed).is_null())
}

#[derive(Default)]
struct AddressSpan<T> {
    start: AtomicU64,
    /// 0 while the span is unused.
    size: AtomicU64,
    value: UnsafeCell<T>,
}

/// Owns everything that entries point to. `Arc` gives an address that stays valid when it moves.
struct Storage<T> {
    nodes: Vec<Arc<Node>>,
    unused_nodes: Vec<*mut Node>,
    /// By first address.
    spans: FxHashMap<u64, Arc<AddressSpan<Option<T>>>>,
    unused_spans: Vec<Arc<AddressSpan<Option<T>>>>,
}

pub struct PageTable<T> {
    root: Box<[AtomicPtr<Node>; ROOT_ENTRIES]>,
    storage: Mutex<Storage<T>>,
}

// SAFETY: the pointers are to memory that the table owns. A value is written under the lock, while
// its span is not in the tree, and `get`'s callers do not hold on to one that is being removed.
unsafe impl<T: Send + Sync> Sync for PageTable<T> {}

impl<T> PageTable<T> {
    pub fn new() -> Self {
        let storage = Storage {
            nodes: Vec::new(),
            unused_nodes: Vec::new(),
            spans: FxHashMap::default(),
            unused_spans: Vec::new(),
        };
        Self { root: bytemuck::zeroed_box(), storage: Mutex::new(storage) }
    }

    /// The value of the span that holds `address`, and the offset in it.
    ///
    /// # Safety
    ///
    /// That span is not removed until the reference is dropped. If no span holds `address`, the
    /// table does not reuse a span that was in it when this call began.
    #[inline]
    pub unsafe fn get(&self, address: u64) -> Option<(&T, u64)> {
        let mut shift = ROOT_SHIFT;
        let mut entry = entry_in(&self.root, address, shift).load(Acquire);
        while entry.addr() & SPAN_TAG == 0 {
            shift = shift.checked_sub(LEVEL_BITS)?;
            // SAFETY: an untagged entry is null or points to a node, which `storage` keeps.
            entry = entry_in(&unsafe { entry.as_ref() }?.0, address, shift).load(Acquire);
        }
        let span = entry.map_addr(|tagged| tagged - SPAN_TAG).cast::<AddressSpan<Option<T>>>();
        // SAFETY: a tagged entry points to a span, which `storage` keeps.
        let span = unsafe { &*span };
        let offset = address.wrapping_sub(span.start.load(Relaxed));
        if offset >= span.size.load(Acquire) {
            return None;
        }
        // SAFETY: the span holds the address, so the caller keeps its value from being written.
        Some((unsafe { &*span.value.get() }.as_ref()?, offset))
    }

    /// Adds `size` addresses from `start`, a multiple of 16. They overlap no other span.
    pub fn insert(&self, start: u64, size: u64, value: T) {
        debug_assert!(size > 0 && start.is_multiple_of(1 << LEAF_SHIFT));
        let mut storage = self.storage.lock();
        let span = storage.unused_spans.pop().unwrap_or_default();
        // SAFETY: an unused span has size 0, so no lookup reads its value.
        unsafe { *span.value.get() = Some(value) };
        span.start.store(start, Relaxed);
        span.size.store(size, Release);
        let entry = Arc::as_ptr(&span).cast::<Node>().cast_mut().map_addr(|it| it + SPAN_TAG);
        storage.spans.insert(start, span);
        storage.fill(&self.root, ROOT_SHIFT, granules(start, size), entry);
    }

    /// Takes out the span that begins at `start`.
    pub fn remove(&self, start: u64) -> Option<T> {
        let mut storage = self.storage.lock();
        let span = storage.spans.remove(&start)?;
        let size = span.size.swap(0, Relaxed);
        storage.fill(&self.root, ROOT_SHIFT, granules(start, size), null_mut());
        // SAFETY: `get`'s callers hold no reference to the value of a span that is being removed.
        let value = unsafe { &mut *span.value.get() }.take();
        storage.unused_spans.push(span);
        value
    }
}

/// A span's addresses, rounded up to whole entries of the last level.
fn granules(start: u64, size: u64) -> RangeInclusive<u64> {
    start..=(start + (size - 1)) | ((1 << LEAF_SHIFT) - 1)
}

impl<T> Storage<T> {
    /// Makes `addresses`, which lie under `level`, lead to `target`: a tagged span, or null.
    fn fill<const N: usize>(
        &mut self,
        level: &[AtomicPtr<Node>; N],
        shift: u32,
        addresses: RangeInclusive<u64>,
        target: *mut Node,
    ) {
        let (first, last) = addresses.into_inner();
        for page in first >> shift..=last >> shift {
            let (low, high) = (page << shift, page << shift | ((1 << shift) - 1));
            let entry = entry_in(level, low, shift);
            if first <= low && high <= last {
                entry.store(target, Release);
                continue;
            }
            let mut child = entry.load(Relaxed);
            assert!(child.addr() & SPAN_TAG == 0, "two spans overlap at {low:#x}");
            if child.is_null() {
                child = self.empty_node();
                entry.store(child, Release);
            }
            // SAFETY: it is neither null nor tagged, so it points to one of `nodes`.
            let below = unsafe { &(*child).0 };
            self.fill(below, shift - LEVEL_BITS, first.max(low)..=last.min(high), target);
            if target.is_null() && is_empty(below) {
                entry.store(null_mut(), Release);
                self.unused_nodes.push(child);
            }
        }
    }

    fn empty_node(&mut self) -> *mut Node {
        self.unused_nodes.pop().unwrap_or_else(|| {
            let node = Arc::new(Node::new());
            let pointer = Arc::as_ptr(&node).cast_mut();
            self.nodes.push(node);
            pointer
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn get(table: &PageTable<u64>, address: u64) -> Option<(u64, u64)> {
        // SAFETY: the tests look up a missing address only while no other thread runs, and never
        // remove a span while it is looked up.
        unsafe { table.get(address) }.map(|(&value, offset)| (value, offset))
    }

    /// As often a few bytes as a few gigabytes.
    fn any_size(random: &mut fastrand::Rng) -> u64 {
        let bits = random.u32(2..38);
        if random.bool() { 1 << bits } else { random.u64(1..=1 << bits) }
    }

    #[test]
    fn lookups_agree_with_an_ordered_map() {
        for (seed, base) in (0..).zip([1 << 8, 0x7fff_ff00_0000, 0xffff_8000_0000_0000]) {
            let mut random = fastrand::Rng::with_seed(seed);
            let (table, mut sizes) = (PageTable::new(), BTreeMap::<u64, u64>::new());
            for _ in 0..2000 {
                let near = base + any_size(&mut random);
                let neighbour = sizes.range(..=near).next_back().map(|(&at, &size)| (at, size));
                let (start, size) = match (neighbour, random.u8(..3)) {
                    (Some(span), 0) => span,
                    (Some((at, size)), 1) => (at + size, any_size(&mut random)),
                    _ => (near, any_size(&mut random)),
                };
                let start = start.next_multiple_of(16);
                let before_end = sizes.range(..start + size).next_back();
                if sizes.contains_key(&start) && Some((start, size)) == neighbour {
                    sizes.remove(&start);
                    assert_eq!(table.remove(start), Some(start));
                } else if before_end.is_none_or(|(at, size)| at + size <= start) {
                    sizes.insert(start, size);
                    table.insert(start, size, start);
                }
                let (end, inside) = (start + size, start + random.u64(..size));
                for address in [start - 1, start, inside, end - 1, end, near, random.u64(..)] {
                    let span = sizes.range(..=address).next_back();
                    let span = span.filter(|&(at, size)| address < at + size);
                    assert_eq!(get(&table, address), span.map(|(&at, _)| (at, address - at)));
                }
            }
            assert!(sizes.len() > 20, "only {} spans", sizes.len());
            sizes.keys().for_each(|&start| assert_eq!(table.remove(start), Some(start)));
            let storage = table.storage.lock();
            assert!(is_empty(&*table.root) && storage.unused_nodes.len() == storage.nodes.len());
        }
    }

    #[test]
    fn memory_follows_neither_the_size_of_spans_nor_the_number_that_have_gone() {
        let (table, size) = (PageTable::new(), (64 << 30) + 4);
        for start in (1..200).map(|serial| serial * (size + 12)) {
            table.insert(start, size, start);
            table.remove(start);
        }
        let storage = table.storage.lock();
        assert!(storage.nodes.len() <= 14 && storage.unused_spans.len() == 1);
    }

    #[test]
    fn a_span_stays_visible_while_its_neighbours_come_and_go() {
        let (table, start) = (&PageTable::new(), 0x1234_5670);
        table.insert(start, 4, 7);
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| {
                for size in (1..1000).map(|serial| serial * 48) {
                    let neighbours = [start - size, start + 16];
                    neighbours.iter().for_each(|&at| table.insert(at, size, 0));
                    neighbours.iter().for_each(|&at| assert_eq!(table.remove(at), Some(0)));
                }
            });
            while !writer.is_finished() {
                assert_eq!(get(table, start + 3), Some((7, 3)));
            }
        });
    }
}
