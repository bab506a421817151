//! The state tracker.
//!
//! A list knows nothing of other lists while it is recorded, so recording takes no lock. It records
//! the barriers between its own uses, and notes what it needs of each subresource on entry and how
//! it leaves it. At submission the tracker compares those needs with the true states, and puts the
//! barriers that are missing into a small list ahead of it.

mod list;
mod need;
mod submit;

pub use list::TrackedList;
pub use submit::StateTracker;
