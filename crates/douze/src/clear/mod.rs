//! Clears of views.

mod pending;
mod target;
mod unordered;

pub(crate) use pending::TargetClear;
