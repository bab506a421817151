//! Clears that become the load operations of passes, and the barriers between passes.

use douze::{ResourceStates as States, *};
use douze_tests::{Gpu, Result, Target, paint, scenarios, set_graphics, set_viewport, shader};

use super::draws::{GREEN, PAINT_GREEN, PAINT_RED, RED, RGBA, canvas, flat_pipeline};

scenarios![
    clears_of_every_target_share_the_pass_of_the_draw,
    a_frame_of_aliased_targets_has_one_barrier_between_passes,
    a_clear_covers_what_the_next_pass_does_not,
    a_waiting_clear_precedes_whatever_follows_it,
    a_pass_is_ordered_after_each_target_of_the_one_before,
    a_transition_orders_the_writes_before_it,
    a_render_pass_initialises_a_placed_target_and_resolves_it,
];

const SAMPLED: States = States::PIXEL_SHADER_RESOURCE;

fn clear(gpu: &Gpu, list: &mut CommandList, target: &Target, color: [f32; 4], rects: &[Rect]) {
    let view = gpu.device.render_target_view(&target.texture, None).expect("it is a target");
    list.clear_render_target_view(&view, color, rects);
}

/// Runs `commands`, and counts their barriers, with the one that ends the list.
fn count_barriers(gpu: &Gpu, commands: impl FnOnce(&mut CommandList)) -> Result<usize> {
    let list = gpu.record(CommandListType::Direct, commands)?;
    gpu.queue.execute_command_lists(&[&list])?;
    Ok(list.emitted_barriers().len())
}

fn clears_of_every_target_share_the_pass_of_the_draw(gpu: &Gpu) -> Result<()> {
    let format = Format::D32FloatS8X24Uint;
    let state = GraphicsState::new(&[RGBA; 2]).with_depth_stencil(format, Default::default());
    let pipeline = gpu.graphics(shader!("cover"), shader!("two_colors"), state)?;
    for sets_targets_first in [false, true] {
        let (first, second) = (canvas(gpu, 2, 1)?, canvas(gpu, 2, 1)?);
        let depth = gpu.target(ResourceDesc::texture_2d(format, 2, 1))?;
        let planes = gpu.device.depth_stencil_view(&depth.texture, None)?;
        let set_targets = |list: &mut CommandList| {
            let colors = [first.heap.cpu(0), second.heap.cpu(0)];
            list.om_set_render_targets(&colors, Some(depth.heap.cpu(0)));
        };
        gpu.run(|list| list.transition(&depth.texture, States::DEPTH_WRITE, States::DEPTH_READ))?;
        let barriers = count_barriers(gpu, |list| {
            if sets_targets_first {
                set_targets(list);
            }
            clear(gpu, list, &second, PAINT_RED, &[]);
            list.transition(&depth.texture, States::DEPTH_READ, States::DEPTH_WRITE);
            list.clear_depth_stencil_view(&planes, ClearFlags::DEPTH, 0.75, 0, &[]);
            list.clear_depth_stencil_view(&planes, ClearFlags::STENCIL, 0.0, 9, &[]);
            clear(gpu, list, &first, PAINT_GREEN, &[]);
            set_graphics(list, &pipeline);
            set_targets(list);
            set_viewport(list, 1, 1);
            paint(list, PAINT_RED, 0.5);
        })?;
        assert_eq!(barriers, 2, "the transition, and the end of the list");
        assert_eq!((first.texels(gpu)?, second.texels(gpu)?[1]), (vec![RED, GREEN], RED));
        assert_eq!(depth.texels(gpu)?, [0.5, 0.75].map(f32::to_bits));
        assert_eq!(gpu.queue.read_subresource(&depth.texture, 1, States::DEPTH_WRITE)?, [9, 9]);
    }
    Ok(())
}

fn a_frame_of_aliased_targets_has_one_barrier_between_passes(gpu: &Gpu) -> Result<()> {
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let desc = ResourceDesc::texture_2d(RGBA, 2, 1).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let heap = gpu.heap(1 << 20, HeapCategory::Targets)?;
    let target = |texture| -> Result<_> {
        let heap = gpu.descriptors(DescriptorHeapType::Rtv, 1)?;
        gpu.device.create_render_target_view(&texture, None, heap.cpu(0))?;
        Ok(Target { texture, heap })
    };
    let placed = || target(gpu.device.create_placed_resource(&heap, 0, &desc, SAMPLED)?);
    let (committed, first, second) =
        (target(gpu.committed(&desc, SAMPLED)?)?, placed()?, placed()?);
    let passes = [&first, &committed, &second, &committed, &first];
    let frame = |list: &mut CommandList| {
        set_graphics(list, &pipeline);
        for target in passes {
            if target.texture != committed.texture {
                let after = Some(&target.texture);
                list.resource_barrier(&[ResourceBarrier::Aliasing { before: None, after }]);
            }
            list.transition(&target.texture, SAMPLED, States::RENDER_TARGET);
            clear(gpu, list, target, PAINT_GREEN, &[]);
            target.set(list, None);
            set_viewport(list, 1, 1);
            paint(list, PAINT_RED, 0.0);
            list.transition(&target.texture, States::RENDER_TARGET, SAMPLED);
        }
    };
    // The first frame also takes the placed targets out of UNDEFINED.
    gpu.run(frame)?;
    assert_eq!(count_barriers(gpu, frame)?, passes.len() + 1);
    assert_eq!([first.texels(gpu)?, committed.texels(gpu)?], [[RED, GREEN]; 2]);
    Ok(())
}

fn a_clear_covers_what_the_next_pass_does_not(gpu: &Gpu) -> Result<()> {
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let (small, large, unbound) = (canvas(gpu, 1, 1)?, canvas(gpu, 2, 1)?, canvas(gpu, 1, 1)?);
    gpu.run(|list| {
        for target in [&small, &large, &unbound] {
            clear(gpu, list, target, PAINT_GREEN, &[]);
        }
        set_graphics(list, &pipeline);
        list.om_set_render_targets(&[large.heap.cpu(0), small.heap.cpu(0)], None);
        set_viewport(list, 2, 1);
        paint(list, PAINT_RED, 0.0);
    })?;
    assert_eq!(large.texels(gpu)?, [RED, GREEN]);
    assert_eq!([small.texels(gpu)?, unbound.texels(gpu)?], [[GREEN]; 2]);
    Ok(())
}

fn a_waiting_clear_precedes_whatever_follows_it(gpu: &Gpu) -> Result<()> {
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let (target, copy) = (canvas(gpu, 3, 1)?, canvas(gpu, 3, 1)?);
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        paint(list, PAINT_RED, 0.0);
        clear(gpu, list, &target, [1.0; 4], &[]);
        clear(gpu, list, &target, PAINT_GREEN, &[]);
        clear(gpu, list, &target, PAINT_RED, &[Rect { left: 1, top: 0, right: 2, bottom: 1 }]);
        list.transition(&target.texture, States::RENDER_TARGET, States::COPY_SOURCE);
        clear(gpu, list, &copy, [1.0; 4], &[]);
        list.transition(&copy.texture, States::RENDER_TARGET, States::COPY_DEST);
        list.copy_resource(&copy.texture, &target.texture);
        list.transition(&copy.texture, States::COPY_DEST, States::RENDER_TARGET);
        list.transition(&target.texture, States::COPY_SOURCE, States::RENDER_TARGET);
        clear(gpu, list, &target, PAINT_RED, &[]);
    })?;
    assert_eq!([target.texels(gpu)?, copy.texels(gpu)?], [[RED; 3], [GREEN, RED, GREEN]]);
    Ok(())
}

fn a_pass_is_ordered_after_each_target_of_the_one_before(gpu: &Gpu) -> Result<()> {
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let (first, second) = (canvas(gpu, 1, 1)?, canvas(gpu, 1, 1)?);
    let (a, b) = (first.heap.cpu(0), second.heap.cpu(0));
    let barriers = count_barriers(gpu, |list| {
        set_graphics(list, &pipeline);
        set_viewport(list, 1, 1);
        for (targets, color) in [(&[b][..], PAINT_RED), (&[a, b], PAINT_RED), (&[a], PAINT_GREEN)] {
            list.om_set_render_targets(targets, None);
            paint(list, color, 0.0);
        }
    })?;
    assert_eq!((barriers, first.texels(gpu)?, second.texels(gpu)?), (3, vec![GREEN], vec![RED]));
    Ok(())
}

fn a_transition_orders_the_writes_before_it(gpu: &Gpu) -> Result<()> {
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let [first, second, third] = [canvas(gpu, 1, 1)?, canvas(gpu, 1, 1)?, canvas(gpu, 1, 1)?];
    let pass = |list: &mut CommandList, target: &Target, color| {
        target.set(list, None);
        paint(list, color, 0.0);
    };
    let barriers = count_barriers(gpu, |list| {
        set_graphics(list, &pipeline);
        pass(list, &first, PAINT_RED);
        list.transition(&first.texture, States::RENDER_TARGET, SAMPLED);
        pass(list, &second, PAINT_RED);
        list.transition(&first.texture, SAMPLED, States::RENDER_TARGET);
        pass(list, &third, PAINT_RED);
        pass(list, &first, PAINT_GREEN);
    })?;
    assert_eq!((barriers, first.texels(gpu)?), (3, vec![GREEN]));
    Ok(())
}

fn a_render_pass_initialises_a_placed_target_and_resolves_it(gpu: &Gpu) -> Result<()> {
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]).with_samples(4))?;
    let single = ResourceDesc::texture_2d(RGBA, 2, 1);
    let desc = single.with_samples(4).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let heap_desc = HeapDesc {
        size_in_bytes: 8 << 20,
        properties: HeapType::Default.into(),
        alignment: 4 << 20,
        flags: HeapCategory::Targets.only_flags(),
    };
    let heap = gpu.device.create_heap(&heap_desc)?;
    let views = gpu.descriptors(DescriptorHeapType::Rtv, 1)?;
    let cases =
        [(BeginningAccess::Discard, 2, RED), (BeginningAccess::Clear(PAINT_GREEN), 1, GREEN)];
    for (color, painted, last) in cases {
        let source = gpu.device.create_placed_resource(&heap, 0, &desc, States::RENDER_TARGET)?;
        gpu.device.create_render_target_view(&source, None, views.cpu(0))?;
        let destination = gpu.committed(&single, States::RESOLVE_DEST)?;
        let region = ResolveRegion::new(RGBA, ResolveMode::Average);
        let resolves = [PassResolve { destination, source, region }];
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            set_viewport(list, painted, 1);
            list.begin_render_pass(
                &[PassTarget { descriptor: views.cpu(0), color }],
                None,
                &resolves,
            );
            paint(list, PAINT_RED, 0.0);
            list.end_render_pass();
        })?;
        let texels = gpu.queue.read_texture(&resolves[0].destination, States::RESOLVE_DEST)?;
        assert_eq!(texels, [RED, last].map(u32::to_le_bytes).as_flattened());
    }
    Ok(())
}
