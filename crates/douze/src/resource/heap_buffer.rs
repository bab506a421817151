//! A heap's memory as one buffer.

use std::sync::Arc;

use douze_types::{HeapFlags, HeapType, ResourceDesc, ResourceFlags, ResourceStates};

use crate::{Device, Heap, Resource, Result};

impl Device {
    /// Creates a buffer that spans `heap`, for code that knows placed buffers only by address.
    ///
    /// It stands for whichever buffers are placed there, so it allows all that they can, and the
    /// debug layer keeps no state for it.
    #[track_caller]
    pub fn create_heap_buffer(&self, heap: &Heap) -> Result<Resource> {
        let heap_desc = heap.get_desc();
        let is_fixed =
            matches!(heap_desc.properties.heap_type, HeapType::Upload | HeapType::Readback);
        let is_shared = heap_desc.flags.contains(HeapFlags::SHARED_CROSS_ADAPTER);
        let mut flags = ResourceFlags::USE_TIGHT_ALIGNMENT;
        flags.set(ResourceFlags::ALLOW_UNORDERED_ACCESS, !is_fixed);
        flags.set(ResourceFlags::ALLOW_CROSS_ADAPTER, is_shared);

        let desc = ResourceDesc::buffer(heap_desc.size_in_bytes).with_flags(flags);
        let mut buffer = self.create_placed_resource(heap, 0, &desc, ResourceStates::COMMON)?;
        if let Some(extras) = Arc::get_mut(&mut buffer.0).and_then(|inner| inner.extras.get_mut()) {
            extras.debug.take();
        }
        Ok(buffer)
    }
}
