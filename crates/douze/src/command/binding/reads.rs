//! Which descriptors and buffers a list's draws read, for those who ask later: a resource that is
//! dropped, a queue that has to hold the list back, and the debug layer at each submission.

use std::ops::Range;
use std::sync::Arc;

use douze_shader::abi::HeapEntry;
use douze_types::DescriptorHeapType;
use douze_vk::{HeapBuffer, HeapReader, Reach, Reads};

use super::gpu_validation::AccessLogs;
use super::log::{LoggedSlot, amend};
use super::mistakes::UsedBinding;
use super::tables::TableSlot;
use crate::BindingError;
use crate::debug::Entry;
use crate::device::DeviceShared;
use crate::pipeline::PipelineBindings;

#[derive(Default)]
pub(crate) struct HeapReads {
    /// From the first bounded table or buffer that is set, keeps what those name.
    reader: Option<Arc<HeapReader>>,
    /// While the list is open, the runs that those tables cover in the heap that is set.
    ranges: Vec<Range<u32>>,
    heap: Option<Arc<HeapBuffer>>,
    /// The same for the heaps that were set before.
    earlier: Vec<(Arc<HeapBuffer>, Vec<Range<u32>>)>,
    /// While the list is open, the buffers that it has set.
    buffers: Vec<u32>,
    /// The heaps that shaders index without a bound.
    indexed: Vec<Arc<HeapBuffer>>,
    /// Whether it has raw commands, or shaders that use addresses of their own.
    pub can_reach_anything: bool,
    /// The volatile descriptors that classic sets have captured, and what they were.
    pub(super) captured: Vec<(TableSlot, HeapEntry)>,
    pub(super) logged: Vec<LoggedSlot>,
    pub(super) used: Vec<UsedBinding>,
    pub access_logs: AccessLogs,
}

impl HeapReads {
    /// Notes that the next draws read `heap` as `bindings` say.
    pub(super) fn start_pipeline(
        &mut self,
        device: &Arc<douze_vk::Device>,
        heap: &Arc<HeapBuffer>,
        bindings: &PipelineBindings,
    ) {
        if !bindings.tables.is_empty()
            && !self.heap.as_ref().is_some_and(|set| Arc::ptr_eq(set, heap))
        {
            self.start_reading(device);
            self.leave_heap();
            self.heap = Some(heap.clone());
        }
        let is_indexed = bindings.plan.indexed_heaps[DescriptorHeapType::CbvSrvUav as usize];
        if is_indexed && !self.indexed.iter().any(|known| Arc::ptr_eq(known, heap)) {
            self.indexed.push(heap.clone());
        }
    }

    #[inline]
    fn start_reading(&mut self, device: &Arc<douze_vk::Device>) {
        if self.reader.is_none() {
            self.reader = Some(HeapReader::new(device, Reach::Undecided));
        }
    }

    /// Keeps the memory of the buffer that has this key for as long as the list can run.
    #[inline]
    pub fn add_buffer(&mut self, device: &Arc<douze_vk::Device>, key: u32) {
        self.start_reading(device);
        self.buffers.push(key);
    }

    /// Notes a run of the heap of the latest pipeline.
    #[inline]
    pub(super) fn add_range(&mut self, range: Range<u32>) {
        // Tables that come from a ring follow each other.
        match self.ranges.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.ranges.push(range),
        }
    }

    fn leave_heap(&mut self) {
        // The copy is exact in size, and the original keeps its capacity for the next recording.
        self.earlier.extend(self.heap.take().map(|heap| (heap, self.ranges.clone())));
        self.ranges.clear();
    }

    /// Call when the list closes.
    pub fn finish(&mut self) {
        self.leave_heap();
        if let Some(reader) = &self.reader {
            reader.narrow(Reads {
                descriptors: std::mem::take(&mut self.earlier),
                buffers: self.buffers.clone(),
            });
        }
    }

    /// Empties it, keeping capacity.
    pub fn clear(&mut self) {
        (self.reader, self.heap, self.can_reach_anything) = (None, None, false);
        self.ranges.clear();
        self.earlier.clear();
        self.buffers.clear();
        self.indexed.clear();
        self.captured.clear();
        self.logged.clear();
        self.used.clear();
        self.access_logs = AccessLogs::default();
    }

    /// Checks that no descriptor which a classic set has captured has changed since.
    pub fn check_captured(&self) -> Result<(), BindingError> {
        match self.captured.iter().find(|(slot, captured)| slot.entry() != *captured) {
            Some(&(TableSlot { register, index, .. }, _)) => {
                Err(BindingError::ChangedAfterRecording { register, index })
            }
            None => Ok(()),
        }
    }

    /// Has the debug layer report the descriptors that will not give shaders what they expect.
    pub fn check_descriptors(&self, shared: &DeviceShared) {
        self.used.iter().for_each(|binding| binding.check(shared));
    }

    /// The list's `log`, if descriptors have changed what it uses.
    pub fn amended_log(&self, shared: &DeviceShared, log: &[Entry]) -> Option<Arc<[Entry]>> {
        amend(shared, log, &self.logged)
    }

    /// For a list that a queue holds back: what keeps the resources that it can reach and does not
    /// keep by itself.
    pub fn park(&self, device: &Arc<douze_vk::Device>) -> Option<Arc<HeapReader>> {
        self.reader.iter().for_each(|reader| reader.refresh());
        let whole = |heap: &Arc<HeapBuffer>| (heap.clone(), Vec::from_iter(Some(0..heap.count())));
        let reach = match &self.indexed[..] {
            _ if self.can_reach_anything => Reach::Anything,
            [] => return None,
            heaps => Reach::Known(Reads {
                descriptors: heaps.iter().map(whole).collect(),
                ..Reads::default()
            }),
        };
        Some(HeapReader::new(device, reach))
    }
}
