//! Moves what a recording has measured into its buffers of results, and copies those out.

use std::ops::Range;

use douze_map::Dependency;
use douze_types::QueryType;

use super::shaders::{EXTEND_TIMESTAMPS, SUM_SPANS, groups_for};
use crate::encoder::meta_pass::Binding;
use crate::encoder::query::{Kind, Run};
use crate::encoder::{COMPUTE, TRANSFER, TRANSFER_WRITE};
use crate::{BufferRange, CommandEncoder, QueryResults, Result};

impl CommandEncoder {
    /// Copies the `indices` of `results`, which `query` wrote, after any earlier write to `to`.
    ///
    /// # Safety
    ///
    /// Both are held and have that many results, in different allocations. If
    /// [queries have ended](Self::has_ended_queries), the family can compute.
    pub unsafe fn copy_query_results(
        &mut self,
        to: BufferRange,
        results: QueryResults,
        query: QueryType,
        indices: Range<u32>,
    ) -> Result<()> {
        self.store_query_results()?;
        let size = query.result_size(indices.len() as u32);
        if size > 0 {
            self.order_buffer_write(to, size, TRANSFER_WRITE);
            // This recording, or an earlier one of the same submission, has written the results.
            let is_copied = query == QueryType::Timestamp && self.shared.long_clock.is_none();
            self.then(if is_copied { TRANSFER } else { COMPUTE }, TRANSFER);
            // SAFETY: the caller's contract.
            unsafe {
                self.copy_bytes(to, results.start.skip(query.result_size(indices.start)), size)
            };
        }
        Ok(())
    }

    /// Stores the result of each query that has ended since the last call.
    pub(crate) fn store_query_results(&mut self) -> Result<()> {
        if !self.has_ended_queries() {
            return Ok(());
        }
        // Earlier copies read the results, and earlier recordings wrote them.
        self.barrier(Dependency::within(TRANSFER | COMPUTE));
        let mut runs = std::mem::take(&mut self.queries.ended);
        let of = |kind| runs.iter().filter(move |run| Kind::of(run.query) == kind);
        for run in of(Kind::Timestamp) {
            let to = run.results.start.skip(run.query.result_size(run.first_index));
            self.order_buffer_write(to, run.query.result_size(run.count), TRANSFER_WRITE);
            // SAFETY: a run has ended, and lies within its held buffer.
            unsafe { self.copy_slots(Kind::Timestamp, run.slots(), to) };
            self.extend_timestamps(run)?;
        }
        let cover = |a: Range<u32>, b: Range<u32>| a.start.min(b.start)..a.end.max(b.end);
        for kind in Kind::ALL.into_iter().filter(|&kind| kind != Kind::Timestamp) {
            if let Some(spans) = of(kind).map(Run::slots).reduce(cover) {
                self.sum_spans(kind, spans, of(kind))?;
            }
        }
        runs.clear();
        self.queries.ended = runs;
        Ok(())
    }

    /// Adds the high bits to the timestamps of `run`, on a device that lacks them.
    fn extend_timestamps(&mut self, run: &Run) -> Result<()> {
        let Some(clock) = &self.shared.long_clock else { return Ok(()) };
        let bindings = [
            Binding::StorageBuffer(clock.published(), 4),
            Binding::StorageBuffer(run.results.start, run.query.result_size(run.results.count)),
        ];
        let (constants, groups) =
            ([run.first_index, run.count, clock.missing_bits()], groups_for(run.count));
        self.then(TRANSFER, COMPUTE);
        // SAFETY: as in `sum_spans`. The clock's memory outlives the device's work.
        unsafe { self.meta_dispatch(&EXTEND_TIMESTAMPS, &bindings, &constants, groups) }?;
        // The next run may write the same result.
        self.then(COMPUTE, TRANSFER);
        Ok(())
    }

    fn sum_spans<'a>(
        &mut self,
        kind: Kind,
        spans: Range<u32>,
        runs: impl Iterator<Item = &'a Run>,
    ) -> Result<()> {
        let counts = self.scratch(kind.query().result_size((spans.end - spans.start).max(1)))?;
        // SAFETY: each span ended no later than its query, and the scratch memory has room.
        unsafe { self.copy_slots(kind, spans.clone(), counts.start) };
        self.then(TRANSFER, COMPUTE);
        for (place, run) in runs.enumerate() {
            // Two runs may write the same result.
            if place > 0 {
                self.barrier(Dependency::within(COMPUTE));
            }
            let Run { results, query, first_index, count, slots_each, .. } = *run;
            let bindings = [
                counts.whole,
                Binding::StorageBuffer(results.start, query.result_size(results.count)),
            ];
            let is_binary = (query == QueryType::BinaryOcclusion).into();
            let constants = [
                run.first_slot - spans.start,
                slots_each,
                first_index,
                count,
                query.counters(),
                is_binary,
            ];
            // SAFETY: the caller has seen to a family that can compute. Both buffers start
            // allocations, and a query heap's limit keeps the groups below 65535.
            unsafe { self.meta_dispatch(&SUM_SPANS, &bindings, &constants, groups_for(count)) }?;
        }
        Ok(())
    }
}
