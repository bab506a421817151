//! What a description is, and the rules for buffers.

use crate::*;

const BUFFER: ResourceDesc = ResourceDesc::buffer(256);

#[test]
fn desc_1_one_type_holds_every_field_at_its_header_width() {
    let desc = ResourceDesc {
        dimension: ResourceDimension::Texture2d,
        alignment: 0u64,
        width: 64u64,
        height: 32u32,
        depth_or_array_size: 1u16,
        mip_levels: 1u16,
        format: RGBA8,
        sample_desc: SampleDesc { count: 1, quality: 0 },
        layout: TextureLayout::Unknown,
        flags: RT | UAV,
        sampler_feedback_mip_region: MipRegion { width: 0, height: 0, depth: 0 },
    };
    assert_eq!(desc, texture(64, 32).with_flags(RT).with_flags(UAV));
}

#[test]
fn desc_2_the_reported_description_has_its_zeros_resolved() {
    let reported = valid(texture(64, 32).with_mips(0)).reported(info(64 * KIB, 64 * KIB));
    assert_eq!(reported, texture(64, 32).with_mips(7).with_alignment(64 * KIB));
    assert_eq!(*valid(reported), reported);
}

#[test]
fn desc_3_dimensions_have_the_header_values_and_unknown_is_invalid() {
    let values: Vec<_> = ResourceDimension::ALL.iter().map(|&d| (d.name(), d as u32)).collect();
    let header = ["UNKNOWN", "BUFFER", "TEXTURE1D", "TEXTURE2D", "TEXTURE3D"];
    assert_eq!(values, header.into_iter().zip(0..).collect::<Vec<_>>());

    let desc = ResourceDesc { dimension: ResourceDimension::Unknown, ..texture(4, 4) };
    assert_breaks!("DESC-3", check(desc), DescError::UnknownDimension);
}

#[test]
fn desc_4_a_texture_within_the_limits_is_valid_however_much_memory_it_needs() {
    let desc = ResourceDesc::texture_2d(Format::R32G32B32A32Float, 16384, 16384);
    let footprints = valid(desc.with_array_size(2048)).copyable_footprints(0, 2048, 0).unwrap();
    assert_eq!(footprints.total_bytes, 8 << 40);
}

#[test]
fn desc_5_a_buffer_has_from_one_byte_to_the_address_space() {
    let profile = Profile { address_bits_per_process: 36, ..basic() };
    for size in [1, 1 << 36] {
        assert_eq!(ResourceDesc::buffer(size).check(&profile).unwrap().width, size);
    }
    for size in [0, (1 << 36) + 1, u64::MAX] {
        let result = ResourceDesc::buffer(size).check(&profile);
        assert_breaks!("DESC-5", result, DescError::BufferSize { limit: 0x10_0000_0000, .. });
    }
}

#[test]
fn desc_6_a_buffer_is_aligned_to_64_kib() {
    for alignment in [0, 64 * KIB] {
        assert_eq!(valid(BUFFER.with_alignment(alignment)).alignment, 64 * KIB);
    }
    for alignment in [1, 256, 4 * KIB, 4 * MIB, u64::MAX] {
        let result = check(BUFFER.with_alignment(alignment));
        assert_breaks!("DESC-6", result, DescError::BufferAlignment { .. });
    }
}

#[test]
fn desc_7_a_buffer_has_one_row_slice_and_mip() {
    for n in [0, 2] {
        let tall = ResourceDesc { height: n.into(), ..BUFFER };
        for desc in [tall, BUFFER.with_array_size(n), BUFFER.with_mips(n)] {
            assert_breaks!("DESC-7", check(desc), DescError::BufferShape { .. });
        }
    }
}

#[test]
fn desc_8_a_buffer_has_no_format() {
    let result = check(ResourceDesc { format: Format::R32Uint, ..BUFFER });
    assert_breaks!("DESC-8", result, DescError::BufferFormat { format: Format::R32Uint });
}

#[test]
fn desc_9_a_buffer_has_one_sample_at_quality_zero() {
    for (count, quality) in [(0, 0), (4, 0), (1, 1)] {
        let result = check(ResourceDesc { sample_desc: SampleDesc { count, quality }, ..BUFFER });
        assert_breaks!("DESC-9", result, DescError::BufferSamples { .. });
    }
}

#[test]
fn desc_10_a_buffer_is_row_major() {
    for &layout in TextureLayout::ALL.iter().filter(|&&layout| layout != TextureLayout::RowMajor) {
        let result = check(BUFFER.with_layout(layout));
        assert_breaks!("DESC-10", result, DescError::BufferLayout { .. });
    }
}

#[test]
fn desc_11_a_buffer_pays_nothing_for_its_flags_and_is_always_simultaneous() {
    let flagged = valid(BUFFER.with_flags(RT | UAV));
    assert_eq!(flagged.buffer_allocation_info(), valid(BUFFER).buffer_allocation_info());
    assert!(BUFFER.is_simultaneous_access());
    for flags in [DS, SIMULTANEOUS] {
        assert_breaks!("DESC-11", check(BUFFER.with_flags(flags)), DescError::BufferFlags { .. });
    }
}
