//! The checks of GPU-based validation, which must wait until their work is over.
//!
//! No thread waits for that. Each call through which a program can learn that work has finished runs
//! the checks that are due, so their reports come before the program goes on.

use douze_vk::SyncPoint;
use parking_lot::Mutex;

use super::{Device, DeviceShared};

type Check = Box<dyn FnOnce(&DeviceShared) + Send>;

#[derive(Default)]
pub(crate) struct LateChecks {
    waiting: Mutex<Vec<(SyncPoint, Check)>>,
    /// Held while checks run, so that no list runs again before its log has been read. Checks drop
    /// resources, so a submission cannot wait for this as it does for `waiting`.
    running: Mutex<()>,
}

impl LateChecks {
    pub fn add(&self, end: SyncPoint, check: impl FnOnce(&DeviceShared) + Send + 'static) {
        self.waiting.lock().push((end, Box::new(check)));
    }
}

impl DeviceShared {
    /// Runs the checks whose work is over, and delivers their reports. No lock may be held.
    #[inline]
    pub fn run_late_checks(&self) {
        let (Some(checks), Some(debug)) = (&self.gpu_validation, &self.debug) else { return };
        let running = checks.running.lock();
        let due: Vec<_> =
            checks.waiting.lock().extract_if(.., |(end, _)| self.vk.has_reached(*end)).collect();
        due.into_iter().filter(|_| !self.vk.is_lost()).for_each(|(_, check)| check(self));
        drop(running);
        debug.deliver();
    }
}

impl Device {
    /// Delivers what GPU-based validation has found in the work that is over. Waiting for a fence,
    /// reading its value and executing lists do this too.
    pub fn flush_reports(&self) {
        self.shared().run_late_checks();
    }
}
