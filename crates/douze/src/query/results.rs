//! Moves what a list has measured into its query heaps.

use std::ops::Range;

use ash::vk;
use douze_map::Dependency;
use douze_types::{QUERY_RESULT_SIZE, QueryType};
use douze_vk::{Binding, BufferRange, InternalShader};

use super::slots::Kind;
use crate::Result;
use crate::list::{COMPUTE, Recorder, TRANSFER, TRANSFER_WRITE};

static SUM_OCCLUSION: InternalShader =
    InternalShader::new("sum occlusion", include_bytes!("../../shaders/sum_occlusion.spv"));
const GROUP_SIZE: u32 = 64;

/// Neighbouring queries of one heap, measured in neighbouring slots. One command stores them all.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub heap: BufferRange,
    pub query: QueryType,
    pub first_index: u32,
    pub count: u32,
    pub first_slot: u32,
    /// 1 for a timestamp; for an occlusion query, its spans.
    pub slots_each: u32,
}

impl Run {
    /// Lengthens the last of `runs`, if this continues it.
    pub fn add_to(self, runs: &mut Vec<Self>) {
        let shape = |run: &Self| (run.heap, run.query, run.slots_each);
        match runs.last_mut() {
            Some(last)
                if shape(last) == shape(&self)
                    && last.first_index + last.count == self.first_index
                    && last.slots().end == self.first_slot =>
            {
                last.count += self.count;
            }
            _ => runs.push(self),
        }
    }

    fn slots(&self) -> Range<u32> {
        self.first_slot..self.first_slot + self.count * self.slots_each
    }

    fn destination(&self) -> BufferRange {
        BufferRange { offset: self.heap.offset + bytes(self.first_index), ..self.heap }
    }
}

fn bytes(results: u32) -> u64 {
    u64::from(results) * QUERY_RESULT_SIZE
}

impl Recorder {
    /// Stores the result of each query that has ended since the last call.
    pub(super) fn store_query_results(&mut self) -> Result<()> {
        if self.queries.ended.is_empty() {
            return Ok(());
        }
        self.require(vk::QueueFlags::COMPUTE)?;
        // Earlier resolves read the heaps, and earlier lists wrote them.
        self.order(Dependency::within(TRANSFER | COMPUTE));
        let mut runs = std::mem::take(&mut self.queries.ended);
        let of = |kind| runs.iter().filter(move |run| Kind::of(run.query) == kind);
        for run in of(Kind::Timestamp) {
            self.order_buffer_write(run.destination(), bytes(run.count), TRANSFER_WRITE);
            self.copy_slots(Kind::Timestamp, run.slots(), run.destination());
        }
        let cover = |a: Range<u32>, b: Range<u32>| a.start.min(b.start)..a.end.max(b.end);
        if let Some(spans) = of(Kind::Occlusion).map(Run::slots).reduce(cover) {
            self.sum_spans(spans, of(Kind::Occlusion))?;
        }
        runs.clear();
        self.queries.ended = runs;
        Ok(())
    }

    fn sum_spans<'a>(
        &mut self,
        spans: Range<u32>,
        runs: impl Iterator<Item = &'a Run>,
    ) -> Result<()> {
        let size = bytes((spans.end - spans.start).max(1));
        let counts = self.scratch(size)?;
        self.copy_slots(Kind::Occlusion, spans.clone(), counts);
        self.then(TRANSFER, COMPUTE);
        for (run, place) in runs.zip(0..) {
            // Each dispatch binds the heap from its start, so validation takes any two to overlap.
            if place > 0 {
                self.order(Dependency::within(COMPUTE));
            }
            let Run { heap, first_index, count, slots_each, .. } = *run;
            let bindings = [
                Binding::StorageBuffer(counts, size),
                Binding::StorageBuffer(heap, bytes(first_index + count)),
            ];
            let is_binary = (run.query == QueryType::BinaryOcclusion).into();
            let constants =
                [run.first_slot - spans.start, slots_each, first_index, count, is_binary];
            let groups = [count.div_ceil(GROUP_SIZE), 1, 1];
            // SAFETY: only a DIRECT list has occlusion queries. Both buffers start allocations, and
            // a heap's limit keeps the groups below 65535.
            unsafe {
                self.internal_pass().dispatch(&SUM_OCCLUSION, &bindings, &constants, groups)
            }?;
        }
        Ok(())
    }

    /// Writes a `u64` for each of `slots`, all of which have ended.
    fn copy_slots(&mut self, kind: Kind, slots: Range<u32>, to: BufferRange) {
        let commands = self.commands();
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        for (pool, first, part) in self.queries.slots[kind as usize].by_pool(slots.clone()) {
            let (offset, count) = (to.offset + bytes(part.start - slots.start), part.len() as u32);
            // SAFETY: no pass is open, the family can compute, and the results fit at `to`. Each
            // query has ended in this list, so the wait is finite.
            unsafe {
                self.raw().cmd_copy_query_pool_results(
                    commands,
                    pool,
                    first,
                    count,
                    to.buffer,
                    offset,
                    QUERY_RESULT_SIZE,
                    flags,
                );
            }
        }
    }
}
