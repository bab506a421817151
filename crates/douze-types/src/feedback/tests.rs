use crate::FeedbackError as E;
use crate::FeedbackKind::{MinMip, MipRegionUsed};
use crate::*;

fn checked(desc: ResourceDesc) -> CheckedDesc {
    desc.check(&Profile::reference(FeatureLevel::Level12_2)).unwrap()
}

/// With regions of 4x8, its mips have 5x3, 3x2 and 2x1 of them.
fn texture() -> ResourceDesc {
    ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 20, 18).with_mips(3).with_array_size(2)
}

fn map(kind: FeedbackKind) -> CheckedDesc {
    checked(texture().feedback_map(kind, 4, 8))
}

fn bytes(width: u32, height: u32, mips: u16) -> ResourceDesc {
    ResourceDesc::texture_2d(Format::R8Uint, width, height).with_mips(mips).with_array_size(2)
}

const WHOLE: ResolveRegion = ResolveRegion::DECODE_FEEDBACK;

fn decode(
    map: CheckedDesc,
    decoded: ResourceDesc,
    region: ResolveRegion,
) -> Result<Vec<TranscodeArea>, E> {
    let (direction, destination) = (TranscodeDirection::Decode, &checked(decoded));
    Transcode { direction, destination, source: &map, region }.check()
}

#[test]
fn a_map_pairs_only_with_a_texture_of_its_own_sizes() {
    let pair = |texture| map(MinMip).check_feedback_pair(&checked(texture));
    assert_eq!(pair(texture()), Ok(()));
    for (other, expected) in [
        (ResourceDesc { width: 21, ..texture() }, "width"),
        (ResourceDesc { height: 17, ..texture() }, "height"),
        (texture().with_array_size(1), "array size"),
        (texture().with_mips(0), "mip count"),
    ] {
        assert!(matches!(pair(other), Err(E::PairMismatch { field, .. }) if field == expected));
    }
    assert!(matches!(pair(ResourceDesc::buffer(20)), Err(E::NotTrackable { .. })));
    assert!(matches!(pair(*map(MinMip)), Err(E::NotTrackable { .. })));
    let msaa = texture().with_mips(1).with_samples(4);
    let msaa = msaa.with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    assert_eq!(pair(msaa), Err(E::MultisampledTexture { samples: 4 }));
    let swapped = checked(texture()).check_feedback_pair(&map(MinMip));
    assert!(matches!(swapped, Err(E::NotAMap { .. })));
}

#[test]
fn the_suggested_decoded_texture_has_a_byte_for_every_region() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..500 {
        let (width, height) = (random.u32(32..=16384), random.u32(32..=600));
        let texture = ResourceDesc::texture_2d(Format::R8Unorm, width, height).with_mips(0);
        let kind = if random.bool() { MinMip } else { MipRegionUsed };
        let map = checked(texture.feedback_map(kind, 4 << random.u32(..3), 4 << random.u32(..3)));
        for area in decode(map, map.decoded_feedback_desc().unwrap(), WHOLE).unwrap() {
            assert_eq!(area.size, map.feedback_regions(area.mip), "{map:?}");
        }
    }
}

#[test]
fn a_minimal_decoded_texture_shortens_the_grid_of_later_mips() {
    let areas = decode(map(MipRegionUsed), bytes(5, 3, 3), WHOLE).unwrap();
    let grids: Vec<_> = areas.iter().map(|area| (area.grid.width, area.grid.height)).collect();
    assert_eq!(grids, [(5, 3), (2, 1), (1, 1)]);
}

#[test]
fn the_decoded_side_must_suit_the_map() {
    let error = |kind, decoded| decode(map(kind), decoded, WHOLE).unwrap_err();
    let unorm = ResourceDesc { format: Format::R8Unorm, ..bytes(5, 3, 1) };
    assert!(matches!(error(MinMip, unorm), E::DecodedKind { .. }));
    assert!(matches!(error(MinMip, bytes(5, 2, 1)), E::DecodedTooSmall { .. }));
    assert!(matches!(error(MinMip, bytes(5, 3, 1).with_array_size(3)), E::DecodedArraySize { .. }));
    assert_eq!(error(MinMip, bytes(5, 3, 3)), E::DecodedMipCount { mips: 3, needed: 1 });
    assert_eq!(error(MipRegionUsed, bytes(5, 3, 1)), E::DecodedMipCount { mips: 1, needed: 3 });
    assert!(matches!(error(MinMip, ResourceDesc::buffer(99)), E::DecodedBuffer { slices: 2, .. }));

    let to_buffer = |kind, size, position| {
        let map = checked(map(kind).with_array_size(1));
        decode(map, ResourceDesc::buffer(size), ResolveRegion { position, ..WHOLE })
    };
    assert_eq!(to_buffer(MinMip, 15, [0, 0]).unwrap()[0].size, Extent::new(5, 3, 1));
    let short = E::DecodedBufferTooSmall { size: 14, needed: 15 };
    assert_eq!(to_buffer(MinMip, 14, [0, 0]), Err(short));
    assert_eq!(to_buffer(MinMip, 99, [1, 0]), Err(E::BufferPosition { x: 1, y: 0 }));
    assert!(matches!(to_buffer(MipRegionUsed, 99, [0, 0]), Err(E::DecodedBuffer { .. })));
}

#[test]
fn the_decoded_side_chooses_the_slice_of_a_min_mip_map() {
    let call = |region| decode(map(MinMip), bytes(5, 3, 1), region);
    assert_eq!(call(ResolveRegion { dst_subresource: 1, ..WHOLE }).unwrap()[0].slices, 1..2);

    let format = Format::R8Unorm;
    for (region, error) in [
        (ResolveRegion { src_subresource: 1, ..WHOLE }, E::MinMipSubresource { subresource: 1 }),
        (
            ResolveRegion { dst_subresource: 2, ..WHOLE },
            E::NoSuchSubresource { subresource: 2, count: 2 },
        ),
        (ResolveRegion { format, ..WHOLE }, E::TranscodeFormat { format }),
    ] {
        assert_eq!(call(region), Err(error));
    }
    let backwards = decode(checked(bytes(5, 3, 1)), *map(MinMip), WHOLE);
    assert_eq!(backwards, Err(E::NotAMap { format: Format::R8Uint }));
}

#[test]
fn a_rectangle_names_part_of_one_subresource() {
    let call = |region| decode(map(MipRegionUsed), bytes(16, 16, 3), region);
    let rect = |left, right| Some(Rect::new(left, 0, right, 2));
    let whole = ResolveRegion { src_rect: rect(1, 3), position: [6, 5], ..WHOLE };
    assert_eq!(call(whole), Err(E::RectWithAllSubresources));
    let uneven = ResolveRegion { src_subresource: 4, ..whole };
    assert_eq!(call(uneven), Err(E::SubresourcesDiffer { map: 4, decoded: ALL_SUBRESOURCES }));

    let one = ResolveRegion { dst_subresource: 4, ..uneven };
    let area = TranscodeArea {
        mip: 1,
        slices: 1..2,
        map_origin: [1, 0],
        decoded_origin: [6, 5],
        size: Extent::new(2, 2, 1),
        grid: Extent::new(3, 2, 1),
    };
    assert_eq!(call(one), Ok(vec![area]));
    assert_eq!(call(ResolveRegion { src_rect: rect(2, 2), ..one }), Ok(vec![]));
    for src_rect in [rect(-1, 2), rect(1, 4), rect(i32::MIN, i32::MAX)] {
        assert!(matches!(call(ResolveRegion { src_rect, ..one }), Err(E::SourceOutside { .. })));
    }
    for position in [[7, 0], [0, u32::MAX]] {
        assert!(matches!(
            call(ResolveRegion { position, ..one }),
            Err(E::DestinationOutside { .. })
        ));
    }
}
