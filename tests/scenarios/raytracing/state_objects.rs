//! Collections, additions and associations.

use douze::LocalArgument::Constants;
use douze::StateObjectType::{Collection, RaytracingPipeline};
use douze::*;
use douze_tests::{Gpu, Result, require, scenarios};

use super::pipeline::*;
use super::scene::Scene;

scenarios![
    collections_link_under_new_names_and_may_leave_parts_to_the_pipeline,
    a_pipeline_grows_and_keeps_its_identifiers,
    each_ray_generation_shader_can_have_its_own_global_signature,
];

fn has_libraries(gpu: &Gpu) -> bool {
    gpu.device.capabilities().features.contains(Features::RAY_LIBRARIES)
}

fn collections_link_under_new_names_and_may_leave_parts_to_the_pipeline(gpu: &Gpu) -> Result<()> {
    let (parts, [solid, holed, chess]) = (Parts::new(gpu)?, hit_groups());
    let whole =
        parts.desc(Collection, &["Sky", "Board", "PaintSquare", "Paint"]).with_hit_group(chess);
    let whole = gpu.device.create_state_object(&whole.with_hit_group(solid))?;
    // This one has no root signatures or configurations, and lacks the closest-hit shader.
    let open = StateObjectDesc::new(Collection)
        .with(Subobject::Config(StateObjectFlags::ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITIONS))
        .with(Subobject::Library(&parts.library, vec!["Holes".into()]))
        .with_hit_group(holed);
    let open = gpu.device.create_state_object(&open)?;
    assert_eq!(open.get_shader_identifier("Holed"), None);

    let renamed = ExportDesc { name: "Squares".into(), renames: Some("Chess".into()) };
    let desc =
        (parts.desc(RaytracingPipeline, &["Start"]).with(Subobject::Collection(&open, Vec::new())))
            .with(Subobject::Collection(
                &whole,
                vec!["Sky".into(), "Paint".into(), "Solid".into(), renamed],
            ));
    let pipeline = gpu.device.create_state_object(&desc)?;
    assert_eq!(
        ["Chess", "Paint", "Nothing"].map(|it| pipeline.get_shader_identifier(it)),
        [None; 3]
    );
    if has_libraries(gpu) {
        assert_eq!(whole.get_shader_identifier("Chess"), pipeline.get_shader_identifier("Squares"));
    }
    let names = ["Start", "Holed::anyhit", "Squares::intersection", "Solid::anyhit", "Solid"];
    let sizes = names.map(|name| pipeline.get_shader_stack_size(name));
    assert_eq!(sizes.map(|it| it.is_some()), [true, true, true, false, false]);
    let stack = pipeline.get_pipeline_stack_size();
    assert!(Some(stack) >= sizes[0]);
    pipeline.set_pipeline_stack_size(stack + 64);
    assert_eq!(pipeline.get_pipeline_stack_size(), stack + 64);

    drop(desc);
    drop((whole, open));
    Tracer::new(gpu, &parts.global, pipeline, &["Solid", "Holed", "Squares"])?
        .check(gpu, &Scene::of_everything(gpu)?)
}

fn a_pipeline_grows_and_keeps_its_identifiers(gpu: &Gpu) -> Result<()> {
    let (parts, [_, holed, chess]) = (Parts::new(gpu)?, hit_groups());
    require!(has_libraries(gpu), "pipeline libraries");
    let can_grow = Subobject::Config(StateObjectFlags::ALLOW_STATE_OBJECT_ADDITIONS);
    let mut pipeline =
        gpu.device.create_state_object(&parts.plain_desc().with(can_grow.clone()))?;
    let identifiers = |of: &StateObject| {
        ["Start", "Sky", "Solid"].map(|it| of.get_shader_identifier(it).copied())
    };
    let before = identifiers(&pipeline);
    for (shaders, group) in [(&["Holes"][..], holed), (&["Board", "PaintSquare"], chess)] {
        let addition =
            parts.desc(RaytracingPipeline, shaders).with_hit_group(group).with(can_grow.clone());
        pipeline = gpu.device.add_to_state_object(&addition, &pipeline)?;
    }
    assert_eq!(identifiers(&pipeline), before);
    Tracer::new(gpu, &parts.global, pipeline, &["Solid", "Holed", "Chess"])?
        .check(gpu, &Scene::of_everything(gpu)?)
}

fn each_ray_generation_shader_can_have_its_own_global_signature(gpu: &Gpu) -> Result<()> {
    let parts = Parts::new(gpu)?;
    // Too large for the push constants of some devices, and in another order.
    let other = RootSignatureDesc::new([RootParameter::uav(0), RootParameter::constants(60, 0)]);
    let other = gpu.device.create_root_signature(&other)?;
    let desc = parts
        .plain_desc()
        .with(Subobject::Library(&parts.library, vec!["Call".into(), "Add".into()]));
    let association =
        Subobject::Association(desc.subobjects.len(), vec!["Call".into(), "Add".into()]);
    let pipeline =
        gpu.device.create_state_object(&desc.with_root_signature(&other).with(association))?;
    let table = ShaderTableBuilder::new(&gpu.device, &pipeline)
        .ray_generation("Call", &[Constants(&[1])])?
        .callable("Add", &[Constants(&[30])])?
        .build()?;
    let results = results(gpu, 1)?;
    gpu.run(|list| {
        list.set_pipeline_state1(&pipeline);
        list.set_compute_root_signature(&other);
        list.set_compute_root_unordered_access_view(0, &results, 0);
        list.set_compute_root_32bit_constants(1, &[0, 1], 0);
        // SAFETY: the one row calls record 0.
        unsafe { list.dispatch_rays(&table.dispatch_desc(0, [2, 1, 1])) };
    })?;
    assert_eq!(read(gpu, &results)?[..4], [[0; 4], [30, 1, 2, 1], [31, 1, 2, 1], [0; 4]]);

    let mut scene = Scene::of_triangles(gpu)?;
    scene.instances.truncate(1);
    Tracer::new(gpu, &parts.global, pipeline, &["Solid"])?.check(gpu, &scene)
}
