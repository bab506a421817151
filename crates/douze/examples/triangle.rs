//! A triangle: a root signature, a pipeline, a render target and one draw.
//!
//! The shaders are in `shaders/examples/triangle.hlsl`.

use douze::*;

const SIDE: u32 = 64;
const FORMAT: Format = Format::R8G8B8A8Unorm;

/// x and y, then red, green and blue. As in D3D, y points up and clockwise is the front.
const VERTICES: [[f32; 5]; 3] =
    [[0.0, 0.9, 1.0, 0.0, 0.0], [0.9, -0.9, 0.0, 1.0, 0.0], [-0.9, -0.9, 0.0, 0.0, 1.0]];

fn main() -> Result<()> {
    run(&Device::new()?)
}

pub(crate) fn run(device: &Device) -> Result<()> {
    // SAFETY: both are slangc's output, and use no descriptors.
    let (vertex, pixel) = unsafe {
        (
            Shader::new(include_bytes!("spirv/triangle_vertex.spv"))?,
            Shader::new(include_bytes!("spirv/triangle_pixel.spv"))?,
        )
    };
    let root = RootSignatureDesc::default()
        .with_flags(RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT);
    let root = device.create_root_signature(&root)?;
    let state = GraphicsState::new(&[FORMAT]).with_input_layout([
        InputElementDesc::at_location(0, Format::R32G32Float),
        InputElementDesc::at_location(1, Format::R32G32B32Float),
    ]);
    let pipeline = device.create_graphics_pipeline_state(&GraphicsPipelineDesc::new(
        &root, &vertex, &pixel, state,
    ))?;

    let vertices = device.create_upload_buffer(&VERTICES)?;

    // A committed resource starts as zeros, so this one needs no clear.
    let desc =
        ResourceDesc::texture_2d(FORMAT, SIDE, SIDE).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let target = device.create_resource(&desc, ResourceStates::RENDER_TARGET)?;
    let view = device.render_target_view(&target, None)?;

    let allocator = device.create_command_allocator(CommandListType::Direct);
    let mut list = device.create_command_list(&allocator)?;
    let viewport = Viewport::new(SIDE, SIDE);
    list.set_graphics_root_signature(&root);
    list.set_pipeline_state(&pipeline);
    list.rs_set_viewports(&[viewport]);
    list.rs_set_scissor_rects(&[viewport.scissor()]);
    list.om_set_render_target_views(&[&view], None);
    list.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
    list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&vertices, 20)]);
    list.draw_instanced(3, 1, 0, 0);
    list.transition(&target, ResourceStates::RENDER_TARGET, ResourceStates::COPY_SOURCE);
    // Recording calls return nothing: `close` has the first error.
    list.close()?;

    let queue = device.create_command_queue(CommandListType::Direct);
    queue.execute_command_lists(&[&list])?;
    let bytes = queue.read_texture(&target, ResourceStates::COPY_SOURCE)?;

    let pixel = |x: u32, y: u32| &bytes[(4 * (y * SIDE + x)) as usize..][..4];
    assert!(pixel(32, 8)[0] > 200 && pixel(56, 58)[1] > 200 && pixel(7, 58)[2] > 200);
    assert_eq!(pixel(0, 0), [0; 4]);
    println!("The triangle is red at the top, green on the right and blue on the left.");
    Ok(())
}
