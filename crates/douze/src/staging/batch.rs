//! A staging buffer, and the list that copies to or from it.

use std::panic::Location;

use douze_types::{HeapFlags, HeapType, ResourceDesc, ResourceStates};

use crate::list::Recorder;
use crate::{CommandAllocator, CommandList, CommandQueue, Resource, Result};

/// The most staging memory in a batch: filling it takes about 40 times as long as submitting it.
pub(super) const BATCH_SIZE: u64 = 8 << 20;

/// Copy engines are fastest from here on, and every texel size but 12 divides it.
const ALIGNMENT: u64 = 256;

pub(super) struct Batch {
    pub staging: Resource,
    used: u64,
    is_open: bool,
    allocator: CommandAllocator,
    list: CommandList,
}

impl Batch {
    /// An open batch with `size` bytes in an UPLOAD or READBACK heap.
    pub fn new(queue: &CommandQueue, heap_type: HeapType, size: u64) -> Result<Self> {
        let (device, desc) = (queue.device(), ResourceDesc::buffer(size));
        let state = match heap_type {
            HeapType::Upload => ResourceStates::GENERIC_READ,
            _ => ResourceStates::COPY_DEST,
        };
        // The CPU writes video memory as fast as system memory, and the GPU reads it faster.
        let in_video_memory = heap_type == HeapType::Upload && device.profile().gpu_upload;
        let staging = device.create_committed_resource(
            if in_video_memory { HeapType::GpuUpload } else { heap_type },
            HeapFlags::CREATE_NOT_ZEROED,
            &desc,
            state,
        )?;
        staging.set_name("douze: staging");
        let allocator = device.create_command_allocator(queue.list_type());
        let list = device.create_command_list(&allocator)?;
        Ok(Self { staging, used: 0, is_open: true, allocator, list })
    }

    /// A size that holds `bytes` in `parts` parts at once, unless that is more than a batch.
    pub fn size_for(bytes: u64, parts: u32) -> u64 {
        bytes.saturating_add(u64::from(parts) * ALIGNMENT).clamp(1, BATCH_SIZE)
    }

    pub fn has_room(&self, size: u64) -> bool {
        self.used + size <= self.staging.desc().width
    }

    /// The offset of `size` fresh bytes, for which there is room.
    pub fn take(&mut self, size: u64) -> u64 {
        let offset = self.used;
        self.used = (offset + size).next_multiple_of(ALIGNMENT).min(self.staging.desc().width);
        offset
    }

    /// The staging buffer, and the list's recorder for a call made at `location`. An error from
    /// the recorder does not spoil the list, so the batch's earlier copies still run.
    pub fn recorder(&mut self, location: &'static Location<'static>) -> (&Resource, &mut Recorder) {
        self.list.recorder.location = location;
        (&self.staging, &mut self.list.recorder)
    }

    pub fn submit(&mut self, queue: &CommandQueue) -> Result<()> {
        self.is_open = false;
        self.list.close()?;
        queue.execute_command_lists(&[&self.list])
    }

    /// Opens a submitted batch again, once its work is over. That lets go of what it copied to.
    pub fn reopen(&mut self) -> Result<()> {
        if !self.is_open {
            self.allocator.reset()?;
            self.list.reset(&self.allocator)?;
            (self.used, self.is_open) = (0, true);
        }
        Ok(())
    }
}
