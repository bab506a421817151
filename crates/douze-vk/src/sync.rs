//! The atomics and threads that scheduling and deferred destruction rest on.
//!
//! The model checker replaces parking_lot, and takes control of these through its replacement.

#[cfg(not(douze_model))]
pub use std::{sync::atomic, thread};

#[cfg(douze_model)]
pub use parking_lot::{atomic, thread};
