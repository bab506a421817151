//! Work that can go on for ever without the process growing.
//!
//! These measure the whole process, so they run one at a time and under neither layer.

use anyhow::ensure;
use douze::{CommandListType as Type, DescriptorRange as Range, RootParameter as Parameter, *};
use douze_tests::probe::{Access, Kind, Probe, Route, Subject};
use douze_tests::{Gpu, Result, require, resident_kib, scenarios, set_compute, shader, word_bytes};

scenarios![
    a_ring_of_tables_goes_round_for_ever,
    one_list_can_have_seventy_thousand_different_tables,
    buffer_views_come_and_go,
    texture_views_come_and_go,
    samplers_come_and_go,
    resources_and_their_views_come_and_go,
    a_small_bindless_heap_costs_kilobytes,
    allocators_are_reused_beside_a_parked_queue,
];

fn main() {
    douze_tests::run_bare(&[&[SCENARIOS]]);
}

/// What the allocators of Rust and of the driver may add by fragmenting.
const SLACK_KIB: u64 = 8 << 10;

/// Runs `count` rounds, and asserts that the process stops growing after the first tenth.
fn assert_flat(count: u32, mut round: impl FnMut(u32) -> Result<()>) -> Result<()> {
    (0..count / 10).try_for_each(&mut round)?;
    let warm = resident_kib();
    require!(warm.is_some(), "the size of the process");
    (count / 10..count).try_for_each(round)?;
    let [warm, end] = [warm, resident_kib()].map(Option::unwrap_or_default);
    ensure!(end <= warm + SLACK_KIB, "the process grew from {warm} to {end} KiB");
    Ok(())
}

/// A heap that holds views of textures of 1 to 7, over and over.
fn ring_of(gpu: &Gpu, length: u32) -> Result<(DescriptorHeap, Vec<Subject>)> {
    let views = gpu.views(length)?;
    let subjects = (0..7).map(|slot| Subject::at(gpu, Kind::Texture2d, slot + 1, views.cpu(slot)));
    let (subjects, mut filled) = (subjects.collect::<douze::Result<_>>()?, 7);
    while filled < length {
        let count = filled.min(length - filled);
        gpu.device.copy_descriptors_simple(count, views.cpu(filled), views.cpu(0))?;
        filled += count;
    }
    Ok((views, subjects))
}

fn reusable_list(gpu: &Gpu) -> (CommandAllocator, CommandList) {
    let device = &gpu.device;
    (device.create_command_allocator(Type::Direct), device.create_closed_command_list(Type::Direct))
}

/// Resets both, records `commands` and queues them.
fn resubmit(
    gpu: &Gpu,
    (allocator, list): &mut (CommandAllocator, CommandList),
    commands: impl FnOnce(&mut CommandList),
) -> douze::Result<()> {
    allocator.reset()?;
    list.reset(allocator)?;
    commands(list);
    list.close()?;
    gpu.queue.execute_command_lists(&[list])
}

/// 117,000 tables in all, and no two alike.
fn a_ring_of_tables_goes_round_for_ever(gpu: &Gpu) -> Result<()> {
    const LENGTH: u32 = 1_000_000;
    let ((views, _subjects), probe) =
        (ring_of(gpu, LENGTH)?, Probe::new(gpu, Route::Table, Kind::Texture2d)?);
    let recorder = |_| Ok((reusable_list(gpu), gpu.findings(50)?));
    let mut recorders = (0..18).map(recorder).collect::<Result<Vec<_>>>()?;
    let mut tables = (0..).map(|count| count * 13 % (LENGTH - 1));
    assert_flat(130, |frame| {
        let mut accesses = Vec::new();
        for (list, findings) in &mut recorders {
            accesses = tables.by_ref().take(50).map(Access::at).collect();
            resubmit(gpu, list, |list| probe.record(list, &views, findings, &accesses))?;
        }
        let expected: Vec<_> = accesses.iter().map(|access| access.table % 7 + 1).collect();
        assert_eq!(gpu.read_values(&recorders[17].1)?, expected, "frame {frame}");
        Ok(())
    })
}

fn one_list_can_have_seventy_thousand_different_tables(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    let (views, _subjects) = ring_of(gpu, 70_001)?;
    let accesses: Vec<_> = (0..70_000).map(Access::at).collect();
    let found = Probe::new(gpu, Route::Table, Kind::Texture2d)?.values(gpu, &views, &accesses)?;
    assert_eq!((0..).zip(found).find(|&(table, value)| value != table % 7 + 1), None);
    Ok(())
}

/// 1.2 million different typed views of one buffer, and a tenth as many of two other kinds.
fn buffer_views_come_and_go(gpu: &Gpu) -> Result<()> {
    const WORDS: u32 = 1 << 20;
    for (kind, each_round) in [(Kind::Typed, 12_000), (Kind::RwTyped, 1200), (Kind::Raw, 1200)] {
        let (probe, views) = (Probe::new(gpu, Route::Table, kind)?, gpu.views(2)?);
        let subject = Subject::of(gpu, kind, &Vec::from_iter(0..WORDS))?;
        assert_flat(100, |round| {
            let mut span = Span::ALL;
            for number in round * each_round..(round + 1) * each_round {
                span = Span::new(number / 2, 1 + number % 2);
                subject.describe_part(gpu, kind, span, views.cpu(0))?;
            }
            assert_eq!(probe.values(gpu, &views, &[Access::at(0)])?, [span.first], "{probe}");
            Ok(())
        })?;
    }
    Ok(())
}

/// Views of one texture that differ in their mips, their slices, their swizzle and their clamp.
fn texture_views_come_and_go(gpu: &Gpu) -> Result<()> {
    use ComponentSource::{Alpha, Blue, Green, One, Red, Zero};
    const SLICES: u32 = 256;
    // lavapipe 26.2, which this workaround marks, keeps 1.2 KiB of each view that it destroys.
    let leaks = gpu.device.capabilities().workarounds.max_descriptor_sets.is_some();
    require!(!leaks, "a driver that frees its image views");
    let desc = ResourceDesc::texture_2d(Format::R32Uint, 4, 4).with_mips(3);
    let texture = gpu.committed(&desc.with_array_size(SLICES as u16), ResourceStates::COMMON)?;
    // Each subresource holds its index.
    let texels = (0..3 * SLICES).flat_map(|index| vec![index; 16 >> (index % 3 * 2)]);
    gpu.queue.upload_texture(
        &texture,
        ResourceStates::COMMON,
        &word_bytes(&Vec::from_iter(texels)),
    )?;
    let (probe, views) = (Probe::new(gpu, Route::Table, Kind::Texture2dArray)?, gpu.views(2)?);
    let has_clamps = gpu.device.capabilities().features.contains(Features::VIEW_MIN_LOD);
    // lavapipe keeps code for each swizzle that it meets, so they are few.
    let swizzles = [[Red, Green, Blue, Alpha], [Red, Red, Zero, One], [Red, One, Red, Zero]];

    let mut random = fastrand::Rng::with_seed(6);
    assert_flat(100, |_| {
        let mut expected = 0;
        for left in (0..600).rev() {
            let (mip, slice) = (random.u32(..3), random.u32(..SLICES));
            let mips = Span::new(mip, random.u32(1..=3 - mip));
            let slices = Span::new(slice, random.u32(1..=SLICES - slice));
            let dimension = SrvDimension::Texture2dArray { mips, slices, plane: 0 };
            // The view that is read has no clamp, which could hide its first mip from a load.
            let clamp = if has_clamps && left > 0 { 2.0 * random.f32() } else { 0.0 };
            let view = ShaderResourceViewDesc::new(desc.format, dimension)
                .with_component_mapping(ComponentMapping::new(swizzles[random.usize(..3)]))
                .with_min_lod_clamp(clamp);
            gpu.device.create_shader_resource_view(&texture, Some(&view), views.cpu(0))?;
            expected = 3 * slice + mip;
        }
        assert_eq!(probe.values(gpu, &views, &[Access::at(0)])?, [expected]);
        Ok(())
    })
}

/// More different samplers than any driver allows at once.
fn samplers_come_and_go(gpu: &Gpu) -> Result<()> {
    let tables =
        [Range::srv(1, 0).with_space(1), Range::sampler(1, 0)].map(|it| Parameter::table([it]));
    let parameters = [Parameter::constants(2, 0), Parameter::uav(0)].into_iter().chain(tables);
    let (pipeline, results) = (gpu.compute(shader!("sample_red"), parameters)?, gpu.results(1)?);
    let (views, samplers) = (gpu.views(1)?, gpu.descriptors(DescriptorHeapType::Sampler, 1)?);
    let picture = gpu.texture_of(Format::R8G8B8A8Unorm, 2, &[40, 200])?;
    gpu.device.create_shader_resource_view(&picture, None, views.cpu(0))?;
    assert_flat(100, |round| {
        let modes = [(TextureAddressMode::Wrap, 40), (TextureAddressMode::Clamp, 200)];
        let (mode, red) = modes[round as usize % 2];
        for number in 1000 * round..1000 * (round + 1) {
            let max_lod = 1.0 + number as f32 / 16384.0;
            let desc = SamplerDesc { max_lod, ..SamplerDesc::new(Filter::MinMagMipPoint, mode) };
            gpu.device.create_sampler(&desc, samplers.cpu(0))?;
        }
        gpu.submit(|list| {
            list.set_descriptor_heaps(&[&views, &samplers]);
            set_compute(list, &pipeline);
            list.set_compute_root_32bit_constants(0, &[0, 1.25_f32.to_bits()], 0);
            list.set_compute_root_unordered_access_view(1, &results, 0);
            list.set_compute_root_descriptor_table(2, views.gpu(0));
            list.set_compute_root_descriptor_table(3, samplers.gpu(0));
            list.dispatch(1, 1, 1);
        })?;
        assert_eq!(gpu.read_words(&results)?, [red], "round {round}");
        Ok(())
    })
}

/// The first descriptor stays null, however often what it named is given to another resource.
fn resources_and_their_views_come_and_go(gpu: &Gpu) -> Result<()> {
    let (probe, views) = (Probe::new(gpu, Route::Table, Kind::Typed)?, gpu.views(2)?);
    drop(Subject::at(gpu, probe.kind, 7, views.cpu(0))?);
    let typed = ShaderResourceViewDesc::typed_buffer(Format::R32Uint, 0, 1);
    assert_flat(100, |round| {
        for _ in 0..500 {
            gpu.device.create_shader_resource_view(
                &gpu.upload(&[9; 4])?,
                Some(&typed),
                views.cpu(1),
            )?;
        }
        let _last = Subject::at(gpu, probe.kind, round, views.cpu(1))?;
        let both = [Access::at(0), Access::at(0).index(1)];
        assert_eq!(probe.values(gpu, &views, &both)?, [0, round]);
        Ok(())
    })
}

fn a_small_bindless_heap_costs_kilobytes(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    let (probe, subject) =
        (Probe::new(gpu, Route::Range, Kind::Texture2d)?, Subject::new(gpu, Kind::Texture2d, 7)?);
    let (mut heaps, used) = (Vec::new(), gpu.device.memory_statistics().used);
    // The slack is 90 KiB for each heap.
    assert_flat(100, |_| {
        let views = gpu.views(4)?;
        subject.describe(gpu, views.cpu(3))?;
        assert_eq!(probe.values(gpu, &views, &[Access::at(0).index(3)])?, [7]);
        heaps.push(views);
        Ok(())
    })?;
    let taken = gpu.device.memory_statistics().used.saturating_sub(used);
    ensure!(taken <= SLACK_KIB << 10, "100 heaps take {taken} bytes of device memory");
    Ok(())
}

fn allocators_are_reused_beside_a_parked_queue(gpu: &Gpu) -> Result<()> {
    let (gate, done) = (gpu.device.create_fence(0), gpu.device.create_fence(0));
    let (parked_views, mut parked) = (gpu.views(2)?, Vec::new());
    let subject = Subject::at(gpu, Kind::Raw, 7, parked_views.cpu(0))?;
    let [copier, computer] =
        [Type::Copy, Type::Compute].map(|it| gpu.device.create_command_queue(it));
    let readback = gpu.readback(256)?;
    copier.wait(&gate, 1)?;
    gpu.submit_on(&copier, |list| list.copy_resource(&readback, &subject.resource))?;
    computer.wait(&gate, 1)?;
    for probe in Probe::all(gpu, &[Kind::Raw])? {
        let (findings, read) = (gpu.findings(1)?, [Access::at(0)]);
        gpu.submit_on(&computer, |list| probe.record(list, &parked_views, &findings, &read))?;
        parked.push(findings);
    }
    drop(subject);

    let (probe, views) = (Probe::new(gpu, Route::Table, Kind::Raw)?, gpu.views(2)?);
    let (mut list, findings) = (reusable_list(gpu), gpu.findings(50)?);
    assert_flat(500, |frame| {
        let buffer = gpu.upload(&vec![frame as u8; 1 << 20])?;
        let words = ShaderResourceViewDesc::raw_buffer(0, 1);
        gpu.device.create_shader_resource_view(&buffer, Some(&words), views.cpu(0))?;
        resubmit(gpu, &mut list, |it| probe.record(it, &views, &findings, &[Access::at(0); 50]))?;
        drop(buffer);
        gpu.queue.signal(&done, u64::from(frame) + 1)?;
        Ok(done.wait(u64::from(frame) + 1)?)
    })?;
    assert_eq!(gpu.read_values(&findings)?, [u32::from_le_bytes([499_u32 as u8; 4]); 50]);

    gate.signal(1)?;
    [copier, computer].iter().try_for_each(CommandQueue::wait_idle)?;
    assert_eq!(gpu.read_words(&readback)?, [7; 64]);
    for findings in &parked {
        assert_eq!(gpu.read_values(findings)?, [7]);
    }
    Ok(())
}
