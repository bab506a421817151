//! A staging buffer, and the list that copies to or from it.
//!
//! A list that runs out of memory loses all its commands, but the calls that recorded them have
//! already returned success. So a batch remembers its steps, and can record them again.

use std::panic::Location;

use douze_types::{HeapFlags, HeapType, ResourceDesc, ResourceStates};

use crate::command::Recorder;
use crate::{CommandAllocator, CommandList, CommandQueue, Resource, Result};

/// The most staging memory in a batch: filling it takes about 40 times as long as submitting it.
pub(super) const BATCH_SIZE: u64 = 8 << 20;

/// Copy engines are fastest from here on, and every texel size but 12 divides it.
const ALIGNMENT: u64 = 256;

/// Commands for the staging buffer that leave each resource in the state in which they found it.
type Step = Box<dyn Fn(&Resource, &mut Recorder) -> Result<()> + Send>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    /// The list does not hold the steps.
    Spoiled,
    Open,
    Closed,
    Queued,
}

pub(super) struct StagingBatch {
    pub staging: Resource,
    used: u64,
    phase: Phase,
    /// Each with the place of its call.
    steps: Vec<(&'static Location<'static>, Step)>,
    allocator: CommandAllocator,
    list: CommandList,
}

impl StagingBatch {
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
        Ok(Self { staging, used: 0, phase: Phase::Open, steps: Vec::new(), allocator, list })
    }

    /// A size that holds `bytes` in `parts` parts at once, unless that is more than a batch.
    pub fn size_for(bytes: u64, parts: u32) -> u64 {
        bytes.saturating_add(u64::from(parts) * ALIGNMENT).clamp(1, BATCH_SIZE)
    }

    pub fn has_room(&self, size: u64) -> bool {
        self.phase <= Phase::Open && self.used + size <= self.staging.desc().width
    }

    /// The offset of `size` fresh bytes, for which there is room.
    pub fn take(&mut self, size: u64) -> u64 {
        let offset = self.used;
        self.used = (offset + size).next_multiple_of(ALIGNMENT).min(self.staging.desc().width);
        offset
    }

    /// Adds a step for a call made at `location`. After an error, the earlier steps still run.
    pub fn record(
        &mut self,
        location: &'static Location<'static>,
        step: impl Fn(&Resource, &mut Recorder) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.mend()?;
        self.list.recorder.log.site = location;
        step(&self.staging, &mut self.list.recorder)
            .inspect_err(|_| self.phase = Phase::Spoiled)?;
        self.steps.push((location, Box::new(step)));
        Ok(())
    }

    /// Queues the steps, unless that has been done. After an error it may be called again.
    pub fn submit(&mut self, queue: &CommandQueue) -> Result<()> {
        self.mend()?;
        if self.phase == Phase::Open {
            self.list.close().inspect_err(|_| self.phase = Phase::Spoiled)?;
            self.phase = Phase::Closed;
        }
        if self.phase == Phase::Closed {
            queue.execute_command_lists(&[&self.list])?;
            self.phase = Phase::Queued;
        }
        Ok(())
    }

    /// Opens a submitted batch again, once its work is over. That releases the resources that it
    /// copied to.
    pub fn reopen(&mut self) -> Result<()> {
        if self.phase == Phase::Queued {
            self.steps.clear();
            (self.used, self.phase) = (0, Phase::Spoiled);
        }
        self.mend()
    }

    fn mend(&mut self) -> Result<()> {
        if self.phase == Phase::Spoiled {
            self.list.abandon();
            self.allocator.reset()?;
            self.list.reset(&self.allocator)?;
            for (location, step) in &self.steps {
                self.list.recorder.log.site = location;
                step(&self.staging, &mut self.list.recorder)?;
            }
            self.phase = Phase::Open;
        }
        Ok(())
    }
}
