//! A queue that waits for a fence holds back only what its own work can reach.

use douze::{CommandListType as Type, *};
use douze_tests::probe::{Access, Kind, Probe, Route, Subject};
use douze_tests::{Gpu, Result, require, scenarios};

scenarios![
    a_parked_copy_holds_only_what_it_names,
    a_parked_table_holds_nothing_of_another_heap,
    a_parked_table_holds_nothing_else_of_its_own_heap,
    a_parked_bindless_list_holds_nothing_of_another_heap,
];

const MIB: u64 = 1 << 20;

/// Runs fenced frames on one allocator, each of which reads and then drops a buffer and a texture
/// of 1 MiB, through descriptors `slot` and `slot + 1`. Asserts that their memory comes back.
fn assert_frames_run_in_flat_memory(gpu: &Gpu, views: &DescriptorHeap, slot: u32) -> Result<()> {
    let (device, findings) = (&gpu.device, gpu.findings(2)?);
    let probes = [Kind::Raw, Kind::Texture2d].map(|kind| Probe::new(gpu, Route::Table, kind));
    let probes = probes.into_iter().collect::<douze::Result<Vec<_>>>()?;
    let (allocator, done) = (device.create_command_allocator(Type::Direct), device.create_fence(0));
    let (mut list, mut warm) = (device.create_closed_command_list(Type::Direct), 0);
    let desc = ResourceDesc::texture_2d(Format::R32Uint, 512, 512);
    for frame in 1..=16 {
        let (buffer, texture) = (gpu.buffer(MIB)?, gpu.committed(&desc, ResourceStates::COMMON)?);
        let words = ShaderResourceViewDesc::raw_buffer(0, 9);
        device.create_shader_resource_view(&buffer, Some(&words), views.cpu(slot))?;
        device.create_shader_resource_view(&texture, None, views.cpu(slot + 2))?;
        allocator.reset()?;
        list.reset(&allocator)?;
        for (number, probe) in (0..).zip(&probes) {
            probe.record(&mut list, views, &findings, &[]);
            list.set_compute_root_descriptor_table(Probe::PARAMETER, views.gpu(slot + 2 * number));
            probe.dispatch(&mut list, number, Access::default());
        }
        list.close()?;
        gpu.queue.execute_command_lists(&[&list])?;
        drop((buffer, texture));
        gpu.queue.signal(&done, frame)?;
        done.wait(frame)?;

        let used = device.memory_statistics().used;
        match frame {
            ..=4 => warm = warm.max(used),
            _ => assert!(used < warm + MIB, "{warm} bytes grew to {used} by frame {frame}"),
        }
    }
    let sizes: Vec<_> = gpu.read_findings(&findings)?.iter().map(|found| found.size).collect();
    assert_eq!(sizes, [9, 512]);
    Ok(())
}

fn a_parked_copy_holds_only_what_it_names(gpu: &Gpu) -> Result<()> {
    let (queue, gate) = (gpu.device.create_command_queue(Type::Copy), gpu.device.create_fence(0));
    let (upload, readback) = (gpu.upload(b"douze")?, gpu.readback(5)?);
    queue.wait(&gate, 1)?;
    gpu.submit_on(&queue, |list| list.copy_resource(&readback, &upload))?;
    drop(upload);
    let _successor = gpu.upload(b"other")?;
    assert_frames_run_in_flat_memory(gpu, &gpu.views(4)?, 0)?;
    gate.signal(1)?;
    queue.wait_idle()?;
    assert_eq!(readback.read_to_vec()?, b"douze");
    Ok(())
}

/// Parks reads of a buffer and a texture that are then dropped, and runs frames meanwhile.
fn run_frames_beside(gpu: &Gpu, route: Route, is_same_heap: bool) -> Result<()> {
    for list_type in [Type::Compute, Type::Direct] {
        let (queue, gate) =
            (gpu.device.create_command_queue(list_type), gpu.device.create_fence(0));
        let (views, other, mut parked) = (gpu.views(8)?, gpu.views(8)?, Vec::new());
        queue.wait(&gate, 1)?;
        for (table, kind) in [(0, Kind::Raw), (2, Kind::Texture2d)] {
            let (probe, findings) = (Probe::new(gpu, route, kind)?, gpu.findings(1)?);
            let _dropped = Subject::at(gpu, kind, 7, views.cpu(table))?;
            let read = [Access::at(table)];
            gpu.submit_on(&queue, |list| probe.record(list, &views, &findings, &read))?;
            parked.push(findings);
        }
        let _successors =
            [Subject::new(gpu, Kind::Raw, 8)?, Subject::new(gpu, Kind::Texture2d, 8)?];
        assert_frames_run_in_flat_memory(gpu, if is_same_heap { &views } else { &other }, 4)?;
        gate.signal(1)?;
        queue.wait_idle()?;
        for findings in &parked {
            assert_eq!(gpu.read_values(findings)?, [7], "{route:?} on a {list_type} queue");
        }
    }
    Ok(())
}

fn a_parked_table_holds_nothing_of_another_heap(gpu: &Gpu) -> Result<()> {
    run_frames_beside(gpu, Route::Table, false)
}

fn a_parked_table_holds_nothing_else_of_its_own_heap(gpu: &Gpu) -> Result<()> {
    run_frames_beside(gpu, Route::Table, true)
}

fn a_parked_bindless_list_holds_nothing_of_another_heap(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    run_frames_beside(gpu, Route::Range, false)?;
    run_frames_beside(gpu, Route::Heap, false)
}
