//! Command queues and fences.

mod execution;
mod fence;

mod multiple_fences;
mod tile_batch;
mod tile_mappings;

use std::panic::Location;
use std::sync::Arc;

use douze_types::CommandListType;

pub use fence::Fence;
pub use multiple_fences::MultipleFenceWait;

use self::execution::Execution;
use crate::command::check_has_timestamps;
use crate::device::queue_kind;
use crate::scheduler::{Operation, QueueKey, Work};
use crate::{CommandList, Device, Result};

/// Runs command lists, signals and waits, in the order of the calls. Clones are the same queue.
///
/// COMPUTE and COPY queues overlap with rendering where the device has such queue families. Only
/// a [`Fence`] orders one queue's work against another's.
///
/// ```
/// # use douze::*;
/// # let device = Device::new()?;
/// # let [uploads, frame] = [CommandListType::Copy, CommandListType::Direct]
/// #     .map(|list_type| device.create_closed_command_list(list_type));
/// let copy = device.create_command_queue(CommandListType::Copy);
/// let direct = device.create_command_queue(CommandListType::Direct);
/// let uploaded = device.create_fence(0);
///
/// copy.execute_command_lists(&[&uploads])?;
/// copy.signal(&uploaded, 1)?;
/// direct.wait(&uploaded, 1)?;
/// direct.execute_command_lists(&[&frame])?;
/// direct.wait_idle()?;
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "ID3D12CommandQueue")]
#[derive(Clone)]
pub struct CommandQueue {
    device: Device,
    pub(crate) key: QueueKey,
    _membership: Arc<QueueRegistration>,
    list_type: CommandListType,
}

/// One moment on two clocks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ClockCalibration {
    /// In the ticks of timestamp queries.
    pub gpu_timestamp: u64,
    /// In nanoseconds of `CLOCK_MONOTONIC`, or on Windows in ticks of `QueryPerformanceCounter`.
    pub cpu_timestamp: u64,
}

impl Device {
    /// Creates a queue for lists of this type.
    #[doc(alias = "CreateCommandQueue")]
    #[track_caller]
    pub fn create_command_queue(&self, list_type: CommandListType) -> CommandQueue {
        let site = Location::caller();
        let debug =
            self.shared().debug.as_ref().map(|debug| debug.register_queue(list_type, site).into());
        let key = self.scheduler().add_queue(queue_kind(list_type), debug);
        let _membership = Arc::new(QueueRegistration { device: self.clone(), key });
        CommandQueue { device: self.clone(), key, _membership, list_type }
    }
}

impl CommandQueue {
    /// The type of the lists that it runs.
    pub fn list_type(&self) -> CommandListType {
        self.list_type
    }

    /// The device.
    #[doc(alias = "GetDevice")]
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Queues closed lists. All that they write is visible to later calls, and to the CPU after a
    /// fence; between the lists of one call, only barriers promise that.
    ///
    /// After an error none of them runs. That includes a [late failure](Self::take_failure).
    #[doc(alias = "ExecuteCommandLists")]
    #[track_caller]
    pub fn execute_command_lists(&self, lists: &[&CommandList]) -> Result<()> {
        let shared = self.device.shared();
        self.take_failure()?;
        shared.vk.collect();
        let execution = Execution::new(shared, self.list_type, lists)?;
        self.enqueue_work(execution)
    }

    /// Sets `fence` to `value`, which may be lower than before, once the queue's work so far is over.
    #[doc(alias = "Signal")]
    #[track_caller]
    pub fn signal(&self, fence: &Fence, value: u64) -> Result<()> {
        self.enqueue(Operation::Signal(fence.key_on(&self.device)?, value))
    }

    /// Holds back the queue's later work until `fence` reaches `value`. The call returns at once,
    /// even if nothing has been asked to signal that value yet.
    #[doc(alias = "Wait")]
    #[track_caller]
    pub fn wait(&self, fence: &Fence, value: u64) -> Result<()> {
        self.enqueue(Operation::Wait(fence.key_on(&self.device)?, value, None))
    }

    /// The ticks of a timestamp in one second.
    #[doc(alias = "GetTimestampFrequency")]
    pub fn get_timestamp_frequency(&self) -> Result<u64> {
        let vk = &self.device.shared().vk;
        check_has_timestamps(vk, vk.queue(queue_kind(self.list_type)).family())?;
        Ok((1e9 / f64::from(vk.capabilities().limits.timestamp_period)).round() as u64)
    }

    /// Reads the clock of this queue's timestamps and the CPU's at the same moment.
    #[doc(alias = "GetClockCalibration")]
    pub fn get_clock_calibration(&self) -> Result<ClockCalibration> {
        let vk = &self.device.shared().vk;
        check_has_timestamps(vk, vk.queue(queue_kind(self.list_type)).family())?;
        let missing = crate::UsageError::Unsupported { feature: "VK_EXT_calibrated_timestamps" };
        let [counter, cpu_timestamp] = vk.read_clocks()?.ok_or(missing)?;
        let gpu_timestamp = self.device.shared().encoders.timestamp_of(counter);
        Ok(ClockCalibration { gpu_timestamp, cpu_timestamp })
    }

    /// Blocks until the queue's work so far is over.
    pub fn wait_idle(&self) -> Result<()> {
        let fence = self.device.create_fence(0);
        self.signal(&fence, 1)?;
        fence.wait(1)?;
        self.take_failure()
    }

    /// Returns, once, a failure that came too late for its own call: a fault in work that waited for
    /// a signal, tiles that could not be mapped, or the last uploads of a dropped
    /// [`Uploader`](crate::Uploader). `execute_command_lists` and `wait_idle` call this, and
    /// [`Device::wait_idle`] does for every queue, dropped ones included.
    pub fn take_failure(&self) -> Result<()> {
        self.device.scheduler().take_failure(Some(self.key))
    }

    pub(crate) fn enqueue_work(&self, work: impl Work) -> Result<()> {
        self.enqueue(Operation::Work(Box::new(work)))
    }

    fn enqueue(&self, operation: Operation) -> Result<()> {
        self.device.scheduler().enqueue(self.key, operation)
    }
}

/// Takes a queue out of the scheduler when its last clone is dropped.
struct QueueRegistration {
    device: Device,
    key: QueueKey,
}

impl Drop for QueueRegistration {
    fn drop(&mut self) {
        self.device.scheduler().remove_queue(self.key);
    }
}

impl std::fmt::Debug for CommandQueue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("CommandQueue").field(&self.list_type).finish()
    }
}
