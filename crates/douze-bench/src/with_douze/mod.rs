//! The workloads through douze's public API, as a renderer would write them.

mod commands;
mod descriptors;
mod draws;
mod feedback;
mod frame_graph;
mod frames;
mod gpu_bound;
mod indirect;
mod random_commands;
mod random_draws;
mod rays;
mod resources;
mod shader_formats;
mod streaming;
mod timer;

use std::cell::Cell;

use anyhow::Result;
use douze::{
    CommandList, CommandListType, CommandQueue, DescriptorRangeFlags, Device, DeviceOptions, Fence,
    HeapFlags, HeapType, Resource, ResourceDesc, ResourceStates, TiledResourcesTier,
};

pub use self::frames::time_frames;
use crate::Implementation;
use crate::timing::Batch;
use crate::workload::{COMMANDS_PER_LIST, COPY_BUFFER, COPY_BYTES, Workload, copy_offset};

pub struct Gpu {
    device: Device,
    queue: CommandQueue,
    fence: Fence,
    fence_value: Cell<u64>,
    copy_source: Resource,
    copy_destination: Resource,
    /// Holds one tiny copy.
    idle_list: CommandList,
}

pub fn create_device(debug_layer: bool) -> Result<Device> {
    Ok(Device::with_options(&DeviceOptions {
        debug_layer: Some(debug_layer),
        ..Default::default()
    })?)
}

/// The GPU that douze chooses, which the other APIs must use too.
pub fn adapter_name() -> Result<String> {
    Ok(create_device(false)?.adapter().info().name.clone())
}

fn committed(device: &Device, desc: &ResourceDesc, state: ResourceStates) -> Result<Resource> {
    Ok(device.create_committed_resource(HeapType::Default, HeapFlags::NONE, desc, state)?)
}

impl Gpu {
    pub fn new(debug_layer: bool) -> Result<Self> {
        Self::on(create_device(debug_layer)?)
    }

    fn on(device: Device) -> Result<Self> {
        let mut gpu = Self {
            queue: device.create_command_queue(CommandListType::Direct),
            fence: device.create_fence(0),
            fence_value: Cell::new(0),
            copy_source: committed(&device, &COPY_BUFFER, ResourceStates::COMMON)?,
            copy_destination: committed(&device, &COPY_BUFFER, ResourceStates::COMMON)?,
            idle_list: device.create_closed_command_list(CommandListType::Direct),
            device,
        };
        let allocator = gpu.device.create_command_allocator(CommandListType::Direct);
        gpu.idle_list = gpu.copy_list(&allocator, 0)?;
        Ok(gpu)
    }

    fn committed_many(
        &self,
        desc: &ResourceDesc,
        state: ResourceStates,
        count: usize,
    ) -> Result<Vec<Resource>> {
        (0..count).map(|_| committed(&self.device, desc, state)).collect()
    }

    fn tiny_copy(&self, list: &mut CommandList, slot: u32) {
        let offset = copy_offset(slot);
        list.copy_buffer_region(
            &self.copy_destination,
            offset,
            &self.copy_source,
            offset,
            COPY_BYTES,
        );
    }

    fn wait(&self) -> Result<()> {
        let value = self.fence_value.get() + 1;
        self.fence_value.set(value);
        self.queue.signal(&self.fence, value)?;
        Ok(self.fence.wait(value)?)
    }

    fn run(&self, list: &CommandList) -> Result<()> {
        self.queue.execute_command_lists(&[list])?;
        self.wait()
    }
}

impl Implementation for Gpu {
    fn prepare(&self, workload: &Workload) -> Result<Option<Batch<'_>>> {
        let has_rays = self.device.profile().raytracing_tier >= douze::RaytracingTier::Tier1_0;
        let batch = match workload {
            Workload::AllocInfoRepeat => self.alloc_info_repeat(),
            Workload::AllocInfoUnique => self.alloc_info_unique(),
            Workload::Footprints => self.footprints(),
            Workload::Churn(churn) => self.churn(churn),
            Workload::PoolChurn(churn) => self.pool_churn(churn),
            Workload::Barriers(barriers) if barriers.tracked => self.tracked_barriers(*barriers),
            Workload::Barriers(barriers) => self.barriers(*barriers),
            Workload::CopyRecord => self.copy_record(),
            Workload::CreateSrv => self.create_srv(),
            Workload::CreateCbv => self.create_cbv(),
            Workload::CopyDescriptors => self.copy_descriptors(),
            Workload::DrawRecord(draws) => self.draw_record(*draws, DescriptorRangeFlags::NONE),
            Workload::VolatileDrawRecord => {
                self.draw_record(COMMANDS_PER_LIST, DescriptorRangeFlags::DESCRIPTORS_VOLATILE)
            }
            Workload::MeshRecord
                if self.device.profile().mesh_shader_tier >= douze::MeshShaderTier::Tier1 =>
            {
                self.mesh_record()
            }
            Workload::BuildRecord if has_rays => self.build_record(),
            Workload::RayRecord if has_rays => self.ray_record(),
            Workload::DrawThreads(threads) => self.draw_threads(*threads),
            Workload::Frame(clock) => self.frame(*clock),
            Workload::SubmitRoundtrip => self.submit_roundtrip(),
            Workload::SubmitPipelined => self.submit_pipelined(),
            Workload::CreateAndUse => self.create_and_use(),
            Workload::Upload => self.upload(),
            Workload::TileMapping
                if self.device.profile().tiled_tier != TiledResourcesTier::NotSupported =>
            {
                self.tile_mapping()
            }
            Workload::PlanTransients => self.plan_transients(),
            Workload::Random(commands) => self.random_commands(*commands),
            Workload::RandomDraws(draws) if self.can_draw(*draws) => self.random_draws(*draws),
            Workload::PipelineCreate => self.pipeline_create(),
            &Workload::PipelineFromFormat { is_dxil, is_cached }
                if !is_dxil || cfg!(feature = "dxil") =>
            {
                self.pipeline_from_format(is_dxil, is_cached)
            }
            &Workload::IndirectDraws { sets_arguments, clock }
                if self.device.profile().binding_tier >= douze::ResourceBindingTier::Tier2 =>
            {
                self.indirect_draws(sets_arguments, clock)
            }
            Workload::ObjectDraws { is_bundled } => self.object_draws(*is_bundled),
            Workload::DropAll { in_flight } => self.drop_all(*in_flight),
            Workload::TexturedPass { writes_feedback } => self.textured_pass(*writes_feedback),
            Workload::FeedbackDecode => self.feedback_decode(),
            &Workload::Shader { work, is_classic } => gpu_bound::shader_work(work, is_classic),
            _ => return Ok(None),
        };
        batch.map(Some)
    }

    fn round_trip(&self) -> Result<()> {
        self.run(&self.idle_list)
    }
}
