//! Every resource state, proved by real use.
//!
//! The GPU writes two cells of a [`Subject`]. Each state then has its own way to write or to read
//! them, and each read is compared with a model of the cells.

mod bench;
mod pipelines;
mod subject;

use douze::{PreserveFlags, ResourceStates as States};
use douze_tests::{Gpu, Result, scenarios};

use self::bench::Bench;
use self::subject::{Kind, Subject};

scenarios![
    each_state_delivers_what_the_gpu_wrote,
    every_pair_of_states_keeps_a_buffer,
    every_pair_of_states_keeps_a_colour_texture,
    every_pair_of_states_keeps_a_depth_texture,
    every_pair_of_states_keeps_a_texture_with_xbox_flags,
];

/// The states that need no video queue, shading rate or ray tracing.
const STATES: [States; 19] = [
    States::COMMON,
    States::VERTEX_AND_CONSTANT_BUFFER,
    States::INDEX_BUFFER,
    States::RENDER_TARGET,
    States::UNORDERED_ACCESS,
    States::DEPTH_WRITE,
    States::DEPTH_READ,
    States::NON_PIXEL_SHADER_RESOURCE,
    States::PIXEL_SHADER_RESOURCE,
    States::STREAM_OUT,
    States::INDIRECT_ARGUMENT,
    States::COPY_DEST,
    States::COPY_SOURCE,
    States::RESOLVE_DEST,
    States::RESOLVE_SOURCE,
    States::GENERIC_READ,
    States::GENERIC_READ_XBOX_ONE,
    States::ALL_SHADER_RESOURCE,
    States::DEPTH_READ.union(States::PIXEL_SHADER_RESOURCE),
];

/// Those that a subject may be in, whether or not it has a use for them.
fn states_of(subject: &Subject) -> Vec<States> {
    let allowed = subject.resource.state_rules().transition_states();
    STATES.into_iter().filter(|&state| allowed.contains(state)).collect()
}

fn each_state_delivers_what_the_gpu_wrote(gpu: &Gpu) -> Result<()> {
    let mut unproved = Vec::from(STATES);
    for kind in Kind::ALL {
        let mut bench = Bench::new(gpu, kind)?;
        let mut subject = Subject::new(gpu, kind, States::COMMON.into())?;
        for state in states_of(&subject).into_iter().filter(|&state| kind.has_use_for(state)) {
            bench.story = format!("{kind:?} in {state}");
            bench.write_in(&mut subject, States::COPY_DEST)?;
            bench.enter(&mut subject, state.into());
            bench.exercise(&mut subject)?;
            if state.is_write() {
                bench.read_back(&mut subject)?;
            }
            assert!(bench.check(&mut subject)? >= 2, "{} reads both cells", bench.story);
            unproved.retain(|&other| other != state);
        }
    }
    assert_eq!(unproved, []);
    Ok(())
}

/// Writes, uses the subject in one state, transitions, and uses it in another, for every two.
/// With `has_flags`, the transitions take each Xbox flag in turn, and every other subject is
/// created expanded.
fn prove_pairs(gpu: &Gpu, kind: Kind, has_flags: bool) -> Result<()> {
    let mut bench = Bench::new(gpu, kind)?;
    let applicable =
        if has_flags { PreserveFlags::applicable_to(&kind.desc()) } else { PreserveFlags::NONE };
    let mut flags = applicable.iter().collect::<Vec<_>>().into_iter().cycle();
    let mut subjects = [PreserveFlags::NONE, applicable & PreserveFlags::ANY_EXPANDED]
        .map(|created| Subject::new(gpu, kind, States::COMMON | created))
        .into_iter()
        .collect::<Result<Vec<_>>>()?;
    let states = states_of(&subjects[0]);
    let mut writers =
        states.iter().filter(|&&state| state.is_write() && kind.has_use_for(state)).cycle();
    for (row, &before) in states.iter().enumerate() {
        let subject = &mut subjects[row % 2];
        for &after in states.iter().filter(|&&after| after != before) {
            let flag = flags.next().unwrap_or_default();
            bench.story = format!("{kind:?} from {} to {}", before | flag, after | flag);
            bench.write_in(subject, *writers.next().expect("every kind can be copied to"))?;
            bench.enter(subject, before | flag);
            // Using COMMON takes submissions of its own, which would order the pair by themselves.
            if before != States::COMMON {
                bench.exercise(subject)?;
            }
            bench.enter(subject, after | flag);
            bench.exercise(subject)?;
            if after.is_write() || !kind.has_use_for(after) {
                bench.read_back(subject)?;
            }
        }
        assert!(bench.check(subject)? >= 2 * (states.len() - 1));
    }
    Ok(())
}

fn every_pair_of_states_keeps_a_buffer(gpu: &Gpu) -> Result<()> {
    prove_pairs(gpu, Kind::Buffer, false)
}

fn every_pair_of_states_keeps_a_colour_texture(gpu: &Gpu) -> Result<()> {
    [1, 4].into_iter().try_for_each(|samples| prove_pairs(gpu, Kind::Colour(samples), false))
}

fn every_pair_of_states_keeps_a_depth_texture(gpu: &Gpu) -> Result<()> {
    [1, 4].into_iter().try_for_each(|samples| prove_pairs(gpu, Kind::Depth(samples), false))
}

fn every_pair_of_states_keeps_a_texture_with_xbox_flags(gpu: &Gpu) -> Result<()> {
    let mut textures = Kind::ALL.into_iter().filter(|&kind| kind != Kind::Buffer);
    textures.try_for_each(|kind| prove_pairs(gpu, kind, true))
}
