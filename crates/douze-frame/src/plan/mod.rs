//! The transient planner: from passes to lifetimes, barriers and places in a heap.

mod frame;
mod layout;
mod pack;
mod picture;
mod planner;
mod schedule;

pub use frame::{Frame, Part, Pass, PassBuilder, Transient};
pub use layout::{HeapLayout, Layout, Placement};
pub use planner::{Plan, Planner};
pub use schedule::Step;
