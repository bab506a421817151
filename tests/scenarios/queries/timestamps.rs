//! Timestamps, debug markers, and the rules of query heaps.

use std::time::Instant;

use douze::{
    CommandList, CommandListType, Error, QueryError, QueryHeap, QueryHeapDesc, QueryHeapType,
    QueryType, ResourceDesc, ResourceStates as States, UsageError,
};
use douze_tests::{Gpu, Result, assert_error, pattern, require, scenarios};

scenarios![
    timestamps_rise_on_every_type_of_queue,
    a_device_says_when_its_queues_have_no_timestamps,
    the_frequency_turns_ticks_into_the_time_that_passed,
    calibrations_bracket_a_timestamp,
    a_query_keeps_its_latest_value_across_lists_and_is_zero_before_any,
    a_list_of_timestamps_runs_again_and_outlives_its_heap,
    bad_heaps_and_bad_queries_are_refused_by_rule,
    unbalanced_events_survive_a_move_to_another_command_buffer,
];

const TIMESTAMP: QueryType = QueryType::Timestamp;

fn heap(gpu: &Gpu, heap_type: QueryHeapType, count: u32) -> douze::Result<QueryHeap> {
    gpu.device.create_query_heap(&QueryHeapDesc::new(heap_type, count))
}

fn timestamps_rise_on_every_type_of_queue(gpu: &Gpu) -> Result<()> {
    // More than one Vulkan pool holds.
    const COUNT: u32 = 300;
    for (list_type, heap_type) in [
        (CommandListType::Direct, QueryHeapType::Timestamp),
        (CommandListType::Compute, QueryHeapType::Timestamp),
        (CommandListType::Copy, QueryHeapType::CopyQueueTimestamp),
    ] {
        let queue = gpu.device.create_command_queue(list_type);
        require!(queue.get_timestamp_frequency().is_ok(), "timestamps on every queue");
        let (heap, readback) = (heap(gpu, heap_type, COUNT)?, gpu.readback(8 * u64::from(COUNT))?);
        let (source, destination) = (gpu.buffer(1 << 22)?, gpu.buffer(1 << 22)?);
        gpu.submit_on(&queue, |list| {
            list.end_query(&heap, TIMESTAMP, 0);
            list.copy_resource(&destination, &source);
            (1..COUNT).for_each(|index| list.end_query(&heap, TIMESTAMP, index));
            list.resolve_query_data(&heap, TIMESTAMP, 0, COUNT, &readback, 0);
        })?;
        queue.wait_idle()?;
        let ticks = gpu.read_u64s(&readback)?;
        assert!(0 < ticks[0] && ticks[0] < ticks[1] && ticks.is_sorted(), "{list_type}: {ticks:?}");
    }
    Ok(())
}

fn a_device_says_when_its_queues_have_no_timestamps(gpu: &Gpu) -> Result<()> {
    let has_them = gpu.queue.get_timestamp_frequency().is_ok();
    assert_eq!(gpu.device.has_timestamps(CommandListType::Direct), has_them);
    let gpu = gpu.narrowed(|it| {
        it.queue_families.iter_mut().for_each(|family| family.timestamp_valid_bits = 0)
    })?;
    assert!(!gpu.device.has_timestamps(CommandListType::Copy));
    Ok(())
}

fn the_frequency_turns_ticks_into_the_time_that_passed(gpu: &Gpu) -> Result<()> {
    let (heap, readback) = (heap(gpu, QueryHeapType::Timestamp, 2)?, gpu.readback(16)?);
    // Each timestamp lies between two readings of the CPU's clock, however busy the machine is.
    let stamp = |index| -> Result<[Instant; 2]> {
        let before = Instant::now();
        gpu.run(|list| list.end_query(&heap, TIMESTAMP, index))?;
        Ok([before, Instant::now()])
    };
    let first = stamp(0)?;
    std::thread::sleep(std::time::Duration::from_millis(30));
    let second = stamp(1)?;
    gpu.run(|list| list.resolve_query_data(&heap, TIMESTAMP, 0, 2, &readback, 0))?;

    let ticks = gpu.read_u64s(&readback)?;
    let seconds = (ticks[1] - ticks[0]) as f64 / gpu.queue.get_timestamp_frequency()? as f64;
    let (least, most) =
        ((second[0] - first[1]).as_secs_f64(), (second[1] - first[0]).as_secs_f64());
    assert!((0.99 * least..=1.01 * most).contains(&seconds), "{least} <= {seconds} <= {most}");
    Ok(())
}

fn a_query_keeps_its_latest_value_across_lists_and_is_zero_before_any(gpu: &Gpu) -> Result<()> {
    let (heap, readback) = (heap(gpu, QueryHeapType::Timestamp, 3)?, gpu.readback(48)?);
    let first = gpu.record(CommandListType::Direct, |list| {
        [0, 2, 0].into_iter().for_each(|index| list.end_query(&heap, TIMESTAMP, index));
    })?;
    let second = gpu.record(CommandListType::Direct, |list| {
        list.resolve_query_data(&heap, TIMESTAMP, 0, 3, &readback, 0);
        list.end_query(&heap, TIMESTAMP, 2);
        list.resolve_query_data(&heap, TIMESTAMP, 0, 3, &readback, 24);
        list.resolve_query_data(&heap, TIMESTAMP, 3, 0, &readback, 48);
    })?;
    gpu.queue.execute_command_lists(&[&first, &second])?;
    gpu.queue.wait_idle()?;
    let ticks = gpu.read_u64s(&readback)?;
    assert_eq!([ticks[1], ticks[4], ticks[3]], [0, 0, ticks[0]]);
    assert!([1, ticks[2], ticks[0], ticks[5]].is_sorted() && ticks[2] < ticks[5], "{ticks:?}");
    Ok(())
}

fn a_list_of_timestamps_runs_again_and_outlives_its_heap(gpu: &Gpu) -> Result<()> {
    let (readback, mut last) = (gpu.readback(8)?, 0);
    let allocator = gpu.device.create_command_allocator(CommandListType::Direct);
    let mut list = gpu.device.create_closed_command_list(CommandListType::Direct);
    for _ in 0..2 {
        let heap = heap(gpu, QueryHeapType::Timestamp, 1)?;
        allocator.reset()?;
        list.reset(&allocator)?;
        list.end_query(&heap, TIMESTAMP, 0);
        list.resolve_query_data(&heap, TIMESTAMP, 0, 1, &readback, 0);
        list.close()?;
        drop(heap);
        for _ in 0..2 {
            gpu.queue.execute_command_lists(&[&list])?;
            gpu.queue.wait_idle()?;
            let previous = std::mem::replace(&mut last, gpu.read_u64s(&readback)?[0]);
            assert!(previous < last);
        }
    }
    Ok(())
}

fn bad_heaps_and_bad_queries_are_refused_by_rule(gpu: &Gpu) -> Result<()> {
    use CommandListType::{Compute, Copy, Direct};
    use QueryError as E;
    use QueryType::{BinaryOcclusion as Binary, Occlusion};
    for count in [0, QueryHeapDesc::MAX_COUNT + 1] {
        assert_error!(heap(gpu, QueryHeapType::Timestamp, count), Error::Query(E::Count { .. }));
    }
    let lesser = gpu.narrowed(|device| device.core.pipeline_statistics_query = 0)?;
    let statistics = heap(&lesser, QueryHeapType::PipelineStatistics, 1);
    assert_error!(statistics, Error::Query(E::UnsupportedHeap { .. }));

    let (times, samples) =
        (heap(gpu, QueryHeapType::Timestamp, 4)?, heap(gpu, QueryHeapType::Occlusion, 4)?);
    let buffer = gpu.buffer(32)?;
    let on = |list_type, commands: &dyn Fn(&mut CommandList)| gpu.record(list_type, commands);
    let stamp =
        |list_type, heap, index| on(list_type, &|list| list.end_query(heap, TIMESTAMP, index));
    assert_error!(stamp(Direct, &times, 4), Error::Query(E::OutOfRange { .. }));
    assert_error!(stamp(Direct, &times, u32::MAX), Error::Query(E::OutOfRange { .. }));
    assert_error!(stamp(Direct, &samples, 0), Error::Query(E::WrongHeap { .. }));
    assert_error!(stamp(Copy, &times, 0), Error::Query(E::WrongHeap { .. }));
    let foreign = heap(&gpu.another(|_| {})?, QueryHeapType::Timestamp, 1)?;
    assert_error!(stamp(Direct, &foreign, 0), Error::Usage(UsageError::OtherDevice { .. }));
    assert_error!(
        on(Direct, &|list| list.begin_query(&times, TIMESTAMP, 0)),
        Error::Query(E::BeginTimestamp)
    );
    assert_error!(
        on(Compute, &|list| list.begin_query(&samples, Binary, 0)),
        Error::Query(E::WrongList { .. })
    );

    let while_open = |commands: &dyn Fn(&mut CommandList)| {
        on(Direct, &|list| {
            list.begin_query(&samples, Binary, 1);
            commands(list);
        })
    };
    assert_error!(while_open(&|_| {}), Error::Query(E::NotEnded { index: 1 }));
    let begun_twice = while_open(&|list| {
        list.begin_query(&samples, Binary, 1);
        list.end_query(&samples, Binary, 1);
    });
    assert_error!(begun_twice, Error::Query(E::AlreadyBegun { index: 1 }));
    assert_error!(
        on(Direct, &|list| list.end_query(&samples, Binary, 2)),
        Error::Query(E::NotBegun { index: 2, .. })
    );
    assert_error!(
        while_open(&|list| list.end_query(&samples, Occlusion, 1)),
        Error::Query(E::NotBegun { index: 1, .. })
    );
    let resolved_early = while_open(&|list| {
        list.resolve_query_data(&samples, Binary, 0, 2, &buffer, 0);
        list.end_query(&samples, Binary, 1);
    });
    assert_error!(resolved_early, Error::Query(E::NotEnded { index: 1 }));

    let resolve = |first, count, to, offset| {
        on(Direct, &|list| list.resolve_query_data(&times, TIMESTAMP, first, count, to, offset))
    };
    let texture =
        gpu.committed(&ResourceDesc::texture_2d(douze::Format::R8Unorm, 64, 1), States::COPY_DEST)?;
    assert_error!(resolve(1, u32::MAX, &buffer, 0), Error::Query(E::OutOfRange { .. }));
    assert_error!(resolve(0, 1, &buffer, 4), Error::Query(E::Misaligned { offset: 4 }));
    assert_error!(resolve(0, 4, &buffer, 8), Error::Usage(UsageError::OutOfBounds { .. }));
    assert_error!(resolve(0, 1, &texture, 0), Error::Usage(UsageError::NotABuffer { .. }));
    Ok(())
}

fn unbalanced_events_survive_a_move_to_another_command_buffer(gpu: &Gpu) -> Result<()> {
    let memory = gpu.heap(1 << 20, douze::HeapCategory::OtherTextures)?;
    let desc = ResourceDesc::texture_2d(douze::Format::R8Unorm, 4, 4);
    let placed = gpu.device.create_placed_resource(&memory, 0, &desc, States::COPY_DEST)?;
    let (source, texels) = (gpu.committed(&desc, States::COMMON)?, pattern(1, 16));
    gpu.queue.upload_texture(&source, States::COMMON, &texels)?;
    gpu.run(|list| {
        list.end_event();
        list.begin_event("frame \0 \u{1F5BC}");
        list.begin_event("");
        list.set_marker("before the copy");
        // The first use of a placed texture after an aliasing barrier starts a command buffer.
        list.resource_barrier(&[douze::ResourceBarrier::Aliasing {
            before: None,
            after: Some(&placed),
        }]);
        list.copy_resource(&placed, &source);
        list.end_event();
    })?;
    gpu.run(|list| (0..3).for_each(|_| list.end_event()))?;
    assert_eq!(gpu.queue.read_texture(&placed, States::COPY_DEST)?, texels);
    Ok(())
}

fn calibrations_bracket_a_timestamp(gpu: &Gpu) -> Result<()> {
    let features = gpu.device.capabilities().features;
    require!(features.contains(douze::Features::CALIBRATED_TIMESTAMPS), "calibrated timestamps");
    let (heap, readback) = (heap(gpu, QueryHeapType::Timestamp, 1)?, gpu.readback(8)?);
    let before = gpu.queue.get_clock_calibration()?;
    gpu.run(|list| {
        list.end_query(&heap, TIMESTAMP, 0);
        list.resolve_query_data(&heap, TIMESTAMP, 0, 1, &readback, 0);
    })?;
    let (stamp, after) = (gpu.read_u64s(&readback)?[0], gpu.queue.get_clock_calibration()?);
    assert!((before.gpu_timestamp..=after.gpu_timestamp).contains(&stamp), "{before:?} {stamp}");
    assert!(before.cpu_timestamp < after.cpu_timestamp);
    Ok(())
}
