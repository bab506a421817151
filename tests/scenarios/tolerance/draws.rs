//! Draws with state that is missing or wrong, and with vertices and indices that are not there.

use douze::*;
use douze_tests::{Gpu, Result, Target, require, set_graphics, set_viewport, shader, word_bytes};

use super::run;
use crate::drawing::draws::{RED, canvas, colored_state};

cases! {
    a_draw_that_cannot_run_is_dropped_and_the_next_one_draws: "DRAW-1" "DRAW-2" "DRAW-3" "DRAW-6",
    an_oversized_dispatch_is_dropped: "DRAW-10",
    lines_are_drawn_by_a_pipeline_for_triangles: "DRAW-2",
    a_stride_may_be_shorter_than_its_elements: ,
    a_misaligned_vertex_view_is_rounded_down: "DRAW-3",
    an_unset_vertex_slot_reads_zeros: "DRAW-3",
    views_past_the_end_of_a_buffer_read_what_is_inside: "USE-4",
    vertices_past_the_end_of_a_buffer_are_zeros: "USE-4",
    indices_that_are_not_there_are_zero: "DRAW-4",
    viewports_and_depth_bounds_are_clamped: "DRAW-5" "DRAW-9",
    a_draw_with_a_bad_stream_output_view_captures_nothing: "STREAM-1" "STREAM-2",
}

/// A triangle that covers everything.
const COVER: [[f32; 2]; 3] = [[-1.0, 1.0], [3.0, 1.0], [-1.0, -3.0]];

fn red_words(positions: &[[f32; 2]]) -> Vec<u32> {
    positions.iter().flat_map(|[x, y]| [x.to_bits(), y.to_bits(), RED]).collect()
}

/// A pipeline that draws the colours of its vertices, a target of one pixel, and a red triangle.
struct Scene<'a> {
    gpu: &'a Gpu,
    pipeline: PipelineState,
    target: Target,
    triangle: Resource,
}

impl<'a> Scene<'a> {
    fn new(gpu: &'a Gpu) -> Result<Self> {
        let pipeline = gpu.graphics(shader!("colored"), shader!("varying"), colored_state())?;
        let triangle = gpu.upload(&word_bytes(&red_words(&COVER)))?;
        Ok(Self { gpu, pipeline, target: canvas(gpu, 1, 1)?, triangle })
    }

    fn set(&self, list: &mut CommandList) {
        set_graphics(list, &self.pipeline);
        self.target.set(list, None);
        list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&self.triangle, 12)]);
    }

    /// The pixel after `commands`, which find everything set and the pixel at 1.
    fn pixel(&self, commands: impl FnOnce(&mut CommandList)) -> Result<u32> {
        let view = self.gpu.device.render_target_view(&self.target.texture, None)?;
        run(self.gpu, |list| {
            list.clear_render_target_view(&view, [1.0 / 255.0, 0.0, 0.0, 0.0], &[]);
            self.set(list);
            commands(list);
        })?;
        Ok(self.target.texels(self.gpu)?[0])
    }
}

fn draw(list: &mut CommandList) {
    list.draw_instanced(3, 1, 0, 0);
}

fn a_draw_that_cannot_run_is_dropped_and_the_next_one_draws(gpu: &Gpu) -> Result<()> {
    let scene = Scene::new(gpu)?;
    let mistakes: [&dyn Fn(&mut CommandList); 5] = [
        &|list| list.clear_state(),
        &|list| list.ia_set_primitive_topology(PrimitiveTopology::PatchList(3)),
        &|list| list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&scene.triangle, 4096)]),
        &|list| list.rs_set_viewports(&[]),
        &|list| {
            list.clear_state();
            set_graphics(list, &scene.pipeline);
            list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&scene.triangle, 12)]);
            list.om_set_render_targets(&[scene.target.heap.cpu(0)], None);
        },
    ];
    for mistake in mistakes {
        let draw_badly = |list: &mut CommandList| {
            mistake(list);
            draw(list);
        };
        assert_eq!(scene.pixel(draw_badly)?, 1);
        let pixel = scene.pixel(|list| {
            draw_badly(list);
            scene.set(list);
            draw(list);
        });
        assert_eq!(pixel?, RED);
    }
    Ok(())
}

fn an_oversized_dispatch_is_dropped(gpu: &Gpu) -> Result<()> {
    run(gpu, |list| list.dispatch(1, u32::MAX, 1))
}

fn lines_are_drawn_by_a_pipeline_for_triangles(gpu: &Gpu) -> Result<()> {
    let scene = Scene::new(gpu)?;
    let line = gpu.upload(&word_bytes(&red_words(&[[-3.0, 0.0], [3.0, 0.0]])))?;
    let pixel = scene.pixel(|list| {
        list.ia_set_primitive_topology(PrimitiveTopology::LineList);
        list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&line, 12)]);
        list.draw_instanced(2, 1, 0, 0);
    });
    assert_eq!(pixel?, RED);
    Ok(())
}

fn a_stride_may_be_shorter_than_its_elements(gpu: &Gpu) -> Result<()> {
    // Three positions and then three colours, both 8 bytes apart.
    let mut state = colored_state();
    state.input_layout[1].offset = 36;
    let pipeline = gpu.graphics(shader!("colored"), shader!("varying"), state)?;
    let positions = COVER.as_flattened().iter().map(|it| it.to_bits());
    let words: Vec<_> = positions.chain([0, 0, 0, 7, 0, 7, 0, 7, 0, 0, 0, 0, 0, 0]).collect();
    let (scene, buffer) = (Scene::new(gpu)?, gpu.upload(&word_bytes(&words))?);
    let draw_short = |list: &mut CommandList| {
        list.set_pipeline_state(&pipeline);
        list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&buffer, 8)]);
        draw(list);
    };
    assert_eq!(scene.pixel(draw_short)?, 7);
    let pixel = scene.pixel(|list| {
        draw(list);
        draw_short(list);
        scene.set(list);
        draw(list);
    });
    assert_eq!(pixel?, RED);
    Ok(())
}

fn a_misaligned_vertex_view_is_rounded_down(gpu: &Gpu) -> Result<()> {
    let scene = Scene::new(gpu)?;
    let whole = VertexBufferView::new(&scene.triangle, 13);
    let pixel = scene.pixel(|list| {
        list.ia_set_vertex_buffers(
            0,
            &[VertexBufferView { offset: 2, size_in_bytes: 34, ..whole }],
        );
        draw(list);
    });
    assert_eq!(pixel?, RED);
    Ok(())
}

fn an_unset_vertex_slot_reads_zeros(gpu: &Gpu) -> Result<()> {
    let mut state = colored_state();
    state.input_layout[1].input_slot = 5;
    let (scene, pipeline) =
        (Scene::new(gpu)?, gpu.graphics(shader!("colored"), shader!("varying"), state)?);
    let pixel = scene.pixel(|list| {
        list.set_pipeline_state(&pipeline);
        draw(list);
    });
    assert_eq!(pixel?, 0);
    Ok(())
}

fn views_past_the_end_of_a_buffer_read_what_is_inside(gpu: &Gpu) -> Result<()> {
    let (scene, indices) = (Scene::new(gpu)?, gpu.upload(&word_bytes(&[0, 1, 2]))?);
    let vertices = VertexBufferView::new(&scene.triangle, 12);
    let indices = IndexBufferView::new(&indices, Format::R32Uint);
    let pixel = scene.pixel(|list| {
        list.ia_set_vertex_buffers(0, &[VertexBufferView { size_in_bytes: 1 << 20, ..vertices }]);
        list.ia_set_index_buffer(IndexBufferView { size_in_bytes: u32::MAX, ..indices });
        list.draw_indexed_instanced(3, 1, 0, 0, 0);
    });
    assert_eq!(pixel?, RED);
    Ok(())
}

fn vertices_past_the_end_of_a_buffer_are_zeros(gpu: &Gpu) -> Result<()> {
    let device = gpu.device.capabilities();
    require!(device.features.contains(Features::ROBUST_BUFFER_ACCESS_2), "robustBufferAccess2");
    let is_old_lavapipe = device.driver == ash::vk::DriverId::MESA_LLVMPIPE
        && ash::vk::api_version_minor(device.api_version) < 4;
    require!(!is_old_lavapipe, "sizes of vertex buffers, which lavapipe 22.3 ignores");
    let mut state = colored_state();
    state.input_layout[1].input_slot = 1;
    let pipeline = gpu.graphics(shader!("colored"), shader!("varying"), state)?;
    let (scene, colors) = (Scene::new(gpu)?, gpu.upload(&word_bytes(&[RED]))?);
    // The buffer that is made next is likely to be its neighbour.
    let _neighbour = gpu.upload(&[0xff; 4096])?;
    let [inside, outside] = [0, 128].map(|stride| {
        let view = VertexBufferView::new(&colors, stride);
        scene.pixel(|list| {
            list.set_pipeline_state(&pipeline);
            let view = VertexBufferView { size_in_bytes: 4096, ..view };
            list.ia_set_vertex_buffers(1, &[view]);
            list.draw_instanced(3, 1, 0, 0);
        })
    });
    assert_eq!(inside?, RED);
    // The first vertex alone is red, and weighs a half at the pixel's centre.
    let red = outside? & 0xff_ffff;
    assert!((127..=128).contains(&red), "{red:#x}");
    Ok(())
}

fn indices_that_are_not_there_are_zero(gpu: &Gpu) -> Result<()> {
    // Each vertex files its id, which is its index, under its slot.
    let layout = [0, 1].map(|location| InputElementDesc::at_location(location, Format::R32Uint));
    let state = GraphicsState::new(&[]).with_input_layout(layout);
    let state = state.with_topology_type(PrimitiveTopologyType::Point);
    let pipeline = gpu.graphics(shader!("record_ids"), None, state)?;
    let vertices = gpu.upload(&word_bytes(&[0, 10, 1, 11, 2, 12, 3, 13]))?;
    let indices = gpu.upload(&[3, 0, 2, 0, 1, 0, 1, 0])?;
    let two =
        IndexBufferView { size_in_bytes: 4, ..IndexBufferView::new(&indices, Format::R16Uint) };
    let fetched = |view: Option<IndexBufferView<'_>>, draws: &[[u32; 2]]| -> Result<Vec<u32>> {
        let results = gpu.results(16)?;
        run(gpu, |list| {
            set_graphics(list, &pipeline);
            set_viewport(list, 1, 1);
            list.ia_set_primitive_topology(PrimitiveTopology::PointList);
            list.set_graphics_root_unordered_access_view(2, &results, 0);
            list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&vertices, 8)]);
            list.ia_set_index_buffer(view);
            for &[first, count] in draws {
                list.draw_indexed_instanced(count, 1, first, 0, 0);
                // Layer 1.3.239 takes an indexed draw to read to the end of the Vulkan buffer,
                // where the results may lie, so a UAV barrier would not be enough for it.
                list.resource_barrier(&[ResourceBarrier::Aliasing { before: None, after: None }]);
            }
        })?;
        Ok(gpu.read_words(&results)?.chunks(4).map(|record| record[2]).collect())
    };
    assert_eq!(fetched(None, &[[5, 3]])?, [10, 0, 0, 0]);
    assert_eq!(fetched(Some(two), &[[1, 3]])?, [10, 0, 12, 0]);
    assert_eq!(fetched(Some(two), &[[u32::MAX, 2], [0, 1]])?, [10, 0, 0, 13]);
    assert_eq!(fetched(Some(IndexBufferView { offset: 3, ..two }), &[[0, 2]])?, [0, 11, 12, 0]);
    let untyped = IndexBufferView { format: Format::Unknown, ..two };
    assert_eq!(fetched(Some(untyped), &[[0, 2]])?, [10, 0, 0, 0]);
    Ok(())
}

fn viewports_and_depth_bounds_are_clamped(gpu: &Gpu) -> Result<()> {
    let (scene, one) = (Scene::new(gpu)?, Viewport::new(1, 1));
    for (viewports, expected) in [
        (&[Viewport { min_depth: -1.0, ..one }][..], RED),
        (&[Viewport { width: 1e9, ..one }], RED),
        (&[one; 17], RED),
        (&[Viewport { x: f32::NAN, ..one }], 1),
    ] {
        let pixel = scene.pixel(|list| {
            list.rs_set_viewports(viewports);
            list.om_set_depth_bounds(f32::NAN, 2.0);
            draw(list);
        });
        assert_eq!(pixel?, expected, "{viewports:?}");
    }
    Ok(())
}

fn a_draw_with_a_bad_stream_output_view_captures_nothing(gpu: &Gpu) -> Result<()> {
    let features = gpu.device.capabilities().features;
    require!(features.contains(Features::TRANSFORM_FEEDBACK), "stream output");
    let root = RootSignatureDesc::new([RootParameter::constants(1, 0)]);
    let root = gpu
        .device
        .create_root_signature(&root.with_flags(RootSignatureFlags::ALLOW_STREAM_OUTPUT))?;
    let entries = vec![StreamOutputEntry::new("LOCATION", 0, 1)];
    let stream_output = StreamOutputDesc { entries, strides: vec![4], rasterized_stream: None };
    let state = GraphicsState { stream_output, ..GraphicsState::default() };
    let vertex = shader!("numbered");
    let desc = GraphicsPipelineDesc::new(&root, vertex, None, state);
    let (pipeline, buffer) = (&gpu.device.create_graphics_pipeline_state(&desc)?, &gpu.buffer(64)?);
    run(gpu, |list| {
        set_graphics(list, pipeline);
        list.set_graphics_root_32bit_constant(0, 1, 0);
        draw(list);
        for offset in [2, 4] {
            let view = StreamOutputBufferView {
                buffer,
                offset,
                size_in_bytes: 32,
                filled_size_buffer: buffer,
                filled_size_offset: 0,
            };
            list.so_set_targets(0, &[Some(view)]);
            draw(list);
        }
    })?;
    assert_eq!(gpu.read_words(buffer)?[0], 12, "only the last draw captures");
    Ok(())
}
