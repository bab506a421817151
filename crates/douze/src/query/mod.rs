//! Queries.
//!
//! A D3D12 query can be rewritten with no reset, overlap other occlusion queries and span any
//! commands. A Vulkan query can do none of that. So a heap is just a buffer of results, and each
//! list measures into Vulkan queries of its own ([`slots`]), one for each timestamp and for each
//! stretch of draws. It moves them into the heaps before a resolve and at its end ([`results`]).

mod open;
mod results;
mod slots;

use std::sync::Arc;

use ash::vk;
use douze_types::{
    CommandListType, QUERY_RESULT_SIZE, QueryError, QueryHeapDesc, QueryType, ResourceStates,
    check_result_offset,
};
use douze_vk::{Allocation, BufferRange, MemoryKind};

pub(crate) use slots::QueryPools;

use self::open::OpenQueries;
use self::results::Run;
use self::slots::{Kind, Slots};
use crate::device::queue_kind;
use crate::list::{COMPUTE, Part, Recorder, TRANSFER, TRANSFER_WRITE};
use crate::{CommandList, CommandQueue, Device, Resource, Result, UsageError};

/// An array of queries. Clones are the same heap. A query that has never ended resolves to 0.
///
/// ```
/// # use douze::*;
/// # let device = Device::new()?;
/// # let allocator = device.create_command_allocator(CommandListType::Direct);
/// # let mut list = device.create_command_list(&allocator)?;
/// # let (desc, state) = (ResourceDesc::buffer(8), ResourceStates::COPY_DEST);
/// # let readback = device.create_committed_resource(HeapType::Readback, HeapFlags::NONE, &desc, state)?;
/// let heap = device.create_query_heap(&QueryHeapDesc::new(QueryHeapType::Occlusion, 1))?;
/// list.begin_query(&heap, QueryType::BinaryOcclusion, 0);
/// // Draw.
/// list.end_query(&heap, QueryType::BinaryOcclusion, 0);
/// list.resolve_query_data(&heap, QueryType::BinaryOcclusion, 0, 1, &readback, 0);
/// list.close()?;
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "ID3D12QueryHeap")]
#[derive(Clone)]
pub struct QueryHeap(Arc<HeapInner>);

struct HeapInner {
    device_id: usize,
    desc: QueryHeapDesc,
    results: Allocation,
}

/// The queries of an open list.
#[derive(Default)]
pub(crate) struct Queries {
    /// By [`Kind`].
    slots: [Slots; 2],
    open: OpenQueries,
    /// The Vulkan occlusion query that is counting, which is always within one render pass.
    span: Option<(vk::QueryPool, u32)>,
    /// What has ended, and is not in its heap yet.
    ended: Vec<Run>,
}

impl Queries {
    pub fn clear(&mut self) {
        self.slots.iter_mut().for_each(Slots::clear);
        self.open.clear();
        self.span = None;
        self.ended.clear();
    }
}

impl Device {
    /// Creates a heap of occlusion queries or timestamps.
    #[doc(alias = "CreateQueryHeap")]
    pub fn create_query_heap(&self, desc: &QueryHeapDesc) -> Result<QueryHeap> {
        desc.check()?;
        let (shared, size) = (self.shared(), u64::from(desc.count) * QUERY_RESULT_SIZE);
        let results = shared.memory.allocate_buffer(size, MemoryKind::Video, true)?;
        Ok(QueryHeap(Arc::new(HeapInner { device_id: shared.id(), desc: *desc, results })))
    }

    /// Whether lists of this type can write timestamps.
    #[doc(alias = "CopyQueueTimestampQueriesSupported")]
    pub fn has_timestamps(&self, list_type: CommandListType) -> bool {
        let vk = &self.shared().vk;
        check_has_timestamps(vk, vk.queue(queue_kind(list_type)).family()).is_ok()
    }
}

impl QueryHeap {
    /// The description.
    pub fn get_desc(&self) -> QueryHeapDesc {
        self.0.desc
    }
}

impl std::fmt::Debug for QueryHeap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("QueryHeap").field(&self.0.desc).finish()
    }
}

fn check_has_timestamps(vk: &douze_vk::Device, family: u32) -> Result<(), UsageError> {
    match vk.capabilities().queue_families[family as usize].timestamp_valid_bits {
        0 => Err(UsageError::Unsupported { feature: "timestamps on this queue" }),
        _ => Ok(()),
    }
}

impl CommandQueue {
    /// The ticks of a timestamp in one second.
    #[doc(alias = "GetTimestampFrequency")]
    pub fn get_timestamp_frequency(&self) -> Result<u64> {
        let vk = &self.device().shared().vk;
        check_has_timestamps(vk, vk.queue(queue_kind(self.list_type())).family())?;
        Ok((1e9 / f64::from(vk.capabilities().limits.timestamp_period)).round() as u64)
    }
}

impl CommandList {
    /// Starts an occlusion query, which must end in this list. Queries may overlap.
    #[doc(alias = "BeginQuery")]
    #[track_caller]
    pub fn begin_query(&mut self, heap: &QueryHeap, query: QueryType, index: u32) {
        self.record(|r| r.begin_query(heap, query, index));
    }

    /// Ends an occlusion query, or takes a timestamp.
    #[doc(alias = "EndQuery")]
    #[track_caller]
    pub fn end_query(&mut self, heap: &QueryHeap, query: QueryType, index: u32) {
        self.record(|r| r.end_query(heap, query, index));
    }

    /// Writes the results of `count` queries from `first`, a `u64` each, to `destination`, which is
    /// in COPY_DEST. `offset` is a multiple of 8.
    #[doc(alias = "ResolveQueryData")]
    #[track_caller]
    pub fn resolve_query_data(
        &mut self,
        heap: &QueryHeap,
        query: QueryType,
        first: u32,
        count: u32,
        destination: &Resource,
        offset: u64,
    ) {
        self.record(|r| r.resolve_queries(heap, query, [first, count], destination, offset));
    }
}

impl Recorder {
    /// Checks a use of some queries and keeps their heap alive. Gives where its results are.
    fn use_queries(
        &mut self,
        heap: &QueryHeap,
        query: QueryType,
        [first, count]: [u32; 2],
    ) -> Result<BufferRange> {
        self.shared.check_owns(heap.0.device_id, "query heap")?;
        heap.0.desc.check_use(self.list_type, query, first, count)?;
        self.retain(&heap.0);
        Ok(heap.0.results.buffer())
    }

    fn begin_query(&mut self, heap: &QueryHeap, query: QueryType, index: u32) -> Result<()> {
        let heap = self.use_queries(heap, query, [index, 1])?;
        let can_count = self.shared.vk.capabilities().core.occlusion_query_precise == vk::TRUE;
        match query {
            QueryType::Timestamp => return Err(QueryError::BeginTimestamp.into()),
            QueryType::Occlusion if !can_count => {
                return Err(UsageError::Unsupported { feature: "occlusionQueryPrecise" }.into());
            }
            _ => {}
        }
        let first_slot = self.queries.slots[Kind::Occlusion as usize].used();
        self.queries.open.begin(heap, query, index, first_slot)?;
        self.end_occlusion_span();
        Ok(())
    }

    fn end_query(&mut self, heap: &QueryHeap, query: QueryType, index: u32) -> Result<()> {
        let heap = self.use_queries(heap, query, [index, 1])?;
        let kind = Kind::of(query);
        let first_slot = match kind {
            Kind::Timestamp => self.write_timestamp()?,
            Kind::Occlusion => {
                let first_slot = self.queries.open.end(heap, query, index)?;
                self.end_occlusion_span();
                first_slot
            }
        };
        let slots_each = self.queries.slots[kind as usize].used() - first_slot;
        Run { heap, query, first_index: index, count: 1, first_slot, slots_each }
            .add_to(&mut self.queries.ended);
        Ok(())
    }

    /// Gives the slot that it wrote.
    fn write_timestamp(&mut self) -> Result<u32> {
        check_has_timestamps(&self.shared.vk, self.family())?;
        let slot = self.queries.slots[Kind::Timestamp as usize].used();
        let (pool, index) = self.take_slot(Kind::Timestamp)?;
        // Barriers count towards the work before, but are not worth breaking a pass for.
        let commands = if self.is_in_pass { self.commands_in_pass() } else { self.commands() };
        let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
        // SAFETY: the family has timestamps, and the list's prologue resets this unused query.
        unsafe { self.raw().cmd_write_timestamp2(commands, stage, pool, index) };
        Ok(slot)
    }

    /// Starts counting before a draw, if a query is open. The draw's pass has begun.
    #[inline(always)]
    pub fn begin_occlusion_span(&mut self) -> Result<()> {
        let is_due = !self.queries.open.is_empty() && self.queries.span.is_none();
        if is_due { self.open_occlusion_span() } else { Ok(()) }
    }

    fn open_occlusion_span(&mut self) -> Result<()> {
        let is_precise = self.queries.open.is_any_precise();
        let flags = if is_precise { vk::QueryControlFlags::PRECISE } else { Default::default() };
        let (pool, index) = self.take_slot(Kind::Occlusion)?;
        // SAFETY: no other span is open, the list's prologue resets this unused query, and
        // `begin_query` has checked that the device can be precise.
        unsafe { self.raw().cmd_begin_query(self.commands_in_pass(), pool, index, flags) };
        self.queries.span = Some((pool, index));
        Ok(())
    }

    /// Stops counting, until the next draw.
    #[inline]
    pub fn end_occlusion_span(&mut self) {
        if let Some((pool, index)) = self.queries.span.take() {
            // SAFETY: the query began in the pass that is still open.
            unsafe { self.raw().cmd_end_query(self.commands_in_pass(), pool, index) };
        }
    }

    fn resolve_queries(
        &mut self,
        heap: &QueryHeap,
        query: QueryType,
        [first, count]: [u32; 2],
        destination: &Resource,
        offset: u64,
    ) -> Result<()> {
        let heap = self.use_queries(heap, query, [first, count])?;
        self.queries.open.check_ended(heap, first..first + count)?;
        check_result_offset(offset)?;
        let size = u64::from(count) * QUERY_RESULT_SIZE;
        let written = destination.buffer_range(offset, size)?;
        self.store_query_results()?;
        self.access(destination, Part::Bytes([offset, size]), ResourceStates::COPY_DEST)?;
        if count == 0 {
            return Ok(());
        }
        self.order_buffer_write(written, size, TRANSFER_WRITE);
        // This list, or an earlier one of the same submission, has written the heap.
        let writers = if Kind::of(query) == Kind::Occlusion { COMPUTE } else { TRANSFER };
        self.then(writers, TRANSFER);
        let read =
            BufferRange { offset: heap.offset + u64::from(first) * QUERY_RESULT_SIZE, ..heap };
        // SAFETY: both ends are retained, in bounds, and in different allocations.
        unsafe { self.copy_bytes(written, read, size) };
        Ok(())
    }

    /// Completes the queries of a list that is closing.
    pub fn finish_queries(&mut self) -> Result<()> {
        self.queries.open.check_all_ended()?;
        self.store_query_results()?;
        self.prepend_slot_resets()
    }
}
