//! Predication, of each kind of command that D3D12 predicates.

use douze::PredicationOp::{EqualZero, NotEqualZero};
use douze::{ResourceStates as States, *};
use douze_tests::{
    Gpu, Result, assert_error, paint, pattern, require, scenarios, set_compute, set_graphics,
    shader,
};

use crate::drawing::draws::{GREEN, PAINT_GREEN, PAINT_RED, RED, RGBA, canvas, flat_pipeline};

scenarios![
    all_64_bits_count_and_are_captured_when_the_predicate_is_set,
    an_occlusion_query_predicates_draws_across_passes_and_command_buffers,
    dispatches_are_skipped_on_a_compute_queue_but_queries_never_are,
    skipped_copies_leave_every_byte_as_it_was,
    skipped_tile_copies_leave_every_tile_as_it_was,
    skipped_clears_and_resolves_leave_every_texel_as_it_was,
    skipped_commands_are_undone_in_the_layout_of_each_state,
    a_skipped_copy_larger_than_one_dispatch_is_undone_whole,
    a_skipped_feedback_clear_or_transcode_changes_nothing,
    what_cannot_be_predicated_is_refused_by_name,
];

/// A buffer whose `u64` at offset 8 is `value`.
fn predicate(gpu: &Gpu, value: u64) -> Result<Resource> {
    require!(
        gpu.device.capabilities().features.contains(Features::CONDITIONAL_RENDERING),
        "predication"
    );
    Ok(gpu.upload(&[!value, value, !value].map(u64::to_le_bytes).concat())?)
}

/// Runs `commands` skipped and then not, and gives what `read` finds before, between and after.
fn outcomes<T>(
    gpu: &Gpu,
    commands: impl Fn(&mut CommandList),
    read: impl Fn() -> douze::Result<T>,
) -> Result<[T; 3]> {
    let zero = predicate(gpu, 0)?;
    let run = |skip_if| {
        gpu.run(|list| {
            list.set_predication(Some(&zero), 8, skip_if);
            commands(list);
        })?;
        read()
    };
    Ok([read()?, run(EqualZero)?, run(NotEqualZero)?])
}

fn all_64_bits_count_and_are_captured_when_the_predicate_is_set(gpu: &Gpu) -> Result<()> {
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    for value in [0, 1, 1 << 32, 1 << 63] {
        for skip_if in [EqualZero, NotEqualZero] {
            let (first, later) = (predicate(gpu, value)?, predicate(gpu, (value == 0).into())?);
            let (buffer, target) = (gpu.buffer(24)?, canvas(gpu, 1, 1)?);
            // The one write that is never predicated: a query that has not run resolves to zero.
            let zeros =
                gpu.device.create_query_heap(&QueryHeapDesc::new(QueryHeapType::Timestamp, 1))?;
            gpu.run(|list| {
                list.copy_resource(&buffer, &first);
                list.transition(&buffer, States::COPY_DEST, States::PREDICATION);
                list.set_predication(Some(&buffer), 8, skip_if);
                list.transition(&buffer, States::PREDICATION, States::COPY_DEST);
                list.resolve_query_data(&zeros, QueryType::Timestamp, 0, 1, &buffer, 8);
                list.copy_resource(&buffer, &later);
                set_graphics(list, &pipeline);
                target.set(list, None);
                paint(list, PAINT_RED, 0.0);
            })?;
            let is_skipped = (value == 0) == (skip_if == EqualZero);
            assert_eq!(
                target.texels(gpu)?,
                [if is_skipped { 0 } else { RED }],
                "{value:#x} {skip_if}"
            );
        }
    }
    Ok(())
}

fn an_occlusion_query_predicates_draws_across_passes_and_command_buffers(gpu: &Gpu) -> Result<()> {
    const BINARY: QueryType = QueryType::BinaryOcclusion;
    predicate(gpu, 0)?;
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let heap = gpu.device.create_query_heap(&QueryHeapDesc::new(QueryHeapType::Occlusion, 2))?;
    let (visible, target) = (gpu.buffer(16)?, canvas(gpu, 8, 1)?);
    let memory = gpu.heap(1 << 20, HeapCategory::OtherTextures)?;
    let placed = gpu.device.create_placed_resource(
        &memory,
        0,
        &ResourceDesc::texture_2d(RGBA, 1, 1),
        States::COMMON,
    )?;
    let signature = CommandSignatureDesc::new(IndirectArgumentType::Draw).check()?;
    let arguments = gpu.upload(&douze_tests::word_bytes(&[3, 1, 0, 0]))?;
    gpu.run(|list| {
        let paint_at = |list: &mut CommandList, left, color| {
            list.rs_set_scissor_rects(&[Rect { left, top: 0, right: left + 1, bottom: 1 }]);
            paint(list, color, 0.0);
        };
        set_graphics(list, &pipeline);
        target.set(list, None);
        for (index, x) in [(0, 100), (1, 0)] {
            list.begin_query(&heap, BINARY, index);
            paint_at(list, x, PAINT_GREEN);
            list.end_query(&heap, BINARY, index);
        }
        list.resolve_query_data(&heap, BINARY, 0, 2, &visible, 0);
        list.transition(&visible, States::COPY_DEST, States::PREDICATION);

        list.set_predication(Some(&visible), 8, EqualZero);
        paint_at(list, 1, PAINT_GREEN);
        list.set_predication(Some(&visible), 0, EqualZero);
        paint_at(list, 2, PAINT_RED);
        list.resource_barrier(&[ResourceBarrier::Uav(None)]);
        paint_at(list, 3, PAINT_RED);
        list.resource_barrier(&[ResourceBarrier::Aliasing { before: None, after: Some(&placed) }]);
        list.discard_resource(&placed, None);
        paint_at(list, 4, PAINT_RED);
        // SAFETY: the draw has no indices.
        unsafe { list.execute_indirect(&signature, 1, &arguments, 0, Some((&arguments, 4))) };
        list.set_predication(None, 0, EqualZero);
        paint_at(list, 5, PAINT_GREEN);
        list.set_predication(Some(&visible), 0, EqualZero);
        paint_at(list, 6, PAINT_RED);
        list.clear_state();
        set_graphics(list, &pipeline);
        target.set(list, None);
        paint_at(list, 7, PAINT_GREEN);
    })?;
    assert_eq!(target.texels(gpu)?, [GREEN, GREEN, 0, 0, 0, GREEN, 0, GREEN]);
    Ok(())
}

fn dispatches_are_skipped_on_a_compute_queue_but_queries_never_are(gpu: &Gpu) -> Result<()> {
    let pipeline = gpu.compute(shader!("count_groups"), [RootParameter::uav(0)])?;
    let signature = CommandSignatureDesc::new(IndirectArgumentType::Dispatch).check()?;
    let (one, arguments) =
        (predicate(gpu, 1)?, gpu.upload(&douze_tests::word_bytes(&[1, 10, 1, 1, 100, 1, 1]))?);
    let heap = gpu.device.create_query_heap(&QueryHeapDesc::new(QueryHeapType::Timestamp, 1))?;
    let queue = gpu.device.create_command_queue(CommandListType::Compute);
    for (skip_if, groups) in [(NotEqualZero, 0), (EqualZero, 11)] {
        let (results, time) = (gpu.results(1)?, gpu.readback(8)?);
        gpu.submit_on(&queue, |list| {
            set_compute(list, &pipeline);
            list.set_compute_root_unordered_access_view(0, &results, 0);
            list.set_predication(Some(&one), 8, skip_if);
            list.dispatch(1, 1, 1);
            list.resource_barrier(&[ResourceBarrier::Uav(None)]);
            // SAFETY: every device allows so few groups.
            unsafe { list.execute_indirect(&signature, 2, &arguments, 4, Some((&arguments, 0))) };
            list.end_query(&heap, QueryType::Timestamp, 0);
            list.resolve_query_data(&heap, QueryType::Timestamp, 0, 1, &time, 0);
        })?;
        queue.wait_idle()?;
        assert_eq!(gpu.read_words(&results)?, [groups]);
        assert_ne!(gpu.read_u64s(&time)?, [0]);
    }
    Ok(())
}

fn skipped_copies_leave_every_byte_as_it_was(gpu: &Gpu) -> Result<()> {
    let (old, new) = (pattern(1, 1001), pattern(2, 1001));
    let (buffer, source) = (gpu.buffer(1001)?, gpu.upload(&new)?);
    gpu.queue.upload_buffer(&buffer, 0, &old)?;
    let copy = |list: &mut CommandList| {
        list.copy_buffer_region(&buffer, 3, &source, 3, 500);
        list.copy_buffer_region(&buffer, 400, &source, 400, 599);
    };
    let copied = [&old[..3], &new[3..999], &old[999..]].concat();
    assert_eq!(outcomes(gpu, copy, || gpu.read_buffer(&buffer))?, [old.clone(), old, copied]);

    for (desc, size) in [
        (ResourceDesc::texture_2d(Format::R8Unorm, 5, 3).with_mips(2).with_array_size(2), 34),
        (ResourceDesc::texture_2d(Format::Bc1Unorm, 8, 4).with_mips(3), 32),
        (ResourceDesc::texture_3d(Format::R16G16Uint, 3, 2, 2).with_mips(2), 52),
        (
            ResourceDesc::texture_2d(Format::D24UnormS8Uint, 4, 1)
                .with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL),
            20,
        ),
    ] {
        let filled = |seed| -> Result<Resource> {
            let texture = gpu.committed(&desc, States::COMMON)?;
            gpu.queue.upload_texture(&texture, States::COMMON, &pattern(seed, size))?;
            Ok(texture)
        };
        let (texture, source) = (filled(3)?, filled(4)?);
        let read = |texture| gpu.queue.read_texture(texture, States::COMMON);
        let copy = |list: &mut CommandList| {
            list.copy_resource(&texture, &source);
            list.transition(&texture, States::COPY_DEST, States::COMMON);
        };
        let [before, skipped, copied] = outcomes(gpu, copy, || read(&texture))?;
        assert_eq!((skipped, copied), (before, read(&source)?), "{}", desc.format);
    }
    Ok(())
}

fn skipped_tile_copies_leave_every_tile_as_it_was(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(RGBA, 128, 256);
    let texture = gpu.reserved(&desc.with_layout(TextureLayout::UndefinedSwizzle64Kb))?;
    gpu.map_whole(&texture)?;
    let (old, new) = (pattern(1, 2 * TILE_BYTES as usize), pattern(2, 2 * TILE_BYTES as usize));
    gpu.queue.upload_texture(&texture, States::COMMON, &old)?;
    let (upload, all) =
        (gpu.upload(&new)?, gpu.device.get_resource_tiling(&texture)?.whole_region());
    let copy = |list: &mut CommandList| {
        list.copy_tiles(&texture, all, &upload, 0, TileCopyFlags::TO_TILES);
        list.transition(&texture, States::COPY_DEST, States::COMMON);
    };
    let found = outcomes(gpu, copy, || gpu.queue.read_texture(&texture, States::COMMON))?;
    assert!(found == [old.clone(), old, new]);
    Ok(())
}

fn skipped_clears_and_resolves_leave_every_texel_as_it_was(gpu: &Gpu) -> Result<()> {
    let flags = ResourceFlags::ALLOW_RENDER_TARGET | ResourceFlags::ALLOW_UNORDERED_ACCESS;
    let desc = ResourceDesc::texture_2d(RGBA, 2, 1).with_flags(flags);
    let samples = gpu.target(ResourceDesc::texture_2d(RGBA, 2, 1).with_samples(4))?.texture;
    let samples_view = gpu.device.render_target_view(&samples, None)?;
    gpu.run(|list| {
        list.clear_render_target_view(&samples_view, PAINT_RED, &[]);
        list.transition(&samples, States::RENDER_TARGET, States::RESOLVE_SOURCE);
    })?;
    let memory = gpu.heap(1 << 20, HeapCategory::Targets)?;
    let placed = gpu.device.create_placed_resource(&memory, 0, &desc, States::COMMON)?;
    for texture in [gpu.committed(&desc, States::COMMON)?, placed] {
        let target = gpu.device.render_target_view(&texture, None)?;
        let unordered = gpu.device.unordered_access_view(&texture, None)?;
        let left = [Rect { left: 0, top: 0, right: 1, bottom: 1 }];
        let check = |state, command: &dyn Fn(&mut CommandList), expected: [u32; 2]| -> Result<()> {
            gpu.queue.upload_texture(
                &texture,
                States::COMMON,
                &douze_tests::word_bytes(&[GREEN; 2]),
            )?;
            let commands = |list: &mut CommandList| {
                list.transition(&texture, States::COMMON, state);
                command(list);
                list.transition(&texture, state, States::COMMON);
            };
            let found =
                outcomes(gpu, commands, || gpu.queue.read_texture(&texture, States::COMMON))?;
            assert_eq!(
                found.map(|bytes| douze_tests::words_of(&bytes)),
                [[GREEN; 2], [GREEN; 2], expected],
                "{state}"
            );
            Ok(())
        };
        for (rects, expected) in [(&[][..], [RED; 2]), (&left[..], [RED, GREEN])] {
            check(
                States::RENDER_TARGET,
                &|list| list.clear_render_target_view(&target, PAINT_RED, rects),
                expected,
            )?;
            check(
                States::UNORDERED_ACCESS,
                &|list| list.clear_unordered_access_view_float(&unordered, PAINT_RED, rects),
                expected,
            )?;
        }
        check(
            States::RESOLVE_DEST,
            &|list| list.resolve_subresource(&texture, 0, &samples, 0, RGBA),
            [RED; 2],
        )?;
    }

    let depth = gpu.target(ResourceDesc::texture_2d(Format::D32FloatS8X24Uint, 1, 1))?.texture;
    let view = gpu.device.depth_stencil_view(&depth, None)?;
    let clear = |list: &mut CommandList| {
        list.clear_depth_stencil_view(&view, ClearFlags::all(), 2_f32.recip(), 9, &[])
    };
    let found = outcomes(gpu, clear, || gpu.queue.read_texture(&depth, States::DEPTH_WRITE))?;
    assert_eq!(found, [[0; 5], [0; 5], [0, 0, 0, 0x3f, 9]]);
    Ok(())
}

fn skipped_commands_are_undone_in_the_layout_of_each_state(gpu: &Gpu) -> Result<()> {
    let per_state = gpu.another(|options| options.layout_policy = Some(LayoutPolicy::PerState))?;
    skipped_clears_and_resolves_leave_every_texel_as_it_was(&per_state)
}

fn a_skipped_copy_larger_than_one_dispatch_is_undone_whole(gpu: &Gpu) -> Result<()> {
    const SIZE: u64 = (32 << 20) + 1000;
    let (zero, buffer, zeros) = (predicate(gpu, 0)?, gpu.buffer(SIZE)?, gpu.buffer(SIZE)?);
    let (offset, bytes) = (SIZE - 2000, pattern(5, 2000));
    gpu.queue.upload_buffer(&buffer, offset, &bytes)?;
    gpu.run(|list| {
        list.set_predication(Some(&zero), 8, EqualZero);
        list.copy_resource(&buffer, &zeros);
    })?;
    assert_eq!(gpu.queue.read_buffer(&buffer, offset, 2000)?, bytes);
    Ok(())
}

fn a_skipped_feedback_clear_or_transcode_changes_nothing(gpu: &Gpu) -> Result<()> {
    let desc =
        ResourceDesc::texture_2d(RGBA, 8, 8).with_mips(3).feedback_map(FeedbackKind::MinMip, 4, 4);
    let map = gpu.committed(&desc, States::COMMON)?;
    let decoded = gpu.committed(&ResourceDesc::texture_2d(Format::R8Uint, 2, 2), States::COMMON)?;
    let view = gpu.device.unordered_access_view(&map, None)?;
    let transcode = |list: &mut CommandList, to, from, region: ResolveRegion| {
        list.transition(to, States::COMMON, States::RESOLVE_DEST);
        list.transition(from, States::COMMON, States::RESOLVE_SOURCE);
        list.resolve_subresource_region(to, from, &region);
        list.transition(to, States::RESOLVE_DEST, States::COMMON);
        list.transition(from, States::RESOLVE_SOURCE, States::COMMON);
    };
    let requested = || {
        gpu.run(|list| transcode(list, &decoded, &map, ResolveRegion::DECODE_FEEDBACK))?;
        let mips = gpu.queue.read_texture(&decoded, States::COMMON)?;
        gpu.queue.upload_texture(&decoded, States::COMMON, &[0; 4]).map(|()| mips)
    };
    let encode =
        |list: &mut CommandList| transcode(list, &map, &decoded, ResolveRegion::ENCODE_FEEDBACK);
    assert_eq!(outcomes(gpu, encode, requested)?, [[0xff; 4], [0xff; 4], [0; 4]]);
    let clear = |list: &mut CommandList| {
        list.transition(&map, States::COMMON, States::UNORDERED_ACCESS);
        list.clear_unordered_access_view_uint(&view, [0; 4], &[]);
        list.transition(&map, States::UNORDERED_ACCESS, States::COMMON);
    };
    assert_eq!(outcomes(gpu, clear, requested)?, [[0; 4], [0; 4], [0xff; 4]]);
    Ok(())
}

fn what_cannot_be_predicated_is_refused_by_name(gpu: &Gpu) -> Result<()> {
    use CommandListType::{Copy, Direct};
    let (buffer, texture) = (predicate(gpu, 0)?, gpu.texture_of(RGBA, 8, &[0; 8])?);
    let set = |list_type, buffer, offset| {
        gpu.record(list_type, |list| list.set_predication(Some(buffer), offset, EqualZero))
    };
    assert_error!(set(Copy, &buffer, 0), Error::Query(QueryError::PredicationOnCopyList));
    assert_error!(set(Direct, &buffer, 4), Error::Query(QueryError::Misaligned { offset: 4 }));
    assert_error!(set(Direct, &buffer, 24), Error::Usage(UsageError::OutOfBounds { .. }));
    assert_error!(set(Direct, &texture, 0), Error::Usage(UsageError::NotABuffer { .. }));

    let samples = || gpu.target(ResourceDesc::texture_2d(RGBA, 2, 1).with_samples(4));
    let (to, from) = (samples()?, samples()?);
    let copied = gpu.record(Direct, |list| {
        list.set_predication(Some(&buffer), 0, EqualZero);
        list.copy_resource(&to.texture, &from.texture);
    });
    assert_error!(copied, Error::Query(QueryError::CannotPredicate { .. }));

    let lesser = gpu.narrowed(|it| it.features -= Features::CONDITIONAL_RENDERING)?;
    let buffer = lesser.buffer(8)?;
    let refused = lesser.record(Direct, |list| list.set_predication(Some(&buffer), 0, EqualZero));
    assert_error!(refused, Error::Usage(UsageError::Unsupported { .. }));
    Ok(())
}
