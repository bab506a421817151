//! Ray tracing: two balls on the ground, lit by the sky. Pass a path to save the picture as a PPM.
//!
//! The shaders are in `shaders/examples/path_tracing.hlsl`.

use douze::{ResourceStates as States, *};

const SIZE: u32 = 96;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pixels = run(&Device::new()?)?;
    if let Some(path) = std::env::args_os().nth(1) {
        let header = format!("P6 {SIZE} {SIZE} 255\n");
        std::fs::write(path, [header.as_bytes(), pixels.as_flattened()].concat())?;
    }
    Ok(())
}

pub(crate) fn run(device: &Device) -> Result<Vec<[u8; 3]>> {
    let pipeline = pipeline(device)?;
    // An instance picks its record, and with it a hit group and a colour.
    let colour = |rgb: [f32; 3]| rgb.map(f32::to_bits);
    let table = ShaderTableBuilder::new(device, &pipeline.1)
        .ray_generation("Camera", &[])?
        .miss("Sky", &[])?
        .hit_group("Flat", &[LocalArgument::Constants(&colour([0.6, 0.6, 0.6]))])?
        .hit_group("Round", &[LocalArgument::Constants(&colour([0.9, 0.1, 0.1]))])?
        .hit_group("Round", &[LocalArgument::Constants(&colour([0.1, 0.9, 0.1]))])?
        .build()?;

    let queue = device.create_command_queue(CommandListType::Compute);
    let allocator = device.create_command_allocator(CommandListType::Compute);
    let mut list = device.create_command_list(&allocator)?;

    let corners = upload(device, &[-40.0_f32, 0.0, -20.0, 40.0, 0.0, -20.0, 0.0, 0.0, 60.0])?;
    let ground = [Geometry::Triangles(Triangles::new((&corners).into(), 3), GeometryFlags::OPAQUE)];
    let ground = build(device, &mut list, StructureInputs::bottom_level(&ground))?;
    let bounds = upload(device, &[-1.0_f32, -1.0, -1.0, 1.0, 1.0, 1.0])?;
    let ball = [Geometry::Boxes(Boxes::new((&bounds).into(), 1), GeometryFlags::OPAQUE)];
    let ball = build(device, &mut list, StructureInputs::bottom_level(&ball))?;

    let a_ball = InstanceDesc::new(ball.get_gpu_virtual_address()?);
    let instances = [
        InstanceDesc::new(ground.get_gpu_virtual_address()?),
        InstanceDesc { first_hit_group: 1, ..a_ball.at([-1.1, 1.0, 0.0]) },
        InstanceDesc { first_hit_group: 2, ..a_ball.at([1.1, 1.0, 0.0]) },
    ];
    let instances = upload(device, instances.map(|it| it.to_bytes()).as_flattened())?;
    let scene = build(device, &mut list, StructureInputs::top_level((&instances).into(), 3))?;

    let bytes = 4 * u64::from(SIZE * SIZE);
    let picture = writable(device, bytes, States::COMMON)?;
    list.set_compute_root_signature(&pipeline.0);
    list.set_compute_root_shader_resource_view(0, &scene, 0);
    list.set_compute_root_unordered_access_view(1, &picture, 0);
    list.set_pipeline_state1(&pipeline.1);
    // SAFETY: each instance has a record, there is the one miss shader, and only `Camera` traces.
    unsafe { list.dispatch_rays(&table.dispatch_desc(0, [SIZE, SIZE, 1])) };
    list.close()?;
    queue.execute_command_lists(&[&list])?;

    let pixels = queue.read_buffer(&picture, 0, bytes)?;
    let pixels = Vec::from_iter(pixels.chunks(4).map(|it| [it[0], it[1], it[2]]));
    let brightest = |x: u32, y: u32| (0..3).max_by_key(|&it| pixels[(y * SIZE + x) as usize][it]);
    let places = [(SIZE / 4, SIZE / 2), (3 * SIZE / 4, SIZE / 2), (SIZE / 2, 0)];
    assert_eq!(places.map(|(x, y)| brightest(x, y)), [0, 1, 2].map(Some));
    println!("A red ball and a green ball stand under a blue sky.");
    Ok(pixels)
}

fn pipeline(device: &Device) -> Result<(RootSignature, StateObject)> {
    // SAFETY: this is slangc's output, and it traces only the scene above.
    let library = unsafe { ShaderLibrary::new(include_bytes!("spirv/path_tracing.spv")) }?;
    let global = RootSignatureDesc::new([RootParameter::srv(0), RootParameter::uav(0)]);
    let global = device.create_root_signature(&global)?;
    let material = RootSignatureDesc::new([RootParameter::constants(3, 0).with_space(1)])
        .with_flags(RootSignatureFlags::LOCAL_ROOT_SIGNATURE);
    let material = device.create_root_signature(&material)?;
    let (payload_size, attribute_size, recursion_depth) = (28, 12, 1);
    let desc = StateObjectDesc::new(StateObjectType::RaytracingPipeline)
        .with_library(&library)
        .with_hit_group(HitGroupDesc::triangles("Flat").with_closest_hit("Ground"))
        .with_hit_group(HitGroupDesc::procedural("Round", "Sphere").with_closest_hit("Ball"))
        .with_root_signature(&global)
        .with_local_root_signature(&material, &["Flat", "Round"])
        .with_limits(payload_size, attribute_size, recursion_depth);
    let state_object = device.create_state_object(&desc)?;
    Ok((global, state_object))
}

/// Records the build of a structure in a buffer of its own. The list keeps the scratch memory.
fn build(
    device: &Device,
    list: &mut CommandList,
    inputs: StructureInputs<'_, BufferLocation<'_>>,
) -> Result<Resource> {
    let sizes = device.get_raytracing_acceleration_structure_prebuild_info(&inputs)?;
    let result = writable(device, sizes.result_size, States::RAYTRACING_ACCELERATION_STRUCTURE)?;
    let scratch = writable(device, sizes.scratch_size, States::COMMON)?;
    // SAFETY: there are no indices, and the instances are of structures that outlive the rays.
    unsafe {
        list.build_raytracing_acceleration_structure(
            &BuildDesc::new(&result, inputs, &scratch),
            &[],
        )
    };
    list.resource_barrier(&[ResourceBarrier::Uav(Some(&result))]);
    Ok(result)
}

fn writable(device: &Device, size: u64, state: States) -> Result<Resource> {
    let desc = ResourceDesc::buffer(size).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    device.create_committed_resource(HeapType::Default, HeapFlags::NONE, &desc, state)
}

fn upload<T: bytemuck::Pod>(device: &Device, values: &[T]) -> Result<Resource> {
    let desc = ResourceDesc::buffer(size_of_val(values) as u64);
    let buffer = device.create_committed_resource(
        HeapType::Upload,
        HeapFlags::NONE,
        &desc,
        States::GENERIC_READ,
    )?;
    buffer.write(0, bytemuck::cast_slice(values))?;
    Ok(buffer)
}
