//! The upload and tile-mapping cases.

use anyhow::Result;
use douze::{
    CommandListType, HeapDesc, HeapFlags, HeapType, ResourceStates as States, TextureLayout,
    TileCoordinate, TileRange, TileRegion, Uploader,
};

use super::{Gpu, committed};
use crate::timing::{Batch, batch, time};
use crate::workload::{
    FRESH_TEXTURES, LARGEST_FRESH_TEXTURE, TILE_BYTES, TILED_TEXTURE, TILES, TILES_PER_FRAME,
    UPLOAD_MIB, UPLOAD_TARGETS, UPLOAD_TEXTURE, UPLOADS, fresh_texture, texel_bytes, texels,
    tile_moves,
};

impl Gpu {
    /// On a COPY queue, textures in COMMON need no barrier before or after.
    fn uploader(&self) -> Uploader {
        Uploader::new(self.device.create_command_queue(CommandListType::Copy))
    }

    pub(super) fn create_and_use(&self) -> Result<Batch<'_>> {
        let (data, mut serials, mut uploader) =
            (texels(&LARGEST_FRESH_TEXTURE), 0.., self.uploader());
        batch(move || {
            time(FRESH_TEXTURES, || {
                let mut textures = Vec::with_capacity(FRESH_TEXTURES as usize);
                for desc in serials.by_ref().take(FRESH_TEXTURES as usize).map(fresh_texture) {
                    let texture = committed(&self.device, &desc, States::COMMON)?;
                    uploader.upload_texture(
                        &texture,
                        States::COMMON,
                        &data[..texel_bytes(&desc)],
                    )?;
                    textures.push(texture);
                }
                Ok(uploader.finish()?)
            })
        })
    }

    pub(super) fn upload(&self) -> Result<Batch<'_>> {
        let textures = self.committed_many(&UPLOAD_TEXTURE, States::COMMON, UPLOAD_TARGETS)?;
        let (data, mut uploader) = (texels(&UPLOAD_TEXTURE), self.uploader());
        batch(move || {
            time(UPLOAD_MIB, || {
                for texture in textures.iter().cycle().take(UPLOADS) {
                    uploader.upload_texture(texture, States::COMMON, &data)?;
                }
                Ok(uploader.finish()?)
            })
        })
    }

    pub(super) fn tile_mapping(&self) -> Result<Batch<'_>> {
        let desc = TILED_TEXTURE.with_layout(TextureLayout::UndefinedSwizzle64Kb);
        let texture = self.device.create_reserved_resource(&desc, States::COMMON)?;
        let heap = HeapDesc::new(u64::from(TILES) * TILE_BYTES, HeapType::Default);
        let heap =
            self.device.create_heap(&heap.with_flags(HeapFlags::ALLOW_ONLY_NON_RT_DS_TEXTURES))?;
        let mut frame = 0;
        batch(move || {
            frame += 1;
            let (regions, ranges): (Vec<_>, Vec<_>) = tile_moves(frame)
                .map(|to| {
                    let region = TileRegion::tile(TileCoordinate::new(to.x, to.y, 0, 0));
                    (region, TileRange::Heap { offset: to.heap_tile, count: 1 })
                })
                .unzip();
            time(TILES_PER_FRAME, || {
                self.queue.update_tile_mappings(&texture, &regions, Some(&heap), &ranges)?;
                self.wait()
            })
        })
    }
}
