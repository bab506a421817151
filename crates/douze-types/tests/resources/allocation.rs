//! Allocation info for one resource and for a set.

use crate::*;

fn pack(set: &[AllocationInfo]) -> Result<(Vec<u64>, AllocationInfo), AllocationError> {
    let mut packer = Packer::new();
    let offsets = set.iter().map(|&each| Ok(packer.push(each)?.offset));
    Ok((offsets.collect::<Result<_, _>>()?, packer.finish()))
}

#[test]
fn alloc_1_each_resource_of_a_set_can_be_placed_at_its_offset() {
    let [buffer, target] = [ResourceDesc::buffer(100), msaa_target(8, 8)].map(valid);
    let set = [
        (buffer, buffer.buffer_allocation_info().unwrap()),
        (target, target.texture_allocation_info(1024, 1024)),
    ];
    let (offsets, total) = pack(&set.map(|(_, info)| info)).unwrap();
    assert_eq!(offsets, [0, 4 * MIB]);

    let heap = HeapDesc::for_allocation(total, HeapType::Default).check(&basic()).unwrap();
    for ((desc, info), offset) in set.into_iter().zip(offsets) {
        check_placement(&heap, offset, &desc, info).unwrap();
    }
}

#[test]
fn alloc_2_a_mask_names_only_the_one_node() {
    assert_eq!([0, 1].map(check_node_mask), [Ok(()), Ok(())]);
    for mask in [2, 3, u32::MAX] {
        assert_breaks!("ALLOC-2", check_node_mask(mask), AllocationError::NodeMask { .. });
        let properties = HeapProperties { visible_node_mask: mask, ..HeapType::Default.into() };
        assert_breaks!("ALLOC-2", properties.check(&basic()), HeapError::NodeMask { .. });
    }
}

#[test]
fn alloc_3_the_size_leaves_room_to_meet_the_alignment_of_the_driver() {
    let desc = valid(texture(512, 512));
    assert_eq!(desc.texture_allocation_info(MIB, KIB), info(MIB, 64 * KIB));

    let padded = desc.texture_allocation_info(MIB, 256 * KIB);
    assert_eq!(padded, info(MIB + 192 * KIB, 64 * KIB));
    for offset in (0..MIB).step_by(64 << 10) {
        assert!(offset.next_multiple_of(256 * KIB) + MIB <= offset + padded.size_in_bytes);
    }
}

#[test]
fn alloc_4_extra_memory_counts_in_the_size_but_not_in_the_tiling() {
    let desc = valid(texture(256, 256).with_layout(TextureLayout::UndefinedSwizzle64Kb));
    let with_metadata = desc.texture_allocation_info(256 * KIB + 1, 64 * KIB);
    assert_eq!(with_metadata.size_in_bytes, 5 * TILE_BYTES);
    assert_eq!(ResourceTiling::new(&desc, None).unwrap().total_tiles(), 4);
}

#[test]
fn alloc_5_a_buffer_rounds_up_to_64_kib() {
    for (width, units) in [(1, 1), (64 * KIB, 1), (64 * KIB + 1, 2), (1 << 40, 1 << 24)] {
        let actual = valid(ResourceDesc::buffer(width)).buffer_allocation_info();
        assert_eq!(actual, Some(info(units * 64 * KIB, 64 * KIB)));
    }
}

#[test]
fn alloc_6_a_set_is_laid_out_like_a_struct() {
    #[repr(C)]
    struct Model(u8, u64, [u16; 3], u32, u8);
    use std::mem::offset_of;
    let offsets = [
        offset_of!(Model, 0),
        offset_of!(Model, 1),
        offset_of!(Model, 2),
        offset_of!(Model, 3),
        offset_of!(Model, 4),
    ];
    let word = align_of::<u64>() as u64;
    let packed = pack(&[info(1, 1), info(8, word), info(6, 2), info(4, 4), info(1, 1)]);
    let total = info(size_of::<Model>() as u64, word);
    assert_eq!(packed, Ok((offsets.map(|offset| offset as u64).to_vec(), total)));
}

#[test]
fn alloc_7_the_order_decides_between_8_and_12_mib() {
    let (tiny, msaa) = (info(64 * KIB, 64 * KIB), info(4 * MIB, 4 * MIB));
    for (set, size) in [([msaa, tiny, tiny], 8), ([tiny, msaa, tiny], 12), ([tiny, tiny, msaa], 8)]
    {
        assert_eq!(pack(&set).unwrap().1, info(size * MIB, 4 * MIB));
    }
}

#[test]
fn alloc_8_overflow_is_an_error_that_leaves_the_set_alone() {
    let half = info(1 << 63, 64 * KIB);
    for last in [half, info((1 << 63) - 1, 1), AllocationInfo::INVALID, info(1, 1 << 63)] {
        let mut packer = Packer::new();
        packer.push(half).unwrap();
        assert_breaks!("ALLOC-8", packer.push(last), AllocationError::Overflow { .. });
        assert_eq!(packer.finish(), half);
    }
    for alignment in [0, 3] {
        assert_breaks!("ALLOC-6", pack(&[info(1, alignment)]), AllocationError::Alignment { .. });
    }
    assert_eq!(valid(texture(4, 4)).texture_allocation_info(u64::MAX, 1), AllocationInfo::INVALID);
}

#[test]
fn alloc_9_an_empty_set_has_size_0_and_alignment_1() {
    assert_eq!(pack(&[]), Ok((vec![], info(0, 1))));
}

#[test]
fn alloc_10_a_refusal_of_small_alignment_shows_in_the_answer() {
    let desc = valid(texture(64, 64).with_alignment(4 * KIB));
    assert_eq!(desc.texture_allocation_info(16 * KIB, KIB), info(16 * KIB, 4 * KIB));
    assert_eq!(desc.texture_allocation_info(64 * KIB, 64 * KIB), info(64 * KIB, 64 * KIB));
}
