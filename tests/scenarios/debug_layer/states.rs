//! Legacy states, promotion, decay and split barriers.

use douze::CommandListType::{Compute, Copy, Direct};
use douze::{
    BarrierFlags, CauseKind, ClearFlags, CpuPageProperty, Finding, Format, HeapFlags,
    HeapProperties, LayoutPolicy, MemoryPool, Pitches, ResourceBarrier, ResourceDesc,
    ResourceFlags, ResourceStates as S,
};
use douze_tests::{Gpu, Result, scenarios};

use super::{TARGET, assert_finds, clear, copy_mip, either, read, stranger, target, write};

scenarios![
    a_barrier_starts_from_the_true_state,
    a_use_needs_its_state,
    each_mip_and_plane_has_a_state_of_its_own,
    an_upload_buffer_is_never_written,
    nothing_decays_between_the_lists_of_one_submission,
    a_promoted_read_decays_but_a_promoted_write_stays,
    a_copy_queue_takes_textures_in_common_and_leaves_them_so,
    the_cpu_takes_textures_in_common,
    nothing_is_promoted_under_the_per_state_policy,
    a_split_barrier_ends_once_as_it_began_and_before_any_use,
];

fn a_barrier_starts_from_the_true_state(gpu: &Gpu) -> Result<()> {
    assert_finds!(
        gpu,
        Finding::WrongBeforeState { named: S::COPY_DEST, actual: S::RENDER_TARGET },
        |legal| {
            let texture = target(gpu, S::RENDER_TARGET)?;
            let before = either(legal, S::RENDER_TARGET, S::COPY_DEST);
            gpu.submit(|list| list.transition(&texture, before, S::COPY_SOURCE))
        }
    );
    Ok(())
}

fn a_use_needs_its_state(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::WrongState { needed: S::RENDER_TARGET, .. }, |legal| {
        let texture = target(gpu, either(legal, S::RENDER_TARGET, S::COMMON))?;
        gpu.submit(|list| clear(gpu, list, &texture))
    });
    Ok(())
}

fn each_mip_and_plane_has_a_state_of_its_own(gpu: &Gpu) -> Result<()> {
    let report = assert_finds!(gpu, Finding::WrongState { .. }, |legal| {
        let texture = target(gpu, S::RENDER_TARGET)?;
        let mip = either(legal, 1, 0);
        gpu.submit(|list| {
            let barrier = ResourceBarrier::subresource_transition;
            list.resource_barrier(&[barrier(&texture, mip, S::RENDER_TARGET, S::COPY_SOURCE)]);
            copy_mip(list, &stranger(gpu, &texture), &texture, 1);
        })
    });
    assert_eq!(report.subresource, Some(1));

    let desc = ResourceDesc::texture_2d(Format::D24UnormS8Uint, 8, 8)
        .with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
    let report = assert_finds!(gpu, Finding::WrongState { actual: S::DEPTH_READ, .. }, |legal| {
        let depth = gpu.committed(&desc, S::DEPTH_WRITE)?;
        let view = gpu.device.depth_stencil_view(&depth, None)?;
        gpu.submit(|list| {
            let barrier = ResourceBarrier::subresource_transition;
            list.resource_barrier(&[barrier(&depth, 1, S::DEPTH_WRITE, S::DEPTH_READ)]);
            let planes = either(legal, ClearFlags::DEPTH, ClearFlags::all());
            list.clear_depth_stencil_view(&view, planes, 1.0, 0, &[]);
        })
    });
    assert_eq!(report.subresource, Some(1));
    Ok(())
}

fn an_upload_buffer_is_never_written(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::StateNeverAllowed { needed: S::COPY_DEST, .. }, |legal| {
        let upload = gpu.upload(&[0; 16])?;
        gpu.submit(|list| if legal { read(gpu, list, &upload) } else { write(gpu, list, &upload) })
    });
    Ok(())
}

fn nothing_decays_between_the_lists_of_one_submission(gpu: &Gpu) -> Result<()> {
    let report = assert_finds!(gpu, Finding::WrongState { actual: S::COPY_DEST, .. }, |legal| {
        let buffer = gpu.buffer(16)?;
        let writes = gpu.record(Direct, |list| write(gpu, list, &buffer))?;
        let reads = gpu.record(Direct, |list| read(gpu, list, &buffer))?;
        match legal {
            true => [writes, reads].iter().try_for_each(|l| gpu.queue.execute_command_lists(&[l])),
            false => gpu.queue.execute_command_lists(&[&writes, &reads]),
        }
    });
    assert_eq!(report.cause.kind, CauseKind::Promotion);
    Ok(())
}

fn a_promoted_read_decays_but_a_promoted_write_stays(gpu: &Gpu) -> Result<()> {
    let report = assert_finds!(gpu, Finding::WrongState { actual: S::COMMON, .. }, |legal| {
        let texture = target(gpu, S::COMMON)?;
        gpu.submit(|list| read(gpu, list, &texture))?;
        gpu.submit(|list| {
            if legal {
                list.transition(&texture, S::COMMON, S::RENDER_TARGET);
            }
            clear(gpu, list, &texture);
        })
    });
    assert_eq!(report.cause.kind, CauseKind::Decay);

    assert_finds!(gpu, Finding::WrongBeforeState { actual: S::COPY_DEST, .. }, |legal| {
        let texture = target(gpu, S::COMMON)?;
        gpu.submit(|list| write(gpu, list, &texture))?;
        let before = either(legal, S::COPY_DEST, S::COMMON);
        gpu.submit(|list| list.transition(&texture, before, S::COPY_SOURCE))
    });
    Ok(())
}

fn a_copy_queue_takes_textures_in_common_and_leaves_them_so(gpu: &Gpu) -> Result<()> {
    let [copy, compute] = [Copy, Compute].map(|kind| gpu.device.create_command_queue(kind));
    assert_finds!(gpu, Finding::NotCommonOnCopyQueue { actual: S::COPY_DEST }, |legal| {
        let texture = target(gpu, either(legal, S::COMMON, S::COPY_DEST))?;
        gpu.submit_on(&copy, |list| write(gpu, list, &texture))?;
        copy.wait_idle()?;
        gpu.submit_on(&compute, |list| read(gpu, list, &texture))
    });
    // A texture that a DIRECT queue has promoted to a write is not in COMMON either.
    assert_finds!(gpu, Finding::NotCommonOnCopyQueue { .. }, |legal| {
        let texture = target(gpu, S::COMMON)?;
        gpu.run(|list| {
            write(gpu, list, &texture);
            if legal {
                list.transition(&texture, S::COPY_DEST, S::COMMON);
            }
        })?;
        gpu.submit_on(&copy, |list| write(gpu, list, &texture))
    });
    Ok(())
}

fn the_cpu_takes_textures_in_common(gpu: &Gpu) -> Result<()> {
    let heap = HeapProperties::custom(CpuPageProperty::WriteBack, MemoryPool::L0);
    assert_finds!(gpu, Finding::NotCommonForCpu { actual: S::COPY_DEST }, |legal| {
        let state = either(legal, S::COMMON, S::COPY_DEST);
        let texture =
            gpu.device.create_committed_resource(heap, HeapFlags::NONE, &TARGET, state)?;
        let pitches = Pitches { row: 32, slice: 256 };
        gpu.device.write_to_subresource(&texture, 0, None, &[0; 256], pitches)
    });
    Ok(())
}

fn nothing_is_promoted_under_the_per_state_policy(gpu: &Gpu) -> Result<()> {
    let gpu = &gpu.another(|options| options.layout_policy = Some(LayoutPolicy::PerState))?;
    assert_finds!(gpu, Finding::ImplicitStateUnderPerState { named: S::COPY_DEST }, |legal| {
        let (source, texture) = (target(gpu, S::COPY_SOURCE)?, target(gpu, S::COMMON)?);
        gpu.submit(|list| {
            if legal {
                list.transition(&texture, S::COMMON, S::COPY_DEST);
            }
            list.copy_resource(&texture, &source);
        })
    });
    Ok(())
}

fn a_split_barrier_ends_once_as_it_began_and_before_any_use(gpu: &Gpu) -> Result<()> {
    const BEGIN: (BarrierFlags, S) = (BarrierFlags::BEGIN_ONLY, S::COPY_SOURCE);
    const END: (BarrierFlags, S) = (BarrierFlags::END_ONLY, S::COPY_SOURCE);
    // Each half is in a submission of its own.
    let story = |wrong: &'static [(BarrierFlags, S)]| {
        move |legal| {
            let texture = target(gpu, S::RENDER_TARGET)?;
            for &(flags, after) in either(legal, &[BEGIN, END][..], wrong) {
                let half = ResourceBarrier::transition(&texture, S::RENDER_TARGET, after);
                gpu.submit(|list| list.resource_barrier(&[half.with_flags(flags)]))?;
            }
            gpu.submit(|list| read(gpu, list, &texture))
        }
    };
    assert_finds!(gpu, Finding::UsedDuringSplit { .. }, story(&[BEGIN]));
    assert_finds!(gpu, Finding::SplitNeverBegun, story(&[END]));
    assert_finds!(gpu, Finding::SplitNeverBegun, story(&[BEGIN, END, END]));
    assert_finds!(gpu, Finding::SplitLeftOpen { .. }, story(&[BEGIN, BEGIN]));
    assert_finds!(
        gpu,
        Finding::SplitLeftOpen { .. },
        story(&[BEGIN, (BarrierFlags::NONE, S::COPY_SOURCE)])
    );
    assert_finds!(gpu, Finding::SplitMismatched { .. }, story(&[BEGIN, (END.0, S::COPY_DEST)]));
    Ok(())
}
