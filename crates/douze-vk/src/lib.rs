//! The Vulkan backend of douze: instance, device, memory, queues and command buffers.
//!
//! It knows nothing of D3D12's states or fences. Its one promise is about lifetime: whatever it
//! owns is destroyed only after the work that was submitted before the drop.
//!
//! ```
//! use douze_vk::{Instance, InstanceOptions};
//!
//! for adapter in Instance::new(&InstanceOptions::default())?.adapters()? {
//!     println!("{}: {} bytes", adapter.info().name, adapter.info().video_memory);
//! }
//! # Ok::<(), douze_vk::Error>(())
//! ```

mod adapter;
mod clock;
mod commands;
mod descriptor;
mod device;
mod encoder;
mod error;
mod features;
mod generated;
mod image;
mod instance;
mod lifetime;
mod long_clock;
mod memory;
mod mesh;
mod meta;
mod owned;
mod physical_device;
mod pipeline;
mod present;
mod queue;
mod quota;
mod requirements;
mod shading_rate;
mod sparse;
mod structure;
#[doc(hidden)]
pub mod sync;

pub use adapter::{Adapter, AdapterInfo};
pub use commands::{CommandPool, OneShots};
pub use descriptor::*;
pub use device::{Device, Extensions};
pub use encoder::*;
pub use error::{Context, Error, Result};
pub use generated::{Sequences, Token};
pub use image::ImageRequirements;
pub use instance::{Instance, InstanceOptions, MessageCallback};

pub use memory::*;
pub use meta::{CopyRegion, Transcoding, Undo};
pub use owned::{Deferred, Destroy, Owned};
pub use pipeline::*;
pub use present::{Presenter, Window};
pub use queue::{Queue, QueueKind, SyncPoint};
pub use quota::{Quota, Share};
pub use raw_window_handle;
pub use requirements::Requirements;
pub use structure::{Structure, Structures};
