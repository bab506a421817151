//! The parts of an open list, and the steps that every recording call shares.
//!
//! A command must tell three parties of each resource that it uses: the list, which keeps it alive;
//! the debug layer, which checks its state at submission; and the queue, which takes a new texture
//! out of UNDEFINED before its first use. [`Recorder::access`] does all three, so that no command
//! can forget one.
//!
//! A D3D12 list may hold commands that its Vulkan queue family cannot run. The recorder then ends
//! the command buffer and continues in one of the graphics family. Each such buffer is a segment of
//! the recording.

use std::any::Any;
use std::sync::Arc;

use ash::vk;
use douze_types::{CommandListType, ResourceStates};
use douze_vk::{CommandEncoder, Encoded, QueueKind, Undo};

use super::allocator::StoreLease;
use super::first_use::FirstUses;
use super::query::OpenQueries;
use super::{Recording, Segment};
use crate::debug::CommandLog;
use crate::debug::Part;
use crate::device::{DeviceShared, queue_kind};
use crate::pipeline::BindPoint;
use crate::{Error, Resource, Result, UsageError};

pub(crate) struct Recorder {
    pub shared: Arc<DeviceShared>,
    pub list_type: CommandListType,
    /// While the list is open, it has the lease's command store.
    pub encoder: CommandEncoder,
    lease: Option<StoreLease>,
    /// What `close` will leave for a queue, with the retained objects.
    pub recording: Recording,
    pub first_uses: FirstUses,
    pub log: CommandLog,
    /// The first mistake that this recording tolerated.
    pub(super) tolerated: Option<Error>,
    pub(super) queries: OpenQueries,
    pub(super) undo: Undo,
}

impl Recorder {
    pub(super) fn new(shared: Arc<DeviceShared>, list_type: CommandListType) -> Self {
        // SAFETY: a list makes recording calls only while it is open and unspoiled, and each checks
        // the list's type, or requires a family, before it reaches the encoder.
        let encoder = unsafe { CommandEncoder::new(&shared.encoders) };
        Self::with_encoder(shared, list_type, encoder)
    }

    /// A recorder of barriers and discards for the caller's command buffer.
    ///
    /// # Safety
    ///
    /// `buffer` is open, outside a render pass and of the family of `list_type`.
    pub unsafe fn wrap(
        shared: &Arc<DeviceShared>,
        list_type: CommandListType,
        buffer: vk::CommandBuffer,
    ) -> Self {
        let kind = queue_kind(list_type);
        // SAFETY: the caller's contract.
        let encoder = unsafe { CommandEncoder::wrap(&shared.encoders, kind, buffer) };
        let mut recorder = Self::with_encoder(shared.clone(), list_type, encoder);
        recorder.add_segment(buffer);
        recorder
    }

    fn with_encoder(
        shared: Arc<DeviceShared>,
        list_type: CommandListType,
        encoder: CommandEncoder,
    ) -> Self {
        Self {
            log: CommandLog::new(shared.debug.is_some()),
            shared,
            list_type,
            encoder,
            lease: None,
            recording: Recording::default(),
            first_uses: FirstUses::default(),
            tolerated: None,

            queries: OpenQueries::default(),
            undo: Undo::default(),
        }
    }

    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.lease.is_some()
    }

    /// Starts a recording, reusing the capacity of `previous` if there is one.
    pub(super) fn open(&mut self, lease: StoreLease, previous: Option<Recording>) -> Result<()> {
        if let Some(previous) = previous {
            self.recording = previous;
            self.recording.clear();
        }
        self.tolerated = None;
        let lease = self.lease.insert(lease);
        self.recording.generation = Some(lease.generation.clone());

        self.log.replace(std::mem::take(&mut self.recording.log));
        // SAFETY: `lend` has checked the device. `release` gives the store back, and the allocator
        // resets it only once its generation can be submitted no more.
        unsafe { self.encoder.swap_store(&mut lease.store) };
        let buffer =
            self.encoder.begin(queue_kind(self.list_type)).inspect_err(|_| self.release())?;
        self.add_segment(buffer);
        Ok(())
    }

    /// Ends the recording.
    pub(super) fn finish(&mut self) -> Result<Recording> {
        self.queries.check_all_ended()?;
        self.retain_transitioned()?;
        self.require_family_for_queries()?;
        let Encoded { prologue, transients } = self.encoder.finish()?;
        if let Some((kind, buffer)) = prologue {
            self.recording.segments.insert(0, Segment::new(kind, buffer));
        }
        self.recording.transients = transients;
        self.recording.reads.finish();
        self.recording.log = self.log.replace(Vec::new());
        Ok(std::mem::take(&mut self.recording))
    }

    /// Gives the allocator its store back, and drops whatever has not been finished.
    pub(super) fn release(&mut self) {
        if let Some(mut lease) = self.lease.take() {
            // SAFETY: the encoder records no more until it has another store.
            unsafe { self.encoder.swap_store(&mut lease.store) };
        }
        self.encoder.abandon();
        self.recording.clear();
        self.first_uses.clear();

        self.queries.clear();
        self.undo = Undo::default();
    }

    /// Reports a mistake in the current call, without failing the list.
    #[cold]
    pub fn tolerate(&mut self, error: impl Into<Error>) {
        let (error, location) = (error.into(), self.log.site);
        self.shared.tolerate(&error, location);
        self.tolerated.get_or_insert_with(|| Error::Recorded { location, error: Box::new(error) });
    }

    /// How many of `size` bytes from `offset` lie in `buffer`. Asking for more is tolerated.
    #[inline]
    pub fn bytes_inside(&mut self, buffer: &Resource, offset: u64, size: u64) -> Result<u64> {
        match buffer.buffer_range(offset, size) {
            Ok(_) => Ok(size),
            Err(error @ UsageError::OutOfBounds { buffer_size, .. }) => {
                self.tolerate(error);
                Ok(buffer_size.saturating_sub(offset))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Checks that a list of this type has draws, or dispatches.
    #[inline]
    pub fn require_list_for(&self, point: BindPoint) -> Result<(), UsageError> {
        match (self.list_type, point) {
            (CommandListType::Direct, _) | (CommandListType::Compute, BindPoint::Compute) => Ok(()),
            (found, _) => Err(UsageError::WrongListType { found, needed: CommandListType::Direct }),
        }
    }

    /// Moves the rest of the list to the graphics family, if the current one lacks `flags`.
    #[inline]
    pub fn require_family(&mut self, flags: vk::QueueFlags) -> Result<()> {
        if self.encoder.family_flags().contains(flags) {
            return Ok(());
        }
        self.retain_transitioned()?;
        self.continue_on(QueueKind::Direct)
    }

    /// Goes on in another command buffer, so that a submission can put a transition in between.
    pub fn split(&mut self) -> Result<()> {
        self.continue_on(self.encoder.kind())
    }

    #[cold]
    fn continue_on(&mut self, kind: QueueKind) -> Result<()> {
        let buffer = self.encoder.split(kind)?;
        self.add_segment(buffer);
        Ok(())
    }

    fn add_segment(&mut self, buffer: vk::CommandBuffer) {
        self.first_uses.start_segment();

        self.recording.segments.push(Segment::new(self.encoder.kind(), buffer));
    }

    /// Checks, logs and retains a use of `part` of `resource`, which must be in `states`, by the
    /// next command.
    #[inline(always)]
    pub fn access(
        &mut self,
        resource: &Resource,
        part: Part,
        states: ResourceStates,
    ) -> Result<()> {
        self.list_type.check_states(states)?;
        self.log.add_use(resource, part, states);
        self.recording.overwrites.note_access(resource, states);
        self.retain_transitioned()?;
        self.retain_resource(resource)?;
        self.save_for_undo(resource, part, states)
    }

    /// Keeps `object` alive for as long as the list can be executed. Returns false if it already was.
    #[inline]
    pub fn retain<T: Any + Send + Sync>(&mut self, object: &Arc<T>) -> bool {
        self.recording.retained.add_object(object)
    }

    /// Keeps `resource` alive, and takes it out of the UNDEFINED layout before the next command.
    #[inline]
    pub fn retain_resource(&mut self, resource: &Resource) -> Result<()> {
        if self.recording.retained.has_resource(resource) {
            Ok(())
        } else {
            self.add_resource(resource)
        }
    }

    /// Notes that the next commands may write textures through descriptors. Only a submission can
    /// know which, so it takes every such texture out of UNDEFINED before the first of them.
    pub fn expect_unannounced_writes(&mut self) -> Result<()> {
        if self.recording.first_writer.is_none() {
            if self.first_uses.has_aliased() {
                self.split()?;
            }
            self.recording.first_writer = self.recording.segments.last().map(|last| last.buffer);
        }
        Ok(())
    }

    /// Counts the textures that barriers have named as used from here on.
    #[inline]
    pub fn retain_transitioned(&mut self) -> Result<()> {
        if self.first_uses.has_transitioned() { self.add_transitioned() } else { Ok(()) }
    }

    #[inline(never)]
    fn add_transitioned(&mut self) -> Result<()> {
        while let Some(resource) = self.first_uses.pop_transitioned() {
            self.retain_resource(&resource)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn add_resource(&mut self, resource: &Resource) -> Result<()> {
        self.shared.check_owns(resource.0.device_id, "resource")?;
        let is_exclusive = resource.0.texture.as_ref().is_some_and(|it| it.plan.is_exclusive);
        // A caller's command buffer cannot change its family.
        if is_exclusive && self.is_open() {
            self.require_family(vk::QueueFlags::GRAPHICS)?;
        }
        self.recording.retained.add_resource(resource);
        let first_use = resource.0.texture.as_ref().and_then(|texture| texture.first_use.as_ref());
        match first_use.map(|first_use| first_use.done.get()) {
            None => {}
            Some(Some(&done)) => self.recording.after |= done,
            Some(None) => {
                // A caller's command buffer cannot be split.
                if self.first_uses.has_aliased() && self.is_open() {
                    self.split()?;
                }
                let segment = self.recording.segments.last_mut();
                segment.ok_or(UsageError::ListClosed)?.first_uses.push(resource.clone());
            }
        }
        Ok(())
    }
}

impl Drop for Recorder {
    /// The store has the commands of the allocator's other lists too.
    fn drop(&mut self) {
        self.release();
    }
}
