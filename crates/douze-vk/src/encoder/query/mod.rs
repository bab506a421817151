//! Queries that can be rewritten with no reset, overlap each other and span any commands.
//!
//! A Vulkan query can do none of that. So results live in a plain buffer, and each recording
//! measures into Vulkan queries of its own ([`slots`]), one for each timestamp and for each *span*:
//! one dispatch, or a stretch of draws in one pass during which no query begins or ends. No span
//! covers a meta pass, so douze's own shaders are never counted. A meta pass moves the
//! measurements into the buffers before they are read, and at the end of the recording.

mod slots;

use std::ops::Range;

use ash::vk;
use douze_types::QueryType;

pub(crate) use slots::Kind;
pub(super) use slots::QueryPools;

use self::slots::Slots;
use super::CommandEncoder;
use crate::{BufferRange, QueueKind, Result};

/// A buffer of query results that starts an allocation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct QueryResults {
    /// The first result.
    pub start: BufferRange,
    /// How many there are.
    pub count: u32,
}

/// A query that has begun.
#[derive(Clone, Copy)]
pub struct OpenQuery {
    query: QueryType,
    /// It counts every span from this one.
    first_slot: u32,
}

impl OpenQuery {
    /// What it measures.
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
    /// 1 for a timestamp; for any other query, its spans.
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

#[derive(Default)]
pub(crate) struct Queries {
    /// By [`Kind`], as are the next two.
    slots: [Slots; Kind::ALL.len()],
    /// How many queries are open.
    open: [u32; Kind::ALL.len()],
    /// The Vulkan query that is counting, for the kinds in `counting`.
    spans: [(vk::QueryPool, u32); Kind::ALL.len()],
    /// The set of kinds with an open query.
    wanted: u8,
    /// The part of that set whose span has begun.
    counting: u8,
    /// How many of the open occlusion queries count samples exactly.
    precise: u32,
    /// What has ended, and is not in its buffer yet.
    pub ended: Vec<Run>,
}

impl Queries {
    pub(super) fn clear(&mut self) {
        self.slots.iter_mut().for_each(Slots::clear);
        (self.open, self.wanted, self.counting, self.precise) = Default::default();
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
    /// Starts any query but a timestamp.
    ///
    /// # Safety
    ///
    /// The device has the query, and for one that counts samples `occlusionQueryPrecise`. The family
    /// can draw until the query ends.
    pub unsafe fn begin_query(&mut self, query: QueryType) -> OpenQuery {
        let kind = Kind::of(query);
        self.end_spans(kind.bit());
        self.queries.open[kind as usize] += 1;
        self.queries.wanted |= kind.bit();
        self.queries.precise += u32::from(query == QueryType::Occlusion);
        OpenQuery { query, first_slot: self.queries.next_slot(kind) }
    }

    /// Ends `open`, whose result goes to number `index` of `results`.
    ///
    /// # Safety
    ///
    /// This recording began `open` and has not ended it. `results` is held, and has that index.
    pub unsafe fn end_query(&mut self, open: OpenQuery, results: QueryResults, index: u32) {
        let kind = Kind::of(open.query);
        self.end_spans(kind.bit());
        self.queries.open[kind as usize] -= 1;
        if self.queries.open[kind as usize] == 0 {
            self.queries.wanted &= !kind.bit();
        }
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
    pub(super) fn begin_draw_spans(&mut self) -> Result<()> {
        let due = self.queries.wanted & !self.queries.counting;
        if due != 0 { self.open_spans(due) } else { Ok(()) }
    }

    /// The same before a dispatch, which follows a [`flush`](Self::flush).
    #[inline]
    pub(super) fn begin_dispatch_span(&mut self) -> Result<()> {
        let due = self.queries.wanted & Kind::Statistics.bit();
        if due != 0 { self.open_spans(due) } else { Ok(()) }
    }

    #[inline(never)]
    fn open_spans(&mut self, mut kinds: u8) -> Result<()> {
        // A pool that counts vertices may not be active during a mesh draw (07076).
        if self.is_in_pass && self.state.has_mesh_pipeline() {
            kinds &= !Kind::Statistics.bit();
        }
        // A stream that nothing is captured from counts nothing, and needs no span.
        let limit = self.device.capabilities().later_limits.max_queried_streams;
        let streams = if self.capture.iter().any(Option::is_some) { limit } else { 0 };
        let is_due = |it: &Kind| kinds & it.bit() != 0 && it.stream().is_none_or(|it| it < streams);
        for kind in Kind::ALL.into_iter().filter(is_due) {
            let is_precise = kind == Kind::Occlusion && self.queries.precise > 0;
            let flags =
                if is_precise { vk::QueryControlFlags::PRECISE } else { Default::default() };
            let (pool, index) = self.take_slot(kind)?;
            let indexed =
                self.device.extensions().transform_feedback.fp().cmd_begin_query_indexed_ext;
            // SAFETY: no other span of this kind is open, the prologue resets this unused query,
            // and a device that captures has the extension.
            unsafe {
                match kind.stream() {
                    Some(stream) => indexed(self.buffer, pool, index, flags, stream),
                    None => self.device.raw().cmd_begin_query(self.buffer, pool, index, flags),
                }
            }
            self.queries.spans[kind as usize] = (pool, index);
            self.queries.counting |= kind.bit();
        }
        Ok(())
    }

    /// Stops counting a set of kinds, until the next draw or dispatch.
    #[inline]
    pub(super) fn end_spans(&mut self, kinds: u8) {
        if self.queries.counting & kinds != 0 {
            self.close_spans(self.queries.counting & kinds);
        }
    }

    #[inline(never)]
    fn close_spans(&mut self, kinds: u8) {
        self.queries.counting &= !kinds;
        let indexed = self.device.extensions().transform_feedback.fp().cmd_end_query_indexed_ext;
        for kind in Kind::ALL.into_iter().filter(|kind| kinds & kind.bit() != 0) {
            let (pool, index) = self.queries.spans[kind as usize];
            // SAFETY: the query is active, and no pass has begun or ended since it began.
            unsafe {
                match kind.stream() {
                    Some(stream) => indexed(self.buffer, pool, index, stream),
                    None => self.device.raw().cmd_end_query(self.buffer, pool, index),
                }
            }
        }
    }

    fn take_slot(&mut self, kind: Kind) -> Result<(vk::QueryPool, u32)> {
        self.queries.slots[kind as usize].take(&self.device, &mut self.store.query_pools, kind)
    }

    /// Writes a result for each of `slots`.
    ///
    /// # Safety
    ///
    /// The slots have ended, so the wait for them is finite. `to` is held, with room for them.
    pub(crate) unsafe fn copy_slots(&mut self, kind: Kind, slots: Range<u32>, to: BufferRange) {
        let (buffer, raw) = (self.flush(), self.device.raw());
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        for (pool, first, part) in self.queries.slots[kind as usize].by_pool(slots.clone()) {
            let (at, count) =
                (to.skip(kind.query().result_size(part.start - slots.start)), part.len() as u32);
            // SAFETY: no pass is open, and the caller vouches for the rest.
            unsafe {
                raw.cmd_copy_query_pool_results(
                    buffer,
                    pool,
                    first,
                    count,
                    at.buffer,
                    at.offset,
                    kind.query().result_size(1),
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
