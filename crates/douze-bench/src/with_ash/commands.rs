//! Command buffers and barriers; the recording and submission cases.

use anyhow::Result;
use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use douze::ResourceDimension;

use super::Gpu;
use crate::timing::{Batch, batch, time, time_steps};
use crate::workload::{
    Barriers, COMMANDS_PER_LIST, COPY_BYTES, PIPELINED_LISTS, ROUND_TRIPS_PER_BATCH, copy_offset,
};

/// A command buffer with a pool and a fence of its own.
#[derive(Clone, Copy, Default)]
pub struct List {
    pub pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    pub fence: vk::Fence,
}

/// One side of a barrier.
#[derive(Clone, Copy)]
pub struct Use(pub Stage, pub Access, pub Layout);

impl Use {
    pub const NONE: Self = Self(Stage::NONE, Access::NONE, Layout::UNDEFINED);
    pub const COPY_DEST: Self =
        Self(Stage::COPY, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
    pub const SAMPLED: Self =
        Self(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL);
    pub const RENDER_TARGET: Self = Self(
        Stage::COLOR_ATTACHMENT_OUTPUT,
        Access::from_raw(
            Access::COLOR_ATTACHMENT_READ.as_raw() | Access::COLOR_ATTACHMENT_WRITE.as_raw(),
        ),
        Layout::COLOR_ATTACHMENT_OPTIMAL,
    );
    pub const ANY: Self = Self(
        Stage::ALL_COMMANDS,
        Access::from_raw(Access::MEMORY_READ.as_raw() | Access::MEMORY_WRITE.as_raw()),
        Layout::UNDEFINED,
    );
    pub const STORAGE: Self = Self(
        Stage::COMPUTE_SHADER,
        Access::from_raw(Self::STORAGE_READ.1.as_raw() | Self::STORAGE_WRITE.1.as_raw()),
        Layout::UNDEFINED,
    );
    const STORAGE_WRITE: Self =
        Self(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::UNDEFINED);
    const STORAGE_READ: Self =
        Self(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ, Layout::UNDEFINED);

    /// As the source of a barrier, only writes need to be made available.
    fn writes(self) -> Access {
        self.1
            & (Access::TRANSFER_WRITE
                | Access::COLOR_ATTACHMENT_WRITE
                | Access::SHADER_STORAGE_WRITE)
    }
}

pub const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: vk::REMAINING_MIP_LEVELS,
    base_array_layer: 0,
    layer_count: vk::REMAINING_ARRAY_LAYERS,
};

pub fn image_barrier(
    image: vk::Image,
    before: Use,
    after: Use,
) -> vk::ImageMemoryBarrier2<'static> {
    vk::ImageMemoryBarrier2::default()
        .image(image)
        .subresource_range(WHOLE_IMAGE)
        .src_stage_mask(before.0)
        .src_access_mask(before.writes())
        .old_layout(before.2)
        .dst_stage_mask(after.0)
        .dst_access_mask(after.1)
        .new_layout(after.2)
}

pub fn buffer_barrier(
    buffer: vk::Buffer,
    before: Use,
    after: Use,
) -> vk::BufferMemoryBarrier2<'static> {
    vk::BufferMemoryBarrier2::default()
        .buffer(buffer)
        .size(vk::WHOLE_SIZE)
        .src_stage_mask(before.0)
        .src_access_mask(before.writes())
        .dst_stage_mask(after.0)
        .dst_access_mask(after.1)
}

impl Gpu {
    pub(super) fn list(&self) -> Result<List> {
        let raw = &self.device.raw;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.device.family);
        // SAFETY: the device was created with this family.
        let pool = unsafe { raw.create_command_pool(&info, None) }?;
        let pool = self.keep(pool, ash::Device::destroy_command_pool);
        // SAFETY: a fence has no preconditions.
        let fence = unsafe { raw.create_fence(&Default::default(), None) }?;
        let fence = self.keep(fence, ash::Device::destroy_fence);
        Ok(List { pool, commands: self.command_buffers(pool, 1)?[0], fence })
    }

    pub(super) fn command_buffers(
        &self,
        pool: vk::CommandPool,
        count: u32,
    ) -> Result<Vec<vk::CommandBuffer>> {
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(count);
        // SAFETY: the pool is live, and no other thread uses it.
        Ok(unsafe { self.device.raw.allocate_command_buffers(&info) }?)
    }

    pub(super) fn reset(&self, list: List) -> Result<()> {
        // SAFETY: every workload waits for a list before it records it again.
        Ok(unsafe { self.device.raw.reset_command_pool(list.pool, Default::default()) }?)
    }

    /// Records a list that is new or has been reset.
    pub(super) fn record(&self, list: List, body: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        // SAFETY: the command buffer is in its initial state.
        unsafe { self.device.raw.begin_command_buffer(list.commands, &Default::default()) }?;
        body(list.commands);
        // SAFETY: it was begun above, and `body` ends any rendering that it starts.
        Ok(unsafe { self.device.raw.end_command_buffer(list.commands) }?)
    }

    pub(super) fn submit(&self, list: List) -> Result<()> {
        let commands = [list.commands];
        let submit = vk::SubmitInfo::default().command_buffers(&commands);
        // SAFETY: the list is recorded, and its last submission was waited for, resetting the fence.
        Ok(unsafe { self.device.raw.queue_submit(self.device.queue, &[submit], list.fence) }?)
    }

    pub(super) fn wait(&self, list: List) -> Result<()> {
        // SAFETY: the fence has been submitted, so the wait ends, and then nothing is using it.
        unsafe {
            self.device.raw.wait_for_fences(&[list.fence], true, u64::MAX)?;
            Ok(self.device.raw.reset_fences(&[list.fence])?)
        }
    }

    pub(super) fn run(&self, list: List) -> Result<()> {
        self.submit(list)?;
        self.wait(list)
    }

    pub(super) fn barrier(
        &self,
        commands: vk::CommandBuffer,
        buffers: &[vk::BufferMemoryBarrier2<'_>],
        images: &[vk::ImageMemoryBarrier2<'_>],
    ) {
        let info = vk::DependencyInfo::default()
            .buffer_memory_barriers(buffers)
            .image_memory_barriers(images);
        // SAFETY: `commands` is recording outside rendering, and the barriers name live resources.
        unsafe { self.device.raw.cmd_pipeline_barrier2(commands, &info) };
    }

    /// Takes new images to the layout of their first use.
    pub(super) fn initialise(&self, images: &[vk::Image], first_use: Use) -> Result<()> {
        let barriers: Vec<_> =
            images.iter().map(|&image| image_barrier(image, Use::NONE, first_use)).collect();
        let list = self.list()?;
        self.record(list, |commands| self.barrier(commands, &[], &barriers))?;
        self.run(list)
    }

    pub(super) fn tiny_copy(&self, commands: vk::CommandBuffer, slot: u32) {
        let offset = copy_offset(slot);
        let region = vk::BufferCopy { src_offset: offset, dst_offset: offset, size: COPY_BYTES };
        let (source, destination) = (self.copy_source, self.copy_destination);
        // SAFETY: `commands` is recording, and every slot lies inside both buffers.
        unsafe { self.device.raw.cmd_copy_buffer(commands, source, destination, &[region]) };
    }

    /// Times the recording of a list, which is first run once to show that it is usable.
    pub(super) fn record_lists<'a>(
        &'a self,
        commands: u32,
        body: impl Fn(vk::CommandBuffer) + 'a,
    ) -> Result<Batch<'a>> {
        let list = self.list()?;
        self.record(list, &body)?;
        self.run(list)?;
        batch(move || {
            self.reset(list)?;
            time(commands, || self.record(list, &body))
        })
    }

    pub(super) fn barriers(&self, workload: Barriers) -> Result<Batch<'_>> {
        if workload.desc.dimension == ResourceDimension::Buffer {
            let buffers = self.kept_many(&workload.desc, Barriers::RESOURCES)?;
            let uses = [Use::STORAGE_WRITE, Use::STORAGE_READ];
            let cycle = Barriers::cycle(&buffers, uses, |&buffer, from, to| {
                buffer_barrier(buffer, from, to)
            });
            return self.record_lists(COMMANDS_PER_LIST, move |commands| {
                for (barriers, slot) in workload.calls(&cycle) {
                    self.barrier(commands, barriers, &[]);
                    self.tiny_copy(commands, slot);
                }
            });
        }
        let images = self.kept_many(&workload.desc, Barriers::RESOURCES)?;
        self.initialise(&images, Use::RENDER_TARGET)?;
        let uses = [Use::RENDER_TARGET, Use::SAMPLED];
        let cycle =
            Barriers::cycle(&images, uses, |&image, from, to| image_barrier(image, from, to));
        self.record_lists(COMMANDS_PER_LIST, move |commands| {
            for (barriers, slot) in workload.calls(&cycle) {
                self.barrier(commands, &[], barriers);
                self.tiny_copy(commands, slot);
            }
        })
    }

    pub(super) fn copy_record(&self) -> Result<Batch<'_>> {
        self.record_lists(COMMANDS_PER_LIST, |commands| {
            (0..COMMANDS_PER_LIST).for_each(|slot| self.tiny_copy(commands, slot))
        })
    }

    pub(super) fn submit_roundtrip(&self) -> Result<Batch<'_>> {
        batch(|| time_steps(ROUND_TRIPS_PER_BATCH, |_| self.run(self.idle_list)))
    }

    pub(super) fn submit_pipelined(&self) -> Result<Batch<'_>> {
        let last = self.list()?;
        let unfenced = |commands| List { commands, fence: vk::Fence::null(), ..last };
        let buffers = self.command_buffers(last.pool, PIPELINED_LISTS - 1)?;
        let lists: Vec<_> = buffers.into_iter().map(unfenced).chain([last]).collect();
        for (slot, &list) in (0..).zip(&lists) {
            self.record(list, |commands| self.tiny_copy(commands, slot))?;
        }
        batch(move || {
            time(PIPELINED_LISTS, || {
                lists.iter().try_for_each(|&list| self.submit(list))?;
                self.wait(last)
            })
        })
    }
}
