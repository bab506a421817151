//! The workloads in hand-written Vulkan 1.3, with gpu-allocator.
//!
//! This is what a renderer with no layer in between does: one Vulkan object per resource, optimal
//! layouts, one exact barrier per transition, descriptor sets written ahead, and lists recorded
//! ahead where the workload allows. It zeroes nothing, checks nothing and tracks nothing.
//!
//! Two facts carry most of the safety arguments here. Handles come from this [`Gpu`] and live until
//! its `clean_up`, which waits for the device first. And one thread uses the queue, and one thread
//! each command pool, so neither needs a lock.

mod commands;
mod descriptors;
mod device;
mod draws;
mod frames;
mod rays;
mod resources;
mod streaming;

use anyhow::Result;
use ash::vk;
use parking_lot::Mutex;

use self::commands::List;
pub use self::device::Device;
pub use self::frames::time_frames;
use crate::Implementation;
use crate::timing::Batch;
use crate::workload::{COPY_BUFFER, Workload};

type Release = Box<dyn FnOnce(&Device) + Send>;

/// The shape of ash's `destroy_*` methods.
type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

pub struct Gpu {
    device: Device,
    /// How to free each object, oldest first. The first `permanent` outlive every workload.
    releases: Mutex<Vec<Release>>,
    permanent: usize,
    copy_source: vk::Buffer,
    copy_destination: vk::Buffer,
    /// Holds one tiny copy.
    idle_list: List,
}

impl Gpu {
    pub fn on(device: Device) -> Result<Self> {
        let mut gpu = Self {
            device,
            releases: Mutex::default(),
            permanent: 0,
            copy_source: vk::Buffer::null(),
            copy_destination: vk::Buffer::null(),
            idle_list: List::default(),
        };
        gpu.copy_source = gpu.kept(&COPY_BUFFER, None)?;
        gpu.copy_destination = gpu.kept(&COPY_BUFFER, None)?;
        gpu.idle_list = gpu.list()?;
        gpu.record(gpu.idle_list, |commands| gpu.tiny_copy(commands, 0))?;
        gpu.permanent = gpu.releases.get_mut().len();
        Ok(gpu)
    }

    /// Destroys `handle` when the workload ends.
    fn keep<T: Copy + Send + 'static>(&self, handle: T, destroy: Destroy<T>) -> T {
        // SAFETY: each handle is kept once, and releases run on an idle device, newest first.
        self.on_release(move |device| unsafe { destroy(&device.raw, handle, None) });
        handle
    }

    fn on_release(&self, release: impl FnOnce(&Device) + Send + 'static) {
        self.releases.lock().push(Box::new(release));
    }

    fn release_from(&self, first: usize) -> Result<()> {
        // SAFETY: no other thread uses the queue.
        let idle = unsafe { self.device.raw.device_wait_idle() };
        self.releases.lock().drain(first..).rev().for_each(|release| release(&self.device));
        Ok(idle?)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // The wait fails only on a lost device, which the case that lost it has reported.
        let _ = self.release_from(0);
    }
}

impl Implementation for Gpu {
    fn prepare(&self, workload: &Workload) -> Result<Option<Batch<'_>>> {
        let batch = match workload {
            Workload::AllocInfoRepeat => self.alloc_info_repeat(),
            Workload::AllocInfoUnique => self.alloc_info_unique(),
            Workload::Churn(churn) => self.churn(churn),
            Workload::Barriers(barriers) if !barriers.tracked => self.barriers(*barriers),
            Workload::CopyRecord => self.copy_record(),
            Workload::CreateSrv => self.create_srv(),
            Workload::CreateCbv => self.create_cbv(),
            Workload::CopyDescriptors => self.copy_descriptors(),
            Workload::DrawRecord(draws) => self.draw_record(*draws),
            Workload::MeshRecord => match &self.device.mesh_shader {
                Some(functions) => self.mesh_record(functions),
                None => return Ok(None),
            },
            Workload::BuildRecord => return self.for_rays()?.map(Self::build_record).transpose(),
            Workload::RayRecord => return self.for_rays()?.map(Self::ray_record).transpose(),
            Workload::DrawThreads(threads) => self.draw_threads(*threads),
            Workload::SubmitRoundtrip => self.submit_roundtrip(),
            Workload::SubmitPipelined => self.submit_pipelined(),
            Workload::CreateAndUse => self.create_and_use(),
            Workload::Frame(clock) => self.frame(*clock),
            Workload::Upload => self.upload(),
            Workload::UploadMemcpy => self.upload_memcpy(),
            Workload::UploadCopy => self.upload_copy(),
            Workload::TileMapping if self.device.sparse => self.tile_mapping(),
            _ => return Ok(None),
        };
        batch.map(Some)
    }

    fn round_trip(&self) -> Result<()> {
        self.run(self.idle_list)
    }

    fn clean_up(&self) -> Result<()> {
        self.release_from(self.permanent)
    }
}
