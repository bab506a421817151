//! Instance, device, queue and allocator.

use std::ffi::CStr;
use std::mem::ManuallyDrop;

use anyhow::{Context, Result, ensure};
use ash::vk::{self, PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT as LibraryFeatures};
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use parking_lot::Mutex;

use crate::frames::Unsupported;

struct Instance {
    raw: ash::Instance,
    _library: ash::Entry,
}

impl Instance {
    fn new() -> Result<Self> {
        // SAFETY: the system's Vulkan loader is trusted, and stays loaded while `raw` lives.
        let library = unsafe { ash::Entry::load() }?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: `info` names no layer or extension.
        Ok(Self { raw: unsafe { library.create_instance(&info, None) }?, _library: library })
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the only child is the `Device` that owns this, whose own drop has run.
        unsafe { self.raw.destroy_instance(None) };
    }
}

pub struct Device {
    pub raw: ash::Device,
    pub queue: vk::Queue,
    pub family: u32,
    pub allocator: ManuallyDrop<Mutex<Allocator>>,
    /// Whether the queue can map tiles of 2D textures.
    pub sparse: bool,
    /// The functions of `VK_EXT_mesh_shader`, if it is enabled.
    pub mesh_shader: Option<ash::ext::mesh_shader::Device>,
    pub nanoseconds_per_tick: f64,
    /// The mappable memory types that suit staging: system memory, where the GPU has its own.
    pub staging_types: u32,
    adapter: String,
    has_rays: bool,
    instance: Instance,
}

/// Which cases a device has the features for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Most,
    Frames,
    Rays,
}

impl Device {
    pub fn new(adapter: &str) -> Result<Self> {
        Self::create(adapter, Purpose::Most)
    }

    /// A device with descriptor indexing, addresses and pipeline libraries, or [`Unsupported`].
    pub fn for_frames(adapter: &str) -> Result<Self> {
        Self::create(adapter, Purpose::Frames)
    }

    /// Another device of the same adapter with ray tracing, if it has that.
    pub fn for_rays(&self) -> Result<Option<Self>> {
        self.has_rays.then(|| Self::create(&self.adapter, Purpose::Rays)).transpose()
    }

    pub fn instance(&self) -> &ash::Instance {
        &self.instance.raw
    }

    fn create(adapter: &str, purpose: Purpose) -> Result<Self> {
        let for_frames = purpose == Purpose::Frames;
        let instance = Instance::new()?;
        let vk = &instance.raw;
        // SAFETY: queries on a live instance, and on the adapters that it has just listed.
        let (physical, properties, families, features, memory) = unsafe {
            let listed = vk.enumerate_physical_devices()?.into_iter();
            let (physical, properties) = listed
                .map(|physical| (physical, vk.get_physical_device_properties(physical)))
                .filter(|(_, properties)| properties.api_version >= vk::API_VERSION_1_3)
                .find(|(_, properties)| {
                    properties.device_name_as_c_str().is_ok_and(|name| name.to_str() == Ok(adapter))
                })
                .with_context(|| format!("no Vulkan 1.3 device is called {adapter}"))?;
            let families = vk.get_physical_device_queue_family_properties(physical);
            let features = vk.get_physical_device_features(physical);
            (
                physical,
                properties,
                families,
                features,
                vk.get_physical_device_memory_properties(physical),
            )
        };
        let (family, family_properties) = (0..)
            .zip(&families)
            .find(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
            .context("the device has no graphics queue")?;
        let sparse = family_properties.queue_flags.contains(vk::QueueFlags::SPARSE_BINDING)
            && features.sparse_residency_image2_d == vk::TRUE
            && features.sparse_residency_aliased == vk::TRUE;

        let enabled = vk::PhysicalDeviceFeatures::default()
            .texture_compression_bc(features.texture_compression_bc == vk::TRUE)
            .robust_buffer_access(for_frames)
            .shader_sampled_image_array_dynamic_indexing(for_frames)
            .sparse_binding(sparse)
            .sparse_residency_image2_d(sparse)
            .sparse_residency_aliased(sparse);
        let mut enabled_1_1 =
            vk::PhysicalDeviceVulkan11Features::default().shader_draw_parameters(true);
        let mut enabled_1_3 = vk::PhysicalDeviceVulkan13Features::default()
            .synchronization2(true)
            .dynamic_rendering(true)
            .maintenance4(true);
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let mut enabled_1_2 = vk::PhysicalDeviceVulkan12Features::default()
            .buffer_device_address(true)
            .runtime_descriptor_array(true)
            .descriptor_binding_partially_bound(true)
            .descriptor_binding_update_unused_while_pending(true)
            .descriptor_binding_sampled_image_update_after_bind(true)
            .descriptor_binding_storage_buffer_update_after_bind(true);
        let mut libraries = LibraryFeatures::default().graphics_pipeline_library(true);
        let extensions = [vk::KHR_PIPELINE_LIBRARY_NAME, vk::EXT_GRAPHICS_PIPELINE_LIBRARY_NAME]
            .map(CStr::as_ptr);
        let mut meshes = vk::PhysicalDeviceMeshShaderFeaturesEXT::default().mesh_shader(true);
        let mesh_extension = [vk::EXT_MESH_SHADER_NAME.as_ptr()];
        let mut addresses =
            vk::PhysicalDeviceVulkan12Features::default().buffer_device_address(true);
        let mut structures = vk::PhysicalDeviceAccelerationStructureFeaturesKHR::default()
            .acceleration_structure(true);
        let mut rays =
            vk::PhysicalDeviceRayTracingPipelineFeaturesKHR::default().ray_tracing_pipeline(true);
        let ray_extensions = [
            vk::KHR_ACCELERATION_STRUCTURE_NAME,
            vk::KHR_DEFERRED_HOST_OPERATIONS_NAME,
            vk::KHR_RAY_TRACING_PIPELINE_NAME,
        ]
        .map(CStr::as_ptr);
        let has_meshes = purpose == Purpose::Most && has_mesh_shaders(vk, physical);
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&enabled)
            .push_next(&mut enabled_1_1)
            .push_next(&mut enabled_1_3);
        if for_frames {
            check_frame_support(vk, physical)?;
            info = info
                .enabled_extension_names(&extensions)
                .push_next(&mut enabled_1_2)
                .push_next(&mut libraries);
        } else if purpose == Purpose::Rays {
            info = info
                .enabled_extension_names(&ray_extensions)
                .push_next(&mut addresses)
                .push_next(&mut structures)
                .push_next(&mut rays);
        } else if has_meshes {
            info = info.enabled_extension_names(&mesh_extension).push_next(&mut meshes);
        }
        // SAFETY: the family exists, and an unsupported feature is an error, not undefined.
        let raw = unsafe { vk.create_device(physical, &info, None) }?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: vk.clone(),
            device: raw.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: purpose != Purpose::Most,
            allocation_sizes: Default::default(),
        })?;
        Ok(Self {
            // SAFETY: the device was created with one queue of this family.
            queue: unsafe { raw.get_device_queue(family, 0) },
            mesh_shader: has_meshes.then(|| ash::ext::mesh_shader::Device::new(vk, &raw)),
            raw,
            family,
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            sparse,
            nanoseconds_per_tick: properties.limits.timestamp_period.into(),
            staging_types: staging_types(&memory),
            adapter: adapter.into(),
            has_rays: has_rays(vk, physical),
            instance,
        })
    }
}

fn has_mesh_shaders(instance: &ash::Instance, physical: vk::PhysicalDevice) -> bool {
    let mut meshes = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
    let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut meshes);
    // SAFETY: the instance listed the adapter. A driver skips a structure that it does not know.
    unsafe { instance.get_physical_device_features2(physical, &mut features) };
    meshes.mesh_shader == vk::TRUE
}

fn has_rays(instance: &ash::Instance, physical: vk::PhysicalDevice) -> bool {
    let mut rays = vk::PhysicalDeviceRayTracingPipelineFeaturesKHR::default();
    let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut rays);
    // SAFETY: the instance listed the adapter. A driver skips a structure that it does not know.
    unsafe { instance.get_physical_device_features2(physical, &mut features) };
    rays.ray_tracing_pipeline == vk::TRUE
}

fn check_frame_support(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<()> {
    let (mut core, mut libraries) =
        (vk::PhysicalDeviceVulkan12Features::default(), LibraryFeatures::default());
    let mut features =
        vk::PhysicalDeviceFeatures2::default().push_next(&mut core).push_next(&mut libraries);
    // SAFETY: the instance listed the adapter. A driver skips a structure that it does not know.
    unsafe { instance.get_physical_device_features2(physical, &mut features) };
    // Descriptor indexing implies each of its features that the frames use.
    ensure!(core.descriptor_indexing == vk::TRUE, Unsupported("descriptorIndexing"));
    ensure!(core.buffer_device_address == vk::TRUE, Unsupported("bufferDeviceAddress"));
    ensure!(
        libraries.graphics_pipeline_library == vk::TRUE,
        Unsupported("graphicsPipelineLibrary")
    );
    Ok(())
}

fn staging_types(memory: &vk::PhysicalDeviceMemoryProperties) -> u32 {
    use vk::MemoryPropertyFlags as Flags;
    let in_system_memory = (0..).zip(memory.memory_types_as_slice()).filter(|(_, memory)| {
        memory.property_flags & (Flags::HOST_VISIBLE | Flags::DEVICE_LOCAL) == Flags::HOST_VISIBLE
    });
    in_system_memory.map(|(index, _)| 1 << index).reduce(|a, b| a | b).unwrap_or(u32::MAX)
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the allocator is not used again, and frees its blocks while the device lives.
        unsafe { ManuallyDrop::drop(&mut self.allocator) };
        // SAFETY: `Gpu` has waited for the device and released every child.
        unsafe { self.raw.destroy_device(None) };
    }
}
