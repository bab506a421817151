//! Copies and resolves within one resource, of parts, and between ends that do not match.

use douze::{CopyLocation as At, ResourceStates as States, *};
use douze_tests::{Gpu, Result, pattern, word_bytes, words_of};

use super::run;
use crate::drawing::draws::{PAINT_RED, RED, RGBA};

cases! {
    alpha_moves_to_and_from_red: "COPY-4",
    a_buffer_is_copied_within_itself: ,
    a_subresource_is_copied_within_itself: ,
    a_subresource_is_copied_within_itself_in_the_layout_of_its_state: ,
    a_copy_that_overlaps_itself_reads_before_it_writes: "COPY-1",
    a_buffer_copy_stops_at_the_nearer_end: "USE-4",
    a_box_is_cut_to_both_ends: "COPY-1",
    a_footprint_need_only_hold_what_is_copied: "COPY-1" "COPY-2",
    the_last_mip_of_a_compressed_texture_may_be_measured_in_texels: "COPY-3",
    unrelated_formats_of_one_size_move_their_bits: "COPY-4",
    resources_of_two_sizes_share_a_corner: "COPY-6",
    a_copy_between_sample_counts_is_dropped: "COPY-5",
    a_box_of_depth_is_copied_on_every_queue: ,
    a_resolve_is_cut_to_both_ends: "RESOLVE-3",
    a_resolve_of_one_sample_is_a_copy: "RESOLVE-1",
    a_resolve_falls_back_on_the_format_of_its_textures: "RESOLVE-2",
    a_copy_of_no_subresource_is_dropped: "COPY-1",
}

fn texels(gpu: &Gpu, texture: &Resource) -> Result<Vec<u32>> {
    Ok(words_of(&gpu.queue.read_subresource(texture, 0, States::COMMON)?))
}

fn numbers(gpu: &Gpu, width: u32, values: &[u32]) -> douze::Result<Resource> {
    gpu.texture_of(Format::R32Uint, width, values)
}

fn letters(gpu: &Gpu) -> Result<Resource> {
    let buffer = gpu.buffer(8)?;
    gpu.queue.upload_buffer(&buffer, 0, b"abcdefgh")?;
    Ok(buffer)
}

/// Copies `columns` of the first row of `texture` to column `x` of the same row.
fn shift(list: &mut CommandList, texture: &Resource, columns: std::ops::Range<u32>, x: u32) {
    let (end, area) = (At::subresource(texture, 0), TexelBox::new(columns, 0..1, 0..1));
    list.copy_texture_region(end, Position::new(x, 0, 0), end, Some(area));
}

fn a_buffer_is_copied_within_itself(gpu: &Gpu) -> Result<()> {
    let buffer = letters(gpu)?;
    run(gpu, |list| {
        list.copy_buffer_region(&buffer, 2, &buffer, 0, 2);
        list.copy_buffer_region(&buffer, 5, &buffer, 2, 3);
    })?;
    assert_eq!(gpu.read_buffer(&buffer)?, b"ababeabe");
    Ok(())
}

fn a_subresource_is_copied_within_itself(gpu: &Gpu) -> Result<()> {
    let texture = numbers(gpu, 4, &[1, 2, 3, 4])?;
    run(gpu, |list| {
        shift(list, &texture, 0..2, 2);
        shift(list, &texture, 3..4, 0);
        list.transition(&texture, States::COPY_DEST, States::COMMON);
    })?;
    assert_eq!(texels(gpu, &texture)?, [2, 2, 1, 2]);
    Ok(())
}

fn a_subresource_is_copied_within_itself_in_the_layout_of_its_state(gpu: &Gpu) -> Result<()> {
    let gpu = &gpu.another(|options| options.layout_policy = Some(LayoutPolicy::PerState))?;
    let texture = numbers(gpu, 4, &[1, 2, 3, 4])?;
    assert_eq!(after(gpu, &texture, |list| shift(list, &texture, 0..2, 2))?, [1, 2, 1, 2]);
    Ok(())
}

fn a_copy_that_overlaps_itself_reads_before_it_writes(gpu: &Gpu) -> Result<()> {
    let (buffer, texture) = (letters(gpu)?, numbers(gpu, 4, &[1, 2, 3, 4])?);
    run(gpu, |list| {
        list.copy_buffer_region(&buffer, 1, &buffer, 0, 6);
        shift(list, &texture, 0..3, 1);
        list.transition(&texture, States::COPY_DEST, States::COMMON);
    })?;
    assert_eq!(gpu.read_buffer(&buffer)?, b"aabcdefh");
    assert_eq!(texels(gpu, &texture)?, [1, 1, 2, 3]);
    Ok(())
}

fn a_buffer_copy_stops_at_the_nearer_end(gpu: &Gpu) -> Result<()> {
    let (buffer, upload) = (letters(gpu)?, gpu.upload(b"123")?);
    run(gpu, |list| {
        list.copy_buffer_region(&buffer, 0, &upload, 1, u64::MAX);
        list.copy_buffer_region(&buffer, 7, &upload, 0, 3);
        list.copy_buffer_region(&buffer, 9, &upload, 0, 3);
    })?;
    assert_eq!(gpu.read_buffer(&buffer)?, b"23cdefg1");
    Ok(())
}

/// The texels of `texture`, in COMMON, after `copy` has written it.
fn after(gpu: &Gpu, texture: &Resource, copy: impl FnOnce(&mut CommandList)) -> Result<Vec<u32>> {
    run(gpu, |list| {
        list.transition(texture, States::COMMON, States::COPY_DEST);
        copy(list);
        list.transition(texture, States::COPY_DEST, States::COMMON);
    })?;
    texels(gpu, texture)
}

fn a_box_is_cut_to_both_ends(gpu: &Gpu) -> Result<()> {
    let (from, to) = (numbers(gpu, 2, &[1, 2, 3, 4])?, numbers(gpu, 3, &[0; 6])?);
    let [written, read] = [&to, &from].map(|texture| At::subresource(texture, 0));
    let area = TexelBox::new(1..9, 0..u32::MAX, 0..2);
    let copied = after(gpu, &to, |list| {
        list.copy_texture_region(written, Position::ORIGIN, read, Some(area));
        list.copy_texture_region(written, Position::new(2, 1, 0), read, None);
        list.copy_texture_region(written, Position::new(3, 0, 0), read, None);
    });
    assert_eq!(copied?, [2, 0, 0, 4, 0, 1]);
    Ok(())
}

fn footprint(buffer: &Resource, format: Format, [width, height, row_pitch]: [u32; 3]) -> At<'_> {
    let footprint = SubresourceFootprint { format, width, height, depth: 1, row_pitch };
    At::footprint(buffer, PlacedFootprint { offset: 0, footprint })
}

fn a_footprint_need_only_hold_what_is_copied(gpu: &Gpu) -> Result<()> {
    let (upload, to) = (gpu.upload(&word_bytes(&[1, 2]))?, numbers(gpu, 2, &[0; 4])?);
    let (written, first_row) = (At::subresource(&to, 0), TexelBox::new(0..2, 0..1, 0..1));
    let [tall, unpitched] =
        [[2, 2, 256], [2, 1, 0]].map(|it| footprint(&upload, Format::R32Uint, it));
    let copied = after(gpu, &to, |list| {
        list.copy_texture_region(written, Position::ORIGIN, tall, Some(first_row));
        list.copy_texture_region(written, Position::new(0, 1, 0), unpitched, None);
        // The second row of this one is not in the buffer.
        list.copy_texture_region(written, Position::new(1, 0, 0), tall, None);
    });
    assert_eq!(copied?, [1, 2, 1, 2]);
    Ok(())
}

fn the_last_mip_of_a_compressed_texture_may_be_measured_in_texels(gpu: &Gpu) -> Result<()> {
    let (block, format) = (pattern(1, 8), Format::Bc1Unorm);
    let desc = ResourceDesc::texture_2d(format, 4, 4).with_mips(3);
    let (texture, upload) = (gpu.committed(&desc, States::COPY_DEST)?, gpu.upload(&block)?);
    run(gpu, |list| {
        let (small, whole) =
            (footprint(&upload, format, [2, 2, 256]), footprint(&upload, format, [4, 4, 256]));
        let texel = TexelBox::new(0..1, 0..1, 0..1);
        list.copy_texture_region(At::subresource(&texture, 1), Position::ORIGIN, small, None);
        list.copy_texture_region(
            At::subresource(&texture, 2),
            Position::ORIGIN,
            whole,
            Some(texel),
        );
    })?;
    for mip in [1, 2] {
        assert_eq!(gpu.queue.read_subresource(&texture, mip, States::COPY_DEST)?, block);
    }
    Ok(())
}

fn unrelated_formats_of_one_size_move_their_bits(gpu: &Gpu) -> Result<()> {
    let (from, to) = (numbers(gpu, 1, &[0x0102_0304])?, gpu.texture_of(RGBA, 1, &[0])?);
    let narrow = gpu.committed(&ResourceDesc::texture_2d(Format::R8Unorm, 1, 1), States::COMMON)?;
    let copied = after(gpu, &to, |list| {
        list.copy_resource(&to, &from);
        list.copy_resource(&to, &narrow);
    });
    assert_eq!(copied?, [0x0102_0304]);
    Ok(())
}

fn resources_of_two_sizes_share_a_corner(gpu: &Gpu) -> Result<()> {
    let (from, to) = (numbers(gpu, 3, &[1, 2, 3])?, numbers(gpu, 2, &[9; 4])?);
    let (buffer, upload) = (letters(gpu)?, gpu.upload(b"123")?);
    let copied = after(gpu, &to, |list| {
        list.copy_resource(&to, &from);
        list.copy_resource(&to, &to);
        list.copy_resource(&buffer, &upload);
    });
    assert_eq!(copied?, [1, 2, 9, 9]);
    assert_eq!(gpu.read_buffer(&buffer)?, b"123defgh");
    Ok(())
}

/// A multisampled texture of 2x1 red pixels in `state`.
fn red_samples(gpu: &Gpu, state: States) -> Result<Resource> {
    let texture = gpu.target(ResourceDesc::texture_2d(RGBA, 2, 1).with_samples(4))?.texture;
    let view = gpu.device.render_target_view(&texture, None)?;
    gpu.run(|list| {
        list.clear_render_target_view(&view, PAINT_RED, &[]);
        list.transition(&texture, States::RENDER_TARGET, state);
    })?;
    Ok(texture)
}

fn a_copy_between_sample_counts_is_dropped(gpu: &Gpu) -> Result<()> {
    let (from, to) = (red_samples(gpu, States::COMMON)?, gpu.texture_of(RGBA, 2, &[5, 6])?);
    let [written, read] = [&to, &from].map(|texture| At::subresource(texture, 0));
    let copy =
        |list: &mut CommandList| list.copy_texture_region(written, Position::ORIGIN, read, None);
    assert_eq!(after(gpu, &to, copy)?, [5, 6]);
    Ok(())
}

fn a_box_of_depth_is_copied_on_every_queue(gpu: &Gpu) -> Result<()> {
    for (&list_type, format) in CommandListType::ALL.iter().flat_map(|list_type| {
        [Format::D32Float, Format::D24UnormS8Uint].map(|format| (list_type, format))
    }) {
        let desc = ResourceDesc::texture_2d(format, 2, 2);
        let desc = desc.with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
        let [from, to] = [(); 2].map(|()| gpu.committed(&desc, States::COMMON));
        let (from, to, queue) = (from?, to?, gpu.device.create_command_queue(list_type));
        let base = if format == Format::D32Float { 0.5_f32.to_bits() } else { 1 << 20 };
        let depths = word_bytes(&[1, 2, 3, 4].map(|step| base + step));
        gpu.queue.upload_subresource(&from, 0, States::COMMON, &depths)?;
        gpu.queue.wait_idle()?;
        gpu.submit_on(&queue, |list| {
            let [written, read] = [&to, &from].map(|texture| At::subresource(texture, 0));
            let area = TexelBox::new(0..1, 0..2, 0..1);
            list.copy_texture_region(written, Position::new(1, 0, 0), read, Some(area));
            list.resource_barrier(&[ResourceBarrier::subresource_transition(
                &to,
                0,
                States::COPY_DEST,
                States::COMMON,
            )]);
        })?;
        queue.wait_idle()?;
        assert_eq!(texels(gpu, &to)?, [0, base + 1, 0, base + 3], "{format} on {list_type}");
    }
    Ok(())
}

fn a_resolve_is_cut_to_both_ends(gpu: &Gpu) -> Result<()> {
    let (from, to) = (red_samples(gpu, States::RESOLVE_SOURCE)?, gpu.texture_of(RGBA, 3, &[0; 6])?);
    let region = ResolveRegion::new(RGBA, ResolveMode::Average);
    run(gpu, |list| {
        list.transition(&to, States::COMMON, States::RESOLVE_DEST);
        list.resolve_subresource(&to, 0, &from, 0, RGBA);
        list.resolve_subresource_region(
            &to,
            &from,
            &region.with_rect([1, 1], Rect::new(-1, 0, 9, 9)),
        );
        list.transition(&to, States::RESOLVE_DEST, States::COMMON);
    })?;
    assert_eq!(texels(gpu, &to)?, [RED, RED, 0, 0, 0, RED]);
    Ok(())
}

/// The texels of a new texture of 2x1, after `from` is resolved into it as `format`.
fn resolved(gpu: &Gpu, from: &Resource, format: Format) -> Result<Vec<u32>> {
    let to = gpu.texture_of(RGBA, 2, &[0; 2])?;
    run(gpu, |list| {
        list.transition(&to, States::COMMON, States::RESOLVE_DEST);
        list.resolve_subresource(&to, 0, from, 0, format);
        list.transition(&to, States::RESOLVE_DEST, States::COMMON);
    })?;
    texels(gpu, &to)
}

fn a_resolve_of_one_sample_is_a_copy(gpu: &Gpu) -> Result<()> {
    let from = gpu.texture_of(RGBA, 2, &[5, 6])?;
    gpu.run(|list| list.transition(&from, States::COMMON, States::RESOLVE_SOURCE))?;
    assert_eq!(resolved(gpu, &from, RGBA)?, [5, 6]);
    Ok(())
}

fn a_resolve_falls_back_on_the_format_of_its_textures(gpu: &Gpu) -> Result<()> {
    let from = red_samples(gpu, States::RESOLVE_SOURCE)?;
    for format in [Format::Unknown, Format::R8G8B8A8Typeless, Format::B8G8R8A8Unorm] {
        assert_eq!(resolved(gpu, &from, format)?, [RED; 2], "{format}");
    }
    Ok(())
}

fn a_copy_of_no_subresource_is_dropped(gpu: &Gpu) -> Result<()> {
    let (from, to) = (numbers(gpu, 1, &[1])?, numbers(gpu, 1, &[2])?);
    let (written, read) = (At::subresource(&to, 0), At::subresource(&from, 1));
    let copy =
        |list: &mut CommandList| list.copy_texture_region(written, Position::ORIGIN, read, None);
    assert_eq!(after(gpu, &to, copy)?, [2]);
    Ok(())
}

fn alpha_moves_to_and_from_red(gpu: &Gpu) -> Result<()> {
    let texture = |format| gpu.committed(&ResourceDesc::texture_2d(format, 2, 1), States::COMMON);
    for [from, to] in [[Format::A8Unorm, Format::R8Unorm], [Format::R8Unorm, Format::A8Unorm]] {
        let (from, to) = (texture(from)?, texture(to)?);
        gpu.queue.upload_texture(&from, States::COMMON, &[1, 2])?;
        run(gpu, |list| list.copy_resource(&to, &from))?;
        assert_eq!(gpu.queue.read_texture(&to, States::COPY_DEST)?, [1, 2]);
    }
    Ok(())
}
