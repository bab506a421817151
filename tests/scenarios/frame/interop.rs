//! douze beside raw Vulkan.

use std::sync::Arc;

use douze::ash::khr;
use douze::ash::vk::{self, ImageLayout};
use douze::interop::ForeignImage;
use douze::{
    CommandListType as Type, Error, Features, Format, Resource, ResourceBarrier, ResourceDesc,
    ResourceFlags, ResourceStates as States, UsageError,
};
use douze_tests::{Gpu, Result, assert_error, pattern, require, scenarios};

scenarios![
    a_wrapped_image_keeps_its_contents_and_outlives_its_work,
    dropping_other_objects_never_drops_an_images_owner,
    raw_commands_see_the_barriers_around_them,
    raw_submissions_are_refused_on_a_parked_queue,
    a_raw_submission_sees_the_tile_mappings_before_it,
    an_acceleration_structure_is_built_through_raw_commands,
];

/// Records a command buffer of the caller's own, runs it on the DIRECT queue and waits for it.
pub fn run_own_commands(
    gpu: &Gpu,
    record: impl FnOnce(vk::CommandBuffer) -> douze::Result<()>,
) -> Result<()> {
    let (raw, family) = (gpu.device.raw(), gpu.device.queue_family(Type::Direct));
    // SAFETY: the buffer is of the queue's family, and its pool is destroyed once that is idle.
    unsafe {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        let pool = raw.create_command_pool(&info, None)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
        let buffers = raw.allocate_command_buffers(&info.command_buffer_count(1))?;
        raw.begin_command_buffer(buffers[0], &Default::default())?;
        record(buffers[0])?;
        raw.end_command_buffer(buffers[0])?;
        let batch = [vk::SubmitInfo::default().command_buffers(&buffers)];
        gpu.queue.submit_raw(|queue| raw.queue_submit(queue, &batch, vk::Fence::null()))??;
        gpu.queue.wait_idle()?;
        raw.destroy_command_pool(pool, None);
    }
    Ok(())
}

fn a_wrapped_image_keeps_its_contents_and_outlives_its_work(gpu: &Gpu) -> Result<()> {
    // A second resource stands for the other code: it has filled the image and left it in a layout
    // that douze never uses.
    let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 64, 64);
    let (owner, texels) =
        (Arc::new(gpu.committed(&desc, States::COPY_DEST)?), pattern(1, 64 * 64 * 4));
    gpu.queue.upload_texture(&owner, States::COPY_DEST, &texels)?;
    let (image, plan) = owner.raw_image().expect("it is a texture");
    let layout = ImageLayout::SHADER_READ_ONLY_OPTIMAL;
    let barrier = [vk::ImageMemoryBarrier2::default()
        .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
        .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        .old_layout(ImageLayout::GENERAL)
        .new_layout(layout)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(image)
        .subresource_range(plan.full_range())];
    let info = vk::DependencyInfo::default().image_memory_barriers(&barrier);
    // SAFETY: the barrier is valid, and the image is used through its wrapper from here on.
    gpu.submit(|list| unsafe {
        list.record_raw(&[], |device, commands| device.cmd_pipeline_barrier2(commands, &info))
    })?;

    let foreign = ForeignImage {
        image,
        flags: plan.flags,
        usage: plan.usage,
        layout,
        owner: Box::new(owner.clone()),
    };
    // SAFETY: douze made the image from this description, and its last work is on the DIRECT queue.
    let wrapped = unsafe { gpu.device.wrap_image(foreign, &desc, States::COMMON) }?;
    let (copy, gate) = (gpu.committed(&desc, States::COMMON)?, gpu.device.create_fence(0));
    let queue = gpu.device.create_command_queue(Type::Copy);
    queue.wait(&gate, 1)?;
    gpu.submit_on(&queue, |list| list.copy_resource(&copy, &wrapped))?;
    drop(wrapped);
    assert_eq!(Arc::strong_count(&owner), 2);
    gate.signal(1)?;
    assert!(queue.read_texture(&copy, States::COMMON)? == texels);
    gpu.device.wait_idle()?;
    assert_eq!(Arc::strong_count(&owner), 1);
    Ok(())
}

/// douze drops objects under its own locks, which an owner's destructor may need.
fn dropping_other_objects_never_drops_an_images_owner(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(Format::R8Unorm, 4, 4);
    let original = gpu.committed(&desc, States::COMMON)?;
    let buffers = (0..200).map(|_| gpu.buffer(4)).collect::<douze::Result<Vec<_>>>()?;
    gpu.run(|_| ())?;
    let (image, plan) = original.raw_image().expect("it is a texture");
    let owner = Arc::new(gpu.device.create_fence(0));
    let (flags, usage, layout, weak) =
        (plan.flags, plan.usage, ImageLayout::GENERAL, Arc::downgrade(&owner));
    let foreign = ForeignImage { image, flags, usage, layout, owner: Box::new(owner) };
    // SAFETY: douze made the image from this description, and its work is over.
    let wrapped = unsafe { gpu.device.wrap_image(foreign, &desc, States::COMMON) }?;

    // The owner waits for work that a semaphore of the test's own holds up.
    let raw = gpu.device.raw();
    let mut kind =
        vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
    // SAFETY: douze enables timeline semaphores.
    let gate = unsafe {
        raw.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None)
    }?;
    let wait = vk::SemaphoreSubmitInfo::default().semaphore(gate).value(1);
    let waits = [wait.stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)];
    let batch = vk::SubmitInfo2::default().wait_semaphore_infos(&waits);
    // SAFETY: the queue is lent for the call, and the semaphore is signalled below.
    let submit = |queue| unsafe { raw.queue_submit2(queue, &[batch], vk::Fence::null()) };
    gpu.queue.submit_raw(submit)??;
    drop(wrapped);
    // SAFETY: the queue is locked for the wait, after which nothing uses the semaphore.
    unsafe {
        raw.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(gate).value(1))?;
        raw.queue_wait_idle(*gpu.device.lock_raw_queue(Type::Direct))?;
        raw.destroy_semaphore(gate, None);
    }
    drop(buffers);
    assert_eq!(weak.strong_count(), 1);
    gpu.device.wait_idle()?;
    assert_eq!(weak.strong_count(), 0);
    Ok(())
}

fn raw_commands_see_the_barriers_around_them(gpu: &Gpu) -> Result<()> {
    let (upload, buffer, readback) = (gpu.upload(b"12345678")?, gpu.buffer(8)?, gpu.readback(8)?);
    let bytes = buffer.raw_buffer().expect("it is a buffer");
    gpu.run(|list| {
        list.copy_resource(&buffer, &upload);
        // SAFETY: the fill is within the buffer, which is named.
        unsafe {
            list.record_raw(&[(&buffer, States::COPY_DEST)], |device, commands| {
                device.cmd_fill_buffer(commands, bytes.buffer, bytes.offset + 4, 4, 0x2A2A_2A2A);
            });
        }
        list.transition(&buffer, States::COPY_DEST, States::COPY_SOURCE);
        list.copy_resource(&readback, &buffer);
    })?;
    assert_eq!(readback.read_to_vec()?, b"1234****");
    Ok(())
}

fn raw_submissions_are_refused_on_a_parked_queue(gpu: &Gpu) -> Result<()> {
    let gate = gpu.device.create_fence(0);
    gpu.queue.wait(&gate, 1)?;
    assert_error!(gpu.queue.submit_raw(|_| ()), Error::Usage(UsageError::QueueParked));
    gate.signal(1)?;
    assert_eq!(gpu.queue.submit_raw(|queue| queue)?, *gpu.device.lock_raw_queue(Type::Direct));
    Ok(())
}

fn a_raw_submission_sees_the_tile_mappings_before_it(gpu: &Gpu) -> Result<()> {
    let reserved = gpu.reserved(&douze::ResourceDesc::buffer(douze::TILE_BYTES))?;
    let bytes = reserved.raw_buffer().expect("it is a buffer");
    gpu.map_whole(&reserved)?;
    run_own_commands(gpu, |commands| {
        let raw = gpu.device.raw();
        // SAFETY: the command buffer is open, and the fill is within the buffer.
        unsafe { raw.cmd_fill_buffer(commands, bytes.buffer, bytes.offset, 4, 0x2A2A_2A2A) };
        Ok(())
    })?;
    assert_eq!(gpu.queue.read_buffer(&reserved, 0, 4)?, b"****");
    Ok(())
}

fn an_acceleration_structure_is_built_through_raw_commands(gpu: &Gpu) -> Result<()> {
    require!(
        gpu.device.capabilities().features.contains(Features::ACCELERATION_STRUCTURE),
        "acceleration structures"
    );
    let api = khr::acceleration_structure::Device::new(
        gpu.device.adapter().instance().raw(),
        gpu.device.raw(),
    );
    let corners = [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_ne_bytes);
    let vertices = gpu.upload(corners.as_flattened())?;
    let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
        .vertex_format(vk::Format::R32G32B32_SFLOAT)
        .vertex_data(vk::DeviceOrHostAddressConstKHR {
            device_address: vertices.get_gpu_virtual_address()?,
        })
        .vertex_stride(12)
        .max_vertex(2)
        .index_type(vk::IndexType::NONE_KHR);
    let geometry = [vk::AccelerationStructureGeometryKHR::default()
        .geometry_type(vk::GeometryTypeKHR::TRIANGLES)
        .geometry(vk::AccelerationStructureGeometryDataKHR { triangles })];
    let kind = vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL;
    let build = vk::AccelerationStructureBuildGeometryInfoKHR::default()
        .ty(kind)
        .flags(vk::BuildAccelerationStructureFlagsKHR::ALLOW_COMPACTION)
        .geometries(&geometry);
    let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
    let on_device = vk::AccelerationStructureBuildTypeKHR::DEVICE;
    // SAFETY: the feature is enabled, and there is one count for the one geometry.
    unsafe { api.get_acceleration_structure_build_sizes(on_device, &build, &[1], &mut sizes) };

    let writable = |size, state| -> douze::Result<Resource> {
        gpu.committed(
            &ResourceDesc::buffer(size).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS),
            state,
        )
    };
    let structure_state = States::RAYTRACING_ACCELERATION_STRUCTURE;
    let storage = writable(sizes.acceleration_structure_size, structure_state)?;
    let scratch = writable(sizes.build_scratch_size + 256, States::COMMON)?;
    let bytes = storage.raw_buffer().expect("it is a buffer");
    let info = vk::AccelerationStructureCreateInfoKHR::default()
        .buffer(bytes.buffer)
        .offset(bytes.offset)
        .size(sizes.acceleration_structure_size)
        .ty(kind);
    let query_type = vk::QueryType::ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;
    let queries = vk::QueryPoolCreateInfo::default().query_type(query_type).query_count(1);
    let scratch_address = scratch.get_gpu_virtual_address()?.next_multiple_of(256);
    let mut compacted = [0u64];

    // SAFETY: every object is of this device, and is destroyed only after `run` has waited.
    unsafe {
        let structure = api.create_acceleration_structure(&info, None)?;
        let pool = gpu.device.raw().create_query_pool(&queries, None)?;
        let build = build
            .dst_acceleration_structure(structure)
            .scratch_data(vk::DeviceOrHostAddressKHR { device_address: scratch_address });
        let range = [vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(1)];
        gpu.run(|list| {
            let uses = [
                (&storage, structure_state),
                (&scratch, States::UNORDERED_ACCESS),
                (&vertices, States::NON_PIXEL_SHADER_RESOURCE),
            ];
            list.record_raw(&uses, |_, commands| {
                api.cmd_build_acceleration_structures(commands, &[build], &[&range])
            });
            list.resource_barrier(&[ResourceBarrier::Uav(Some(&storage))]);
            list.record_raw(&uses[..1], |device, commands| {
                device.cmd_reset_query_pool(commands, pool, 0, 1);
                api.cmd_write_acceleration_structures_properties(
                    commands,
                    &[structure],
                    query_type,
                    pool,
                    0,
                );
            });
        })?;
        let read = gpu.device.raw().get_query_pool_results(
            pool,
            0,
            &mut compacted,
            vk::QueryResultFlags::TYPE_64,
        );
        gpu.device.raw().destroy_query_pool(pool, None);
        api.destroy_acceleration_structure(structure, None);
        read?;
    }
    assert!((1..=sizes.acceleration_structure_size).contains(&compacted[0]), "{compacted:?}");
    Ok(())
}
