//! Queries that can be rewritten with no reset, overlap each other and span any commands.
//!
//! A Vulkan query can do none of that. So results live in a plain buffer, and each recording
//! measures into Vulkan queries of its own ([`slots`]), one for each timestamp and for each *span*:
//! a stretch of draws in one pass during which no query begins or ends. A meta pass moves the
//! measurements into the buffers before they are read, and at the end of the recording.

mod slots;

use std::ops::Range;

use ash::vk;
use douze_types::{QUERY_RESULT_SIZE, QueryType};

pub(crate) use slots::Kind;
pub(super) use slots::QueryPools;

use self::slots::Slots;
use super::CommandEncoder;
use crate::{BufferRange, QueueKind, Result};

/// A buffer of query results, a `u64` each, that starts an allocation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct QueryResults {
    /// The first result.
    pub start: BufferRange,
    /// How many there are.
    pub count: u32,
}

/// An occlusion query that has begun.
#[derive(Clone, Copy)]
pub struct OcclusionQuery {
    query: QueryType,
    /// It counts every span from this one.
    first_slot: u32,
}

impl OcclusionQuery {
    /// Whether it counts samples or only says if there were any.
    pub fn query_type(&self) -> QueryType {
        self.query
    }
}

/// Neighbouring results of one buffer, measured in neighbouring slots. One command stores them all.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub results: QueryResults,
    pub query: QueryType,
    pub first_index: u32,
    pub count: u32,
    pub first_slot: u32,
    /// 1 for a timestamp; for an occlusion query, its spans.
    pub slots_each: u32,
}

impl Run {
    pub fn slots(&self) -> Range<u32> {
        self.first_slot..self.first_slot + self.count * self.slots_each
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        (self.results, self.query, self.slots_each) == (next.results, next.query, next.slots_each)
            && self.first_index + self.count == next.first_index
            && self.slots().end == next.first_slot
    }
}

impl Kind {
    pub fn of(query: QueryType) -> Self {
        if query == QueryType::Timestamp { Self::Timestamp } else { Self::Occlusion }
    }
}

/// The size of this many results.
pub(crate) fn result_bytes(count: u32) -> u64 {
    u64::from(count) * QUERY_RESULT_SIZE
}

#[derive(Default)]
pub(crate) struct Queries {
    /// By [`Kind`].
    slots: [Slots; 2],
    /// How many occlusion queries are open, and how many of those count samples exactly.
    open: u32,
    precise: u32,
    /// The Vulkan occlusion query that is counting.
    span: Option<(vk::QueryPool, u32)>,
    /// What has ended, and is not in its buffer yet.
    pub ended: Vec<Run>,
}

impl Queries {
    pub(super) fn clear(&mut self) {
        self.slots.iter_mut().for_each(Slots::clear);
        (self.open, self.precise, self.span) = (0, 0, None);
        self.ended.clear();
    }

    fn next_slot(&self, kind: Kind) -> u32 {
        self.slots[kind as usize].used()
    }

    /// Notes that result `index` is made of the slots from `first_slot` to the latest.
    fn end(&mut self, query: QueryType, first_slot: u32, results: QueryResults, index: u32) {
        let slots_each = self.next_slot(Kind::of(query)) - first_slot;
        let run = Run { results, query, first_index: index, count: 1, first_slot, slots_each };
        match self.ended.last_mut() {
            Some(last) if last.is_continued_by(&run) => last.count += 1,
            _ => self.ended.push(run),
        }
    }
}

impl CommandEncoder {
    /// Starts an occlusion query. One that counts samples needs `occlusionQueryPrecise`.
    pub fn begin_occlusion_query(&mut self, query: QueryType) -> OcclusionQuery {
        self.end_occlusion_span();
        self.queries.open += 1;
        self.queries.precise += u32::from(query == QueryType::Occlusion);
        OcclusionQuery { query, first_slot: self.queries.next_slot(Kind::Occlusion) }
    }

    /// Ends `open`, whose result goes to number `index` of `results`.
    ///
    /// # Safety
    ///
    /// This recording began `open` and has not ended it. `results` is held, and has that index.
    pub unsafe fn end_occlusion_query(
        &mut self,
        open: OcclusionQuery,
        results: QueryResults,
        index: u32,
    ) {
        self.end_occlusion_span();
        self.queries.open -= 1;
        self.queries.precise -= u32::from(open.query == QueryType::Occlusion);
        self.queries.end(open.query, open.first_slot, results, index);
    }

    /// Takes a timestamp after all earlier work, for number `index` of `results`.
    ///
    /// # Safety
    ///
    /// The family has timestamps. `results` is held, and has that index.
    pub unsafe fn write_timestamp(&mut self, results: QueryResults, index: u32) -> Result<()> {
        let slot = self.queries.next_slot(Kind::Timestamp);
        let (pool, query) = self.take_slot(Kind::Timestamp)?;
        // Barriers count towards the work before, but are not worth breaking a pass for.
        let buffer = if self.is_in_pass { self.buffer } else { self.flush() };
        let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
        // SAFETY: the caller's contract, and the prologue resets this unused query.
        unsafe { self.device.raw().cmd_write_timestamp2(buffer, stage, pool, query) };
        self.queries.end(QueryType::Timestamp, slot, results, index);
        Ok(())
    }

    /// Whether some results have yet to reach their buffers, which takes a family that can compute.
    pub fn has_ended_queries(&self) -> bool {
        !self.queries.ended.is_empty()
    }

    /// Starts counting before a draw, if a query is open. The draw's pass has begun.
    #[inline]
    pub(super) fn begin_occlusion_span(&mut self) -> Result<()> {
        let is_due = self.queries.open > 0 && self.queries.span.is_none();
        if is_due { self.open_occlusion_span() } else { Ok(()) }
    }

    fn open_occlusion_span(&mut self) -> Result<()> {
        let is_precise = self.queries.precise > 0;
        let flags = if is_precise { vk::QueryControlFlags::PRECISE } else { Default::default() };
        let (pool, index) = self.take_slot(Kind::Occlusion)?;
        // SAFETY: no other span is open, and the prologue resets this unused query.
        unsafe { self.device.raw().cmd_begin_query(self.buffer, pool, index, flags) };
        self.queries.span = Some((pool, index));
        Ok(())
    }

    /// Stops counting, until the next draw.
    pub(super) fn end_occlusion_span(&mut self) {
        if let Some((pool, index)) = self.queries.span.take() {
            // SAFETY: the query began in the pass that is still open.
            unsafe { self.device.raw().cmd_end_query(self.buffer, pool, index) };
        }
    }

    fn take_slot(&mut self, kind: Kind) -> Result<(vk::QueryPool, u32)> {
        self.queries.slots[kind as usize].take(&self.device, &mut self.store.query_pools, kind)
    }

    /// Writes a `u64` for each of `slots`.
    ///
    /// # Safety
    ///
    /// The slots have ended, so the wait for them is finite. `to` is held, with room for them.
    pub(crate) unsafe fn copy_slots(&mut self, kind: Kind, slots: Range<u32>, to: BufferRange) {
        let (buffer, raw) = (self.flush(), self.device.raw());
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        for (pool, first, part) in self.queries.slots[kind as usize].by_pool(slots.clone()) {
            let (at, count) = (to.skip(result_bytes(part.start - slots.start)), part.len() as u32);
            // SAFETY: no pass is open, and the caller vouches for the rest.
            unsafe {
                raw.cmd_copy_query_pool_results(
                    buffer,
                    pool,
                    first,
                    count,
                    at.buffer,
                    at.offset,
                    QUERY_RESULT_SIZE,
                    flags,
                );
            }
        }
    }

    /// Resets every used slot in a command buffer to run ahead of the others, so that no render
    /// pass is broken for it and the recording can run again.
    pub(super) fn record_query_resets(&mut self) -> Result<Option<(QueueKind, vk::CommandBuffer)>> {
        let (device, all_slots) = (&self.device, &self.queries.slots);
        if all_slots.iter().all(|slots| slots.used() == 0) {
            return Ok(None);
        }
        // A transfer-only family cannot reset queries.
        let kind = if self.first_kind == QueueKind::Direct {
            QueueKind::Direct
        } else {
            QueueKind::Compute
        };
        let buffer = self.store.pool(device, kind)?.record(|buffer| {
            for (pool, first, part) in all_slots.iter().flat_map(|it| it.by_pool(0..it.used())) {
                // SAFETY: the family can compute, and the queries are this recording's alone.
                unsafe {
                    device.raw().cmd_reset_query_pool(buffer, pool, first, part.len() as u32)
                };
            }
        })?;
        Ok(Some((kind, buffer)))
    }
}
