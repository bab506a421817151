//! The rules for heaps, and for committing and placing resources.

use crate::*;
use CpuPageProperty::{NotAvailable, WriteBack, WriteCombine};
use MemoryPool::{L0, L1};

pub const DISPLAY: HeapFlags = HeapFlags::ALLOW_DISPLAY;
pub const SHARED_CROSS_ADAPTER: HeapFlags =
    HeapFlags::SHARED.union(HeapFlags::SHARED_CROSS_ADAPTER);

const BUFFER: ResourceDesc = ResourceDesc::buffer(256);

pub fn commit(
    desc: ResourceDesc,
    properties: impl Into<HeapProperties>,
    flags: HeapFlags,
) -> Result<(), HeapError> {
    check_committed(&desc, &valid(desc), &properties.into(), flags, &capable())
}

fn heap(flags: HeapFlags) -> HeapDesc {
    HeapDesc::new(MIB, HeapType::Default).with_flags(flags)
}

fn place(heap: HeapDesc, offset: u64, desc: ResourceDesc) -> Result<(), HeapError> {
    let desc = valid(desc);
    check_placement(&heap.check(&capable())?, offset, &desc, info(desc.alignment, desc.alignment))
}

#[test]
fn heap_1_only_custom_heaps_choose_their_pages_and_gpu_upload_is_optional() {
    let names = [1, 2, 3, 4, 5].map(|value| HeapType::from_raw(value).unwrap().name());
    assert_eq!(names, ["DEFAULT", "UPLOAD", "READBACK", "CUSTOM", "GPU_UPLOAD"]);

    let pooled = HeapProperties { memory_pool_preference: L0, ..HeapType::Upload.into() };
    assert_breaks!("HEAP-1", pooled.check(&basic()), HeapError::PropertiesWithoutCustom { .. });
    for properties in [HeapType::GpuUpload.into(), HeapProperties::custom(WriteCombine, L1)] {
        properties.check(&capable()).unwrap();
        assert_breaks!("HEAP-1", properties.check(&basic()), HeapError::GpuUploadUnsupported);
    }
}

#[test]
fn heap_2_a_custom_heap_names_memory_that_the_device_has() {
    let custom = HeapProperties::custom;
    let incomplete = custom(WriteBack, MemoryPool::Unknown).check(&basic());
    assert_breaks!("HEAP-2", incomplete, HeapError::CustomIncomplete { .. });
    assert_breaks!("HEAP-2", custom(WriteBack, L1).check(&capable()), HeapError::CachedVideoPool);
    let unified = custom(NotAvailable, L1).check(&Profile { uma: true, ..basic() });
    assert_breaks!("HEAP-2", unified, HeapError::VideoPoolOnUma);
}

#[test]
fn heap_2_each_type_has_a_valid_custom_equivalent() {
    let types = [HeapType::Default, HeapType::Upload, HeapType::Readback, HeapType::GpuUpload];
    for (uma, cache_coherent_uma, written, video) in [
        (false, false, WriteCombine, L1),
        (true, false, WriteCombine, L0),
        (true, true, WriteBack, L0),
    ] {
        let profile = Profile { uma, cache_coherent_uma, ..capable() };
        let expected = [(NotAvailable, video), (written, L0), (WriteBack, L0), (written, video)];
        for (heap_type, (page, pool)) in types.into_iter().zip(expected) {
            let custom = HeapProperties::from(heap_type).custom_equivalent(&profile);
            assert_eq!(custom, HeapProperties::custom(page, pool));
            custom.check(&profile).unwrap();
        }
    }
}

#[test]
fn heap_3_flags_have_the_header_values_and_no_others() {
    assert_eq!(HeapFlags::all().bits(), 0x3FED);
    assert_eq!(HeapCategory::ALL.map(|category| category.only_flags().bits()), [0xC0, 0x84, 0x44]);
    let undefined = HeapFlags::from_bits_retain(0x2);
    let (placed, committed) =
        (place(heap(undefined), 0, BUFFER), commit(BUFFER, HeapType::Default, undefined));
    for result in [placed, committed] {
        assert_breaks!("HEAP-3", result, HeapError::UndefinedFlags { bits: 0x2 });
    }
}

#[test]
fn heap_3_protection_is_refused_rather_than_left_out() {
    let flags = HeapFlags::HARDWARE_PROTECTED;
    for result in [place(heap(flags), 0, BUFFER), commit(BUFFER, HeapType::Default, flags)] {
        assert_breaks!("HEAP-3", result, HeapError::Protected);
    }
}

#[test]
fn heap_4_tier_1_keeps_the_three_categories_apart() {
    let categories = [BUFFER.with_flags(RT), depth_target(), texture(4, 4).with_flags(UAV)];
    assert_eq!(categories.map(|desc| valid(desc).category()), HeapCategory::ALL);

    let tier_1 = Profile { heap_tier: ResourceHeapTier::Tier1, ..basic() };
    for category in HeapCategory::ALL {
        heap(category.only_flags()).check(&tier_1).unwrap();
        heap(category.deny_flag()).check(&basic()).unwrap();
        let mixed = heap(category.deny_flag()).check(&tier_1);
        assert_breaks!("HEAP-4", mixed, HeapError::MixedOnTier1 { .. });
    }
    let closed = heap(HeapFlags::ALLOW_ONLY_BUFFERS | HeapFlags::DENY_BUFFERS).check(&basic());
    assert_breaks!("HEAP-4", closed, HeapError::DeniesEverything);
    let committed = commit(BUFFER, HeapType::Default, HeapFlags::ALLOW_ONLY_BUFFERS);
    assert_breaks!("HEAP-4", committed, HeapError::CommittedWithDenials { .. });
}

#[test]
fn heap_5_a_heap_has_any_size_but_zero_and_one_of_two_alignments() {
    let sized = |size, alignment| {
        HeapDesc::new(size, HeapType::Default).with_alignment(alignment).check(&basic())
    };
    assert_eq!(sized(1, 0).unwrap().alignment, 64 * KIB);
    assert_eq!(sized(1000, 4 * MIB).unwrap().alignment, 4 * MIB);
    for size in [0, u64::MAX] {
        assert_breaks!("HEAP-5", sized(size, 0), HeapError::Size { .. });
    }
    assert_breaks!("HEAP-5", sized(MIB, 4 * KIB), HeapError::Alignment { alignment: 4096 });
}

#[test]
fn heap_6_upload_and_readback_heaps_hold_plain_buffers() {
    for heap_type in [HeapType::Upload, HeapType::Readback] {
        let both = |desc| {
            [
                commit(desc, heap_type, HeapFlags::NONE),
                place(HeapDesc::new(MIB, heap_type), 0, desc),
            ]
        };
        assert_eq!(both(BUFFER), [Ok(()), Ok(())]);
        for result in both(texture(4, 4)) {
            assert_breaks!("HEAP-6", result, HeapError::TextureInStagingHeap { .. });
        }
        for result in [RT, UAV].into_iter().flat_map(|flags| both(BUFFER.with_flags(flags))) {
            assert_breaks!("HEAP-6", result, HeapError::WritableInStagingHeap { .. });
        }
    }
    commit(texture(4, 4), HeapType::GpuUpload, HeapFlags::NONE).unwrap();
    commit(texture(4, 4), HeapProperties::custom(WriteBack, L0), HeapFlags::NONE).unwrap();
}

#[test]
fn heap_7_the_heap_type_decides_the_state_that_a_buffer_starts_in() {
    use ResourceStates as S;
    let start = |heap_type: HeapType, state| {
        StateRules::new(&valid(BUFFER), &heap_type.into(), state).map(|rules| rules.initial_state())
    };
    assert_eq!(start(HeapType::Upload, S::GENERIC_READ_XBOX_ONE), Ok(S::GENERIC_READ));
    assert_eq!(start(HeapType::Readback, S::COMMON), Ok(S::COPY_DEST));
    assert_eq!(start(HeapType::Default, S::COPY_DEST), Ok(S::COMMON));
    for result in [start(HeapType::Upload, S::COPY_DEST), start(HeapType::Readback, S::COPY_SOURCE)]
    {
        assert_breaks!("HEAP-7", result, StateError::WrongInitialState { .. });
    }
}

#[test]
fn heap_8_only_a_committed_scan_out_texture_is_displayable() {
    let frame = texture(64, 64).with_flags(RT);
    commit(frame.with_array_size(2), HeapType::Default, DISPLAY).unwrap();
    for result in [
        place(heap(DISPLAY), 0, frame),
        commit(frame, HeapType::GpuUpload, DISPLAY),
        commit(BUFFER, HeapType::Default, DISPLAY),
        commit(depth_target(), HeapType::Default, DISPLAY),
        commit(frame.with_array_size(3), HeapType::Default, DISPLAY),
        commit(frame.with_alignment(64 * KIB), HeapType::Default, DISPLAY),
        commit(frame.with_layout(TextureLayout::UndefinedSwizzle64Kb), HeapType::Default, DISPLAY),
    ] {
        assert_breaks!("HEAP-8", result, HeapError::Display { .. });
    }
}

#[test]
fn heap_9_a_shared_heap_is_hidden_from_the_cpu() {
    let shared = |properties, flags| HeapDesc { properties, ..heap(flags) }.check(&capable());
    let default = HeapType::Default.into();
    shared(HeapProperties::custom(NotAvailable, L0), SHARED_CROSS_ADAPTER).unwrap();
    let visible = shared(HeapType::Upload.into(), HeapFlags::SHARED);
    assert_breaks!("HEAP-9", visible, HeapError::SharedCpuVisible);
    for result in [
        shared(default, HeapFlags::SHARED_CROSS_ADAPTER),
        shared(default, SHARED_CROSS_ADAPTER | HeapFlags::ALLOW_ONLY_BUFFERS),
        shared(HeapProperties::custom(NotAvailable, L1), SHARED_CROSS_ADAPTER),
    ] {
        assert_breaks!("HEAP-9", result, HeapError::CrossAdapterHeap { .. });
    }
}

#[test]
fn heap_10_the_creation_flags_are_not_reported() {
    let flags = HeapFlags::CREATE_NOT_ZEROED | HeapFlags::CREATE_NOT_RESIDENT | HeapFlags::SHARED;
    assert_eq!(heap(flags).check(&basic()).unwrap().reported().flags, HeapFlags::SHARED);
}

#[test]
fn place_1_a_resource_is_aligned_inside_a_heap_that_takes_its_kind() {
    let any = heap(HeapFlags::NONE);
    place(any, MIB - 64 * KIB, BUFFER).unwrap();
    place(any, 4 * KIB, texture(4, 4).with_alignment(4 * KIB)).unwrap();
    for offset in [MIB, 0u64.wrapping_sub(64 * KIB)] {
        assert_breaks!("PLACE-1", place(any, offset, BUFFER), HeapError::PastEnd { .. });
    }
    for offset in [4 * KIB, u64::MAX] {
        assert_breaks!("PLACE-1", place(any, offset, BUFFER), HeapError::MisalignedOffset { .. });
    }
    let denied = place(heap(HeapFlags::ALLOW_ONLY_BUFFERS), 0, depth_target());
    assert_breaks!("PLACE-1", denied, HeapError::CategoryDenied { .. });
    assert_breaks!("PLACE-1", place(any, 0, msaa_target(4, 4)), HeapError::HeapUnderaligned { .. });
}

#[test]
fn place_2_only_targets_take_a_clear_value() {
    let value = ClearValue::Color { format: RGBA8, color: [0.0; 4] };
    value.check(&valid(texture(4, 4).with_flags(RT))).unwrap();
    for desc in [BUFFER, BUFFER.with_flags(RT), texture(4, 4)] {
        let result = value.check(&valid(desc));
        assert_breaks!("PLACE-2", result, HeapError::ClearValueWithoutTarget { .. });
    }
}
