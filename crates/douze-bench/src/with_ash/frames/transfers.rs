//! The cases that copy.

use anyhow::{Result, ensure};
use ash::vk;

use super::bindings::{Buffer, Descriptor, RootArguments};
use super::{FIRST_STREAMED_VIEW, Scene, mesh_offset};
use crate::frames::{
    BLOCK_BYTES, LARGEST_STREAMED, MESH_BYTES, MESHES, STREAMED_TEXTURES, StreamedTexture,
    UPDATES_PER_FRAME,
};
use crate::timing::FrameTime;
use crate::with_ash::commands::Use;
use crate::with_ash::resources::{Heap, Object, image_info};

const SCATTER: &[u8] = include_bytes!("../../../shaders/frames_ash/scatter.spv");
const UPDATES_PER_GROUP: u32 = 4;

/// An image and its view, which are destroyed on drop.
struct Texture<'a> {
    raw: &'a ash::Device,
    image: vk::Image,
    view: vk::ImageView,
}

impl Drop for Texture<'_> {
    fn drop(&mut self) {
        // SAFETY: the view is null or this texture's own, and the frame that used it has finished.
        unsafe { self.raw.destroy_image_view(self.view, None) };
        self.image.destroy(self.raw);
    }
}

impl Scene<'_> {
    /// All of a frame's updates are one dispatch, so only the last to each block is kept.
    pub(super) fn buffer_updates(&self) -> Result<FrameTime> {
        let pipeline = self.compute_pipeline(SCATTER)?;
        let table = Buffer::mapped(self.gpu, size_of::<[[u64; 2]; UPDATES_PER_FRAME]>() as u64)?;
        let mut copies = Vec::<[u64; 2]>::new();
        // Where in `copies` each block's was last put. One from an earlier frame will not match.
        let mut places = vec![[0_u16; (MESH_BYTES / BLOCK_BYTES) as usize]; MESHES];
        self.time(1, |commands, choices| {
            copies.clear();
            for update in choices.updates() {
                let source = self.upload.address + update.source;
                let destination = self.shared.address + mesh_offset(update.mesh) + update.offset;
                let place = &mut places[update.mesh][(update.offset / BLOCK_BYTES) as usize];
                match copies.get_mut(usize::from(*place)) {
                    Some([earlier, to]) if *to == destination => *earlier = source,
                    _ => {
                        *place = copies.len() as u16;
                        copies.push([source, destination]);
                    }
                }
            }
            table.write(0, &copies);
            let count = copies.len() as u32;
            let root = RootArguments {
                addresses: [table.address, 0],
                tables: [0; 2],
                constants: [count, 0],
            };
            self.set_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            self.bindings.push(commands, &root);
            // SAFETY: the shader uses no descriptor, and every block lies inside its buffer.
            unsafe { self.raw.cmd_dispatch(commands, count.div_ceil(UPDATES_PER_GROUP), 1, 1) };
            self.memory_barrier(commands, Use::STORAGE, Use::ANY);
            Ok(UPDATES_PER_FRAME)
        })
    }

    fn streamed_texture(&self, new: &StreamedTexture, memory: &Heap) -> Result<Texture<'_>> {
        let (raw, info) = (self.raw, image_info(&new.desc));
        let image = vk::Image::create(raw, &info)?;
        let mut texture = Texture { raw, image, view: vk::ImageView::null() };
        ensure!(image.requirements(raw).size <= memory.slot_size, "a texture outgrew its slot");
        image.bind(raw, memory.slot(new.place))?;
        texture.view = self.gpu.create_view(image, info.format)?;
        let index = FIRST_STREAMED_VIEW + new.place as u32;
        self.bindings.write_view(index, texture.view);
        self.bindings.write(new.view, &[Descriptor::texture(index)]);
        Ok(texture)
    }

    /// Each texture takes one copy, and all of them share a barrier before and one after.
    pub(super) fn texture_streaming(&self) -> Result<FrameTime> {
        let memory = self.gpu.heap::<vk::Image>(&[LARGEST_STREAMED], STREAMED_TEXTURES)?;
        let mut live: Vec<_> = (0..STREAMED_TEXTURES).map(|_| None).collect();
        let mut regions = Vec::new();
        self.time(1, |commands, choices| {
            let textures: Vec<_> = choices.streamed_textures().collect();
            let images = textures.iter().map(|new| {
                live[new.place] = None;
                Ok(live[new.place].insert(self.streamed_texture(new, &memory)?).image)
            });
            let images = images.collect::<Result<Vec<_>>>()?;
            self.transition(commands, &images, Use::NONE, Use::COPY_DEST);
            for (new, &image) in textures.iter().zip(&images) {
                regions.clear();
                regions.extend(new.mips().map(|mip| {
                    let level = vk::ImageSubresourceLayers::default()
                        .aspect_mask(vk::ImageAspectFlags::COLOR)
                        .mip_level(mip.level)
                        .layer_count(1);
                    // A block of 16 bytes is four texels wide.
                    vk::BufferImageCopy::default()
                        .buffer_offset(mip.offset)
                        .buffer_row_length(mip.row_pitch / 4)
                        .image_subresource(level)
                        .image_extent(vk::Extent3D {
                            width: mip.width,
                            height: mip.height,
                            depth: 1,
                        })
                }));
                let (source, layout) = (self.upload.raw, Use::COPY_DEST.2);
                // SAFETY: the image is in that layout, and each region is a whole mip in the ring.
                unsafe {
                    self.raw.cmd_copy_buffer_to_image(commands, source, image, layout, &regions)
                };
            }
            self.transition(commands, &images, Use::COPY_DEST, Use::SAMPLED);
            Ok(textures.len())
        })
    }
}
