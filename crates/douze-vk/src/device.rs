//! The logical device and its function tables.

use std::ffi::{CStr, CString, c_void};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arrayvec::ArrayVec;
use ash::{ext, khr, vk};
use douze_map::{Capabilities, Features};
use parking_lot::{Mutex, RwLock};

use crate::lifetime::Graveyard;
use crate::pipeline::RecentPipelines;
use crate::queue::{Batching, MAX_QUEUES};
use crate::{Adapter, Context, Queue, QueueKind, Requirements, Result};

/// Written while any device is created or destroyed, and read while a ray-tracing pipeline compiles.
/// NVIDIA's driver 580 takes two process-wide locks in opposite orders for those, and deadlocks.
/// It guards no data, so poisoning means nothing.
pub(crate) static DEVICE_TURNOVER: std::sync::RwLock<()> = std::sync::RwLock::new(());

/// The functions of extensions that no Vulkan version absorbed. Each may be called only where
/// [`Capabilities::features`] has its feature.
pub struct Extensions {
    /// `VK_EXT_calibrated_timestamps`.
    pub calibrated_timestamps: ext::calibrated_timestamps::Device,
    /// `VK_EXT_conditional_rendering`.
    pub conditional_rendering: ext::conditional_rendering::Device,
    /// `VK_EXT_debug_utils`, if the instance has it.
    pub debug_utils: Option<ext::debug_utils::Device>,
    /// `VK_EXT_device_generated_commands`, if the device was created with it.
    pub(crate) generated_commands: Option<crate::generated::raw::Functions>,
    /// `VK_EXT_depth_bias_control`.
    pub depth_bias_control: ext::depth_bias_control::Device,
    /// `VK_EXT_extended_dynamic_state3`.
    pub dynamic_state3: ext::extended_dynamic_state3::Device,
    /// `VK_KHR_external_memory_fd`.
    pub external_memory: khr::external_memory_fd::Device,
    /// `VK_KHR_fragment_shading_rate`.
    pub shading_rate: khr::fragment_shading_rate::Device,
    /// `VK_EXT_mesh_shader`.
    pub mesh_shader: ext::mesh_shader::Device,
    /// `VK_EXT_sample_locations`.
    pub sample_locations: ext::sample_locations::Device,
    /// `VK_EXT_pageable_device_local_memory`.
    pub pageable_memory: ext::pageable_device_local_memory::Device,
    /// `VK_KHR_acceleration_structure`.
    pub structures: khr::acceleration_structure::Device,
    /// `VK_KHR_ray_tracing_pipeline`.
    pub rays: khr::ray_tracing_pipeline::Device,
    /// `VK_KHR_ray_tracing_maintenance1`.
    pub indirect_rays: khr::ray_tracing_maintenance1::Device,
    /// `VK_KHR_swapchain`.
    pub swapchain: khr::swapchain::Device,
    /// `VK_EXT_transform_feedback`.
    pub transform_feedback: ext::transform_feedback::Device,
}

/// A Vulkan device, created by douze or lent by the caller.
///
/// Objects that await destruction hold the device, so whoever submits work must call
/// [`finish`](Self::finish) before dropping it.
pub struct Device {
    raw: ash::Device,
    extensions: Extensions,
    capabilities: Capabilities,
    adapter: Adapter,
    pub(crate) queues: ArrayVec<Queue, MAX_QUEUES>,
    families: Vec<u32>,
    /// The index in `queues` of each [`QueueKind`].
    kinds: [usize; MAX_QUEUES],
    pub(crate) batching: Batching,
    pub(crate) recent_pipelines: RecentPipelines,
    pub(crate) graveyard: Graveyard,
    pub(crate) readers: crate::descriptor::Readers,
    pub(crate) used: crate::quota::Used,
    lost: AtomicBool,
    /// Read for the length of each `vkQueueSubmit`, so that a loss frees nothing under that call.
    pub(crate) takes_work: RwLock<bool>,
    /// Naming an object needs exclusive access to it.
    naming: Mutex<()>,
    owned: bool,
}

impl Device {
    /// Creates a device that meets `requirements`.
    pub fn new(mut requirements: Requirements) -> Result<Arc<Self>> {
        let (adapter, families) = (requirements.adapter().clone(), requirements.queue_families());
        let queue = |&family: &u32| {
            vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])
        };
        let queues: Vec<_> = families.iter().map(queue).collect();
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        // SAFETY: `info` names no extension yet.
        let info = unsafe { requirements.apply(info) };
        let alone = DEVICE_TURNOVER.write();
        // SAFETY: the adapter has every family, extension and feature in `info`.
        let raw = unsafe { adapter.instance().raw().create_device(adapter.raw(), &info, None) };
        drop(alone);
        let rays = Features::ACCELERATION_STRUCTURE;
        // A driver may load its ray tracing from a library of its own, which a container can lack.
        if matches!(raw, Err(vk::Result::ERROR_INITIALIZATION_FAILED))
            && requirements.capabilities().features.contains(rays)
        {
            log::warn!("the driver made no device with ray tracing, so douze goes without it");
            // SAFETY: this only takes a feature away.
            unsafe { requirements.narrow(|device| device.features -= rays) };
            return Self::new(requirements);
        }
        let raw = raw.context("vkCreateDevice")?;
        let queues: Vec<_> = families.iter().map(|&family| (family, 0)).collect();
        // SAFETY: the device has just been created so, and nothing else uses it.
        unsafe { Self::assemble(&requirements, raw.handle(), &queues, true) }
    }

    /// Uses the caller's device, and never destroys it. `queues` holds a family and a queue index
    /// for each queue that douze may use; it takes one per family.
    ///
    /// # Safety
    ///
    /// `raw` was created on the adapter of `requirements`, with its extensions and features and
    /// with `queues`, and outlives every object made from the result. The caller uses those
    /// queues only under [`Queue::lock`].
    pub unsafe fn adopt(
        requirements: &Requirements,
        raw: vk::Device,
        queues: &[(u32, u32)],
    ) -> Result<Arc<Self>> {
        // SAFETY: the caller's contract.
        unsafe { Self::assemble(requirements, raw, queues, false) }
    }

    unsafe fn assemble(
        requirements: &Requirements,
        handle: vk::Device,
        offered: &[(u32, u32)],
        owned: bool,
    ) -> Result<Arc<Self>> {
        let (adapter, capabilities) = (requirements.adapter(), requirements.capabilities());
        let instance = adapter.instance().raw();
        // SAFETY: `handle` is a live device of this instance.
        let raw = unsafe { ash::Device::load_with(|name| load(instance, handle, name), handle) };
        let has_debug_utils = adapter.instance().has_extension(ext::debug_utils::NAME);
        let extensions = Extensions {
            calibrated_timestamps: ext::calibrated_timestamps::Device::new(instance, &raw),
            conditional_rendering: ext::conditional_rendering::Device::new(instance, &raw),
            debug_utils: has_debug_utils.then(|| ext::debug_utils::Device::new(instance, &raw)),
            // SAFETY: `load` gives the function of that name, or null.
            generated_commands: unsafe {
                crate::generated::raw::Functions::load(|name| load(instance, handle, name))
            },
            depth_bias_control: ext::depth_bias_control::Device::new(instance, &raw),
            dynamic_state3: ext::extended_dynamic_state3::Device::new(instance, &raw),
            external_memory: khr::external_memory_fd::Device::new(instance, &raw),
            shading_rate: khr::fragment_shading_rate::Device::new(instance, &raw),
            mesh_shader: ext::mesh_shader::Device::new(instance, &raw),
            sample_locations: ext::sample_locations::Device::new(instance, &raw),
            pageable_memory: ext::pageable_device_local_memory::Device::new(instance, &raw),

            structures: khr::acceleration_structure::Device::new(instance, &raw),
            rays: khr::ray_tracing_pipeline::Device::new(instance, &raw),
            indirect_rays: khr::ray_tracing_maintenance1::Device::new(instance, &raw),
            swapchain: khr::swapchain::Device::new(instance, &raw),
            transform_feedback: ext::transform_feedback::Device::new(instance, &raw),
        };
        let mut device = Self {
            raw,
            extensions,
            capabilities: capabilities.clone(),
            adapter: adapter.clone(),
            queues: ArrayVec::new(),
            families: Vec::new(),
            kinds: [0; MAX_QUEUES],
            batching: Batching::default(),
            recent_pipelines: RecentPipelines::default(),
            graveyard: Graveyard::default(),
            readers: Default::default(),
            used: Default::default(),
            lost: AtomicBool::new(false),
            takes_work: RwLock::new(true),
            naming: Mutex::new(()),
            owned,
        };
        for kind in QueueKind::ALL {
            let families = offered.iter().map(|&(family, _)| family);
            let Some(family) = kind.family_among(capabilities, families) else {
                match kind {
                    QueueKind::Direct => return Err(adapter.lacks("a graphics queue")),
                    QueueKind::Sparse => device.capabilities.core.sparse_binding = vk::FALSE,
                    QueueKind::Compute | QueueKind::Copy => {}
                }
                continue;
            };
            let opened = device.families.iter().position(|&opened| opened == family);
            device.kinds[kind as usize] = opened.unwrap_or(device.queues.len());
            if let (None, Some(&queue)) = (opened, offered.iter().find(|q| q.0 == family)) {
                // SAFETY: the device was created with this queue.
                let queue = unsafe { Queue::open(&device, queue) }?;
                device.queues.push(queue);
                device.families.push(family);
            }
        }
        Ok(Arc::new(device))
    }

    /// The device's functions. Those of Vulkan 1.2 and 1.3 fall back to their extensions'.
    #[inline]
    pub fn raw(&self) -> &ash::Device {
        &self.raw
    }

    /// The functions of other extensions.
    #[inline]
    pub fn extensions(&self) -> &Extensions {
        &self.extensions
    }

    /// What the device can do.
    #[inline]
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// The adapter.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// The queue for work of this `kind`. One queue may serve several kinds.
    #[inline]
    pub fn queue(&self, kind: QueueKind) -> &Queue {
        &self.queues[self.kinds[kind as usize]]
    }

    /// How buffers and images are shared. D3D12 has no ownership transfers, so every family has
    /// them at once, unless an image's plan says that it is exclusive.
    #[inline]
    pub fn sharing(&self) -> (vk::SharingMode, &[u32]) {
        match self.families.len() {
            1 => (vk::SharingMode::EXCLUSIVE, &[]),
            _ => (vk::SharingMode::CONCURRENT, &self.families),
        }
    }

    /// Whether douze created it.
    pub(crate) fn is_owned(&self) -> bool {
        self.owned
    }

    /// Whether the device has been lost.
    #[inline]
    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Acquire)
    }

    /// Like [`Context::context`], and remembers a lost device.
    #[inline]
    pub fn check<T>(&self, call: &'static str, result: ash::prelude::VkResult<T>) -> Result<T> {
        if result.as_ref().is_err_and(|&error| error == vk::Result::ERROR_DEVICE_LOST) {
            self.lose();
        }
        result.context(call)
    }

    /// Even on a lost device, work holds its objects until a wait for it has returned. So that
    /// wait comes before anything counts as complete.
    #[cold]
    fn lose(&self) {
        if !self.is_lost() {
            *self.takes_work.write() = false;
            self.wait_after_loss();
            self.lost.store(true, Ordering::Release);
        }
    }

    /// Repeats a wait that runs out of memory, for a caller that is about to destroy what it awaits.
    pub(crate) fn insist(
        &self,
        call: &'static str,
        wait: impl Fn() -> ash::prelude::VkResult<()>,
    ) -> Result<()> {
        loop {
            match self.check(call, wait()) {
                Err(error) if error.is_out_of_memory() => std::thread::yield_now(),
                result => return result,
            }
        }
    }

    /// Tells debuggers and the validation layer what `object` is called.
    ///
    /// # Safety
    ///
    /// `object` is alive and belongs to this device.
    pub unsafe fn set_name(&self, object: impl vk::Handle, name: &str) {
        let Some(utils) = &self.extensions.debug_utils else { return };
        let name = CString::new(name.replace('\0', " ")).unwrap_or_default();
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object);
        let _naming = self.naming.lock();
        // SAFETY: the caller vouches for the object, and the lock makes this the only namer.
        if let Err(result) = unsafe { utils.set_debug_utils_object_name(&info.object_name(&name)) }
        {
            log::warn!("debuggers will not see the name {name:?}: {result}");
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // A failure means a lost device, which runs nothing.
        let _ = self.finish();
        for queue in self.queues.drain(..) {
            // SAFETY: the queue is this device's, and its work is over.
            unsafe { queue.close(&self.raw) };
        }
        // SAFETY: the cache is this device's.
        unsafe { self.recent_pipelines.destroy(&self.raw) };
        if self.owned {
            let _alone = DEVICE_TURNOVER.write();
            // SAFETY: every child holds the device, so none is left, and the queues are idle.
            unsafe { self.raw.destroy_device(None) };
        }
    }
}

/// Finds a core function, or the same function of the extension that it came from.
fn load(instance: &ash::Instance, device: vk::Device, name: &CStr) -> *const c_void {
    let found = ["", "KHR", "EXT"].into_iter().find_map(|suffix| {
        let name = [name.to_bytes(), suffix.as_bytes(), b"\0"].concat();
        // SAFETY: the device is alive, and the name ends in a zero.
        unsafe { instance.get_device_proc_addr(device, name.as_ptr().cast()) }
    });
    found.map_or(std::ptr::null(), |function| function as *const c_void)
}
