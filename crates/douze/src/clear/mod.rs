//! Clears of views.

mod target;
mod unordered;
