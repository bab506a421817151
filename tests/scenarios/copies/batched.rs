//! Copies that the encoder joins, moves or makes a reason not to zero.

use douze::{ResourceStates as States, *};
use douze_tests::{Gpu, Result, pattern, require, scenarios, set_compute, shader, word_bytes};

scenarios![
    the_last_of_many_small_copies_to_each_byte_wins,
    a_dispatch_between_runs_of_copies_sees_the_first_and_keeps_its_arguments,
    the_barriers_after_many_uploads_go_out_as_one,
    the_mips_that_an_upload_leaves_out_are_zero,
    a_texture_that_is_read_before_its_upload_is_zero,
    a_texture_whose_upload_is_skipped_is_zero,
];

fn the_last_of_many_small_copies_to_each_byte_wins(gpu: &Gpu) -> Result<()> {
    const SIZE: usize = 16 << 10;
    let (bytes, mut random) = (pattern(1, SIZE), fastrand::Rng::with_seed(3));
    let (upload, mut expected) = (gpu.upload(&bytes)?, [[0; SIZE]; 3]);
    let buffers = [gpu.buffer(SIZE as u64)?, gpu.buffer(SIZE as u64)?, gpu.buffer(SIZE as u64)?];
    for list_type in [CommandListType::Direct, CommandListType::Compute, CommandListType::Copy] {
        let queue = gpu.device.create_command_queue(list_type);
        gpu.submit_on(&queue, |list| {
            for _ in 0..300 {
                // Now and then one is too large, or too little aligned, to join the others.
                let (unit, most) =
                    [(1, 50), (4, 2000)].get(random.usize(..50)).map_or((4, 100), |it| *it);
                let size = unit * random.usize(1..most);
                let [to, from] = [(); 2].map(|()| unit * random.usize(..(SIZE - size) / unit));
                let which = random.usize(..buffers.len());
                list.copy_buffer_region(
                    &buffers[which],
                    to as u64,
                    &upload,
                    from as u64,
                    size as u64,
                );
                expected[which][to..to + size].copy_from_slice(&bytes[from..from + size]);
            }
        })?;
        queue.wait_idle()?;
        for (buffer, expected) in buffers.iter().zip(&expected) {
            assert!(gpu.read_buffer(buffer)? == expected, "on a {list_type} queue");
        }
    }
    Ok(())
}

fn a_dispatch_between_runs_of_copies_sees_the_first_and_keeps_its_arguments(
    gpu: &Gpu,
) -> Result<()> {
    let parameters = [RootParameter::cbv(0), RootParameter::uav(0)];
    let pipeline = gpu.compute(shader!("lowering_constants"), parameters)?;
    let upload = gpu.upload(&word_bytes(&Vec::from_iter(0..128)))?;
    let (constants, results) = (gpu.buffer(256)?, gpu.results(8)?);
    let firsts = [gpu.readback(4)?, gpu.readback(4)?];
    gpu.run(|list| {
        set_compute(list, &pipeline);
        list.set_compute_root_constant_buffer_view(0, &constants, 0);
        list.set_compute_root_unordered_access_view(1, &results, 0);
        for (start, first) in [0, 256].into_iter().zip(&firsts) {
            for at in (0..64).rev().map(|word| 4 * word) {
                list.copy_buffer_region(&constants, at, &upload, start + at, 4);
            }
            list.transition(&constants, States::COPY_DEST, States::VERTEX_AND_CONSTANT_BUFFER);
            list.dispatch(1, 1, 1);
            list.transition(&constants, States::VERTEX_AND_CONSTANT_BUFFER, States::COPY_DEST);
            list.transition(&results, States::UNORDERED_ACCESS, States::COPY_SOURCE);
            list.copy_buffer_region(first, 0, &results, 0, 4);
            list.transition(&results, States::COPY_SOURCE, States::UNORDERED_ACCESS);
        }
    })?;
    // The shader adds words 0 and 3.
    assert_eq!([gpu.read_words(&firsts[0])?, gpu.read_words(&firsts[1])?], [[3], [64 + 67]]);
    Ok(())
}

const MIP_BYTES: [usize; 3] = [64, 16, 4];

/// A new texture whose memory, as far as the allocator allows, last held texels of 0xff.
fn recycled_texture(gpu: &Gpu, state: States) -> Result<Resource> {
    let desc = ResourceDesc::texture_2d(Format::R32Uint, 4, 4).with_mips(3);
    let earlier = gpu.committed(&desc, States::COMMON)?;
    gpu.queue.upload_texture(&earlier, States::COMMON, &vec![0xff; MIP_BYTES.iter().sum()])?;
    gpu.device.wait_idle()?;
    drop(earlier);
    Ok(gpu.committed(&desc, state)?)
}

/// Fills these mips of `texture` from `upload`.
fn upload_mips(
    gpu: &Gpu,
    list: &mut CommandList,
    texture: &Resource,
    upload: &Resource,
    mips: &[u32],
) {
    for &mip in mips {
        let footprints = gpu.device.get_copyable_footprints(&texture.get_desc(), mip, 1, 0);
        let from =
            CopyLocation::footprint(upload, footprints.expect("it has the mip").entries[0].placed);
        list.copy_texture_region(
            CopyLocation::subresource(texture, mip),
            Position::ORIGIN,
            from,
            None,
        );
    }
}

fn the_barriers_after_many_uploads_go_out_as_one(gpu: &Gpu) -> Result<()> {
    let (upload, read) = (gpu.upload(&[7; 1024])?, States::PIXEL_SHADER_RESOURCE);
    let desc = ResourceDesc::texture_2d(Format::R32Uint, 4, 4).with_mips(3);
    let textures = (0..10).map(|_| gpu.committed(&desc, States::COPY_DEST));
    let textures = textures.collect::<douze::Result<Vec<_>>>()?;
    let list = gpu.record(CommandListType::Direct, |list| {
        for texture in &textures {
            upload_mips(gpu, list, texture, &upload, &[0, 1, 2]);
            list.transition(texture, States::COPY_DEST, read);
        }
    })?;
    assert_eq!(list.emitted_barriers().len(), 1);
    gpu.queue.execute_command_lists(&[&list])?;
    for texture in &textures {
        assert_eq!(gpu.queue.read_texture(texture, read)?, vec![7; MIP_BYTES.iter().sum()]);
    }
    Ok(())
}

fn the_mips_that_an_upload_leaves_out_are_zero(gpu: &Gpu) -> Result<()> {
    let upload = gpu.upload(&[7; 1024])?;
    for mips in [&[0, 1, 2][..], &[0, 1], &[1, 2], &[0, 2], &[0, 0, 2], &[2, 1, 0]] {
        let texture = recycled_texture(gpu, States::COPY_DEST)?;
        gpu.run(|list| upload_mips(gpu, list, &texture, &upload, mips))?;
        let bytes = (0..)
            .zip(MIP_BYTES)
            .flat_map(|(mip, size)| vec![7 * u8::from(mips.contains(&mip)); size]);
        assert_eq!(
            gpu.queue.read_texture(&texture, States::COPY_DEST)?,
            Vec::from_iter(bytes),
            "{mips:?}"
        );
    }
    Ok(())
}

fn a_texture_that_is_read_before_its_upload_is_zero(gpu: &Gpu) -> Result<()> {
    let upload = gpu.upload(&[7; 1024])?;
    for is_one_list in [true, false] {
        let texture = recycled_texture(gpu, States::COPY_SOURCE)?;
        let copy = gpu.committed(&texture.get_desc(), States::COPY_DEST)?;
        let fill = |list: &mut CommandList| {
            list.transition(&texture, States::COPY_SOURCE, States::COPY_DEST);
            upload_mips(gpu, list, &texture, &upload, &[0, 1, 2]);
        };
        let first = gpu.record(CommandListType::Direct, |list| {
            list.copy_resource(&copy, &texture);
            is_one_list.then(|| fill(list));
        })?;
        let second =
            gpu.record(CommandListType::Direct, |list| _ = (!is_one_list).then(|| fill(list)))?;
        gpu.queue.execute_command_lists(&[&first, &second])?;
        assert_eq!(
            gpu.queue.read_texture(&copy, States::COPY_DEST)?,
            vec![0; MIP_BYTES.iter().sum()]
        );
    }
    Ok(())
}

fn a_texture_whose_upload_is_skipped_is_zero(gpu: &Gpu) -> Result<()> {
    let features = gpu.device.capabilities().features;
    require!(features.contains(Features::CONDITIONAL_RENDERING), "predication");
    let upload = gpu.upload(&[7; 1024])?;
    let texture = recycled_texture(gpu, States::COPY_DEST)?;
    gpu.run(|list| {
        list.set_predication(Some(&upload), 0, PredicationOp::NotEqualZero);
        upload_mips(gpu, list, &texture, &upload, &[0, 1, 2]);
    })?;
    let zeros = vec![0; MIP_BYTES.iter().sum()];
    assert_eq!(gpu.queue.read_texture(&texture, States::COPY_DEST)?, zeros);
    Ok(())
}
