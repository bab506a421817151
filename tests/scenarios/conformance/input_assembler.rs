//! Fetching vertices, and joining them into primitives (8).

use douze::{PrimitiveTopology::*, *};
use douze_tests::{
    Gpu, Result, require, scenarios, set_graphics, set_viewport, shader, shaders_have_semantics,
    word_bytes,
};

use super::scene::{corner, corner_state, corners, draw_corners, floats, picture, square};

scenarios![
    missing_components_are_zero_and_alpha_is_one,
    an_input_of_another_type_gets_the_converted_bits,
    instance_data_steps_from_the_start_instance,
    an_incomplete_primitive_is_dropped,
    flat_values_come_from_the_leading_vertex,
    a_strip_is_captured_with_its_leading_vertex_first,
];

const ONE: u32 = 1_f32.to_bits();

/// The bits that `vertex` gets for each of a draw's vertices or instances.
fn fetched(
    gpu: &Gpu,
    (vertex, element): (&Shader, InputElementDesc),
    view: VertexBufferView<'_>,
    [vertices, instances, start_instance]: [u32; 3],
) -> Result<Vec<u32>> {
    let state = GraphicsState::default().with_topology_type(PrimitiveTopologyType::Point);
    let pipeline = gpu.graphics(vertex, None, state.with_input_layout([element]))?;
    let results = gpu.results((4 * vertices * instances).into())?;
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        set_viewport(list, 1, 1);
        list.ia_set_primitive_topology(PointList);
        list.ia_set_vertex_buffers(0, &[view]);
        list.set_graphics_root_unordered_access_view(2, &results, 0);
        list.draw_instanced(vertices, instances, 0, start_instance);
    })?;
    Ok(gpu.read_words(&results)?)
}

fn first_vertex(gpu: &Gpu, vertex: &Shader, format: Format, words: [u32; 4]) -> Result<Vec<u32>> {
    let (buffer, element) =
        (gpu.upload(&word_bytes(&words))?, InputElementDesc::at_location(0, format));
    fetched(gpu, (vertex, element), VertexBufferView::new(&buffer, 16), [1, 1, 0])
}

/// 19.1.3.3
fn missing_components_are_zero_and_alpha_is_one(gpu: &Gpu) -> Result<()> {
    let floats = first_vertex(gpu, shader!("fetch_float"), Format::R32G32Float, [ONE; 4])?;
    assert_eq!(floats, [ONE, ONE, 0, ONE]);
    assert_eq!(first_vertex(gpu, shader!("fetch_int"), Format::R16Sint, [7; 4])?, [7, 0, 0, 1]);
    Ok(())
}

/// 8.20: the format decides the conversion, and a register has no type.
fn an_input_of_another_type_gets_the_converted_bits(gpu: &Gpu) -> Result<()> {
    let (int, float, bytes) = (shader!("fetch_int"), shader!("fetch_float"), [0xff00_ff00; 4]);
    assert_eq!(first_vertex(gpu, int, Format::R8G8B8A8Uint, bytes)?, [0, 255, 0, 255]);
    assert_eq!(first_vertex(gpu, int, Format::R8G8B8A8Unorm, bytes)?, [0, ONE, 0, ONE]);
    assert_eq!(first_vertex(gpu, float, Format::R32G32B32A32Uint, [ONE; 4])?, [ONE; 4]);
    Ok(())
}

/// 8.4.1
fn instance_data_steps_from_the_start_instance(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.capabilities().features.contains(Features::VERTEX_DIVISOR), "step rates");
    let buffer = gpu.upload(&word_bytes(&[10, 11, 12, 13, 14, 15, 16, 17]))?;
    for (step, expected) in [(0, [13; 4]), (1, [13, 14, 15, 16]), (2, [13, 13, 14, 14])] {
        let element = InputElementDesc::at_location(0, Format::R32Sint);
        let input = (shader!("fetch_int"), element.with_slot(0, InputRate::PerInstance(step)));
        let found = fetched(gpu, input, VertexBufferView::new(&buffer, 4), [1, 4, 3])?;
        assert_eq!(found.into_iter().step_by(4).collect::<Vec<_>>(), expected, "step {step}");
    }
    Ok(())
}

/// 8.13
fn an_incomplete_primitive_is_dropped(gpu: &Gpu) -> Result<()> {
    let state = corner_state(&[Format::R32Float], TriangleList);
    let pipeline = gpu.graphics(shader!("corner"), shader!("varying"), state)?;
    let target = square(gpu, Format::R32Float, 2)?;
    let five = corners(2, &[[0.0, 0.0], [1.4, 0.0], [0.0, 1.4], [4.0, 0.0], [2.0, 4.0]]);
    draw_corners(gpu, (&pipeline, TriangleList), &five, |list| target.set(list, None))?;
    assert_eq!(picture(gpu, &target)?, ["#.", ".."]);
    Ok(())
}

fn numbered_strip() -> Vec<super::scene::Corner> {
    let places = [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0], [2.0, 2.0]];
    (1..).zip(places).map(|(number, place)| corner(2, place, [number as f32; 4])).collect()
}

/// 8.14
fn flat_values_come_from_the_leading_vertex(gpu: &Gpu) -> Result<()> {
    let state = corner_state(&[Format::R32Float], TriangleStrip);
    let pipeline = gpu.graphics(shader!("corner"), shader!("leading"), state)?;
    let target = square(gpu, Format::R32Float, 2)?;
    let strip = numbered_strip();
    draw_corners(gpu, (&pipeline, TriangleStrip), &strip, |list| target.set(list, None))?;
    assert_eq!(floats(gpu, &target)?, [1.0, 2.0, 2.0, 2.0]);
    Ok(())
}

/// 14.2
fn a_strip_is_captured_with_its_leading_vertex_first(gpu: &Gpu) -> Result<()> {
    let features = gpu.device.capabilities().features;
    require!(features.contains(Features::ORDERED_CAPTURE), "VK_EXT_provoking_vertex");
    let flags = RootSignatureFlags::ALLOW_STREAM_OUTPUT
        | RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT;
    let root = RootSignatureDesc::new([RootParameter::constants(5, 0)]).with_flags(flags);
    let (root, vertex) = (gpu.device.create_root_signature(&root)?, shader!("corner"));
    let mut state = corner_state(&[], TriangleStrip);
    let name = if shaders_have_semantics() { "VALUE" } else { Semantic::LOCATION };
    state.stream_output.entries = vec![StreamOutputEntry::new(name, 0, 1)];
    state.stream_output.rasterized_stream = None;
    let desc = GraphicsPipelineDesc::new(&root, vertex, None, state);
    let (pipeline, buffer) = (gpu.device.create_graphics_pipeline_state(&desc)?, gpu.buffer(28)?);
    let view = StreamOutputBufferView {
        buffer: &buffer,
        offset: 0,
        size_in_bytes: 24,
        filled_size_buffer: &buffer,
        filled_size_offset: 24,
    };
    let prepare = |list: &mut CommandList| list.so_set_targets(0, &[Some(view)]);
    draw_corners(gpu, (&pipeline, TriangleStrip), &numbered_strip(), prepare)?;
    assert_eq!(gpu.read_words(&buffer)?[..6], [1.0, 2.0, 3.0, 2.0, 4.0, 3.0].map(f32::to_bits));
    Ok(())
}
