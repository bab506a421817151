//! Builds and updates of acceleration structures.

use douze_map::plan_build;
use douze_types::{
    ACCELERATION_STRUCTURE_ALIGNMENT, BuildFlags, PrebuildInfo, RaytracingError, ResourceStates,
    StructureContents, StructureInputs,
};

use super::PostbuildInfoDesc;
use crate::command::Recorder;
use crate::debug::Event;
use crate::{BufferLocation, CommandList, Device, Error, Result};

/// One build or update of an acceleration structure.
#[doc(alias = "D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC")]
#[derive(Debug, Clone, Copy)]
pub struct BuildDesc<'a> {
    /// Where the structure goes, in a buffer in RAYTRACING_ACCELERATION_STRUCTURE.
    pub destination: BufferLocation<'a>,
    /// What it holds, in buffers in NON_PIXEL_SHADER_RESOURCE.
    pub inputs: StructureInputs<'a, BufferLocation<'a>>,
    /// The structure to update, which may be the destination. Without one, it is built afresh.
    #[doc(alias = "PERFORM_UPDATE")]
    pub source: Option<BufferLocation<'a>>,
    /// Memory for the build to work in, in UNORDERED_ACCESS.
    pub scratch: BufferLocation<'a>,
}

impl<'a> BuildDesc<'a> {
    /// A build that is no update.
    pub fn new(
        destination: impl Into<BufferLocation<'a>>,
        inputs: StructureInputs<'a, BufferLocation<'a>>,
        scratch: impl Into<BufferLocation<'a>>,
    ) -> Self {
        Self { destination: destination.into(), inputs, source: None, scratch: scratch.into() }
    }
}

impl Device {
    /// The bytes that a build of `inputs` needs, each a multiple of 256. Their addresses are not
    /// looked at, so `A` may be `()`.
    #[doc(alias = "GetRaytracingAccelerationStructurePrebuildInfo")]
    pub fn get_raytracing_acceleration_structure_prebuild_info<A>(
        &self,
        inputs: &StructureInputs<'_, A>,
    ) -> Result<PrebuildInfo> {
        self.shared().require_raytracing()?;
        // Vulkan asks only whether an address is null.
        let any_address = |_: &A, _| Ok::<_, Error>(ACCELERATION_STRUCTURE_ALIGNMENT);
        let plan = plan_build(inputs, self.capabilities(), any_address)?;
        // SAFETY: the device has ray tracing, and the plan is its own.
        let sizes = unsafe { self.shared().vk.build_sizes(&plan) };
        let rounded = |size: u64| size.max(1).next_multiple_of(ACCELERATION_STRUCTURE_ALIGNMENT);
        let can_update = inputs.flags.contains(BuildFlags::ALLOW_UPDATE);
        Ok(PrebuildInfo {
            result_size: rounded(sizes.result_size),
            scratch_size: rounded(sizes.scratch_size),
            update_scratch_size: if can_update { rounded(sizes.update_scratch_size) } else { 0 },
        })
    }
}

impl CommandList {
    /// Builds or updates an acceleration structure, and then writes each `postbuild_info` of it.
    /// Put a UAV barrier between this and a use of the structure, or of the same scratch memory.
    ///
    /// # Safety
    ///
    /// Only the GPU reads the inputs. Each index is below its vertex count, and that vertex is in
    /// its buffer. Each instance has the address of a built bottom-level structure, or 0, and that
    /// structure lives, unchanged, for as long as this one is used.
    ///
    /// The source of an update was built with ALLOW_UPDATE and with the same inputs, but for
    /// vertices, boxes, transforms and instances. The destination has as many bytes as it does.
    #[doc(alias = "BuildRaytracingAccelerationStructure")]
    #[track_caller]
    pub unsafe fn build_raytracing_acceleration_structure(
        &mut self,
        desc: &BuildDesc<'_>,
        postbuild_info: &[PostbuildInfoDesc<'_>],
    ) {
        // SAFETY: the caller's contract.
        self.record(|recorder| unsafe { recorder.build_structure(desc, postbuild_info) });
    }
}

impl Recorder {
    unsafe fn build_structure(
        &mut self,
        desc: &BuildDesc<'_>,
        postbuild_info: &[PostbuildInfoDesc<'_>],
    ) -> Result<()> {
        self.begin_structure_work()?;
        let (mut inputs, is_update) = (desc.inputs, desc.source.is_some());
        if is_update {
            // D3D12 lets a structure's last update leave this out, and Vulkan wants the same flags.
            inputs.flags |= BuildFlags::ALLOW_UPDATE;
        }
        let shared = self.shared.clone();
        let read = |&at: &BufferLocation<'_>, need| self.read_input(at, need);
        let plan = plan_build(&inputs, shared.vk.capabilities(), read)?;
        // SAFETY: the device has ray tracing, and the plan is its own.
        let sizes = unsafe { shared.vk.build_sizes(&plan) };
        // A compacted structure is updated within its own size, which only the GPU knows.
        let (result_size, scratch_size) = match is_update {
            true => (1, sizes.update_scratch_size),
            false => (sizes.result_size, sizes.scratch_size),
        };
        let mut result = desc.destination.locate_structure(&shared, "result", result_size)?;
        let scratch = desc.scratch.locate_structure(&shared, "scratch memory", scratch_size)?;
        if result.address < scratch.address + scratch_size
            && scratch.address < result.address + result_size
        {
            return Err(
                RaytracingError::Overlap { first: "result", second: "scratch memory" }.into()
            );
        }
        let source = desc.source.map(|at| at.locate_structure(&shared, "source", 1)).transpose()?;
        result =
            source.iter().fold(result.stopping_at(&scratch), |it, other| it.stopping_at(other));
        result.room = result.room.min(sizes.result_size.max(1));

        self.use_bytes(&scratch, scratch_size, ResourceStates::UNORDERED_ACCESS, true)?;
        if let StructureContents::Instances { .. } = inputs.contents {
            self.recording.reads.can_reach_anything = true;
            self.log.add(|| Event::UnseenReads);
        }
        let other_source = source.filter(|source| source.address != result.address);
        let other_source = other_source.map(|it| it.stopping_at(&result).stopping_at(&scratch));
        let is_in_place = is_update && other_source.is_none();
        // SAFETY: both have been located, and no size exceeds their room. The handles and all the
        // buffers are retained, and the caller vouches for what is in them.
        unsafe {
            let from = other_source.map(|at| self.use_structure(&at, None, false)).transpose()?;
            let to =
                self.use_structure(&result, (!is_in_place).then_some(result.room), true)?.raw();
            let from = is_update.then(|| from.map_or(to, |it| it.raw()));
            self.encoder.build_structure(&plan, from, to, scratch.address);
            if !postbuild_info.is_empty() {
                self.encoder.order_structure_work();
            }
            postbuild_info.iter().try_for_each(|info| self.write_postbuild_info(info, &[to]))
        }
    }
}
