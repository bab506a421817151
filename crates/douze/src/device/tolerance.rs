//! Mistakes that D3D12's runtime lets through, and that drivers on Windows survive.
//!
//! Shipped programs are full of them, because nothing ever failed. So douze survives them too, in a
//! way that Vulkan allows. Each is an ordinary [`Error`] that goes to [`DeviceShared::tolerate`]
//! instead of to the caller. A call that can do something sensible, such as copying the part of a
//! box that fits, hands its error over and goes on. Any other returns it, and its list drops that
//! one command if [`Error::is_tolerated`] says so.

use std::panic::Location;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::DeviceShared;
use crate::debug::Site;
use crate::{Device, Error};

/// The kinds of mistake that a device has logged.
#[derive(Default)]
pub(super) struct LoggedKinds(Mutex<FxHashSet<&'static str>>);

impl DeviceShared {
    /// Reports a tolerated mistake at `site`. The debug layer reports it once for each kind and
    /// site. Without the layer, it is logged once for each kind.
    #[cold]
    pub fn tolerate(&self, error: &Error, site: Site) {
        let [rule, kind] = [error.rule(), error.kind()].map(Option::unwrap_or_default);
        match &self.debug {
            Some(debug) => debug.report_tolerated(rule, kind, error.to_string(), site),
            None if self.logged_kinds.0.lock().insert(kind) => {
                log::warn!("{site}: {error}; douze carries on, and logs this only once")
            }
            None => {}
        }
    }
}

impl Device {
    /// Reports a mistake that a layer above douze has tolerated, as douze reports its own.
    #[track_caller]
    pub fn tolerate(&self, error: impl Into<Error>) {
        self.shared().tolerate(&error.into(), Location::caller());
    }
}
