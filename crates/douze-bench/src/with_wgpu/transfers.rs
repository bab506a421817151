//! The barrier, copy, submission and upload cases.

use std::collections::VecDeque;
use std::iter;

use anyhow::Result;
use douze::{ResourceDimension, ResourceFlags};
use wgpu::{BufferUses, TextureUses};

use super::{Gpu, buffer_descriptor, texture_descriptor};
use crate::Implementation;
use crate::timing::{Batch, batch, time, time_steps};
use crate::workload::{
    Barriers, COMMANDS_PER_LIST, FRESH_TEXTURES, LARGEST_FRESH_TEXTURE, PIPELINED_LISTS,
    ROUND_TRIPS_PER_BATCH, UPLOAD_MIB, UPLOAD_TARGETS, UPLOAD_TEXTURE, UPLOADS, fresh_texture,
    texel_bytes, texels,
};

/// Uploads in flight at once, which bounds the staging memory that wgpu allocates.
const UPLOADS_IN_FLIGHT: usize = 4;

impl Gpu {
    pub(super) fn barriers(&self, workload: Barriers) -> Result<Batch<'_>> {
        if workload.desc.dimension == ResourceDimension::Buffer {
            let create = |_| self.device.create_buffer(&buffer_descriptor(&workload.desc));
            let buffers: Vec<_> = (0..Barriers::RESOURCES).map(create).collect();
            let states = [BufferUses::STORAGE_READ_WRITE, BufferUses::STORAGE_READ_ONLY];
            let cycle = Barriers::cycle(&buffers, states, |buffer, _, to| (buffer.clone(), to));
            return self.record_lists(move |encoder| {
                for (call, slot) in workload.calls(&cycle) {
                    let buffers = call
                        .iter()
                        .map(|(buffer, state)| wgpu::BufferTransition { buffer, state: *state });
                    encoder.transition_resources(buffers, iter::empty());
                    self.tiny_copy(encoder, slot);
                }
            });
        }
        let textures = self.textures(&workload.desc, Barriers::RESOURCES);
        let write = match workload.desc.flags {
            ResourceFlags::ALLOW_RENDER_TARGET => TextureUses::COLOR_TARGET,
            _ => TextureUses::COPY_DST,
        };
        let states = [write, TextureUses::RESOURCE];
        let cycle = Barriers::cycle(&textures, states, |texture, _, to| (texture.clone(), to));
        self.record_lists(move |encoder| {
            for (call, slot) in workload.calls(&cycle) {
                let textures = call.iter().map(|(texture, state)| wgpu::TextureTransition {
                    texture,
                    selector: None,
                    state: *state,
                });
                encoder.transition_resources(iter::empty(), textures);
                self.tiny_copy(encoder, slot);
            }
        })
    }

    pub(super) fn copy_record(&self) -> Result<Batch<'_>> {
        self.record_lists(|encoder| {
            (0..COMMANDS_PER_LIST).for_each(|slot| self.tiny_copy(encoder, slot))
        })
    }

    pub(super) fn submit_roundtrip(&self) -> Result<Batch<'_>> {
        batch(|| time_steps(ROUND_TRIPS_PER_BATCH, |_| self.round_trip()))
    }

    pub(super) fn submit_pipelined(&self) -> Result<Batch<'_>> {
        batch(|| {
            time(PIPELINED_LISTS, || {
                for slot in 0..PIPELINED_LISTS {
                    self.queue.submit([self.record(|encoder| self.tiny_copy(encoder, slot))]);
                }
                self.wait(None)
            })
        })
    }

    fn write(&self, texture: &wgpu::Texture, data: &[u8]) {
        let bytes_per_row = Some(4 * texture.width());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        self.queue.write_texture(texture.as_image_copy(), data, layout, texture.size());
    }

    pub(super) fn create_and_use(&self) -> Result<Batch<'_>> {
        let (data, mut serials) = (texels(&LARGEST_FRESH_TEXTURE), 0..);
        batch(move || {
            time(FRESH_TEXTURES, || {
                let create = |serial| {
                    let desc = fresh_texture(serial);
                    let texture = self.device.create_texture(&texture_descriptor(&desc));
                    self.write(&texture, &data[..texel_bytes(&desc)]);
                    texture
                };
                let _alive: Vec<_> =
                    serials.by_ref().take(FRESH_TEXTURES as usize).map(create).collect();
                self.queue.submit([]);
                self.wait(None)
            })
        })
    }

    pub(super) fn upload(&self) -> Result<Batch<'_>> {
        let (data, textures) =
            (texels(&UPLOAD_TEXTURE), self.textures(&UPLOAD_TEXTURE, UPLOAD_TARGETS));
        batch(move || {
            time(UPLOAD_MIB, || {
                let mut in_flight = VecDeque::new();
                for texture in textures.iter().cycle().take(UPLOADS) {
                    if in_flight.len() == UPLOADS_IN_FLIGHT {
                        self.wait(in_flight.pop_front())?;
                    }
                    self.write(texture, &data);
                    in_flight.extend(self.queue.submit([]));
                }
                self.wait(None)
            })
        })
    }
}
