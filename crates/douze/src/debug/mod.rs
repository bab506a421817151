//! The debug layer: D3D12's rules about states, aliasing and queues, checked at submission.
//!
//! A list cannot know what state a resource will be in when it runs, so recording only appends
//! each barrier and use to a log (`log`). When a queue really submits the lists, which is after
//! any fence wait that parked them, `replay` steps a shadow of every resource through those logs.
//! So each rule is written once, against the true state, and lists can be recorded on any thread
//! and executed many times.
//!
//! | Question | Module |
//! |---|---|
//! | What state is each subresource in? | `tracked`, with `legacy` and `enhanced` |
//! | Which resource is active in each byte of a heap? | `aliasing` |
//! | What is known to have finished? | `clock` |
//! | What if a shader touches only part of a view? | `uncertain` |
//! | What state was it in at an earlier draw? | `journal` |
//! | Who else may be using this? | `races`, with `touches` |
//!
//! States and heaps are stored as [`Runs`](douze_types::Runs) of equal values, so the cost follows
//! how much the parts of a resource differ, and not how many there are. Nothing here knows of
//! resources or lists, only of their keys.

mod aliasing;
mod clock;
mod enhanced;
mod event;
mod finding;
mod journal;
mod layer;
mod legacy;
mod live;
mod log;
mod model;
mod ordering;
mod part;
mod races;
mod regions;
mod replay;
mod report;
mod reporter;
mod shadow;
mod strides;
mod submission;
mod touches;
mod tracked;
mod uncertain;

pub(crate) use self::log::{CommandLog, Logged, access_of};
pub(crate) use event::{
    Access, Coverage, EnhancedBarrier, Entry, Event, ObjectKey, Transition as LoggedTransition,
};
pub use finding::{Finding, Severity};
pub use layer::ReportCallback;
pub(crate) use layer::{DebugLayer, Registration};
pub use live::{LiveObject, LiveObjects};
pub(crate) use model::NewResource;
pub(crate) use part::Part;
pub(crate) use report::Site;
pub use report::{Cause, CauseKind, Report};
pub use reporter::DebugStyle;
pub(crate) use submission::Step;
