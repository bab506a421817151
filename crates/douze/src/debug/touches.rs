//! A set of uses of one resource, searched by the positions and texels that they touch.
//!
//! Noting a use is one push, in any order: a frame may read ten thousand constants from one buffer.
//! The first search arranges them as a tree of bounding boxes. The root of any slice is its middle
//! element, and the halves on either side are its subtrees.

use std::ops::Range;

use douze_types::TexelBox;

use super::event::Coverage;
use super::report::Cause;

/// What a use does to some positions: a buffer's bytes, or a texture's subresources.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Footprint {
    pub positions: Range<u64>,
    pub writes: bool,
    pub coverage: Coverage,
}

#[derive(Debug)]
struct Touch {
    footprint: Footprint,
    cause: Cause,
    /// How many were noted before it.
    number: usize,
}

#[derive(Debug)]
pub(super) struct Touches {
    touches: Vec<Touch>,
    /// For each touch, a footprint that encloses its subtree. Empty until they are arranged.
    hulls: Vec<Footprint>,
}

impl Footprint {
    fn meets(&self, other: &Self) -> bool {
        let (these, those) = (&self.positions, &other.positions);
        let holds = |a: &Range<u64>, b: &Range<u64>| a.start <= b.start && b.end <= a.end;
        these.start.max(those.start) < these.end.min(those.end)
            && match (self.coverage, other.coverage) {
                (Coverage::All, Coverage::Somewhere) => holds(these, those),
                (Coverage::Somewhere, Coverage::All) => holds(those, these),
                (this, that) => this.surely_meets(that),
            }
    }

    /// Grows to enclose `other`.
    fn enclose(&mut self, other: &Self) {
        let (these, those) = (&self.positions, &other.positions);
        self.positions = these.start.min(those.start)..these.end.max(those.end);
        self.coverage = match (self.coverage, other.coverage) {
            (Coverage::Texels(a), Coverage::Texels(b)) => Coverage::Texels(TexelBox {
                left: a.left.min(b.left),
                top: a.top.min(b.top),
                front: a.front.min(b.front),
                right: a.right.max(b.right),
                bottom: a.bottom.max(b.bottom),
                back: a.back.max(b.back),
            }),
            _ => Coverage::All,
        };
    }

    fn first_texel(&self) -> [u32; 3] {
        match self.coverage {
            Coverage::Texels(texels) => [texels.left, texels.top, texels.front],
            _ => [0; 3],
        }
    }
}

impl Touches {
    pub fn new(footprint: Footprint, cause: Cause) -> Self {
        Self { touches: vec![Touch { footprint, cause, number: 0 }], hulls: Vec::new() }
    }

    pub fn push(&mut self, footprint: Footprint, cause: Cause) {
        if self.touches.last().is_none_or(|last| last.footprint != footprint) {
            self.touches.push(Touch { footprint, cause, number: self.touches.len() });
            self.hulls.clear();
        }
    }

    pub fn is_only(&self, footprint: &Footprint) -> bool {
        matches!(&self.touches[..], [only] if only.footprint == *footprint)
    }

    /// Of the uses that meet `new`, the one that starts lowest, and of those the earliest. Returns
    /// the first position that they share, and its cause.
    pub fn first_meeting(&mut self, new: &Footprint) -> Option<(u64, Cause)> {
        if self.hulls.is_empty() {
            self.touches.sort_by_key(|touch| touch.footprint.positions.start);
            self.hulls.resize(self.touches.len(), self.touches[0].footprint.clone());
            arrange(&mut self.touches, &mut self.hulls);
        }
        let Touch { footprint, cause, .. } = search(&self.touches, &self.hulls, new)?;
        Some((footprint.positions.start.max(new.positions.start), *cause))
    }
}

/// Makes a tree of `touches`, which are in order of first position, and returns its hull.
fn arrange<'a>(touches: &mut [Touch], hulls: &'a mut [Footprint]) -> Option<&'a Footprint> {
    let (root, first, last) = (touches.len() / 2, touches.first()?, touches.last()?);
    // Positions cannot tell these apart, so texels must.
    if root > 0 && first.footprint.positions.start == last.footprint.positions.start {
        let axis = widest_axis(touches);
        touches.select_nth_unstable_by_key(root, |touch| touch.footprint.first_texel()[axis]);
    }
    let mut hull = touches[root].footprint.clone();
    for half in [0..root, root + 1..touches.len()] {
        if let Some(half) = arrange(&mut touches[half.clone()], &mut hulls[half]) {
            hull.enclose(half);
        }
    }
    hulls[root] = hull;
    Some(&hulls[root])
}

/// The axis along which the first texels of `touches` lie furthest apart.
fn widest_axis(touches: &[Touch]) -> usize {
    let spread = |&axis: &usize| {
        let starts = touches.iter().map(|touch| touch.footprint.first_texel()[axis]);
        Some(starts.clone().max()? - starts.min()?)
    };
    (0..3).max_by_key(spread).unwrap_or(0)
}

fn search<'a>(touches: &'a [Touch], hulls: &[Footprint], new: &Footprint) -> Option<&'a Touch> {
    let root = touches.len() / 2;
    if !hulls.get(root)?.meets(new) {
        return None;
    }
    let found = [
        search(&touches[..root], &hulls[..root], new),
        touches[root].footprint.meets(new).then_some(&touches[root]),
        search(&touches[root + 1..], &hulls[root + 1..], new),
    ];
    found.into_iter().flatten().min_by_key(|touch| (touch.footprint.positions.start, touch.number))
}

#[cfg(test)]
mod tests {
    use super::super::report::CauseKind;
    use super::*;

    fn random_footprint(random: &mut fastrand::Rng) -> Footprint {
        let [(left, right), (top, bottom), (front, back)] = [40, 40, 4].map(|size| {
            let start = random.u32(0..size);
            (start, start + random.u32(0..8))
        });
        let coverage = match random.u8(0..60) {
            0 => Coverage::All,
            1 => Coverage::Unknown,
            2..6 => Coverage::Somewhere,
            _ => Coverage::Texels(TexelBox { left, top, front, right, bottom, back }),
        };
        let start = random.u64(0..4);
        Footprint { positions: start..start + random.u64(0..3), writes: true, coverage }
    }

    fn lies_in(inner: &Footprint, outer: &Footprint) -> bool {
        (inner.coverage, outer.coverage) == (Coverage::Somewhere, Coverage::All)
            && inner.positions.clone().all(|at| outer.positions.contains(&at))
    }

    #[test]
    fn a_search_finds_the_use_that_a_scan_in_order_of_position_does() {
        let random = &mut fastrand::Rng::with_seed(8);
        let kinds = [CauseKind::Use, CauseKind::Barrier, CauseKind::Promotion, CauseKind::Decay];
        let random_use = |random: &mut fastrand::Rng| {
            let kind = kinds[random.usize(..kinds.len())];
            (random_footprint(random), kind.at(std::panic::Location::caller()))
        };
        for _ in 0..10 {
            let (footprint, cause) = random_use(random);
            let mut uses = vec![(footprint.clone(), cause)];
            let mut touches = Touches::new(footprint, cause);
            for _ in 0..150 {
                for new in std::iter::repeat_with(|| random_footprint(random)).take(5) {
                    let scanned = uses.iter().find_map(|(old, cause)| {
                        let shared = old.positions.clone().find(|at| new.positions.contains(at))?;
                        let meets = old.coverage.surely_meets(new.coverage)
                            || lies_in(old, &new)
                            || lies_in(&new, old);
                        meets.then_some((shared, *cause))
                    });
                    assert_eq!(touches.first_meeting(&new), scanned);
                }
                let (footprint, cause) = random_use(random);
                touches.push(footprint.clone(), cause);
                uses.push((footprint, cause));
                uses.sort_by_key(|(footprint, _)| footprint.positions.start);
            }
        }
    }
}
