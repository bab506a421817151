//! What douze takes from Rust's allocator. The driver's own memory is not counted.
//!
//! Both layers are off here, as in a shipped program, which is why these are not scenarios.

use allocation_counter::measure;
use douze::{
    CommandList, CommandListType, ComputePipelineDesc, DescriptorHeapDesc, DescriptorHeapType,
    DescriptorRange, Device, DeviceOptions, Filter, Format, GraphicsPipelineDesc, GraphicsState,
    HeapFlags, HeapType, Resource, ResourceBarrier, ResourceBindingTier, ResourceDesc,
    ResourceFlags, ResourceStates as States, Result, RootParameter, RootSignatureDesc, SamplerDesc,
    StaticSamplerDesc, TextureAddressMode,
};
use douze_tests::{set_compute, set_graphics, set_viewport, shader};

fn device() -> Result<Device> {
    Device::with_options(&DeviceOptions { debug_layer: Some(false), ..Default::default() })
}

fn committed(device: &Device, desc: ResourceDesc, state: States) -> Result<Resource> {
    device.create_committed_resource(HeapType::Default, HeapFlags::NONE, &desc, state)
}

#[test]
fn a_committed_buffer_takes_under_300_bytes_once_zeroed() -> Result<()> {
    for (count, size) in
        [(20_000, 256), (33_000, 256), (100_000, 256), (50_000, 4096), (10_000, 65_536)]
    {
        let (device, mut buffers) = (device()?, Vec::with_capacity(count));
        let queue = device.create_command_queue(CommandListType::Direct);
        let allocator = device.create_command_allocator(CommandListType::Direct);
        let mut list = device.create_command_list(&allocator)?;
        list.close()?;
        let create = |_| committed(&device, ResourceDesc::buffer(size), States::COMMON).unwrap();
        let taken = measure(|| {
            buffers.extend((0..count).map(create));
            // Any submission zeroes them. A read would add a READBACK block, and its 1 MiB table.
            queue.execute_command_lists(&[&list]).unwrap();
            queue.wait_idle().unwrap();
        });
        let each = taken.bytes_current / count as i64;
        assert!((1..300).contains(&each), "each of {count} buffers of {size} takes {each} bytes");
    }
    Ok(())
}

/// Asserts that recording and submitting `command` 10,000 times allocates no more often than doing
/// so 1,000 times, once the list has been through a few such frames.
fn assert_no_allocation_per_command(
    device: &Device,
    command: impl Fn(&mut CommandList, u32),
) -> Result<()> {
    let queue = device.create_command_queue(CommandListType::Direct);
    let allocator = device.create_command_allocator(CommandListType::Direct);
    let mut list = device.create_closed_command_list(CommandListType::Direct);
    let mut frame = |commands| {
        allocator.reset()?;
        list.reset(&allocator)?;
        (0..commands).for_each(|index| command(&mut list, index));
        list.close()?;
        queue.execute_command_lists(&[&list])
    };
    let mut allocations = |commands| {
        let count = measure(|| frame(commands).unwrap()).count_total;
        // Not counted, because what a wait does depends on how far the GPU has got.
        queue.wait_idle().unwrap();
        count
    };
    let [few, many] = [1000, 10_000].map(|commands| {
        // The least of four, because the first frames grow what the later ones reuse.
        (0..4).map(|_| allocations(commands)).min()
    });
    // Without descriptor indexing, a list makes a new pool for each few hundred descriptor sets.
    let pools = if device.profile().binding_tier == ResourceBindingTier::Tier1 { 100 } else { 0 };
    assert!(
        many <= few.map(|few| few + pools),
        "1,000 commands allocate {few:?} times, and 10,000 {many:?} times"
    );
    Ok(())
}

#[test]
fn steady_copies_and_barriers_allocate_nothing() -> Result<()> {
    let device = device()?;
    let buffer = || committed(&device, ResourceDesc::buffer(4096), States::COMMON);
    let (source, destination) = (buffer()?, buffer()?);
    let texture = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 4, 4);
    let texture = committed(&device, texture, States::COPY_DEST)?;
    assert_no_allocation_per_command(&device, |list, index| {
        let offset = u64::from(index) * 52 % 4000;
        list.transition(&texture, States::COPY_DEST, States::PIXEL_SHADER_RESOURCE);
        list.copy_buffer_region(&destination, offset, &source, offset, 16);
        list.transition(&texture, States::PIXEL_SHADER_RESOURCE, States::COPY_DEST);
    })
}

#[test]
fn steady_draws_clears_and_dispatches_allocate_nothing() -> Result<()> {
    const VIEWS: u32 = 64;
    let device = device()?;
    let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 4, 4);
    let texture = committed(&device, desc, States::COMMON)?;
    let numbers =
        committed(&device, ResourceDesc { format: Format::R32Uint, ..desc }, States::COMMON)?;
    let target = desc.with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let target = committed(&device, target, States::RENDER_TARGET)?;
    let results = ResourceDesc::buffer(4).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    let results = committed(&device, results, States::COMMON)?;

    let views = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, VIEWS + 1);
    let views = device.create_descriptor_heap(&views.shader_visible())?;
    for slot in 0..VIEWS {
        device.create_shader_resource_view(&texture, None, views.cpu(slot))?;
    }
    device.create_shader_resource_view(&numbers, None, views.cpu(VIEWS))?;
    let targets =
        device.create_descriptor_heap(&DescriptorHeapDesc::new(DescriptorHeapType::Rtv, 1))?;
    device.create_render_target_view(&target, None, targets.cpu(0))?;
    let target_view = device.render_target_view(&target, None)?;

    let table = RootParameter::table([DescriptorRange::srv(1, 0)]);
    let point = SamplerDesc::new(Filter::MinMagMipPoint, TextureAddressMode::Clamp);
    let root =
        RootSignatureDesc::new([RootParameter::constants(5, 0), table, RootParameter::uav(0)])
            .with_static_sampler(StaticSamplerDesc::new(0, point));
    let root = device.create_root_signature(&root)?;
    let state = GraphicsState::new(&[desc.format]);
    let draw = device.create_graphics_pipeline_state(&GraphicsPipelineDesc::new(
        &root,
        shader!("cover"),
        shader!("textured"),
        state,
    ))?;
    let load =
        device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, shader!("load")))?;

    assert_no_allocation_per_command(&device, |list, index| {
        if index % 20 == 0 {
            list.set_descriptor_heaps(&[&views]);
            set_compute(list, &load);
            list.set_compute_root_32bit_constants(0, &[0; 5], 0);
            list.set_compute_root_descriptor_table(1, views.gpu(VIEWS));
            list.set_compute_root_unordered_access_view(2, &results, 0);
            list.dispatch(1, 1, 1);
            list.resource_barrier(&[ResourceBarrier::Uav(Some(&results))]);
            list.clear_render_target_view(&target_view, [0.0; 4], &[]);
            set_graphics(list, &draw);
            set_viewport(list, 1, 1);
            list.om_set_render_targets(&[targets.cpu(0)], None);
        }
        list.set_graphics_root_32bit_constants(0, &[index, 0, 0, 0, 0], 0);
        list.set_graphics_root_descriptor_table(1, views.gpu(index % VIEWS));
        list.draw_instanced(3, 1, 0, 0);
    })
}
