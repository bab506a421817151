//! The upload and tile-mapping cases.

use anyhow::Result;
use ash::vk;
use douze::ResourceDesc;

use super::Gpu;
use super::commands::{Use, buffer_barrier, image_barrier};
use super::resources::{Object, Resource, image_info};
use crate::timing::{Batch, batch, time};
use crate::workload::{
    FRESH_TEXTURES, LARGEST_FRESH_TEXTURE, TILE_BYTES, TILE_SIDE, TILED_TEXTURE, TILES,
    TILES_PER_FRAME, UPLOAD_MIB, UPLOAD_TARGETS, UPLOAD_TEXTURE, UPLOADS, fresh_texture,
    texel_bytes, texels, tile_moves,
};

/// Staging buffers in the upload ring: the CPU fills one while the GPU reads the others.
const RING: usize = 4;
const UPLOAD_BYTES: usize = texel_bytes(&UPLOAD_TEXTURE);

impl Gpu {
    fn copy_to_image(
        &self,
        commands: vk::CommandBuffer,
        (source, offset): (vk::Buffer, usize),
        image: vk::Image,
        desc: &ResourceDesc,
    ) {
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let region = vk::BufferImageCopy::default()
            .buffer_offset(offset as u64)
            .image_subresource(layers)
            .image_extent(vk::Extent3D { width: desc.width as u32, height: desc.height, depth: 1 });
        let (raw, layout) = (&self.device.raw, Use::COPY_DEST.2);
        // SAFETY: the image has this size and layout, and its texels were just written at `offset`.
        unsafe { raw.cmd_copy_buffer_to_image(commands, source, image, layout, &[region]) };
    }

    pub(super) fn create_and_use(&self) -> Result<Batch<'_>> {
        let data = texels(&LARGEST_FRESH_TEXTURE);
        // The mean texture is a quarter of the largest, so this leaves ample room.
        let (staging, list) =
            (self.staging(data.len() * FRESH_TEXTURES as usize / 2)?, self.list()?);
        let mut serials = 0..;
        batch(move || {
            time(FRESH_TEXTURES, || {
                let mut textures = Vec::with_capacity(FRESH_TEXTURES as usize);
                let mut offset = 0;
                for desc in serials.by_ref().take(FRESH_TEXTURES as usize).map(fresh_texture) {
                    let image = Resource::<vk::Image>::new(&self.device, &image_info(&desc), None)?;
                    staging.write(offset, &data[..texel_bytes(&desc)]);
                    textures.push((image, desc, offset));
                    offset += texel_bytes(&desc);
                }
                let all = |before, after| -> Vec<_> {
                    textures
                        .iter()
                        .map(|(image, ..)| image_barrier(image.handle, before, after))
                        .collect()
                };
                self.reset(list)?;
                self.record(list, |commands| {
                    self.barrier(commands, &[], &all(Use::NONE, Use::COPY_DEST));
                    for (image, desc, offset) in &textures {
                        self.copy_to_image(commands, (staging.buffer, *offset), image.handle, desc);
                    }
                    self.barrier(commands, &[], &all(Use::COPY_DEST, Use::SAMPLED));
                })?;
                self.run(list)
            })
        })
    }

    pub(super) fn upload(&self) -> Result<Batch<'_>> {
        let (data, images) =
            (texels(&UPLOAD_TEXTURE), self.kept_many(&UPLOAD_TEXTURE, UPLOAD_TARGETS)?);
        let ring = (0..RING).map(|_| Ok((self.staging(UPLOAD_BYTES)?, self.list()?)));
        let ring = ring.collect::<Result<Vec<_>>>()?;
        batch(move || {
            time(UPLOAD_MIB, || {
                for upload in 0..UPLOADS {
                    let ((staging, list), image) =
                        (ring[upload % RING], images[upload % UPLOAD_TARGETS]);
                    if upload >= RING {
                        self.wait(list)?;
                    }
                    staging.write(0, &data);
                    self.reset(list)?;
                    self.record(list, |commands| {
                        self.barrier(
                            commands,
                            &[],
                            &[image_barrier(image, Use::NONE, Use::COPY_DEST)],
                        );
                        self.copy_to_image(commands, (staging.buffer, 0), image, &UPLOAD_TEXTURE);
                        self.barrier(
                            commands,
                            &[],
                            &[image_barrier(image, Use::COPY_DEST, Use::SAMPLED)],
                        );
                    })?;
                    self.submit(list)?;
                }
                ring.iter().try_for_each(|&(_, list)| self.wait(list))
            })
        })
    }

    pub(super) fn upload_memcpy(&self) -> Result<Batch<'_>> {
        let (data, staging) = (texels(&UPLOAD_TEXTURE), self.staging(RING * UPLOAD_BYTES)?);
        batch(move || {
            time(UPLOAD_MIB, || {
                (0..UPLOADS).for_each(|upload| staging.write(upload % RING * UPLOAD_BYTES, &data));
                Ok(())
            })
        })
    }

    pub(super) fn upload_copy(&self) -> Result<Batch<'_>> {
        let size = UPLOAD_TARGETS * UPLOAD_BYTES;
        let (staging, list, data) = (self.staging(size)?, self.list()?, texels(&UPLOAD_TEXTURE));
        (0..UPLOAD_TARGETS).for_each(|part| staging.write(part * UPLOAD_BYTES, &data));
        let buffer = self.kept(&ResourceDesc::buffer(size as u64), None)?;
        let region = [vk::BufferCopy::default().size(size as u64)];
        self.record(list, |commands| {
            for _ in 0..UPLOADS / UPLOAD_TARGETS {
                self.barrier(
                    commands,
                    &[buffer_barrier(buffer, Use::COPY_DEST, Use::COPY_DEST)],
                    &[],
                );
                // SAFETY: `commands` is recording, and both buffers are `size` bytes long.
                unsafe {
                    self.device.raw.cmd_copy_buffer(commands, staging.buffer, buffer, &region)
                };
            }
        })?;
        batch(move || time(UPLOAD_MIB, || self.run(list)))
    }

    pub(super) fn tile_mapping(&self) -> Result<Batch<'_>> {
        use vk::ImageCreateFlags as Flags;
        let flags = Flags::SPARSE_BINDING | Flags::SPARSE_RESIDENCY | Flags::SPARSE_ALIASED;
        let image: vk::Image = self.unbound(&image_info(&TILED_TEXTURE).flags(flags))?;
        let needs = image.requirements(&self.device.raw).size(u64::from(TILES) * TILE_BYTES);
        let ((memory, start), list) =
            (self.memory(needs.alignment(TILE_BYTES), false)?, self.list()?);
        let tile = vk::SparseImageMemoryBind::default()
            .subresource(vk::ImageSubresource::default().aspect_mask(vk::ImageAspectFlags::COLOR))
            .extent(vk::Extent3D { width: TILE_SIDE, height: TILE_SIDE, depth: 1 })
            .memory(memory);
        let (mut frame, mut binds) = (0, Vec::new());
        batch(move || {
            frame += 1;
            binds.clear();
            binds.extend(tile_moves(frame).map(|to| {
                let (x, y) = ((to.x * TILE_SIDE) as i32, (to.y * TILE_SIDE) as i32);
                tile.offset(vk::Offset3D { x, y, z: 0 })
                    .memory_offset(start + u64::from(to.heap_tile) * TILE_BYTES)
            }));
            time(TILES_PER_FRAME, || {
                let images = [vk::SparseImageMemoryBindInfo::default().image(image).binds(&binds)];
                let info = vk::BindSparseInfo::default().image_binds(&images);
                // SAFETY: the queue binds sparse memory, each bind is one standard RGBA8 tile of the
                // image and of the allocation, and the last wait reset the fence.
                unsafe {
                    self.device.raw.queue_bind_sparse(self.device.queue, &[info], list.fence)
                }?;
                self.wait(list)
            })
        })
    }
}
