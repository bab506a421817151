//! Ray tracing: building and copying acceleration structures, and dispatching rays.

mod build;
mod copy;
mod dispatch;

use douze_map::MemoryNeed;
use douze_types::{ACCELERATION_STRUCTURE_ALIGNMENT, ResourceStates};
use douze_vk::Structure;

pub use build::BuildDesc;
pub use copy::PostbuildInfoDesc;

use super::Recorder;
use crate::debug::{Access, Event, Logged, Part, access_of};
use crate::pipeline::BindPoint;
use crate::resource::Located;
use crate::{BufferLocation, Result};

impl Recorder {
    /// Starts a command that works on structures.
    fn begin_structure_work(&mut self) -> Result<()> {
        self.shared.require_raytracing()?;
        self.require_list_for(BindPoint::Compute)?;
        self.log.add(|| Event::UnorderedCommand);
        self.retain_transitioned()
    }

    /// Logs and retains a use of `size` bytes.
    #[inline]
    fn use_bytes(
        &mut self,
        at: &Located<'_>,
        size: u64,
        states: ResourceStates,
        writes: bool,
    ) -> Result<()> {
        let access = || Access { writes, ..access_of(Part::Bytes([at.offset, size]), states) };
        self.log.add(|| Event::Use(at.buffer.debug_key(), access()));
        self.retain_resource(at.buffer)
    }

    /// Checks and announces a read of geometry, instances or shader records. Gives their address.
    #[inline]
    fn read_input(&mut self, at: BufferLocation<'_>, need: MemoryNeed) -> Result<u64> {
        if need.size == 0 && at.buffer.is_none() {
            return Ok(0);
        }
        let at = at.locate(&self.shared, need)?;
        self.use_bytes(&at, need.size, ResourceStates::NON_PIXEL_SHADER_RESOURCE, false)?;
        Ok(at.address)
    }

    /// Announces a use of the structure `at`, and gives a handle of it that the list retains.
    ///
    /// A structure whose `size` only the GPU knows keeps the handle that it was written through.
    ///
    /// # Safety
    ///
    /// `at` comes from `locate_structure`, and has room for `size`, which is not 0.
    unsafe fn use_structure(
        &mut self,
        at: &Located<'_>,
        size: Option<u64>,
        writes: bool,
    ) -> Result<std::sync::Arc<Structure>> {
        let start = ACCELERATION_STRUCTURE_ALIGNMENT.min(at.room);
        self.use_bytes(at, start, ResourceStates::RAYTRACING_ACCELERATION_STRUCTURE, writes)?;
        // SAFETY: the caller's contract, and the buffer has just been retained.
        let structure = unsafe { at.structure(size.map_or(1..=at.room, |size| size..=size)) }?;
        self.retain(&structure);
        Ok(structure)
    }
}
