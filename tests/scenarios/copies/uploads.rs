//! The helpers that upload and read back, and the CPU's access to textures.

use douze::Format::*;
use douze::{
    CommandListType, CopyError, CpuPageProperty, Error, HeapCategory, HeapDesc, HeapFlags,
    HeapProperties, HeapType, LayoutPolicy, MemoryPool, Pitches, ResourceDesc, ResourceFlags,
    ResourceStates as States, TexelBox, Uploader, UsageError,
};
use douze_tests::{Gpu, Result, assert_error, pattern, require, scenarios};

scenarios![
    a_texture_returns_to_the_state_it_was_uploaded_in,
    the_helpers_change_layouts_where_each_state_has_its_own,
    an_upload_larger_than_all_staging_memory_arrives_whole,
    many_textures_share_one_submission_and_the_last_upload_wins,
    a_refused_upload_loses_none_of_the_others,
    a_dropped_uploader_still_delivers,
    buffers_of_every_heap_type_are_uploaded_and_read,
    a_placed_target_is_initialised_by_an_upload,
    small_volumes_packed_in_a_cpu_visible_heap_keep_apart,
    the_cpu_reaches_a_box_through_its_own_pitches,
    the_cpu_is_refused_the_textures_that_d3d12_refuses_it,
];

const CPU_VISIBLE: HeapProperties =
    HeapProperties::custom(CpuPageProperty::WriteBack, MemoryPool::L0);

fn a_texture_returns_to_the_state_it_was_uploaded_in(gpu: &Gpu) -> Result<()> {
    upload_and_read_in(
        gpu,
        &[States::COMMON, States::RENDER_TARGET, States::GENERIC_READ, States::COPY_DEST],
    )
}

fn upload_and_read_in(gpu: &Gpu, states: &[States]) -> Result<()> {
    let desc = ResourceDesc::texture_2d(R8G8B8A8Unorm, 5, 3).with_mips(2).with_array_size(2);
    let desc = desc.with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    for &state in states {
        let (texture, mut data) = (gpu.committed(&desc, state)?, pattern(1, 2 * (60 + 8)));
        gpu.queue.upload_texture(&texture, state, &data)?;
        gpu.queue.upload_subresource(&texture, 1, state, b"last mip")?;
        data[60..68].copy_from_slice(b"last mip");

        assert_eq!(gpu.queue.read_texture(&texture, state)?, data);
        assert_eq!(gpu.queue.read_subresource(&texture, 2, state)?, data[68..128]);
    }
    Ok(())
}

fn the_helpers_change_layouts_where_each_state_has_its_own(gpu: &Gpu) -> Result<()> {
    let gpu = &gpu.another(|options| options.layout_policy = Some(LayoutPolicy::PerState))?;
    upload_and_read_in(gpu, &[States::COMMON, States::RENDER_TARGET, States::COPY_DEST])?;
    many_textures_share_one_submission_and_the_last_upload_wins(gpu)
}

fn an_upload_larger_than_all_staging_memory_arrives_whole(gpu: &Gpu) -> Result<()> {
    let queue = gpu.device.create_command_queue(CommandListType::Copy);
    let texture =
        gpu.committed(&ResourceDesc::texture_2d(R32G32Uint, 2051, 2100), States::COMMON)?;
    let size = 2051 * 2100 * 8;
    let data = &pattern(2, 100_003).repeat(size / 100_000 + 1)[..size];
    queue.upload_texture(&texture, States::COMMON, data)?;
    assert!(queue.read_texture(&texture, States::COMMON)? == data);

    let (buffer, data) = (gpu.buffer(18 << 20)?, &data[..17 << 20]);
    queue.upload_buffer(&buffer, 3, data)?;
    assert!(queue.read_buffer(&buffer, 3, 17 << 20)? == data);
    Ok(())
}

fn many_textures_share_one_submission_and_the_last_upload_wins(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(R8Uint, 4, 2);
    let textures =
        (0..40).map(|_| gpu.committed(&desc, States::COMMON)).collect::<Result<Vec<_>, _>>()?;
    let mut uploader = Uploader::new(gpu.device.create_command_queue(CommandListType::Copy));
    let (middle, pitches) = (TexelBox::new(1..3, 0..2, 0..1), Pitches { row: 3, slice: 0 });
    for round in 1..=2 {
        for (texture, fill) in textures.iter().zip(0..) {
            uploader.upload_texture(texture, States::COMMON, &[fill * round; 8])?;
            uploader.upload_region(texture, 0, States::COMMON, middle, b"ab-cd", pitches)?;
        }
        assert_eq!(uploader.submit()?, round.into());
    }
    gpu.queue.wait(uploader.fence(), 2)?;
    for (texture, n) in textures.iter().zip((0..).step_by(2)) {
        assert_eq!(
            gpu.queue.read_texture(texture, States::COMMON)?,
            [n, b'a', b'b', n, n, b'c', b'd', n]
        );
    }
    Ok(())
}

fn a_refused_upload_loses_none_of_the_others(gpu: &Gpu) -> Result<()> {
    let (desc, common) = (ResourceDesc::texture_2d(R8Uint, 2, 2), States::COMMON);
    let (texture, buffer) = (gpu.committed(&desc, common)?, gpu.buffer(4)?);
    let foreign = gpu.another(|_| {})?.committed(&desc, common)?;
    let target = desc.with_flags(ResourceFlags::ALLOW_RENDER_TARGET).with_samples(4);
    let multisampled = gpu.committed(&target, common)?;
    let mut uploader = Uploader::new(&gpu.queue);
    uploader.upload_texture(&texture, common, b"kept")?;

    let mut upload =
        |texture, index, state, data| uploader.upload_subresource(texture, index, state, data);
    assert_error!(
        upload(&texture, 0, common, b"short"),
        Error::Copy(CopyError::PackedSizeDiffers { needed: 4, given: 5 })
    );
    assert_error!(
        upload(&texture, 1, common, b"lost"),
        Error::Copy(CopyError::NoSuchSubresource { .. })
    );
    assert_error!(upload(&texture, 0, States::RENDER_TARGET, b"lost"), Error::State(_));
    assert_error!(upload(&buffer, 0, common, b"lost"), Error::Copy(CopyError::NotATexture));
    assert_error!(
        upload(&multisampled, 0, common, b"lost"),
        Error::Copy(CopyError::SampleCountsDiffer { .. })
    );
    assert_error!(
        upload(&foreign, 0, common, b"lost"),
        Error::Usage(UsageError::OtherDevice { .. })
    );
    assert_error!(
        uploader.upload_buffer(&buffer, u64::MAX, b"lost"),
        Error::Usage(UsageError::OutOfBounds { .. })
    );
    assert_error!(
        uploader.upload_buffer(&texture, 0, b"lost"),
        Error::Usage(UsageError::NotABuffer { .. })
    );
    assert_error!(
        gpu.queue.read_buffer(&buffer, 1, u64::MAX),
        Error::Usage(UsageError::OutOfBounds { .. })
    );
    uploader.finish()?;

    assert_eq!(gpu.queue.read_texture(&texture, common)?, b"kept");
    Ok(())
}

fn a_dropped_uploader_still_delivers(gpu: &Gpu) -> Result<()> {
    let buffer = gpu.buffer(5)?;
    Uploader::new(&gpu.queue).upload_buffer(&buffer, 0, b"douze")?;
    assert_eq!(gpu.queue.read_buffer(&buffer, 0, 5)?, b"douze");
    Ok(())
}

fn buffers_of_every_heap_type_are_uploaded_and_read(gpu: &Gpu) -> Result<()> {
    for buffer in [gpu.buffer(6)?, gpu.upload(&[0; 6])?, gpu.readback(6)?] {
        gpu.queue.upload_buffer(&buffer, 1, b"four")?;
        gpu.queue.upload_buffer(&buffer, 6, b"")?;
        assert_eq!(gpu.queue.read_buffer(&buffer, 0, 6)?, b"\0four\0");
        assert_eq!(gpu.queue.read_buffer(&buffer, 6, 0)?, b"");
    }
    Ok(())
}

fn a_placed_target_is_initialised_by_an_upload(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(R32Uint, 1500, 1500)
        .with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let (heap, state) = (gpu.heap(16 << 20, HeapCategory::Targets)?, States::RENDER_TARGET);
    let target = gpu.device.create_placed_resource(&heap, 0, &desc, state)?;
    // More than one batch, of which only the first may discard.
    let data = pattern(3, 9000).repeat(1000);
    gpu.queue.upload_texture(&target, state, &data)?;
    assert!(gpu.queue.read_texture(&target, state)? == data);
    Ok(())
}

fn small_volumes_packed_in_a_cpu_visible_heap_keep_apart(gpu: &Gpu) -> Result<()> {
    let (desc, pitches) =
        (ResourceDesc::texture_3d(R8G8B8A8Uint, 3, 33, 40), Pitches { row: 12, slice: 12 * 33 });
    let size = gpu.device.allocation_info(&desc)?.size_in_bytes;
    let flags = HeapCategory::OtherTextures.only_flags();
    let heap = gpu.device.create_heap(&HeapDesc::new(3 * size, CPU_VISIBLE).with_flags(flags))?;
    let mut volumes = Vec::new();
    for index in 0..3 {
        let volume =
            gpu.device.create_placed_resource(&heap, index * size, &desc, States::COMMON)?;
        let data = pattern(index, 12 * 33 * 40);
        gpu.device.write_to_subresource(&volume, 0, None, &data, pitches)?;
        volumes.push((volume, data));
    }
    for (volume, data) in volumes {
        assert!(gpu.queue.read_texture(&volume, States::COMMON)? == data);
    }
    Ok(())
}

fn the_cpu_reaches_a_box_through_its_own_pitches(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().gpu_upload, "GPU_UPLOAD heaps");
    let (device, desc) = (&gpu.device, ResourceDesc::texture_3d(R8Uint, 3, 3, 2));
    let volume = device.create_committed_resource(
        HeapType::GpuUpload,
        HeapFlags::NONE,
        &desc,
        States::COMMON,
    )?;
    // The CPU's access must not wait behind a queue that is held back.
    let gate = device.create_fence(0);
    gpu.queue.wait(&gate, 1)?;

    let corner = Some(TexelBox::new(1..3, 1..3, 0..2));
    device.write_to_subresource(
        &volume,
        0,
        corner,
        b"ab-cd--ef-gh",
        Pitches { row: 3, slice: 7 },
    )?;
    let (mut read, bottom) = ([b'.'; 9], Some(TexelBox::new(0..3, 2..3, 0..2)));
    device.read_from_subresource(&volume, 0, bottom, &mut read, Pitches { row: 0, slice: 5 })?;
    assert_eq!(&read, b"\0cd..\0gh.");

    let nothing = Some(TexelBox::new(1..1, 0..3, 0..2));
    device.write_to_subresource(&volume, 0, nothing, b"", Pitches { row: 0, slice: 0 })?;
    gate.signal(1)?;
    assert_eq!(gpu.queue.read_texture(&volume, States::COMMON)?, b"\0\0\0\0ab\0cd\0\0\0\0ef\0gh");
    Ok(())
}

fn the_cpu_is_refused_the_textures_that_d3d12_refuses_it(gpu: &Gpu) -> Result<()> {
    let write = |heap: HeapProperties, desc: ResourceDesc, size: usize| {
        let texture =
            gpu.device.create_committed_resource(heap, HeapFlags::NONE, &desc, States::COMMON)?;
        gpu.device.write_to_subresource(
            &texture,
            0,
            None,
            &[0; 64][..size],
            Pitches { row: 8, slice: 16 },
        )
    };
    let (plain, volume) =
        (ResourceDesc::texture_2d(R32Float, 2, 2), ResourceDesc::texture_3d(R32Float, 2, 2, 2));
    let depth =
        ResourceDesc::texture_2d(D32Float, 2, 2).with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
    write(CPU_VISIBLE, plain, 16)?;
    assert_error!(write(CPU_VISIBLE, plain, 15), Error::Copy(CopyError::MemoryTooSmall { .. }));
    assert_error!(
        write(HeapType::Default.into(), plain, 16),
        Error::Usage(UsageError::TextureNotMappable { .. })
    );
    assert_error!(
        write(CPU_VISIBLE, volume.with_mips(2), 32),
        Error::Usage(UsageError::VolumeWithMipsNotMappable { mips: 2 })
    );
    assert_error!(write(CPU_VISIBLE, depth, 16), Error::Copy(CopyError::DepthStencilOnCpu));
    assert_error!(
        write(CPU_VISIBLE, ResourceDesc::buffer(16), 16),
        Error::Copy(CopyError::NotATexture)
    );
    Ok(())
}
