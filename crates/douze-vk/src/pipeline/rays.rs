//! Ray-tracing pipelines, and the libraries that they are linked from.

use ash::vk;
use douze_map::RayConfig;
use douze_types::ShaderIdentifier;

use super::{PipelineLayout, Program};
use crate::device::DEVICE_TURNOVER;
use crate::{Context, Owned, Result};

/// The shaders of one group, as indices of a [`Program`]'s stages. They are in the order of
/// [`vk::ShaderGroupShaderKHR`]: general, closest hit, any hit, intersection.
pub type ShaderGroup = [Option<u32>; 4];

/// What a ray-tracing pipeline is compiled from, besides its own shaders.
pub struct RayParts<'a> {
    /// The groups of those shaders.
    pub groups: &'a [ShaderGroup],
    /// Libraries, whose groups follow in this order.
    pub libraries: &'a [vk::Pipeline],
    /// What all of them agree on.
    pub config: RayConfig,
    /// Whether the result is itself a library.
    pub is_library: bool,
}

impl Program {
    /// Compiles a ray-tracing pipeline, whose stack size is dynamic state, or a library.
    ///
    /// # Safety
    ///
    /// The shaders were planned for `layout`, and each suits its place in its groups. The device
    /// has the features of `parts`, and its libraries are alive, with the same layout and config.
    /// There is some shader, and a ray generation shader unless the result is a library. `cache` is
    /// null or a live cache of the same device.
    pub unsafe fn compile_rays(
        &self,
        layout: &PipelineLayout,
        parts: &RayParts<'_>,
        cache: vk::PipelineCache,
    ) -> Result<Owned<vk::Pipeline>> {
        let RayConfig { shader: sizes, pipeline: config } = parts.config;
        let stages: Vec<_> = self.stages().collect();
        let groups: Vec<_> = parts.groups.iter().map(group_info).collect();
        let libraries = vk::PipelineLibraryCreateInfoKHR::default().libraries(parts.libraries);
        let interface = vk::RayTracingPipelineInterfaceCreateInfoKHR::default()
            .max_pipeline_ray_payload_size(sizes.max_payload_size)
            .max_pipeline_ray_hit_attribute_size(sizes.max_attribute_size);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::RAY_TRACING_PIPELINE_STACK_SIZE_KHR]);
        let mut info = vk::RayTracingPipelineCreateInfoKHR::default()
            .flags(parts.config.create_flags())
            .stages(&stages)
            .groups(&groups)
            .max_pipeline_ray_recursion_depth(config.max_recursion_depth)
            .dynamic_state(&dynamic)
            .layout(layout.raw());
        if parts.is_library {
            info.flags |= vk::PipelineCreateFlags::LIBRARY_KHR;
        }
        if parts.is_library || !parts.libraries.is_empty() {
            info = info.library_info(&libraries).library_interface(&interface);
        }
        let (device, at_once) = (layout.device(), vk::DeferredOperationKHR::null());
        let no_turnover = DEVICE_TURNOVER.read();
        // SAFETY: the caller's contract.
        let made = unsafe {
            device.extensions().rays.create_ray_tracing_pipelines(at_once, cache, &[info], None)
        };
        drop(no_turnover);
        let made = made.map_err(|(_, error)| error).context("vkCreateRayTracingPipelinesKHR")?;
        // SAFETY: the device has just made it.
        Ok(unsafe { Owned::new(device, made[0]) })
    }
}

fn group_info(group: &ShaderGroup) -> vk::RayTracingShaderGroupCreateInfoKHR<'static> {
    use vk::RayTracingShaderGroupTypeKHR as Type;
    let [general, closest_hit, any_hit, intersection] =
        group.map(|stage| stage.unwrap_or(vk::SHADER_UNUSED_KHR));
    let kind = match group {
        [Some(_), ..] => Type::GENERAL,
        [.., Some(_)] => Type::PROCEDURAL_HIT_GROUP,
        _ => Type::TRIANGLES_HIT_GROUP,
    };
    vk::RayTracingShaderGroupCreateInfoKHR::default()
        .ty(kind)
        .general_shader(general)
        .closest_hit_shader(closest_hit)
        .any_hit_shader(any_hit)
        .intersection_shader(intersection)
}

impl Owned<vk::Pipeline> {
    /// The identifiers of the first `count` groups. Vulkan's handles have the size of D3D12's.
    ///
    /// # Safety
    ///
    /// It is a ray-tracing pipeline with that many groups, or a library of a device that has
    /// `pipelineLibraryGroupHandles`.
    pub unsafe fn shader_identifiers(&self, count: usize) -> Result<Vec<ShaderIdentifier>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let (functions, size) = (&self.device().extensions().rays, count * ShaderIdentifier::SIZE);
        // SAFETY: the caller's contract.
        let bytes = unsafe {
            functions.get_ray_tracing_shader_group_handles(self.raw(), 0, count as u32, size)
        }
        .context("vkGetRayTracingShaderGroupHandlesKHR")?;
        Ok(bytes.as_chunks().0.iter().copied().map(ShaderIdentifier).collect())
    }

    /// The bytes of stack that the shader at `place` in a [`ShaderGroup`] takes.
    ///
    /// # Safety
    ///
    /// It is a ray-tracing pipeline or library, and that group has such a shader.
    pub unsafe fn shader_stack_size(&self, group: usize, place: usize) -> u64 {
        let (functions, shader) =
            (&self.device().extensions().rays, vk::ShaderGroupShaderKHR::from_raw(place as i32));
        // SAFETY: the caller's contract.
        unsafe {
            functions.get_ray_tracing_shader_group_stack_size(self.raw(), group as u32, shader)
        }
    }
}
