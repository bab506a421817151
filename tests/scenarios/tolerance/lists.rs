//! Lists that run again too soon, queries out of order, bundles that rely on their list, and render passes.

use douze::{ResourceStates as States, *};
use douze_tests::{Gpu, Result, paint, set_compute, set_graphics, shader, words_of};

use super::run;
use crate::drawing::draws::{PAINT_RED, RED, RGBA, canvas, flat_pipeline};

cases! {
    a_query_counts_from_its_first_begin_to_its_first_end: "QUERY-7" "QUERY-8",
    a_bundle_skips_the_draws_that_it_has_no_state_for: "BUNDLE-1" "BUNDLE-2",
    a_pass_resolves_a_target_that_has_an_enhanced_layout: ,
    a_list_that_is_still_running_runs_again_afterwards: "LIST-4",
}

fn a_query_counts_from_its_first_begin_to_its_first_end(gpu: &Gpu) -> Result<()> {
    let (pipeline, target) = (flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?, canvas(gpu, 3, 1)?);
    let heap = gpu.device.create_query_heap(&QueryHeapDesc::new(QueryHeapType::Occlusion, 1))?;
    let (query, results) = (QueryType::Occlusion, gpu.readback(16)?);
    run(gpu, |list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        for _ in 0..2 {
            list.begin_query(&heap, query, 0);
            paint(list, PAINT_RED, 0.0);
        }
        list.resolve_query_data(&heap, query, 0, 1, &results, 0);
        for ended_as in [QueryType::BinaryOcclusion, query] {
            list.end_query(&heap, ended_as, 0);
            paint(list, PAINT_RED, 0.0);
        }
        list.resolve_query_data(&heap, query, 0, 1, &results, 8);
    })?;
    assert_eq!(gpu.read_u64s(&results)?, [0, 6]);
    Ok(())
}

fn a_bundle_skips_the_draws_that_it_has_no_state_for(gpu: &Gpu) -> Result<()> {
    let (pipeline, heap) = (flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?, gpu.views(1)?);
    let (target, mut bundle) = (canvas(gpu, 1, 1)?, Bundle::new());
    let pixel_after = |bundle: &Bundle| -> Result<u32> {
        run(gpu, |list| {
            set_graphics(list, &pipeline);
            target.set(list, None);
            list.set_graphics_root_32bit_constants(0, &PAINT_RED.map(f32::to_bits), 0);
            list.execute_bundle(bundle);
        })?;
        Ok(target.texels(gpu)?[0])
    };
    bundle.set_descriptor_heaps(&[&heap]);
    bundle.draw_instanced(3, 1, 0, 0);
    bundle.set_pipeline_state(&pipeline);
    bundle.draw_instanced(3, 1, 0, 0);
    assert_eq!(pixel_after(&bundle)?, 0);
    bundle.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
    bundle.draw_instanced(3, 1, 0, 0);
    assert_eq!(pixel_after(&bundle)?, RED);
    Ok(())
}

fn a_pass_resolves_a_target_that_has_an_enhanced_layout(gpu: &Gpu) -> Result<()> {
    let single = ResourceDesc::texture_2d(RGBA, 1, 1);
    let desc = single.with_samples(4).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let source = gpu.committed(&desc, BarrierLayout::RenderTarget)?;
    let views = gpu.descriptors(DescriptorHeapType::Rtv, 1)?;
    gpu.device.create_render_target_view(&source, None, views.cpu(0))?;
    let destination = gpu.committed(&single, States::RESOLVE_DEST)?;
    let region = ResolveRegion::new(RGBA, ResolveMode::Average);
    let resolves = [PassResolve { destination, source, region }];
    let target = PassTarget { descriptor: views.cpu(0), color: BeginningAccess::Clear(PAINT_RED) };
    gpu.run(|list| {
        list.begin_render_pass(&[target], None, &resolves);
        list.end_render_pass();
    })?;
    let texels = gpu.queue.read_texture(&resolves[0].destination, States::RESOLVE_DEST)?;
    assert_eq!(words_of(&texels), [RED]);
    Ok(())
}

fn a_list_that_is_still_running_runs_again_afterwards(gpu: &Gpu) -> Result<()> {
    const RUNS: u32 = 32;
    const GROUPS: u32 = 4096;
    let pipeline = gpu.compute(shader!("count_groups"), [RootParameter::uav(0)])?;
    let count = gpu.results(1)?;
    let list = gpu.record(CommandListType::Direct, |list| {
        set_compute(list, &pipeline);
        list.set_compute_root_unordered_access_view(0, &count, 0);
        list.dispatch(GROUPS, 1, 1);
    })?;
    for _ in 0..RUNS {
        gpu.queue.execute_command_lists(&[&list])?;
    }
    assert_eq!(gpu.read_words(&count)?, [RUNS * GROUPS]);
    Ok(())
}
