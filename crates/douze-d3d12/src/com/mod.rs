//! COM: objects, their reference counts, and the way into and out of a call.

mod arguments;
mod blob;
mod call;
mod interface;
mod notifier;
mod object;
mod private_data;
mod registry;

pub use arguments::*;
pub use blob::Blob;
pub use call::*;
pub use interface::*;
pub use object::*;
pub use registry::{Found, Registry};
