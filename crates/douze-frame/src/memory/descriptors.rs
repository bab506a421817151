//! Hands out runs of one descriptor heap.

use std::sync::Arc;

use douze::{
    CpuDescriptorHandle, DescriptorHeap, DescriptorHeapDesc, Device, Fence, GpuDescriptorHandle,
};
use offset_allocator::ext::min_allocator_size;
use offset_allocator::{Allocation, Allocator};
use parking_lot::Mutex;

use super::in_flight::InFlight;
use crate::{MemoryError, Result};

/// The most runs, taken and free, in one heap. Each costs 32 bytes of host memory.
const MAX_RUNS: u32 = 1 << 20;

/// Allocates the descriptors of one heap in constant time, for tables that last and for those of
/// one frame alike. Clones are the same allocator, and any thread may use it.
///
/// ```
/// # use douze::*;
/// # let device = Device::new()?;
/// # let fence = device.create_fence(0);
/// # let (heap, desc) = (HeapType::Default, ResourceDesc::texture_2d(Format::R8Unorm, 4, 4));
/// # let albedo = device.create_committed_resource(heap, HeapFlags::NONE, &desc, ResourceStates::COMMON)?;
/// let desc = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 4096).shader_visible();
/// let views = douze_frame::DescriptorAllocator::new(&device, &desc)?;
///
/// let material = views.allocate(3)?;
/// device.create_shader_resource_view(&albedo, None, material.cpu(0))?;
/// // list.set_descriptor_heaps(&[views.heap()]);
/// // list.set_graphics_root_descriptor_table(0, material.gpu(0));
///
/// drop(material);
/// views.end_frame(&fence, 1); // Its descriptors are reused once the fence reaches 1.
/// # Ok::<(), douze_frame::Error>(())
/// ```
#[derive(Clone)]
pub struct DescriptorAllocator(Arc<AllocatorShared>);

struct AllocatorShared {
    heap: DescriptorHeap,
    runs: Mutex<FreeSpace>,
}

struct FreeSpace {
    allocator: Allocator,
    /// The shader-visible runs that have been dropped in this frame, and in earlier ones.
    dropped: Vec<Allocation>,
    frames: InFlight<Vec<Allocation>>,
}

impl FreeSpace {
    fn reclaim(&mut self) {
        while let Some(runs) = self.frames.pop_finished() {
            runs.into_iter().for_each(|run| self.allocator.free(run));
        }
    }
}

impl DescriptorAllocator {
    /// Creates a heap, all of which is free.
    pub fn new(device: &Device, desc: &DescriptorHeapDesc) -> Result<Self> {
        let heap = device.create_descriptor_heap(desc)?;
        // The allocator never uses two of its nodes.
        let allocator = Allocator::with_max_allocs(desc.count, desc.count.min(MAX_RUNS) + 2);
        let runs =
            Mutex::new(FreeSpace { allocator, dropped: Vec::new(), frames: InFlight::new() });
        Ok(Self(Arc::new(AllocatorShared { heap, runs })))
    }

    /// The heap, to set on a list.
    pub fn heap(&self) -> &DescriptorHeap {
        &self.0.heap
    }

    /// Takes `count` descriptors in a row, which hold whatever was written there last. A count above
    /// 16 takes up to an eighth more.
    ///
    /// If there is no such run, that is an error, after which the allocator works as before.
    pub fn allocate(&self, count: u32) -> Result<Descriptors> {
        let (runs, capacity) = (&mut *self.0.runs.lock(), self.0.heap.get_desc().count);
        // The allocator refills a hole only with a request of the same size class.
        let taken = if count > capacity { count } else { min_allocator_size(count.max(1)) };
        let run = runs.allocator.allocate(taken).or_else(|| {
            runs.reclaim();
            runs.allocator.allocate(taken)
        });
        let free = runs.allocator.storage_report().total_free_space;
        let run = run.ok_or(MemoryError::DescriptorsFull { count: taken, free, capacity })?;
        Ok(Descriptors { shared: self.0.clone(), run, count })
    }

    /// Ends the frame: the runs dropped so far are reused once `fence` reaches `value`. A heap that
    /// shaders cannot see reuses them at once, and needs no such call.
    pub fn end_frame(&self, fence: &Fence, value: u64) {
        let runs = &mut *self.0.runs.lock();
        runs.reclaim();
        if !runs.dropped.is_empty() {
            runs.frames.push(fence, value, std::mem::take(&mut runs.dropped));
        }
    }
}

/// A run of a [`DescriptorAllocator`]'s heap, which is freed when it is dropped. It borrows
/// nothing, so it can be stored beside the resources that it describes.
pub struct Descriptors {
    shared: Arc<AllocatorShared>,
    run: Allocation,
    count: u32,
}

impl Descriptors {
    /// The number of descriptors.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The place of descriptor `index` in the whole heap, by which a bindless shader finds it.
    /// Past the end of the run, that is a place which no heap has.
    #[inline]
    pub fn heap_index(&self, index: u32) -> u32 {
        if index < self.count { self.run.offset + index } else { u32::MAX }
    }

    /// Descriptor `index`, for writing and copying.
    #[inline]
    pub fn cpu(&self, index: u32) -> CpuDescriptorHandle<'_> {
        self.shared.heap.cpu(self.heap_index(index))
    }

    /// Descriptor `index`, as the start of a table.
    #[inline]
    pub fn gpu(&self, index: u32) -> GpuDescriptorHandle {
        self.shared.heap.gpu(self.heap_index(index))
    }
}

impl Drop for Descriptors {
    fn drop(&mut self) {
        let mut runs = self.shared.runs.lock();
        match self.shared.heap.get_desc().is_shader_visible() {
            true => runs.dropped.push(self.run),
            false => runs.allocator.free(self.run),
        }
    }
}

impl std::fmt::Debug for DescriptorAllocator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("DescriptorAllocator").field(self.heap()).finish()
    }
}

impl std::fmt::Debug for Descriptors {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Descriptors")
            .field(&(self.run.offset..self.run.offset + self.count))
            .finish()
    }
}
