//! Heaps, resources and fences that two devices or two processes have in common.

use std::io::{Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use douze::{ResourceStates as States, *};
use douze_tests::{Gpu, Result, assert_error, layer_is_older_than, pattern, require, scenarios};

scenarios![
    a_texture_and_a_fence_cross_two_processes,
    a_buffer_outlives_its_creator_and_is_passed_on,
    placed_resources_meet_in_a_shared_heap,
    a_shared_fence_releases_queues_and_callbacks_and_rewinds,
    only_shared_objects_have_handles,
    files_that_are_not_handles_are_refused,
];

/// Set in the second process, whose standard input and error are the handles.
const IS_GUEST: &str = "DOUZE_TEST_GUEST";
/// Bounds a wait, so that a fault fails the test in place of hanging it.
const PATIENCE: Duration = Duration::from_secs(120);

fn shared(gpu: &Gpu, desc: &ResourceDesc) -> Result<Resource> {
    require!(
        gpu.device.capabilities().features.contains(Features::EXTERNAL_MEMORY),
        "shared memory"
    );
    Ok(gpu.device.create_committed_resource(
        HeapType::Default,
        HeapFlags::SHARED,
        desc,
        States::COMMON,
    )?)
}

fn picture() -> ResourceDesc {
    ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 64, 32)
}

/// Layer 1.3.239 overlooks an acquire from `GENERAL` to `GENERAL`, and takes the image for undefined.
fn require_acquires() -> Result<()> {
    let is_old = layer_is_older_than(ash::vk::make_api_version(0, 1, 3, 240));
    require!(!is_old, "a validation layer that sees a shared image acquired");
    Ok(())
}

fn handle_of(fd: impl Into<OwnedFd>) -> SharedHandle {
    // SAFETY: these tests forge no handle.
    unsafe { SharedHandle::from_fd(fd.into()) }
}

fn a_texture_and_a_fence_cross_two_processes(gpu: &Gpu) -> Result<()> {
    require_acquires()?;
    let texels = pattern(1, 64 * 32 * 4);
    if std::env::var_os(IS_GUEST).is_some() {
        return check_and_paint_over(gpu, &texels);
    }
    let texture = shared(gpu, &picture().with_flags(ResourceFlags::ALLOW_RENDER_TARGET))?;
    let fence = gpu.device.create_shared_fence(0)?;
    let name = format!("a_texture_and_a_fence_cross_two_processes::{:?}", gpu.profile);
    let mut guest = Command::new(std::env::current_exe()?)
        .arg(name.to_lowercase())
        .env(IS_GUEST, "1")
        .stdin(OwnedFd::from(gpu.device.create_shared_resource_handle(&texture)?))
        .stderr(OwnedFd::from(fence.create_shared_handle()?))
        .stdout(std::process::Stdio::piped())
        .spawn()?;

    gpu.queue.upload_texture(&texture, States::COMMON, &texels)?;
    gpu.queue.signal(&fence, 1)?;
    let mut printed = String::new();
    guest.stdout.take().expect("it is piped").read_to_string(&mut printed)?;
    assert!(guest.wait()?.success(), "{printed}");
    assert_eq!(fence.get_completed_value(), 2, "{printed}");
    assert_eq!(gpu.queue.read_texture(&texture, States::COMMON)?, [0, 255, 0, 255].repeat(64 * 32));
    Ok(())
}

/// The second process's half.
fn check_and_paint_over(gpu: &Gpu, texels: &[u8]) -> Result<()> {
    let texture = handle_of(std::io::stdin().as_fd().try_clone_to_owned()?);
    let fence = handle_of(std::io::stderr().as_fd().try_clone_to_owned()?);
    let (texture, fence) =
        (gpu.device.open_shared_resource(&texture)?, gpu.device.open_shared_fence(&fence)?);
    anyhow::ensure!(fence.wait_timeout(1, PATIENCE)?, "the first process never signalled");
    anyhow::ensure!(
        gpu.queue.read_texture(&texture, States::COMMON)? == texels,
        "the texels differ"
    );

    let view = gpu.device.render_target_view(&texture, None)?;
    gpu.submit(|list| {
        list.transition(&texture, States::COMMON, States::RENDER_TARGET);
        list.clear_render_target_view(&view, [0.0, 1.0, 0.0, 1.0], &[]);
        list.transition(&texture, States::RENDER_TARGET, States::COMMON);
    })?;
    gpu.queue.signal(&fence, 2)?;
    Ok(fence.wait(2)?)
}

fn a_buffer_outlives_its_creator_and_is_passed_on(gpu: &Gpu) -> Result<()> {
    let (creator, bytes) = (gpu.another(|_| {})?, pattern(2, 1001));
    let handle = creator
        .device
        .create_shared_resource_handle(&shared(&creator, &ResourceDesc::buffer(1001))?)?;
    drop(creator);

    let opened = gpu.device.open_shared_resource(&handle)?;
    assert_eq!(gpu.read_buffer(&opened)?, [0; 1001]);
    assert!(
        opened.get_heap_properties().is_some_and(|(_, flags)| flags.contains(HeapFlags::SHARED))
    );
    let source = gpu.upload(&bytes)?;
    gpu.run(|list| list.copy_resource(&opened, &source))?;

    let third = gpu.another(|_| {})?;
    let again =
        third.device.open_shared_resource(&gpu.device.create_shared_resource_handle(&opened)?)?;
    assert_eq!(third.read_buffer(&again)?, bytes);
    Ok(())
}

fn placed_resources_meet_in_a_shared_heap(gpu: &Gpu) -> Result<()> {
    require!(
        gpu.device.capabilities().features.contains(Features::EXTERNAL_MEMORY),
        "shared memory"
    );
    require_acquires()?;
    let (other, bytes) = (gpu.another(|_| {})?, pattern(3, 64 * 32 * 4));
    let target = picture().with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let kinds = [
        (ResourceDesc::buffer(bytes.len() as u64), HeapCategory::Buffers),
        (picture(), HeapCategory::OtherTextures),
        (target, HeapCategory::Targets),
    ];
    for (desc, category) in kinds {
        let flags = category.only_flags() | HeapFlags::SHARED;
        let heap =
            gpu.device.create_heap(&HeapDesc::new(2 << 20, HeapType::Default).with_flags(flags))?;
        let opened =
            other.device.open_shared_heap(&gpu.device.create_shared_heap_handle(&heap)?)?;
        assert_eq!(opened.get_desc(), heap.get_desc());

        let written =
            other.device.create_placed_resource(&opened, 1 << 20, &desc, States::COMMON)?;
        if desc.is_buffer() {
            let source = other.upload(&bytes)?;
            other.submit(|list| list.copy_resource(&written, &source))?;
        } else {
            other.queue.upload_texture(&written, States::COMMON, &bytes)?;
        }
        other.queue.wait_idle()?;
        let read = gpu.device.create_placed_resource(&heap, 1 << 20, &desc, States::COMMON)?;
        let found = match desc.is_buffer() {
            true => gpu.read_buffer(&read)?,
            false => gpu.queue.read_texture(&read, States::COMMON)?,
        };
        assert!(found == bytes, "{category:?}");
    }
    Ok(())
}

/// Nobody reads the fence, so each device must pass its signals on by itself.
fn a_shared_fence_releases_queues_and_callbacks_and_rewinds(gpu: &Gpu) -> Result<()> {
    let (other, fence) = (gpu.another(|_| {})?, gpu.device.create_shared_fence(3)?);
    let handle = fence.create_shared_handle()?;
    let opened = other.device.open_shared_fence(&handle)?;
    assert_eq!(opened.get_completed_value(), 3);

    let (source, readback) = (other.upload(b"douze")?, other.readback(5)?);
    other.queue.wait(&opened, 4)?;
    other.submit(|list| list.copy_resource(&readback, &source))?;
    other.queue.signal(&opened, 5)?;
    drop(opened);
    let (sender, receiver) = mpsc::channel();
    fence.on_completion(5, move || _ = sender.send(()))?;
    assert_eq!(readback.read_to_vec()?, [0; 5]);
    gpu.queue.signal(&fence, 4)?;
    receiver.recv_timeout(PATIENCE)?;
    assert_eq!(readback.read_to_vec()?, b"douze");

    other.device.open_shared_fence(&handle)?.signal(1)?;
    assert_eq!(fence.get_completed_value(), 1);
    Ok(())
}

fn only_shared_objects_have_handles(gpu: &Gpu) -> Result<()> {
    let device = &gpu.device;
    for result in [
        device.create_shared_resource_handle(&gpu.buffer(16)?),
        device.create_shared_heap_handle(&gpu.heap(1 << 16, HeapCategory::Buffers)?),
        device.create_fence(0).create_shared_handle(),
    ] {
        assert_error!(result, Error::Sharing(SharingError::NotShared { .. }));
    }
    let lesser = gpu.narrowed(|device| device.features -= Features::EXTERNAL_MEMORY)?;
    for desc in [picture(), ResourceDesc::buffer(16)] {
        let result = lesser.device.create_committed_resource(
            HeapType::Default,
            HeapFlags::SHARED,
            &desc,
            States::COMMON,
        );
        assert_error!(result, Error::Usage(UsageError::Unsupported { .. }));
    }
    Ok(())
}

fn files_that_are_not_handles_are_refused(gpu: &Gpu) -> Result<()> {
    let handle = gpu.device.create_shared_resource_handle(&shared(gpu, &picture())?)?;
    assert_error!(
        gpu.device.open_shared_fence(&handle),
        Error::Sharing(SharingError::WrongKind { .. })
    );
    let unlike = gpu
        .narrowed(|device| device.features -= Features::BUFFER_ADDRESS | Features::MIRROR_CLAMP)?;
    assert_error!(
        unlike.device.open_shared_handle(&handle),
        Error::Sharing(SharingError::OtherDriver)
    );

    let mut drained = UnixStream::from(OwnedFd::from(handle));
    drained.read_to_end(&mut Vec::new())?;
    let ((mut writer, talking), (_peer, silent)) = (UnixStream::pair()?, UnixStream::pair()?);
    writer.write_all(&[7; 64])?;
    let file = std::fs::File::open(std::env::current_exe()?)?;
    for handle in [handle_of(drained), handle_of(talking), handle_of(silent), handle_of(file)] {
        assert_error!(
            gpu.device.open_shared_handle(&handle),
            Error::Sharing(SharingError::NotAHandle)
        );
    }
    Ok(())
}
