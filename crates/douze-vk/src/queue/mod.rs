//! The Vulkan queues, each with one timeline that counts its submissions.

mod batching;
mod kind;
mod submit;

use std::ops::{BitOr, BitOrAssign};
use std::time::Instant;

use arrayvec::ArrayVec;
use ash::prelude::VkResult;
use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage, QueueFlags};
use douze_map::{Dependency, Scope};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use crate::sync::atomic::{AtomicU64, Ordering};

use crate::{Context, Device, Error, Result};

pub(crate) use batching::Batching;
pub use kind::QueueKind;

pub(crate) const MAX_QUEUES: usize = QueueKind::ALL.len();

/// A value on each queue's timeline. It is reached when all of them are, and `|` gives the point
/// that follows both sides. Only a submission makes one, so it never names work yet to come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SyncPoint([u64; MAX_QUEUES]);

impl SyncPoint {
    /// The point before any work.
    pub const START: Self = Self([0; MAX_QUEUES]);

    /// Whether reaching this means that `other` is reached too.
    #[inline]
    pub fn covers(self, other: Self) -> bool {
        self | other == self
    }
}

impl BitOr for SyncPoint {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|queue| self.0[queue].max(other.0[queue])))
    }
}

impl BitOrAssign for SyncPoint {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// One `VkQueue`.
pub struct Queue {
    index: usize,
    family: u32,
    flags: QueueFlags,
    timeline: vk::Semaphore,
    /// A binary semaphore that sparse binds signal.
    bound: vk::Semaphore,
    pool: vk::CommandPool,
    /// One barrier that shows all writes to later work and to the host.
    barrier: vk::CommandBuffer,
    /// The value of the newest submission, which may still be [held](batching).
    submitted: AtomicU64,
    /// The same, raised just before each submission. The GPU may start on one before the call
    /// returns, so this is what a dropped object waits for.
    announced: AtomicU64,
    /// The newest value that Vulkan has been asked to signal.
    sent: AtomicU64,
    /// The newest value that the timeline is known to have reached.
    completed: AtomicU64,
    state: Mutex<State>,
    /// Locked after `state`, if both are.
    channel: Mutex<Channel>,
}

#[derive(Default)]
struct State {
    /// What the next command buffers run after without waiting on a semaphore.
    ordered_after: SyncPoint,
    /// Whether `bound` has a signal that nothing waits on yet.
    has_bound: bool,
    /// The command buffers of the submissions that are held.
    held: Vec<vk::CommandBufferSubmitInfo<'static>>,
    /// When the latest submission returned.
    last_call: Option<Instant>,
}

/// The `VkQueue`, and its next submission.
#[derive(Default)]
struct Channel {
    raw: vk::Queue,
    buffers: Vec<vk::CommandBufferSubmitInfo<'static>>,
    /// The value to signal after them.
    value: u64,
}

impl Queue {
    /// # Safety
    ///
    /// The device was created with this family and queue index.
    pub(crate) unsafe fn open(device: &Device, (family, index): (u32, u32)) -> Result<Self> {
        // SAFETY: the caller's contract.
        let raw = unsafe { device.raw().get_device_queue(family, index) };
        let mut queue = Self {
            index: device.queues.len(),
            family,
            flags: device.capabilities().queue_families[family as usize].queue_flags,
            timeline: vk::Semaphore::null(),
            bound: vk::Semaphore::null(),
            pool: vk::CommandPool::null(),
            barrier: vk::CommandBuffer::null(),
            submitted: AtomicU64::new(0),
            announced: AtomicU64::new(0),
            completed: AtomicU64::new(0),
            sent: AtomicU64::new(0),
            state: Mutex::default(),
            channel: Mutex::new(Channel { raw, ..Channel::default() }),
        };
        if let Err(error) = queue.create_objects(device.raw()) {
            // SAFETY: nothing has been submitted, and null handles are ignored.
            unsafe { queue.close(device.raw()) };
            return Err(error);
        }
        Ok(queue)
    }

    fn create_objects(&mut self, raw: &ash::Device) -> Result<()> {
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: timeline semaphores are enabled on every device.
        self.timeline =
            unsafe { raw.create_semaphore(&info, None) }.context("vkCreateSemaphore")?;
        // SAFETY: a binary semaphore has no preconditions.
        self.bound = unsafe { raw.create_semaphore(&Default::default(), None) }
            .context("vkCreateSemaphore")?;
        let any = QueueFlags::GRAPHICS | QueueFlags::COMPUTE | QueueFlags::TRANSFER;
        if !self.flags.intersects(any) {
            return Ok(());
        }
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
        // SAFETY: the device has this family.
        self.pool =
            unsafe { raw.create_command_pool(&info, None) }.context("vkCreateCommandPool")?;
        // SAFETY: the pool is new, and no other thread has it.
        self.barrier = unsafe { crate::commands::allocate(raw, self.pool) }?;

        let destination = Scope::ALL | Scope::new(Stage::HOST, Access::HOST_READ);
        let barrier = [Dependency { destination, ..Dependency::FULL }.memory_barrier()];
        let dependency = vk::DependencyInfo::default().memory_barriers(&barrier);
        let begin = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE);
        // SAFETY: the buffer is new, and every family has the stages ALL_COMMANDS and HOST.
        unsafe {
            raw.begin_command_buffer(self.barrier, &begin).context("vkBeginCommandBuffer")?;
            raw.cmd_pipeline_barrier2(self.barrier, &dependency);
            raw.end_command_buffer(self.barrier).context("vkEndCommandBuffer")
        }
    }

    /// # Safety
    ///
    /// The queue belongs to `raw`, and its work is over.
    pub(crate) unsafe fn close(self, raw: &ash::Device) {
        // SAFETY: the barrier is not pending (00041).
        unsafe { raw.destroy_command_pool(self.pool, None) };
        for semaphore in [self.timeline, self.bound] {
            // SAFETY: no pending batch names it (01137).
            unsafe { raw.destroy_semaphore(semaphore, None) };
        }
    }

    /// The queue family.
    #[inline]
    pub fn family(&self) -> u32 {
        self.family
    }

    /// What the family can do.
    #[inline]
    pub fn flags(&self) -> QueueFlags {
        self.flags
    }

    /// The `VkQueue`, which nothing else uses while the guard lives. It may not have been
    /// [sent](Device::send) all work.
    pub fn lock(&self) -> MappedMutexGuard<'_, vk::Queue> {
        MutexGuard::map(self.channel.lock(), |channel| &mut channel.raw)
    }

    /// Whether all that it has been given is known to be over.
    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.completed.load(Ordering::Acquire) >= self.announced.load(Ordering::SeqCst)
    }

    /// Call under the queue's lock, before it is given work. Gives what was announced before.
    fn announce_submission(&self) -> u64 {
        self.announced.swap(self.submitted.load(Ordering::Relaxed) + 1, Ordering::SeqCst)
    }

    /// `point`, with `value` on this queue's timeline.
    fn with_value(&self, mut point: SyncPoint, value: u64) -> SyncPoint {
        point.0[self.index] = value;
        point
    }
}

impl Device {
    /// The end of all the work submitted so far.
    pub fn submitted(&self) -> SyncPoint {
        self.points(|queue| queue.submitted.load(Ordering::Acquire))
    }

    /// Like [`submitted`](Self::submitted), with the submissions that are under way. It cannot be
    /// waited for, because those may fail.
    pub(crate) fn horizon(&self) -> SyncPoint {
        self.points(|queue| queue.announced.load(Ordering::SeqCst))
    }

    /// The work that was complete when the driver was last asked.
    #[inline]
    pub fn known_complete(&self) -> SyncPoint {
        self.points(|queue| queue.completed.load(Ordering::Acquire))
    }

    /// The work that is complete, asking the driver about the queues on which `wanted` is not
    /// known to be. A lost device has completed everything.
    #[inline]
    pub fn progress(&self, wanted: SyncPoint) -> SyncPoint {
        self.points(|queue| match queue.completed.load(Ordering::Acquire) {
            known if known >= wanted.0[queue.index] => known,
            _ => self.read_timeline(queue),
        })
    }

    /// Whether `points` is reached.
    #[inline]
    pub fn has_reached(&self, points: SyncPoint) -> bool {
        self.progress(points).covers(points)
    }

    fn read_timeline(&self, queue: &Queue) -> u64 {
        // SAFETY: the timeline lives as long as the device.
        let value = unsafe { self.raw().get_semaphore_counter_value(queue.timeline) };
        let value = self.check("vkGetSemaphoreCounterValue", value).unwrap_or(0);
        let value = if self.is_lost() { u64::MAX } else { value };
        queue.completed.fetch_max(value, Ordering::AcqRel).max(value)
    }

    /// Blocks until `points` is reached, and says whether that happened within the timeout.
    pub fn wait(&self, points: SyncPoint, timeout_ns: u64) -> Result<bool> {
        if self.is_lost() {
            return Err(Error::DeviceLost);
        }

        self.send(points)?;
        match self.wait_for_timelines(points, timeout_ns) {
            Err(vk::Result::TIMEOUT) => return Ok(false),
            result => self.check("vkWaitSemaphores", result)?,
        }
        for (queue, value) in self.queues.iter().zip(points.0) {
            queue.completed.fetch_max(value, Ordering::AcqRel);
        }
        Ok(true)
    }

    fn wait_for_timelines(&self, points: SyncPoint, timeout_ns: u64) -> VkResult<()> {
        let (semaphores, values): (ArrayVec<_, MAX_QUEUES>, ArrayVec<_, MAX_QUEUES>) =
            self.timelines(points, self.known_complete()).unzip();
        if values.is_empty() {
            return Ok(());
        }
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the timelines live as long as the device, and each value has been submitted.
        unsafe { self.raw().wait_semaphores(&info, timeout_ns) }
    }

    /// Blocks until all that is on the queue of `kind` is over, whoever submitted it.
    pub(crate) fn drain(&self, kind: QueueKind) {
        let queue = self.queue(kind);
        let wait = || {
            let state = &mut *queue.state.lock();
            // Only a lack of memory or a lost device keeps held work back.
            let channel = self.open_channel(queue, state).map_err(|_| match self.is_lost() {
                true => vk::Result::ERROR_DEVICE_LOST,
                false => vk::Result::ERROR_OUT_OF_HOST_MEMORY,
            })?;
            // SAFETY: the lock gives this thread the queue.
            let result = unsafe { self.raw().queue_wait_idle(channel.raw) };
            let submitted = queue.submitted.load(Ordering::Relaxed);
            result.inspect(|()| queue.announced.store(submitted, Ordering::Release))
        };
        // A failure means a lost device, which runs nothing.
        let _ = self.insist("vkQueueWaitIdle", wait);
    }

    /// The semaphores and values to wait on for `points`, given that `already` is reached.
    pub fn timelines(
        &self,
        points: SyncPoint,
        already: SyncPoint,
    ) -> impl Iterator<Item = (vk::Semaphore, u64)> {
        let ahead = self.queues.iter().filter(move |q| points.0[q.index] > already.0[q.index]);
        ahead.map(move |queue| (queue.timeline, points.0[queue.index]))
    }

    #[inline]
    fn points(&self, value: impl Fn(&Queue) -> u64) -> SyncPoint {
        SyncPoint(std::array::from_fn(|index| self.queues.get(index).map_or(0, &value)))
    }
}
