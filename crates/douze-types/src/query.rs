//! Queries and predication.

use crate::CommandListType;
use crate::ensure::ensure;

d3d12_enum! {
    /// Which queries a heap holds.
    #[doc(alias = "D3D12_QUERY_HEAP_TYPE")]
    pub enum QueryHeapType, prefix "D3D12_QUERY_HEAP_TYPE_" {
        Occlusion = 0 => "OCCLUSION",
        Timestamp = 1 => "TIMESTAMP",
        PipelineStatistics = 2 => "PIPELINE_STATISTICS",
        SoStatistics = 3 => "SO_STATISTICS",
        CopyQueueTimestamp = 5 => "COPY_QUEUE_TIMESTAMP",
    }
}

d3d12_enum! {
    /// What a query measures. Each result is [one or more](Self::counters) `u64`s.
    #[doc(alias = "D3D12_QUERY_TYPE")]
    pub enum QueryType, prefix "D3D12_QUERY_TYPE_" {
        /// The samples that passed the depth and stencil tests.
        Occlusion = 0 => "OCCLUSION",
        /// 1 if any sample passed, and otherwise 0.
        BinaryOcclusion = 1 => "BINARY_OCCLUSION",
        /// The GPU's clock once the work before it is over.
        Timestamp = 2 => "TIMESTAMP",
        /// Input vertices and primitives; vertex shader invocations; geometry shader invocations
        /// and primitives; primitives before and after clipping; and pixel, hull, domain and
        /// compute shader invocations.
        #[doc(alias = "D3D12_QUERY_DATA_PIPELINE_STATISTICS")]
        PipelineStatistics = 3 => "PIPELINE_STATISTICS",
        /// The primitives that stream 0 wrote, and those that it would have written given room.
        #[doc(alias = "D3D12_QUERY_DATA_SO_STATISTICS")]
        SoStatisticsStream0 = 4 => "SO_STATISTICS_STREAM0",
        SoStatisticsStream1 = 5 => "SO_STATISTICS_STREAM1",
        SoStatisticsStream2 = 6 => "SO_STATISTICS_STREAM2",
        SoStatisticsStream3 = 7 => "SO_STATISTICS_STREAM3",
    }
}

d3d12_enum! {
    /// The values of a predicate for which commands are *skipped*.
    #[doc(alias = "D3D12_PREDICATION_OP")]
    pub enum PredicationOp, prefix "D3D12_PREDICATION_OP_" {
        /// All 64 bits are zero.
        EqualZero = 0 => "EQUAL_ZERO",
        /// Any of the 64 bits is set.
        NotEqualZero = 1 => "NOT_EQUAL_ZERO",
    }
}

/// An array of queries.
#[doc(alias = "D3D12_QUERY_HEAP_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct QueryHeapDesc {
    /// Which queries it holds.
    pub heap_type: QueryHeapType,
    /// How many it holds.
    pub count: u32,
}

rule_errors! {
    /// Why a query heap cannot exist, or a query or a predicate cannot be recorded.
    pub enum QueryError {
        Count { count: u32, limit: u32 } => "QUERY-1",
            "a query heap holds 1 to {limit} queries, not {count}; use several heaps for more";
        UnsupportedHeap { heap_type: QueryHeapType } => "QUERY-2",
            "this device has no {heap_type} queries; ask `has_queries` first";
        WrongList { query: QueryType, list_type: CommandListType } => "QUERY-3",
            "a {list_type} list cannot use {query} queries; use a DIRECT list";
        WrongHeap { query: QueryType, found: QueryHeapType, needed: QueryHeapType } => "QUERY-4",
            "a {query} query on this list cannot use a heap of type {found}; use {needed}";
        OutOfRange { first: u32, count: u32, heap_count: u32 } => "QUERY-5",
            "{count} queries from index {first} do not fit in a heap of {heap_count}; stay within it";
        BeginTimestamp => "QUERY-6", "a timestamp has no beginning; call only `end_query`";
        AlreadyBegun { index: u32 } => "QUERY-7",
            "query {index} has begun and not ended; call `end_query` first";
        NotBegun { index: u32, query: QueryType } => "QUERY-7",
            "query {index} has not begun as {query} in this list; call `begin_query` with that type";
        NotEnded { index: u32 } => "QUERY-8",
            "query {index} is still open; end it before resolving it, and before closing the list";
        Misaligned { offset: u64 } => "QUERY-9",
            "query results and predicates cannot be at offset {offset}; use a multiple of 8";
        PredicationOnCopyList => "PRED-1",
            "a COPY list cannot be predicated; use a DIRECT or COMPUTE list";
        CannotPredicate { what: &'static str } => "PRED-2",
            "Vulkan cannot predicate {what}; clear the predicate first";
    }
}

/// The bytes of one counter of a query's result, and of a predicate.
pub const QUERY_RESULT_SIZE: u64 = size_of::<u64>() as u64;

/// Checks that a query's result, or a predicate, can lie at `offset` in a buffer.
pub fn check_result_offset(offset: u64) -> Result<(), QueryError> {
    ensure!(offset.is_multiple_of(QUERY_RESULT_SIZE), QueryError::Misaligned { offset });
    Ok(())
}

impl QueryHeapType {
    /// The `u64`s in the result of each of its queries.
    pub const fn counters(self) -> u32 {
        match self {
            Self::Occlusion | Self::Timestamp | Self::CopyQueueTimestamp => 1,
            Self::PipelineStatistics => 11,
            Self::SoStatistics => 2,
        }
    }
}

impl QueryType {
    /// The heap that holds such queries, for any list but a COPY list.
    pub const fn heap_type(self) -> QueryHeapType {
        match self {
            Self::Occlusion | Self::BinaryOcclusion => QueryHeapType::Occlusion,
            Self::Timestamp => QueryHeapType::Timestamp,
            Self::PipelineStatistics => QueryHeapType::PipelineStatistics,
            Self::SoStatisticsStream0
            | Self::SoStatisticsStream1
            | Self::SoStatisticsStream2
            | Self::SoStatisticsStream3 => QueryHeapType::SoStatistics,
        }
    }

    /// The `u64`s in its result.
    pub const fn counters(self) -> u32 {
        self.heap_type().counters()
    }

    /// The bytes of `count` results.
    pub const fn result_size(self, count: u32) -> u64 {
        count as u64 * self.counters() as u64 * QUERY_RESULT_SIZE
    }
}

impl QueryHeapDesc {
    /// The most queries in one heap. One of pipeline statistics holds half as many.
    pub const MAX_COUNT: u32 = 1 << 21;

    /// A heap of `count` queries.
    pub const fn new(heap_type: QueryHeapType, count: u32) -> Self {
        Self { heap_type, count }
    }

    /// Applies D3D12's rules, and douze's limits.
    pub fn check(&self) -> Result<(), QueryError> {
        // The results must fit in the smallest storage buffer that Vulkan allows, of 128 MiB.
        let is_large = self.heap_type == QueryHeapType::PipelineStatistics;
        let (count, limit) = (self.count, Self::MAX_COUNT >> u32::from(is_large));
        ensure!((1..=limit).contains(&count), QueryError::Count { count, limit });
        Ok(())
    }

    /// Checks that a list of `list_type` can use `count` of its queries from `first` as `query`.
    #[inline]
    pub fn check_use(
        &self,
        list_type: CommandListType,
        query: QueryType,
        first: u32,
        count: u32,
    ) -> Result<(), QueryError> {
        let needed = match (query, list_type) {
            (QueryType::Timestamp, CommandListType::Copy) => QueryHeapType::CopyQueueTimestamp,
            (_, CommandListType::Direct)
            | (QueryType::Timestamp | QueryType::PipelineStatistics, CommandListType::Compute) => {
                query.heap_type()
            }
            _ => return Err(QueryError::WrongList { query, list_type }),
        };
        let (found, heap_count) = (self.heap_type, self.count);
        ensure!(found == needed, QueryError::WrongHeap { query, found, needed });
        ensure!(
            first.saturating_add(count) <= heap_count,
            QueryError::OutOfRange { first, count, heap_count }
        );
        Ok(())
    }
}
