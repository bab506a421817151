//! The Vulkan queries of one list, each used once and numbered in the order of use.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use douze_types::{CommandListType, QueryType};
use douze_vk::{Owned, QueueKind};

use crate::Result;
use crate::list::{Recorder, Segment};

const SLOTS_PER_POOL: u32 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Occlusion,
    Timestamp,
}

impl Kind {
    pub fn of(query: QueryType) -> Self {
        if query == QueryType::Timestamp { Self::Timestamp } else { Self::Occlusion }
    }
}

/// An allocator's pools of each [`Kind`], and how many of them its lists have taken.
#[derive(Default)]
pub(crate) struct QueryPools([(Vec<Owned<vk::QueryPool>>, usize); 2]);

impl QueryPools {
    /// Makes every pool free again.
    pub fn reset(&mut self) {
        self.0.iter_mut().for_each(|(_, taken)| *taken = 0);
    }

    fn take(&mut self, device: &Arc<douze_vk::Device>, kind: Kind) -> Result<vk::QueryPool> {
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

/// The slots of one kind that a list has used.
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

impl Recorder {
    /// The next unused query.
    pub(super) fn take_slot(&mut self, kind: Kind) -> Result<(vk::QueryPool, u32)> {
        let index = self.queries.slots[kind as usize].used % SLOTS_PER_POOL;
        if index == 0 {
            let device = self.shared.vk.clone();
            let pool = self.store()?.query_pools.take(&device, kind)?;
            self.queries.slots[kind as usize].pools.push(pool);
        }
        let slots = &mut self.queries.slots[kind as usize];
        slots.used += 1;
        Ok((slots.pools[slots.pools.len() - 1], index))
    }

    /// Resets every used slot in a command buffer ahead of the list's, so that no render pass is
    /// broken for it and the list can run again.
    pub(super) fn prepend_slot_resets(&mut self) -> Result<()> {
        if self.queries.slots.iter().all(|slots| slots.used == 0) {
            return Ok(());
        }
        // A transfer-only family cannot reset queries.
        let kind = if self.list_type == CommandListType::Direct {
            QueueKind::Direct
        } else {
            QueueKind::Compute
        };
        let (shared, all_slots) = (self.shared.clone(), std::mem::take(&mut self.queries.slots));
        let buffer = self.store()?.pool(&shared, kind)?.record(|commands| {
            for (pool, first, part) in all_slots.iter().flat_map(|it| it.by_pool(0..it.used)) {
                // SAFETY: the family can compute, and the queries are this list's alone.
                unsafe {
                    shared.vk.raw().cmd_reset_query_pool(commands, pool, first, part.len() as u32)
                };
            }
        })?;
        self.queries.slots = all_slots;
        self.recording.segments.insert(0, Segment::new(kind, buffer));
        Ok(())
    }
}
