//! Recording builds of acceleration structures, and dispatches of rays.

use anyhow::Result;
use douze::{ResourceStates as States, *};

use super::{Gpu, committed};
use crate::timing::Batch;
use crate::workload::{BUILDS_PER_LIST, COMMANDS_PER_LIST, RAY_SHADER, VERTICES_PER_BUILD};

impl Gpu {
    pub(super) fn build_record(&self) -> Result<Batch<'_>> {
        fn geometry(vertices: &Resource) -> [Geometry<BufferLocation<'_>>; 1] {
            [Geometry::Triangles(
                Triangles::new(vertices.into(), VERTICES_PER_BUILD),
                GeometryFlags::OPAQUE,
            )]
        }
        let buffer = |size, state| {
            committed(
                &self.device,
                &ResourceDesc::buffer(size).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS),
                state,
            )
        };
        let vertices = buffer(12 * u64::from(VERTICES_PER_BUILD), States::COMMON)?;
        let sizes = (self.device).get_raytracing_acceleration_structure_prebuild_info(
            &StructureInputs::bottom_level(&geometry(&vertices)),
        )?;
        let count = u64::from(BUILDS_PER_LIST);
        let results = buffer(count * sizes.result_size, States::RAYTRACING_ACCELERATION_STRUCTURE)?;
        let scratch = buffer(count * sizes.scratch_size, States::COMMON)?;
        self.record_lists(BUILDS_PER_LIST, move |list| {
            for index in 0..count {
                let geometry = geometry(&vertices);
                let (result, scratch) =
                    ((&results, index * sizes.result_size), (&scratch, index * sizes.scratch_size));
                let desc =
                    BuildDesc::new(result, StructureInputs::bottom_level(&geometry), scratch);
                // SAFETY: there are no indices or instances.
                unsafe { list.build_raytracing_acceleration_structure(&desc, &[]) };
            }
        })
    }

    pub(super) fn ray_record(&self) -> Result<Batch<'_>> {
        // SAFETY: it is slangc's output.
        let library = unsafe { ShaderLibrary::new(RAY_SHADER) }?;
        let root = self
            .device
            .create_root_signature(&RootSignatureDesc::new([RootParameter::constants(1, 0)]))?;
        let desc = StateObjectDesc::new(StateObjectType::RaytracingPipeline).with_library(&library);
        let pipeline = self
            .device
            .create_state_object(&desc.with_root_signature(&root).with_limits(4, 8, 1))?;
        let table = ShaderTableBuilder::new(&self.device, &pipeline)
            .ray_generation("main", &[])?
            .build()?;
        self.record_lists(COMMANDS_PER_LIST, move |list| {
            list.set_compute_root_signature(&root);
            list.set_pipeline_state1(&pipeline);
            let desc = table.dispatch_desc(0, [1; 3]);
            for index in 0..COMMANDS_PER_LIST {
                list.set_compute_root_32bit_constant(0, index, 0);
                // SAFETY: the shader selects no record.
                unsafe { list.dispatch_rays(&desc) };
            }
        })
    }
}
