//! Puts command buffers and sparse binds on a queue.

use std::sync::atomic::Ordering;

use arrayvec::ArrayVec;
use ash::vk::{self, PipelineStageFlags2 as Stage, QueueFlags};

use super::{MAX_QUEUES, Queue, State, SyncPoint};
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
        let state = &mut *queue.state.lock();
        let last = queue.submitted.load(Ordering::Relaxed);
        let after = queue.with_value(after, last);
        let binary = |side: usize| {
            binary.map(|pair| (pair[side], 0)).filter(|pair| pair.0 != vk::Semaphore::null())
        };
        let waits: ArrayVec<_, { MAX_QUEUES + 1 }> =
            self.timelines(after, state.ordered_after).chain(binary(0)).map(all_of).collect();
        let signals: ArrayVec<_, 2> =
            [(queue.timeline, last + 1)].into_iter().chain(binary(1)).map(all_of).collect();
        let info = |buffer| vk::CommandBufferSubmitInfo::default().command_buffer(buffer);
        state.buffers.clear();
        state.buffers.extend(buffers.into_iter().chain([queue.barrier]).map(info));
        let batch = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits)
            .command_buffer_infos(&state.buffers)
            .signal_semaphore_infos(&signals);
        // SAFETY: the lock gives this thread the queue; each wait's signal has been submitted; and
        // the caller vouches for the buffers.
        unsafe { self.submit_next(queue, state.raw, batch) }?;
        let done = queue.with_value(after, last + 1);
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
        let state = queue.state.lock();
        queue.announce_submission();
        let result = submit(state.raw);
        drop(state);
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
        let mut state = queue.state.lock();
        self.signal_binds(queue, &mut state)?;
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
        let result = unsafe { self.raw().queue_bind_sparse(state.raw, &[info], vk::Fence::null()) };
        self.check("vkQueueBindSparse", result)?;
        state.has_bound = true;
        let signalled = self.signal_binds(queue, &mut state);
        drop(state);
        // With no point to stand for them, the binds must not outlive the call.
        signalled.inspect_err(|_| self.drain(kind))?;
        Ok(queue.with_value(after, last + 1))
    }

    /// # Safety
    ///
    /// The caller holds the lock of `queue`, whose handle is `raw`. `batch` is valid for it, and
    /// signals the next value of its timeline.
    unsafe fn submit_next(
        &self,
        queue: &Queue,
        raw: vk::Queue,
        batch: vk::SubmitInfo2<'_>,
    ) -> Result<()> {
        let earlier = queue.announce_submission();
        // SAFETY: the caller's contract.
        let result = unsafe { self.raw().queue_submit2(raw, &[batch], vk::Fence::null()) };
        match result {
            Ok(()) => _ = queue.submitted.fetch_add(1, Ordering::Release),
            Err(_) => queue.announced.store(earlier, Ordering::Release),
        }
        if result == Err(vk::Result::ERROR_DEVICE_LOST) {
            // SAFETY: as above. `wait_after_loss` cannot take this lock.
            let _ = unsafe { self.raw().queue_wait_idle(raw) };
        }
        self.check("vkQueueSubmit2", result)
    }

    /// Waits once for everything on a lost device, which is what lets its objects be destroyed.
    pub(crate) fn wait_after_loss(&self) {
        for state in self.queues.iter().filter_map(|queue| queue.state.try_lock()) {
            // SAFETY: the lock gives this thread the queue.
            let _ = unsafe { self.raw().queue_wait_idle(state.raw) };
        }
        let _ = self.wait_for_timelines(self.submitted(), u64::MAX);
    }

    /// Signals the timeline after the queue's binds. They could do that themselves, but the
    /// validation layer does not see their signal: it stops checking the queue, and later crashes.
    fn signal_binds(&self, queue: &Queue, state: &mut State) -> Result<()> {
        if state.has_bound {
            let value = queue.submitted.load(Ordering::Relaxed) + 1;
            let (wait, signal) = ([all_of((queue.bound, 0))], [all_of((queue.timeline, value))]);
            let batch = vk::SubmitInfo2::default()
                .wait_semaphore_infos(&wait)
                .signal_semaphore_infos(&signal);
            // SAFETY: `state` is the queue's lock, and the binds that signal `bound` are submitted.
            unsafe { self.submit_next(queue, state.raw, batch) }?;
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
