//! The transient planner of `douze-frame`.

use std::sync::Arc;

use douze::{
    ClearFlags, CommandList, CommandListType, CopyLocation, Format, Position, Resource,
    ResourceDesc, ResourceFlags, ResourceStates as S,
};
use douze_frame::{Error, Frame, Pass, Plan, Planner, Step, Transient};
use douze_tests::{Gpu, Result, pattern, scenarios};

scenarios![
    transients_that_share_memory_each_keep_their_contents,
    an_unchanged_frame_creates_nothing_and_a_changed_one_only_what_is_new,
    memory_is_given_back_once_frames_stay_small,
    a_frame_too_large_for_the_device_leaves_the_planner_working,
    a_plan_refuses_what_its_frame_lacks,
    imports_keep_their_contents_and_their_states,
    an_import_gets_the_barriers_that_its_state_lacks,
];

const MIB: u64 = 1 << 20;

/// A transient that one pass fills and a later one copies out.
struct Job {
    transient: Transient,
    desc: ResourceDesc,
    first: usize,
    last: usize,
    /// Its bytes. Rows are 256 bytes long, so footprints have no padding.
    contents: Vec<u8>,
    upload: Resource,
    readback: Resource,
}

impl Job {
    const PASSES: usize = 8;

    fn random(gpu: &Gpu, rng: &mut fastrand::Rng, frame: &mut Frame) -> Result<Self> {
        let rows = rng.u32(1..600);
        let size = 256 * rows as usize;
        let texture = |format, flags| ResourceDesc::texture_2d(format, 64, rows).with_flags(flags);
        let (desc, contents) = match rng.u8(..4) {
            0 => (ResourceDesc::buffer(size as u64), pattern(rng.u64(..), size)),
            1 => (texture(Format::R32Uint, ResourceFlags::NONE), pattern(rng.u64(..), size)),
            2 => (
                texture(Format::R8G8B8A8Unorm, ResourceFlags::ALLOW_RENDER_TARGET),
                vec![rng.u8(..); size],
            ),
            _ => (
                texture(Format::D32Float, ResourceFlags::ALLOW_DEPTH_STENCIL),
                rng.f32().to_le_bytes().repeat(size / 4),
            ),
        };
        let first = rng.usize(..Self::PASSES - 1);
        let last = (first + rng.usize(1..3)).min(Self::PASSES - 1);
        let (upload, readback) = (gpu.upload(&contents)?, gpu.readback(size as u64)?);
        Ok(Self {
            transient: frame.transient("job", desc),
            desc,
            first,
            last,
            contents,
            upload,
            readback,
        })
    }

    fn write_state(&self) -> S {
        match self.desc.format {
            Format::R8G8B8A8Unorm => S::RENDER_TARGET,
            Format::D32Float => S::DEPTH_WRITE,
            _ => S::COPY_DEST,
        }
    }

    fn fill(&self, gpu: &Gpu, resource: &Resource, list: &mut CommandList) -> Result<()> {
        match self.write_state() {
            S::RENDER_TARGET => {
                let color = [f32::from(self.contents[0]) / 255.0; 4];
                list.clear_render_target_view(
                    &gpu.device.render_target_view(resource, None)?,
                    color,
                    &[],
                );
            }
            S::DEPTH_WRITE => {
                let view = gpu.device.depth_stencil_view(resource, None)?;
                let depth = f32::from_le_bytes(self.contents[..4].try_into()?);
                list.clear_depth_stencil_view(&view, ClearFlags::DEPTH, depth, 0, &[]);
            }
            _ => copy(list, resource, &self.upload)?,
        }
        Ok(())
    }
}

/// Copies between two buffers, or between a buffer and a texture.
fn copy(list: &mut CommandList, to: &Resource, from: &Resource) -> Result<()> {
    let Some(texture) = [to, from].into_iter().find(|each| !each.desc().is_buffer()) else {
        list.copy_resource(to, from);
        return Ok(());
    };
    let footprint = texture.desc().copyable_footprint(0)?.placed;
    let [to, from] = [to, from].map(|each| match each == texture {
        true => CopyLocation::subresource(each, 0),
        false => CopyLocation::footprint(each, footprint),
    });
    list.copy_texture_region(to, Position::ORIGIN, from, None);
    Ok(())
}

fn record_pass(
    gpu: &Gpu,
    plan: &Plan,
    jobs: &[Job],
    (index, &pass): (usize, &Pass),
) -> Result<CommandList> {
    let allocator = gpu.device.create_command_allocator(CommandListType::Direct);
    let mut list = gpu.device.create_command_list(&allocator)?;
    plan.begin_pass(pass, &mut list)?;
    for job in jobs {
        let resource = plan.resource(job.transient)?;
        if job.first == index {
            job.fill(gpu, resource, &mut list)?;
        } else if job.last == index {
            copy(&mut list, &job.readback, resource)?;
        }
    }
    plan.end_pass(pass, &mut list)?;
    list.close()?;
    Ok(list)
}

fn transients_that_share_memory_each_keep_their_contents(gpu: &Gpu) -> Result<()> {
    let (mut planner, mut rng) = (Planner::new(&gpu.device), fastrand::Rng::with_seed(4));
    for _ in 0..3 {
        let mut frame = Frame::new();
        let jobs =
            (0..24).map(|_| Job::random(gpu, &mut rng, &mut frame)).collect::<Result<Vec<_>>>()?;
        let passes: [_; Job::PASSES] = std::array::from_fn(|index| {
            let mut pass = frame.pass(format!("pass {index}"));
            for job in &jobs {
                if job.first == index {
                    pass.writes(job.transient, job.write_state());
                } else if job.last == index {
                    pass.reads(job.transient, S::COPY_SOURCE);
                }
            }
            pass.id()
        });
        let plan = planner.plan(&frame)?;
        assert!(plan.layout().heap_bytes() < plan.layout().unaliased_bytes() * 3 / 4);

        // The order of recording is free, and states must hold however lists share submissions.
        for lists_per_call in [Job::PASSES, 1] {
            let backwards = passes.iter().enumerate().rev();
            let lists = backwards
                .map(|pass| record_pass(gpu, &plan, &jobs, pass))
                .collect::<Result<Vec<_>>>()?;
            for call in lists.iter().rev().collect::<Vec<_>>().chunks(lists_per_call) {
                gpu.queue.execute_command_lists(call)?;
            }
            for job in &jobs {
                assert!(gpu.read_buffer(&job.readback)? == job.contents, "{:?}", job.desc);
                job.readback.write(0, &vec![0; job.contents.len()])?;
            }
        }
    }
    Ok(())
}

/// A frame of one pass that fills buffers of these sizes.
fn buffers(sizes: &[u64]) -> (Frame, Vec<Transient>) {
    let mut frame = Frame::new();
    let declare = |&size| frame.transient("buffer", ResourceDesc::buffer(size));
    let transients: Vec<_> = sizes.iter().map(declare).collect();
    let mut pass = frame.pass("fill");
    for &transient in &transients {
        pass.writes(transient, S::COPY_DEST);
    }
    (frame, transients)
}

fn resources(planner: &mut Planner, sizes: &[u64]) -> Result<Vec<Resource>> {
    let (frame, transients) = buffers(sizes);
    let plan = planner.plan(&frame)?;
    transients.into_iter().map(|transient| Ok(plan.resource(transient)?.clone())).collect()
}

fn an_unchanged_frame_creates_nothing_and_a_changed_one_only_what_is_new(gpu: &Gpu) -> Result<()> {
    let mut planner = Planner::new(&gpu.device);
    let (usual, other) = ([4 * MIB, 2 * MIB], [4 * MIB, MIB]);
    let first = planner.plan(&buffers(&usual).0)?;
    assert!(Arc::ptr_eq(&first, &planner.plan(&buffers(&usual).0)?));

    let (before, changed) = (resources(&mut planner, &usual)?, resources(&mut planner, &other)?);
    assert!(before[0] == changed[0] && before[1] != changed[1]);
    assert_eq!(before[1].placement(), changed[1].placement());
    for _ in 0..20 {
        assert_eq!(resources(&mut planner, &usual)?, before);
        assert_eq!(resources(&mut planner, &other)?, changed);
    }
    Ok(())
}

fn memory_is_given_back_once_frames_stay_small(gpu: &Gpu) -> Result<()> {
    let mut planner = Planner::new(&gpu.device);
    let mut used_after = |sizes: &[u64]| -> Result<u64> {
        resources(&mut planner, sizes)?;
        gpu.device.wait_idle()?;
        Ok(gpu.device.memory_statistics().used)
    };
    assert!(used_after(&[MIB])? < 2 * MIB);
    assert!(used_after(&[64 * MIB])? >= 64 * MIB);
    for change in 1..10 {
        used_after(&[MIB - change])?;
    }
    assert!(used_after(&[MIB])? < 2 * MIB);
    Ok(())
}

fn a_frame_too_large_for_the_device_leaves_the_planner_working(gpu: &Gpu) -> Result<()> {
    let mut planner = Planner::new(&gpu.device);
    resources(&mut planner, &[MIB])?;
    let half = gpu.device.capabilities().memory.max_allocation_size / 2 + MIB;
    assert!(matches!(planner.plan(&buffers(&[half, half]).0), Err(Error::Douze(_))));
    assert_eq!(resources(&mut planner, &[MIB])?[0].desc().width, MIB);
    Ok(())
}

fn a_plan_refuses_what_its_frame_lacks(gpu: &Gpu) -> Result<()> {
    let (mut frame, _) = buffers(&[MIB]);
    let unused = frame.transient("unused", ResourceDesc::buffer(MIB));
    let plan = Planner::new(&gpu.device).plan(&frame)?;
    assert_eq!(plan.resource(unused), Err(Error::NotInPlan { kind: "transient", index: 1 }));

    let late = frame.pass("added after planning").id();
    let mut list = gpu.device.create_closed_command_list(CommandListType::Direct);
    assert_eq!(plan.begin_pass(late, &mut list), Err(Error::NotInPlan { kind: "pass", index: 1 }));
    Ok(())
}

/// Each frame copies one texture to the other through a transient, and then they change places.
fn imports_keep_their_contents_and_their_states(gpu: &Gpu) -> Result<()> {
    let (desc, resting) =
        (ResourceDesc::texture_2d(Format::R8Unorm, 16, 16), S::PIXEL_SHADER_RESOURCE);
    let mut textures = [gpu.committed(&desc, resting)?, gpu.committed(&desc, resting)?];
    let (mut planner, mut between) = (Planner::new(&gpu.device), Vec::new());
    for seed in 0..3 {
        gpu.queue.upload_texture(&textures[0], resting, &pattern(seed, 256))?;
        let mut frame = Frame::new();
        let [from, to] = textures.each_ref().map(|it| frame.import("history", it, resting));
        let scratch = frame.transient("scratch", desc);
        let passes = [(scratch, from), (to, scratch)].map(|(to, from)| {
            (frame.pass("copy").reads(from, S::COPY_SOURCE).writes(to, S::COPY_DEST).id(), to, from)
        });
        let (plan, mut recorded) = (planner.plan(&frame)?, Ok(()));
        gpu.run(|list| {
            recorded = passes.into_iter().try_for_each(|(pass, to, from)| {
                plan.record_pass(pass, list, |list| {
                    list.copy_resource(plan.resource(to)?, plan.resource(from)?);
                    Ok(())
                })
            });
        })?;
        recorded?;
        assert_eq!(gpu.queue.read_texture(&textures[1], resting)?, pattern(seed, 256));
        assert_eq!(plan.layout().placements().count(), 1);
        between.push(plan.resource(scratch)?.clone());
        textures.reverse();
    }
    assert!(between.iter().all(|scratch| *scratch == between[0]));

    let weak = textures.map(|texture| texture.downgrade());
    assert!(weak.iter().all(|texture| texture.upgrade().is_none()), "the planner holds an import");
    Ok(())
}

fn an_import_gets_the_barriers_that_its_state_lacks(gpu: &Gpu) -> Result<()> {
    let (pixel, both) = (S::PIXEL_SHADER_RESOURCE, S::ALL_SHADER_RESOURCE);
    let desc = ResourceDesc::texture_2d(Format::R32Float, 4, 4);
    let storage = desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    let mut frame = Frame::new();
    let sampled = frame.import("sampled", &gpu.committed(&desc, pixel)?, pixel);
    let counts = frame.import("counts", &gpu.committed(&storage, S::COMMON)?, S::UNORDERED_ACCESS);
    let upload = frame.import("constants", &gpu.upload(&[0; 4])?, S::COMMON);
    let first = frame.pass("first").reads(sampled, pixel).reads(upload, S::COPY_SOURCE).id();
    let mut second = frame.pass("second");
    let second = second.reads(sampled, both - pixel).reads(counts, S::UNORDERED_ACCESS).id();

    let mut planner = Planner::new(&gpu.device);
    let plan = planner.plan(&frame)?;
    let subresource = douze::ALL_SUBRESOURCES;
    let step = |before, after| Step::Transition { transient: sampled, subresource, before, after };
    assert_eq!(plan.layout().steps_before(first), Some(&[][..]));
    assert_eq!(
        plan.layout().steps_before(second),
        Some(&[step(pixel, both), Step::Uav(counts)][..])
    );
    assert_eq!(plan.layout().steps_after(second), Some(&[step(both, pixel)][..]));

    frame.pass("third").writes(upload, S::COPY_DEST);
    assert!(matches!(planner.plan(&frame), Err(Error::Plan(_))));
    Ok(())
}
