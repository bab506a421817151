//! Meshlets culled on the GPU: an amplification shader tests each against the view, and starts a
//! group of the mesh shader for those that are left. There is no vertex or index buffer.
//!
//! The shaders are in `shaders/examples/meshlets.hlsl`.

use douze::{ResourceStates as States, *};

const SIDE: u32 = 32;
/// The meshlets are hexagons on a square grid, of which the view sees a small part.
const GRID: u32 = 64;
const SPACING: f32 = 0.5;
/// The meshlets that one group of the amplification shader tests.
const GROUP: u32 = 32;

fn main() -> Result<()> {
    let device = Device::new()?;
    if device.profile().mesh_shader_tier == MeshShaderTier::NotSupported {
        println!("This device has no mesh shaders.");
        return Ok(());
    }
    run(&device)
}

pub(crate) fn run(device: &Device) -> Result<()> {
    let pipeline = pipeline(device)?;
    let create = |heap: HeapType, desc: ResourceDesc, flags, state: States| {
        device.create_committed_resource(heap, HeapFlags::NONE, &desc.with_flags(flags), state)
    };
    let desc = ResourceDesc::texture_2d(Format::R8Unorm, SIDE, SIDE);
    let target =
        create(HeapType::Default, desc, ResourceFlags::ALLOW_RENDER_TARGET, States::RENDER_TARGET)?;
    let views =
        device.create_descriptor_heap(&DescriptorHeapDesc::new(DescriptorHeapType::Rtv, 1))?;
    device.create_render_target_view(&target, None, views.cpu(0))?;

    let place = |cell: u32| (cell as f32 + 0.5 - GRID as f32 / 2.0) * SPACING;
    let centres: Vec<_> = (0..GRID * GRID).map(|at| [place(at % GRID), place(at / GRID)]).collect();
    let desc = ResourceDesc::buffer(size_of_val(&centres[..]) as u64);
    let meshlets = create(HeapType::Upload, desc, ResourceFlags::NONE, States::GENERIC_READ)?;
    meshlets.write(0, bytemuck::cast_slice(&centres))?;
    let desc = ResourceDesc::buffer(4);
    let count =
        create(HeapType::Default, desc, ResourceFlags::ALLOW_UNORDERED_ACCESS, States::COMMON)?;
    let readback = create(HeapType::Readback, desc, ResourceFlags::NONE, States::COPY_DEST)?;

    let allocator = device.create_command_allocator(CommandListType::Direct);
    let mut list = device.create_command_list(&allocator)?;
    let viewport = Viewport::new(SIDE, SIDE);
    list.set_graphics_root_signature(pipeline.root_signature());
    list.set_pipeline_state(&pipeline);
    list.set_graphics_root_shader_resource_view(0, &meshlets, 0);
    list.set_graphics_root_unordered_access_view(1, &count, 0);
    list.rs_set_viewports(&[viewport]);
    list.rs_set_scissor_rects(&[viewport.scissor()]);
    list.om_set_render_targets(&[views.cpu(0)], None);
    list.dispatch_mesh(GRID * GRID / GROUP, 1, 1);
    list.transition(&count, States::UNORDERED_ACCESS, States::COPY_SOURCE);
    list.copy_resource(&readback, &count);
    list.close()?;
    let queue = device.create_command_queue(CommandListType::Direct);
    queue.execute_command_lists(&[&list])?;

    let pixels = queue.read_texture(&target, States::RENDER_TARGET)?;
    for row in pixels.chunks(SIDE as usize) {
        println!("{}", String::from_iter(row.iter().map(|&it| if it > 0 { "##" } else { " ." })));
    }
    let survivors: u32 = bytemuck::pod_read_unaligned(&readback.read_to_vec()?);
    println!("{survivors} of {} meshlets reached the mesh shader", centres.len());

    let in_view: Vec<_> =
        centres.iter().filter(|it| it.iter().all(|axis| axis.abs() < 1.0)).collect();
    assert_eq!(survivors as usize, in_view.len());
    let pixel = |clip: f32| ((clip + 1.0) / 2.0 * SIDE as f32) as usize;
    assert!(in_view.iter().all(|[x, y]| pixels[pixel(-y) * SIDE as usize + pixel(*x)] == 255));
    Ok(())
}

fn pipeline(device: &Device) -> Result<PipelineState> {
    // SAFETY: all three are slangc's output, and index no descriptors.
    let (cull, mesh, pixel) = unsafe {
        (
            Shader::new(include_bytes!("spirv/meshlets_cull.spv"))?,
            Shader::new(include_bytes!("spirv/meshlets_mesh.spv"))?,
            Shader::new(include_bytes!("spirv/meshlets_pixel.spv"))?,
        )
    };
    let root = RootSignatureDesc::new([RootParameter::srv(0), RootParameter::uav(0)]);
    let root = device.create_root_signature(&root)?;
    let desc = MeshPipelineDesc::new(&root, &mesh, &pixel, GraphicsState::new(&[Format::R8Unorm]));
    device.create_mesh_pipeline_state(&desc.with_amplification(&cull))
}
