//! Tile mappings, seen through reserved buffers.

use douze::TileRange::{Null, ReuseSingleTile, Skip};
use douze::ash::vk;
use douze::*;
use douze_tests::tiles::{TILE, at, from_heap};
use douze_tests::{Gpu, Result, assert_error, pattern, require, scenarios};

scenarios![
    a_reserved_buffer_is_one_row_of_tiles_that_the_cpu_cannot_map,
    regions_take_their_tiles_from_every_kind_of_range,
    arrays_left_out_map_the_whole_resource,
    unmapped_tiles_read_as_zero_and_drop_writes,
    hundreds_of_small_updates_fall_between_the_work_around_them,
    a_held_back_update_waits_its_turn_and_reaches_another_queue,
    overlapping_mapping_copies_read_before_they_write,
    a_copy_may_read_the_tiles_that_it_writes,
    a_mapped_tile_keeps_its_heap_alive_until_it_is_unmapped,
    a_bad_update_changes_no_mapping,
    random_updates_and_mapping_copies_follow_a_model,
    reserved_resources_share_one_address_space,
    a_device_without_sparse_resources_says_so,
];

fn reserved(gpu: &Gpu, tiles: u64) -> Result<Resource> {
    gpu.reserved(&ResourceDesc::buffer(tiles * TILE_BYTES))
}

/// A heap whose tiles are filled with the bytes `first`, `first + 1` and so on.
fn numbered_heap(gpu: &Gpu, first: u8, tiles: u8) -> Result<Heap> {
    let bytes = (first..first + tiles).map(|number| [number; TILE]).collect::<Vec<_>>().concat();
    let (upload, size) = (gpu.upload(&bytes)?, bytes.len() as u64);
    let writer = reserved(gpu, tiles.into())?;
    let heap = gpu.map_whole(&writer)?;
    gpu.run(|list| list.copy_buffer_region(&writer, 0, &upload, 0, size))?;
    Ok(heap)
}

/// Queues a copy of the last byte of each of `tiles` to a new READBACK buffer.
fn sample(gpu: &Gpu, queue: &CommandQueue, buffer: &Resource, tiles: &[u32]) -> Result<Resource> {
    let readback = gpu.readback(tiles.len() as u64)?;
    gpu.submit_on(queue, |list| {
        for (index, &tile) in (0..).zip(tiles) {
            let last = u64::from(tile + 1) * TILE_BYTES - 1;
            list.copy_buffer_region(&readback, index, buffer, last, 1);
        }
    })?;
    Ok(readback)
}

fn numbers(gpu: &Gpu, buffer: &Resource, tiles: &[u32]) -> Result<Vec<u8>> {
    Ok(gpu.read_buffer(&sample(gpu, &gpu.queue, buffer, tiles)?)?)
}

fn run(first: u32, count: u32) -> TileRegion {
    TileRegion::run(at(first, 0, 0), count)
}

fn a_reserved_buffer_is_one_row_of_tiles_that_the_cpu_cannot_map(gpu: &Gpu) -> Result<()> {
    let buffer = gpu.reserved(&ResourceDesc::buffer(2 * TILE_BYTES + 1))?;
    let tiling = gpu.device.get_resource_tiling(&buffer)?;
    assert_eq!((tiling.total_tiles(), tiling.tile_shape()), (3, Extent::new(65536, 1, 1)));
    assert_eq!(tiling.packed_mips(), PackedMipInfo::default());
    assert_eq!(tiling.subresource(0).map(|row| row.tiles), Some(Extent::new(3, 1, 1)));
    assert_eq!(buffer.get_heap_properties(), None);

    gpu.map_whole(&buffer)?;
    assert_error!(buffer.map(), Error::Usage(UsageError::NotMappable { .. }));
    let bytes = pattern(1, 2 * TILE + 1);
    let upload = gpu.upload(&bytes)?;
    gpu.submit(|list| list.copy_buffer_region(&buffer, 0, &upload, 0, bytes.len() as u64))?;
    assert!(gpu.read_buffer(&buffer)? == bytes);
    Ok(())
}

fn regions_take_their_tiles_from_every_kind_of_range(gpu: &Gpu) -> Result<()> {
    let (buffer, queue) = (reserved(gpu, 8)?, &gpu.queue);
    let (old, new) = (numbered_heap(gpu, 10, 8)?, numbered_heap(gpu, 20, 4)?);
    queue.update_tile_mappings(&buffer, &[run(0, 8)], Some(&old), &[from_heap(0, 8)])?;

    let regions = [run(5, 3), TileRegion::boxed(at(0, 0, 0), Extent::new(4, 1, 1)), run(6, 1)];
    let ranges = [
        from_heap(1, 2),
        ReuseSingleTile { offset: 3, count: 3 },
        Skip { count: 1 },
        Null { count: 1 },
        from_heap(0, 1),
    ];
    queue.update_tile_mappings(&buffer, &regions, Some(&new), &ranges)?;
    assert_eq!(numbers(gpu, &buffer, &[0, 1, 2, 4, 5, 6, 7])?, [23, 23, 12, 14, 21, 20, 23]);
    Ok(())
}

fn arrays_left_out_map_the_whole_resource(gpu: &Gpu) -> Result<()> {
    let (buffer, heap) = (reserved(gpu, 3)?, numbered_heap(gpu, 10, 4)?);
    let arrays = TileMappingArrays {
        region_count: 1,
        range_count: 1,
        heap_offsets: Some(&[1]),
        ..Default::default()
    };
    let (regions, ranges) = arrays.resolve(gpu.device.get_resource_tiling(&buffer)?)?;
    gpu.queue.update_tile_mappings(&buffer, &regions, Some(&heap), &ranges)?;
    assert_eq!(numbers(gpu, &buffer, &[0, 1, 2])?, [11, 12, 13]);
    Ok(())
}

fn unmapped_tiles_read_as_zero_and_drop_writes(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().tiled_tier >= TiledResourcesTier::Tier2, "tiled tier 2");
    let (buffer, upload) = (reserved(gpu, 3)?, gpu.upload(&[7; 3 * TILE])?);
    let heap = numbered_heap(gpu, 10, 2)?;
    gpu.queue.update_tile_mappings(&buffer, &[run(0, 2)], Some(&heap), &[from_heap(0, 2)])?;
    assert_eq!(numbers(gpu, &buffer, &[0, 1, 2])?, [10, 11, 0]);

    gpu.queue.update_tile_mappings(&buffer, &[run(1, 1)], None, &[Null { count: 1 }])?;
    gpu.submit(|list| list.copy_buffer_region(&buffer, 0, &upload, 0, 3 * TILE_BYTES))?;
    assert_eq!(numbers(gpu, &buffer, &[0, 1, 2])?, [7, 0, 0]);
    Ok(())
}

fn hundreds_of_small_updates_fall_between_the_work_around_them(gpu: &Gpu) -> Result<()> {
    let (buffer, heap) = (reserved(gpu, 64)?, numbered_heap(gpu, 0, 16)?);
    let (all, mut random) = (Vec::from_iter(0..64), fastrand::Rng::with_seed(39));
    let mut frames = Vec::new();
    for _ in 0..4 {
        let mut expected = [0; 64];
        for tile in all.iter().copied().cycle().take(300) {
            let number = random.u8(..16);
            let range = from_heap(number.into(), 1);
            gpu.queue.update_tile_mappings(&buffer, &[run(tile, 1)], Some(&heap), &[range])?;
            expected[tile as usize] = number;
        }
        frames.push((sample(gpu, &gpu.queue, &buffer, &all)?, expected));
    }
    for (readback, expected) in frames {
        assert_eq!(gpu.read_buffer(&readback)?, expected);
    }
    Ok(())
}

fn a_held_back_update_waits_its_turn_and_reaches_another_queue(gpu: &Gpu) -> Result<()> {
    let (buffer, heap) = (reserved(gpu, 1)?, numbered_heap(gpu, 10, 2)?);
    for list_type in [CommandListType::Copy, CommandListType::Compute] {
        let (other, fence) =
            (gpu.device.create_command_queue(list_type), gpu.device.create_fence(0));
        // This update is queued first, but runs second.
        other.wait(&fence, 1)?;
        other.update_tile_mappings(&buffer, &[run(0, 1)], Some(&heap), &[from_heap(1, 1)])?;
        other.signal(&fence, 2)?;
        drop(other);

        gpu.queue.update_tile_mappings(&buffer, &[run(0, 1)], Some(&heap), &[from_heap(0, 1)])?;
        let before = sample(gpu, &gpu.queue, &buffer, &[0])?;
        gpu.queue.signal(&fence, 1)?;
        gpu.queue.wait(&fence, 2)?;
        assert_eq!(numbers(gpu, &buffer, &[0])?, [11]);
        assert_eq!(gpu.read_buffer(&before)?, [10]);
    }
    Ok(())
}

fn overlapping_mapping_copies_read_before_they_write(gpu: &Gpu) -> Result<()> {
    let (buffer, twin, queue) = (reserved(gpu, 4)?, reserved(gpu, 2)?, &gpu.queue);
    let heap = numbered_heap(gpu, 10, 4)?;
    queue.update_tile_mappings(&buffer, &[run(0, 4)], Some(&heap), &[from_heap(0, 4)])?;
    queue.copy_tile_mappings(
        &buffer,
        at(1, 0, 0),
        &buffer,
        at(0, 0, 0),
        TileRegionSize::Tiles(3),
    )?;
    queue.copy_tile_mappings(&twin, at(0, 0, 0), &buffer, at(2, 0, 0), TileRegionSize::Tiles(2))?;
    assert_eq!(numbers(gpu, &buffer, &[0, 1, 2, 3])?, [10, 10, 11, 12]);

    let upload = gpu.upload(&[99; TILE])?;
    gpu.submit(|list| list.copy_buffer_region(&twin, TILE_BYTES, &upload, 0, TILE_BYTES))?;
    assert_eq!(numbers(gpu, &buffer, &[2, 3])?, [11, 99]);
    Ok(())
}

/// The copy is longer than its scratch memory, and moves the bytes down by one tile.
fn a_copy_may_read_the_tiles_that_it_writes(gpu: &Gpu) -> Result<()> {
    let (heap, tiled) = (numbered_heap(gpu, 0, 140)?, reserved(gpu, 139)?);
    gpu.queue.update_tile_mappings(&tiled, &[run(0, 139)], Some(&heap), &[from_heap(0, 139)])?;
    let whole = ResourceDesc::buffer(140 * TILE_BYTES);
    let placed = gpu.device.create_placed_resource(&heap, 0, &whole, ResourceStates::COMMON)?;
    gpu.run(|list| list.copy_buffer_region(&tiled, 0, &placed, TILE_BYTES, 139 * TILE_BYTES))?;
    assert_eq!(numbers(gpu, &placed, &[0, 127, 128, 138, 139])?, [1, 128, 129, 139, 139]);
    Ok(())
}

fn a_mapped_tile_keeps_its_heap_alive_until_it_is_unmapped(gpu: &Gpu) -> Result<()> {
    let (buffer, heap) = (reserved(gpu, 2)?, numbered_heap(gpu, 10, 2)?);
    gpu.queue.update_tile_mappings(&buffer, &[run(0, 2)], Some(&heap), &[from_heap(0, 2)])?;
    drop(heap);
    gpu.queue.wait_idle()?;
    // A heap that had been freed would give its memory to this one.
    let _next = numbered_heap(gpu, 20, 2)?;
    let before = sample(gpu, &gpu.queue, &buffer, &[0, 1])?;
    gpu.queue.update_tile_mappings(&buffer, &[run(0, 2)], None, &[Null { count: 2 }])?;
    assert_eq!(gpu.read_buffer(&before)?, [10, 11]);
    Ok(())
}

fn a_bad_update_changes_no_mapping(gpu: &Gpu) -> Result<()> {
    let (buffer, heap, queue) = (reserved(gpu, 2)?, numbered_heap(gpu, 10, 2)?, &gpu.queue);
    queue.update_tile_mappings(&buffer, &[run(0, 2)], Some(&heap), &[from_heap(0, 2)])?;
    // The first tile of each call is fine, and would change.
    let update = |region, heap, range| {
        queue.update_tile_mappings(&buffer, &[run(0, 1), region], heap, &[Null { count: 1 }, range])
    };
    let (one, ours) = (from_heap(0, 1), Some(&heap));
    assert_error!(update(run(2, 1), ours, one), Error::Tile(TileError::StartOutside { .. }));
    assert_error!(update(run(1, 2), ours, one), Error::Tile(TileError::RunPastEnd { .. }));
    assert_error!(update(run(1, 1), None, one), Error::Tile(TileError::MissingHeap { range: 1 }));
    let outside = update(run(1, 1), ours, from_heap(2, 1));
    assert_error!(outside, Error::Tile(TileError::RangeOutsideHeap { .. }));
    let for_targets = gpu.heap(TILE_BYTES, HeapCategory::Targets)?;
    let denied = update(run(1, 1), Some(&for_targets), one);
    assert_error!(denied, Error::Heap(HeapError::CategoryDenied { .. }));

    let stranger = gpu.another(|_| ())?;
    let foreign_heap = stranger.heap(TILE_BYTES, HeapCategory::Buffers)?;
    let foreign = update(run(1, 1), Some(&foreign_heap), one);
    assert_error!(foreign, Error::Usage(UsageError::OtherDevice { object: "heap" }));
    let copy = |source: &Resource, count| {
        let size = TileRegionSize::Tiles(count);
        queue.copy_tile_mappings(&buffer, at(1, 0, 0), source, at(0, 0, 0), size)
    };
    assert_error!(copy(&buffer, 2), Error::Tile(TileError::RunPastEnd { .. }));
    assert_error!(copy(&gpu.buffer(TILE_BYTES)?, 1), Error::Tile(TileError::NotReserved));
    assert_error!(copy(&reserved(&stranger, 1)?, 1), Error::Usage(UsageError::OtherDevice { .. }));
    assert_eq!(numbers(gpu, &buffer, &[0, 1])?, [10, 11]);
    Ok(())
}

fn random_updates_and_mapping_copies_follow_a_model(gpu: &Gpu) -> Result<()> {
    const TILES: u32 = 12;
    let buffers = [reserved(gpu, TILES.into())?, reserved(gpu, TILES.into())?];
    let heaps = [numbered_heap(gpu, 0, 16)?, numbered_heap(gpu, 16, 16)?];
    let (mut model, mut random) = ([[None; TILES as usize]; 2], fastrand::Rng::with_seed(5));
    for step in 1..=200 {
        let (count, offset, form) = (random.u32(1..=TILES), random.u32(..4), random.usize(..5));
        let [first, source_first] = [(); 2].map(|()| random.u32(..=TILES - count));
        let [to, from] = [(); 2].map(|()| random.usize(..2));
        let ranges = [
            from_heap(offset, count),
            ReuseSingleTile { offset, count },
            Null { count },
            Skip { count },
        ];
        match ranges.get(form) {
            Some(&range) => {
                let (region, heap) = (run(first, count), Some(&heaps[from]));
                gpu.queue.update_tile_mappings(&buffers[to], &[region], heap, &[range])?;
            }
            None => {
                let (start, source) = (at(first, 0, 0), at(source_first, 0, 0));
                let size = TileRegionSize::Tiles(count);
                gpu.queue.copy_tile_mappings(&buffers[to], start, &buffers[from], source, size)?;
            }
        }
        let (before, number) = (model, from as u8 * 16 + offset as u8);
        for index in 0..count as usize {
            let tile = &mut model[to][first as usize + index];
            let copied = before[from][source_first as usize + index];
            *tile = [Some(number + index as u8), Some(number), None, *tile, copied][form];
        }

        let mapped = (0..).zip(model[to]).filter_map(|(tile, number)| Some((tile, number?)));
        let (tiles, expected): (Vec<u32>, Vec<u8>) = mapped.unzip();
        if step % 5 == 0 && !tiles.is_empty() {
            assert_eq!(numbers(gpu, &buffers[to], &tiles)?, expected, "step {step}");
        }
    }
    Ok(())
}

fn reserved_resources_share_one_address_space(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(|device| device.limits.sparse_address_space_size = 4 * TILE_BYTES)?;
    let create = |tiles| {
        let desc = ResourceDesc::buffer(tiles * TILE_BYTES);
        gpu.device.create_reserved_resource(&desc, ResourceStates::COMMON)
    };
    let first = reserved(&gpu, 3)?;
    assert_error!(create(5), Error::Tile(TileError::TooLarge { .. }));
    assert!(create(2).unwrap_err().is_out_of_memory());
    drop(first);
    assert!(create(4)?.is_reserved());
    Ok(())
}

fn a_device_without_sparse_resources_says_so(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(|device| device.core.sparse_residency_buffer = vk::FALSE)?;
    assert_eq!(gpu.device.profile().tiled_tier, TiledResourcesTier::NotSupported);
    let support = gpu.device.check_feature_support(Format::R8G8B8A8Unorm);
    assert!(!support.support2.contains(FormatSupport2::TILED));

    let create = |desc| gpu.device.create_reserved_resource(&desc, ResourceStates::COMMON);
    assert_error!(create(ResourceDesc::buffer(1)), Error::Tile(TileError::Unsupported));
    let texture = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 256, 256)
        .with_layout(TextureLayout::UndefinedSwizzle64Kb);
    assert_error!(create(texture), Error::Desc(DescError::TiledTier { .. }));
    Ok(())
}
