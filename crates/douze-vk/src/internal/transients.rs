//! The objects that one recording's internal passes use.

use std::sync::Arc;

use ash::vk;

use super::{Binding, MAX_BINDINGS};
use crate::{Allocation, BufferRange, Context, Device, Memory, MemoryKind, Owned, Result};

const SETS_PER_POOL: u32 = 64;
const MIN_SCRATCH_SIZE: u64 = 64 << 10;

/// Scratch memory, views and descriptor sets that must live as long as the commands that name
/// them can be submitted. It holds nothing until a pass needs something.
#[derive(Default)]
pub struct Transients {
    /// In order of size. Only the last is handed out.
    scratch: Vec<Allocation>,
    image_views: Vec<Owned<vk::ImageView>>,
    pools: Vec<Owned<vk::DescriptorPool>>,
    /// The sets left in the last pool.
    free_sets: u32,
}

impl Transients {
    /// At least `size` bytes of video memory, aligned for every use. Each call may give the same
    /// bytes, so the caller orders its commands after those that used them before.
    pub fn scratch(&mut self, memory: &Memory, size: u64) -> Result<BufferRange> {
        if let Some(largest) = self.scratch.last().filter(|largest| largest.size() >= size) {
            return Ok(largest.buffer());
        }
        // Doubling keeps the outgrown buffers smaller, together, than the last.
        let doubled = self.scratch.last().map_or(MIN_SCRATCH_SIZE, |largest| 2 * largest.size());
        let allocation = memory.allocate_buffer(size.max(doubled), MemoryKind::Video, false)?;
        let range = allocation.buffer();
        self.scratch.push(allocation);
        Ok(range)
    }

    /// Whether [`scratch`](Self::scratch) has given any memory yet.
    pub fn has_scratch(&self) -> bool {
        !self.scratch.is_empty()
    }

    /// Creates an image view.
    ///
    /// # Safety
    ///
    /// `info` is valid for `device`.
    pub unsafe fn image_view(
        &mut self,
        device: &Arc<Device>,
        info: &vk::ImageViewCreateInfo<'_>,
    ) -> Result<vk::ImageView> {
        // SAFETY: the caller's contract.
        let view =
            unsafe { device.own("vkCreateImageView", |raw| raw.create_image_view(info, None)) }?;
        let raw = view.raw();
        self.image_views.push(view);
        Ok(raw)
    }

    /// A set that holds `bindings`. Push descriptors would save it, but not every device has them.
    ///
    /// # Safety
    ///
    /// `layout` is `device`'s and declares `bindings`, which are valid descriptors. Every call has
    /// the same device.
    pub(super) unsafe fn descriptor_set(
        &mut self,
        device: &Arc<Device>,
        layout: vk::DescriptorSetLayout,
        bindings: &[Binding],
    ) -> Result<vk::DescriptorSet> {
        let (pool, layouts) = (self.pool_with_room(device)?, [layout]);
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        // SAFETY: `&mut self` is exclusive access to the pool, and the caller vouches for the layout.
        let set = unsafe { device.raw().allocate_descriptor_sets(&info) }
            .context("vkAllocateDescriptorSets")?[0];
        for (binding, number) in bindings.iter().zip(0..) {
            let (mut image, mut range) = Default::default();
            let sampler = vk::Sampler::null();
            match *binding {
                Binding::SampledImage(image_view, image_layout) => {
                    image = [vk::DescriptorImageInfo { sampler, image_view, image_layout }];
                }
                Binding::StorageImage(image_view) => {
                    let image_layout = vk::ImageLayout::GENERAL;
                    image = [vk::DescriptorImageInfo { sampler, image_view, image_layout }];
                }
                Binding::StorageBuffer(BufferRange { buffer, offset }, size) => {
                    range = [vk::DescriptorBufferInfo { buffer, offset, range: size }];
                }
            }
            // The type says which of the two arrays Vulkan reads.
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(number)
                .descriptor_type(binding.descriptor_type())
                .image_info(&image)
                .buffer_info(&range);
            // SAFETY: the set is new, and the caller vouches for the descriptor.
            unsafe { device.raw().update_descriptor_sets(&[write], &[]) };
        }
        Ok(set)
    }

    /// Takes one set's worth of room.
    fn pool_with_room(&mut self, device: &Arc<Device>) -> Result<vk::DescriptorPool> {
        if self.free_sets == 0 {
            let descriptor_count = SETS_PER_POOL * MAX_BINDINGS as u32;
            let sizes =
                Binding::DESCRIPTOR_TYPES.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count });
            let info =
                vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes);
            // SAFETY: every count is positive, and every device has these types.
            let pool = unsafe {
                device.own("vkCreateDescriptorPool", |raw| raw.create_descriptor_pool(&info, None))
            }?;
            self.pools.push(pool);
            self.free_sets = SETS_PER_POOL;
        }
        self.free_sets -= 1;
        Ok(self.pools[self.pools.len() - 1].raw())
    }
}
