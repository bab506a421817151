//! GPU-driven draws: a dispatch culls points and writes a draw for each that is left, and
//! `execute_indirect` runs them. The CPU never learns how many there were.
//!
//! The shaders are in `shaders/examples/indirect.hlsl`.

use douze::{ResourceStates as States, *};

/// There is a point in the middle of each pixel of a square target.
const SIDE: u32 = 16;
const POINTS: u32 = SIDE * SIDE;
const REACH: f32 = 0.8;
/// The count comes first in the buffer of commands, in the room of one draw.
const DRAW_BYTES: u64 = 16;

fn main() -> Result<()> {
    run(&Device::new()?)
}

pub(crate) fn run(device: &Device) -> Result<()> {
    let (cull, draw) = pipelines(device)?;
    let signature =
        device.create_command_signature(&CommandSignatureDesc::new(IndirectArgumentType::Draw))?;

    // A committed resource starts as zeros: the count does, and so does the target.
    let desc = ResourceDesc::buffer(DRAW_BYTES * u64::from(1 + POINTS));
    let desc = desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    let commands = device.create_resource(&desc, States::COMMON)?;
    let desc = ResourceDesc::texture_2d(Format::R8Unorm, SIDE, SIDE);
    let desc = desc.with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let target = device.create_resource(&desc, States::RENDER_TARGET)?;

    let centre = |pixel: u32| (2 * pixel + 1) as f32 / SIDE as f32 - 1.0;
    let points: Vec<_> = (0..POINTS).map(|at| [centre(at % SIDE), -centre(at / SIDE)]).collect();
    let positions = device.create_upload_buffer(&points)?;

    let allocator = device.create_command_allocator(CommandListType::Direct);
    let mut list = device.create_command_list(&allocator)?;
    list.set_compute_root_signature(cull.root_signature());
    list.set_pipeline_state(&cull);
    list.set_compute_root_constants(0, &REACH);
    list.set_compute_root_shader_resource_view(1, &positions, 0);
    list.set_compute_root_unordered_access_view(2, &commands, 0);
    list.dispatch(POINTS / 64, 1, 1);
    list.transition(&commands, States::UNORDERED_ACCESS, States::INDIRECT_ARGUMENT);

    let viewport = Viewport::new(SIDE, SIDE);
    list.set_graphics_root_signature(draw.root_signature());
    list.set_pipeline_state(&draw);
    list.rs_set_viewports(&[viewport]);
    list.rs_set_scissor_rects(&[viewport.scissor()]);
    list.om_set_render_target_views(&[&device.render_target_view(&target, None)?], None);
    list.ia_set_primitive_topology(PrimitiveTopology::PointList);
    list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&positions, 8)]);
    // SAFETY: each command draws one vertex of `positions`, with no indices.
    unsafe {
        list.execute_indirect(&signature, POINTS, &commands, DRAW_BYTES, Some((&commands, 0)))
    };
    list.close()?;
    let queue = device.create_command_queue(CommandListType::Direct);
    queue.execute_command_lists(&[&list])?;

    let pixels = queue.read_texture(&target, States::RENDER_TARGET)?;
    let disc: Vec<_> =
        points.iter().map(|[x, y]| if x.hypot(*y) <= REACH { 255 } else { 0 }).collect();
    assert_eq!(pixels, disc);
    for row in pixels.chunks(SIDE as usize) {
        println!(
            "{}",
            String::from_iter(row.iter().map(|&pixel| if pixel > 0 { "##" } else { " ." }))
        );
    }
    Ok(())
}

fn pipelines(device: &Device) -> Result<(PipelineState, PipelineState)> {
    // SAFETY: all three are slangc's output, and index no descriptors.
    let (cull, vertex, pixel) = unsafe {
        (
            Shader::new(include_bytes!("spirv/indirect_cull.spv"))?,
            Shader::new(include_bytes!("spirv/indirect_vertex.spv"))?,
            Shader::new(include_bytes!("spirv/indirect_pixel.spv"))?,
        )
    };
    let parameters = [RootParameter::constants(1, 0), RootParameter::srv(0), RootParameter::uav(0)];
    let root = RootSignatureDesc::new(parameters)
        .with_flags(RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT);
    let root = device.create_root_signature(&root)?;
    let state = GraphicsState::new(&[Format::R8Unorm])
        .with_topology_type(PrimitiveTopologyType::Point)
        .with_input_layout([InputElementDesc::at_location(0, Format::R32G32Float)]);
    Ok((
        device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, &cull))?,
        device.create_graphics_pipeline_state(&GraphicsPipelineDesc::new(
            &root, &vertex, &pixel, state,
        ))?,
    ))
}
