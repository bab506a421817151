//! The forms of the Rust API that an engine stores, hashes and passes in place of D3D12's own.

use std::collections::HashSet;

use douze::{
    BindingError, ComparisonFunc, DescriptorHeapType, Error, Filter, Format, GraphicsState,
    RenderTargetViewDesc, ResourceDesc, ResourceFlags, ResourceStates as S, RootSignatureDesc,
    SamplerDesc, StaticSamplerDesc, TextureAddressMode,
};
use douze_tests::{Gpu, Result, assert_error, scenarios};

scenarios![
    a_clear_takes_a_stored_descriptor_of_one_slice,
    a_cloned_queue_is_the_same_queue_and_outlives_the_first,
    descriptions_key_a_cache_whatever_their_floats,
];

fn a_clear_takes_a_stored_descriptor_of_one_slice(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(Format::R8Unorm, 1, 1).with_array_size(3);
    let texture =
        gpu.committed(&desc.with_flags(ResourceFlags::ALLOW_RENDER_TARGET), S::RENDER_TARGET)?;
    let slot = gpu.descriptors(DescriptorHeapType::Rtv, 2)?.slot(0);
    let middle = RenderTargetViewDesc::texture_2d(Format::R8Unorm, 0).with_slices(1..2);
    gpu.device.create_render_target_view(&texture, Some(&middle), slot.cpu())?;
    gpu.run(|list| {
        list.clear_render_target_view(slot.cpu(), [1.0; 4], &[]);
        list.clear_render_target_view(slot.cpu().offset(1), [0.5; 4], &[]); // It is null.
    })?;
    assert_eq!(gpu.queue.read_texture(&texture, S::RENDER_TARGET)?, [0, 255, 0]);

    let of_another_kind =
        gpu.run(|list| list.clear_unordered_access_view_uint(slot.cpu(), [0; 4], &[]));
    assert_error!(of_another_kind, Error::Binding(BindingError::WrongHeapType { .. }));
    Ok(())
}

fn a_cloned_queue_is_the_same_queue_and_outlives_the_first(gpu: &Gpu) -> Result<()> {
    let first = gpu.device.create_command_queue(gpu.queue.list_type());
    let [gate, done] = [0; 2].map(|value| gpu.device.create_fence(value));
    let second = first.clone();
    first.wait(&gate, 1)?;
    drop(first);
    second.signal(&done, 1)?;
    assert_eq!(done.get_completed_value(), 0);
    gate.signal(1)?;
    Ok(done.wait(1)?)
}

fn descriptions_key_a_cache_whatever_their_floats(gpu: &Gpu) -> Result<()> {
    let biased = |constant| GraphicsState::default().with_depth_bias(constant, 0.0, 1.0);
    let states = [0.0, -0.0, 2.0, f32::NAN, f32::NAN].map(biased);
    let mut states = HashSet::from(states);
    states.insert(biased(0.0).with_front_counter_clockwise());
    assert_eq!(states.len(), 4);

    let linear = SamplerDesc::new(Filter::MinimumMinMagMipLinear, TextureAddressMode::Clamp);
    let shadows = linear.with_comparison(ComparisonFunc::Greater);
    assert_eq!(shadows.filter, Filter::ComparisonMinMagMipLinear);
    let create = |sampler| {
        let desc =
            RootSignatureDesc::default().with_static_sampler(StaticSamplerDesc::new(0, sampler));
        gpu.device.create_root_signature(&desc)
    };
    let signatures =
        [create(shadows)?, create(shadows)?, create(shadows.with_lod_range(0.0, 4.0))?];
    assert_eq!(HashSet::from(signatures).len(), 2);
    Ok(())
}
