//! Memory that other processes can reach, through opaque file descriptors.
//!
//! Vulkan lets a device import only what the same driver exported on the same GPU, with the same
//! size and memory type, and for an identical image if the memory is dedicated to one.

#[cfg(unix)]
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, OwnedFd};

use ash::vk::{self, ExternalMemoryFeatureFlags as Can};
use douze_map::{Capabilities, Dependency, Features, ImagePlan, buffer_usage};

use super::{Allocation, Contents, Memory, Request};
use crate::{Adapter, Context, Device, Error, QueueKind, Result};

pub(crate) const HANDLE_TYPE: vk::ExternalMemoryHandleTypeFlags =
    vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;

/// Where shared memory comes from.
pub enum Sharing {
    /// It is new, and can be exported.
    Export,
    /// Another device exported it.
    #[cfg(unix)]
    Import(ExportedMemory),
}

/// An allocation on its way to another device.
#[cfg(unix)]
pub struct ExportedMemory {
    /// The driver's handle.
    pub fd: OwnedFd,
    /// The index of the memory type.
    pub memory_type: u32,
    /// The size that it was allocated with.
    pub size: u64,
}

fn is_shareable(properties: vk::ExternalMemoryProperties, is_dedicated: bool) -> bool {
    let can = properties.external_memory_features;
    can.contains(Can::EXPORTABLE | Can::IMPORTABLE)
        && (is_dedicated || !can.contains(Can::DEDICATED_ONLY))
}

/// Whether shared memory can hold any number of buffers, as a heap must.
pub(crate) fn shares_buffers(adapter: &Adapter, capabilities: &Capabilities) -> bool {
    let info = vk::PhysicalDeviceExternalBufferInfo::default()
        .usage(buffer_usage(capabilities))
        .handle_type(HANDLE_TYPE);
    let (instance, mut answer) = (adapter.instance().raw(), Default::default());
    // SAFETY: a query on a live adapter, with a usage that is not empty.
    unsafe {
        instance.get_physical_device_external_buffer_properties(adapter.raw(), &info, &mut answer)
    };
    cfg!(target_os = "linux") && is_shareable(answer.external_memory_properties, false)
}

impl Device {
    /// The UUIDs of the GPU and of the driver. Devices can share memory if both are equal.
    pub fn sharing_identity(&self) -> [u128; 2] {
        let mut ids = vk::PhysicalDeviceIDProperties::default();
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
        let adapter = self.adapter();
        // SAFETY: a query on a live adapter, with a struct of Vulkan 1.1.
        unsafe {
            adapter.instance().raw().get_physical_device_properties2(adapter.raw(), &mut all)
        };
        [ids.device_uuid, ids.driver_uuid].map(u128::from_le_bytes)
    }

    /// Whether the image of `plan` can lie in shared memory that is dedicated to it, or is not.
    pub fn shares_image(&self, plan: &ImagePlan, is_dedicated: bool) -> Result<bool> {
        let mut handle =
            vk::PhysicalDeviceExternalImageFormatInfo::default().handle_type(HANDLE_TYPE);
        let mut formats = vk::ImageFormatListCreateInfo::default().view_formats(&plan.view_formats);
        let info = vk::PhysicalDeviceImageFormatInfo2::default()
            .format(plan.format)
            .ty(plan.image_type)
            .tiling(plan.tiling)
            .usage(plan.usage)
            .flags(plan.flags)
            .push_next(&mut handle)
            .push_next(&mut formats);
        let mut external = vk::ExternalImageFormatProperties::default();
        let mut answer = vk::ImageFormatProperties2::default().push_next(&mut external);
        let (instance, physical) = (self.adapter().instance().raw(), self.adapter().raw());
        // SAFETY: a query on a live adapter, with structs of Vulkan 1.1 and of a required extension.
        match unsafe {
            instance.get_physical_device_image_format_properties2(physical, &info, &mut answer)
        } {
            Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) => return Ok(false),
            result => result.context("vkGetPhysicalDeviceImageFormatProperties2")?,
        }
        let has_samples = answer.image_format_properties.sample_counts.contains(plan.samples);
        Ok(has_samples && is_shareable(external.external_memory_properties, is_dedicated))
    }
}

impl Memory {
    /// Allocates or imports a block for `request` alone, dedicated to its image if it names one.
    ///
    /// # Safety
    ///
    /// The device has `EXTERNAL_MEMORY`, and the kind is not mappable. What is imported was exported
    /// from a like request, on a device with the same [identity](Device::sharing_identity).
    pub unsafe fn allocate_shared(
        &self,
        request: &Request,
        sharing: Sharing,
    ) -> Result<Allocation> {
        let limit = self.device.capabilities().memory.max_allocation_size;
        let no_room = Error::NoRoom { size: request.size, limit };
        if !(1..=limit).contains(&request.size) {
            return Err(no_room);
        }
        let (size, bytes, buffer_bits) = if request.contents == Contents::Image {
            (request.size, request.size, 0)
        } else {
            let size = request.size.next_multiple_of(4);
            let needs = self.device.buffer_requirements(size, true)?;
            (size, needs.size, needs.memory_type_bits)
        };
        let has_buffer = |memory_type: u32| buffer_bits & 1 << memory_type != 0;
        let block = match sharing {
            Sharing::Export => {
                let type_bits = Some(request.type_bits & buffer_bits).filter(|&both| both != 0);
                let types =
                    self.preferences.among(request.kind, type_bits.unwrap_or(request.type_bits));
                let mut attempts = types.map(|index| {
                    // SAFETY: the caller's contract.
                    let allocate = || unsafe { self.allocate_raw(request, index, bytes, None) };
                    self.source.allocate_shared(index, (size, bytes), has_buffer(index), allocate)
                });
                attempts.find_map(Result::transpose).transpose()?
            }
            #[cfg(unix)]
            Sharing::Import(ExportedMemory { fd, memory_type: index, size: bytes }) => {
                self.source.allocate_shared(index, (size, bytes), has_buffer(index), || {
                    // SAFETY: the caller's contract, and the type and size are the exporter's.
                    let memory =
                        unsafe { self.allocate_raw(request, index, bytes, Some(fd.as_raw_fd())) }?;
                    // The driver owns the descriptor once it has imported it.
                    _ = fd.into_raw_fd();
                    Ok(memory)
                })?
            }
        };
        let range = block.and_then(|block| self.arenas.whole_block(block, request));
        range.map(|range| Allocation::new(range, request)).ok_or(no_room)
    }

    /// # Safety
    ///
    /// As for [`allocate_shared`](Self::allocate_shared). `imported` is an open descriptor.
    unsafe fn allocate_raw(
        &self,
        request: &Request,
        memory_type: u32,
        bytes: u64,
        imported: Option<i32>,
    ) -> ash::prelude::VkResult<vk::DeviceMemory> {
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(HANDLE_TYPE);
        let mut import =
            imported.map(|fd| vk::ImportMemoryFdInfoKHR::default().handle_type(HANDLE_TYPE).fd(fd));
        let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().image(request.dedicated_to);
        let mut address =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(bytes).memory_type_index(memory_type);
        let mut info = match &mut import {
            Some(import) => info.push_next(import),
            None => info.push_next(&mut export),
        };
        if request.dedicated_to != vk::Image::null() {
            info = info.push_next(&mut dedicated);
        } else if self.device.capabilities().features.contains(Features::BUFFER_ADDRESS) {
            info = info.push_next(&mut address);
        }
        // SAFETY: the caller's contract.
        unsafe { self.device.raw().allocate_memory(&info, None) }
    }

    /// Takes over an image whose texels another device may have written, ahead of all later work.
    ///
    /// # Safety
    ///
    /// `image` is the image of `plan`, and is bound to shared memory. Others keep it in `GENERAL`.
    pub unsafe fn acquire_image(&self, image: vk::Image, plan: &ImagePlan) -> Result<()> {
        let family = match self.device.sharing().0 {
            vk::SharingMode::CONCURRENT => vk::QUEUE_FAMILY_IGNORED,
            _ => self.device.queue(QueueKind::Direct).family(),
        };
        let general = vk::ImageLayout::GENERAL;
        let barrier = Dependency::FULL.image_barrier(image, plan.full_range(), general, general);
        let barriers = [barrier
            .src_queue_family_index(vk::QUEUE_FAMILY_EXTERNAL)
            .dst_queue_family_index(family)];
        let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        // SAFETY: the buffer is open, and the caller vouches for the image.
        let record = |buffer| unsafe { self.device.raw().cmd_pipeline_barrier2(buffer, &info) };
        // SAFETY: as above.
        unsafe { self.submit_ahead(record) }
    }

    /// Exports `allocation`, once its zeros are in place.
    ///
    /// # Safety
    ///
    /// This allocator made it for [`Sharing::Export`].
    #[cfg(unix)]
    pub unsafe fn export(&self, allocation: &Allocation) -> Result<ExportedMemory> {
        // Left for the next submission, the zeros could erase what the importer has written by then.
        self.device.wait(self.initialize()?, u64::MAX)?;
        let info =
            vk::MemoryGetFdInfoKHR::default().memory(allocation.memory()).handle_type(HANDLE_TYPE);
        // SAFETY: the caller vouches that the memory is exportable.
        let fd = unsafe { self.device.extensions().external_memory.get_memory_fd(&info) }
            .context("vkGetMemoryFdKHR")?;
        // SAFETY: each call gives its caller a new descriptor.
        let fd = unsafe { OwnedFd::from_raw_fd(fd) };
        Ok(ExportedMemory {
            fd,
            memory_type: allocation.memory_type(),
            size: allocation.memory_size(),
        })
    }
}
