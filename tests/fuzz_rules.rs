//! The fuzz targets that need no device, on seeded bytes.

use douze_tests::{fuzz, pattern};

const RUNS: usize = 4000;

/// Both the accepting and the refusing side of `target` must be reached.
fn run(target: fn(&[u8]) -> bool, input: impl Fn(u64) -> Vec<u8>) {
    let accepted = (0..RUNS as u64).filter(|&seed| target(&input(seed))).count();
    assert!((RUNS / 20..RUNS * 19 / 20).contains(&accepted), "{accepted} of {RUNS} were accepted");
}

#[test]
fn accepted_descriptions_answer_every_question() {
    run(fuzz::descriptions, |seed| pattern(seed, 256));
}

#[test]
fn footprints_never_overlap_or_leave_their_buffer() {
    run(fuzz::footprints, |seed| pattern(seed, 256));
}

#[test]
fn tile_regions_stay_in_their_resource_and_heap() {
    run(fuzz::tile_regions, |seed| pattern(seed, 256));
}

#[test]
fn damaged_shaders_are_refused_or_rewritten() {
    let shaders: [&[u8]; 3] = [
        include_bytes!("spirv/gather.spv"),
        include_bytes!("spirv/index_heaps.spv"),
        include_bytes!("spirv/record_ids.spv"),
    ];
    run(fuzz::spirv, |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut spirv = shaders[rng.usize(..shaders.len())].to_vec();
        for _ in 0..rng.u32(1..8) {
            let at = rng.usize(..spirv.len());
            spirv[at] = rng.u8(..);
        }
        spirv
    });
}

#[test]
fn damaged_containers_are_refused_or_write_back() {
    let shaders: [&[u8]; 2] =
        [include_bytes!("bytecode/one.dxil"), include_bytes!("bytecode/reverse.dxbc")];
    run(fuzz::containers, |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut bytes = shaders[rng.usize(..shaders.len())].to_vec();
        for _ in 0..rng.u32(1..4) {
            // Headers and offsets are at the front.
            let at = 4 * rng.usize(..(bytes.len() / 4).min(80));
            let values = [rng.u32(..8), rng.u32(..bytes.len() as u32), !rng.u32(..64), rng.u32(..)];
            bytes[at..at + 4].copy_from_slice(&values[rng.usize(..values.len())].to_le_bytes());
        }
        bytes
    });
}
