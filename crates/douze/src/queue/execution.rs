//! One `execute_command_lists` call, from its acceptance to its last Vulkan submission.
//!
//! The call and the submission can be far apart, since a queue that waits for a fence parks its
//! later work. The lists are therefore checked at the call and held here, so that the program may
//! reset or drop them at once.
//!
//! A list can span several queue families, so one execution can take several Vulkan submissions,
//! and any of them can fail for lack of memory. The execution counts the segments that have gone
//! out, and a retry goes on from there.

use std::panic::Location;
use std::sync::Arc;

use ash::vk;
use douze_types::CommandListType;
use douze_vk::{CommandPool, HeapReader, SyncPoint};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::command::{Recording, Segment, Status, check_later};
use crate::debug::Entry;
use crate::device::DeviceShared;
use crate::resource::{FirstUse, Texture};
use crate::scheduler::{QueueCursor, Work};
use crate::{CommandList, Result, UsageError};

pub(crate) struct Execution {
    shared: Arc<DeviceShared>,
    recordings: SmallVec<[Arc<Recording>; 4]>,
    /// Before the first segment that writes textures through descriptors, one with no commands, for
    /// the textures that it could be the first to use.
    prelude: Option<(vk::CommandBuffer, Segment)>,
    /// While it is parked, keeps alive the resources that its lists reach through descriptors.
    readers: Vec<Arc<HeapReader>>,
    /// How many segments, over all recordings, have been submitted.
    submitted: usize,
    end: SyncPoint,
    /// Whether new textures were left unzeroed because it overwrites them. If so, it must run.
    fills_textures: bool,
    /// For the debug layer: what replaces each recording's log, if anything does.
    amended_logs: Vec<Option<Arc<[Entry]>>>,
    /// Where the call was made.
    location: &'static Location<'static>,
}

impl Execution {
    /// Checks `lists`, and marks them as queued until this is dropped.
    #[track_caller]
    pub fn new(
        shared: &Arc<DeviceShared>,
        needed: CommandListType,
        lists: &[&CommandList],
    ) -> Result<Self> {
        let mut this = Self {
            recordings: SmallVec::new(),
            shared: shared.clone(),
            prelude: None,
            readers: Vec::new(),
            submitted: 0,
            end: SyncPoint::START,
            fills_textures: false,
            amended_logs: Vec::new(),
            location: Location::caller(),
        };
        for list in lists {
            shared.check_owns(list.recorder.shared.id(), "command list")?;
            if list.list_type() != needed {
                return Err(UsageError::WrongListType { found: list.list_type(), needed }.into());
            }
            let Some(recording) = list.recording()? else { continue };
            let mut status = recording.status.lock();
            while !matches!(*status, Status::Until(end) if shared.vk.has_reached(end)) {
                let Status::Until(end) = *status else {
                    return Err(UsageError::ListPending.into());
                };
                drop(status);
                // The list's last run is already on the GPU, so wait for it: a stall is better than
                // a lost device.
                shared.tolerate(&UsageError::ListPending.into(), this.location);
                shared.vk.wait(end, u64::MAX)?;
                status = recording.status.lock();
            }
            recording.reads.check_captured()?;
            recording.generation.iter().try_for_each(|generation| generation.claim())?;
            *status = Status::Queued;

            this.recordings.push(recording.clone());
            if shared.debug.is_some() {
                recording.reads.check_descriptors(shared);
                this.amended_logs.push(recording.reads.amended_log(shared, &recording.log));
            }
        }
        this.prelude = this.plan_prelude();
        // The lists' last runs are over, and their access logs must be read before the next.
        shared.run_late_checks();
        Ok(this)
    }

    fn plan_prelude(&self) -> Option<(vk::CommandBuffer, Segment)> {
        let (recording, writer) =
            self.recordings.iter().find_map(|it| Some((it, it.first_writer?)))?;
        let mut first_uses = self.shared.undefined_uavs();
        if first_uses.is_empty() {
            return None;
        }
        // A texture must not be transitioned before the aliasing barrier that activates it.
        let mut takes_over = FxHashMap::default();
        for (texture, is_after) in self.recordings.iter().flat_map(|recording| &recording.aliased) {
            takes_over.entry(texture.id()).or_insert(*is_after);
        }
        first_uses.retain(|texture| takes_over.get(&texture.id()) != Some(&true));
        let kind = recording.segments.iter().find(|segment| segment.buffer == writer)?.kind;
        Some((writer, Segment { kind, buffer: vk::CommandBuffer::null(), first_uses }))
    }

    /// The images that the lists fill before any of them reads a texture.
    fn overwritten(&self) -> FxHashSet<vk::Image> {
        let mut images = FxHashSet::default();
        for recording in &self.recordings {
            images.extend(&recording.overwrites.images);
            if recording.overwrites.has_read {
                break;
            }
        }
        images
    }

    /// Each run of segments for one queue is one submission.
    fn submit_segments(&mut self, after: &mut SyncPoint) -> Result<()> {
        let shared = &*self.shared;
        shared.encoders.publish_time();
        let overwritten = self.overwritten();
        // SAFETY: the lists come next, and from here on a failure only delays them.
        *after |= unsafe { shared.memory.initialize_except(&overwritten) }?;
        self.fills_textures = !overwritten.is_empty();
        *after = self.recordings.iter().fold(*after, |after, recording| after | recording.after);
        let segments =
            self.recordings.iter().flat_map(|recording| &recording.segments).flat_map(|segment| {
                let prelude = self.prelude.iter().filter(|(writer, _)| *writer == segment.buffer);
                prelude.map(|(_, prelude)| prelude).chain([segment])
            });
        let segments: SmallVec<[_; 8]> = segments.skip(self.submitted).collect();
        for run in segments.chunk_by(|a, b| a.kind == b.kind) {
            *after = submit_run(shared, run, *after)?;
            self.end = *after;
            self.submitted += run.len();
        }
        self.release();
        self.submitted = usize::MAX;
        Ok(())
    }

    /// Lets the lists be queued again, and their allocators be reused, after `end`.
    fn release(&self) {
        for recording in &self.recordings {
            *recording.status.lock() = Status::Until(self.end);
            recording.generation.iter().for_each(|generation| generation.release(self.end));
        }
    }
}

impl Work for Execution {
    /// Submits what is left, unless the debug layer finds it faulty on `queue`.
    fn submit(&mut self, queue: &mut QueueCursor) -> Result<()> {
        let Some(debug) = queue.debug.as_ref().filter(|_| !self.has_started()) else {
            return self.submit_segments(&mut queue.position);
        };
        let (recordings, amended) = (self.recordings.clone(), self.amended_logs.clone());
        let logs = recordings.iter().zip(&amended);
        let mut result = Ok(());
        let logged = debug.submit(
            logs.flat_map(|(recording, amended)| amended.as_deref().unwrap_or(&recording.log)),
            self.location,
            || {
                result = self.submit_segments(&mut queue.position);
                self.has_started()
            },
        )?;
        if !logged.is_empty() {
            check_later(
                &self.shared,
                self.end,
                recordings.iter().map(|it| &it.reads.access_logs),
                logged,
            );
        }
        result
    }

    fn has_started(&self) -> bool {
        self.submitted > 0 || self.fills_textures
    }

    fn park(&mut self) {
        let readers = self.recordings.iter().filter_map(|it| it.reads.park(&self.shared.vk));
        self.readers.extend(readers);
    }
}

impl Drop for Execution {
    fn drop(&mut self) {
        if self.submitted != usize::MAX {
            self.release();
        }
    }
}

/// The textures that `segment` may be the first to use.
fn first_uses(segment: &Segment) -> impl Iterator<Item = (&Texture, &Arc<FirstUse>)> {
    let textures = segment.first_uses.iter().filter_map(|resource| resource.0.texture.as_deref());
    textures.filter_map(|texture| Some((texture, texture.first_use.as_ref()?)))
}

/// The scheduler's lock is held, so no other submission decides about a first use meanwhile.
fn submit_run(shared: &DeviceShared, run: &[&Segment], mut after: SyncPoint) -> Result<SyncPoint> {
    let kind = run[0].kind;
    let all_first_uses =
        || run.iter().flat_map(|segment| first_uses(segment)).map(|(_, first)| first);
    let mut is_first = false;
    for first_use in all_first_uses() {
        match first_use.done.get() {
            Some(&done) => after |= done,
            None => is_first = true,
        }
    }
    let submit = |buffers: &mut dyn Iterator<Item = vk::CommandBuffer>| {
        let buffers = buffers.filter(|&buffer| buffer != vk::CommandBuffer::null());
        // SAFETY: each buffer is closed, of this family, not pending, and from an allocator that
        // has been claimed; its recording holds all that it uses.
        unsafe { shared.vk.submit(kind, after, buffers, None) }
    };
    if !is_first {
        return Ok(submit(&mut run.iter().map(|segment| segment.buffer))?);
    }
    let with_transitions = |pool: &mut CommandPool| {
        let (mut buffers, mut seen) = (Vec::new(), FxHashSet::default());
        for segment in run {
            let new = first_uses(segment)
                .filter(|(_, first)| first.done.get().is_none() && seen.insert(Arc::as_ptr(first)));
            let images: Vec<_> = new.map(|(texture, _)| texture.leave_undefined()).collect();
            if !images.is_empty() {
                // SAFETY: the segment holds the images, each named once.
                buffers.push(unsafe { pool.record_transitions(&images) }?);
            }
            buffers.push(segment.buffer);
        }
        submit(&mut buffers.into_iter())
    };
    // SAFETY: the closure returns the point after its only submission.
    let end = unsafe { shared.one_shots(kind).lock().with_pool(with_transitions) }?;
    all_first_uses().for_each(|first_use| _ = first_use.done.set(end));
    Ok(end)
}
