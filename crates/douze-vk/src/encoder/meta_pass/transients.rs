//! The objects that one recording's meta passes use.
//!
//! A list may repeat an emulated command tens of thousands of times, and some drivers allow only so
//! many descriptor sets, pushed ones included. So equal views and equal sets are made once.

use std::sync::Arc;

use arrayvec::ArrayVec;
use ash::vk;
use douze_map::ImageViewPlan;
use rustc_hash::FxHashMap;

use super::{Binding, MAX_BINDINGS};
use crate::{
    Allocation, BufferRange, Context, Device, Memory, MemoryKind, Owned, Quota, Result, Share,
};

/// Pools double in size between these two. Most recordings need few sets, and the quota counts all.
const MIN_POOL_SETS: u32 = 4;
const MAX_POOL_SETS: u32 = 256;
const MIN_SCRATCH_SIZE: u64 = 64 << 10;

type SetKey = (vk::DescriptorSetLayout, ArrayVec<Binding, MAX_BINDINGS>);

/// Memory, views and descriptor sets that must live as long as the commands that name them can be
/// submitted. It holds nothing until a pass needs something.
#[derive(Default)]
pub struct Transients {
    /// In order of size. Only the last is handed out.
    scratch: Vec<Allocation>,
    buffers: Vec<Allocation>,
    image_views: FxHashMap<(vk::Image, ImageViewPlan), Owned<vk::ImageView>>,
    sets: FxHashMap<SetKey, vk::DescriptorSet>,
    pools: Vec<(Owned<vk::DescriptorPool>, Share)>,
    /// The sets left in the last pool.
    free_sets: u32,
}

impl Transients {
    /// At least `size` bytes of video memory, and how many. Each call may give the same bytes.
    pub(super) fn scratch(&mut self, memory: &Memory, size: u64) -> Result<(BufferRange, u64)> {
        let held = self.scratch.last().map(Allocation::size);
        if held.is_none_or(|held| held < size) {
            // Doubling keeps the outgrown buffers smaller, together, than the last.
            let size = size.max(held.map_or(MIN_SCRATCH_SIZE, |held| 2 * held));
            self.scratch.push(memory.allocate_buffer(size, MemoryKind::Video, false)?);
        }
        let largest = &self.scratch[self.scratch.len() - 1];
        Ok((largest.buffer(), largest.size()))
    }

    /// Whether [`scratch`](Self::scratch) has given any memory yet.
    pub(super) fn has_scratch(&self) -> bool {
        !self.scratch.is_empty()
    }

    /// `size` fresh bytes of video memory.
    pub(super) fn buffer(&mut self, memory: &Memory, size: u64) -> Result<BufferRange> {
        let allocation = memory.allocate_buffer(size, MemoryKind::Video, false)?;
        let start = allocation.buffer();
        self.buffers.push(allocation);
        Ok(start)
    }

    /// # Safety
    ///
    /// `plan` is a valid view of `image`, which is `device`'s and lives as long as this is used.
    pub(super) unsafe fn image_view(
        &mut self,
        device: &Arc<Device>,
        image: vk::Image,
        plan: &ImageViewPlan,
    ) -> Result<vk::ImageView> {
        if let Some(view) = self.image_views.get(&(image, *plan)) {
            return Ok(view.raw());
        }
        // SAFETY: the caller's contract.
        let view = plan.with_create_info(image, |info| unsafe {
            device.own("vkCreateImageView", |raw| raw.create_image_view(info, None))
        })?;
        Ok(self.image_views.entry((image, *plan)).or_insert(view).raw())
    }

    /// A set that holds `bindings`.
    ///
    /// # Safety
    ///
    /// `layout` is `device`'s and declares `bindings`, which are valid descriptors of objects that
    /// live as long as this is used. Every call has the same device.
    pub(super) unsafe fn descriptor_set(
        &mut self,
        device: &Arc<Device>,
        layout: vk::DescriptorSetLayout,
        bindings: &[Binding],
    ) -> Result<vk::DescriptorSet> {
        let key = (layout, bindings.iter().copied().collect());
        if let Some(&set) = self.sets.get(&key) {
            return Ok(set);
        }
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
        self.sets.insert(key, set);
        Ok(set)
    }

    /// Takes one set's worth of room.
    fn pool_with_room(&mut self, device: &Arc<Device>) -> Result<vk::DescriptorPool> {
        if self.free_sets == 0 {
            let count = (self.sets.len() as u32).clamp(MIN_POOL_SETS, MAX_POOL_SETS);
            let share = device.take(Quota::DescriptorSets, count.into())?;
            let descriptor_count = count * MAX_BINDINGS as u32;
            let sizes =
                Binding::DESCRIPTOR_TYPES.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count });
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
            // SAFETY: every count is positive, and every device has these types.
            let pool = unsafe {
                device.own("vkCreateDescriptorPool", |raw| raw.create_descriptor_pool(&info, None))
            }?;
            self.pools.push((pool, share));
            self.free_sets = count;
        }
        self.free_sets -= 1;
        Ok(self.pools[self.pools.len() - 1].0.raw())
    }
}
