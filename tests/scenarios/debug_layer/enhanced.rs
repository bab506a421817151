//! Layouts, and the work and accesses that enhanced barriers name.

use douze::CommandListType::Copy;
use douze::{
    Barrier, BarrierAccess, BarrierLayout as Layout, BarrierSync, CpuPageProperty, EnhancedState,
    Finding, HeapFlags, HeapProperties, MemoryPool, Pitches, ResourceStates as S,
};
use douze_tests::{Gpu, Result, scenarios};

use super::{TARGET, assert_finds, clear, either, read, target, write};

scenarios![
    a_barrier_starts_from_the_true_layout,
    a_use_needs_a_layout_that_allows_it_on_that_queue,
    the_cpu_takes_textures_in_the_common_layout,
    a_barrier_waits_for_the_earlier_uses_and_holds_back_the_later_ones,
    a_global_barrier_orders_a_write_before_a_read,
    an_enhanced_split_barrier_ends_as_it_began_and_before_any_use,
    the_two_kinds_of_barrier_meet_in_common,
];

fn side(state: S) -> EnhancedState {
    state.to_enhanced()
}

fn a_barrier_starts_from_the_true_layout(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::WrongLayoutBefore { actual: Layout::RenderTarget, .. }, |legal| {
        let texture = target(gpu, Layout::RenderTarget)?;
        let before = side(either(legal, S::RENDER_TARGET, S::COPY_DEST));
        gpu.submit(|list| list.barrier(&[Barrier::texture(&texture, before, side(S::COPY_SOURCE))]))
    });
    Ok(())
}

fn a_use_needs_a_layout_that_allows_it_on_that_queue(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::WrongLayout { actual: Layout::Undefined, .. }, |legal| {
        let texture = target(gpu, either(legal, Layout::RenderTarget, Layout::Undefined))?;
        gpu.submit(|list| clear(gpu, list, &texture))
    });
    let copy = gpu.device.create_command_queue(Copy);
    assert_finds!(gpu, Finding::LayoutNotOnQueue { actual: Layout::CopyDest, .. }, |legal| {
        let texture = target(gpu, either(legal, Layout::Common, Layout::CopyDest))?;
        gpu.submit_on(&copy, |list| write(gpu, list, &texture))
    });
    Ok(())
}

fn the_cpu_takes_textures_in_the_common_layout(gpu: &Gpu) -> Result<()> {
    let heap = HeapProperties::custom(CpuPageProperty::WriteBack, MemoryPool::L0);
    assert_finds!(gpu, Finding::LayoutNotCommonForCpu { actual: Layout::CopySource }, |legal| {
        let layout = either(legal, Layout::Common, Layout::CopySource);
        let texture =
            gpu.device.create_committed_resource(heap, HeapFlags::NONE, &TARGET, layout)?;
        let pitches = Pitches { row: 32, slice: 256 };
        gpu.device.read_from_subresource(&texture, 0, None, &mut [0; 256], pitches)
    });
    Ok(())
}

fn a_barrier_waits_for_the_earlier_uses_and_holds_back_the_later_ones(gpu: &Gpu) -> Result<()> {
    let (written, copied) = (side(S::COPY_DEST), side(S::COPY_SOURCE));
    let story = |wrong: [EnhancedState; 2]| {
        move |legal| {
            let buffer = gpu.buffer(16)?;
            let [before, after] = either(legal, [written, copied], wrong);
            gpu.submit(|list| {
                write(gpu, list, &buffer);
                list.barrier(&[Barrier::buffer(&buffer, before, after)]);
                read(gpu, list, &buffer);
            })
        }
    };
    let no_flush = EnhancedState::new(BarrierSync::COPY, BarrierAccess::NO_ACCESS);
    for before in [EnhancedState::UNUSED, no_flush, side(S::INDEX_BUFFER)] {
        let missed = story([before, copied]);
        assert_finds!(gpu, Finding::BarrierMissesUse { earlier: S::COPY_DEST, .. }, missed);
    }
    let narrow = story([written, side(S::INDEX_BUFFER)]);
    assert_finds!(gpu, Finding::UseOutsideBarrier { needed: S::COPY_SOURCE, .. }, narrow);
    Ok(())
}

fn a_global_barrier_orders_a_write_before_a_read(gpu: &Gpu) -> Result<()> {
    let story = |resource: douze::Resource, legal| {
        gpu.submit(|list| {
            write(gpu, list, &resource);
            let before = side(either(legal, S::COPY_DEST, S::UNORDERED_ACCESS));
            list.barrier(&[Barrier::global(before, side(S::COPY_SOURCE))]);
            read(gpu, list, &resource);
        })
    };
    assert_finds!(gpu, Finding::WrongState { .. }, |legal| story(gpu.buffer(16)?, legal));
    assert_finds!(gpu, Finding::MissingBarrier { earlier: S::COPY_DEST, .. }, |legal| {
        story(target(gpu, Layout::Common)?, legal)
    });
    Ok(())
}

fn an_enhanced_split_barrier_ends_as_it_began_and_before_any_use(gpu: &Gpu) -> Result<()> {
    let story = |wrong: &'static [usize]| {
        move |legal| {
            let texture = target(gpu, Layout::RenderTarget)?;
            let to = |after| Barrier::texture(&texture, side(S::RENDER_TARGET), side(after));
            let halves =
                [to(S::COPY_SOURCE).begin(), to(S::COPY_SOURCE).end(), to(S::COPY_DEST).end()];
            gpu.submit(|list| {
                clear(gpu, list, &texture);
                either(legal, &[0, 1][..], wrong)
                    .iter()
                    .for_each(|&half| list.barrier(&[halves[half]]));
                read(gpu, list, &texture);
            })
        }
    };
    assert_finds!(gpu, Finding::UsedDuringSplit { .. }, story(&[0]));
    assert_finds!(gpu, Finding::SplitNeverBegun, story(&[1]));
    assert_finds!(gpu, Finding::SplitLeftOpen { .. }, story(&[0, 0]));
    assert_finds!(gpu, Finding::SplitMismatched { .. }, story(&[0, 2]));
    Ok(())
}

fn the_two_kinds_of_barrier_meet_in_common(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::EnhancedBarrierInLegacyState { actual: S::COPY_DEST }, |legal| {
        let state = either(legal, S::COMMON, S::COPY_DEST);
        let texture = target(gpu, state)?;
        gpu.submit(|list| {
            list.barrier(&[Barrier::texture(&texture, side(state), side(S::COPY_SOURCE))])
        })
    });
    assert_finds!(gpu, Finding::LegacyBarrierInEnhancedLayout { .. }, |legal| {
        let state = either(legal, S::COMMON, S::COPY_DEST);
        let texture = target(gpu, side(state).layout)?;
        gpu.submit(|list| list.transition(&texture, state, S::COPY_SOURCE))
    });
    Ok(())
}
