//! Puts command buffers and sparse binds on a queue.

use std::sync::atomic::Ordering;
use std::time::Instant;

use arrayvec::ArrayVec;
use ash::vk::{self, PipelineStageFlags2 as Stage, QueueFlags};

use super::{Channel, MAX_QUEUES, Queue, State, SyncPoint};
use crate::{Device, Error, QueueKind, Result};

impl Device {
    /// Runs `buffers` after `after`, then one full barrier, and returns the point after that.
    /// `binary` holds a binary semaphore to wait on and one to signal, or null for none.
    ///
    /// # Safety
    ///
    /// The buffers are executable, of `kind`'s family and not pending. Whatever they use is alive
    /// during the call. The semaphores are in a state to be used so.
    pub unsafe fn submit(
        &self,
        kind: QueueKind,
        after: SyncPoint,
        buffers: impl IntoIterator<Item = vk::CommandBuffer>,
        binary: Option<[vk::Semaphore; 2]>,
    ) -> Result<SyncPoint> {
        if self.is_lost() {
            return Err(Error::DeviceLost);
        }
        let queue = self.queue(kind);
        self.send(queue.with_value(after, 0))?;
        let state = &mut *queue.state.lock();
        let last = queue.submitted.load(Ordering::Relaxed);
        let after = queue.with_value(after, last);
        let [waited, signalled] =
            binary.unwrap_or_default().map(|it| (it != vk::Semaphore::null()).then_some(it));
        let waits: ArrayVec<_, { MAX_QUEUES + 1 }> = self
            .timelines(after, state.ordered_after)
            .chain(waited.map(|it| (it, 0)))
            .map(all_of)
            .collect();
        let info = |buffer| vk::CommandBufferSubmitInfo::default().command_buffer(buffer);
        let buffers = buffers.into_iter().chain([queue.barrier]).map(info);
        if waits.is_empty() && signalled.is_none() && self.will_hold(queue, state) {
            // All that are held together share one value, since only their end is signalled.
            if state.held.is_empty() {
                queue.announce_submission();
                queue.submitted.fetch_add(1, Ordering::Release);
            }
            state.held.extend(buffers);
        } else {
            let mut channel = self.open_channel(queue, state)?;
            channel.buffers.extend(buffers);
            // SAFETY: each wait's signal has been sent, and the caller vouches for the buffers.
            unsafe { self.submit_next(queue, &mut channel, &waits, signalled) }?;
        }
        state.last_call = Some(Instant::now());
        let done = queue.with_value(after, queue.submitted.load(Ordering::Relaxed));
        state.ordered_after |= done;
        Ok(done)
    }

    /// Lends `submit` the `VkQueue` of `kind`, for work that runs after `position`, and moves that
    /// past the work. Nothing that is alive at the start is destroyed before the work is over.
    pub fn submit_raw<T>(
        &self,
        kind: QueueKind,
        position: &mut SyncPoint,
        submit: impl FnOnce(vk::Queue) -> T,
    ) -> Result<T> {
        let queue = self.queue(kind);
        // SAFETY: there is no command buffer and no semaphore.
        let mark = |after| unsafe { self.submit(kind, after, [], None) };
        if !queue.state.lock().ordered_after.covers(*position) {
            *position = mark(*position)?;
        }
        let mut state = queue.state.lock();
        let channel = self.open_channel(queue, &mut state)?;
        queue.announce_submission();
        let result = submit(channel.raw);
        drop((channel, state));
        // Unmarked, the work could outlive its resources; so wait for it, if all else fails.
        *position = mark(*position).inspect_err(|_| self.drain(kind))?;
        Ok(result)
    }

    /// Performs the binds of `info` after `after`, and returns the point after them. They run on
    /// `kind`'s own queue if that can bind, so that streaming does not hold up rendering.
    ///
    /// # Safety
    ///
    /// The device has sparse binding. `info` holds valid binds, no semaphore and no chain.
    /// Whatever it names is alive during the call.
    pub unsafe fn bind_sparse(
        &self,
        kind: QueueKind,
        after: SyncPoint,
        info: vk::BindSparseInfo<'_>,
    ) -> Result<SyncPoint> {
        if self.is_lost() {
            return Err(Error::DeviceLost);
        }
        let can_bind = self.queue(kind).flags.contains(QueueFlags::SPARSE_BINDING);
        let kind = if can_bind { kind } else { QueueKind::Sparse };
        let queue = self.queue(kind);
        self.send(after)?;
        let mut state = queue.state.lock();
        let mut channel = self.open_channel(queue, &mut state)?;
        self.signal_binds(queue, &mut state, &mut channel)?;
        // Binds are unordered even against their own queue, so they wait on its timeline too.
        let last = queue.submitted.load(Ordering::Relaxed);
        let after = queue.with_value(after, last);
        let (semaphores, values): (ArrayVec<_, MAX_QUEUES>, ArrayVec<_, MAX_QUEUES>) =
            self.timelines(after, SyncPoint::START).unzip();
        let signal = [queue.bound];
        let mut timelines =
            vk::TimelineSemaphoreSubmitInfo::default().wait_semaphore_values(&values);
        let info =
            info.wait_semaphores(&semaphores).signal_semaphores(&signal).push_next(&mut timelines);
        // SAFETY: the lock gives this thread the queue, the last signal of `bound` has been waited
        // on, and the caller vouches for the binds.
        let result =
            unsafe { self.raw().queue_bind_sparse(channel.raw, &[info], vk::Fence::null()) };
        self.check("vkQueueBindSparse", result)?;
        state.has_bound = true;
        let signalled = self.signal_binds(queue, &mut state, &mut channel);
        drop((channel, state));
        // With no point to stand for them, the binds must not outlive the call.
        signalled.inspect_err(|_| self.drain(kind))?;
        Ok(queue.with_value(after, last + 1))
    }

    /// Submits the channel's buffers as the queue's next submission. After a failure they are gone.
    ///
    /// # Safety
    ///
    /// As for [`queue_submit`](Self::queue_submit), and the caller holds the queue's state.
    unsafe fn submit_next(
        &self,
        queue: &Queue,
        channel: &mut Channel,
        waits: &[vk::SemaphoreSubmitInfo<'_>],
        binary: Option<vk::Semaphore>,
    ) -> Result<()> {
        let earlier = queue.announce_submission();
        channel.value = queue.submitted.load(Ordering::Relaxed) + 1;
        // SAFETY: the caller's contract.
        let result = unsafe { self.queue_submit(queue, channel, waits, binary) };
        match result {
            Ok(()) => _ = queue.submitted.fetch_add(1, Ordering::Release),
            Err(_) => queue.announced.store(earlier, Ordering::Release),
        }
        channel.buffers.clear();
        result
    }

    /// Gives Vulkan the channel's buffers, and then signals its value and `binary`. After a failure
    /// the channel still has them.
    ///
    /// # Safety
    ///
    /// `channel` is that of `queue`, and its buffers, `waits` and `binary` are valid for it.
    pub(super) unsafe fn queue_submit(
        &self,
        queue: &Queue,
        channel: &mut Channel,
        waits: &[vk::SemaphoreSubmitInfo<'_>],
        binary: Option<vk::Semaphore>,
    ) -> Result<()> {
        let signals = [(queue.timeline, channel.value)].into_iter().chain(binary.map(|it| (it, 0)));
        let signals: ArrayVec<_, 2> = signals.map(all_of).collect();
        let batch = vk::SubmitInfo2::default()
            .wait_semaphore_infos(waits)
            .command_buffer_infos(&channel.buffers)
            .signal_semaphore_infos(&signals);
        let takes_work = self.takes_work.read();
        let result = if *takes_work {
            // SAFETY: the channel's lock gives this thread the queue, and the caller vouches for
            // the rest. Nothing has been freed on account of a loss.
            unsafe { self.raw().queue_submit2(channel.raw, &[batch], vk::Fence::null()) }
        } else {
            Err(vk::Result::ERROR_DEVICE_LOST)
        };
        if result.is_ok() {
            channel.buffers.clear();
            queue.sent.store(channel.value, Ordering::Release);
        } else if result == Err(vk::Result::ERROR_DEVICE_LOST) {
            // SAFETY: as above. `wait_after_loss` cannot take this lock.
            let _ = unsafe { self.raw().queue_wait_idle(channel.raw) };
        }
        drop(takes_work);
        self.check("vkQueueSubmit2", result)
    }

    /// Waits once for everything on a lost device, which is what lets its objects be destroyed.
    pub(crate) fn wait_after_loss(&self) {
        for channel in self.queues.iter().filter_map(|queue| queue.channel.try_lock()) {
            // SAFETY: the lock gives this thread the queue.
            let _ = unsafe { self.raw().queue_wait_idle(channel.raw) };
        }
        let sent = self.points(|queue| queue.sent.load(Ordering::Acquire));
        let _ = self.wait_for_timelines(sent, u64::MAX);
    }

    /// Signals the timeline after the queue's binds. They could do that themselves, but the
    /// validation layer does not see their signal: it stops checking the queue, and later crashes.
    fn signal_binds(&self, queue: &Queue, state: &mut State, channel: &mut Channel) -> Result<()> {
        if state.has_bound {
            // SAFETY: both are the queue's, and the binds that signal `bound` are submitted.
            unsafe { self.submit_next(queue, channel, &[all_of((queue.bound, 0))], None) }?;
            state.has_bound = false;
        }
        Ok(())
    }
}

/// A wait on, or a signal of, a semaphore and a value, by every stage.
fn all_of((semaphore, value): (vk::Semaphore, u64)) -> vk::SemaphoreSubmitInfo<'static> {
    vk::SemaphoreSubmitInfo::default()
        .semaphore(semaphore)
        .value(value)
        .stage_mask(Stage::ALL_COMMANDS)
}
