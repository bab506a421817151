//! Pipeline statistics, which count a list's draws and dispatches and none of douze's own.

use douze::*;
use douze_tests::{Gpu, Result, paint, require, scenarios, set_compute, set_graphics, shader};

use crate::drawing::draws::{PAINT_RED, RGBA, canvas, flat_pipeline};

scenarios![
    overlapping_statistics_count_draws_and_dispatches_across_passes,
    a_compute_list_counts_its_invocations,
];

const STATISTICS: QueryType = QueryType::PipelineStatistics;

fn queries(gpu: &Gpu, count: u32) -> Result<(QueryHeap, Resource)> {
    require!(gpu.device.has_queries(STATISTICS.heap_type()), "pipeline statistics");
    let heap = gpu.device.create_query_heap(&QueryHeapDesc::new(STATISTICS.heap_type(), count))?;
    Ok((heap, gpu.readback(STATISTICS.result_size(count))?))
}

fn overlapping_statistics_count_draws_and_dispatches_across_passes(gpu: &Gpu) -> Result<()> {
    let flat = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let counter = gpu.compute(shader!("count_groups"), [RootParameter::uav(0)])?;
    let (target, results, (heap, readback)) =
        (canvas(gpu, 8, 8)?, gpu.results(1)?, queries(gpu, 3)?);
    let early = gpu.readback(STATISTICS.result_size(1))?;
    gpu.run(|list| {
        set_graphics(list, &flat);
        target.set(list, None);
        paint(list, PAINT_RED, 0.0);
        list.begin_query(&heap, STATISTICS, 0);
        list.begin_query(&heap, STATISTICS, 1);
        paint(list, PAINT_RED, 0.0);
        list.end_query(&heap, STATISTICS, 1);
        // The resolve runs a compute shader of douze's own.
        list.resolve_query_data(&heap, STATISTICS, 1, 1, &early, 0);
        set_compute(list, &counter);
        list.set_compute_root_unordered_access_view(0, &results, 0);
        list.dispatch(5, 2, 1);
        set_graphics(list, &flat);
        list.draw_instanced(3, 2, 0, 0);
        list.end_query(&heap, STATISTICS, 0);
        paint(list, PAINT_RED, 0.0);
        list.resolve_query_data(&heap, STATISTICS, 0, 3, &readback, 0);
    })?;
    let counters = gpu.read_u64s(&readback)?;
    assert_eq!(counters[11..22], gpu.read_u64s(&early)?);
    for (counted, (triangles, threads)) in
        counters.as_chunks().0.iter().zip([(3, 10), (1, 0), (0, 0)])
    {
        let [vertices, primitives, shaded, _, _, clipped, _, pixels, hull, domain, compute] =
            *counted;
        assert_eq!([vertices, primitives, clipped], [3 * triangles, triangles, triangles]);
        assert_eq!([hull, domain, compute], [0, 0, threads]);
        // A device may shade a vertex once for both instances of the last draw.
        assert!(shaded == vertices || (triangles, shaded) == (3, 6), "{shaded} of {vertices}");
        // A device may shade one pixel for many, or count helper lanes.
        assert_eq!(pixels > 0, triangles > 0);
    }
    Ok(())
}

fn a_compute_list_counts_its_invocations(gpu: &Gpu) -> Result<()> {
    let counter = gpu.compute(shader!("count_groups"), [RootParameter::uav(0)])?;
    let (results, (heap, readback)) = (gpu.results(1)?, queries(gpu, 1)?);
    let queue = gpu.device.create_command_queue(CommandListType::Compute);
    gpu.submit_on(&queue, |list| {
        set_compute(list, &counter);
        list.set_compute_root_unordered_access_view(0, &results, 0);
        list.begin_query(&heap, STATISTICS, 0);
        list.dispatch(7, 1, 1);
        list.end_query(&heap, STATISTICS, 0);
        list.resolve_query_data(&heap, STATISTICS, 0, 1, &readback, 0);
    })?;
    queue.wait_idle()?;
    assert_eq!(gpu.read_u64s(&readback)?, [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7]);
    Ok(())
}
