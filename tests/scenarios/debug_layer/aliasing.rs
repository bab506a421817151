//! Placed resources that share memory.

use douze::{
    Barrier, BarrierLayout, CauseKind, CommandList, EnhancedState, Finding, HeapCategory, Rect,
    Resource, ResourceBarrier, ResourceDesc, ResourceOptions, ResourceStates as S,
};
use douze_tests::{Gpu, Result, scenarios};

use super::{TARGET, assert_finds, clear, either, read, write};

scenarios![
    aliases_need_a_barrier_within_a_submission,
    an_inactive_alias_is_only_advice_in_a_later_submission,
    overlapping_buffers_conflict_only_in_the_bytes_that_both_use,
    a_placed_target_starts_with_a_whole_clear_discard_or_copy,
    a_target_is_initialised_again_after_another_wrote_its_memory,
    an_identical_target_inherits_the_data,
    enhanced_barriers_hand_memory_over_through_no_access,
];

const SMALL: ResourceDesc = TARGET.with_mips(1);

/// Resources at the start of one heap.
fn aliases<const N: usize>(
    gpu: &Gpu,
    descs: [ResourceDesc; N],
    options: impl Into<ResourceOptions<'static>>,
) -> douze::Result<[Resource; N]> {
    let category = either(descs[0].is_buffer(), HeapCategory::Buffers, HeapCategory::Targets);
    let (heap, options) = (gpu.heap(1 << 20, category)?, options.into());
    Ok(descs.map(|desc| gpu.device.create_placed_resource(&heap, 0, &desc, options).unwrap()))
}

fn buffers(gpu: &Gpu) -> douze::Result<[Resource; 2]> {
    aliases(gpu, [ResourceDesc::buffer(256); 2], S::COMMON)
}

fn activate(list: &mut CommandList, after: &Resource) {
    list.resource_barrier(&[ResourceBarrier::Aliasing { before: None, after: Some(after) }]);
}

/// Clears one texel, which keeps the others and so needs them valid.
fn touch(gpu: &Gpu, list: &mut CommandList, target: &Resource) {
    let view = gpu.device.render_target_view(target, None).unwrap();
    list.clear_render_target_view(&view, [0.0; 4], &[Rect::new(0, 0, 1, 1)]);
}

fn aliases_need_a_barrier_within_a_submission(gpu: &Gpu) -> Result<()> {
    for (names_before, names_after) in [(true, true), (true, false), (false, true), (false, false)]
    {
        let report = assert_finds!(gpu, Finding::MissingAliasingBarrier { .. }, |legal| {
            let [first, second] = buffers(gpu)?;
            first.set_name("first");
            let (before, after) = (names_before.then_some(&first), names_after.then_some(&second));
            gpu.submit(|list| {
                write(gpu, list, &first);
                if legal {
                    list.resource_barrier(&[ResourceBarrier::Aliasing { before, after }]);
                }
                read(gpu, list, &second);
            })
        });
        assert!(report.to_string().contains("\"first\" wrote the same memory"), "{report}");
    }
    Ok(())
}

fn an_inactive_alias_is_only_advice_in_a_later_submission(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::InactiveAlias { .. }, |legal| {
        let [first, second] = buffers(gpu)?;
        gpu.submit(|list| write(gpu, list, &first))?;
        gpu.submit(|list| {
            if legal {
                activate(list, &second);
            }
            read(gpu, list, &second);
        })
    });
    Ok(())
}

fn overlapping_buffers_conflict_only_in_the_bytes_that_both_use(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::MissingAliasingBarrier { .. }, |legal| {
        let ([first, second], source) = (buffers(gpu)?, gpu.buffer(128)?);
        gpu.submit(|list| {
            list.copy_buffer_region(&first, 0, &source, 0, 128);
            list.copy_buffer_region(&second, either(legal, 128, 127), &source, 0, 128);
        })
    });
    Ok(())
}

fn a_placed_target_starts_with_a_whole_clear_discard_or_copy(gpu: &Gpu) -> Result<()> {
    let ways: [fn(&Gpu, &mut CommandList, &Resource); 3] = [
        clear,
        |_, list, target| list.discard_resource(target, None),
        |gpu, list, target| {
            list.transition(target, S::RENDER_TARGET, S::COPY_DEST);
            write(gpu, list, target);
            list.transition(target, S::COPY_DEST, S::RENDER_TARGET);
        },
    ];
    for initialize in ways {
        let report = assert_finds!(gpu, Finding::Uninitialized, |legal| {
            let [target] = aliases(gpu, [SMALL], S::RENDER_TARGET)?;
            gpu.submit(|list| {
                if legal {
                    initialize(gpu, list, &target);
                }
                touch(gpu, list, &target);
            })
        });
        assert_eq!(report.cause.kind, CauseKind::Creation);
    }
    // A clear of mip 0 does nothing for mip 1.
    let report = assert_finds!(gpu, Finding::Uninitialized, |legal| {
        let [target] = aliases(gpu, [either(legal, SMALL, TARGET)], S::RENDER_TARGET)?;
        gpu.submit(|list| {
            clear(gpu, list, &target);
            list.transition(&target, S::RENDER_TARGET, S::COPY_SOURCE);
            read(gpu, list, &target);
        })
    });
    assert_eq!(report.subresource, Some(1));
    Ok(())
}

fn a_target_is_initialised_again_after_another_wrote_its_memory(gpu: &Gpu) -> Result<()> {
    let report = assert_finds!(gpu, Finding::Uninitialized, |legal| {
        let [first, second] = aliases(gpu, [SMALL, TARGET], S::RENDER_TARGET)?;
        gpu.submit(|list| {
            clear(gpu, list, &first);
            activate(list, &second);
            // The barrier alone destroys nothing.
            if !legal {
                clear(gpu, list, &second);
            }
            activate(list, &first);
            touch(gpu, list, &first);
        })
    });
    assert_eq!(report.cause.kind, CauseKind::Use);
    Ok(())
}

fn an_identical_target_inherits_the_data(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::Uninitialized, |legal| {
        let [first, second] =
            aliases(gpu, [SMALL, either(legal, SMALL, TARGET)], S::RENDER_TARGET)?;
        gpu.submit(|list| clear(gpu, list, &first))?;
        gpu.submit(|list| {
            activate(list, &second);
            touch(gpu, list, &second);
        })
    });
    Ok(())
}

fn enhanced_barriers_hand_memory_over_through_no_access(gpu: &Gpu) -> Result<()> {
    let drawn = S::RENDER_TARGET.to_enhanced();
    assert_finds!(gpu, Finding::Uninitialized, |legal| {
        let [first, second] = aliases(gpu, [SMALL, TARGET], BarrierLayout::Undefined)?;
        gpu.submit(|list| {
            list.barrier(&[Barrier::discard(&first, drawn)]);
            touch(gpu, list, &first);
            let keeps = Barrier::texture(&second, EnhancedState::UNUSED, drawn);
            let takes = either(legal, Barrier::discard(&second, drawn), keeps);
            list.barrier(&[Barrier::texture(&first, drawn, EnhancedState::UNUSED), takes]);
            touch(gpu, list, &second);
        })
    });
    Ok(())
}
