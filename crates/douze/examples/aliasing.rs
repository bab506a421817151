//! Aliasing by hand: two render targets take turns in the same memory.
//!
//! `douze-frame` works out the same offsets and barriers for a whole frame.

use douze::*;

const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
const BLUE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

fn main() -> Result<()> {
    run(&Device::new()?)
}

pub(crate) fn run(device: &Device) -> Result<()> {
    let shapes = [(512, 256), (128, 512)]
        .map(|(width, height)| ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, width, height));
    let [wide, tall] = shapes.map(|desc| desc.with_flags(ResourceFlags::ALLOW_RENDER_TARGET));

    // The heap has room for the larger one alone.
    let sizes = [device.allocation_info(&wide)?, device.allocation_info(&tall)?]
        .map(|info| info.size_in_bytes);
    let heap = HeapDesc::new(sizes[0].max(sizes[1]), HeapType::Default);
    let heap = device.create_heap(&heap.with_flags(HeapFlags::ALLOW_ONLY_RT_DS_TEXTURES))?;

    let allocator = device.create_command_allocator(CommandListType::Direct);
    let mut list = device.create_command_list(&allocator)?;
    let mut copies = Vec::new();
    for (desc, color) in [(wide, RED), (tall, BLUE)] {
        let target =
            device.create_placed_resource(&heap, 0, &desc, ResourceStates::RENDER_TARGET)?;
        // The barrier hands the memory over. A target's first use must then be a clear, a discard
        // or a full copy, because the memory holds another texture's bytes.
        list.resource_barrier(&[ResourceBarrier::Aliasing { before: None, after: Some(&target) }]);
        list.clear_render_target_view(&device.render_target_view(&target, None)?, color, &[]);

        // What is to outlast its turn has to be copied out.
        let copy = device.create_resource(&desc, ResourceStates::COPY_DEST)?;
        list.transition(&target, ResourceStates::RENDER_TARGET, ResourceStates::COPY_SOURCE);
        list.copy_resource(&copy, &target);
        copies.push(copy);
    }
    list.close()?;
    let queue = device.create_command_queue(CommandListType::Direct);
    queue.execute_command_lists(&[&list])?;

    for (copy, color) in copies.iter().zip([[255, 0, 0, 255], [0, 0, 255, 255]]) {
        let bytes = queue.read_texture(copy, ResourceStates::COPY_DEST)?;
        assert!(bytes.chunks(4).all(|pixel| pixel == color));
    }
    let [first, second, shared] =
        [sizes[0], sizes[1], heap.get_desc().size_in_bytes].map(|size| size >> 10);
    println!("Targets of {first} KiB and {second} KiB shared a heap of {shared} KiB.");
    Ok(())
}
