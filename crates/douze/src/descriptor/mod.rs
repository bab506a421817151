//! Descriptor heaps, and the calls that write and copy descriptors.
//!
//! A descriptor is a few plain words that name their resource weakly, so writing and copying one
//! calls no Vulkan and counts no reference. [`douze_vk::HeapBuffer`] stores them where shaders read
//! them; this module has D3D12's handles and checks.

mod copy;
mod create;
mod feedback;
mod handle;
mod heap;
mod slot;
mod view;

pub use feedback::FEEDBACK_HLSL;
pub use handle::{CpuDescriptorHandle, GpuDescriptorHandle};
pub use heap::DescriptorHeap;
pub use slot::DescriptorSlot;
