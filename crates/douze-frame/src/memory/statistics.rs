//! What a pool holds, in figures and as a picture.

use douze::HeapCategory;
use svg::Node;
use svg::node::element::{Group, Title};

use super::ResourcePool;
use super::heaps::{Heaps, PoolHeap};
use crate::picture::{LINE, bytes, document, rectangle, text};

/// The width in pixels of the largest heap's bar.
const BAR_WIDTH: f64 = 880.0;

/// What a [`ResourcePool`] holds.
#[doc(alias = "TotalStatistics")]
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStatistics {
    /// The bytes of its heaps.
    pub held: u64,
    /// The bytes of its resources, including dropped ones that the GPU may still be using.
    pub used: u64,
    /// The number of those resources.
    pub resources: usize,
    /// Each heap.
    pub heaps: Vec<HeapStatistics>,
}

/// One heap of a [`ResourcePool`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeapStatistics {
    /// The kind of resource in it.
    pub category: HeapCategory,
    /// Its size in bytes.
    pub size: u64,
    /// The bytes of its resources.
    pub used: u64,
    /// The number of its resources.
    pub resources: usize,
    /// The size of the largest resource that would fit.
    pub largest_free: u64,
    /// Whether its resources can move.
    pub is_movable: bool,
    /// Whether defragmentation is emptying it.
    pub is_draining: bool,
}

impl PoolHeap {
    fn statistics(&self) -> HeapStatistics {
        HeapStatistics {
            category: self.class.category,
            size: self.size,
            used: self.used,
            resources: self.ranges.len(),
            largest_free: u64::from(self.largest_free) * self.class.unit,
            is_movable: self.class.is_movable,
            is_draining: self.is_draining,
        }
    }

    /// The start and the end of each stretch of resources. Gaps under `precision` bytes are left
    /// out, so that the size of a picture does not depend on the number of resources.
    fn stretches(&self, precision: u64) -> Vec<[u64; 2]> {
        let ranges = self.ranges.iter().map(|(_, range)| {
            let start = u64::from(range.allocation.offset) * self.class.unit;
            [start, start + range.size]
        });
        let mut stretches: Vec<_> = ranges.collect();
        stretches.sort_unstable();
        stretches.dedup_by(|next, kept| {
            let joins = next[0] - kept[1] <= precision;
            kept[1] = if joins { next[1] } else { kept[1] };
            joins
        });
        stretches
    }
}

impl Heaps {
    fn statistics(&self) -> PoolStatistics {
        let heaps: Vec<_> = self.all.iter().map(|(_, heap)| heap.statistics()).collect();
        PoolStatistics {
            held: self.held(),
            used: heaps.iter().map(|heap| heap.used).sum(),
            resources: heaps.iter().map(|heap| heap.resources).sum(),
            heaps,
        }
    }
}

impl ResourcePool {
    /// What the pool holds now. The time that this takes grows with the heaps, not the resources.
    #[doc(alias = "CalculateStatistics")]
    pub fn statistics(&self) -> PoolStatistics {
        let mut heaps = self.heaps.lock();
        heaps.collect();
        heaps.statistics()
    }

    /// A picture of the pool: a bar for each heap, all to one scale, filled where resources lie.
    #[doc(alias = "BuildStatsString")]
    pub fn to_svg(&self) -> String {
        let mut heaps = self.heaps.lock();
        heaps.collect();
        let statistics = heaps.statistics();
        let largest = statistics.heaps.iter().map(|heap| heap.size).max().unwrap_or(1);
        let pixels = |size: u64| BAR_WIDTH * size as f64 / largest as f64;

        let mut y = 1.5 * LINE;
        let mut content = Group::new().add(text(&statistics.to_string(), LINE, y, "start"));
        for ((_, heap), figures) in heaps.all.iter().zip(&statistics.heaps) {
            y += 1.5 * LINE;
            content.append(text(&figures.to_string(), LINE, y, "start"));
            y += LINE / 4.0;
            let bar = rectangle(LINE, y, pixels(heap.size), LINE, "#f6f8fa");
            content.append(bar.set("stroke", "#8c959f"));
            for [start, end] in heap.stretches(largest / BAR_WIDTH as u64 / 2) {
                let (x, width) = (LINE + pixels(start), pixels(end - start).max(0.5));
                let tooltip = Title::new(format!("{} at {}", bytes(end - start), bytes(start)));
                content.append(rectangle(x, y, width, LINE, kind(figures.category).1).add(tooltip));
            }
            y += LINE;
        }
        document(content, BAR_WIDTH + LINE, y)
    }
}

/// The name and the colour of a category.
fn kind(category: HeapCategory) -> (&'static str, &'static str) {
    match category {
        HeapCategory::Buffers => ("buffers", "#e0a030"),
        HeapCategory::Targets => ("targets", "#4c94d8"),
        HeapCategory::OtherTextures => ("textures", "#48a870"),
    }
}

impl std::fmt::Display for PoolStatistics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} resources use {} of {}", self.resources, bytes(self.used), bytes(self.held))
    }
}

impl std::fmt::Display for HeapStatistics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [used, size, free] = [self.used, self.size, self.largest_free].map(bytes);
        let (count, name) = (self.resources, kind(self.category).0);
        write!(f, "{name}: {count} in {used} of {size}, largest gap {free}")?;
        f.write_str(if self.is_draining { ", draining" } else { "" })
    }
}
