//! Copies between buffers. A run of them between the same two becomes one Vulkan command.

use ash::vk;
use douze_types::ResourceStates;
use douze_vk::{PlainCopy, Span};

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
            if self.has_barriers() || self.has_commands || !copies.regions.is_empty() {
                self.commands();
            }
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

    /// What the list touches, if the pending copies are all of it and the CPU cannot see them.
    pub(super) fn plain_copy(&self) -> Option<PlainCopy> {
        let [source, destination] = &self.recording.resources[..] else { return None };
        let span = |resource: &Resource, offset: fn(&vk::BufferCopy) -> u64| {
            let (memory, at) = resource.memory()?;
            let in_memory = |offset| offset - resource.0.bytes.offset + at + memory.offset();
            let regions = self.copies.regions.iter();
            let start = regions.clone().map(offset).min()?;
            let end = regions.map(|region| offset(region) + region.size).max()?;
            Some(Span { memory: memory.memory(), start: in_memory(start), end: in_memory(end) })
        };
        // A driver that skips outer barriers could skip the one that is put off.
        let is_plain = !self.shared.vk.capabilities().skips_outer_barriers
            && !self.has_commands
            && !self.has_barriers()
            && self.copies.resources == [source.id(), destination.id()]
            && destination.memory()?.0.mapped().is_null();
        if !is_plain {
            return None;
        }
        let read = span(source, |region| region.src_offset)?;
        Some(PlainCopy { read, written: span(destination, |region| region.dst_offset)? })
    }

    #[inline]
    pub(super) fn flush_copies(&mut self) {
        let PendingCopies { buffers: [source, destination], ref regions, .. } = self.copies;
        if !regions.is_empty() {
            // SAFETY: the buffer is open and outside a render pass; both resources are retained;
            // and the regions are in bounds, with no write that overlaps another region.
            unsafe { self.raw().cmd_copy_buffer(self.buffer, source, destination, regions) };
            self.copies.clear();
            self.has_commands = true;
        }
    }
}
