//! Pipelines whose geometry comes from a mesh shader.

use ash::vk;
use douze_shader::{MeshInput, Module, Varying};
use douze_types::{MeshShaderTier, ShaderModel};

use super::error::{PipelineError, Result, within};
use super::link::member_name;
use crate::{Capabilities, Features};

/// The limits of one stage that runs in groups of threads.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct GroupLimits {
    /// The most groups along each axis.
    pub groups: [u32; 3],
    /// The most groups in all.
    pub total_groups: u32,
    /// The most threads along each axis of a group.
    pub threads: [u32; 3],
    /// The most threads in a group.
    pub total_threads: u32,
}

/// The limits of `VK_EXT_mesh_shader`.
#[derive(Debug, Clone, Copy, Default)]
pub struct MeshLimits {
    /// Those of the task stage.
    pub amplification: GroupLimits,
    /// Those of the mesh stage.
    pub mesh: GroupLimits,
    /// `maxMeshOutputVertices` and `maxMeshOutputPrimitives`.
    pub output_counts: [u32; 2],
    /// `maxTaskPayloadSize`.
    pub payload_size: u32,
    /// Whether generated commands can run both stages.
    pub has_generated_commands: bool,
}

impl MeshLimits {
    /// D3D12's own, which are also the least that Vulkan allows.
    pub(crate) const REFERENCE: Self = {
        let stage = GroupLimits {
            groups: [65535; 3],
            total_groups: 1 << 22,
            threads: [128; 3],
            total_threads: 128,
        };
        Self {
            amplification: stage,
            mesh: stage,
            output_counts: [256; 2],
            payload_size: 16 << 10,
            has_generated_commands: true,
        }
    };
}

impl GroupLimits {
    /// Whether one dispatch can have so many groups.
    #[inline]
    pub fn allows(&self, groups: [u32; 3]) -> bool {
        groups.iter().zip(self.groups).all(|(&count, limit)| count <= limit)
            && product(groups) <= self.total_groups.into()
    }

    pub(super) fn check_threads(&self, shader: &Module) -> Result<u64> {
        let size = shader.group_size().unwrap_or([1; 3]);
        for (threads, limit) in size.into_iter().zip(self.threads) {
            within("threads along one axis of a group", threads, limit)?;
        }
        within("threads in a group", product(size), self.total_threads).map(|()| product(size))
    }
}

#[inline]
fn product(size: [u32; 3]) -> u64 {
    size.into_iter().fold(1, |all: u64, axis| all.saturating_mul(axis.into()))
}

/// The tier of a device with this shader model. Mesh shaders came with 6.5, and have waves.
pub fn mesh_shader_tier(device: &Capabilities, model: ShaderModel) -> MeshShaderTier {
    let stages = vk::ShaderStageFlags::TASK_EXT | vk::ShaderStageFlags::MESH_EXT;
    let is_complete = device.features.contains(Features::MESH_SHADER | Features::TASK_SHADER)
        && device.later_limits.wave_stages.contains(stages)
        && model >= ShaderModel::Model6_5;
    if is_complete { MeshShaderTier::Tier1 } else { MeshShaderTier::NotSupported }
}

/// Checks the two shaders against each other and the device. Gives the limits of the first.
pub(super) fn check_stages(
    amplification: Option<&Module>,
    mesh: &Module,
    device: &Capabilities,
) -> Result<GroupLimits> {
    let limits = &device.later_limits.mesh;
    limits.mesh.check_threads(mesh)?;
    let [vertices, primitives] = mesh.mesh_output_counts();
    within("vertices from one group", vertices, limits.output_counts[0])?;
    within("primitives from one group", primitives, limits.output_counts[1])?;
    let (given, taken) = (amplification.map_or(0, Module::payload_size), mesh.payload_size());
    if taken > given {
        return Err(PipelineError::Payload { given, taken });
    }
    within("bytes of payload", given, limits.payload_size)?;
    match amplification {
        Some(shader) => limits.amplification.check_threads(shader).map(|_| limits.amplification),
        None => Ok(limits.mesh),
    }
}

/// Finds the output of `mesh` that feeds each input of `pixel`. Their order is free, as in D3D12.
pub(super) fn link(mesh: &Module, pixel: &Module) -> Result<Vec<MeshInput>> {
    within("outputs of one shader", mesh.outputs().len() as u64, 256)?;
    let inputs = pixel.inputs().iter().enumerate().filter(|(_, input)| input.location.is_some());
    let linked = inputs.map(|(index, input)| {
        let fits = |output: &&Varying| {
            (output.scalar, output.rows) == (input.scalar, input.rows)
                && output.components >= input.components
        };
        let output = output_for(input, mesh.outputs()).filter(fits);
        match output {
            Some(&Varying { location: Some(location), component, is_per_primitive, .. }) => {
                Ok(MeshInput { input: index, location, component, is_per_primitive })
            }
            _ => Err(PipelineError::NoMeshOutput { name: input.name.clone() }),
        }
    });
    linked.collect()
}

/// By semantic where both compilers recorded one. Otherwise by name, or failing that by location.
fn output_for<'a>(input: &Varying, outputs: &'a [Varying]) -> Option<&'a Varying> {
    let mut outputs = outputs.iter().filter(|output| output.location.is_some());
    if input.semantic.is_some() && outputs.clone().all(|output| output.semantic.is_some()) {
        return outputs.find(|output| output.semantic == input.semantic);
    }
    let is_in_place = |output: &&Varying| output.location == input.location;
    let is_namesake = |output: &&Varying| {
        member_name(output).is_some_and(|name| Some(name) == member_name(input))
    };
    // Members of different structs can share a name.
    let namesake = outputs.clone().filter(is_namesake).min_by_key(|output| !is_in_place(output));
    namesake.or_else(|| outputs.find(is_in_place))
}
