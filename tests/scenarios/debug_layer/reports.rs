//! What a report says, what a refusal leaves behind, and the list of live objects.

use douze::{CommandListType, Error, HeapCategory, ResourceDesc, ResourceStates as S, UsageError};
use douze_tests::{Gpu, Result, assert_error, scenarios};

use super::{clear, forget_faulty_recording, read, target, write};

scenarios![
    a_report_names_the_resource_the_states_the_rule_and_both_calls,
    a_refused_submission_runs_nothing_and_changes_no_state,
    a_list_is_checked_anew_each_time_that_it_runs,
    a_resource_may_be_dropped_between_its_barrier_and_the_submission,
    live_objects_are_listed_by_name_with_their_memory,
    with_the_layer_off_nothing_is_checked,
];

fn a_report_names_the_resource_the_states_the_rule_and_both_calls(gpu: &Gpu) -> Result<()> {
    let texture = target(gpu, S::COPY_DEST)?;
    texture.set_name("shadow map");
    let line = line!();
    gpu.submit(|list| list.transition(&texture, S::COPY_DEST, S::COPY_SOURCE))?;
    let error = gpu.submit(|list| write(gpu, list, &texture)).unwrap_err();

    let expected = format!(
        "\"shadow map\", subresource 0: this use needs COPY_DEST, but the state is COPY_SOURCE; \
         transition to COPY_DEST first [STATE-1]\n  at {file}:{}:35\n  after the barrier at {file}:{}:28",
        line + 2,
        line + 1,
        file = file!(),
    );
    assert_eq!((error.to_string(), error.rule()), (expected, Some("STATE-1")));
    Ok(())
}

fn a_refused_submission_runs_nothing_and_changes_no_state(gpu: &Gpu) -> Result<()> {
    let (texture, buffer, ones) =
        (target(gpu, S::COPY_DEST)?, gpu.buffer(4)?, gpu.upload(&[1; 4])?);
    let refused = gpu.submit(|list| {
        list.copy_resource(&buffer, &ones);
        list.transition(&texture, S::COPY_DEST, S::COPY_SOURCE);
        clear(gpu, list, &texture);
    });
    assert_error!(refused, Error::Debug(_));
    forget_faulty_recording(gpu);

    ones.write(0, &[2; 4])?;
    gpu.submit(|list| write(gpu, list, &texture))?;
    assert_eq!(gpu.read_buffer(&buffer)?, [0; 4]);
    Ok(())
}

fn a_list_is_checked_anew_each_time_that_it_runs(gpu: &Gpu) -> Result<()> {
    let texture = target(gpu, S::COPY_DEST)?;
    let list = gpu.record(CommandListType::Direct, |list| {
        list.transition(&texture, S::COPY_DEST, S::COPY_SOURCE);
    })?;
    gpu.queue.execute_command_lists(&[&list])?;
    gpu.queue.wait_idle()?;
    assert_error!(gpu.queue.execute_command_lists(&[&list]), Error::Debug(r) if r.rule() == "BAR-1");
    Ok(())
}

fn a_resource_may_be_dropped_between_its_barrier_and_the_submission(gpu: &Gpu) -> Result<()> {
    let buffer = gpu.buffer(16)?;
    let list = gpu.record(CommandListType::Direct, |list| {
        list.transition(&buffer, S::COPY_DEST, S::COPY_SOURCE);
    })?;
    drop(buffer);
    assert_eq!(gpu.queue.execute_command_lists(&[&list]), Ok(()));
    Ok(())
}

fn live_objects_are_listed_by_name_with_their_memory(gpu: &Gpu) -> Result<()> {
    let (heap, committed) = (gpu.heap(1 << 20, HeapCategory::Buffers)?, gpu.buffer(1 << 17)?);
    let placed =
        gpu.device.create_placed_resource(&heap, 0, &ResourceDesc::buffer(4), S::COMMON)?;
    heap.set_name("pool");
    committed.set_name("mesh");
    // The placed buffer keeps the heap alive.
    drop(heap);

    let live = gpu.device.report_live_objects()?;
    let rows: Vec<_> = live.objects.iter().map(|o| (o.kind, o.name.as_deref(), o.bytes)).collect();
    let expected = [
        ("heap", Some("pool"), 1 << 20),
        ("committed buffer", Some("mesh"), 1 << 17),
        ("placed buffer", None, 1 << 16),
        ("command queue", None, 0),
    ];
    assert_eq!((&rows[..], live.total_bytes()), (&expected[..], (1 << 20) + (1 << 17)));
    assert!(live.to_string().contains(&format!("\"mesh\", created at {}", file!())), "{live}");

    drop((placed, committed));
    assert_eq!(gpu.device.report_live_objects()?.total_bytes(), 0);
    Ok(())
}

fn with_the_layer_off_nothing_is_checked(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.another(|options| options.debug_layer = Some(false))?;
    let texture = target(&gpu, S::COPY_DEST)?;
    gpu.run(|list| read(&gpu, list, &texture))?;
    assert!(!gpu.device.has_debug_layer());
    assert_error!(gpu.device.report_live_objects(), Error::Usage(UsageError::DebugLayerOff));
    Ok(())
}
