//! Asks the driver for the limits of its mesh and task shaders.

use ash::vk;
use douze_map::{Features, GroupLimits, MeshLimits};

use crate::physical_device::properties_of;
use crate::{Adapter, generated};

/// The two stages.
pub(crate) const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::TASK_EXT.as_raw() | vk::ShaderStageFlags::MESH_EXT.as_raw(),
);

/// `features` are the adapter's.
pub(crate) fn limits(adapter: &Adapter, features: Features) -> MeshLimits {
    if !features.contains(Features::MESH_SHADER) {
        return MeshLimits::default();
    }
    // SAFETY: the feature comes with its extension.
    let own: vk::PhysicalDeviceMeshShaderPropertiesEXT<'_> = unsafe { properties_of(adapter) };
    MeshLimits {
        amplification: GroupLimits {
            groups: own.max_task_work_group_count,
            total_groups: own.max_task_work_group_total_count,
            threads: own.max_task_work_group_size,
            total_threads: own.max_task_work_group_invocations,
        },
        mesh: GroupLimits {
            groups: own.max_mesh_work_group_count,
            total_groups: own.max_mesh_work_group_total_count,
            threads: own.max_mesh_work_group_size,
            total_threads: own.max_mesh_work_group_invocations,
        },
        output_counts: [own.max_mesh_output_vertices, own.max_mesh_output_primitives],
        payload_size: own.max_task_payload_size,
        has_generated_commands: features.contains(Features::GENERATED_COMMANDS)
            && generated::properties(adapter).stages.contains(STAGES),
    }
}
