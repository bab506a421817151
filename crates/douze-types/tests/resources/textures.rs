//! The rules for a texture's size, format, mips and samples.

use crate::*;

/// The levels on both sides of the change in limits, with their size and array limits.
const LIMITS: [(FeatureLevel, u32, u16); 4] = [
    (FeatureLevel::Level9_1, 8192, 512),
    (FeatureLevel::Level10_1, 8192, 512),
    (FeatureLevel::Level11_0, 16384, 2048),
    (FeatureLevel::Level12_2, 16384, 2048),
];

#[test]
fn desc_12_only_the_driver_knows_the_size_of_a_texture() {
    let desc = valid(texture(256, 256));
    assert_eq!(desc.buffer_allocation_info(), None);
    assert_eq!(desc.texture_allocation_info(300_000, 1024), info(5 * 64 * KIB, 64 * KIB));
}

#[test]
fn desc_13_no_size_is_zero_and_compressed_sizes_are_texels() {
    for desc in [texture(0, 4), texture(4, 0), texture(4, 4).with_array_size(0)] {
        assert_breaks!("DESC-13", check(desc), DescError::EmptyTexture { .. });
    }
    let compressed = valid(ResourceDesc::texture_2d(Format::Bc1Unorm, 16, 8));
    let footprint = compressed.copyable_footprint(0).unwrap();
    assert_eq!((footprint.row_size, footprint.rows), (4 * 8, 2));
}

#[test]
fn desc_14_a_1d_texture_is_one_row_within_the_limits_of_its_level() {
    let line = |width, slices| ResourceDesc::texture_1d(RGBA8, width).with_array_size(slices);
    let tall = ResourceDesc { height: 2, ..line(4, 1) };
    assert_breaks!("DESC-14", check(tall), DescError::Texture1dHeight { height: 2 });

    for (level, size, slices) in LIMITS {
        let profile = Profile::reference(level);
        assert_eq!(line(size, slices).check(&profile).unwrap().array_size(), slices.into());
        for desc in [line(size + 1, 1), line(1, slices + 1)] {
            assert_breaks!("DESC-14", desc.check(&profile), DescError::Texture1dTooLarge { .. });
        }
    }
}

#[test]
fn desc_15_a_2d_texture_is_within_the_limits_of_its_level() {
    // Cut to 32 bits, this width would be valid.
    let wrapping = ResourceDesc { width: (1 << 32) + 4, ..texture(4, 4) };
    for (level, size, slices) in LIMITS {
        let profile = Profile::reference(level);
        let largest = texture(size, size).with_array_size(slices).check(&profile).unwrap();
        assert_eq!((largest.array_size(), largest.depth()), (slices.into(), 1));

        let long = texture(1, 1).with_array_size(slices + 1);
        for desc in [texture(size + 1, 1), texture(1, size + 1), long, wrapping] {
            assert_breaks!("DESC-15", desc.check(&profile), DescError::Texture2dTooLarge { .. });
        }
    }
}

#[test]
fn desc_16_a_3d_texture_has_2048_texels_a_side_at_every_level() {
    let volume = |x, y, z| ResourceDesc::texture_3d(RGBA8, x, y, z);
    for (level, ..) in LIMITS {
        let profile = Profile::reference(level);
        let largest = volume(2048, 2048, 2048).check(&profile).unwrap();
        assert_eq!((largest.array_size(), largest.depth()), (1, 2048));
        for desc in [volume(2049, 1, 1), volume(1, 2049, 1), volume(1, 1, 2049)] {
            assert_breaks!("DESC-16", desc.check(&profile), DescError::Texture3dTooLarge { .. });
        }
    }
}

#[test]
fn desc_17_the_device_must_have_the_format_in_that_dimension() {
    valid(ResourceDesc::texture_3d(Format::Bc7Unorm, 4, 4, 4));
    let unknown = ResourceDesc::texture_2d(Format::Unknown, 4, 4);
    for desc in [unknown, ResourceDesc::texture_1d(Format::Bc1Unorm, 4)] {
        assert_breaks!("DESC-17", check(desc), DescError::UnsupportedFormat { .. });
    }

    let mut profile = basic();
    profile.formats[RGBA8].support1 -= FormatSupport1::TEXTURE3D;
    let result = ResourceDesc::texture_3d(RGBA8, 4, 4, 4).check(&profile);
    assert_breaks!("DESC-17", result, DescError::UnsupportedFormat { format: RGBA8, .. });
}

#[test]
fn desc_18_zero_mips_is_the_full_chain_and_more_is_invalid() {
    for (desc, chain) in [
        (texture(1, 1), 1),
        (texture(255, 3), 8),
        (texture(3, 256), 9),
        (texture(16384, 1), 15),
        (texture(2, 2).with_array_size(512), 2),
        (ResourceDesc::texture_3d(RGBA8, 2, 2, 512), 10),
    ] {
        assert_eq!(valid(desc.with_mips(0)), valid(desc.with_mips(chain)));
        assert_breaks!("DESC-18", check(desc.with_mips(chain + 1)), DescError::TooManyMips { .. });
    }
    let volume = valid(ResourceDesc::texture_3d(RGBA8, 100, 3, 17).with_mips(0));
    assert_eq!(volume.mip_extent(2), Extent::new(25, 1, 4));
}

#[test]
fn desc_19_where_mips_are_ruled_out_the_caller_passes_one() {
    let mut profile = capable();
    profile.formats[Format::R8Unorm].support1 -= FormatSupport1::MIP;
    let mipless_format = ResourceDesc::texture_2d(Format::R8Unorm, 64, 64);
    for desc in [msaa_target(64, 64), cross_adapter_texture(), mipless_format] {
        desc.check(&profile).unwrap();
        for mips in [0, 2] {
            let result = desc.with_mips(mips).check(&profile);
            assert_breaks!("DESC-19", result, DescError::MipsExcluded { .. });
        }
    }
    // This 0 would resolve to 1.
    let result = heaps::commit(texture(1, 1).with_mips(0), HeapType::Default, heaps::DISPLAY);
    assert_breaks!("DESC-19", result, HeapError::DisplayMips { mip_levels: 0 });
}

#[test]
fn desc_20_only_a_2d_target_is_multisampled() {
    valid(depth_target().with_samples(4));
    let quality_alone = SampleDesc { count: 1, quality: 1 };
    for sample_desc in [SampleDesc::new(4), quality_alone] {
        let plain = ResourceDesc { sample_desc, ..texture(4, 4) };
        assert_breaks!("DESC-20", check(plain), DescError::MultisampledWithoutTarget { .. });
        for dimension in [ResourceDimension::Texture1d, ResourceDimension::Texture3d] {
            let desc = ResourceDesc { dimension, sample_desc, ..msaa_target(4, 1) };
            assert_breaks!("DESC-20", check(desc), DescError::MultisampledDimension { .. });
        }
    }
}

#[test]
fn desc_21_multisampling_excludes_swizzle_unordered_access_sharing_and_display() {
    let desc = msaa_target(64, 64);
    for flags in [UAV, SIMULTANEOUS] {
        assert_breaks!(
            "DESC-21",
            check(desc.with_flags(flags)),
            DescError::MultisampledFlags { .. }
        );
    }
    let swizzled = desc.with_layout(TextureLayout::StandardSwizzle64Kb);
    assert_breaks!("DESC-21", check(swizzled), DescError::MultisampledStandardSwizzle);
    let displayed = heaps::commit(desc, HeapType::Default, heaps::DISPLAY);
    assert_breaks!("DESC-21", displayed, HeapError::DisplayMultisampled { count: 4 });
}

#[test]
fn desc_22_the_quality_levels_decide_which_samples_are_valid() {
    let mut profile = basic();
    profile.formats[RGBA8].sample_counts = 1 | 4;
    let sampled = |count, quality| {
        let sample_desc = SampleDesc { count, quality };
        ResourceDesc { sample_desc, ..msaa_target(4, 4) }.check(&profile)
    };
    assert_eq!([2, 3, 4].map(|count| profile.formats[RGBA8].quality_levels(count)), [0, 0, 1]);
    sampled(4, 0).unwrap();
    sampled(4, SampleDesc::STANDARD_PATTERN).unwrap();
    for (count, quality) in [(8, 0), (4, 1), (1, 1)] {
        assert_breaks!("DESC-22", sampled(count, quality), DescError::UnsupportedSamples { .. });
    }
    for count in [0, 3, 64, u32::MAX] {
        assert_breaks!("DESC-22", sampled(count, 0), DescError::SampleCount { .. });
    }
}

#[test]
fn desc_23_the_top_mip_has_whole_blocks_unless_the_device_allows_less() {
    let compressed = |width, height| ResourceDesc::texture_2d(Format::Bc3Unorm, width, height);
    valid(compressed(12, 20).with_mips(0));
    for desc in [compressed(6, 4), compressed(4, 1)] {
        assert_breaks!("DESC-23", check(desc), DescError::PartialBlocks { .. });
        desc.check(&Profile { unaligned_block_textures: true, ..basic() }).unwrap();
    }
}

#[test]
fn desc_24_video_has_one_mip_and_whole_chroma_samples() {
    let video = ResourceDesc::texture_2d;
    valid(video(Format::Nv12, 6, 2).with_array_size(3));
    valid(video(Format::P208, 2, 3));
    for desc in [
        video(Format::Nv12, 3, 2),
        video(Format::P010, 2, 3),
        video(Format::Nv11, 6, 1),
        video(Format::V208, 1, 1),
        video(Format::Yuy2, 3, 1),
    ] {
        assert_breaks!("DESC-24", check(desc), DescError::SubsampledSize { .. });
    }
    let result = check(video(Format::Nv12, 4, 4).with_mips(0));
    assert_breaks!("DESC-24", result, DescError::PlanarVideoMips { .. });
}

#[test]
fn desc_25_depth_with_stencil_has_two_planes_and_any_size() {
    for format in [Format::R24G8Typeless, Format::D32FloatS8X24Uint] {
        let desc = valid(ResourceDesc::texture_2d(format, 7, 5).with_mips(0));
        assert_eq!(desc.subresource_count(), 2 * 3);
    }
    assert_eq!(valid(depth_target()).subresource_count(), 1);
}

#[test]
fn fb_1_to_4_a_feedback_map_has_a_region_that_fits_its_texture() {
    let map = ResourceDesc::texture_2d(Format::SamplerFeedbackMinMipOpaque, 64, 32);
    let with_region = |width, height| map.with_flags(UAV).with_mip_region(width, height);
    valid(with_region(32, 4).with_mips(0));

    let ordinary = check(texture(64, 64).with_mip_region(4, 4));
    assert_breaks!("FB-1", ordinary, DescError::MipRegionWithoutFeedback { .. });
    let unsupported = with_region(4, 4).check(&basic());
    assert_breaks!("FB-2", unsupported, DescError::FeedbackUnsupported { .. });
    valid(map.with_mip_region(4, 4));
    let volume = ResourceDesc { dimension: ResourceDimension::Texture3d, ..with_region(4, 4) };
    assert_breaks!("FB-3", check(volume), DescError::FeedbackMap { .. });
    for (width, height) in [(0, 0), (2, 4), (12, 4), (4, 32)] {
        assert_breaks!("FB-4", check(with_region(width, height)), DescError::MipRegionSize { .. });
    }
}
