//! Copies of acceleration structures, and facts about built ones.

use ash::vk::{self, QueryType};
use douze_map::{Features, MemoryNeed};
use douze_types::{PostbuildInfoType, RaytracingError, ResourceStates, StructureCopyMode};
use douze_vk::CopySide;
use smallvec::SmallVec;

use crate::command::Recorder;
use crate::{BufferLocation, CommandList, Device, Result, UsageError};

/// A fact to write about each of some structures.
#[doc(alias = "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC")]
#[derive(Debug, Clone, Copy)]
pub struct PostbuildInfoDesc<'a> {
    /// Where those of the first go, in a buffer in UNORDERED_ACCESS. The others follow.
    pub destination: BufferLocation<'a>,
    /// The fact.
    pub info_type: PostbuildInfoType,
}

impl Device {
    /// Whether this device can deserialise a structure whose bytes start with `identifier`.
    #[doc(alias = "CheckDriverMatchingIdentifier")]
    pub fn check_driver_matching_identifier(&self, identifier: &[u8; 32]) -> Result<bool> {
        self.shared().require_raytracing()?;
        // SAFETY: the device has ray tracing.
        Ok(unsafe { self.shared().vk.can_deserialize(identifier) })
    }
}

impl CommandList {
    /// Writes a fact about each of `structures`.
    ///
    /// # Safety
    ///
    /// Each is a built structure, with ALLOW_COMPACTION if its compacted size is asked for.
    #[doc(alias = "EmitRaytracingAccelerationStructurePostbuildInfo")]
    #[track_caller]
    pub unsafe fn emit_raytracing_acceleration_structure_postbuild_info(
        &mut self,
        desc: &PostbuildInfoDesc<'_>,
        structures: &[BufferLocation<'_>],
    ) {
        self.record(|recorder| {
            recorder.begin_structure_work()?;
            let handles = structures.iter().map(|at| {
                let at = at.locate_structure(&recorder.shared, "structure", 1)?;
                // SAFETY: it has just been located.
                Ok(unsafe { recorder.use_structure(&at, None, false) }?.raw())
            });
            let handles = handles.collect::<Result<SmallVec<[_; 8]>>>()?;
            // SAFETY: the handles are retained, and the caller vouches for their structures.
            unsafe { recorder.write_postbuild_info(desc, &handles) }
        });
    }

    /// Clones, compacts, serialises or deserialises an acceleration structure.
    ///
    /// # Safety
    ///
    /// The source is a built structure that allows `mode`, or for `Deserialize` what `Serialize` gave
    /// on a [matching](Device::check_driver_matching_identifier) driver. The destination has the size
    /// that the post-build info gives for the result, and does not overlap the source.
    #[doc(alias = "CopyRaytracingAccelerationStructure")]
    #[track_caller]
    pub unsafe fn copy_raytracing_acceleration_structure<'a>(
        &mut self,
        destination: impl Into<BufferLocation<'a>>,
        source: impl Into<BufferLocation<'a>>,
        mode: StructureCopyMode,
    ) {
        // SAFETY: the caller's contract.
        self.record(|recorder| unsafe {
            recorder.copy_structure(destination.into(), source.into(), mode)
        });
    }
}

impl Recorder {
    unsafe fn copy_structure(
        &mut self,
        destination: BufferLocation<'_>,
        source: BufferLocation<'_>,
        mode: StructureCopyMode,
    ) -> Result<()> {
        self.begin_structure_work()?;
        let to = destination.locate_structure(&self.shared, "destination", 1)?;
        let from = source.locate_structure(&self.shared, "source", 1)?;
        if to.address == from.address {
            return Err(RaytracingError::Overlap { first: "source", second: "destination" }.into());
        }
        let (to, from) = (to.stopping_at(&from), from.stopping_at(&to));
        // The result is no larger than its source, where that is a structure.
        let (from, size) = if mode == StructureCopyMode::Deserialize {
            self.use_bytes(&from, 1, ResourceStates::NON_PIXEL_SHADER_RESOURCE, false)?;
            (CopySide::Serialized(from.address), to.room)
        } else {
            // SAFETY: it has been located.
            let structure = unsafe { self.use_structure(&from, None, false) }?;
            (CopySide::Structure(structure.raw()), structure.size().min(to.room))
        };
        let to = if mode == StructureCopyMode::Serialize {
            self.use_bytes(&to, 1, ResourceStates::UNORDERED_ACCESS, true)?;
            CopySide::Serialized(to.address)
        } else {
            // SAFETY: it has been located, and has room for the size.
            CopySide::Structure(unsafe { self.use_structure(&to, Some(size), true) }?.raw())
        };
        // SAFETY: both sides are retained and apart, and the caller vouches for the rest.
        unsafe { self.encoder.copy_structure(to, from, mode == StructureCopyMode::Compact) };
        Ok(())
    }

    /// # Safety
    ///
    /// The structures are retained, and built so as to have the fact.
    pub(super) unsafe fn write_postbuild_info(
        &mut self,
        desc: &PostbuildInfoDesc<'_>,
        structures: &[vk::AccelerationStructureKHR],
    ) -> Result<()> {
        let properties: &[_] = match desc.info_type {
            PostbuildInfoType::CompactedSize => {
                &[QueryType::ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR]
            }
            _ if !self.shared.has(Features::STRUCTURE_SIZE_QUERIES) => {
                let feature =
                    "rayTracingMaintenance1, for post-build info other than the compacted size";
                return Err(UsageError::Unsupported { feature }.into());
            }
            PostbuildInfoType::CurrentSize => &[QueryType::ACCELERATION_STRUCTURE_SIZE_KHR],
            PostbuildInfoType::Serialization => &[
                QueryType::ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR,
                QueryType::ACCELERATION_STRUCTURE_SERIALIZATION_BOTTOM_LEVEL_POINTERS_KHR,
            ],
        };
        let size = 8 * (structures.len() * properties.len()) as u64;
        let need = MemoryNeed { what: "post-build info", size, alignment: 8 };
        let to = desc.destination.locate(&self.shared, need)?;
        self.use_bytes(&to, size, ResourceStates::UNORDERED_ACCESS, true)?;
        // SAFETY: the device has the queries, the destination is retained, aligned and in bounds,
        // and the caller vouches for the structures.
        Ok(unsafe { self.encoder.write_structure_properties(structures, properties, to.at) }?)
    }
}
