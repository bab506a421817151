//! The transient planner: from passes to lifetimes, barriers and places in a heap.

mod frame;
mod layout;
mod pack;
mod picture;
mod schedule;

pub use frame::{Frame, Part, Pass, PassBuilder, Transient};
pub use layout::{HeapLayout, Layout, Placement};
pub use schedule::Step;
