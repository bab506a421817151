//! Indirect rays under a root signature that is not their own, or under none.

use douze::LocalArgument::{Buffer, Constants};
use douze::StateObjectType::RaytracingPipeline;
use douze::*;
use douze_tests::{Gpu, Profile, Result, require, scenarios, set_compute, shader, word_bytes};

use super::pipeline::*;
use super::scene::{RAYS, Scene};

scenarios![
    indirect_rays_with_only_local_arguments_suit_any_root_signature,
    indirect_rays_that_are_skipped_leave_their_root_descriptors_null,
];

fn signature_of(gpu: &Gpu, bindings: &[IndirectArgumentDesc]) -> Result<CommandSignature> {
    require!(gpu.device.capabilities().features.contains(Features::INDIRECT_RAYS), "indirect rays");
    let desc =
        CommandSignatureDesc::with_bindings(bindings.to_vec(), IndirectArgumentType::DispatchRays);
    Ok(gpu.device.create_command_signature(&desc)?)
}

fn indirect_rays_with_only_local_arguments_suit_any_root_signature(gpu: &Gpu) -> Result<()> {
    let (Parts { library, global, .. }, [solid, ..]) = (Parts::new(gpu)?, hit_groups());
    let plain = signature_of(gpu, &[])?;
    let sets_constant = signature_of(gpu, &[IndirectArgumentDesc::constants(0, 0, 2)])?;
    // lavapipe aborts on indirect rays whose addresses are in two Vulkan buffers at once.
    let is_software = gpu.device.adapter().info().kind == ash::vk::PhysicalDeviceType::CPU;
    require!(!is_software || gpu.profile != Profile::Narrowed, "addresses in overlapping buffers");
    let (constants, tag) = (RootParameter::constants(2, 0), RootParameter::constants(1, 0));
    let parameters = [tag.with_space(1), constants, RootParameter::uav(0), RootParameter::srv(0)];
    let local = local_signature(gpu, RootSignatureDesc::new(parameters))?;
    let desc = StateObjectDesc::new(RaytracingPipeline)
        .with(Subobject::Library(&library, ["Start", "Sky", "Paint"].map(Into::into).into()))
        .with(Subobject::LocalRootSignature(&local))
        .with_hit_group(solid)
        .with_limits(16, 8, 1);
    let (pipeline, scene) = (gpu.device.create_state_object(&desc)?, Scene::of_triangles(gpu)?);
    let top_level = scene.build(gpu)?;
    for (root, signature, words) in
        [(None, &plain, &[][..]), (Some(&global), &sets_constant, &[0, 0])]
    {
        let results = results(gpu, 1)?;
        let [to, within] = [&results, &top_level].map(|it| Buffer(it.into()));
        let table = ShaderTableBuilder::new(&gpu.device, &pipeline)
            .ray_generation("Start", &[Constants(&[]), Constants(&[1]), to, within])?
            .miss("Sky", &[Constants(&[SKY]), Constants(&[]), to, within])?
            .hit_group("Solid", &[Constants(&[FIRST_TAG]), Constants(&[]), to, within])?
            .build()?;
        let command = table.dispatch_desc(0, WHOLE_GRID).to_bytes()?;
        let arguments = gpu.upload(&[&word_bytes(words)[..], &command].concat())?;
        gpu.run(|list| {
            list.set_compute_root_signature(root);
            list.set_pipeline_state1(&pipeline);
            // SAFETY: the mask admits only the first instance, which has its record.
            unsafe { list.execute_indirect(signature, 1, &arguments, 0, None) };
        })?;
        assert_eq!(read(gpu, &results)?, expected(&scene, 1));
    }
    Ok(())
}

fn indirect_rays_that_are_skipped_leave_their_root_descriptors_null(gpu: &Gpu) -> Result<()> {
    let (tracer, results) = (Tracer::plain(gpu)?, results(gpu, 1)?);
    let sets_results = signature_of(gpu, &[IndirectArgumentDesc::uav(1)])?;
    let other = global_signature(gpu, RootParameter::cbv(5))?;
    let shader = shader!("ray_stand_in");
    let desc = ComputePipelineDesc::new(&other, shader);
    let compute = gpu.device.create_compute_pipeline_state(&desc)?;
    let arguments = gpu.upload(&vec![0; sets_results.byte_stride() as usize])?;
    let list = gpu.record_tolerantly(CommandListType::Direct, |list| {
        list.set_compute_root_signature(&other);
        list.set_compute_root_32bit_constants(0, &[9, 0], 0);
        list.set_pipeline_state1(&tracer.pipeline);
        // SAFETY: the command starts no rays.
        unsafe { list.execute_indirect(&sets_results, 1, &arguments, 0, None) };
        // With a size left over, this would write from address 0 on.
        set_compute(list, &compute);
        list.dispatch(1, 1, 1);
        list.set_compute_root_unordered_access_view(1, &results, 0);
        list.dispatch(1, 1, 1);
    })?;
    assert_eq!(list.tolerated().and_then(Error::rule), Some("BIND-8"));
    gpu.queue.execute_command_lists(&[&list])?;
    assert_eq!(read(gpu, &results)?, vec![[9; 4]; RAYS as usize]);
    Ok(())
}
