//! One Vulkan swapchain, which lasts until its window changes.

use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Access, ImageLayout, PipelineStageFlags2 as Stage};
use douze_map::SwapchainPlan;

use super::surface::Surface;
use crate::{Context, Device, Owned, QueueKind, Result};

/// A hidden window may never give an image back. After this long its frame is left out.
const ACQUIRE_TIMEOUT_NS: u64 = 1_000_000_000;

pub(super) struct Swapchain {
    pub plan: SwapchainPlan,
    /// Whether Vulkan has said that it can present no more, or no longer as well as it could.
    pub is_out_of_date: bool,
    has_been_optimal: bool,
    raw: vk::SwapchainKHR,
    device: Arc<Device>,
    /// Each image, and the semaphore that its blit signals and its present waits on.
    images: Vec<(vk::Image, Owned<vk::Semaphore>)>,
    acquired: Owned<vk::Fence>,
}

impl Swapchain {
    /// # Safety
    ///
    /// `plan` came from `surface` and is not empty. The surface has no other swapchain, and
    /// outlives this one.
    pub unsafe fn new(surface: &Surface, plan: SwapchainPlan) -> Result<Self> {
        let device = surface.device.clone();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(plan.image_count)
            .image_format(plan.format.format)
            .image_color_space(plan.format.color_space)
            .image_extent(plan.extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(plan.transform)
            .composite_alpha(plan.alpha)
            .present_mode(plan.mode)
            .clipped(true);
        // SAFETY: a fence needs nothing.
        let acquired = unsafe {
            device.own("vkCreateFence", |raw| raw.create_fence(&Default::default(), None))
        }?;
        // SAFETY: the caller's contract; a surface exists only where the extension is enabled.
        let raw = unsafe { device.extensions().swapchain.create_swapchain(&info, None) };
        let raw = device.check("vkCreateSwapchainKHR", raw)?;
        let mut this = Self {
            plan,
            is_out_of_date: false,
            has_been_optimal: false,
            raw,
            device,
            images: vec![],
            acquired,
        };
        // SAFETY: the swapchain is alive.
        let images = unsafe { this.device.extensions().swapchain.get_swapchain_images(raw) };
        for image in images.context("vkGetSwapchainImagesKHR")? {
            // SAFETY: a binary semaphore needs nothing.
            let semaphore = unsafe {
                this.device
                    .own("vkCreateSemaphore", |raw| raw.create_semaphore(&Default::default(), None))
            }?;
            this.images.push((image, semaphore));
        }
        Ok(this)
    }

    /// Blocks until an image is free. Waiting here, and not on the GPU, keeps a vertical blank
    /// from holding up the queue's other work.
    ///
    /// # Safety
    ///
    /// Every image that was acquired before has been presented.
    pub unsafe fn acquire(&mut self) -> Result<Option<u32>> {
        let (device, fence) = (&self.device, self.acquired.raw());
        // The GPU should have all its work before this thread blocks.
        device.send(device.submitted())?;
        let (khr, none) = (&device.extensions().swapchain, vk::Semaphore::null());
        // SAFETY: the fence is unsignalled and idle, and the caller holds no image.
        let index =
            match unsafe { khr.acquire_next_image(self.raw, ACQUIRE_TIMEOUT_NS, none, fence) } {
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => return Ok(None),
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                    self.is_out_of_date = true;
                    return Ok(None);
                }
                result => device.check("vkAcquireNextImageKHR", result)?.0,
            };
        // SAFETY: the fence is alive, and the acquisition will signal it.
        let wait = || unsafe { device.raw().wait_for_fences(&[fence], true, u64::MAX) };
        device.insist("vkWaitForFences", wait)?;
        // SAFETY: the fence is signalled, so nothing is pending on it.
        unsafe { device.raw().reset_fences(&[fence]) }.context("vkResetFences")?;
        Ok(Some(index))
    }

    /// What the blit to image `index` must signal.
    pub fn semaphore(&self, index: u32) -> vk::Semaphore {
        self.images[index as usize].1.raw()
    }

    /// Records the commands that stretch `source` over image `index` and ready that for a present.
    ///
    /// # Safety
    ///
    /// `commands` is open, on the graphics family. `source` is a 2D colour image of one sample
    /// and at least `extent` in size, in `GENERAL`, with a format that a blit can filter.
    pub unsafe fn blit(
        &self,
        commands: vk::CommandBuffer,
        (source, extent): (vk::Image, vk::Extent2D),
        index: u32,
    ) {
        let (raw, image) = (self.device.raw(), self.images[index as usize].0);
        let aspect_mask = vk::ImageAspectFlags::COLOR;
        let barrier = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_COMMANDS)
            .dst_stage_mask(Stage::ALL_COMMANDS)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image)
            .subresource_range(vk::ImageSubresourceRange {
                aspect_mask,
                level_count: 1,
                layer_count: 1,
                ..Default::default()
            });
        let record = |barrier| {
            let barriers = [barrier];
            let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
            // SAFETY: the buffer is open, and the image is acquired.
            unsafe { raw.cmd_pipeline_barrier2(commands, &info) };
        };
        let layer =
            vk::ImageSubresourceLayers { aspect_mask, layer_count: 1, ..Default::default() };
        let corners = |vk::Extent2D { width, height }| {
            [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }]
        };
        let region = [vk::ImageBlit {
            src_subresource: layer,
            src_offsets: corners(extent),
            dst_subresource: layer,
            dst_offsets: corners(self.plan.extent),
        }];
        let filter =
            if extent == self.plan.extent { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
        let (general, written) = (ImageLayout::GENERAL, ImageLayout::TRANSFER_DST_OPTIMAL);

        record(barrier.new_layout(written).dst_access_mask(Access::TRANSFER_WRITE));
        // SAFETY: the caller vouches for the source; every planned format can be blitted to; and
        // each region is inside its image.
        unsafe { raw.cmd_blit_image(commands, source, general, image, written, &region, filter) };
        let barrier = barrier.old_layout(written).new_layout(ImageLayout::PRESENT_SRC_KHR);
        record(barrier.src_access_mask(Access::TRANSFER_WRITE));
    }

    /// # Safety
    ///
    /// The blit to image `index` has been submitted, and the image has not been presented since.
    pub unsafe fn present(&mut self, index: u32) -> Result<()> {
        let (waits, swapchains, indices) = ([self.semaphore(index)], [self.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&swapchains)
            .image_indices(&indices);
        let queue = self.device.queue(QueueKind::Direct).lock();
        // SAFETY: the lock gives this thread the queue, which supports the surface.
        match unsafe { self.device.extensions().swapchain.queue_present(*queue, &info) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.is_out_of_date = true,
            // A swapchain that was suboptimal when it was created is kept, since a new one would be
            // too.
            result => match self.device.check("vkQueuePresentKHR", result)? {
                true => self.is_out_of_date |= self.has_been_optimal,
                false => self.has_been_optimal = true,
            },
        }
        Ok(())
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // No timeline counts presents, so the graveyard cannot tell when they are over.
        self.device.drain(QueueKind::Direct);
        // SAFETY: only that queue uses its images, and it is idle (01282).
        unsafe { self.device.extensions().swapchain.destroy_swapchain(self.raw, None) };
    }
}
