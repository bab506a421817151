//! Bundles, and the state that passes between them and the lists that execute them.

use douze::*;
use douze_tests::{
    Gpu, Result, assert_error, scenarios, set_graphics, set_viewport, shader, word_bytes,
};

use super::draws::{RGBA, canvas, flat_pipeline};

scenarios![
    a_bundle_inherits_root_arguments_and_leaves_its_state_behind,
    a_bundle_keeps_its_buffers_and_a_list_outlives_the_bundle,
    a_bundle_dispatches_directly_and_indirectly,
    a_bundle_inherits_no_pipeline_or_topology_and_changes_no_heap,
];

fn a_bundle_inherits_root_arguments_and_leaves_its_state_behind(gpu: &Gpu) -> Result<()> {
    let (pipeline, one) = (flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?, 1_f32.to_bits());
    let mut bundle = Bundle::new();
    bundle.set_graphics_root_signature(pipeline.root_signature());
    bundle.set_pipeline_state(&pipeline);
    bundle.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
    bundle.set_graphics_root_32bit_constant(0, one, 1);
    bundle.draw_instanced(3, 1, 0, 0);
    bundle.set_graphics_root_32bit_constants(0, &[0, one], 1);
    for (red, texels) in [(0, [0xff00, 0xff_0000]), (one, [0xffff, 0xff_00ff])] {
        let target = canvas(gpu, 2, 1)?;
        gpu.run(|list| {
            target.set(list, None);
            list.set_graphics_root_signature(pipeline.root_signature());
            list.set_graphics_root_32bit_constants(0, &[red, 0, 0, 0, 0], 0);
            list.execute_bundle(&bundle);
            list.rs_set_scissor_rects(&[Rect { left: 1, top: 0, right: 2, bottom: 1 }]);
            list.draw_instanced(3, 1, 0, 0);
        })?;
        assert_eq!(target.texels(gpu)?, texels);
    }
    Ok(())
}

fn a_bundle_keeps_its_buffers_and_a_list_outlives_the_bundle(gpu: &Gpu) -> Result<()> {
    let state = GraphicsState::default()
        .with_topology_type(PrimitiveTopologyType::Point)
        .with_input_layout([
            InputElementDesc::at_location(0, Format::R32Uint),
            InputElementDesc::at_location(1, Format::R32Uint)
                .with_slot(1, InputRate::PerInstance(1)),
        ]);
    let (results, mut bundle) = (gpu.results(8)?, Bundle::new());
    {
        let pipeline = gpu.graphics(shader!("record_vulkan_ids"), None, state)?;
        let (slots, tags) =
            (gpu.upload(&word_bytes(&[0, 1]))?, gpu.upload(&word_bytes(&[10, 11, 12]))?);
        let indices = gpu.upload(&word_bytes(&[9, 5]))?;
        bundle.set_graphics_root_signature(pipeline.root_signature());
        bundle.set_pipeline_state(&pipeline);
        bundle.ia_set_primitive_topology(PrimitiveTopology::PointList);
        bundle.ia_set_vertex_buffers(0, &[&slots, &tags].map(|it| VertexBufferView::new(it, 4)));
        bundle.ia_set_index_buffer(IndexBufferView::new(&indices, Format::R32Uint));
        bundle.set_graphics_root_unordered_access_view(2, &results, 0);
        bundle.draw_indexed_instanced(1, 1, 1, -4, 2);
    }
    let list = gpu.record(CommandListType::Direct, |list| {
        set_viewport(list, 1, 1);
        list.execute_bundle(&bundle);
    })?;
    bundle.clear();
    gpu.queue.execute_command_lists(&[&list])?;
    assert_eq!(gpu.read_words(&results)?, [0, 0, 0, 0, 5, 0, 12, 1]);
    Ok(())
}

fn a_bundle_dispatches_directly_and_indirectly(gpu: &Gpu) -> Result<()> {
    let pipeline = gpu.compute(shader!("count_groups"), [RootParameter::uav(0)])?;
    let signature = CommandSignatureDesc::new(IndirectArgumentType::Dispatch).check()?;
    let (arguments, mut bundle) =
        (gpu.upload(&word_bytes(&[1, 10, 1, 1, 99, 1, 1]))?, Bundle::new());
    let (direct, indirect) = (gpu.results(1)?, gpu.results(1)?);
    bundle.set_pipeline_state(&pipeline);
    bundle.dispatch(3, 2, 1);
    bundle.set_compute_root_unordered_access_view(0, &indirect, 0);
    // SAFETY: every device allows so few groups.
    unsafe { bundle.execute_indirect(&signature, 2, &arguments, 4, Some((&arguments, 0))) };
    gpu.run(|list| {
        list.set_compute_root_signature(pipeline.root_signature());
        list.set_compute_root_unordered_access_view(0, &direct, 0);
        list.execute_bundle(&bundle);
    })?;
    assert_eq!([gpu.read_words(&direct)?, gpu.read_words(&indirect)?], [[6], [10]]);
    Ok(())
}

fn a_bundle_inherits_no_pipeline_or_topology_and_changes_no_heap(gpu: &Gpu) -> Result<()> {
    let (pipeline, heap) = (flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?, gpu.views(1)?);
    let execute = |fill: &dyn Fn(&mut Bundle)| {
        let mut bundle = Bundle::new();
        fill(&mut bundle);
        gpu.record(CommandListType::Direct, |list| {
            set_graphics(list, &pipeline);
            list.execute_bundle(&bundle);
        })
    };
    let no_pipeline = execute(&|bundle| bundle.draw_instanced(3, 1, 0, 0));
    assert_error!(no_pipeline, Error::Usage(UsageError::NotInherited { what: "pipeline" }));
    let no_topology = execute(&|bundle| {
        bundle.set_pipeline_state(&pipeline);
        bundle.draw_instanced(3, 1, 0, 0);
    });
    assert_error!(no_topology, Error::Usage(UsageError::NotInherited { what: "topology" }));
    let other_heap = execute(&|bundle| bundle.set_descriptor_heaps(&[&heap]));
    assert_error!(other_heap, Error::Usage(UsageError::BundleHeap));
    let on_compute =
        gpu.record(CommandListType::Compute, |list| list.execute_bundle(&Bundle::new()));
    assert_error!(on_compute, Error::Usage(UsageError::WrongListType { .. }));
    Ok(())
}
