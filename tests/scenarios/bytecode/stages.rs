//! Semantics between the stages of a graphics pipeline, and out of it.

use douze::*;
use douze_tests::{
    Gpu, Result, assert_error, require, scenarios, set_graphics, set_viewport, word_bytes,
};

use super::dxil_and_dxbc;

scenarios![
    packed_values_arrive_and_a_discarded_pixel_still_helps,
    a_pixel_shader_knows_the_sample_count,
    ordered_views_see_triangles_in_order,
    stream_output_finds_packed_values_and_rows_by_semantic,
    each_geometry_stream_fills_its_own_buffer,
    patch_constants_reach_the_domain_shader,
];

/// A pipeline of the `packed` vertex shader, whose one input is a tag. It has UAVs in two spaces.
fn pipeline_of(
    gpu: &Gpu,
    vertex: &Shader,
    state: GraphicsState,
    later: &[&Shader],
) -> douze::Result<PipelineState> {
    let flags = RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT
        | RootSignatureFlags::ALLOW_STREAM_OUTPUT;
    let root = RootSignatureDesc::new([RootParameter::uav(0), RootParameter::uav(0).with_space(2)]);
    let root = gpu.device.create_root_signature(&root.with_flags(flags))?;
    let state = state.with_input_layout([
        InputElementDesc::new("UNUSED", 0, Format::R32Float),
        InputElementDesc::new("tag", 2, Format::R32Uint),
    ]);
    let of = |stage| later.iter().copied().find(|shader| shader.stage() == stage);
    gpu.device.create_graphics_pipeline_state(&GraphicsPipelineDesc {
        hull_shader: of(ShaderStage::Hull),
        domain_shader: of(ShaderStage::Domain),
        geometry_shader: of(ShaderStage::Geometry),
        ..GraphicsPipelineDesc::new(&root, vertex, of(ShaderStage::Pixel), state)
    })
}

fn vertices(gpu: &Gpu, tags: &[u32]) -> douze::Result<Resource> {
    gpu.upload(&word_bytes(&Vec::from_iter(tags.iter().flat_map(|&tag| [0, tag]))))
}

fn packed_values_arrive_and_a_discarded_pixel_still_helps(gpu: &Gpu) -> Result<()> {
    let pairs = [
        [bytecode!("packed.dxil"), bytecode!("unpack.dxil")],
        [bytecode!("packed.dxbc"), bytecode!("unpack.dxbc")],
    ];
    for [vertex, pixel] in dxil_and_dxbc(gpu, pairs) {
        let pipeline = pipeline_of(gpu, vertex, GraphicsState::new(&[Format::R32Uint]), &[pixel])?;
        let target = gpu.target(ResourceDesc::texture_2d(Format::R32Uint, 2, 1))?;
        let tags = vertices(gpu, &[4; 3])?;
        gpu.run(|list| {
            target.set(list, None);
            set_graphics(list, &pipeline);
            list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&tags, 8)]);
            list.draw_instanced(3, 1, 0, 0);
        })?;
        assert_eq!(target.texels(gpu)?, [0x7643, 0], "{pixel:?}");
    }
    Ok(())
}

/// Draws a triangle over one pixel for each tag, and gives the word that root UAV `parameter` has.
fn draw_without_targets(
    gpu: &Gpu,
    pipeline: &PipelineState,
    parameter: u32,
    tags: &[u32],
) -> Result<u32> {
    let results = gpu.results(1)?;
    let buffer = vertices(gpu, &Vec::from_iter(tags.iter().flat_map(|&tag| [tag; 3])))?;
    gpu.run(|list| {
        set_viewport(list, 1, 1);
        set_graphics(list, pipeline);
        list.set_graphics_root_unordered_access_view(parameter, &results, 0);
        list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&buffer, 8)]);
        (0..tags.len() as u32).for_each(|triangle| list.draw_instanced(3, 1, 3 * triangle, 0));
    })?;
    Ok(gpu.read_words(&results)?[0])
}

fn a_pixel_shader_knows_the_sample_count(gpu: &Gpu) -> Result<()> {
    let (vertex, pixel) = (bytecode!("packed.dxil"), bytecode!("count_samples.dxil"));
    for samples in [1, 4] {
        let state = GraphicsState::new(&[]).with_samples(samples);
        let pipeline = pipeline_of(gpu, vertex, state, &[pixel])?;
        assert_eq!(draw_without_targets(gpu, &pipeline, 0, &[0])?, samples);
    }
    Ok(())
}

fn ordered_views_see_triangles_in_order(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().rovs, "rasteriser-ordered views");
    let pairs = [
        [bytecode!("packed.dxil"), bytecode!("in_order.dxil")],
        [bytecode!("packed.dxbc"), bytecode!("in_order.dxbc")],
    ];
    for [vertex, pixel] in dxil_and_dxbc(gpu, pairs) {
        let pipeline = pipeline_of(gpu, vertex, GraphicsState::new(&[]), &[pixel])?;
        assert_eq!(draw_without_targets(gpu, &pipeline, 1, &[3, 1, 4, 1, 5, 9])?, 314_159);
    }
    Ok(())
}

fn capturing(topology: PrimitiveTopology, entries: &[StreamOutputEntry]) -> GraphicsState {
    let stream_output = StreamOutputDesc { entries: entries.into(), ..Default::default() };
    GraphicsState {
        topology_type: topology.topology_type(),
        stream_output: StreamOutputDesc { rasterized_stream: None, ..stream_output },
        ..Default::default()
    }
}

/// What a draw of `tags` leaves in each of two stream-output buffers.
fn captured(
    gpu: &Gpu,
    pipeline: &PipelineState,
    topology: PrimitiveTopology,
    tags: &[u32],
) -> Result<[Vec<u32>; 2]> {
    let (vertices, buffers) = (vertices(gpu, tags)?, [gpu.buffer(68)?, gpu.buffer(68)?]);
    let views = buffers.each_ref().map(|buffer| {
        Some(StreamOutputBufferView {
            buffer,
            offset: 4,
            size_in_bytes: 64,
            filled_size_buffer: buffer,
            filled_size_offset: 0,
        })
    });
    gpu.run(|list| {
        set_graphics(list, pipeline);
        list.ia_set_primitive_topology(topology);
        list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&vertices, 8)]);
        list.so_set_targets(0, &views);
        list.draw_instanced(tags.len() as u32, 1, 0, 0);
    })?;
    let words = [gpu.read_words(&buffers[0])?, gpu.read_words(&buffers[1])?];
    Ok(words.map(|words| words[1..][..words[0] as usize / 4].to_vec()))
}

fn has(gpu: &Gpu, features: Features) -> bool {
    gpu.device.capabilities().features.contains(features)
}

fn stream_output_finds_packed_values_and_rows_by_semantic(gpu: &Gpu) -> Result<()> {
    require!(has(gpu, Features::TRANSFORM_FEEDBACK), "stream output");
    let (points, entry) = (PrimitiveTopology::PointList, StreamOutputEntry::new);
    let second = StreamOutputEntry { start_component: 1, ..entry("second_value", 7, 1) };
    let entries = [entry("ROW", 4, 1), entry("THIRD", 0, 1), second, entry("ROW", 3, 1)];
    for vertex in dxil_and_dxbc(gpu, [bytecode!("packed.dxil"), bytecode!("packed.dxbc")]) {
        let pipeline = pipeline_of(gpu, vertex, capturing(points, &entries), &[])?;
        assert_eq!(captured(gpu, &pipeline, points, &[40])?[0], [6, 40, 3, 5], "{vertex:?}");
        let past_the_array =
            pipeline_of(gpu, vertex, capturing(points, &[entry("ROW", 5, 1)]), &[]);
        assert_error!(past_the_array, Error::Pipeline(PipelineError::NoSuchOutput { .. }));
    }
    Ok(())
}

fn each_geometry_stream_fills_its_own_buffer(gpu: &Gpu) -> Result<()> {
    require!(has(gpu, Features::GEOMETRY_STREAMS), "geometry streams");
    let (points, entry) = (PrimitiveTopology::PointList, StreamOutputEntry::new);
    let odd = StreamOutputEntry { stream: 1, output_slot: 1, ..entry("ODD", 0, 2) };
    let state = capturing(points, &[entry("EVEN", 0, 1), odd]);
    let pipeline = pipeline_of(gpu, bytecode!("packed.dxil"), state, &[bytecode!("split.dxil")])?;
    let expected = [vec![2, 4, 6], vec![1, 101, 3, 103]];
    assert_eq!(captured(gpu, &pipeline, points, &[1, 2, 3, 4, 6])?, expected);
    Ok(())
}

fn patch_constants_reach_the_domain_shader(gpu: &Gpu) -> Result<()> {
    require!(has(gpu, Features::TRANSFORM_FEEDBACK), "stream output");
    let lines = PrimitiveTopology::PatchList(2);
    let state = capturing(lines, &[StreamOutputEntry::new("TAGS", 0, 2)]);
    let later = [bytecode!("measure.dxil"), bytecode!("place.dxil")];
    let pipeline = pipeline_of(gpu, bytecode!("packed.dxil"), state, &later)?;
    let [mut words, _] = captured(gpu, &pipeline, lines, &[20, 30])?;
    // The tessellator may give the points in either order.
    words.as_chunks_mut::<2>().0.sort();
    assert_eq!(words, [20, 50, 30, 50]);
    Ok(())
}
