//! Descriptors, as the GPU sees them.
//!
//! D3D12 programs write and copy descriptors by the million, and never destroy stale ones. So a
//! descriptor is a small entry of plain words in a [`HeapBuffer`], which names a record of the
//! device's [`DescriptorTable`] by index and generation. The record has a buffer's address, or the
//! slot of a Vulkan view in one of five device-wide arrays. Shaders follow that chain themselves,
//! and read null where it is broken; [`douze_shader::abi`] has the layout.
//!
//! ```text
//! HeapBuffer            DescriptorTable               view arrays (one descriptor set)
//! [ entry ] ──────────> [ record: slot ] ───────────> [ VkImageView ]
//! [ entry ] ──────────> [ record: address, size ] ──> buffer memory
//! [ stale entry ] ──x   [ record of a later generation ]
//! ```
//!
//! Killing one record therefore nulls every copy of its descriptors at once. `readers` says when
//! that may happen.
//!
//! A device without descriptor indexing has the same heaps and records, in host memory only. The
//! front end reads them at each draw and fills a classic set.

mod access_log;
mod arrays;
mod heap;
mod interner;
mod null;
mod readers;
mod record;
mod samplers;
mod sets;
mod table;

pub use access_log::AccessLog;
pub use heap::{Descriptor, HeapBuffer, Lease};
pub use interner::Interner;
pub(crate) use readers::Readers;
pub use readers::{HeapReader, Reach, Reads};
pub use record::{Content, RecordHandle, RecordId};
pub use samplers::{SamplerCache, SamplerView};
pub use sets::{DescriptorInfo, DescriptorWrites, SetLayout};
pub(crate) use sets::{SetArena, SetPool};
pub use table::DescriptorTable;
