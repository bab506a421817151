//! Copies between buffers.

use douze_types::ResourceStates;

use crate::command::Recorder;
use crate::debug::Part;
use crate::{CommandList, Resource, Result, UsageError};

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
}
