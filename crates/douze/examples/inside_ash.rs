//! douze inside a plain ash renderer: it supplies resources and barriers, and nothing else.
//!
//! The renderer owns the instance, the device, the queue and the command buffer. It clears a
//! placed render target and reads the colour back.

use douze::ash::{self, vk};
use douze::{
    CommandListType, Device, DeviceOptions, Format, HeapDesc, HeapFlags, HeapType, LayoutPolicy,
    ResourceBarrier, ResourceDesc, ResourceFlags, ResourceStates as States, interop,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const VERSION: u32 = vk::API_VERSION_1_3;
const DIRECT: CommandListType = CommandListType::Direct;

fn main() -> Result<()> {
    let application = vk::ApplicationInfo::default().api_version(VERSION);

    // SAFETY: the instance is of `VERSION`, lists the device, and is destroyed after all its children.
    unsafe {
        let entry = ash::Entry::load()?;
        let instance = entry.create_instance(
            &vk::InstanceCreateInfo::default().application_info(&application),
            None,
        )?;
        let physical = *instance.enumerate_physical_devices()?.first().ok_or("no Vulkan device")?;
        run(&entry, &instance, physical)?;
        instance.destroy_instance(None);
    }
    Ok(())
}

/// # Safety
///
/// `instance` came from `entry`, is of `VERSION` or later, and lists `physical`.
pub(crate) unsafe fn run(
    entry: &ash::Entry,
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
) -> Result<()> {
    let options =
        DeviceOptions { layout_policy: Some(LayoutPolicy::PerState), ..Default::default() };

    // SAFETY: each object is made from a live parent, and is destroyed after all its children.
    unsafe {
        // Ask what douze needs, and add that to the renderer's own create info.
        let mut needs = interop::requirements(entry, instance, VERSION, &[], physical, &options)?;
        let family = needs.queue_families()[0];
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let info = needs.apply(vk::DeviceCreateInfo::default().queue_create_infos(&queues));
        let raw = instance.create_device(physical, &info, None)?;
        let pool = raw.create_command_pool(
            &vk::CommandPoolCreateInfo::default().queue_family_index(family),
            None,
        )?;

        let colour =
            render(&Device::adopt(&needs, raw.handle(), &[(family, 0)], &options)?, &raw, pool)?;
        assert_eq!(colour, [255, 0, 255, 255]);
        println!("The target was cleared to {colour:?}.");

        raw.destroy_command_pool(pool, None);
        raw.destroy_device(None);
    }
    Ok(())
}

fn render(device: &Device, raw: &ash::Device, pool: vk::CommandPool) -> Result<Vec<u8>> {
    let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 1, 1)
        .with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let heap = HeapDesc::for_allocation(device.allocation_info(&desc)?, HeapType::Default);
    let heap = device.create_heap(&heap.with_flags(HeapFlags::ALLOW_ONLY_RT_DS_TEXTURES))?;
    let target = device.create_placed_resource(&heap, 0, &desc, States::RENDER_TARGET)?;
    let copy = device.create_committed_resource(
        HeapType::Default,
        HeapFlags::NONE,
        &desc,
        States::COPY_DEST,
    )?;
    let readback = device.create_committed_resource(
        HeapType::Readback,
        HeapFlags::NONE,
        &ResourceDesc::buffer(4),
        States::COPY_DEST,
    )?;

    let view = device.render_target_view(&target, None)?;
    let magenta = vk::ClearValue { color: vk::ClearColorValue { float32: [1.0, 0.0, 1.0, 1.0] } };
    let attachment = [vk::RenderingAttachmentInfo::default()
        .image_view(view.raw_image_view())
        .image_layout(target.raw_layout(States::RENDER_TARGET, 0))
        .load_op(vk::AttachmentLoadOp::CLEAR)
        .clear_value(magenta)];
    let area = vk::Extent2D { width: 1, height: 1 };
    let pass = vk::RenderingInfo::default()
        .render_area(area.into())
        .layer_count(1)
        .color_attachments(&attachment);

    let [from, to] = [&target, &copy].map(|texture| texture.raw_image().expect("a texture").0);
    let bytes = readback.raw_buffer().expect("a buffer");
    let layers = vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .layer_count(1);
    let between = [vk::ImageCopy::default()
        .src_subresource(layers)
        .dst_subresource(layers)
        .extent(area.into())];
    let out = [vk::BufferImageCopy::default()
        .buffer_offset(bytes.offset)
        .image_subresource(layers)
        .image_extent(area.into())];
    let queue = device.create_command_queue(DIRECT);

    // SAFETY: the command buffer is of the DIRECT family, each image is in the layout of its state,
    // and the resources live until the wait below.
    unsafe {
        let commands = raw.allocate_command_buffers(
            &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
        )?;
        let buffer = commands[0];
        let to_source = |texture, before| {
            let barrier = ResourceBarrier::transition(texture, before, States::COPY_SOURCE);
            device
                .cmd_resource_barrier(buffer, DIRECT, &[barrier])
                .map(|()| texture.raw_layout(States::COPY_SOURCE, 0))
        };
        raw.begin_command_buffer(buffer, &Default::default())?;
        device.cmd_discard_resource(buffer, DIRECT, &target, None)?;
        raw.cmd_begin_rendering(buffer, &pass);
        raw.cmd_end_rendering(buffer);
        let layout = to_source(&target, States::RENDER_TARGET)?;
        raw.cmd_copy_image(
            buffer,
            from,
            layout,
            to,
            copy.raw_layout(States::COPY_DEST, 0),
            &between,
        );
        let layout = to_source(&copy, States::COPY_DEST)?;
        raw.cmd_copy_image_to_buffer(buffer, to, layout, bytes.buffer, &out);
        raw.end_command_buffer(buffer)?;

        // This puts the renderer's work after douze's initialisation, and before its destruction.
        let submit = [vk::SubmitInfo::default().command_buffers(&commands)];
        queue.submit_raw(|queue| raw.queue_submit(queue, &submit, vk::Fence::null()))??;
    }
    queue.wait_idle()?;
    Ok(readback.read_to_vec()?)
}
