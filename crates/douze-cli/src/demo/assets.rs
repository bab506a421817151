//! The textures' way to the GPU: into a pool, over the COPY queue, and back to be checked.

use anyhow::{Result, ensure};
use douze::{
    CommandListType, CommandQueue, Format, HeapType, IndexBufferView, OwnedIndexBufferView,
    OwnedVertexBufferView, Resource, ResourceDesc, ResourceStates, Uploader, VertexBufferView,
};
use douze_frame::ResourcePool;

use super::picture::Texture;
use super::{generated, scene};
use crate::report::{Report, bytes};

/// The only state that a COPY queue shares with the others. Each use promotes from it and decays
/// back, so the assets never need a barrier.
const RESTING: ResourceStates = ResourceStates::COMMON;

/// What stays the same from frame to frame.
pub struct Assets {
    /// In the order of the shaders' registers.
    pub textures: Vec<Resource>,
    pub vertices: OwnedVertexBufferView,
    pub indices: OwnedIndexBufferView,
}

impl Assets {
    /// Uploads everything, and has `direct` wait for it.
    pub fn upload(direct: &CommandQueue, picture: Texture, report: &mut Report) -> Result<Self> {
        let device = direct.device();
        let sources =
            [picture, Texture::of_data(generated::paving()), Texture::of_data(generated::grain())];
        let pool = ResourcePool::new(device, HeapType::Default);
        let mut uploader = Uploader::new(device.create_command_queue(CommandListType::Copy));
        let mut textures = Vec::new();
        for Texture { desc, bytes } in &sources {
            let texture = pool.create_resource(desc, RESTING)?;
            uploader.upload_texture(&texture, RESTING, bytes)?;
            textures.push(texture);
        }
        let mut buffer_of = |bytes: &[u8]| {
            let buffer =
                pool.create_resource(&ResourceDesc::buffer(bytes.len() as u64), RESTING)?;
            uploader.upload_buffer(&buffer, 0, bytes)?;
            anyhow::Ok(buffer)
        };
        let (vertices, indices) = scene::rounded_box();
        let (vertices, indices) = (bytemuck::cast_slice(&vertices), bytemuck::cast_slice(&indices));
        let vertices = VertexBufferView::new(&buffer_of(vertices)?, 24).into();
        let indices = IndexBufferView::new(&buffer_of(indices)?, Format::R16Uint).into();
        report.row("assets", pool.statistics());
        let uploaded = uploader.submit()?;
        direct.wait(uploader.fence(), uploaded)?;

        for (texture, Texture { desc, bytes }) in textures.iter().zip(&sources) {
            ensure!(
                direct.read_texture(texture, RESTING)? == *bytes,
                "the {}x{} texture came back from the GPU changed",
                desc.width,
                desc.height
            );
        }
        let checked = bytes(sources.iter().map(|source| source.bytes.len() as u64).sum());
        report.row("checked", format!("all {checked} sent on the COPY queue came back unchanged"));
        Ok(Self { textures, vertices, indices })
    }
}
