//! How long a resource outlives its drop for the sake of the descriptors that name it.

use douze::*;
use douze_tests::probe::{Access, Kind, Probe, Route, Subject};
use douze_tests::{Gpu, Result, require, scenarios, set_compute, shader, word_bytes};

scenarios![
    a_list_keeps_the_buffers_that_it_has_set_and_no_others,
    a_list_keeps_what_its_tables_reach_until_it_is_reset_or_dropped,
    a_bindless_list_keeps_nothing_until_it_is_queued,
    work_that_was_queued_before_a_drop_sees_the_resource,
    work_that_follows_a_drop_closely_sees_the_resource_or_null,
];

/// Reads descriptor 1 by an index, which no list can foresee.
const READ: [Access; 1] = [Access::at(0).index(1)];

/// A closed list that reads one subject, and what the list needs.
struct Reader {
    views: DescriptorHeap,
    findings: Resource,
    list: CommandList,
}

impl Reader {
    fn new(gpu: &Gpu, probe: &Probe) -> Result<(Self, Subject)> {
        let (views, findings) = (gpu.views(2)?, gpu.findings(1)?);
        let subject = Subject::at(gpu, probe.kind, 7, views.cpu(1))?;
        let list = gpu
            .record(CommandListType::Direct, |list| probe.record(list, &views, &findings, &READ))?;
        Ok((Self { views, findings, list }, subject))
    }

    fn run(&self, gpu: &Gpu) -> douze::Result<Vec<u32>> {
        gpu.queue.execute_command_lists(&[&self.list])?;
        gpu.read_values(&self.findings)
    }
}

fn a_list_keeps_what_its_tables_reach_until_it_is_reset_or_dropped(gpu: &Gpu) -> Result<()> {
    for &kind in Kind::MAIN {
        let probe = Probe::new(gpu, Route::Table, kind)?;
        for is_reset in [false, true] {
            let (mut reader, subject) = Reader::new(gpu, &probe)?;
            drop(subject);
            let _successor = Subject::at(gpu, kind, 8, gpu.views(1)?.cpu(0))?;
            assert_eq!([reader.run(gpu)?, reader.run(gpu)?], [[7]; 2], "{probe}");
            match is_reset {
                true => reader
                    .list
                    .reset(&gpu.device.create_command_allocator(CommandListType::Direct))?,
                false => drop(reader.list),
            }
            probe.assert_null(gpu, &reader.views, &READ)?;
        }
    }
    Ok(())
}

fn a_bindless_list_keeps_nothing_until_it_is_queued(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    for probe in Probe::all(gpu, Kind::MAIN)?.iter().filter(|it| it.route != Route::Table) {
        let (reader, subject) = Reader::new(gpu, probe)?;
        drop(subject);
        let _successor = Subject::at(gpu, probe.kind, 8, reader.views.cpu(0))?;
        assert_eq!(reader.run(gpu)?, [0], "{probe}");

        // Nor does it keep anything once its work is over.
        let subject = Subject::at(gpu, probe.kind, 9, reader.views.cpu(1))?;
        assert_eq!(reader.run(gpu)?, [9], "{probe}");
        drop(subject);
        assert_eq!(reader.run(gpu)?, [0], "{probe}");
    }
    Ok(())
}

fn work_that_was_queued_before_a_drop_sees_the_resource(gpu: &Gpu) -> Result<()> {
    let queue = gpu.device.create_command_queue(CommandListType::Direct);
    for probe in Probe::all(gpu, Kind::MAIN)? {
        for is_parked in [false, true] {
            let (Reader { views, findings, list }, subject) = Reader::new(gpu, &probe)?;
            let gate = gpu.device.create_fence(0);
            queue.wait(&gate, is_parked.into())?;
            queue.execute_command_lists(&[&list])?;
            drop((list, subject, views));
            let _successor = Subject::at(gpu, probe.kind, 8, gpu.views(2)?.cpu(1))?;
            gate.signal(1)?;
            queue.wait_idle()?;
            assert_eq!(gpu.read_values(&findings)?, [7], "{probe}, parked: {is_parked}");
        }
    }
    Ok(())
}

fn work_that_follows_a_drop_closely_sees_the_resource_or_null(gpu: &Gpu) -> Result<()> {
    let queue = gpu.device.create_command_queue(CommandListType::Direct);
    // Two queues may share only what they read.
    for probe in Probe::all(gpu, &[Kind::Constants, Kind::Raw, Kind::Typed, Kind::Texture2d])? {
        let (Reader { views, findings, list }, subject) = Reader::new(gpu, &probe)?;
        let gate = gpu.device.create_fence(0);
        queue.wait(&gate, 1)?;
        queue.execute_command_lists(&[&list])?;
        drop((list, subject));
        let _successor = Subject::at(gpu, probe.kind, 8, gpu.views(2)?.cpu(1))?;
        let between = probe.values(gpu, &views, &READ)?;
        assert!(between == [7] || between == [0], "{probe} finds {between:?}");

        gate.signal(1)?;
        queue.wait_idle()?;
        assert_eq!(gpu.read_values(&findings)?, [7], "{probe}");
        probe.assert_null(gpu, &views, &READ)?;
    }
    Ok(())
}

/// Each buffer is likely to get the memory, and the key, of the one before, if that is let go.
fn a_list_keeps_the_buffers_that_it_has_set_and_no_others(gpu: &Gpu) -> Result<()> {
    let parameters = [RootParameter::cbv(0), RootParameter::uav(0)];
    let pipeline = gpu.compute(shader!("lowering_constants"), parameters)?;
    let (results, used) = (gpu.results(64 * 20)?, || gpu.device.memory_statistics().used);
    let set_one = |list: &mut CommandList, value: u32| {
        let constants = gpu.upload(&word_bytes(&[value; 1 << 14])).expect("there is memory");
        list.set_compute_root_constant_buffer_view(0, &constants, 0);
        list.set_compute_root_unordered_access_view(1, &results, 256 * u64::from(value));
        list.dispatch(1, 1, 1);
    };
    let record = |values: std::ops::Range<u32>| {
        gpu.record(CommandListType::Direct, |list| {
            set_compute(list, &pipeline);
            values.for_each(|value| set_one(list, value));
        })
    };
    let list = record(0..20)?;
    let with_list = used();
    drop(record(0..20)?);
    gpu.device.wait_idle()?;
    assert_eq!(used(), with_list);

    gpu.queue.execute_command_lists(&[&list])?;
    // The shader adds two of the words.
    let sums: Vec<_> = gpu.read_words(&results)?.into_iter().step_by(64).collect();
    assert_eq!(sums, Vec::from_iter((0..20).map(|value| 2 * value)));
    drop(list);
    gpu.device.wait_idle()?;
    assert!(used() <= with_list - (20 << 16));
    Ok(())
}
