//! Random legal programs get no report, and each gets one when a barrier is deleted or altered.
//!
//! The generator has a model of its own, written from the rules and sharing no code with the layer.
//! It emits a barrier only where the next use needs one.

use douze::CommandListType::{self, Compute, Copy, Direct};
use douze::{
    Barrier, BarrierFlags, BarrierLayout, CommandList, CommandQueue, Error, Resource,
    ResourceBarrier, ResourceDesc, ResourceFlags, ResourceStates as S,
};
use douze_tests::{Gpu, Result, scenarios};
use fastrand::Rng;

use super::{TARGET, clear, copy_mip, forget_faulty_recording, stranger};

scenarios![a_deleted_or_altered_barrier_is_always_reported];

const PROGRAMS: u64 = 12;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Buffer,
    Simultaneous,
    Texture,
    /// A texture that only enhanced barriers name.
    Enhanced,
}

const KINDS: [Kind; 4] = [Kind::Buffer, Kind::Simultaneous, Kind::Texture, Kind::Enhanced];

#[derive(Debug, Clone, Copy)]
enum Command {
    Use { kind: Kind, mip: u32, state: S },
    Barrier { kind: Kind, mip: u32, before: S, after: S, half: BarrierFlags },
}

type Program = Vec<(CommandListType, Vec<Command>)>;

/// The state of one subresource, and whether promotion gave it.
type Slot = (S, bool);

fn generate(random: &mut Rng) -> Program {
    let mut slots = KINDS.map(|kind| [(initial_state(kind), false); 2]);
    let mut program = Program::new();
    for _ in 0..5 {
        let queue = random.choice([Direct, Direct, Compute, Copy]).unwrap();
        let (mut hand_over, mut commands) = (Vec::new(), Vec::new());
        if queue == Copy {
            for (mip, slot) in (0..).zip(&mut slots[Kind::Texture as usize]) {
                transition(random, &mut hand_over, (Kind::Texture, mip), slot, S::COMMON);
            }
        }
        for _ in 0..6 {
            let kind = KINDS[random.usize(..if queue == Copy { 3 } else { 4 })];
            let mip = if kind == Kind::Buffer { 0 } else { random.u32(0..2) };
            let can_clear = queue == Direct && kind != Kind::Buffer && mip == 0;
            let state = [S::COPY_SOURCE, S::COPY_DEST, S::RENDER_TARGET]
                [random.usize(..2 + can_clear as usize)];
            let slot = &mut slots[kind as usize][mip as usize];
            if slot.0 == S::RENDER_TARGET && queue != Direct {
                transition(random, &mut hand_over, (kind, mip), slot, state);
            } else if slot.0 == S::COMMON
                && (state != S::RENDER_TARGET || kind == Kind::Simultaneous)
            {
                *slot = (state, true);
            } else {
                transition(random, &mut commands, (kind, mip), slot, state);
            }
            commands.push(Command::Use { kind, mip, state });
        }
        for (kind, slots) in KINDS.into_iter().zip(&mut slots) {
            let decays = |slot: &Slot| match kind {
                Kind::Buffer | Kind::Simultaneous => true,
                Kind::Texture => queue == Copy || *slot == (S::COPY_SOURCE, true),
                Kind::Enhanced => false,
            };
            slots
                .iter_mut()
                .filter(|slot| decays(slot))
                .for_each(|slot| *slot = (S::COMMON, false));
        }
        // A COPY queue uses what was handed over, so that no hand-over is needless.
        for command in hand_over.iter().filter(|_| queue == Copy) {
            let Command::Barrier { kind, mip, .. } = *command else { continue };
            if !commands.iter().any(
                |c| matches!(*c, Command::Use { kind: k, mip: m, .. } if (k, m) == (kind, mip)),
            ) {
                commands.push(Command::Use { kind, mip, state: S::COPY_SOURCE });
            }
        }
        program.extend([(Direct, hand_over), (queue, commands)]);
    }
    program
}

fn initial_state(kind: Kind) -> S {
    if kind == Kind::Enhanced { S::RENDER_TARGET } else { S::COMMON }
}

/// Brings `slot` to `after`, with a whole barrier or a split one, unless it is there already.
fn transition(
    random: &mut Rng,
    commands: &mut Vec<Command>,
    (kind, mip): (Kind, u32),
    slot: &mut Slot,
    after: S,
) {
    let before = slot.0;
    if before != after {
        let split = [BarrierFlags::BEGIN_ONLY, BarrierFlags::END_ONLY];
        let halves = if random.u8(..4) == 0 { &split[..] } else { &[BarrierFlags::NONE] };
        commands.extend(halves.iter().map(|&half| Command::Barrier {
            kind,
            mip,
            before,
            after,
            half,
        }));
        *slot = (after, false);
    }
}

#[derive(Debug, Clone, Copy)]
enum Mutation {
    Delete,
    Reverse,
    OtherMip,
}

/// `program` with one barrier changed, if it has one that can be.
fn mutate(program: &Program, mutation: Mutation, random: &mut Rng) -> Option<Program> {
    let suits = |command: &Command| match (command, mutation) {
        (Command::Use { .. }, _)
        | (Command::Barrier { kind: Kind::Buffer, .. }, Mutation::OtherMip) => false,
        (Command::Barrier { .. }, _) => true,
    };
    let places = program.iter().enumerate().flat_map(|(list, (_, commands))| {
        (0..commands.len()).filter(|&index| suits(&commands[index])).map(move |index| (list, index))
    });
    let (list, index) = random.choice(places.collect::<Vec<_>>())?;
    let mut mutant = program.clone();
    let commands = &mut mutant[list].1;
    match (mutation, &mut commands[index]) {
        (Mutation::Reverse, Command::Barrier { before, after, .. }) => {
            std::mem::swap(before, after)
        }
        (Mutation::OtherMip, Command::Barrier { mip, .. }) => *mip ^= 1,
        _ => _ = commands.remove(index),
    }
    Some(mutant)
}

fn record(gpu: &Gpu, list: &mut CommandList, resources: &[Resource], command: Command) {
    match command {
        Command::Use { kind, mip, state } => {
            let resource = &resources[kind as usize];
            if state == S::RENDER_TARGET {
                return clear(gpu, list, resource);
            }
            let other = stranger(gpu, resource);
            let (to, from) =
                if state == S::COPY_DEST { (resource, &other) } else { (&other, resource) };
            if kind == Kind::Buffer {
                list.copy_resource(to, from)
            } else {
                copy_mip(list, to, from, mip)
            }
        }
        Command::Barrier { kind: kind @ Kind::Enhanced, mip, before, after, half } => {
            let whole = Barrier::subresources(
                &resources[kind as usize],
                mip,
                before.to_enhanced(),
                after.to_enhanced(),
            );
            list.barrier(&[[whole, whole.begin(), whole.end()][half.bits() as usize]]);
        }
        Command::Barrier { kind, mip, before, after, half } => {
            let whole = ResourceBarrier::subresource_transition(
                &resources[kind as usize],
                mip,
                before,
                after,
            );
            list.resource_barrier(&[whole.with_flags(half)]);
        }
    }
}

/// Runs `program` on new resources, with a fence between each list and the next.
fn run(gpu: &Gpu, queues: &[CommandQueue], program: &Program) -> douze::Result<()> {
    let resources = [
        gpu.committed(&ResourceDesc::buffer(64), S::COMMON)?,
        gpu.committed(&TARGET.with_flags(ResourceFlags::ALLOW_SIMULTANEOUS_ACCESS), S::COMMON)?,
        gpu.committed(&TARGET, S::COMMON)?,
        gpu.committed(&TARGET, BarrierLayout::RenderTarget)?,
    ];
    let fence = gpu.device.create_fence(0);
    for (step, (kind, commands)) in (0..).zip(program.iter().filter(|list| !list.1.is_empty())) {
        let queue = queues.iter().find(|queue| queue.list_type() == *kind).unwrap();
        queue.wait(&fence, step)?;
        gpu.submit_on(queue, |list| {
            commands.iter().for_each(|&c| record(gpu, list, &resources, c))
        })?;
        queue.signal(&fence, step + 1)?;
    }
    Ok(())
}

fn a_deleted_or_altered_barrier_is_always_reported(gpu: &Gpu) -> Result<()> {
    let queues = [Direct, Compute, Copy].map(|kind| gpu.device.create_command_queue(kind));
    let mut mutants = 0;
    // Each profile takes other seeds.
    for seed in (0..PROGRAMS).map(|index| index + gpu.profile as u64 * PROGRAMS) {
        let random = &mut Rng::with_seed(seed);
        let program = generate(random);
        assert_eq!(run(gpu, &queues, &program), Ok(()), "seed {seed}");
        gpu.device.wait_idle()?;
        assert_eq!((gpu.take_advice(), gpu.take_messages()), (vec![], vec![]), "seed {seed}");

        for mutation in [Mutation::Delete, Mutation::Reverse, Mutation::OtherMip] {
            let Some(mutant) = mutate(&program, mutation, random) else { continue };
            let outcome = run(gpu, &queues, &mutant);
            assert!(
                matches!(outcome, Err(Error::Debug(_))),
                "seed {seed}, {mutation:?}: {outcome:?}"
            );
            mutants += 1;
        }
        gpu.device.wait_idle()?;
        gpu.take_advice();
        forget_faulty_recording(gpu);
    }
    assert!(mutants >= 2 * PROGRAMS, "only {mutants} programs could be changed");
    Ok(())
}
