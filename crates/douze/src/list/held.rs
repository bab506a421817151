//! Buffers that are set as state: root descriptors, vertices and indices.

use douze_vk::BufferRange;

use super::{Part, Recorder};
use crate::{Resource, Result};

/// Part of a buffer that the list holds, so that setting it counts no reference.
pub(crate) struct HeldBuffer {
    id: usize,
    /// Where the part starts for Vulkan.
    pub at: BufferRange,
    /// Its offset in the resource, and its size.
    pub bytes: [u64; 2],
    /// Only the debug layer needs the resource itself.
    logged: Option<Resource>,
}

impl HeldBuffer {
    /// The resource and the part, if the debug layer is on.
    pub fn logged(&self) -> Option<(&Resource, Part)> {
        Some((self.logged.as_ref()?, Part::Bytes(self.bytes)))
    }
}

impl Recorder {
    /// Puts `bytes` of `buffer`, which start `at`, in `place`.
    #[inline]
    pub fn hold(
        &mut self,
        place: &mut Option<HeldBuffer>,
        buffer: &Resource,
        at: BufferRange,
        bytes: [u64; 2],
    ) -> Result<()> {
        let id = buffer.id();
        if place.as_ref().is_none_or(|held| held.id != id) {
            self.retain_resource(buffer)?;
        }
        *place = Some(HeldBuffer { id, at, bytes, logged: self.is_logged.then(|| buffer.clone()) });
        Ok(())
    }
}
