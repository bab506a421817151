//! `ID3D12QueryHeap`, and the calls that use one.

use douze::QueryHeapDesc;

use crate::com::{Body, Object, Out};
use crate::convert::{Convert, check_flags, check_node};
use crate::device::Device;
use crate::error::{Result, refuse_if};
use crate::list::CommandList;
use crate::queue::CommandQueue;
use crate::resource::Resource;
use crate::sys::*;

pub type QueryHeap = Object<douze::QueryHeap>;

impl Body for douze::QueryHeap {}

impl Device {
    pub fn create_query_heap1(
        &self,
        desc: &D3D12_QUERY_HEAP_DESC,
        flags: u32,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        check_flags("D3D12_QUERY_HEAP_FLAGS", flags, D3D12_QUERY_HEAP_FLAG_CPU_RESOLVE)?;
        refuse_if(flags != 0, "resolving queries on the CPU")?;
        self.create_query_heap(desc, out)
    }

    pub fn create_query_heap(&self, desc: &D3D12_QUERY_HEAP_DESC, out: Out<'_>) -> Result<HRESULT> {
        check_node(desc.NodeMask)?;
        let desc = QueryHeapDesc::new(desc.Type.convert()?, desc.Count);
        out.create(self, self.douze().create_query_heap(&desc)?)
    }
}

impl CommandQueue {
    pub fn get_timestamp_frequency(&self, frequency: &mut u64) -> Result<()> {
        *frequency = self.body.douze.get_timestamp_frequency()?;
        Ok(())
    }

    pub fn get_clock_calibration(&self, gpu: &mut u64, cpu: &mut u64) -> Result<()> {
        let now = self.body.douze.get_clock_calibration()?;
        (*gpu, *cpu) = (now.gpu_timestamp, now.cpu_timestamp);
        Ok(())
    }
}

impl CommandList {
    pub fn begin_query(&self, heap: &QueryHeap, query: u32, index: u32) -> Result<()> {
        let query = query.convert()?;
        self.record(|list| list.begin_query(&heap.body, query, index))
    }

    pub fn end_query(&self, heap: &QueryHeap, query: u32, index: u32) -> Result<()> {
        let query = query.convert()?;
        self.record(|list| list.end_query(&heap.body, query, index))
    }

    pub fn resolve_query_data(
        &self,
        heap: &QueryHeap,
        query: u32,
        first: u32,
        count: u32,
        to: &Resource,
        offset: u64,
    ) -> Result<()> {
        let query = query.convert()?;
        self.record_outside_pass(|list| {
            list.resolve_query_data(&heap.body, query, first, count, to.douze(), offset)
        })
    }
}
