//! Pools for resources that outlast a frame, and allocators for data that each frame uploads.

mod defragment;
mod descriptors;
mod heaps;
mod in_flight;
mod pool;
mod ring;
mod statistics;

pub use defragment::MovableResource;
pub use descriptors::{DescriptorAllocator, Descriptors};
pub use pool::{PoolDesc, ResourcePool};
pub use ring::{UploadRing, UploadSlice};
pub use statistics::{HeapStatistics, PoolStatistics};
