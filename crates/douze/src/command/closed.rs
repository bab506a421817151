//! The commands of a closed list, which its allocator can take away.
//!
//! Engines keep pools of closed lists for a long time. Once its allocator is reset such a list can
//! never run again, so it must not go on holding the resources that it named.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Recording;
use crate::UsageError;

#[derive(Default)]
pub(crate) struct ClosedCommands(Mutex<State>);

#[derive(Default)]
enum State {
    /// The list is open, or has never been.
    #[default]
    None,
    Ready(Arc<Recording>),
    /// The allocator has been reset. An emptied recording is kept for its capacity.
    Expired(Option<Arc<Recording>>),
}

impl ClosedCommands {
    pub fn set(&self, recording: Recording) {
        *self.0.lock() = State::Ready(Arc::new(recording));
    }

    /// What a queue runs; `None` if the list has never been opened.
    pub fn get(&self) -> Result<Option<Arc<Recording>>, UsageError> {
        match &*self.0.lock() {
            State::None => Ok(None),
            State::Ready(recording) => Ok(Some(recording.clone())),
            State::Expired(_) => Err(UsageError::AllocatorWasReset),
        }
    }

    /// Empties it, and returns the recording unless a queue still holds it.
    pub fn take(&self) -> Option<Recording> {
        let state = std::mem::take(&mut *self.0.lock());
        match state {
            State::Ready(recording) | State::Expired(Some(recording)) => Arc::into_inner(recording),
            State::None | State::Expired(None) => None,
        }
    }

    /// Releases the resources that the commands use, if their allocator has been reset. The list
    /// may since have been recorded again on another allocator.
    pub fn expire(&self) {
        let mut state = self.0.lock();
        let State::Ready(recording) = &*state else { return };
        if !recording.generation.as_ref().is_some_and(|generation| generation.is_over()) {
            return;
        }
        let mut recording = recording.clone();
        *state = State::Expired(None);
        // Dropping a resource takes other locks.
        drop(state);
        let Some(unshared) = Arc::get_mut(&mut recording) else { return };
        unshared.clear();
        if let State::Expired(spare) = &mut *self.0.lock() {
            *spare = Some(recording);
        }
    }
}
