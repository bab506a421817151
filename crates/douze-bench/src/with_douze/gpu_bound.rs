//! What descriptors on the GPU cost there: one program, with them and with classic descriptor sets.

use anyhow::Result;
use douze::{
    CommandListType, ComputePipelineDesc, ConstantBufferViewDesc, DescriptorHeapDesc,
    DescriptorHeapType, DescriptorRange as Range, Device, DeviceOptions, Features, Filter, Format,
    Narrowing, ResourceBarrier, ResourceDesc, ResourceFlags, ResourceStates as States,
    RootParameter, RootSignatureDesc, SamplerDesc, ShaderResourceViewDesc, StaticSamplerDesc,
    TextureAddressMode, UnorderedAccessViewDesc,
};

use super::draws::shader;
use super::timer::Timer;
use super::{Gpu, committed};
use crate::timing::{Batch, batch};
use crate::workload::{ShaderWork, random_bytes};

const SAMPLES: &[u8] = include_bytes!("../../shaders/gpu_samples.spv");
const CONSTANTS: &[u8] = include_bytes!("../../shaders/gpu_constants.spv");
const STRUCTURES: &[u8] = include_bytes!("../../shaders/gpu_structures.spv");

const THREADS: u32 = 1 << 20;
const PARTICLES: u32 = 1 << 16;
const VECTOR_BYTES: u32 = 16;
const CONSTANT_BYTES: u32 = 256 * VECTOR_BYTES;

fn device(is_classic: bool) -> Result<Device> {
    // SAFETY: it only takes a feature away.
    let classic = unsafe { Narrowing::new(|it| it.features -= Features::DESCRIPTOR_INDEXING) };
    let narrow = is_classic.then_some(classic);
    Ok(Device::with_options(&DeviceOptions {
        debug_layer: Some(false),
        narrow,
        ..Default::default()
    })?)
}

pub fn shader_work(work: ShaderWork, is_classic: bool) -> Result<Batch<'static>> {
    // The shader, the turns of its loop, the dispatches, and the groups of each.
    let (code, turns, dispatches, groups) = match work {
        ShaderWork::Samples => (SAMPLES, 64u32, 1, THREADS / 64),
        ShaderWork::Constants => (CONSTANTS, 255, 1, THREADS / 64),
        ShaderWork::Structures => (STRUCTURES, 255, 1, THREADS / 64),
        ShaderWork::SmallDispatches => (CONSTANTS, 16, 200, 64),
    };
    let gpu = Gpu::on(device(is_classic)?)?;
    let (device, queue, common) = (&gpu.device, &gpu.queue, States::COMMON);
    let vectors = |count: u32| ResourceDesc::buffer((count * VECTOR_BYTES).into());
    let constants = committed(device, &ResourceDesc::buffer(CONSTANT_BYTES.into()), common)?;
    queue.upload_buffer(&constants, 0, &turns.to_ne_bytes())?;
    let picture = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 1024, 1024);
    let picture = committed(device, &picture, common)?;
    queue.upload_texture(&picture, common, &random_bytes(4 << 20))?;
    let particles = committed(device, &vectors(PARTICLES), common)?;
    let results = vectors(THREADS).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    let results = committed(device, &results, common)?;

    let views = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 4).shader_visible();
    let views = device.create_descriptor_heap(&views)?;
    let cbv = ConstantBufferViewDesc::new(0, CONSTANT_BYTES);
    let srv = ShaderResourceViewDesc::structured_buffer(0, PARTICLES, VECTOR_BYTES);
    let uav = UnorderedAccessViewDesc::structured_buffer(0, THREADS, VECTOR_BYTES);
    device.create_constant_buffer_view(&constants, &cbv, views.cpu(0))?;
    device.create_shader_resource_view(&picture, None, views.cpu(1))?;
    device.create_shader_resource_view(&particles, Some(&srv), views.cpu(2))?;
    device.create_unordered_access_view(&results, None, Some(&uav), views.cpu(3))?;

    let table = RootParameter::table([Range::cbv(1, 0), Range::srv(2, 0), Range::uav(1, 0)]);
    let sampler = SamplerDesc::new(Filter::MinMagMipLinear, TextureAddressMode::Wrap);
    let root =
        RootSignatureDesc::new([table]).with_static_sampler(StaticSamplerDesc::new(0, sampler));
    let root = device.create_root_signature(&root)?;
    let pipeline =
        device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, &shader(code)?))?;

    let allocator = device.create_command_allocator(CommandListType::Direct);
    let (mut list, timer) = (device.create_command_list(&allocator)?, Timer::new(&gpu)?);
    list.set_descriptor_heaps(&[&views]);
    list.set_compute_root_signature(&root);
    list.set_pipeline_state(&pipeline);
    list.set_compute_root_descriptor_table(0, views.gpu(0));
    timer.start(&mut list);
    for _ in 0..dispatches {
        list.dispatch(groups, 1, 1);
        list.resource_barrier(&[ResourceBarrier::Uav(None)]);
    }
    timer.stop(&mut list);
    list.close()?;
    let alive = [constants, picture, particles, results];
    batch(move || {
        let _alive = &alive;
        gpu.run(&list)?;
        timer.read()
    })
}
