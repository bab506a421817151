//! The barriers and the memory of a frame, worked out for you, on douze's public API alone.
//!
//! - For resources that last, say what the next commands [`require`](TrackedList::require), and a
//!   [`StateTracker`] finds the fewest barriers, across lists and threads.
//! - For resources that live within a frame, declare the passes of a [`Frame`]. A [`Planner`] packs
//!   them into shared memory, and its [`Plan`] records their barriers and discards.
//! - For their memory, a [`ResourcePool`] places resources in heaps and defragments those. An
//!   [`UploadRing`] and a [`DescriptorAllocator`] hand out what each frame needs anew.

#![forbid(unsafe_code)]

mod error;
mod memory;
mod picture;
mod plan;
mod subresources;
mod tracker;

pub use error::*;
pub use memory::*;
pub use plan::*;
pub use subresources::Subresources;
pub use tracker::*;
