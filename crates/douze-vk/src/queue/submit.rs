//! Puts command buffers and sparse binds on a queue.

use std::sync::atomic::Ordering;

use arrayvec::ArrayVec;
use ash::vk::{self, PipelineStageFlags2 as Stage, QueueFlags};

use super::{MAX_QUEUES, Queue, State, SyncPoint};
use crate::{Device, Error, PlainCopy, QueueKind, Result, Ticket};

impl Device {
    /// Runs `buffers` after `after`, then one full barrier, and returns the point after that.
    /// `binary` holds a binary semaphore to wait on and one to signal, or null for none.
    ///
    /// # Safety
    ///
    /// The buffers are executable, of `kind`'s family and not pending. Whatever they use was
    /// alive when `ticket` was accepted. The semaphores are in a state to be used so.
    pub unsafe fn submit(
        &self,
        kind: QueueKind,
        after: SyncPoint,
        buffers: impl IntoIterator<Item = vk::CommandBuffer>,
        binary: Option<[vk::Semaphore; 2]>,
        ticket: &mut Ticket,
    ) -> Result<SyncPoint> {
        // SAFETY: the caller's contract.
        unsafe { self.submit_batch(kind, after, buffers, binary, None, ticket) }
    }

    /// Like [`submit`](Self::submit), but the barrier is left to the first later submission that
    /// needs it.
    ///
    /// # Safety
    ///
    /// As for `submit`, and `copy` describes all that `buffer` does.
    pub unsafe fn submit_copy(
        &self,
        kind: QueueKind,
        after: SyncPoint,
        buffer: vk::CommandBuffer,
        copy: &PlainCopy,
        ticket: &mut Ticket,
    ) -> Result<SyncPoint> {
        // SAFETY: the caller's contract.
        unsafe { self.submit_batch(kind, after, [buffer], None, Some(copy), ticket) }
    }

    unsafe fn submit_batch(
        &self,
        kind: QueueKind,
        after: SyncPoint,
        buffers: impl IntoIterator<Item = vk::CommandBuffer>,
        binary: Option<[vk::Semaphore; 2]>,
        copy: Option<&PlainCopy>,
        ticket: &mut Ticket,
    ) -> Result<SyncPoint> {
        if self.is_lost() {
            return Err(Error::DeviceLost);
        }
        let queue = self.queue(kind);
        self.signal(
            self.points(|other| if other.index == queue.index { 0 } else { after.0[other.index] }),
        )?;
        let state = &mut *queue.state.lock();
        let last = queue.submitted.load(Ordering::Relaxed);
        let after = queue.advance(last, after);
        let binary = |side: usize| {
            binary.map(|pair| (pair[side], 0)).filter(|pair| pair.0 != vk::Semaphore::null())
        };
        let waits: ArrayVec<_, { MAX_QUEUES + 1 }> =
            self.timelines(after, state.ordered_after).chain(binary(0)).map(all_of).collect();
        // Work that the host has seen finish is visible to all that it submits afterwards.
        let is_idle = queue.completed.load(Ordering::Acquire) >= last;
        if is_idle {
            state.unfenced.clear();
        }
        let signal = (is_idle || copy.is_none()).then_some((queue.timeline, last + 1));
        let signals: ArrayVec<_, 2> = signal.into_iter().chain(binary(1)).map(all_of).collect();
        let first = state.unfenced.must_precede(copy).then_some(queue.barrier);
        let buffers =
            first.into_iter().chain(buffers).chain(copy.is_none().then_some(queue.barrier));
        state.buffers.clear();
        state
            .buffers
            .extend(buffers.map(|b| vk::CommandBufferSubmitInfo::default().command_buffer(b)));
        let batch = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits)
            .command_buffer_infos(&state.buffers)
            .signal_semaphore_infos(&signals);

        // SAFETY: the lock gives this thread the queue; each wait's signal has been submitted; and
        // the caller vouches for the buffers.
        unsafe { self.submit_locked(state.raw, batch) }?;
        if signal.is_some() {
            queue.signalled.store(last + 1, Ordering::Release);
        }
        let done = queue.advance(last + 1, after);
        state.ordered_after |= done;
        if first.is_some() {
            state.unfenced.clear();
        }
        state.unfenced.add(copy);
        ticket.include(done);
        Ok(done)
    }

    /// Performs the binds of `info` after `after`, and returns the point after them. They run on
    /// `kind`'s own queue if that can bind, so that streaming does not hold up rendering.
    ///
    /// # Safety
    ///
    /// The device has sparse binding. `info` holds valid binds, no semaphore and no chain.
    /// Whatever it names was alive when `ticket` was accepted.
    pub unsafe fn bind_sparse(
        &self,
        kind: QueueKind,
        after: SyncPoint,
        info: vk::BindSparseInfo<'_>,
        ticket: &mut Ticket,
    ) -> Result<SyncPoint> {
        if self.is_lost() {
            return Err(Error::DeviceLost);
        }
        let can_bind = self.queue(kind).flags.contains(QueueFlags::SPARSE_BINDING);
        let kind = if can_bind { kind } else { QueueKind::Sparse };
        let queue = self.queue(kind);
        self.signal(after)?;
        let mut state = queue.state.lock();
        self.catch_up(queue, &mut state)?;
        // Binds are unordered even against their own queue, so they wait on its timeline too.
        let after = queue.advance(queue.submitted.load(Ordering::Relaxed), after);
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
        let marked = self.catch_up(queue, &mut state);
        let done = queue.advance(queue.submitted.load(Ordering::Relaxed), after);
        drop(state);
        // With no point to stand for them, the binds must not outlive the call.
        marked.inspect_err(|_| self.drain(kind))?;
        ticket.include(done);
        Ok(done)
    }

    /// # Safety
    ///
    /// The caller holds the lock of `queue`, and `batch` is valid for it.
    unsafe fn submit_locked(&self, queue: vk::Queue, batch: vk::SubmitInfo2<'_>) -> Result<()> {
        // SAFETY: the caller's contract.
        let result = unsafe { self.raw().queue_submit2(queue, &[batch], vk::Fence::null()) };
        if result == Err(vk::Result::ERROR_DEVICE_LOST) {
            // SAFETY: as above. `settle` cannot take this lock.
            let _ = unsafe { self.raw().queue_wait_idle(queue) };
        }
        self.check("vkQueueSubmit2", result)
    }

    /// Waits once for everything on a lost device, which is what lets its objects be destroyed.
    pub(crate) fn settle(&self) {
        for state in self.queues.iter().filter_map(|queue| queue.state.try_lock()) {
            // SAFETY: the lock gives this thread the queue.
            let _ = unsafe { self.raw().queue_wait_idle(state.raw) };
        }
        let _ = self.wait_for_timelines(self.submitted(), u64::MAX);
    }

    /// Signals the timeline after all that is on the queue. Binds could do that themselves, but the
    /// validation layer does not see their signal: it stops checking the queue, and later crashes.
    pub(super) fn catch_up(&self, queue: &Queue, state: &mut State) -> Result<()> {
        let value = queue.submitted.load(Ordering::Relaxed) + u64::from(state.has_bound);
        if value > queue.signalled.load(Ordering::Relaxed) {
            let (wait, signal) = ([all_of((queue.bound, 0))], [all_of((queue.timeline, value))]);
            let batch = vk::SubmitInfo2::default()
                .wait_semaphore_infos(&wait[..state.has_bound.into()])
                .signal_semaphore_infos(&signal);
            // SAFETY: `state` is the queue's lock, and any binds that signal `bound` are submitted.
            unsafe { self.submit_locked(state.raw, batch) }?;
            queue.signalled.store(value, Ordering::Release);
            queue.advance(value, SyncPoint::START);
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
