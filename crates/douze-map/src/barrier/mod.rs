//! Lowers states and barriers to synchronization2.
//!
//! A legacy state is first put in enhanced terms (work, access, layout), and only those are
//! lowered. [`ScopeMapper`] gives the stages and accesses, which depend on the queue family and
//! never on the resource; [`LayoutRule`] gives the layout, which depends on the resource and never
//! on the queue. [`TransitionPlan`] puts the two together.

mod layout;
mod preserve;
mod scope;
mod stages;
mod transition;

pub use layout::*;
pub use preserve::*;
pub use scope::*;
pub use transition::*;
