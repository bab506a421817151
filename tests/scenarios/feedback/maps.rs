//! Feedback maps as resources: creation, clears, copies and transcoding.

use douze::FeedbackKind::{MinMip, MipRegionUsed};
use douze::ash::vk;
use douze::*;
use douze_tests::feedback::places;
use douze_tests::{Gpu, Result, assert_error, pattern, scenarios};

scenarios![
    used_regions_survive_encoding_and_decoding,
    a_min_mip_map_moves_through_buffers_of_any_length,
    the_decoded_side_chooses_the_slice_of_a_min_mip_map,
    a_rectangle_transcodes_part_of_one_subresource,
    the_later_of_two_decodes_wins,
    a_copy_keeps_feedback_and_a_clear_forgets_all_of_it,
    placed_maps_lie_side_by_side_within_their_reported_size,
    an_invalid_map_is_refused_by_its_rule,
    an_invalid_transcode_is_diagnosed,
];

const COMMON: ResourceStates = ResourceStates::COMMON;
const UAV: ResourceStates = ResourceStates::UNORDERED_ACCESS;
const DECODE: ResolveRegion = ResolveRegion::DECODE_FEEDBACK;
const ENCODE: ResolveRegion = ResolveRegion::ENCODE_FEEDBACK;

/// A map whose mips have 13x5, 7x3 and 4x2 regions, and so on down.
fn map_desc(kind: FeedbackKind, slices: u16) -> ResourceDesc {
    let texture = ResourceDesc::texture_2d(Format::R8Unorm, 100, 70);
    texture.with_mips(0).with_array_size(slices).feedback_map(kind, 8, 16)
}

/// Encodes random feedback into all of `map`, through a texture like `decoded`, and returns that
/// texture's bytes. Those that stand for no region are zero.
fn encode_random(gpu: &Gpu, map: &Resource, decoded: &ResourceDesc, seed: u64) -> Result<Vec<u8>> {
    let (texture, mut random) = (gpu.committed(decoded, COMMON)?, fastrand::Rng::with_seed(seed));
    let byte = |[_, mip, y, x]: [u32; 4]| {
        let regions = map.desc().feedback_regions(mip);
        match (x < regions.width && y < regions.height, random.bool()) {
            (true, true) => 0xFF,
            (true, false) if map.desc().format == MinMip.format() => random.u8(..7),
            _ => 0,
        }
    };
    let bytes = Vec::from_iter(places(texture.desc()).into_iter().map(byte));
    gpu.queue.upload_texture(&texture, COMMON, &bytes)?;
    gpu.transcode((map, UAV), (&texture, COMMON), &ENCODE)?;
    Ok(bytes)
}

fn used_regions_survive_encoding_and_decoding(gpu: &Gpu) -> Result<()> {
    let map = gpu.committed(&map_desc(MipRegionUsed, 3), UAV)?;
    let roomy = map.desc().decoded_feedback_desc()?;
    // The second has no byte for the last row of regions in some mips.
    for (seed, decoded) in (0..).zip([roomy, ResourceDesc { height: 5, ..roomy }, roomy]) {
        let bytes = encode_random(gpu, &map, &decoded, seed)?;
        assert_eq!(gpu.decode(&map, &decoded)?, bytes);
    }
    Ok(())
}

fn a_min_mip_map_moves_through_buffers_of_any_length(gpu: &Gpu) -> Result<()> {
    let (map, bytes) = (gpu.committed(&map_desc(MinMip, 1), UAV)?, pattern(1, 13 * 5));
    gpu.transcode((&map, UAV), (&gpu.upload(&bytes)?, COMMON), &ENCODE)?;
    assert_eq!(gpu.decode(&map, &map.desc().decoded_feedback_desc()?)?, bytes);

    let (readback, longer) = (gpu.readback(65)?, gpu.buffer(68)?);
    gpu.queue.upload_buffer(&longer, 0, &[9; 68])?;
    gpu.transcode((&readback, COMMON), (&map, UAV), &DECODE)?;
    gpu.transcode((&longer, COMMON), (&map, UAV), &DECODE)?;
    assert_eq!(gpu.read_buffer(&readback)?, bytes);
    assert_eq!(gpu.read_buffer(&longer)?, [&bytes[..], &[9; 3]].concat());
    Ok(())
}

fn the_decoded_side_chooses_the_slice_of_a_min_mip_map(gpu: &Gpu) -> Result<()> {
    let map = gpu.committed(&map_desc(MinMip, 3), UAV)?;
    let decoded = map.desc().decoded_feedback_desc()?;
    let bytes = encode_random(gpu, &map, &decoded, 1)?;

    let texture = gpu.committed(&decoded, COMMON)?;
    gpu.transcode(
        (&texture, COMMON),
        (&map, UAV),
        &ResolveRegion { dst_subresource: 1, ..DECODE },
    )?;
    let expected = [&[0; 65], &bytes[65..130], &[0; 65]].concat();
    assert_eq!(gpu.queue.read_texture(&texture, COMMON)?, expected);

    gpu.transcode(
        (&map, UAV),
        (&texture, COMMON),
        &ResolveRegion { src_subresource: 2, ..ENCODE },
    )?;
    assert_eq!(gpu.decode(&map, &decoded)?, [&bytes[..130], &[0; 65]].concat());
    Ok(())
}

fn a_rectangle_transcodes_part_of_one_subresource(gpu: &Gpu) -> Result<()> {
    let map = gpu.committed(&map_desc(MipRegionUsed, 2), UAV)?;
    let decoded = map.desc().decoded_feedback_desc()?;
    let before = encode_random(gpu, &map, &decoded, 1)?;
    let texture = gpu.committed(&decoded, COMMON)?;
    let places = places(texture.desc());
    // The bytes of `to`, with a 4x2 rectangle of mip 1 of slice 1 taken from `from`.
    let moved = |to: &[u8], [left, top]: [u32; 2], from: &[u8], [x, y]: [u32; 2]| {
        let index = |x, y| places.iter().position(|&place| place == [1, 1, y, x]).unwrap();
        let mut bytes = to.to_vec();
        for (dx, dy) in (0..8).map(|cell| (cell % 4, cell / 4)) {
            bytes[index(left + dx, top + dy)] = from[index(x + dx, y + dy)];
        }
        bytes
    };
    let part = |whole: ResolveRegion, position, [x, y]: [i32; 2]| ResolveRegion {
        position,
        src_rect: Some(Rect::new(x, y, x + 4, y + 2)),
        ..whole.with_subresources(8, 8)
    };

    gpu.transcode((&texture, COMMON), (&map, UAV), &part(DECODE, [9, 0], [2, 1]))?;
    let bytes = moved(&vec![0; before.len()], [9, 0], &before, [2, 1]);
    assert_eq!(gpu.queue.read_texture(&texture, COMMON)?, bytes);

    gpu.transcode((&map, UAV), (&texture, COMMON), &part(ENCODE, [3, 0], [9, 0]))?;
    let after = moved(&before, [3, 0], &bytes, [9, 0]);
    assert_ne!(after, before);
    assert_eq!(gpu.decode(&map, &decoded)?, after);
    Ok(())
}

fn the_later_of_two_decodes_wins(gpu: &Gpu) -> Result<()> {
    let state = ResourceStates::RESOLVE_DEST;
    let (map, readback) = (gpu.committed(&map_desc(MinMip, 1), state)?, gpu.readback(65)?);
    let empty = gpu.committed(&map_desc(MinMip, 1), ResourceStates::RESOLVE_SOURCE)?;
    let (ones, twos) = (gpu.upload(&[1; 65])?, gpu.upload(&[2; 65])?);
    gpu.submit(|list| {
        list.resolve_subresource_region(&map, &ones, &ENCODE);
        list.resolve_subresource_region(&map, &twos, &ENCODE);
        list.transition(&map, state, ResourceStates::RESOLVE_SOURCE);
        list.resolve_subresource_region(&readback, &empty, &DECODE);
        list.resolve_subresource_region(&readback, &map, &DECODE);
    })?;
    assert_eq!(gpu.read_buffer(&readback)?, [2; 65]);
    Ok(())
}

fn a_copy_keeps_feedback_and_a_clear_forgets_all_of_it(gpu: &Gpu) -> Result<()> {
    for kind in [MinMip, MipRegionUsed] {
        let (map, copy) =
            (gpu.committed(&map_desc(kind, 2), UAV)?, gpu.committed(&map_desc(kind, 2), COMMON)?);
        let decoded = map.desc().decoded_feedback_desc()?;
        let bytes = encode_random(gpu, &map, &decoded, 1)?;
        let view = gpu.device.unordered_access_view(&map, None)?;
        gpu.submit(|list| {
            list.transition(&map, UAV, ResourceStates::COPY_SOURCE);
            list.copy_resource(&copy, &map);
            list.transition(&copy, ResourceStates::COPY_DEST, UAV);
            list.transition(&map, ResourceStates::COPY_SOURCE, UAV);
            list.clear_unordered_access_view_uint(&view, [7; 4], &[Rect::new(0, 0, 1, 1)]);
        })?;
        assert_eq!(gpu.decode(&copy, &decoded)?, bytes);
        let nothing = if kind == MinMip { NO_MIP_REQUESTED } else { 0 };
        assert_eq!(gpu.decode(&map, &decoded)?, vec![nothing; bytes.len()]);

        let by_region = gpu.record(CommandListType::Direct, |list| {
            let [to, from] = [&copy, &map].map(|map| CopyLocation::subresource(map, 0));
            list.copy_texture_region(to, Position::ORIGIN, from, None);
        });
        assert_error!(gpu.device.shader_resource_view(&map, None), Error::View(_));
        assert_error!(by_region, Error::Copy(CopyError::FeedbackRegion { .. }));
    }
    Ok(())
}

fn placed_maps_lie_side_by_side_within_their_reported_size(gpu: &Gpu) -> Result<()> {
    let texture = ResourceDesc::texture_2d(Format::Bc1Unorm, 16384, 16384).with_mips(0);
    let desc = texture.feedback_map(MinMip, 64, 64);
    let size = gpu.device.allocation_info(&desc)?.size_in_bytes;
    assert!((256 * 256..=1 << 20).contains(&size), "a map grows with its regions, not to {size}");

    let heap = gpu.heap(2 * size, HeapCategory::OtherTextures)?;
    let mut maps = Vec::new();
    for index in 0..2 {
        let map = gpu.device.create_placed_resource(&heap, index * size, &desc, UAV)?;
        let bytes = pattern(index, 256 * 256);
        gpu.transcode((&map, UAV), (&gpu.upload(&bytes)?, COMMON), &ENCODE)?;
        maps.push((map, bytes));
    }
    for (map, bytes) in maps {
        assert!(gpu.decode(&map, &map.desc().decoded_feedback_desc()?)? == bytes);
    }
    Ok(())
}

fn an_invalid_map_is_refused_by_its_rule(gpu: &Gpu) -> Result<()> {
    let valid = map_desc(MinMip, 1);
    for (desc, rule) in [
        (valid.with_layout(TextureLayout::UndefinedSwizzle64Kb), "FB-3"),
        (ResourceDesc { dimension: ResourceDimension::Texture3d, ..valid }, "FB-3"),
        (valid.with_mips(1).with_samples(4), "DESC-20"),
        (valid.with_mip_region(2, 16), "FB-4"),
        (valid.with_mip_region(8, 12), "FB-4"),
        (valid.with_mip_region(8, 64), "FB-4"),
        (ResourceDesc { format: Format::R8Unorm, ..valid }, "FB-1"),
    ] {
        let error = gpu.committed(&desc, COMMON).unwrap_err();
        assert_eq!(error.rule(), Some(rule), "{error}");
    }
    assert_eq!(gpu.device.profile().sampler_feedback_tier, SamplerFeedbackTier::Tier0_9);

    let lesser = gpu.narrowed(|device| device.core.fragment_stores_and_atomics = vk::FALSE)?;
    assert_error!(
        lesser.committed(&valid, UAV),
        Error::Desc(DescError::FeedbackUnsupported { .. })
    );
    Ok(())
}

fn an_invalid_transcode_is_diagnosed(gpu: &Gpu) -> Result<()> {
    let (min_mip, used) = (
        gpu.committed(&map_desc(MinMip, 1), UAV)?,
        gpu.committed(&map_desc(MipRegionUsed, 1), UAV)?,
    );
    let (buffer, texture) =
        (gpu.buffer(65)?, gpu.committed(&used.desc().decoded_feedback_desc()?, COMMON)?);
    let record = |list_type, to, from, region| {
        gpu.record(list_type, |list| list.resolve_subresource_region(to, from, &region))
    };
    let src_rect = Some(Rect::new(0, 0, 1, 1));
    for (to, from, region, rule) in [
        (&buffer, &min_mip, ResolveRegion { format: Format::R8Unorm, ..DECODE }, "FB-8"),
        (&buffer, &min_mip, ENCODE, "FB-2"),
        (&buffer, &used, DECODE, "FB-5"),
        (&texture, &min_mip, DECODE, "FB-7"),
        (&buffer, &min_mip, DECODE.with_subresources(0, 0), "FB-9"),
        (&texture, &used, ResolveRegion { src_rect, ..DECODE }, "FB-9"),
        (&texture, &used, DECODE.with_subresources(0, 1), "FB-9"),
        (&texture, &used, DECODE.with_subresources(7, 7), "FB-9"),
        (&used, &texture, ResolveRegion { position: [1, 0], ..ENCODE }, "FB-8"),
    ] {
        let error = record(CommandListType::Direct, to, from, region).unwrap_err();
        assert_eq!(error.rule(), Some(rule), "{error}");
    }
    for list_type in [CommandListType::Compute, CommandListType::Copy] {
        let recorded = record(list_type, &buffer, &min_mip, DECODE);
        assert_error!(recorded, Error::Feedback(FeedbackError::ListType { .. }));
    }
    Ok(())
}
