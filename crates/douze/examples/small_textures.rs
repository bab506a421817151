//! Small placed textures: at 4 KiB alignment, many fit in the 64 KiB that one would take.

use douze::*;

const COUNT: usize = 100;
const SIDE: u32 = 32;
const TEXTURE_BYTES: usize = (4 * SIDE * SIDE) as usize;

fn main() -> Result<()> {
    run(&Device::new()?)
}

pub(crate) fn run(device: &Device) -> Result<()> {
    let plain = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, SIDE, SIDE);
    // D3D12 lets a driver decline small alignment. The answer is the alignment that comes back.
    let small = plain.with_alignment(SMALL_ALIGNMENT);
    let is_granted = device.allocation_info(&small)?.alignment == SMALL_ALIGNMENT;
    let desc = if is_granted { small } else { plain };

    // One call packs them all, and gives the heap's size and each offset.
    let (total, places) = device.get_resource_allocation_info(0, &[desc; COUNT])?;
    let heap = HeapDesc::for_allocation(total, HeapType::Default);
    let heap = device.create_heap(&heap.with_flags(HeapFlags::ALLOW_ONLY_NON_RT_DS_TEXTURES))?;

    let queue = device.create_command_queue(CommandListType::Copy);
    let (mut uploader, mut textures) = (Uploader::new(&queue), Vec::new());
    for (place, shade) in places.iter().zip(1..) {
        let texture =
            device.create_placed_resource(&heap, place.offset, &desc, ResourceStates::COMMON)?;
        uploader.upload_texture(&texture, ResourceStates::COMMON, &[shade; TEXTURE_BYTES])?;
        textures.push(texture);
    }
    uploader.submit()?;

    for (texture, shade) in textures.iter().zip(1..) {
        assert!(queue.read_texture(texture, ResourceStates::COMMON)? == [shade; TEXTURE_BYTES]);
    }
    let (by_default, _) = device.get_resource_allocation_info(0, &[plain; COUNT])?;
    assert_eq!(total.size_in_bytes < by_default.size_in_bytes, is_granted);
    println!(
        "{COUNT} textures take {} KiB, against {} KiB at the default alignment.",
        total.size_in_bytes >> 10,
        by_default.size_in_bytes >> 10
    );
    Ok(())
}
