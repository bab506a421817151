//! The one descriptor set, the heap that shaders read, and the push constants.
//!
//! The layouts of these types are those of `shaders/bench/frames_ash.hlsl`.

use anyhow::{Context, Result};
use ash::vk::{self, DescriptorBindingFlags, DescriptorType};
use bytemuck::{Pod, Zeroable};
use gpu_allocator::MemoryLocation;

use super::FIRST_STREAMED_VIEW;
use crate::frames::{BLOCK_BYTES, HEAP_SLOTS, STREAMED_TEXTURES};
use crate::with_ash::Gpu;
use crate::with_ash::commands::Use;
use crate::with_ash::resources::{Object, place_of};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Descriptor {
    address: u64,
    size_or_view: u32,
    kind: u32,
}

impl Descriptor {
    pub fn texture(view: u32) -> Self {
        Self { address: 0, size_or_view: view, kind: 1 }
    }

    pub fn constants(address: u64) -> Self {
        Self { address, size_or_view: BLOCK_BYTES as u32, kind: 2 }
    }

    pub fn storage(address: u64) -> Self {
        Self { address, size_or_view: BLOCK_BYTES as u32, kind: 3 }
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct RootArguments {
    pub addresses: [u64; 2],
    pub tables: [u32; 2],
    pub constants: [u32; 2],
}

impl RootArguments {
    pub fn table(slot: u32) -> Self {
        Self { tables: [slot, 0], ..Self::default() }
    }
}

/// A buffer with an address, which lives until the case ends.
pub struct Buffer {
    pub raw: vk::Buffer,
    pub address: u64,
    /// Empty unless it is mapped.
    mapping: *mut [u8],
}

impl Buffer {
    pub fn in_video_memory(gpu: &Gpu, size: u64) -> Result<Self> {
        Self::new(gpu, size, MemoryLocation::GpuOnly)
    }

    /// In video memory too, where the CPU can reach that.
    pub fn mapped(gpu: &Gpu, size: u64) -> Result<Self> {
        Self::new(gpu, size, MemoryLocation::CpuToGpu)
    }

    fn new(gpu: &Gpu, size: u64, location: MemoryLocation) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let device = &gpu.device.raw;
        let usage = (Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::STORAGE_BUFFER)
            | (Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::SHADER_DEVICE_ADDRESS);
        let raw: vk::Buffer =
            gpu.unbound(&vk::BufferCreateInfo::default().size(size).usage(usage))?;
        let allocation = gpu.device.allocate(raw.requirements(device), location, true)?;
        let (place, start) = (place_of(&allocation), allocation.mapped_ptr());
        gpu.on_release(|device| device.free(allocation));
        raw.bind(device, place)?;
        let (start, length) = match location {
            MemoryLocation::GpuOnly => (std::ptr::null_mut(), 0),
            _ => (start.context("the buffer is not mapped")?.as_ptr().cast(), size as usize),
        };
        let info = vk::BufferDeviceAddressInfo::default().buffer(raw);
        // SAFETY: the buffer has the usage, and the allocator gives all its memory addresses.
        let address = unsafe { device.get_buffer_device_address(&info) };
        Ok(Self { raw, address, mapping: std::ptr::slice_from_raw_parts_mut(start, length) })
    }

    /// Stores `values` from element `first` of the buffer, seen as an array of them.
    #[inline]
    pub fn write<T: Pod>(&self, first: usize, values: &[T]) {
        let (offset, bytes) = (first * size_of::<T>(), bytemuck::cast_slice::<T, u8>(values));
        assert!(offset + bytes.len() <= self.mapping.len());
        let destination = self.mapping.cast::<u8>().wrapping_add(offset);
        // SAFETY: the range is inside a mapping that lasts until the case ends, and `bytes` is not.
        unsafe { destination.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }
}

const SAMPLER: u32 = 0;
const HEAP: u32 = 1;
const VIEWS: u32 = 2;
/// The type and the count of each of those bindings.
const SET: [(DescriptorType, u32); 3] = [
    (DescriptorType::SAMPLER, 1),
    (DescriptorType::STORAGE_BUFFER, 1),
    (DescriptorType::SAMPLED_IMAGE, FIRST_STREAMED_VIEW + STREAMED_TEXTURES as u32),
];

const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw()
        | vk::ShaderStageFlags::COMPUTE.as_raw(),
);

pub struct Bindings<'a> {
    raw: &'a ash::Device,
    pub layout: vk::PipelineLayout,
    set: vk::DescriptorSet,
    heap: Buffer,
}

impl<'a> Bindings<'a> {
    pub fn new(gpu: &'a Gpu) -> Result<Self> {
        let raw = &gpu.device.raw;
        let (set_layout, set) = create_set(gpu)?;
        let set_layouts = [set_layout];
        let size = size_of::<RootArguments>() as u32;
        let constants = [vk::PushConstantRange { stage_flags: STAGES, offset: 0, size }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(&constants);
        // SAFETY: descriptor indexing allows 500,000 descriptors, and every device 128 bytes.
        let layout = unsafe { raw.create_pipeline_layout(&info, None) }?;
        let layout = gpu.keep(layout, ash::Device::destroy_pipeline_layout);
        let heap = Buffer::mapped(gpu, u64::from(HEAP_SLOTS) * size_of::<Descriptor>() as u64)?;
        let bindings = Self { raw, layout, set, heap };

        let info = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR)
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR);
        // SAFETY: a linear, repeating sampler needs no feature.
        let sampler = unsafe { raw.create_sampler(&info, None) }?;
        let sampler = gpu.keep(sampler, ash::Device::destroy_sampler);
        let write = vk::WriteDescriptorSet::default();
        let sampler = [vk::DescriptorImageInfo::default().sampler(sampler)];
        bindings.update(SAMPLER, write.image_info(&sampler));
        let heap =
            vk::DescriptorBufferInfo::default().buffer(bindings.heap.raw).range(vk::WHOLE_SIZE);
        bindings.update(HEAP, write.buffer_info(&[heap]));
        Ok(bindings)
    }

    fn update(&self, binding: u32, write: vk::WriteDescriptorSet<'_>) {
        let write =
            write.dst_set(self.set).dst_binding(binding).descriptor_type(SET[binding as usize].0);
        // SAFETY: the binding is update-after-bind, and no pending work uses the element.
        unsafe { self.raw.update_descriptor_sets(&[write], &[]) };
    }

    pub fn write_view(&self, index: u32, view: vk::ImageView) {
        let image =
            [vk::DescriptorImageInfo::default().image_view(view).image_layout(Use::SAMPLED.2)];
        let write = vk::WriteDescriptorSet::default().dst_array_element(index);
        self.update(VIEWS, write.image_info(&image));
    }

    #[inline]
    pub fn write(&self, first_slot: u32, descriptors: &[Descriptor]) {
        self.heap.write(first_slot as usize, descriptors);
    }

    pub fn bind(&self, commands: vk::CommandBuffer, point: vk::PipelineBindPoint) {
        // SAFETY: `commands` is recording, and the set has the layout's only set layout.
        unsafe {
            self.raw.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &[self.set], &[])
        };
    }

    #[inline]
    pub fn push(&self, commands: vk::CommandBuffer, root: &RootArguments) {
        let bytes = bytemuck::bytes_of(root);
        // SAFETY: `commands` is recording, and the layout has this range for these stages.
        unsafe { self.raw.cmd_push_constants(commands, self.layout, STAGES, 0, bytes) };
    }
}

/// Every binding is update-after-bind, since on NVIDIA one that is not slows each dispatch.
fn create_set(gpu: &Gpu) -> Result<(vk::DescriptorSetLayout, vk::DescriptorSet)> {
    let raw = &gpu.device.raw;
    let bindings = [SAMPLER, HEAP, VIEWS].map(|binding| {
        let (kind, count) = SET[binding as usize];
        vk::DescriptorSetLayoutBinding::default()
            .binding(binding)
            .descriptor_type(kind)
            .descriptor_count(count)
            .stage_flags(STAGES)
    });
    let flags = [DescriptorBindingFlags::UPDATE_AFTER_BIND
        | DescriptorBindingFlags::UPDATE_UNUSED_WHILE_PENDING
        | DescriptorBindingFlags::PARTIALLY_BOUND; SET.len()];
    let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
    let info = vk::DescriptorSetLayoutCreateInfo::default()
        .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
        .bindings(&bindings)
        .push_next(&mut flags);
    // SAFETY: `Device::for_frames` enables the feature behind each flag.
    let layout = unsafe { raw.create_descriptor_set_layout(&info, None) }?;
    let layouts = [gpu.keep(layout, ash::Device::destroy_descriptor_set_layout)];

    let sizes = SET.map(|(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count });
    let info = vk::DescriptorPoolCreateInfo::default()
        .flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND)
        .max_sets(1)
        .pool_sizes(&sizes);
    // SAFETY: no count is zero.
    let pool = unsafe { raw.create_descriptor_pool(&info, None) }?;
    let pool = gpu.keep(pool, ash::Device::destroy_descriptor_pool);
    let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
    // SAFETY: the pool is new and was sized for exactly this set.
    Ok((layout, unsafe { raw.allocate_descriptor_sets(&info) }?[0]))
}
