//! How long a resource outlives its drop for the sake of the descriptors that name it.

use douze::*;
use douze_tests::probe::{Access, Kind, Probe, Route, Subject};
use douze_tests::{Gpu, Result, require, scenarios};

scenarios![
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
