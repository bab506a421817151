//! Bindless: one table holds every texture, and each thread picks its own by a number in a buffer.
//!
//! The shader is in `shaders/examples/bindless.hlsl`.

use douze::*;

const TEXTURES: u32 = 200;
const CHOICES: [u32; 4] = [7, 199, 0, 42];

fn main() -> Result<()> {
    let device = Device::new()?;
    if !is_supported(&device) {
        eprintln!("{} has no unbounded descriptor ranges.", device.adapter().info().name);
        std::process::exit(1);
    }
    run(&device)
}

pub(crate) fn is_supported(device: &Device) -> bool {
    device.profile().binding_tier >= ResourceBindingTier::Tier2
}

pub(crate) fn run(device: &Device) -> Result<()> {
    // SAFETY: this is slangc's output, and each of `CHOICES` names a texture that outlives the work.
    let shader = unsafe { Shader::new(include_bytes!("spirv/bindless.spv")) }?;
    let every_texture = DescriptorRange::srv(DescriptorRange::UNBOUNDED, 0).with_space(1);
    let parameters =
        [RootParameter::table([every_texture]), RootParameter::srv(0), RootParameter::uav(0)];
    let root = device.create_root_signature(&RootSignatureDesc::new(parameters))?;
    let pipeline =
        device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, &shader))?;

    let queue = device.create_command_queue(CommandListType::Direct);
    let create = |desc| device.create_resource(&desc, ResourceStates::COMMON);
    let views = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, TEXTURES).shader_visible();
    let views = device.create_descriptor_heap(&views)?;

    // A descriptor does not keep its texture alive, so `textures` does. Each holds its own square.
    let (mut uploader, mut textures) = (Uploader::new(&queue), Vec::new());
    for index in 0..TEXTURES {
        let texture = create(ResourceDesc::texture_2d(Format::R32Uint, 1, 1))?;
        uploader.upload_texture(&texture, ResourceStates::COMMON, &index.pow(2).to_le_bytes())?;
        device.create_shader_resource_view(&texture, None, views.cpu(index))?;
        textures.push(texture);
    }
    let choices = device.create_upload_buffer(&CHOICES)?;
    let texels = create(choices.get_desc().with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS))?;
    uploader.submit()?;

    // The list never names the textures. They promote from COMMON when the shader reads them.
    let allocator = device.create_command_allocator(CommandListType::Direct);
    let mut list = device.create_command_list(&allocator)?;
    list.set_descriptor_heaps(&[&views]);
    list.set_compute_root_signature(&root);
    list.set_pipeline_state(&pipeline);
    list.set_compute_root_descriptor_table(0, views.gpu(0));
    list.set_compute_root_shader_resource_view(1, &choices, 0);
    list.set_compute_root_unordered_access_view(2, &texels, 0);
    list.dispatch(1, 1, 1);
    list.close()?;
    queue.execute_command_lists(&[&list])?;

    let found: [u32; 4] = queue.read_value(&texels, 0)?;
    assert_eq!(found, CHOICES.map(|index| index.pow(2)));
    println!("Textures {CHOICES:?} of {TEXTURES} hold {found:?}.");
    Ok(())
}
