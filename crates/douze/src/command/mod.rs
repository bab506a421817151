//! Command lists: recording, from `reset` to `close`.
//!
//! A recording call checks its arguments, retains what it names, logs it for the debug layer, and
//! calls the backend's [`CommandEncoder`](douze_vk::CommandEncoder), which decides how and when it
//! reaches Vulkan. [`recorder`] has the steps that all calls share, and [`state`] what a list has
//! set for its draws and dispatches.

mod allocator;
mod as_view;
mod barrier;
mod binding;
mod bundle;
mod clear;
mod closed;
mod copy;
mod discard;
mod draw;
mod enhanced_barrier;
mod first_use;
mod indirect;
mod list;
mod markers;
mod overwrites;
mod owned_views;
mod predication;
mod query;
mod raytracing;
mod recorder;
mod recording;
mod render_pass;
mod resolve;
mod retained;
mod sequences;
mod state;
mod transcode;
mod typed_constants;

pub use allocator::CommandAllocator;
pub use as_view::AsView;
pub use barrier::{ResourceBarrier, Transition};
pub(crate) use binding::check_later;
pub use bundle::Bundle;
pub use copy::{CopyLocation, WriteMode};
pub use discard::DiscardRegion;
pub use enhanced_barrier::{Barrier, BarrierTarget};
pub use list::CommandList;
pub use owned_views::{OwnedIndexBufferView, OwnedVertexBufferView};
pub use query::QueryHeap;
pub(crate) use query::check_has_timestamps;
pub use raytracing::{BuildDesc, PostbuildInfoDesc};
pub(crate) use recorder::Recorder;
pub(crate) use recording::{Recording, Segment, Status};
pub use render_pass::{BeginningAccess, PassDepthStencil, PassResolve, PassTarget};
pub(crate) use state::HeldBuffer;
pub use state::{IndexBufferView, StreamOutputBufferView, VertexBufferView};
