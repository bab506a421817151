//! A resource's Vulkan objects, and the caller's images as resources.

use std::any::Any;

use ash::vk;
use douze_map::{Binding, Dependency, ImagePlan};
use douze_types::{BarrierLayout, HeapType, ResourceDesc, ResourceStates, SubresourceRange};
use douze_vk::{BufferRange, Deferred, Owned};

use crate::resource::{Backing, Draft};
use crate::{Device, Resource, ResourceOptions, Result};

/// An image that other code has created.
pub struct ForeignImage {
    /// The image, bound to memory.
    pub image: vk::Image,
    /// The flags that it was created with.
    pub flags: vk::ImageCreateFlags,
    /// The usage that it was created with.
    pub usage: vk::ImageUsageFlags,
    /// The layout that all of it is in.
    pub layout: vk::ImageLayout,
    /// Dropped once the resource is gone and no work uses it. Let it destroy the image.
    pub owner: Box<dyn Any + Send + Sync>,
}

impl Resource {
    /// A texture's image, and the parameters that it was created with.
    pub fn raw_image(&self) -> Option<(vk::Image, &ImagePlan)> {
        self.texture().ok().map(|texture| (texture.image.raw(), &texture.plan))
    }

    /// Where a buffer's bytes start. Other resources may lie in the same Vulkan buffer, so never
    /// use `WHOLE_SIZE`.
    pub fn raw_buffer(&self) -> Option<BufferRange> {
        self.buffer_range(0, 0).ok()
    }

    /// The Vulkan layout that `plane` (1 is stencil) has whenever it is in an enhanced `layout`.
    pub fn raw_enhanced_layout(&self, layout: BarrierLayout, plane: u32) -> vk::ImageLayout {
        self.0.layouts.enhanced_layout(layout, plane)
    }

    /// The layout that `plane` (1 is stencil) has whenever it is in `states`.
    pub fn raw_layout(&self, states: ResourceStates, plane: u32) -> vk::ImageLayout {
        self.0.layouts.layout(states, plane)
    }
}

impl Device {
    /// Makes a texture of your image, in the state of `options`, and keeps its contents. Where that
    /// state has another layout, the change follows the work already on the DIRECT `VkQueue`.
    ///
    /// # Safety
    ///
    /// The image is of this device, lives as long as its owner, and has the type, format, size and
    /// samples that `desc` gives. Its flags, usage and sharing mode allow each use that you make of
    /// the resource. Your earlier work on it is over, or was submitted to the DIRECT `VkQueue`.
    #[track_caller]
    pub unsafe fn wrap_image<'a>(
        &self,
        foreign: ForeignImage,
        desc: &ResourceDesc,
        options: impl Into<ResourceOptions<'a>>,
    ) -> Result<Resource> {
        let (shared, options) = (self.shared(), options.into());
        let desc = desc.check_castable(options.castable_formats, &shared.profile)?;
        let draft =
            Draft::new(shared, &desc, &HeapType::Default.into(), Binding::Committed, &options)?;
        let plan = ImagePlan { flags: foreign.flags, usage: foreign.usage, ..draft.plan()? };
        // SAFETY: the backing keeps the owner, and so the image, until no work uses it.
        let texture = draft.texture(unsafe { Owned::borrowed(&shared.vk, foreign.image) }, plan);

        let all = desc.all_subresources();
        let changes = all.planes().filter_map(|plane| {
            let range = SubresourceRange { first_plane: plane, plane_count: 1, ..all };
            let new = draft.initial_layout(plane);
            (new != foreign.layout).then(|| texture.full_barrier(&range, foreign.layout, new))
        });
        let (images, memory): (Vec<_>, _) =
            (changes.collect(), [Dependency::FULL.memory_barrier()]);
        let info =
            vk::DependencyInfo::default().memory_barriers(&memory).image_memory_barriers(&images);
        // SAFETY: the buffer is open, and the caller vouches for the image and its layout.
        let record = |buffer| unsafe { shared.vk.raw().cmd_pipeline_barrier2(buffer, &info) };
        // SAFETY: as above. Every later submission comes after this one, as after an initialisation.
        unsafe { shared.memory.submit_ahead(record) }?;

        let backing = || Backing::Foreign(Deferred::new(&shared.vk, foreign.owner));
        Ok(draft.finish(backing, texture.into()))
    }
}
