//! GPU time between two points of a list.

use std::time::Duration;

use anyhow::Result;
use douze::{
    CommandList, HeapFlags, HeapType, QueryHeap, QueryHeapDesc, QueryHeapType, QueryType, Resource,
    ResourceDesc, ResourceStates,
};

use super::Gpu;
use crate::timing::{Sample, ticks_between};

pub struct Timer {
    queries: QueryHeap,
    stamps: Resource,
    ticks_per_second: f64,
}

impl Timer {
    pub fn new(Gpu { device, queue, .. }: &Gpu) -> Result<Self> {
        let queries = QueryHeapDesc { heap_type: QueryHeapType::Timestamp, count: 2 };
        Ok(Self {
            queries: device.create_query_heap(&queries)?,
            stamps: device.create_committed_resource(
                HeapType::Readback,
                HeapFlags::NONE,
                &ResourceDesc::buffer(16),
                ResourceStates::COPY_DEST,
            )?,
            ticks_per_second: queue.get_timestamp_frequency()? as f64,
        })
    }

    pub fn start(&self, list: &mut CommandList) {
        list.end_query(&self.queries, QueryType::Timestamp, 0);
    }

    pub fn stop(&self, list: &mut CommandList) {
        list.end_query(&self.queries, QueryType::Timestamp, 1);
        list.resolve_query_data(&self.queries, QueryType::Timestamp, 0, 2, &self.stamps, 0);
    }

    /// The time as one operation, once the list has finished.
    pub fn read(&self) -> Result<Sample> {
        let ticks = ticks_between(&self.stamps.read_to_vec()?) as f64;
        Ok(Sample { time: Duration::from_secs_f64(ticks / self.ticks_per_second), operations: 1 })
    }
}
