//! The state tracker's and the planner's cases.

use std::hint::black_box;

use anyhow::Result;
use douze::{
    ALL_SUBRESOURCES, CommandListType, Format, ResourceDesc, ResourceFlags,
    ResourceStates as States,
};
use douze_frame::{Frame, StateTracker, TrackedList};

use super::Gpu;
use crate::timing::{Batch, batch, time};
use crate::workload::{Barriers, COMMANDS_PER_LIST, PLANNED_TRANSIENTS};

const PASSES: usize = 250;

impl Gpu {
    pub(super) fn tracked_barriers(&self, workload: Barriers) -> Result<Batch<'_>> {
        let states = workload.states();
        let resources = self.committed_many(&workload.desc, states[0], Barriers::RESOURCES)?;
        let allocator = self.device.create_command_allocator(CommandListType::Direct);
        let mut list = TrackedList::new(self.device.create_command_list(&allocator)?);
        list.close()?;
        let mut tracker = Some(StateTracker::new(&self.device));
        batch(move || {
            allocator.reset()?;
            list.reset(&allocator)?;
            let cycle = Barriers::cycle(&resources, states, |resource, _, to| (resource, to));
            let sample = time(COMMANDS_PER_LIST, || {
                for (call, slot) in workload.calls(&cycle) {
                    call.iter()
                        .for_each(|&(resource, to)| list.require(resource, ALL_SUBRESOURCES, to));
                    self.tiny_copy(list.commands(), slot);
                }
                Ok(list.close()?)
            })?;
            // The first list is run, to show that it is usable.
            if let Some(tracker) = tracker.take() {
                tracker.execute(&self.queue, &[&list])?;
                self.wait()?;
            }
            Ok(sample)
        })
    }

    pub(super) fn plan_transients(&self) -> Result<Batch<'_>> {
        let mut random = fastrand::Rng::with_seed(1);
        batch(move || {
            let frame = random_frame(&mut random);
            time(1, || {
                black_box(frame.lay_out(self.device.profile(), |desc| {
                    Ok::<_, douze_frame::Error>(self.device.allocation_info(desc)?)
                })?);
                Ok(())
            })
        })
    }
}

/// Targets of 64 KiB to 64 MiB. Most live for a few passes, and one in ten for many.
fn random_frame(random: &mut fastrand::Rng) -> Frame {
    let (mut frame, mut uses) = (Frame::new(), vec![Vec::new(); PASSES]);
    for _ in 0..PLANNED_TRANSIENTS {
        let [width, height] = [0; 2].map(|_| 128 << random.u32(..6));
        let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, width, height);
        let transient =
            frame.transient("target", desc.with_flags(ResourceFlags::ALLOW_RENDER_TARGET));
        let (first, longest) =
            (random.usize(..PASSES - 1), if random.u8(..10) == 0 { PASSES } else { 8 });
        uses[first].push((transient, true));
        uses[(first + random.usize(1..longest)).min(PASSES - 1)].push((transient, false));
    }
    for uses in uses {
        let mut pass = frame.pass("pass");
        for (transient, writes) in uses {
            match writes {
                true => pass.writes(transient, States::RENDER_TARGET),
                false => pass.reads(transient, States::PIXEL_SHADER_RESOURCE),
            };
        }
    }
    frame
}
