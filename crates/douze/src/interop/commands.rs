//! douze's barriers in the caller's command buffers, and the caller's commands in douze's lists.

use ash::vk;
use douze_types::{CommandListType, ResourceStates};
use douze_vk::SyncPoint;

use crate::command::Recorder;
use crate::debug::{Coverage, Event, Part};
use crate::resource::Texture;
use crate::{Barrier, CommandList, Device, DiscardRegion, Resource, ResourceBarrier, Result};

impl Device {
    /// Records `barriers` into your command buffer, as one Vulkan barrier where it can.
    ///
    /// Nothing is promoted or ordered for you: under [`LayoutPolicy::PerState`](crate::LayoutPolicy)
    /// record every transition, and put your own barriers between writes that overlap. The debug
    /// layer cannot know when the commands run, so it stops checking the resources that they name.
    ///
    /// # Safety
    ///
    /// `commands` is open, outside a render pass, and of the [family](Self::queue_family) of
    /// `list_type`. It is submitted through [`submit_raw`](crate::CommandQueue::submit_raw) while
    /// the resources live, and before any later use of them.
    #[track_caller]
    pub unsafe fn cmd_resource_barrier(
        &self,
        commands: vk::CommandBuffer,
        list_type: CommandListType,
        barriers: &[ResourceBarrier<'_>],
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe {
            self.record_into(list_type, commands, |recorder| {
                barriers.iter().try_for_each(|barrier| recorder.resource_barrier(barrier))
            })
        }
    }

    /// Records [enhanced](CommandList::barrier) `barriers` into your command buffer.
    ///
    /// # Safety
    ///
    /// As for [`cmd_resource_barrier`](Self::cmd_resource_barrier).
    #[track_caller]
    pub unsafe fn cmd_barrier(
        &self,
        commands: vk::CommandBuffer,
        list_type: CommandListType,
        barriers: &[Barrier<'_>],
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { self.record_into(list_type, commands, |recorder| recorder.barrier(barriers)) }
    }

    /// Records a [discard](CommandList::discard_resource) into your command buffer. douze cannot
    /// see your clears and copies, so a placed target needs one each time that it takes over memory.
    ///
    /// # Safety
    ///
    /// As for [`cmd_resource_barrier`](Self::cmd_resource_barrier).
    #[track_caller]
    pub unsafe fn cmd_discard_resource(
        &self,
        commands: vk::CommandBuffer,
        list_type: CommandListType,
        resource: &Resource,
        region: Option<&DiscardRegion<'_>>,
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe {
            self.record_into(list_type, commands, |recorder| recorder.discard(resource, region))
        }
    }

    /// Records the barriers of `call` into the caller's command buffer, which no queue of douze's
    /// will see. So a texture's first use is taken as made, and its transition follows the barriers.
    ///
    /// # Safety
    ///
    /// As for [`cmd_resource_barrier`](Self::cmd_resource_barrier).
    unsafe fn record_into(
        &self,
        list_type: CommandListType,
        commands: vk::CommandBuffer,
        call: impl FnOnce(&mut Recorder) -> Result<()>,
    ) -> Result<()> {
        let shared = self.shared();
        // SAFETY: the caller's contract.
        let mut recorder = unsafe { Recorder::wrap(shared, list_type, commands) };
        call(&mut recorder)?;
        let log = recorder.log.replace(Vec::new());
        shared.debug.iter().for_each(|debug| debug.stop_checking(&log));
        recorder.retain_transitioned()?;
        recorder.encoder.flush();
        let resources = recorder.recording.segments.iter().flat_map(|segment| &segment.first_uses);
        let textures = resources.filter_map(|resource| resource.0.texture.as_deref());
        let is_first = |texture: &&Texture| {
            texture.first_use.as_ref().is_some_and(|first| first.done.set(SyncPoint::START).is_ok())
        };
        let images: Vec<_> = textures.filter(is_first).map(Texture::leave_undefined).collect();
        if !images.is_empty() {
            let info = vk::DependencyInfo::default().image_memory_barriers(&images);
            // SAFETY: the buffer is open, and each image is named once.
            unsafe { shared.vk.raw().cmd_pipeline_barrier2(commands, &info) };
        }
        Ok(())
    }
}

impl CommandList {
    /// Lets `record` put Vulkan commands into the list, after the barriers so far. `uses` names each
    /// resource that they touch, and the state that it must be in.
    ///
    /// # Safety
    ///
    /// The commands are valid for the list's type, and end any render pass or query that they
    /// begin. Whatever they use lives until the list's work is over, or is in `uses`. They leave
    /// each image in the [layout](Resource::raw_layout) of its state.
    #[track_caller]
    pub unsafe fn record_raw(
        &mut self,
        uses: &[(&Resource, ResourceStates)],
        record: impl FnOnce(&ash::Device, vk::CommandBuffer),
    ) {
        self.record(|recorder| {
            recorder.retain_transitioned()?;
            for &(resource, states) in uses {
                let part = match resource.desc().is_buffer() {
                    true => Part::Bytes([0, resource.desc().width]),
                    false => Part::Subresources(resource.desc().all_subresources()),
                };
                recorder.access(resource, part, states)?;
                recorder.log.set_coverage(|| Coverage::Unknown);
            }
            recorder.log.add(|| Event::Unseen);
            recorder.recording.reads.can_reach_anything = true;
            recorder.recording.overwrites.has_read = true;
            recorder.encoder.record_raw(record);
            Ok(())
        });
    }
}
