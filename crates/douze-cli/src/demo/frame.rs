//! The demo's work on the GPU.

use anyhow::Result;
use douze::{
    CommandList, CommandListType, CommandQueue, CopyLocation, Device, EmittedBarrier, Extent,
    HeapDesc, HeapFlags, HeapType, Position, Resource, ResourceDesc, ResourceStates, TexelBox,
    Uploader,
};

use super::picture::Picture;
use super::sheet::Sheet;
use super::surface::{Area, Surface};
use crate::report::{Report, bytes, mask};

/// The sheet is composed in squares this large, so that it can be larger than any texture.
const PAGE: u32 = 4096;

/// Uploads the picture's tiles on the COPY queue, composes the sheet from them on the DIRECT
/// queue, and reads it back.
pub fn compose(
    device: &Device,
    picture: &Picture,
    sheet: &Sheet,
    report: &mut Report,
) -> Result<Surface> {
    let textures = place_in_one_heap(device, sheet, report)?;
    let mut uploader = Uploader::new(device.create_command_queue(CommandListType::Copy));
    upload(&mut uploader, picture, sheet, &textures)?;

    let direct = device.create_command_queue(CommandListType::Direct);
    let uploaded = uploader.submit()?;
    direct.wait(uploader.fence(), uploaded)?;

    report.section("Barriers on the DIRECT queue");
    let emitted = run(&direct, |list| {
        for texture in &textures {
            list.transition(texture, ResourceStates::COMMON, ResourceStates::COPY_SOURCE);
        }
    })?;
    print_barriers(report, "every texture: COMMON -> COPY_SOURCE", &emitted);

    let format = picture.format();
    let whole = sheet.area.in_whole_blocks(format);
    let mut composed = Surface::zeroed(format, whole.width, whole.height);
    for (index, page) in whole.tiles(PAGE).enumerate() {
        let desc = ResourceDesc::texture_2d(format, page.width, page.height);
        let canvas = device.create_committed_resource(
            HeapType::Default,
            HeapFlags::NONE,
            &desc,
            ResourceStates::COPY_DEST,
        )?;
        let emitted = run(&direct, |list| {
            copy_pieces(list, &canvas, page, sheet, &textures);
            list.transition(&canvas, ResourceStates::COPY_DEST, ResourceStates::COPY_SOURCE);
        })?;
        if index == 0 {
            print_barriers(report, "the canvas: COPY_DEST -> COPY_SOURCE", &emitted);
        }
        let texels = direct.read_texture(&canvas, ResourceStates::COPY_SOURCE)?;
        let rows = (page.height / format.block_height()) as usize;
        composed.write_rows(page, texels.chunks(texels.len() / rows));
    }
    Ok(composed)
}

fn place_in_one_heap(device: &Device, sheet: &Sheet, report: &mut Report) -> Result<Vec<Resource>> {
    let descs = sheet.tiles.iter().map(|tile| smallest_alignment(device, tile.desc));
    let descs = descs.collect::<Result<Vec<_>>>()?;
    let (total, places) = device.get_resource_allocation_info(0, &descs)?;
    let heap = HeapDesc::for_allocation(total, HeapType::Default)
        .with_flags(HeapFlags::ALLOW_ONLY_NON_RT_DS_TEXTURES | HeapFlags::CREATE_NOT_ZEROED);
    let heap = device.create_heap(&heap)?;

    let small = descs.iter().filter(|desc| desc.alignment != 0).count();
    report.row("heap", bytes(total.size_in_bytes));
    report.row("textures", format!("{}, and {small} of them at 4 KiB alignment", descs.len()));

    // COMMON is the only state that a COPY queue shares with the others.
    let placed = descs.iter().zip(places).map(|(desc, place)| {
        device.create_placed_resource(&heap, place.offset, desc, ResourceStates::COMMON)
    });
    Ok(placed.collect::<Result<_, _>>()?)
}

/// Asks for small alignment, and goes back to the default if the driver declines.
fn smallest_alignment(device: &Device, desc: ResourceDesc) -> Result<ResourceDesc> {
    let Some(alignment) = desc.small_alignment() else { return Ok(desc) };
    let small = desc.with_alignment(alignment);
    Ok(if device.allocation_info(&small)?.alignment == alignment { small } else { desc })
}

fn upload(
    uploader: &mut Uploader,
    picture: &Picture,
    sheet: &Sheet,
    textures: &[Resource],
) -> Result<()> {
    for (tile, texture) in sheet.tiles.iter().zip(textures) {
        for (piece, mip) in tile.pieces.iter().zip(0..) {
            // A texture is rounded up to whole blocks, so its mip can be larger than the piece.
            let Extent { width, height, .. } = texture.desc().mip_extent(mip);
            let mut padded = Surface::zeroed(picture.format(), width, height);
            let rows = picture.mips[piece.level].rows(piece.source);
            padded.write_rows(piece.source.within(piece.source), rows);
            uploader.upload_subresource(texture, mip, ResourceStates::COMMON, &padded.bytes)?;
        }
    }
    Ok(())
}

/// Copies the part of each piece that falls on `page` of the sheet.
fn copy_pieces(
    list: &mut CommandList,
    canvas: &Resource,
    page: Area,
    sheet: &Sheet,
    textures: &[Resource],
) {
    for (tile, texture) in sheet.tiles.iter().zip(textures) {
        for (piece, mip) in tile.pieces.iter().zip(0..) {
            let Some(shared) = piece.destination.intersection(page) else { continue };
            let (to, from) = (shared.within(page), shared.within(piece.destination));
            list.copy_texture_region(
                CopyLocation::subresource(canvas, 0),
                Position::new(to.x, to.y, 0),
                CopyLocation::subresource(texture, mip),
                Some(TexelBox::new(
                    from.x..from.x + from.width,
                    from.y..from.y + from.height,
                    0..1,
                )),
            );
        }
    }
}

/// Records and queues one list, and gives the Vulkan barriers that it became.
fn run(
    queue: &CommandQueue,
    commands: impl FnOnce(&mut CommandList),
) -> Result<Vec<EmittedBarrier>> {
    let allocator = queue.device().create_command_allocator(queue.list_type());
    let mut list = queue.device().create_command_list(&allocator)?;
    list.trace_barriers();
    commands(&mut list);
    list.close()?;
    queue.execute_command_lists(&[&list])?;
    Ok(list.emitted_barriers().to_vec())
}

fn print_barriers(report: &mut Report, asked: &str, emitted: &[EmittedBarrier]) {
    report.row("D3D12", asked);
    for EmittedBarrier { dependency, layout_changes } in emitted {
        let [source, destination] = [dependency.source, dependency.destination]
            .map(|scope| format!("{} ({})", mask(scope.stages), mask(scope.access)));
        report.row(
            "Vulkan",
            format!("{source} -> {destination}, layout changes: {}", layout_changes.len()),
        );
    }
}
