//! Every format that the device has, in every dimension, through every kind of copy.

use anyhow::{Context, ensure};
use douze::{
    CommandListType, CommandQueue, CopyLocation, Format, FormatKind, FormatSupport1 as Support,
    Position, ResourceBarrier, ResourceDesc, ResourceFlags, ResourceStates as States,
};
use douze_tests::model::{BoxCopy, Grid, Rows, copy_rows};
use douze_tests::{Gpu, Result, pattern, scenarios};

scenarios![every_format_is_copied_exactly, other_video_has_footprints_but_cannot_be_created];

fn every_format_is_copied_exactly(gpu: &Gpu) -> Result<()> {
    let types = [CommandListType::Direct, CommandListType::Compute, CommandListType::Copy];
    let queues = types.map(|list_type| gpu.device.create_command_queue(list_type));
    let mut swept = 0;
    for &format in Format::ALL.iter().filter(|format| !format.is_feedback()) {
        let descs = descriptions(gpu, format);
        swept += usize::from(!descs.is_empty());
        // Each profile starts at another queue, so that every description meets all three.
        let queues = queues.iter().cycle().skip(format as usize + gpu.profile as usize);
        for (desc, queue) in descs.iter().zip(queues) {
            round_trip(gpu, queue, desc).with_context(|| format!("{desc:?} on {queue:?}"))?;
        }
    }
    ensure!(swept >= 90, "only {swept} formats can be created");
    Ok(())
}

/// Odd sizes, so that rows have padding and compressed mips overhang their blocks.
fn descriptions(gpu: &Gpu, format: Format) -> Vec<ResourceDesc> {
    let (width, height) = match format.kind() {
        FormatKind::BlockCompressed => (20, 12),
        FormatKind::Packed | FormatKind::VideoPlanar => (14, 6),
        _ => (7, 5),
    };
    let slices = if format.is_planar_video() { 1 } else { 2 };
    let flat = ResourceDesc::texture_2d(format, width, height).with_array_size(slices);
    let support = gpu.device.profile().formats[format].support1;
    let candidates = [
        (Support::TEXTURE1D, ResourceDesc::texture_1d(format, width).with_array_size(2)),
        (Support::TEXTURE2D, flat),
        (Support::TEXTURE3D, ResourceDesc::texture_3d(format, width, height, 3)),
        (
            Support::TEXTURE2D | Support::DEPTH_STENCIL,
            flat.with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL),
        ),
    ];
    let mips = if support.contains(Support::MIP) { 0 } else { 1 };
    let supported = candidates.into_iter().filter(|(needed, _)| support.contains(*needed));
    supported.map(|(_, desc)| desc.with_mips(mips)).collect()
}

/// Footprints to one texture, all of that to a second, boxes of the first into other subresources
/// of the second, and the second to footprints.
fn round_trip(gpu: &Gpu, queue: &CommandQueue, desc: &ResourceDesc) -> Result<()> {
    let (first, second) =
        (gpu.committed(desc, States::COMMON)?, gpu.committed(desc, States::COMMON)?);
    let given = Grid::all_random(first.desc(), desc.format as u64);
    let footprints = first.desc().copyable_footprints(0, given.len() as u32, 0)?;
    let placed = || footprints.entries.iter().map(|entry| entry.placed).zip(0..);
    let lay_out = |grids: &[Grid], mut bytes: Vec<u8>| {
        for (grid, (placed, _)) in grids.iter().zip(placed()) {
            copy_rows((&mut bytes, Rows::of(&placed)), (&grid.bytes, grid.rows()), grid.blocks);
        }
        bytes
    };
    let padding = pattern(0, footprints.total_bytes as usize);
    let upload = gpu.upload(&lay_out(&given, padding.clone()))?;
    let readback = gpu.readback(footprints.total_bytes)?;
    readback.write(0, &padding)?;

    let (mut expected, mut random) = (given.clone(), fastrand::Rng::with_seed(desc.format as u64));
    let at = CopyLocation::subresource;
    gpu.submit_on(queue, |list| {
        list.transition(&first, States::COMMON, States::COPY_DEST);
        for (placed, index) in placed() {
            list.copy_texture_region(
                at(&first, index),
                Position::ORIGIN,
                CopyLocation::footprint(&upload, placed),
                None,
            );
        }
        list.transition(&first, States::COPY_DEST, States::COPY_SOURCE);
        list.transition(&second, States::COMMON, States::COPY_DEST);
        list.copy_resource(&second, &first);
        for _ in 0..if desc.is_target() { 0 } else { 4 } {
            let (to, from) = (random.usize(..given.len()), random.usize(..given.len()));
            let (destination, source) = (&mut expected[to], &given[from]);
            if desc.format.is_block_compressed() && desc.depth() > 1 {
                // The validation layer works out wrong addresses for boxes of compressed volumes,
                // and would see hazards between different mips, or even different images.
                list.resource_barrier(&[ResourceBarrier::Aliasing { before: None, after: None }]);
            }
            if destination.format == source.format {
                let copy = BoxCopy::random(&mut random, destination.blocks, source.blocks);
                let (position, area) =
                    (destination.position(copy.to), source.texel_box(copy.from, copy.size));
                list.copy_texture_region(
                    at(&second, to as u32),
                    position,
                    at(&first, from as u32),
                    Some(area),
                );
                copy.apply(destination, source);
            }
        }
        list.transition(&second, States::COPY_DEST, States::COPY_SOURCE);
        for (placed, index) in placed() {
            list.copy_texture_region(
                CopyLocation::footprint(&readback, placed),
                Position::ORIGIN,
                at(&second, index),
                None,
            );
        }
    })?;
    queue.wait_idle()?;

    let (read, expected) = (readback.read_to_vec()?, lay_out(&expected, padding));
    let wrong = read.iter().zip(&expected).position(|(read, expected)| read != expected);
    ensure!(
        wrong.is_none() || douze_tests::no_op_kernel().is_some(),
        "byte {wrong:?} of the footprints is wrong"
    );
    Ok(())
}

fn other_video_has_footprints_but_cannot_be_created(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(Format::P208, 64, 64);
    assert_eq!(gpu.device.get_copyable_footprints(&desc, 0, 2, 0)?.entries[1].rows, 64);
    assert_eq!(
        gpu.committed(&desc, States::COMMON).err().and_then(|error| error.rule()),
        Some("DESC-17")
    );
    Ok(())
}
