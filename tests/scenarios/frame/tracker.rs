//! The state tracker of `douze-frame`.

use douze::{
    ALL_SUBRESOURCES as ALL, CommandListType, CommandQueue, CopyLocation, Error, Format, Position,
    Resource, ResourceDesc, ResourceFlags, ResourceStates as S, StateError, SubresourceRange,
    UsageError,
};
use douze_frame::{StateTracker, TrackedList};
use douze_tests::{Gpu, Result, assert_error, pattern, scenarios};

use CommandListType::{Compute, Copy, Direct};

scenarios![
    promotion_and_merged_reads_take_the_fewest_barriers,
    unordered_accesses_get_a_barrier_unless_both_only_read,
    parts_of_a_texture_move_alone_and_then_as_one,
    a_list_is_patched_for_the_state_that_it_finds_each_time,
    a_queue_that_cannot_take_a_texture_over_refuses_it_and_changes_nothing,
    a_fault_is_reported_at_close_with_its_line,
    the_tracker_keeps_no_resource_alive,
    random_programs_on_three_queues_match_the_model,
];

const PIXEL: S = S::PIXEL_SHADER_RESOURCE;
const NON_PIXEL: S = S::NON_PIXEL_SHADER_RESOURCE;
const UAV: S = S::UNORDERED_ACCESS;

const WRITABLE: ResourceFlags =
    ResourceFlags::ALLOW_RENDER_TARGET.union(ResourceFlags::ALLOW_UNORDERED_ACCESS);

/// Two slices of three mips.
fn texture(gpu: &Gpu, flags: ResourceFlags, state: S) -> douze::Result<Resource> {
    let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 4, 4).with_mips(3);
    gpu.committed(&desc.with_array_size(2).with_flags(flags), state)
}

fn record(
    gpu: &Gpu,
    list_type: CommandListType,
    commands: impl FnOnce(&mut TrackedList),
) -> douze::Result<TrackedList> {
    let allocator = gpu.device.create_command_allocator(list_type);
    let mut list = TrackedList::new(gpu.device.create_command_list(&allocator)?);
    commands(&mut list);
    list.close().map(|()| list)
}

/// A DIRECT list that uses all of `resource` in each of `states` in turn.
fn using(gpu: &Gpu, resource: &Resource, states: &[S]) -> douze::Result<TrackedList> {
    record(gpu, Direct, |list| {
        for &states in states {
            list.require(resource, ALL, states);
            list.commands();
        }
    })
}

fn promotion_and_merged_reads_take_the_fewest_barriers(gpu: &Gpu) -> Result<()> {
    let (target, reads) = (S::RENDER_TARGET, PIXEL | NON_PIXEL);
    for (initial, uses, barriers, end) in [
        (S::COMMON, &[PIXEL, S::COPY_SOURCE, PIXEL][..], 0, S::COMMON),
        (S::COMMON, &[S::COPY_DEST, S::COPY_DEST], 0, S::COPY_DEST),
        (S::COMMON, &[target, target], 1, target),
        (target, &[PIXEL, NON_PIXEL, PIXEL], 1, reads),
        (reads, &[PIXEL], 0, reads),
        (reads, &[PIXEL, target], 2, target),
        (target, &[target, PIXEL, NON_PIXEL, PIXEL, NON_PIXEL], 2, reads),
        (target, &[S::COMMON, PIXEL, NON_PIXEL], 1, S::COMMON),
    ] {
        let (tracker, texture) = (StateTracker::new(&gpu.device), texture(gpu, WRITABLE, initial)?);
        let list = using(gpu, &texture, uses)?;
        let added = tracker.execute(&gpu.queue, &[&list])?;
        let actual = (added + list.barrier_count(), tracker.state(&texture, 5)?);
        assert_eq!(actual, (barriers, end), "from {initial} through {uses:?}");
    }
    Ok(())
}

fn unordered_accesses_get_a_barrier_unless_both_only_read(gpu: &Gpu) -> Result<()> {
    let (tracker, texture) = (StateTracker::new(&gpu.device), texture(gpu, WRITABLE, UAV)?);
    let reader = || {
        record(gpu, Direct, |list| {
            for _ in 0..2 {
                list.require_uav_read(&texture, ALL);
                list.commands();
            }
        })
    };
    let writer = || using(gpu, &texture, &[UAV, UAV, UAV]);
    assert_eq!((reader()?.barrier_count(), writer()?.barrier_count()), (0, 2));

    assert_eq!(tracker.execute(&gpu.queue, &[&writer()?, &reader()?, &reader()?, &writer()?])?, 2);
    // The end of a submission orders everything.
    assert_eq!(tracker.execute(&gpu.queue, &[&writer()?])?, 0);
    Ok(())
}

fn parts_of_a_texture_move_alone_and_then_as_one(gpu: &Gpu) -> Result<()> {
    let (tracker, texture) = (StateTracker::new(&gpu.device), texture(gpu, WRITABLE, PIXEL)?);
    let all = texture.desc().all_subresources();
    let list = record(gpu, Direct, |list| {
        list.require(&texture, SubresourceRange { mip_count: 1, ..all }, S::COPY_DEST);
        list.commands();
        list.require(&texture, ALL, S::RENDER_TARGET);
        list.commands();
        assert_eq!(list.barrier_count(), 2, "mip 0 of each slice");
        // With no commands between them, only the last of these counts.
        list.require(&texture, 4, UAV);
        list.require(&texture, ALL, PIXEL);
    })?;
    assert_eq!((list.barrier_count(), tracker.execute(&gpu.queue, &[&list])?), (3, 6));
    Ok(())
}

fn a_list_is_patched_for_the_state_that_it_finds_each_time(gpu: &Gpu) -> Result<()> {
    let (tracker, texture) = (StateTracker::new(&gpu.device), texture(gpu, WRITABLE, UAV)?);
    let list = using(gpu, &texture, &[UAV, PIXEL])?;
    for added in [0, 1] {
        assert_eq!(tracker.execute(&gpu.queue, &[&list])?, added);
        gpu.queue.wait_idle()?;
    }
    gpu.run(|list| list.transition(&texture, PIXEL, UAV))?;
    tracker.assume(&texture, ALL, UAV)?;
    assert_eq!(tracker.execute(&gpu.queue, &[&list])?, 0);
    Ok(())
}

fn a_queue_that_cannot_take_a_texture_over_refuses_it_and_changes_nothing(gpu: &Gpu) -> Result<()> {
    let tracker = StateTracker::new(&gpu.device);
    for (list_type, needed, advice) in
        [(Copy, S::COPY_DEST, S::COMMON), (Compute, NON_PIXEL, NON_PIXEL)]
    {
        let (other, sky) = (texture(gpu, WRITABLE, S::COMMON)?, texture(gpu, WRITABLE, PIXEL)?);
        sky.set_name("sky");
        let queue = gpu.device.create_command_queue(list_type);
        let list = record(gpu, list_type, |list| {
            list.require(&other, ALL, S::COPY_DEST);
            list.require(&sky, ALL, needed);
        })?;

        let refusal = douze_frame::Error::HandOver {
            resource: "sky".into(),
            subresource: 0,
            current: PIXEL,
            list_type,
            handed_over: advice,
        };
        assert_eq!(tracker.execute(&queue, &[&list]), Err(refusal));
        assert_eq!((tracker.state(&other, 0)?, tracker.state(&sky, 0)?), (S::COMMON, PIXEL));

        let hand_over = record(gpu, Direct, |list| list.require_exactly(&sky, ALL, advice))?;
        tracker.execute(&gpu.queue, &[&hand_over])?;
        gpu.queue.wait_idle()?;
        assert_eq!(tracker.execute(&queue, &[&list])?, 0);
    }
    Ok(())
}

fn a_fault_is_reported_at_close_with_its_line(gpu: &Gpu) -> Result<()> {
    let (plain, upload) = (texture(gpu, ResourceFlags::NONE, S::COMMON)?, gpu.upload(b"douze")?);
    let require = |list_type, resource: &Resource, index: u32, states| {
        record(gpu, list_type, |list| list.require(resource, index, states))
    };
    assert_error!(
        require(Direct, &plain, ALL, UAV),
        Error::State(StateError::MissingResourceFlag { .. })
    );
    assert_error!(
        require(Copy, &plain, ALL, PIXEL),
        Error::State(StateError::WrongListType { .. })
    );
    assert_error!(
        require(Direct, &plain, ALL, PIXEL | S::COPY_DEST),
        Error::State(StateError::WriteNotAlone { .. })
    );
    assert_error!(
        require(Direct, &upload, 0, S::COPY_DEST),
        Error::State(StateError::FixedByHeap { .. })
    );
    let missing = require(Direct, &plain, 6, PIXEL);
    assert_error!(missing, Error::Subresource(_));
    assert!(matches!(missing, Err(Error::Recorded { location, .. }) if location.file() == file!()));

    let mut closed = require(Copy, &upload, 0, S::GENERIC_READ)?;
    closed.require(&plain, ALL, S::COPY_DEST);
    let queue = gpu.device.create_command_queue(Copy);
    let Err(douze_frame::Error::Douze(error)) =
        StateTracker::new(&gpu.device).execute(&queue, &[&closed])
    else {
        panic!("a list that was changed after `close` ran");
    };
    assert_eq!(error.cause(), &Error::Usage(UsageError::ListClosed));
    Ok(())
}

fn the_tracker_keeps_no_resource_alive(gpu: &Gpu) -> Result<()> {
    let (tracker, texture) = (StateTracker::new(&gpu.device), texture(gpu, WRITABLE, PIXEL)?);
    tracker.execute(&gpu.queue, &[&using(gpu, &texture, &[S::RENDER_TARGET])?])?;
    let weak = texture.downgrade();
    drop(texture);
    gpu.device.wait_idle()?;
    assert!(weak.upgrade().is_none());
    Ok(())
}

const TEXTURE_FLAGS: [ResourceFlags; 3] =
    [WRITABLE, WRITABLE, WRITABLE.union(ResourceFlags::ALLOW_SIMULTANEOUS_ACCESS)];

/// One step of a random program. Textures are named by their place in [`TEXTURE_FLAGS`].
#[derive(Debug, Clone, PartialEq)]
enum Work {
    Copy {
        to: (usize, u32),
        from: (usize, u32),
    },
    Clear {
        texture: usize,
        value: u8,
    },
    /// A use by a shader, which changes no texel.
    Touch {
        texture: usize,
        index: u32,
        states: S,
    },
}

impl Work {
    fn random(rng: &mut fastrand::Rng, list_type: CommandListType) -> Self {
        let (texture, index) = (rng.usize(..3), rng.u32(..6));
        let states = [PIXEL, NON_PIXEL, UAV, S::COMMON][rng.usize(..4)];
        match rng.u8(..5) {
            0 if list_type == Direct => Self::Clear { texture, value: rng.u8(..) },
            1 | 2 if list_type.allowed_states().contains(states) => {
                Self::Touch { texture, index: if rng.bool() { ALL } else { index }, states }
            }
            _ => Self::Copy { to: (texture, index), from: (rng.usize(..3), (index + 3) % 6) },
        }
    }

    fn model(&self, texels: &mut [Vec<Vec<u8>>]) {
        match *self {
            Self::Copy { to, from } => {
                texels[to.0][to.1 as usize] = texels[from.0][from.1 as usize].clone()
            }
            Self::Clear { texture, value } => {
                [0, 3].into_iter().for_each(|top| texels[texture][top].fill(value))
            }
            Self::Touch { .. } => {}
        }
    }

    fn record(&self, gpu: &Gpu, textures: &[Resource], list: &mut TrackedList) {
        match *self {
            Self::Copy { to, from } => {
                list.require(&textures[to.0], to.1, S::COPY_DEST);
                list.require(&textures[from.0], from.1, S::COPY_SOURCE);
                let [to, from] =
                    [to, from].map(|(at, index)| CopyLocation::subresource(&textures[at], index));
                list.commands().copy_texture_region(to, Position::ORIGIN, from, None);
            }
            Self::Clear { texture, value } => {
                let (texture, color) = (&textures[texture], [f32::from(value) / 255.0; 4]);
                let top_mips =
                    SubresourceRange { mip_count: 1, ..texture.desc().all_subresources() };
                let view = gpu.device.render_target_view(texture, None).unwrap();
                list.require(texture, top_mips, S::RENDER_TARGET);
                list.commands().clear_render_target_view(&view, color, &[]);
            }
            Self::Touch { texture, index, states } => {
                list.require(&textures[texture], index, states);
                list.commands();
            }
        }
    }
}

/// Records each of `programs` on a thread of its own, and runs them in one submission.
fn run_programs(
    gpu: &Gpu,
    tracker: &StateTracker,
    queue: &CommandQueue,
    textures: &[Resource],
    programs: &[Vec<Work>],
) -> Result<()> {
    let record_one = |program: &[Work]| {
        record(gpu, queue.list_type(), |list| {
            program.iter().for_each(|work| work.record(gpu, textures, list))
        })
    };
    let lists = std::thread::scope(|scope| {
        let threads: Vec<_> =
            programs.iter().map(|each| scope.spawn(|| record_one(each))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Result<Vec<_>, _>>()
    })?;
    tracker.execute(queue, &lists.iter().collect::<Vec<_>>())?;
    Ok(())
}

fn random_programs_on_three_queues_match_the_model(gpu: &Gpu) -> Result<()> {
    let (tracker, fence) = (StateTracker::new(&gpu.device), gpu.device.create_fence(0));
    let others = [Compute, Copy].map(|list_type| gpu.device.create_command_queue(list_type));
    let (mut textures, mut model) = (Vec::new(), Vec::new());
    for (seed, flags) in (0..).step_by(6).zip(TEXTURE_FLAGS) {
        let texels: Vec<_> =
            (0..6).map(|index| pattern(seed + index, 64 >> (index % 3 * 2))).collect();
        textures.push(texture(gpu, flags, S::COMMON)?);
        gpu.queue.upload_texture(&textures[model.len()], S::COMMON, &texels.concat())?;
        model.push(texels);
    }
    let to_common =
        [(0..3).map(|texture| Work::Touch { texture, index: ALL, states: S::COMMON }).collect()];

    let mut rng = fastrand::Rng::with_seed(4);
    for round in 0..60 {
        let queue = others.get(rng.usize(..5)).unwrap_or(&gpu.queue);
        let mut program =
            |_| (0..rng.u8(1..8)).map(|_| Work::random(&mut rng, queue.list_type())).collect();
        let programs: [Vec<_>; 3] = std::array::from_fn(&mut program);
        programs.iter().flatten().for_each(|work| work.model(&mut model));

        if queue.list_type() != Direct {
            run_programs(gpu, &tracker, &gpu.queue, &textures, &to_common)?;
        }
        gpu.queue.signal(&fence, 2 * round + 1)?;
        queue.wait(&fence, 2 * round + 1)?;
        run_programs(gpu, &tracker, queue, &textures, &programs)?;
        queue.signal(&fence, 2 * round + 2)?;
        gpu.queue.wait(&fence, 2 * round + 2)?;

        // Copies soon spread a few values everywhere, so check often and bring in fresh ones.
        let (texture, index) = (rng.usize(..3), rng.u32(..6));
        let (resource, texels) = (&textures[texture], &mut model[texture][index as usize]);
        let state = tracker.state(resource, index)?;
        assert_eq!(gpu.queue.read_subresource(resource, index, state)?, *texels, "round {round}");
        rng.fill(texels);
        gpu.queue.upload_subresource(resource, index, state, texels)?;
    }

    run_programs(gpu, &tracker, &gpu.queue, &textures, &to_common)?;
    for (texture, texels) in textures.iter().zip(&model) {
        assert_eq!(gpu.queue.read_texture(texture, S::COMMON)?, texels.concat());
    }
    Ok(())
}
