//! Image views and descriptor sets; the descriptor cases.

use anyhow::Result;
use ash::vk;

use super::Gpu;
use super::commands::{Use, WHOLE_IMAGE};
use crate::timing::{Batch, batch, time, time_steps};
use crate::workload::{
    CONSTANT_BUFFER, CONSTANT_VIEW_BYTES, DESCRIPTORS, SAMPLED_TEXTURE, SAMPLED_TEXTURES,
    TABLE_SIZE, TABLES,
};

const RGBA8: vk::Format = vk::Format::R8G8B8A8_UNORM;

/// Descriptor sets of one layout, which has a single binding.
pub struct Sets {
    pub layout: vk::DescriptorSetLayout,
    pub sets: Vec<vk::DescriptorSet>,
}

/// Views that are destroyed when they are replaced, or on drop.
struct ViewSlots<'a> {
    device: &'a ash::Device,
    views: Vec<vk::ImageView>,
}

impl ViewSlots<'_> {
    fn clear(&mut self, slot: usize) {
        // SAFETY: the slot held the only copy of the view, or null, and no command ever used it.
        unsafe { self.device.destroy_image_view(std::mem::take(&mut self.views[slot]), None) };
    }
}

impl Drop for ViewSlots<'_> {
    fn drop(&mut self) {
        (0..self.views.len()).for_each(|slot| self.clear(slot));
    }
}

impl Gpu {
    pub(super) fn create_view(
        &self,
        image: vk::Image,
        format: vk::Format,
    ) -> Result<vk::ImageView> {
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(format)
            .subresource_range(WHOLE_IMAGE);
        // SAFETY: every image that gets a view is a bound, sampled texture of one layer in `format`.
        Ok(unsafe { self.device.raw.create_image_view(&info, None) }?)
    }

    pub(super) fn views(&self, images: &[vk::Image]) -> Result<Vec<vk::ImageView>> {
        let kept = |&image| {
            Ok(self.keep(self.create_view(image, RGBA8)?, ash::Device::destroy_image_view))
        };
        images.iter().map(kept).collect()
    }

    fn sampled_textures(&self) -> Result<Vec<vk::Image>> {
        let images = self.kept_many(&SAMPLED_TEXTURE, SAMPLED_TEXTURES)?;
        self.initialise(&images, Use::SAMPLED)?;
        Ok(images)
    }

    /// The view behind each of the workloads' descriptors.
    pub(super) fn sampled_views(&self) -> Result<Vec<vk::ImageView>> {
        Ok(self.views(&self.sampled_textures()?)?.repeat(DESCRIPTORS as usize / SAMPLED_TEXTURES))
    }

    fn sets(&self, kind: vk::DescriptorType, count: u32, per_set: u32) -> Result<Sets> {
        let raw = &self.device.raw;
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(kind)
            .descriptor_count(per_set)
            .stage_flags(vk::ShaderStageFlags::FRAGMENT)];
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: one binding of at most eight descriptors is within every device's limits.
        let layout = unsafe { raw.create_descriptor_set_layout(&info, None) }?;
        let layout = self.keep(layout, ash::Device::destroy_descriptor_set_layout);

        let sizes = [vk::DescriptorPoolSize { ty: kind, descriptor_count: count * per_set }];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
        // SAFETY: neither count is zero.
        let pool = unsafe { raw.create_descriptor_pool(&info, None) }?;
        let pool = self.keep(pool, ash::Device::destroy_descriptor_pool);

        let layouts = vec![layout; count as usize];
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        // SAFETY: the pool is new and was sized for exactly these sets.
        Ok(Sets { layout, sets: unsafe { raw.allocate_descriptor_sets(&info) }? })
    }

    /// Sets that hold `views`, `per_set` in each.
    pub(super) fn image_sets(&self, views: &[vk::ImageView], per_set: u32) -> Result<Sets> {
        let kind = vk::DescriptorType::SAMPLED_IMAGE;
        let sets = self.sets(kind, views.len() as u32 / per_set, per_set)?;
        let sampled = vk::DescriptorImageInfo::default().image_layout(Use::SAMPLED.2);
        let images: Vec<_> = views.iter().map(|&view| sampled.image_view(view)).collect();
        for (&set, images) in sets.sets.iter().zip(images.chunks(per_set as usize)) {
            let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(kind);
            self.update(&[write.image_info(images)], &[]);
        }
        Ok(sets)
    }

    fn update(&self, writes: &[vk::WriteDescriptorSet<'_>], copies: &[vk::CopyDescriptorSet<'_>]) {
        // SAFETY: each update fills binding 0 of a set of its type that no list has bound yet.
        unsafe { self.device.raw.update_descriptor_sets(writes, copies) };
    }

    pub(super) fn create_srv(&self) -> Result<Batch<'_>> {
        let images = self.sampled_textures()?;
        let views = vec![vk::ImageView::null(); DESCRIPTORS as usize];
        let mut slots = ViewSlots { device: &self.device.raw, views };
        batch(move || {
            time_steps(DESCRIPTORS, |slot| {
                let slot = slot as usize;
                slots.clear(slot);
                slots.views[slot] = self.create_view(images[slot % SAMPLED_TEXTURES], RGBA8)?;
                Ok(())
            })
        })
    }

    pub(super) fn create_cbv(&self) -> Result<Batch<'_>> {
        let kind = vk::DescriptorType::UNIFORM_BUFFER;
        let buffer = self.kept(&CONSTANT_BUFFER, None)?;
        let sets = self.sets(kind, DESCRIPTORS, 1)?.sets;
        batch(move || {
            time_steps(DESCRIPTORS, |slot| {
                let offset = u64::from(slot) * CONSTANT_VIEW_BYTES;
                let view =
                    [vk::DescriptorBufferInfo { buffer, offset, range: CONSTANT_VIEW_BYTES }];
                let write = vk::WriteDescriptorSet::default().dst_set(sets[slot as usize]);
                self.update(&[write.descriptor_type(kind).buffer_info(&view)], &[]);
                Ok(())
            })
        })
    }

    pub(super) fn copy_descriptors(&self) -> Result<Batch<'_>> {
        let sources = self.image_sets(&self.sampled_views()?, TABLE_SIZE)?.sets;
        let destinations = self.sets(vk::DescriptorType::SAMPLED_IMAGE, TABLES, TABLE_SIZE)?.sets;
        let mut shift = 0;
        batch(move || {
            shift += 1;
            time(DESCRIPTORS, || {
                for (table, &destination) in destinations.iter().enumerate() {
                    let copy = vk::CopyDescriptorSet::default()
                        .src_set(sources[(table + shift) % TABLES as usize])
                        .dst_set(destination)
                        .descriptor_count(TABLE_SIZE);
                    self.update(&[], &[copy]);
                }
                Ok(())
            })
        })
    }
}
