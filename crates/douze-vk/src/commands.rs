//! Command pools, and short command buffers of the library's own.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk;

use crate::{Context, Device, Owned, QueueKind, Result, SyncPoint};

/// # Safety
///
/// `pool` belongs to `raw`, and no other thread is using it.
pub(crate) unsafe fn allocate(
    raw: &ash::Device,
    pool: vk::CommandPool,
) -> Result<vk::CommandBuffer> {
    let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
    // SAFETY: the caller's contract.
    Ok(unsafe { raw.allocate_command_buffers(&info) }.context("vkAllocateCommandBuffers")?[0])
}

/// A command pool that keeps its buffers for use after each reset.
pub struct CommandPool {
    raw: Owned<vk::CommandPool>,
    buffers: Vec<vk::CommandBuffer>,
    used: usize,
}

impl CommandPool {
    /// A pool for the family of `kind`.
    pub fn new(device: &Arc<Device>, kind: QueueKind) -> Result<Self> {
        let info =
            vk::CommandPoolCreateInfo::default().queue_family_index(device.queue(kind).family());
        // SAFETY: the device has a queue of this family.
        let raw = unsafe { device.raw().create_command_pool(&info, None) }
            .context("vkCreateCommandPool")?;
        // SAFETY: the device has just made it.
        Ok(Self { raw: unsafe { Owned::new(device, raw) }, buffers: Vec::new(), used: 0 })
    }

    /// Opens a buffer that lives until the next reset. Recording into it uses the pool, so it
    /// needs exclusive access to the pool.
    pub fn begin(&mut self) -> Result<vk::CommandBuffer> {
        let raw = self.raw.device().raw();
        if self.used == self.buffers.len() {
            // SAFETY: `&mut self` is exclusive access to the pool.
            self.buffers.push(unsafe { allocate(raw, self.raw.raw()) }?);
        }
        let buffer = self.buffers[self.used];
        self.used += 1;
        // SAFETY: the buffer is new, or unused since the pool was reset.
        unsafe { raw.begin_command_buffer(buffer, &vk::CommandBufferBeginInfo::default()) }
            .context("vkBeginCommandBuffer")?;
        Ok(buffer)
    }

    /// Records one whole buffer.
    pub fn record(
        &mut self,
        commands: impl FnOnce(vk::CommandBuffer),
    ) -> Result<vk::CommandBuffer> {
        let buffer = self.begin()?;
        commands(buffer);
        // SAFETY: the buffer is open, and `&mut self` is exclusive access to its pool.
        unsafe { self.raw.device().raw().end_command_buffer(buffer) }
            .context("vkEndCommandBuffer")?;
        Ok(buffer)
    }

    /// Records one buffer that holds just these image barriers.
    ///
    /// # Safety
    ///
    /// The barriers are valid for the pool's family, and name each subresource once.
    pub unsafe fn record_transitions(
        &mut self,
        images: &[vk::ImageMemoryBarrier2<'_>],
    ) -> Result<vk::CommandBuffer> {
        let device = self.raw.device().clone();
        let info = vk::DependencyInfo::default().image_memory_barriers(images);
        // SAFETY: the buffer is open, and the caller vouches for the barriers.
        self.record(|buffer| unsafe { device.raw().cmd_pipeline_barrier2(buffer, &info) })
    }

    /// Empties every buffer.
    ///
    /// # Safety
    ///
    /// None of them is pending, or will be submitted before it is recorded again.
    pub unsafe fn reset(&mut self) -> Result<()> {
        if self.used > 0 {
            let (raw, flags) = (self.raw.device().raw(), vk::CommandPoolResetFlags::empty());
            // SAFETY: the caller's contract (00040).
            unsafe { raw.reset_command_pool(self.raw.raw(), flags) }
                .context("vkResetCommandPool")?;
            self.used = 0;
        }
        Ok(())
    }
}

/// Pools for command buffers that run once, reused as their work finishes.
pub struct OneShots {
    device: Arc<Device>,
    kind: QueueKind,
    /// Oldest first.
    pools: VecDeque<(SyncPoint, CommandPool)>,
}

impl OneShots {
    /// For the queue of `kind`.
    pub fn new(device: &Arc<Device>, kind: QueueKind) -> Self {
        Self { device: device.clone(), kind, pools: VecDeque::new() }
    }

    /// Lends `submit` an empty pool. It returns the point after the work that it submitted.
    ///
    /// This destroys nothing, so it may be called under any lock.
    ///
    /// # Safety
    ///
    /// The pool's buffers are not pending after that point, or after a failure.
    pub unsafe fn with_pool(
        &mut self,
        submit: impl FnOnce(&mut CommandPool) -> Result<SyncPoint>,
    ) -> Result<SyncPoint> {
        if self.pools.front().is_some_and(|&(end, _)| self.device.has_reached(end)) {
            self.pools.rotate_left(1);
        } else {
            self.pools.push_back((SyncPoint::START, CommandPool::new(&self.device, self.kind)?));
        }
        let last = self.pools.len() - 1;
        let (end, pool) = &mut self.pools[last];
        // SAFETY: the pool is new, or its work is over.
        unsafe { pool.reset() }?;
        *end = submit(pool)?;
        Ok(*end)
    }

    /// Records `commands` and submits them to run after `after`.
    ///
    /// # Safety
    ///
    /// The commands are valid for the queue, and what they use is alive during the call.
    pub unsafe fn submit(
        &mut self,
        after: SyncPoint,
        commands: impl FnOnce(vk::CommandBuffer),
    ) -> Result<SyncPoint> {
        // SAFETY: the caller's contract.
        unsafe { self.submit_recorded(after, |pool| pool.record(commands)) }
    }

    /// Submits just these image barriers.
    ///
    /// # Safety
    ///
    /// As for [`CommandPool::record_transitions`], and the images are alive during the call.
    pub unsafe fn submit_transitions(
        &mut self,
        images: &[vk::ImageMemoryBarrier2<'_>],
    ) -> Result<SyncPoint> {
        // SAFETY: the caller's contract.
        unsafe { self.submit_recorded(SyncPoint::START, |pool| pool.record_transitions(images)) }
    }

    unsafe fn submit_recorded(
        &mut self,
        after: SyncPoint,
        record: impl FnOnce(&mut CommandPool) -> Result<vk::CommandBuffer>,
    ) -> Result<SyncPoint> {
        let (device, kind) = (self.device.clone(), self.kind);
        let submit = |pool: &mut CommandPool| {
            let buffer = record(pool)?;
            // SAFETY: the buffer has just been recorded, and the caller vouches for its commands.
            unsafe { device.submit(kind, after, [buffer], None) }
        };
        // SAFETY: `submit` returns the point after its only submission.
        unsafe { self.with_pool(submit) }
    }
}
