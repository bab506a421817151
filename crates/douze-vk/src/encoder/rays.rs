//! Builds, copies and queries of acceleration structures, and the dispatch of rays.
//!
//! Barriers that cover this work are slow, and most lists have none of it. So a recording's barriers
//! leave it out until its first such command, and full barriers part those from all other work.

use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use douze_map::{BuildPlan, Dependency, Features, Scope};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{CommandEncoder, PreparedCommand, TRANSFER};
use crate::{BufferRange, Device, Owned, PipelineLayout, Result, Sequences};

/// Reads are not named as those of structures: a barrier may be merged with one of shader stages,
/// which have that access only with ray queries.
const STRUCTURE_WORK: Scope = Scope::new(
    Stage::ACCELERATION_STRUCTURE_BUILD_KHR,
    Access::from_raw(
        Access::MEMORY_READ.as_raw() | Access::ACCELERATION_STRUCTURE_WRITE_KHR.as_raw(),
    ),
);

const QUERIES_PER_POOL: u32 = 256;

/// The ray generation record, and the miss, hit group and callable tables.
pub type ShaderRegions = [vk::StridedDeviceAddressRegionKHR; 4];

/// What a copy reads, or what it writes.
#[derive(Clone, Copy)]
pub enum CopySide {
    /// A structure.
    Structure(vk::AccelerationStructureKHR),
    /// The address of a serialised one.
    Serialized(u64),
}

/// A store's pools for the properties of structures, and how many queries of each type are taken.
#[derive(Default)]
pub(super) struct PropertyPools(FxHashMap<vk::QueryType, (Vec<Owned<vk::QueryPool>>, u32)>);

impl PropertyPools {
    pub fn reset(&mut self) {
        self.0.values_mut().for_each(|(_, taken)| *taken = 0);
    }

    /// # Safety
    ///
    /// The device has queries of this type.
    unsafe fn take(
        &mut self,
        device: &Arc<Device>,
        kind: vk::QueryType,
    ) -> Result<(vk::QueryPool, u32)> {
        let (pools, taken) = self.0.entry(kind).or_default();
        let (pool, index) = ((*taken / QUERIES_PER_POOL) as usize, *taken % QUERIES_PER_POOL);
        if pool == pools.len() {
            let info =
                vk::QueryPoolCreateInfo::default().query_type(kind).query_count(QUERIES_PER_POOL);
            // SAFETY: the caller's contract.
            pools.push(unsafe {
                device.own("vkCreateQueryPool", |raw| raw.create_query_pool(&info, None))
            }?);
        }
        *taken += 1;
        Ok((pools[pool].raw(), index))
    }
}

impl CommandEncoder {
    /// Like [`flush`](Self::flush), before a command that may work on rays or structures.
    pub(super) fn flush_for_rays(&mut self) -> vk::CommandBuffer {
        let is_possible =
            self.device.capabilities().features.contains(Features::ACCELERATION_STRUCTURE);
        if is_possible && !std::mem::replace(&mut self.has_rays, true) {
            self.barrier(Dependency::FULL);
        }
        self.flush()
    }

    /// The barriers of the next list may leave this recording's rays out.
    pub(super) fn end_rays(&mut self) {
        if self.has_rays {
            self.barrier(Dependency::FULL);
        }
    }

    /// Builds `result`, or with a `source` updates that into it.
    ///
    /// # Safety
    ///
    /// The family can compute. The structures, the scratch memory and the inputs of `plan` are held,
    /// and are as `vkCmdBuildAccelerationStructuresKHR` needs them.
    pub unsafe fn build_structure(
        &mut self,
        plan: &BuildPlan,
        source: Option<vk::AccelerationStructureKHR>,
        result: vk::AccelerationStructureKHR,
        scratch: u64,
    ) {
        let mut info = (plan.info().dst_acceleration_structure(result))
            .scratch_data(vk::DeviceOrHostAddressKHR { device_address: scratch });
        if let Some(source) = source {
            let mode = vk::BuildAccelerationStructureModeKHR::UPDATE;
            info = info.mode(mode).src_acceleration_structure(source);
        }
        let range =
            |&count| vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
        let ranges: SmallVec<[_; 4]> = plan.counts.iter().map(range).collect();
        let buffer = self.flush_for_rays();
        let build = self.device.extensions().structures.fp().cmd_build_acceleration_structures_khr;
        // SAFETY: the caller's contract, and there is a range for each geometry.
        unsafe { build(buffer, 1, &info, &ranges.as_ptr()) };
    }

    /// Orders later work on structures after all such work so far.
    pub fn order_structure_work(&mut self) {
        self.barrier(Dependency::within(STRUCTURE_WORK));
    }

    /// Copies a structure, or serialises or deserialises one. `compacts` applies to the first.
    ///
    /// # Safety
    ///
    /// The family can compute. Both sides are held, apart, and as Vulkan's copy needs them.
    pub unsafe fn copy_structure(&mut self, to: CopySide, from: CopySide, compacts: bool) {
        use {CopySide::*, vk::CopyAccelerationStructureModeKHR as Mode};
        // Vulkan counts serialised bytes as a transfer's, which no barrier of D3D12's covers.
        let is_serialized = !matches!((to, from), (Structure(_), Structure(_)));
        if is_serialized {
            self.barrier(Dependency::FULL);
        }
        let (buffer, functions) = (self.flush_for_rays(), &self.device.extensions().structures);
        match (to, from) {
            (Structure(to), Structure(from)) => {
                let mode = if compacts { Mode::COMPACT } else { Mode::CLONE };
                let info =
                    vk::CopyAccelerationStructureInfoKHR::default().src(from).dst(to).mode(mode);
                // SAFETY: the caller's contract.
                unsafe { functions.cmd_copy_acceleration_structure(buffer, &info) };
            }
            (Serialized(device_address), Structure(from)) => {
                let info = vk::CopyAccelerationStructureToMemoryInfoKHR::default()
                    .src(from)
                    .dst(vk::DeviceOrHostAddressKHR { device_address })
                    .mode(Mode::SERIALIZE);
                // SAFETY: the caller's contract.
                unsafe { functions.cmd_copy_acceleration_structure_to_memory(buffer, &info) };
            }
            (Structure(to), Serialized(device_address)) => {
                let info = vk::CopyMemoryToAccelerationStructureInfoKHR::default()
                    .src(vk::DeviceOrHostAddressConstKHR { device_address })
                    .dst(to)
                    .mode(Mode::DESERIALIZE);
                // SAFETY: the caller's contract.
                unsafe { functions.cmd_copy_memory_to_acceleration_structure(buffer, &info) };
            }
            (Serialized(_), Serialized(_)) => {}
        }
        if is_serialized {
            self.barrier(Dependency::FULL);
        }
    }

    /// Writes each of `properties` of each of `structures` as a `u64`, from `destination` on.
    ///
    /// # Safety
    ///
    /// The family can compute, and the device has the types of query. The structures are held and
    /// built so as to have the properties. The destination is held, aligned and in bounds.
    pub unsafe fn write_structure_properties(
        &mut self,
        structures: &[vk::AccelerationStructureKHR],
        properties: &[vk::QueryType],
        mut destination: BufferRange,
    ) -> Result<()> {
        // The results are written by a transfer, for which the caller's barriers need not allow.
        self.then(Scope::new(STRUCTURE_WORK.stages, Access::NONE), TRANSFER);
        let (buffer, raw) = (self.flush_for_rays(), self.device.raw());
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        for (&structure, &kind) in
            structures.iter().flat_map(|it| properties.iter().map(move |kind| (it, kind)))
        {
            // SAFETY: the caller vouches for the type.
            let (pool, index) = unsafe { self.store.property_pools.take(&self.device, kind) }?;
            let (functions, BufferRange { buffer: to, offset }) =
                (&self.device.extensions().structures, destination);
            // SAFETY: the caller's contract, and the query is this command's alone.
            unsafe {
                raw.cmd_reset_query_pool(buffer, pool, index, 1);
                functions.cmd_write_acceleration_structures_properties(
                    buffer,
                    &[structure],
                    kind,
                    pool,
                    index,
                );
                raw.cmd_copy_query_pool_results(buffer, pool, index, 1, to, offset, 8, flags);
            }
            destination = destination.skip(8);
        }
        self.then(TRANSFER, STRUCTURE_WORK);
        Ok(())
    }

    /// Has `pipeline` bound for one dispatch of rays. Vulkan lets no predicate skip that.
    ///
    /// # Safety
    ///
    /// The family can compute, and `pipeline` is a held ray-tracing pipeline.
    pub unsafe fn prepare_rays(
        &mut self,
        pipeline: vk::Pipeline,
        stack_size: u32,
    ) -> PreparedCommand<'_> {
        let (buffer, point) = (self.flush_for_rays(), vk::PipelineBindPoint::RAY_TRACING_KHR);
        if self.state.switch_to_rays(pipeline, stack_size) {
            // SAFETY: the caller's contract, and the stack size is dynamic in every such pipeline.
            unsafe {
                self.device.raw().cmd_bind_pipeline(buffer, point, pipeline);
                self.device
                    .extensions()
                    .rays
                    .cmd_set_ray_tracing_pipeline_stack_size(buffer, stack_size);
            }
        }
        PreparedCommand { encoder: self, point }
    }

    /// While a predicate is set, a `u32` that is 0 if it skips commands, and else the largest count.
    pub fn predicate_as_count(&self) -> Option<BufferRange> {
        self.predicate.word
    }
}

impl PreparedCommand<'_> {
    /// Records the dispatch of rays.
    ///
    /// # Safety
    ///
    /// Rays were prepared, and all that the shaders read is bound. The tables are held and valid,
    /// and the size is within the device's limits.
    pub unsafe fn dispatch_rays(self, tables: &ShaderRegions, [width, height, depth]: [u32; 3]) {
        let ([start, miss, hit, callable], CommandEncoder { device, buffer, .. }) =
            (tables, self.encoder);
        // SAFETY: the caller's contract.
        unsafe {
            device
                .extensions()
                .rays
                .cmd_trace_rays(*buffer, start, miss, hit, callable, width, height, depth)
        };
    }

    /// Records each of `sequences`, with the address of its own root words.
    ///
    /// # Safety
    ///
    /// They are rays that come from [`gather_root_words`](CommandEncoder::gather_root_words), by
    /// address, and each is valid for [`dispatch_rays_indirect`](Self::dispatch_rays_indirect).
    /// `layout` is the pipeline's.
    pub unsafe fn execute_ray_sequences(mut self, sequences: &Sequences, layout: &PipelineLayout) {
        let command = sequences.tokens.last().map_or(0, |&(_, word)| 4 * u64::from(word));
        for index in 0..u64::from(sequences.max_count) {
            let address = sequences.first.1 + index * u64::from(sequences.stride);
            // SAFETY: the caller's contract; those past the count are empty.
            unsafe {
                self.push_constants(layout.raw(), 0, &[address as u32, (address >> 32) as u32]);
                self.dispatch_rays_indirect(address + command);
            }
        }
        self.encoder.state.forget_bindings();
    }

    /// Records a dispatch of rays from the `D3D12_DISPATCH_RAYS_DESC` at `address`, which Vulkan
    /// lays out alike.
    ///
    /// # Safety
    ///
    /// The device has indirect rays, and the description is held and valid for a direct call.
    pub unsafe fn dispatch_rays_indirect(&mut self, address: u64) {
        let CommandEncoder { device, buffer, .. } = &*self.encoder;
        // SAFETY: the caller's contract.
        unsafe { device.extensions().indirect_rays.cmd_trace_rays_indirect2(*buffer, address) };
    }
}
