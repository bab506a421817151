//! Buffers that are set as state: root descriptors, vertices and indices.

use douze_vk::BufferRange;

use crate::command::Recorder;
use crate::debug::ObjectKey;
use crate::{Resource, Result};

/// Part of a buffer whose memory the list keeps, although setting it counts no reference.
#[derive(Clone, Copy)]
pub(crate) struct HeldBuffer {
    id: u32,
    /// Where the part starts for Vulkan.
    pub at: BufferRange,
    /// Its offset in the resource, and its size.
    pub bytes: [u64; 2],
    /// How the debug log names the resource.
    pub key: ObjectKey,
}

impl Recorder {
    /// Puts `bytes` of `buffer`, which start `at`, in `place`.
    #[inline(always)]
    pub fn hold(
        &mut self,
        place: &mut Option<HeldBuffer>,
        buffer: &Resource,
        at: BufferRange,
        bytes: [u64; 2],
    ) -> Result<()> {
        self.shared.check_owns(buffer.0.device_id, "resource")?;
        let id = buffer.set_key();
        if place.as_ref().is_none_or(|held| held.id != id) {
            self.recording.reads.add_buffer(&self.shared.vk, id);
        }
        *place = Some(HeldBuffer { id, at, bytes, key: self.log.key_of(buffer) });
        Ok(())
    }
}
