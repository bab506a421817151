//! One draw to new targets, which is all that most of these scenarios need.

use douze::*;
use douze_tests::{Gpu, Target, paint, set_graphics, shader, word_bytes};

pub const FLOAT4: Format = Format::R32G32B32A32Float;

/// The inputs of the `corner` shader: a position in clip space, and a value.
pub type Corner = [[f32; 4]; 2];

/// A corner at a place on a square target, in pixels, whose depth is 0.5.
pub fn corner(side: u32, [x, y]: [f32; 2], value: [f32; 4]) -> Corner {
    [[2.0 * x / side as f32 - 1.0, 1.0 - 2.0 * y / side as f32, 0.5, 1.0], value]
}

/// Corners of the value 1 at these places.
pub fn corners(side: u32, places: &[[f32; 2]]) -> Vec<Corner> {
    places.iter().map(|&place| corner(side, place, [1.0; 4])).collect()
}

/// The state for drawing corners as `topology`, with nothing culled.
pub fn corner_state(formats: &[Format], topology: PrimitiveTopology) -> GraphicsState {
    GraphicsState::new(formats)
        .with_input_layout([0, 1].map(|location| InputElementDesc::at_location(location, FLOAT4)))
        .with_topology_type(topology.topology_type())
        .with_cull_mode(CullMode::None)
}

/// Draws `corners` after whatever `prepare` sets.
pub fn draw_corners(
    gpu: &Gpu,
    (pipeline, topology): (&PipelineState, PrimitiveTopology),
    corners: &[Corner],
    prepare: impl FnOnce(&mut CommandList),
) -> Result<()> {
    let words: Vec<_> = corners.as_flattened().as_flattened().iter().map(|x| x.to_bits()).collect();
    let vertices = gpu.upload(&word_bytes(&words))?;
    gpu.run(|list| {
        set_graphics(list, pipeline);
        list.ia_set_primitive_topology(topology);
        list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&vertices, 32)]);
        list.set_graphics_root_32bit_constants(0, &[1_f32.to_bits(); 5], 0);
        prepare(list);
        list.draw_instanced(corners.len() as u32, 1, 0, 0);
    })
}

/// A square target of zeros.
pub fn square(gpu: &Gpu, format: Format, side: u32) -> Result<Target> {
    gpu.target(ResourceDesc::texture_2d(format, side, side))
}

/// The bytes of a target's first subresource.
pub fn bytes(gpu: &Gpu, target: &Target) -> Result<Vec<u8>> {
    let state = target.texture.state_rules().initial_state();
    gpu.queue.read_subresource(&target.texture, 0, state)
}

/// The same as floats.
pub fn floats(gpu: &Gpu, target: &Target) -> Result<Vec<f32>> {
    Ok(target.texels(gpu)?.into_iter().map(f32::from_bits).collect())
}

/// The rows of a target of 32-bit texels, with `#` for each texel that is not zero.
pub fn picture(gpu: &Gpu, target: &Target) -> Result<Vec<String>> {
    let row = |texels: &[u32]| texels.iter().map(|&it| if it == 0 { '.' } else { '#' }).collect();
    Ok(target.texels(gpu)?.chunks(target.texture.desc().width as usize).map(row).collect())
}

/// Covers `target` with a pixel shader whose constant is `color`.
pub fn cover(
    gpu: &Gpu,
    target: &Target,
    (pixel, state): (&Shader, GraphicsState),
    color: [f32; 4],
) -> Result<()> {
    let pipeline = gpu.graphics(shader!("cover"), pixel, state)?;
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        paint(list, color, 0.0);
    })
}
