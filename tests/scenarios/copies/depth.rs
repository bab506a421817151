//! Copies of depth and stencil planes. The narrowed profile has no D24S8, and must give the same
//! bytes.

use douze::Format::*;
use douze::{
    CommandListType, CopyLocation, Features, Format, Position, ResourceDesc, ResourceFlags,
    ResourceStates as States,
};
use douze_tests::model::{Grid, Rows, copy_rows};
use douze_tests::{Gpu, Result, require, scenarios};

use super::textures::{at, filled, on_copy_queue};

scenarios![
    depth_of_24_bits_keeps_every_value_and_reads_with_a_zero_top_byte,
    float_depth_keeps_values_outside_0_to_1,
    each_plane_reaches_colour_and_back_and_leaves_the_other_alone,
    both_planes_are_read_back_through_their_own_footprints,
    every_queue_type_uploads_and_reads_depth,
];

const COMMON: States = States::COMMON;

fn depth(format: Format, width: u32, height: u32) -> ResourceDesc {
    ResourceDesc::texture_2d(format, width, height).with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL)
}

fn depth_of_24_bits_keeps_every_value_and_reads_with_a_zero_top_byte(gpu: &Gpu) -> Result<()> {
    // Rounding goes wrong first around the powers of two. A stride covers the values between.
    let edges = (0..=24)
        .flat_map(|bit| (0..64).map(move |step| (1u32 << bit).wrapping_add(step).wrapping_sub(32)));
    let values: Vec<u32> = edges.chain((0..).step_by(67)).take(512 * 512).collect();
    let bytes = |bits: fn(u32) -> u32| {
        values.iter().flat_map(|&value| bits(value).to_le_bytes()).collect::<Vec<_>>()
    };
    let texture = gpu.committed(&depth(D24UnormS8Uint, 512, 512), States::DEPTH_WRITE)?;

    gpu.queue.upload_subresource(
        &texture,
        0,
        States::DEPTH_WRITE,
        &bytes(|value| value | 0xa5 << 24),
    )?;
    let read = gpu.queue.read_subresource(&texture, 0, States::DEPTH_WRITE)?;
    assert!(read == bytes(|value| value & 0xff_ffff));
    Ok(())
}

fn float_depth_keeps_values_outside_0_to_1(gpu: &Gpu) -> Result<()> {
    let features = gpu.device.capabilities().features;
    require!(features.contains(Features::DEPTH_RANGE_UNRESTRICTED), "unrestricted depth");
    let values = [-0.0, -1.5, 1.000_001, 2.0, 1e-40, f32::MAX, f32::INFINITY, f32::NAN];
    let bytes = values.map(f32::to_le_bytes).concat();
    for format in [D32Float, D32FloatS8X24Uint] {
        let texture = gpu.committed(&depth(format, 4, 2), COMMON)?;
        gpu.queue.upload_subresource(&texture, 0, COMMON, &bytes)?;
        assert_eq!(gpu.queue.read_subresource(&texture, 0, COMMON)?, bytes, "{format}");
    }
    Ok(())
}

fn each_plane_reaches_colour_and_back_and_leaves_the_other_alone(gpu: &Gpu) -> Result<()> {
    let cases = [
        (D32Float, 0, R32Float),
        (D16Unorm, 0, R16Unorm),
        (D32FloatS8X24Uint, 0, R32Float),
        (D32FloatS8X24Uint, 1, R8Uint),
        (R24G8Typeless, 0, R32Uint),
        (R24G8Typeless, 1, R8Uint),
    ];
    for (format, plane, colour) in cases {
        let (source, given) = filled(gpu, &depth(format, 9, 7), 1)?;
        let (destination, mut expected) = filled(gpu, &depth(format, 9, 7), 2)?;
        let between = gpu.committed(&ResourceDesc::texture_2d(colour, 9, 7), COMMON)?;
        on_copy_queue(gpu, |list| {
            list.copy_texture_region(at(&between, 0), Position::ORIGIN, at(&source, plane), None);
            list.transition(&between, States::COPY_DEST, States::COPY_SOURCE);
            list.copy_texture_region(
                at(&destination, plane),
                Position::ORIGIN,
                at(&between, 0),
                None,
            );
        })?;
        let moved = &given[plane as usize];
        expected[plane as usize] = moved.clone();
        assert_eq!(gpu.queue.read_texture(&between, COMMON)?, moved.bytes, "{format} to {colour}");
        assert_eq!(
            gpu.queue.read_texture(&destination, COMMON)?,
            Grid::packed(&expected),
            "{colour} to {format}"
        );
    }
    Ok(())
}

fn both_planes_are_read_back_through_their_own_footprints(gpu: &Gpu) -> Result<()> {
    for format in [D24UnormS8Uint, D32FloatS8X24Uint] {
        let (texture, grids) = filled(gpu, &depth(format, 130, 3), 23)?;
        let footprints =
            texture.desc().copyable_footprints(0, texture.desc().subresource_count(), 0)?;
        let layout = footprints
            .entries
            .iter()
            .map(|entry| (entry.placed.offset, entry.placed.footprint.row_pitch, entry.row_size));
        assert!(layout.eq([(0, 1024, 520), (3072, 512, 130)]));

        let readback = gpu.readback(footprints.total_bytes)?;
        let mut expected = vec![0; footprints.total_bytes as usize];
        gpu.run(|list| {
            for ((entry, grid), plane) in footprints.entries.iter().zip(&grids).zip(0..) {
                let rows = CopyLocation::footprint(&readback, entry.placed);
                list.copy_texture_region(rows, Position::ORIGIN, at(&texture, plane), None);
                copy_rows(
                    (&mut expected, Rows::of(&entry.placed)),
                    (&grid.bytes, grid.rows()),
                    grid.blocks,
                );
            }
        })?;
        assert_eq!(readback.read_to_vec()?, expected);
    }
    Ok(())
}

fn every_queue_type_uploads_and_reads_depth(gpu: &Gpu) -> Result<()> {
    for list_type in [CommandListType::Direct, CommandListType::Compute, CommandListType::Copy] {
        let queue = gpu.device.create_command_queue(list_type);
        let texture =
            gpu.committed(&depth(D24UnormS8Uint, 11, 5).with_mips(2).with_array_size(2), COMMON)?;
        let data = Grid::packed(&Grid::all_random(texture.desc(), 25));
        queue.upload_texture(&texture, COMMON, &data)?;
        assert_eq!(queue.read_texture(&texture, COMMON)?, data, "on {list_type}");
    }
    Ok(())
}
