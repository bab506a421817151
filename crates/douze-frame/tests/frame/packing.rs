//! Lifetimes, offsets and heaps.

use douze::{HeapFlags, ResourceHeapTier, ResourceStates as S};
use douze_types::check_placement;
use fastrand::Rng;

use crate::*;

fn assert_placeable_and_disjoint(layout: &Layout, profile: &Profile) {
    let placements: Vec<_> = layout.placements().map(|(_, placement)| placement).collect();
    for (index, a) in placements.iter().enumerate() {
        let heap = layout.heaps()[a.heap].desc.check(profile).unwrap();
        check_placement(&heap, a.offset, &a.desc, a.info).unwrap();
        for b in &placements[..index] {
            let together = a.heap == b.heap && a.first <= b.last && b.first <= a.last;
            let overlap = a.offset < b.offset + b.info.size_in_bytes
                && b.offset < a.offset + a.info.size_in_bytes;
            assert!(!(together && overlap), "{a:?} overlaps {b:?}");
        }
    }
}

/// A frame in which a quarter of the transients live long. Also gives its peak of live bytes,
/// counting buffers only.
fn random_frame(rng: &mut Rng, mut desc: impl FnMut(&mut Rng) -> ResourceDesc) -> (Frame, u64) {
    let count = rng.usize(50..=300);
    let passes = count / rng.usize(1..=4);
    let mut frame = Frame::new();
    let mut live = vec![0; passes];
    let mut lives = Vec::new();
    for index in 0..count {
        let (desc, first) = (desc(rng), rng.usize(..passes));
        let longest = if rng.u8(..4) == 0 { passes } else { 4 };
        let last = (first + rng.usize(..longest)).min(passes - 1);
        live[first..=last].iter_mut().for_each(|bytes| *bytes += desc.width);
        lives.push((frame.transient(format!("transient {index}"), desc), first, last));
    }
    for index in 0..passes {
        let mut pass = frame.pass(format!("pass {index}"));
        for &(transient, first, last) in &lives {
            if first == index {
                pass.writes(transient, S::COPY_DEST);
            } else if last == index {
                pass.reads(transient, S::COPY_SOURCE);
            }
        }
    }
    (frame, live.into_iter().max().unwrap())
}

#[test]
fn the_median_heap_is_within_five_percent_of_the_peak_live_bytes() {
    let log_uniform = |rng: &mut Rng| buffer(((rng.f64() * 10.0).exp2().round() as u64) << 16);
    let mut ratios: Vec<_> = (0..200)
        .map(|seed| {
            let (frame, peak) = random_frame(&mut Rng::with_seed(seed), log_uniform);
            let layout = lay_out(&frame).unwrap();
            assert_placeable_and_disjoint(&layout, &profile());
            assert_eq!(layout.heaps()[0].peak_live_bytes, peak);
            layout.heap_bytes() as f64 / peak as f64
        })
        .collect();
    ratios.sort_by(f64::total_cmp);
    let (median, worst) = (ratios[100], ratios[199]);
    println!("heap over peak live bytes: median {median:.3}, worst {worst:.3}");
    assert!(median <= 1.05, "the median is {median}");
}

#[test]
fn mixed_alignments_and_categories_are_placeable_on_both_tiers() {
    let any = |rng: &mut Rng| {
        let small = ResourceDesc::texture_2d(Format::R8Unorm, 64, rng.u32(1..512));
        let kinds = [
            buffer(rng.u64(1..MIB)),
            target(),
            target().with_samples(4),
            small.with_alignment(4096),
        ];
        kinds[rng.usize(..kinds.len())]
    };
    for (heap_tier, heaps) in [(ResourceHeapTier::Tier1, 3), (ResourceHeapTier::Tier2, 1)] {
        let profile = Profile { heap_tier, ..profile() };
        for seed in 0..10 {
            let (frame, _) = random_frame(&mut Rng::with_seed(seed), any);
            let layout = lay_out_on(&frame, &profile).unwrap();
            assert_eq!(layout.heaps().len(), heaps);
            assert_placeable_and_disjoint(&layout, &profile);
        }
    }
}

#[test]
fn a_chain_of_effects_takes_turns_in_two_places() {
    let mut frame = Frame::new();
    let chain = ["a", "b", "c", "d"].map(|name| frame.transient(name, target()));
    frame.pass("draw").writes(chain[0], S::RENDER_TARGET);
    for pair in chain.windows(2) {
        frame
            .pass("effect")
            .reads(pair[0], S::PIXEL_SHADER_RESOURCE)
            .writes(pair[1], S::RENDER_TARGET);
    }

    let layout = lay_out(&frame).unwrap();
    assert_eq!(chain.map(|each| layout.placement(each).unwrap().offset), [0, MIB, 0, MIB]);
    assert_eq!((layout.heap_bytes(), layout.unaliased_bytes()), (2 * MIB, 4 * MIB));
    assert_eq!(layout.heaps()[0].desc.flags, HeapFlags::CREATE_NOT_ZEROED);
}

#[test]
fn a_transient_that_no_pass_uses_takes_no_memory() {
    let mut frame = Frame::new();
    let unused = frame.transient("unused", target());
    let idle = frame.pass("idle").id();

    let layout = lay_out(&frame).unwrap();
    assert_eq!((layout.placement(unused), layout.heaps()), (None, &[][..]));
    assert_eq!(layout.steps_before(idle), Some(&[][..]));
}

#[test]
fn a_frame_past_the_limits_is_refused() {
    let mut frame = Frame::new();
    let halves = ["first", "second"].map(|name| frame.transient(name, buffer(1 << 63)));
    frame.pass("fill").writes(halves[0], S::COPY_DEST).writes(halves[1], S::COPY_DEST);
    let error = lay_out_on(&frame, &Profile { address_bits_per_process: 64, ..profile() });
    assert_eq!(error.unwrap_err(), PlanError::TooLarge { transient: "second".into() });

    for _ in 0..Frame::MAX_TRANSIENTS {
        frame.transient("more", buffer(1));
    }
    assert!(matches!(lay_out(&frame), Err(PlanError::TooManyTransients { .. })));
}
