//! Copies between buffers. A run of them between the same two becomes one Vulkan command.

use ash::vk;
use douze_types::ResourceStates;

use super::{CommandList, Part, Recorder, TRANSFER_WRITE};
use crate::{Resource, Result, UsageError};

/// Enough to spread the cost of the command; validation layers compare every pair.
pub(crate) const MAX_REGIONS: usize = 128;

#[derive(Default)]
pub(super) struct PendingCopies {
    /// The ids of the source and the destination; zeros if no further copy may join.
    resources: [usize; 2],
    buffers: [vk::Buffer; 2],
    regions: Vec<vk::BufferCopy>,
}

impl PendingCopies {
    pub fn clear(&mut self) {
        self.resources = [0; 2];
        self.regions.clear();
    }
}

impl CommandList {
    /// Copies `size` bytes from `source`, in COPY_SOURCE, to `destination`, in COPY_DEST.
    ///
    /// Copies that write the same bytes take effect in order, with no barrier between them.
    #[doc(alias = "CopyBufferRegion")]
    #[track_caller]
    pub fn copy_buffer_region(
        &mut self,
        destination: &Resource,
        destination_offset: u64,
        source: &Resource,
        source_offset: u64,
        size: u64,
    ) {
        self.record_predicated(|r| {
            r.copy_buffer((destination, destination_offset), (source, source_offset), size)
        });
    }
}

impl Recorder {
    #[inline]
    pub fn copy_buffer(
        &mut self,
        (destination, to): (&Resource, u64),
        (source, from): (&Resource, u64),
        size: u64,
    ) -> Result<()> {
        let (written, read) =
            (destination.buffer_range(to, size)?, source.buffer_range(from, size)?);
        // How far the destination's first byte is from the source's, if they share memory.
        let distance = match (source.placement(), destination.placement()) {
            (Some(a), Some(b)) if a.0 == b.0 => Some(b.1 as i64 - a.1 as i64),
            _ => None,
        };
        let overlaps = |distance: i64| (distance + to as i64 - from as i64).unsigned_abs() < size;
        if source == destination || distance.is_some_and(overlaps) {
            return Err(UsageError::CopyOverlapsItself { size }.into());
        }
        self.access(source, Part::Bytes([from, size]), ResourceStates::COPY_SOURCE)?;
        self.access(destination, Part::Bytes([to, size]), ResourceStates::COPY_DEST)?;
        if size == 0 {
            return Ok(());
        }
        self.order_buffer_write(written, size, TRANSFER_WRITE);
        if source.may_share_tiles(destination) {
            // SAFETY: both are retained, and have those bytes.
            return unsafe { self.copy_bytes_through_scratch(written, read, size) };
        }

        let resources = [source.id(), destination.id()];
        let copies = &self.copies;
        if self.has_barriers()
            || copies.resources != resources
            || copies.regions.len() == MAX_REGIONS
        {
            self.commands();
            // No region of one command may read what another writes (00117).
            let (source_size, size) = (source.desc().width as i64, destination.desc().width as i64);
            let are_apart =
                distance.is_none_or(|distance| distance >= source_size || -distance >= size);
            self.copies.resources = if are_apart { resources } else { [0; 2] };
            self.copies.buffers = [read.buffer, written.buffer];
        }
        let region = vk::BufferCopy { src_offset: read.offset, dst_offset: written.offset, size };
        self.copies.regions.push(region);
        Ok(())
    }

    #[inline]
    pub(super) fn flush_copies(&mut self) {
        let PendingCopies { buffers: [source, destination], ref regions, .. } = self.copies;
        if !regions.is_empty() {
            // SAFETY: the buffer is open and outside a render pass; both resources are retained;
            // and the regions are in bounds, with no write that overlaps another region.
            unsafe { self.raw().cmd_copy_buffer(self.buffer, source, destination, regions) };
            self.copies.clear();
        }
    }
}
