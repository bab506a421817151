//! Placed textures that a list first reaches through a descriptor written after its `close`.

use douze::ash::vk;
use douze::{DescriptorRange as Range, ResourceStates as States, RootParameter as Parameter, *};
use douze_tests::{Gpu, Result, require, scenarios, set_compute, shader};

scenarios![
    a_texture_that_the_list_never_names_gets_its_layout,
    a_texture_that_the_list_names_later_keeps_what_was_stored,
    a_texture_takes_over_memory_after_the_lists_aliasing_barrier,
];

/// Stores bytes of 9 through one volatile descriptor, which starts empty.
struct Store<'a> {
    gpu: &'a Gpu,
    pipeline: PipelineState,
    views: DescriptorHeap,
    heap: Heap,
}

impl<'a> Store<'a> {
    fn new(gpu: &'a Gpu) -> Result<Self> {
        require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
        let mut range = Range::uav(1, 3);
        range.flags.insert(DescriptorRangeFlags::DESCRIPTORS_VOLATILE);
        let parameters = [Parameter::constants(2, 0), Parameter::table([range])];
        let (pipeline, views) = (gpu.compute(shader!("store"), parameters)?, gpu.views(1)?);
        Ok(Self { gpu, pipeline, views, heap: gpu.heap(1 << 20, HeapCategory::OtherTextures)? })
    }

    fn place(&self, format: Format, state: States) -> Result<Resource> {
        let desc = ResourceDesc::texture_2d(format, 1, 1)
            .with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
        Ok(self.gpu.device.create_placed_resource(&self.heap, 0, &desc, state)?)
    }

    fn target(&self) -> Result<Resource> {
        self.place(Format::R8G8B8A8Unorm, States::UNORDERED_ACCESS)
    }

    fn dispatch(&self, list: &mut CommandList) {
        list.set_descriptor_heaps(&[&self.views]);
        set_compute(list, &self.pipeline);
        list.set_compute_root_32bit_constants(0, &[0, 9], 0);
        list.set_compute_root_descriptor_table(1, self.views.gpu(0));
        list.dispatch(1, 1, 1);
    }

    fn execute(&self, list: &CommandList, target: &Resource) -> Result<()> {
        self.gpu.device.create_unordered_access_view(target, None, None, self.views.cpu(0))?;
        Ok(self.gpu.queue.execute_command_lists(&[list])?)
    }
}

fn a_texture_that_the_list_never_names_gets_its_layout(gpu: &Gpu) -> Result<()> {
    let store = Store::new(gpu)?;
    let list = gpu.record(CommandListType::Direct, |list| store.dispatch(list))?;
    let texture = store.target()?;
    store.execute(&list, &texture)?;
    // douze does not see this copy's image, so the validation layer finds it as the list left it.
    let ((image, _), readback) = (texture.raw_image().expect("it is a texture"), gpu.readback(4)?);
    let to = readback.raw_buffer().expect("it is a buffer");
    let color = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    let region = vk::BufferImageCopy::default()
        .buffer_offset(to.offset)
        .image_subresource(color.layer_count(1))
        .image_extent(vk::Extent3D { width: 1, height: 1, depth: 1 });
    // SAFETY: the copy is within both, and the image outlives the wait.
    gpu.run(|list| unsafe {
        list.record_raw(&[(&readback, States::COPY_DEST)], |device, commands| {
            let layout = vk::ImageLayout::GENERAL;
            device.cmd_copy_image_to_buffer(commands, image, layout, to.buffer, &[region]);
        })
    })?;
    assert_eq!(readback.read_to_vec()?, [9; 4]);
    Ok(())
}

fn a_texture_that_the_list_names_later_keeps_what_was_stored(gpu: &Gpu) -> Result<()> {
    let store = Store::new(gpu)?;
    let texture = store.target()?;
    let copy = gpu.committed(&texture.get_desc(), States::COPY_DEST)?;
    let list = gpu.record(CommandListType::Direct, |list| {
        store.dispatch(list);
        // After this, naming a new texture starts another command buffer.
        list.resource_barrier(&[ResourceBarrier::Aliasing { before: None, after: None }]);
        list.transition(&texture, States::UNORDERED_ACCESS, States::COPY_SOURCE);
        list.copy_resource(&copy, &texture);
    })?;
    store.execute(&list, &texture)?;
    assert_eq!(gpu.queue.read_texture(&copy, States::COPY_DEST)?, [9; 4]);
    Ok(())
}

fn a_texture_takes_over_memory_after_the_lists_aliasing_barrier(gpu: &Gpu) -> Result<()> {
    let store = Store::new(gpu)?;
    let earlier = store.place(Format::R32Uint, States::COPY_SOURCE)?;
    gpu.queue.upload_texture(&earlier, States::COPY_SOURCE, &[5; 4])?;
    let copy = gpu.committed(&earlier.get_desc(), States::COPY_DEST)?;
    let list = gpu.record(CommandListType::Direct, |list| {
        list.copy_resource(&copy, &earlier);
        list.resource_barrier(&[ResourceBarrier::Aliasing { before: None, after: None }]);
        store.dispatch(list);
    })?;
    let texture = store.target()?;
    store.execute(&list, &texture)?;
    assert_eq!(gpu.queue.read_texture(&copy, States::COPY_DEST)?, [5; 4]);
    assert_eq!(gpu.queue.read_texture(&texture, States::UNORDERED_ACCESS)?, [9; 4]);
    Ok(())
}
