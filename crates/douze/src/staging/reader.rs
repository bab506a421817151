//! Brings texels and bytes back to the caller's memory.

use std::mem::take;
use std::panic::Location;

use douze_types::{CopyEnd, HeapType, ResourceStates};

use super::batch::{BATCH_SIZE, StagingBatch};
use super::texels::{Pieces, Texels};
use crate::{CommandQueue, Resource, Result};

/// Fills `data` through one batch, waiting each time that it is full.
pub(super) struct Reader<'a> {
    queue: &'a CommandQueue,
    batch: StagingBatch,
    data: &'a mut [u8],
    /// The copies of the open batch, as (offset in the staging buffer, offset in `data`, size).
    runs: Vec<(u64, u64, u64)>,
}

impl<'a> Reader<'a> {
    #[track_caller]
    pub fn read_texels(
        queue: &'a CommandQueue,
        texels: &Texels<'_>,
        state: ResourceStates,
        data: &'a mut [u8],
    ) -> Result<()> {
        let location = Location::caller();
        let access = texels.access(queue, state)?;
        let mut reader = Self::new(queue, texels.batch_size(), data)?;
        let mut pieces = Pieces::new();
        for mut piece in texels.copies.iter().flat_map(|copy| copy.pieces(BATCH_SIZE)) {
            if !reader.batch.has_room(piece.packed_size()) {
                access.record(&mut reader.batch, texels.texture, take(&mut pieces), location)?;
            }
            let staged = piece.packed_at(reader.take(piece.packed_size())?);
            if let CopyEnd::Buffer(wanted) =
                std::mem::replace(&mut piece.dst, CopyEnd::Buffer(staged))
            {
                reader.runs.extend(piece.runs(staged, wanted));
            }
            pieces.push((piece, false));
        }
        access.record(&mut reader.batch, texels.texture, pieces, location)?;
        reader.deliver()
    }

    /// `buffer` has as many bytes from `offset` on as `data` has.
    #[track_caller]
    pub fn read_bytes(
        queue: &'a CommandQueue,
        buffer: &Resource,
        offset: u64,
        data: &'a mut [u8],
    ) -> Result<()> {
        let total = data.len() as u64;
        buffer.buffer_range(offset, total)?;
        let mut reader = Self::new(queue, StagingBatch::size_for(total, 1), data)?;
        for start in (0..total).step_by(BATCH_SIZE as usize) {
            let size = BATCH_SIZE.min(total - start);
            let staged = reader.take(size)?;
            reader.runs.push((staged, start, size));
            let buffer = buffer.clone();
            reader.batch.record(Location::caller(), move |staging, recorder| {
                recorder.copy_buffer((staging, staged), (&buffer, offset + start), size)
            })?;
        }
        reader.deliver()
    }

    fn new(queue: &'a CommandQueue, size: u64, data: &'a mut [u8]) -> Result<Self> {
        Ok(Self {
            queue,
            batch: StagingBatch::new(queue, HeapType::Readback, size)?,
            data,
            runs: Vec::new(),
        })
    }

    /// The offset of `size` fresh bytes, after delivering a batch that lacks them.
    fn take(&mut self, size: u64) -> Result<u64> {
        if !self.batch.has_room(size) {
            self.deliver()?;
            self.batch.reopen()?;
        }
        Ok(self.batch.take(size))
    }

    fn deliver(&mut self) -> Result<()> {
        self.batch.submit(self.queue)?;
        self.queue.wait_idle()?;
        self.runs.drain(..).try_for_each(|(from, to, size)| {
            self.batch.staging.read(from, &mut self.data[to as usize..][..size as usize])
        })
    }
}
