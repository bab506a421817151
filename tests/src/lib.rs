//! The harness of the scenarios.
//!
//! A scenario is a function of a [`Gpu`]. It runs once under each [`Profile`], on a device of its
//! own, and fails on any message of the validation layer, any hazard and any leak. One
//! piece of performance advice is expected, and is counted and printed instead.

pub mod disguise;
mod drawing;
mod expected;
pub mod faults;
pub mod feedback;
pub mod fuzz;
mod gpu;
pub mod imitate;
mod lacks;
mod loader;
pub mod model;
mod no_op_kernel;
pub mod probe;
mod profile;
mod rules;
mod run;
mod shaders;
mod suboptimal;
pub mod tiles;
#[cfg(target_os = "linux")]
mod window;
mod wine;

pub use anyhow::Result;
pub use drawing::*;
pub use gpu::{Gpu, pattern};
pub use no_op_kernel::{no_op_kernel, with_busy_gpu};
pub use profile::{Profile, force_fallback};
pub use rules::{Rule, rules};
pub use run::{
    Area, Scenario, layer_is_older_than, resident_kib, run, run_bare, synchronization_settings,
};
pub use shaders::{
    library_for_profile, shader_for_profile, shaders_have_semantics, trusted_shader,
};
pub use suboptimal::Suboptimal;
#[cfg(target_os = "linux")]
pub use window::TestWindow;

/// Lists a module's scenarios as its `SCENARIOS`.
#[macro_export]
macro_rules! scenarios {
    ($($(#[$condition:meta])* $function:ident),+ $(,)?) => {
        /// The scenarios of this module.
        pub const SCENARIOS: &[$crate::Scenario] = &[$($(#[$condition])* $crate::Scenario {
            name: concat!(module_path!(), "::", stringify!($function)),
            run: $function,
        }),+];
    };
}

/// Ends a scenario that this device cannot run, which is reported as skipped for want of `$what`.
#[macro_export]
macro_rules! require {
    ($condition:expr, $what:literal) => {
        if !$condition {
            return Err($crate::Lacks($what).into());
        }
    };
}

/// Asserts that a result is an error whose [cause](douze::Error::cause) matches a pattern.
#[macro_export]
macro_rules! assert_error {
    ($result:expr, $pattern:pat $(if $guard:expr)?) => {
        match $result.as_ref().map(|_| ()).map_err(::douze::Error::cause) {
            Err($pattern) $(if $guard)? => {}
            other => panic!("expected {}, got {other:?}", stringify!($pattern)),
        }
    };
}

/// What a skipped scenario needed.
#[derive(Debug, thiserror::Error)]
#[error("needs {0}")]
pub struct Lacks(pub &'static str);
