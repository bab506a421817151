//! Recording builds of acceleration structures, and dispatches of rays. Each case has a device of
//! its own, so that no other pays for the extensions. The lists are never submitted.

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use super::resources::{Object, place_of};
use super::{Device, Gpu};
use crate::timing::{Batch, batch, time};
use crate::workload::{BUILDS_PER_LIST, COMMANDS_PER_LIST, RAY_SHADER, VERTICES_PER_BUILD};

const ALIGNMENT: u64 = 256;

impl Gpu {
    /// `None` if the adapter has no ray tracing.
    pub(super) fn for_rays(&self) -> Result<Option<Self>> {
        Device::for_rays(&self.device)?.map(Self::on).transpose()
    }

    /// A buffer, and its address.
    fn addressed(&self, size: u64, usage: Usage) -> Result<(vk::Buffer, u64)> {
        let raw = &self.device.raw;
        let info =
            vk::BufferCreateInfo::default().size(size).usage(usage | Usage::SHADER_DEVICE_ADDRESS);
        let buffer = vk::Buffer::create(raw, &info)?;
        let needs = buffer.requirements(raw);
        let needs = needs.alignment(needs.alignment.max(ALIGNMENT));
        let allocation = self.device.allocate(needs, MemoryLocation::GpuOnly, true)?;
        buffer.bind(raw, place_of(&allocation))?;
        self.on_release(move |device| device.free(allocation));
        let question = vk::BufferDeviceAddressInfo::default()
            .buffer(self.keep(buffer, ash::Device::destroy_buffer));
        // SAFETY: the buffer has memory and the usage.
        Ok((buffer, unsafe { raw.get_buffer_device_address(&question) }))
    }

    fn into_batch(
        self,
        operations: u32,
        body: impl Fn(&Self, vk::CommandBuffer) + 'static,
    ) -> Result<Batch<'static>> {
        let list = self.list()?;
        batch(move || {
            self.reset(list)?;
            time(operations, || self.record(list, |commands| body(&self, commands)))
        })
    }

    pub(super) fn build_record(self) -> Result<Batch<'static>> {
        let functions =
            ash::khr::acceleration_structure::Device::new(self.device.instance(), &self.device.raw);
        let input = Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        let (_, device_address) = self.addressed(12 * u64::from(VERTICES_PER_BUILD), input)?;
        let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
            .vertex_format(vk::Format::R32G32B32_SFLOAT)
            .vertex_data(vk::DeviceOrHostAddressConstKHR { device_address })
            .vertex_stride(12)
            .max_vertex(VERTICES_PER_BUILD - 1)
            .index_type(vk::IndexType::NONE_KHR);
        let geometry = [vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::TRIANGLES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { triangles })
            .flags(vk::GeometryFlagsKHR::OPAQUE)];
        let (level, count) =
            (vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, VERTICES_PER_BUILD / 3);
        let info = vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level);
        let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
        // SAFETY: there is a count for the one geometry.
        unsafe {
            let on_device = vk::AccelerationStructureBuildTypeKHR::DEVICE;
            functions.get_acceleration_structure_build_sizes(
                on_device,
                &info.geometries(&geometry),
                &[count],
                &mut sizes,
            )
        };
        let [size, scratch_size] = [sizes.acceleration_structure_size, sizes.build_scratch_size]
            .map(|it| it.next_multiple_of(ALIGNMENT));
        let builds = u64::from(BUILDS_PER_LIST);
        let (results, _) =
            self.addressed(builds * size, Usage::ACCELERATION_STRUCTURE_STORAGE_KHR)?;
        let (_, scratch) = self.addressed(builds * scratch_size, Usage::STORAGE_BUFFER)?;
        let structure = |index| {
            let info = vk::AccelerationStructureCreateInfoKHR::default()
                .buffer(results)
                .offset(index * size)
                .size(size)
                .ty(level);
            // SAFETY: the range is aligned, and within a buffer that has the usage.
            let (handle, functions) = (
                unsafe { functions.create_acceleration_structure(&info, None) }?,
                functions.clone(),
            );
            // SAFETY: releases run once, on an idle device.
            self.on_release(move |_| unsafe {
                functions.destroy_acceleration_structure(handle, None)
            });
            Ok(handle)
        };
        let structures = (0..builds).map(structure).collect::<Result<Vec<_>>>()?;
        self.into_batch(BUILDS_PER_LIST, move |_, commands| {
            let range =
                vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
            for (index, &structure) in (0..).zip(&structures) {
                let scratch =
                    vk::DeviceOrHostAddressKHR { device_address: scratch + index * scratch_size };
                let info = info
                    .geometries(&geometry)
                    .dst_acceleration_structure(structure)
                    .scratch_data(scratch);
                // SAFETY: each build has a structure and scratch memory of its own. The function is
                // called directly because ash's wrapper allocates.
                unsafe {
                    (functions.fp().cmd_build_acceleration_structures_khr)(
                        commands,
                        1,
                        &info,
                        &(&raw const range),
                    )
                };
            }
        })
    }

    pub(super) fn ray_record(self) -> Result<Batch<'static>> {
        let (raw, stage) = (&self.device.raw, vk::ShaderStageFlags::RAYGEN_KHR);
        let functions = ash::khr::ray_tracing_pipeline::Device::new(self.device.instance(), raw);
        let constants = [vk::PushConstantRange { stage_flags: stage, offset: 0, size: 4 }];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&constants);
        // SAFETY: every device has four bytes of push constants.
        let layout = self.keep(
            unsafe { raw.create_pipeline_layout(&info, None) }?,
            ash::Device::destroy_pipeline_layout,
        );
        let (stages, unused) = ([self.shader(stage, RAY_SHADER)?], vk::SHADER_UNUSED_KHR);
        let group = vk::RayTracingShaderGroupCreateInfoKHR::default();
        let groups =
            [group.closest_hit_shader(unused).any_hit_shader(unused).intersection_shader(unused)];
        let info = vk::RayTracingPipelineCreateInfoKHR::default()
            .stages(&stages)
            .groups(&groups)
            .layout(layout);
        // SAFETY: the one general group has the one shader, which needs nothing of the layout.
        let made = unsafe {
            functions.create_ray_tracing_pipelines(
                Default::default(),
                Default::default(),
                &[info],
                None,
            )
        };
        let pipeline =
            self.keep(made.map_err(|(_, error)| error)?[0], ash::Device::destroy_pipeline);
        let (_, device_address) = self.addressed(ALIGNMENT, Usage::SHADER_BINDING_TABLE_KHR)?;
        let record = vk::StridedDeviceAddressRegionKHR { device_address, stride: 32, size: 32 };
        self.into_batch(COMMANDS_PER_LIST, move |gpu, commands| {
            let (raw, none) = (&gpu.device.raw, &Default::default());
            // SAFETY: the buffer is open, and the pipeline needs only its push constant.
            unsafe {
                raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::RAY_TRACING_KHR, pipeline);
                for index in 0..COMMANDS_PER_LIST {
                    raw.cmd_push_constants(commands, layout, stage, 0, &index.to_ne_bytes());
                    functions.cmd_trace_rays(commands, &record, none, none, none, 1, 1, 1);
                }
            }
        })
    }
}
