//! Clears of views.

mod target;
