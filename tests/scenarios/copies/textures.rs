//! Copies of colour textures: blocks, order, queues and wrong arguments.

use douze::Format::*;
use douze::{
    CommandList, CommandListType, CopyError, CopyLocation, Error, Format, PlacedFootprint,
    Position, Resource, ResourceDesc, ResourceFlags, ResourceStates as States,
    SubresourceFootprint, TexelBox, UsageError,
};
use douze_tests::model::{BoxCopy, Grid};
use douze_tests::{Gpu, Result, assert_error, pattern, require, scenarios};

scenarios![
    compressed_mips_smaller_than_a_block_receive_theirs,
    blocks_travel_to_integer_texels_and_back,
    the_later_of_two_overlapping_copies_wins,
    disjoint_copies_fill_an_atlas_without_barriers,
    a_copy_queue_updates_an_odd_rectangle,
    a_texture_filled_on_the_copy_queue_is_read_with_no_barrier,
    what_a_compute_queue_writes_two_queues_read_at_once,
    one_slice_of_a_texture_is_copied_to_another,
    footprints_are_copied_between_buffers,
    a_box_of_a_large_buffer_needs_no_scratch_memory,
    footprints_need_only_texel_alignment_where_the_device_says_so,
    a_wrong_copy_is_diagnosed,
];

const COMMON: States = States::COMMON;

/// A texture in COMMON, and its random contents.
pub fn filled(gpu: &Gpu, desc: &ResourceDesc, seed: u64) -> Result<(Resource, Vec<Grid>)> {
    let texture = gpu.committed(desc, COMMON)?;
    let grids = Grid::all_random(texture.desc(), seed);
    gpu.queue.upload_texture(&texture, COMMON, &Grid::packed(&grids))?;
    Ok((texture, grids))
}

/// Runs copies on a COPY queue, which needs no barrier and leaves everything in COMMON.
pub fn on_copy_queue(gpu: &Gpu, copies: impl FnOnce(&mut CommandList)) -> Result<()> {
    let queue = gpu.device.create_command_queue(CommandListType::Copy);
    gpu.submit_on(&queue, copies)?;
    Ok(queue.wait_idle()?)
}

pub fn at(texture: &Resource, subresource: u32) -> CopyLocation<'_> {
    CopyLocation::subresource(texture, subresource)
}

fn rows_in(
    buffer: &Resource,
    offset: u64,
    format: Format,
    [width, height]: [u32; 2],
    row_pitch: u32,
) -> CopyLocation<'_> {
    let footprint = SubresourceFootprint { format, width, height, depth: 1, row_pitch };
    CopyLocation::footprint(buffer, PlacedFootprint { offset, footprint })
}

fn compressed_mips_smaller_than_a_block_receive_theirs(gpu: &Gpu) -> Result<()> {
    let texture = gpu.committed(&ResourceDesc::texture_2d(Bc7Unorm, 4, 4).with_mips(0), COMMON)?;
    let footprints = texture.desc().copyable_footprints(0, 3, 0)?;
    let data = pattern(21, footprints.total_bytes as usize);
    let upload = gpu.upload(&data)?;
    on_copy_queue(gpu, |list| {
        for (entry, mip) in footprints.entries.iter().zip(0..) {
            assert_eq!(entry.placed.footprint.width, 4);
            list.copy_texture_region(
                at(&texture, mip),
                Position::ORIGIN,
                CopyLocation::footprint(&upload, entry.placed),
                None,
            );
        }
    })?;
    let blocks = [0, 512, 1024].map(|offset| &data[offset..][..16]);
    assert_eq!(gpu.queue.read_texture(&texture, COMMON)?, blocks.concat());
    Ok(())
}

fn blocks_travel_to_integer_texels_and_back(gpu: &Gpu) -> Result<()> {
    let pairs =
        [(Bc1Unorm, R16G16B16A16Uint), (Bc5Snorm, R32G32B32A32Sint), (R9G9B9E5SharedExp, R32Uint)];
    for (packed, integers) in pairs {
        let size = 4 * packed.block_width();
        let (source, grids) =
            filled(gpu, &ResourceDesc::texture_2d(packed, size, size).with_mips(0), 1)?;
        let between =
            gpu.committed(&ResourceDesc::texture_2d(integers, 4, 4).with_array_size(5), COMMON)?;
        let destination = gpu.committed(&source.get_desc(), COMMON)?;
        on_copy_queue(gpu, |list| {
            for mip in 0..grids.len() as u32 {
                list.copy_texture_region(
                    at(&between, mip),
                    Position::ORIGIN,
                    at(&source, mip),
                    None,
                );
            }
            list.transition(&between, States::COPY_DEST, States::COPY_SOURCE);
            for (grid, mip) in grids.iter().zip(0..) {
                let area = TexelBox::new(0..grid.blocks[0], 0..grid.blocks[1], 0..1);
                list.copy_texture_region(
                    at(&destination, mip),
                    Position::ORIGIN,
                    at(&between, mip),
                    Some(area),
                );
            }
        })?;
        assert_eq!(gpu.queue.read_subresource(&between, 0, COMMON)?, grids[0].bytes);
        assert_eq!(gpu.queue.read_texture(&destination, COMMON)?, Grid::packed(&grids));
    }
    Ok(())
}

fn the_later_of_two_overlapping_copies_wins(gpu: &Gpu) -> Result<()> {
    let (texture, upload) =
        (gpu.committed(&ResourceDesc::texture_2d(R8Uint, 6, 1), COMMON)?, gpu.upload(b"abcd")?);
    let (readback, source) = (gpu.readback(6)?, rows_in(&upload, 0, R8Uint, [4, 1], 256));
    gpu.run(|list| {
        for x in [0, 2, 1] {
            list.copy_texture_region(at(&texture, 0), Position::new(x, 0, 0), source, None);
        }
        list.transition(&texture, States::COPY_DEST, States::COPY_SOURCE);
        list.copy_texture_region(
            rows_in(&readback, 0, R8Uint, [6, 1], 256),
            Position::ORIGIN,
            at(&texture, 0),
            None,
        );
        list.copy_buffer_region(&readback, 0, &upload, 3, 1);
    })?;
    assert_eq!(readback.read_to_vec()?, b"dabcdd");
    Ok(())
}

fn disjoint_copies_fill_an_atlas_without_barriers(gpu: &Gpu) -> Result<()> {
    let (cell, cells) = filled(gpu, &ResourceDesc::texture_2d(R32Uint, 3, 3), 24)?;
    let atlas = gpu.committed(&ResourceDesc::texture_2d(R32Uint, 48, 48), States::COPY_DEST)?;
    let mut expected = Grid::all(atlas.desc()).remove(0);
    let list = gpu.record(CommandListType::Direct, |list| {
        for to in (0..256).map(|index| [index % 16 * 3, index / 16 * 3, 0]) {
            list.copy_texture_region(at(&atlas, 0), expected.position(to), at(&cell, 0), None);
            BoxCopy { to, ..BoxCopy::whole([3, 3, 1]) }.apply(&mut expected, &cells[0]);
        }
    })?;
    assert_eq!(list.emitted_barriers().len(), 1, "only the one that ends the list");
    gpu.queue.execute_command_lists(&[&list])?;
    assert_eq!(gpu.queue.read_texture(&atlas, States::COPY_DEST)?, expected.bytes);
    Ok(())
}

fn a_copy_queue_updates_an_odd_rectangle(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(R8Unorm, 37, 29);
    let (texture, mut expected) = filled(gpu, &desc, 25)?;
    let patch = Grid::all_random(
        &ResourceDesc::texture_2d(R8Unorm, 256, 9).check(gpu.device.profile())?,
        26,
    );
    let upload = gpu.upload(&patch[0].bytes)?;
    // The box starts at an odd byte, which a transfer-only family cannot read from.
    let copy = BoxCopy { from: [3, 1, 0], to: [5, 11, 0], size: [13, 7, 1] };
    on_copy_queue(gpu, |list| {
        let (source, area) =
            (rows_in(&upload, 0, R8Unorm, [256, 9], 256), patch[0].texel_box(copy.from, copy.size));
        list.copy_texture_region(at(&texture, 0), Position::new(5, 11, 0), source, Some(area));
    })?;
    copy.apply(&mut expected[0], &patch[0]);
    assert_eq!(gpu.queue.read_texture(&texture, COMMON)?, expected[0].bytes);
    Ok(())
}

fn a_texture_filled_on_the_copy_queue_is_read_with_no_barrier(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(R8G8B8A8Unorm, 64, 64)
        .with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let (texture, data, readback) =
        (gpu.committed(&desc, COMMON)?, pattern(26, 256 * 64), gpu.readback(256 * 64)?);
    let (copy_queue, filled) =
        (gpu.device.create_command_queue(CommandListType::Copy), gpu.device.create_fence(0));
    let upload = gpu.upload(&data)?;
    let rows = |buffer| rows_in(buffer, 0, R8G8B8A8Unorm, [64, 64], 256);

    gpu.queue.wait(&filled, 1)?;
    gpu.submit(|list| {
        list.copy_texture_region(rows(&readback), Position::ORIGIN, at(&texture, 0), None);
        // A barrier may start from the state that the texture was promoted to.
        list.transition(&texture, States::COPY_SOURCE, States::RENDER_TARGET);
    })?;
    gpu.submit_on(&copy_queue, |list| {
        list.copy_texture_region(at(&texture, 0), Position::ORIGIN, rows(&upload), None)
    })?;
    copy_queue.signal(&filled, 1)?;

    assert_eq!(gpu.read_buffer(&readback)?, data);
    assert_eq!(gpu.queue.read_texture(&texture, States::RENDER_TARGET)?, data);
    Ok(())
}

fn what_a_compute_queue_writes_two_queues_read_at_once(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(R16G16Float, 128, 128)
        .with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    let ((source, grids), shared) =
        (filled(gpu, &desc, 36)?, gpu.committed(&desc, States::COPY_DEST)?);
    let (compute, written) =
        (gpu.device.create_command_queue(CommandListType::Compute), gpu.device.create_fence(0));
    let readers = [&gpu.queue, &compute];
    let copies =
        [gpu.committed(&desc, States::COPY_DEST)?, gpu.committed(&desc, States::COPY_DEST)?];

    gpu.submit_on(&compute, |list| {
        list.copy_resource(&shared, &source);
        list.transition(&shared, States::COPY_DEST, States::COPY_SOURCE);
    })?;
    compute.signal(&written, 1)?;
    gpu.queue.wait(&written, 1)?;
    for (queue, copy) in readers.iter().zip(&copies) {
        gpu.submit_on(queue, |list| list.copy_resource(copy, &shared))?;
    }
    for (queue, copy) in readers.iter().zip(&copies) {
        assert!(queue.read_texture(copy, States::COPY_DEST)? == grids[0].bytes);
    }
    Ok(())
}

fn one_slice_of_a_texture_is_copied_to_another(gpu: &Gpu) -> Result<()> {
    let (array, grids) =
        filled(gpu, &ResourceDesc::texture_2d(R16Uint, 3, 2).with_array_size(3), 1)?;
    on_copy_queue(gpu, |list| {
        list.copy_texture_region(at(&array, 2), Position::ORIGIN, at(&array, 0), None)
    })?;
    let expected = [0, 1, 0].map(|slice| &grids[slice].bytes[..]);
    assert_eq!(gpu.queue.read_texture(&array, COMMON)?, expected.concat());
    Ok(())
}

fn footprints_are_copied_between_buffers(gpu: &Gpu) -> Result<()> {
    let data = pattern(2, 1024);
    let (upload, readback, whole) = (gpu.upload(&data)?, gpu.readback(1024)?, gpu.readback(1024)?);
    gpu.run(|list| {
        let (to, from) = (
            rows_in(&readback, 0, R16Uint, [4, 2], 512),
            rows_in(&upload, 512, R16Uint, [4, 2], 256),
        );
        list.copy_texture_region(
            to,
            Position::new(2, 0, 0),
            from,
            Some(TexelBox::new(1..3, 0..2, 0..1)),
        );
        list.copy_resource(&whole, &upload);
    })?;
    let mut expected = vec![0; 1024];
    expected[4..8].copy_from_slice(&data[514..518]);
    expected[516..520].copy_from_slice(&data[770..774]);
    assert_eq!((readback.read_to_vec()?, whole.read_to_vec()?), (expected, data));
    Ok(())
}

fn a_box_of_a_large_buffer_needs_no_scratch_memory(gpu: &Gpu) -> Result<()> {
    const SIZE: u32 = 9 << 20;
    let data = pattern(3, SIZE as usize);
    let (upload, readback) = (gpu.upload(&data)?, gpu.readback(SIZE.into())?);
    let before = gpu.device.memory_statistics();
    let list = gpu.record(CommandListType::Direct, |list| {
        let (to, from) = (Position::new(1, 0, 0), TexelBox::new(3..SIZE, 0..1, 0..1));
        list.copy_texture_region(at(&readback, 0), to, at(&upload, 0), Some(from));
    })?;
    assert_eq!(gpu.device.memory_statistics(), before);
    gpu.queue.execute_command_lists(&[&list])?;
    assert!(gpu.read_buffer(&readback)? == [&[0], &data[3..], &[0, 0]].concat());
    Ok(())
}

fn footprints_need_only_texel_alignment_where_the_device_says_so(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().unrestricted_copy_pitch, "unrestricted copy pitches");
    let desc = ResourceDesc::texture_2d(D24UnormS8Uint, 2, 2)
        .with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
    let (texture, upload, readback) =
        (gpu.committed(&desc, COMMON)?, gpu.upload(b"-ab-cd")?, gpu.readback(9)?);
    on_copy_queue(gpu, |list| {
        list.copy_texture_region(
            at(&texture, 1),
            Position::ORIGIN,
            rows_in(&upload, 1, R8Uint, [2, 2], 3),
            None,
        );
        list.transition(&texture, States::COPY_DEST, States::COPY_SOURCE);
        list.copy_texture_region(
            rows_in(&readback, 2, R8Uint, [2, 2], 5),
            Position::ORIGIN,
            at(&texture, 1),
            None,
        );
    })?;
    assert_eq!(readback.read_to_vec()?, b"\0\0ab\0\0\0cd");
    Ok(())
}

/// The rules themselves are tested without a device; this is about what a list makes of them.
fn a_wrong_copy_is_diagnosed(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(R8Uint, 4, 4);
    let ((texture, grids), (source, _)) = (filled(gpu, &desc, 1)?, filled(gpu, &desc, 2)?);
    let wide = gpu.committed(&ResourceDesc::texture_2d(R16Uint, 4, 4), COMMON)?;
    let (foreign, buffer) = (gpu.another(|_| {})?.committed(&desc, COMMON)?, gpu.buffer(512)?);
    let copy = |position, from, area| {
        gpu.record(CommandListType::Direct, |list| {
            list.copy_resource(&texture, &source);
            list.copy_texture_region(at(&texture, 0), position, from, area);
        })
    };
    let (origin, far, huge) =
        (Position::ORIGIN, Position::new(u32::MAX, 0, 0), TexelBox::new(0..u32::MAX, 0..1, 0..1));
    assert_error!(copy(far, at(&source, 0), None), Error::Copy(CopyError::DoesNotFit { .. }));
    assert_error!(
        copy(origin, at(&source, 0), Some(huge)),
        Error::Copy(CopyError::BoxOutside { .. })
    );
    assert_error!(
        copy(origin, at(&source, u32::MAX), None),
        Error::Copy(CopyError::NoSuchSubresource { .. })
    );
    assert_error!(
        copy(origin, at(&texture, 0), None),
        Error::Copy(CopyError::SameSubresource { .. })
    );
    assert_error!(
        copy(origin, at(&wide, 0), None),
        Error::Copy(CopyError::IncompatibleFormats { .. })
    );
    assert_error!(
        copy(origin, at(&buffer, 0), None),
        Error::Copy(CopyError::IncompatibleFormats { .. })
    );
    assert_error!(
        copy(origin, at(&foreign, 0), None),
        Error::Usage(UsageError::OtherDevice { .. })
    );
    for offset in [0, u64::MAX - 511] {
        let past_the_end = rows_in(&buffer, offset, R8Uint, [4, 4], 256);
        assert_error!(
            copy(origin, past_the_end, None),
            Error::Copy(CopyError::FootprintOutside { .. })
        );
    }
    assert_error!(
        gpu.run(|list| list.copy_resource(&texture, &buffer)),
        Error::Copy(CopyError::DimensionsDiffer { .. })
    );
    assert_error!(
        gpu.run(|list| list.copy_resource(&texture, &texture)),
        Error::Copy(CopyError::SameResource)
    );

    let empty = Some(TexelBox::new(2..2, 0..4, 0..1));
    gpu.run(|list| list.copy_texture_region(at(&texture, 0), origin, at(&source, 0), empty))?;
    assert_eq!(gpu.queue.read_texture(&texture, COMMON)?, grids[0].bytes);
    Ok(())
}
