//! What is refused, and what the debug layer reports.

use douze::StateObjectType::{Collection, RaytracingPipeline};
use douze::{RaytracingError as Ray, ResourceStates as States, StateObjectError as Object, *};
use douze_tests::{Gpu, Profile, Result, assert_error, require, scenarios};

use super::pipeline::*;
use super::require_rays;
use super::scene::*;

scenarios![
    a_device_without_ray_tracing_says_so,
    a_bad_build_is_refused_by_name,
    a_malformed_state_object_is_refused_by_name,
    bad_records_and_dispatches_are_refused_by_name,
    the_debug_layer_knows_the_states_and_barriers_of_builds,
];

fn a_device_without_ray_tracing_says_so(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(|device| device.features -= Features::ACCELERATION_STRUCTURE)?;
    assert_eq!(gpu.device.profile().raytracing_tier, RaytracingTier::NotSupported);
    let (buffer, views, inputs) =
        (gpu.buffer(256)?, gpu.views(1)?, StructureInputs::top_level(BufferLocation::NULL, 0));
    for result in [
        gpu.device.get_raytracing_acceleration_structure_prebuild_info(&inputs).map(drop),
        gpu.device.create_state_object(&StateObjectDesc::new(Collection)).map(drop),
        gpu.device.create_acceleration_structure_view(&buffer, views.cpu(0)),
        gpu.run(|list| record_build(list, &BuildDesc::new(&buffer, inputs, &buffer))),
    ] {
        assert_error!(result, Error::Usage(UsageError::Unsupported { feature: "ray tracing" }));
    }
    let signature = gpu
        .device
        .create_command_signature(&CommandSignatureDesc::new(IndirectArgumentType::DispatchRays));
    assert_error!(signature, Error::Indirect(IndirectError::UnsupportedCommand { .. }));
    Ok(())
}

fn a_bad_build_is_refused_by_name(gpu: &Gpu) -> Result<()> {
    require_rays(gpu)?;
    let vertices = upload_floats(gpu, &[0.0; 90])?;
    let (good, flags) = (Triangles::new((&vertices).into(), 30), GeometryFlags::NONE);
    let geometry = [Geometry::Triangles(good, flags)];
    let inputs = StructureInputs::bottom_level(&geometry);
    let ([result, scratch], tiny) = (buffers_for(gpu, &inputs)?, structure_buffer(gpu, 16)?);
    let roomy = structure_buffer(gpu, 1 << 20)?;
    let refusal = |desc: BuildDesc<'_>| match gpu
        .run(|list| record_build(list, &desc))
        .as_ref()
        .map_err(Error::cause)
    {
        Err(Error::Raytracing(error)) => error.clone(),
        other => panic!("{other:?}"),
    };
    let into =
        |result, scratch| refusal(BuildDesc { destination: result, inputs, source: None, scratch });
    assert!(matches!(
        into((&tiny).into(), (&scratch).into()),
        Ray::TooShort { what: "result", available: 16, .. }
    ));
    assert!(matches!(
        into((&result).into(), (&tiny).into()),
        Ray::TooShort { what: "scratch memory", .. }
    ));
    assert!(matches!(
        into((&roomy, 128).into(), (&scratch).into()),
        Ray::Misaligned { what: "result", alignment: 256, .. }
    ));
    assert!(matches!(
        into((&result).into(), BufferLocation::NULL),
        Ray::Null { what: "scratch memory" }
    ));
    assert!(matches!(into((&roomy).into(), (&roomy, 256).into()), Ray::Overlap { .. }));

    let from = |geometries: &[_]| {
        refusal(BuildDesc::new(&roomy, StructureInputs::bottom_level(geometries), &scratch))
    };
    let with = |triangles| from(&[Geometry::Triangles(triangles, flags)]);
    assert!(matches!(
        with(Triangles { vertex_count: 33, ..good }),
        Ray::TooShort { what: "vertices", needed: 396, .. }
    ));
    assert!(matches!(
        with(Triangles { vertex_stride: 6, ..good }),
        Ray::Stride { what: "vertices", .. }
    ));
    assert!(matches!(
        with(Triangles { vertex_format: Format::R32Uint, ..good }),
        Ray::VertexFormat { .. }
    ));
    assert!(matches!(
        with(good.with_indices(good.vertices, Format::R8Uint, 3)),
        Ray::IndexFormat { .. }
    ));
    assert!(matches!(
        with(Triangles { transform: Some((&vertices, 8).into()), ..good }),
        Ray::Misaligned { what: "transform", .. }
    ));
    assert_eq!(
        from(&[geometry[0], Geometry::Boxes(Boxes::new(good.vertices, 1), flags)]),
        Ray::MixedGeometry { index: 1 }
    );
    let on_copy_list = gpu.record(CommandListType::Copy, |list| {
        record_build(list, &BuildDesc::new(&result, inputs, &scratch))
    });
    assert_error!(on_copy_list, Error::Usage(UsageError::WrongListType { .. }));
    Ok(())
}

fn a_malformed_state_object_is_refused_by_name(gpu: &Gpu) -> Result<()> {
    let parts = Parts::new(gpu)?;
    let refusal = |desc: StateObjectDesc<'_>| match gpu.device.create_state_object(&desc) {
        Err(Error::StateObject(error)) => error,
        other => panic!("{other:?}"),
    };
    let with = |subobject| refusal(parts.plain_desc().with(subobject));
    let group = |group| with(Subobject::HitGroup(group));
    let is_unknown =
        |error| matches!(error, Object::UnknownExport { name, .. } if name == "Absent");
    assert!(is_unknown(with(Subobject::Library(&parts.library, vec!["Absent".into()]))));
    assert!(is_unknown(with(Subobject::Association(1, vec!["Absent".into()]))));
    assert!(is_unknown(with(Subobject::LibraryAssociation("Absent".into(), Vec::new()))));
    assert!(is_unknown(group(HitGroupDesc::triangles("New").with_any_hit("Absent"))));
    assert_eq!(
        group(HitGroupDesc::triangles("Sky")),
        Object::DuplicateExport { name: "Sky".into() }
    );
    assert!(matches!(
        group(HitGroupDesc::triangles("New").with_any_hit("Paint")),
        Object::ImportStage { .. }
    ));
    let boxes = HitGroupDesc {
        group_type: HitGroupType::ProceduralPrimitive,
        ..HitGroupDesc::triangles("New")
    };
    assert!(matches!(group(boxes), Object::Intersection { .. }));
    assert_eq!(with(Subobject::Association(0, Vec::new())), Object::NotAssociable { index: 0 });
    assert_eq!(
        with(Subobject::LocalRootSignature(&parts.global)),
        Object::RootSignatureKind { kind: "local" }
    );
    assert!(matches!(
        refusal(parts.plain_desc().with_limits(16, 36, 1)),
        Object::OverLimit { value: 36, .. }
    ));
    assert!(matches!(
        refusal(parts.plain_desc().with_limits(16, 8, 32)),
        Object::OverLimit { value: 32, .. }
    ));
    let unconfigured = StateObjectDesc::new(Collection).with_library(&parts.library);
    assert_eq!(refusal(unconfigured.clone()), Object::MissingConfig { kind: "shader" });

    let empty = local_signature(gpu, RootSignatureDesc::default())?;
    let both = parts.plain_desc().with_local_root_signature(&empty, &["Sky"]);
    assert_error!(
        gpu.device.create_state_object(&both),
        Error::Pipeline(PipelineError::NotInRootSignature { .. })
    );
    let both = both.with_local_root_signature(&parts.tagged, &["Sky"]);
    assert!(matches!(refusal(both), Object::ConflictingAssociations { .. }));
    let huge = RootSignatureDesc::new([RootParameter::constants(1017, 0)]);
    assert!(local_signature(gpu, huge).is_err_and(|error| error.to_string().contains("4068")));
    if gpu.profile == Profile::Dxil {
        let small = StateObjectDesc::new(Collection)
            .with(Subobject::Library(&parts.library, vec!["Sky".into()]));
        assert!(matches!(
            refusal(small.with_limits(12, 8, 1)),
            Object::ShaderOverConfig { size: 16, .. }
        ));
    }
    Ok(())
}

fn bad_records_and_dispatches_are_refused_by_name(gpu: &Gpu) -> Result<()> {
    let (tracer, results) = (Tracer::plain(gpu)?, results(gpu, 1)?);
    let mut table = ShaderTableBuilder::new(&gpu.device, &tracer.pipeline);
    assert_error!(table.miss("Paint", &[]), Error::StateObject(Object::UnknownExport { .. }));
    assert_error!(table.miss("Solid", &[]), Error::StateObject(Object::WrongTable { .. }));
    assert_error!(
        table.miss("Sky", &[]),
        Error::StateObject(Object::ArgumentCount { needed: 1, .. })
    );
    for wrong in [LocalArgument::Constants(&[1, 2]), LocalArgument::Buffer(BufferLocation::NULL)] {
        assert_error!(
            table.miss("Sky", &[wrong]),
            Error::StateObject(Object::Argument { parameter: 0, .. })
        );
    }
    let collection = gpu.device.create_state_object(&StateObjectDesc::new(Collection))?;
    assert_error!(
        gpu.run(|list| list.set_pipeline_state1(&collection)),
        Error::StateObject(Object::NotAPipeline)
    );
    let nested = StateObjectDesc::new(RaytracingPipeline)
        .with(Subobject::Collection(&tracer.pipeline, Vec::new()));
    assert_error!(
        gpu.device.create_state_object(&nested),
        Error::StateObject(Object::NotACollection)
    );
    if gpu.device.capabilities().features.contains(Features::RAY_LIBRARIES) {
        let grown = gpu
            .device
            .add_to_state_object(&StateObjectDesc::new(RaytracingPipeline), &tracer.pipeline);
        assert_error!(grown, Error::StateObject(Object::AdditionsNotAllowed));
    }
    assert_error!(gpu.run(|list| tracer.dispatch(list)), Error::Raytracing(Ray::NoStateObject));

    let good = tracer.table.dispatch_desc(0, WHOLE_GRID);
    let dispatch = |desc: DispatchRaysDesc<'_>| {
        gpu.run(|list| {
            tracer.set(list, &results, 0);
            // SAFETY: each of these is refused.
            unsafe { list.dispatch_rays(&desc) };
        })
    };
    let miss = |miss| dispatch(DispatchRaysDesc { miss, ..good });
    let shifted = BufferLocation { offset: good.miss.start.offset + 32, ..good.miss.start };
    assert_error!(
        miss(ShaderRecords { start: shifted, ..good.miss }),
        Error::Raytracing(Ray::Misaligned { alignment: 64, .. })
    );
    assert_error!(
        miss(ShaderRecords { stride: 40, ..good.miss }),
        Error::Raytracing(Ray::Stride { stride: 40, .. })
    );
    assert_error!(
        miss(ShaderRecords { size: 1 << 20, ..good.miss }),
        Error::Raytracing(Ray::TooShort { .. })
    );
    assert_error!(
        dispatch(tracer.table.dispatch_desc(1, WHOLE_GRID)),
        Error::Raytracing(Ray::Null { .. })
    );
    assert_error!(
        dispatch(DispatchRaysDesc { size: [u32::MAX; 3], ..good }),
        Error::Raytracing(Ray::TooMany { .. })
    );
    Ok(())
}

fn the_debug_layer_knows_the_states_and_barriers_of_builds(gpu: &Gpu) -> Result<()> {
    require_rays(gpu)?;
    require!(gpu.profile != Profile::Shipped, "the debug layer");
    let finding = |result: douze::Result<()>| match result {
        Err(Error::Debug(report)) => report.finding,
        other => panic!("{other:?}"),
    };
    Shape::random(12, GeometryFlags::OPAQUE).with_inputs(gpu, |inputs| {
        let [result, scratch] = buffers_for(gpu, &inputs)?;
        let [clone, plain] = [result.state_rules().initial_state(), States::COMMON]
            .map(|it| writable(gpu, result.desc().width, it));
        let (clone, plain) = (clone?, plain?);
        let wrong_result =
            gpu.run(|list| record_build(list, &BuildDesc::new(&plain, inputs, &scratch)));
        assert!(matches!(finding(wrong_result), Finding::StateNeverAllowed { .. }));
        let wrong_scratch = gpu.run(|list| {
            list.transition(&scratch, States::COMMON, States::COPY_SOURCE);
            record_build(list, &BuildDesc::new(&result, inputs, &scratch));
        });
        assert!(matches!(
            finding(wrong_scratch),
            Finding::WrongState { needed: States::UNORDERED_ACCESS, .. }
        ));
        gpu.take_advice();

        // Another fault keeps this list from the GPU, which must not copy half a structure.
        let unordered = gpu.run(|list| {
            record_build(list, &BuildDesc::new(&result, inputs, &scratch));
            // SAFETY: the list never runs.
            unsafe {
                list.copy_raytracing_acceleration_structure(
                    &clone,
                    &result,
                    StructureCopyMode::Clone,
                )
            };
            // SAFETY: likewise.
            unsafe {
                list.copy_raytracing_acceleration_structure(
                    &plain,
                    &clone,
                    StructureCopyMode::Clone,
                )
            };
        });
        assert!(matches!(finding(unordered), Finding::StateNeverAllowed { .. }));
        assert!(
            gpu.take_advice().iter().any(|report| report.finding == Finding::MissingUavBarrier)
        );
        // Vulkan's validation may have noticed the same, as the lists were recorded.
        gpu.take_messages();
        Ok(())
    })
}
