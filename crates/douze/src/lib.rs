//! Direct3D 12's resource model on any Vulkan device.
//!
//! A [`Device`] creates [`Resource`]s from D3D12's descriptions, in memory of their own or in a
//! [`Heap`]. A [`CommandList`] moves them through D3D12's states and works on them, a
//! [`CommandQueue`] runs lists, and a [`Fence`] says when. Names are D3D12's in Rust's case, and
//! the documentation's search finds the originals.
//!
//! Safe calls never touch a freed object and never leave a resource's bounds. A wrong state can
//! still give wrong pixels or lose the device, as in D3D12.
//!
//! ```
//! use douze::{CommandListType, Device, ResourceDesc, ResourceStates};
//!
//! let device = Device::new()?;
//! let queue = device.create_command_queue(CommandListType::Direct);
//! let source = device.create_upload_buffer(b"Direct3D")?;
//! let buffer = device.create_resource(&ResourceDesc::buffer(8), ResourceStates::COMMON)?;
//!
//! let allocator = device.create_command_allocator(CommandListType::Direct);
//! let mut list = device.create_command_list(&allocator)?;
//! list.copy_buffer_region(&buffer, 0, &source, 0, 8);
//! list.close()?;
//! queue.execute_command_lists(&[&list])?;
//!
//! assert_eq!(queue.read_buffer(&buffer, 0, 8)?, b"Direct3D");
//! # Ok::<(), douze::Error>(())
//! ```

mod command;
mod debug;
mod descriptor;
mod device;
mod error;
pub mod interop;
mod pipeline;
mod queue;
mod resource;
mod scheduler;
#[cfg(target_os = "linux")]
mod sharing;
mod staging;
mod swap_chain;
mod types;

pub use ash;
pub use douze_dxil::{BytecodeError, ContainerError};
pub use douze_map::{Capabilities, Features, LayoutPolicy, PipelineError, Workarounds};
pub use douze_shader::{ResourceKind, Scalar, ShaderError};
pub use douze_vk::{
    Adapter, AdapterInfo, EmittedBarrier, EmittedLayoutChange, Error as VulkanError,
    InstanceOptions, MessageCallback, Window, raw_window_handle,
};

// Each of these modules lists its public names.
pub use command::*;
pub use debug::*;
pub use descriptor::*;
pub use device::*;
pub use error::*;
pub use pipeline::*;
pub use queue::*;
pub use resource::*;
#[cfg(target_os = "linux")]
pub use sharing::*;
pub use staging::*;
pub use swap_chain::*;
pub use types::*;

// Cargo gives the README's path, which differs between the checkout and the package.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Readme;
