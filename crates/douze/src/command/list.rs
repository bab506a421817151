//! The command list, and what every recording call goes through.

use std::panic::Location;
use std::sync::Arc;

use douze_types::CommandListType;
use douze_vk::EmittedBarrier;

use super::closed::ClosedCommands;
use super::state::DrawState;
use super::{CommandAllocator, PassResolve, Recorder, Recording};
use crate::{Device, Error, Result, UsageError};

/// Commands for a [`CommandQueue`](crate::CommandQueue) of the same type.
///
/// Recording calls return nothing. One that D3D12's runtime refuses spoils the list, and
/// [`close`](Self::close) returns its error with the place of the call. One that Windows survives
/// is clamped or skipped, and [`tolerated`](Self::tolerated) returns it. A list keeps whatever it
/// uses alive until it is reset or dropped, or its allocator is reset.
///
/// ```
/// # use douze::*;
/// # let device = Device::new()?;
/// # let queue = device.create_command_queue(CommandListType::Direct);
/// # let (heap, flags, state) = (HeapType::Default, HeapFlags::NONE, ResourceStates::COMMON);
/// # let small = device.create_committed_resource(heap, flags, &ResourceDesc::buffer(16), state)?;
/// # let large = device.create_committed_resource(heap, flags, &ResourceDesc::buffer(1024), state)?;
/// let allocator = device.create_command_allocator(CommandListType::Direct);
/// let mut list = device.create_command_list(&allocator)?;
/// list.end_render_pass(); // None has begun.
/// assert!(list.close().is_err());
///
/// list.reset(&allocator)?;
/// list.copy_buffer_region(&small, 0, &large, 0, 1024); // Copies the 16 bytes that fit.
/// list.close()?;
/// assert_eq!(list.tolerated().and_then(Error::rule), Some("USE-4"));
/// queue.execute_command_lists(&[&list])?;
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "ID3D12GraphicsCommandList")]
pub struct CommandList {
    pub(crate) recorder: Recorder,
    state: Box<DrawState>,
    /// The resolves that will end the render pass, while one is open.
    pub(super) render_pass: Option<Vec<PassResolve>>,
    /// The commands, from a successful `close` to the next `reset`.
    closed: Arc<ClosedCommands>,
    error: Option<Error>,
    /// Whether it is open and unspoiled.
    is_recording: bool,
}

impl Device {
    /// Creates a list of the allocator's type, open for recording.
    #[doc(alias = "CreateCommandList")]
    pub fn create_command_list(&self, allocator: &CommandAllocator) -> Result<CommandList> {
        let mut list = self.create_closed_command_list(allocator.list_type());
        list.reset(allocator)?;
        Ok(list)
    }

    /// Creates a list that is closed and empty.
    #[doc(alias = "CreateCommandList1")]
    pub fn create_closed_command_list(&self, list_type: CommandListType) -> CommandList {
        let recorder = Recorder::new(self.shared().clone(), list_type);
        CommandList {
            recorder,
            state: Box::default(),
            render_pass: None,
            closed: Arc::default(),
            error: None,
            is_recording: false,
        }
    }
}

impl CommandList {
    /// Which queues can run it.
    #[doc(alias = "GetType")]
    #[inline]
    pub fn list_type(&self) -> CommandListType {
        self.recorder.list_type
    }

    /// Whether it is between a `reset` and a `close`.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.recorder.is_open()
    }

    /// Whether it is open, and no call has spoiled it.
    #[inline]
    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    /// Empties a closed list and opens it on `allocator`. Work that was queued is unaffected.
    #[doc(alias = "Reset")]
    pub fn reset(&mut self, allocator: &CommandAllocator) -> Result<()> {
        if self.recorder.is_open() {
            return Err(UsageError::ListOpen.into());
        }
        let lease = allocator.lend(&self.recorder.shared, self.list_type())?;
        let previous = self.closed.take();
        self.error = self.recorder.open(lease, previous).err();
        self.is_recording = self.error.is_none();
        self.error.clone().map_or(Ok(()), Err)
    }

    /// Ends recording, and returns the error of the first call that failed.
    #[doc(alias = "Close")]
    #[track_caller]
    pub fn close(&mut self) -> Result<()> {
        if !self.recorder.is_open() {
            return Err(UsageError::ListClosed.into());
        }
        if self.render_pass.is_some() {
            self.fail(UsageError::RenderPassOpen);
        }
        if std::mem::take(&mut self.is_recording) {
            match self.recorder.finish() {
                Ok(recording) => {
                    recording
                        .generation
                        .iter()
                        .for_each(|generation| generation.adopt(&self.closed));
                    self.closed.set(recording);
                }
                Err(error) => self.error = Some(error),
            }
        }
        self.abandon();
        self.error.clone().map_or(Ok(()), Err)
    }

    /// Gives the allocator back, and forgets whatever has not been closed.
    pub(crate) fn abandon(&mut self) {
        self.is_recording = false;
        self.recorder.release();
        self.state.clear();
        self.render_pass = None;
    }

    /// The error that [`close`](Self::close) will return, as soon as there is one.
    #[inline]
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// The first mistake that the list has tolerated since its last reset, with the place of the
    /// call. A test can insist that there is none.
    pub fn tolerated(&self) -> Option<&Error> {
        self.recorder.tolerated.as_ref()
    }

    /// Spoils the list with `error`, unless it has one. A layer above douze reports its own
    /// recording errors this way.
    #[cold]
    #[track_caller]
    pub fn fail(&mut self, error: impl Into<Error>) {
        self.is_recording = false;
        let location = Location::caller();
        self.error
            .get_or_insert_with(|| Error::Recorded { location, error: Box::new(error.into()) });
    }

    /// From now on, keeps the Vulkan barriers of each recording for
    /// [`emitted_barriers`](Self::emitted_barriers).
    pub fn trace_barriers(&mut self) {
        self.recorder.encoder.trace_barriers();
    }

    /// The Vulkan barriers recorded since the last reset, if they are [traced](Self::trace_barriers).
    pub fn emitted_barriers(&self) -> &[EmittedBarrier] {
        self.recorder.encoder.emitted_barriers()
    }

    /// Runs one recording call. Every public one is `#[track_caller]` and goes through here.
    #[inline]
    #[track_caller]
    pub(crate) fn record(&mut self, call: impl FnOnce(&mut Recorder) -> Result<()>) {
        self.record_with(|recorder, _| call(recorder));
    }

    /// Like [`record`](Self::record), for a call that sets or uses the state of draws.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn record_with(
        &mut self,
        call: impl FnOnce(&mut Recorder, &mut DrawState) -> Result<()>,
    ) {
        if !self.is_recording {
            return self.fail(UsageError::ListClosed);
        }
        self.recorder.log.site = Location::caller();
        if let Err(error) = call(&mut self.recorder, &mut self.state) {
            self.reject(error);
        }
    }

    /// Skips the call if its error is tolerated, and otherwise fails the list.
    #[cold]
    #[track_caller]
    pub(super) fn reject(&mut self, error: Error) {
        if error.is_tolerated() { self.recorder.tolerate(error) } else { self.fail(error) }
    }

    /// What a queue runs; `None` if the list has never been opened.
    pub(crate) fn recording(&self) -> Result<Option<Arc<Recording>>> {
        match &self.error {
            Some(error) => Err(error.clone()),
            None if self.recorder.is_open() => Err(UsageError::ListOpen.into()),
            None => Ok(self.closed.get()?),
        }
    }
}

impl std::fmt::Debug for CommandList {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CommandList")
            .field("list_type", &self.list_type())
            .field("is_open", &self.recorder.is_open())
            .field("error", &self.error)
            .finish()
    }
}
