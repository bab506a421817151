//! Pipelines and their cache, and the error for each mistake on the way to a draw.

use douze::{DescriptorRange as Range, RootParameter as Parameter, *};
use douze_tests::{
    Gpu, Result, assert_error, paint, require, scenarios, set_compute, set_graphics, set_viewport,
    shader, shaders_have_semantics,
};

use super::draws::{PAINT_RED, RED, RGBA, canvas, colored_state, flat_pipeline};
use crate::binding::descriptors::{load, load_parameters, start_loading};

scenarios![
    a_saved_cache_loads_and_a_damaged_one_is_refused,
    a_shader_that_does_not_match_its_root_signature_names_the_register,
    stages_that_do_not_fit_together_are_refused,
    a_bad_descriptor_call_writes_nothing,
    a_bad_root_argument_is_diagnosed,
    a_draw_with_something_unset_names_it,
    a_draw_with_the_wrong_buffers_or_targets_names_the_slot,
    objects_of_another_device_are_refused,
];

#[track_caller]
fn assert_fails<T>(result: douze::Result<T>, rule: &str, mentions: &str) {
    let error = result.err().unwrap_or_else(|| panic!("{rule} was not enforced"));
    assert_eq!(error.rule(), Some(rule), "{error}");
    assert!(error.to_string().contains(mentions), "{error}");
}

type Recording<'a> = &'a dyn Fn(&mut CommandList);

#[track_caller]
fn assert_each_is_diagnosed(
    gpu: &Gpu,
    prepare: Recording<'_>,
    cases: &[(Recording<'_>, &str, &str)],
) {
    for &(commands, rule, mentions) in cases {
        let closed = gpu.record(CommandListType::Direct, |list| {
            prepare(list);
            commands(list);
        });
        assert_fails(closed, rule, mentions);
    }
}

fn a_saved_cache_loads_and_a_damaged_one_is_refused(gpu: &Gpu) -> Result<()> {
    let (root, vertex, pixel) = (gpu.paint_signature()?, shader!("cover"), shader!("flat"));
    let compile = |cache| {
        let desc = GraphicsPipelineDesc::new(&root, vertex, pixel, GraphicsState::new(&[RGBA]));
        gpu.device
            .create_graphics_pipeline_state(&GraphicsPipelineDesc { cache: Some(&cache), ..desc })
    };
    let cache = gpu.device.create_pipeline_cache()?;
    compile(cache.clone())?;
    let saved = cache.serialize()?;
    // SAFETY: the bytes are the driver's, or fail their checksum.
    let load = |bytes: &[u8]| unsafe { gpu.device.load_pipeline_cache(bytes) };
    for damaged in [&[][..], &saved[1..], &saved[..saved.len() - 1]] {
        assert_error!(load(damaged), Error::PipelineCache(PipelineCacheError::Damaged { .. }));
    }

    let (pipeline, target) = (compile(load(&saved)?)?, canvas(gpu, 1, 1)?);
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        paint(list, PAINT_RED, 0.0);
    })?;
    assert_eq!(target.texels(gpu)?, [RED]);
    Ok(())
}

fn a_shader_that_does_not_match_its_root_signature_names_the_register(gpu: &Gpu) -> Result<()> {
    let with =
        |last| gpu.compute(shader!("load"), [Parameter::constants(2, 0), Parameter::uav(0), last]);
    // The committed DXIL and DXBC have no names.
    let is_named = shader!("load").format() == ShaderFormat::Spirv;
    let named = if is_named { "`numbers` at t0" } else { "`t0` at t0" };
    assert_fails(with(Parameter::table([Range::srv(1, 1)])), "LINK-2", named);
    assert_fails(with(Parameter::table([Range::srv(1, 0)]).with_space(1)), "LINK-2", "t0");
    assert_fails(with(Parameter::srv(0)), "LINK-3", "t0");

    let roots =
        [Parameter::constants(2, 0), Parameter::uav(0), Parameter::cbv(1), Parameter::cbv(2)];
    let half_a_pair = Parameter::table([Range::srv(3, 1), Range::srv(1, 7).with_space(3)]);
    let gather = shader!("gather");
    // In the DXBC, the pair is two textures.
    let is_array = gather.format() != ShaderFormat::Dxbc;
    let (rule, register) = if is_array { ("LINK-3", "t7 (space3)") } else { ("LINK-2", "t8") };
    assert_fails(gpu.compute(gather, roots.into_iter().chain([half_a_pair])), rule, register);

    let hidden = RootSignatureDesc::new([
        Parameter::constants(5, 0).with_visibility(ShaderVisibility::Vertex)
    ]);
    let (root, vertex, pixel) =
        (gpu.device.create_root_signature(&hidden)?, shader!("cover"), shader!("flat"));
    let desc = GraphicsPipelineDesc::new(&root, vertex, pixel, GraphicsState::new(&[RGBA]));
    assert_fails(gpu.device.create_graphics_pipeline_state(&desc), "LINK-2", "the pixel shader");
    Ok(())
}

fn stages_that_do_not_fit_together_are_refused(gpu: &Gpu) -> Result<()> {
    let (colored, varying, plain) =
        (shader!("colored"), shader!("varying"), GraphicsState::new(&[RGBA]));
    assert_fails(gpu.graphics(varying, colored, plain.clone()), "LINK-1", "a pixel shader");
    assert_fails(gpu.compute(colored, []), "LINK-1", "a vertex shader");
    let patches = colored_state().with_topology_type(PrimitiveTopologyType::Patch);
    assert_fails(gpu.graphics(colored, varying, patches), "LINK-1", "hull");

    let mut state = colored_state();
    state.input_layout.pop();
    let [tint, value] =
        if shaders_have_semantics() { ["COLOR", "VALUE"] } else { ["`tint", "value"] };
    assert_fails(gpu.graphics(colored, varying, state), "LINK-5", &format!("{tint}` (location 1)"));
    assert_fails(gpu.graphics(shader!("record_ids"), varying, plain), "LINK-6", value);

    require!(gpu.device.capabilities().core.geometry_shader != 0, "geometry shaders");
    let root = gpu.paint_signature()?;
    let lines = colored_state().with_topology_type(PrimitiveTopologyType::Line);
    let desc = GraphicsPipelineDesc::new(&root, colored, varying, lines);
    let desc = GraphicsPipelineDesc { geometry_shader: Some(shader!("to_last_slice")), ..desc };
    assert_fails(gpu.device.create_graphics_pipeline_state(&desc), "LINK-1", "TriangleList");
    Ok(())
}

fn a_bad_descriptor_call_writes_nothing(gpu: &Gpu) -> Result<()> {
    let (device, views, target) = (&gpu.device, gpu.views(1)?, canvas(gpu, 1, 1)?);
    let (texture, rtv) = (&target.texture, target.heap.cpu(0));
    assert_fails(
        device.create_shader_resource_view(texture, None, views.cpu(1)),
        "BIND-1",
        "heap of 1",
    );
    assert_fails(device.create_shader_resource_view(texture, None, rtv), "BIND-2", "RTV");
    assert_fails(device.create_sampler(&SamplerDesc::default(), rtv), "BIND-2", "SAMPLER");
    assert_fails(device.create_shader_resource_view(None, None, views.cpu(0)), "BIND-3", "null");
    assert_fails(device.copy_descriptors_simple(1, rtv, views.cpu(0)), "BIND-2", "CBV_SRV_UAV");
    assert_fails(
        device.copy_descriptors_simple(u32::MAX, rtv, rtv.offset(1)),
        "BIND-1",
        "heap of 1",
    );
    assert_eq!(rtv.render_target_view()?.as_ref().map(RenderTargetView::resource), Some(texture));
    Ok(())
}

fn a_bad_root_argument_is_diagnosed(gpu: &Gpu) -> Result<()> {
    let pipeline = gpu.compute(shader!("load"), load_parameters(false))?;
    let (views, other, results, plain) =
        (gpu.views(1)?, gpu.views(1)?, gpu.results(16)?, gpu.buffer(64)?);
    let hidden = gpu
        .device
        .create_descriptor_heap(&DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 1))?;
    let paint_root = gpu.paint_signature()?;
    assert_each_is_diagnosed(
        gpu,
        &|list| start_loading(list, &pipeline, &views, &results),
        &[
            (&|list| list.set_descriptor_heaps(&[&hidden]), "BIND-6", "SHADER_VISIBLE"),
            (&|list| list.set_descriptor_heaps(&[&views, &other]), "BIND-6", "one CBV_SRV_UAV"),
            (
                &|list| list.set_compute_root_descriptor_table(2, other.gpu(0)),
                "BIND-7",
                "parameter 2",
            ),
            (
                &|list| list.set_graphics_root_32bit_constant(0, 0, 0),
                "BIND-8",
                "set_graphics_root_signature",
            ),
            (&|list| list.set_compute_root_32bit_constant(64, 0, 0), "BIND-9", "parameter 64"),
            (
                &|list| list.set_compute_root_32bit_constants(0, &[0; 2], u32::MAX),
                "BIND-9",
                "has 2",
            ),
            (
                &|list| list.set_compute_root_shader_resource_view(1, &results, 0),
                "BIND-9",
                "a UAV, not an SRV",
            ),
            (
                &|list| list.set_compute_root_unordered_access_view(1, &results, 2),
                "BIND-10",
                "byte 2",
            ),
            (
                &|list| list.set_compute_root_unordered_access_view(1, &plain, 0),
                "BIND-10",
                "ALLOW_UNORDERED",
            ),
            (
                &|list| list.set_compute_root_unordered_access_view(1, &results, 64),
                "USE-4",
                "offset 64",
            ),
            (&|list| list.dispatch(1, 1, 1), "BIND-11", "b0"),
            (&|list| list.dispatch(1, u32::MAX, 1), "DRAW-10", "4294967295"),
            (
                &|list| {
                    list.set_compute_root_signature(&paint_root);
                    list.dispatch(1, 1, 1);
                },
                "BIND-8",
                "not the pipeline's",
            ),
            (
                &|list| {
                    load(list, 0, views.gpu(0));
                    list.set_descriptor_heaps(&[&other]);
                    list.dispatch(1, 1, 1);
                },
                "BIND-11",
                "t0",
            ),
        ],
    );
    let on_copy_list = gpu.record(CommandListType::Copy, |list| set_compute(list, &pipeline));
    assert_error!(on_copy_list, Error::Usage(UsageError::WrongListType { .. }));
    Ok(())
}

fn a_draw_with_something_unset_names_it(gpu: &Gpu) -> Result<()> {
    let pipeline = gpu.graphics(shader!("colored"), shader!("varying"), colored_state())?;
    let (target, buffer) = (canvas(gpu, 1, 1)?, gpu.buffer(36)?);
    let steps: [(Recording<'_>, &str, &str); 8] = [
        (&|list| list.set_pipeline_state(&pipeline), "DRAW-1", "set_pipeline_state"),
        (
            &|list| list.set_graphics_root_signature(pipeline.root_signature()),
            "BIND-8",
            "set_graphics_root",
        ),
        (
            &|list| list.ia_set_primitive_topology(PrimitiveTopology::TriangleStrip),
            "DRAW-2",
            "TRIANGLE",
        ),
        (
            &|list| list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&buffer, 12)]),
            "DRAW-3",
            "slot 0",
        ),
        (
            &|list| list.ia_set_index_buffer(IndexBufferView::new(&buffer, Format::R16Uint)),
            "DRAW-4",
            "index",
        ),
        (&|list| list.rs_set_viewports(&[Viewport::new(1, 1)]), "DRAW-6", "rs_set_viewports"),
        (
            &|list| list.rs_set_scissor_rects(&[Rect::new(0, 0, 1, 1)]),
            "DRAW-6",
            "rs_set_scissor_rects",
        ),
        (
            &|list| list.om_set_render_targets(&[target.heap.cpu(0)], None),
            "DRAW-6",
            "om_set_render_targets",
        ),
    ];
    let draw_without = |left_out: usize| {
        gpu.run(|list| {
            steps.iter().for_each(|step| step.0(list));
            list.clear_state();
            steps
                .iter()
                .enumerate()
                .filter(|step| step.0 != left_out)
                .for_each(|step| step.1.0(list));
            list.draw_indexed_instanced(3, 1, 0, 0, 0);
        })
    };
    for (index, (_, rule, mentions)) in steps.iter().enumerate() {
        assert_fails(draw_without(index), rule, mentions);
    }
    Ok(draw_without(steps.len())?)
}

fn a_draw_with_the_wrong_buffers_or_targets_names_the_slot(gpu: &Gpu) -> Result<()> {
    let state = colored_state().with_depth_stencil(Format::D32Float, DepthStencilDesc::default());
    let pipeline = gpu.graphics(shader!("colored"), shader!("varying"), state)?;
    let target =
        |format, samples| gpu.target(ResourceDesc::texture_2d(format, 1, 1).with_samples(samples));
    let (right, float, sampled, shallow) = (
        target(RGBA, 1)?,
        target(Format::R32Float, 1)?,
        target(RGBA, 4)?,
        target(Format::D16Unorm, 1)?,
    );
    let buffer = gpu.buffer(36)?;
    let (vertices, indices) =
        (VertexBufferView::new(&buffer, 12), IndexBufferView::new(&buffer, Format::R32Uint));
    let prepare = |list: &mut CommandList| {
        set_graphics(list, &pipeline);
        right.set(list, None);
        list.ia_set_vertex_buffers(0, &[vertices]);
        list.ia_set_index_buffer(indices);
    };
    let from = |view| {
        move |list: &mut CommandList| {
            list.ia_set_vertex_buffers(0, &[view]);
            list.draw_instanced(3, 1, 0, 0);
        }
    };
    let to = |colors: &[&douze_tests::Target],
              depth: Option<&douze_tests::Target>,
              list: &mut CommandList| {
        let handles: Vec<_> = colors.iter().map(|target| target.heap.cpu(0)).collect();
        list.om_set_render_targets(&handles, depth.map(|depth| depth.heap.cpu(0)));
        list.draw_instanced(3, 1, 0, 0);
    };
    assert_each_is_diagnosed(
        gpu,
        &prepare,
        &[
            (&from(VertexBufferView { stride_in_bytes: 4096, ..vertices }), "DRAW-3", "2048"),
            (
                &from(VertexBufferView { stride_in_bytes: 14, ..vertices }),
                "DRAW-3",
                "multiples of 4",
            ),
            (&from(VertexBufferView { offset: 4, ..vertices }), "USE-4", "offset 4"),
            (&|list| list.ia_set_vertex_buffers(31, &[vertices; 2]), "DRAW-3", "slot 31"),
            (
                &|list| list.ia_set_index_buffer(IndexBufferView { format: RGBA, ..indices }),
                "DRAW-4",
                "R32_UINT",
            ),
            (&|list| list.draw_indexed_instanced(3, 1, 7, 0, 0), "DRAW-4", "view of 9"),
            (&|list| list.draw_indexed_instanced(3, 1, u32::MAX, 0, 0), "DRAW-4", "view of 9"),
            (
                &|list| list.rs_set_viewports(&[Viewport { x: f32::NAN, ..Viewport::new(1, 1) }]),
                "DRAW-5",
                "viewport 0",
            ),
            (&|list| list.rs_set_scissor_rects(&[Rect::new(0, 0, 1, 1); 17]), "DRAW-5", "not 17"),
            (&|list| list.om_set_depth_bounds(0.0, 2.0), "DRAW-9", "0 and 2"),
            (&|list| to(&[&right; 9], None, list), "DRAW-7", "not 9"),
            (&|list| to(&[&right; 2], None, list), "DRAW-7", "0 and 1"),
            (&|list| to(&[&right, &sampled], None, list), "DRAW-7", "1 and 4"),
            (&|list| to(&[&shallow], None, list), "BIND-2", "DSV"),
            (&|list| to(&[&float], None, list), "DRAW-8", "target 0 is R32_FLOAT"),
            (&|list| to(&[&right], Some(&shallow), list), "DRAW-8", "D16_UNORM"),
            (&|list| to(&[&sampled], None, list), "DRAW-8", "4 samples"),
        ],
    );
    Ok(())
}

fn objects_of_another_device_are_refused(gpu: &Gpu) -> Result<()> {
    let other = gpu.another(|_| ())?;
    let (pipeline, target, views) = (
        flat_pipeline(&other, GraphicsState::new(&[RGBA]))?,
        canvas(&other, 1, 1)?,
        other.views(1)?,
    );
    let (own_views, own_target, buffer) = (gpu.views(1)?, canvas(gpu, 1, 1)?, other.results(64)?);
    let root = gpu.paint_signature()?;
    assert_fails(
        gpu.device.create_shader_resource_view(&target.texture, None, own_views.cpu(0)),
        "USE-1",
        "resource",
    );
    assert_fails(
        gpu.device.create_shader_resource_view(&own_target.texture, None, views.cpu(0)),
        "USE-1",
        "heap",
    );
    assert_fails(
        gpu.device.copy_descriptors_simple(1, own_views.cpu(0), views.cpu(0)),
        "USE-1",
        "heap",
    );
    let shader = shader!("load");
    let foreign_root = ComputePipelineDesc::new(pipeline.root_signature(), shader);
    assert_fails(
        gpu.device.create_compute_pipeline_state(&foreign_root),
        "USE-1",
        "root signature",
    );
    let prepare = |list: &mut CommandList| {
        list.set_graphics_root_signature(&root);
        set_viewport(list, 1, 1);
    };
    assert_each_is_diagnosed(
        gpu,
        &prepare,
        &[
            (&|list| list.set_pipeline_state(&pipeline), "USE-1", "pipeline"),
            (
                &|list| list.set_graphics_root_signature(pipeline.root_signature()),
                "USE-1",
                "root signature",
            ),
            (&|list| list.set_descriptor_heaps(&[&views]), "USE-1", "heap"),
            (&|list| target.set(list, None), "USE-1", "target"),
            (
                &|list| list.set_graphics_root_unordered_access_view(2, &buffer, 0),
                "USE-1",
                "resource",
            ),
            (
                &|list| list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&buffer, 4)]),
                "USE-1",
                "resource",
            ),
        ],
    );
    Ok(())
}
