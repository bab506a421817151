//! The edges of footprints and subresource indices. The reference vectors hold the plain cases.

use crate::*;

fn depth_array() -> CheckedDesc {
    valid(ResourceDesc::texture_2d(Format::D24UnormS8Uint, 70, 9).with_mips(3).with_array_size(4))
}

#[test]
fn sub_1_indices_run_through_mips_then_slices_then_planes() {
    let desc = depth_array();
    assert_eq!(desc.subresource(17), Ok(Subresource { mip: 2, slice: 1, plane: 1 }));
    let indices = desc.all_subresources().iter().map(|each| desc.subresource_index(each).unwrap());
    assert!(indices.eq(0..24));
    assert_eq!(desc.subresource_range(ALL_SUBRESOURCES), Ok(desc.all_subresources()));
}

#[test]
fn sub_1_what_the_resource_lacks_is_refused() {
    let (desc, all) = (depth_array(), depth_array().all_subresources());
    assert_breaks!("SUB-1", desc.subresource(24), SubresourceError::IndexOutOfRange { .. });
    let result = desc.subresource_index(Subresource { mip: 3, slice: 0, plane: 0 });
    assert_breaks!("SUB-1", result, SubresourceError::OutOfRange { axis: "mip", .. });
    for range in [
        SubresourceRange { first_slice: u32::MAX, ..all },
        SubresourceRange { plane_count: 0, ..all },
    ] {
        let result = desc.check_subresource_range(&range);
        assert_breaks!("SUB-1", result, SubresourceError::RangeOutOfRange { .. });
    }
}

#[test]
fn foot_5_any_run_of_subresources_is_laid_out_as_if_one_by_one() {
    let desc = depth_array();
    for (first, end) in (0..=24).flat_map(|first| (first..=24).map(move |end| (first, end))) {
        let mut expected = Footprints::default();
        for index in first..end {
            let mut entry = desc.copyable_footprint(index).unwrap();
            let start = expected.total_bytes.next_multiple_of(512);
            let pitch = u64::from(entry.placed.footprint.row_pitch);
            entry.placed.offset = 7 + start;
            expected.total_bytes = start + u64::from(entry.rows - 1) * pitch + entry.row_size;
            expected.entries.push(entry);
        }
        assert_eq!(desc.copyable_footprints(first, end - first, 7), Ok(expected));
    }
}

#[test]
fn foot_5_a_base_offset_that_overflows_is_an_error() {
    let desc = valid(texture(1, 1));
    assert_eq!(desc.copyable_footprints(0, 1, u64::MAX - 4).unwrap().total_bytes, 4);
    let result = desc.copyable_footprints(0, 1, u64::MAX - 3);
    assert_breaks!("FOOT-5", result, FootprintError::OffsetOverflow { .. });
}

#[test]
fn foot_6_a_buffer_must_fit_the_32_bit_pitch() {
    let footprint = |size| valid(ResourceDesc::buffer(size)).copyable_footprint(0);
    assert_eq!(footprint(0xFFFF_FF00).unwrap().placed.footprint.row_pitch, 0xFFFF_FF00);
    assert_breaks!("FOOT-6", footprint(0xFFFF_FF01), FootprintError::BufferTooLarge { .. });
}

#[test]
fn foot_7_a_range_past_the_end_fails_whole() {
    for (first, count) in [(0, 25), (24, 1), (1, u32::MAX), (u32::MAX, 2)] {
        let result = depth_array().copyable_footprints(first, count, 0);
        assert_breaks!("FOOT-7", result, FootprintError::OutOfRange { available: 24, .. });
    }
}
