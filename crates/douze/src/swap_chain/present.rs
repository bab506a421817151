//! A present as work in a queue, which may have to wait there for a fence.

use std::sync::Arc;

use douze_map::PresentRequest;
use douze_vk::{Presenter, QueueKind};
use parking_lot::Mutex;

use crate::debug::Entry;
use crate::device::DeviceShared;
use crate::scheduler::{QueueCursor, Work};
use crate::{Error, Resource, Result};

/// What a swap chain shares with its parked presents. It is locked after the scheduler.
pub(super) struct Output {
    /// A headless swap chain has none.
    pub presenter: Option<Presenter>,
    /// What went wrong with a present after its call had queued it.
    pub error: Option<Error>,
}

/// One present in a queue.
pub(super) struct Present {
    pub shared: Arc<DeviceShared>,
    pub buffer: Resource,
    pub request: PresentRequest,
    pub output: Arc<Mutex<Output>>,
    pub logged: Entry,
}

impl Work for Present {
    /// Submits the blit, unless the debug layer finds it faulty.
    fn submit(&mut self, queue: &mut QueueCursor) -> Result<()> {
        let (shared, after) = (&self.shared, &mut queue.position);
        if let Some(debug) = &queue.debug {
            debug.submit([&self.logged].into_iter(), self.logged.site, || true)?;
        }
        // Any other failure loses only the frame: a closed window must not stop its queue.
        self.output.lock().attempt(|presenter| {
            let source = (self.buffer.texture()?.image.raw(), &self.request);
            let (pools, ready) = (shared.one_shots(QueueKind::Direct), shared.memory.initialize()?);
            // SAFETY: the request describes the back buffer, which this holds. Every device can
            // filter its format, and PRESENT is `GENERAL` once the image is initialised.
            *after = unsafe { presenter.blit(source, pools, *after | ready) }?;
            Ok(())
        });
        Ok(())
    }

    /// The step that may block and may drop the window, so the scheduler must not be locked.
    fn finish(self: Box<Self>) {
        self.output.lock().attempt(|presenter| Ok(presenter.present()?));
    }
}

impl Output {
    fn attempt(&mut self, step: impl FnOnce(&mut Presenter) -> Result<()>) {
        if let Some(Err(error)) = self.presenter.as_mut().map(step) {
            self.error.get_or_insert(error);
        }
    }
}
