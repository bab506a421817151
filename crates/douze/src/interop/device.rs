//! The caller's instance, device and queues.

use std::ffi::CStr;
use std::ops::Deref;

use ash::vk;
use douze_types::CommandListType;
use douze_vk::{Instance, Requirements};

use crate::device::queue_kind;
use crate::{CommandQueue, Device, DeviceOptions, Result, UsageError};

/// The extensions, features and queues that douze wants of `physical_device`.
///
/// [`Requirements::apply`] adds them to your `VkDeviceCreateInfo`, and [`Requirements::narrow`]
/// drops those that you would rather not enable.
///
/// # Safety
///
/// `instance` came from `entry`, with `api_version` (1.1 or later) and `extensions` enabled, and
/// outlives every douze object made from the result.
pub unsafe fn requirements(
    entry: &ash::Entry,
    instance: &ash::Instance,
    api_version: u32,
    extensions: &[&CStr],
    physical_device: vk::PhysicalDevice,
    options: &DeviceOptions,
) -> Result<Requirements> {
    // SAFETY: the caller's contract.
    let instance =
        unsafe { Instance::adopt(entry.clone(), instance.clone(), api_version, extensions) };
    let adapter = instance.adapters()?.into_iter().find(|adapter| adapter.raw() == physical_device);
    let mut requirements = Requirements::of(&adapter.ok_or(UsageError::OtherInstance)?)?;
    // The caller's own command buffers may use a target on any of the families that it offers.
    requirements.share_targets();
    options.adjust(&mut requirements);
    Ok(requirements)
}

impl Device {
    /// Runs on your Vulkan device, and never destroys it.
    ///
    /// `queues` holds the family and the index of each queue that douze may use. One of a graphics
    /// family is enough. Resources are shared among the families that it picks from these.
    ///
    /// # Safety
    ///
    /// `device` was created with all of `requirements` and with `queues`, and outlives every douze
    /// object. From now on those queues are used only through [`CommandQueue::submit_raw`] and
    /// [`lock_raw_queue`](Self::lock_raw_queue).
    pub unsafe fn adopt(
        requirements: &Requirements,
        device: vk::Device,
        queues: &[(u32, u32)],
        options: &DeviceOptions,
    ) -> Result<Self> {
        // SAFETY: the caller's contract.
        Self::from_backend(
            unsafe { douze_vk::Device::adopt(requirements, device, queues) }?,
            options,
        )
    }

    /// The Vulkan device. [`Device::adapter`] has the instance and the physical device.
    pub fn raw(&self) -> &ash::Device {
        self.shared().vk.raw()
    }

    /// The queue family that runs lists of this type.
    pub fn queue_family(&self, list_type: CommandListType) -> u32 {
        self.shared().vk.queue(queue_kind(list_type)).family()
    }

    /// The `VkQueue` that runs lists of this type, which douze leaves alone while the guard lives.
    ///
    /// It is for work that touches nothing of douze's, such as presenting. Any thread may submit
    /// parked work, so call nothing of douze's while you hold it.
    pub fn lock_raw_queue(&self, list_type: CommandListType) -> impl Deref<Target = vk::Queue> {
        let vk = &self.shared().vk;
        // After a failure the work is sent later, and the next wait reports it.
        _ = vk.send(vk.submitted());
        vk.queue(queue_kind(list_type)).lock()
    }
}

impl CommandQueue {
    /// Lends `submit` the `VkQueue`, for work that uses douze's resources.
    ///
    /// That work runs after the queue's earlier work and after new resources are initialised. It
    /// is followed by a full barrier, the queue's later signals wait for it, and no resource that
    /// is alive now is destroyed before it is over. `submit` may call nothing of douze's.
    ///
    /// The queue must not be waiting for a signal that is still to be submitted.
    #[track_caller]
    pub fn submit_raw<T>(&self, submit: impl FnOnce(vk::Queue) -> T) -> Result<T> {
        let (shared, kind) = (self.device().shared(), queue_kind(self.list_type()));
        shared.vk.collect();
        self.device().scheduler().at_position(self.key, |position| {
            *position |= shared.memory.initialize()?;
            Ok(shared.vk.submit_raw(kind, position, submit)?)
        })
    }
}
