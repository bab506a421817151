//! Unusual resources, and calls on tiles and feedback maps.

use douze::{ResourceStates as States, *};
use douze_tests::tiles::{TILE, at, from_heap};
use douze_tests::{Gpu, Result, pattern, require, set_graphics, shader, word_bytes};

use super::run;
use crate::drawing::draws::{RGBA, canvas};

cases! {
    a_buffer_fills_a_heap_of_its_own_size: ,
    a_depth_texture_may_have_the_format_of_one_plane: ,
    a_castable_list_may_name_depth_or_go_with_alpha: ,
    tiles_are_mapped_as_far_as_both_sides_go: "TILE-10",
    a_tile_copy_with_no_direction_reads_the_tiles: "TILE-9" "TILE-13",
    a_box_of_packed_mips_is_not_copied: "TILE-8",
    a_min_mip_map_needs_no_uav_flag_and_ignores_rectangles: ,
    a_faulty_transcode_is_dropped: "FB-5" "FB-7" "FB-9" "FB-11",
}

fn a_buffer_fills_a_heap_of_its_own_size(gpu: &Gpu) -> Result<()> {
    for size in [1024, 1001] {
        let (heap, bytes) = (gpu.heap(size, HeapCategory::Buffers)?, pattern(size, size as usize));
        let desc = ResourceDesc::buffer(size);
        let buffer = gpu.device.create_placed_resource(&heap, 0, &desc, States::COMMON)?;
        gpu.queue.upload_buffer(&buffer, 0, &bytes)?;
        assert_eq!(gpu.read_buffer(&buffer)?, bytes);
        assert_eq!(gpu.device.create_heap_buffer(&heap)?.desc().width, size);
    }
    Ok(())
}

fn a_depth_texture_may_have_the_format_of_one_plane(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(Format::R24UnormX8Typeless, 1, 1);
    let desc = desc.with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
    let texture = gpu.committed(&desc, States::DEPTH_WRITE)?;
    let view = DepthStencilViewDesc::texture_2d(Format::D24UnormS8Uint, 0);
    let view = gpu.device.depth_stencil_view(&texture, Some(&view))?;
    gpu.run(|list| list.clear_depth_stencil_view(&view, ClearFlags::DEPTH, 1.0, 0, &[]))?;
    let depth = gpu.queue.read_subresource(&texture, 0, States::DEPTH_WRITE)?;
    assert_eq!(depth, word_bytes(&[0xff_ffff]));
    Ok(())
}

fn a_castable_list_may_name_depth_or_go_with_alpha(gpu: &Gpu) -> Result<()> {
    let pipeline =
        gpu.graphics(shader!("cover"), shader!("load_texel"), GraphicsState::new(&[RGBA]))?;
    let (target, views) = (canvas(gpu, 1, 1)?, gpu.views(1)?);
    let with_depth = [Format::D32Float, Format::R32Float, RGBA];
    let with_alpha = [Format::R8Unorm, Format::R8Uint, Format::A8Unorm];
    for (format, castable, view, expected) in [
        (RGBA, &with_depth, RGBA, 0x4040_4040),
        (Format::A8Unorm, &with_alpha, Format::A8Unorm, 0x4000_0000),
        (Format::A8Unorm, &with_alpha, Format::R8Unorm, 0xff00_0040),
        (Format::R8Unorm, &with_alpha, Format::A8Unorm, 0x4000_0000),
    ] {
        let options = ResourceOptions::from(States::COMMON).with_castable_formats(castable);
        let texture = gpu.committed(&ResourceDesc::texture_2d(format, 1, 1), options)?;
        let texel = &[0x40; 4][..format.block_bytes() as usize];
        gpu.queue.upload_texture(&texture, States::COMMON, texel)?;
        let view = ShaderResourceViewDesc::texture_2d(view);
        gpu.device.create_shader_resource_view(&texture, Some(&view), views.cpu(0))?;
        gpu.run(|list| {
            list.set_descriptor_heaps(&[&views]);
            set_graphics(list, &pipeline);
            list.set_graphics_root_descriptor_table(1, views.gpu(0));
            target.set(list, None);
            douze_tests::paint(list, [0.0; 4], 0.0);
        })?;
        assert_eq!(target.texels(gpu)?, [expected], "{format} as {view:?}");
    }
    Ok(())
}

fn tiles_are_mapped_as_far_as_both_sides_go(gpu: &Gpu) -> Result<()> {
    let buffer = gpu.reserved(&ResourceDesc::buffer(3 * TILE_BYTES))?;
    let heap = gpu.map_whole(&buffer)?;
    gpu.queue.upload_buffer(&buffer, 0, &[[1; TILE], [2; TILE], [3; TILE]].concat())?;
    let map = |first, count, range| {
        let region = TileRegion::run(at(first, 0, 0), count);
        gpu.queue.update_tile_mappings(&buffer, &[region], Some(&heap), &[range])
    };
    map(0, 3, from_heap(2, 1))?;
    map(2, 1, from_heap(0, 3))?;
    let bytes = gpu.read_buffer(&buffer)?;
    assert_eq!([0, 1, 2].map(|tile| bytes[tile * TILE]), [3, 2, 1]);
    Ok(())
}

fn a_tile_copy_with_no_direction_reads_the_tiles(gpu: &Gpu) -> Result<()> {
    let (tiles, bytes) = (gpu.reserved(&ResourceDesc::buffer(TILE_BYTES))?, pattern(1, TILE));
    let (_heap, readback) = (gpu.map_whole(&tiles)?, gpu.readback(TILE_BYTES)?);
    gpu.queue.upload_buffer(&tiles, 0, &bytes)?;
    run(gpu, |list| {
        for (count, offset) in [(1, 0), (2, 0), (1, 512)] {
            let region = TileRegion::run(at(0, 0, 0), count);
            list.copy_tiles(&tiles, region, &readback, offset, TileCopyFlags::NONE);
        }
    })?;
    assert_eq!(readback.read_to_vec()?, bytes);
    Ok(())
}

fn a_box_of_packed_mips_is_not_copied(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(RGBA, 256, 256).with_mips(0);
    let texture = gpu.reserved(&desc.with_layout(TextureLayout::UndefinedSwizzle64Kb))?;
    let packed = gpu.device.get_resource_tiling(&texture)?.packed_mips();
    require!(packed.packed_mips > 0, "packed mips");
    let (start, readback) = (at(0, 0, packed.standard_mips), gpu.readback(TILE_BYTES)?);
    let region = TileRegion { start, size: TileRegionSize::Box(Extent::new(1, 1, 1)) };
    run(gpu, |list| list.copy_tiles(&texture, region, &readback, 0, TileCopyFlags::TO_BUFFER))
}

fn map_desc() -> ResourceDesc {
    ResourceDesc::texture_2d(RGBA, 8, 8).with_mips(4).feedback_map(FeedbackKind::MinMip, 4, 4)
}

fn a_min_mip_map_needs_no_uav_flag_and_ignores_rectangles(gpu: &Gpu) -> Result<()> {
    for kind in [FeedbackKind::MinMip, FeedbackKind::MipRegionUsed] {
        let support = gpu.device.profile().formats[kind.format()].support2;
        assert!(support.contains(FormatSupport2::SAMPLER_FEEDBACK), "{kind:?}");
    }
    let map = gpu.committed(&map_desc().with_flags(ResourceFlags::NONE), States::RESOLVE_DEST)?;
    let (upload, readback) = (gpu.upload(&[0, 1, 2, 3])?, gpu.readback(4)?);
    let src_rect = Some(Rect::new(1, 1, 2, 2));
    gpu.run(|list| {
        let encode = ResolveRegion { src_rect, ..ResolveRegion::ENCODE_FEEDBACK };
        list.resolve_subresource_region(&map, &upload, &encode);
        list.transition(&map, States::RESOLVE_DEST, States::RESOLVE_SOURCE);
        let decode = ResolveRegion { src_rect, ..ResolveRegion::DECODE_FEEDBACK };
        list.resolve_subresource_region(&readback, &map, &decode);
    })?;
    assert_eq!(gpu.read_buffer(&readback)?, [0, 1, 2, 3]);
    Ok(())
}

fn a_faulty_transcode_is_dropped(gpu: &Gpu) -> Result<()> {
    let map = gpu.committed(&map_desc(), States::RESOLVE_SOURCE)?;
    let mips = ResourceDesc::texture_2d(Format::R8Uint, 2, 2).with_mips(2);
    let mips = gpu.committed(&mips, States::RESOLVE_DEST)?;
    let (short, long, decode) =
        (gpu.readback(3)?, gpu.readback(4)?, ResolveRegion::DECODE_FEEDBACK);
    run(gpu, |list| {
        list.resolve_subresource_region(&short, &map, &decode);
        list.resolve_subresource_region(&mips, &map, &decode);
        list.resolve_subresource_region(&long, &map, &decode.with_subresources(0, 1));
        let [to, from] = [&mips, &map].map(|texture| CopyLocation::subresource(texture, 0));
        list.copy_texture_region(to, Position::ORIGIN, from, None);
    })?;
    assert_eq!([short.read_to_vec()?, long.read_to_vec()?].concat(), [0; 7]);
    Ok(())
}
