//! Copies between the tiles of a reserved resource and a linear buffer.

use douze_types::{TileCopyFlags, TileRegion};

use crate::{CommandList, Resource};

impl CommandList {
    /// Copies the tiles of `region` from or to `buffer`, starting at `buffer_offset`. The side that
    /// is read is in COPY_SOURCE, and the other in COPY_DEST.
    ///
    /// In the buffer each tile takes 64 KiB, row by row at the full tile width. The bytes of a tile
    /// that lie past the resource's edge are neither read nor written. Packed mips have no tiles to
    /// copy; use [`copy_texture_region`](Self::copy_texture_region) for those.
    #[doc(alias = "CopyTiles")]
    #[track_caller]
    pub fn copy_tiles(
        &mut self,
        resource: &Resource,
        region: TileRegion,
        buffer: &Resource,
        buffer_offset: u64,
        flags: TileCopyFlags,
    ) {
        self.record_predicated(|recorder| {
            let tiling = resource.reservation()?.tiling();
            let copy = tiling.check_copy(region, buffer.desc(), buffer_offset, flags)?;
            if resource.desc().is_buffer() {
                let bytes = copy.reserved_bytes();
                let (to, from) = copy.arrange((resource, bytes.start), (buffer, buffer_offset));
                return recorder.copy_buffer(to, from, bytes.end - bytes.start);
            }
            let (to, from) = copy.arrange(resource, buffer);
            copy.texture_tiles().try_for_each(|tile| recorder.copy(to, from, &tile, false))
        });
    }
}
