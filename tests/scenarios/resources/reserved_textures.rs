//! Reserved textures: their tiling, what a mapping backs, and tile copies.

use douze::ash::vk;
use douze::*;
use douze_tests::tiles::{TILE, at, from_heap};
use douze_tests::{
    Gpu, Result, assert_error, paint, pattern, require, scenarios, set_graphics, shader, words_of,
};

scenarios![
    tile_copies_agree_with_the_texels_of_every_shape_and_format,
    the_tiles_of_a_volume_are_boxes,
    tile_copies_reach_depth_and_run_on_a_copy_queue,
    tile_copies_between_buffers_stop_at_the_reserved_width,
    a_mapping_backs_exactly_its_own_texels,
    an_inner_tile_an_edge_tile_and_packed_mips_are_all_that_is_backed,
    packed_mips_are_a_run_of_tiles_that_only_ordinary_copies_fill,
    textures_that_share_heap_tiles_share_their_texels,
    a_texture_copy_may_read_the_tiles_that_it_writes,
    a_box_steps_through_the_slices_of_an_array,
    a_mapping_a_copy_and_a_draw_happen_in_queue_order,
    a_reserved_target_is_cleared_and_remapped,
    unordered_access_finds_the_texels_of_every_tile,
    a_bad_tile_copy_is_diagnosed,
];

pub(super) const COMMON: ResourceStates = ResourceStates::COMMON;
pub(super) const RGBA: Format = Format::R8G8B8A8Unorm;

pub(super) fn tiled(format: Format, width: u32, height: u32) -> ResourceDesc {
    ResourceDesc::texture_2d(format, width, height).with_layout(TextureLayout::UndefinedSwizzle64Kb)
}

pub(super) fn is_tiled(gpu: &Gpu, format: Format) -> bool {
    gpu.device.check_feature_support(format).support2.contains(FormatSupport2::TILED)
}

/// Queues a tile copy, between transitions from and to COMMON.
fn copy_tiles(
    (gpu, queue): (&Gpu, &CommandQueue),
    texture: &Resource,
    region: TileRegion,
    (buffer, offset): (&Resource, u64),
    flags: TileCopyFlags,
) -> douze::Result<()> {
    let to_tiles = flags.contains(TileCopyFlags::TO_TILES);
    let state = if to_tiles { ResourceStates::COPY_DEST } else { ResourceStates::COPY_SOURCE };
    gpu.submit_on(queue, |list| {
        list.transition(texture, COMMON, state);
        list.copy_tiles(texture, region, buffer, offset, flags);
        list.transition(texture, state, COMMON);
    })
}

fn write_tiles(gpu: &Gpu, texture: &Resource, region: TileRegion, bytes: &[u8]) -> Result<()> {
    let upload = (&gpu.upload(bytes)?, 0);
    Ok(copy_tiles((gpu, &gpu.queue), texture, region, upload, TileCopyFlags::TO_TILES)?)
}

fn read_tiles(gpu: &Gpu, texture: &Resource, region: TileRegion) -> Result<Vec<u8>> {
    let readback = gpu.readback(region.size.tile_count() * TILE_BYTES)?;
    copy_tiles((gpu, &gpu.queue), texture, region, (&readback, 0), TileCopyFlags::TO_BUFFER)?;
    Ok(gpu.read_buffer(&readback)?)
}

/// For each row of blocks in each tile of a subresource: where it starts among the linear tiles of
/// the whole resource, and its bytes among the subresource's packed texels.
fn rows(tiling: &ResourceTiling, subresource: u32) -> Vec<(usize, std::ops::Range<usize>)> {
    let (desc, format) = (tiling.desc(), tiling.desc().format);
    let measure = |size: Extent| {
        let row_bytes = size.width.div_ceil(format.block_width()) * format.block_bytes();
        [row_bytes, size.height.div_ceil(format.block_height()), size.depth].map(|n| n as usize)
    };
    let [width, height, depth] = measure(desc.mip_extent(subresource % desc.mip_count()));
    let [tile_width, tile_height, tile_depth] = measure(tiling.tile_shape());
    let first_tile = tiling.subresource(subresource).unwrap().start_tile as usize;
    let (across, down) = (width.div_ceil(tile_width), height.div_ceil(tile_height));

    let mut rows = Vec::new();
    for (z, y) in (0..depth).flat_map(|z| (0..height).map(move |y| (z, y))) {
        for x in (0..width).step_by(tile_width) {
            let tile = (z / tile_depth * down + y / tile_height) * across + x / tile_width;
            let within = (z % tile_depth * tile_height + y % tile_height) * tile_width;
            let row = (z * height + y) * width;
            rows.push((
                (first_tile + tile) * TILE + within,
                row + x..row + width.min(x + tile_width),
            ));
        }
    }
    rows
}

/// Writes `tiles` over a whole texture with no packed mips, through `queue` and from `offset` of a
/// buffer. Then checks them as texels, and as tiles again.
fn check_tile_copies(
    gpu: &Gpu,
    queue: &CommandQueue,
    desc: ResourceDesc,
    offset: usize,
) -> Result<()> {
    let texture = gpu.reserved(&desc)?;
    let tiling = gpu.device.get_resource_tiling(&texture)?;
    let (region, size) = (tiling.whole_region(), offset + tiling.total_tiles() as usize * TILE);
    gpu.map_whole(&texture)?;
    gpu.queue.wait_idle()?;

    let (tiles, readback) = (pattern(1, size), gpu.readback(size as u64)?);
    let (upload, back) = ((&gpu.upload(&tiles)?, offset as u64), (&readback, offset as u64));
    copy_tiles((gpu, queue), &texture, region, upload, TileCopyFlags::TO_TILES)?;
    let flags = TileCopyFlags::TO_BUFFER | TileCopyFlags::NO_HAZARD;
    copy_tiles((gpu, queue), &texture, region, back, flags)?;
    queue.wait_idle()?;

    let mut expected = vec![0; size];
    for subresource in 0..texture.desc().subresource_count() {
        let texels = gpu.queue.read_subresource(&texture, subresource, COMMON)?;
        for (start, row) in rows(tiling, subresource) {
            let linear = offset + start..offset + start + row.len();
            assert!(
                texels[row.clone()] == tiles[linear.clone()],
                "{desc:?}: {subresource}, {row:?}"
            );
            expected[linear.clone()].copy_from_slice(&tiles[linear]);
        }
    }
    assert!(readback.read_to_vec()? == expected, "{desc:?}: the tiles came back changed");
    Ok(())
}

fn tile_copies_agree_with_the_texels_of_every_shape_and_format(gpu: &Gpu) -> Result<()> {
    use Format::*;
    require!(is_tiled(gpu, RGBA), "tiled resources");
    let formats = [R8Uint, R16Uint, RGBA, R32G32Uint, R32G32B32A32Uint, Bc1Unorm, Bc7Unorm];
    for format in formats.into_iter().filter(|&format| is_tiled(gpu, format)) {
        let tile = standard_tile_shape(ResourceDimension::Texture2d, format, 1).unwrap();
        // Both mips have edge tiles, and both fill a tile, so neither is packed.
        let desc = tiled(format, 2 * tile.width + 24, 2 * tile.height + 8).with_mips(2);
        check_tile_copies(gpu, &gpu.queue, desc, 0)?;
    }
    check_tile_copies(gpu, &gpu.queue, tiled(RGBA, 200, 128).with_array_size(3), 7)
}

fn the_tiles_of_a_volume_are_boxes(gpu: &Gpu) -> Result<()> {
    // Tier 3 includes tier 2's promise about unmapped tiles, and this touches none.
    let gpu = gpu.narrowed(|device| device.sparse.residency_non_resident_strict = vk::TRUE)?;
    require!(gpu.device.profile().tiled_tier >= TiledResourcesTier::Tier3, "sparse 3D images");
    let desc = ResourceDesc::texture_3d(RGBA, 70, 64, 36).with_mips(2);
    check_tile_copies(&gpu, &gpu.queue, desc.with_layout(TextureLayout::UndefinedSwizzle64Kb), 0)
}

fn tile_copies_reach_depth_and_run_on_a_copy_queue(gpu: &Gpu) -> Result<()> {
    require!(is_tiled(gpu, Format::D16Unorm), "sparse depth images");
    let queue = gpu.device.create_command_queue(CommandListType::Copy);
    check_tile_copies(gpu, &queue, tiled(Format::R8Uint, 300, 256), 3)?;
    let mut depth = tiled(Format::D16Unorm, 300, 130);
    let has_targets = !gpu.device.capabilities().workarounds.draws_past_sparse_tiles;
    depth.flags.set(ResourceFlags::ALLOW_DEPTH_STENCIL, has_targets);
    check_tile_copies(gpu, &queue, depth, 2)
}

fn tile_copies_between_buffers_stop_at_the_reserved_width(gpu: &Gpu) -> Result<()> {
    let buffer = gpu.reserved(&ResourceDesc::buffer(2 * TILE_BYTES + 10))?;
    gpu.map_whole(&buffer)?;
    let (region, mut tiles) = (TileRegion::run(at(1, 0, 0), 2), pattern(1, 2 * TILE));
    write_tiles(gpu, &buffer, region, &tiles)?;
    assert!(gpu.read_buffer(&buffer)?[TILE..] == tiles[..TILE + 10]);
    tiles[TILE + 10..].fill(0);
    assert!(read_tiles(gpu, &buffer, region)? == tiles);
    Ok(())
}

fn a_mapping_backs_exactly_its_own_texels(gpu: &Gpu) -> Result<()> {
    let texture = gpu.reserved(&tiled(RGBA, 600, 800).with_mips(2))?;
    let tiling = gpu.device.get_resource_tiling(&texture)?;
    let _first = gpu.map_whole(&texture)?;
    let whole = tiling.whole_region();
    write_tiles(gpu, &texture, whole, &vec![1; whole.size.tile_count() as usize * TILE])?;

    // An inner tile and the corner tile of mip 1 move to memory that holds twos.
    let donor = gpu.reserved(&tiled(RGBA, 256, 128))?;
    let twos = gpu.map_whole(&donor)?;
    write_tiles(gpu, &donor, TileRegion::run(at(0, 0, 0), 2), &[2; 2 * TILE])?;
    let regions = [at(1, 2, 1), at(2, 3, 1)].map(TileRegion::tile);
    gpu.queue.update_tile_mappings(&texture, &regions, Some(&twos), &[from_heap(0, 2)])?;

    let texels = gpu.queue.read_subresource(&texture, 1, COMMON)?;
    for (index, texel) in texels.chunks(4).enumerate() {
        let tile = (index % 300 / 128, index / 300 / 128);
        assert_eq!(texel, [if matches!(tile, (1, 2) | (2, 3)) { 2 } else { 1 }; 4], "{tile:?}");
    }
    assert!(gpu.queue.read_subresource(&texture, 0, COMMON)?.iter().all(|&byte| byte == 1));
    Ok(())
}

fn an_inner_tile_an_edge_tile_and_packed_mips_are_all_that_is_backed(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().tiled_tier >= TiledResourcesTier::Tier2, "tiled tier 2");
    let texture = gpu.reserved(&tiled(RGBA, 300, 400).with_mips(0))?;
    let tiling = gpu.device.get_resource_tiling(&texture)?;
    let mut regions = vec![TileRegion::tile(at(1, 2, 0)), TileRegion::tile(at(2, 3, 0))];
    regions.extend(tiling.packed_region(0));
    let count = 2 + tiling.packed_mips().tiles;
    let heap = gpu.heap(u64::from(count) * TILE_BYTES, HeapCategory::OtherTextures)?;
    gpu.queue.update_tile_mappings(&texture, &regions, Some(&heap), &[from_heap(0, count)])?;

    for mip in 0..texture.desc().mip_count() {
        let Extent { width, height, .. } = texture.desc().mip_extent(mip);
        let written = pattern(mip.into(), (width * height * 4) as usize);
        gpu.queue.upload_subresource(&texture, mip, COMMON, &written)?;
        let read = gpu.queue.read_subresource(&texture, mip, COMMON)?;
        for (index, (read, written)) in (0..).zip(read.chunks(4).zip(written.chunks(4))) {
            let tile = (mip, index % width / 128, index / width / 128);
            let is_packed = mip >= tiling.packed_mips().standard_mips;
            let is_backed = is_packed || matches!(tile, (0, 1, 2) | (0, 2, 3));
            assert_eq!(read, if is_backed { written } else { &[0; 4] }, "{tile:?}");
        }
    }
    Ok(())
}

fn packed_mips_are_a_run_of_tiles_that_only_ordinary_copies_fill(gpu: &Gpu) -> Result<()> {
    // The second has a long tail, since each of its mips is lower than a tile.
    for desc in [tiled(RGBA, 512, 512), tiled(RGBA, 2048, 64), tiled(Format::Bc1Unorm, 1024, 1024)]
    {
        let texture = gpu.reserved(&desc.with_mips(0))?;
        let tiling = gpu.device.get_resource_tiling(&texture)?;
        let packed = tiling.packed_mips();
        require!(packed.packed_mips > 0, "packed mips");
        let (first, mips) = (packed.standard_mips, texture.desc().mip_count());
        assert_eq!(first + packed.packed_mips, mips);
        assert_eq!(packed.start_tile + packed.tiles, tiling.total_tiles());
        assert!(tiling.subresources(first).all(|mip| mip == SubresourceTiling::PACKED));

        // Tile by tile and backwards, through the last mip's index: any packed mip names the run.
        let heap = gpu.heap(u64::from(packed.tiles) * TILE_BYTES, HeapCategory::OtherTextures)?;
        for x in 0..packed.tiles {
            let (tile, range) =
                (TileRegion::tile(at(x, 0, mips - 1)), from_heap(packed.tiles - 1 - x, 1));
            gpu.queue.update_tile_mappings(&texture, &[tile], Some(&heap), &[range])?;
        }
        let run = tiling.packed_region(0).unwrap();
        let mut written = Vec::new();
        for mip in first..mips {
            let size = gpu.queue.read_subresource(&texture, mip, COMMON)?.len();
            written.push(pattern(mip.into(), size));
            gpu.queue.upload_subresource(&texture, mip, COMMON, written.last().unwrap())?;
        }
        for (mip, written) in (first..mips).zip(written) {
            assert!(gpu.queue.read_subresource(&texture, mip, COMMON)? == written, "mip {mip}");
        }

        let boxed = TileRegion::boxed(run.start, Extent::new(1, 1, 1));
        let unmapped = gpu.queue.update_tile_mappings(
            &texture,
            &[boxed],
            None,
            &[TileRange::Null { count: 1 }],
        );
        assert_error!(unmapped, Error::Tile(TileError::BoxInPackedMips { .. }));
        let buffer = (&gpu.readback(TILE_BYTES)?, 0);
        let tile = TileRegion::tile(run.start);
        let copied =
            copy_tiles((gpu, &gpu.queue), &texture, tile, buffer, TileCopyFlags::TO_BUFFER);
        assert_error!(copied, Error::Tile(TileError::CopyOfPackedMips { .. }));
    }
    Ok(())
}

fn textures_that_share_heap_tiles_share_their_texels(gpu: &Gpu) -> Result<()> {
    let writer = gpu.reserved(&tiled(RGBA, 256, 256))?;
    let (heap, tiles) = (gpu.map_whole(&writer)?, pattern(1, 4 * TILE));
    let all = TileRegion::run(at(0, 0, 0), 4);
    write_tiles(gpu, &writer, all, &tiles)?;
    gpu.queue.wait_idle()?;

    // A texture that is created, and first used, after the texels were written.
    let reader = gpu.reserved(&tiled(RGBA, 256, 256))?;
    let ranges = [3, 2, 1, 0].map(|tile| from_heap(tile, 1));
    gpu.queue.update_tile_mappings(&reader, &[all], Some(&heap), &ranges)?;
    assert!(read_tiles(gpu, &reader, all)?.chunks(TILE).eq(tiles.chunks(TILE).rev()));

    let column = TileRegionSize::Box(Extent::new(1, 2, 1));
    gpu.queue.copy_tile_mappings(&reader, at(0, 0, 0), &writer, at(1, 0, 0), column)?;
    let expected = [1, 2, 3, 0].map(|tile| &tiles[tile * TILE..][..TILE]);
    assert!(read_tiles(gpu, &reader, all)?.chunks(TILE).eq(expected));
    Ok(())
}

fn a_texture_copy_may_read_the_tiles_that_it_writes(gpu: &Gpu) -> Result<()> {
    let [source, flipped] = [(); 2].map(|()| gpu.reserved(&tiled(RGBA, 256, 256)));
    let (source, flipped, all) = (source?, flipped?, TileRegion::run(at(0, 0, 0), 4));
    let (heap, tiles) = (gpu.map_whole(&source)?, pattern(1, 4 * TILE));
    let ranges = [3, 2, 1, 0].map(|tile| from_heap(tile, 1));
    gpu.queue.update_tile_mappings(&flipped, &[all], Some(&heap), &ranges)?;
    write_tiles(gpu, &source, all, &tiles)?;
    gpu.run(|list| {
        list.copy_resource(&flipped, &source);
        list.transition(&flipped, ResourceStates::COPY_DEST, ResourceStates::COMMON);
    })?;
    assert!(read_tiles(gpu, &flipped, all)? == tiles);
    Ok(())
}

fn a_box_steps_through_the_slices_of_an_array(gpu: &Gpu) -> Result<()> {
    let array = gpu.reserved(&tiled(RGBA, 512, 256).with_mips(2).with_array_size(3))?;
    let heap = gpu.heap(2 * TILE_BYTES, HeapCategory::OtherTextures)?;
    let region = TileRegion::boxed(at(1, 0, 3), Extent::new(1, 1, 2));
    gpu.queue.update_tile_mappings(&array, &[region], Some(&heap), &[from_heap(0, 2)])?;
    let tiles = pattern(1, 2 * TILE);
    write_tiles(gpu, &array, region, &tiles)?;
    for (subresource, tile) in [3, 5].into_iter().zip(tiles.chunks(TILE)) {
        assert!(read_tiles(gpu, &array, TileRegion::tile(at(1, 0, subresource)))? == tile);
    }
    Ok(())
}

fn a_mapping_a_copy_and_a_draw_happen_in_queue_order(gpu: &Gpu) -> Result<()> {
    let (texture, views) = (gpu.reserved(&tiled(RGBA, 128, 128))?, gpu.views(1)?);
    let heap = gpu.heap(3 * TILE_BYTES, HeapCategory::OtherTextures)?;
    gpu.device.create_shader_resource_view(&texture, None, views.cpu(0))?;
    let pipeline =
        gpu.graphics(shader!("cover"), shader!("textured"), GraphicsState::new(&[RGBA]))?;

    // Three frames fill a heap tile each, and three more only map those again. None waits.
    let (tile, mut frames) = (TileRegion::tile(at(0, 0, 0)), Vec::new());
    for (frame, number) in [0, 1, 2, 1, 0, 2].into_iter().enumerate() {
        gpu.queue.update_tile_mappings(&texture, &[tile], Some(&heap), &[from_heap(number, 1)])?;
        let grey = 10 + number as u8;
        if frame < 3 {
            write_tiles(gpu, &texture, tile, &[grey; TILE])?;
        }
        let target = gpu.target(ResourceDesc::texture_2d(RGBA, 2, 2))?;
        gpu.submit(|list| {
            set_graphics(list, &pipeline);
            target.set(list, None);
            list.set_descriptor_heaps(&[&views]);
            list.set_graphics_root_descriptor_table(1, views.gpu(0));
            paint(list, [0.0; 4], 0.0);
        })?;
        frames.push((target, u32::from_le_bytes([grey; 4])));
    }
    for (target, grey) in frames {
        assert_eq!(target.texels(gpu)?, [grey; 4]);
    }
    Ok(())
}

/// Clears a target that is in COMMON to one grey.
fn clear(gpu: &Gpu, target: &Resource, grey: u8) -> Result<()> {
    let view = gpu.device.render_target_view(target, None)?;
    Ok(gpu.submit(|list| {
        list.transition(target, COMMON, ResourceStates::RENDER_TARGET);
        list.clear_render_target_view(&view, [f32::from(grey) / 255.0; 4], &[]);
        list.transition(target, ResourceStates::RENDER_TARGET, COMMON);
    })?)
}

fn a_reserved_target_is_cleared_and_remapped(gpu: &Gpu) -> Result<()> {
    require!(
        !gpu.device.capabilities().workarounds.draws_past_sparse_tiles,
        "sparse render targets"
    );
    let target =
        gpu.reserved(&tiled(RGBA, 200, 130).with_flags(ResourceFlags::ALLOW_RENDER_TARGET))?;
    for grey in [10, 20] {
        gpu.map_whole(&target)?;
        clear(gpu, &target, grey)?;
        assert!(gpu.queue.read_texture(&target, COMMON)?.iter().all(|&byte| byte == grey));
    }
    Ok(())
}

fn unordered_access_finds_the_texels_of_every_tile(gpu: &Gpu) -> Result<()> {
    let desc = tiled(Format::R32Uint, 200, 130).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    let (texture, state) = (gpu.reserved(&desc)?, ResourceStates::UNORDERED_ACCESS);
    let (_heap, view) =
        (gpu.map_whole(&texture)?, gpu.device.unordered_access_view(&texture, None)?);
    gpu.submit(|list| {
        list.transition(&texture, COMMON, state);
        list.clear_unordered_access_view_uint(&view, [1; 4], &[]);
        list.clear_unordered_access_view_uint(&view, [2; 4], &[Rect::new(100, 120, 200, 129)]);
    })?;
    for (index, texel) in
        words_of(&gpu.queue.read_texture(&texture, state)?).into_iter().enumerate()
    {
        let is_inside = index % 200 >= 100 && (120..129).contains(&(index / 200));
        assert_eq!(texel, 1 + u32::from(is_inside), "texel {index}");
    }
    Ok(())
}

fn a_bad_tile_copy_is_diagnosed(gpu: &Gpu) -> Result<()> {
    let (texture, buffer) = (gpu.reserved(&tiled(RGBA, 256, 128))?, gpu.buffer(TILE_BYTES)?);
    let copy = |texture: &Resource, x, buffer: &Resource, offset, flags| {
        let tile = TileRegion::tile(at(x, 0, 0));
        gpu.record(CommandListType::Copy, |list| {
            list.copy_tiles(texture, tile, buffer, offset, flags)
        })
    };
    let (to_tiles, both) = (TileCopyFlags::TO_TILES, TileCopyFlags::all());
    copy(&texture, 1, &buffer, 0, to_tiles)?;
    assert_error!(
        copy(&texture, 2, &buffer, 0, to_tiles),
        Error::Tile(TileError::StartOutside { .. })
    );
    assert_error!(
        copy(&texture, 0, &buffer, 1, to_tiles),
        Error::Tile(TileError::CopyOutsideBuffer { .. })
    );
    assert_error!(
        copy(&texture, 0, &buffer, 0, both),
        Error::Tile(TileError::CopyDirection { .. })
    );
    assert_error!(
        copy(&texture, 0, &texture, 0, to_tiles),
        Error::Tile(TileError::CopyNeedsBuffer)
    );
    assert_error!(copy(&buffer, 0, &buffer, 0, to_tiles), Error::Tile(TileError::NotReserved));
    Ok(())
}
