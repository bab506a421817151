//! Legal programs that could be better.

use douze::{Barrier, BarrierFlags, BarrierLayout, Finding, ResourceBarrier, ResourceStates as S};
use douze_tests::{Gpu, Result, scenarios};

use super::{assert_finds, clear, either, read, target, write};

scenarios![
    a_barrier_that_does_nothing,
    a_state_that_nothing_uses,
    a_needless_trip_through_common,
    generic_read_outside_an_upload_heap,
    a_split_barrier_that_never_ends,
    advice_comes_once_for_each_call_site,
];

fn a_barrier_that_does_nothing(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::BarrierDoesNothing, |legal| {
        let buffer = gpu.buffer(16)?;
        gpu.submit(|list| {
            if !legal {
                list.transition(&buffer, S::COMMON, S::COPY_DEST);
            }
            write(gpu, list, &buffer);
        })
    });
    assert_finds!(gpu, Finding::BarrierDoesNothing, |legal| {
        let texture = target(gpu, BarrierLayout::CopySource)?;
        let [before, after] =
            [S::COPY_SOURCE, either(legal, S::COPY_DEST, S::COPY_SOURCE)].map(S::to_enhanced);
        gpu.submit(|list| list.barrier(&[Barrier::texture(&texture, before, after)]))
    });
    Ok(())
}

/// Goes from RENDER_TARGET to COPY_DEST by way of `between`, and reads there if `legal`.
fn detour(gpu: &Gpu, between: S, legal: bool) -> douze::Result<()> {
    let texture = target(gpu, S::RENDER_TARGET)?;
    gpu.submit(|list| {
        clear(gpu, list, &texture);
        list.transition(&texture, S::RENDER_TARGET, between);
        if legal {
            read(gpu, list, &texture);
        }
        list.transition(&texture, either(legal, S::COPY_SOURCE, between), S::COPY_DEST);
        write(gpu, list, &texture);
    })
}

fn a_state_that_nothing_uses(gpu: &Gpu) -> Result<()> {
    let story = |legal| detour(gpu, S::COPY_SOURCE, legal);
    assert_finds!(gpu, Finding::UnusedState { states: S::COPY_SOURCE }, story);
    Ok(())
}

fn a_needless_trip_through_common(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::NeedlessCommon, |legal| detour(gpu, S::COMMON, legal));
    Ok(())
}

fn generic_read_outside_an_upload_heap(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::GenericRead, |legal| match legal {
        true => gpu.upload(&[0]).map(drop),
        false => target(gpu, S::GENERIC_READ).map(drop),
    });
    assert_finds!(gpu, Finding::GenericRead, |legal| {
        let texture = target(gpu, S::COPY_DEST)?;
        let after = either(legal, S::ALL_SHADER_RESOURCE, S::GENERIC_READ);
        gpu.submit(|list| list.transition(&texture, S::COPY_DEST, after))
    });
    Ok(())
}

fn a_split_barrier_that_never_ends(gpu: &Gpu) -> Result<()> {
    let story = |resource: douze::Resource, legal| {
        let split = ResourceBarrier::transition(&resource, S::COPY_DEST, S::COPY_SOURCE);
        gpu.submit(|list| {
            write(gpu, list, &resource);
            list.resource_barrier(&[split.with_flags(BarrierFlags::BEGIN_ONLY)]);
            if legal {
                list.resource_barrier(&[split.with_flags(BarrierFlags::END_ONLY)]);
            }
        })
    };
    // A buffer decays with the barrier open, and a texture is dropped so.
    assert_finds!(gpu, Finding::SplitNeverEnded { .. }, |legal| story(gpu.buffer(16)?, legal));
    assert_finds!(gpu, Finding::SplitNeverEnded { .. }, |legal| story(
        target(gpu, S::COMMON)?,
        legal
    ));
    Ok(())
}

fn advice_comes_once_for_each_call_site(gpu: &Gpu) -> Result<()> {
    for _ in 0..3 {
        detour(gpu, S::COMMON, false)?;
    }
    assert_eq!(gpu.take_advice().len(), 1);
    Ok(())
}
