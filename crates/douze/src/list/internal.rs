//! What a list offers to commands that run the library's own shaders.

use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use douze_map::{Dependency, Scope};
use douze_vk::{BufferRange, InternalPass};

use super::Recorder;
use crate::Result;

/// A transfer command's reads and writes.
pub(crate) const TRANSFER: Scope =
    Scope::new(Stage::ALL_TRANSFER, either(Access::TRANSFER_READ, Access::TRANSFER_WRITE));

/// An internal compute shader's reads and writes.
pub(crate) const COMPUTE: Scope =
    Scope::new(Stage::COMPUTE_SHADER, either(Access::SHADER_READ, Access::SHADER_WRITE));

const fn either(a: Access, b: Access) -> Access {
    Access::from_raw(a.as_raw() | b.as_raw())
}

impl Recorder {
    /// Like [`commands`](Self::commands), for one internal dispatch or run of draws.
    pub fn internal_pass(&mut self) -> InternalPass<'_> {
        let commands = self.commands();
        self.has_lost_state = true;
        InternalPass {
            device: &self.shared.vk,
            pipelines: &self.shared.internal_pipelines,
            transients: &mut self.recording.transients,
            commands,
        }
    }

    /// At least `size` bytes for the current recording call alone. The barrier that this adds lets
    /// the next command use them in any way.
    pub fn scratch(&mut self, size: u64) -> Result<BufferRange> {
        // Lists of one submission have separate scratch memory, so the first use follows nothing.
        if self.recording.transients.has_scratch() {
            self.order(Dependency::FULL);
        }
        Ok(self.recording.transients.scratch(&self.shared.memory, size)?)
    }

    /// Records one copy between buffers, which no barrier orders and no predicate skips.
    ///
    /// # Safety
    ///
    /// Both ranges are retained, hold `size` bytes, which is not 0, and do not overlap.
    pub unsafe fn copy_bytes(&mut self, to: BufferRange, from: BufferRange, size: u64) {
        let region = [vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size }];
        let commands = self.commands();
        // SAFETY: the buffer is open and outside a pass, and the caller vouches for the region.
        unsafe { self.raw().cmd_copy_buffer(commands, from.buffer, to.buffer, &region) };
    }

    /// A view for `usage` alone, which lives as long as the recording.
    ///
    /// # Safety
    ///
    /// `info` names a retained image, and a view of it that is valid for `usage`.
    pub unsafe fn transient_view(
        &mut self,
        info: vk::ImageViewCreateInfo<'_>,
        usage: vk::ImageUsageFlags,
    ) -> Result<vk::ImageView> {
        let mut usage = vk::ImageViewUsageCreateInfo::default().usage(usage);
        // SAFETY: the caller's contract.
        Ok(unsafe {
            self.recording.transients.image_view(&self.shared.vk, &info.push_next(&mut usage))
        }?)
    }
}
