use crate::*;

fn checked(desc: ResourceDesc) -> CheckedDesc {
    desc.check(&profile()).unwrap()
}

fn profile() -> Profile {
    let reference = Profile::reference(FeatureLevel::Level12_0);
    Profile { tiled_tier: TiledResourcesTier::Tier4, ..reference }
}

fn texture(width: u32, height: u32) -> ResourceDesc {
    ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, width, height)
        .with_layout(TextureLayout::UndefinedSwizzle64Kb)
}

/// Two slices of 3x3, 2x2 and two packed tiles.
fn array() -> ResourceTiling {
    let desc = checked(texture(300, 260).with_mips(5).with_array_size(2));
    ResourceTiling::new(&desc, Some(MipPacking { first_mip: 2, tiles: 2 })).unwrap()
}

fn at(x: u32, y: u32, subresource: u32) -> TileCoordinate {
    TileCoordinate::new(x, y, 0, subresource)
}

fn tiles(tiling: &ResourceTiling, region: TileRegion) -> Result<Vec<u32>, &'static str> {
    Ok(tiling.runs(region).map_err(|error| error.rule())?.flatten().collect())
}

fn updates(regions: &[TileRegion], ranges: &[TileRange]) -> Result<Vec<TileUpdate>, TileError> {
    let mut updates = Vec::new();
    let result = array().pair_with_ranges(regions, ranges, Some(8), |update| updates.push(update));
    assert!(result.is_ok() || updates.is_empty(), "a failed call changed {updates:?}");
    result.map(|()| updates)
}

#[test]
fn only_tiled_layouts_and_plain_buffers_can_be_reserved() {
    let check = |desc| checked(desc).check_reserved(&profile());
    assert_eq!(check(texture(256, 256)), Ok(()));
    assert_eq!(check(ResourceDesc::buffer(1)), Ok(()));
    let layout = TextureLayout::Unknown;
    assert_eq!(check(texture(256, 256).with_layout(layout)), Err(TileError::Layout { layout }));
    let shared = ResourceDesc::buffer(1).with_flags(ResourceFlags::ALLOW_CROSS_ADAPTER);
    assert_eq!(check(shared), Err(TileError::CrossAdapter));

    let buffer = checked(ResourceDesc::buffer((1 << 20) + 1));
    let untiled = Profile { tiled_tier: TiledResourcesTier::NotSupported, ..profile() };
    assert_eq!(buffer.check_reserved(&untiled), Err(TileError::Unsupported));
    let narrow = Profile { address_bits_per_resource: 20, ..profile() };
    assert!(matches!(buffer.check_reserved(&narrow), Err(TileError::TooLarge { .. })));
}

#[test]
fn packed_mips_are_reported_per_slice() {
    let tiling = array();
    assert_eq!(tiling.total_tiles(), 30);
    let packed = PackedMipInfo { standard_mips: 2, packed_mips: 3, tiles: 2, start_tile: 13 };
    assert_eq!(tiling.packed_mips(), packed);
    let starts: Vec<_> = tiling.subresources(4).map(|tiling| tiling.start_tile).collect();
    assert_eq!(starts, [PACKED_TILE, 15, 24, PACKED_TILE, PACKED_TILE, PACKED_TILE]);
    assert_eq!(tiling.subresources(u32::MAX).count(), 0);
    assert_eq!(tiles(&tiling, tiling.packed_region(1).unwrap()), Ok(vec![28, 29]));
}

#[test]
fn a_texture_that_is_all_packed_keeps_the_standard_shape() {
    let packing = MipPacking { first_mip: 0, tiles: 1 };
    let tiling = ResourceTiling::new(&checked(texture(16, 16)), Some(packing)).unwrap();
    assert_eq!(tiling.tile_shape(), Extent::new(128, 128, 1));
    assert_eq!(tiling.locate(0), Some(TilePlace::Packed { slice: 0, index: 0 }));
    assert_eq!(tiles(&tiling, tiling.whole_region()), Ok(vec![0]));
}

#[test]
fn locating_a_tile_undoes_numbering_it() {
    let tiling = array();
    for tile in 0..tiling.total_tiles() {
        let start = match tiling.locate(tile).unwrap() {
            TilePlace::Standard { mip, slice, position: [x, y, _], .. } => {
                at(x, y, slice * 5 + mip)
            }
            TilePlace::Packed { slice, index } => at(index, 0, slice * 5 + 4),
        };
        assert_eq!(tiling.tile_number(start), Ok(tile));
    }
    assert_eq!(tiling.locate(30), None);
}

#[test]
fn runs_cross_subresources_and_boxes_step_through_slices() {
    assert_eq!(tiles(&array(), TileRegion::run(at(1, 1, 1), 4)), Ok(vec![12, 13, 14, 15]));
    let across_slices = TileRegion::boxed(at(1, 1, 0), Extent::new(2, 2, 2));
    assert_eq!(tiles(&array(), across_slices), Ok(vec![4, 5, 7, 8, 19, 20, 22, 23]));

    let volume = ResourceDesc::texture_3d(Format::R8G8B8A8Unorm, 96, 64, 48)
        .with_layout(TextureLayout::UndefinedSwizzle64Kb);
    let volume = ResourceTiling::new(&checked(volume), None).unwrap();
    let corner = TileRegion::boxed(TileCoordinate::new(2, 0, 1, 0), Extent::new(1, 2, 2));
    assert_eq!(tiles(&volume, corner), Ok(vec![8, 11, 14, 17]));
}

#[test]
fn regions_outside_the_resource_are_refused() {
    const MAX: u32 = u32::MAX;
    for (region, rule) in [
        (TileRegion::tile(at(0, 0, 10)), "TILE-9"),
        (TileRegion::tile(at(3, 0, 0)), "TILE-9"),
        (TileRegion::tile(TileCoordinate::new(0, 0, 1, 0)), "TILE-9"),
        (TileRegion::tile(TileCoordinate::new(MAX, MAX, MAX, MAX)), "TILE-9"),
        (TileRegion::run(at(1, 0, 0), 30), "TILE-9"),
        (TileRegion::run(at(1, 0, 0), MAX), "TILE-9"),
        (TileRegion::boxed(at(0, 0, 5), Extent::new(1, 1, 2)), "TILE-9"),
        (TileRegion::boxed(at(0, 0, 0), Extent::new(MAX, MAX, MAX)), "TILE-9"),
        (TileRegion::boxed(at(0, 0, 2), Extent::new(1, 1, 1)), "TILE-8"),
        (TileRegion::tile(at(2, 0, 2)), "TILE-8"),
        (TileRegion::tile(at(0, 1, 2)), "TILE-8"),
    ] {
        assert_eq!(tiles(&array(), region), Err(rule), "{region:?}");
    }
    let mismatch = TileRegionSize::from_fields(5, true, Extent::new(2, 2, 1));
    assert!(matches!(mismatch, Err(TileError::BoxCountMismatch { count: 5, .. })));
}

#[test]
fn regions_and_ranges_need_not_share_boundaries() {
    let regions = [
        TileRegion::boxed(at(0, 0, 0), Extent::new(2, 2, 1)),
        TileRegion::boxed(at(0, 0, 0), Extent::new(0, 2, 1)),
        TileRegion::run(at(0, 0, 1), 4),
    ];
    let ranges = [
        TileRange::Heap { offset: 5, count: 3 },
        TileRange::ReuseSingleTile { offset: 1, count: 2 },
        TileRange::Null { count: 0 },
        TileRange::Skip { count: 1 },
        TileRange::Null { count: 2 },
    ];
    let expected = [
        (0..2, TileSource::Consecutive(5)),
        (3..4, TileSource::Consecutive(7)),
        (4..5, TileSource::Single(1)),
        (9..10, TileSource::Single(1)),
        (11..13, TileSource::Null),
    ];
    let expected = expected.map(|(tiles, source)| TileUpdate { tiles, source });
    assert_eq!(updates(&regions, &ranges).unwrap(), expected);
}

#[test]
fn a_bad_range_updates_nothing_and_a_short_one_its_own_tiles() {
    let regions = [TileRegion::run(at(0, 0, 0), 3)];
    let good = TileRange::Heap { offset: 0, count: 1 };
    let totals = TileError::TotalsDiffer { region_tiles: 3, range_tiles: 1 };
    let mut shorter = Vec::new();
    let paired = array().pair_with_ranges(&regions, &[good], Some(8), |it| shorter.push(it));
    assert_eq!(
        (paired, Ok(shorter)),
        (Err(totals), updates(&[TileRegion::run(at(0, 0, 0), 1)], &[good]))
    );
    for bad in [
        TileRange::Heap { offset: 7, count: 2 },
        TileRange::Heap { offset: u32::MAX, count: 2 },
        TileRange::ReuseSingleTile { offset: 8, count: 2 },
    ] {
        let error = updates(&regions, &[good, bad]);
        assert!(matches!(error, Err(TileError::RangeOutsideHeap { range: 1, .. })), "{bad:?}");
    }
    let heapless = array().pair_with_ranges(&regions, &[good], None, |_| ());
    assert_eq!(heapless, Err(TileError::MissingHeap { range: 0 }));
}

#[test]
fn arrays_left_out_take_their_defaults() {
    let tiling = array();
    let one = TileMappingArrays {
        region_count: 1,
        range_count: 1,
        heap_offsets: Some(&[2]),
        ..Default::default()
    };
    let heap = |offset, count| TileRange::Heap { offset, count };
    assert_eq!(one.resolve(&tiling), Ok((vec![tiling.whole_region()], vec![heap(2, 30)])));

    let sized = TileMappingArrays { region_sizes: Some(&[TileRegionSize::Tiles(4)]), ..one };
    let expected = (vec![TileRegion::run(at(0, 0, 0), 4)], vec![heap(2, 4)]);
    assert_eq!(sized.resolve(&tiling), Ok(expected));

    let starts = [at(1, 0, 0), at(0, 1, 1)];
    let two = TileMappingArrays {
        region_count: 2,
        region_starts: Some(&starts),
        range_count: 2,
        heap_offsets: Some(&[6, 3]),
        ..one
    };
    let expected = (starts.map(TileRegion::tile).to_vec(), vec![heap(6, 1), heap(3, 1)]);
    assert_eq!(two.resolve(&tiling), Ok(expected));

    let null = Some(&[TileRangeFlags::NULL][..]);
    let unmap = TileMappingArrays { range_flags: null, heap_offsets: None, ..one };
    assert_eq!(unmap.resolve(&tiling).unwrap().1, [TileRange::Null { count: 30 }]);

    let both = [TileRangeFlags::NULL | TileRangeFlags::SKIP];
    for (arrays, rule) in [
        (TileMappingArrays { region_starts: None, ..two }, "TILE-11"),
        (TileMappingArrays { heap_offsets: None, ..two }, "TILE-11"),
        (TileMappingArrays { range_count: 3, ..two }, "TILE-11"),
        (TileMappingArrays { range_flags: Some(&both), ..one }, "TILE-10"),
    ] {
        assert_eq!(arrays.resolve(&tiling).unwrap_err().rule(), rule, "{arrays:?}");
    }
}

#[test]
fn a_mapping_copy_pairs_rows_of_different_widths() {
    let size = TileRegionSize::Box(Extent::new(2, 2, 1));
    let copies = array().pair_with_resource(at(0, 0, 1), &array(), at(1, 1, 0), size).unwrap();
    let copy = |source, destination| TileMappingCopy { source, destination };
    assert_eq!(copies, [copy(4..6, 9), copy(7..9, 11)]);
    assert!(array().pair_with_resource(at(1, 0, 1), &array(), at(0, 0, 0), size).is_err());
    assert!(array().pair_with_resource(at(0, 0, 0), &array(), at(1, 0, 1), size).is_err());
}

#[test]
fn a_tile_copy_gives_edge_tiles_their_full_room() {
    let (tiling, buffer) = (array(), checked(ResourceDesc::buffer(2 * TILE_BYTES + 4)));
    let region = TileRegion::run(at(2, 2, 0), 2);
    let copy = tiling.check_copy(region, &buffer, 4, TileCopyFlags::TO_TILES).unwrap();
    let linear =
        |offset| CopyEnd::Buffer(BufferEnd { offset, row_pitch: 512, slice_pitch: TILE_BYTES });
    let expected =
        [(linear(4), Extent::new(44, 4, 1)), (linear(4 + TILE_BYTES), Extent::new(128, 128, 1))];
    assert_eq!(Vec::from_iter(copy.texture_tiles().map(|tile| (tile.src, tile.blocks))), expected);

    let samples = texture(64, 64).with_samples(4).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let samples = ResourceTiling::new(&checked(samples), None).unwrap();
    let refused = samples.check_copy(samples.whole_region(), &buffer, 0, TileCopyFlags::TO_TILES);
    assert_eq!(refused.err(), Some(TileError::CopyOfSamples { samples: 4 }));
    let error = |region, offset, flags| tiling.check_copy(region, &buffer, offset, flags).err();
    for offset in [5, u64::MAX] {
        let error = error(region, offset, TileCopyFlags::TO_BUFFER);
        assert!(matches!(error, Some(TileError::CopyOutsideBuffer { .. })));
    }
    for flags in [TileCopyFlags::TO_TILES | TileCopyFlags::TO_BUFFER, TileCopyFlags::all()] {
        assert_eq!(error(region, 0, flags), Some(TileError::CopyDirection { flags }));
    }
    let into_packed = error(TileRegion::run(at(1, 1, 6), 2), 0, TileCopyFlags::TO_BUFFER);
    assert_eq!(into_packed, Some(TileError::CopyOfPackedMips { tile: 28 }));
}
