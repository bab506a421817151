//! Vulkan handles that destroy themselves when no work can use them.
//!
//! Rust drops a value when the CPU is done with it, but the GPU may use it for a few frames more. A
//! dropped [`Owned`] therefore goes to the device's graveyard, with the point that every queue had
//! been given work up to. It is destroyed once the queues pass that point, so no caller has to
//! track which submissions use which handle.

use std::sync::Arc;

use ash::vk;

use crate::{Context, Device, Result};

/// A handle that a device can destroy.
pub trait Destroy: Copy + Send + 'static {
    /// # Safety
    ///
    /// `device` made the handle, no work uses it, and it is not used again.
    unsafe fn destroy(self, device: &Device);
}

macro_rules! destroy_with {
    ($($handle:ident => $function:ident,)+) => {$(
        impl Destroy for vk::$handle {
            #[inline]
            unsafe fn destroy(self, device: &Device) {
                // SAFETY: the caller's contract is Vulkan's.
                unsafe { device.raw().$function(self, None) }
            }
        }
    )+};
}

destroy_with! {
    Buffer => destroy_buffer,
    BufferView => destroy_buffer_view,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    DescriptorUpdateTemplate => destroy_descriptor_update_template,
    Fence => destroy_fence,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineCache => destroy_pipeline_cache,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    Sampler => destroy_sampler,
    Semaphore => destroy_semaphore,
    ShaderModule => destroy_shader_module,
}

/// Owns a handle, and destroys it once it is dropped and the work submitted until then is over.
pub struct Owned<H: Destroy> {
    handle: H,
    device: Arc<Device>,
    is_borrowed: bool,
}

impl<H: Destroy> Owned<H> {
    /// # Safety
    ///
    /// `device` made `handle`, and nothing else destroys it.
    #[inline]
    pub unsafe fn new(device: &Arc<Device>, handle: H) -> Self {
        Self { handle, device: device.clone(), is_borrowed: false }
    }

    /// Wraps a handle that something else owns, and never destroys it.
    ///
    /// # Safety
    ///
    /// `device` made `handle`, which lives as long as this and any work that uses it.
    pub unsafe fn borrowed(device: &Arc<Device>, handle: H) -> Self {
        Self { handle, device: device.clone(), is_borrowed: true }
    }

    /// The handle.
    #[inline]
    pub fn raw(&self) -> H {
        self.handle
    }

    /// The device that made it.
    #[inline]
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// Tells debuggers what the object is called.
    pub fn set_name(&self, name: &str)
    where
        H: vk::Handle,
    {
        // SAFETY: this owns the handle, which its device made.
        unsafe { self.device.set_name(self.handle, name) };
    }
}

impl<H: Destroy> Drop for Owned<H> {
    #[inline]
    fn drop(&mut self) {
        if self.is_borrowed {
            return;
        }
        if self.device.is_idle() {
            // SAFETY: no work is left, and with its owner gone no new work can name the handle.
            unsafe { self.handle.destroy(&self.device) };
        } else {
            self.device.bury(Box::new(DestroyOnDrop(self.handle, self.device.clone())));
        }
    }
}

struct DestroyOnDrop<H: Destroy>(H, Arc<Device>);

impl<H: Destroy> Drop for DestroyOnDrop<H> {
    fn drop(&mut self) {
        // SAFETY: only the graveyard holds one, and drops it after all work that could use it.
        unsafe { self.0.destroy(&self.1) };
    }
}

/// Holds any value, and drops it once this is dropped and the work submitted until then is over.
pub struct Deferred<T: Send + 'static>(Option<T>, Arc<Device>);

impl<T: Send + 'static> Deferred<T> {
    /// Holds `value` for the work of `device`.
    pub fn new(device: &Arc<Device>, value: T) -> Self {
        Self(Some(value), device.clone())
    }

    /// The device.
    pub fn device(&self) -> &Arc<Device> {
        &self.1
    }
}

impl<T: Send + 'static> Drop for Deferred<T> {
    fn drop(&mut self) {
        self.1.defer(self.0.take());
    }
}

impl Device {
    /// Takes ownership of what `create` makes. `call` is its Vulkan name.
    ///
    /// # Safety
    ///
    /// `create` returns a new handle of the device that it is given.
    pub unsafe fn own<H: Destroy>(
        self: &Arc<Self>,
        call: &'static str,
        create: impl FnOnce(&ash::Device) -> ash::prelude::VkResult<H>,
    ) -> Result<Owned<H>> {
        let handle = create(self.raw()).context(call)?;
        // SAFETY: the caller's contract.
        Ok(unsafe { Owned::new(self, handle) })
    }
}
