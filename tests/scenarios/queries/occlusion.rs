//! Occlusion queries, across everything that breaks a render pass.

use douze::*;
use douze_tests::{Gpu, Result, paint, scenarios, set_graphics};

use crate::drawing::draws::{PAINT_RED, RGBA, canvas, flat_pipeline};

scenarios![
    a_query_counts_the_samples_that_pass_the_depth_test,
    overlapping_queries_survive_broken_passes_and_count_only_draws,
    hundreds_of_queries_keep_their_own_counts_when_the_list_runs_again,
];

const EXACT: QueryType = QueryType::Occlusion;
const BINARY: QueryType = QueryType::BinaryOcclusion;

fn queries(gpu: &Gpu, count: u32) -> Result<(QueryHeap, Resource)> {
    let heap =
        gpu.device.create_query_heap(&QueryHeapDesc::new(QueryHeapType::Occlusion, count))?;
    Ok((heap, gpu.readback(8 * u64::from(count))?))
}

/// Draws over the first `width` pixels of the top row.
fn paint_row(list: &mut CommandList, width: i32, depth: f32) {
    list.rs_set_scissor_rects(&[Rect { left: 0, top: 0, right: width, bottom: 1 }]);
    paint(list, PAINT_RED, depth);
}

fn a_query_counts_the_samples_that_pass_the_depth_test(gpu: &Gpu) -> Result<()> {
    let tested = DepthStencilDesc::read_write(ComparisonFunc::Greater);
    let state = GraphicsState::new(&[RGBA]).with_depth_stencil(Format::D32Float, tested);
    let pipeline = flat_pipeline(gpu, state.with_samples(4))?;
    let target = |format| gpu.target(ResourceDesc::texture_2d(format, 8, 1).with_samples(4));
    let (color, depth, (heap, readback)) =
        (target(RGBA)?, target(Format::D32Float)?, queries(gpu, 5)?);
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        color.set(list, Some(&depth));
        let draws = [
            (EXACT, 3, 0.5),
            (EXACT, 8, 0.25),
            (EXACT, 8, 0.1),
            (BINARY, 8, 0.1),
            (BINARY, 8, 0.9),
        ];
        for (index, (query, width, z)) in (0..).zip(draws) {
            list.begin_query(&heap, query, index);
            paint_row(list, width, z);
            list.end_query(&heap, query, index);
        }
        list.resolve_query_data(&heap, EXACT, 0, 3, &readback, 0);
        list.resolve_query_data(&heap, BINARY, 3, 2, &readback, 24);
    })?;
    assert_eq!(gpu.read_u64s(&readback)?, [3 * 4, 5 * 4, 0, 0, 1]);
    Ok(())
}

fn overlapping_queries_survive_broken_passes_and_count_only_draws(gpu: &Gpu) -> Result<()> {
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let (first, second, (heap, readback)) =
        (canvas(gpu, 64, 1)?, canvas(gpu, 64, 1)?, queries(gpu, 4)?);
    let (early, view) = (gpu.readback(8)?, gpu.device.render_target_view(&first.texture, None)?);
    let samples = gpu.target(ResourceDesc::texture_2d(RGBA, 64, 1).with_samples(4))?.texture;
    let memory = gpu.heap(1 << 20, HeapCategory::OtherTextures)?;
    let desc = ResourceDesc::texture_2d(RGBA, 64, 1);
    let placed =
        gpu.device.create_placed_resource(&memory, 0, &desc, ResourceStates::RESOLVE_DEST)?;
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        first.set(list, None);
        paint_row(list, 64, 0.0);
        list.begin_query(&heap, EXACT, 0);
        paint_row(list, 1, 0.0);
        list.begin_query(&heap, EXACT, 1);
        list.begin_query(&heap, EXACT, 2);
        paint_row(list, 2, 0.0);
        list.end_query(&heap, EXACT, 2);
        list.resolve_query_data(&heap, EXACT, 2, 1, &early, 0);
        second.set(list, None);
        paint_row(list, 4, 0.0);

        // A clear in a pass, and a resolve that draws, in a new command buffer.
        list.begin_query(&heap, EXACT, 3);
        let halves = [0, 32].map(|left| Rect { left, top: 0, right: left + 30, bottom: 1 });
        list.clear_render_target_view(&view, PAINT_RED, &halves);
        list.transition(&samples, ResourceStates::RENDER_TARGET, ResourceStates::RESOLVE_SOURCE);
        list.resource_barrier(&[ResourceBarrier::Aliasing { before: None, after: Some(&placed) }]);
        list.resolve_subresource_region(
            &placed,
            &samples,
            &ResolveRegion::new(RGBA, ResolveMode::Max),
        );
        list.end_query(&heap, EXACT, 3);

        paint_row(list, 8, 0.0);
        list.end_query(&heap, EXACT, 0);
        paint_row(list, 16, 0.0);
        list.end_query(&heap, EXACT, 1);
        paint_row(list, 32, 0.0);
    })?;
    gpu.run(|list| list.resolve_query_data(&heap, EXACT, 0, 4, &readback, 0))?;
    assert_eq!(gpu.read_u64s(&early)?, [2]);
    assert_eq!(gpu.read_u64s(&readback)?, [1 + 2 + 4 + 8, 2 + 4 + 8 + 16, 2, 0]);
    Ok(())
}

fn hundreds_of_queries_keep_their_own_counts_when_the_list_runs_again(gpu: &Gpu) -> Result<()> {
    const COUNT: u32 = 300;
    let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let (target, (heap, readback)) = (canvas(gpu, 16, 1)?, queries(gpu, COUNT)?);
    let list = gpu.record(CommandListType::Direct, |list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        // The first use of query 5 is overwritten.
        for (index, width) in
            [(5, 16)].into_iter().chain((0..COUNT).map(|index| (index, index % 13)))
        {
            list.begin_query(&heap, EXACT, index);
            paint_row(list, width as i32, 0.0);
            list.end_query(&heap, EXACT, index);
        }
        list.resolve_query_data(&heap, EXACT, 0, COUNT, &readback, 0);
    })?;
    for _ in 0..2 {
        gpu.queue.execute_command_lists(&[&list])?;
        assert_eq!(
            gpu.read_u64s(&readback)?,
            Vec::from_iter((0..COUNT).map(|index| u64::from(index % 13)))
        );
    }
    Ok(())
}
