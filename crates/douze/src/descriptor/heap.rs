//! Descriptor heaps.

use std::sync::Arc;

use douze_types::DescriptorHeapDesc;
use douze_vk::HeapBuffer;

use super::handle::HeapNumber;
use super::{CpuDescriptorHandle, GpuDescriptorHandle};
use crate::device::DeviceShared;
use crate::{Device, Result};

/// An array of descriptors. Clones are the same heap.
///
/// A descriptor does not keep its resource alive: once the resource is dropped, it reads as null.
/// Any thread may write any descriptor. Shaders read a shader-visible one when they run, so leave
/// it alone until the work that uses it is over.
///
/// ```
/// # use douze::*;
/// # let device = Device::new()?;
/// let desc = ResourceDesc::texture_2d(Format::R8Unorm, 4, 4);
/// let texture = device.create_resource(&desc, ResourceStates::COMMON)?;
///
/// let desc = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 16).shader_visible();
/// let heap = device.create_descriptor_heap(&desc)?;
/// device.create_shader_resource_view(&texture, None, heap.cpu(3))?;
/// let table = heap.gpu(3); // For `set_graphics_root_descriptor_table`.
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "ID3D12DescriptorHeap")]
#[derive(Clone)]
pub struct DescriptorHeap(pub(crate) Arc<HeapInner>);

pub(crate) struct HeapInner {
    /// Dropped first, after which no raw handle leads here.
    pub(super) number: HeapNumber,
    pub device_id: usize,
    pub desc: DescriptorHeapDesc,
    pub buffer: Arc<HeapBuffer>,
    pub(super) shared: Arc<DeviceShared>,
}

impl Device {
    /// Creates a heap of null descriptors.
    #[doc(alias = "CreateDescriptorHeap")]
    pub fn create_descriptor_heap(&self, desc: &DescriptorHeapDesc) -> Result<DescriptorHeap> {
        desc.check()?;
        let shared = self.shared();
        let buffer = HeapBuffer::new(&shared.descriptors, desc.count, desc.is_shader_visible())?;
        let heap = Arc::new(HeapInner {
            number: HeapNumber::take()?,
            device_id: shared.id(),
            desc: *desc,
            buffer: Arc::new(buffer),
            shared: shared.clone(),
        });
        heap.number.publish(&heap);
        Ok(DescriptorHeap(heap))
    }
}

impl DescriptorHeap {
    /// The description.
    #[doc(alias = "GetDesc")]
    pub fn get_desc(&self) -> DescriptorHeapDesc {
        self.0.desc
    }

    /// Descriptor number `index`, for writing and copying. Its bounds are checked where it is used.
    #[doc(alias = "GetCPUDescriptorHandleForHeapStart")]
    #[inline]
    pub fn cpu(&self, index: u32) -> CpuDescriptorHandle<'_> {
        CpuDescriptorHandle { heap: &self.0, index }
    }

    /// Descriptor number `index`, as the start of a table.
    #[doc(alias = "GetGPUDescriptorHandleForHeapStart")]
    #[inline]
    pub fn gpu(&self, index: u32) -> GpuDescriptorHandle {
        GpuDescriptorHandle::new(&self.0.number, index)
    }
}

impl PartialEq for DescriptorHeap {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for DescriptorHeap {}

impl std::fmt::Debug for DescriptorHeap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("DescriptorHeap").field(&self.0.desc).finish()
    }
}
