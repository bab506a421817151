//! The textures' way to the GPU: into one heap, over the COPY queue, and back to be checked.

use anyhow::{Result, ensure};
use douze::{
    CommandListType, CommandQueue, Device, HeapDesc, HeapFlags, HeapType, Resource, ResourceDesc,
    ResourceStates, Uploader,
};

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
    pub vertices: Resource,
    pub indices: Resource,
}

impl Assets {
    /// Uploads everything, and has `direct` wait for it.
    pub fn upload(direct: &CommandQueue, picture: Texture, report: &mut Report) -> Result<Self> {
        let device = direct.device();
        let sources =
            [picture, Texture::of_data(generated::paving()), Texture::of_data(generated::grain())];
        let textures = place_in_one_heap(device, &sources, report)?;

        let mut uploader = Uploader::new(device.create_command_queue(CommandListType::Copy));
        for (texture, source) in textures.iter().zip(&sources) {
            uploader.upload_texture(texture, RESTING, &source.bytes)?;
        }
        let mut buffer_of = |contents: &[u8]| {
            let desc = ResourceDesc::buffer(contents.len() as u64);
            let buffer = device.create_committed_resource(
                HeapType::Default,
                HeapFlags::NONE,
                &desc,
                RESTING,
            )?;
            uploader.upload_buffer(&buffer, 0, contents).map(|()| buffer)
        };
        let (vertices, indices) = scene::rounded_box();
        let vertices = buffer_of(bytemuck::cast_slice(&vertices))?;
        let indices = buffer_of(bytemuck::cast_slice(&indices))?;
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

fn place_in_one_heap(
    device: &Device,
    sources: &[Texture],
    report: &mut Report,
) -> Result<Vec<Resource>> {
    let descs = sources.iter().map(|source| smallest_alignment(device, source.desc));
    let descs = descs.collect::<Result<Vec<_>>>()?;
    let (total, places) = device.get_resource_allocation_info(0, &descs)?;
    let heap = HeapDesc::for_allocation(total, HeapType::Default)
        .with_flags(HeapFlags::ALLOW_ONLY_NON_RT_DS_TEXTURES | HeapFlags::CREATE_NOT_ZEROED);
    let heap = device.create_heap(&heap)?;

    let (count, size) = (descs.len(), bytes(total.size_in_bytes));
    let small = descs.iter().filter(|desc| desc.alignment != 0).count();
    report.row("textures", format!("{count} in a heap of {size}, {small} at 4 KiB alignment"));

    let placed = descs.iter().zip(places);
    let placed = placed
        .map(|(desc, place)| device.create_placed_resource(&heap, place.offset, desc, RESTING));
    Ok(placed.collect::<Result<_, _>>()?)
}

/// Asks for small alignment, and goes back to the default if the driver declines.
fn smallest_alignment(device: &Device, desc: ResourceDesc) -> Result<ResourceDesc> {
    let Some(alignment) = desc.small_alignment() else { return Ok(desc) };
    let small = desc.with_alignment(alignment);
    Ok(if device.allocation_info(&small)?.alignment == alignment { small } else { desc })
}
