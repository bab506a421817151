//! The Vulkan queries of one recording, each used once and numbered in the order of use.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use douze_types::QueryType;

use crate::{Device, Owned, Result};

const SLOTS_PER_POOL: u32 = 256;

/// What a Vulkan query measures. One of each kind can be active at a time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Stream0,
    Stream1,
    Stream2,
    Stream3,
    Occlusion,
    Statistics,
    Timestamp,
}

impl Kind {
    pub const ALL: [Self; 7] = {
        use Kind::*;
        [Stream0, Stream1, Stream2, Stream3, Occlusion, Statistics, Timestamp]
    };

    pub fn of(query: QueryType) -> Self {
        Self::ALL.into_iter().find(|kind| kind.query() == query).unwrap_or(Self::Occlusion)
    }

    /// The D3D12 query whose result is laid out as this kind's is.
    pub const fn query(self) -> QueryType {
        match self {
            Self::Stream0 => QueryType::SoStatisticsStream0,
            Self::Stream1 => QueryType::SoStatisticsStream1,
            Self::Stream2 => QueryType::SoStatisticsStream2,
            Self::Stream3 => QueryType::SoStatisticsStream3,
            Self::Occlusion => QueryType::Occlusion,
            Self::Statistics => QueryType::PipelineStatistics,
            Self::Timestamp => QueryType::Timestamp,
        }
    }

    /// The vertex stream whose primitives it counts.
    pub fn stream(self) -> Option<u32> {
        Some(self as u32).filter(|&stream| stream <= Self::Stream3 as u32)
    }

    /// Its bit in a set of kinds.
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A store's pools of each [`Kind`], and how many of them its recordings have taken.
#[derive(Default)]
pub(crate) struct QueryPools([(Vec<Owned<vk::QueryPool>>, usize); Kind::ALL.len()]);

impl QueryPools {
    /// Makes every pool free again.
    pub fn reset(&mut self) {
        self.0.iter_mut().for_each(|(_, taken)| *taken = 0);
    }

    fn take(&mut self, device: &Arc<Device>, kind: Kind) -> Result<vk::QueryPool> {
        let (pools, taken) = &mut self.0[kind as usize];
        if *taken == pools.len() {
            let info = vk::QueryPoolCreateInfo::default().query_count(SLOTS_PER_POOL);
            // Vulkan's first statistics are D3D12's, in the same order.
            let statistics = (1 << QueryType::PipelineStatistics.counters()) - 1;
            let info = match kind {
                Kind::Occlusion => info.query_type(vk::QueryType::OCCLUSION),
                Kind::Timestamp => info.query_type(vk::QueryType::TIMESTAMP),
                Kind::Statistics => info
                    .query_type(vk::QueryType::PIPELINE_STATISTICS)
                    .pipeline_statistics(vk::QueryPipelineStatisticFlags::from_raw(statistics)),
                _ => info.query_type(vk::QueryType::TRANSFORM_FEEDBACK_STREAM_EXT),
            };
            // SAFETY: whoever began the query has vouched that the device has its type.
            pools.push(unsafe {
                device.own("vkCreateQueryPool", |raw| raw.create_query_pool(&info, None))
            }?);
        }
        *taken += 1;
        Ok(pools[*taken - 1].raw())
    }
}

/// The slots of one kind that a recording has used.
#[derive(Default)]
pub(super) struct Slots {
    pools: Vec<vk::QueryPool>,
    used: u32,
}

impl Slots {
    pub fn clear(&mut self) {
        self.pools.clear();
        self.used = 0;
    }

    pub fn used(&self) -> u32 {
        self.used
    }

    /// The next unused query.
    pub fn take(
        &mut self,
        device: &Arc<Device>,
        pools: &mut QueryPools,
        kind: Kind,
    ) -> Result<(vk::QueryPool, u32)> {
        let index = self.used % SLOTS_PER_POOL;
        if index == 0 {
            self.pools.push(pools.take(device, kind)?);
        }
        self.used += 1;
        Ok((self.pools[self.pools.len() - 1], index))
    }

    /// Splits `slots` where pools end. Gives each pool, the first query in it, and the slots.
    pub fn by_pool(
        &self,
        slots: Range<u32>,
    ) -> impl Iterator<Item = (vk::QueryPool, u32, Range<u32>)> {
        let pools = slots.start / SLOTS_PER_POOL..slots.end.div_ceil(SLOTS_PER_POOL);
        let parts = pools.map(move |pool| {
            let base = pool * SLOTS_PER_POOL;
            let part = slots.start.max(base)..slots.end.min(base + SLOTS_PER_POOL);
            (self.pools[pool as usize], part.start - base, part)
        });
        parts.filter(|(_, _, part)| !part.is_empty())
    }
}
