//! Compression and memory as RADV sees them. `scripts/test-drivers` has it describe each image and
//! each command stream in a file, which these read.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use douze::ash::vk;
use douze::{
    ClearFlags, CommandListType, Format, HeapCategory, MemorySegmentGroup as Group,
    PreserveFlags as Preserve, Resource, ResourceDesc, ResourceFlags as Flags,
    ResourceStates as States, State,
};
use douze_tests::{Gpu, Lacks, Result, no_op_kernel, require, scenarios, with_busy_gpu};
// These hold although the kernel executes nothing.
use std::{assert as check, assert_eq as check_eq};

scenarios![
    default_targets_are_compressed_beside_copy_and_compute_queues,
    async_compute_costs_polaris_its_dcc,
    a_copy_list_keeps_its_own_family_until_it_names_a_target,
    each_xbox_flag_does_what_the_manual_says,
    a_full_card_overflows_without_waiting_for_the_gpu,
    the_steam_deck_has_unified_memory,
];

const COLOR: ResourceDesc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 1920, 1080)
    .with_flags(Flags::ALLOW_RENDER_TARGET);
const DEPTH: ResourceDesc = ResourceDesc::texture_2d(Format::D32FloatS8X24Uint, 1920, 1080)
    .with_flags(Flags::ALLOW_DEPTH_STENCIL);

fn is_polaris() -> bool {
    no_op_kernel() == Some("polaris")
}

/// The result of `work`, and what RADV printed meanwhile.
fn logged<T>(work: impl FnOnce() -> douze::Result<T>) -> Result<(T, String)> {
    let path = std::env::var_os("DOUZE_RADV_LOG").ok_or(Lacks("RADV and its log"))?;
    let (mut file, mut log) = (File::open(path)?, String::new());
    file.seek(SeekFrom::End(0))?;
    let result = work()?;
    file.read_to_string(&mut log)?;
    Ok((result, log))
}

/// The names of those `signs` that `log` has.
fn found(log: &str, signs: &[(&str, &str)]) -> String {
    let names = signs.iter().filter(|(_, sign)| log.contains(sign)).map(|(name, _)| *name);
    Vec::from_iter(names).join(" ")
}

/// The texture that `create` makes, and the metadata that it has.
fn with_metadata(create: impl FnOnce() -> douze::Result<Resource>) -> Result<(Resource, String)> {
    let (texture, log) = logged(create)?;
    // The texture's own image comes first. Any other only tells how much memory one would need.
    let image = log.split("Image:").nth(1).expect("RADV describes each image");
    let signs = [("DCC", "DCC:"), ("CMASK", "CMask:"), ("FMASK", "FMask:"), ("HTILE", "HTile:")];
    Ok((texture, found(image, &signs)))
}

fn drawn_state(desc: &ResourceDesc) -> States {
    match desc.flags.contains(Flags::ALLOW_DEPTH_STENCIL) {
        true => States::DEPTH_WRITE,
        false => States::RENDER_TARGET,
    }
}

fn default_targets_are_compressed_beside_copy_and_compute_queues(gpu: &Gpu) -> Result<()> {
    let _queues = [CommandListType::Copy, CommandListType::Compute]
        .map(|list_type| gpu.device.create_command_queue(list_type));
    let heap = gpu.heap(64 << 20, HeapCategory::Targets)?;
    let colors = [
        Format::R8G8B8A8Unorm,
        Format::R8G8B8A8UnormSrgb,
        Format::R8G8B8A8Typeless,
        Format::B8G8R8A8Unorm,
        Format::R10G10B10A2Unorm,
        Format::R11G11B10Float,
        Format::R16G16B16A16Float,
        Format::R16G16Unorm,
        Format::R32Float,
    ];
    let depths = [Format::D32Float, Format::R32Typeless, Format::D24UnormS8Uint, Format::D16Unorm];
    let mut uncompressed = Vec::new();
    for (formats, desc, needed) in [(&colors[..], COLOR, "DCC"), (&depths, DEPTH, "HTILE")] {
        for &format in formats {
            let (desc, state) = (ResourceDesc { format, ..desc }, drawn_state(&desc));
            let committed = with_metadata(|| gpu.committed(&desc, state))?;
            let placed =
                with_metadata(|| gpu.device.create_placed_resource(&heap, 0, &desc, state))?;
            if !committed.1.contains(needed) || !placed.1.contains(needed) {
                uncompressed.push(format);
            }
        }
    }
    check_eq!(uncompressed, []);
    Ok(())
}

fn async_compute_costs_polaris_its_dcc(gpu: &Gpu) -> Result<()> {
    let overlapping = gpu.another(|options| options.async_compute = true)?;
    for (gpu, has_dcc, overlaps) in
        [(gpu, true, !is_polaris()), (&overlapping, !is_polaris(), true)]
    {
        let (_, metadata) = with_metadata(|| gpu.committed(&COLOR, States::RENDER_TARGET))?;
        let family = |list_type| gpu.device.queue_family(list_type);
        check_eq!(metadata.contains("DCC"), has_dcc);
        check_eq!(family(CommandListType::Compute) != family(CommandListType::Direct), overlaps);
    }
    Ok(())
}

fn a_copy_list_keeps_its_own_family_until_it_names_a_target(gpu: &Gpu) -> Result<()> {
    require!(is_polaris(), "RADV on Polaris");
    let copy = gpu.device.create_command_queue(CommandListType::Copy);
    for (flags, is_on_graphics) in [(Flags::NONE, false), (Flags::ALLOW_RENDER_TARGET, true)] {
        let desc = ResourceDesc { flags, ..COLOR };
        let [from, to] = [(); 2].map(|()| gpu.committed(&desc, States::COMMON));
        let (from, to) = (from?, to?);
        gpu.run(|_| {})?;
        let ((), log) = logged(|| gpu.submit_on(&copy, |list| list.copy_resource(&to, &from)))?;
        // The graphics queue copies images by drawing, and the others by dispatching.
        check_eq!(log.contains("DRAW_INDEX_AUTO"), is_on_graphics);
        check_eq!(log.contains("DISPATCH_DIRECT"), !is_on_graphics);
    }
    Ok(())
}

/// The metadata of a target that is created in `created`, and the passes that expand it when it has
/// been cleared and goes to `sampled`.
fn observe(gpu: &Gpu, desc: &ResourceDesc, created: State, sampled: State) -> Result<[String; 2]> {
    let (target, metadata) = with_metadata(|| gpu.committed(desc, created))?;
    if created.states == States::DEPTH_WRITE {
        let (view, both) = (gpu.device.depth_stencil_view(&target, None)?, ClearFlags::all());
        gpu.run(|list| list.clear_depth_stencil_view(&view, both, 0.0, 0, &[]))?;
    } else {
        let view = gpu.device.render_target_view(&target, None)?;
        gpu.run(|list| list.clear_render_target_view(&view, [0.2, 0.4, 0.6, 0.8], &[]))?;
    }
    let ((), log) = logged(|| gpu.run(|list| list.transition(&target, created.states, sampled)))?;
    let signs = [
        ("DCC", "CB_DCC_DECOMPRESS"),
        ("clear", "CB_ELIMINATE_FAST_CLEAR"),
        ("FMASK", "CB_FMASK_DECOMPRESS"),
        ("HTILE", "DEPTH_COMPRESS_DISABLE = 1"),
    ];
    Ok([metadata, found(&log, &signs)])
}

/// The rows of the table under "On RADV" in `docs/states.md`.
fn each_xbox_flag_does_what_the_manual_says(gpu: &Gpu) -> Result<()> {
    let manual = include_str!("../../../docs/states.md");
    let mut missing = Vec::new();
    for (name, desc) in [("colour", COLOR), ("colour, 4x", COLOR.with_samples(4)), ("depth", DEPTH)]
    {
        let (drawn, sampled) = (drawn_state(&desc), States::PIXEL_SHADER_RESOURCE);
        let plain = observe(gpu, &desc, drawn.into(), sampled.into())?;
        let mut rows = vec![("none", plain.clone())];
        for flag in Preserve::all() {
            let on_transition = observe(gpu, &desc, drawn.into(), sampled | flag)?;
            check_eq!(on_transition, plain, "{flag} on a transition of {name}");
            let at_creation = observe(gpu, &desc, drawn | flag, sampled | flag)?;
            match (Preserve::ANY_EXPANDED & Preserve::applicable_to(&desc)).contains(flag) {
                true => rows.push(("`EXPANDED_*`", at_creation)),
                false => check_eq!(at_creation, plain, "{flag} at the creation of {name}"),
            }
        }
        for (flag, cells) in rows {
            let [metadata, expands] =
                cells.map(|it| if it.is_empty() { "none".into() } else { it });
            let gpu = if is_polaris() { "Polaris" } else { "Navi" };
            let row = format!("| {gpu} | {name} | {flag} | {metadata} | {expands} |");
            missing.extend((!manual.contains(&row)).then_some(row));
        }
    }
    check!(missing.is_empty(), "the manual lacks:\n{}", missing.join("\n"));
    Ok(())
}

fn a_full_card_overflows_without_waiting_for_the_gpu(gpu: &Gpu) -> Result<()> {
    const SIZE: u64 = 40 << 20;
    require!(no_op_kernel().is_some() && !gpu.device.profile().uma, "a card that executes nothing");
    let gpu =
        gpu.narrowed(|it| it.memory.heaps.iter_mut().for_each(|heap| heap.size = 64 << 20))?;
    let _next = with_busy_gpu(|| {
        let in_use = gpu.buffer(SIZE)?;
        gpu.submit(|_| {})?;
        drop(in_use);
        gpu.buffer(SIZE)
    })?;
    let held = |group| gpu.device.query_video_memory_info(group).held;
    check_eq!([held(Group::Local), held(Group::NonLocal)], [SIZE; 2]);
    Ok(())
}

fn the_steam_deck_has_unified_memory(gpu: &Gpu) -> Result<()> {
    require!(no_op_kernel() == Some("deck"), "RADV on a Steam Deck");
    let heaps = &gpu.device.capabilities().memory.heaps;
    check!(heaps.iter().any(|heap| !heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL)));
    check!(gpu.device.profile().uma);
    check_eq!(gpu.device.query_video_memory_info(Group::NonLocal).budget, 0);
    Ok(())
}
