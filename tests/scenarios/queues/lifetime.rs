//! Objects that are dropped, reset or reused while work still needs them.

use douze::{
    CommandListType as Type, Error, HeapCategory, ResourceDesc, ResourceStates as States, Uploader,
    UsageError,
};
use douze_tests::{Gpu, Result, assert_error, pattern, scenarios};

scenarios![
    a_buffer_dropped_before_its_copy_runs_still_delivers,
    a_placed_resource_keeps_its_heap_alive,
    objects_outlive_their_device_in_any_order,
    work_that_is_parked_for_ever_leaks_nothing,
    an_allocator_that_is_reset_in_flight_keeps_the_work,
    a_list_is_refused_while_open_spoiled_pending_or_stale,
    an_allocator_serves_one_open_list_of_its_type,
    objects_of_another_device_are_refused,
    a_closed_list_holds_nothing_once_its_allocator_is_reset,
    a_dropped_uploaders_failure_reaches_the_next_call,
];

fn a_buffer_dropped_before_its_copy_runs_still_delivers(gpu: &Gpu) -> Result<()> {
    let (upload, readback, gate) =
        (gpu.upload(b"douze")?, gpu.readback(5)?, gpu.device.create_fence(0));
    gpu.queue.wait(&gate, 1)?;
    gpu.submit(|list| list.copy_buffer_region(&readback, 0, &upload, 0, 5))?;
    drop(upload);
    let _successor = gpu.upload(b"other")?;
    gate.signal(1)?;
    assert_eq!(gpu.read_buffer(&readback)?, b"douze");
    Ok(())
}

fn a_placed_resource_keeps_its_heap_alive(gpu: &Gpu) -> Result<()> {
    let (heap, bytes) = (gpu.heap(64 << 10, HeapCategory::Buffers)?, pattern(1, 4096));
    let placed =
        gpu.device.create_placed_resource(&heap, 0, &ResourceDesc::buffer(4096), States::COMMON)?;
    let upload = gpu.upload(&bytes)?;
    gpu.run(|list| list.copy_buffer_region(&placed, 0, &upload, 0, 4096))?;
    drop(heap);
    // This would take the heap's memory, and zero it.
    let _successor = gpu.heap(64 << 10, HeapCategory::Buffers)?;
    assert!(gpu.read_buffer(&placed)? == bytes);
    Ok(())
}

fn objects_outlive_their_device_in_any_order(gpu: &Gpu) -> Result<()> {
    for seed in 0..4 {
        let other = gpu.another(|_| {})?;
        let (upload, readback) = (other.upload(b"last")?, other.readback(4)?);
        let heap = other.heap(1 << 20, HeapCategory::Buffers)?;
        let placed = other.device.create_placed_resource(
            &heap,
            0,
            &ResourceDesc::buffer(4),
            States::COMMON,
        )?;
        let (allocator, fence) =
            (other.device.create_command_allocator(Type::Direct), other.device.create_fence(0));
        let mut list = other.device.create_command_list(&allocator)?;
        list.copy_buffer_region(&placed, 0, &upload, 0, 4);
        list.copy_buffer_region(&readback, 0, &upload, 0, 4);
        list.close()?;
        other.queue.execute_command_lists(&[&list])?;
        let mut objects: [Box<dyn std::any::Any>; 7] = [
            Box::new(other),
            Box::new(upload),
            Box::new(heap),
            Box::new(placed),
            Box::new(allocator),
            Box::new(fence),
            Box::new(list),
        ];
        if seed > 0 {
            fastrand::Rng::with_seed(seed).shuffle(&mut objects);
        }
        drop(objects);
        // The last of the device, its queue and its fence has waited for the work.
        assert_eq!(readback.read_to_vec()?, b"last");
    }
    Ok(())
}

fn work_that_is_parked_for_ever_leaks_nothing(gpu: &Gpu) -> Result<()> {
    let (upload, readback, fence) =
        (gpu.upload(b"lost")?, gpu.readback(4)?, gpu.device.create_fence(0));
    gpu.queue.wait(&fence, 1)?;
    gpu.submit(|list| list.copy_buffer_region(&readback, 0, &upload, 0, 4))?;
    gpu.queue.signal(&fence, 1)?;
    gpu.device.wait_idle()?;
    assert_eq!(readback.read_to_vec()?, [0; 4]);
    Ok(())
}

fn an_allocator_that_is_reset_in_flight_keeps_the_work(gpu: &Gpu) -> Result<()> {
    let bytes = pattern(2, 20);
    let (upload, readback, gate) =
        (gpu.upload(&bytes)?, gpu.readback(20)?, gpu.device.create_fence(0));
    let allocator = gpu.device.create_command_allocator(Type::Direct);
    let mut list = gpu.device.create_closed_command_list(Type::Direct);
    gpu.queue.wait(&gate, 1)?;
    for at in 0..20 {
        allocator.reset()?;
        list.reset(&allocator)?;
        list.copy_buffer_region(&readback, at, &upload, at, 1);
        list.close()?;
        gpu.queue.execute_command_lists(&[&list])?;
    }
    drop((allocator, list));
    gate.signal(1)?;
    assert_eq!(gpu.read_buffer(&readback)?, bytes);
    Ok(())
}

fn a_list_is_refused_while_open_spoiled_pending_or_stale(gpu: &Gpu) -> Result<()> {
    let (from, to, gate) = (gpu.buffer(4)?, gpu.buffer(4)?, gpu.device.create_fence(0));
    let allocator = gpu.device.create_command_allocator(Type::Direct);
    let mut list = gpu.device.create_command_list(&allocator)?;
    list.copy_buffer_region(&to, 0, &from, 0, 4);
    assert_error!(gpu.queue.execute_command_lists(&[&list]), Error::Usage(UsageError::ListOpen));
    assert_error!(list.reset(&allocator), Error::Usage(UsageError::ListOpen));
    list.close()?;
    assert_error!(list.close(), Error::Usage(UsageError::ListClosed));
    assert_error!(
        gpu.queue.execute_command_lists(&[&list, &list]),
        Error::Usage(UsageError::ListPending)
    );
    let copy_queue = gpu.device.create_command_queue(Type::Copy);
    assert_error!(
        copy_queue.execute_command_lists(&[&list]),
        Error::Usage(UsageError::WrongListType { .. })
    );

    gpu.queue.wait(&gate, 1)?;
    gpu.queue.execute_command_lists(&[&list])?;
    assert_error!(gpu.queue.execute_command_lists(&[&list]), Error::Usage(UsageError::ListPending));
    gate.signal(1)?;
    gpu.queue.wait_idle()?;
    gpu.queue.execute_command_lists(&[&list])?;
    gpu.queue.wait_idle()?;

    allocator.reset()?;
    assert_error!(
        gpu.queue.execute_command_lists(&[&list]),
        Error::Usage(UsageError::AllocatorWasReset)
    );
    list.copy_buffer_region(&to, 0, &from, 0, 4);
    assert_error!(gpu.queue.execute_command_lists(&[&list]), Error::Usage(UsageError::ListClosed));
    list.reset(&allocator)?;
    list.close()?;
    Ok(gpu.queue.execute_command_lists(&[&list])?)
}

fn an_allocator_serves_one_open_list_of_its_type(gpu: &Gpu) -> Result<()> {
    let allocator = gpu.device.create_command_allocator(Type::Compute);
    let open = gpu.device.create_command_list(&allocator)?;
    assert_error!(
        gpu.device.create_command_list(&allocator),
        Error::Usage(UsageError::AllocatorInUse)
    );
    assert_error!(allocator.reset(), Error::Usage(UsageError::AllocatorInUse));
    drop(open);
    allocator.reset()?;
    let mut direct = gpu.device.create_closed_command_list(Type::Direct);
    assert_error!(direct.reset(&allocator), Error::Usage(UsageError::WrongListType { .. }));
    Ok(gpu.device.create_command_list(&allocator)?.close()?)
}

fn objects_of_another_device_are_refused(gpu: &Gpu) -> Result<()> {
    let other = gpu.another(|_| {})?;
    let (own, foreign, heap) =
        (gpu.buffer(4)?, other.buffer(4)?, other.heap(1 << 16, HeapCategory::Buffers)?);
    let results = [
        gpu.submit(|list| list.copy_buffer_region(&own, 0, &foreign, 0, 4)),
        gpu.submit(|list| list.transition(&foreign, States::COMMON, States::COPY_DEST)),
        gpu.submit(|list| list.discard_resource(&foreign, None)),
        gpu.device
            .create_placed_resource(&heap, 0, &ResourceDesc::buffer(4), States::COMMON)
            .map(drop),
        gpu.device
            .create_command_list(&other.device.create_command_allocator(Type::Direct))
            .map(drop),
        gpu.queue.execute_command_lists(&[&other.record(Type::Direct, |_| {})?]),
    ];
    for result in results {
        assert_error!(result, Error::Usage(UsageError::OtherDevice { .. }));
    }
    Ok(())
}

fn a_closed_list_holds_nothing_once_its_allocator_is_reset(gpu: &Gpu) -> Result<()> {
    let (source, before) = (gpu.upload(b"pool")?, gpu.device.memory_statistics().used);
    let [first, second] = [(); 2].map(|()| gpu.device.create_command_allocator(Type::Direct));
    let mut pool = Vec::new();
    for _ in 0..4 {
        let mut list = gpu.device.create_command_list(&first)?;
        list.copy_buffer_region(&gpu.buffer(1 << 20)?, 0, &source, 0, 4);
        list.close()?;
        gpu.queue.execute_command_lists(&[&list])?;
        pool.push(list);
    }
    // This one has moved on, and the first allocator has no say over it.
    pool[0].reset(&second)?;
    pool[0].close()?;
    gpu.queue.wait_idle()?;
    first.reset()?;
    assert!(gpu.device.memory_statistics().used < before + (1 << 20));
    gpu.queue.execute_command_lists(&[&pool[0]])?;
    assert_error!(
        gpu.queue.execute_command_lists(&[&pool[1]]),
        Error::Usage(UsageError::AllocatorWasReset)
    );
    Ok(())
}

fn a_dropped_uploaders_failure_reaches_the_next_call(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.another(|options| options.debug_layer = Some(true))?;
    let desc = ResourceDesc::texture_2d(douze::Format::R8Unorm, 1, 1);
    let texture = gpu.committed(&desc, States::COPY_SOURCE)?;
    Uploader::new(&gpu.queue).upload_texture(&texture, States::COPY_DEST, &[1])?;
    assert_error!(gpu.queue.wait_idle(), Error::Debug(_));
    gpu.queue.wait_idle()?;

    // A queue that the uploader owns is gone too, which leaves the device to say so.
    Uploader::new(gpu.device.create_command_queue(Type::Direct)).upload_texture(
        &texture,
        States::COPY_DEST,
        &[1],
    )?;
    assert_error!(gpu.device.wait_idle(), Error::Debug(_));
    Ok(gpu.device.wait_idle()?)
}
