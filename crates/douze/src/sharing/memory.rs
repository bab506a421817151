//! The handles of heaps and of committed resources.

use std::hash::BuildHasher;
use std::os::fd::{AsFd, OwnedFd};

use douze_types::{HeapDesc, HeapFlags, ResourceStates};
use douze_vk::{Allocation, ExportedMemory, Sharing};
use rustc_hash::FxBuildHasher;

use super::message::{Kind, Reader, Writer};
use super::{SharedHandle, duplicate};
use crate::resource::Backing;
use crate::{Device, Features, Heap, Resource, ResourceOptions, Result, SharingError};

impl Device {
    /// Creates a handle to a heap that has the flag `SHARED`.
    #[doc(alias = "CreateSharedHandle")]
    pub fn create_shared_heap_handle(&self, heap: &Heap) -> Result<SharedHandle> {
        self.shared().check_owns(heap.0.device_id, "heap")?;
        if let Some(handle) = heap.0.opened_from.get() {
            return SharedHandle::duplicate(handle);
        }
        let (mut message, fd) = self.export(Kind::Heap, &heap.0.memory, "heap")?;
        let desc = heap.get_desc();
        message.heap(&desc.properties, desc.flags);
        message.words([desc.size_in_bytes, desc.alignment]);
        Ok(message.finish(fd.as_fd())?)
    }

    /// Creates a handle to a committed resource that has the heap flag `SHARED`. To share a placed
    /// one, share its heap.
    #[doc(alias = "CreateSharedHandle")]
    pub fn create_shared_resource_handle(&self, resource: &Resource) -> Result<SharedHandle> {
        self.shared().check_owns(resource.0.device_id, "resource")?;
        let Backing::Committed { memory, properties, flags } = &resource.0.backing else {
            return Err(SharingError::NotShared { object: "resource" }.into());
        };
        if let Some(handle) = resource.extras().opened_from.get() {
            return SharedHandle::duplicate(handle);
        }
        let (mut message, fd) = self.export(Kind::Resource, memory, "resource")?;
        message.heap(properties, *flags - HeapFlags::DENIALS);
        message.resource(&resource.get_desc());
        message.words(resource.castable_formats().iter().map(|&format| format as u32));
        Ok(message.finish(fd.as_fd())?)
    }

    #[track_caller]
    pub(super) fn import_heap(
        &self,
        handle: &SharedHandle,
        mut message: Reader,
        fd: OwnedFd,
    ) -> Result<Heap> {
        let sharing = self.importing(&mut message, fd)?;
        let (properties, flags) = message.heap()?;
        let desc = HeapDesc {
            properties,
            flags,
            size_in_bytes: message.word()?,
            alignment: message.word()?,
        };
        let heap = self.create_heap_from(&desc, sharing)?;
        _ = heap.0.opened_from.set(duplicate(handle.as_fd())?.into());
        Ok(heap)
    }

    #[track_caller]
    pub(super) fn import_resource(
        &self,
        handle: &SharedHandle,
        mut message: Reader,
        fd: OwnedFd,
    ) -> Result<Resource> {
        let sharing = self.importing(&mut message, fd)?;
        let ((properties, flags), desc) = (message.heap()?, message.resource()?);
        let castable = message.formats()?;
        let options = ResourceOptions::new(ResourceStates::COMMON).with_castable_formats(&castable);
        let resource = self.shared().create_shared(&properties, flags, &desc, &options, sharing)?;
        _ = resource.extras().opened_from.set(duplicate(handle.as_fd())?.into());
        Ok(resource)
    }

    /// Exports `memory`, which is not imported, and starts the message that goes with it.
    fn export(
        &self,
        kind: Kind,
        memory: &Allocation,
        object: &'static str,
    ) -> Result<(Writer, OwnedFd)> {
        if !memory.is_shared() {
            return Err(SharingError::NotShared { object }.into());
        }
        // SAFETY: the memory is this device's, and shared memory that was not opened is exportable.
        let ExportedMemory { fd, memory_type, size } =
            unsafe { self.shared().memory.export(memory) }?;
        let mut message = Writer::new(kind);
        message.words([self.fingerprint(), memory_type.into(), size]);
        Ok((message, fd))
    }

    /// Reads what [`export`](Self::export) wrote.
    fn importing(&self, message: &mut Reader, fd: OwnedFd) -> Result<Sharing> {
        self.shared().require_sharing()?;
        if message.word::<u64>()? != self.fingerprint() {
            return Err(SharingError::OtherDriver.into());
        }
        Ok(Sharing::Import(ExportedMemory {
            fd,
            memory_type: message.word()?,
            size: message.word()?,
        }))
    }

    /// Equal for devices that make identical Vulkan objects of one description, as an import needs.
    fn fingerprint(&self) -> u64 {
        let (vk, capabilities) = (&self.shared().vk, self.capabilities());
        let formats =
            douze_map::queried_formats().map(|(format, _)| capabilities.formats.get(format).image);
        let features = capabilities.features - Features::SWAPCHAIN;
        FxBuildHasher.hash_one((
            vk.sharing_identity(),
            vk.sharing(),
            features,
            Vec::from_iter(formats),
        ))
    }
}
