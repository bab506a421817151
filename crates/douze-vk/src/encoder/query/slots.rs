//! The Vulkan queries of one recording, each used once and numbered in the order of use.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use crate::{Device, Owned, Result};

const SLOTS_PER_POOL: u32 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Occlusion,
    Timestamp,
}

/// A store's pools of each [`Kind`], and how many of them its recordings have taken.
#[derive(Default)]
pub(crate) struct QueryPools([(Vec<Owned<vk::QueryPool>>, usize); 2]);

impl QueryPools {
    /// Makes every pool free again.
    pub fn reset(&mut self) {
        self.0.iter_mut().for_each(|(_, taken)| *taken = 0);
    }

    fn take(&mut self, device: &Arc<Device>, kind: Kind) -> Result<vk::QueryPool> {
        let (pools, taken) = &mut self.0[kind as usize];
        if *taken == pools.len() {
            let info = vk::QueryPoolCreateInfo::default().query_count(SLOTS_PER_POOL);
            let info = info.query_type(match kind {
                Kind::Occlusion => vk::QueryType::OCCLUSION,
                Kind::Timestamp => vk::QueryType::TIMESTAMP,
            });
            // SAFETY: every device has both types.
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
