//! Streams data into textures and buffers.
//!
//! One staging buffer for a whole upload would double its memory and leave the GPU idle while the
//! CPU copies. The data goes through a few buffers of a fixed size instead, and the CPU fills one
//! while the GPU reads another.

use std::borrow::Borrow;
use std::collections::VecDeque;
use std::panic::Location;

use douze_types::{
    ALL_SUBRESOURCES, CopyEnd, CopySide, HeapType, Pitches, ResourceStates, TexelBox,
};

use super::batch::{BATCH_SIZE, StagingBatch};
use super::texels::{Pieces, Texels};
use super::threads::copy_on_threads;
use crate::{CommandQueue, Fence, Resource, Result};

/// With this many batches submitted, the GPU is the slower side and more would not help.
const MAX_IN_FLIGHT: usize = 3;

/// Uploads many textures and buffers through one queue, which it may own or borrow.
///
/// Each call copies its data to staging memory before it returns, megabytes at a time on up to four
/// threads. Every 8 MiB go out as one submission, which runs while the next is filled; with three
/// unfinished, a call waits for the oldest. The rest goes out at [`submit`](Self::submit) or
/// [`finish`](Self::finish), or when the uploader is dropped; a failure then is a
/// [late one](CommandQueue::take_failure).
///
/// A call with a wrong argument changes nothing. One that runs out of memory may be repeated, and
/// no earlier upload is lost.
///
/// ```
/// use douze::{CommandListType, Device, Format, HeapFlags, HeapType, ResourceDesc, ResourceStates, Uploader};
///
/// let device = Device::new()?;
/// let (desc, common) = (ResourceDesc::texture_2d(Format::R8Unorm, 2, 2), ResourceStates::COMMON);
/// let texture = device.create_committed_resource(HeapType::Default, HeapFlags::NONE, &desc, common)?;
///
/// let mut uploader = Uploader::new(device.create_command_queue(CommandListType::Copy));
/// uploader.upload_texture(&texture, common, &[1, 2, 3, 4])?;
/// let uploaded = uploader.submit()?;
///
/// let direct = device.create_command_queue(CommandListType::Direct);
/// direct.wait(uploader.fence(), uploaded)?;
/// assert_eq!(direct.read_texture(&texture, common)?, [1, 2, 3, 4]);
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "UpdateSubresources")]
pub struct Uploader<Q: Borrow<CommandQueue> = CommandQueue> {
    queue: Q,
    batch_size: u64,
    fence: Fence,
    /// The fence value of the newest submission.
    submitted: u64,
    open: Option<StagingBatch>,
    /// Oldest first, so the last one signals `submitted`.
    in_flight: VecDeque<StagingBatch>,
}

impl<Q: Borrow<CommandQueue>> Uploader<Q> {
    /// An uploader that holds no staging memory yet, and never more than 24 MiB.
    pub fn new(queue: Q) -> Self {
        Self::with_batch_size(queue, BATCH_SIZE)
    }

    /// `batch_size` is enough for a row of any texture that will be uploaded.
    pub(super) fn with_batch_size(queue: Q, batch_size: u64) -> Self {
        let fence = queue.borrow().device().create_fence(0);
        Self { queue, batch_size, fence, submitted: 0, open: None, in_flight: VecDeque::new() }
    }

    /// The queue that runs the copies.
    pub fn queue(&self) -> &CommandQueue {
        self.queue.borrow()
    }

    /// The fence that [`submit`](Self::submit)'s values are for. Only the uploader may signal it.
    pub fn fence(&self) -> &Fence {
        &self.fence
    }

    /// Fills every subresource of `texture`, which is in `state` before and after.
    ///
    /// `data` holds the subresources in index order, with no padding anywhere: the layout of a DDS
    /// file. The fastest states are COMMON on a COPY queue and COPY_DEST, which need no barrier.
    #[track_caller]
    pub fn upload_texture(
        &mut self,
        texture: &Resource,
        state: ResourceStates,
        data: &[u8],
    ) -> Result<()> {
        self.upload_subresource(texture, ALL_SUBRESOURCES, state, data)
    }

    /// Like [`upload_texture`](Self::upload_texture), for one subresource.
    #[track_caller]
    pub fn upload_subresource(
        &mut self,
        texture: &Resource,
        subresource: u32,
        state: ResourceStates,
        data: &[u8],
    ) -> Result<()> {
        self.upload(&Texels::packed_from(texture, subresource, data.len())?, state, data)
    }

    /// Fills `area` of a subresource that is in `state` before and after, from rows that are
    /// spaced by `pitches`. The texture is not a depth-stencil target.
    #[track_caller]
    pub fn upload_region(
        &mut self,
        texture: &Resource,
        subresource: u32,
        state: ResourceStates,
        area: TexelBox,
        data: &[u8],
        pitches: Pitches,
    ) -> Result<()> {
        let side = CopySide::Destination;
        self.upload(
            &Texels::in_box((texture, subresource), side, Some(area), pitches, data.len())?,
            state,
            data,
        )
    }

    /// Writes `data` at `offset` in `buffer`. A buffer needs no state: it is in COMMON between
    /// submissions.
    #[track_caller]
    pub fn upload_buffer(&mut self, buffer: &Resource, offset: u64, data: &[u8]) -> Result<()> {
        self.queue().device().shared().check_owns(buffer.0.device_id, "resource")?;
        buffer.buffer_range(offset, data.len() as u64)?;
        if buffer.is_in_heap_type(HeapType::Upload) {
            // It can never be in COPY_DEST, so the CPU writes it, after the queue's earlier work.
            self.submit()?;
            self.queue().wait_idle()?;
            return buffer.write(offset, data);
        }
        let chunks = data.chunks(self.batch_size as usize);
        for (chunk, to) in chunks.zip((offset..).step_by(self.batch_size as usize)) {
            let size = chunk.len() as u64;
            let batch = self.batch_with_room(size)?;
            let from = batch.take(size);
            batch.staging.write_with(from, chunk, copy_on_threads)?;
            let buffer = buffer.clone();
            batch.record(Location::caller(), move |staging, recorder| {
                recorder.copy_buffer((&buffer, to), (staging, from), size)
            })?;
        }
        Ok(())
    }

    /// Submits what is left, and returns the value of [`fence`](Self::fence) at which all uploads
    /// so far are complete.
    pub fn submit(&mut self) -> Result<u64> {
        if let Some(mut batch) = self.open.take() {
            let queued = batch.submit(self.queue());
            let signal = |()| self.queue().signal(&self.fence, self.submitted + 1);
            if let Err(error) = queued.and_then(signal) {
                self.open = error.is_out_of_memory().then_some(batch);
                return Err(error);
            }
            self.submitted += 1;
            self.in_flight.push_back(batch);
        }
        Ok(self.submitted)
    }

    /// Submits what is left, waits until all uploads are complete, and releases their resources.
    /// The staging memory stays for later uploads.
    pub fn finish(&mut self) -> Result<()> {
        let value = self.submit()?;
        self.fence.wait(value)?;
        self.in_flight.iter_mut().try_for_each(StagingBatch::reopen)
    }

    #[track_caller]
    pub(super) fn upload(
        &mut self,
        texels: &Texels<'_>,
        state: ResourceStates,
        data: &[u8],
    ) -> Result<()> {
        let (access, location) = (texels.access(self.queue(), state)?, Location::caller());
        let batch_size = self.batch_size;
        let pieces = texels.copies.iter().flat_map(|copy| {
            let initializes = (0..).map(|index| index == 0 && copy.fills_destination());
            copy.pieces(batch_size).zip(initializes)
        });
        let mut pieces = pieces.peekable();
        while let Some((first, _)) = pieces.peek() {
            let (batch, mut staged) = (self.batch_with_room(first.packed_size())?, Pieces::new());
            while let Some((mut piece, initializes)) = pieces
                .next_if(|(piece, _)| staged.is_empty() || batch.has_room(piece.packed_size()))
            {
                let place = piece.packed_at(batch.take(piece.packed_size()));
                if let CopyEnd::Buffer(given) =
                    std::mem::replace(&mut piece.src, CopyEnd::Buffer(place))
                {
                    for (from, to, size) in piece.runs(given, place) {
                        let run = &data[from as usize..][..size as usize];
                        batch.staging.write_with(to, run, copy_on_threads)?;
                    }
                }
                staged.push((piece, initializes));
            }
            access.record(batch, texels.texture, staged, location)?;
        }
        Ok(())
    }

    /// The open batch, after submitting one that lacks `size` bytes.
    fn batch_with_room(&mut self, size: u64) -> Result<&mut StagingBatch> {
        if self.open.as_ref().is_some_and(|batch| !batch.has_room(size)) {
            self.submit()?;
        }
        let batch = match self.open.take() {
            Some(batch) => batch,
            None => self.free_batch()?,
        };
        Ok(self.open.insert(batch))
    }

    /// The oldest batch if its work is over or there are enough, and otherwise a new one.
    fn free_batch(&mut self) -> Result<StagingBatch> {
        let oldest = self.submitted + 1 - self.in_flight.len() as u64;
        if self.in_flight.len() == MAX_IN_FLIGHT {
            self.fence.wait(oldest)?;
        }
        let is_over = self.fence.get_completed_value() >= oldest;
        match is_over.then(|| self.in_flight.pop_front()).flatten() {
            Some(mut batch) => batch.reopen().map(|()| batch),
            None => StagingBatch::new(self.queue(), HeapType::Upload, self.batch_size),
        }
    }
}

impl<Q: Borrow<CommandQueue>> Drop for Uploader<Q> {
    fn drop(&mut self) {
        if let Err(error) = self.submit() {
            self.queue().device().scheduler().fail_later(self.queue().key, error);
        }
    }
}

impl<Q: Borrow<CommandQueue>> std::fmt::Debug for Uploader<Q> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Uploader")
            .field("queue", self.queue())
            .field("submitted", &self.submitted)
            .finish()
    }
}
