//! Buffers, images and their memory; the allocation-info and creation cases.

use std::hint::black_box;

use anyhow::{Context, Result};
use ash::vk;
use douze::{Format, ResourceDesc, ResourceDimension, ResourceFlags};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::{Device, Gpu};
use crate::churn::Churn;
use crate::timing::{Batch, batch, time_steps};
use crate::workload::{KIB, QUERIES_PER_BATCH, recurring_textures, unique_texture};

pub fn buffer_info(desc: &ResourceDesc) -> vk::BufferCreateInfo<'static> {
    use vk::BufferUsageFlags as Usage;
    let copies = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    vk::BufferCreateInfo::default()
        .size(desc.width)
        .usage(copies | Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER)
}

pub fn image_info(desc: &ResourceDesc) -> vk::ImageCreateInfo<'static> {
    use vk::ImageUsageFlags as Usage;
    let attachment = match desc.flags {
        ResourceFlags::ALLOW_RENDER_TARGET => Usage::COLOR_ATTACHMENT,
        ResourceFlags::ALLOW_DEPTH_STENCIL => Usage::DEPTH_STENCIL_ATTACHMENT,
        _ => Usage::empty(),
    };
    let format = match desc.format {
        Format::R8G8B8A8Unorm => vk::Format::R8G8B8A8_UNORM,
        Format::R16G16B16A16Float => vk::Format::R16G16B16A16_SFLOAT,
        Format::Bc7Unorm => vk::Format::BC7_UNORM_BLOCK,
        Format::D32Float => vk::Format::D32_SFLOAT,
        other => unreachable!("no workload asks ash for {other:?}"),
    };
    vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(format)
        .extent(vk::Extent3D { width: desc.width as u32, height: desc.height, depth: 1 })
        .mip_levels(desc.mip_levels.into())
        .array_layers(desc.depth_or_array_size.into())
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::SAMPLED | attachment)
}

/// A place in memory that somebody else owns.
pub type Place = (vk::DeviceMemory, u64);

pub fn place_of(allocation: &Allocation) -> Place {
    // SAFETY: the handle is only bound to, never freed or mapped.
    (unsafe { allocation.memory() }, allocation.offset())
}

/// The calls that differ between buffers and images.
pub trait Object: Copy + Send + 'static {
    type Info: Copy + Send + 'static;
    const LINEAR: bool;
    fn info(desc: &ResourceDesc) -> Self::Info;
    fn create(device: &ash::Device, info: &Self::Info) -> Result<Self>;
    fn requirements(self, device: &ash::Device) -> vk::MemoryRequirements;
    fn bind(self, device: &ash::Device, place: Place) -> Result<()>;
    fn destroy(self, device: &ash::Device);
}

macro_rules! object {
    ($object:ty, $info:ty, $describe:ident, $linear:literal,
     $create:ident, $requirements:ident, $bind:ident, $destroy:ident) => {
        impl Object for $object {
            type Info = $info;
            const LINEAR: bool = $linear;

            fn info(desc: &ResourceDesc) -> $info {
                $describe(desc)
            }

            fn create(device: &ash::Device, info: &$info) -> Result<Self> {
                // SAFETY: the workloads stay within the limits of every desktop device.
                Ok(unsafe { device.$create(info, None) }?)
            }

            fn requirements(self, device: &ash::Device) -> vk::MemoryRequirements {
                // SAFETY: `self` is a live object of this device.
                unsafe { device.$requirements(self) }
            }

            fn bind(self, device: &ash::Device, (memory, offset): Place) -> Result<()> {
                // SAFETY: `self` is new, and the place was allocated for its requirements.
                Ok(unsafe { device.$bind(self, memory, offset) }?)
            }

            fn destroy(self, device: &ash::Device) {
                // SAFETY: its one owner calls this, after waiting for any work that used it.
                unsafe { device.$destroy(self, None) }
            }
        }
    };
}

object! {
    vk::Buffer, vk::BufferCreateInfo<'static>, buffer_info, true,
    create_buffer, get_buffer_memory_requirements, bind_buffer_memory, destroy_buffer
}
object! {
    vk::Image, vk::ImageCreateInfo<'static>, image_info, false,
    create_image, get_image_memory_requirements, bind_image_memory, destroy_image
}

/// A buffer or image that is freed on drop, with its memory unless it was placed.
pub struct Resource<'a, T: Object> {
    pub handle: T,
    allocation: Option<Allocation>,
    device: &'a Device,
}

impl<'a, T: Object> Resource<'a, T> {
    pub fn new(device: &'a Device, info: &T::Info, place: Option<Place>) -> Result<Self> {
        let mut new = Self { handle: T::create(&device.raw, info)?, allocation: None, device };
        let place = match place {
            Some(place) => place,
            None => {
                let requirements = new.handle.requirements(&device.raw);
                let allocation =
                    device.allocate(requirements, MemoryLocation::GpuOnly, T::LINEAR)?;
                place_of(new.allocation.insert(allocation))
            }
        };
        new.handle.bind(&device.raw, place)?;
        Ok(new)
    }
}

impl<T: Object> Drop for Resource<'_, T> {
    fn drop(&mut self) {
        self.handle.destroy(&self.device.raw);
        if let Some(allocation) = self.allocation.take() {
            self.device.free(allocation);
        }
    }
}

impl Device {
    pub(super) fn allocate(
        &self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc =
            AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        Ok(self.allocator.lock().allocate(&desc)?)
    }

    pub(super) fn free(&self, allocation: Allocation) {
        self.allocator.lock().free(allocation).expect("the allocation came from this allocator");
    }

    fn image_requirements(&self, info: &vk::ImageCreateInfo<'_>) -> vk::MemoryRequirements {
        let query = vk::DeviceImageMemoryRequirements::default().create_info(info);
        let mut answer = vk::MemoryRequirements2::default();
        // SAFETY: maintenance4 is enabled, and `info` describes an image the device supports.
        unsafe { self.raw.get_device_image_memory_requirements(&query, &mut answer) };
        answer.memory_requirements
    }
}

/// Equal slots of one allocation.
#[derive(Clone, Copy)]
pub struct Heap {
    start: Place,
    pub slot_size: u64,
}

impl Heap {
    pub fn slot(&self, index: usize) -> Place {
        (self.start.0, self.start.1 + index as u64 * self.slot_size)
    }
}

/// A mapped buffer.
#[derive(Clone, Copy)]
pub struct Staging {
    pub buffer: vk::Buffer,
    bytes: *mut u8,
    size: usize,
}

impl Staging {
    pub fn write(&self, offset: usize, data: &[u8]) {
        assert!(offset + data.len() <= self.size);
        // SAFETY: the range is inside a mapping that lasts until `clean_up`, and `data` is not.
        unsafe { self.bytes.add(offset).copy_from_nonoverlapping(data.as_ptr(), data.len()) };
    }
}

impl Gpu {
    /// An object with no memory yet, which lives until the workload ends.
    pub(super) fn unbound<T: Object>(&self, info: &T::Info) -> Result<T> {
        let handle = T::create(&self.device.raw, info)?;
        self.on_release(move |device| handle.destroy(&device.raw));
        Ok(handle)
    }

    /// A resource that lives until the workload ends.
    pub(super) fn kept<T: Object>(&self, desc: &ResourceDesc, place: Option<Place>) -> Result<T> {
        let handle: T = self.unbound(&T::info(desc))?;
        let own_memory = || self.memory(handle.requirements(&self.device.raw), T::LINEAR);
        handle.bind(&self.device.raw, place.map_or_else(own_memory, Ok)?)?;
        Ok(handle)
    }

    pub(super) fn kept_many<T: Object>(&self, desc: &ResourceDesc, count: usize) -> Result<Vec<T>> {
        (0..count).map(|_| self.kept(desc, None)).collect()
    }

    pub(super) fn memory(
        &self,
        requirements: vk::MemoryRequirements,
        linear: bool,
    ) -> Result<Place> {
        let allocation = self.device.allocate(requirements, MemoryLocation::GpuOnly, linear)?;
        let place = place_of(&allocation);
        self.on_release(|device| device.free(allocation));
        Ok(place)
    }

    /// A heap whose slots can each hold any of `descs`.
    pub(super) fn heap<T: Object>(&self, descs: &[ResourceDesc], slots: usize) -> Result<Heap> {
        let mut slot =
            vk::MemoryRequirements { size: 0, alignment: 64 * KIB, memory_type_bits: !0 };
        for desc in descs {
            let needs = self.unbound::<T>(&T::info(desc))?.requirements(&self.device.raw);
            slot.size = slot.size.max(needs.size);
            slot.alignment = slot.alignment.max(needs.alignment);
            slot.memory_type_bits &= needs.memory_type_bits;
        }
        let slot_size = slot.size.next_multiple_of(slot.alignment);
        Ok(Heap { start: self.memory(slot.size(slot_size * slots as u64), T::LINEAR)?, slot_size })
    }

    pub(super) fn staging(&self, size: usize) -> Result<Staging> {
        let buffer: vk::Buffer = self.unbound(&buffer_info(&ResourceDesc::buffer(size as u64)))?;
        let mut requirements = buffer.requirements(&self.device.raw);
        requirements.memory_type_bits &= self.device.staging_types;
        let allocation = self.device.allocate(requirements, MemoryLocation::CpuToGpu, true)?;
        let (place, mapping) = (place_of(&allocation), allocation.mapped_ptr());
        self.on_release(|device| device.free(allocation));
        buffer.bind(&self.device.raw, place)?;
        Ok(Staging {
            buffer,
            bytes: mapping.context("staging is not mapped")?.as_ptr().cast(),
            size,
        })
    }

    pub(super) fn alloc_info_repeat(&self) -> Result<Batch<'_>> {
        let infos = recurring_textures().map(|desc| image_info(&desc));
        batch(move || {
            time_steps(QUERIES_PER_BATCH, |step| {
                black_box(self.device.image_requirements(&infos[step as usize % infos.len()]).size);
                Ok(())
            })
        })
    }

    pub(super) fn alloc_info_unique(&self) -> Result<Batch<'_>> {
        let mut serial = 0;
        batch(move || {
            time_steps(QUERIES_PER_BATCH, |_| {
                serial += 1;
                black_box(
                    self.device.image_requirements(&image_info(&unique_texture(serial))).size,
                );
                Ok(())
            })
        })
    }

    pub(super) fn churn(&self, churn: &Churn) -> Result<Batch<'_>> {
        match churn.descs[0].dimension {
            ResourceDimension::Buffer => self.churn_of::<vk::Buffer>(churn),
            _ => self.churn_of::<vk::Image>(churn),
        }
    }

    fn churn_of<T: Object>(&self, churn: &Churn) -> Result<Batch<'_>> {
        let device = &self.device;
        churn.batch(T::info, || {
            let heap =
                churn.placed.then(|| self.heap::<T>(&churn.descs, churn.live)).transpose()?;
            Ok(move |info: &T::Info, slot| {
                Resource::<T>::new(device, info, heap.map(|heap| heap.slot(slot)))
            })
        })
    }
}
