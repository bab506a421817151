//! Default, small and tight alignment.

use crate::*;

const TILED: TextureLayout = TextureLayout::UndefinedSwizzle64Kb;

#[test]
fn align_1_a_texture_asks_for_one_of_three_alignments() {
    for alignment in [4 * KIB, 64 * KIB, 4 * MIB] {
        assert_eq!(valid(texture(4, 4).with_alignment(alignment)).alignment, alignment);
    }
    for alignment in [1, 256, 8 * KIB, 2 * MIB, u64::MAX] {
        let result = check(texture(4, 4).with_alignment(alignment));
        assert_breaks!("ALIGN-1", result, DescError::TextureAlignment { .. });
    }
}

#[test]
fn align_2_zero_is_4_mib_when_multisampled_and_never_the_small_alignment() {
    assert_eq!(valid(texture(1, 1)).alignment, 64 * KIB);
    assert_eq!(valid(msaa_target(1, 1)).alignment, 4 * MIB);
    assert_eq!(valid(msaa_target(1, 1).with_layout(TILED)).alignment, 64 * KIB);
}

#[test]
fn align_3_4_kib_is_for_small_textures_that_are_not_targets() {
    let small = |desc: ResourceDesc| check(desc.with_alignment(4 * KIB));
    small(texture(64, 64).with_flags(UAV)).unwrap();
    for desc in [texture(4, 4).with_flags(RT), depth_target(), msaa_target(4, 4)] {
        assert_breaks!("ALIGN-3", small(desc), DescError::SmallAlignedTarget);
    }
    let tiled = small(texture(4, 4).with_layout(TILED));
    assert_breaks!("ALIGN-3", tiled, DescError::LayoutAlignment { .. });
}

#[test]
fn align_4_64_kib_is_for_small_multisampled_textures_unless_the_device_allows_any() {
    assert_eq!(msaa_target(512, 512).small_alignment(), Some(64 * KIB));
    valid(msaa_target(512, 512).with_alignment(64 * KIB));

    let large = msaa_target(513, 512).with_alignment(64 * KIB);
    let result = check(large);
    assert_breaks!(
        "ALIGN-5",
        result,
        DescError::TooLargeForSmallAlignment { tiles: 72, limit: 64, .. }
    );
    large.check(&Profile { msaa_64kb_alignment: true, ..basic() }).unwrap();
}

#[test]
fn align_5_only_the_top_mip_of_one_slice_counts() {
    let desc = texture(128, 128).with_array_size(2048).with_mips(0);
    assert_eq!(valid(desc.with_alignment(4 * KIB)).alignment, 4 * KIB);
    assert_eq!(texture(129, 128).small_alignment(), None);
}

#[test]
fn align_6_tiles_decide_and_not_bytes() {
    let result = check(texture(129, 97).with_alignment(4 * KIB));
    assert_breaks!(
        "ALIGN-5",
        result,
        DescError::TooLargeForSmallAlignment { tiles: 20, limit: 16, .. }
    );
    let slab = ResourceDesc::texture_3d(Format::R8Unorm, 256, 256, 1);
    assert_eq!(slab.small_estimate().unwrap().tiles, 256);
    let line = ResourceDesc::texture_1d(Format::R32G32B32Float, 1);
    assert_eq!(line.small_estimate().unwrap().tile, Extent::new(341, 1, 1));
}

#[test]
fn align_7_samples_shrink_the_tile_and_32_have_none() {
    let tile = |samples| standard_tile_shape(ResourceDimension::Texture2d, RGBA8, samples);
    let sides = [2, 4, 8, 16].map(|samples| tile(samples).map(|tile| (tile.width, tile.height)));
    assert_eq!(sides, [(64, 128), (64, 64), (32, 64), (32, 32)].map(Some));

    let mut profile = basic();
    profile.formats[RGBA8].sample_counts |= 32;
    let result = msaa_target(4, 4).with_samples(32).with_alignment(64 * KIB).check(&profile);
    assert_breaks!("ALIGN-7", result, DescError::NoSmallTileShape { samples: 32 });
}

#[test]
fn align_8_tight_alignment_needs_support_and_a_free_hand() {
    let tight = texture(4, 4).with_flags(TIGHT);
    assert_breaks!("ALIGN-8", tight.check(&basic()), DescError::TightAlignmentUnsupported);
    let aligned = check(tight.with_alignment(64 * KIB));
    assert_breaks!("ALIGN-8", aligned, DescError::TightAlignmentWithAlignment { .. });
    let tiled = check(tight.with_layout(TILED));
    assert_breaks!("ALIGN-8", tiled, DescError::TightAlignmentWithLayout { .. });
    assert_eq!(valid(cross_adapter_texture().with_flags(TIGHT)).alignment, 64 * KIB);
}

#[test]
fn align_9_a_tight_buffer_takes_256_bytes_placed_and_4_kib_committed() {
    let desc = valid(ResourceDesc::buffer(300).with_flags(TIGHT));
    let placed = desc.buffer_allocation_info().unwrap();
    assert_eq!((placed, placed.committed()), (info(512, 256), info(4 * KIB, 4 * KIB)));
    assert_eq!(desc.reported(placed), desc.with_alignment(256));
}

#[test]
fn align_9_a_tight_texture_gets_the_alignment_of_its_driver_up_to_a_ceiling() {
    let alignment = |desc: ResourceDesc, driver| {
        valid(desc.with_flags(TIGHT)).texture_allocation_info(1000, driver).alignment
    };
    assert_eq!(alignment(texture(4, 4), 1), 8);
    assert_eq!(alignment(texture(4, 4), 1024), 1024);
    assert_eq!(alignment(texture(4, 4), 256 * KIB), 4 * KIB);
    assert_eq!(alignment(texture(512, 512), 256 * KIB), 64 * KIB);
}
