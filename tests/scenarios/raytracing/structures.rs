//! Building, updating and copying acceleration structures, and the ways for shaders to name one.

use douze::{ResourceStates as States, *};
use douze_frame::{StateTracker, TrackedList};
use douze_tests::{Gpu, Result, require, scenarios, set_compute, shader, word_bytes};

use super::pipeline::{Tracer, expected, global_signature, read, results};
use super::require_rays;
use super::scene::*;

scenarios![
    a_query_finds_its_scene_at_the_root_in_a_table_and_in_an_unbounded_range,
    geometry_can_be_indexed_packed_and_transformed,
    updates_follow_the_vertices_and_the_instances,
    compacted_and_cloned_structures_trace_as_their_sources_did,
    a_structure_comes_back_from_its_serialised_bytes,
    either_kind_of_barrier_orders_builds_and_rays_in_one_list,
    a_tracked_list_orders_rays_after_a_build,
];

const OPAQUE: GeometryFlags = GeometryFlags::OPAQUE;

fn a_query_finds_its_scene_at_the_root_in_a_table_and_in_an_unbounded_range(
    gpu: &Gpu,
) -> Result<()> {
    const HIT_BY_QUERY: u32 = 7;
    require_rays(gpu)?;
    require!(gpu.device.capabilities().features.contains(Features::RAY_QUERY), "ray queries");
    let (scene, views) = (Scene::of_triangles(gpu)?, gpu.views(200)?);
    let top_level = scene.build(gpu)?;
    let in_range = |count| RootParameter::table([DescriptorRange::srv(count, 0)]);
    let pipeline = |shader, scene| -> Result<_> {
        let root = global_signature(gpu, scene)?;
        Ok(gpu.device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, shader))?)
    };
    let (plain, bindless) = (shader!("ray_query"), shader!("ray_query_bindless"));
    let (at_root, in_table) =
        (pipeline(plain, RootParameter::srv(0))?, pipeline(plain, in_range(1))?);
    let unbounded = pipeline(bindless, in_range(DescriptorRange::UNBOUNDED))?;
    gpu.device.create_acceleration_structure_view(&top_level, views.cpu(2 * RAYS + 1))?;
    gpu.device.create_acceleration_structure_view(BufferLocation::NULL, views.cpu(1))?;

    let results = results(gpu, 5)?;
    gpu.run(|list| {
        list.set_descriptor_heaps(&[&views]);
        // The unbounded range is indexed by the first result, which takes the last past the heap.
        let steps = [
            (&at_root, 0),
            (&in_table, 2 * RAYS + 1),
            (&unbounded, 1),
            (&in_table, 1),
            (&unbounded, 0),
        ];
        for (grid, (pipeline, table)) in (0..).zip(steps) {
            set_compute(list, pipeline);
            list.set_compute_root_32bit_constants(0, &[0xff, grid * RAYS], 0);
            list.set_compute_root_unordered_access_view(1, &results, 0);
            match grid {
                0 => list.set_compute_root_shader_resource_view(2, &top_level, 0),
                _ => list.set_compute_root_descriptor_table(2, views.gpu(table)),
            }
            list.dispatch(1, 1, 1);
            list.resource_barrier(&[ResourceBarrier::Uav(Some(&results))]);
        }
    })?;
    let [seen, nothing] = [0xff, 0].map(|mask| scene.expected(mask, |_| HIT_BY_QUERY, 0));
    assert_eq!(
        read(gpu, &results)?,
        [&seen, &seen, &seen, &nothing, &nothing].map(Vec::as_slice).concat()
    );
    Ok(())
}

fn geometry_can_be_indexed_packed_and_transformed(gpu: &Gpu) -> Result<()> {
    let tracer = Tracer::plain(gpu)?;
    // The corners of a unit square, as pairs of 16-bit SNORM numbers with a word between them.
    let corners = gpu.upload(&word_bytes(&[0, 9, 0x7fff, 9, 0x7fff_0000, 9, 0x7fff_7fff]))?;
    let indices = gpu.upload(&[9_u16, 0, 1, 2, 1, 3, 2].map(u16::to_le_bytes).concat())?;
    let transform =
        upload_floats(gpu, &[5.0, 0.0, 0.0, 1.0, 0.0, 5.0, 0.0, 2.0, 0.0, 0.0, 1.0, 4.0])?;
    let square = Triangles {
        vertex_format: Format::R16G16Snorm,
        vertex_stride: 8,
        transform: Some((&transform).into()),
        ..Triangles::new((&corners).into(), 4).with_indices(
            (&indices, 2).into(),
            Format::R16Uint,
            6,
        )
    };
    let built = build(gpu, StructureInputs::bottom_level(&[Geometry::Triangles(square, OPAQUE)]))?;
    let [a, b, c, d] = [[1.0, 2.0, 4.0], [6.0, 2.0, 4.0], [1.0, 7.0, 4.0], [6.0, 7.0, 4.0]];
    let scene = Scene::of(&built, 0, &Shape::Triangles(vec![[a, b, c], [b, d, c]], OPAQUE))?;

    let instance = scene.upload(gpu)?;
    let pointer = gpu.upload(&instance.get_gpu_virtual_address()?.to_le_bytes())?;
    let contents =
        StructureContents::Instances { start: (&pointer).into(), count: 1, are_pointers: true };
    let top_level = build(gpu, StructureInputs { contents, flags: BuildFlags::NONE })?;
    assert_eq!(tracer.trace(gpu, &top_level, 0xff)?, expected(&scene, 0xff));

    let empty = build(gpu, StructureInputs::top_level(BufferLocation::NULL, 0))?;
    assert_eq!(tracer.trace(gpu, &empty, 0xff)?, expected(&scene, 0));
    Ok(())
}

fn update(gpu: &Gpu, inputs: Inputs<'_>, source: &Resource, is_in_place: bool) -> Result<Resource> {
    let [other, scratch] = buffers_for(gpu, &inputs.with_flags(BuildFlags::ALLOW_UPDATE))?;
    let result = if is_in_place { source.clone() } else { other };
    let desc =
        BuildDesc { source: Some(source.into()), ..BuildDesc::new(&result, inputs, &scratch) };
    gpu.run(|list| record_build(list, &desc))?;
    Ok(result)
}

fn updates_follow_the_vertices_and_the_instances(gpu: &Gpu) -> Result<()> {
    let (tracer, [first, second, third]) =
        (Tracer::plain(gpu)?, [3, 4, 5].map(|seed| Shape::random(seed, OPAQUE)));
    let original = first.build(gpu, BuildFlags::ALLOW_UPDATE)?;
    let moved = second.with_inputs(gpu, |inputs| update(gpu, inputs, &original, false))?;
    tracer.check(gpu, &Scene::of(&original, 0, &first)?)?;
    tracer.check(gpu, &Scene::of(&moved, 0, &second)?)?;
    third.with_inputs(gpu, |inputs| update(gpu, inputs, &moved, true))?;

    let mut scene = Scene::of(&moved, 0, &third)?;
    let before = scene.upload(gpu)?;
    let top_level = build(
        gpu,
        StructureInputs::top_level((&before).into(), 1).with_flags(BuildFlags::ALLOW_UPDATE),
    )?;
    assert_eq!(tracer.trace(gpu, &top_level, 0xff)?, expected(&scene, 0xff));
    scene.instances[0].0 = scene.instances[0].0.at([2.0, -1.0, 30.0]);
    update(gpu, StructureInputs::top_level((&scene.upload(gpu)?).into(), 1), &top_level, true)?;
    assert_eq!(tracer.trace(gpu, &top_level, 0xff)?, expected(&scene, 0xff));
    Ok(())
}

/// The numbers of one kind of post-build info, for each of `structures`.
fn info(
    gpu: &Gpu,
    info_type: PostbuildInfoType,
    structures: &[BufferLocation<'_>],
) -> Result<Vec<u64>> {
    let numbers = gpu.results(4 * structures.len() as u64)?;
    let desc = PostbuildInfoDesc { destination: (&numbers).into(), info_type };
    // SAFETY: each caller has built its structures with the flags that this needs.
    gpu.run(|list| unsafe {
        list.emit_raytracing_acceleration_structure_postbuild_info(&desc, structures)
    })?;
    Ok(gpu.read_u64s(&numbers)?)
}

fn compacted_and_cloned_structures_trace_as_their_sources_did(gpu: &Gpu) -> Result<()> {
    let (tracer, shapes) = (Tracer::plain(gpu)?, [6, 7].map(|seed| Shape::random(seed, OPAQUE)));
    let (asked_in_build, second) =
        (gpu.results(2)?, shapes[1].build(gpu, BuildFlags::ALLOW_COMPACTION)?);
    let first = shapes[0].with_inputs(gpu, |inputs| {
        let inputs = inputs.with_flags(BuildFlags::ALLOW_COMPACTION);
        let [result, scratch] = buffers_for(gpu, &inputs)?;
        let size = PostbuildInfoDesc {
            destination: (&asked_in_build).into(),
            info_type: PostbuildInfoType::CompactedSize,
        };
        let desc = BuildDesc::new(&result, inputs, &scratch);
        // SAFETY: there are no indices or instances.
        gpu.run(|list| unsafe { list.build_raytracing_acceleration_structure(&desc, &[size]) })?;
        Ok(result)
    })?;
    let sizes = info(gpu, PostbuildInfoType::CompactedSize, &[(&first).into(), (&second).into()])?;
    assert_eq!(gpu.read_u64s(&asked_in_build)?, sizes[..1]);
    assert!(sizes[..2].iter().all(|size| (1..=first.desc().width).contains(size)), "{sizes:?}");

    // As engines do, this packs them into one buffer with no barrier in between.
    let offset = sizes[0].next_multiple_of(ACCELERATION_STRUCTURE_ALIGNMENT);
    let (packed, clone) =
        (structure_buffer(gpu, offset + sizes[1])?, structure_buffer(gpu, sizes[0])?);
    // SAFETY: the sources allow compaction, and each destination has the size that was asked for.
    gpu.run(|list| unsafe {
        list.copy_raytracing_acceleration_structure(&packed, &first, StructureCopyMode::Compact);
        list.copy_raytracing_acceleration_structure(
            (&packed, offset),
            &second,
            StructureCopyMode::Compact,
        );
        list.resource_barrier(&[ResourceBarrier::Uav(Some(&packed))]);
        list.copy_raytracing_acceleration_structure(&clone, &packed, StructureCopyMode::Clone);
    })?;
    drop((first, second));
    let mut scene = Scene::of(&packed, 0, &shapes[0])?;
    scene.add(&packed, offset, shapes[1].clone(), [2.0, 2.0, 10.0])?;
    scene.add(&clone, 0, shapes[0].clone(), [-2.0, 3.0, 20.0])?;
    tracer.check(gpu, &scene)
}

fn a_structure_comes_back_from_its_serialised_bytes(gpu: &Gpu) -> Result<()> {
    let (tracer, shape) = (Tracer::plain(gpu)?, Shape::random(8, OPAQUE));
    let features = gpu.device.capabilities().features;
    require!(features.contains(Features::STRUCTURE_SIZE_QUERIES), "queries of a structure's size");
    let original = shape.build(gpu, BuildFlags::NONE)?;
    let sizes = info(gpu, PostbuildInfoType::Serialization, &[(&original).into()])?;
    let current = info(gpu, PostbuildInfoType::CurrentSize, &[(&original).into()])?[0];
    assert!(
        sizes[1] == 0 && (1..=original.desc().width).contains(&current),
        "{sizes:?}, {current}"
    );

    let saved = writable(gpu, sizes[0], States::COMMON)?;
    // SAFETY: the destination has the size that was asked for.
    gpu.run(|list| unsafe {
        list.copy_raytracing_acceleration_structure(&saved, &original, StructureCopyMode::Serialize)
    })?;
    let bytes = gpu.read_buffer(&saved)?;
    assert!(gpu.device.check_driver_matching_identifier(bytes[..32].try_into()?)?);
    assert!(!gpu.device.check_driver_matching_identifier(&[0xab; 32])?);

    let (loaded, restored) = (gpu.upload(&bytes)?, structure_buffer(gpu, original.desc().width)?);
    drop(original);
    // SAFETY: this driver wrote the bytes, from a structure that was no larger.
    gpu.run(|list| unsafe {
        list.copy_raytracing_acceleration_structure(
            &restored,
            &loaded,
            StructureCopyMode::Deserialize,
        )
    })?;
    tracer.check(gpu, &Scene::of(&restored, 0, &shape)?)
}

fn either_kind_of_barrier_orders_builds_and_rays_in_one_list(gpu: &Gpu) -> Result<()> {
    use {BarrierAccess as Access, BarrierSync as Sync};
    let (tracer, shape) = (Tracer::plain(gpu)?, Shape::random(9, OPAQUE));
    let built = EnhancedState::new(
        Sync::BUILD_RAYTRACING_ACCELERATION_STRUCTURE,
        Access::RAYTRACING_ACCELERATION_STRUCTURE_WRITE,
    );
    let barrier = |list: &mut CommandList, structure: &Resource, sync, is_enhanced| {
        let read = EnhancedState::new(sync, Access::RAYTRACING_ACCELERATION_STRUCTURE_READ);
        match is_enhanced {
            true => list.barrier(&[Barrier::buffer(structure, built, read)]),
            false => list.resource_barrier(&[ResourceBarrier::Uav(Some(structure))]),
        }
    };
    for is_enhanced in [false, true] {
        shape.with_inputs(gpu, |triangles| {
            let [bottom, scratch] = buffers_for(gpu, &triangles)?;
            let scene = Scene::of(&bottom, 0, &shape)?;
            let buffer = scene.upload(gpu)?;
            let instances = StructureInputs::top_level((&buffer).into(), 1);
            let [top, more_scratch] = buffers_for(gpu, &instances)?;
            let found = tracer.trace_with(gpu, 0xff, |list| {
                record_build(list, &BuildDesc::new(&bottom, triangles, &scratch));
                barrier(list, &bottom, built.sync | Sync::RAYTRACING, is_enhanced);
                record_build(list, &BuildDesc::new(&top, instances, &more_scratch));
                barrier(list, &top, Sync::RAYTRACING, is_enhanced);
                list.set_compute_root_shader_resource_view(2, &top, 0);
            })?;
            assert_eq!(found, expected(&scene, 0xff));
            Ok(())
        })?;
    }
    assert_eq!(gpu.take_advice(), []);
    Ok(())
}

fn a_tracked_list_orders_rays_after_a_build(gpu: &Gpu) -> Result<()> {
    let (tracer, results) = (Tracer::plain(gpu)?, results(gpu, 1)?);
    let shape = Shape::random(3, OPAQUE);
    let scene = Scene::of(&shape.build(gpu, BuildFlags::NONE)?, 0, &shape)?;
    let buffer = scene.upload(gpu)?;
    let instances = StructureInputs::top_level((&buffer).into(), 1);
    let [top, scratch] = buffers_for(gpu, &instances)?;
    let allocator = gpu.device.create_command_allocator(CommandListType::Direct);
    let mut list = TrackedList::new(gpu.device.create_command_list(&allocator)?);
    list.require(&top, ALL_SUBRESOURCES, States::RAYTRACING_ACCELERATION_STRUCTURE);
    record_build(list.commands(), &BuildDesc::new(&top, instances, &scratch));
    // The first read waits for the build, and the second for nothing.
    for _ in 0..2 {
        list.require_uav_read(&top, ALL_SUBRESOURCES);
        list.commands();
        assert_eq!(list.barrier_count(), 1);
    }
    tracer.set(list.commands(), &results, 0xff);
    list.commands().set_compute_root_shader_resource_view(2, &top, 0);
    tracer.dispatch(list.commands());
    list.close()?;
    StateTracker::new(&gpu.device).execute(&gpu.queue, &[&list])?;
    assert_eq!(read(gpu, &results)?, expected(&scene, 0xff));
    Ok(())
}
