//! Compute: sums a buffer on the COMPUTE queue, with a UAV barrier between dependent dispatches.
//!
//! The shader is in `shaders/examples/compute.hlsl`.

use douze::*;

const COUNT: u32 = 1024;
const GROUP_SIZE: u32 = 64;

fn main() -> Result<()> {
    run(&Device::new()?)
}

pub(crate) fn run(device: &Device) -> Result<()> {
    // SAFETY: this is slangc's output, and it indexes no descriptors.
    let shader = unsafe { Shader::new(include_bytes!("spirv/compute.spv")) }?;
    // One constant at b0, and a buffer at u0 that needs no descriptor heap.
    let root = RootSignatureDesc::new([RootParameter::constants(1, 0), RootParameter::uav(0)]);
    let root = device.create_root_signature(&root)?;
    let pipeline =
        device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, &shader))?;

    let queue = device.create_command_queue(CommandListType::Compute);
    let desc = ResourceDesc::buffer(4 * u64::from(COUNT))
        .with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    let numbers = device.create_resource(&desc, ResourceStates::COMMON)?;
    queue.upload_slice(&numbers, 0, &Vec::from_iter(1..=COUNT))?;

    // A buffer promotes from COMMON to whatever its first use needs, so there is no transition.
    let allocator = device.create_command_allocator(CommandListType::Compute);
    let mut list = device.create_command_list(&allocator)?;
    list.set_compute_root_signature(&root);
    list.set_pipeline_state(&pipeline);
    list.set_compute_root_unordered_access_view(1, &numbers, 0);
    for stride in (0..COUNT.ilog2()).rev().map(|step| 1u32 << step) {
        list.set_compute_root_32bit_constant(0, stride, 0);
        list.dispatch(stride.div_ceil(GROUP_SIZE), 1, 1);
        list.resource_barrier(&[ResourceBarrier::Uav(Some(&numbers))]);
    }
    list.close()?;
    queue.execute_command_lists(&[&list])?;

    let sum: u32 = queue.read_value(&numbers, 0)?;
    assert_eq!(sum, (1..=COUNT).sum());
    println!("The numbers from 1 to {COUNT} add up to {sum}.");
    Ok(())
}
