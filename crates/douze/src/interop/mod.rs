//! douze inside a renderer that has its own Vulkan device and command buffers.
//!
//! | To | Call |
//! |---|---|
//! | learn what the device needs | [`requirements`] |
//! | lend the device and its queues | [`Device::adopt`](crate::Device::adopt) |
//! | get Vulkan handles | [`Resource::raw_image`](crate::Resource::raw_image), [`raw_buffer`](crate::Resource::raw_buffer), [`raw_layout`](crate::Resource::raw_layout) |
//! | lend an image | [`Device::wrap_image`](crate::Device::wrap_image) |
//! | record barriers into your command buffer | [`Device::cmd_resource_barrier`](crate::Device::cmd_resource_barrier) |
//! | record your commands into a list | [`CommandList::record_raw`](crate::CommandList::record_raw) |
//! | submit your command buffers | [`CommandQueue::submit_raw`](crate::CommandQueue::submit_raw) |

mod commands;
mod device;
mod resource;

pub use device::requirements;
pub use douze_map::ImagePlan;
pub use douze_vk::{BufferRange, Requirements};
pub use resource::ForeignImage;
