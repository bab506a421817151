//! Mesh pipelines and dispatches that are refused.

use douze::*;
use douze_tests::{Gpu, Result, assert_error, scenarios, shader};

use super::draws::{RGBA, canvas};
use super::mesh::{Scene, parameters};

scenarios![
    a_device_without_mesh_shaders_says_so,
    stages_that_do_not_fit_together_are_refused,
    each_mesh_stage_sees_only_its_own_parameters,
    a_command_needs_a_pipeline_of_its_kind_and_groups_within_the_limits,
];

fn a_device_without_mesh_shaders_says_so(gpu: &Gpu) -> Result<()> {
    let device = gpu.narrowed(|it| it.features -= Features::MESH_SHADER)?.device;
    assert_eq!(device.profile().mesh_shader_tier, MeshShaderTier::NotSupported);
    let root = device.create_root_signature(&RootSignatureDesc::new(parameters()))?;
    let mesh = shader!("mesh_by_group");
    assert_eq!(mesh.reflect()?.thread_group_size, Some([8, 1, 1]));
    assert_error!(
        device.create_mesh_pipeline_state(&MeshPipelineDesc::new(
            &root,
            mesh,
            None,
            GraphicsState::default()
        )),
        Error::Pipeline(PipelineError::MissingFeature { feature: "`meshShader`", .. })
    );
    assert_error!(
        device.create_command_signature(&CommandSignatureDesc::new(
            IndirectArgumentType::DispatchMesh
        )),
        Error::Indirect(IndirectError::UnsupportedCommand { .. })
    );
    Ok(())
}

fn stages_that_do_not_fit_together_are_refused(gpu: &Gpu) -> Result<()> {
    let (scene, pixel) = (Scene::new(gpu)?, shader!("mesh_tinted"));
    assert_error!(
        scene.pipeline(None, shader!("mesh_by_payload"), pixel),
        Error::Pipeline(PipelineError::Payload { given: 0, taken: 128 })
    );
    assert_error!(
        scene.pipeline(None, shader!("mesh_to_slices"), pixel),
        Error::Pipeline(PipelineError::NoMeshOutput { .. })
    );
    assert_error!(
        scene.pipeline(None, shader!("mesh_reference"), pixel),
        Error::Pipeline(PipelineError::WrongStage { expected: ShaderStage::Mesh, .. })
    );
    let (mesh, state) = (shader!("mesh_by_group"), GraphicsState::new(&[RGBA]));
    assert_error!(
        gpu.device.create_graphics_pipeline_state(&GraphicsPipelineDesc::new(
            &scene.root,
            mesh,
            pixel,
            state.clone()
        )),
        Error::Pipeline(PipelineError::WrongStage { found: ShaderStage::Mesh, .. })
    );
    let mut desc = MeshPipelineDesc::new(&scene.root, mesh, pixel, state);
    desc.state.stream_output.entries.push(StreamOutputEntry::new("SV_Position", 0, 4));
    assert_error!(
        gpu.device.create_mesh_pipeline_state(&desc),
        Error::GraphicsState(GraphicsStateError::MeshStreamOutput)
    );
    Ok(())
}

fn each_mesh_stage_sees_only_its_own_parameters(gpu: &Gpu) -> Result<()> {
    use {RootSignatureFlags as Flags, ShaderStage::*};
    let mut scene = Scene::new(gpu)?;
    let hidden = |index: usize| {
        let mut all = parameters();
        all[index].visibility = ShaderVisibility::Vertex;
        RootSignatureDesc::new(all)
    };
    let denied = |flag| RootSignatureDesc::new(parameters()).with_flags(flag);
    for (desc, blind) in [
        (hidden(1), Amplification),
        (hidden(2), Mesh),
        (denied(Flags::DENY_AMPLIFICATION_SHADER_ROOT_ACCESS), Amplification),
        (denied(Flags::DENY_MESH_SHADER_ROOT_ACCESS), Mesh),
    ] {
        scene.root = gpu.device.create_root_signature(&desc)?;
        assert_error!(
            scene.pipeline(Some(shader!("mesh_choose")), shader!("mesh_by_payload"), shader!("mesh_tinted")),
            Error::Pipeline(PipelineError::NotInRootSignature { stage, .. }) if *stage == blind
        );
    }
    Ok(())
}

fn a_command_needs_a_pipeline_of_its_kind_and_groups_within_the_limits(gpu: &Gpu) -> Result<()> {
    let scene = Scene::new(gpu)?;
    let (mesh, target) = (scene.by_group()?, canvas(gpu, 4, 4)?);
    let record = |pipeline, command: &dyn Fn(&mut CommandList)| {
        gpu.record(CommandListType::Direct, |list| {
            scene.set(list, pipeline);
            target.set(list, None);
            list.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
            command(list);
        })
    };
    let draw_after_dispatch = |list: &mut CommandList| {
        list.dispatch_mesh(1, 1, 1);
        list.draw_instanced(3, 1, 0, 0);
    };
    assert_error!(record(&mesh, &draw_after_dispatch), Error::Draw(DrawError::MeshPipeline));
    assert_error!(
        record(&scene.from_buffer, &|list| list.dispatch_mesh(1, 1, 1)),
        Error::Draw(DrawError::NoPipeline { point: "mesh" })
    );
    for [x, y, z] in [[1, u32::MAX, 0], [65535; 3]] {
        assert_error!(
            record(&mesh, &|list| list.dispatch_mesh(x, y, z)),
            Error::Draw(DrawError::TooManyMeshGroups { .. })
        );
    }
    Ok(())
}
