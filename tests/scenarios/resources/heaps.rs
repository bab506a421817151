//! Allocation info, heaps and placement.

use douze::{
    AllocationError, DescError, Error, Format, HeapCategory, HeapDesc, HeapError, HeapFlags,
    HeapType, Resource, ResourceDesc, ResourceFlags, ResourceHeapTier, ResourceStates as States,
    UsageError, feature,
};
use douze_tests::{Gpu, Profile, Result, assert_error, pattern, require, scenarios};

scenarios![
    two_tiny_buffers_and_a_tiny_msaa_target_pack_like_a_struct,
    large_targets_placed_back_to_back_keep_their_texels,
    small_alignment_follows_the_tile_estimate_and_shows_in_the_answer,
    tight_resources_lie_close_together_and_stay_apart,
    a_tight_resources_own_description_makes_another,
    a_resource_that_passes_the_end_of_its_heap_is_refused,
    allocation_info_refuses_bad_sets_and_never_varies,
    heaps_of_every_type_start_as_zeros,
    get_desc_resolves_mips_and_alignment,
    only_cpu_visible_buffers_map,
    heap_tier_1_keeps_categories_apart,
    display_shared_and_cross_adapter_textures_are_ordinary,
];

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const RGBA: Format = Format::R8G8B8A8Unorm;

fn target(width: u32, height: u32) -> ResourceDesc {
    ResourceDesc::texture_2d(RGBA, width, height).with_flags(ResourceFlags::ALLOW_RENDER_TARGET)
}

/// `descs`, which are of one category or on heap tier 2, at the offsets that allocation info gives.
fn pack(gpu: &Gpu, descs: &[ResourceDesc]) -> Result<Vec<Resource>> {
    let (info, places) = gpu.device.get_resource_allocation_info(0, descs)?;
    let flags = match gpu.device.profile().heap_tier {
        ResourceHeapTier::Tier1 => descs[0].check(gpu.device.profile())?.category().only_flags(),
        _ => HeapFlags::NONE,
    };
    // This moves the next heap off the start of its block, and off every large alignment.
    let _earlier =
        gpu.device.create_heap(&HeapDesc::new(64 * KIB, HeapType::Default).with_flags(flags))?;
    let heap = gpu
        .device
        .create_heap(&HeapDesc::for_allocation(info, HeapType::Default).with_flags(flags))?;
    let placed = descs.iter().zip(places);
    let placed = placed.map(|(desc, at)| {
        gpu.device.create_placed_resource(&heap, at.offset, desc, States::COMMON)
    });
    Ok(placed.collect::<Result<_, _>>()?)
}

/// Fills every resource, and only then checks that each still has its own bytes.
fn assert_disjoint(gpu: &Gpu, resources: &[Resource]) -> Result<()> {
    let contents = |seed, resource: &Resource| -> Result<_> {
        let desc = resource.desc();
        let rows = desc.copyable_footprints(0, desc.subresource_count(), 0)?.entries;
        let size = rows.iter().map(|entry| entry.row_size * u64::from(entry.rows)).sum::<u64>();
        Ok(pattern(seed, size as usize))
    };
    for (seed, resource) in (0..).zip(resources) {
        match resource.desc().is_buffer() {
            true => gpu.queue.upload_buffer(resource, 0, &contents(seed, resource)?)?,
            false => {
                gpu.queue.upload_texture(resource, States::COMMON, &contents(seed, resource)?)?
            }
        }
    }
    for (seed, resource) in (0..).zip(resources) {
        let found = match resource.desc().is_buffer() {
            true => gpu.read_buffer(resource)?,
            false => gpu.queue.read_texture(resource, States::COMMON)?,
        };
        assert!(found == contents(seed, resource)?, "resource {seed} was overwritten");
    }
    Ok(())
}

fn two_tiny_buffers_and_a_tiny_msaa_target_pack_like_a_struct(gpu: &Gpu) -> Result<()> {
    let (buffer, msaa) = (ResourceDesc::buffer(16), target(4, 4).with_samples(4));
    for (descs, size, offsets) in [
        ([buffer, msaa, buffer], 12 * MIB, [0, 4 * MIB, 8 * MIB]),
        ([buffer, buffer, msaa], 8 * MIB, [0, 64 * KIB, 4 * MIB]),
        ([msaa, buffer, buffer], 8 * MIB, [0, 4 * MIB, 4 * MIB + 64 * KIB]),
    ] {
        let (info, places) = gpu.device.get_resource_allocation_info(1, &descs)?;
        assert_eq!((info.size_in_bytes, info.alignment), (size, 4 * MIB));
        assert!(places.iter().map(|place| place.offset).eq(offsets));
        if gpu.device.profile().heap_tier == ResourceHeapTier::Tier2 {
            let (buffers, targets): (Vec<_>, Vec<_>) =
                pack(gpu, &descs)?.into_iter().partition(|resource| resource.desc().is_buffer());
            let view = gpu.device.render_target_view(&targets[0], None)?;
            gpu.queue.upload_buffer(&buffers[1], 0, &[7; 16])?;
            gpu.run(|list| {
                list.transition(&targets[0], States::COMMON, States::RENDER_TARGET);
                list.clear_render_target_view(&view, [1.0; 4], &[]);
            })?;
            assert_eq!(
                [gpu.read_buffer(&buffers[0])?, gpu.read_buffer(&buffers[1])?],
                [[0; 16], [7; 16]]
            );
        }
    }
    Ok(())
}

fn large_targets_placed_back_to_back_keep_their_texels(gpu: &Gpu) -> Result<()> {
    let depth = ResourceDesc::texture_2d(Format::D16Unorm, 700, 300)
        .with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
    let descs = [target(640, 360), depth, target(129, 129), target(1024, 512)];
    for desc in &descs {
        assert_eq!(gpu.device.allocation_info(desc)?.alignment, 64 * KIB);
    }
    assert_disjoint(gpu, &pack(gpu, &descs)?)
}

fn small_alignment_follows_the_tile_estimate_and_shows_in_the_answer(gpu: &Gpu) -> Result<()> {
    let small =
        |width, height| ResourceDesc::texture_2d(RGBA, width, height).with_alignment(4 * KIB);
    // Sixteen tiles, however many slices and mips make it larger than 64 KiB.
    let descs =
        [small(128, 128).with_array_size(5).with_mips(0), small(4, 4), small(32, 512), small(1, 1)];
    for desc in &descs {
        let info = gpu.device.allocation_info(desc)?;
        assert!(
            info.alignment == 4 * KIB
                || gpu.profile == Profile::Narrowed && info.alignment == 64 * KIB
        );
        assert!(info.size_in_bytes.is_multiple_of(info.alignment));
    }
    assert_disjoint(gpu, &pack(gpu, &descs)?)?;

    // Under 64 KiB in bytes, but twenty tiles.
    let error = gpu.device.allocation_info(&small(129, 97)).expect_err("it is not small");
    assert!(matches!(error, Error::Desc(_)) && error.rule() == Some("ALIGN-5"), "{error}");
    assert_eq!(gpu.committed(&small(129, 97), States::COMMON).err(), Some(error));
    Ok(())
}

fn a_tight_resources_own_description_makes_another(gpu: &Gpu) -> Result<()> {
    let (device, state) = (&gpu.device, States::COMMON);
    for desc in [ResourceDesc::buffer(100), ResourceDesc::texture_2d(RGBA, 8, 8)] {
        let tight = desc.with_flags(ResourceFlags::USE_TIGHT_ALIGNMENT);
        let heap = gpu.heap(1 << 20, tight.check(device.profile())?.category())?;
        let place = |desc: &_| device.create_placed_resource(&heap, 0, desc, state);
        let (placed, committed) =
            (place(&tight)?.get_desc(), gpu.committed(&tight, state)?.get_desc());
        assert_eq!(place(&placed)?.get_desc(), placed);
        assert_eq!(gpu.committed(&committed, state)?.get_desc(), committed);
        for own in [placed, committed] {
            assert_eq!(device.allocation_info(&own)?, device.allocation_info(&tight)?);
            let footprints = |desc| device.get_copyable_footprints(desc, 0, 1, 0);
            assert_eq!(footprints(&own)?, footprints(&desc)?);
        }
        assert_error!(
            place(&tight.with_alignment(64 << 10)),
            Error::Desc(DescError::TightAlignmentWithAlignment { .. })
        );
    }
    Ok(())
}

fn tight_resources_lie_close_together_and_stay_apart(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().heap_tier == ResourceHeapTier::Tier2, "heap tier 2");
    let tight = |desc: ResourceDesc| desc.with_flags(ResourceFlags::USE_TIGHT_ALIGNMENT);
    let (buffer, texture) =
        (tight(ResourceDesc::buffer(100)), tight(ResourceDesc::texture_2d(RGBA, 8, 8)));
    let descs = [buffer, texture, buffer, buffer, texture, buffer];
    assert!(gpu.device.get_resource_allocation_info(0, &descs)?.0.size_in_bytes < 64 * KIB);
    let resources = pack(gpu, &descs)?;
    assert_eq!(resources[0].get_desc().alignment, 256);
    assert_disjoint(gpu, &resources)
}

fn a_resource_that_passes_the_end_of_its_heap_is_refused(gpu: &Gpu) -> Result<()> {
    for (desc, category) in [
        (ResourceDesc::buffer(64 * KIB + 1), HeapCategory::Buffers),
        (ResourceDesc::texture_2d(RGBA, 256, 256), HeapCategory::OtherTextures),
    ] {
        let size = gpu.device.allocation_info(&desc)?.size_in_bytes;
        let heap = gpu.heap(size + 64 * KIB, category)?;
        let place =
            |offset| gpu.device.create_placed_resource(&heap, offset, &desc, States::COMMON);
        place(64 * KIB)?;
        assert_error!(place(128 * KIB), Error::Heap(HeapError::PastEnd { .. }));
        assert_error!(place(u64::MAX << 16), Error::Heap(HeapError::PastEnd { .. }));
        assert_error!(place(4 * KIB), Error::Heap(HeapError::MisalignedOffset { .. }));
        assert_error!(place(u64::MAX), Error::Heap(_));
    }
    Ok(())
}

fn allocation_info_refuses_bad_sets_and_never_varies(gpu: &Gpu) -> Result<()> {
    let info = |mask, descs: &[_]| {
        gpu.device.get_resource_allocation_info(mask, descs).map(|answer| answer.0)
    };
    assert_eq!(info(0, &[]).map(|info| (info.size_in_bytes, info.alignment))?, (0, 1));
    assert_error!(
        info(2, &[target(4, 4)]),
        Error::Allocation(AllocationError::NodeMask { mask: 2 })
    );
    assert_error!(
        info(0, &[target(4, 4), ResourceDesc::buffer(0)]),
        Error::Desc(DescError::BufferSize { .. })
    );
    assert_error!(
        info(0, &[ResourceDesc::buffer(u64::MAX)]),
        Error::Desc(DescError::BufferSize { .. })
    );
    assert_error!(info(0, &[target(u32::MAX, 1)]), Error::Desc(_));

    // More descriptions than the cache holds, so that the second pass mixes hits and misses.
    let descs: Vec<_> =
        (0..1500).map(|index| target(1 + index % 50 * 31, 1 + index / 50 * 17)).collect();
    let first: Vec<_> =
        descs.iter().map(|desc| gpu.device.allocation_info(desc)).collect::<Result<_, _>>()?;
    for (desc, first) in descs.iter().zip(first).rev() {
        assert_eq!(gpu.device.allocation_info(desc)?, first);
        assert!(first.size_in_bytes >= 4 * desc.width * u64::from(desc.height));
    }
    Ok(())
}

fn heaps_of_every_type_start_as_zeros(gpu: &Gpu) -> Result<()> {
    let profile = gpu.device.check_feature_support(feature::Options);
    let mut types = vec![HeapType::Default, HeapType::Upload, HeapType::Readback];
    types.extend(profile.gpu_upload.then_some(HeapType::GpuUpload));
    let plain = types.into_iter().map(douze::HeapProperties::from);
    for properties in plain.flat_map(|plain| [plain, plain.custom_equivalent(profile)]) {
        // The second heap takes the memory that the first has soiled.
        for _ in 0..2 {
            let desc =
                HeapDesc::new(128 * KIB, properties).with_flags(HeapFlags::ALLOW_ONLY_BUFFERS);
            let heap = gpu.device.create_heap(&desc)?;
            assert_eq!(heap.get_desc(), desc.with_alignment(64 * KIB));
            let buffer = gpu.device.create_placed_resource(
                &heap,
                64 * KIB,
                &ResourceDesc::buffer(999),
                States::COMMON,
            )?;
            assert_eq!(buffer.map().is_ok(), properties.is_cpu_visible());
            assert_eq!(gpu.queue.read_buffer(&buffer, 0, 999)?, [0; 999]);
            gpu.queue.upload_buffer(&buffer, 0, &[9; 999])?;
            assert_eq!(gpu.queue.read_buffer(&buffer, 0, 999)?, [9; 999]);
        }
    }
    Ok(())
}

fn get_desc_resolves_mips_and_alignment(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(RGBA, 100, 20).with_mips(0);
    let texture = gpu.committed(&desc, States::COMMON)?;
    assert_eq!(texture.get_desc(), desc.with_mips(7).with_alignment(64 * KIB));
    let flags = texture.get_heap_properties().map(|(_, flags)| flags);
    assert_eq!(flags, Some(HeapFlags::ALLOW_ONLY_NON_RT_DS_TEXTURES));
    let msaa = gpu.committed(&target(8, 8).with_samples(4), States::RENDER_TARGET)?;
    assert_eq!(msaa.get_desc().alignment, 4 * MIB);
    Ok(())
}

fn only_cpu_visible_buffers_map(gpu: &Gpu) -> Result<()> {
    assert_error!(gpu.buffer(4)?.map(), Error::Usage(UsageError::NotMappable { .. }));
    assert_error!(
        gpu.committed(&target(4, 4), States::COMMON)?.map(),
        Error::Usage(UsageError::NotABuffer { .. })
    );
    let upload = gpu.upload(b"douze")?;
    assert_error!(upload.write(1, b"douze"), Error::Usage(UsageError::OutOfBounds { .. }));
    assert_error!(upload.read(u64::MAX, &mut [0; 2]), Error::Usage(UsageError::OutOfBounds { .. }));
    // SAFETY: the buffer is alive, has five bytes, and no work uses it.
    unsafe { upload.map()?.add(4).write(b'!') };
    assert_eq!(upload.read_to_vec()?, b"douz!");
    Ok(())
}

fn heap_tier_1_keeps_categories_apart(gpu: &Gpu) -> Result<()> {
    let lesser = gpu.narrowed(|c| c.memory.force_heap_tier_1 = true)?;
    assert_eq!(lesser.device.profile().heap_tier, ResourceHeapTier::Tier1);
    let mixed = lesser.device.create_heap(&HeapDesc::new(MIB, HeapType::Default));
    assert_error!(mixed, Error::Heap(HeapError::MixedOnTier1 { .. }));
    let heap = lesser.heap(MIB, HeapCategory::Buffers)?;
    let placed = lesser.device.create_placed_resource(&heap, 0, &target(4, 4), States::COMMON);
    assert_error!(placed, Error::Heap(HeapError::CategoryDenied { .. }));
    Ok(())
}

fn display_shared_and_cross_adapter_textures_are_ordinary(gpu: &Gpu) -> Result<()> {
    let plain = ResourceDesc::texture_2d(Format::B8G8R8A8Unorm, 33, 17);
    let row_major = plain
        .with_layout(douze::TextureLayout::RowMajor)
        .with_flags(ResourceFlags::ALLOW_CROSS_ADAPTER);
    let cases = [
        (plain, HeapFlags::ALLOW_DISPLAY),
        (plain, HeapFlags::SHARED),
        (row_major, HeapFlags::SHARED | HeapFlags::SHARED_CROSS_ADAPTER),
    ];
    let create = |(desc, flags)| {
        gpu.device.create_committed_resource(HeapType::Default, flags, &desc, States::COMMON)
    };
    assert!(!gpu.device.profile().standard_swizzle);
    assert_disjoint(gpu, &cases.into_iter().map(create).collect::<Result<Vec<_>, _>>()?)
}
