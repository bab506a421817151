//! The state of an open list, and the steps that every recording call shares.
//!
//! A call goes in this order: check its arguments; [`require`](Recorder::require) a family that
//! can run it; announce each resource with [`access`](Recorder::access) and each ordered write;
//! and only then take the command buffer from [`commands`](Recorder::commands). The earlier steps
//! may add barriers, or start another command buffer.

use std::any::Any;
use std::panic::Location;
use std::sync::Arc;

use ash::vk;
use douze_map::ScopeMapper;
use douze_types::{CommandListType, ResourceStates, SubresourceRange};
use douze_vk::{Context, QueueKind, SyncPoint};

use super::addresses::Addresses;
use super::allocator::{Lease, Store};
use super::batch::Batch;
use super::buffer_copy::PendingCopies;
use super::markers::Events;
use super::writes::Writes;
use super::{Recording, Segment};
use crate::binding::{LateBindings, Reached, SetCache};
use crate::clear::TargetClear;
use crate::device::{DeviceShared, queue_kind};
use crate::draw::Capture;
use crate::predication::Predication;
use crate::query::Queries;
use crate::resource::Texture;
use crate::{Resource, Result, UsageError};

/// The part of a resource that a command uses.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Part {
    /// Some bytes of a buffer: their offset and their number.
    Bytes([u64; 2]),
    /// Some texels of these subresources.
    Subresources(SubresourceRange),
}

pub(crate) struct Recorder {
    pub shared: Arc<DeviceShared>,
    pub list_type: CommandListType,
    /// Where the call that is being recorded was made.
    pub location: &'static Location<'static>,
    /// Whether the debug layer is on.
    pub is_logged: bool,
    /// The queue of the current segment.
    kind: QueueKind,
    /// The current segment's command buffer.
    pub(super) buffer: vk::CommandBuffer,
    lease: Option<Lease>,
    pub recording: Recording,
    /// The addresses of the objects that `recording` holds.
    retained: Addresses,
    pub reached: Reached,
    pub(super) batch: Batch,
    pub(super) writes: Writes,
    pub(super) copies: PendingCopies,
    /// The clears that wait for a pass. While there are any, none is open.
    pub clears: Vec<TargetClear>,
    pub(super) events: Events,
    pub queries: Queries,
    pub predication: Predication,
    /// The stream output that is under way in the open pass.
    pub capture: Option<Capture>,
    /// Whether the current segment has an aliasing barrier, before which memory had other owners.
    pub(super) has_aliased: bool,
    /// Whether one of those barriers did not say which resource takes over.
    pub has_aliased_blindly: bool,

    /// Whether the last draws' render pass is still open.
    pub is_in_pass: bool,
    /// Makes the next draw or dispatch record all of its state again. Set it after recording a
    /// pipeline, a descriptor set or dynamic state for any other purpose.
    pub has_lost_state: bool,
}

impl Recorder {
    pub(super) fn new(shared: Arc<DeviceShared>, list_type: CommandListType) -> Self {
        Self {
            is_logged: shared.debug.is_some(),
            shared,
            list_type,
            location: Location::caller(),
            kind: queue_kind(list_type),
            buffer: vk::CommandBuffer::null(),
            lease: None,
            recording: Recording::default(),
            retained: Addresses::default(),
            reached: Reached::default(),
            batch: Batch::default(),
            writes: Writes::default(),
            copies: PendingCopies::default(),
            clears: Vec::new(),
            events: Events::default(),
            queries: Queries::default(),
            predication: Predication::default(),
            capture: None,
            has_aliased: false,
            has_aliased_blindly: false,

            is_in_pass: false,
            has_lost_state: true,
        }
    }

    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.lease.is_some()
    }

    /// Starts a recording, in the room of `previous` if there is one.
    pub(super) fn open(&mut self, mut lease: Lease, previous: Option<Recording>) -> Result<()> {
        self.recording = previous.unwrap_or_default();
        self.recording.clear();
        self.recording.generation = Some(lease.generation.clone());
        self.recording.late.get_mut().start(&mut lease.store.sets);
        self.lease = Some(lease);
        self.retained.clear();

        self.batch.restart();
        self.writes.clear();
        self.copies.clear();
        self.clears.clear();
        self.events.clear();
        self.queries.clear();
        self.begin_segment(queue_kind(self.list_type)).inspect_err(|_| self.release())
    }

    /// Ends the recording.
    pub(super) fn finish(&mut self) -> Result<Recording> {
        self.finish_queries()?;
        self.name_transitioned()?;
        // The next list of the same submission may write the same memory.
        self.order_earlier_writes();
        self.end_segment()?;
        Ok(std::mem::take(&mut self.recording))
    }

    /// Records `call` into the caller's open command buffer, which no queue of douze's will see.
    /// So a texture's first use is taken as made, and its transition follows the barriers.
    pub fn record_into(
        shared: &Arc<DeviceShared>,
        list_type: CommandListType,
        buffer: vk::CommandBuffer,
        call: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut recorder = Self { buffer, ..Self::new(shared.clone(), list_type) };
        let kind = recorder.kind;
        recorder.recording.segments.push(Segment::new(kind, buffer));
        call(&mut recorder)?;
        shared.debug.iter().for_each(|debug| debug.stop_checking(&recorder.recording.log));
        recorder.name_transitioned()?;
        recorder.commands();
        let resources = recorder.recording.segments.iter().flat_map(|segment| &segment.first_uses);
        let textures = resources.filter_map(|resource| resource.0.texture.as_deref());
        let is_first = |texture: &&Texture| {
            texture.first_use.as_ref().is_some_and(|first| first.done.set(SyncPoint::START).is_ok())
        };
        let images: Vec<_> = textures.filter(is_first).map(Texture::leave_undefined).collect();
        if !images.is_empty() {
            let info = vk::DependencyInfo::default().image_memory_barriers(&images);
            // SAFETY: the buffer is open, and each image is named once.
            unsafe { recorder.raw().cmd_pipeline_barrier2(buffer, &info) };
        }
        Ok(())
    }

    /// Gives the allocator its store back.
    pub(super) fn release(&mut self) {
        self.lease = None;
        self.reached.clear();
        (self.predication, self.capture) = Default::default();
        self.recording.clear();
    }

    /// The device's functions.
    #[inline]
    pub fn raw(&self) -> &ash::Device {
        self.shared.vk.raw()
    }

    /// The stages and accesses of states in the current segment.
    #[inline]
    pub fn scopes(&self) -> &ScopeMapper {
        self.shared.scopes(self.kind)
    }

    /// What the current segment's family can do.
    #[inline]
    pub fn family_flags(&self) -> vk::QueueFlags {
        self.shared.vk.queue(self.kind).flags()
    }

    /// The current segment's family.
    #[inline]
    pub fn family(&self) -> u32 {
        self.shared.vk.queue(self.kind).family()
    }

    /// What the allocator reuses after its reset.
    #[inline]
    pub fn store(&mut self) -> Result<&mut Store, UsageError> {
        self.lease.as_mut().map(|lease| &mut lease.store).ok_or(UsageError::ListClosed)
    }

    /// The allocator's descriptor sets, and the device that they need.
    pub fn set_cache(&mut self) -> Result<(&DeviceShared, &mut SetCache), UsageError> {
        Ok((&self.shared, &mut self.lease.as_mut().ok_or(UsageError::ListClosed)?.store.sets))
    }

    /// The allocator's descriptor sets, what this list has reached through them, and what it
    /// leaves to its submissions.
    #[inline]
    pub fn binding_parts(
        &mut self,
    ) -> Result<(&mut SetCache, &Reached, &mut LateBindings), UsageError> {
        let lease = self.lease.as_mut().ok_or(UsageError::ListClosed)?;
        Ok((&mut lease.store.sets, &self.reached, self.recording.late.get_mut()))
    }

    /// Moves the rest of the list to the graphics family, if the current one lacks `flags`.
    #[inline]
    pub fn require(&mut self, flags: vk::QueueFlags) -> Result<()> {
        if !self.family_flags().contains(flags) {
            self.name_transitioned()?;
            self.end_segment()?;
            self.begin_segment(QueueKind::Direct)?;
        }
        Ok(())
    }

    /// Announces that the next command uses `part` of `resource`, which must be in `states`.
    #[inline(always)]
    pub fn access(
        &mut self,
        resource: &Resource,
        part: Part,
        states: ResourceStates,
    ) -> Result<()> {
        self.list_type.check_states(states)?;
        self.log_use(resource, part, states);
        self.name_transitioned()?;
        self.retain_resource(resource)?;
        self.save_for_undo(resource, part, states)
    }

    /// Keeps `resource` alive, and has it out of UNDEFINED before the next command.
    #[inline(always)]
    pub fn retain_resource(&mut self, resource: &Resource) -> Result<()> {
        if self.retained.is_recent(resource.id()) { Ok(()) } else { self.add_resource(resource) }
    }

    #[inline(never)]
    fn add_resource(&mut self, resource: &Resource) -> Result<()> {
        self.shared.check_owns(resource.0.device_id, "resource")?;
        if !self.retained.insert(resource.id()) {
            return Ok(());
        }
        self.recording.resources.push(resource.clone());
        let first_use = resource.0.texture.as_ref().and_then(|texture| texture.first_use.as_ref());
        match first_use.map(|first_use| first_use.done.get()) {
            None => {}
            Some(Some(&done)) => self.recording.after |= done,
            Some(None) => {
                // A caller's command buffer cannot be split: see `record_into`.
                if self.has_aliased && self.is_open() {
                    self.split()?;
                }
                let segment = self.recording.segments.last_mut();
                segment.ok_or(UsageError::ListClosed)?.first_uses.push(resource.clone());
            }
        }
        Ok(())
    }

    /// Goes on in another command buffer, so that a submission can put a transition in between.
    #[cold]
    pub fn split(&mut self) -> Result<()> {
        self.end_segment()?;
        self.begin_segment(self.kind)
    }

    /// Keeps `object` alive for as long as the list can be executed. Says whether it is new to it.
    #[inline]
    pub fn retain<T: Any + Send + Sync>(&mut self, object: &Arc<T>) -> bool {
        let is_new = self.retained.insert(Arc::as_ptr(object).addr());
        if is_new {
            self.recording.objects.push(object.clone());
        }
        is_new
    }

    /// The command buffer, outside any render pass, with all that was put off recorded into it.
    #[inline]
    pub fn commands(&mut self) -> vk::CommandBuffer {
        self.end_commands();
        self.flush_clears();
        self.flush_barriers();
        self.buffer
    }

    /// Ends the open pass, or run of copies, so that another command can follow.
    #[inline]
    pub fn end_commands(&mut self) {
        self.end_pass();
        self.flush_copies();
    }

    /// The command buffer as it is, inside the open render pass if there is one.
    #[inline]
    pub fn commands_in_pass(&self) -> vk::CommandBuffer {
        self.buffer
    }

    fn begin_segment(&mut self, kind: QueueKind) -> Result<()> {
        let shared = self.shared.clone();
        self.buffer = self.store()?.pool(&shared, kind)?.begin()?;
        self.kind = kind;
        (self.has_aliased, self.has_aliased_blindly) = (false, false);
        self.recording.late.get_mut().start_segment();
        (self.is_in_pass, self.has_lost_state) = (false, true);
        self.recording.segments.push(Segment::new(kind, self.buffer));
        self.resume_events();
        Ok(())
    }

    fn end_segment(&mut self) -> Result<()> {
        let buffer = self.commands();
        if self.shared.vk.capabilities().skips_outer_barriers
            && self.family_flags().contains(vk::QueueFlags::GRAPHICS)
        {
            // Any barrier makes that driver wait, so long as some command follows it.
            // SAFETY: the buffer is open and outside a render pass.
            unsafe { self.raw().cmd_pipeline_barrier2(buffer, &vk::DependencyInfo::default()) };
            // SAFETY: likewise, and its family can draw.
            unsafe { self.raw().cmd_set_line_width(buffer, 1.0) };
        }
        self.suspend_events();
        // SAFETY: the buffer is open, and the lease gives this list its pool.
        Ok(unsafe { self.raw().end_command_buffer(buffer) }.context("vkEndCommandBuffer")?)
    }
}
