//! Gives offsets to blocks so that no two that are live together overlap.
//!
//! The smallest such heap is NP-hard to find. Placing the largest blocks first, each as low as it
//! fits, comes within a few percent of the peak of live bytes, which no heap can beat.

use std::cmp::Reverse;

/// A block of memory that is live from one pass to another, both included.
#[derive(Debug, Clone, Copy)]
pub(super) struct Block {
    pub size: u64,
    /// A power of two.
    pub alignment: u64,
    pub first: u32,
    pub last: u32,
}

#[derive(Debug)]
pub(super) struct Packing {
    /// One for each block, in the order given.
    pub offsets: Vec<u64>,
    pub size: u64,
    pub peak_live_bytes: u64,
}

/// How many pairs of blocks all attempts together may compare: about half a millisecond.
const PAIR_BUDGET: usize = 500_000;
const MAX_ATTEMPTS: usize = 16;

/// The sum of all sizes and alignments must fit in 64 bits.
pub(super) fn pack(blocks: &[Block]) -> Packing {
    let peak_live_bytes = peak_live_bytes(blocks);
    let mut order: Vec<usize> = (0..blocks.len()).collect();
    order.sort_unstable_by_key(|&index| {
        let Block { size, first, last, .. } = blocks[index];
        (Reverse((size, last - first)), index)
    });

    let pairs = blocks.len().saturating_pow(2) / 2;
    let mut best = Packing { offsets: Vec::new(), size: u64::MAX, peak_live_bytes };
    for _ in 0..(PAIR_BUDGET / pairs.max(1)).clamp(1, MAX_ATTEMPTS) {
        let offsets = place_in_order(blocks, &order);
        let end = |index: usize| offsets[index] + blocks[index].size;
        let size = (0..blocks.len()).map(end).max().unwrap_or(0);
        // The blocks that ended above the peak are placed earlier in the next attempt.
        for position in 0..order.len() {
            if end(order[position]) > peak_live_bytes {
                order[position / 2..=position].rotate_right(1);
            }
        }
        if size < best.size {
            best = Packing { offsets, size, peak_live_bytes };
        }
        if best.size == peak_live_bytes {
            break;
        }
    }
    best
}

#[derive(Clone, Copy)]
struct Placed {
    offset: u64,
    end: u64,
    first: u32,
    last: u32,
}

fn place_in_order(blocks: &[Block], order: &[usize]) -> Vec<u64> {
    let mut offsets = vec![0; blocks.len()];
    let mut by_offset: Vec<Placed> = Vec::with_capacity(blocks.len());
    for &index in order {
        let Block { size, first, last, .. } = blocks[index];
        let offset = lowest_fit(&by_offset, &blocks[index]);
        let position = by_offset.partition_point(|other| other.offset <= offset);
        by_offset.insert(position, Placed { offset, end: offset + size, first, last });
        offsets[index] = offset;
    }
    offsets
}

fn lowest_fit(by_offset: &[Placed], block: &Block) -> u64 {
    let mask = block.alignment - 1;
    let mut offset = 0;
    for other in by_offset {
        if other.offset >= offset + block.size {
            break;
        }
        // Whether two lifetimes meet is as good as random, so a branch here would mispredict.
        let meets = (other.first <= block.last) & (block.first <= other.last);
        let above = (other.end + mask) & !mask;
        offset = offset.max(std::hint::select_unpredictable(meets, above, 0));
    }
    offset
}

fn peak_live_bytes(blocks: &[Block]) -> u64 {
    let passes = blocks.iter().map(|block| block.last as usize + 1).max().unwrap_or(0);
    let mut born_and_dead = vec![(0, 0); passes];
    for block in blocks {
        born_and_dead[block.first as usize].0 += block.size;
        born_and_dead[block.last as usize].1 += block.size;
    }
    let (mut live, mut peak) = (0, 0);
    for (born, dead) in born_and_dead {
        peak = u64::max(peak, live + born);
        live = live + born - dead;
    }
    peak
}
