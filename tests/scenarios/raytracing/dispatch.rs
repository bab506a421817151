//! Each kind of ray-tracing shader, local root arguments, and the ways to dispatch rays.

use douze::LocalArgument::{Buffer, Constants, Table};
use douze::StateObjectType::RaytracingPipeline;
use douze::*;
use douze_tests::{Gpu, Profile, Result, require, scenarios, set_compute, shader, word_bytes};

use super::pipeline::*;
use super::scene::{GRID, RAYS, Scene, Shape};

scenarios![
    rays_meet_triangles_holes_and_procedural_squares,
    a_hit_shader_traces_on_from_behind_its_hit,
    callable_shaders_have_records_of_their_own,
    rays_need_no_global_root_signature,
    a_record_holds_every_kind_of_local_argument,
    indirect_rays_obey_their_count_their_root_arguments_and_the_predicate,
    predicated_rays_need_no_global_root_signature,
    indirect_rays_that_are_dropped_leave_their_root_descriptors_null,
    rays_and_dispatches_take_turns_with_the_same_root_arguments,
];

fn rays_meet_triangles_holes_and_procedural_squares(gpu: &Gpu) -> Result<()> {
    let mut parts = Parts::new(gpu)?;
    parts.global = global_signature(gpu, RootParameter::table([DescriptorRange::srv(1, 0)]))?;
    let desc =
        parts.desc(RaytracingPipeline, &["Start", "Sky", "Paint", "Holes", "Board", "PaintSquare"]);
    let pipeline = gpu.device.create_state_object(
        &hit_groups().into_iter().fold(desc, StateObjectDesc::with_hit_group),
    )?;
    let tracer = Tracer::new(gpu, &parts.global, pipeline, &["Solid", "Holed", "Chess"])?;
    let (scene, views) = (Scene::of_everything(gpu)?, gpu.views(2)?);
    let top_level = scene.build(gpu)?;
    gpu.device.create_acceleration_structure_view(&top_level, views.cpu(0))?;
    gpu.device.create_acceleration_structure_view(BufferLocation::NULL, views.cpu(1))?;
    let trace = |mask, view| {
        tracer.trace_with(gpu, mask, |list| {
            list.set_descriptor_heaps(&[&views]);
            list.set_compute_root_descriptor_table(2, views.gpu(view));
        })
    };
    let all = expected(&scene, 0xff);
    assert!((0..3).all(|group| all.iter().any(|it| it[0] == FIRST_TAG + group)), "{all:?}");
    for mask in [0xff, 0b001, 0b010, 0b100] {
        assert_eq!(trace(mask, 0)?, expected(&scene, mask), "mask {mask}");
    }
    assert_eq!(trace(0xff, 1)?, expected(&scene, 0), "a null view");
    Ok(())
}

fn a_hit_shader_traces_on_from_behind_its_hit(gpu: &Gpu) -> Result<()> {
    const DEPTH: u32 = 7;
    let parts = Parts::new(gpu)?;
    require!(gpu.device.capabilities().later_limits.max_ray_recursion_depth >= DEPTH, "recursion");
    let desc =
        (parts.desc(RaytracingPipeline, &["Start", "Sky", "Glass"]).with_limits(16, 8, DEPTH))
            .with_hit_group(HitGroupDesc::triangles("Pane").with_closest_hit("Glass"));
    let tracer =
        Tracer::new(gpu, &parts.global, gpu.device.create_state_object(&desc)?, &["Pane"])?;
    let shape = Shape::random(10, GeometryFlags::OPAQUE);
    let scene = Scene::of(&shape.build(gpu, BuildFlags::NONE)?, 0, &shape)?;
    let sums = Vec::from_iter(
        scene.all_hits(0xff).map(|hits| [SKY + FIRST_TAG * hits.len() as u32, 0, 0, 0]),
    );
    assert!(sums.iter().any(|sum| sum[0] > 3 * FIRST_TAG));
    assert_eq!(tracer.trace(gpu, &scene.build(gpu)?, 0xff)?, sums);
    Ok(())
}

/// `Call` with the tags 1 and 2, which adds 30 to x in even rows and multiplies it by 3 in odd ones.
fn caller(gpu: &Gpu) -> Result<Tracer> {
    let parts = Parts::new(gpu)?;
    let pipeline = gpu
        .device
        .create_state_object(&parts.desc(RaytracingPipeline, &["Call", "Add", "Multiply"]))?;
    let table = ShaderTableBuilder::new(&gpu.device, &pipeline)
        .ray_generation("Call", &[Constants(&[1])])?
        .ray_generation("Call", &[Constants(&[2])])?
        .callable("Add", &[Constants(&[30])])?
        .callable("Multiply", &[Constants(&[3])])?
        .build()?;
    Ok(Tracer { global: parts.global, pipeline, table })
}

/// One grid of results, of which [`caller`] has filled so many rows.
fn called(tag: u32, rows: u32) -> Vec<[u32; 4]> {
    let at = |ray| match (ray % GRID, ray / GRID) {
        (_, y) if y >= rows => [0; 4],
        (x, y) => [if y % 2 == 0 { x + 30 } else { x * 3 }, tag, GRID, rows],
    };
    (0..RAYS).map(at).collect()
}

fn callable_shaders_have_records_of_their_own(gpu: &Gpu) -> Result<()> {
    let (tracer, results) = (caller(gpu)?, results(gpu, 2)?);
    let mut bundle = Bundle::new();
    bundle.set_pipeline_state1(&tracer.pipeline);
    bundle.set_compute_root_32bit_constant(0, RAYS, 1);
    // SAFETY: the shader calls records 0 and 1.
    unsafe { bundle.dispatch_rays(&tracer.table.dispatch_desc(1, [GRID, 3, 1])) };
    let queue = gpu.device.create_command_queue(CommandListType::Compute);
    gpu.submit_on(&queue, |list| {
        tracer.set(list, &results, 0);
        tracer.dispatch(list);
    })?;
    queue.wait_idle()?;
    gpu.run(|list| {
        tracer.set(list, &results, 0);
        list.execute_bundle(&bundle);
    })?;
    assert_eq!(read(gpu, &results)?, [called(1, GRID), called(2, 3)].concat());
    Ok(())
}

fn rays_need_no_global_root_signature(gpu: &Gpu) -> Result<()> {
    let (Parts { library, .. }, [solid, ..]) = (Parts::new(gpu)?, hit_groups());
    let (constants, tag) = (RootParameter::constants(2, 0), RootParameter::constants(1, 0));
    let parameters = [tag.with_space(1), constants, RootParameter::uav(0), RootParameter::srv(0)];
    let local = local_signature(gpu, RootSignatureDesc::new(parameters))?;
    let desc = StateObjectDesc::new(RaytracingPipeline)
        .with(Subobject::Library(&library, ["Start", "Sky", "Paint"].map(Into::into).into()))
        .with(Subobject::LocalRootSignature(&local))
        .with_hit_group(solid)
        .with_limits(16, 8, 1);
    let pipeline = gpu.device.create_state_object(&desc)?;
    let (scene, results) = (Scene::of_triangles(gpu)?, results(gpu, 1)?);
    let top_level = scene.build(gpu)?;
    let [to, within] = [&results, &top_level].map(|it| Buffer(it.into()));
    let table = ShaderTableBuilder::new(&gpu.device, &pipeline)
        .ray_generation("Start", &[Constants(&[]), Constants(&[1]), to, within])?
        .miss("Sky", &[Constants(&[SKY]), Constants(&[]), to, within])?
        .hit_group("Solid", &[Constants(&[FIRST_TAG]), Constants(&[]), to, within])?
        .build()?;
    gpu.run(|list| {
        list.set_pipeline_state1(&pipeline);
        // SAFETY: the mask admits only the first instance, which has its record.
        unsafe { list.dispatch_rays(&table.dispatch_desc(0, WHOLE_GRID)) };
    })?;
    assert_eq!(read(gpu, &results)?, expected(&scene, 1));
    Ok(())
}

fn a_record_holds_every_kind_of_local_argument(gpu: &Gpu) -> Result<()> {
    let parts = Parts::new(gpu)?;
    let sampler = |address| SamplerDesc::new(Filter::MinMagMipPoint, address);
    // One constant leaves the address after it to be aligned.
    let parameters = [
        RootParameter::constants(1, 0),
        RootParameter::cbv(1),
        RootParameter::srv(0),
        RootParameter::table([DescriptorRange::srv(1, 1).with_offset(1)]),
        RootParameter::table([DescriptorRange::sampler(1, 1)]),
    ];
    let fixed = StaticSamplerDesc {
        space: 1,
        ..StaticSamplerDesc::new(0, sampler(TextureAddressMode::Wrap))
    };
    let everything =
        RootSignatureDesc::new(parameters.map(|it| it.with_space(1))).with_static_sampler(fixed);
    let everything = local_signature(gpu, everything)?;
    let desc = (parts.desc(RaytracingPipeline, &["Start", "Sky", "Gather"]))
        .with_hit_group(HitGroupDesc::triangles("Rich").with_closest_hit("Gather"))
        .with_local_root_signature(&everything, &["Rich"]);
    let pipeline = gpu.device.create_state_object(&desc)?;

    let (views, samplers) = (gpu.views(10)?, gpu.descriptors(DescriptorHeapType::Sampler, 2)?);
    let pictures =
        [[11, 12], [21, 22]].map(|texels| gpu.texture_of(Format::R8G8B8A8Unorm, 2, &texels));
    let pictures = pictures.into_iter().collect::<douze::Result<Vec<_>>>()?;
    for (index, address) in [(0, TextureAddressMode::Clamp), (1, TextureAddressMode::Wrap)] {
        gpu.device.create_shader_resource_view(
            &pictures[index as usize],
            None,
            views.cpu(5 + index),
        )?;
        gpu.device.create_sampler(&sampler(address), samplers.cpu(index))?;
    }
    let words = gpu.upload(&word_bytes(&Vec::from_iter(1000..1100)))?;
    let (at, null) = (|offset| Buffer((&words, offset).into()), Buffer(BufferLocation::NULL));
    let table = ShaderTableBuilder::new(&gpu.device, &pipeline)
        .ray_generation("Start", &[Constants(&[])])?
        .miss("Sky", &[Constants(&[SKY])])?
        .hit_group(
            "Rich",
            &[Constants(&[1]), at(256), at(8), Table(views.gpu(4)), Table(samplers.gpu(0))],
        )?
        .hit_group(
            "Rich",
            &[Constants(&[2]), null, null, Table(views.gpu(5)), Table(samplers.gpu(1))],
        )?
        .null_hit_group()
        .build()?;
    let filed = [[1 + 1064, 1003, 11, 12], [2, 0, 21, 21], [0; 4]];

    let (shape, mut scene) = (Shape::random(11, GeometryFlags::OPAQUE), Scene::default());
    let structure = shape.build(gpu, BuildFlags::NONE)?;
    for position in [[4.0, 0.0, 0.0], [0.0, 3.0, 10.0], [-1.0, -1.0, 20.0]] {
        scene.add(&structure, 0, shape.clone(), position)?;
    }
    let (tracer, top_level) =
        (Tracer { global: parts.global.clone(), pipeline, table }, scene.build(gpu)?);
    let found = tracer.trace_with(gpu, 0xff, |list| {
        list.set_descriptor_heaps(&[&views, &samplers]);
        list.set_compute_root_shader_resource_view(2, &top_level, 0);
    })?;
    let wanted = scene
        .all_hits(0xff)
        .map(|hits| hits.first().map_or([SKY, 0, 0, 0], |hit| filed[hit[0] as usize]));
    assert_eq!(found, Vec::from_iter(wanted));
    assert!(filed.iter().all(|it| found.contains(it)), "{found:?}");
    Ok(())
}

fn require_indirect_rays(gpu: &Gpu) -> Result<()> {
    let needed = Features::INDIRECT_RAYS | Features::CONDITIONAL_RENDERING;
    require!(gpu.device.capabilities().features.contains(needed), "indirect rays and predication");
    // lavapipe knows one buffer for each start address, and aborts if an argument is in no such
    // buffer. In this profile a small buffer has a Vulkan buffer of its own, which hides its block's.
    let is_software = gpu.device.adapter().info().kind == ash::vk::PhysicalDeviceType::CPU;
    require!(!is_software || gpu.profile != Profile::Narrowed, "addresses in overlapping buffers");
    Ok(())
}

fn indirect_rays_obey_their_count_their_root_arguments_and_the_predicate(gpu: &Gpu) -> Result<()> {
    let tracer = caller(gpu)?;
    require_indirect_rays(gpu)?;
    let command = |record, rows| tracer.table.dispatch_desc(record, [GRID, rows, 1]).to_bytes();
    let plain = gpu
        .device
        .create_command_signature(&CommandSignatureDesc::new(IndirectArgumentType::DispatchRays))?;
    let sets_first = [IndirectArgumentDesc::constants(0, 0, 2)];
    let sets_first =
        CommandSignatureDesc::with_bindings(sets_first, IndirectArgumentType::DispatchRays);
    let sets_first = gpu.device.create_command_signature(&sets_first)?;
    let (one, mut three) = (gpu.upload(&command(1, 2)?)?, Vec::new());
    for grid in 1..=3 {
        three.extend([&word_bytes(&[0, grid * RAYS])[..], &command(0, grid + 2)?].concat());
    }
    let (three, numbers, results) =
        (gpu.upload(&three)?, gpu.upload(&word_bytes(&[2, 0]))?, results(gpu, 6)?);
    gpu.run(|list| {
        let order =
            |list: &mut CommandList| list.resource_barrier(&[ResourceBarrier::Uav(Some(&results))]);
        tracer.set(list, &results, 0);
        // SAFETY: each command comes from the table.
        unsafe { list.execute_indirect(&plain, 1, &one, 0, None) };
        order(list);
        // SAFETY: likewise.
        unsafe { list.execute_indirect(&sets_first, 3, &three, 0, Some((&numbers, 0))) };
        for (grid, skip_if) in [(4, PredicationOp::NotEqualZero), (5, PredicationOp::EqualZero)] {
            order(list);
            list.set_predication(Some(&numbers), 0, skip_if);
            list.set_compute_root_32bit_constant(0, grid * RAYS, 1);
            tracer.dispatch(list);
        }
    })?;
    let grids = [(2, 2), (1, 3), (1, 4), (1, 0), (1, 0), (1, GRID)];
    assert_eq!(read(gpu, &results)?, grids.map(|(tag, rows)| called(tag, rows)).concat());
    Ok(())
}

fn predicated_rays_need_no_global_root_signature(gpu: &Gpu) -> Result<()> {
    let parts = Parts::new(gpu)?;
    require_indirect_rays(gpu)?;
    let tag = RootParameter::constants(1, 0).with_space(1);
    let parameters = [RootParameter::constants(2, 0), RootParameter::uav(0), tag];
    let local = local_signature(gpu, RootSignatureDesc::new(parameters))?;
    let exports = ["Call", "Add", "Multiply"].map(Into::into).into();
    let desc = StateObjectDesc::new(RaytracingPipeline)
        .with(Subobject::Library(&parts.library, exports))
        .with(Subobject::LocalRootSignature(&local))
        .with_limits(16, 8, 1);
    let (pipeline, results) = (gpu.device.create_state_object(&desc)?, results(gpu, 1)?);
    let arguments = |tag| [Constants(&[0, 0]), Buffer((&results).into()), Constants(tag)];
    let table = ShaderTableBuilder::new(&gpu.device, &pipeline)
        .ray_generation("Call", &arguments(&[1]))?
        .callable("Add", &arguments(&[30]))?
        .callable("Multiply", &arguments(&[3]))?
        .build()?;
    let one = gpu.upload(&word_bytes(&[1, 0]))?;
    gpu.run(|list| {
        list.set_pipeline_state1(&pipeline);
        list.set_predication(Some(&one), 0, PredicationOp::EqualZero);
        // SAFETY: the shader calls records 0 and 1.
        unsafe { list.dispatch_rays(&table.dispatch_desc(0, WHOLE_GRID)) };
    })?;
    assert_eq!(read(gpu, &results)?, called(1, GRID));
    Ok(())
}

/// While the commands run, such a descriptor has the largest size. At address 0, that would fault.
fn indirect_rays_that_are_dropped_leave_their_root_descriptors_null(gpu: &Gpu) -> Result<()> {
    let (tracer, results) = (caller(gpu)?, gpu.results(1)?);
    require_indirect_rays(gpu)?;
    let count_groups = gpu.compute(shader!("count_groups"), [RootParameter::uav(0)])?;
    let sets_results = [IndirectArgumentDesc::uav(0)];
    let desc =
        CommandSignatureDesc::with_bindings(sets_results, IndirectArgumentType::DispatchRays);
    let (signature, arguments) = (gpu.device.create_command_signature(&desc)?, gpu.buffer(256)?);
    let list = gpu.record_tolerantly(CommandListType::Direct, |list| {
        set_compute(list, &count_groups);
        list.set_compute_root_unordered_access_view(0, &results, 0);
        list.set_pipeline_state1(&tracer.pipeline);
        // SAFETY: no command runs, since the root signature is not that of the rays.
        unsafe { list.execute_indirect(&signature, 1, &arguments, 0, None) };
        set_compute(list, &count_groups);
        list.dispatch(1, 1, 1);
        list.set_compute_root_unordered_access_view(0, &results, 0);
        list.dispatch(2, 1, 1);
    })?;
    assert_eq!(list.tolerated().and_then(Error::rule), Some("BIND-8"));
    gpu.queue.execute_command_lists(&[&list])?;
    assert_eq!(gpu.read_words(&results)?, [2]);
    Ok(())
}

fn rays_and_dispatches_take_turns_with_the_same_root_arguments(gpu: &Gpu) -> Result<()> {
    let (tracer, results) = (caller(gpu)?, results(gpu, 4)?);
    let shader = shader!("ray_stand_in");
    let desc = ComputePipelineDesc::new(&tracer.global, shader);
    let compute = gpu.device.create_compute_pipeline_state(&desc)?;
    gpu.run(|list| {
        tracer.set(list, &results, 9);
        for grid in 0..4 {
            list.set_compute_root_32bit_constant(0, grid * RAYS, 1);
            if grid % 2 == 0 {
                list.set_pipeline_state1(&tracer.pipeline);
                tracer.dispatch(list);
            } else {
                set_compute(list, &compute);
                list.dispatch(1, 1, 1);
            }
            list.resource_barrier(&[ResourceBarrier::Uav(Some(&results))]);
        }
    })?;
    let turn = [called(1, GRID), vec![[9; 4]; RAYS as usize]].concat();
    assert_eq!(read(gpu, &results)?, turn.repeat(2));
    Ok(())
}
