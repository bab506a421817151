//! Queries. A heap is a buffer of results, which the encoder measures into.

mod open;

use std::sync::Arc;

use ash::vk;
use douze_types::{
    CommandListType, QUERY_RESULT_SIZE, QueryError, QueryHeapDesc, QueryHeapType, QueryType,
    ResourceStates, check_result_offset,
};
use douze_vk::{Allocation, MemoryKind, QueryResults};

pub(super) use open::OpenQueries;

use super::{CommandList, Recorder};
use crate::debug::Part;
use crate::device::queue_kind;
use crate::{Device, Resource, Result, UsageError};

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

impl Device {
    /// Creates a heap of queries.
    #[doc(alias = "CreateQueryHeap")]
    pub fn create_query_heap(&self, desc: &QueryHeapDesc) -> Result<QueryHeap> {
        desc.check()?;
        let (shared, QueryHeapDesc { heap_type, count }) = (self.shared(), *desc);
        if !self.has_queries(heap_type) {
            return Err(QueryError::UnsupportedHeap { heap_type }.into());
        }
        let size = u64::from(count * heap_type.counters()) * QUERY_RESULT_SIZE;
        let results = shared.memory.allocate_buffer(size, MemoryKind::Video, true)?;
        Ok(QueryHeap(Arc::new(HeapInner { device_id: shared.id(), desc: *desc, results })))
    }

    /// Whether the device can create heaps of this type. Only statistics are optional.
    pub fn has_queries(&self, heap_type: QueryHeapType) -> bool {
        let device = self.capabilities();
        match heap_type {
            QueryHeapType::PipelineStatistics => {
                device.core.pipeline_statistics_query == vk::TRUE
                    && !device.workarounds.crashes_on_statistics
            }
            QueryHeapType::SoStatistics => device.later_limits.max_queried_streams > 0,
            _ => true,
        }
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

pub(crate) fn check_has_timestamps(vk: &douze_vk::Device, family: u32) -> Result<(), UsageError> {
    match vk.capabilities().queue_families[family as usize].timestamp_valid_bits {
        0 => Err(UsageError::Unsupported { feature: "timestamps on this queue" }),
        _ => Ok(()),
    }
}

impl CommandList {
    /// Starts any query but a timestamp. It must end in this list. Queries may overlap.
    #[doc(alias = "BeginQuery")]
    #[track_caller]
    pub fn begin_query(&mut self, heap: &QueryHeap, query: QueryType, index: u32) {
        self.record(|r| r.begin_query(heap, query, index));
    }

    /// Ends a query, or takes a timestamp.
    #[doc(alias = "EndQuery")]
    #[track_caller]
    pub fn end_query(&mut self, heap: &QueryHeap, query: QueryType, index: u32) {
        self.record(|r| r.end_query(heap, query, index));
    }

    /// Writes the results of `count` queries from `first`, tightly packed, to `destination`, which
    /// is in COPY_DEST. `offset` is a multiple of 8.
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
    ) -> Result<QueryResults> {
        self.shared.check_owns(heap.0.device_id, "query heap")?;
        heap.0.desc.check_use(self.list_type, query, first, count)?;
        self.retain(&heap.0);
        Ok(QueryResults { start: heap.0.results.buffer(), count: heap.0.desc.count })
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
        // A pool that counts the statistics of draws works only on a family that can draw.
        self.require_family(vk::QueueFlags::GRAPHICS)?;
        // SAFETY: the heap exists, so the device has the query, and a list never leaves that family.
        let begin = || unsafe { self.encoder.begin_query(query) };
        Ok(self.queries.begin(heap.start, index, begin)?)
    }

    fn end_query(&mut self, heap: &QueryHeap, query: QueryType, index: u32) -> Result<()> {
        let heap = self.use_queries(heap, query, [index, 1])?;
        if query == QueryType::Timestamp {
            check_has_timestamps(&self.shared.vk, self.encoder.family())?;
            // SAFETY: the family has timestamps, and the heap is retained and has that index.
            return Ok(unsafe { self.encoder.write_timestamp(heap, index) }?);
        }
        let not_begun = || QueryError::NotBegun { index, query };
        let open = self.queries.end(heap.start, index).ok_or_else(not_begun)?;
        if open.query_type() != query {
            self.tolerate(not_begun());
        }
        // SAFETY: the query was open until now, and the heap is retained and has that index.
        unsafe { self.encoder.end_query(open, heap, index) };
        Ok(())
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
        if let Err(error) = self.queries.check_ended(heap.start, first..first + count) {
            self.tolerate(error);
        }
        check_result_offset(offset)?;
        let size = query.result_size(count);
        let written = destination.buffer_range(offset, size)?;
        self.require_family_for_queries()?;
        self.access(destination, Part::Bytes([offset, size]), ResourceStates::COPY_DEST)?;
        // SAFETY: both ends are retained, in bounds and in different allocations.
        Ok(unsafe { self.encoder.copy_query_results(written, heap, query, first..first + count) }?)
    }

    /// A transfer-only family can take timestamps, but cannot move them into their heaps.
    pub(super) fn require_family_for_queries(&mut self) -> Result<()> {
        match self.encoder.has_ended_queries() {
            true => self.require_family(vk::QueueFlags::COMPUTE),
            false => Ok(()),
        }
    }
}
