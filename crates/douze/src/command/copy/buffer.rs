//! Copies between buffers.

use douze_map::Dependency;
use douze_types::ResourceStates;

use crate::command::Recorder;
use crate::debug::Part;
use crate::{CommandList, Resource, Result, UsageError};

impl CommandList {
    /// Copies `size` bytes from `source`, in COPY_SOURCE, to `destination`, in COPY_DEST.
    ///
    /// Copies that write the same bytes take effect in order, with no barrier between them. A
    /// buffer in COMMON may be both ends, if the two ranges are apart.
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
        let (Ok(written), Ok(read)) =
            (destination.buffer_range(to, size), source.buffer_range(from, size))
        else {
            return self.copy_bytes_inside((destination, to), (source, from), size);
        };
        // How far the destination's first byte is from the source's, if they share memory.
        let distance = match (source.placement(), destination.placement()) {
            (Some(a), Some(b)) if a.0 == b.0 => Some(b.1 as i64 - a.1 as i64),
            _ => (source == destination).then_some(0),
        };
        let overlaps = |distance: i64| (distance + to as i64 - from as i64).unsigned_abs() < size;
        let overlaps = distance.is_some_and(overlaps);
        if source == destination || overlaps {
            return self.copy_in_one_memory((destination, to), (source, from), size, overlaps);
        }
        self.access(source, Part::Bytes([from, size]), ResourceStates::COPY_SOURCE)?;
        self.access(destination, Part::Bytes([to, size]), ResourceStates::COPY_DEST)?;
        if size == 0 {
            return Ok(());
        }
        // Copies can share a command if none of them can read what another writes.
        let widths = [source, destination].map(|buffer| buffer.desc().width as i64);
        let are_apart =
            distance.is_none_or(|distance| distance >= widths[0] || -distance >= widths[1]);
        let run = are_apart.then_some([source.id(), destination.id()]);
        // SAFETY: both ranges are retained and in bounds, and only shared tiles can make them overlap.
        unsafe {
            if source.may_share_tiles(destination) {
                self.encoder.copy_aliased_buffer(written, read, size)?;
            } else if [source, destination].iter().all(|it| it.0.address != 0 && !it.is_reserved())
            {
                let (to, from) = (destination.0.address + to, source.0.address + from);
                self.encoder.copy_by_address((written, to), (read, from), size, run);
            } else {
                self.encoder.copy_buffer(written, read, size, run);
            }
        }
        Ok(())
    }

    /// Copies as many bytes as both ends have.
    #[cold]
    fn copy_bytes_inside(&mut self, to: End<'_>, from: End<'_>, size: u64) -> Result<()> {
        let size = self.bytes_inside(to.0, to.1, size)?;
        match self.bytes_inside(from.0, from.1, size)? {
            0 => Ok(()),
            size => self.copy_buffer(to, from, size),
        }
    }

    /// Copies within one buffer, or between two that overlap.
    #[cold]
    fn copy_in_one_memory(
        &mut self,
        (destination, to): End<'_>,
        (source, from): End<'_>,
        size: u64,
        overlaps: bool,
    ) -> Result<()> {
        if overlaps {
            self.tolerate(UsageError::CopyOverlapsItself { size });
        }
        if source != destination {
            self.access(source, Part::Bytes([from, size]), ResourceStates::COPY_SOURCE)?;
        }
        self.access(destination, Part::Bytes([to, size]), ResourceStates::COPY_DEST)?;
        if size == 0 {
            return Ok(());
        }
        let (written, read) =
            (destination.buffer_range(to, size)?, source.buffer_range(from, size)?);
        // The states say only that the buffer is written, so nothing else orders the read.
        self.encoder.barrier(Dependency::FULL);
        // SAFETY: both ranges are retained and in bounds, and those that may overlap are staged.
        unsafe {
            match overlaps || source.may_share_tiles(destination) {
                true => self.encoder.copy_aliased_buffer(written, read, size)?,
                false => self.encoder.copy_buffer(written, read, size, None),
            }
        }
        self.encoder.barrier(Dependency::FULL);
        Ok(())
    }
}

/// A buffer, and an offset in it.
type End<'a> = (&'a Resource, u64);
