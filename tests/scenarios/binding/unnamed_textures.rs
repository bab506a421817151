//! Placed textures that a shader writes before any command has named them.
//!
//! A Vulkan image may lose its texels when it leaves its first layout, so that must have happened
//! before the write, and not at the barrier that follows it.

use douze::{ResourceStates as States, *};
use douze_tests::probe::{Access, Kind, Probe};
use douze_tests::{Gpu, Result, scenarios, words_of};

scenarios![
    a_write_survives_in_a_fresh_heap,
    a_write_survives_after_an_aliasing_barrier_that_names_the_texture,
    a_write_survives_after_an_aliasing_barrier_that_names_nothing,
];

const TEXELS: [u32; 4] = [11, 12, 13, 14];

/// How the texture comes by its memory.
#[derive(Clone, Copy, PartialEq)]
enum Handover {
    FreshHeap,
    NamedBarrier,
    BlindBarrier,
}

fn write_and_copy(gpu: &Gpu, probe: &Probe, handover: Handover, is_one_list: bool) -> Result<()> {
    let (heap, views) = (gpu.heap(1 << 20, HeapCategory::OtherTextures)?, gpu.views(2)?);
    let desc = ResourceDesc::texture_2d(Format::R32Uint, 4, 1);
    let writable = desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    let texture =
        gpu.device.create_placed_resource(&heap, 0, &writable, States::UNORDERED_ACCESS)?;
    gpu.device.create_unordered_access_view(&texture, None, None, views.cpu(0))?;

    // Another texture uses the memory after this one and its view were made.
    let other = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 8, 8);
    let mut earlier = None;
    if handover != Handover::FreshHeap {
        let other = gpu.device.create_placed_resource(&heap, 0, &other, States::COMMON)?;
        gpu.queue.upload_texture(earlier.insert(other), States::COMMON, &[5; 256])?;
    }

    let (copy, findings) = (gpu.committed(&desc, States::COPY_DEST)?, gpu.findings(4)?);
    let write = |list: &mut CommandList| {
        let (before, after) = match handover {
            Handover::NamedBarrier => (earlier.as_ref(), Some(&texture)),
            _ => (None, None),
        };
        if handover != Handover::FreshHeap {
            list.resource_barrier(&[ResourceBarrier::Aliasing { before, after }]);
        }
        let writes = [0, 1, 2, 3].map(|x| Access::at(0).element(x).write(TEXELS[x as usize]));
        probe.record(list, &views, &findings, &writes);
    };
    let read = |list: &mut CommandList| {
        list.transition(&texture, States::UNORDERED_ACCESS, States::COPY_SOURCE);
        list.copy_resource(&copy, &texture);
    };
    if is_one_list {
        gpu.submit(|list| {
            write(list);
            read(list);
        })?;
    } else {
        gpu.run(write)?;
        gpu.submit(read)?;
    }
    let texels = words_of(&gpu.queue.read_texture(&copy, States::COPY_DEST)?);
    assert_eq!(texels, TEXELS, "{probe}, in one list: {is_one_list}");
    Ok(())
}

fn every_way(gpu: &Gpu, handover: Handover) -> Result<()> {
    for probe in Probe::all(gpu, &[Kind::Rw2d])? {
        write_and_copy(gpu, &probe, handover, true)?;
        write_and_copy(gpu, &probe, handover, false)?;
    }
    Ok(())
}

fn a_write_survives_in_a_fresh_heap(gpu: &Gpu) -> Result<()> {
    every_way(gpu, Handover::FreshHeap)
}

fn a_write_survives_after_an_aliasing_barrier_that_names_the_texture(gpu: &Gpu) -> Result<()> {
    every_way(gpu, Handover::NamedBarrier)
}

fn a_write_survives_after_an_aliasing_barrier_that_names_nothing(gpu: &Gpu) -> Result<()> {
    every_way(gpu, Handover::BlindBarrier)
}
