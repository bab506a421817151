use ash::vk::{self, Handle};
use douze_types::*;

use crate::{SparseBinds, SparseLayout, TileTable};

const TAIL: u64 = 100 * TILE_BYTES;
const HEAP_START: u64 = 1000;
const BLOCKS: vk::MemoryRequirements =
    vk::MemoryRequirements { size: 0, alignment: TILE_BYTES, memory_type_bits: 1 };

/// Two slices, each of 3x3 tiles, 2x2 tiles and two packed ones.
fn array(change: fn(&mut vk::SparseImageMemoryRequirements)) -> Result<SparseLayout, TileError> {
    let mut profile = Profile::reference(FeatureLevel::Level12_0);
    profile.tiled_tier = TiledResourcesTier::Tier4;
    let desc = ResourceDesc::texture_2d(Format::R32Uint, 300, 260).with_mips(5).with_array_size(2);
    let mut image = vk::SparseImageMemoryRequirements {
        format_properties: vk::SparseImageFormatProperties::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .image_granularity(vk::Extent3D { width: 128, height: 128, depth: 1 }),
        image_mip_tail_first_lod: 2,
        image_mip_tail_size: 2 * TILE_BYTES,
        image_mip_tail_offset: TAIL,
        image_mip_tail_stride: 20 * TILE_BYTES,
    };
    change(&mut image);
    SparseLayout::new(&desc.check(&profile).unwrap(), &BLOCKS, &[image])
}

fn binds(updates: &[(std::ops::Range<u32>, TileSource)]) -> SparseBinds {
    let layout = array(|_| ()).unwrap();
    let mut table = TileTable::new(layout.tiling().total_tiles());
    for (tiles, source) in updates.iter().cloned() {
        table.update(&TileUpdate { tiles, source }, Some(&7), &mut Vec::new());
    }
    let mut touched = updates.iter().map(|update| update.0.clone()).collect();
    let memory = |&heap: &u64| (vk::DeviceMemory::from_raw(heap), HEAP_START * TILE_BYTES);
    let mut binds = SparseBinds::default();
    layout.plan_binds(&table, &mut touched, memory, &mut binds);
    binds
}

/// The mip, texel offset, texel size and memory tile of each image bind.
fn rows(binds: &SparseBinds) -> Vec<(u32, [i32; 2], [u32; 2], u64)> {
    let row = |bind: &vk::SparseImageMemoryBind| {
        let (at, size) = ([bind.offset.x, bind.offset.y], [bind.extent.width, bind.extent.height]);
        (bind.subresource.mip_level, at, size, bind.memory_offset / TILE_BYTES)
    };
    binds.image.iter().map(row).collect()
}

#[test]
fn binds_take_texel_offsets_and_stop_at_the_edge() {
    let binds = binds(&[(5..10, TileSource::Consecutive(2))]);
    let expected = [
        (0, [256, 128], [44, 128], HEAP_START + 2),
        (0, [0, 256], [300, 4], HEAP_START + 3),
        (1, [0, 0], [128, 128], HEAP_START + 6),
    ];
    assert_eq!(rows(&binds), expected);
    assert!(binds.opaque.is_empty());
}

#[test]
fn packed_mips_bind_at_the_drivers_tail_offset() {
    let binds = binds(&[(14..16, TileSource::Consecutive(0)), (28..30, TileSource::Null)]);
    let tail = |bind: &vk::SparseMemoryBind| {
        (bind.resource_offset - TAIL, bind.size, bind.memory.as_raw())
    };
    let expected = [(TILE_BYTES, TILE_BYTES, 7), (20 * TILE_BYTES, 2 * TILE_BYTES, 0)];
    assert_eq!(binds.opaque.iter().map(tail).collect::<Vec<_>>(), expected);
    assert_eq!(binds.image[0].subresource.array_layer, 1);
}

#[test]
fn a_batch_binds_each_tile_once_to_its_last_mapping() {
    let binds = binds(&[
        (1..2, TileSource::Consecutive(9)),
        (0..3, TileSource::Single(4)),
        (1..2, TileSource::Null),
        (1..2, TileSource::Consecutive(5)),
    ]);
    let expected =
        [(0, [0, 0], [256, 128], HEAP_START + 4), (0, [256, 0], [44, 128], HEAP_START + 4)];
    assert_eq!(rows(&binds), expected);
}

#[test]
fn layouts_that_tiles_cannot_express_are_refused() {
    let wide = array(|image| image.format_properties.image_granularity.width = 256);
    assert!(matches!(wide, Err(TileError::DriverLayout { .. })));
    let shared =
        array(|image| image.format_properties.flags = vk::SparseImageFormatFlags::SINGLE_MIPTAIL);
    assert!(matches!(shared, Err(TileError::DriverLayout { .. })));
}

#[test]
fn the_table_follows_a_model_and_holds_exactly_the_heaps_in_use() {
    const TILES: u32 = 24;
    let mut random = fastrand::Rng::with_seed(3);
    let (mut table, mut model) = (TileTable::new(TILES), [None::<(u8, u32)>; TILES as usize]);
    for _ in 0..2000 {
        let (before, mut released) = (model, Vec::new());
        let count = random.u32(1..=TILES);
        let [to, from] = [(); 2].map(|()| random.u32(..=TILES - count));
        let (heap, tile, form) = (random.u8(..5), random.u32(..4), random.usize(..4));
        let sources = [TileSource::Null, TileSource::Single(tile), TileSource::Consecutive(tile)];
        if let Some(&source) = sources.get(form) {
            table.update(&TileUpdate { tiles: to..to + count, source }, Some(&heap), &mut released);
        } else {
            let copy = TileMappingCopy { source: from..from + count, destination: to };
            table.read(&[copy]).iter().for_each(|run| table.write(run, &mut released));
        }
        for index in 0..count {
            let copied = before[(from + index) as usize];
            model[(to + index) as usize] =
                [None, Some((heap, tile)), Some((heap, tile + index)), copied][form];
        }

        let tiles = table.runs(0..TILES).flat_map(|run| {
            let tile = move |index| run.backing.map(|(&heap, first)| (heap, first + index));
            (0..run.tiles.end - run.tiles.start).map(tile)
        });
        assert_eq!(tiles.collect::<Vec<_>>(), model);
        for heap in 0..5 {
            let uses = |tiles: &[Option<(u8, u32)>]| tiles.iter().flatten().any(|t| t.0 == heap);
            let lost = uses(&before) && !uses(&model);
            // A copy can drop a heap with one run and take it up again with the next.
            assert!(lost == released.contains(&heap) || (form == 3 && uses(&model)));
        }
    }
}
